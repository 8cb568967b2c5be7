"""A guard that goes, by whatever means, is never taken for one that stands."""

import os
import shutil
import signal
import time
from pathlib import Path

import pytest

from harness import (PINS, USER, Cgroup, Decoy, attach, execute, guard_names, guarded, is_running,
                     liveguard, status, wait_for)
from harness.jobs import Shell, send
from harness.processes import process_status
from stress import assert_nothing_is_left

LOST = "has lost its guard"


def pin(pattern):
    return next(PINS.glob(f"*/{pattern}"))


def told(job):
    wait_for(lambda: LOST in job.stderr(), "run to say that its guard is gone")


def wakeups(pid):
    return int(process_status(pid)["voluntary_ctxt_switches"])


def fall_asleep(job):
    """Waits until only an event can wake the job's helper."""
    helper = job.child_named("liveguard-help")

    def sleeps():
        before = wakeups(helper), wakeups(job.pid)
        time.sleep(1)
        return (wakeups(helper), wakeups(job.pid)) == before

    wait_for(sleeps, "run to be idle")


@pytest.mark.parametrize("flag", ["--no-fail", "--audit"])
def test_a_detached_run_never_passes(flag):
    job = Shell(flags=[flag, "--report", "report.xml"])
    liveguard("detach", job.name).expect(0)
    told(job)
    job.finish().expect(122)
    assert 'failures="1"' in Path("report.xml").read_text()


def test_a_guard_that_goes_with_the_jobs_last_act_is_missed():
    job = Shell(flags=["--no-fail"])
    helper = job.child_named("liveguard-help")
    fall_asleep(job)
    os.kill(helper, signal.SIGSTOP)
    liveguard("detach", job.name).expect(0)
    job.write("exit 0")
    wait_for(lambda: not is_running(job.shell_pid))
    os.kill(helper, signal.SIGCONT)
    assert LOST in job.finish().expect(122).stderr


def test_a_guard_that_goes_while_the_helper_is_dead_is_missed():
    job = Shell(flags=["--no-fail"])
    os.kill(job.pid, signal.SIGSTOP)
    os.kill(job.child_named("liveguard-help"), signal.SIGKILL)
    liveguard("detach", job.name).expect(0)
    os.kill(job.pid, signal.SIGCONT)
    told(job)
    job.finish().expect(122)


def test_a_run_that_can_get_no_new_helper_never_passes():
    job, rule = Shell(flags=["--audit"], user=USER), Path("/etc/sudoers.d/ask")
    rule.write_text(f"{USER.name} ALL=(ALL:ALL) PASSWD: ALL\n")
    try:
        os.kill(job.child_named("liveguard-help"), signal.SIGKILL)
        wait_for(lambda: "cannot be replaced" in job.stderr())
    finally:
        rule.unlink()
    job.finish().expect(122)


def test_a_job_whose_cgroup_is_removed_keeps_its_guard_and_passes():
    job = Shell()
    cgroup = next(guard for guard in status()["guards"] if guard["name"] == job.name)["cgroup_path"]
    Cgroup().add(job.shell_pid)
    os.rmdir(cgroup)
    assert job.finish().expect(0).stderr == ""
    assert job.name not in guard_names()


def test_a_run_whose_record_is_removed_says_so_and_the_others_go_on():
    job, other = Shell(flags=["--no-fail"]), Shell()
    fall_asleep(job)
    pin(f"guards/{job.name}").unlink()
    told(job)
    assert [guard["name"] for guard in status()["damaged"]] == [job.name]
    job.finish().expect(122)
    assert other.finish().expect(0).stderr == ""
    assert status()["damaged"] == []


def test_a_run_says_when_the_pins_are_covered():
    job = Shell(flags=["--no-fail"])
    fall_asleep(job)
    execute("mount", "-t", "bpf", "bpf", PINS.parent).expect(0)
    try:
        told(job)
        job.finish().expect(122)
    finally:
        execute("umount", PINS.parent).expect(0)


def unmount_pins():
    execute("umount", PINS.parent).expect(0)
    execute("mount", "-t", "bpf", "-o", "mode=700", "bpf", PINS.parent).expect(0)


@pytest.mark.no_guard
@pytest.mark.both_backends
@pytest.mark.parametrize("remove", [
    pytest.param(lambda: shutil.rmtree(PINS), id="all"),
    pytest.param(unmount_pins, id="unmounted", marks=pytest.mark.slow),
    pytest.param(lambda: pin("maps/ring").unlink(), id="map", marks=pytest.mark.slow),
])
def test_a_run_whose_pins_go_says_so_and_still_refuses(remove):
    decoy, job = Decoy(user=USER), Shell(flags=["--no-fail"], user=USER)
    fall_asleep(job)
    remove()
    told(job)
    time.sleep(2)
    assert job.send(decoy.pid) == "refused" and decoy.alive()
    job.finish().expect(122)
    assert send(Cgroup(), decoy.pid, user=USER) == "sent"
    if PINS.exists():
        assert "whole directory" in liveguard("status").expect(1).stderr
        shutil.rmtree(PINS)
    assert_nothing_is_left()


@pytest.mark.no_guard
@pytest.mark.parametrize("link", ["*task_kill*", pytest.param("*census*", marks=pytest.mark.slow)])
def test_an_engine_that_lacks_a_link_is_not_claimed_and_takes_no_new_guard(link):
    decoy, guard, job = Decoy(), attach(), Shell(flags=["--no-fail"])
    fall_asleep(job)
    removed = pin(f"links/{link}")
    removed.unlink()
    told(job)
    assert removed.name in job.stderr()
    job.finish().expect(122)

    assert guard_names() == []
    assert [each["name"] for each in status()["damaged"]] == [guard.name]
    assert f"{guard.name} is DAMAGED" in liveguard("status").expect(0).stdout
    assert guarded("sh", "-c", f"kill {decoy.pid} || true").expect(122).rules == ["signal-outside"]
    assert decoy.alive()
    assert "ran unguarded" in guard.detach("--fail-on-denial").expect(122).stderr
    assert not PINS.exists()
    assert send(Cgroup(), decoy.pid) == "sent"
