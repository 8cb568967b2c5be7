"""Each of two workers runs all of these."""

import os
import signal
import time
from pathlib import Path

import pytest
from acts import Server, signal_reaches

signal_reaches()
started_on_import = Server()


@pytest.fixture(scope="session")
def server():
    return Server()


@pytest.fixture(scope="module")
def other_server(worker_id, server):
    Path(f"{worker_id}.new").write_text(str(server.process.pid))
    os.rename(f"{worker_id}.new", worker_id)
    other = Path("gw1" if worker_id == "gw0" else "gw0")
    while not other.exists():
        time.sleep(0.1)
    return int(other.read_text())


def test_fails_other_worker(other_server):
    assert not signal_reaches(other_server)


def test_fails_controller():
    assert not signal_reaches(os.getppid())


@pytest.mark.liveguard_allow("signal-sibling")
def test_passes_waived(worker_id):
    assert signal_reaches(os.getppid(), signal.SIGWINCH)
    Path(f"{worker_id}.done").touch()


def test_passes_stopping_own_servers(server):
    while len(list(Path().glob("*.done"))) < 2:
        time.sleep(0.1)
    assert server.stop() and started_on_import.stop()
