"""The real sudo-rs, as `sudo` (Ubuntu) and under its own name (Debian)."""

import os
import shutil
from pathlib import Path

import pytest

from harness import BINARY, BUILD, USER, Cgroup, Decoy, execute, guarded
from harness.jobs import signal_command
from test_terminal import Terminal, password  # noqa: F401

TICKETS = Path("/run/sudo-rs")
STRICT = ["--profile", "strict"]


@pytest.fixture(scope="module", autouse=True)
def installed(module_scratch):
    """It comes before the other sudo on PATH."""
    program, link = module_scratch / "sudo-rs", Path("/usr/local/bin/sudo")
    shutil.copy(BUILD / "sudo-rs/sudo", program)
    program.chmod(0o4755)
    link.symlink_to(program)
    assert "sudo-rs" in execute("sh", "-c", "sudo --version 2>&1", user=USER).stdout
    yield program
    link.unlink()
    shutil.rmtree(TICKETS, ignore_errors=True)


def test_it_starts_the_helper_and_works_inside_the_job():
    job = guarded("sudo", "id", "-u", flags=STRICT, user=USER).expect(0)
    assert (job.stdout, job.stderr) == ("0\n", "")


def test_it_is_found_under_its_own_name(installed):
    decoy = Decoy(user=USER)
    job = guarded(*signal_command(decoy.pid), user=USER, env={"PATH": installed.parent})
    assert job.expect(122).stdout == "refused\n" and decoy.alive()
    assert execute(*signal_command(decoy.pid), user=USER).stdout == "sent\n"


def test_under_it_the_job_is_the_callers():
    result = execute("sudo", BINARY, "run", "--", "sh", "-c", "id -u; echo $HOME", user=USER)
    assert result.expect(0).stdout.splitlines() == [str(USER.uid), str(USER.home)]


def test_self_is_the_callers_cgroup_though_pam_has_moved_sudo(installed):
    caller, session, pam = Cgroup(), Cgroup(), Path("/etc/pam.d/sudo")
    Path("move").write_text(f"#!/bin/sh\necho $PPID >{session.path}/cgroup.procs\n")
    Path("move").chmod(0o755)
    before = pam.read_text()
    pam.write_text(f"{before}\nsession required pam_exec.so seteuid {Path('move').absolute()}\n")
    try:
        script = f"{installed} cat /proc/self/cgroup; {installed} {BINARY} attach --cgroup self; :"
        result = caller.execute("sh", "-c", script, user=USER)
    finally:
        pam.write_text(before)
    assert session.name in result.stdout
    assert f" to {caller.path}, " in result.stderr


def test_the_job_has_a_ticket_only_if_the_caller_had_one(password):  # noqa: F811
    terminal = Terminal(USER, "")

    def status_after_password(command):
        terminal.type(f"{command}\n")
        terminal.expect("Password:")
        terminal.type(password)
        return terminal.status()

    assert status_after_password(f"{terminal.run} sudo -n touch as-root") == 1
    assert not Path("as-root").exists()
    assert status_after_password(f"sudo -v; {terminal.run} sudo -n touch as-root") == 0
    assert Path("as-root").stat().st_uid == 0

    # The job's own sudo makes the directory of tickets, which is no denial.
    shutil.rmtree(TICKETS)
    terminal.type(f"{terminal.run} sudo -p Inner true\n")
    terminal.expect("authenticate] Password:")
    terminal.type(password)
    terminal.expect("Inner] Password:")
    terminal.type(password)
    assert terminal.status() == 0 and TICKETS.exists()
    os.close(terminal.master)
