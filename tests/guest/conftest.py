"""The guest suite. Its tests do real harm, so it starts nowhere but in a throwaway guest."""

import os
import signal
from pathlib import Path

import pytest

if "throwaway_guest=1" not in Path("/proc/cmdline").read_text().split():
    raise pytest.UsageError("these tests run only in a throwaway guest: use `make test`")

from harness import machine  # noqa: E402
from harness.sandbox import Sandboxes  # noqa: E402

TIME_LIMIT = 300
MARKERS = [
    "both_backends: holds on 6.12 without the bpf LSM too, and on the newest kernel",
    "smoke: runs in `make test` on every kernel that its other markers allow",
    "preempt: runs under preempt=full, on both back ends, and nowhere else",
    "systemd: runs under systemd, on both back ends, and nowhere else",
    "agents: runs real coding agents, on a CPU that suits them, and nowhere else",
    "slow: runs in `make test-all` only",
    "no_guard: starts on a machine with no guard, not even the sentinel",
    f"time_limit(seconds): may take longer than {TIME_LIMIT} s",
]


def pytest_addoption(parser):
    parser.addoption("--stress", action="store_true", help="run the stress tests at full size")
    parser.addoption("--part", default="1/1", metavar="I/N", help="every Nth file, from the Ith")


@pytest.fixture
def size(request):
    """size(short, full) picks the second under --stress."""
    return lambda short, full: full if request.config.getoption("--stress") else short


def pytest_configure(config):
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)
    # A job that a test starts is an ordinary one, whatever makes this pytest start faster.
    os.environ.pop("PYTEST_DISABLE_PLUGIN_AUTOLOAD", None)
    machine.prepare()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    number, parts = map(int, config.getoption("--part").split("/"))
    files = sorted({item.path for item in items})[number - 1::parts]
    items[:] = [item for item in items if item.path in files]
    # Those that need no guard go first, so that the sentinel is attached once.
    items.sort(key=lambda item: not item.get_closest_marker("no_guard"))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item):
    marker = item.get_closest_marker("time_limit")
    seconds = marker.args[0] if marker else TIME_LIMIT
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"no end in {seconds} s"))
    signal.alarm(seconds)
    yield
    signal.alarm(0)


@pytest.fixture(scope="session")
def sandboxes():
    return Sandboxes()


@pytest.fixture(scope="module", autouse=True)
def module_scratch(sandboxes):
    """A folder on tmpfs for a module's own fixtures. What they start ends with the module."""
    with sandboxes.open() as folder:
        yield folder


@pytest.fixture(autouse=True)
def scratch(request, sandboxes):
    """The test's current directory: empty, on tmpfs, and open to every user."""
    if request.node.get_closest_marker("no_guard"):
        sandboxes.detach_all()
    else:
        sandboxes.keep_programs_loaded()
    with sandboxes.open() as folder:
        yield folder
