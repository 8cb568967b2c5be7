"""From the ring to the log, to `tail` and to what `run` prints."""

import json
import os
import shutil
import signal
import time
from datetime import datetime
from pathlib import Path
from subprocess import PIPE

import pytest

from fence import only
from fuse import fuse_fixture  # noqa: F401
from harness import (BINARY, LOGS, USER, Decoy, attach, execute, guarded, liveguard, program, spawn,
                     wait_for)
from harness.jobs import Shell, read_line, send, signal_command
from mounting import mounts_fixture  # noqa: F401


@pytest.mark.both_backends
@pytest.mark.smoke
def test_event_says_who_tried_what():
    guard, decoy = attach(), Decoy("service", user=USER)
    command = signal_command(decoy.pid)
    script = f"{' '.join(command)} >/dev/null & wait; echo $$ $!"
    shell, sender = map(int, guard.execute("sh", "-c", script, user=USER).stdout.split())
    guard.detach().expect(0)

    [event] = guard.events()
    assert abs(datetime.fromisoformat(event.pop("time")).timestamp() - time.time()) < 60
    assert "not part of this job" in event.pop("because")
    assert event["actor"].pop("ancestors")[0] == {"pid": shell, "comm": "sh"}
    assert event == {
        "version": 1, "guard": guard.name, "action": "denied", "kind": "signal",
        "rule": "signal-outside",
        "actor": {"pid": sender, "uid": USER.uid, "comm": "signal_via", "argv": command},
        "target": {"pid": decoy.pid, "comm": "service", "signal": "TERM",
                   "cgroup": Path("/proc/self/cgroup").read_text().strip().removeprefix("0::")},
    }
    assert (LOGS / f"{guard.name}.jsonl").stat().st_mode & 0o777 == 0o600


def test_run_prints_a_denial_at_once_and_a_summary_at_the_end():
    decoy, job = Decoy("service"), Shell()
    job.send(decoy.pid)
    headline, actor, rule = wait_for(job.stderr).splitlines()
    assert headline == f"liveguard: denied signal TERM to {decoy.pid} (service, pytest)"
    assert f"kill {decoy.pid} 15 1   <- {job.shell_pid} sh" in actor
    assert rule.startswith("  rule signal-outside: ")
    result = job.finish().expect(122)
    assert result.stderr.endswith(f"summary of {job.name}: 1 denied (signal-outside 1)\n")
    assert result.stdout == ""


def test_audit_records_and_refuses_nothing():
    decoy = Decoy()
    job = guarded(*signal_command(decoy.pid), flags=["--audit"]).expect(0)
    assert not decoy.alive()
    assert [event["action"] for event in job.events] == ["audited"]
    assert "1 audited" in job.stderr


def test_every_reader_gets_every_event():
    guard, other, decoy = attach(), attach(), Decoy()
    send(guard, decoy.pid, 1)
    readers = [spawn(BINARY, "tail", *name, "--json", stdout=PIPE)
               for name in ([guard.name], [guard.name], [])]

    def next_of_each(readers):
        return {json.loads(read_line(reader.stdout))["target"]["signal"] for reader in readers}

    assert next_of_each(readers) == {"HUP"}
    send(guard, decoy.pid, 2)
    assert next_of_each(readers) == {"INT"}
    readers.pop(0).kill()
    send(other, decoy.pid, 3)
    assert next_of_each(readers[1:]) == {"QUIT"}
    send(guard, decoy.pid, 9)
    assert next_of_each(readers) == {"KILL"}


def test_thousands_of_events_wait_and_the_rest_are_counted():
    calls = 8000
    guard, decoy = attach(), Decoy()
    # The longest arguments that an event holds.
    guard.execute(*signal_command(decoy.pid, times=calls), "x" * 400).expect(0)
    counters = guard.status()
    *waited, last = (LOGS / f"{guard.name}.jsonl").read_bytes().splitlines()
    assert len(waited) >= 5000
    assert (counters["denied"], counters["lost"]) == (calls, calls - len(waited))
    assert (json.loads(last)["kind"], json.loads(last)["count"]) == ("lost", counters["lost"])
    assert decoy.alive()


def test_hostile_text_stays_text():
    name = "a\n::error::\x1b[2J"
    words = ["\r\x1b]0;x\x07", "##[error]x", '"\\', "\u202e\x9b", os.fsdecode(b"\xff\xc3")]
    decoy = Decoy(name)
    shutil.copy(program("signal_via"), name)
    for word in words:
        Path(word).touch()  # or it would be masked
    job = guarded(f"./{name}", *signal_command(decoy.pid)[1:], *words).expect(122)

    for text in job.stderr, liveguard("tail", job.name, "--no-follow").stdout:
        assert all(line.isprintable() for line in text.split("\n"))
        assert "\n::" not in text and "##[" not in text
    [event] = job.events
    assert event["actor"]["comm"] == event["target"]["comm"] == name
    assert event["actor"]["argv"][-5:] == [*words[:-1], r"\xff\xc3"]


def test_assignments_are_logged_without_their_values():
    script = f"true; TOKEN='a hunter2' ; kill {Decoy().pid}; exit 0"
    job = guarded("sh", "-c", script, "sh", "KEY=hunter2", "--env=KEY=hunter2").expect(122)
    assert job.events[0]["actor"]["argv"][-2:] == ["KEY=…", "--env=KEY=…"]
    assert "hunter2" not in job.stderr + (LOGS / f"{job.name}.jsonl").read_text()


@pytest.mark.parametrize("report", ["r.xml", "r.md"])
def test_no_secret_is_stored_and_the_commands_can_still_be_told(report):
    secrets = [word.replace("S", "swordfish") for word in (
        "--token", "S", "--password=S", "-pS", "-a", "S", "postgres://user:S@host", "?token=S",
        "Authorization: Bearer S", "-Ddb.password=S", '{"password":"S"}')]
    Path("billing/cases").mkdir(parents=True)
    Path("job").write_text(f"""
        sh -c 'sleep 600; :' sh "$@" &
        sh -c 'kill {Decoy().pid}; : --key=swordfish' -m pytest billing/cases "$@"
        systemctl stop nginx "$@"
    """)
    job = guarded("sh", "job", *secrets, flags=["--report", report])

    masked = "--token … --password=… -p… -a … postgres://… … … -Ddb.password=… …"
    for text in job.stderr, (LOGS / f"{job.name}.jsonl").read_text(), Path(report).read_text():
        assert "wordfish" not in text and "billing/cases" in text and "nginx" in text
    for start in "-m pytest billing/cases", "exec of systemctl stop nginx", "'sleep 600; :' sh":
        assert f"{start} {masked}" in job.stderr


def test_a_path_on_a_stalled_file_system_holds_up_no_event(fuse):
    fuse.mount("-oallow_other")
    guard, decoy = attach(), Decoy()
    fuse.stall()
    guard.execute(*signal_command(decoy.pid), fuse.point, fuse.point / "a/b").expect(0)
    assert guard.events()[0]["actor"]["argv"][-2:] == [str(fuse.point), f"{fuse.point}/…"]


def test_an_event_knows_of_a_file_that_the_kernel_had_not_looked_up(scratch, mounts):
    Path("lower").mkdir()
    Path("lower/old").touch()
    place = mounts.overlay(scratch / "lower", scratch / "merged")
    guard = attach(*only("write-outside"))
    guard.execute("sh", "-c", "echo >old; echo >new", cwd=place).expect(2)
    assert [event["target"]["existed"] for event in guard.events()] == [True, False]


def test_with_a_full_disk_run_still_says_who_did_what():
    LOGS.mkdir(mode=0o700, exist_ok=True)
    execute("mount", "-t", "tmpfs", "-o", "size=4k,mode=700", "tmpfs", LOGS).expect(0)
    try:
        (LOGS / "filler").write_bytes(b"x" * 4096)
        decoy, job = Decoy("service"), Shell()
        job.send(decoy.pid)
        wait_for(lambda: f"denied signal TERM to {decoy.pid}" in job.stderr())
        helper = job.child_named("liveguard-help")
        os.kill(helper, signal.SIGSTOP)
        job.send(decoy.pid, signal.SIGHUP)
        liveguard("status").expect(0)  # drains in its stead
        os.kill(helper, signal.SIGCONT)
        job.ask("sleep 600 >&- & echo")
        errors = job.finish().expect(122).stderr
    finally:
        execute("umount", "-l", LOGS).expect(0)
    assert errors.count("denied signal") == errors.count(f"<- {job.shell_pid} sh") == 2
    assert "killed orphan" in errors and "2 lost from the log" in errors and decoy.alive()
    assert not list(Path("/dev/shm").glob("liveguard-unlogged-*"))


def test_log_is_never_written_through_a_link(scratch):
    Path("victim").write_text("kept")
    (LOGS / "linked.jsonl").symlink_to(scratch / "victim")
    liveguard("run", "--name", "linked", "--", *signal_command(Decoy().pid)).expect(125)
    assert Path("victim").read_text() == "kept"
