"""What a job leaves behind."""

import os
import signal
from pathlib import Path

import pytest

from harness import (BINARY, PYTHON, USER, Cgroup, Decoy, attach, guard_names, guarded, is_running,
                     liveguard, program, wait_for)
from harness.jobs import Shell, children, send, signal_command

LEAVE_ONE = "setsid sleep 600 & echo $!"


def orphans(events):
    return {event["target"]["pid"]: event for event in events if event["kind"] == "orphan"}


@pytest.mark.time_limit(600)
def test_ten_thousand_orphans_leave_no_zombie():
    job = Shell()
    ours = children(job.pid)
    for _ in range(10):
        assert job.ask(f"{program('forker')} hundred-orphans 10") == "10"
    wait_for(lambda: children(job.pid) == ours, "the orphans to be reaped")
    assert job.finish().expect(0).stderr == ""


@pytest.mark.both_backends
@pytest.mark.smoke
def test_survivors_are_listed_and_get_term_and_then_kill():
    job = Shell(user=USER)
    moved = int(job.ask("setsid sleep 601 & echo $!"))
    Cgroup().add(moved)
    deaf = int(job.ask("(sh -c 'trap \"\" TERM; echo $$; exec sleep 602' &)"))
    polite = int(job.ask("sh -c 'trap \"echo >tidied; exit\" TERM; echo $$; kill -STOP $$' &"))
    result = job.finish().expect(0)

    found = orphans(job.events())
    assert set(found) == {moved, deaf, polite}
    assert not any(Path(f"/proc/{pid}").exists() for pid in found)
    assert Path("tidied").exists()
    assert {event["action"] for event in found.values()} == {"killed"}
    assert found[moved]["target"]["argv"] == ["sleep", "601"]
    age = found[moved]["target"]["age_seconds"]
    assert f"killed orphan {moved} (age {age} s): sleep 601\n" in result.stderr
    assert "3 orphans" in result.stderr


@pytest.mark.parametrize("script, flags, expected", [
    (LEAVE_ONE, [], 122),
    (LEAVE_ONE, ["--no-fail"], 122),
    (f"{LEAVE_ONE}; exit 3", [], 3),
    ("sleep 600 & kill -9 $!", [], 0),
])
def test_fail_on_orphans(script, flags, expected):
    guarded("sh", "-c", script, flags=["--fail-on-orphans", *flags]).expect(expected)


def test_audit_kills_no_orphan():
    job = guarded("sh", "-c", LEAVE_ONE, flags=["--audit", "--fail-on-orphans"]).expect(0)
    assert is_running(int(job.stdout))
    assert orphans(job.events)[int(job.stdout)]["action"] == "audited"


@pytest.mark.both_backends
def test_kept_orphan_stays_guarded_until_it_ends():
    decoy = Decoy()
    os.mkfifo("go")
    script = f"(read _ <go; exec {' '.join(signal_command(decoy.pid))} >answer) & echo $!"
    job = guarded("sh", "-c", script, flags=["--keep-orphans"]).expect(0)
    assert f"kept orphan {int(job.stdout)}" in job.stderr

    Path("go").write_text("\n")
    wait_for(lambda: job.name not in guard_names())
    assert Path("answer").read_text() == "refused\n"
    assert [event["kind"] for event in job.events] == ["orphan", "signal"]
    assert decoy.alive()
    assert send(Cgroup(), decoy.pid) == "sent"


@pytest.mark.parametrize("grace, expected", [("600", 0), ("0ms", 122)])
def test_a_process_that_ends_within_the_grace_is_no_orphan(grace, expected):
    flags = ["--fail-on-orphans", "--orphan-grace", grace]
    guarded("sh", "-c", f"sleep {3 if grace == '600' else 600} &", flags=flags).expect(expected)


def test_pythons_helpers_are_no_orphans():
    Path("pool.py").write_text("import multiprocessing\nif __name__ == '__main__':\n"
                               "    context = multiprocessing.get_context('forkserver')\n"
                               "    print(context.Pool(1).map(abs, [-1]))\n")
    job = guarded(PYTHON, "pool.py", flags=["--orphan-grace=60"]).expect(0)
    assert (job.stdout, job.events) == ("[1]\n", [])


def test_detach_kill_ends_kept_orphans():
    job = guarded("sh", "-c", LEAVE_ONE, flags=["--keep-orphans"]).expect(0)
    assert "killed orphan" in liveguard("detach", job.name, "--kill").expect(0).stderr
    assert not is_running(int(job.stdout))


def test_detach_kill_spares_its_ancestors_and_what_is_protected():
    guard = attach()
    protected, other = Decoy(cgroup=guard.cgroup), Decoy(cgroup=guard.cgroup, hold=True)
    outsider = Decoy()
    liveguard("protect", guard.name, "--pid", protected.pid).expect(0)
    script = f"sh -c 'sudo {BINARY} detach {guard.name} --kill; echo $?'; echo outer"
    assert guard.execute("sh", "-c", script, user=USER).expect(0).stdout == "0\nouter\n"
    assert other.process.wait() == -signal.SIGKILL
    assert protected.alive() and outsider.alive()
    assert set(orphans(guard.events())) == {other.pid}


def test_plain_detach_kills_nothing():
    guard = attach()
    member = Decoy(cgroup=guard.cgroup)
    guard.detach().expect(0)
    assert member.alive()
