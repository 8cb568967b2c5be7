"""Guards that another build has attached. tests/cli/test_stored.py has what a release stored."""

import json
import shutil
from pathlib import Path

import pytest
from harness import LOGS, PINS, ROOT, Cgroup, Decoy, attach, guard_names, liveguard
from stress import assert_nothing_is_left, flood, is_guarded

pytestmark = pytest.mark.no_guard

NEWS = "another build of liveguard-bpf attached it"


def become_another_build():
    next(PINS.iterdir()).rename(PINS / "v1-0123456789abcdef")


def test_another_builds_guard_gets_one_message_and_can_be_detached():
    decoy, old, older = Decoy(hold=True), attach(), attach()
    become_another_build()
    new = attach()

    assert sorted(guard_names()) == sorted([old.name, older.name, new.name])
    assert old.status()["other_build"] and not new.status()["other_build"]
    assert liveguard("status").expect(0).stdout.count(NEWS) == 2
    assert NEWS in liveguard("protect", old.name, "--path", "/x").expect(1).stderr
    namesake = liveguard("attach", "--cgroup", Cgroup(), "--name", old.name).expect(1)
    assert "in use" in namesake.stderr
    assert all(is_guarded(guard, decoy) for guard in (old, older, new))

    old.detach().expect(0)
    assert not is_guarded(old, decoy) and is_guarded(older, decoy)
    liveguard("detach", "--all").expect(0)
    assert_nothing_is_left()


def test_another_builds_unknown_count_is_not_zero():
    guard = attach()
    assert flood(guard, Decoy(hold=True), 1, 3) == (3, 0, 0)
    become_another_build()

    result = guard.detach("--fail-on-denial", "--report", "r.xml").expect(122)

    assert "an unknown number denied" in result.stderr
    assert 'failures="1"' in Path("r.xml").read_text()


def test_a_log_of_the_first_release_opens_whole():
    stored = ROOT / "tests/cases/stored/0.1.0/events.jsonl"
    events = [json.loads(line) for line in stored.read_text().splitlines()]
    LOGS.mkdir(exist_ok=True)
    shutil.copy(stored, LOGS / "stored.jsonl")

    lines = liveguard("tail", "stored", "--no-follow", "--json").expect(0).stdout.splitlines()
    text = liveguard("tail", "stored", "--no-follow").expect(0).stdout

    assert [json.loads(line) for line in lines] == events
    assert all(str(event.get("actor", event["target"])["pid"]) in text for event in events)
