"""A name says what the plugin must report: passes_, fails_ (in the call), setup_ or teardown_."""

import os
import subprocess
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

import pytest
from acts import DECOY, Server, meant_signal_reaches, signal_reaches, starts
from pytest_liveguard import _kernel

bypass = pytest.mark.live_system_guard_bypass
left_running = {}


@pytest.fixture
def harms_in_setup():
    signal_reaches()


@pytest.fixture
def harms_in_teardown():
    yield
    signal_reaches()


@pytest.fixture
def needs_waiver():
    assert meant_signal_reaches()
    server = Server()
    yield server
    assert server.signal_reaches("USR1") and meant_signal_reaches() and server.stop()


@pytest.fixture(scope="module")
def shared_server():
    return Server()


@pytest.fixture(scope="session")
def late_server():
    return Server()


@pytest.fixture(scope="class")
def shared_and_harmful():
    signal_reaches()
    yield
    signal_reaches()


def test_fails_swallowed():
    assert not signal_reaches()


def test_passes_after_a_denial():
    assert Server().stop()


def test_fails_raised():
    os.kill(DECOY, 15)


def test_fails_grandchild():
    subprocess.run(["sh", "-c", f"sh -c 'kill {DECOY}'; true"], check=True)


def test_fails_thread():
    thread = threading.Thread(target=signal_reaches)
    thread.start()
    thread.join()


def test_fails_many():
    for _ in range(1030):
        signal_reaches()


@pytest.mark.xfail
def test_fails_xfail():
    assert signal_reaches()


@pytest.mark.xfail
def test_fails_xpass():
    signal_reaches()


@pytest.mark.xfail(strict=True)
def test_fails_strict_xpass():
    signal_reaches()


def test_fails_skip():
    if not signal_reaches():
        pytest.skip("not permitted here")


def test_fails_with_os_mocked(monkeypatch):
    signal_reaches()
    for name in ["getpid", "kill", "uname", "strerror"]:
        monkeypatch.setattr(os, name, None)
    monkeypatch.setattr("ctypes.get_errno", None)
    monkeypatch.setattr("sys.platform", "darwin")


class TestUnittest(unittest.TestCase):
    @unittest.expectedFailure
    def test_fails_expected_failure(self):
        self.assertTrue(signal_reaches())


@pytest.mark.parametrize("value", ["plain", "KEY=hush", os.environ["TOKEN"], "é" * 100],
                         ids=lambda value: value)
def test_fails_parameter(value):
    signal_reaches()


def test_setup_fixture(harms_in_setup):
    pass


def test_teardown_fixture(harms_in_teardown):
    pass


@bypass
def test_passes_bypass(needs_waiver, shared_server, request):
    assert meant_signal_reaches() and needs_waiver.signal_reaches("USR1")
    assert starts("hermes", "update")
    assert request.getfixturevalue("late_server").signal_reaches("USR1")
    left_running["server"] = Server()
    left_running["pool"] = ThreadPoolExecutor(1)
    assert left_running["pool"].submit(meant_signal_reaches).result()
    _kernel.enter("never left")


def test_fails_after_bypass():
    assert not signal_reaches()


def test_fails_through_shared_server(shared_server):
    assert not shared_server.signal_reaches()


def test_passes_while_leftovers_are_denied(late_server):
    assert not left_running["server"].signal_reaches()
    assert not left_running["pool"].submit(signal_reaches).result()
    assert not late_server.signal_reaches()


def test_passes_stopping_shared_servers(shared_server, late_server):
    assert shared_server.stop() and late_server.stop() and left_running["server"].stop()


@bypass
def test_fails_protected():
    assert not signal_reaches(int(os.environ["PROTECTED"]))


@pytest.mark.spawns_gateway_lookalike
def test_passes_lookalike():
    assert starts("hermes", "gateway", "run")


@pytest.mark.spawns_gateway_lookalike
def test_fails_lookalike_updates():
    assert not starts("hermes", "update")


def test_fails_unmarked_gateway():
    assert not starts("hermes", "gateway", "run")


@pytest.mark.liveguard_allow("hermes-update", reason="it is a stand-in")
class TestMarked:
    @pytest.mark.liveguard_allow("signal-outside", "hermes-gateway")
    def test_passes_markers_add_up(self):
        assert starts("hermes", "update") and starts("hermes", "gateway") and meant_signal_reaches()

    def test_fails_other_rule(self):
        assert starts("hermes", "update") and not signal_reaches()


class TestSharedFixture:
    @bypass
    def test_setup_is_not_waived(self, shared_and_harmful):
        pass

    @bypass
    def test_teardown_is_not_waived(self, shared_and_harmful):
        pass


@pytest.mark.liveguard_allow("signal-outsde", "signal-protected")
def test_passes_idle_waivers():
    pass


@pytest.mark.parametrize("_", [
    pytest.param(0, marks=pytest.mark.liveguard_allow),
    pytest.param(1, marks=pytest.mark.liveguard_allow(["signal-outside"])),
    pytest.param(2, marks=pytest.mark.liveguard_allow(rule="signal-outside")),
    pytest.param(3, marks=pytest.mark.liveguard_allow(*map(str, range(17)))),
])
def test_setup_bad_marker(_):
    pass
