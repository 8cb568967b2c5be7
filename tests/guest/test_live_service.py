"""The live-service rule: a job sends to its own servers, and to no others on this machine."""

import os
import re
import socket
from pathlib import Path
from subprocess import PIPE

import pytest
import sender
from harness import (
    BINARY, PYTHON, USER, Cgroup, attach, execute, guarded, liveguard, spawn, wait_for,
)
from harness.jobs import read_line
from networks import HERE, HERE6, THERE, Sink, enforce, other_machine, script, send

pytestmark = pytest.mark.both_backends


@pytest.fixture(scope="module", autouse=True)
def there(module_scratch):
    with other_machine() as namespace:
        yield namespace


def assert_refused(guard, sink, pairs, **options):
    assert send(guard.execute, *pairs, **options) == ["EPERM"] * len(pairs)
    assert sink.arrived() == b""
    events = guard.new_events()
    assert [(event["kind"], event["rule"]) for event in events] \
        == [("connect", "live-service")] * len(pairs)
    assert {event["target"]["listener"]["pid"] for event in events} == {os.getpid()}
    assert send(execute, *pairs, **options) == ["sent"] * len(pairs)
    assert sink.arrived(10) == sender.DATA * len(pairs)
    return events


@pytest.mark.smoke
def test_no_call_gets_a_byte_through(scratch):
    guard = attach(*enforce("live-service"))
    with Sink("127.0.0.1:0") as sink:
        ways = [*sender.CALLS, "fastopen", "fastopen-connect", "mptcp"]
        assert_refused(guard, sink, [(way, f"127.0.0.1:{sink.port}") for way in ways], user=USER)
    for name in (f"{scratch}/live", "@live"):
        with Sink(name) as sink:
            events = assert_refused(guard, sink, [(way, name) for way in sender.CALLS], user=USER)
        assert {event["target"]["path"] for event in events} == {name}


@pytest.mark.smoke
@pytest.mark.parametrize("bound, hosts", [
    ("0.0.0.0", ["127.0.0.1", "127.8.9.1", "0.0.0.0", HERE, "[::ffff:127.0.0.1]"]),
    ("[::]", ["[::1]", "[::]", f"[{HERE6}]", "127.0.0.1", f"[::ffff:{HERE}]"]),
    (HERE, [HERE]),
    (f"[{HERE6}]", [f"[{HERE6}]"]),
    ("[::ffff:127.0.0.1]", ["127.0.0.1"]),
])
def test_each_address_is_refused_for_another_and_open_for_the_job(bound, hosts):
    guard = attach(*enforce("live-service", "remote"))
    with Sink(f"{bound}:0") as sink:
        assert_refused(guard, sink, [("send", f"{host}:{sink.port}") for host in hosts])
    script(guard.execute, """
        for protocol in (0, socket.IPPROTO_MPTCP):
            family, address = sender.parse(sys.argv[1] + ":0")
            server = socket.socket(family, socket.SOCK_STREAM, protocol)
            server.bind(address)
            server.listen()
            for host in sys.argv[2:]:
                for way in ("send", "sendfile", "fastopen"):
                    sender.send(way, f"{host}:{server.getsockname()[1]}")
                    assert server.accept()[0].recv(9) == sender.DATA""", bound, *hosts)
    assert guard.new_events() == []


def test_a_multipath_listener_is_named():
    with Sink("127.0.0.1:0", protocol=socket.IPPROTO_MPTCP) as sink:
        assert_refused(attach(*enforce("live-service")), sink, [("send", f"127.0.0.1:{sink.port}")])


def test_a_live_redis_keeps_its_keys_and_the_jobs_own_works(scratch):
    def redis(port):
        return f"redis-server --port {port} --save '' --unixsocket {scratch}/{port} >/dev/null"

    spawn("sh", "-c", f"exec {redis(6379)}", cgroup=Cgroup(name="redis.service"), user=USER)
    wait_for(lambda: execute("redis-cli", "set", "key", "kept").stdout == "OK\n", "Redis")
    as_user = {"flags": [*enforce("live-service"), "--user", USER.name]}

    # The test's own server cannot bind, and the test goes on.
    job = guarded("sh", "-c", f"{redis(6379).replace('/6379', '/own')}; redis-cli flushall; "
                              f"redis-cli -s {scratch}/6379 flushall", **as_user).expect(1)
    assert execute("redis-cli", "get", "key").stdout == "kept\n"
    assert re.search(r"denied send to 127.0.0.1:6379 \(\d+ redis-server, redis.service\)",
                     job.stderr)
    assert "connect: {allow: [6379]}\n" in job.stderr
    assert f"connect: {{allow: [{scratch}/6379]}}\n" in job.stderr

    job = guarded("sh", "-ec", f"""
        (until redis-cli -p 6380 ping 2>/dev/null; do sleep 0.05; done) & poller=$!
        sleep 0.3; {redis(6380)} --daemonize yes --pidfile pid; wait $poller
        redis-cli -s {scratch}/6380 flushall; redis-cli -p 6380 shutdown""", **as_user).expect(0)
    assert (job.stdout, job.events) == ("PONG\nOK\n", [])

    allowing = [*enforce("live-service"), "--allow-connect", "program:redis-server"]
    guarded("redis-cli", "flushall", flags=allowing).expect(0)
    assert execute("redis-cli", "get", "key").stdout == "\n"


def test_the_port_is_not_the_jobs_for_having_been_or_being_shared():
    guard = attach(*enforce("live-service"))
    with Sink("0.0.0.0:7001", share=True) as live:
        assert script(guard.execute, """
            def server(host):
                own = socket.socket()
                own.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
                own.bind((host, 7001))
                own.listen()
                return own

            def outcome(host):
                try:
                    return sender.send("send", f"{host}:7001")
                except PermissionError:
                    return "refused"

            with server("127.0.0.2"):
                print(outcome("127.0.0.2"), outcome("127.0.0.1"))
            print(outcome("127.0.0.2"))
            with server("0.0.0.0"):
                print(outcome("127.0.0.1"))""").split() == ["5", "refused", "refused", "refused"]
        assert live.arrived() == b""
        assert send(execute, ("send", "127.0.0.2:7001")) == ["sent"] and live.arrived(10)


def test_probes_replies_and_inherited_sockets_pass(scratch):
    guard = attach(*enforce("live-service"))
    with Sink("127.0.0.1:0") as tcp, Sink(f"{scratch}/live") as unix, \
            Sink(f"{scratch}/log", socket.SOCK_DGRAM) as log, \
            Sink("127.0.0.1:0", socket.SOCK_DGRAM) as udp:
        assert send(guard.execute, ("probe", f"127.0.0.1:{tcp.port}"), ("probe", f"{scratch}/live"),
                    ("send", "127.0.0.1:9"), ("fastopen", "127.0.0.1:9"), ("udp", f"{scratch}/log"),
                    ("udp", f"127.0.0.1:{udp.port}")) \
            == ["sent", "sent", "ECONNREFUSED", "ECONNREFUSED", "sent", "sent"]
        assert (unix.arrived(), log.arrived(10), udp.arrived(10)) == (b"", b"hello", b"hello")
        with socket.create_connection(("127.0.0.1", tcp.port)) as given:
            guard.execute("echo", "output", stdout=given).expect(0)
        assert tcp.arrived(10) == b"output\n"

    web = guard.spawn(PYTHON, "-um", "http.server", "7002", stdout=PIPE)
    read_line(web.stdout)
    Path("page").write_text("served")
    assert execute("curl", "-s", f"http://{HERE}:7002/page").stdout == "served"
    assert guard.events() == []


def test_a_server_that_closes_its_listener_at_once_is_still_the_jobs():
    guard = attach(*enforce("live-service"))
    assert script(guard.execute, """
        server = socket.create_server(("127.0.0.1", 0))
        client = socket.create_connection(server.getsockname())
        accepted = server.accept()[0]
        server.close()
        client.send(b"late")
        print(accepted.recv(9).decode())""") == "late"
    assert guard.events() == []


@pytest.mark.parametrize("address", ["127.0.0.1:7003", "@early"])
def test_a_server_that_joined_the_job_later_is_its_own(address):
    server = spawn(PYTHON, "-Sc", f"""if True:
        import socket, sys
        server = socket.socket({int(sender.parse(address)[0])})
        server.bind({sender.parse(address)[1]!r})
        server.listen()
        print(flush=True)
        sys.stdin.read()""", stdin=PIPE, stdout=PIPE)
    read_line(server.stdout)
    guard, neighbour = attach(*enforce("live-service")), attach(*enforce("live-service"))
    assert send(guard.execute, ("send", address)) == ["EPERM"]
    guard.cgroup.add(server.pid)
    assert send(guard.execute, ("send", address)) == ["sent"]
    assert send(neighbour.execute, ("send", address)) == ["EPERM"]
    server.communicate()


def test_namespaces_of_the_job_hold_its_own_servers_and_do_not_hide_the_live(there):
    guard = attach(*enforce("live-service", "remote"))
    enter = ["nsenter", f"--net=/run/netns/{there}"]
    web = guard.spawn(*enter, PYTHON, "-um", "http.server", "7004", stdout=PIPE)
    read_line(web.stdout)
    assert send(guard.execute, ("send", f"{THERE}:7004")) == ["sent"]
    assert send(guard.execute, ("send", "127.0.0.1:7004"), before=enter) == ["sent"]
    with Sink("0.0.0.0:80") as live:
        assert_refused(guard, live, [("send", f"{HERE}:80")], before=enter)


def test_each_kind_of_entry_allows_only_what_it_names(scratch):
    Path("real").mkdir()
    Path("link").symlink_to("real")
    names = ["127.0.0.1:7010", "127.0.0.1:7011", "127.0.0.2:7011", f"{scratch}/real/a",
             f"{scratch}/link/b", "@name"]
    sinks = [Sink(name) for name in names]
    for entry, opened in [
        ("7010", [0]), ("localhost:7011", [1]), ("127.0.0.2", [2]), ("127.0.0.0/30:7011", [1, 2]),
        ("./link/a", [3]), (f"{scratch}/real/b", [4]), ("real/", [3, 4]), ("@name", [5]),
        (f"{scratch}/*/a", [3]), (f"program:{Path(PYTHON).resolve().name}", range(6)),
        ("program:other", []), (f"{scratch}/rea", []),
    ]:
        outcomes = send(attach(*enforce("live-service"), "--allow-connect", entry, cwd=".").execute,
                        *[("send", name) for name in names])
        assert outcomes == ["sent" if i in opened else "EPERM" for i in range(6)], entry
        assert [i for i, sink in enumerate(sinks) if sink.arrived()] == list(opened), entry
    for sink in sinks:
        sink.socket.close()


@pytest.mark.parametrize("name", ["127.0.0.1:7012", "./odd [name]*", "@odd: name"])
def test_the_line_that_a_denial_gives_allows_it(name):
    with Sink(name) as sink:
        guard = attach(*enforce("live-service"))
        assert send(guard.execute, ("send", name)) == ["EPERM"]
        line = guard.events()[0]["because"].split("yaml:  ")[1]
        Path("policy.yaml").write_text(f"enforce: live-service\n{line}\n")
        assert send(attach("--policy", "policy.yaml", cwd=".").execute, ("send", name)) == ["sent"]
        assert sink.arrived(10) == sender.DATA


@pytest.mark.smoke
def test_audit_and_waivers_report_a_connection_once_and_the_default_not_at_all():
    chatty = """
        client = socket.create_connection(("127.0.0.1", 7013))
        for _ in range(5):
            client.send(b".")"""
    rule = enforce("live-service")
    audit, guard, default = attach(*rule, "--audit"), attach(*rule), attach()
    with Sink("127.0.0.1:7013") as sink:
        script(audit.execute, chatty)
        script(lambda *argv: guard.execute(BINARY, "scope", "--allow", "live-service", "--", *argv),
               chatty)
        script(default.execute, chatty)
        assert sink.arrived(10) == b"." * 15
    assert [[event["action"] for event in each.events()] for each in (audit, guard, default)] \
        == [["audited"], ["waived"], []]


def test_a_connection_loses_its_waiver_with_the_scope():
    guard = attach(*enforce("live-service"))
    with Sink("127.0.0.1:7018") as sink:
        guard.execute("bash", "-c", f"""exec 3>/dev/tcp/127.0.0.1/7018
            {BINARY} scope --allow live-service -- echo waived >&3; echo late >&3""").expect(1)
        assert sink.arrived(10) == b"waived\n"
    assert [event["action"] for event in guard.events()] == ["waived", "denied"]


def test_an_outer_jobs_server_is_live_to_an_inner_one():
    outer = attach(*enforce("live-service"))
    inner = attach(*enforce("live-service"), cgroup=Cgroup(outer.cgroup))
    web = Cgroup(outer.cgroup).spawn(PYTHON, "-um", "http.server", "7014", stdout=PIPE)
    read_line(web.stdout)
    assert send(inner.execute, ("send", "127.0.0.1:7014")) == ["EPERM"]
    assert send(Cgroup(outer.cgroup).execute, ("send", "127.0.0.1:7014")) == ["sent"]
    assert (len(inner.events()), outer.events()) == (1, [])


def test_a_protected_process_in_the_job_is_not_judged():
    guard = attach(*enforce("live-service"))
    with Sink("127.0.0.1:7015") as sink:
        runner = guard.spawn("bash", "-c", "echo; read; echo own >/dev/tcp/127.0.0.1/7015; "
                             "(echo child >/dev/tcp/127.0.0.1/7015); true", stdin=PIPE, stdout=PIPE)
        read_line(runner.stdout)
        liveguard("protect", guard.name, "--pid", runner.pid).expect(0)
        runner.communicate("\n")
        assert sink.arrived(10) == b"own\n"


MANY = """
    import resource
    resource.setrlimit(resource.RLIMIT_NOFILE, (100000, 100000))

    def refused(client):
        try:
            client.send(b"x")
        except PermissionError:
            return True
"""


@pytest.mark.slow
def test_ten_thousand_connections_and_a_thousand_listeners():
    guard = attach(*enforce("live-service"))
    with Sink("127.0.0.1:7016") as live:
        assert script(guard.execute, MANY + """
    servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(1000)]
    own = [socket.create_connection(server.getsockname()) for server in servers * 10]
    others = [socket.create_connection(("127.0.0.1", 7016)) for _ in range(1000)]
    for _ in range(2):
        print(sum(map(bool, map(refused, own))), sum(map(bool, map(refused, others))))
        """, timeout=280).split() == ["0", "1000"] * 2
        assert live.arrived() == b""


@pytest.mark.slow
def test_a_full_table_refuses_to_connect_and_has_room_again():
    guard = attach(*enforce("live-service"))
    with Sink("127.0.0.1:7017") as live:
        assert script(guard.execute, MANY + """
    held = []
    while not held or held[-1].connect_ex(("127.0.0.1", 9)) != 105:
        held.append(socket.socket())
    print(len(held) - 1, socket.socket().connect_ex(("127.0.0.1", 7017)))
    own = socket.create_server(("127.0.0.1", 0))
    print(refused(socket.create_connection(own.getsockname())))
    held.clear()
    print(refused(socket.create_connection(("127.0.0.1", 7017))))
        """, timeout=280).split() == ["32768", "105", "None", "True"]
        assert live.arrived() == b""
    assert "can watch 32768 open connections" in guard.events()[0]["because"]
