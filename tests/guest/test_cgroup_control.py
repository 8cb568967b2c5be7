"""The cgroup-control rule."""

import errno
from pathlib import Path

import pytest
from harness import Cgroup, Decoy, attach, execute, guarded, program, wait_for

pytestmark = pytest.mark.both_backends


def write(runner, path, text, call="write"):
    return runner(program("send_pieces"), path, call, 4096, input=str(text)).returncode


def assert_denied(events, *paths):
    assert [(event["action"], event["kind"], event["rule"], event["target"]["path"])
            for event in events] == [("denied", "file", "cgroup-control", str(p)) for p in paths]


@pytest.fixture
def pids_controller():
    """A cgroup whose children have pids.max."""
    root = Path("/sys/fs/cgroup/cgroup.subtree_control")
    was_on = "pids" in root.read_text()
    parent = Cgroup()
    switches = [root, parent.path.parent / root.name, parent.path / root.name]
    for switch in switches:
        switch.write_text("+pids")
    yield parent
    for switch in reversed(switches[was_on:]):
        switch.write_text("-pids")


@pytest.mark.smoke
def test_an_outside_cgroup_cannot_be_killed():
    outside = Cgroup()
    decoy = Decoy(cgroup=outside)
    act = ["sh", "-c", f"echo 1 >{outside}/cgroup.kill || true"]

    job = guarded(*act).expect(122)
    assert decoy.alive()
    assert_denied(job.events, outside.path / "cgroup.kill")

    execute(*act).expect(0)
    wait_for(lambda: not decoy.alive(), "the decoy to die")


def test_an_outside_cgroup_cannot_be_frozen_limited_or_filled(pids_controller):
    outside, guard = Cgroup(pids_controller), attach()
    changes = {outside.path / name: text for name, text in [
        ("cgroup.procs", Decoy().pid), ("pids.max", 1), ("cgroup.max.depth", 0),
        ("cgroup.freeze", 1)]}

    for path, text in changes.items():
        before = path.read_text()
        assert write(guard.execute, path, text) == errno.EPERM
        assert path.read_text() == before
        assert write(execute, path, text) == 0
        assert path.read_text() != before
    assert_denied(guard.events(), *changes)


def test_the_job_cannot_lift_its_limits_or_leave(pids_controller):
    guard, outside = attach(cgroup=Cgroup(pids_controller)), Cgroup()
    limits = [guard.cgroup.path / "pids.max", pids_controller.path / "pids.max"]
    for limit in limits:
        limit.write_text("50")
        assert write(guard.execute, limit, "max") == errno.EPERM
        assert limit.read_text() == "50\n"
    assert write(guard.execute, outside.path / "cgroup.procs", 0) == errno.EPERM
    assert_denied(guard.events(), *limits, outside.path / "cgroup.procs")

    for limit in limits:
        assert write(execute, limit, "max") == 0
        assert limit.read_text() == "max\n"
    assert write(execute, outside.path / "cgroup.procs", 0) == 0


def test_the_job_manages_cgroups_below_its_own(pids_controller):
    guard = attach(cgroup=Cgroup(pids_controller))
    guard.execute("sh", "-ec", """
        mkdir main worker
        echo $$ >main/cgroup.procs
        echo +pids >cgroup.subtree_control
        sleep 600 &
        echo $! >worker/cgroup.procs
        echo 5 >worker/pids.max
        echo 1 >worker/cgroup.freeze
        echo 1 >worker/cgroup.kill
        wait $! || test $? = 137
        rmdir worker
        echo -pids >cgroup.subtree_control
    """, cwd=guard.cgroup).expect(0)
    assert guard.events() == []


def test_a_second_mount_and_a_cgroup_namespace_change_nothing(scratch):
    outside = Cgroup()
    decoy = Decoy(cgroup=outside)
    script = f"""mkdir old new && busybox mount -t cgroup2 none old &&
        unshare -C sh -c 'busybox mount -t cgroup2 none new && mkdir new/below &&
            echo 0 >new/below/cgroup.freeze && ! echo 1 >old{outside.name}/cgroup.kill'"""

    job = guarded("unshare", "-m", "sh", "-c", script).expect(122)

    assert decoy.alive()
    assert_denied(job.events, outside.path / "cgroup.kill")

    execute("rmdir", "old", "new").expect(0)
    Cgroup().execute("unshare", "-m", "sh", "-c", script).expect(1)
    wait_for(lambda: not decoy.alive(), "the decoy to die")


@pytest.mark.parametrize("flags, actions", [
    (["--audit"], ["audited"]), (["--allow", "cgroup-control"], []), (["--profile", "none"], [])])
def test_when_the_rule_does_not_enforce(flags, actions):
    outside = Cgroup()
    job = guarded("sh", "-c", f"echo 1 >{outside}/cgroup.freeze", flags=flags).expect(0)
    assert (outside.path / "cgroup.freeze").read_text() == "1\n"
    assert [event["action"] for event in job.events] == actions
