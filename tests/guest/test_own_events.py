"""A user reads the events of the guards that they made, without root, and no others."""

import json
from pathlib import Path
from subprocess import PIPE

from harness import (
    BINARY, LOGS, USER, Cgroup, Decoy, attach, events, execute, guarded, is_running, liveguard,
    spawn, unique_name, wait_for,
)
from harness.jobs import read_line, send, signal_command
from harness.processes import process_status

OTHER = USER._replace(uid=USER.uid + 100)
BY_USER = {"SUDO_UID": USER.uid, "SUDO_GID": USER.uid, "SUDO_USER": USER.name}


def read_as(user, *name):
    lines = liveguard("tail", *name, "--json", "--no-follow", user=user).expect(0).stdout
    return [json.loads(line) for line in lines.splitlines()]


def targets(found):
    return [event["target"]["pid"] for event in found]


def scribes():
    pids = [int(path.name) for path in Path("/proc").glob("[0-9]*")]
    return [pid for pid in pids if process_status(pid).get("Name") == "lg-scribe"
            and is_running(pid)]


def test_the_events_of_a_run_are_its_callers_to_read_but_not_to_change():
    decoy = Decoy(user=USER)
    job = guarded(*signal_command(decoy.pid), user=USER).expect(122)
    roots = guarded(*signal_command(decoy.pid)).expect(122)
    log = LOGS / f"{job.name}.jsonl"

    assert read_as(USER, job.name) == read_as(USER) == job.events != []
    assert "sudo" in liveguard("tail", roots.name, user=USER).expect(1).stderr
    assert "sudo" in liveguard("tail", job.name, user=OTHER).expect(1).stderr
    execute("cat", log, user=OTHER).expect(1)
    for change in [["truncate", "-s0"], ["chmod", "666"], ["rm", "-f"]]:
        execute(*change, log, user=USER).expect(1)


def test_opening_the_directory_to_one_user_shows_nobody_the_events_of_another():
    decoy, by_other = Decoy(), {"SUDO_UID": OTHER.uid, "SUDO_GID": OTHER.uid}
    roots = attach()
    LOGS.chmod(0o700)
    restored = LOGS / f"{unique_name()}.jsonl"
    restored.write_text("{}\n")
    restored.chmod(0o644)
    guards = {USER: attach(env=BY_USER), OTHER: attach(env=by_other)}
    for guard in [roots, *guards.values()]:
        send(guard, decoy.pid)
        assert len(guard.events()) == 1

    for user, own in guards.items():
        readable = execute("find", LOGS, "-type", "f", "-readable", user=user).expect(0).stdout
        assert readable.split() == [f"{LOGS}/{own.name}.jsonl"]
        assert read_as(user) == own.events()
    restored.unlink()


def test_a_name_that_changes_hands_shows_each_user_only_their_own():
    name, decoys = unique_name(), [Decoy() for _ in range(3)]

    for decoy, caller in zip(decoys, [{}, BY_USER, {}]):
        guard = attach(name=name, env=caller)
        send(guard, decoy.pid)
        guard.detach().expect(0)

    assert targets(read_as(USER, name)) == [decoys[1].pid]
    assert targets(events(name)) == [decoy.pid for decoy in decoys]


def test_the_reader_follows_a_rotation():
    guard, decoy = attach(env=BY_USER), Decoy()
    with open(LOGS / f"{guard.name}.jsonl", "a") as log:
        log.write(f'{{"padding": "{"x" * (1 << 20)}"}}\n' * 16)

    send(guard, decoy.pid)

    assert targets(read_as(USER, guard.name)[16:]) == [decoy.pid]
    assert (LOGS / f"{guard.name}.jsonl.1").exists()


def test_a_shell_under_attach_sees_its_denials_as_they_happen():
    wait_for(lambda: not scribes(), "earlier scribes to end")
    name, decoy, cgroup = unique_name(), Decoy(user=USER), Cgroup()
    shell = spawn("sh", cgroup=cgroup, user=USER, stdin=PIPE, stdout=PIPE, bufsize=1)

    shell.stdin.write(f"sudo {BINARY} attach --cgroup self --name {name} </dev/null; echo $?\n")
    assert read_line(shell.stdout) == "0"
    shell.stdin.write(f"{BINARY} tail {name} --json &\n")
    for signal in ["TERM", "INT"]:
        shell.stdin.write(f"kill -{signal} {decoy.pid}\n")
        assert json.loads(read_line(shell.stdout))["target"]["signal"] == signal
    assert decoy.alive()

    (scribe,) = scribes()
    assert scribe not in cgroup.pids()
    liveguard("detach", name).expect(0)
    wait_for(lambda: not is_running(scribe), "the scribe to end")
    shell.stdin.write(f"kill {decoy.pid}; echo $?\n")
    assert read_line(shell.stdout) == "0" and not decoy.alive()


def test_an_attach_that_fails_leaves_no_scribe():
    liveguard("attach", "--cgroup", "/missing", env=BY_USER).expect(1)

    wait_for(lambda: not scribes(), "the scribe to end")
