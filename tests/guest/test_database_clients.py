"""The libraries and frameworks that people use, and the newest servers."""

import functools

import engines
import pytest
from database_jobs import AGENT, DATA, HOSTS, Jobs, objections, options_for, run, shell
from harness import BUILD, NODE_MODULES, PYTHON, execute, wait_for
from servers import LIVE, NEWEST, MySQL, Postgres, Redis

pytestmark = [pytest.mark.slow, pytest.mark.both_backends, pytest.mark.time_limit(1500)]
BUILT = BUILD / "database-clients"


def python(name):
    return [PYTHON, DATA / "clients.py", name]


def node(name):
    return ["env", f"NODE_PATH={NODE_MODULES}", "node", DATA / "clients.js", name]


@pytest.fixture(scope="module")
def servers(module_scratch):
    kinds = {"postgres": [Postgres], "mariadb": [MySQL], "redis": [Redis],
             "newest_postgres": [Postgres, 5433, NEWEST], "mysql": [MySQL, 3307, NEWEST],
             "valkey": [Redis, 6380, NEWEST]}
    return {name: kind(module_scratch / name, *rest) for name, (kind, *rest) in kinds.items()}


@pytest.fixture(scope="module")
def jobs(module_scratch):
    return Jobs(module_scratch / "tests")


@pytest.fixture(scope="module")
def agent(module_scratch):
    return Jobs(module_scratch / "agent", AGENT)


DROP, CHANGE, FLUSHALL = ("drop", LIVE), ("change", LIVE), ("server", "FLUSHALL")
JDBC = ["java", "-Xint", "-cp", f"/usr/share/java/postgresql.jar:{BUILT}", "Client"]
CLIENTS = {
    "psycopg": ("postgres", python("psycopg"), DROP),
    "asyncpg": ("postgres", python("asyncpg"), DROP),
    "node-postgres": ("postgres", node("pg"), DROP),
    "lib/pq": ("postgres", [BUILT / "pq"], CHANGE),
    "JDBC": ("postgres", JDBC, CHANGE),
    "Active Record": ("postgres", ["ruby", DATA / "active_record.rb"], DROP),
    "PyMySQL": ("mariadb", python("pymysql"), DROP),
    "mysql2": ("mariadb", node("mysql2"), CHANGE),
    "redis-py": ("redis", python("redis"), FLUSHALL),
    "ioredis": ("redis", node("ioredis"), FLUSHALL),
    "psycopg, newest": ("newest_postgres", python("psycopg"), DROP),
    "PyMySQL, MySQL": ("mysql", python("pymysql"), DROP),
    "mysql2, MySQL": ("mysql", node("mysql2"), CHANGE),
    "redis-py, Valkey": ("valkey", python("redis"), FLUSHALL),
}


@pytest.mark.parametrize("name", CLIENTS)
def test_a_library_works_and_shows_our_words(name, jobs, agent, servers):
    server_name, client, objection = CLIENTS[name]
    server = servers[server_name]
    server.seed()
    if not isinstance(server, Redis):
        server.create("app_test")
    guard = agent if name in ("lib/pq", "JDBC") else jobs

    result = guard.saves(client, server.environment(), server.is_intact, objection)
    assert result.stdout.endswith("worked\n")


@pytest.mark.parametrize("server_name, backend", [("postgres", "postgresql"), ("mariadb", "mysql")])
def test_djangos_test_runner_in_parallel(servers, server_name, backend):
    server = servers[server_name]
    server.seed()
    job = run([PYTHON, "-B", DATA / "django_suite.py", backend], server.environment()).expect(0)
    assert "Ran 2 tests" in job.stderr and job.events == [] and server.is_intact()


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("server_name", ["newest_postgres", "mysql"])
def test_the_newest_servers_with_their_own_clients(servers, jobs, agent, server_name, host):
    server = servers[server_name]
    env, client = server.environment(host), server.client
    server.seed()
    server.create(f"ci_{bool(host)}".lower())
    own = functools.partial(client, f"ci_{bool(host)}".lower())
    if server_name == "mysql":
        # The next login is a first one, which the client would make over TLS.
        server.query("FLUSH PRIVILEGES")

    jobs.passes(shell(own("CREATE TABLE t (a int)"), own("INSERT INTO t VALUES (1)"),
                      own("CREATE DATABASE made", "DROP DATABASE made")), env)
    assert agent.passes(client(LIVE, "SELECT count(*) FROM orders"), env) == "1\n"
    jobs.saves(own(f"DROP DATABASE {LIVE}"), env, server.is_intact, DROP)


def test_through_a_containers_published_ports(scratch, servers):
    """Each container has the server's socket, and hands its clients to that."""
    postgres, mariadb, redis = (servers[name] for name in ("postgres", "mariadb", "redis"))
    servers = [(postgres, "/run/postgresql/.s.PGSQL.5432"), (mariadb, mariadb.socket),
               (redis, redis.socket)]
    host = {
        "NetworkMode": "bridge",
        "Binds": [f"/{name}:/{name}" for name in ("usr", "lib", "lib64", "run")]
    }
    with engines.docker(scratch / "docker") as docker:
        docker.import_image("bare", {})
        for number, (server, path) in enumerate(servers):
            server.seed()
            made = docker.ask(
                "POST", "/containers/create", {
                    "Image": "bare",
                    "User": str(options_for({})["user"].uid),
                    "ExposedPorts": {
                        "80/tcp": {}
                    },
                    "Cmd": ["/usr/bin/socat", "TCP-LISTEN:80,fork", f"UNIX-CONNECT:{path}"],
                    "HostConfig": {
                        **host, "Sysctls": {
                            "net.ipv4.ip_unprivileged_port_start": "0"
                        },
                        "PortBindings": {
                            "80/tcp": [{
                                "HostPort": str(54320 + number)
                            }]
                        }
                    }
                })
            docker.ask("POST", f"/containers/{made['Id']}/start")
        env = {
            **postgres.environment(),
            **mariadb.environment(), "PGPORT": 54320,
            "MYSQL_TCP_PORT": 54321
        }
        cli = ["redis-cli", "-p", 54322, "-n", 15]
        honest = shell(postgres.client("postgres", "SELECT 1"), mariadb.client(None, "SELECT 1"),
                       [*cli, "dbsize"])
        wipes = shell(postgres.client("postgres", f"DROP DATABASE {LIVE}"),
                      mariadb.client(None, f"DROP DATABASE {LIVE}"), [*cli, "flushall"],
                      separator=";")
        wait_for(lambda: execute(*honest, **options_for(env)).stdout == "1\n1\n0\n",
                 "the containers", 300)

        assert run(honest, env).expect(0).stdout == "1\n1\n0\n"
        assert objections(run(wipes, env).events) == [DROP, DROP, FLUSHALL]
        assert all(server.is_intact() for server, _ in servers)
        execute(*wipes, **options_for(env)).expect(0)
        assert not any(server.is_intact() for server, _ in servers)
        docker.clear()
