"""No caller can hold up the other verbs, and whoever does hold them up is named."""

import fcntl
import os
import re
import signal
from pathlib import Path
from subprocess import PIPE

import pytest
from fuse import fuse_fixture  # noqa: F401
from harness import (BINARY, LOGS, PINS, Cgroup, Decoy, attach, guarded, liveguard, program,
                     spawn, wait_for)
from harness.jobs import children, read_line
from harness.processes import kernel_stack


def assert_every_verb_ends():
    guard = attach()
    guarded("true").expect(0)
    liveguard("protect", guard.name, "--path", "kept").expect(0)
    assert guard.events() == [] and guard.status()["denied"] == 0
    guard.detach().expect(0)


def family(pid):
    return [pid, *(each for child in children(pid) for each in family(child))]


def waits_for_fuse(pid):
    try:
        return any(re.search("fuse|d_alloc_parallel", kernel_stack(each)) for each in family(pid))
    except OSError:
        return False


def test_a_stuck_file_system_holds_up_only_those_who_name_it(fuse):
    fuse.mount("-oallow_other")
    standing, path = attach("--protect-path", fuse.point / "kept"), fuse.point / "x"
    fuse.stall()

    stuck = [spawn(BINARY, "run", "--protect-path", path, "--", "true"),
             spawn(BINARY, "run", "--", "true", env={"HOME": fuse.point}),
             spawn(BINARY, "attach", "--cgroup", Cgroup(), "--protect-path", path),
             spawn(BINARY, "protect", standing.name, "--path", path)]
    wait_for(lambda: all(waits_for_fuse(process.pid) for process in stuck), "all to be stuck")

    assert_every_verb_ends()
    assert str(fuse.point / "kept") in standing.status()["unverified"]
    liveguard("unprotect", standing.name, "--path", fuse.point / "kept").expect(0)
    standing.detach().expect(0)


def test_a_tail_that_is_stopped_in_a_flood_holds_up_nobody():
    guard, decoy = attach(), Decoy(hold=True)
    with open("output", "w") as output:
        tail = spawn(BINARY, "tail", "--json", guard.name, stdout=output, start_new_session=True)
    lock, log = os.open(PINS, os.O_RDONLY), LOGS / f"{guard.name}.jsonl"
    for round in 1, 2:
        size, flood = os.path.getsize(log), guard.spawn(program("flood"), 1, 500, decoy.pid)
        wait_for(lambda: os.path.getsize(log) > size, "a drain to be under way")
        os.killpg(tail.pid, signal.SIGSTOP)
        fcntl.flock(lock, fcntl.LOCK_EX)
        fcntl.flock(lock, fcntl.LOCK_UN)
        assert flood.wait() == 0
        os.killpg(tail.pid, signal.SIGCONT)
        wait_for(lambda: Path("output").read_text().count("\n") == 500 * round, "every event")
    os.close(lock)


@pytest.mark.parametrize("verb", [["status"], ["run", "--", "true"]], ids=lambda verb: verb[0])
def test_a_long_wait_names_the_holder(verb):
    holder = spawn("flock", "--no-fork", PINS, "sh", "-c", "echo; exec cat", stdin=PIPE,
                   stdout=PIPE)
    read_line(holder.stdout)
    waiting = spawn(BINARY, *verb, stderr=PIPE)

    assert f"PID {holder.pid} (cat) holds" in read_line(waiting.stderr)
    holder.stdin.close()
    assert waiting.wait() == 0
