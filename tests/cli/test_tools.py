"""The test system cannot pass by running nothing, and keeps harmful suites off the host."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def run(*argv, **options):
    return subprocess.run(argv, cwd=ROOT, capture_output=True, text=True, **options)


@pytest.mark.parametrize("body, total", [
    ("def test_probe(): pass", "1 passed, 0 failed"),
    ("def test_probe(): assert False", "0 passed, 1 failed"),
    ("def test_probe(): pytest.skip()", "0 passed, 1 failed"),
    ("def test_probe(): os._exit(0)", "0 passed, 1 failed"),
    ("", "0 passed, 1 failed"),
], ids=["pass", "failure", "skip", "sudden end", "empty"])
def test_runner_passes_only_what_passed(tmp_path, body, total):
    (tmp_path / "test_probe.py").write_text(f"import os, pytest\n{body}\n")
    result = run(sys.executable, "tests/tools/run-tests", "--build", tmp_path, "cli", "--",
                 tmp_path / "test_probe.py")
    assert result.stdout.splitlines()[-1] == total
    assert (result.returncode == 0) == total.endswith(" 0 failed")


@pytest.mark.parametrize("suite", ["tests/guest", "tests/demo/suite"])
def test_harmful_suite_refuses_the_host(suite):
    # Only collection is asked for, so that a broken refusal runs no test.
    result = run(sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "--collect-only",
                 suite)
    assert result.returncode == pytest.ExitCode.USAGE_ERROR
    assert "only in a throwaway guest" in result.stderr


def test_guest_names_a_kernel_that_it_cannot_find():
    result = run("tests/tools/guest", "-k", "0.0-absent", "--", "true")
    assert result.returncode == 2
    assert "/boot/vmlinuz-0.0-absent" in result.stderr
