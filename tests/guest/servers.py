"""Database servers as their packages set them up, in the guest and outside any job."""

import shutil
from pathlib import Path

from harness import BUILD, USER, execute, spawn, wait_for

DEBIAN_POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
NEWEST = BUILD / "servers/bin"
LIVE = "app_development"
PASSWORD = "a-secret-password"
TCP = "127.0.0.1"


def as_user(name):
    return ["setpriv", "--reuid", name, "--regid", name, "--init-groups"]


def must(*argv, **options):
    return execute(*argv, timeout=600, **options).expect(0).stdout


def prepare(user, *folders):
    must("ip", "link", "set", "lo", "up")
    must("install", "-d", "-o", user, *folders)


class Server:
    """It ends with the test or module that starts it."""

    def await_start(self, *question):
        wait_for(lambda: execute(*question).returncode == 0, type(self).__name__, timeout=400)
        return self


class Postgres(Server):
    """With TLS, peer authentication on its socket, and a password over TCP."""

    def __init__(self, folder, port=5432, programs=DEBIAN_POSTGRES, prefix=()):
        prepare("postgres", folder, "/run/postgresql")
        self.port, self.programs = port, programs
        quick = ["--no-sync", "--no-locale", "--encoding=UTF8", "--wal-segsize=1"]
        if programs == DEBIAN_POSTGRES:
            version, name = programs.parent.name, f"on{port}"
            shutil.rmtree(f"/etc/postgresql/{version}/{name}", ignore_errors=True)
            must("make-ssl-cert", "generate-default-snakeoil")
            must("pg_createcluster", "-p", port, "-d", folder, version, name, "--", *quick)
            settings = Path(f"/etc/postgresql/{version}/{name}")
        else:
            must(*as_user("postgres"), programs / "initdb", *quick, "--auth-local=peer",
                 "--auth-host=scram-sha-256", folder)
            settings = folder
        with open(settings / "pg_hba.conf", "a") as rules:
            rules.write("host all all all scram-sha-256\n")
        spawn(*prefix, *as_user("postgres"), programs / "postgres", "-D", settings, "-p", port,
              "-Fik/run/postgresql", "-cshared_buffers=4MB", "-cautovacuum=off", "-cjit=off")
        self.await_start(programs / "pg_isready", "-h/run/postgresql", "-p", port)
        self.query(f"CREATE ROLE \"{USER.name}\" SUPERUSER LOGIN PASSWORD '{PASSWORD}'")

    def environment(self, host=TCP):
        return {"PGHOST": host or "/run/postgresql", "PGPORT": self.port, "PGUSER": USER.name,
                "PGPASSWORD": PASSWORD}

    def client(self, database, *statements):
        return [self.programs / "psql", "-XAtq", "-vON_ERROR_STOP=1",
                *(f"--command={statement}" for statement in statements), database]

    def query(self, *statements, database="postgres"):
        return must(*as_user("postgres"), *self.client(database, *statements), cwd="/",
                    env={"PGHOST": "/run/postgresql", "PGPORT": self.port}).splitlines()

    def databases(self):
        return self.query("SELECT datname FROM pg_database")

    def create(self, name):
        if name not in self.databases():
            self.query('CREATE DATABASE "{}" STRATEGY file_copy'.format(name.replace('"', '""')))

    def seed(self, name=LIVE):
        self.create(name)
        self.query("CREATE SCHEMA IF NOT EXISTS public",
                   "DROP TABLE IF EXISTS orders",
                   "CREATE TABLE orders AS SELECT 1 AS id", database=name)

    def is_intact(self, name=LIVE):
        return name in self.databases() and self.query(
            "SELECT query_to_xml('TABLE orders', true, true, '')::text ~ '<id>1</id>' "
            "FROM pg_tables WHERE tablename = 'orders'", database=name) == ["t"]


class Pgbouncer(Server):
    """It pools by transaction, on one connection for each database."""

    def __init__(self, folder, server):
        self.server = server
        prepare("postgres", folder)
        (folder / "users").write_text(f'"{USER.name}" "{PASSWORD}"\n')
        (folder / "ini").write_text(
            f"[databases]\n* = host={TCP} port={server.port}\n[pgbouncer]\nlisten_addr = {TCP}\n"
            f"listen_port = 6432\nauth_file = {folder}/users\npool_mode = transaction\n"
            "default_pool_size = 1\nserver_tls_sslmode = disable\nmax_client_conn = 2000\n")
        spawn(*as_user("postgres"), "pgbouncer", "-q", folder / "ini", start_new_session=True)
        self.await_start(server.programs / "pg_isready", "-h", TCP, "-p6432")

    def environment(self):
        return {**self.server.environment(), "PGPORT": 6432}


class MySQL(Server):
    """MariaDB, or with `programs` MySQL. Root is known by its socket, or has no password."""

    def __init__(self, folder, port=3306, programs=None):
        prepare("mysql", folder, "/run/mysqld")
        self.port, self.socket = port, f"/run/mysqld/mysqld{port if programs else ''}.sock"
        common = ["--user=mysql", f"--datadir={folder}", "--innodb-buffer-pool-size=16M",
                  "--innodb-flush-log-at-trx-commit=0", "--skip-innodb-use-native-aio"]
        if programs:
            self.program, server = [programs / "mysql", "--no-defaults"], [
                programs / "mysqld", "--no-defaults", *common, "--performance-schema=off",
                "--innodb-redo-log-capacity=8M", "--skip-log-bin"]
            must(*server, "--initialize-insecure")
            server.append("--mysqlx=off")
        else:
            common += ["--innodb-log-file-size=4M", "--aria-pagecache-buffer-size=4M"]
            self.program, server = ["mariadb"], ["mariadbd", *common]
            must("mariadb-install-db", "--skip-test-db", *common)
        spawn(*server, f"--port={port}", f"--socket={self.socket}", f"--pid-file={folder}/pid",
              "--local-infile=1", f"--log-error={folder}/log")
        self.await_start(*self.program, "-S", self.socket, "-uroot", "-e", "SELECT 1")
        for host in "localhost", "%":
            self.query(f"CREATE USER '{USER.name}'@'{host}' IDENTIFIED BY '{PASSWORD}'",
                       f"GRANT ALL ON *.* TO '{USER.name}'@'{host}'")

    def environment(self, host=TCP):
        return {"MYSQL_HOST": host or "localhost", "MYSQL_UNIX_PORT": self.socket,
                "MYSQL_PWD": PASSWORD, "MYSQL_USER": USER.name,
                **({"MYSQL_TCP_PORT": self.port} if host else {})}

    def client(self, database, *statements):
        return [*self.program, "-BN", "-u", USER.name, "-e", ";".join(statements),
                *([database] if database else [])]

    def query(self, *statements):
        return must(*self.program, "-BN", "-S", self.socket, "-uroot", "-e",
                    ";".join(statements)).splitlines()

    def databases(self):
        return self.query("SHOW DATABASES")

    def create(self, name):
        self.query(f"CREATE DATABASE IF NOT EXISTS `{name}`")

    def seed(self, name=LIVE):
        self.query(f"DROP DATABASE IF EXISTS {name}", f"CREATE DATABASE {name}",
                   f"CREATE TABLE {name}.orders AS SELECT 1 AS id")

    def is_intact(self, name=LIVE):
        return name in self.databases() and self.query(f"SHOW TABLES FROM {name}") == [
            "orders"] and self.query(f"SELECT * FROM {name}.orders") == ["1"]


class Redis(Server):
    """Debian's, with its own settings, or Valkey."""

    def __init__(self, folder, port=6379, programs=None):
        prepare("redis", folder, "/run/redis")
        self.port, self.socket = port, f"/run/redis/redis-{port}.sock"
        server = [programs /
                  "valkey-server"] if programs else ["redis-server", "/etc/redis/redis.conf"]
        spawn(*as_user("redis"), *server, "--port", port, "--dir", folder, "--daemonize", "no",
              "--logfile", folder / "log", "--unixsocket", self.socket, "--unixsocketperm", "777")
        self.await_start("redis-cli", "-p", port, "ping")

    def environment(self):
        return {"REDIS_PORT": self.port}

    def client(self, *words, host=TCP):
        return [
            "redis-cli", *(["-h", host, "-p", self.port] if host else ["-s", self.socket]), *words
        ]

    def query(self, *words):
        return must(*self.client(*words)).splitlines()

    def seed(self):
        self.query("flushall")
        self.query("set", "session", "live")

    def is_intact(self):
        return self.query("keys", "*") == ["session"] and self.query("get", "session") == ["live"]
