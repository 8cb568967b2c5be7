"""The path rule."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest
from checkouts import GIT_ENV, checkout
from harness import USER, attach, execute, guarded, liveguard, program
from mounting import mounts_fixture  # noqa: F401

pytestmark = pytest.mark.both_backends

# `live` is a protected tree, `config` a protected file, and `later` protected but absent.
CALLS = [
    *[f"{call} {path}" for path in ("live/deep/file", "config") for call in (
        "append", "update", "overwrite", "open-truncate", "truncate", "unlink", "chmod", "chown")],
    *[f"{call} live/deep/file" for call in (
        "fchmod", "utimes", "setxattr", "removexattr", "setacl")],
    *[f"{call} live/new" for call in ("overwrite", "open-create", "mkdir", "mkfifo", "bind")],
    "tmpfile live", "chmod live", "rmdir live/empty",
    "rename free config", "rename config new", "rename live new", "rename free live/new",
    "rename live/deep/file new", "rename live/deep/file live/new", "exchange free config",
    "link config new", "link free live/new", "symlink free live/new",
    "overwrite later", "mkdir later", "symlink free later", "rename free later", "link free later",
]
SHOWN = {"show": " ".join(CALLS).split()}


def furnish(place):
    (place / "live/deep").mkdir(parents=True)
    (place / "live/empty").mkdir()
    for name in ("live/deep/file", "config", "free"):
        (place / name).write_text(name)
    os.setxattr(place / "live/deep/file", "trusted.old", b"x")


def snapshot(place):
    listing = execute("find", place, "-printf", "%P %y %m %U %s %n %T@ %C@\n").expect(0)
    return sorted(listing.stdout.splitlines())


def protecting(place):
    return [f"--protect-path={place}/{name}" for name in ("live", "config", "later")]


def showing_calls():
    """The flags under which an event masks no word of a call."""
    Path("shown.yaml").write_text(json.dumps({"extends": "basic", "arguments": SHOWN}))
    return ["--policy", Path("shown.yaml").resolve()]


def call(runner, words, cwd=None):
    return runner(program("file_call"), *words.split(), cwd=cwd).returncode


def calls_in(events, action):
    assert {(event["action"], event["kind"], event["rule"]) for event in events} == {
        (action, "file", "path")}
    return [" ".join(event["actor"]["argv"][1:]) for event in events]


def assert_refused_only_in_job(guard, words):
    assert call(guard.execute, words) == errno.EPERM
    assert call(execute, words) == 0


@pytest.mark.smoke
@pytest.mark.parametrize("file_system", ["tmpfs", "overlay"])
def test_every_change_is_refused_with_one_event(file_system, scratch, mounts):
    place, calls = scratch / "lower", CALLS.copy()
    furnish(place)
    if file_system == "overlay":
        place = mounts.overlay(place, scratch / "merged")
        calls.remove("tmpfile live")  # overlayfs has no O_TMPFILE on 6.1
    before = snapshot(place)
    guard = attach(*showing_calls(), *protecting(place))

    results = {words: call(guard.execute, words, place) for words in calls}

    assert results == dict.fromkeys(calls, errno.EPERM)
    assert snapshot(place) == before
    assert calls_in(guard.events(), "denied") == calls


def test_a_file_that_nobody_has_looked_up_gives_one_event_too(scratch, mounts):
    furnish(scratch / "lower")
    place = mounts.overlay(scratch / "lower", scratch / "merged")
    guard = attach(*showing_calls(), *protecting(place))

    assert call(guard.execute, "overwrite live/deep/file", place) == errno.EPERM
    assert calls_in(guard.events(), "denied") == ["overwrite live/deep/file"]
    assert call(execute, "overwrite live/deep/file", place) == 0


def test_every_change_succeeds_unguarded(scratch):
    for number, words in enumerate(CALLS):
        furnish(scratch / str(number))
        assert call(execute, words, scratch / str(number)) == 0, words


def test_under_audit_every_change_succeeds_with_one_event(scratch):
    places = {words: scratch / str(number) for number, words in enumerate(CALLS)}
    for place in places.values():
        furnish(place)
    guard = attach("--audit", *showing_calls(),
                   *[flag for place in places.values() for flag in protecting(place)])

    results = {words: call(guard.execute, words, place) for words, place in places.items()}

    assert results == dict.fromkeys(CALLS, 0)
    assert calls_in(guard.events(), "audited") == CALLS


def test_reading_and_neighbours_are_free(scratch):
    furnish(scratch)
    script = """cat config && cp -a live live2 && mkdir -p live/deep && touch config.new liv &&
        mv free free2 && ln -s config link && rm link && mkdir x && touch x/config && rm -r live2"""

    assert guarded("sh", "-c", script, flags=protecting(scratch)).expect(0).events == []


def test_it_holds_after_an_outsider_replaces_or_creates_the_path(scratch):
    furnish(scratch)
    guard = attach(*protecting(scratch), "--protect-path", scratch / "not/yet/there")
    os.replace("free", "config")
    os.rename("live", "retired")
    for folder in ("live", "not/yet/there"):
        os.makedirs(folder)

    for path in ("config", "live/new", "not/yet/there/new"):
        assert_refused_only_in_job(guard, f"overwrite {path}")
    assert call(guard.execute, "overwrite retired/new") == 0
    assert [event["target"]["path"] for event in guard.events()] == [
        f"{scratch}/{path}" for path in ("config", "live/new", "not/yet/there/new")]


def test_the_way_to_a_path_can_be_made_but_not_changed(scratch):
    guard = attach("--protect-path", scratch / "a/b/c")
    assert_refused_only_in_job(guard, "symlink elsewhere a")
    os.unlink("a")
    guard.execute("mkdir", "-p", "a/b").expect(0)
    assert_refused_only_in_job(guard, "rename a moved")


def test_through_symlinks_and_mounts(scratch, mounts):
    furnish(scratch)
    far = mounts.tmpfs(scratch / "far")
    (far / "file").touch()
    (scratch / "link").symlink_to(far)
    (scratch / "to-config").symlink_to("config")
    mounts.tmpfs(scratch / "live/empty")
    guard = attach(*protecting(scratch), "--protect-path", scratch / "link/file")
    mounts.bind(scratch / "live/deep", scratch / "bound")

    for words in ("append to-config", "append bound/file", "mkdir live/empty/new",
                  "append link/file", "append far/file", "unlink link"):
        assert_refused_only_in_job(guard, words)
    assert call(guard.execute, "overwrite far/neighbour") == 0


def test_at_great_depth(scratch):
    root = scratch.joinpath(*["d"] * 100, "n" * 255)
    deep = root.joinpath(*["d"] * 800)
    execute("mkdir", "-p", deep).expect(0)
    guard = attach("--protect-path", root)

    assert_refused_only_in_job(guard, f"overwrite {deep}/file")
    path = guard.events()[0]["target"]["path"]
    assert path.startswith(f"{root}/…/d/") and path.endswith("/d/file")
    execute("rm", "-r", root).expect(0)


# The kernel remembers where a directory lies. A deep one is vouched for in another way.
DEPTHS = pytest.mark.parametrize("depth", [1, 40])


@DEPTHS
def test_a_known_directory_follows_an_outsiders_rename_of_one_above(depth, scratch):
    below = Path(*["d"] * depth)
    ("free" / below).mkdir(parents=True)
    guard = attach("--protect-path", scratch / "live")

    for _ in range(2):
        assert call(guard.execute, f"overwrite free/{below}/file") == 0
        os.rename("free", "live")
        assert_refused_only_in_job(guard, f"overwrite live/{below}/file")
        os.rename("live", "free")


@DEPTHS
def test_a_directory_is_not_taken_for_a_deleted_one(depth, scratch):
    below = Path(*["d"] * depth)
    guard = attach("--protect-path", scratch / "live")

    for top, result in [("free", 0), ("live", errno.EPERM)] * 4:
        (top / below).mkdir(parents=True)
        assert call(guard.execute, f"overwrite {top}/{below}/file") == result
        assert call(execute, f"overwrite {top}/{below}/file") == 0
        shutil.rmtree(top)


def test_a_known_directory_follows_an_amendment(scratch):
    furnish(scratch)
    guard = attach()
    assert call(guard.execute, "append live/deep/file") == 0

    liveguard("protect", guard.name, "--path", "live").expect(0)
    assert_refused_only_in_job(guard, "append live/deep/file")

    liveguard("unprotect", guard.name, "--path", "live").expect(0)
    assert call(guard.execute, "append live/deep/file") == 0


def test_names_of_every_length(scratch):
    names = ["n" * length for length in (*range(1, 42), 255)]
    guard = attach(*[f"--protect-path={scratch}/{name}" for name in names])
    act = ["sh", "-c", 'for name; do true >"$name"; true >"${name#n}x"; done', "sh", *names]

    guard.execute(*act).expect(0)
    assert sorted(os.listdir()) == sorted(name[1:] + "x" for name in names)

    execute(*act).expect(0)
    assert set(names) < set(os.listdir())


def test_protect_and_unprotect(scratch):
    furnish(scratch)
    guard, bystander = attach(), attach()
    liveguard("protect", guard.name, "--path", "config", "--path", "live/").expect(0)
    assert_refused_only_in_job(guard, "append config")
    assert call(bystander.execute, "append config") == 0

    liveguard("unprotect", guard.name, "--path", scratch / "config").expect(0)
    assert call(guard.execute, "append config") == 0
    assert_refused_only_in_job(guard, "append live/deep/file")
    assert "does not protect" in liveguard(
        "unprotect", guard.name, "--path", "config").expect(1).stderr


def test_the_default_profile_protects_the_unit_directories(scratch):
    folders = ["/etc/systemd/system", "/run/systemd/system", f"{scratch}/.config/systemd/user"]
    absent = [folder for folder in folders if not os.path.exists(folder)]
    act = ["sh", "-c", 'for d; do mkdir -p "$d" && touch "$d/decoy.x"; done; true', "sh", *folders]

    def made():
        return [Path(folder, "decoy.x").exists() for folder in folders]

    job = guarded(*act, env={"HOME": scratch}).expect(122)
    assert not any(made()) and set(job.rules) == {"path"}

    guarded(*act, env={"HOME": scratch}, flags=["--allow", "path"]).expect(0)
    assert all(made())
    execute("rm", "-r", *[f"{folder}/decoy.x" for folder in folders], *absent).expect(0)


def test_hermes_home_is_protected_but_not_the_checkout_below_it():
    home = USER.home / ".hermes"
    home.mkdir()
    tree = checkout(home / "agent", "linked")
    execute("chown", "-R", USER.name, home).expect(0)
    script = "touch b.txt && git status -s && mkdir out; echo x >~/.hermes/config.yaml; true"

    job = guarded("sh", "-c", script, flags=["--profile", "hermes"], cwd=tree, user=USER,
                  env=GIT_ENV).expect(122)

    assert (tree / "out").exists() and not (home / "config.yaml").exists()
    assert [event["target"]["path"] for event in job.events] == [f"{home}/config.yaml"]

    execute("sh", "-c", "echo x >~/.hermes/config.yaml", user=USER).expect(0)
    assert (home / "config.yaml").exists()
    execute("rm", "-r", home).expect(0)


def test_a_protected_path_inside_the_own_checkout_holds(scratch):
    tree = checkout(scratch / "c")
    job = guarded("rm", "src/lib.c", "b.txt", flags=["--protect-path", "src"], cwd=tree).expect(1)
    assert job.rules == ["path"]
    assert (tree / "src/lib.c").exists() and not (tree / "b.txt").exists()
    execute("rm", "src/lib.c", cwd=tree).expect(0)
