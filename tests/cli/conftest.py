"""Tests of the verbs that need no root. They run on the host, so none may load BPF."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def binary():
    return Path(os.environ.get("LIVEGUARD_BPF", ROOT / "build/liveguard-bpf")).resolve()


@pytest.fixture(scope="session")
def liveguard(binary):
    """Runs the binary. Takes the options of subprocess.run()."""
    def run(*arguments, **options):
        defaults = {"capture_output": True, "encoding": "utf-8", "errors": "surrogateescape",
                    "timeout": 60}
        return subprocess.run([binary, *arguments], **{**defaults, **options})
    return run
