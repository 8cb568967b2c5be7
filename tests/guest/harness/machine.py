"""The guest itself: where things are, and what is set up once."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class User(NamedTuple):
    name: str
    uid: int  # and the id of the first group
    second_group: int
    home: Path


ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("GUEST_BUILD", ROOT / "build"))
DIST = Path(os.environ.get("GUEST_DIST", BUILD / "dist"))
ARCH = {"x86_64": "amd64", "aarch64": "arm64"}[os.uname().machine]
# Whether the kernel can lead a Unix socket to the relay.
REDIRECTS = tuple(map(int, os.uname().release.split(".")[:2])) >= (6, 7)
BACKEND = os.environ.get("GUEST_BACKEND", "lsm")
BINARY = Path("/usr/local/bin/liveguard-bpf")
NODE_MODULES = BUILD / "npm/node_modules"
PYTHON = sys.executable
LOGS = Path("/var/log/liveguard")
PINS = Path("/sys/fs/bpf/liveguard")
SCRATCH = Path("/guest-scratch")
USER = User("guest-tester", 4242, 4243, SCRATCH / "home")

# Debian's defaults. The host's own file may say anything, and only its root can read it.
SUDOERS = f"""\
Defaults env_reset
Defaults secure_path="/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
Defaults use_pty
root ALL=(ALL:ALL) ALL
{USER.name} ALL=(ALL:ALL) NOPASSWD: ALL
@includedir /etc/sudoers.d
"""


@functools.cache
def program(name):
    """The built tests/guest/programs/NAME.c, where any user can run it."""
    return install(BUILD / "tests/programs" / name, SCRATCH / "programs" / name)


def install(source, target):
    shutil.copyfile(source, target)
    target.chmod(0o755)
    return target


def mount_tmpfs(path):
    path.mkdir(exist_ok=True)
    subprocess.run(["busybox", "mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", path], check=True)


def replace_file(path, text, mode):
    path.unlink(missing_ok=True)
    path.write_text(text)
    path.chmod(mode)


def add_user():
    name, uid, second_group, home = USER
    with open("/etc/passwd", "a") as passwd:
        passwd.write(f"{name}:x:{uid}:{uid}::{home}:/bin/sh\n")
    with open("/etc/group", "a") as group:
        group.write(f"{name}:x:{uid}:\n{name}-2:x:{second_group}:{name}\n")
    names = [line.split(":")[0] for line in Path("/etc/passwd").read_text().splitlines()]
    replace_file(Path("/etc/shadow"), "".join(f"{each}:*:::::::\n" for each in names), 0o600)
    replace_file(Path("/etc/sudoers"), SUDOERS, 0o440)
    mount_tmpfs(Path("/etc/sudoers.d"))
    home.mkdir()
    os.chown(home, uid, uid)


def prepare():
    assert os.environ.get("IN_GUEST") and Path("/run/job/init").exists(), "this is not a guest"
    os.umask(0o022)
    mount_tmpfs(SCRATCH)
    shutil.rmtree(LOGS, ignore_errors=True)
    (SCRATCH / "programs").mkdir()
    install(BUILD / os.environ.get("GUEST_PROGRAM", "liveguard-bpf"), BINARY)
    add_user()
    for folder in {ROOT, *ROOT.parents, BUILD, *BUILD.parents}:
        if not folder.stat().st_mode & 0o001:
            folder.chmod(folder.stat().st_mode | 0o011)
