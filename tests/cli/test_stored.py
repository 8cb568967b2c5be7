"""What users stored with a release still opens, whole. tests/cases/stored has it, by version."""

import json

import pytest
from conftest import ROOT

STORED = ROOT / "tests/cases/stored/0.1.0"


def assert_within(old, new):
    if isinstance(old, dict):
        for key, value in old.items():
            assert_within(value, new[key])
    elif isinstance(old, list):
        assert [item for item in old if item not in new] == []
    else:
        assert old == new


@pytest.mark.parametrize("name", ["every-key", "strict"])
def test_a_policy_means_what_that_release_said_it_did(liveguard, tmp_path, name):
    said = json.loads((STORED / f"{name}.json").read_text())
    result = liveguard("check", "--json", "--policy", STORED / f"{name}.yaml", cwd=tmp_path)

    assert result.returncode == 0, result.stderr
    now = json.loads(result.stdout)
    assert_within(said["settings"], now["settings"])
    assert_within(said["off"], now["off"])
    assert set(said["rules"]) <= {rule["id"] for rule in now["rules"]}


def test_learn_reads_every_event_of_a_log(liveguard, tmp_path):
    result = liveguard("learn", "--report", STORED / "events.jsonl", cwd=tmp_path)

    assert (result.returncode, result.stderr) == (0, "")
    for lesson in "/home/dev/.config", "7001", "signal-outside", "service-control":
        assert lesson in result.stdout
