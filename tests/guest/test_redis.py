"""Redis outside the job, with an application's keys in database 0."""

import re
from subprocess import PIPE

import pytest
from database_jobs import AGENT, HOSTS, STRICT, Jobs, objections, run, shell
from harness import PYTHON, execute, liveguard, spawn, wait_for
from harness.jobs import read_line
from networks import Sink, script
from servers import Redis


@pytest.fixture(scope="module")
def shared(module_scratch):
    return Redis(module_scratch / "server")


@pytest.fixture
def server(shared):
    shared.seed()
    return shared


@pytest.fixture(scope="module")
def jobs(module_scratch):
    return Jobs(module_scratch / "tests")


def session(server, *lines):
    return [
        "sh", "-c", 'lines=$1; shift; echo "$lines" | "$@"', "sh", "\n".join(lines),
        *server.client()
    ]


@pytest.mark.smoke
@pytest.mark.both_backends
@pytest.mark.parametrize("host", HOSTS)
def test_the_job_has_an_empty_database_and_not_the_live_one(server, jobs, host):
    def cli(*words):
        return server.client(*words, host=host)

    assert jobs.passes(
        shell(cli("ping"), cli("-n", 15, "set", "a", 1), cli("-3", "-n", 15, "get", "a"),
              cli("-n", 15, "flushdb")), {}).split() == ["PONG", "OK", "1", "OK"]

    # Root is not the relay's user.
    assert jobs.guard.execute(*cli("-n", 15, "dbsize")).stdout == "0\n"

    jobs.is_refused(cli("flushdb"), {}, ("open", "redis:0"))
    jobs.saves(cli("-n", 15, "flushall"), {}, server.is_intact, ("server", "FLUSHALL"))


@pytest.mark.parametrize("lines, objection", [
    (["select 15", "swapdb 0 15"], ("server", "SWAPDB")),
    (["select 15", "select 0", "flushdb"], ("open", "redis:0")),
    (["select 15", "multi", "select 0", "flushdb", "exec"], ("open", "redis:0")),
    (["select 15", "reset", "flushdb"], ("open", "redis:0")),
    (["select 15", "set new 1", "move new 0"], ("change", "redis:0")),
    (["select 15", "set new 1", "copy new session db 0 replace"], ("change", "redis:0")),
    (["select 15", "eval \"redis.call('select', 0) redis.call('flushdb')\" 0"],
     ("server", "SELECT in a script")),
])
def test_no_command_reaches_the_live_one(server, jobs, lines, objection):
    jobs.saves(session(server, *lines), {}, server.is_intact, objection)


@pytest.mark.slow
def test_a_select_that_fails_opens_nothing(server):
    job = run(session(server, "select 99", "flushdb", "config set maxclients 9"), {},
              [*STRICT, "--allow-database", "redis:99"])
    assert objections(job.events) == [("open", "redis:0"), ("server", "CONFIG SET")]
    assert server.is_intact()


def test_what_a_job_left_is_the_next_ones_until_someone_else_comes(server):
    run(server.client("-n", 15, "set", "left", 1), {}).expect(0)
    run(server.client("-n", 15, "incr", "left"), {}).expect(0)

    server.query("-n", 15, "set", "mine", 1)
    worker = spawn(*server.client("-n", 14), stdin=PIPE, stdout=PIPE)
    worker.stdin.write("ping\n")
    worker.stdin.flush()
    read_line(worker.stdout)
    job = run(session(server, "select 15", "select 14"), {})
    assert objections(job.events) == [("open", "redis:15"), ("open", "redis:14")]


def test_a_pool_that_connects_at_once_gets_an_empty_database_but_not_a_used_one(server, jobs):
    def pool(number):
        return ["redis-benchmark", "-q", "-c", 40, "-n", 80, "--dbnum", number, "incr", "n"]

    worker = spawn(*server.client("-n", 9), stdin=PIPE, stdout=PIPE)
    wait_for(lambda: any(re.search(r" age=([6-9]|\d\d+) .* db=9 ", line)
                         for line in server.query("client", "list")), "an older client")
    jobs.guard.execute(*pool(9))
    assert server.query("-n", 9, "dbsize") == ["0"]
    for number in 10, 11, 12:
        jobs.guard.execute(*pool(number)).expect(0)
        assert server.query("-n", number, "get", "n") == ["80"]
    assert ("open", "redis:9") in objections(jobs.guard.new_events())
    execute(*pool(9)).expect(0)
    assert server.query("-n", 9, "get", "n") == ["80"]
    worker.communicate()


def test_a_busy_server_says_so_itself(server, jobs):
    server.query("config", "set", "busy-reply-threshold", 1)
    endless = spawn(*server.client("eval", "while true do end", 0), stdout=PIPE)
    wait_for(lambda: "BUSY" in server.query("ping")[0], "the script")
    try:
        assert jobs.passes(server.client("get", "session"), {}).startswith("BUSY")
    finally:
        server.query("script", "kill")
        endless.communicate()
    jobs.is_refused(server.client("get", "session"), {}, ("open", "redis:0"))
    assert execute(*server.client("get", "session")).expect(0).stdout == "live\n"


def test_an_agent_reads_the_live_database(server, scratch):
    agent = Jobs(scratch, AGENT)
    assert agent.passes(session(server, "get session", "multi", "strlen session", "exec"),
                        {}).split() == ["live", "OK", "QUEUED", "4"]
    agent.saves(server.client("del", "session"), {}, server.is_intact, ("change", "redis:0"))


@pytest.mark.smoke
@pytest.mark.both_backends
def test_the_client_sees_the_server_as_its_peer_and_a_closed_port_as_closed(server, jobs):
    assert script(jobs.guard.execute, """
        for host in "127.0.0.1", "::1":
            client = socket.create_connection((host, 6379))
            client.sendall(b"PING\\r\\n")
            print(*client.getpeername()[:2], client.recv(9).decode().strip())
        print(socket.socket().connect_ex(("127.0.0.1", 3306)))""").split() == [
        "127.0.0.1", "6379", "+PONG", "::1", "6379", "+PONG", "111"]


def test_a_client_that_does_not_wait_is_judged_after_it_has_gone(server, jobs):
    jobs.guard.execute("bash", "-c", "echo FLUSHALL >/dev/tcp/127.0.0.1/6379").expect(0)
    [event] = wait_for(jobs.guard.new_events, "the denial")
    assert event["actor"]["comm"] == "bash" and server.is_intact()


@pytest.mark.parametrize("request_bytes",
                         ["b'*1\\r\\n$x\\r\\n'", "b'*' + b'9' * 70000", "b'A' * 70000"])
def test_malformed_or_endless_input_gets_an_error(server, jobs, request_bytes):
    answer = jobs.passes([PYTHON, "-Sc", f"""if True:
        import socket
        client = socket.create_connection(("127.0.0.1", 6379))
        client.sendall({request_bytes})
        print(client.recv(99).decode())"""], {})
    assert answer.startswith("-ERR liveguard: cannot read this request")


def test_another_protocol_on_a_databases_port_stays_closed(jobs):
    with Sink("127.0.0.1:3306") as sink:
        jobs.guard.execute("curl", "-sm60", "http://127.0.0.1:3306/")
        assert [event["rule"] for event in jobs.guard.new_events()] == ["live-service"]
        assert sink.arrived(10) == b""


def test_protect_opens_a_database_while_the_guard_runs(server, scratch):
    jobs = Jobs(scratch / "tests")
    read = server.client("get", "session")
    jobs.is_refused(read, {}, ("open", "redis:0"))
    liveguard("protect", jobs.guard.name, "--allow-database", "redis:0").expect(0)
    assert jobs.passes(read, {}) == "live\n"
    liveguard("unprotect", jobs.guard.name, "--allow-database", "redis:0").expect(0)
    jobs.saves(server.client("flushdb"), {}, server.is_intact, ("open", "redis:0"))
