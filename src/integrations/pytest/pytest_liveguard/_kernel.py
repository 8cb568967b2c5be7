"""The requests of liveguard.h. Each is signal 0 to ourselves, which does nothing unguarded."""

from __future__ import annotations

import contextlib
import enum
import errno
import os
import sys
from ctypes import (PyDLL, Structure, addressof, byref, c_char, c_int32, c_long, c_uint32, c_uint64,
                    c_void_p, get_errno, sizeof)
from itertools import count, takewhile
from typing import Iterator, Sequence

WAIVERS_MAX = 16
_LABEL_MAX = 255
_BINDINGS_MAX = 32

_SYS_NUMBERS = {"x86_64": (39, 129), "aarch64": (172, 138)}
_MACHINE = os.uname().machine if sys.platform == "linux" and sizeof(c_void_p) == 8 else ""
_SYS_GETPID, _SYS_RT_SIGQUEUEINFO = _SYS_NUMBERS.get(_MACHINE, (0, 0))
_SI_QUEUE = -1
_MAGIC = 0x4C475244
_ANSWER = 2048
_COUNT_BITS = 10
_OUTWARDS_SHIFT = 8

_ISOLATE = 1
_ALLOW_ALL = 2
_REVOKE = 4
_APART = 8

_CAUSES = {
    errno.ELOOP: "too many are nested",
    errno.ENOSPC: "the table is full",
    errno.ENOSYS: "no guard is active",
}


class State(enum.IntEnum):
    NONE = 0
    AUDITING = 1
    ENFORCING = 2


class Rule(enum.IntEnum):
    UNKNOWN = 0
    FIXED = 1
    WAIVABLE = 2


class Tally(enum.IntEnum):
    CURRENT = 1
    LATE = 2  # by what outlived an inner scope that was revoked


class ScopeError(Exception):
    pass


class _Op(enum.IntEnum):
    PING = 1
    ENTER = 2
    LEAVE = 3
    DENIALS = 4
    LAST_RULE = 5
    RULE = 7
    NESTING = 8
    LAST_EVENT = 9
    PROGRAM = 12


class _Request(Structure):
    _fields_ = [("op", c_uint32), ("flags", c_uint32), ("argument", c_uint64)]


class _Siginfo(Structure):
    _fields_ = [("number", c_int32), ("error", c_int32), ("code", c_int32),
                ("padding", c_int32 * 3), ("value", c_uint64), ("rest", c_uint64 * 12)]


class _Terms(Structure):
    _fields_ = [("label", c_char * (_LABEL_MAX + 1)), ("waivers", c_uint64 * WAIVERS_MAX),
                ("bindings", c_uint64 * 2 * _BINDINGS_MAX)]


# The numbers above name other calls on other systems. Bound once, so no test's mock can intrude.
_SUPPORTED = _MACHINE in _SYS_NUMBERS
_syscall = PyDLL(None, use_errno=True).syscall if _SUPPORTED else None


def _ask(op: _Op, flags: int = 0, argument: int = 0) -> int:
    """Returns the guard's answer, or a negative errno."""
    if _syscall is None:
        return -errno.ENOSYS
    request = _Request(op, flags, argument)
    info = _Siginfo(error=_MAGIC, code=_SI_QUEUE, value=addressof(request))
    pid = _syscall(c_long(_SYS_GETPID))
    if _syscall(c_long(_SYS_RT_SIGQUEUEINFO), c_long(pid), c_long(0), byref(info)) == 0:
        return -errno.ENOSYS
    number = get_errno()
    return number - _ANSWER if number >= _ANSWER else -number


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace").replace(b"\0", b"\\x00")


def _hash(text: str) -> int:
    """64-bit FNV-1a."""
    value = 0xCBF29CE484222325
    for byte in _encode(text):
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def state() -> State:
    return State(max(_ask(_Op.PING), 0))


def rule(rule_id: str) -> Rule:
    return Rule(max(_ask(_Op.RULE, argument=_hash(rule_id)), 0))


def enter(label: str, waivers: Sequence[str] = (), isolate: bool = False) -> None:
    terms = _Terms(label=_encode(label)[:_LABEL_MAX].decode("utf-8", "ignore").encode())
    for index, waiver in enumerate(waivers):
        terms.waivers[index] = _hash(waiver)
    flags = (_ISOLATE if isolate else 0) | (_ALLOW_ALL if "all" in waivers else 0)
    result = _ask(_Op.ENTER, flags, addressof(terms))
    if result < 0:
        raise ScopeError(f"cannot enter a scope: {_CAUSES.get(-result) or os.strerror(-result)}")


@contextlib.contextmanager
def apart() -> Iterator[None]:
    """For our own calls, whose denial no test must answer for."""
    terms = _Terms(label=b"liveguard")
    has_entered = _ask(_Op.ENTER, _APART, addressof(terms)) >= 0
    try:
        yield
    finally:
        if has_entered:
            _ask(_Op.LEAVE)


def depth() -> int:
    """How many scopes this thread is in."""
    return max(_ask(_Op.NESTING), 0)


def leave_to(wanted_depth: int, revoke: bool) -> None:
    for _ in range(depth() - wanted_depth):
        _ask(_Op.LEAVE, _REVOKE if revoke else 0)


def denials(tally: Tally, outwards: int) -> int:
    """The count of the scope that is so many steps around this one; 0 once the guard is gone."""
    def part(index: int) -> int:
        bits = _ask(_Op.DENIALS, tally | outwards << _OUTWARDS_SHIFT, index)
        return max(bits, 0) << index * _COUNT_BITS

    while True:
        high = part(2) | part(1)
        low = part(0)
        if high == part(2) | part(1):
            return high | low


def _read(op: _Op, tally: Tally, outwards: int, least: int) -> bytes:
    """Reads until an answer is less than `least`."""
    answers = (_ask(op, tally | outwards << _OUTWARDS_SHIFT, index) for index in count())
    known = takewhile(lambda answer: answer >= least, answers)
    return bytes(known)


def last_rule(tally: Tally, outwards: int) -> str:
    return _read(_Op.LAST_RULE, tally, outwards, least=1).decode("utf-8", "replace")


def last_event(tally: Tally, outwards: int) -> bytes:
    """The record of the last denial, if the guard still has it."""
    return _read(_Op.LAST_EVENT, tally, outwards, least=0)


def program(tally: Tally, outwards: int) -> bytes:
    """The path of the liveguard-bpf that made the guard of that denial."""
    return _read(_Op.PROGRAM, tally, outwards, least=1)
