"""Scopes by way of symbolic links, as docs/reference.md has them, from a process with threads."""

import json
from pathlib import Path

import pytest
from harness import PYTHON, USER, Decoy, attach, execute

CLIENT = Path(__file__).parent / "data/runners/link_client.py"


@pytest.mark.both_backends
def test_a_process_scope_covers_old_and_new_threads_and_gives_its_room_back():
    guard, decoy = attach(), Decoy(hold=True, user=USER)

    answers = json.loads(guard.execute(PYTHON, "-S", CLIENT, decoy.pid, user=USER).expect(0).stdout)

    assert answers == {
        "ping": 2, "count": 3, "direct": 2, "unknown op": "EINVAL", "no fields": "EINVAL",
        "leave with none": "ENOENT", "allow with none": "ENOENT", "17th waiver": "E2BIG",
        "17th scope": "ELOOP", "depth after leaving": 0, "failures in 9000 rounds": 0,
    }
    assert [(event["action"], event.get("scope")) for event in guard.events()] == [
        ("denied", "first"), ("denied", "first"), ("denied", "thread"), ("waived", "second"),
        ("denied", None)]
    assert not Path("link").is_symlink()


def test_other_links_are_made_and_so_is_a_request_with_no_guard():
    attach().execute("ln", "-s", "/dev/null/liveguar", "near").expect(0)
    execute("ln", "-s", "/dev/null/liveguard/0/1/0/", "unguarded").expect(0)

    assert Path("near").is_symlink() and Path("unguarded").is_symlink()
