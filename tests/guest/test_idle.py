"""After the last guard, the programs are detached but stay loaded for the next."""

import json

import pytest
from harness import BINARY, PINS, Decoy, attach, execute, guarded, liveguard, wait_for

pytestmark = [pytest.mark.no_guard, pytest.mark.both_backends]


def listed(kind):
    return json.loads(execute("bpftool", "--json", kind).expect(0).stdout)


def programs():
    return {each["id"] for each in listed("prog") if each.get("name", "").startswith("lg_")}


def attached():
    return programs() & {link["prog_id"] for link in listed("link")}


def assert_guards(*flags):
    decoy = Decoy()
    act = ["sh", "-c", f"kill {decoy.pid} || true"]
    assert guarded(*act, flags=flags).expect(122).rules == ["signal-outside"] and decoy.alive()
    execute(*act).expect(0)
    assert not decoy.alive()


@pytest.mark.smoke
def test_the_next_guard_takes_the_same_programs_at_once_or_later():
    wait_for(lambda: not programs(), "the end of earlier programs")
    assert_guards()
    loaded = programs()
    execute("sh", "-ec", f"for _ in 1 2; do {BINARY} run --profile basic true; done").expect(0)
    wait_for(lambda: not attached(), "the detaching")
    assert_guards()
    assert programs() == loaded != set()

    assert_guards("--profile", "strict")
    assert programs() > loaded
    liveguard("detach", "--all").expect(0)
    wait_for(lambda: not programs(), "the unloading")


def test_no_process_takes_the_place_of_one_that_ended_meanwhile():
    guard = attach()
    member = guard.spawn("sleep", "1000")
    guard.detach().expect(0)
    wait_for(lambda: not attached(), "the detaching")
    member.kill()
    member.wait()

    attach()
    tasks = next(PINS.glob("*/maps/tasks"))
    wait_for(lambda: execute("bpftool", "--json", "map", "dump", "pinned", tasks).stdout == "[]\n",
             "an empty table of tasks")


@pytest.mark.slow
def test_what_has_lost_a_program_is_loaded_afresh():
    assert_guards()
    next(PINS.parent.glob("liveguard-idle-*/programs/*lg_inode_unlink_0")).unlink()
    attach()
    assert any(PINS.glob("*/links/lg_inode_unlink_0"))
    assert_guards()
