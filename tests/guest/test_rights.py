"""Each process of ours keeps only the rights that it uses, and the job keeps all of its own."""

import os
import signal
from pathlib import Path
from subprocess import PIPE

import pytest

from harness import BINARY, USER, Cgroup, Decoy, execute, is_running, spawn, wait_for
from harness.jobs import Running, Shell, children, read_line, send
from harness.processes import process_status

CAPABILITIES = {"dac_override": 1, "dac_read_search": 2, "kill": 5, "setgid": 6, "setuid": 7,
                "sys_ptrace": 19, "sys_nice": 23, "bpf": 39}
HELPER = sum(1 << number for number in CAPABILITIES.values())
SCRIBE = HELPER & ~(1 << CAPABILITIES["kill"])
UNDER_SUDO = {"SUDO_UID": USER.uid, "SUDO_GID": USER.uid}


def rights(pid):
    """The user, the capabilities, and whether an exec can gain no more."""
    fields = process_status(pid)
    [user] = set(fields["Uid"].split())
    assert fields["CapEff"] == fields["CapPrm"] and int(fields["CapAmb"], 16) == 0
    return int(user), int(fields["CapPrm"], 16), fields["NoNewPrivs"] == "1"


def test_under_sudo_the_supervisor_is_the_caller_and_setuid_still_works():
    sudo = spawn("sudo", BINARY, "run", "--", "sh", "-c", "echo $PPID; read _; sudo id -u",
                 user=USER, stdin=PIPE, stdout=PIPE)
    supervisor = int(read_line(sudo.stdout))
    assert rights(supervisor) == (USER.uid, 0, True)
    assert set(process_status(supervisor)["Gid"].split()) == {str(USER.uid)}
    assert {process_status(pid)["Name"]: rights(pid) for pid in children(supervisor)} == {
        "liveguard-help": (0, HELPER, True), "lg-spare": (0, HELPER, True),
        "lg-witness": (USER.uid, 0, True), "sh": (USER.uid, 0, False),
        "lg-keeper": (USER.uid, 0, False), "liveguard-relay": (USER.uid, 0, False)}
    [door] = [child for pid in children(supervisor) for child in children(pid)
              if process_status(child)["Name"] == "lg-relay-door"]
    kept = sum(1 << CAPABILITIES[name] for name in ("dac_override", "setgid", "setuid"))
    wait_for(lambda: rights(door) == (0, kept, True), "the door's rights")
    assert sudo.communicate("\n")[0] == "0\n" and sudo.returncode == 0


@pytest.mark.both_backends
@pytest.mark.parametrize("user", [None, USER], ids=["root", "user"])
def test_the_helper_keeps_few_capabilities(user):
    job = Shell(user=user)
    helper = job.child_named("liveguard-help")
    assert rights(helper) == (0, HELPER, True)
    assert int(process_status(helper)["CapBnd"], 16) == HELPER
    assert rights(job.pid)[1] == rights(job.child_named("lg-witness"))[1] == 0
    job.finish().expect(0)


@pytest.mark.both_backends
def test_a_supervisor_that_gave_up_root_replaces_its_helper():
    decoy, job = Decoy(user=USER), Shell(env=UNDER_SUDO, flags=["--profile", "strict"])
    temp = Path(job.ask("mkdir -m 0 $TMPDIR/closed; echo $TMPDIR"))
    orphan = int(job.ask("sleep 600 >&- & echo $!"))
    for count in 1, 2:
        os.kill(job.child_named("liveguard-help"), signal.SIGKILL)
        assert job.send(decoy.pid) == "refused"
        wait_for(lambda: job.stderr().count("denied signal") == count)
        assert rights(job.child_named("liveguard-help")) == (0, HELPER, True)
    assert rights(job.pid) == (USER.uid, 0, True)
    spare = job.child_named("lg-spare")
    assert "2 denied" in job.finish().expect(122).stderr
    assert not (temp.exists() or is_running(orphan) or is_running(spare))
    assert send(Cgroup(), decoy.pid, user=USER) == "sent"


def test_a_signal_reaches_a_command_that_has_become_root():
    job = Running("sudo", "sh", "-c", "trap 'exit 7' TERM; echo; read _", env=UNDER_SUDO)
    job.read()
    os.kill(job.pid, signal.SIGTERM)
    assert job.process.wait(timeout=30) == 7


def test_orphans_are_named_where_proc_hides_them():
    execute("mount", "-o", f"remount,hidepid=2,gid={USER.uid + 9}", "/proc").expect(0)
    try:
        job = Shell(env=UNDER_SUDO)
        job.ask("sleep 600 >&- & echo")
        job.finish().expect(0)
    finally:
        execute("mount", "-o", "remount,hidepid=0,gid=0", "/proc").expect(0)
    assert [event["target"]["comm"] for event in job.events()] == ["sleep"]


def test_the_scribe_keeps_few_capabilities():
    def scribes():
        return {pid for pid in os.listdir("/proc")
                if pid.isdigit() and process_status(pid).get("Name") == "lg-scribe"}

    before = scribes()
    execute("sudo", BINARY, "attach", "--cgroup", Cgroup(), user=USER).expect(0)
    assert [rights(pid) for pid in scribes() - before] == [(0, SCRIBE, True)]
