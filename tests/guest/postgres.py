"""Debian's PostgreSQL server, in the guest and outside any job."""

import functools
import shutil
from pathlib import Path

from harness import USER, execute
from harness.machine import SCRATCH

PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"))
SETTINGS = """
listen_addresses = '*'
unix_socket_directories = '{folder}'
port = {port}
ssl = {tls}
fsync = off
shared_buffers = 4MB
autovacuum = off
jit = off
"""
CERTIFICATE = ("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes "
               "-subj /CN=decoy -keyout server.key -out server.crt")


@functools.cache
def fresh_data():
    """Making it takes long under emulation, and copying it does not."""
    data = SCRATCH / "postgres-data"
    data.mkdir()
    shutil.chown(data, USER.uid)
    execute(PROGRAMS / "initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--wal-segsize=1",
            "--auth=trust", "--username=app", data, user=USER, timeout=280).expect(0)
    execute(*CERTIFICATE.split(), cwd=data, user=USER).expect(0)
    with open(data / "pg_hba.conf", "a") as rules:
        rules.write("host all all all trust\n")
    return data


class Postgres:
    """Its one role is `app`. It ends with the test or module that starts it."""

    def __init__(self, folder, port=5432, tls=False):
        self.folder, self.port = folder, port
        execute("cp", "-a", fresh_data(), folder).expect(0)
        folder.joinpath("postgresql.conf").write_text(
            SETTINGS.format(folder=folder, port=port, tls=tls))
        self.control = [PROGRAMS / "pg_ctl", "-swD", folder, "-l", folder / "log", "-t", 200]

    def start(self, *prefix):
        execute(*prefix, "setpriv", "--reuid", USER.uid, *self.control, "start").expect(0)
        return self

    def environment(self, host=None):
        return {"PGHOST": host or self.folder, "PGPORT": self.port, "PGUSER": "app"}

    def query(self, *statements, database="postgres"):
        commands = [f"--command={statement}" for statement in statements]
        return execute(PROGRAMS / "psql", "-XAtq", "-vON_ERROR_STOP=1", *commands, database,
                       env=self.environment()).expect(0).stdout.splitlines()

    def databases(self):
        return self.query("SELECT datname FROM pg_database")

    def ensure(self, name):
        if name not in self.databases():
            self.query('CREATE DATABASE "{}" STRATEGY file_copy'.format(name.replace('"', '""')))
