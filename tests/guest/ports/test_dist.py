"""The packages of `make dist`, installed as a user does. test_install.py has the programs."""

import shutil
from pathlib import Path

import pytest
from harness import BUILD, DIST, PYTHON, ROOT, USER, Decoy, execute, guarded, liveguard
from installed import hidden

pytestmark = pytest.mark.time_limit(900)

PYTEST_SUITE = """
import contextlib, os

def test_guilty():
    with contextlib.suppress(PermissionError):
        os.kill(int(os.environ["DECOY"]), 15)

def test_innocent():
    pass
"""
NODE_SUITE = """
const { test } = require('node:test');

test('guilty', () => {
  try { process.kill(Number(process.env.DECOY)); } catch {}
});
test('innocent', () => {});
"""


def released_files():
    return [line.split()[1] for line in (DIST / "SHA256SUMS").read_text().splitlines()]


def download(suffix):
    [name] = [name for name in released_files() if name.endswith(suffix)]
    return Path(shutil.copy(DIST / name, ".")).absolute()


def run_both_ways(*argv, env):
    """The output of a suite with one guilty test, which passes once there is no guard."""
    decoy = Decoy(user=USER)
    options = {"user": USER, "env": {**env, "DECOY": decoy.pid}, "timeout": 600}
    with hidden(BUILD, ROOT):
        job = guarded(*argv, **options).expect(1)
        assert decoy.alive()
        execute(*argv, **options).expect(0)
        assert not decoy.alive()
    assert "1 call was denied by rule signal-outside" in job.stdout
    return job.stdout


def test_the_checksums_cover_a_whole_release():
    version = liveguard("--version").stdout.split()[1]
    assert sorted(released_files()) == sorted([
        "liveguard-bpf-linux-amd64", f"liveguard-bpf_{version}_amd64.deb",
        "liveguard-bpf-linux-arm64", f"liveguard-bpf_{version}_arm64.deb",
        f"pytest_liveguard-{version}-py3-none-any.whl", f"liveguard-bpf-{version}.tgz",
        f"liveguard-go-{version}.tar.gz"])
    execute("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=DIST).expect(0)


def test_the_wheel(scratch):
    env = {"PYTHONUSERBASE": scratch / "local"}
    execute(PYTHON, "-m", "pip", "install", "--user", "--break-system-packages", "--no-index",
            download(".whl"), user=USER, env=env, timeout=600).expect(0)
    Path("test_suite.py").write_text(PYTEST_SUITE)

    output = run_both_ways(PYTHON, "-m", "pytest", "--assert=plain", "test_suite.py", env=env)
    assert "FAILED test_suite.py::test_guilty" in output and "1 failed, 1 passed" in output


def test_the_npm_package(scratch):
    env = {"npm_config_cache": scratch / "cache"}
    execute("npm", "install", "--offline", "--no-audit", "--prefix", scratch, download(".tgz"),
            user=USER, env=env, timeout=600).expect(0)
    Path("suite.js").write_text(NODE_SUITE)

    output = run_both_ways("node", "--import", "liveguard-bpf/node", "--test",
                           "--test-reporter=tap", "suite.js", env=env)
    assert "not ok 1 - guilty" in output and "\nok 2 - innocent" in output
