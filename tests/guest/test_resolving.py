"""Paths are resolved with the caller's rights, and what cannot be is never passed over."""

import os
from pathlib import Path
from subprocess import PIPE

import pytest
from checkouts import GIT_ENV, checkout
from fuse import fuse_fixture  # noqa: F401
from harness import BINARY, PINS, USER, Cgroup, attach, execute, liveguard, program, spawn
from mounting import mounts_fixture  # noqa: F401

either_start = pytest.mark.parametrize("start", [[], ["sudo", "-E"]], ids=["user", "sudo"])


def run(start, *arguments, **options):
    return execute(*start, BINARY, "run", *arguments, user=USER, env=GIT_ENV, **options)


@either_start
def test_a_linked_worktree_on_a_mount_that_root_cannot_read(start, fuse):
    checkout(fuse.source / "c", "linked")
    fuse.mount()
    relink_there = (f"cd {fuse.point}/c && data=$PWD/tree.main/.git/worktrees/tree && "
                    "echo gitdir: $data >tree/.git && echo $PWD/tree/.git >$data/gitdir")
    execute("sh", "-c", relink_there, user=USER).expect(0)
    there = ["env", "-C", fuse.point / "c/tree"]  # root could not enter it for the user
    ref = fuse.source / "c/tree.main/.git/refs/heads/main"
    commit, before = ["git", "commit", "-qam", "x"], ref.read_text()
    assert "Permission denied" in execute("ls", fuse.point).expect(2).stderr

    assert "rule checkout" in run([*there, *start], "--", *commit).stderr
    assert ref.read_text() == before

    execute(*there, *commit, user=USER, env=GIT_ENV).expect(0)
    assert ref.read_text() != before


@either_start
def test_a_symlink_there_and_one_that_only_root_can_read(start, fuse, scratch):
    Path("private").mkdir(0o700)
    for link, target in (fuse.source / "link", "one"), (Path("private/link"), "two"):
        link.symlink_to(scratch / target)
    fuse.mount()
    flags = ["--protect-path", fuse.point / "link", "--protect-path", "private/link"]

    run(start, *flags, "--", "touch", "one", "two").expect(1)
    assert not Path("one").exists() and not Path("two").exists()

    run(start, "--", "touch", "one", "two").expect(0)


def test_what_nobody_can_resolve_starts_nothing(fuse):
    Path("loop").symlink_to("loop")
    fuse.mount()
    guard = attach()
    before = guard.status()
    for path, cause in (fuse.point / "x", "Permission denied"), ("loop/x", "loop"):
        for result, status in [
            (liveguard("run", "--protect-path", path, "--", "touch", "ran"), 125),
            (liveguard("attach", "--cgroup", Cgroup(), "--protect-path", path), 1),
            (liveguard("protect", guard.name, "--path", "kept", "--path", path), 1),
        ]:
            assert "cannot protect" in result.expect(status).stderr and cause in result.stderr
    assert not Path("ran").exists() and guard.status() == before


def test_a_deleted_current_directory_is_still_in_its_checkout(scratch):
    tree = checkout(scratch / "c")
    script = f'mkdir -p a/b && cd a/b && rm -r ../../a && "$@" git -C {tree} branch new'

    execute("sh", "-c", script, "sh", BINARY, "run", "--", cwd=tree, env=GIT_ENV)
    assert not (tree / ".git/refs/heads/new").exists()

    execute("sh", "-c", script, "sh", cwd=tree, env=GIT_ENV).expect(0)
    assert (tree / ".git/refs/heads/new").exists()


def test_status_names_what_a_mount_or_a_repointed_symlink_has_left_open(scratch, mounts):
    for name in "kept", "covered", "old", "new":
        os.mkdir(name)
    Path("link").symlink_to("old")
    kept, covered, link = (str(scratch / name) for name in ("kept", "covered", "link"))
    guard = attach("--profile=none", *[f"--protect-path={path}" for path in (kept, covered, link)])
    assert guard.status()["lapsed"] == []

    mounts.tmpfs(scratch / "covered")
    execute("ln", "-sfn", "new", "link").expect(0)

    entry = guard.status()
    assert (entry["protected"]["paths"], entry["lapsed"]) == ([kept], [covered, link])
    assert f"`protect` them again: {covered} {link}" in liveguard("status").stdout
    guard.execute("touch", "covered/1", "link/1").expect(0)

    liveguard("protect", guard.name, "--path", link).expect(0)
    assert guard.status()["lapsed"] == []
    guard.execute("touch", "covered/2", "link/2").expect(1)
    assert os.listdir("covered") == os.listdir("link") == ["1"]


def test_a_protect_that_overflows_the_table_changes_nothing():
    names = [f"d{number}" for number in range(100)]
    guard = attach()
    making_room = attach(*[f"--protect-path=other/{name}" for name in names[:20]])
    before = guard.status()
    with spawn(program("fill_map"), *PINS.glob("*/maps/marks"), stdin=PIPE, stdout=PIPE) as filler:
        assert int(filler.stdout.readline()) > 60_000
        making_room.detach().expect(0)
        result = liveguard("protect", guard.name, "--pid", 1, *[f"--path={name}" for name in names])
        assert "at most" in result.expect(1).stderr
        assert guard.status() == before
        guard.execute("mkdir", *names).expect(0)
