"""--pids-max."""

import pytest

from harness import BINARY, USER, Cgroup, attach, execute, guarded, program, status
from harness.jobs import Shell

LIMIT = ["--pids-max", "10"]
HIT = "the pids limit of 10 was hit"


@pytest.mark.both_backends
@pytest.mark.parametrize("leak", ["processes", "threads", "zombies"])
def test_leak_fails_inside_the_job(leak):
    act = [program("forker"), leak, 20]
    job = guarded(*act, flags=LIMIT).expect(122)
    assert job.stdout == "9\n"
    assert HIT in job.stderr
    assert [event["target"] for event in job.events if event["kind"] == "pids"] == [{"limit": 10}]
    assert execute(*act).stdout == "20\n"


@pytest.mark.both_backends
def test_tasks_that_have_ended_do_not_count():
    job = guarded(program("forker"), "in-turn", 100, flags=["--pids-max", "2"]).expect(0)
    assert job.stdout == "100\n"


@pytest.mark.smoke
@pytest.mark.both_backends
def test_refused_forks_take_no_room():
    guard = attach(*LIMIT)
    for _ in range(12):
        assert guard.execute(program("forker"), "threads", 20).stdout == "9\n"


@pytest.mark.parametrize("flags, limit", [([], 8192), (["--pids-max", "0"], 0)])
def test_default_limit(flags, limit):
    job = Shell(flags=flags)
    assert [guard["pids_max"] for guard in status()["guards"] if guard["name"] == job.name] \
        == [limit]
    job.finish().expect(0)


def test_attach_limits_only_on_request_and_only_its_job():
    limited, unlimited = attach(*LIMIT), attach()
    act = [program("forker"), "threads", 20]
    assert Cgroup(limited.cgroup).execute(*act).stdout == "9\n"
    assert unlimited.execute(*act).stdout == "20\n"
    assert unlimited.status()["pids_max"] == 0
    assert HIT in limited.detach().stderr


def test_audit_limits_nothing():
    job = guarded(program("forker"), "threads", 20, flags=[*LIMIT, "--audit"]).expect(0)
    assert job.stdout == "20\n"
    assert {(event["kind"], event["action"]) for event in job.events} == {("pids", "audited")}


def test_runaway_fork_loop_is_contained_and_ended():
    caller = Cgroup()
    job = guarded(program("forker"), "runaway", 1, flags=[*LIMIT, "--user", USER.name],
                  cgroup=caller).expect(122)
    assert HIT in job.stderr
    assert "populated 0" in (caller.path / "cgroup.events").read_text()
    assert (caller.path / "cgroup.subtree_control").read_text().strip() == ""


@pytest.mark.systemd
def test_limit_holds_in_a_service():
    result = execute("systemd-run", "--quiet", "--wait", "--pipe", "--collect",
                     BINARY, "run", *LIMIT, "--", program("forker"), "threads", 20).expect(122)
    assert result.stdout == "9\n"
    assert execute("systemd-run", "--quiet", "--wait", "--pipe", "--collect",
                   program("forker"), "threads", 20).stdout == "20\n"
    assert HIT in result.stderr
