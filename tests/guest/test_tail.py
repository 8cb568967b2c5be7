"""`tail`'s filters, and the rotation and privacy of the logs."""

import json
import os
import time
from datetime import datetime, timezone
from pathlib import Path

import pytest
from harness import (BINARY, LOGS, USER, Decoy, attach, execute, liveguard, spawn, unique_name,
                     wait_for)

ROTATE_BYTES = 16 << 20


def tail(*arguments, **options):
    lines = liveguard("tail", "--json", "--no-follow", *arguments, **options).expect(0).stdout
    return [json.loads(line) for line in lines.splitlines()]


def write_log(*events):
    name = unique_name()
    lines = [json.dumps({"guard": name, "time": time, "rule": rule}) for time, rule in events]
    (LOGS / f"{name}.jsonl").write_text("".join(f"{line}\n" for line in lines))
    return name


def send(guard, decoy, signal):
    guard.execute("sh", "-c", f"kill -{signal} {decoy.pid}").expect(1)


class Follower:
    def __init__(self, *arguments):
        self.output = Path(unique_name())
        with self.output.open("w") as output:
            self.process = spawn(BINARY, "tail", "--json", *arguments, stdout=output)

    def signals(self):
        lines = self.output.read_text().split("\n")[:-1]
        return [json.loads(line)["target"]["signal"] for line in lines]

    def wait_for(self, count):
        wait_for(lambda: len(self.signals()) >= count, f"{count} events")


@pytest.mark.parametrize("flags, rules", [
    ("--rule a", "aa"),
    ("--rule c --rule b", "bc"),
    ("--rule aa", ""),
    ("--since 2020-03-01T12:00:00.500Z", "bac"),
    ("--since 2020-03-01T12:00:00.501Z", "ac"),
    ("--until 2020-03-01T13:00:00.5+01:00", "ab"),
    ("--since 2020-03-01T14:00 --until 2020-03-03 --rule a", "a"),
    ("--until 2020-03-01T13:30", "a"),
    ("--since 1h", ""),
])
def test_filters(flags, rules):
    name = write_log(("2020-03-01T11:00:00.000Z", "a"), ("2020-03-01T12:00:00.500Z", "b"),
                     ("2020-03-02T00:00:00.000Z", "a"), ("2020-03-05T00:00:00.000Z", "c"))
    shown = tail(name, *flags.split(), env={"TZ": "EET-2"})
    assert "".join(event["rule"] for event in shown) == rules


def test_bad_times_are_usage_errors():
    assert "yesteryear" in liveguard("tail", "--since", "yesteryear").expect(2).stderr
    assert "later than" in liveguard("tail", "--since", "1h", "--until", "2h").expect(2).stderr


def test_logs_merge_by_time_past_a_damaged_or_very_long_line():
    long = "c" * 200_000
    first = write_log(("2020-01-01T00:00:01.000Z", "a"), ("2020-01-01T00:00:03.000Z", long))
    write_log(("2020-01-01T00:00:02.000Z", "b"))
    log = LOGS / f"{first}.jsonl"
    log.write_text('{"half\n' + log.read_text() + '{"unfinished')
    assert [event["rule"] for event in tail("--until", "2020-01-02")] == ["a", "b", long]


def test_following_filters_too_and_ends_at_until():
    guard, decoy = attach("--protect-path", "kept", cwd="."), Decoy()
    send(guard, decoy, "HUP")
    time.sleep(0.01)
    since = datetime.now(timezone.utc).isoformat()
    follower = Follower(guard.name, "--rule", "signal-outside", "--since", since)
    guard.execute("touch", "kept").expect(1)
    send(guard, decoy, "INT")
    follower.wait_for(1)
    assert follower.signals() == ["INT"]

    ending = Follower(guard.name, "--rule", "signal-outside", "--until", f"@{int(time.time()) + 2}")
    assert ending.process.wait(60) == 0 and ending.signals() == ["HUP", "INT"]


def fill(log):
    """Brings a log to its limit with lines of zeros, which are cheap to write and to skip."""
    with log.open("r+b", buffering=0) as file:
        for end in range(1 << 15, ROTATE_BYTES + 1, 1 << 15):
            os.pwrite(file.fileno(), b"\n", end)


def test_rotation_bounds_a_log_and_a_follower_misses_nothing():
    guard, decoy = attach(), Decoy()
    log = LOGS / f"{guard.name}.jsonl"
    follower = Follower(guard.name, "--rule", "signal-outside")
    signals = ["HUP", "INT", "QUIT", "USR1", "USR2"]

    send(guard, decoy, signals[0])
    for count, signal in enumerate(signals[1:], 1):
        follower.wait_for(count)
        fill(log)
        send(guard, decoy, signal)
    follower.wait_for(len(signals))
    assert follower.signals() == signals

    files = sorted(LOGS.glob(f"{log.name}*"))
    assert [file.suffix for file in files] == [".jsonl", ".1", ".2", ".3"]
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}
    # The first event has left the log, and the counters still have it.
    ended = guard.detach("--report", "report.jsonl", "--fail-on-denial").expect(122)
    assert "rotated out" in ended.stderr and "5 denied" in ended.stderr


def test_the_logs_of_ended_guards_are_bounded():
    standing = attach()
    os.utime(LOGS / f"{standing.name}.jsonl", (0, 0))
    with_events = LOGS / f"{write_log(('2020-01-01T00:00:00.000Z', 'a'))}.jsonl"
    os.utime(with_events, (0, 0))
    for number in range(300):
        (LOGS / f"old-{number}.jsonl").touch()
        os.utime(LOGS / f"old-{number}.jsonl", (number, number))

    attach().detach().expect(0)
    assert (LOGS / "old-299.jsonl").exists() and len(list(LOGS.glob("old-*"))) <= 256
    assert with_events.exists() and (LOGS / f"{standing.name}.jsonl").exists()


def test_other_users_cannot_read_a_log():
    name = write_log()
    log = LOGS / f"{name}.jsonl"
    log.chmod(0o666)
    send(attach(name=name, umask=0), Decoy(), "TERM")

    assert len(tail(name)) == 1
    assert log.stat().st_mode & 0o777 == 0o600 and LOGS.stat().st_mode & 0o777 == 0o700
    assert "Permission denied" in execute("cat", log, user=USER).expect(1).stderr
    refused = liveguard("tail", name, "--no-follow", user=USER).expect(1)
    assert not refused.stdout and "sudo" in refused.stderr


def test_a_log_that_is_a_link_is_neither_read_nor_written():
    name = unique_name()
    Path("other").write_text('{"rule": "private"}\n')
    (LOGS / f"{name}.jsonl").symlink_to(Path("other").absolute())

    assert "symlink" in liveguard("tail", name, "--no-follow").expect(1).stderr
    assert not tail("--rule", "private")
    liveguard("run", "--name", name, "--", "true").expect(125)
    assert Path("other").read_text() == '{"rule": "private"}\n'
