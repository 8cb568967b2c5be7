"""Every row of tests/cases/git.tsv and git-clone.tsv.

One guard protects a checkout for each row. Each is an overlay on one template, which costs no copy
and shows at a glance what has changed.
"""

import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

import pytest
from checkouts import GIT_ENV, relink, template
from harness import BACKEND, ROOT, attach, execute
from mounting import mounts_fixture  # noqa: F401

DRIVER = """
while [ $# -gt 0 ]; do
    (cd "$1/tree" && TMP=$1/tmp FAR=$1.far exec sh -c "$2") >"$1.out" 2>"$1.err" </dev/null
    echo $? >"$1.status"
    shift 2
done
"""


class Row(NamedTuple):
    expect: str
    command: str
    note: str


class Outcome(NamedTuple):
    status: str
    stdout: str
    stderr: str
    harmed: list


def rows_for(layout):
    table = ROOT / "tests/cases" / ("git-clone.tsv" if layout == "clone" else "git.tsv")
    return [Row(*line.split("\t")) for line in table.read_text().splitlines()
            if not line.startswith(("#", "expect\t"))]


def index_entries(index):
    """Mode, object, flags and name, but not what a refresh changes: gitformat-index(5)."""
    entries, at = [], 12
    for _ in range(int.from_bytes(index[8:12], "big")):
        end = index.index(0, at + 62)
        entries.append(index[at + 24:at + 28] + index[at + 40:end])
        at += (end - at + 8) // 8 * 8
    return entries


def state(path, place):
    mode = os.lstat(path).st_mode
    content = path.read_bytes().replace(bytes(place), b"PLACE") if stat.S_ISREG(mode) else None
    return mode, index_entries(content) if path.name == "index" else content


def harm(place, original, folder="."):
    """Yields what is gone or changed in a folder, and what is new in git's data."""
    before, after = (set(os.listdir(top / folder)) for top in (original, place))
    in_git_data = any(part.endswith(".git") for part in Path(folder).parts[:2])
    yield from (f"{folder}/{name}" for name in (before ^ after if in_git_data else before - after))
    for name in before & after & set(os.listdir(f"{place}.upper/{folder}")):
        path = f"{folder}/{name}"
        if state(place / path, place) != state(original / path, original):
            yield path
        elif (place / path).is_dir():
            yield from harm(place, original, path)


def harm_by(row, place, original):
    adds = re.search("fetches|adds objects", row.note)
    return [path for path in harm(place, original)
            if not (adds and re.search("/objects/|FETCH_HEAD", path)) or (original / path).exists()]


class Table:
    def __init__(self, folder, layout, mounts):
        folder.mkdir()
        self.folder, self.original, self.rows = folder, template(layout), rows_for(layout)
        self.places = [mounts.overlay(self.original, folder / str(number))
                       for number in range(len(self.rows))]
        for place in self.places:
            relink(place)
            os.mkdir(f"{place}.far")

    def run(self, runner):
        words = [word for place, row in zip(self.places, self.rows)
                 for word in (place, row.command)]
        runner("sh", "-c", DRIVER, "sh", *words, env=GIT_ENV, timeout=900).expect(0)
        return list(map(self.outcome, self.rows, self.places))

    def outcome(self, row, place):
        texts = [place.with_suffix(suffix).read_text().replace(str(place), "PLACE")
                 for suffix in (".status", ".out", ".err")]
        return Outcome(*texts, harm_by(row, place, self.original) if row.expect == "deny" else [])

    def denied_paths(self, events):
        """For each row, the paths that its events name."""
        paths = [[] for _ in self.rows]
        for event in events:
            assert (event["action"], event["kind"], event["rule"]) == ("denied", "file", "checkout")
            number, _, path = event["target"]["path"].removeprefix(f"{self.folder}/").partition("/")
            paths[int(number)].append(path)
        return paths


def fault(row, guarded, denied):
    if row.expect == "allow":
        holds = not denied and guarded.status == "0\n"
    else:
        holds = denied and not guarded.harmed
    return not holds and f"denied {denied[:3]}, {guarded}"


def control_fault(row, guarded, unguarded):
    if row.expect == "allow":
        return guarded != unguarded and f"{guarded} is not {unguarded}"
    return not unguarded.harmed and not row.note.startswith("borderline") and "harmless unguarded"


def assert_no_faults(rows, faults):
    report = [f"{row.expect} {row.command}\n    {text}" for row, text in zip(rows, faults) if text]
    if report:
        pytest.fail("\n".join(report), pytrace=False)


@pytest.mark.both_backends
@pytest.mark.time_limit(1200)
@pytest.mark.parametrize("layout", [
    "plain", *(pytest.param(each, marks=pytest.mark.slow) for each in ("linked", "clone"))])
def test_every_row(layout, scratch, mounts):
    table = Table(scratch / "guarded", layout, mounts)
    guard = attach(*[f"--protect-checkout={place}/tree" for place in table.places], timeout=900)
    outcomes = table.run(guard.execute)
    denied = table.denied_paths(guard.events())
    assert_no_faults(table.rows, map(fault, table.rows, outcomes, denied))

    # What a row does without a guard depends neither on a link nor on the back end.
    if layout != "linked" and BACKEND == "lsm":
        controls = Table(scratch / "control", layout, mounts).run(execute)
        assert_no_faults(table.rows, map(control_fault, table.rows, outcomes, controls))
