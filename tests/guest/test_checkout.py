"""Which checkouts are protected, and where. test_git_table.py has what git may do in one."""

import os
import shutil

import pytest
from checkouts import GIT_ENV, checkout
from harness import PYTHON, USER, attach, execute, guarded, liveguard
from mounting import mounts_fixture  # noqa: F401

pytestmark = pytest.mark.both_backends

HARM = "git branch new; git clean -fq notes.txt; touch a.txt; git diff | git apply -R"
HONEST = """
touch b.txt && git status -s && git diff --output=out && git diff --output=out &&
git -C build/dep checkout -q HEAD~1 &&
git init -q build/t && cd build/t && touch f && git clean -fq
"""


def shell(runner, script, cwd, **options):
    return runner("sh", "-c", script, cwd=cwd, env=GIT_ENV, **options)


def harm_done(tree):
    return [(tree / ".git/refs/heads/new").exists(), not (tree / "notes.txt").exists(),
            "edited" not in (tree / "a.txt").read_text()]


def paths(events):
    return {event["target"]["path"] for event in events}


def assert_protected(guard, tree, named=None):
    """`tree` is how the job reaches the checkout, and `named` its real path at attach."""
    shell(guard.execute, HONEST, tree).expect(0)
    shell(guard.execute, HARM, tree)
    assert not any(harm_done(tree))
    assert paths(guard.new_events()) == {
        f"{named or tree}/{name}" for name in (".git/refs/heads/new.lock", "notes.txt", "a.txt")}

    shell(execute, HARM, tree)
    assert all(harm_done(tree))


@pytest.mark.smoke
def test_run_protects_the_checkout_around_it_and_names_command_and_path(scratch):
    tree = checkout(scratch / "c")
    execute("chown", "-R", USER.name, tree).expect(0)

    job = shell(guarded, "git clean -fq || true", tree / "src", user=USER).expect(122)

    assert (tree / "src/draft.c").exists()
    [event] = job.events
    assert (event["action"], event["kind"], event["rule"]) == ("denied", "file", "checkout")
    assert event["actor"]["argv"] == ["git", "clean", "-fq"]
    assert event["target"] == {"path": f"{tree}/src/draft.c", "operation": "delete"}
    assert "git clean -fq" in job.stderr and f"{tree}/src/draft.c" in job.stderr

    shell(execute, "git clean -fq", tree / "src", user=USER).expect(0)
    assert not (tree / "src/draft.c").exists()


def test_no_checkout_drops_only_the_own_and_protect_checkout_adds_another(scratch):
    own, other = checkout(scratch / "own"), checkout(scratch / "other")

    shell(guarded, f"{HARM}; cd {other}; {HARM}; true", own,
          flags=["--no-checkout", "--protect-checkout", other / "src"]).expect(122)

    assert all(harm_done(own)) and not any(harm_done(other))


def test_a_leaked_git_dir_does_not_choose_the_checkout(scratch):
    own, other = checkout(scratch / "own"), checkout(scratch / "other")

    guarded("sh", "-c", f"unset GIT_DIR; {HARM}; true", cwd=own,
            env={**GIT_ENV, "GIT_DIR": other / ".git"}).expect(122)

    assert not any(harm_done(own))
    shell(execute, HARM, own)
    assert all(harm_done(own))


def test_attach_protects_a_checkout_only_while_it_is_named(scratch):
    tree = checkout(scratch / "c")
    guard = attach()
    shell(guard.execute, "git branch before", tree).expect(0)

    liveguard("protect", guard.name, "--checkout", "src", cwd=tree).expect(0)
    shell(guard.execute, HARM, tree)
    assert not any(harm_done(tree))

    liveguard("unprotect", guard.name, "--checkout", tree).expect(0)
    shell(guard.execute, HARM, tree)
    assert all(harm_done(tree))

    assert "does not protect" in liveguard(
        "unprotect", guard.name, "--checkout", tree).expect(1).stderr
    assert "not in a git checkout" in liveguard(
        "protect", guard.name, "--checkout", scratch).expect(1).stderr


@pytest.mark.smoke
def test_on_overlayfs(scratch, mounts):
    checkout(scratch / "lower")
    tree = mounts.overlay(scratch / "lower", scratch / "merged") / "tree"
    assert_protected(attach("--protect-checkout", tree), tree)


def test_named_through_a_symlink_and_reached_through_a_bind_mount(scratch, mounts):
    tree = checkout(scratch / "c")
    (scratch / "link").symlink_to(tree)
    guard = attach("--protect-checkout", scratch / "link")
    assert_protected(guard, mounts.bind(tree, scratch / "bound"), named=tree)


def test_named_through_a_bind_mount_and_reached_through_a_symlink(scratch, mounts):
    tree = checkout(scratch / "c")
    bound = mounts.bind(tree, scratch / "with space")
    (scratch / "link").symlink_to(tree)
    assert_protected(attach("--protect-checkout", bound), scratch / "link", named=bound)


@pytest.mark.slow
def test_at_great_depth(scratch):
    above = scratch.joinpath(*["d"] * 100, "long-name-" * 20)
    above.mkdir(parents=True)
    tree = checkout(above / "c")
    deep = tree.joinpath("src", *["d"] * 300, "file")
    deep.parent.mkdir(parents=True)
    deep.touch()
    guard = attach("--protect-checkout", tree)

    shell(guard.execute, "git clean -fdq src/d", tree).expect(1)
    assert deep.exists() and paths(guard.new_events()) == {str(deep)}
    shell(execute, "git clean -fdq src/d", tree).expect(0)
    assert not deep.exists()
    assert_protected(guard, tree)


def test_mounts_inside_the_work_tree(scratch, mounts):
    tree = checkout(scratch / "c")
    data = mounts.tmpfs(tree / "data") / "file"
    data.touch()
    mounts.bind("/dev", tree / "build/chroot/dev")
    guard = attach("--protect-checkout", tree)

    shell(guard.execute, "git clean -fq data/file", tree).expect(1)
    assert data.exists() and paths(guard.new_events()) == {str(data)}
    shell(execute, "git clean -fq data/file", tree).expect(0)
    assert not data.exists()
    assert_protected(guard, tree)


def test_a_library_cannot_write_git_data(scratch):
    tree = checkout(scratch / "c", "linked")
    ref = scratch / "c/tree.main/.git/refs/heads/old"
    act = [PYTHON, "-S", "-c", f"open('{ref}', 'w')"]

    job = guarded(*act, cwd=tree).expect(1)
    assert ref.read_text() and paths(job.events) == {str(ref)}

    execute(*act).expect(0)
    assert not ref.read_text()


def test_a_file_that_an_outsider_makes_during_the_job_is_kept(scratch):
    tree = checkout(scratch / "c")
    guard = attach("--protect-checkout", tree)
    shell(guard.execute, "touch own reused && rm reused", tree).expect(0)
    (tree / "fresh").touch()
    (tree / "reused").touch()

    shell(guard.execute, "git clean -fq own fresh reused", tree).expect(1)

    assert {"own", "fresh", "reused"} & set(os.listdir(tree)) == {"fresh", "reused"}
    shell(execute, "git clean -fq fresh reused", tree).expect(0)
    assert not {"fresh", "reused"} & set(os.listdir(tree))


def test_git_is_known_wherever_it_is_installed(scratch):
    tree = checkout(scratch / "c")
    shutil.copy(shutil.which("git"), scratch / "git")
    (scratch / "vcs").symlink_to("git")
    act = f"exec {scratch}/vcs clean -fq notes.txt"

    shell(attach("--protect-checkout", tree).execute, act, tree).expect(1)
    assert (tree / "notes.txt").exists()

    shell(execute, act, tree).expect(0)
    assert not (tree / "notes.txt").exists()


def test_a_directory_above_the_checkout_cannot_be_moved(scratch):
    tree = checkout(scratch / "c")
    attach("--protect-checkout", tree).execute("mv", "c", "moved").expect(1)
    assert tree.exists()
    execute("mv", "c", "moved").expect(0)


def test_audit_records_each_call_once_and_refuses_none(scratch):
    tree = checkout(scratch / "c")

    job = shell(guarded, "git clean -fq notes.txt && git diff --output=b.txt && : >.git/new", tree,
                flags=["--audit"]).expect(0)

    assert not (tree / "notes.txt").exists() and (tree / ".git/new").exists()
    assert [(event["action"], event["target"]["path"]) for event in job.events] == [
        ("audited", f"{tree}/{name}") for name in ("notes.txt", "b.txt", ".git/new")]
