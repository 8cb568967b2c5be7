"""The rule `cloud`, by the words of each command in cases/cloud.tsv. None of them is run."""

import json
import shlex
from pathlib import Path

import pytest

LINES = (Path(__file__).resolve().parents[1] / "cases/cloud.tsv").read_text().splitlines()
ROWS = [line.split("\t") for line in LINES if not line.startswith("#")][1:]
SOURCES = sorted({source for _, source, _ in ROWS})


@pytest.fixture
def verdict(liveguard, tmp_path):
    (tmp_path / ".git").mkdir()

    def ask(command, *flags):
        result = liveguard("check", "--json", *flags, "--", *shlex.split(command), cwd=tmp_path,
                           env={"PATH": "."})
        assert result.stdout, result.stderr
        answer = json.loads(result.stdout)
        return "allow" if answer["allowed"] else answer["rule"]
    return ask


@pytest.mark.parametrize("source", SOURCES)
def test_every_row_holds(verdict, source):
    expected = {command: expect for expect, named, command in ROWS if named == source}
    assert {command: verdict(command) for command in expected} == expected


@pytest.mark.parametrize("flags, expected", [
    ("--profile strict", "cloud"),
    ("--profile agent", "cloud"),
    ("--profile basic", "allow"),
    ("--profile agent --allow cloud", "allow"),
])
def test_where_the_rule_holds(verdict, flags, expected):
    assert verdict("terraform destroy", *flags.split()) == expected
