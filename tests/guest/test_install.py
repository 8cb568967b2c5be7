"""Each way of installing gives a program that does the main job without the source tree."""

import contextlib
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, USER, Decoy, execute

# With no guard standing, each program has to load the BPF object that it carries.
pytestmark = pytest.mark.no_guard


@contextlib.contextmanager
def hidden(*folders):
    with contextlib.ExitStack() as mounts:
        for folder in folders:
            execute("mount", "-t", "tmpfs", "tmpfs", folder).expect(0)
            mounts.callback(execute, "umount", folder)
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


@pytest.fixture
def dpkg(scratch):
    """dpkg with a database that knows the host's packages, but not their many files."""
    for folder in ["info", "updates"]:
        (scratch / "dpkg" / folder).mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", scratch / "dpkg")
    shutil.copy("/var/lib/dpkg/info/format", scratch / "dpkg/info")
    return lambda *arguments: execute("dpkg", f"--admindir={scratch}/dpkg", "--log=/dev/null",
                                      "--no-triggers", *arguments).expect(0)


def test_installed_deb(dpkg):
    deb = max(BUILD.glob("dist/*.deb"), key=lambda path: path.stat().st_mtime)
    dpkg("--install", deb)
    try:
        assert_does_the_main_job("liveguard-bpf")
    finally:
        dpkg("--purge", "liveguard-bpf")
    assert not Path("/usr/bin/liveguard-bpf").exists()


def test_static_binary(scratch):
    assert_does_the_main_job(shutil.copy(BUILD / "static/liveguard-bpf", scratch))


def test_build_from_a_clone(scratch):
    shutil.copytree(BUILD / "clone/prefix", scratch / "prefix")
    assert_does_the_main_job(scratch / "prefix/bin/liveguard-bpf")
