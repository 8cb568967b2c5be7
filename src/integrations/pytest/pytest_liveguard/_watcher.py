"""The hooks that run under a guard: a scope for each test, and an owner for each denial."""

from __future__ import annotations

import os
import sys
import traceback
from typing import Any, Callable, Generator, Protocol, TypeVar, cast

import pytest

from . import _kernel, _markers, _reports
from ._labels import Labels
from ._scopes import Scopes

# Wrappers are in the old style, which every pytest since 7.0 takes.
_Wrapper = Generator[None, Any, None]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_WORKER_OUTPUT = "liveguard"


class _HookMarker(Protocol):
    def __call__(self, **options: bool) -> Callable[[_Function], _Function]: ...


hook = cast(_HookMarker, pytest.hookimpl)  # older pluggy has no types


def _xdist_worker() -> str | None:
    """The config does not say so yet, and a pytest that a test starts inherits the variable."""
    modules = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    return os.environ.get("PYTEST_XDIST_WORKER") if "__channelexec__" in modules else None


class Watcher:
    def __init__(self, required: bool) -> None:
        worker = _xdist_worker()
        self._scopes = Scopes(f"pytest {worker}" if worker else "pytest", isolate=bool(worker))
        self._labels = Labels(os.environ)
        self._required = required
        self._session: pytest.Session | None = None
        self._in_test_scope = False
        self._test_has_begun = False
        self._strays: list[str] = []  # what no test answers for
        self._shown = 0

    @hook(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session
        self._note_strays("while pytest started (conftest.py, plugins)")

    @hook(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> _Wrapper:
        self._note_strays("during collection")
        self._scopes.enter(collector.nodeid)
        yield
        self._scopes.leave(revoke=False)
        self._note_strays(f"during collection of {collector.nodeid or 'the session'}")

    def pytest_collection_finish(self) -> None:
        self._note_strays("during collection")

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> _Wrapper:
        self._note_strays(f"before {item.nodeid}")
        yield
        self._note_strays(f"during {item.nodeid}")

    @hook(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if self._required and _kernel.state() is _kernel.State.NONE:
            pytest.fail("--liveguard-require: the guard is no longer active", pytrace=False)
        self._leave_test()
        self._enter_test(item)
        _markers.warn_of_idle_waivers(item)

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> _Wrapper:
        self._begin_test(item)
        yield

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self) -> _Wrapper:
        yield
        self._leave_test()

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, request: pytest.FixtureRequest) -> _Wrapper:
        """A fixture that tests share has a scope of its own, with its own node's waivers."""
        if isinstance(request.node, pytest.Item):
            self._begin_test(request.node)
            yield
            return
        # Finalizers run last to first, so these two enclose the fixture's own.
        request.addfinalizer(lambda: self._scopes.leave(revoke=True))
        self._enter_fixture(request)
        yield
        self._scopes.leave(revoke=False)
        request.addfinalizer(lambda: self._enter_fixture(request))

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> _Wrapper:
        """Outermost, so that it has the last word over xfail."""
        outcome = yield
        denials = None if outcome.excinfo else self._scopes.take(_kernel.Tally.CURRENT)
        if denials:
            _reports.fail(item, outcome.get_result(), denials)

    @hook(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        # An interrupted worker goes down twice.
        taken, strays = getattr(node, "workeroutput", {}).pop(_WORKER_OUTPUT, (0, []))
        self._scopes.discount(taken)
        self._strays += [stray for stray in strays if stray not in self._strays]

    @hook(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._note_strays("outside any test")
        if self._required and _kernel.state() is _kernel.State.NONE:
            self._strays.append("--liveguard-require: the guard ended before the tests did")
        output = getattr(session.config, "workeroutput", None)
        if output is not None:
            output[_WORKER_OUTPUT] = (self._scopes.taken, self._strays)
            self._shown = len(self._strays)
        self._fail_session_if_denied()

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._strays:
            terminalreporter.section("liveguard: the session fails", red=True, bold=True)
        for stray in self._strays:
            terminalreporter.line(f"liveguard: {stray}", red=True)
        self._shown = len(self._strays)
        if _kernel.state() is _kernel.State.NONE:
            terminalreporter.line("liveguard: the guard is no longer active", yellow=True)
        elif self._scopes.failure:
            terminalreporter.line("liveguard: some tests ran without their label and waivers: "
                                  f"{self._scopes.failure}", yellow=True)

    def close(self) -> None:
        self._note_strays("while pytest ended")
        self._scopes.close()
        self._fail_session_if_denied()
        for stray in self._strays[self._shown:]:
            print(f"liveguard: {stray}", file=sys.stderr)

    def _enter_test(self, item: pytest.Item) -> None:
        self._scopes.enter(self._labels.of(item.nodeid), _markers.waivers(item.iter_markers()))
        self._in_test_scope = True

    def _begin_test(self, item: pytest.Item) -> None:
        """From here to its teardown, a test keeps one scope."""
        if self._test_has_begun:
            return
        if not self._in_test_scope:
            self._enter_test(item)
        self._test_has_begun = True
        item.addfinalizer(self._leave_test)

    def _leave_test(self) -> None:
        if self._in_test_scope:
            self._scopes.leave(revoke=True)
        self._in_test_scope = self._test_has_begun = False

    def _enter_fixture(self, request: pytest.FixtureRequest) -> None:
        # Only getfixturevalue() gets here in mid-test, and then the fixture runs inside the test.
        if not self._test_has_begun:
            self._leave_test()
        label = f"{request.node.nodeid} (fixture {request.fixturename})".lstrip()
        self._scopes.enter(label, _markers.waivers(request.node.iter_markers()))

    def _note_strays(self, when: str) -> None:
        current = self._scopes.take(_kernel.Tally.CURRENT)
        if current:
            self._strays.append(f"{when}: {current.with_target()}")
        late = self._scopes.take(_kernel.Tally.LATE)
        if late:
            self._strays.append(f"{when}, in what an earlier test left running: "
                                f"{late.with_target()}")

    def _fail_session_if_denied(self) -> None:
        """Any denial counts, even if another plugin reran its test until it passed."""
        passing = (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        if self._session and self._session.exitstatus in passing and (
                self._scopes.taken or self._strays):
            self._session.exitstatus = pytest.ExitCode.TESTS_FAILED
