"""PostgreSQL outside the job, with a development database beside the tests' own."""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE

import pytest
from database_jobs import AGENT, DATA, HOSTS, STRICT, Jobs, objections, options_for, run, shell
from harness import BINARY, PYTHON, USER, attach, execute, spawn, wait_for
from harness.jobs import Shell, read_line
from harness.machine import REDIRECTS
from networks import THERE, enforce, other_machine
from servers import LIVE, TCP, Pgbouncer, Postgres

pytestmark = pytest.mark.time_limit(900)
WAITING = "FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


@pytest.fixture(scope="module")
def server(module_scratch):
    return Postgres(module_scratch / "server")


@pytest.fixture(scope="module")
def jobs(module_scratch):
    return Jobs(module_scratch / "tests")


@pytest.fixture(scope="module")
def agent(module_scratch):
    return Jobs(module_scratch / "agent", AGENT)


def tool(server, name, *arguments):
    return [server.programs / name, *arguments]


@pytest.mark.both_backends
@pytest.mark.parametrize("host", HOSTS)
def test_the_job_has_its_own_databases_and_not_the_live_one(server, jobs, host):
    env, psql = server.environment(host), server.client
    server.seed()
    server.create("app_test")

    assert jobs.passes(shell(
        tool(server, "pg_isready", "-q", "-d", LIVE), psql("app_test", "SELECT 1"),
        psql("postgres", "CREATE DATABASE tmp_9f2c STRATEGY file_copy"),
        psql("tmp_9f2c", "CREATE TABLE t (a int)"), psql("tmp_9f2c", "INSERT INTO t VALUES (1)"),
        tool(server, "dropdb", "tmp_9f2c"), tool(server, "dropdb", "--if-exists", "gone")),
        env) == "1\n"
    assert "tmp_9f2c" not in server.databases()

    jobs.is_refused(psql(LIVE, "DROP TABLE orders"), env, ("open", LIVE))
    jobs.saves(tool(server, "dropdb", LIVE), env, server.is_intact, ("drop", LIVE))


def test_over_tcp_the_server_offers_tls_and_one_that_insists_is_told(server):
    env = server.environment()
    look = server.client("postgres", "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
    assert execute(*look, **options_for(env)).expect(0).stdout == "t\n"

    assert run(look, env).expect(0).stdout == "f\n"
    insisting = run(look, {**env, "PGSSLMODE": "require"}).expect(2)
    assert "sslmode=prefer" in insisting.stderr and "connect" not in str(
        insisting.events[0].get("allow"))
    assert run(look, {
        **env, "PGSSLMODE": "require"
    }, [*STRICT, "--audit"]).expect(0).stdout == "t\n"


def test_the_hint_opens_one_database_and_the_event_holds_no_query(server, scratch):
    env, psql = server.environment(), server.client
    server.seed()
    server.seed("other")
    job = run(psql(LIVE, "SELECT 'a secret query'"), env).expect(1)
    [event] = job.events
    target = event["target"]
    assert (target["database"], target["port"], target["listener"]["program"]) == (
        LIVE, 5432, "postgres")
    assert "secret" not in str(event) and event["actor"]["comm"] == "psql"

    (scratch / "policy.yaml").write_text(event["because"].split("yaml:  ")[1])
    job = run(shell(psql(LIVE, "TABLE orders"), psql("postgres", "DROP DATABASE other")), env,
              ["--policy", "policy.yaml"])
    assert job.stdout == "1\n" and objections(job.events) == [("drop", "other")]


def test_a_maintenance_database_with_tables_is_only_read(server, jobs):
    env, psql = server.environment(), server.client
    server.seed("postgres")
    server.query("CREATE FUNCTION wipe() RETURNS void AS 'DELETE FROM orders' LANGUAGE sql")

    assert jobs.passes(
        psql("postgres", "TABLE orders", "CREATE DATABASE scratch STRATEGY file_copy",
             "BEGIN READ WRITE", "TABLE orders", "COMMIT", "DISCARD ALL", "DROP DATABASE scratch"),
        env) == "1\n1\n"
    for statements in [["SELECT wipe()"], ["BEGIN READ WRITE", "SELECT wipe()", "COMMIT"],
                       ["COMMIT; SELECT wipe()"], ["RESET ALL", "DISCARD ALL", "SELECT wipe()"],
                       ["BEGIN", "SET transaction_read_only = off", "SELECT wipe()", "COMMIT"],
                       ["DROP DATABASE IF EXISTS gone", "SELECT wipe()"]]:
        jobs.is_refused(psql("postgres", *statements), env, ("change", "postgres"))
    jobs.saves(psql("postgres", "DROP SCHEMA public CASCADE"), env,
               lambda: server.is_intact("postgres"), ("change", "postgres"))
    server.query("CREATE SCHEMA public")


@pytest.mark.slow
def test_what_reaches_beyond_a_database_is_refused(server, jobs):
    env, psql = server.environment(), server.client
    server.create("app_test")
    server.seed('Live "one"')
    server.seed()

    jobs.is_refused(psql("app_test", "SELECT ';'; ALTER SYSTEM SET work_mem = '1MB'"), env,
                    ("server", "ALTER SYSTEM"))
    jobs.is_refused(psql("app_test", f"ALTER DATABASE {LIVE} SET search_path = x"), env,
                    ("change", LIVE))
    jobs.is_refused(psql("app_test", "DROP DATABASE template1"), env, ("drop", "template1"))
    jobs.is_refused(psql("app_test", '/* test */ drop database if exists "Live ""one"""'), env,
                    ("drop", 'Live "one"'))
    jobs.saves(psql("app_test", f"SELECT 1; ALTER DATABASE {LIVE} RENAME TO test_taken"), env,
               server.is_intact, ("rename", LIVE))


def test_an_empty_database_is_the_jobs_until_someone_else_writes(server):
    env, psql = server.environment(), server.client
    server.query(f"CREATE ROLE ci CREATEDB LOGIN PASSWORD '{env['PGPASSWORD']}'",
                 "CREATE DATABASE ci OWNER ci STRATEGY file_copy")
    env["PGUSER"] = "ci"
    run(shell(psql("ci", "CREATE TABLE orders AS SELECT 1 AS id"),
              psql("ci", "INSERT INTO orders VALUES (2)"),
              psql("ci", "CREATE DATABASE made STRATEGY file_copy"),
              psql("made", "CREATE TABLE t ()")), env).expect(0)
    run(shell(psql("ci", "DELETE FROM orders WHERE id = 2"), psql("ci", "DROP DATABASE made")),
        env).expect(0)

    server.query("UPDATE orders SET id = 1", database="ci")
    assert objections(run(psql("ci", "DROP TABLE orders"), env).events) == [("open", "ci")]
    assert server.is_intact("ci")


@pytest.mark.slow
def test_an_empty_database_that_an_application_has_open_is_not(server, jobs):
    env = server.environment()
    server.create("fresh")
    application = spawn(*server.client("fresh"), user=USER, env=env, stdin=PIPE, stdout=PIPE)
    application.stdin.write("SELECT pg_sleep(2);\n")
    application.stdin.flush()
    read_line(application.stdout)

    jobs.is_refused(server.client("fresh", "SELECT 1"), env, ("open", "fresh"))
    application.communicate()
    jobs.passes(server.client("fresh", "SELECT 1"), env)


@contextlib.contextmanager
def questions_held_up(server, database):
    """The relay's look into a database reads this catalog, and a login does not."""
    holder = spawn(*server.client(database), user=USER, env=server.environment(), stdin=PIPE,
                   stdout=PIPE)
    holder.stdin.write("BEGIN; LOCK pg_depend; SELECT 1;\n")
    holder.stdin.flush()
    read_line(holder.stdout)
    yield
    holder.communicate()


@pytest.mark.parametrize("verb, words", [("cancel", "canceling statement due to user request"),
                                         ("terminate", "terminating connection")])
def test_what_breaks_off_the_relays_question_breaks_off_the_statement(server, jobs, verb, words):
    env, psql = server.environment(), server.client
    server.create(verb)
    jobs.passes(psql(verb, "CREATE TABLE t ()"), env)

    with ThreadPoolExecutor() as pool, questions_held_up(server, verb):
        insert = pool.submit(jobs.guard.execute, *psql(verb, "INSERT INTO t DEFAULT VALUES"),
                             **options_for(env))
        wait_for(lambda: server.query(f"SELECT pg_{verb}_backend(pid) {WAITING}"), "the question")
    assert words in insert.result().stderr
    assert jobs.passes(psql(verb, "SELECT count(*) FROM t"), env) == "0\n"


def test_a_clients_time_limit_is_not_for_the_relays_question(server, jobs):
    env, psql = server.environment(), server.client
    server.create("quick")
    jobs.passes(psql("quick", "SELECT 1"), env)
    is_overdue = f"SELECT 1 {WAITING} AND now() - query_start > '3 s'"

    with ThreadPoolExecutor() as pool, questions_held_up(server, "quick"):
        limit = pool.submit(jobs.guard.execute, *psql("quick", "SHOW statement_timeout"),
                            **options_for({**env, "PGOPTIONS": "-cstatement_timeout=2s"}))
        wait_for(lambda: server.query(is_overdue), "a question that outlasts the limit")
    assert limit.result().stdout == "2s\n"


@pytest.mark.parametrize("address, greeting", [
    ((TCP, 5432), b"\n"), ((TCP, 5432), b"X\0\0\0\4"),
    ("/run/postgresql/.s.PGSQL.5432", b"X\0\0\0\4")], ids=["echo", "goodbye", "socket"])
def test_a_client_may_leave_before_it_logs_in(server, jobs, address, greeting):
    family = "AF_UNIX" if isinstance(address, str) else "AF_INET"
    jobs.passes([PYTHON, "-Sc", f"""if True:
        import contextlib, socket
        client = socket.socket(socket.{family})
        client.connect({address!r})
        client.sendall({greeting})
        client.shutdown(socket.SHUT_WR)
        with contextlib.suppress(ConnectionResetError):
            assert client.recv(99) == b''"""], {})


@pytest.mark.parametrize("is_pooled", [False, True], ids=["direct", "pgbouncer"])
def test_an_agent_reads_the_live_database(server, agent, scratch, is_pooled):
    env = Pgbouncer(scratch / "pooler", server).environment() if is_pooled else server.environment()
    psql = server.client
    server.seed()
    server.create("app_test")
    server.query(
        "CREATE OR REPLACE FUNCTION wipe() RETURNS void AS 'DELETE FROM orders' LANGUAGE sql",
        database=LIVE)

    assert agent.passes(
        shell(psql(LIVE, "SELECT count(*) FROM orders"),
              psql("app_test", "CREATE TEMP TABLE t ()", "DROP TABLE t")), env) == "1\n"
    agent.is_refused(psql(LIVE, "TRUNCATE orders"), env, ("change", LIVE))
    # The pooler's one connection serves the control too, and must not have stayed read-only.
    agent.saves(psql(LIVE, "SELECT wipe()"), env, server.is_intact, ("change", LIVE))


@pytest.mark.both_backends
def test_on_its_socket_the_server_knows_each_client_by_its_user(server):
    env = {"PGHOST": "/run/postgresql"}
    who = server.client("postgres", "SELECT current_user")
    server.seed()
    job = run(
        shell(["cd", "/"], who, ["sudo", "-upostgres", *who],
              ["sudo", "-upostgres", *server.client("postgres", f"DROP DATABASE {LIVE}")]), env)

    assert job.stdout.split() == [USER.name, "postgres"]
    assert objections(job.events) == [("drop", LIVE)] and server.is_intact()
    assert ("liveguard: denied drop" in job.stderr.split("ERROR:")[-1]) or not REDIRECTS


def test_by_a_path_that_leads_to_no_relay_the_kernel_tells_databases_by_name(server, jobs, scratch):
    (scratch / "elsewhere").symlink_to("/run/postgresql")
    env = server.environment(scratch / "elsewhere")
    server.seed()
    server.create("app_test")
    pieces = [
        PYTHON, "-S", DATA / "pieces.py", 3, f"user,{USER.name},database,postgres", "SELECT 1",
        f"DROP DATABASE {LIVE}"
    ]

    jobs.passes(server.client("app_test", "SELECT 1"), env)
    for act, objection in (server.client(LIVE, "DROP TABLE orders"), "open"), (pieces, "drop"):
        assert jobs.guard.execute(*act, **options_for(env)).returncode
        assert objections(jobs.guard.new_events()) == [(objection, LIVE)] and server.is_intact()
    execute(*pieces, **options_for(env)).expect(0)
    assert not server.is_intact()


@pytest.mark.slow
def test_an_audit_and_a_waiver_let_a_drop_through(server):
    env, drop = {**server.environment(), "PGSSLMODE": "disable"}, f"DROP DATABASE {LIVE}"
    waiver = [BINARY, "scope", "--label", "reset", "--allow", "database", "--"]
    for prefix, flags, action in ([], ["--audit"], "audited"), (waiver, [], "waived"):
        server.seed()
        job = run([*prefix, *server.client("postgres", drop)], env, STRICT + flags).expect(0)
        assert objections(job.events) == [("drop", LIVE)] and not server.is_intact()
        assert job.events[0]["action"] == action
    assert job.events[0]["scope"] == "reset"


@pytest.mark.slow
def test_an_inner_job_is_held_by_the_outer_ones_policy_too(server):
    server.seed()
    inner = ["sudo", "-E", BINARY, "run", "--allow-database", LIVE, "--"]
    job = run(shell([*inner, *server.client("postgres", "SELECT 1")],
                    [*inner, *server.client(LIVE, "DROP TABLE orders")]), server.environment())
    assert job.stdout == "1\n" and objections(job.events) == [("open", LIVE)] and server.is_intact()


def test_a_relay_that_dies_passes_nothing_and_is_started_again(server):
    server.seed()
    job = Shell(flags=STRICT, user=USER, env=options_for(server.environment())["env"])
    psql = f"{server.programs}/psql -XAtq"
    standby = job.child_named("liveguard-relay")
    worker = wait_for(lambda: job.worker("lg-relay-data"), "the relay's worker")

    os.kill(worker, signal.SIGKILL)
    wait_for(lambda: "the death of the relay for databases" in job.stderr(), "the news")
    assert job.ask(f"{psql} -c 'SELECT 1' postgres") == "1"

    os.kill(standby, signal.SIGKILL)
    wait_for(lambda: job.ask(f"{psql} -c 'SELECT 1' postgres; echo $?") == "2", "the relay's end")
    assert job.ask(f"{psql} -c 'DROP TABLE orders' {LIVE}; echo $?") == "2"
    job.finish().expect(122)
    assert server.is_intact()


@pytest.mark.both_backends
@pytest.mark.parametrize("host", [TCP, None], ids=["tcp", "socket"])
def test_psql_does_not_wait_when_the_whole_server_is_closed(server, host):
    guard = attach(*enforce("live-service"))
    env = {**server.environment(host), "PGCONNECT_TIMEOUT": 50}
    result = guard.execute(*server.client("postgres", "SELECT 1"), **options_for(env)).expect(2)
    assert "timeout" not in result.stderr
    assert {event["rule"] for event in guard.events()} == {"live-service"}


@pytest.mark.slow
def test_a_server_on_another_machine(scratch, jobs):
    with other_machine() as namespace:
        server = Postgres(scratch / "far", 6432,
                          prefix=["nsenter", f"--net=/run/netns/{namespace}"])
        env, look = server.environment(THERE), server.client("postgres", "SELECT 1")
        server.seed()
        jobs.guard.execute(*look, **options_for(env)).expect(2)
        assert {event["rule"] for event in jobs.guard.new_events()} == {"remote"}

        reader = Jobs(scratch / "reader", enforce("database"))
        reader.passes(look, env)
        reader.saves(server.client("postgres", f"DROP DATABASE {LIVE}"), env, server.is_intact,
                     ("drop", LIVE))


@pytest.mark.slow
@pytest.mark.parametrize("host", ["$PWD/own", TCP])
def test_a_server_of_the_jobs_own_is_not_read(server, host):
    job = run(["sh", "-ec", f"""
        export PATH={server.programs}:$PATH PGPORT=5432 PGHOST={host}
        listen="''"
        [ $PGHOST != {TCP} ] || PGPORT=6432 listen={TCP}
        initdb -N own >/dev/null; ! pg_isready
        pg_ctl -sw -D own -o "-k $PWD/own -h $listen" -l log start
        psql -Xq -c "ALTER SYSTEM SET work_mem = '1MB'" postgres
        pg_ctl -sw -D own stop"""], {}).expect(0)
    assert job.events == []
