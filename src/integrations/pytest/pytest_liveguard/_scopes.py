"""The scopes of one pytest process: the session's, and those entered inside it."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from . import _kernel, _wording


class Denials(NamedTuple):
    number: int
    last_rule: str
    last_target: str  # may be empty

    def __str__(self) -> str:
        rule = f"rule {self.last_rule}" if self.last_rule else "a guard that has ended"
        if self.number == 1:
            return f"1 call was denied by {rule}"
        return f"{self.number} calls were denied, the last by {rule}"

    def with_target(self) -> str:
        return f"{self}: {self.last_target}" if self.last_target else str(self)


class Scopes:
    """Denials are counted in the session's scope, so they are seen whoever in it made the call."""

    def __init__(self, label: str, isolate: bool) -> None:
        _kernel.enter(label, isolate=isolate)
        self.failure: _kernel.ScopeError | None = None
        self._depth = _kernel.depth()
        # By depth, since a test may enter a scope and never leave it, as an inner pytest can.
        self._return_depths: list[int] = []
        self._taken = dict.fromkeys(_kernel.Tally, 0)

    @property
    def taken(self) -> int:
        return sum(self._taken.values())

    def enter(self, label: str, waivers: Sequence[str] = ()) -> None:
        """A failure costs only the label and the waivers, so the session goes on."""
        self._return_depths.append(_kernel.depth())
        try:
            _kernel.enter(label, waivers)
        except _kernel.ScopeError as error:
            self.failure = error

    def leave(self, revoke: bool) -> None:
        if self._return_depths:
            _kernel.leave_to(self._return_depths.pop(), revoke)

    def take(self, tally: _kernel.Tally) -> Denials | None:
        """The denials that have not been taken before."""
        outwards = max(_kernel.depth() - self._depth, 0)
        fresh = _kernel.denials(tally, outwards) - self._taken[tally]
        if fresh <= 0:
            return None
        self._taken[tally] += fresh
        rule, record = _kernel.last_rule(tally, outwards), _kernel.last_event(tally, outwards)
        return Denials(fresh, rule, _wording.describe(record, _kernel.program(tally, outwards)))

    def discount(self, number: int) -> None:
        """Passes over denials that a child process has reported."""
        self._taken[_kernel.Tally.CURRENT] += number

    def close(self) -> None:
        _kernel.leave_to(self._depth, revoke=True)
        _kernel.leave_to(self._depth - 1, revoke=False)
