"""The markers, and the rules that they waive."""

from __future__ import annotations

from typing import Iterable

import pytest

from . import _kernel

DESCRIPTIONS = [
    "live_system_guard_bypass: waive every waivable liveguard rule for this test",
    "spawns_gateway_lookalike: waive the liveguard rule hermes-gateway for this test",
    "liveguard_allow(rule, ...): waive these liveguard rules for this test, such as "
    "write-outside, live-service or database",
]
_GENERAL = "liveguard_allow"
_SHORTHANDS = {"live_system_guard_bypass": "all", "spawns_gateway_lookalike": "hermes-gateway"}


def waivers(marks: Iterable[pytest.Mark]) -> list[str]:
    """The ids to waive. A malformed marker fails the test."""
    rules: set[str] = set()
    for mark in marks:
        if mark.name in _SHORTHANDS:
            rules.add(_SHORTHANDS[mark.name])
        elif mark.name == _GENERAL:
            rules.update(_rules_of(mark))
    if "all" in rules:
        return ["all"]
    if len(rules) > _kernel.WAIVERS_MAX:
        pytest.fail(f"{_GENERAL}: a test can waive at most {_kernel.WAIVERS_MAX} rules",
                    pytrace=False)
    return sorted(rules)


def warn_of_idle_waivers(item: pytest.Item) -> None:
    """Only a warning, because the same suite may run under several policies."""
    for mark in item.iter_markers(_GENERAL):
        for rule in sorted(_rules_of(mark) - {"all"}):
            kind = _kernel.rule(rule)
            if kind is _kernel.Rule.UNKNOWN:
                item.warn(pytest.PytestWarning(f"{_GENERAL}: the guard has no rule {rule!r}"))
            elif kind is _kernel.Rule.FIXED:
                item.warn(pytest.PytestWarning(
                    f"{_GENERAL}: the rule {rule} is not waivable, and stays in force"))


def _rules_of(mark: pytest.Mark) -> set[str]:
    all_ids = all(isinstance(rule, str) and rule for rule in mark.args)
    if not mark.args or not all_ids or set(mark.kwargs) - {"reason"}:
        pytest.fail(f'{_GENERAL} takes one or more rule ids, as in {_GENERAL}("service-control"), '
                    "and optionally reason=", pytrace=False)
    return set(mark.args)
