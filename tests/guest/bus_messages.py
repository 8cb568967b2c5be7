"""What a D-Bus client sends, byte for byte."""

import itertools
import json
import struct

GREETING = b"\0AUTH EXTERNAL 30\r\nNEGOTIATE_UNIX_FD\r\nBEGIN\r\n"
SYSTEMD, LOGIND = "org.freedesktop.systemd1", "org.freedesktop.login1"
METHOD_CALL, SIGNAL = 1, 4
FIELDS = {"path": (1, "o"), "interface": (2, "s"), "member": (3, "s"), "destination": (6, "s"),
          "signature": (8, "g")}

serials = itertools.count(1)


def padded(data, alignment):
    return data + bytes(-len(data) % alignment)


def string(text, order):
    return struct.pack(f"{order}I", len(text)) + text.encode() + b"\0"


def field(name, text, order):
    code, kind = FIELDS[name]
    value = bytes([len(text)]) + text.encode() + b"\0" if kind == "g" else string(text, order)
    return bytes([code, 1, ord(kind), 0]) + value


def call(member, *strings, service=SYSTEMD, order="<", kind=METHOD_CALL, backwards=False, **more):
    """A message to the service's manager object. `more` sets header fields, or with None drops."""
    fields = {"path": "/" + service.replace(".", "/"), "interface": f"{service}.Manager",
              "member": member, "destination": service, "signature": "s" * len(strings), **more}
    header = body = b""
    for name in reversed(fields) if backwards else fields:
        if fields[name]:
            header = padded(header, 8) + field(name, fields[name], order)
    for text in strings:
        body = padded(body, 4) + string(text, order)
    start = struct.pack(f"{order}cBBBIII", b"l" if order == "<" else b"B", kind, 0, 1, len(body),
                        next(serials), len(header))
    return padded(start + header, 8) + body


def varlink(method, **parameters):
    return json.dumps({"parameters": parameters, "method": method}).encode() + b"\0"


HELLO = call("Hello", service="org.freedesktop.DBus", interface="org.freedesktop.DBus")
