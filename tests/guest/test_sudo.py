"""Whose job it is: `run` through sudo, under sudo, and with --user."""

import os
import socket
from pathlib import Path

import pytest

from harness import BINARY, USER, Cgroup, Decoy, execute, guarded, liveguard, status
from harness.jobs import signal_command

WHO = "id -u; id -G; echo $HOME $USER"
THE_USER = [str(USER.uid), f"{USER.uid} {USER.second_group}", f"{USER.home} {USER.name}"]


def sudo(*arguments, **options):
    return execute("sudo", BINARY, *arguments, user=USER, **options)


@pytest.fixture
def own_path(scratch):
    """A PATH with a tool on it that only the caller has, as in a virtualenv."""
    Path("own-tool").write_text(f"#!/bin/sh\n{WHO}; echo $VIRTUAL_ENV\n\"$@\"\n")
    Path("own-tool").chmod(0o755)
    return {"PATH": f"{scratch}:{os.environ['PATH']}", "VIRTUAL_ENV": "/venv"}


@pytest.mark.both_backends
def test_without_root_the_job_is_guarded_and_keeps_its_environment(own_path):
    decoy = Decoy(user=USER)
    job = guarded("own-tool", *signal_command(decoy.pid), user=USER, env=own_path).expect(122)
    assert job.stdout.splitlines() == [*THE_USER, "/venv", "refused"]
    assert decoy.alive()
    assert [event["actor"]["uid"] for event in job.events] == [USER.uid]
    execute("own-tool", *signal_command(decoy.pid), user=USER, env=own_path).expect(0)
    assert not decoy.alive()


def test_under_sudo_the_job_and_the_report_are_the_callers():
    result = sudo("run", "--report", "report", "--", "sh", "-c", WHO).expect(0)
    assert result.stdout.splitlines() == THE_USER
    assert Path("report").stat().st_uid == USER.uid


def test_under_sudo_not_found_explains_the_path(own_path):
    assert "secure_path" in sudo("run", "--", "own-tool", env=own_path).expect(127).stderr


def test_under_sudo_files_are_opened_with_the_callers_rights():
    Path("private").write_text("version: 1\n")
    Path("private").chmod(0o600)
    for flag in "--policy", "--report":
        assert "Permission denied" in sudo("run", flag, "private", "--", "true").expect(125).stderr
    assert Path("private").read_text() == "version: 1\n"


def test_user_flag():
    assert guarded("sh", "-c", WHO, flags=["--user", USER.uid]).stdout.splitlines() == THE_USER
    assert sudo("run", "--user", "root", "--", "id", "-u").expect(0).stdout == "0\n"
    refusal = liveguard("run", "--user", "root", "--", "true", user=USER).expect(125)
    assert "only root" in refusal.stderr


def test_sudo_inside_the_job_works_and_is_guarded():
    decoy = Decoy()
    job = guarded("sudo", *signal_command(decoy.pid), user=USER).expect(122)
    assert job.stdout == "refused\n"
    assert [event["actor"]["uid"] for event in job.events] == [0]
    assert decoy.alive()
    assert execute("sudo", *signal_command(decoy.pid), user=USER).stdout == "sent\n"


def test_self_is_the_cgroup_of_whoever_called_sudo():
    decoy, cgroup = Decoy(user=USER), Cgroup()
    script = (f"sudo {BINARY} attach --cgroup self; kill {decoy.pid}; "
              f"sudo {BINARY} detach --cgroup self --fail-on-denial")
    assert str(cgroup) in cgroup.execute("sh", "-c", script, user=USER).expect(122).stderr
    assert decoy.alive()
    assert cgroup.name not in [guard["cgroup"] for guard in status()["guards"]]
    cgroup.execute("sh", "-c", f"kill {decoy.pid}", user=USER).expect(0)


def test_under_doas_the_job_is_the_callers():
    Path("/etc/doas.conf").write_text(f"permit nopass {USER.name}\n")
    result = execute("doas", BINARY, "run", "--", "sh", "-c", WHO, user=USER).expect(0)
    assert result.stdout.splitlines() == THE_USER
    assert execute("doas", "id", "-u", user=USER).stdout == "0\n"
    assert "names no user" in liveguard("run", "id", env={"DOAS_USER": "absent"}).expect(125).stderr


def test_the_helper_serves_only_the_run_that_started_it():
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("\0stranger")
        listener.listen()
        refusal = sudo("run-helper", f"stranger.{os.getpid()}").expect(1)
        assert "did not start this helper" in refusal.stderr
        assert listener.accept()[0].recv(1) == b""

        liveguard("run-helper", f"stranger.{os.getpid()}").expect(0)
        assert listener.accept()[0].recv(1)
