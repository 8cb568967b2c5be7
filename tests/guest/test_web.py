"""Who may reach the web, and how hosts are told apart. The other machine is a network namespace."""

import os
import signal
import socket
from pathlib import Path

import pytest
from harness import BINARY, USER, Cgroup, attach, execute, guarded, is_running, liveguard, wait_for
from harness.jobs import Shell
from networks import HERE, THERE, THERE6, Sink, ip, other_machine, script, send
from web_mocks import Site, host_names, server_tls

pytestmark = pytest.mark.both_backends

STRICT, AGENT = ["--profile", "strict"], ["--profile", "agent"]
MOVED, NOBODY = "192.0.2.3", "192.0.2.99"
# curl is no fetcher when it changes something.
DELETE = "curl -sk -X DELETE"


@pytest.fixture(scope="module")
def there(module_scratch):
    with other_machine() as namespace, host_names(
            f"{THERE} prod.test registry.test eu.registry.test proxy.test", f"{THERE6} six.test"):
        ip(f"address add {MOVED}/24 dev eth0", namespace=namespace)
        yield namespace


@pytest.fixture(scope="module")
def tls(module_scratch):
    return server_tls(module_scratch)


@pytest.fixture
def http(there):
    with Site("[::]:80", there) as site:
        yield site


@pytest.fixture
def https(there, tls):
    with Site("[::]:443", there, tls) as site:
        yield site


@pytest.fixture(scope="module")
def strict(there):
    return attach(*STRICT)


def shell(start, line, **options):
    return start("sh", "-c", line, user=USER, **options)


def hosts_denied(guard, count):
    """The relay has logged a request before it answers."""
    events = guard.new_events()
    assert [event["rule"] for event in events] == ["remote"] * count
    return [event["allow"]["value"] for event in events]


def stand_in(name, line):
    Path(name).write_text(f"#!/bin/sh\n{line}\n")
    Path(name).chmod(0o755)
    return Path(name).absolute()


@pytest.mark.smoke
def test_a_request_to_production_is_refused_with_its_host_and_test(http, https):
    line = f"{DELETE} https://Prod.Test/a; {DELETE} -i 'http://six.test/b?token=hush'; true"
    job = guarded("sh", "-c", line, flags=STRICT, user=USER,
                  env={"PYTEST_CURRENT_TEST": "test_it (call)"}).expect(122)
    assert https.taken() == http.taken() == []
    assert f"denied send to prod.test:443 at {THERE}:443\n" in job.stderr
    assert "connect: {allow: [prod.test:443]}" in job.stderr and "in test_it" in job.stderr
    assert job.stdout.startswith("HTTP/1.1 403 liveguard: denied request to six.test:80")
    assert "Mock the call" in job.stdout and "hush" not in job.stdout + job.stderr
    assert [event["target"]["host"] for event in job.events] == ["prod.test", "six.test"]

    shell(execute, line).expect(0)
    assert len(https.taken()) == len(http.taken()) == 1


def test_two_names_on_one_address_are_told_apart(http, https):
    guard = attach(*STRICT, "--offline", "--allow-connect=Registry.test:443",
                   "--allow-connect=*.registry.test")
    line = ("for name in prod.test registry.test eu.registry.test; do "
            "curl -sk https://$name/ http://$name/; done; true")
    shell(guard.execute, line).expect(0)
    assert https.taken() == ["GET registry.test /", "GET eu.registry.test /"]
    assert http.taken() == ["GET eu.registry.test /"]
    assert hosts_denied(guard, 3) == ["prod.test:443", "prod.test:80", "registry.test:80"]
    shell(execute, line)
    assert len(https.taken()) == len(http.taken()) == 3


def test_a_name_need_not_resolve_at_the_start_and_may_move(there, https):
    guard = attach(*STRICT, "--allow-connect=late.test")
    with Sink("[::]:7000", namespace=there) as sink:
        for address in THERE, MOVED:
            with host_names(f"{address} late.test"):
                shell(guard.execute, f"{DELETE} https://late.test/").expect(0)
                guard.execute("bash", "-c", "echo no name >/dev/tcp/late.test/7000").expect(0)
                assert sink.arrived(30) == b"no name\n"
    assert (len(https.taken()), guard.events()) == (2, [])


@pytest.mark.parametrize("pause", [0, 0.4])
def test_an_allowed_name_is_reached_although_its_first_address_is_dead(there, https, pause):
    guard = attach(*STRICT, "--allow-connect=registry.test:443")
    assert script(guard.execute, f"""
        import ssl, time
        context = ssl._create_unverified_context()
        client = socket.create_connection(("2001:db9::1", 443))
        time.sleep({pause})
        client = context.wrap_socket(client, server_hostname="registry.test")
        client.sendall(b"GET / HTTP/1.1\\r\\nHost: a\\r\\n\\r\\n")
        print(client.recv(12).decode())""") == "HTTP/1.1 200"
    assert https.taken() == ["GET a /"]


def test_a_request_with_no_name_is_judged_by_its_address(strict, http, https):
    line = f"{DELETE} https://{THERE}/ http://{THERE}/; true"
    shell(strict.execute, line)
    assert https.taken() == http.taken() == []
    assert hosts_denied(strict, 2) == [f"{THERE}:443", f"{THERE}:80"]
    shell(execute, line)
    assert len(https.taken()) == len(http.taken()) == 1
    for entry in THERE, "registry.test":
        shell(attach(*STRICT, "--allow-connect", entry).execute, line)
        assert len(https.taken()) == len(http.taken()) == 1


def test_a_probe_learns_the_truth_and_is_no_denial(there, strict):
    guard = attach(*STRICT, "--allow-connect=registry.test:5000")
    probes = [("probe", f"{THERE}:5000"), ("probe", f"{THERE}:80"), ("probe", f"{NOBODY}:80")]
    assert send(guard.execute, *probes) == ["ECONNREFUSED", "ECONNREFUSED", "EHOSTUNREACH"]
    assert guard.events() == []


def test_quic_is_refused_without_an_event(there, strict):
    with Sink("[::]:443", socket.SOCK_DGRAM, there) as sink:
        assert send(strict.execute, ("udp", f"{THERE}:443")) == ["EPERM"]
        assert (sink.arrived(), strict.new_events()) == (b"", [])
        assert send(execute, ("udp", f"{THERE}:443")) == ["sent"] and sink.arrived(10)


@pytest.mark.parametrize("is_local", [False, True])
def test_through_a_proxy_each_request_is_judged_by_its_host(there, is_local):
    with Site("[::]:7128", None if is_local else there) as proxy:
        url = f"http://me:s@cret@{HERE if is_local else 'proxy.test'}:7128"
        line = f"""
            export http_proxy=${{https_proxy#*@*@}} https_proxy=${{https_proxy#*@*@}}
            {DELETE} http://registry.test/ http://prod.test/ https://prod.test/ https://{MOVED}/
            curl -s http://mirror.test/"""
        job = guarded("sh", "-c", line, user=USER, env={"https_proxy": url},
                      flags=[*STRICT, "--allow-connect=registry.test:80"]).expect(122)
        assert proxy.taken() == ["DELETE registry.test http://registry.test/",
                                 "GET mirror.test http://mirror.test/"]
        shell(execute, line, env={"https_proxy": url})
        assert {"DELETE prod.test http://prod.test/", "CONNECT prod.test:443 prod.test:443",
                f"CONNECT {MOVED}:443 {MOVED}:443"} < set(proxy.taken())
    assert [(event["rule"], event["allow"]["value"]) for event in job.events] == [
        ("remote", "prod.test:80"), ("remote", "prod.test:443"), ("remote", f"{MOVED}:443")]
    assert "prod.test:443 through " in job.stderr and "cret" not in job.stderr


def test_a_large_body_passes_whole_or_gets_its_403(http):
    Path("body").write_bytes(os.urandom(3 << 20))
    guard = attach(*STRICT, "--allow-connect=registry.test:80")
    post = "curl -s -H Expect: --data-binary @body"
    shell(guard.execute, f"{post} registry.test | cmp - body").expect(0)
    assert "denied request to prod.test:80" in shell(guard.execute, f"{post} prod.test").stdout
    assert http.taken() == ["POST registry.test /"]
    shell(execute, f"{post} prod.test | cmp - body").expect(0)


@pytest.mark.smoke
def test_an_install_hands_its_right_on_and_a_test_does_not(strict, http):
    npm = stand_in("npm", 'eval "$STEP"; true')
    stand_in("pytest", f"{DELETE} prod.test/test")
    for command, step, arrives in [
        (f"{npm} install", f"{DELETE} prod.test/script", True),
        (f"{npm} --prefix install ci", f"sh -c '{DELETE} prod.test/deeper'", True),
        (f"{npm} install", "./pytest", False),
        (f"{npm} test", f"{DELETE} prod.test/test", False),
        (f"{npm} run build", f"{DELETE} prod.test/build", False),
        (f"{npm} test", "curl -s prod.test/download", True),
        (f"{npm} install; {DELETE} prod.test/after", "true", False),
    ]:
        shell(strict.execute, command, env={"STEP": step})
        assert len(http.taken()) == arrives, (command, step)
        hosts_denied(strict, not arrives)
        if not arrives:
            shell(execute, command, env={"STEP": step})
            assert len(http.taken()) == 1, (command, step)


def test_a_policy_adds_fetchers_or_opens_the_web(there, http):
    tool = stand_in("get-models", f"{DELETE} prod.test")
    for policy, arrives in [("{}", False), ("{fetchers: {program: get-models}}", True),
                            ("{fetchers: {program: get-models, children: false}}", False),
                            ("{remote-ports: [22, 80, 443]}", True)]:
        Path("policy.yaml").write_text(f"connect: {policy}")
        shell(attach("--policy", Path("policy.yaml").absolute()).execute, tool)
        assert len(http.taken()) == arrives, policy
    shell(execute, tool)
    assert http.taken() == ["DELETE prod.test /"]


def test_an_inner_guards_fetcher_is_none_to_the_outer(strict, http):
    tool = stand_in("get-models", f"{DELETE} prod.test")
    Path("policy.yaml").write_text("connect: {fetchers: {program: get-models}}")
    inner = attach("--policy", Path("policy.yaml").absolute(), cgroup=Cgroup(strict.cgroup))
    shell(inner.execute, f"{tool}; curl -s registry.test")
    assert http.taken() == ["GET registry.test /"]
    assert (hosts_denied(strict, 1), inner.events()) == (["prod.test:80"], [])
    shell(execute, tool)
    assert http.taken() == ["DELETE prod.test /"]


@pytest.mark.smoke
def test_an_agent_browses_and_looks_but_its_tests_are_held(http):
    guard = attach(*AGENT)
    with Site("127.0.0.1:3000") as live:
        acts = f"{DELETE} prod.test; curl -s -H 'Upgrade: h2c' -H 'Connection: upgrade' " \
               "127.0.0.1:3000/a --next -I 127.0.0.1:3000/b --next -X DELETE 127.0.0.1:3000/c"
        assert "denied DELETE to 127.0.0.1:3000" in shell(guard.execute, acts).stdout
        assert http.taken() == ["DELETE prod.test /"]
        assert live.taken() == ["GET 127.0.0.1:3000 /a", "HEAD 127.0.0.1:3000 /b"]
        assert [(event["rule"], event["target"]["method"]) for event in guard.new_events()] \
            == [("live-service", "DELETE")]

        shell(guard.execute, stand_in("pytest", acts))
        assert http.taken() == live.taken() == []
        assert {event["rule"] for event in guard.new_events()} == {"remote", "live-service"}
        shell(execute, acts)
        assert len(live.taken()) == 3


def test_an_audit_or_a_waiver_lets_it_pass_and_names_the_host(http):
    twice = f"{DELETE} prod.test/a prod.test/b"
    for flags, line, action in [(["--audit"], twice, "audited"),
                                ([], f"{BINARY} scope --allow remote -- {twice}", "waived")]:
        job = guarded("sh", "-c", line, flags=[*STRICT, *flags], user=USER).expect(0)
        assert len(http.taken()) == 2
        assert [(event["action"], event["target"]["host"]) for event in job.events] \
            == [(action, "prod.test")]


def test_nothing_passes_while_the_relay_is_dead(http):
    job = Shell(flags=[*STRICT, "--allow-connect=*.registry.test"], user=USER)
    worker = wait_for(lambda: job.worker("lg-relay-data"), "the relay's worker")
    os.kill(job.child_named("liveguard-relay"), signal.SIGKILL)
    wait_for(lambda: not is_running(worker), "its end")
    assert job.ask(f"{DELETE} prod.test; echo $?") != "0"
    assert job.ask("curl -s registry.test; echo") == "served"
    assert http.taken() == ["GET registry.test /"]
    shell(execute, f"{DELETE} prod.test").expect(0)
    assert http.taken() == ["DELETE prod.test /"]


def test_protect_opens_a_host_or_a_socket_and_unprotect_closes_it(http, scratch):
    guard = attach(*STRICT)
    with Sink(f"{scratch}/app.sock") as sink:
        for verb, is_open in ("protect", True), ("unprotect", False), ("protect", True):
            liveguard(verb, guard.name, "--allow-connect=*.registry.test",
                      "--allow-connect", "./app.sock").expect(0)
            shell(guard.execute, f"{DELETE} eu.registry.test prod.test")
            assert http.taken() == ["DELETE eu.registry.test /"] * is_open
            assert send(guard.execute, ("send", f"{scratch}/app.sock")) \
                == ["sent" if is_open else "EPERM"]
            assert bool(sink.arrived(10 * is_open)) == is_open
    shell(execute, f"{DELETE} prod.test")
    assert http.taken() == ["DELETE prod.test /"]
