"""`run` behaves like the bare command, and no end of one of its processes unguards the job."""

import json
import os
import shutil
import signal
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGRTMAX, SIGSTOP, SIGTERM

import pytest

from harness import (BINARY, PINS, USER, Cgroup, Decoy, attach, events, execute, guard_names,
                     guarded, is_running, liveguard, program, unique_name, wait_for)
from harness.jobs import Running, Shell, send, signal_command
from harness.processes import process_status

either_user = pytest.mark.parametrize("user", [None, USER], ids=["root", "user"])


def stands(name):
    return name in guard_names()


def is_stopped(pid):
    return process_status(pid)["State"].startswith("T")


@pytest.mark.both_backends
@pytest.mark.smoke
def test_clean_job_gets_a_fresh_cgroup_and_leaves_no_trace():
    caller = Cgroup()
    job = guarded("sh", "-c", "cat - /proc/self/cgroup; echo oops >&2", input="in\n", cgroup=caller)
    echoed, cgroup = job.expect(0).stdout.splitlines()
    assert (echoed, job.stderr) == ("in", "oops\n")
    assert cgroup.startswith(f"0::{caller.name}/liveguard-")
    assert caller.pids() == []
    assert not any(entry.is_dir() for entry in caller.path.iterdir())
    assert not stands(job.name)


@pytest.mark.parametrize("script, flags, expected", [
    ("exit 7", [], 7),
    ("kill $$", [], 128 + SIGTERM),
    ("kill -INT $$", [], -signal.SIGINT),
    ("exit 130", [], 130),
    ("kill $DECOY; exit 0", [], 122),
    ("kill $DECOY; exit 3", [], 3),
    ("kill $DECOY; exit 0", ["--no-fail"], 0),
    ("trap 'kill 0' EXIT; trap '' TERM", [], 0),
])
def test_exit_status(script, flags, expected):
    decoy = Decoy()
    guarded("sh", "-c", script, flags=flags, env={"DECOY": decoy.pid}).expect(expected)
    assert decoy.alive()


def test_command_that_cannot_start():
    Path("plain").touch()
    assert "command not found" in guarded("no-such-command").expect(127).stderr
    assert "Permission denied" in guarded("./plain").expect(126).stderr


def test_own_failure_starts_nothing_and_keeps_the_old_report():
    taken = attach().name
    Path("report").write_text("old")
    for flags, words in [
        (["--name", taken, "--report", "report"], "in use"),
        (["--name", "a/b"], "not a guard's name"),
        (["--user", "no-such-user"], "no user"),
        (["--protect-pid", 4194304], "no such process"),
        (["--allow", "signal-protected"], "signal-protected"),
        (["--report", "absent/report"], "absent/report"),
        (["--keep-orphans", "--fail-on-orphans"], "exclude"),
    ]:
        assert words in liveguard("run", *flags, "--", "touch", "ran").expect(125).stderr
    assert not Path("ran").exists()
    assert Path("report").read_text() == "old"


@either_user
def test_process_state_is_that_of_the_bare_command(user):
    prepare = "umask 027; ulimit -Sn 99; exec 7</dev/zero 9>/dev/null <&-"
    launch = 'exec env --ignore-signal=HUP,CHLD,PIPE --block-signal=USR2 "$@"'
    for probe in [["grep", "-E", "^(Sig[BI]|Umask|NoNew|[UG]id|Groups|Cap)", "/proc/self/status"],
                  ["sh", "-c", "ls /proc/$$/fd; ulimit -n; pwd; env"]]:
        bare, under_guard = (
            execute("sh", "-c", f"{prepare}; {launch}", "sh", *prefix, *probe, user=user).expect(0)
            for prefix in ([], [BINARY, "run", "--profile", "basic", "--"]))
        assert under_guard.stdout == bare.stdout


@either_user
def test_pipes_end_when_the_command_closes_them(user):
    reader, writer = os.pipe()
    job = Running("bash", "-c", f"echo extra >&{writer}; exec {writer}>&- >&-; read _",
                  pass_fds=[writer], user=user)
    os.close(writer)
    with open(reader) as extra:
        assert extra.read() == "extra\n"
    assert job.read() == ""
    job.write("")
    job.finish().expect(0)


def test_pipeline_ends_by_sigpipe():
    result = execute("bash", "-c", f"{BINARY} run -- yes | head -n 1; echo ${{PIPESTATUS[0]}}")
    assert (result.stdout, result.stderr) == (f"y\n{128 + signal.SIGPIPE}\n", "")


def test_closed_stderr_pipe_costs_the_job_nothing():
    reader, writer = os.pipe()
    os.close(reader)
    script = f"kill {Decoy().pid} 2>/dev/null; sleep 1; echo done"
    assert guarded("sh", "-c", script, stderr=writer).expect(122).stdout == "done\n"
    os.close(writer)


def test_setuid_program_keeps_working():
    shutil.copy("/usr/bin/id", "id")
    os.chmod("id", 0o4755)
    assert guarded("./id", "-u", flags=["--user", USER.name]).expect(0).stdout == "0\n"


@either_user
def test_each_signal_arrives_exactly_once(user):
    job = Running(program("signal_echo"), user=user)
    job.read()
    numbers = [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, SIGTERM,
               signal.SIGWINCH, signal.SIGRTMIN]
    for number in numbers:
        os.kill(job.pid, number)
        assert job.read() == str(number)

    # With `run` held back, a second delivery could not merge with the first.
    os.kill(job.pid, SIGSTOP)
    wait_for(lambda: is_stopped(job.pid))
    for number in numbers:
        os.killpg(job.pid, number)
        assert job.read() == str(number)
    os.kill(job.pid, SIGCONT)
    assert job.read() == str(SIGCONT)
    os.kill(job.pid, SIGRTMAX)
    assert job.finish().expect(0).stdout == ""


def test_group_signal_follows_a_command_into_its_own_group():
    job = Running("setsid", "sh", "-c", f"trap : USR1; {program('signal_echo')}")
    echo = int(job.read())
    os.killpg(job.pid, signal.SIGUSR1)
    assert job.read() == str(signal.SIGUSR1)
    os.kill(echo, SIGRTMAX)
    assert job.finish().expect(0).stdout == ""


def test_job_that_is_cancelled_during_set_up_never_starts():
    lock = os.open(PINS, os.O_RDONLY)
    try:
        execute("flock", lock, pass_fds=[lock]).expect(0)
        job = Running("touch", "ran")
        wait_for(lambda: job.child_named("lg-witness"))
        os.kill(job.pid, SIGTERM)
    finally:
        os.close(lock)
    job.finish().expect(128 + SIGTERM)
    assert not Path("ran").exists()


@pytest.mark.both_backends
def test_nested_runs_both_see_a_denial():
    decoy, inner = Decoy(), unique_name()
    outer = guarded(BINARY, "run", "--name", inner, "--no-fail", "--", *signal_command(decoy.pid))
    assert outer.expect(122).stdout == "refused\n"
    assert outer.rules == [event["rule"] for event in events(inner)] == ["signal-outside"]
    assert decoy.alive()
    assert send(Cgroup(), decoy.pid) == "sent"


def test_nested_run_without_root_is_no_denial():
    job = guarded(BINARY, "run", "--", "id", "-u", user=USER).expect(0)
    assert (job.stdout, job.stderr) == (f"{USER.uid}\n", "")


def test_runs_side_by_side_are_strangers():
    first, second = Shell(), Shell()
    assert first.send(second.shell_pid) == "refused"
    first.finish().expect(122)
    assert second.send("child") == f"ended by {SIGTERM:d}"
    assert send(Cgroup(), second.shell_pid, signal.SIGURG) == "sent"
    second.finish().expect(0)


@either_user
@pytest.mark.parametrize("victim", ["liveguard-help", "lg-witness"])
def test_run_outlives_its_other_processes(victim, user):
    decoy = Decoy(user=user)
    job = Shell(flags=["--report", "report"], user=user)
    assert job.send(decoy.pid) == "refused"
    os.kill(job.child_named(victim), SIGKILL)
    assert job.send(decoy.pid) == "refused"
    assert job.finish().expect(122).stderr.count("liveguard: denied signal") == 2
    assert [json.loads(line) for line in Path("report").read_text().splitlines()] == job.events()
    assert decoy.alive()
    assert not stands(job.name)
    assert send(Cgroup(), decoy.pid) == "sent"


def test_helper_clears_up_after_a_killed_supervisor():
    decoy, job = Decoy(), Shell()
    helper, orphan = job.child_named("liveguard-help"), int(job.ask("sleep 600 >&- & echo $!"))
    os.kill(job.pid, SIGKILL)
    assert job.send(decoy.pid) == "refused"
    job.finish()
    wait_for(lambda: not is_running(helper))
    assert not is_running(orphan)
    assert not list(PINS.glob(f"*/guards/{job.name}"))


@pytest.mark.both_backends
def test_job_stays_guarded_when_all_our_processes_are_killed():
    decoy, job = Decoy(), Shell()
    for pid in job.child_named("lg-witness"), job.pid, job.child_named("liveguard-help"):
        os.kill(pid, SIGKILL)
    assert stands(job.name)
    assert job.send(decoy.pid) == "refused"
    job.finish()
    wait_for(lambda: not stands(job.name))
    assert [event["rule"] for event in job.events()] == ["signal-outside"]
    assert decoy.alive()
    assert send(Cgroup(), decoy.pid) == "sent"


def test_run_says_when_its_guard_is_detached():
    decoy, job = Decoy(), Shell()
    assert job.send(decoy.pid) == "refused"
    liveguard("detach", job.name).expect(0)
    wait_for(lambda: "unguarded" in job.stderr())
    assert job.send(decoy.pid) == "sent"
    job.finish().expect(122)


@pytest.mark.systemd
def test_job_that_systemd_moves_to_a_scope_stays_guarded():
    decoy = Decoy()
    job = guarded("systemd-run", "--quiet", "--scope", *signal_command(decoy.pid))
    assert job.expect(122).stdout == "refused\n"
    assert job.rules == ["signal-outside"]
    assert decoy.alive()
    execute("systemd-run", "--quiet", "--scope", *signal_command(decoy.pid)).expect(0)
    assert not decoy.alive()
