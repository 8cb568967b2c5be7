"""Clients that go straight to the engine's socket. A mock engine keeps these quick."""

import json
import os
import shutil
import signal
from pathlib import Path

import engines
import pytest
from engines import STRICT, acts
from harness import BINARY, USER, Cgroup, events, is_running, liveguard, wait_for
from harness.machine import REDIRECTS

pytestmark = [pytest.mark.smoke, pytest.mark.both_backends]
SOCKET = "/var/run/docker.sock"
CURL = f"curl -sS --unix-socket {SOCKET}"
LOOK = f"{CURL} http://docker/v1.41/containers/live/json"
REMOVE = f"{CURL} -X DELETE http://docker/v1.41/containers/live"
LIVE = json.dumps({"Id": "1f", "Name": "/live"})


class Handler(engines.MockHandler):
    def do_GET(self):
        self.answer(json.loads(LIVE))

    def do_DELETE(self):
        self.server.engine.removals += 1
        self.do_GET()


@pytest.fixture
def mock():
    with engines.mock(Handler) as engine:
        engine.removals = 0
        yield engine


def test_it_is_judged_where_the_kernel_can_lead_it_to_the_relay(mock):
    job = mock.shell()
    looked, removed = job.do(LOOK), job.do(f"sudo {REMOVE}")
    if REDIRECTS:
        assert looked == (0, LIVE) and acts(job.events()) == ["remove container live"]
        assert json.loads(removed[1])["message"].startswith("liveguard: denied remove")
    else:
        assert looked[0] and removed[0] and "Let the client use DOCKER_HOST" in job.stderr()

    worker = job.worker("lg-relay-engine")
    os.kill(job.child_named("liveguard-relay"), signal.SIGKILL)
    wait_for(lambda: not is_running(worker))
    assert job.do(REMOVE)[0]
    job.finish().expect(122)
    assert {event["rule"] for event in job.events()} == {"container"} and mock.removals == 0
    mock.unguarded(REMOVE).expect(0)
    assert mock.removals == 1


@pytest.mark.slow
def test_a_socket_of_that_name_in_another_mount_namespace_is_left_alone(mock):
    Path("serve.sh").write_text(f"""
        mount --no-mtab -t tmpfs tmpfs /run
        redis-server --port 0 --unixsocket {SOCKET} --save '' >/dev/null &
        until redis-cli -s {SOCKET} ping 2>/dev/null; do sleep 0.2; done
        kill $!; wait""")
    job = mock.guarded("unshare --mount sh serve.sh", user=None, timeout=120).expect(0)
    assert job.stdout == "PONG\n"


BY_VARIABLE = 'curl -sS --unix-socket "${DOCKER_HOST#unix://}" http://docker/containers/live/json'


def test_a_client_with_a_tmp_of_its_own_finds_the_relay(mock):
    script = f"mount --no-mtab -t tmpfs tmpfs /tmp; {BY_VARIABLE}"
    job = mock.guarded(f"unshare --mount sh -ec '{script}'", user=None).expect(0)
    assert job.stdout == LIVE


@pytest.mark.slow
def test_the_relay_to_a_snap_listens_where_the_snap_may_connect(mock):
    Path("/var/snap/docker").mkdir(parents=True)
    try:
        job = mock.guarded(f"echo $DOCKER_HOST; {BY_VARIABLE}").expect(0)
        url, answer = job.stdout.splitlines()
        assert url.startswith(f"unix://{USER.home}/snap/docker/common/") and answer == LIVE
        assert not list((USER.home / "snap/docker/common").iterdir())
    finally:
        shutil.rmtree("/var/snap/docker")
        shutil.rmtree(USER.home / "snap")


@pytest.mark.slow
def test_an_inner_job_gets_its_own_relay(mock):
    job = mock.guarded(f"{BINARY} run --profile strict --name inner -- {REMOVE} || true")
    job.expect(0 if REDIRECTS else 122)
    assert [event["rule"] for event in events("inner")] == ["container"] and mock.removals == 0


@pytest.mark.slow
def test_attach_from_inside_the_cgroup_and_detach(mock):
    cgroup = Cgroup()
    cgroup.execute(BINARY, "attach", "--cgroup", "self", "--name", "served", "--engine", "auto",
                   *STRICT).expect(0)
    assert cgroup.execute("sh", "-c", LOOK).stdout == (LIVE if REDIRECTS else "")
    cgroup.execute("sh", "-c", REMOVE)
    assert mock.removals == 0
    liveguard("detach", "served")
    cgroup.execute("sh", "-c", REMOVE).expect(0)
    assert mock.removals == 1
