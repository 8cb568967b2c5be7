"""A process that a job pulls into its cgroup stays an outsider, and is put back.

An attached guard has no process of its own, so there the stranger stays until the next command.
"""

import errno
import os
import signal
from pathlib import Path
from subprocess import PIPE

import pytest
from harness import USER, Cgroup, Decoy, attach, execute, guarded, program, spawn, wait_for
from harness.jobs import Running

pytestmark = pytest.mark.both_backends

OWN = 'own=/sys/fs/cgroup$(sed -n s/^0:://p /proc/self/cgroup); '


def write(runner, path, text, call="write"):
    return runner(program("send_pieces"), path, call, 4096, input=str(text)).returncode


def pull(guard, cgroup, pid):
    assert write(guard.execute, cgroup.path / "cgroup.procs", pid) == 0
    assert pid in cgroup.pids()


def summary(events):
    return [(event["action"], event["rule"], event["target"].get("pid")) for event in events]


@pytest.mark.smoke
def test_an_outsider_that_is_pulled_in_cannot_be_harmed_and_is_put_back():
    guard, home = attach(), Cgroup()
    below, decoy = Cgroup(guard.cgroup), Decoy(cgroup=home)
    files = [guard.cgroup.path / "cgroup.kill", below.path / "cgroup.kill",
             below.path / "cgroup.freeze", below.path / "cgroup.max.depth"]

    for cgroup in guard.cgroup, below:
        pull(guard, cgroup, decoy.pid)
        guard.execute("sh", "-c", f"kill {decoy.pid}").expect(1)
    assert [write(guard.execute, path, 1) for path in files] == [errno.EPERM] * len(files)
    assert write(guard.execute, Cgroup(guard.cgroup).path / "cgroup.kill", 1) == 0
    assert write(guard.execute, below.path / "cgroup.procs", 0) == 0
    assert decoy.alive()

    events = guard.events()
    assert home.pids() == [decoy.pid]
    assert summary(events) == [
        *[("audited", "cgroup-control", decoy.pid), ("denied", "signal-outside", decoy.pid)] * 2,
        *[("denied", "cgroup-control", None)] * len(files)]
    assert events[2]["target"]["path"] == str(below.path / "cgroup.procs")
    assert "is put back" in events[0]["because"]
    assert write(guard.execute, below.path / "cgroup.kill", 1) == 0
    guard.execute("sh", "-c", f"kill {decoy.pid}").expect(1)
    assert decoy.alive()

    execute("sh", "-ec", f"echo {decoy.pid} >{below}/cgroup.procs; echo 1 >{below}/cgroup.kill")
    wait_for(lambda: not decoy.alive(), "the decoy to die")


@pytest.mark.parametrize("call", ["writev", "pwrite", "sendfile"])
def test_every_way_to_write_the_pid_is_seen(call):
    guard, home = attach(), Cgroup()
    decoy = Decoy(cgroup=home)

    assert write(guard.execute, guard.cgroup.path / "cgroup.procs", hex(decoy.pid), call) == 0
    guard.detach("--kill", "--fail-on-denial").expect(122)
    assert decoy.alive()
    assert home.pids() == [decoy.pid]


def test_run_puts_it_back_at_once_and_fails():
    home = Cgroup()
    decoy = Decoy(cgroup=home)
    job = Running("sh", "-ec", OWN + f"""mkdir $own/cold; echo 1 >$own/cold/cgroup.freeze
        echo {decoy.pid} >$own/cold/cgroup.procs; echo pulled; read go""")

    assert job.read() == "pulled"
    wait_for(lambda: home.pids() == [decoy.pid], "the decoy to be put back")
    assert decoy.alive()
    job.write("go")
    job.finish().expect(122)
    assert summary(job.events()) == [("audited", "cgroup-control", decoy.pid)]


def test_it_is_no_orphan_unless_the_rule_is_off():
    home = Cgroup()
    decoy = Decoy(cgroup=home)
    act = ["sh", "-ec", OWN + f"echo {decoy.pid} >$own/cgroup.procs"]

    job = guarded(*act).expect(122)
    assert decoy.alive()
    assert home.pids() == [decoy.pid]
    assert "denied" not in job.stderr

    guarded(*act, flags=["--allow", "cgroup-control"]).expect(0)
    assert not decoy.alive()


def test_it_and_its_children_are_free_of_the_rules_and_go_back_together():
    guard, home, victim = attach(), Cgroup(), Decoy()
    shell = spawn("sh", cgroup=home, stdin=PIPE, stdout=PIPE, text=True, bufsize=1)

    def ask(command):
        print(command, file=shell.stdin)
        return shell.stdout.readline().strip()

    assert ask("echo ready") == "ready"
    pull(guard, guard.cgroup, shell.pid)
    child = int(ask("sleep 600 >/dev/null & echo $!"))
    assert ask(f"sh -c 'kill {victim.pid}'; echo $?") == "0"
    assert not victim.alive()
    assert child in guard.cgroup.pids()
    guard.execute("sh", "-c", f"kill {child}").expect(1)
    guard.execute("sh", "-c", f"echo 1 >{guard.cgroup}/cgroup.kill").expect(2)

    guard.detach("--kill").expect(0)
    assert sorted(home.pids()) == sorted([shell.pid, child])


def test_without_its_home_it_goes_to_the_root():
    guard, home = attach(), Cgroup()
    decoy = Decoy(cgroup=home)
    pull(guard, guard.cgroup, decoy.pid)
    home.path.rmdir()

    guard.detach("--kill").expect(0)
    assert decoy.alive()
    assert "0::/\n" in Path(f"/proc/{decoy.pid}/cgroup").read_text()
    decoy.process.kill()


def test_one_that_has_died_holds_nothing_up():
    guard, decoy = attach(), Decoy()
    below = Cgroup(guard.cgroup)
    pull(guard, below, decoy.pid)
    decoy.process.kill()
    decoy.process.wait()
    wait_for(lambda: write(guard.execute, below.path / "cgroup.kill", 1) == 0, "the kill to pass")


def test_root_can_still_hand_a_process_to_the_job():
    guard, decoy = attach(), Decoy()
    pull(guard, guard.cgroup, decoy.pid)
    guard.status()
    assert guard.cgroup.pids() == []

    guard.cgroup.add(decoy.pid)
    guard.execute("sh", "-c", f"kill {decoy.pid}").expect(0)
    assert not decoy.alive()


def test_a_protected_process_stays_protected():
    unit = Cgroup(name="pulled-decoy.service")
    in_unit = Decoy(cgroup=unit)
    cgroup = Cgroup()
    runner, below = Decoy(cgroup=cgroup), Cgroup(cgroup)
    guard = attach("--allow", "signal-outside", "--protect-unit", unit.path.name,
                   "--protect-pid", runner.pid, cgroup=cgroup)

    for decoy in in_unit, runner:
        pull(guard, below, decoy.pid)
        guard.execute("sh", "-c", f"kill {decoy.pid}").expect(1)
    assert write(guard.execute, below.path / "cgroup.kill", 1) == errno.EPERM

    guard.detach("--kill").expect(0)
    assert in_unit.alive() and runner.alive()
    assert (unit.pids(), cgroup.pids()) == ([in_unit.pid], [runner.pid])


@pytest.mark.parametrize("trap", [
    "exec 3>cgroup.kill; PULL; echo 1 >&3",
    "exec 3>../cgroup.kill; PULL; echo 1 >&3",
    "exec 3>cgroup.freeze; PULL; echo 1 >&3",
    "echo 1 >cgroup.freeze; PULL"])
def test_nothing_is_moved_under_a_switch_that_can_no_longer_be_refused(trap):
    guard, home = attach(), Cgroup()
    decoy = Decoy(cgroup=home)
    act = ["sh", "-ec", trap.replace("PULL", f"sh -c 'echo {decoy.pid} >cgroup.procs'")]

    guard.execute(*act, cwd=Cgroup(guard.cgroup)).expect(2)
    assert home.pids() == [decoy.pid]
    assert decoy.alive()
    assert summary(guard.events()) == [("denied", "cgroup-control", None)]

    bare = Cgroup(Cgroup())
    execute(*act, cwd=bare).expect(0)
    wait_for(lambda: (bare.path / "cgroup.events").read_text() != "populated 1\nfrozen 0\n",
             "the decoy to be killed or frozen")


def test_who_pulls_with_both_files_open_is_killed_before_it_can_kill():
    guard, decoy = attach(), Decoy()
    own = Decoy(cgroup=guard.cgroup)

    def act(runner, victim, parent):
        return runner("sh", "-ec", f"""exec 3>cgroup.procs 4>cgroup.kill
            echo {victim.pid} >&3; echo 1 >&4""", cwd=Cgroup(parent)).returncode

    assert act(guard.execute, own, guard.cgroup) == 0
    wait_for(lambda: not own.alive(), "the job's own process to die")
    assert act(guard.execute, decoy, guard.cgroup) == -signal.SIGKILL
    assert decoy.alive()
    assert ["the mover was killed" in event["because"] for event in guard.events()] == [True]

    assert act(execute, decoy, None) == 0
    wait_for(lambda: not decoy.alive(), "the decoy to die")


def test_a_user_who_can_move_no_outsider_is_not_held_up_by_a_switch():
    parent = Cgroup()
    guard = attach(cgroup=Cgroup(parent))
    act = ["sh", "-ec", """mkdir -p below; exec 3>below/cgroup.kill
        sleep 600 >/dev/null 2>&1 & echo $! >below/cgroup.procs; echo 1 >&3"""]
    for path in guard.cgroup.path, guard.cgroup.path / "cgroup.procs":
        os.chown(path, USER.uid, -1)

    guard.execute(*act, cwd=guard.cgroup, user=USER).expect(0)
    assert guard.events() == []

    os.chown(parent.path / "cgroup.procs", USER.uid, -1)
    guard.execute(*act, cwd=guard.cgroup, user=USER).expect(2)


def test_under_audit_it_is_logged_and_stays():
    guard, decoy = attach("--audit"), Decoy()
    pull(guard, guard.cgroup, decoy.pid)
    assert summary(guard.events()) == [("audited", "cgroup-control", decoy.pid)]
    assert guard.cgroup.pids() == [decoy.pid]
