"""Turns a test's report into a failure that names the rule."""

from __future__ import annotations

from typing import Any

import pytest

from ._scopes import Denials

_ADVICE = ("The call was made by this test, a fixture, or something that they started. "
           "`liveguard-bpf tail` shows it.\n"
           'Mock it, or, if it is meant, mark the test with @pytest.mark.liveguard_allow("RULE").')


def fail(item: pytest.Item, report: pytest.TestReport, denials: Denials) -> None:
    headline = f"liveguard: {denials}"
    if report.failed:
        _add_to_failure(report, headline)
    else:
        report.outcome = "failed"
        report.longrepr = _new_failure(item, f"{headline}\n{_ADVICE}")
    # pytest does not count a failure that has this attribute.
    vars(report).pop("wasxfail", None)


def _new_failure(item: pytest.Item, message: str) -> Any:
    try:
        pytest.fail(message, pytrace=False)
    except pytest.fail.Exception:
        # Not item.repr_failure(): an item of another plugin may know only its own exceptions.
        return pytest.ExceptionInfo.from_current().getrepr(style="value")


def _add_to_failure(report: pytest.TestReport, headline: str) -> None:
    failure: Any = report.longrepr
    if not hasattr(failure, "addsection"):
        report.longrepr = f"{headline}\n{_ADVICE}\n\n{failure}"
        return
    failure.addsection("liveguard", f"{headline}\n{_ADVICE}")
    # The short summary and the JUnit message show only this.
    if getattr(failure, "reprcrash", None):
        failure.reprcrash.message = f"{headline}\n{failure.reprcrash.message}"
