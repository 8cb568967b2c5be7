"""A fixture for tests that mount file systems."""

import ctypes
import os

import pytest
from harness import execute

MS_BIND, MNT_DETACH = 4096, 2
libc = ctypes.CDLL(None, use_errno=True)


class Mounts:
    def __init__(self):
        self.points = []

    def add(self, source, point, kind="", flags=0, options=""):
        point.mkdir(parents=True, exist_ok=True)
        words = map(os.fsencode, (source, point, kind))
        failed = libc.mount(*words, ctypes.c_ulong(flags), options.encode())
        assert not failed, f"cannot mount {point}: {os.strerror(ctypes.get_errno())}"
        self.points.append(point)
        return point

    def tmpfs(self, point):
        return self.add("tmpfs", point, "tmpfs")

    def bind(self, source, point):
        return self.add(source, point, flags=MS_BIND)

    def command(self, point, *arguments):
        """For what needs mount(8) and its helpers."""
        point.mkdir(parents=True, exist_ok=True)
        execute("mount", *arguments, point).expect(0)
        self.points.append(point)
        return point

    def btrfs(self, image, point, subvolume):
        script = """modprobe loop; truncate -s 128M "$1"; mkfs.btrfs -q "$1"; mkdir "$2"
                    mount -o loop "$1" "$2"; btrfs subvolume create "$2/$3"; umount "$2" """
        execute("sh", "-ec", script, "sh", image, point, subvolume).expect(0)
        return self.command(point, "-o", f"loop,user_subvol_rm_allowed,subvol={subvolume}", image)

    def overlay(self, lower, point):
        """What changes goes to POINT.upper."""
        upper, work = point.with_suffix(".upper"), point.with_suffix(".work")
        upper.mkdir()
        work.mkdir()
        options = f"lowerdir={lower},upperdir={upper},workdir={work},redirect_dir=on"
        return self.add("overlay", point, "overlay", options=options)


@pytest.fixture(name="mounts")
def mounts_fixture():
    mounts = Mounts()
    yield mounts
    for point in reversed(mounts.points):
        libc.umount2(os.fsencode(point), MNT_DETACH)
