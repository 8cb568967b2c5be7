"""The real tools that drive git, as a user who is not root, and what changes after the survey."""

import json
import os
import socket
import threading

import pytest
from checkouts import GIT_ENV, checkout
from harness import NODE_MODULES, USER, attach, execute, guarded

ENV = {**GIT_ENV, "PATH": f"{NODE_MODULES}/.bin:{os.environ['PATH']}"}
STATE = "git for-each-ref; git ls-files -s; git stash list; git config -l; git status -s"
PRE_COMMIT = {"repos": [{"repo": "local", "hooks": [
    {"id": "look", "name": "look", "entry": "grep -q staged", "language": "system",
     "files": "a.txt"}]}]}


def shell(runner, script, tree, **options):
    return runner("sh", "-c", script, cwd=tree, env=ENV, user=USER, **options)


def state(tree):
    return shell(execute, STATE, tree).expect(0).stdout


@pytest.fixture
def tree(scratch):
    """A clone in which a change to a.txt is staged."""
    tree = checkout(scratch / "c", "clone")
    (tree / "a.txt").write_text("staged\n")
    # Git writes the index again for a file that is as young as the index.
    os.utime(tree / "a.txt", (1, 1))
    (tree / ".pre-commit-config.yaml").write_text(json.dumps(PRE_COMMIT))
    (tree / ".lintstagedrc.json").write_text(json.dumps({"a.txt": "grep -q staged"}))
    execute("chown", "-R", USER.name, scratch / "c").expect(0)
    shell(execute, "git add -A", tree).expect(0)
    return tree


@pytest.mark.parametrize("command", [
    "husky",
    "pre-commit run",
    pytest.param("lint-staged", marks=pytest.mark.slow),
    pytest.param("git stash clear && lint-staged", id="lint-staged with no stash"),
])
def test_a_tool_that_changes_nothing_passes(tree, command):
    *preparation, tool = command.split(" && ")
    shell(execute, " && ".join(preparation), tree).expect(0)
    before = state(tree)

    assert not shell(guarded, tool, tree).expect(0).events

    assert state(tree) == before


@pytest.mark.slow
def test_npm_install_with_husky(tree):
    (tree / "package.json").write_text(json.dumps({"scripts": {"prepare": "husky"}}))
    install = "npm install --offline --no-audit --no-update-notifier"
    assert not shell(guarded, install, tree).expect(0).events
    assert (tree / ".husky/_/pre-commit").exists()


@pytest.mark.parametrize("arguments", ["a.txt", "-a", ""])
def test_a_guarded_hook_of_an_unguarded_commit(tree, arguments):
    hook = tree / ".husky/_/pre-commit"
    hook.parent.mkdir(parents=True)
    hook.write_text("#!/bin/sh\ntouch b.txt\n"
                    "exec liveguard-bpf run -- sh -c 'git status -s && git write-tree'\n")
    hook.chmod(0o755)

    shell(execute, f"git commit -qm hooked {arguments}", tree).expect(0)

    assert shell(execute, "git log -1 --format=%s", tree).stdout == "hooked\n"


def test_a_backup_gives_no_right_to_another_stash(tree):
    store = "git stash store -qm 'lint-staged automatic backup' $(git stash create)"
    shell(execute, f"echo older >b.txt && {store} && echo newer >b.txt", tree).expect(0)
    before = state(tree)
    drops = "! git stash drop 1 && git stash drop && ! git stash drop"

    job = shell(guarded, f"{store} && {drops}", tree)

    assert job.returncode == 122 and state(tree) == before
    shell(execute, "git stash drop", tree).expect(0)
    assert state(tree) != before


def test_what_an_outsider_has_changed_since_stays(tree):
    guard = attach("--protect-checkout", tree)
    shell(execute, "git config core.hooksPath other && git remote add late ../far.git", tree)
    acts = ["git config core.hooksPath .husky/_", "git push -q late HEAD:new"]
    before = state(tree)

    for act in acts:
        assert shell(guard.execute, act, tree).returncode and guard.new_events()

    assert state(tree) == before and not (tree.parent / "far.git/refs/heads/new").exists()
    shell(execute, " && ".join(acts), tree).expect(0)


def test_submodules_are_not_synced_to_a_new_url(tree):
    shell(execute, "sed -i s/sub.git/far.git/ .gitmodules", tree).expect(0)
    before = state(tree)

    assert shell(guarded, "git submodule sync", tree).events and state(tree) == before

    shell(execute, "git submodule sync", tree).expect(0)
    assert state(tree) != before


def test_a_linked_worktree_protects_the_main_one(tree):
    (tree / "notes").touch()
    act = f"git -C {tree} clean -fq"

    assert shell(guarded, act, tree.with_suffix(".side")).events and (tree / "notes").exists()

    shell(execute, act, tree).expect(0)
    assert not (tree / "notes").exists()


@pytest.mark.smoke
@pytest.mark.both_backends
@pytest.mark.parametrize("scheme", ["git", "http"])
def test_a_push_is_refused_before_it_connects(tree, scheme):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        shell(execute, f"git remote add net {scheme}://{address}/r.git", tree).expect(0)
        act = f"git push {scheme}://{address}/r HEAD"

        [event] = shell(guarded, act, tree).expect(128).events

        assert (event["rule"], event["target"]) == (
            "checkout", {"path": f"{tree}/.git", "operation": "push"})
        server.setblocking(False)
        pytest.raises(BlockingIOError, server.accept)

        server.settimeout(60)
        pushing = threading.Thread(target=shell, args=(execute, act, tree))
        pushing.start()
        server.accept()[0].close()
    pushing.join()


def test_an_audited_push_goes_through_with_one_event(tree):
    job = shell(guarded, "git push -q ../origin.git HEAD:new", tree, flags=["--audit"]).expect(0)

    assert (tree.parent / "origin.git/refs/heads/new").exists()
    assert [event["target"]["operation"] for event in job.events].count("push") == 1
