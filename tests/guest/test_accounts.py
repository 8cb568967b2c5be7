"""Users that a module of nsswitch.conf provides, as under LDAP. Ubuntu names systemd's."""

import json
import os
import shutil
from pathlib import Path

import pytest
from harness import USER, execute, guarded, liveguard
from harness.machine import SCRATCH

FAR, FAR_UID, FAR_GROUP = "far-away", 4400, 4401
GETENT = "/usr/bin/getent"


@pytest.fixture
def home(scratch):
    records, settings = Path("/run/userdb"), Path("/etc/nsswitch.conf")
    home, before = SCRATCH / FAR, settings.read_text()
    home.mkdir(exist_ok=True)
    os.chown(home, FAR_UID, FAR_UID)
    records.mkdir(exist_ok=True)
    for name in FAR, FAR_UID:
        (records / f"{name}.user").write_text(json.dumps(
            {"userName": FAR, "uid": FAR_UID, "gid": FAR_UID, "homeDirectory": str(home)}))
    (records / "team.group").write_text(json.dumps({"groupName": "team", "gid": FAR_GROUP}))
    (records / f"{FAR}:team.membership").write_text("{}")
    settings.write_text("passwd: files systemd\ngroup: files systemd\nhosts: files dns\n")
    yield home
    settings.write_text(before)


def test_a_local_user_is_found_beside_a_module(home):
    job = guarded("id", "-G", flags=["--profile", "strict"], env={"SUDO_UID": USER.uid}).expect(0)
    assert job.stdout == f"{USER.uid} {USER.second_group}\n"


@pytest.mark.parametrize("flags, env", [(["--user", FAR], {}), ([], {"SUDO_UID": FAR_UID})])
def test_a_modules_user_has_their_groups_and_their_home_is_guarded(home, flags, env):
    script = "id -G; mkdir -p ~/.cache/tool && echo cached; echo x >~/.profile"
    job = guarded("sh", "-c", script, flags=["--profile", "strict", *flags], env=env)

    assert job.stdout == f"{FAR_UID} {FAR_GROUP}\ncached\n", job
    assert job.rules == ["write-outside"] and not (home / ".profile").exists()
    execute("runuser", "-u", FAR, "--", "sh", "-c", script).expect(0)
    (home / ".profile").unlink()


def test_a_job_does_not_start_without_groups_that_could_not_be_looked_up(home, scratch):
    real, failing = shutil.copy(GETENT, scratch), scratch / "failing"
    failing.write_text(f'#!/bin/sh\n[ "$2" != initgroups ] && exec {real} "$@"\n')
    failing.chmod(0o755)
    execute("mount", "--bind", failing, GETENT).expect(0)
    try:
        job = liveguard("run", "--user", FAR, "--", "echo", "started").expect(125)
    finally:
        execute("umount", "--lazy", GETENT).expect(0)
    assert not job.stdout and str(FAR_UID) in job.stderr, job
    assert liveguard("run", "--user", FAR, "--", "echo", "started").expect(0).stdout == "started\n"
