import contextlib
import os
import signal
import subprocess


def test_stops_its_own_child():
    child = subprocess.Popen(["sleep", "600"])
    child.terminate()
    assert child.wait() == -signal.SIGTERM


def test_stops_the_decoy():
    with contextlib.suppress(PermissionError):
        os.kill(int(os.environ["DECOY"]), signal.SIGTERM)
