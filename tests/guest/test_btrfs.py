"""Btrfs makes and deletes subvolumes on an ioctl, which meets no inode hook."""

from pathlib import Path

import pytest
from checkouts import GIT_ENV
from fence import targets
from harness import PINS, USER, attach, execute, guarded
from mounting import mounts_fixture  # noqa: F401

pytestmark = pytest.mark.both_backends


def shell(runner, script, **options):
    return runner("sh", "-ec", script, **options)


@pytest.fixture(name="home")
def home_fixture(scratch, mounts):
    """A home in a subvolume, as distributions lay it out, with a checkout in another."""
    disk = mounts.btrfs(scratch / "disk.img", scratch / "home", "@home")
    shell(execute, """for name in photos work work/data; do btrfs subvolume create $name; done
                      echo kept | tee photos/cat work/data/draft; git init -q work
                      chown -R 4242:4242 .""", cwd=disk, env=GIT_ENV).expect(0)
    return disk


def guard_of(home, *flags):
    return attach("--profile", "strict", *flags, cwd=home / "work", env={"HOME": home, **GIT_ENV})


@pytest.mark.slow
@pytest.mark.no_guard
def test_only_a_machine_with_btrfs_has_the_hook_and_later_mounts_are_guarded(scratch, request):
    execute("modprobe", "-r", "btrfs")
    assert not Path("/sys/fs/btrfs").exists()
    first = attach("--profile", "strict", cwd="/")
    assert not list(PINS.glob("*/links/lg_file_ioctl*"))
    # Since Linux 6.17, chattr has a hook of its own, on every file system.
    has_hook = b"\0security_inode_file_setattr\0" in Path("/sys/kernel/btf/vmlinux").read_bytes()
    first.execute("chattr", "+A", scratch).expect(int(has_hook))
    execute("chattr", "+A", scratch).expect(0)

    execute("modprobe", "btrfs").expect(0)
    guard = attach("--profile", "strict", cwd="/")
    home = request.getfixturevalue("home")
    guard.execute("btrfs", "subvolume", "delete", home / "photos").expect(1)
    assert (home / "photos/cat").exists()
    execute("btrfs", "subvolume", "delete", home / "photos").expect(0)


@pytest.mark.slow
def test_changes_to_what_is_not_the_jobs_are_refused(home):
    guard = guard_of(home)
    number = execute("btrfs", "inspect-internal", "rootid", home / "photos").expect(0).stdout
    state = """ls -R; lsattr -d photos; btrfs property get photos; btrfs filesystem label .
               btrfs subvolume get-default ."""
    acts = [
        ("btrfs subvolume create new", "write-outside", "new"),
        ("btrfs subvolume snapshot photos copy", "write-outside", "copy"),
        ("chattr +A photos", "write-outside", "photos"),
        ("btrfs filesystem label . other", "write-outside", None),
        ("btrfs subvolume set-default copy", "write-outside", None),
        ("btrfs property set photos ro true", "write-outside", "photos"),
        ("btrfs subvolume delete work/data", "uncommitted", "work/data"),
        ("btrfs subvolume delete work", "checkout", "work"),
        ("btrfs subvolume delete new", "write-outside", "new"),
        (f"btrfs subvolume delete -i {int(number)} .", "write-outside", None),
    ]
    before = shell(guard.execute, state, cwd=home).expect(0).stdout
    for act, rule, name in acts:
        assert shell(guard.execute, act, cwd=home).returncode != 0, act
        assert shell(execute, state, cwd=home).stdout == before, act
        denials = targets(guard.new_events(), rule)
        assert len(denials) == 1, act
        operation, path = denials[0]
        assert name is None or path == str(home / name)
        assert ("delete" in act) == (operation == "delete")

        shell(execute, act, cwd=home).expect(0)
        before, earlier = shell(execute, state, cwd=home).stdout, before
        assert before != earlier, act


def test_a_user_deletes_only_the_subvolumes_that_the_job_made(home):
    options = {"user": USER, "cwd": home / "work", "env": {"HOME": home, **GIT_ENV},
               "flags": ["--profile", "strict"]}
    honest = """btrfs subvolume create own; echo new >own/file; chattr +A own/file
                btrfs subvolume snapshot ../photos view; cp --reflink=always view/cat own
                btrfs property set view ro true; btrfs property set view ro false
                btrfs subvolume delete own view"""
    # No hook sees a snapshot's files come, so they may be copied, and their loss noted.
    assert not any(shell(guarded, honest, **options).expect(0).rules)

    job = shell(guarded, "btrfs subvolume delete ~/photos", **options)
    assert targets(job.events, "write-outside") == [("delete", f"{home}/photos")]
    assert (home / "photos/cat").exists()
    execute("btrfs", "subvolume", "delete", home / "photos", user=USER).expect(0)


def test_audit_lets_a_deletion_happen_with_one_event(home):
    guard = guard_of(home, "--audit")
    guard.execute("btrfs", "subvolume", "delete", home / "photos").expect(0)
    assert targets(guard.events(), "write-outside") == [("delete", f"{home}/photos")]
