"""The live-socket rule."""

import errno
import os
import socket
import subprocess
from pathlib import Path

import pytest
from fence import call, only, targets
from harness import PYTHON, attach, execute, spawn
from mounting import mounts_fixture  # noqa: F401

pytestmark = pytest.mark.both_backends

RULE = "live-socket"
SERVER = """
import socket, sys
server = socket.socket(socket.AF_UNIX)
server.bind(sys.argv[1])
server.listen()
print(flush=True)
sys.stdin.read()
"""


def serve(starter, path, *prefix):
    server = starter(*prefix, PYTHON, "-S", "-B", "-c", SERVER, path, stdin=subprocess.PIPE,
                     stdout=subprocess.PIPE)
    assert server.stdout.readline()
    return server


def bound(path, kind=socket.SOCK_STREAM):
    server = socket.socket(socket.AF_UNIX, kind)
    server.bind(str(path))
    if kind != socket.SOCK_DGRAM:
        server.listen()
    return server


@pytest.mark.smoke
@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_SEQPACKET, socket.SOCK_DGRAM])
def test_an_outsiders_socket_keeps_its_name(kind, scratch):
    guard = attach(*only(RULE))

    for words in ("unlink live", "rename live away", "rename free live", "exchange free live"):
        Path("free").touch()
        with bound("live", kind), socket.socket(socket.AF_UNIX, kind) as client:
            assert call(guard.execute, words) == errno.EPERM, words
            assert [path for _, path in targets(guard.new_events(), RULE)] == [f"{scratch}/live"]
            client.connect("live")
            assert call(execute, words) == 0
        execute("rm", "-f", "live", "free").expect(0)


@pytest.mark.smoke
def test_in_another_network_namespace_on_overlayfs_and_the_event_names_the_server(scratch, mounts):
    (scratch / "lower").mkdir()
    path = mounts.overlay(scratch / "lower", scratch / "merged") / "live"
    server = serve(spawn, path, "unshare", "--net")
    guard = attach(*only(RULE))

    assert call(guard.execute, f"unlink {path}") == errno.EPERM

    [event] = guard.events()
    assert (event["target"]["pid"], event["target"]["path"]) == (server.pid, str(path))
    assert call(execute, f"unlink {path}") == 0


def test_its_own_and_stale_sockets_are_free():
    guard = attach(*only(RULE))
    own = serve(guard.spawn, "own")
    with bound("stale") as server, socket.socket(socket.AF_UNIX) as client:
        client.connect("stale")
        with server.accept()[0], bound("live"):
            server.close()
            guard.execute("rm", "own", "stale").expect(0)
            assert call(guard.execute, "chmod live") == 0

    assert os.listdir() == ["live"] and own.poll() is None and guard.events() == []
