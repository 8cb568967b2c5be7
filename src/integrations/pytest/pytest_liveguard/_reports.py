"""Turns a test's report into a failure that names the rule."""

from __future__ import annotations

from typing import Any, Iterator

import pytest

from . import _kernel
from ._scopes import Denials


def fail(item: pytest.Item, report: pytest.TestReport, denials: Denials) -> None:
    headline = f"liveguard: {denials}"
    message = "\n".join([headline, *_details(denials)])
    if report.failed:
        _add_to_failure(report, headline, message)
    else:
        report.outcome = "failed"
        report.longrepr = _new_failure(item, message)
    # pytest does not count a failure that has this attribute.
    vars(report).pop("wasxfail", None)


def _details(denials: Denials) -> Iterator[str]:
    if denials.last_target:
        yield f"Denied: {denials.last_target}"
    yield ("The call was made by this test, a fixture, or something that they started. "
           "`sudo liveguard-bpf tail` shows who.")
    if _kernel.rule(denials.last_rule) is _kernel.Rule.WAIVABLE:
        yield ("Mock it, or, if it is meant, mark the test with "
               f'@pytest.mark.liveguard_allow("{denials.last_rule}").')
    else:
        yield "Mock it: no marker waives this rule."


def _new_failure(item: pytest.Item, message: str) -> Any:
    try:
        pytest.fail(message, pytrace=False)
    except pytest.fail.Exception:
        # Not item.repr_failure(): an item of another plugin may know only its own exceptions.
        return pytest.ExceptionInfo.from_current().getrepr(style="value")


def _add_to_failure(report: pytest.TestReport, headline: str, message: str) -> None:
    failure: Any = report.longrepr
    if not hasattr(failure, "addsection"):
        report.longrepr = f"{message}\n\n{failure}"
        return
    failure.addsection("liveguard", message)
    # The short summary and the JUnit message show only this.
    if getattr(failure, "reprcrash", None):
        failure.reprcrash.message = f"{headline}\n{failure.reprcrash.message}"
