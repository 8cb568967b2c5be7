import itertools
import os
from pathlib import Path

from .processes import execute, spawn
from .waiting import wait_for

MOUNT = Path("/sys/fs/cgroup")


class Cgroup:
    """A fresh cgroup, by default beside the one that the test runs in. Stands for its path."""

    numbers = itertools.count(1)
    default_parent = MOUNT

    def __init__(self, parent=None, name=None):
        self.path = Path(parent or Cgroup.default_parent) / (name or f"cg{next(Cgroup.numbers)}")
        self.path.mkdir()
        self.name = f"/{self.path.relative_to(MOUNT)}"  # as /proc/PID/cgroup has it

    def __fspath__(self):
        return str(self.path)

    __str__ = __fspath__

    def execute(self, *argv, **options):
        return execute(*argv, cgroup=self, **options)

    def spawn(self, *argv, **options):
        return spawn(*argv, cgroup=self, **options)

    def add(self, pid):
        (self.path / "cgroup.procs").write_text(str(pid))

    def pids(self):
        return [int(pid) for pid in (self.path / "cgroup.procs").read_text().split()]

    def destroy(self):
        """Kills what is in it and removes it, with everything below."""
        (self.path / "cgroup.kill").write_text("1")
        wait_for(lambda: "populated 0" in (self.path / "cgroup.events").read_text(),
                 f"{self} to empty")
        for folder, _, _ in os.walk(self.path, topdown=False):
            try:
                os.rmdir(folder)
            except FileNotFoundError:
                pass
