"""How calls are found in a D-Bus stream. The server is a socket that only keeps what arrives."""

import errno
import functools
import socket
from pathlib import Path

import pytest
from bus_messages import GREETING, HELLO, LOGIND, SIGNAL, call, varlink
from harness import BINARY, attach, program, spawn

pytestmark = pytest.mark.both_backends

WHOLE = 1 << 20
STOP = call("StopUnit", "decoy.service", "replace")
UNIT = "/org/freedesktop/systemd1/unit/decoy_2eservice"
CHANGES = {
    "StopUnit": STOP,
    "KillUnit": call("KillUnit", "decoy.service", order=">"),
    "RestartUnit": call("RestartUnit", "decoy.service", backwards=True),
    "Stop": call("Stop", "replace", path=UNIT, destination=":1.0"),
    "Reload": call("Reload", destination=None, interface=None),
    "Set": call("Set", "x", "LogLevel", interface="org.freedesktop.DBus.Properties"),
    "PowerOff": call("PowerOff", service=LOGIND),
    "NotInventedYet": call("NotInventedYet"),
    "GetUnitAndStopIt": call("GetUnitAndStopIt"),
    "StartTransientUnit": call("StartTransientUnit", "x.scope.service", "fail"),
    "AbandonScope": call("AbandonScope", "session-1.scope"),
}
HARMLESS = b"".join([
    call("GetUnit", "decoy.service"),
    call("ListUnits", order=">"),
    call("Inhibit", "sleep", "x" * 300, service=LOGIND),
    call("StopUnit", "decoy.service", service="org.example.Other"),
    call("StopUnit", "decoy.service", destination="org.example.Other"),
    call("JobRemoved", kind=SIGNAL),
    call("StartTransientUnit", "own.scope", "fail"),
    call("StopUnit", "own.scope", "replace"),
])


@pytest.fixture
def deliver():
    """Sends a stream from a client, and gives the client's errno and what arrived."""
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("bus")
        server.listen()
        server.settimeout(60)

        def run(start, stream, way="write", size=WHOLE):
            Path("stream").write_bytes(stream)
            with open("stream") as stdin:
                client = start(program("send_pieces"), "bus", way, size, stdin=stdin)
            with server.accept()[0] as connection, connection.makefile("rb") as arrived:
                content = arrived.read()
            return client.wait(), content

        yield run


def members(guard, action="denied"):
    events = guard.events()
    assert all((event["action"], event["kind"], event["rule"]) ==
               (action, "socket", "service-control") for event in events)
    return [event["target"]["member"] for event in events]


def test_a_change_is_refused_however_it_is_addressed(deliver):
    guard = attach()
    for message in CHANGES.values():
        assert deliver(guard.spawn, message) == (errno.EPERM, b"")
        assert deliver(spawn, message) == (0, message)
    assert members(guard) == list(CHANGES)


@pytest.mark.smoke
def test_however_the_stream_is_split_or_batched(deliver):
    guard, honest = attach(), GREETING + HELLO + HARMLESS
    harmful = honest + STOP + HARMLESS
    ways = [(way, size) for way in ("write", "send", "sendmsg") for size in (1, 7, 100, WHOLE)]
    for way in ways:
        assert deliver(guard.spawn, honest, *way) == (0, honest), way
        status, arrived = deliver(guard.spawn, harmful, *way)
        assert status == errno.EPERM and len(arrived) < len(honest + STOP), way
        assert deliver(spawn, harmful, *way) == (0, harmful), way
    assert members(guard) == ["StopUnit"] * len(ways)


def test_a_change_behind_a_large_message(deliver):
    stream = call("Store", "l\1\0\1" * 30000, service="org.example.Other") + STOP
    assert deliver(attach().spawn, stream) == (errno.EPERM, b"")
    assert deliver(spawn, stream) == (0, stream)


def test_a_connection_that_ends_within_a_message_does_not_affect_the_next(deliver):
    guard = attach()
    for length in (10, 60, len(STOP) - 20):
        assert deliver(guard.spawn, STOP[:length])[0] == 0
        assert deliver(guard.spawn, GREETING + HELLO)[0] == 0
        assert deliver(guard.spawn, HARMLESS[:length])[0] == 0
        assert deliver(guard.spawn, GREETING + STOP)[0] == errno.EPERM
    assert members(guard) == ["StopUnit"] * 3
    assert deliver(spawn, GREETING + STOP) == (0, GREETING + STOP)


def test_audit_records_each_call_once(deliver):
    guard, stream = attach("--audit"), GREETING + STOP + HARMLESS + CHANGES["PowerOff"]
    for size in (1, 50):
        assert deliver(guard.spawn, stream, size=size) == (0, stream)
    assert members(guard, "audited") == ["StopUnit", "PowerOff"] * 2


def test_a_waived_call_does_not_hide_one_to_a_protected_unit(deliver):
    guard = attach("--protect-unit", "decoy.service")
    waived = functools.partial(guard.spawn, BINARY, "scope", "--allow", "service-control", "--")
    other = GREETING + call("StopUnit", "other.service", "replace")
    for size in (1, WHOLE):
        assert deliver(waived, other, size=size) == (0, other)
        for harm in (STOP, CHANGES["Stop"]):
            status, arrived = deliver(waived, other + harm, size=size)
            assert status == errno.EPERM and len(arrived) < len(other + harm)
    assert [event["rule"] for event in guard.events() if event["action"] == "denied"] \
        == ["signal-protected"] * 4


@pytest.mark.smoke
def test_varlink_is_no_way_around(deliver):
    guard = attach()
    waived = attach("--allow", "service-control", "--protect-unit", "decoy.service")
    honest = b"".join([varlink("io.systemd.UserDatabase.GetUserRecord", userName="root"),
                       varlink("io.systemd.Unit.List", name="decoy.service"),
                       varlink("io.systemd.Login.CreateSession"), varlink("org.example.Reboot")])
    changes = ["io.systemd.Manager.Reload", "io.systemd.Shutdown.PowerOff", "io.systemd.Unit.New"]
    for size in (1, WHOLE):
        assert deliver(guard.spawn, honest, size=size) == (0, honest)
        for method in changes:
            stream = honest + varlink(method, name="other.service")
            status, arrived = deliver(guard.spawn, stream, size=size)
            assert status == errno.EPERM and len(arrived) < len(stream)
            assert deliver(waived.spawn, stream, size=size) == (0, stream)
    assert members(guard) == changes * 2
    harm = varlink("io.systemd.Unit.SetProperties", name="decoy.service", runtime=True)
    assert deliver(waived.spawn, harm) == (errno.EPERM, b"")
    assert [event["rule"] for event in waived.events()] == ["signal-protected"]


def test_other_protocols_and_a_waived_rule_pass(deliver):
    guard, waived = attach(), attach("--allow", "service-control")
    for stream in (b"GET /org/freedesktop/systemd1 HTTP/1.1\r\n\r\n", bytes(range(256)) * 8):
        assert deliver(guard.spawn, stream, size=33) == (0, stream)
    assert deliver(waived.spawn, STOP) == (0, STOP)
    assert guard.events() == waived.events() == []
