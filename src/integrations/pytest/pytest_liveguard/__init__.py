"""Fails the test whose act liveguard-bpf denied. Without a guard it does nothing."""

from __future__ import annotations

import pytest

from . import _kernel, _markers
from ._watcher import Watcher, hook

_HEADERS = {
    _kernel.State.NONE: "liveguard: no guard is active, so these tests run unguarded",
    _kernel.State.AUDITING: "liveguard: guard active in audit mode, which refuses nothing",
    _kernel.State.ENFORCING: "liveguard: guard active, enforcing",
}
_WATCHER = "liveguard-watcher"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("liveguard").addoption(
        "--liveguard-require", action="store_true",
        help="refuse to run unless a liveguard-bpf guard is active")


@hook(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Starts before any conftest.py is imported, since that can do harm too."""
    options = early_config.known_args_namespace
    if not options.help and not options.version:
        _start(early_config, options.liveguard_require)


@hook(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    for description in _markers.DESCRIPTIONS:
        config.addinivalue_line("markers", description)
    # The hook above comes too early for a plugin that a conftest.py names.
    if not config.option.help and not config.option.version:
        _start(config, config.option.liveguard_require)


def pytest_report_header() -> str:
    return _HEADERS[_kernel.state()]


def _start(config: pytest.Config, required: bool) -> None:
    if config.pluginmanager.has_plugin(_WATCHER):
        return
    if _kernel.state() is _kernel.State.NONE:
        if required:
            raise pytest.UsageError("--liveguard-require: no guard is active. Start the tests "
                                    "with `liveguard-bpf run -- pytest`.")
        return
    try:
        watcher = Watcher(required)
    except _kernel.ScopeError as error:
        raise pytest.UsageError(f"liveguard: {error}") from None
    config.add_cleanup(watcher.close)
    config.pluginmanager.register(watcher, _WATCHER)
