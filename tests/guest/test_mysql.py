"""MariaDB outside the job, with a development database beside the tests' own."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE

import pytest
from database_jobs import AGENT, HOSTS, Jobs, objections, options_for, run, shell
from harness import spawn, wait_for
from harness.jobs import read_line
from servers import LIVE, MySQL

pytestmark = pytest.mark.time_limit(900)


@pytest.fixture(scope="module")
def server(module_scratch):
    return MySQL(module_scratch / "server")


@pytest.fixture(scope="module")
def jobs(module_scratch):
    return Jobs(module_scratch / "tests")


@pytest.mark.both_backends
@pytest.mark.parametrize("host", HOSTS)
def test_the_job_has_its_own_databases_and_not_the_live_one(server, jobs, host):
    env, client = server.environment(host), server.client
    server.seed()
    server.create("app_test")

    assert jobs.passes(
        shell(["mariadb-admin", "-u", env["MYSQL_USER"], "-h", env["MYSQL_HOST"], "-s", "ping"],
              client("app_test", "CREATE OR REPLACE TABLE t (a int)",
                     f"INSERT INTO t SELECT o.id FROM {LIVE}.orders o", "UPDATE t SET t.a = 2",
                     "SELECT a FROM t"), client("mysql", "CREATE DATABASE tmp_9f2c"),
              client("tmp_9f2c", "CREATE TABLE t (a int)"),
              client(None, "DROP DATABASE tmp_9f2c", "DROP DATABASE IF EXISTS gone")),
        env).endswith("2\n")
    assert "tmp_9f2c" not in server.databases()

    jobs.is_refused(client(LIVE, "DROP TABLE orders"), env, ("open", LIVE))
    jobs.saves(client("app_test", f"DROP DATABASE {LIVE}"), env, server.is_intact, ("drop", LIVE))


@pytest.mark.parametrize("statement, objection", [
    (f"USE {LIVE}; DELETE FROM orders", ("open", LIVE)),
    (f"DELETE FROM `{LIVE}`.orders", ("change", LIVE)),
    (f"UPDATE (SELECT 1) x JOIN {LIVE}.orders o SET o.id = 2", ("change", LIVE)),
    (f"/*!40000 DROP SCHEMA IF EXISTS {LIVE}*/", ("drop", LIVE)),
    (f"CREATE OR REPLACE DATABASE {LIVE}", ("drop", LIVE)),
])
def test_no_statement_reaches_the_live_one(server, jobs, statement, objection):
    server.seed()
    server.create("app_test")
    jobs.saves(server.client("app_test", statement), server.environment(), server.is_intact,
               objection)


def test_what_reaches_beyond_a_database_is_refused(server, jobs):
    env = server.environment()
    jobs.is_refused(server.client(None, "SET GLOBAL max_connections = 11"), env,
                    ("server", "SET GLOBAL"))
    jobs.is_refused(server.client(None, "SHUTDOWN"), env, ("server", "SHUTDOWN"))
    jobs.is_refused(server.client("mysql", "DELETE FROM db"), env, ("change", "mysql"))
    assert server.query("SELECT @@max_connections") != ["11"]


@pytest.mark.slow
def test_an_empty_database_is_the_jobs_until_someone_else_writes(server):
    env, client = server.environment(), server.client
    server.create("ci")
    run(shell(client("ci", "CREATE TABLE orders AS SELECT 3 AS id"),
              client("ci", "UPDATE orders SET id = 4")), env).expect(0)
    run(client("ci", "UPDATE orders SET id = 5"), env).expect(0)

    server.query("UPDATE ci.orders SET id = 1")
    assert objections(run(client("ci", "DROP TABLE orders"), env).events) == [("open", "ci")]
    assert server.is_intact("ci")


@pytest.mark.parametrize("what", ["QUERY", "CONNECTION"])
def test_a_kill_that_meets_the_relays_question_ends_the_statement(server, jobs, what):
    env, client, name = server.environment(), server.client, f"left_for_{what.lower()}"
    server.create(name)
    jobs.passes(client(name, "CREATE TABLE t (a int)"), env)
    holder = spawn(*server.program, "-BNn", "-S", server.socket, stdin=PIPE, stdout=PIPE)
    holder.stdin.write(f"LOCK TABLES {name}.t WRITE; SELECT 1;\n")
    holder.stdin.flush()
    read_line(holder.stdout)

    with ThreadPoolExecutor() as pool:
        insert = pool.submit(jobs.guard.execute, *client(name, "INSERT INTO t VALUES (1)"),
                             **options_for(env))
        [number] = wait_for(lambda: server.query(
            "SELECT id FROM information_schema.processlist WHERE info LIKE 'CHECKSUM%'"), "it")
        server.query(f"KILL {what} {number}")
        holder.communicate()
    assert insert.result().returncode and "liveguard" not in insert.result().stderr
    assert jobs.passes(client(name, "SELECT count(*) FROM t"), env) == "0\n"


def test_echo_may_ask_whether_the_port_is_open(server, jobs, module_scratch):
    """Even before the server has said what it is."""
    pid = int((module_scratch / "server/pid").read_text())
    os.kill(pid, signal.SIGSTOP)
    try:
        jobs.passes(["bash", "-c", "echo >/dev/tcp/127.0.0.1/3306; sleep 1"], {})
    finally:
        os.kill(pid, signal.SIGCONT)


def test_an_agent_reads_the_live_database(server, scratch):
    agent, env, client = Jobs(scratch, AGENT), server.environment(), server.client
    server.seed()
    server.create("app_test")
    server.query(f"DELIMITER //\nCREATE FUNCTION {LIVE}.wipe() RETURNS int "
                 "BEGIN DELETE FROM orders; RETURN 0; END//")

    assert agent.passes(client(LIVE, "SELECT count(*) FROM orders", "USE app_test",
                               "CREATE OR REPLACE TABLE t (a int)"), env) == "1\n"
    agent.is_refused(client(LIVE, "TRUNCATE orders"), env, ("change", LIVE))
    agent.saves(client(LIVE, "SET SESSION TRANSACTION READ WRITE", "SELECT wipe()"), env,
                server.is_intact, ("change", LIVE))
