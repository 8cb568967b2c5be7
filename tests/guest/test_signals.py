"""The signal rules, however a signal is sent and wherever the sender has been moved."""

import os
import shlex
import signal
from signal import SIGCONT, SIGKILL, SIGSTOP, SIGTERM, SIGUSR1
from subprocess import PIPE

import pytest

from harness import PYTHON, USER, Cgroup, Decoy, attach, execute, is_running, program, spawn
from harness.jobs import read_line, send, signal_command

WAYS = ["kill", "killpg", "tkill", "tgkill", "sigqueue", "tgsigqueue", "pidfd", "thread"]
SENDERS = ["signal_via", "signal_via32"]
# kill(-1) from this user can reach nothing but a test's own processes.
LONER = USER._replace(name="loner", uid=4250, second_group=4250)


def rules(guard):
    return [event["rule"] for event in guard.new_events()]


@pytest.mark.both_backends
@pytest.mark.smoke
@pytest.mark.parametrize("sender", SENDERS)
def test_every_way_to_an_outsider_is_refused_once(sender):
    guard, decoy = attach(), Decoy(hold=True)
    for how in WAYS:
        assert send(guard, decoy.pid, how=how, sender=sender) == "refused", how
    assert decoy.received() == set()
    assert [(event["action"], event["rule"], event["target"]["pid"]) for event in guard.events()] \
        == [("denied", "signal-outside", decoy.pid)] * len(WAYS)

    unguarded = Cgroup()
    for number, how in enumerate(WAYS, start=signal.SIGRTMIN):
        assert send(unguarded, decoy.pid, number, how=how, sender=sender) == "sent"
        assert number in decoy.received()


@pytest.mark.both_backends
def test_signal_zero_and_signals_within_the_job_pass():
    guard, decoy = attach(), Decoy(user=LONER)
    for how in WAYS:
        assert send(guard, decoy.pid, 0, how=how) == "sent", how
        assert send(guard, "child", how=how) == f"ended by {SIGTERM:d}", how
    assert send(guard, -1, 0, user=LONER) == "sent"
    guard.execute("sh", "-c", "kill $$").expect(-SIGTERM)
    assert guard.events() == []


def test_no_signal_is_too_mild_or_too_strong_to_refuse():
    guard, decoy = attach(), Decoy(hold=True)
    numbers = [SIGKILL, SIGSTOP, SIGCONT, signal.SIGWINCH, signal.SIGRTMAX]
    assert {send(guard, decoy.pid, number) for number in numbers} == {"refused"}
    assert decoy.alive() and decoy.received() == set()
    assert [event["target"]["signal"] for event in guard.events()] \
        == ["KILL", "STOP", "CONT", "WINCH", "RTMIN+30"]
    assert {send(Cgroup(), Decoy(hold=True).pid, number) for number in numbers} == {"sent"}


def test_shells_and_interpreters_meet_the_same_refusal():
    guard = attach()
    commands = [["bash", "-c", "kill -9 $0"], ["busybox", "kill"],
                [PYTHON, "-S", "-c", "import os, sys; os.kill(int(sys.argv[1]), 9)"]]
    for command in commands:
        decoy = Decoy()
        assert "not permitted" in guard.execute(*command, decoy.pid).expect(1).stderr
        assert decoy.alive()
        execute(*command, decoy.pid).expect(0)
        assert not decoy.alive()
    assert rules(guard) == ["signal-outside"] * len(commands)


def test_reparented_grandchild_is_still_part_of_the_job():
    guard = attach()
    orphan = int(guard.execute("sh", "-c", "setsid sleep 600 & echo $!").stdout)
    assert send(guard, orphan, SIGKILL) == "sent"
    assert guard.events() == []


def test_outsiders_can_stop_the_job():
    guard = attach()
    member = Decoy(cgroup=guard.cgroup)
    os.kill(member.pid, SIGTERM)
    assert member.state() == "dead"
    assert guard.events() == []


@pytest.mark.parametrize("flags", [["--signals", "protected-only"], ["--allow", "signal-outside"]])
def test_outsiders_can_be_left_open(flags):
    protected, other = Decoy(user=LONER), Decoy()
    guard = attach(*flags, "--protect-pid", protected.pid)
    assert [send(guard, decoy.pid) for decoy in (protected, other)] == ["refused", "sent"]
    assert protected.alive() and not other.alive()
    assert send(guard, -1, user=LONER) == "refused"
    assert rules(guard) == ["signal-protected", "signal-broadcast"]


@pytest.mark.both_backends
@pytest.mark.parametrize("flags, action", [([], "denied"), (["--audit"], "audited")])
def test_one_call_gives_one_event_however_many_targets(flags, action):
    guard = attach(*flags)
    leader = Decoy(hold=True, user=LONER, process_group=0)
    decoys = [leader, *(Decoy(hold=True, user=LONER, process_group=leader.pid) for _ in range(2))]
    for pid, rule in [(leader.pid, "signal-outside"), (-leader.pid, "signal-outside"),
                      (-1, "signal-broadcast")]:
        send(guard, pid, times=3, user=LONER)
        assert [(event["action"], event["rule"]) for event in guard.new_events()] \
            == [(action, rule)] * 3, pid
    assert [decoy.received() for decoy in decoys] == [{SIGTERM} if flags else set()] * 3
    assert guard.status()[action] == 9


@pytest.mark.both_backends
def test_signal_to_the_own_group_skips_outsiders_in_silence():
    guard = attach()
    outsider = Decoy(hold=True, process_group=0)
    member = Decoy(hold=True, process_group=outsider.pid, cgroup=guard.cgroup)

    def signal_group(place, pid, name):
        place.execute("sh", "-c", f"trap '' {name}; kill -{name} {pid}", start_new_session=False,
                      process_group=outsider.pid).expect(0)

    signal_group(guard, 0, "TERM")
    signal_group(guard, -outsider.pid, "USR1")
    assert (outsider.received(), member.received()) == (set(), {SIGTERM, SIGUSR1})
    signal_group(guard, 0, "TSTP")
    assert outsider.received() == {signal.SIGTSTP}
    signal_group(guard, 0, "CONT")
    assert outsider.received() == {SIGCONT}
    assert guard.events() == []

    signal_group(Cgroup(), 0, "TERM")
    assert SIGTERM in outsider.received()


@pytest.mark.both_backends
@pytest.mark.parametrize("sender", SENDERS)
def test_broadcast_is_refused_whole(sender):
    guard = attach()
    decoys = [Decoy(user=LONER), Decoy(user=LONER, cgroup=guard.cgroup)]
    assert send(guard, -1, sender=sender, user=LONER) == "refused"
    assert [decoy.alive() for decoy in decoys] == [True, True]
    assert [(event["rule"], event["target"]["pid"]) for event in guard.events()] \
        == [("signal-broadcast", -1)]

    assert send(Cgroup(), -1, sender=sender, user=LONER) == "sent"
    assert [decoy.alive() for decoy in decoys] == [False, False]


def broadcast_in_namespace(*prefix):
    """Prints how the call went, and 143 if it reached the namespace's other process."""
    broadcast = shlex.join(map(str, [*prefix, *signal_command(-1)]))
    return ["unshare", "--pid", "--fork", "sh", "-c",
            f"sleep 600 & {broadcast}; kill -USR1 $!; wait $!; echo $?"]


@pytest.mark.both_backends
def test_broadcast_passes_only_in_a_pid_namespace_that_the_job_made():
    guard = attach()
    assert guard.execute(*broadcast_in_namespace()).stdout.split()[0] == "sent"
    assert guard.events() == []

    joins_late = broadcast_in_namespace(program("harness_launch"), guard.cgroup, "", "")
    assert execute(*joins_late).stdout.split() == ["refused", str(128 + SIGUSR1)]
    assert rules(guard) == ["signal-broadcast"]


@pytest.mark.both_backends
def test_moved_process_stays_guarded_with_its_later_children():
    guard, decoy, elsewhere = attach(), Decoy(), Cgroup()
    shell = guard.spawn("sh", stdin=PIPE, stdout=PIPE)
    print("echo ready", file=shell.stdin, flush=True)
    read_line(shell.stdout)
    elsewhere.add(shell.pid)
    print(f"kill {decoy.pid}; echo $?;", *signal_command(decoy.pid), file=shell.stdin, flush=True)
    assert [read_line(shell.stdout), read_line(shell.stdout)] == ["1", "refused"]
    assert decoy.alive()

    assert send(guard, shell.pid, SIGKILL) == "sent"
    assert send(elsewhere, decoy.pid) == "sent"
    assert rules(guard) == ["signal-outside"] * 2


@pytest.mark.both_backends
@pytest.mark.smoke
def test_child_that_clone3_puts_in_the_cgroup_is_guarded():
    guard, decoy = attach(), Decoy()
    act = signal_command(decoy.pid)
    assert execute(program("clone_into"), guard.cgroup, *act).stdout == "refused\n"
    assert guard.execute(program("clone_into"), Cgroup(), *act).stdout == "refused\n"
    assert decoy.alive()
    assert execute(program("clone_into"), Cgroup(), *act).stdout == "sent\n"


@pytest.mark.both_backends
def test_nested_guards_all_apply_and_neighbours_are_strangers():
    outer, neighbour = attach(), attach()
    inner = attach("--signals", "protected-only", cgroup=Cgroup(outer.cgroup))
    strict = attach(cgroup=Cgroup(outer.cgroup))
    stranger = Decoy(cgroup=neighbour.cgroup)
    in_outer, in_strict = Decoy(cgroup=outer.cgroup), Decoy(cgroup=strict.cgroup)

    assert send(inner, stranger.pid) == "refused"
    assert (rules(inner), rules(outer)) == ([], ["signal-outside"])
    assert send(strict, in_outer.pid) == "refused"
    assert (rules(strict), rules(outer)) == (["signal-outside"], [])
    assert stranger.alive() and in_outer.alive()
    assert send(outer, in_strict.pid) == "sent"
    assert neighbour.events() == []
    for decoy in (stranger, in_outer):
        assert send(Cgroup(), decoy.pid) == "sent" and not decoy.alive()


def test_parent_death_signal_is_no_act_of_the_job():
    script = "setpriv --pdeathsig KILL sh -c 'echo $$; exec sleep 600' & read _"
    parent = spawn("sh", "-c", script, stdin=PIPE, stdout=PIPE)
    child = int(read_line(parent.stdout))
    guard = attach()
    guard.cgroup.add(parent.pid)
    parent.communicate(timeout=60)
    assert guard.events() == []
    assert not is_running(child)
