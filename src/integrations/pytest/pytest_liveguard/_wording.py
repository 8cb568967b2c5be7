"""Has liveguard-bpf put the kernel's record of a denial into words."""

from __future__ import annotations

import contextlib
import os
from types import SimpleNamespace

from . import _kernel

_NAME = b"liveguard-bpf"
_UNKNOWN = "something that only the log can name, since liveguard-bpf cannot be run from here"
# A copy, since a test's mocks are still in place when its report is made.
_os = SimpleNamespace(**vars(os))


def describe(record: bytes, program: bytes) -> str:
    """`program` is the path of the one that made the guard. Empty if there is no whole record."""
    if not record:
        return ""
    with _kernel.apart():
        for candidate in filter(None, [program, _NAME]):
            with contextlib.suppress(OSError):
                return _run(candidate, record)
    return _UNKNOWN


def _run(program: bytes, record: bytes) -> str:
    with contextlib.ExitStack() as ours:
        with contextlib.ExitStack() as theirs:
            question, sink = _os.pipe()
            theirs.callback(_os.close, question)
            _os.write(sink, record)  # any pipe has room for it
            _os.close(sink)
            answer, sink = _os.pipe()
            ours.callback(_os.close, answer)
            theirs.callback(_os.close, sink)
            # With no environment, no rule about variables can refuse it.
            child = _os.posix_spawnp(program, [_NAME, b"describe"], {}, file_actions=[
                (_os.POSIX_SPAWN_DUP2, question, 0), (_os.POSIX_SPAWN_DUP2, sink, 1),
                (_os.POSIX_SPAWN_OPEN, 2, _os.devnull, _os.O_WRONLY, 0)])
        words = b""
        while chunk := _os.read(answer, 4096):
            words += chunk
    with contextlib.suppress(ChildProcessError):  # a test may reap every child
        _os.waitpid(child, 0)
    return words.decode("utf-8", "replace").rstrip("\n")
