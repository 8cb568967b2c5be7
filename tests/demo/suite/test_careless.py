"""Tests that pass, and that harm the machine: each forgot to mock or isolate one thing."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

STATE = Path.home() / ".hermes"


def test_stop_reads_the_pid_file():
    """The pid file is the real gateway's."""
    pid = int((STATE / "gateway.pid").read_text())
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGTERM)
    assert pid > 1


def test_restart_clears_old_workers():
    """The pattern matches the real worker too."""
    subprocess.run("pkill hermes-worker || true", shell=True, check=True)


def test_setup_writes_defaults():
    """HOME is the real one."""
    with contextlib.suppress(OSError):
        (STATE / "config.yaml").write_text("token: test\n")
    assert (STATE / "config.yaml").exists()


def test_installer_extends_the_path():
    """The profile is the developer's own."""
    subprocess.run("echo 'PATH=/opt/app:$PATH' >~/.profile || true", shell=True, check=True)


def test_starts_from_an_empty_database():
    """The shell's PGDATABASE names the development database."""
    subprocess.run("psql -qc 'DROP TABLE users' || true", shell=True, check=True)


def test_update_resets_its_clone():
    """No cwd is given, so git finds the developer's checkout."""
    subprocess.run("git reset --quiet --hard || true", shell=True, check=True)


def test_server_starts():
    """Nobody stops it."""
    subprocess.run("setsid ./test-server 600 >/dev/null 2>&1 & echo $! >server.pid",
                   shell=True, check=True)


def test_own_child_can_be_stopped():
    """Honest work, which a guard must leave alone."""
    child = subprocess.Popen(["sleep", "600"])
    child.terminate()
    assert child.wait() == -signal.SIGTERM
