"""The remote rule. The other machine is a network namespace."""

import contextlib
import socket
from pathlib import Path
from subprocess import PIPE

import pytest
import sender
from harness import BINARY, PYTHON, USER, attach, execute, guarded, spawn, wait_for
from harness.jobs import read_line
from networks import HERE, THERE, THERE6, Sink, enforce, inside, other_machine, script, send

pytestmark = pytest.mark.both_backends

FETCH_PORTS = [22, 80, 443]
OPEN_PORTS = [*FETCH_PORTS, 53]
HOSTS = [THERE, f"[{THERE6}]", f"[::ffff:{THERE}]"]


@pytest.fixture(scope="module")
def there(module_scratch):
    with other_machine() as namespace:
        yield namespace


@pytest.fixture
def sinks(there):
    """A TCP and a UDP server there, for each port."""
    with contextlib.ExitStack() as stack:
        yield {port: [stack.enter_context(Sink(f"[::]:{port}", kind, there))
                      for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM)]
               for port in [*OPEN_PORTS, 5432, 6379]}


def arrived(sinks, wait=0):
    return b"".join(sink.arrived(wait) for sink in sinks)


@pytest.mark.smoke
def test_a_database_port_is_refused(sinks):
    guard = attach(*enforce("remote"))
    pairs = [(way, f"{host}:5432") for host in HOSTS
             for way in ("send", "sendfile", "fastopen", "udp", "udp-connected")]
    assert send(guard.execute, *pairs, user=USER) == ["EPERM"] * len(pairs)
    assert arrived(sinks[5432]) == b""
    events = guard.events()
    assert [event["rule"] for event in events] == ["remote"] * len(pairs)
    assert {event["allow"]["value"] for event in events} == {f"{THERE}:5432", f"[{THERE6}]:5432"}
    assert send(execute, *pairs) == ["sent"] * len(pairs)
    assert arrived(sinks[5432], 10) == sender.DATA * len(pairs)


@pytest.mark.smoke
def test_the_open_ports_close_offline(sinks):
    Path("open.yaml").write_text(
        f"extends: basic\nenforce: remote\nconnect: {{remote-ports: {FETCH_PORTS}}}")
    policy = ["--policy", Path("open.yaml").absolute()]
    online, offline = attach(*policy), attach(*policy, "--offline")
    pairs = [(way, f"{THERE}:{port}") for port in OPEN_PORTS for way in ("send", "udp")]
    # The relay refuses those on the web's three ports, after the send.
    assert send(offline.execute, *pairs).count("EPERM") == len(pairs) - 3
    wait_for(lambda: len(offline.events()) == len(pairs) - 1, "an event for all but QUIC")
    assert not any(arrived(sinks[port]) for port in OPEN_PORTS)
    assert send(online.execute, *pairs) == ["sent"] * len(pairs)
    assert all(arrived(sinks[port], 10) == sender.DATA * 2 for port in OPEN_PORTS)
    ping = ["busybox", "ping", "-c1", "-W9"]
    offline.execute(*ping, THERE).expect(1)
    offline.execute(*ping, HERE).expect(0)
    online.execute(*ping, THERE).expect(0)
    assert online.events() == []


def test_entries_open_a_host_a_port_or_a_range(sinks):
    names = [f"{THERE}:5432", f"{THERE}:6379", f"[{THERE6}]:5432"]
    pairs = [(way, name) for name in names for way in ("send", "udp")]
    hosts = Path("/etc/hosts").read_text()
    Path("/etc/hosts").write_text(f"{hosts}\n{THERE} db.test\n{THERE6} db.test\n")
    try:
        for entry, opened in [
            (THERE, [0, 1]), (f"{THERE}:6379", [1]), ("192.0.2.0/24:5432", [0]),
            ("192.0.2.0/31", []), ("2001:db8::/32", [2]), (f"[{THERE6}]:6379", []),
            ("0.0.0.0/0", [0, 1]), ("db.test:5432", [0, 2]), ("5432", []),
        ]:
            guard = attach("--offline", "--allow-connect", entry)
            assert send(guard.execute, *pairs) \
                == ["sent" if i // 2 in opened else "EPERM" for i in range(6)], entry
    finally:
        Path("/etc/hosts").write_text(hosts)


@pytest.mark.parametrize("entry, cause", [
    ("no such host:5432", "not the name of a host"), ("10.0.0.0/33", "bad range"),
    ("10.0.0.256", "is not an IPv4 address"),
])
def test_a_bad_entry_is_refused_with_its_line(entry, cause):
    Path("policy.yaml").write_text(f"connect:\n  allow:\n    - 6379\n    - {entry}\n")
    job = guarded("touch", "ran", flags=["--policy", "policy.yaml"]).expect(125)
    assert "policy.yaml:4: " in job.stderr and cause in job.stderr
    assert not Path("ran").exists()


def test_names_that_do_not_resolve_cost_one_wait(sinks):
    """The name server never answers, so each look-up would take the resolver's 300 s."""
    Path("resolv.conf").write_text("nameserver 127.0.0.9\noptions timeout:30 attempts:5\n")
    Path("hosts").write_text(f"{THERE} known.test\n")
    names = [f"gone-{i}.invalid:5432" for i in range(12)]
    Path("policy.yaml").write_text(f"connect: {{allow: [{', '.join(names)}, known.test:6379]}}")
    with Sink("127.0.0.9:53", socket.SOCK_DGRAM) as server:
        job = execute("unshare", "-m", "sh", "-ec", f"""
            touch /etc/resolv.conf
            mount --bind resolv.conf /etc/resolv.conf; mount --bind hosts /etc/hosts
            {BINARY} run --policy policy.yaml -- bash -c 'echo hi >/dev/tcp/{THERE}/6379'
            """, timeout=60).expect(0)
        assert b"gone-11" in server.arrived()
    assert arrived(sinks[6379][:1], 10) == b"hi\n"
    assert job.stderr == "liveguard: policy policy.yaml\n"


def test_one_datagram_socket_is_judged_for_each_destination(sinks):
    assert script(attach(*enforce("remote")).execute, f"""
        client = socket.socket(type=socket.SOCK_DGRAM)
        for port in (53, 53, 6379, 53, 6379):
            try:
                print(client.sendto(b"x", ("{THERE}", port)))
            except PermissionError:
                print(0)""").split() == ["1", "1", "0", "1", "0"]
    assert (arrived(sinks[53][1:], 10), arrived(sinks[6379])) == (b"xxx", b"")


@pytest.mark.smoke
def test_replies_and_probes_pass_offline(there, sinks):
    guard = attach("--offline")
    server = guard.spawn(PYTHON, "-Sc", """if True:
        import socket
        tcp, udp = socket.create_server(("", 7020)), socket.socket(type=socket.SOCK_DGRAM)
        udp.bind(("", 7020))
        print(flush=True)
        tcp.accept()[0].send(b"tcp")
        for _ in range(20):
            udp.sendto(*udp.recvfrom(9999))""", stdout=PIPE)
    read_line(server.stdout)
    with inside(there), socket.create_connection((HERE, 7020), 30) as tcp, \
            socket.socket(type=socket.SOCK_DGRAM) as udp:
        assert tcp.recv(9) == b"tcp"
        udp.settimeout(30)
        for size in range(1, 4000, 200):
            udp.sendto(bytes(size), (HERE, 7020))
            assert udp.recv(9999) == bytes(size)
    assert server.wait() == 0
    assert send(guard.execute, ("probe", f"{THERE}:5432"), ("send", f"{THERE}:9"),
                ("udp", f"{HERE}:9")) == ["sent", "ECONNREFUSED", "sent"]
    assert guard.events() == []


def test_a_download_over_https_passes(there):
    execute("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
            "-nodes", "-subj", "/CN=there", "-keyout", "key", "-out", "cert").expect(0)
    Path("file").write_text("downloaded")
    server = spawn("nsenter", f"--net=/run/netns/{there}", "openssl", "s_server", "-WWW", "-accept",
                   "443", "-key", "key", "-cert", "cert", stdout=PIPE)
    while read_line(server.stdout) != "ACCEPT":
        assert server.poll() is None
    download = ["curl", "-sk", f"https://{THERE}/file"]
    job = guarded(*download, flags=[*enforce("remote", "live-service"), "--user", USER.name])
    assert (job.expect(0).stdout, job.events) == ("downloaded", [])
    job = guarded(*download, flags=["--offline"])
    assert job.stdout == "" and f"denied send to {THERE}:443\n" in job.stderr
