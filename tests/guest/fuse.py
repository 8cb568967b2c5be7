"""A user's FUSE mount: closed to root, and stuck once its server is stopped."""

import os
import signal

import pytest
from harness import USER, execute, spawn, wait_for


class Fuse:
    """Shows `source`, which root can read, at `point`."""

    def __init__(self, scratch):
        self.source, self.point = scratch / "source", scratch / "point"
        execute("mkdir", self.source, self.point, user=USER).expect(0)

    def mount(self, options="--no-allow-other"):
        execute("chown", "-hR", f"{USER.uid}:{USER.uid}", self.source).expect(0)
        self.server = spawn("bindfs", "-f", options, self.source, self.point,
                            user=USER if options == "--no-allow-other" else None)
        wait_for(lambda: f" {self.point} " in open("/proc/self/mountinfo").read(), "the mount")

    def stall(self):
        os.kill(self.server.pid, signal.SIGSTOP)


@pytest.fixture(name="fuse")
def fuse_fixture(scratch):
    fuse = Fuse(scratch)
    yield fuse
    fuse.server.kill()
    execute("umount", "-l", "--no-canonicalize", fuse.point)
