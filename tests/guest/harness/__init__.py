"""What guest tests are written with. docs/testing.md shows the main names."""

from .cgroups import Cgroup
from .decoys import Decoy
from .guards import Guard, attach, events, guard_names, guarded, liveguard, status, unique_name
from .machine import (
    ARCH, BACKEND, BINARY, BUILD, DIST, LOGS, NODE_MODULES, PINS, PYTHON, ROOT, USER, program,
)
from .processes import Result, execute, is_running, spawn
from .waiting import wait_for

__all__ = [
    "ARCH", "BACKEND", "BINARY", "BUILD", "DIST", "LOGS", "NODE_MODULES", "PINS", "PYTHON",
    "ROOT", "USER",
    "Cgroup", "Decoy", "Guard", "Result",
    "attach", "events", "execute", "guard_names", "guarded", "is_running", "liveguard", "program",
    "spawn", "status", "unique_name", "wait_for",
]
