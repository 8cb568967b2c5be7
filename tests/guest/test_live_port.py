"""The live-socket rule for ports: a job does not bind where it would get an outsider's clients."""

import os
import socket
from pathlib import Path

import pytest
from harness import BINARY, USER, attach, execute, wait_for
from networks import Sink, script

pytestmark = pytest.mark.both_backends

TCP, UDP = socket.SOCK_STREAM, socket.SOCK_DGRAM
PORT, ADDRESS = socket.SO_REUSEPORT, socket.SO_REUSEADDR

# Each argument is KIND,OPTION,ADDRESS. The sockets stay open.
BIND = """
    import errno
    held = []
    for kind, option, text in (word.split(",") for word in sys.argv[1:]):
        family, address = sender.parse(text)
        held.append(socket.socket(family, int(kind)))
        held[-1].setsockopt(socket.SOL_SOCKET, int(option), 1)
        try:
            held[-1].bind(address)
            if held[-1].type == socket.SOCK_STREAM:
                held[-1].listen()
            print("bound")
        except OSError as error:
            print(errno.errorcode[error.errno])"""


def bind(start, *cases, **options):
    words = [f"{int(kind)},{option},{address}" for kind, option, address in cases]
    return script(start, BIND, *words, **options).split()


@pytest.fixture(scope="module")
def guard(module_scratch):
    execute("ip", "link", "set", "lo", "up").expect(0)
    return attach("--profile", "strict")


@pytest.mark.smoke
def test_no_bind_takes_an_outsiders_clients(guard):
    pairs = [("127.0.0.1", "127.0.0.1"), ("0.0.0.0", "0.0.0.0"), ("0.0.0.0", "127.0.0.1"),
             ("0.0.0.0", "[::]"), ("0.0.0.0", "[::ffff:127.0.0.1]"), ("[::1]", "[::1]"),
             ("[::]", "[::]"), ("[::]", "[::1]"), ("[::]", "0.0.0.0"), ("[::]", "127.0.0.1")]
    sinks, cases = [], []
    for kind, option in [(TCP, PORT), (UDP, PORT), (UDP, ADDRESS)]:
        for live, own in pairs:
            port = 7100 + len(sinks)
            sinks.append(Sink(f"{live}:{port}", kind, share=option == PORT))
            cases.append((kind, option, f"{own}:{port}"))

    assert bind(guard.execute, *cases) == ["EPERM"] * len(cases)
    events = guard.new_events()
    assert [(event["rule"], event["target"]["operation"], event["target"]["port"],
             event["target"]["listener"]["pid"]) for event in events] \
        == [("live-socket", "bind", sink.port, os.getpid()) for sink in sinks]
    assert "shared-ports" in events[-1]["because"]

    assert bind(execute, *cases) == ["bound"] * len(cases)
    for sink in sinks:
        sink.socket.close()


def test_probes_and_sharing_that_takes_nothing_pass(guard):
    with Sink("0.0.0.0:7200"), Sink("0.0.0.0:7201", share=True), \
            Sink("127.0.0.1:7202", share=True), Sink("0.0.0.0:7203", UDP), \
            Sink("0.0.0.0:5353", UDP), Sink("0.0.0.0:7204", UDP) as member:
        member.socket.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP,
                                 socket.inet_aton("239.1.2.3") + socket.inet_aton("127.0.0.1"))
        taken = [(TCP, PORT, "0.0.0.0:7200"), (TCP, ADDRESS, "127.0.0.1:7201"),
                 (UDP, PORT, "0.0.0.0:7203")]
        free = [(TCP, PORT, "127.0.0.2:7202"), (TCP, PORT, "0.0.0.0:7202"),
                (TCP, PORT, "[::1]:7201"), (UDP, ADDRESS, "0.0.0.0:7201"),
                (UDP, ADDRESS, "239.1.2.3:7203"), (UDP, ADDRESS, "0.0.0.0:5353"),
                (UDP, ADDRESS, "0.0.0.0:7204"),
                *[(kind, PORT, "0.0.0.0:7205") for kind in (TCP, UDP)] * 2]

        assert bind(guard.execute, *taken, *free) == ["EADDRINUSE"] * 3 + ["bound"] * len(free)
        # The kernel shares a port only among one user's sockets.
        assert bind(guard.execute, (TCP, PORT, "0.0.0.0:7201"), user=USER) == ["EADDRINUSE"]
    assert guard.new_events() == []


def test_the_jobs_own_sockets_on_a_port_hide_no_outsider(guard):
    many = [(UDP, ADDRESS, "127.0.0.1:7300")] * 900
    assert bind(guard.execute, *many) == ["bound"] * len(many)

    holder = guard.spawn("socat", "-u", "UDP6-RECV:7301,reuseaddr,ipv6only", "-")
    wait_for(lambda: ":1C85 " in Path("/proc/net/udp6").read_text(), "the job's socket")
    with Sink("0.0.0.0:7301", UDP):
        assert bind(guard.execute, (UDP, ADDRESS, "[::]:7301")) == ["EPERM"]
        assert bind(execute, (UDP, ADDRESS, "[::]:7301")) == ["bound"]
    assert len(guard.new_events()) == 1
    holder.kill()


def test_a_scope_waives_it_and_a_policy_shares_a_port(guard, scratch):
    case = (UDP, ADDRESS, "0.0.0.0:7206")
    waived = [BINARY, "scope", "--allow", "live-socket", "--"]
    (scratch / "policy.yaml").write_text("connect: {shared-ports: [7206]}")
    with Sink("0.0.0.0:7206", UDP):
        assert bind(lambda *argv: guard.execute(*waived, *argv), case) == ["bound"]
        assert bind(attach("--policy", scratch / "policy.yaml").execute, case) == ["bound"]
    assert [event["action"] for event in guard.new_events()] == ["waived"]
