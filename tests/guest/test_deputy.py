"""The deputy rule."""

import errno
import socket

import pytest
from harness import attach, execute, guarded, is_running, program, wait_for

pytestmark = pytest.mark.both_backends


@pytest.fixture
def env(scratch):
    """Puts the default sockets of tmux and screen in the test's folder."""
    (scratch / "screens").mkdir(mode=0o700)
    return {"TMUX_TMPDIR": scratch, "SCREENDIR": scratch / "screens", "TERM": "xterm",
            "LANG": "C.UTF-8", "SHELL": "/bin/sh"}


def start_tmux(env):
    started = execute("tmux", "new-session", "-dP", "-F", "#{pid}", "sleep 600", env=env)
    return int(started.expect(0).stdout)


def listen(address):
    server = socket.socket(socket.AF_UNIX)
    server.bind(address.replace("@", "\0"))
    server.listen()
    return server


def connect(runner, address):
    return runner(program("send_pieces"), address, "write", 1).returncode


@pytest.mark.smoke
def test_an_outside_tmux_cannot_be_driven(env, scratch):
    server = start_tmux(env)

    job = guarded("sh", "-c", "tmux kill-server || true", env=env).expect(122)
    assert is_running(server)
    [event] = job.events
    assert (event["action"], event["kind"], event["rule"]) == ("denied", "socket", "deputy")
    assert (event["target"]["pid"], event["target"]["path"]) == (
        server, f"{scratch}/tmux-0/default")
    assert "tmux -L" in job.stderr

    execute("tmux", "kill-server", env=env).expect(0)
    wait_for(lambda: not is_running(server), "tmux to end")


def test_an_outside_screen_cannot_be_driven(env):
    execute("screen", "-dmS", "live", "sleep", "600", env=env).expect(0)
    [path] = wait_for(lambda: list(env["SCREENDIR"].iterdir()), "screen's socket")
    server = int(path.name.split(".")[0])
    act = ["screen", "-S", "live", "-X", "quit"]

    job = guarded(*act, env=env).expect(1)
    assert is_running(server) and set(job.rules) == {"deputy"}

    execute(*act, env=env).expect(0)
    wait_for(lambda: not is_running(server), "screen to end")


def test_the_jobs_own_servers_work_beside_an_outside_one(env):
    server = start_tmux(env)
    job = guarded("sh", "-ec", """
        tmux -L own new-session -d sleep 600
        tmux -L own list-sessions
        tmux -L own kill-server
        screen -DmS own sleep 600 &
        until screen -S own -X quit; do sleep 0.1; done
        wait
    """, env=env).expect(0)
    assert "deputy" not in job.rules and is_running(server)


def test_any_client_is_refused_and_audit_only_records(env, scratch):
    start_tmux(env)
    path = scratch / "tmux-0/default"
    assert connect(attach().execute, path) == errno.EPERM
    assert connect(attach("--allow", "deputy").execute, path) == 0

    audit = attach("--audit")
    assert connect(audit.execute, path) == 0
    assert [event["action"] for event in audit.events()] == ["audited"]


@pytest.mark.smoke
def test_a_policy_names_more_sockets_and_others_stay_open(scratch):
    named = [f"{scratch}/agent.sock", "@decoy-agent"]
    others = [f"{scratch}/docker.sock", f"{scratch}/podman.sock", "@decoy-agent-2"]
    (scratch / "policy.yaml").write_text("deputy: {sockets: [agent.sock, '@decoy-agent']}")
    (scratch / "alias").symlink_to("agent.sock")
    guard = attach("--policy", "policy.yaml", cwd=".")
    servers = [listen(address) for address in named + others]

    assert [connect(guard.execute, address) for address in [*named, "alias"]] == [errno.EPERM] * 3
    assert [connect(guard.execute, address) for address in others] == [0] * 3
    assert [connect(execute, address) for address in named] == [0] * 2
    assert [event["target"]["path"] for event in guard.events()] == [*named, named[0]]
    for server in servers:
        server.close()


def test_a_policy_names_more_programs(scratch):
    with open("/proc/self/comm") as name:
        (scratch / "policy.yaml").write_text(f"deputy: {{programs: {name.read().strip()}}}")
    with listen("server.sock"):
        guard = attach("--policy", "policy.yaml", cwd=".")
        assert connect(guard.execute, "server.sock") == errno.EPERM
        assert connect(attach().execute, "server.sock") == 0
