"""Changes to files that an io_uring's threads make for the job."""

import errno
from pathlib import Path

import pytest
from checkouts import checkout
from fence import only, targets
from harness import attach, execute, guarded, program
from mounting import mounts_fixture  # noqa: F401

pytestmark = pytest.mark.both_backends

CALLS = ["overwrite new", "open a", "mkdir folder", "rename a moved", "exchange b c", "unlink b"]


def ring_call(runner, words, **options):
    return runner(program("ring_call"), *words.split(), **options).returncode


@pytest.mark.smoke
@pytest.mark.parametrize("way", ["", "-p "], ids=["worker", "polled"])
def test_on_overlayfs_only_changes_outside_are_refused(way, scratch, mounts):
    for folder in (scratch / "lower/own", scratch / "lower/outside"):
        folder.mkdir(parents=True)
        for name in "abc":
            (folder / name).write_text(name)
    top = mounts.overlay(scratch / "lower", scratch / "merged")
    guard = attach(*only("write-outside", allow=[top / "own"]))

    for words in CALLS:
        assert ring_call(guard.execute, way + words, cwd=top / "own") == 0, words
    assert guard.events() == []

    for words in CALLS:
        assert ring_call(guard.execute, way + words, cwd=top / "outside") == errno.EPERM, words
    assert {path.name: path.read_text() for path in (top / "outside").iterdir()} == dict(
        zip("abc", "abc"))
    assert len(targets(guard.events(), "write-outside")) == len(CALLS)
    for words in CALLS:
        assert ring_call(execute, way + words, cwd=top / "outside") == 0, words


def test_an_exchange_rewrites_uncommitted_work_and_a_rename_takes_it_away(scratch):
    tree = checkout(scratch / "c")
    for name in ("one", "two"):
        (tree / name).write_text(name)
    guard = attach("--protect-checkout", tree, *only("uncommitted"))

    assert ring_call(guard.execute, "exchange one two", cwd=tree) == 0
    assert ring_call(guard.execute, "rename one three", cwd=tree) == errno.EPERM

    assert (tree / "one").read_text() == "two"
    assert targets(guard.events(), "uncommitted") == [("rename", f"{tree}/one")]
    assert ring_call(execute, "rename one three", cwd=tree) == 0


@pytest.mark.slow
def test_node_writes_in_its_own_directory_on_overlayfs(scratch, mounts):
    (scratch / "lower").mkdir()
    top = mounts.overlay(scratch / "lower", scratch / "merged")
    script = """const fs = require('fs').promises;
        fs.writeFile('f', 'x').then(() => fs.mkdir('d')).then(() => fs.rename('f', 'd/f'))"""

    guarded("node", "-e", script, flags=["--profile", "default"], cwd=top,
            env={"UV_USE_IO_URING": 1}).expect(0)

    assert Path(top / "d/f").read_text() == "x"
