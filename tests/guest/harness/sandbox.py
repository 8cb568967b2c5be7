"""Clean-up: whatever a test or a module starts, ends with it."""

import contextlib
import shutil

from .cgroups import MOUNT, Cgroup
from .decoys import Decoy
from .guards import attach, liveguard, status
from .machine import LOGS, PINS, SCRATCH

SENTINEL = "harness-sentinel"


class Sandboxes:
    def __init__(self):
        self.open_cgroups = []
        self.sentinel_cgroup = Cgroup(MOUNT, SENTINEL)
        self.sentinel_attached = False

    @contextlib.contextmanager
    def open(self):
        """Moves pytest, and so all that it starts, to a fresh cgroup and a scratch folder."""
        outer_parent, outer_decoys = Cgroup.default_parent, len(Decoy.started)
        top = Cgroup(MOUNT)
        scratch = SCRATCH / top.path.name
        scratch.mkdir()
        scratch.chmod(0o777)
        self.open_cgroups.append(Cgroup(top, "pytest"))
        self.open_cgroups[-1].add(0)
        Cgroup.default_parent = top
        try:
            with contextlib.chdir(scratch):
                yield scratch
        finally:
            self.open_cgroups.pop()
            home = self.open_cgroups[-1].path if self.open_cgroups else MOUNT
            (home / "cgroup.procs").write_text("0")
            Cgroup.default_parent = outer_parent
            top.destroy()
            while len(Decoy.started) > outer_decoys:
                Decoy.started.pop().close()
            self.detach_leftovers()
            shutil.rmtree(scratch, ignore_errors=True)

    def detach_leftovers(self):
        kept = {self.sentinel_cgroup.path, *(cgroup.path.parent for cgroup in self.open_cgroups)}
        standing = set()
        for guard in status()["guards"] if PINS.exists() else []:
            path = MOUNT / guard["cgroup"].removeprefix(str(MOUNT)).lstrip("/")
            if kept & {path, *path.parents}:
                standing.add(guard["name"])
            else:
                liveguard("detach", guard["name"])
        self.sentinel_attached = SENTINEL in standing
        for log in LOGS.glob("*.jsonl*"):
            if log.name.split(".")[0] not in standing:
                log.unlink()

    def keep_programs_loaded(self):
        """The first guard takes seconds under emulation, and a further one is cheap."""
        if not self.sentinel_attached:
            attach(cgroup=self.sentinel_cgroup, name=SENTINEL)
            self.sentinel_attached = True

    def detach_all(self):
        if any(PINS.parent.glob("liveguard*")):
            liveguard("detach", "--all").expect(0)
        self.sentinel_attached = False
