"""Reading is no denial, even if the program first asks to write too."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from fence import only
from harness import PYTHON, USER, attach, execute, guarded

pytestmark = pytest.mark.both_backends

FALL_BACK = """
import os
try: fd = os.open("../file", os.O_RDWR)
except PermissionError: fd = os.open("%s", os.O_RDONLY)
"""


def run(*argv, **options):
    Path("job").mkdir(exist_ok=True)
    return guarded(*argv, flags=["--profile", "default"], cwd="job", **options)


@pytest.mark.parametrize("mode, user, is_live", [
    pytest.param("delete", USER, False, marks=pytest.mark.smoke),
    ("wal", USER, False), ("wal", None, False), ("wal", None, True)])
def test_sqlite_reads_with_no_denial_and_cannot_write(mode, user, is_live):
    with closing(sqlite3.connect("db", isolation_level=None)) as owner:
        owner.executescript(f"pragma journal_mode={mode}; create table t as select 1")
        Path("db").chmod(0o666)
        if not is_live:
            owner.close()

        wipe = run("sqlite3", "../db", "delete from t", user=user)
        look = run("sqlite3", "../db", "select * from t", user=user).expect(0)

    assert (look.stdout, look.stderr) == ("1\n", "")
    assert {event["action"] for event in look.events} == {"read-only"}
    assert wipe.returncode not in (0, 122) and "/db only to read" in wipe.stderr
    assert execute("sqlite3", "db", "delete from t; select count(*) from t").stdout == "0\n"


@pytest.mark.parametrize("next_open, status", [("../file", 0), ("/dev/null", 122)])
def test_only_reading_that_same_file_takes_the_denial_back(next_open, status):
    Path("file").touch()

    job = run(PYTHON, "-S", "-B", "-c", FALL_BACK % next_open).expect(status)

    assert [event["action"] for event in job.events] == ["denied" if status else "read-only"]
    execute(PYTHON, "-S", "-B", "-c", "open('file', 'r+').close()").expect(0)


def test_nested_guards_each_take_it_back():
    Path("file").touch()
    Path("job").mkdir()
    outer = attach(*only("write-outside"))

    job = guarded("liveguard-bpf", "scope", "--", PYTHON, "-S", "-B", "-c",
                  FALL_BACK % "../file", flags=only("write-outside"), cwd="job",
                  cgroup=outer.cgroup).expect(0)

    assert [event["action"] for event in job.events + outer.events()] == ["read-only"] * 2
    assert outer.status()["denied"] == 0
