"""A killed loader, a full disk, a vanished cgroup, another build's pins: nothing lets go."""

from subprocess import PIPE

import pytest
from harness import (BINARY, LOGS, PINS, Cgroup, Decoy, Guard, attach, events, execute, guard_names,
                     liveguard, program, spawn, unique_name)
from stress import assert_nothing_is_left, flood, is_guarded, log_files, logged_and_lost, was_hit

pytestmark = pytest.mark.time_limit(3600)


def kill_at(step, *arguments):
    """Returns how many steps the command has, or None if it was killed."""
    steps = execute(program("kill_at"), step, BINARY, *arguments, timeout=600).expect(0).stdout
    return int(steps) if steps else None


def some_steps(count, wanted):
    """Every step, or about `wanted` of them, evenly spread."""
    assert count > 10
    stride = max(1, count // wanted) if wanted else 1
    return range(1 + stride // 2, count + 1, stride)


def recorded():
    return [record.name for record in PINS.glob("*/guards/*")]


def test_a_killed_attach_leaves_a_whole_guard_or_none(size):
    decoy, guard = Decoy(hold=True), Guard(unique_name(), Cgroup())
    command = ["attach", "--cgroup", guard.cgroup, "--name", guard.name, "--profile", "none"]
    count = kill_at(0, *command)
    guard.detach().expect(0)
    outcomes = set()
    for step in [*some_steps(count, size(5, None)), count]:
        kill_at(step, *command)
        stands = guard.name in guard_names()
        assert is_guarded(guard, decoy) == stands, step
        outcomes.add(stands)
        if stands:
            guard.detach().expect(0)
    assert outcomes == {True, False}
    assert recorded() == guard_names()


def test_a_killed_drain_logs_each_event_once(size):
    decoy, guard = Decoy(hold=True), attach()
    command = ["tail", guard.name, "--no-follow", "--rule", "none"]
    flood(guard, decoy, 3, 1)
    for step in some_steps(kill_at(0, *command), size(8, None)):
        flood(guard, decoy, 3, 1)
        kill_at(step, *command)
        assert logged_and_lost(*log_files(guard.name))[0] <= (denied := guard.status()["denied"])
        assert logged_and_lost(*log_files(guard.name)) == (denied, 0), step
    assert len({event["actor"]["pid"] for event in guard.events()}) == denied


def test_a_killed_detach_leaves_a_whole_guard_or_none_and_every_event(size):
    decoy, cgroup = Decoy(hold=True), Cgroup()

    def guard_with_events():
        guard = attach("--profile", "none", cgroup=cgroup)
        flood(guard, decoy, 3, 1)
        return guard

    outcomes = set()
    for step in [1, *some_steps(kill_at(0, "detach", guard_with_events().name), size(5, None))]:
        guard = guard_with_events()
        kill_at(step, "detach", guard.name)
        stands = guard.name in guard_names()
        assert logged_and_lost(*log_files(guard.name)) == (3, 0), step
        assert is_guarded(guard, decoy) == stands, step
        outcomes.add(stands)
        if stands:
            guard.detach().expect(0)
    assert outcomes == {True, False}
    assert recorded() == guard_names()


@pytest.fixture
def small_disk():
    LOGS.mkdir(mode=0o700, exist_ok=True)
    execute("mount", "-t", "tmpfs", "-o", "size=64k,mode=700", "tmpfs", LOGS).expect(0)
    yield LOGS
    execute("umount", "-l", LOGS).expect(0)


def test_a_full_disk_costs_events_but_neither_the_guard_nor_the_count(small_disk):
    decoy = Decoy(hold=True)
    (small_disk / "filler").write_bytes(b"x" * 60 * 1024)
    guard = attach()

    assert flood(guard, decoy, 1, 50) == (50, 0, 0)
    counters = guard.status()
    assert counters["denied"] == 50 and 0 < counters["lost"] < 50
    job = liveguard("run", "--", program("flood"), 1, 1, decoy.pid).expect(122)
    assert "1 denied, 1 lost" in job.stderr and not was_hit(decoy)

    (small_disk / "filler").unlink()
    assert {event["kind"] for event in guard.events()} == {"signal", "lost"}
    assert logged_and_lost(*log_files(guard.name)) == (50 - counters["lost"], counters["lost"])
    assert not is_guarded(Cgroup(), decoy) and was_hit(decoy)


def test_a_closed_pipe_ends_tail_but_not_run():
    decoy, name = Decoy(hold=True), unique_name()
    script = f"read go; {program('flood')} 1 20 {decoy.pid}; sleep 0.5; echo finished"
    with spawn(BINARY, "run", "--name", name, "--", "sh", "-c", script, stdin=PIPE, stdout=PIPE,
               stderr=PIPE) as run:
        run.stderr.close()
        run.stdin.write("\n")
        run.stdin.flush()
        assert run.stdout.read() == "20 0 0\nfinished\n" and run.wait() == 122
    assert execute("sh", "-c", f"{BINARY} tail {name} | head -n 1").expect(0).stdout
    assert len(events(name)) == 20


def test_a_removed_cgroup_ends_its_guard_only_after_the_last_process():
    decoy, guard, elsewhere = Decoy(hold=True), attach(), Cgroup()
    script = f"echo; read go; {program('flood')} 1 1 {decoy.pid}"
    with guard.spawn("sh", "-c", script, stdin=PIPE, stdout=PIPE) as job:
        job.stdout.readline()
        elsewhere.add(job.pid)
        guard.cgroup.path.rmdir()
        assert guard.name in guard_names()
        assert job.communicate("\n")[0] == "1 0 0\n" and not was_hit(decoy)
    assert guard.name not in guard_names() and len(guard.events()) == 1
    assert not is_guarded(elsewhere, decoy)


@pytest.mark.no_guard
def test_a_killed_first_load_and_attach_racing_the_last_detach(size):
    decoy, cgroup = Decoy(hold=True), Cgroup()
    for step in size([60], range(20, 400, 60)):
        assert kill_at(step, "attach", "--cgroup", cgroup) is None and PINS.exists()
        assert guard_names() == [] and not PINS.exists()

    last = attach(cgroup=cgroup)
    for number in range(size(1, 4)):
        following = Guard(unique_name(), Cgroup())
        commands = [["attach", "--cgroup", following.cgroup, "--name", following.name],
                    ["detach", last.name]]
        racers = [spawn(BINARY, *command) for command in commands[::-1 if number % 2 else 1]]
        assert [racer.wait() for racer in racers] == [0, 0]
        assert guard_names() == [following.name] and is_guarded(following, decoy)
        last = following
    last.detach().expect(0)
    assert not was_hit(decoy)
    assert_nothing_is_left()
