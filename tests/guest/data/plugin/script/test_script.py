"""The outer test gives the SCRIPT."""

import os
import subprocess


def test_script_runs(monkeypatch):
    subprocess.run(["/bin/sh", "-c", os.environ["SCRIPT"]])
    for name in "posix_spawnp", "pipe", "waitpid":
        monkeypatch.delattr(os, name)


def test_script_is_over():
    pass
