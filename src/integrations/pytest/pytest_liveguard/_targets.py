"""Words the target of a denial from the kernel's record, as include/event.h lays it out."""

from __future__ import annotations

import signal
import struct
from ipaddress import IPv6Address
from typing import Callable

# The detail, the kind, the lengths of the three texts, and the target's PID and name.
_HEAD = struct.Struct("=32xI3xB2x3H100xI16s")
# The address, the port, and the listener's name and path, as in include/connect.h.
_ENDPOINT_HEAD = struct.Struct("=16sH6x16s128s")
(_SIGNAL, _BROADCAST, _EXEC, _FILE, _CGROUP_FILE, _CONNECT, _BUS_CALL, _ENV, _PIDS,
 _ENDPOINT, _CONTAINER) = range(11)
_SIGNAL_NAMES = {int(each): each.name for each in signal.Signals}


def describe(read: Callable[[int, int], bytes]) -> str:
    """`read(offset, count)` gives bytes of the record. Empty if the guard no longer has it."""
    head = read(0, _HEAD.size)
    if len(head) < _HEAD.size:
        return ""
    detail, kind, label_bytes, actor_bytes, target_bytes, pid, comm = _HEAD.unpack(head)
    text = read(_HEAD.size + label_bytes + actor_bytes, target_bytes)
    if kind == _ENDPOINT and len(text) >= _ENDPOINT_HEAD.size:
        return _describe_endpoint(text)
    words = [_printable(word) for word in text.rstrip(b"\0").split(b"\0")]
    name = _printable(comm)
    sent = _SIGNAL_NAMES.get(detail, f"signal {detail}")
    path = "/".join(reversed(words))
    return {
        _SIGNAL: f"{sent} to {pid} ({name})",
        _BROADCAST: f"{sent} to every process",
        _EXEC: f"running {words[0]}",  # its arguments may hold secrets
        # The record has the path only from the protected folder on.
        _FILE: f"changing …/{path}" if path else "changing a protected path",
        _CGROUP_FILE: f"writing the cgroup file {path}",
        _CONNECT: f"connecting to {words[0]} ({name})",
        _BUS_CALL: f"the D-Bus call {' '.join(words[1:])}",
        _ENV: f"passing on the variable {words[0]}",
        _PIDS: f"a fork past the limit of {detail}",
        _CONTAINER: f"{words[0]} of {' '.join(words[1:])}",
    }.get(kind, "")


def _describe_endpoint(text: bytes) -> str:
    packed, port, comm, path = _ENDPOINT_HEAD.unpack_from(text)
    address = IPv6Address(packed)
    place = _printable(path) or f"{address.ipv4_mapped or address} port {port}"
    listener, database = _printable(comm), _printable(text[_ENDPOINT_HEAD.size:])
    return ((f"using the database {database} at {place}" if database else f"sending to {place}")
            + (f" ({listener})" if listener else ""))


def _printable(word: bytes) -> str:
    """Up to the first NUL, as one line of plain text in which no CI runner finds a command."""
    text = word.partition(b"\0")[0].decode("utf-8", "backslashreplace").replace("##[", "#\\x23[")
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
