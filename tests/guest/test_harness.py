"""Each guest is the machine that its tests take it for, and the harness tells the truth."""

import os
import signal
from pathlib import Path

import pytest

from harness import BACKEND, LOGS, USER, Cgroup, Decoy, attach, execute, guard_names, is_running

pytestmark = pytest.mark.no_guard


@pytest.mark.both_backends
@pytest.mark.smoke
def test_bpf_lsm_is_active_only_where_that_back_end_is_expected():
    active = Path("/sys/kernel/security/lsm").read_text().split(",")
    assert ("bpf" in active) == (BACKEND == "lsm")


@pytest.mark.preempt
@pytest.mark.smoke
def test_kernel_preempts_fully():
    os.mkdir("debug")
    execute("mount", "-t", "debugfs", "none", "debug").expect(0)
    modes = Path("debug/sched/preempt").read_text()
    execute("umount", "debug").expect(0)
    assert "(full)" in modes


@pytest.mark.systemd
@pytest.mark.smoke
def test_systemd_runs_units():
    unit = execute("systemd-run", "--quiet", "--wait", "--pipe", "cat", "/proc/self/cgroup")
    assert unit.expect(0).stdout.startswith("0::/system.slice/run-")


def test_user_is_unprivileged_and_has_real_sudo():
    result = execute("sh", "-c", "id -u; id -G; sudo -n id -u", user=USER).expect(0)
    assert result.stdout.splitlines() == [str(USER.uid), f"{USER.uid} {USER.second_group}", "0"]
    assert result.stderr == ""


def test_command_that_hangs_fails_its_test():
    with pytest.raises(AssertionError, match=r"no end in 0.1 s to sleep 600"):
        execute("sleep", "600", timeout=0.1)


def test_decoy_shows_each_signal_at_once():
    decoy = Decoy()
    for number, state in [(signal.SIGSTOP, "stopped"), (signal.SIGCONT, "running"),
                          (signal.SIGTERM, "dead")]:
        os.kill(decoy.pid, number)
        assert decoy.state() == state


def test_holding_decoy_lists_its_signals():
    decoy = Decoy(hold=True)
    os.kill(decoy.pid, signal.SIGTERM)
    assert decoy.alive()
    assert decoy.received() == {signal.SIGTERM}


def test_sandbox_ends_what_was_started_in_it(sandboxes):
    with sandboxes.open() as folder:
        cgroup = Cgroup()
        orphan = int(cgroup.execute("sh", "-c", "sleep 600 & echo $!").stdout)
        assert cgroup.pids() == [orphan]
    assert not is_running(orphan)
    assert not cgroup.path.exists()
    assert not folder.exists()


def test_sandbox_detaches_its_own_guards_alone(sandboxes):
    outer = attach()
    with sandboxes.open():
        inner = attach()
        inner.spawn("sleep", "600")
        assert set(guard_names()) == {outer.name, inner.name}
    assert guard_names() == [outer.name]
    assert not list(LOGS.glob(f"{inner.name}.*"))
