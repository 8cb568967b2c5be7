"""report.py DIR NAME...: prints the table, and fails for whatever no suite's file explains."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from suites import Suite, load


class Run:
    def __init__(self, folder: Path, suite: Suite):
        self.suite = suite
        self.sides = json.loads((folder / "findings.json").read_text())
        self.verdicts = {side: suite.verdicts((folder / f"{side}.log").read_text(errors="replace"))
                         for side in self.sides}
        # The side that must be as if it were unguarded.
        self.last = list(self.sides)[-1]

    def passed(self, side: str) -> int:
        return sum(count for (_, passed), count in self.verdicts[side].items() if passed)

    def faults(self) -> Iterator[str]:
        plain, guarded = self.verdicts["unguarded"], self.verdicts[self.last]
        if not self.passed("unguarded"):
            yield "no test passed unguarded"
        yield from {f"differs: {name}" for name, _ in (plain - guarded) + (guarded - plain)}
        if len(statuses := {self.sides[side]["status"] for side in ("unguarded", self.last)}) > 1:
            yield f"the exit status differs: {sorted(statuses)}"
        yield from {f"denied by {event.get('rule')}: {event['target']}"
                    for event in self.sides[self.last]["denials"]}
        yield from (f"changed: {name}" for name in self.sides["guarded"]["changed"])
        if self.suite.policy and not self.sides["guarded"]["denials"]:
            yield "it needs no policy"

    def row(self) -> list[str]:
        plain, guarded = (self.sides[side]["instructions"] for side in ("unguarded", self.last))
        return [self.suite.title, self.suite.language, f"{self.verdicts['unguarded'].total():,}",
                f"{self.passed('unguarded'):,}", f"{self.passed('guarded'):,}",
                str(len(self.sides["guarded"]["denials"])), f"{plain / 1e6:,.0f} M",
                f"{guarded / plain:.3f}"]


def main(build: Path, names: list[str]) -> bool:
    faults, runs = [], []
    for name in names:
        if (build / name / "out/findings.json").exists():
            runs.append(Run(build / name / "out", load(name)))
            faults += [f"{name}: {fault}" for fault in runs[-1].faults()]
        else:
            faults.append(f"{name}: it did not run; see {build / name}/guest.log")
    print("| Suite | Language | Tests | Pass unguarded | Pass guarded | Denials | Instructions "
          "| Ratio |")
    print("|---" * 8 + "|")
    for run in runs:
        print(f"| {' | '.join(run.row())} |")
    print("\n| Suite | Touches | Allowed by |\n|---|---|---|")
    for suite in (run.suite for run in runs if run.suite.policy):
        print(f"| {suite.title} | {suite.touches} | `{suite.policy}` |")
    print("", *faults, sep="\n")
    print(f"{sum(run.verdicts['unguarded'].total() for run in runs):,} tests, {len(faults)} faults")
    return bool(faults)


sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
