"""With no flag and no policy, as a newcomer starts."""

import os

import pytest
from checkouts import checkout
from harness import USER, Cgroup, Guard, events, execute, liveguard, unique_name

pytestmark = pytest.mark.both_backends

WORK = "echo made >made; echo made >$CARGO_HOME/registry/made; rm -r ~/Documents draft; true"


@pytest.fixture
def place(scratch):
    """The options for a command of a developer's, in their checkout."""
    home, tree = scratch / "home", checkout(scratch / "c")
    (home / "Documents").mkdir(parents=True)
    (scratch / "cargo/registry").mkdir(parents=True)
    (tree / "draft").touch()
    execute("chown", "-R", USER.name, scratch).expect(0)
    return {"user": USER, "cwd": tree, "env": {"HOME": home, "CARGO_HOME": scratch / "cargo"}}


def assert_only_the_accidents_failed(name, place):
    home, tree = place["env"]["HOME"], place["cwd"]
    assert [event["rule"] for event in events(name)] == ["write-outside", "uncommitted"]
    assert (tree / "made").exists() and (place["env"]["CARGO_HOME"] / "registry/made").exists()
    assert (home / "Documents").exists() and (tree / "draft").exists()
    execute("sh", "-c", WORK, **place).expect(0)
    assert not (home / "Documents").exists() and not (tree / "draft").exists()


@pytest.mark.smoke
@pytest.mark.parametrize("policy", [None, "write: {allow: [~/.config/app]}", "extends: default"])
def test_run_is_strict(policy, place):
    name = unique_name()
    if policy:
        (place["cwd"] / ".liveguard.yaml").write_text(policy)

    liveguard("run", "--name", name, "--", "sh", "-c", WORK, **place).expect(122)

    assert_only_the_accidents_failed(name, place)


def test_attach_is_strict_and_starts_from_the_callers_directory_and_variables(place):
    guard = Guard(unique_name(), Cgroup())

    execute("sudo", "liveguard-bpf", "attach", "--cgroup", guard.cgroup, "--name", guard.name,
            **place).expect(0)
    guard.execute("sh", "-c", WORK, **place).expect(0)

    assert_only_the_accidents_failed(guard.name, place)


@pytest.mark.parametrize("flag", ["--protect-checkout", "--allow-write"])
def test_attach_leaves_the_current_directory_out_where_a_flag_names_the_place(flag, scratch):
    tree, guard = checkout(scratch / "c"), Guard(unique_name(), Cgroup())

    liveguard("attach", "--cgroup", guard.cgroup, "--name", guard.name, flag, tree).expect(0)

    guard.execute("touch", tree / "new").expect(0)
    guard.execute("touch", "new").expect(1)
    assert not os.path.exists("new")
    execute("touch", "new").expect(0)


def test_basic_is_the_way_back(place):
    (place["cwd"] / ".liveguard.yaml").write_text("extends: basic")

    liveguard("run", "--", "sh", "-c", WORK, **place).expect(0)

    assert not (place["env"]["HOME"] / "Documents").exists()
