"""What the relay for databases costs. `make bench-databases` runs it in `guest -i`."""

import os
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "guest"))

from harness import PYTHON, USER, execute, machine  # noqa: E402
from harness.jobs import Shell  # noqa: E402
from harness.processes import process_status  # noqa: E402
from servers import Pgbouncer, Postgres, Redis  # noqa: E402

QUERIES = 2000
SUITE = """\
import django
import pytest
from django.conf import settings
from django.db import connection, models, transaction

settings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.postgresql",
                                          "NAME": "app_test"}})
django.setup()


class Order(models.Model):
    total = models.IntegerField()

    class Meta:
        app_label = "shop"


@pytest.fixture(autouse=True)
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture(scope="session", autouse=True)
def table():
    connection.cursor().execute("CREATE TEMP TABLE shop_order (id serial PRIMARY KEY, total int)")


@pytest.mark.parametrize("total", range(200))
def test_order(total):
    for _ in range(3):
        Order.objects.create(total=total)
    Order.objects.update(total=models.F("total") + 1)
    assert Order.objects.aggregate(sum=models.Sum("total")) == {"sum": 3 * total + 3}
"""
HOLD = """\
import resource, socket, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
clients = [socket.create_connection(("127.0.0.1", 6379)) for _ in range(1000)]
for client in clients:
    client.sendall(b"PING\\r\\n")
    assert client.recv(7) == b"+PONG\\r\\n"
print(flush=True)
sys.stdin.readline()
"""


def busy():
    """The instructions of all processes so far."""
    return int(Path("/proc/schedstat").read_text().partition("cpu0")[2].split()[6])


def cost(run, line):
    def once():
        before = busy()
        run(line)
        return busy() - before

    return statistics.median(once() for _ in range(3))


def query_cost(run):
    few, many = (cost(run, f"{PSQL} -f {count}.sql >/dev/null") for count in (0, QUERIES))
    return (many - few) // QUERIES


def suite_cost(run):
    return cost(run, f"{PYTHON} -Bm pytest -qp no:cacheprovider >/dev/null")


def unguarded(**variables):
    return lambda line: execute("sh", "-c", line, user=USER, env={**ENV, **variables},
                                timeout=600).expect(0)


def guarded(line):
    job.write(f"{line}; echo $?")
    assert job.process.stdout.readline() == "0\n", job.stderr()


def peak():
    return process_status(job.worker("lg-relay-data"))["VmHWM"]


machine.prepare()
os.chdir(machine.SCRATCH)
server = Postgres(Path("postgres").absolute())
server.create("app_test")
Pgbouncer(Path("pgbouncer").absolute(), server)
execute("install", "-d", "-o", USER.name, "work").expect(0)
os.chdir("work")
PSQL = f"{server.programs}/psql -Xq app_test"
ENV = {**server.environment(), "PGSSLMODE": "disable", "PYTHONHASHSEED": 0,
       "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
for count in 0, QUERIES:
    Path(f"{count}.sql").write_text("SELECT 1;\n" * (count + 1))
Path("test_suite.py").write_text(SUITE)
Path("hold.py").write_text(HOLD)

# The first login through the pooler opens its connection.
unguarded(PGPORT=6432)(f"{PSQL} -f 0.sql")
query, pooled, suite = (query_cost(unguarded()), query_cost(unguarded(PGPORT=6432)),
                        suite_cost(unguarded()))
job = Shell(flags=["--profile", "strict"], user=USER, env=ENV)
print(f"a query takes {query:,}; pgbouncer adds {pooled - query:,}, "
      f"and the relay {query_cost(guarded) - query:,}", flush=True)
print(
    f"200 tests take {suite / 1e6:,.0f} M, and {suite_cost(guarded) / suite - 1:.2%} more in a job")
for mebibytes in map(int, sys.argv[1:] or [16, 1024]):
    guarded(f"yes $(printf %065535d 0) | head -c {mebibytes}M | {PSQL} "
            "-c 'CREATE TEMP TABLE t (a text)' -c 'COPY t FROM STDIN WHERE false'")
    print(f"the relay's peak after a COPY of {mebibytes} MiB: {peak()}", flush=True)
Redis(machine.SCRATCH / "redis")
job.ask(f"{PYTHON} hold.py")
print(f"and with 1,000 open connections: {peak()}")
