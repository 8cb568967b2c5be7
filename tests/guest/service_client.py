"""Speaks to the service as the real program would, and as it would not."""

import json
import os
import signal
import socket
import struct
from pathlib import Path

from harness import BINARY, spawn

SOCKET = "/run/liveguard-bpf.sock"
(ATTACH, RELAYED, RESUME, GREETING, STATUS, FETCH, STORE, RUN, ANSWER, STALE,
 HELLO, READY, FAILED) = range(13)


def send(channel, kind, body=b""):
    channel.sendall(struct.pack("II", kind, len(body)) + body)


def receive(channel):
    kind, length = struct.unpack("II", channel.recv(8, socket.MSG_WAITALL))
    return kind, channel.recv(length, socket.MSG_WAITALL) if length else b""


class Client:
    """It learns the build's identity and a valid spec from a real `run` of this user's."""

    def __init__(self, user):
        self.user = user
        with socket.create_server("stand-in", family=socket.AF_UNIX) as server:
            Path("stand-in").chmod(0o666)
            run = spawn("unshare", "-m", "sh", "-ec", f"""
                mount --bind stand-in {SOCKET}
                exec setpriv --reuid {user.uid} --regid {user.uid} --clear-groups \
                    env HOME={user.home} {BINARY} run --profile none true""")
            with server.accept()[0] as channel:
                self.build = receive(channel)[1][:8]
                send(channel, ANSWER)
                assert receive(channel)[0] == RUN
                text, _, self.raw = receive(channel)[1].partition(b"\0")
        run.wait()
        os.unlink("stand-in")
        self.spec = json.loads(text)
        # Its processes have ended.
        self.raw = self.raw[:-4 * self.spec["pids"]]
        self.spec["pids"] = 0

    def talk(self, conversation):
        """Gives what conversation(channel, child) returns in a process of the user's."""
        answer, end = os.pipe()
        if (pid := os.fork()) == 0:
            child = 0
            try:
                os.setgroups([])
                os.setgid(self.user.uid)
                os.setuid(self.user.uid)
                child = os.posix_spawn("/bin/sleep", ["sleep", "300"], {})
                channel = socket.socket(socket.AF_UNIX)
                channel.connect(SOCKET)
                send(channel, GREETING, self.build + struct.pack("q", os.getpid()))
                assert receive(channel)[0] == ANSWER
                kind, body = conversation(channel, child)
                os.write(end, bytes([kind]) + body[:4000])
            finally:
                if child:
                    os.kill(child, signal.SIGKILL)
                os._exit(0)
        os.close(end)
        os.waitpid(pid, 0)
        with open(answer, "rb") as pipe:
            return pipe.read(1)[0], pipe.read().decode(errors="replace")

    def encode(self, spec, marks=()):
        """Marks are the first of the raw arrays after the tables."""
        at = 4 * sum(table["words"] for table in self.spec["tables"])
        added = b"".join(struct.pack("QQQ", *mark) for mark in marks)
        spec = {**spec, "marks": spec.get("marks", 0) + len(marks)}
        return json.dumps(spec).encode() + b"\0" + self.raw[:at] + added + self.raw[at:]

    def run(self, kind=ATTACH, marks=(), base=None, **changes):
        def conversation(channel, child):
            spec = {**(base or self.spec), "supervisor": os.getpid(), "job": child, **changes}
            send(channel, RUN)
            assert receive(channel)[0] == HELLO
            send(channel, kind, self.encode(spec, marks))
            return receive(channel)

        return self.talk(conversation)

    def ask(self, kind, body):
        def conversation(channel, _):
            send(channel, kind, body)
            return receive(channel)

        return self.talk(conversation)
