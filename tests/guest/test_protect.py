"""Protected processes and units, at attach and through `protect` and `unprotect`."""

import os
import threading
from pathlib import Path
from signal import SIGKILL, SIGURG
from subprocess import PIPE

import pytest

from harness import Cgroup, Decoy, attach, execute, liveguard, unique_name
from harness.jobs import Shell, read_line, send

PROTECTED_ONLY = ["--signals", "protected-only"]


@pytest.mark.both_backends
def test_protection_comes_and_goes_while_the_guard_runs():
    guard = attach()
    member = Decoy(cgroup=guard.cgroup)
    liveguard("protect", guard.name, "--pid", member.pid).expect(0)
    assert send(guard, member.pid) == send(guard, member.pid, how="killpg") == "refused"
    assert send(guard, member.pid, 0) == "sent"
    assert member.alive()
    assert [event["rule"] for event in guard.events()] == ["signal-protected"] * 2
    assert guard.status()["protected"]["pids"] == [member.pid]

    liveguard("unprotect", guard.name, "--pid", member.pid).expect(0)
    assert send(guard, member.pid) == "sent"
    assert not member.alive()


def test_protection_binds_only_its_own_guard():
    decoy = Decoy()
    attach("--protect-pid", decoy.pid)
    assert send(attach(*PROTECTED_ONLY), decoy.pid) == "sent"


def decoy_with_pid(pid):
    for _ in range(10):
        Path("/proc/sys/kernel/ns_last_pid").write_text(str(pid - 1))
        if (decoy := Decoy()).pid == pid:
            return decoy
    pytest.fail(f"another process keeps taking PID {pid}")


@pytest.mark.both_backends
def test_reused_pid_is_not_protected():
    first = Decoy()
    guard = attach(*PROTECTED_ONLY, "--protect-pid", first.pid)
    assert send(guard, first.pid) == "refused"
    first.close()

    second = decoy_with_pid(first.pid)
    assert send(guard, second.pid) == "sent"
    assert not second.alive()
    assert guard.status()["protected"]["pids"] == []


def test_thread_stands_for_its_process():
    done = threading.Event()
    thread = threading.Thread(target=done.wait)
    thread.start()
    try:
        guard = attach(*PROTECTED_ONLY, "--protect-pid", thread.native_id)
        assert send(guard, os.getpid(), SIGURG) == "refused"
        assert send(guard, thread.native_id, SIGURG, how="tkill") == "refused"
        assert send(Cgroup(), os.getpid(), SIGURG) == "sent"
        assert send(Cgroup(), thread.native_id, SIGURG, how="tkill") == "sent"
    finally:
        done.set()
        thread.join()


def test_protected_processes_may_signal_themselves_and_each_other():
    cgroup, worker = Cgroup(), Decoy()
    script = f"echo; read _; trap 'echo self' USR1; kill -USR1 $$; kill {worker.pid}"
    runner = cgroup.spawn("sh", "-c", script, stdin=PIPE, stdout=PIPE)
    read_line(runner.stdout)
    guard = attach("--protect-pid", runner.pid, "--protect-pid", worker.pid, cgroup=cgroup)
    assert runner.communicate(timeout=60)[0] == "self\n"
    assert not worker.alive()
    assert guard.events() == []


def test_supervisor_is_always_protected():
    job = Shell(flags=PROTECTED_ONLY)
    for pid in job.pid, job.child_named("liveguard-help"), job.child_named("lg-witness"):
        assert job.send(pid, SIGKILL) == "refused"
        assert send(Cgroup(), pid, SIGURG) == "sent"
    refusal = liveguard("unprotect", job.name, "--pid", job.pid).expect(1)
    assert "always protected" in refusal.stderr
    assert "signal-protected 3" in job.finish().expect(122).stderr


def test_bad_request_changes_nothing():
    guard, decoy = attach(*PROTECTED_ONLY), Decoy()
    before = guard.status()
    for arguments, status, words in [
        (["protect", guard.name, "--pid", decoy.pid, "--pid", 4194304], 1, "no such process"),
        (["protect", guard.name, "--unit", "a", "--checkout", "."], 1, "not in a git checkout"),
        (["protect", guard.name, "--pid", "0"], 2, "not a PID"),
        (["protect", guard.name, "--path", ""], 2, "needs a value"),
        (["protect", guard.name, "--unit", "a/b"], 2, "unit"),
        (["protect", guard.name], 2, "--pid"),
        (["protect", "../x", "--pid", decoy.pid], 2, "not a guard's name"),
        (["protect", "absent", "--pid", decoy.pid], 1, "no guard is named"),
        (["unprotect", guard.name, "--pid", decoy.pid], 1, "does not protect"),
    ]:
        assert words in liveguard(*arguments).expect(status).stderr
    assert guard.status() == before


def test_path_is_found_again_under_another_spelling(scratch):
    guard = attach()
    liveguard("protect", guard.name, "--path=~/kept/", env={"HOME": scratch}).expect(0)
    guard.execute("mkdir", "kept").expect(1)
    liveguard("unprotect", guard.name, "--path", "./kept").expect(0)
    guard.execute("mkdir", "kept").expect(0)


def test_unit_around_the_job_is_refused():
    cgroup = Cgroup(Cgroup(name="runner.service"))
    flags = ["--protect-unit", "runner"]
    for result, status in [
        (liveguard("attach", "--cgroup", cgroup, *flags), 1),
        (liveguard("run", *flags, "--", "touch", "ran", cgroup=cgroup), 125),
        (liveguard("protect", attach(cgroup=cgroup).name, "--unit", "runner"), 1),
    ]:
        assert "contains the job" in result.expect(status).stderr
    assert not Path("ran").exists()


@pytest.fixture
def unit():
    name = f"decoy-{unique_name()}.service"
    execute("systemd-run", "--quiet", "--unit", name, "sleep", "600").expect(0)
    yield name
    execute("systemctl", "stop", name)


def main_pid(unit):
    return int(execute("systemctl", "show", "--value", "-p", "MainPID", unit).expect(0).stdout)


@pytest.mark.systemd
def test_unit_stays_protected_across_its_restart(unit):
    guard = attach(*PROTECTED_ONLY, "--protect-unit", unit.removesuffix(".service"))
    first = main_pid(unit)
    assert send(guard, first) == "refused"
    execute("systemctl", "restart", unit).expect(0)
    second = main_pid(unit)
    assert second != first
    assert send(guard, second) == "refused"
    assert [(event["rule"], event["target"]["cgroup"]) for event in guard.events()] \
        == [("signal-protected", f"/system.slice/{unit}")] * 2

    liveguard("unprotect", guard.name, "--unit", unit).expect(0)
    assert send(guard, second) == "sent"
