"""What every way of installing is held to."""

import contextlib
from pathlib import Path

import pytest
from harness import BUILD, ROOT, USER, Decoy, execute


@contextlib.contextmanager
def hidden(*folders):
    with contextlib.ExitStack() as mounts:
        for folder in folders:
            execute("mount", "-t", "tmpfs", "tmpfs", folder).expect(0)
            mounts.callback(execute, "umount", folder)
        yield


@pytest.fixture(name="small_dpkg")
def small_dpkg_fixture():
    """dpkg and apt know the host's packages, but not their many files."""
    database = Path("/var/lib/dpkg")
    kept = {name: (database / name).read_bytes() for name in ("status", "info/format")}
    with hidden(database, "/var/lib/apt/lists", "/var/cache/apt"):
        for folder in "info", "updates":
            (database / folder).mkdir()
        for name, content in kept.items():
            (database / name).write_bytes(content)
        yield


def assert_does_the_main_job(binary):
    decoy = Decoy(user=USER)
    act = ["sh", "-c", f"kill {decoy.pid} || true"]
    with hidden("/usr/local/bin", BUILD, ROOT):
        assert not list(ROOT.iterdir())
        job = execute(binary, "run", "--profile", "hermes", "--", *act, user=USER)
    assert "signal-outside" in job.expect(122).stderr
    assert decoy.alive()

    execute(*act, user=USER).expect(0)
    assert not decoy.alive()
