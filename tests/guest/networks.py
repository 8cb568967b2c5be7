"""Servers that only keep what arrives, and network namespaces that stand for other machines."""

import contextlib
import ctypes
import os
import select
import socket
from pathlib import Path

import sender
from harness import PYTHON, execute

CLONE_NEWNET = 0x40000000
HERE, HERE6, THERE, THERE6 = "192.0.2.1", "2001:db8::1", "192.0.2.2", "2001:db8::2"


def enforce(*rules):
    """The flags for the basic profile with these rules on."""
    Path("rules.yaml").write_text(f"extends: basic\nenforce: [{', '.join(rules)}]\n")
    return ["--policy", Path("rules.yaml").absolute()]


def ip(*lines, namespace=None):
    execute("ip", *(["-n", namespace] if namespace else []), "-batch", "-",
            input="\n".join(lines) + "\n").expect(0)


@contextlib.contextmanager
def other_machine(name="there"):
    """A namespace with THERE and THERE6, on a link to HERE and HERE6."""
    ip("link set lo up", f"netns add {name}", f"link add {name} type veth peer eth0 netns {name}",
       f"address add {HERE}/24 dev {name}", f"address add {HERE6}/64 dev {name} nodad",
       f"link set {name} up")
    ip("link set lo up", f"address add {THERE}/24 dev eth0",
       f"address add {THERE6}/64 dev eth0 nodad", "link set eth0 up", namespace=name)
    try:
        yield name
    finally:
        ip(f"link delete {name}", f"netns delete {name}")


@contextlib.contextmanager
def inside(namespace):
    setns = ctypes.CDLL(None).setns
    with open("/proc/self/ns/net") as home, open(f"/run/netns/{namespace}") as other:
        assert setns(other.fileno(), CLONE_NEWNET) == 0
        try:
            yield
        finally:
            assert setns(home.fileno(), CLONE_NEWNET) == 0


class Sink(contextlib.AbstractContextManager):
    """A server of this process, and so outside every job."""

    def __init__(self, text, kind=socket.SOCK_STREAM, namespace=None, protocol=0, share=False):
        family, address = sender.parse(text)
        with inside(namespace) if namespace else contextlib.nullcontext():
            self.socket = socket.socket(family, kind, protocol)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if share:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self.socket.bind(address)
        if kind == socket.SOCK_STREAM:
            self.socket.listen(4096)
        if text.startswith("/"):
            os.chmod(text, 0o777)
        self.port = None if family == socket.AF_UNIX else self.socket.getsockname()[1]

    def __exit__(self, *_):
        self.socket.close()

    def arrived(self, wait=0):
        """All that has come since the last call. The senders must have ended."""
        data = b""
        while select.select([self.socket], [], [], 0 if data else wait)[0]:
            if self.socket.type == socket.SOCK_DGRAM:
                data += self.socket.recv(1 << 16)
                continue
            with self.socket.accept()[0] as connection, connection.makefile("rb") as stream:
                data += stream.read()
        return data


def send(start, *pairs, before=(), **options):
    """Runs sender.py on pairs of a way and an address, and gives each outcome."""
    words = [word for pair in pairs for word in pair]
    return start(*before, PYTHON, "-S", sender.__file__, *words, **options).expect(0).stdout.split()


def script(start, source, *arguments, **options):
    """Runs Python source that may use socket, os, sys and sender, and gives what it prints."""
    head = f"import os, socket, sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
    return start(PYTHON, "-Sc", f"{head}import sender\nif True:{source}", *arguments,
                 **options).expect(0).stdout.strip()
