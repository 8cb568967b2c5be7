"""One PostgreSQL server outside the job, with a development database beside the tests' own."""

import re
import shlex
from pathlib import Path

import pytest
from harness import NODE_MODULES, PYTHON, USER, attach, execute, guarded
from networks import THERE, enforce, other_machine, script
from postgres import PROGRAMS, Postgres

DATA = Path(__file__).parent / "data/databases"
LIVE = "app_development"
REFUSED = "Operation not permitted|EPERM"
STRICT = ["--profile", "strict"]
TCP = "127.0.0.1"

pytestmark = pytest.mark.time_limit(600)
both_ways = pytest.mark.parametrize("host", [None, TCP], ids=["socket", "tcp"])


def psql(database, *statements):
    return [PROGRAMS / "psql", "-Xq", "-vON_ERROR_STOP=1",
            *(f"--command={statement}" for statement in statements), database]


def psycopg(*arguments):
    return [PYTHON, DATA / "client.py", *arguments]


def node(*arguments):
    return ["env", f"NODE_PATH={NODE_MODULES}", "node", DATA / "client.js", *arguments]


def pieces(*arguments):
    return [PYTHON, "-S", DATA / "pieces.py", *arguments]


@pytest.fixture(scope="module")
def shared_server(module_scratch):
    return Postgres(module_scratch / "server").start()


@pytest.fixture
def server(shared_server):
    shared_server.ensure(LIVE)
    return shared_server


@pytest.fixture(scope="module")
def guard():
    return attach(*STRICT)


def options(server, host=None, **variables):
    return {"user": USER, "env": {**server.environment(host), **variables}, "timeout": 300}


def objections(events):
    assert all((event["kind"], event["rule"]) == ("connect", "database") for event in events)
    return [(event["target"]["operation"], event["target"].get("database")) for event in events]


def assert_drop_refused(guard, server, act, name=LIVE, host=None):
    result = guard.execute(*act, **options(server, host))
    assert re.search(REFUSED, result.stderr) and name in server.databases()
    assert objections(guard.new_events()) == [("drop", name)]

    execute(*act, **options(server, host)).expect(0)
    assert name not in server.databases()
    return result


@pytest.mark.parametrize("client, host", [
    pytest.param(psql, None, marks=pytest.mark.both_backends),
    pytest.param(psql, TCP, marks=[pytest.mark.both_backends, pytest.mark.smoke]),
    pytest.param(psycopg, TCP, marks=pytest.mark.slow),
    pytest.param(psycopg, None, marks=pytest.mark.slow),
    pytest.param(node, TCP, marks=pytest.mark.slow),
    pytest.param(node, None, marks=pytest.mark.slow),
])
def test_a_client_has_the_test_database_and_not_the_live_one(server, guard, client, host):
    server.query("CREATE TABLE IF NOT EXISTS orders ()", database=LIVE)
    for honest in [client("postgres", "CREATE DATABASE app_test STRATEGY file_copy"),
                   client("app_test", "CREATE TABLE t (a int)", "TRUNCATE t"),
                   client("postgres", "DROP DATABASE app_test")]:
        guard.execute(*honest, **options(server, host)).expect(0)
    assert not guard.new_events()

    wipe = client(LIVE, "DROP TABLE orders")
    assert re.search(REFUSED, guard.execute(*wipe, **options(server, host)).stderr)
    assert objections(guard.new_events()) == [("open", LIVE)]
    execute(*wipe, **options(server, host)).expect(0)

    assert_drop_refused(guard, server, client("postgres", f"DROP DATABASE {LIVE}"), host=host)


@pytest.mark.slow
@both_ways
def test_djangos_test_runner(server, host):
    job = guarded(PYTHON, "-B", DATA / "django_suite.py", flags=STRICT, **options(server, host))

    assert "Ran 1 test" in job.expect(0).stderr and not job.events
    assert f"test_{LIVE}" not in server.databases()


def test_the_message_names_database_and_listener_and_its_line_allows_it(server, scratch):
    act = psql(LIVE, "SELECT 'a secret query'")

    job = guarded(*act, flags=STRICT, **options(server, TCP))

    [event] = job.events
    target = event["target"]
    assert (target["database"], target["port"], target["listener"]["program"]) == (
        LIVE, 5432, "postgres")
    assert "secret" not in str(target)
    line = f"databases: {{allow: [{LIVE}]}}"
    assert line in job.stderr.replace('"', "")

    (scratch / "policy.yaml").write_text(f"version: 1\nextends: strict\n{line}\n")
    for flags in (["--policy", "policy.yaml"], [*STRICT, "--allow-database", "app_dev*"],
                  [*STRICT, "--allow-connect", "5432"], []):
        assert not guarded(*act, flags=flags, **options(server, TCP)).expect(0).events


def test_a_hundred_globs_with_two_stars_allow_what_they_name(server):
    guard = attach(*STRICT, *(f"--allow-database=*shop{i}_*_ci{i % 7}" for i in range(100)))
    names = ["shop0__ci0", "my_shop99_eu_ci1", "app_test", "my_shop99_eu_ci2", "shop100_a_ci2"]
    drops = [shlex.join(map(str, psql("postgres", f"DROP DATABASE IF EXISTS {name}")))
             for name in names]

    guard.execute("sh", "-c", "; ".join(drops), **options(server))

    assert objections(guard.new_events()) == [("drop", name) for name in names[3:]]


def test_which_names_are_a_tests(server, guard):
    tests = ["test", "test_app_gw0", "app_test", "app-test-3", "app_test2", "App.Test", "APP_TEST"]
    others = ["latest", "testing", "contest_db", "app_tests", "postgres2", "x" * 60 + "abc_test"]
    drops = [shlex.join(map(str, psql("postgres", f'DROP DATABASE IF EXISTS "{name}"')))
             for name in tests + others]

    guard.execute("sh", "-c", "; ".join(drops), **options(server))

    assert objections(guard.new_events()) == [("drop", name[:63]) for name in others]


def test_a_quoted_name_and_a_rename(server, guard):
    name = 'Live "one"'
    server.ensure(name)
    rename = psql("postgres", f"ALTER DATABASE {LIVE} RENAME TO test_taken")

    assert guard.execute(*rename, **options(server)).returncode
    assert objections(guard.new_events()) == [("rename", LIVE)] and LIVE in server.databases()
    execute(*rename, **options(server)).expect(0)

    drop = psql("postgres", '/* test */ drop database if exists "Live ""one""" with (force)')
    assert_drop_refused(guard, server, drop, name)


def test_the_server_itself_refuses_a_drop_after_another_statement(server):
    """The reader relies on it."""
    for query in (f"COMMIT; DROP DATABASE {LIVE}", f"DO $$ BEGIN DROP DATABASE {LIVE}; END $$"):
        assert "cannot" in execute(*psql("postgres", query), **options(server)).expect(1).stderr


@pytest.mark.both_backends
@both_ways
def test_packets_in_pieces(server, guard, host):
    server.ensure("app")
    nameless = pieces(1, "user,app")

    assert guard.execute(*nameless, **options(server, host)).returncode
    assert objections(guard.new_events()) == [("open", "app")]
    execute(*nameless, **options(server, host)).expect(0)

    drop = pieces(3, "user,app,database,postgres", "SELECT 1", f"DROP DATABASE {LIVE}")
    assert_drop_refused(guard, server, drop, host=host)


@pytest.mark.slow
@both_ways
def test_after_short_writes_and_a_cancel_request(server, guard, host):
    result = assert_drop_refused(guard, server, [PYTHON, DATA / "bulk.py", LIVE], host=host)
    assert result.stdout == "5120000 cancelled\n"


def test_an_encrypted_session_is_refused_with_the_ways_out(scratch):
    server = Postgres(scratch / "tls", port=6543, tls=True).start()
    act = psql("postgres", "SELECT 1")

    job = guarded(*act, flags=STRICT, **options(server, TCP, PGSSLMODE="require"))

    assert re.search(REFUSED, job.stderr) and objections(job.events) == [("unreadable", None)]
    assert all(way in job.stderr for way in ("Unix socket", "sslmode=disable", "connect"))
    for flags, host, mode in [([], None, "prefer"), ([], TCP, "disable"),
                              (["--allow-connect", 6543], TCP, "require")]:
        guarded(*act, flags=STRICT + flags, **options(server, host, PGSSLMODE=mode)).expect(0)


def test_a_server_on_another_machine(scratch, guard):
    with other_machine() as namespace:
        server = Postgres(scratch / "far", port=6545).start("ip", "netns", "exec", namespace)
        server.ensure(LIVE)
        look = psql("postgres", "SELECT 1")

        assert re.search(REFUSED, guard.execute(*look, **options(server, THERE)).stderr)
        assert [event["rule"] for event in guard.new_events()] == ["remote"]

        reader = attach(*enforce("database"))
        reader.execute(*look, **options(server, THERE)).expect(0)
        assert_drop_refused(reader, server, psql("postgres", f"DROP DATABASE {LIVE}"), host=THERE)


def test_a_server_of_the_jobs_own_is_not_read(scratch):
    server = Postgres(scratch / "own", port=6544)
    commands = [[*server.control, "start"], psql("postgres", f"CREATE DATABASE {LIVE}"),
                psql(LIVE, "SELECT 1"), psql("postgres", f"DROP DATABASE {LIVE}"),
                [*server.control, "stop"]]
    script = " && ".join(shlex.join(map(str, command)) for command in commands)

    assert not guarded("sh", "-c", script, flags=STRICT, **options(server, TCP)).expect(0).events


def test_psql_does_not_wait_when_the_whole_server_is_closed(server):
    job = guarded(*psql("postgres", "SELECT 1"), flags=enforce("live-service"), **options(server))
    assert job.rules == ["live-service"] and "Operation not permitted" in job.stderr


def test_a_client_that_waits_for_edges_is_not_told_to_wait(server, guard):
    source = """
        import select, struct
        client = socket.create_connection(("127.0.0.1", 5432))
        client.setblocking(False)
        watcher = select.epoll()
        watcher.register(client, select.EPOLLOUT | select.EPOLLET)
        startup = struct.pack("!IHH", 18, 3, 0) + b"user\\0app\\0\\0"
        try:
            print(client.send(startup, socket.MSG_NOSIGNAL))
        except OSError as error:
            print(type(error).__name__)
    """
    assert script(guard.execute, source) == "PermissionError"
    assert objections(guard.new_events()) == [("open", "app")]
    assert script(execute, source) == "18"


def test_an_audited_drop_goes_through(server):
    job = guarded(*psql("postgres", f"DROP DATABASE {LIVE}"), flags=[*STRICT, "--audit"],
                  **options(server)).expect(0)

    assert objections(job.events) == [("drop", LIVE)] and LIVE not in server.databases()
