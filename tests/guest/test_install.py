"""Each way of installing gives a program that does the main job without the source tree."""

import shutil
from pathlib import Path

import pytest

from harness import ARCH, BUILD, DIST, execute
from installed import assert_does_the_main_job, small_dpkg_fixture  # noqa: F401

# With no guard standing, each program has to load the BPF object that it carries.
pytestmark = pytest.mark.no_guard


def dpkg(*arguments):
    execute("dpkg", "--log=/dev/null", "--no-triggers", *arguments).expect(0)


def test_installed_deb(small_dpkg):
    deb = max(DIST.glob(f"*_{ARCH}.deb"), key=lambda path: path.stat().st_mtime)
    dpkg("--install", deb)
    try:
        assert_does_the_main_job("liveguard-bpf")
    finally:
        dpkg("--purge", "liveguard-bpf")
    assert not Path("/usr/bin/liveguard-bpf").exists()


def test_static_binary(scratch):
    assert_does_the_main_job(shutil.copy(DIST / f"liveguard-bpf-linux-{ARCH}", scratch))


def test_build_from_a_clone(scratch):
    shutil.copytree(BUILD / "clone/prefix", scratch / "prefix")
    assert_does_the_main_job(scratch / "prefix/bin/liveguard-bpf")
