"""`attach`, `detach`, `status` and `doctor`."""

import json
from pathlib import Path
from subprocess import PIPE

import pytest

from harness import (BACKEND, PINS, Cgroup, Decoy, attach, execute, guard_names, guarded, liveguard,
                     status, wait_for)
from harness.jobs import read_line, send


def programs():
    listing = json.loads(execute("bpftool", "--json", "prog").expect(0).stdout)
    return [entry["name"] for entry in listing if entry.get("name", "").startswith("lg_")]


@pytest.mark.no_guard
@pytest.mark.both_backends
def test_programs_and_pins_go_with_the_last_guard():
    decoy = Decoy()
    first, second = attach(), attach()
    first.detach().expect(0)
    guarded("true").expect(0)
    assert send(second, decoy.pid) == "refused"
    assert programs()

    liveguard("detach", "--all").expect(0)
    assert not PINS.exists()
    assert send(second, decoy.pid) == "sent"
    wait_for(lambda: not programs(), "the kernel to drop the programs")
    assert len(second.events()) == 1
    assert guard_names() == []
    liveguard("detach", "--all").expect(0)
    assert not PINS.exists()


@pytest.mark.both_backends
@pytest.mark.smoke
def test_attach_covers_processes_already_there_and_cgroups_made_later():
    decoy, cgroup = Decoy(), Cgroup()
    script = f"echo; read _; kill {decoy.pid}"
    earlier = [place.spawn("sh", "-c", script, stdin=PIPE, stdout=PIPE)
               for place in (cgroup, Cgroup(cgroup))]
    for process in earlier:
        read_line(process.stdout)

    result = liveguard("attach", "--cgroup", cgroup.name).expect(0)
    assert f"{cgroup}, which holds 2 processes ({BACKEND}" in result.stderr
    for process in earlier:
        process.communicate(timeout=60)
        assert process.returncode == 1
    assert send(Cgroup(Cgroup(cgroup)), decoy.pid) == "refused"
    assert decoy.alive()

    assert "3 denied" in liveguard("detach", "--cgroup", f"{cgroup}/").expect(0).stderr
    assert send(cgroup, decoy.pid) == "sent"


def test_bad_attach_changes_nothing():
    guard, free = attach(), Cgroup()
    Path("huge.yaml").write_text(f"version: 1\ncommands: [{{id: a, program: '*a{'?' * 20}'}}]\n")
    before = guard_names()
    for arguments, expected, words in [
        (["--cgroup", "/"], 1, "root cgroup"),
        (["--cgroup", "/sys/fs/cgroup/"], 1, "root cgroup"),
        (["--cgroup", f"{free}/../.."], 1, "root cgroup"),
        (["--cgroup", "/absent"], 1, "No such file"),
        (["--cgroup", f"{free}/cgroup.procs"], 1, "Not a directory"),
        (["--cgroup", guard.cgroup], 1, f"already has the guard {guard.name}"),
        (["--cgroup", free, "--name", guard.name], 1, "in use"),
        (["--cgroup", free, "--protect-pid", 4194304], 1, "no such process"),
        (["--cgroup", free, "--name", "x" * 65], 2, "not a guard's name"),
        (["--cgroup", free, "--policy", "huge.yaml"], 2, "huge.yaml"),
        ([], 2, "--cgroup"),
    ]:
        result = liveguard("attach", *arguments).expect(expected)
        assert words in result.stderr and "attached" not in result.stderr
    assert guard_names() == before


def test_detach_reports_and_fails_on_denial():
    quiet, noisy = attach(), attach()
    send(noisy, Decoy().pid)
    liveguard("detach", noisy.name, "--report", "absent/report").expect(1)
    quiet.detach("--fail-on-denial").expect(0)
    noisy.detach("--fail-on-denial", "--report", "report").expect(122)
    assert [json.loads(Path("report").read_text())] == noisy.events()
    assert "no guard is named" in noisy.detach().expect(1).stderr
    liveguard("detach").expect(2)


def test_name_that_is_used_again_starts_afresh():
    first = attach()
    send(first, Decoy().pid)
    first.detach().expect(0)
    attach(name=first.name).detach("--fail-on-denial", "--report", "report").expect(0)
    assert Path("report").read_text() == ""


def test_guard_ends_with_its_cgroup_and_its_last_process():
    guard, decoy = attach(), Decoy()
    send(guard, decoy.pid)
    moved = Decoy(cgroup=guard.cgroup)
    Cgroup().add(moved.pid)
    guard.cgroup.path.rmdir()
    assert guard.name in guard_names()
    moved.close()
    assert guard.name not in guard_names()
    assert len(guard.events()) == 1


def test_detach_still_gives_the_result_when_the_cgroup_is_gone():
    guard = attach()
    send(guard, Decoy().pid)
    guard.cgroup.path.rmdir()
    liveguard("detach", "--cgroup", f"{guard.cgroup}/", "--fail-on-denial").expect(122)


@pytest.mark.both_backends
def test_status_shows_each_guard():
    decoy = Decoy()
    guard = attach("--protect-pid", decoy.pid, "--protect-unit", "api", "--allow", "deputy")
    Decoy(cgroup=guard.cgroup)
    send(guard, decoy.pid, times=3)
    entry = guard.status()
    assert status()["backend"] == BACKEND
    assert [entry[key] for key in ("cgroup", "denied", "lost", "processes", "rules_off")] \
        == [guard.cgroup.name, 3, 0, 1, ["deputy"]]
    text = liveguard("status").expect(0).stdout
    for words in f"{guard.name} on {guard.cgroup.name}", "3 denied", "units: api.service":
        assert words in text


@pytest.mark.both_backends
@pytest.mark.smoke
def test_doctor_proves_the_back_end_and_counts_nothing():
    guard = attach()
    result = json.loads(liveguard("doctor", "--json", cgroup=guard.cgroup).expect(0).stdout)
    assert (result["ok"], result["backend"]) == (True, BACKEND)
    assert result["checks"][-1]["name"] == "enforcement"
    assert guard.status()["denied"] == 0
