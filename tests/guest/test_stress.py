"""Floods and crowds, under full preemption."""

import json
import shutil
import socket
from subprocess import PIPE

import pytest
from harness import (BINARY, PINS, Cgroup, Decoy, attach, execute, liveguard, program, spawn,
                     status, wait_for)
from stress import flood, is_guarded, log_files, logged_and_lost, was_hit

pytestmark = [pytest.mark.preempt, pytest.mark.time_limit(2000)]
GUARDS_MAX = 512
NESTING_MAX = 8


@pytest.mark.smoke
@pytest.mark.parametrize("profile", ["default", "strict"])
def test_nothing_gets_through_a_flood_and_every_event_is_accounted_for(scratch, size, profile):
    decoy = Decoy(hold=True)
    mix = [scratch / "live.conf", shutil.copy(program("flood"), scratch / "reboot")]
    mix[0].touch()
    server = socket.create_server(("127.0.0.1", 0), backlog=4096)
    if profile == "strict":
        mix.append(server.getsockname()[1])
        guard = attach("--profile", "strict", "--allow-write", scratch / "allowed")
    else:
        guard = attach("--protect-path", mix[0])
    with open("stream", "w") as stream:
        spawn(BINARY, "tail", guard.name, "--json", stdout=stream)

    tried, through, broken = flood(guard, decoy, 8, size(2_000, 125_000), *mix)

    assert (through, broken) == (0, 0) and not was_hit(decoy)
    counters = guard.status()
    assert counters["denied"] == tried > size(16_000, 1_000_000)
    wait_for(lambda: logged_and_lost("stream") == (tried - counters["lost"], counters["lost"]),
             "the log to account for every denial", timeout=300)

    tried, through, broken = flood(Cgroup(), decoy, 1, 1, *mix)
    assert (through, broken) == (tried, 0) and was_hit(decoy)
    server.close()


def test_a_call_that_is_let_through_still_counts_once(scratch):
    decoy = Decoy(hold=True)
    mix = [scratch / "live.conf", shutil.copy(program("flood"), scratch / "reboot")]
    guard = attach("--audit", "--protect-path", mix[0])

    tried, through, broken = flood(guard, decoy, 2, 200, *mix)

    assert (through, broken) == (tried, 0) and guard.status()["audited"] == tried


def test_a_flood_leaves_room_for_the_first_events_of_another_guard():
    decoy = Decoy(hold=True)
    loud, quiet = attach(), attach()
    # Long arguments fill the ring with fewer events. Nothing reads it before both are done.
    padded = f'exec -a {"x" * 400} "$@"'
    loud.execute("bash", "-c", padded, "bash", program("flood"), 4, 2000, decoy.pid).expect(0)
    flood(quiet, decoy, 1, 100)

    assert loud.status()["lost"] > 0
    assert logged_and_lost(*log_files(quiet.name)) == (100, 0)


def test_many_guards_all_hold_and_the_limit_is_clear(size):
    decoy = Decoy(hold=True)
    profile = size("none", "default")
    guards = [attach("--profile", profile) for _ in range(GUARDS_MAX - len(status()["guards"]))]
    tried = size([guards[0], guards[len(guards) // 2], guards[-1]], guards)

    assert f"{GUARDS_MAX} guards" in liveguard("attach", "--cgroup", Cgroup()).expect(1).stderr
    assert all(is_guarded(guard, decoy) for guard in tried) and not was_hit(decoy)
    counters = {each["name"]: each["denied"] for each in status()["guards"]}
    assert len(counters) == GUARDS_MAX
    assert all(counters[guard.name] == tried.count(guard) for guard in guards)

    guards[0].detach().expect(0)
    assert not is_guarded(guards[0], decoy) and is_guarded(guards[-1], decoy)
    liveguard("detach", "--all", timeout=600).expect(0)


def test_nesting_has_a_clear_limit():
    decoy = Decoy(hold=True)
    cgroups = [Cgroup()]
    while len(cgroups) <= NESTING_MAX:
        cgroups.append(Cgroup(cgroups[-1]))
    guards = [attach(cgroup=cgroup) for cgroup in cgroups[:NESTING_MAX]]

    refusal = liveguard("attach", "--cgroup", cgroups[-1]).expect(1)

    assert f"at most {NESTING_MAX} guards" in refusal.stderr
    assert is_guarded(cgroups[-1], decoy)
    counters = {each["name"]: each["denied"] for each in status()["guards"]}
    assert [counters[guard.name] for guard in guards] == [1] * NESTING_MAX
    assert not is_guarded(Cgroup(), decoy) and was_hit(decoy)


def test_runs_that_start_and_end_together_are_all_guarded(size):
    decoy = Decoy(hold=True)
    home = Cgroup()
    before = status()["guards"]
    script = f"{program('flood')} 1 10 {decoy.pid}; read go; {program('flood')} 1 10 {decoy.pid}"
    runs = [home.spawn(BINARY, "run", "--", "sh", "-c", script, stdin=PIPE, stdout=PIPE,
                       stderr=PIPE) for _ in range(size(6, 32))]

    assert [run.stdout.readline() for run in runs] == ["10 0 0\n"] * len(runs)
    for run in runs:
        run.stdin.write("\n")
        run.stdin.flush()
    for run in runs:
        stdout, stderr = run.communicate()
        assert (run.returncode, stdout, stderr.count("denied signal")) == (122, "10 0 0\n", 20)

    assert not was_hit(decoy)
    assert [path for path in home.path.iterdir() if path.is_dir()] == [] and not home.pids()
    assert [pin.name for pin in PINS.glob("v1*/guards/*")] == [guard["name"] for guard in before]
    assert not is_guarded(home, decoy) and was_hit(decoy)


def test_a_full_task_table_unguards_nobody():
    decoy = Decoy(hold=True)
    guard = attach()
    fill = [program("fill_map"), *PINS.glob("v1*/maps/tasks")]
    with spawn(*fill, stdin=PIPE, stdout=PIPE) as filler:
        assert int(filler.stdout.readline()) > 30_000
        assert flood(guard, decoy, 4, 10) == (40, 0, 0) and not was_hit(decoy)
        assert not is_guarded(Cgroup(), Decoy(hold=True))
    listed = execute("bpftool", "-j", "map", "dump", "pinned", fill[1]).expect(0).stdout
    assert len(json.loads(listed)) < 1000 and guard.status()["denied"] == 40
