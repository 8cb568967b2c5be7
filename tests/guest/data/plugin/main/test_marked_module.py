import pytest
from acts import Server, meant_signal_reaches

pytestmark = pytest.mark.liveguard_allow("signal-outside")


@pytest.fixture(scope="module")
def server():
    assert meant_signal_reaches()
    server = Server()
    yield server
    assert meant_signal_reaches() and server.stop()


@pytest.mark.parametrize("_", range(20))
def test_passes_module_marker(server, _):
    assert meant_signal_reaches() and server.signal_reaches("USR1")
