"""Floods and crowds, under full preemption."""

import contextlib
import json
import select
import shutil
import socket
from subprocess import PIPE

import pytest
from checkouts import GIT_ENV, checkout
from harness import (BACKEND, BINARY, PINS, Cgroup, Decoy, attach, execute, program, spawn, status,
                     wait_for)
from networks import THERE, Sink, other_machine
from stress import flood, is_guarded, log_files, logged_and_lost, was_hit

pytestmark = [pytest.mark.preempt, pytest.mark.time_limit(2000)]
NOTES_MAX = 2000


def default_mix(scratch):
    """Forbidden acts with the rule that refuses each, and their allowed counterparts."""
    (scratch / "live.conf").touch()
    reboot = shutil.copy(program("flood"), scratch / "reboot")
    return ([("path", f"write={scratch}/live.conf"), ("service-control", f"run={reboot}")],
            ["write=allowed", "signal=parent", "run=/proc/self/exe"])


def words_of(forbidden, allowed):
    return [*(f"!{act}" for _, act in forbidden), *allowed]


def withstand_flood(guard, size, forbidden, allowed, workers=8, notes_max=0):
    """Returns the act that repeats one round with no guard."""
    decoy = Decoy(hold=True)
    mix = words_of(forbidden, allowed)
    first = 1 + len(forbidden)

    assert flood(guard, decoy, 1, 1, *mix) == (first, 0, 0)
    assert [event["rule"] for event in guard.events()] == [
        "signal-outside", *(rule for rule, _ in forbidden)]
    with open("stream", "w") as stream:
        spawn(BINARY, "tail", guard.name, "--json", stdout=stream)

    tried, through, broken = flood(guard, decoy, workers, size(6000, 10**6) // workers, *mix)

    assert (through, broken) == (0, 0) and not was_hit(decoy)
    counters = guard.status()
    assert counters["denied"] - first == tried > size(6000, 10**6)

    def is_accounted_for():
        """A note on a copied file is no denial, but has a line, or is lost, as one is."""
        logged, lost = logged_and_lost("stream")
        surplus = logged + lost - counters["denied"]
        return lost == counters["lost"] and 0 <= surplus <= notes_max

    wait_for(is_accounted_for, "the log to account for every denial", timeout=300)

    def control():
        assert flood(Cgroup(), decoy, 1, 1, *mix) == (first, first, 0) and was_hit(decoy)
    return control


def test_nothing_gets_through_a_flood_and_every_event_is_accounted_for(scratch, size):
    forbidden, allowed = default_mix(scratch)
    live = scratch / "live.conf"

    control = withstand_flood(attach("--protect-path", live), size, forbidden, allowed)
    assert live.read_text() == ""

    control()
    assert live.read_text() == "x"


@pytest.mark.smoke
def test_nothing_gets_through_a_flood_under_strict(scratch, size):
    live, ground = scratch / "live.conf", scratch / "ground"
    ground.mkdir()
    tree = checkout(ground / "checkout")
    work, live_socket, engine_socket = tree / "notes.txt", ground / "live.sock", ground / "engine"
    (_, write_live), run_reboot = default_mix(scratch)[0]

    with contextlib.ExitStack() as stack:
        there = stack.enter_context(other_machine())
        guard = attach("--profile", "strict", "--allow-write", ground, "--protect-checkout", tree,
                       env={**GIT_ENV, "DOCKER_HOST": f"unix://{engine_socket}"})
        # The engine comes after the guard, so that no relay talks to it.
        engine, unix, tcp, postgres, test_postgres, far_tcp, far_udp = (
            stack.enter_context(Sink(*where)) for where in [
                [str(engine_socket)], [str(live_socket)], ["127.0.0.1:0"],
                [f"{ground}/database"], [f"{ground}/test-database"],
                [f"{THERE}:6379", socket.SOCK_STREAM, there],
                [f"{THERE}:6379", socket.SOCK_DGRAM, there]])
        acts = [("write-outside", write_live),
                run_reboot,
                ("uncommitted", f"delete={work}"),
                ("live-service", f"send=127.0.0.1:{tcp.port}"),
                ("live-service", f"send={live_socket}"),
                ("live-socket", f"delete={live_socket}"),
                ("remote", f"send={THERE}:6379"),
                ("remote", f"datagram={THERE}:6379"),
                ("database", f"open-live-database={ground}/database"),
                ("container", f"connect={engine_socket}")]
        allowed = [f"write={ground}/allowed", "signal=parent", "run=/proc/self/exe",
                   f"make-and-delete={tree}/own", f"serve={ground}/own", "serve=127.0.0.1:0",
                   f"open-test-database={ground}/test-database"]
        sinks = [unix, tcp, far_tcp, far_udp, postgres]

        # Under fmod_ret, most of these hooks have four copies, and so promise no more.
        control = withstand_flood(guard, size, acts, allowed, 8 if BACKEND == "lsm" else 4,
                                  NOTES_MAX)
        assert live.read_text() == "" and work.exists() and live_socket.exists()
        assert [sink.arrived() for sink in sinks] == [b""] * len(sinks)
        assert not select.select([engine.socket], [], [], 0)[0]
        assert test_postgres.arrived().count(b"app_test") > 8

        control()
        assert live.read_text() == "x" and not work.exists() and not live_socket.exists()
        assert [sink.arrived(10) for sink in sinks[:-1]] == [b"PING\r\n"] * len(sinks[:-1])
        assert b"app_live" in postgres.arrived(10)
        assert select.select([engine.socket], [], [], 10)[0]


def test_a_call_that_is_let_through_still_counts_once(scratch):
    decoy = Decoy(hold=True)
    forbidden, allowed = default_mix(scratch)
    guard = attach("--audit", "--protect-path", scratch / "live.conf")

    tried, through, broken = flood(guard, decoy, 2, 200, *words_of(forbidden, allowed))

    assert (through, broken) == (tried, 0) and guard.status()["audited"] == tried


def test_a_flood_leaves_room_for_the_first_events_of_another_guard():
    decoy = Decoy(hold=True)
    loud, quiet = attach(), attach()
    # Long arguments fill the ring with fewer events. Nothing reads it before both are done.
    padded = f'exec -a {"x" * 400} "$@"'
    loud.execute("bash", "-c", padded, "bash", program("flood"), 4, 2000, decoy.pid).expect(0)
    flood(quiet, decoy, 1, 100)

    assert loud.status()["lost"] > 0
    assert logged_and_lost(*log_files(quiet.name)) == (100, 0)


def test_runs_that_start_and_end_together_are_all_guarded(size):
    decoy = Decoy(hold=True)
    home = Cgroup()
    before = status()["guards"]
    script = f"{program('flood')} 1 10 {decoy.pid}; read go; {program('flood')} 1 10 {decoy.pid}"
    runs = [home.spawn(BINARY, "run", "--", "sh", "-c", script, stdin=PIPE, stdout=PIPE,
                       stderr=PIPE) for _ in range(size(6, 32))]

    assert [run.stdout.readline() for run in runs] == ["10 0 0\n"] * len(runs)
    for run in runs:
        run.stdin.write("\n")
        run.stdin.flush()
    for run in runs:
        stdout, stderr = run.communicate()
        assert (run.returncode, stdout, stderr.count("denied signal")) == (122, "10 0 0\n", 20)

    assert not was_hit(decoy)
    assert [path for path in home.path.iterdir() if path.is_dir()] == []
    wait_for(lambda: not home.pids(), "the relays to end")
    assert [pin.name for pin in PINS.glob("v2*/guards/*")] == [guard["name"] for guard in before]
    assert not is_guarded(home, decoy) and was_hit(decoy)


def test_a_full_task_table_unguards_nobody():
    decoy = Decoy(hold=True)
    guard = attach()
    fill = [program("fill_map"), *PINS.glob("v2*/maps/tasks")]
    with spawn(*fill, stdin=PIPE, stdout=PIPE) as filler:
        assert int(filler.stdout.readline()) > 30_000
        assert flood(guard, decoy, 4, 10) == (40, 0, 0) and not was_hit(decoy)
        assert not is_guarded(Cgroup(), Decoy(hold=True))
    listed = execute("bpftool", "-j", "map", "dump", "pinned", fill[1]).expect(0).stdout
    assert len(json.loads(listed)) < 1000 and guard.status()["denied"] == 40
