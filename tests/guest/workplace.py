"""A developer's dirty checkout with a store of its own, for a user who is not root."""

import functools
import os
import shutil
import stat
import tempfile
from pathlib import Path

from checkouts import GIT_ENV, SETTINGS
from harness import ROOT, USER, attach, execute, guarded, liveguard, wait_for
from harness.jobs import Shell
from harness.machine import SCRATCH
from harness.processes import process_status

STRICT, AGENT = ["--profile", "strict"], ["--profile", "agent"]


@functools.cache
def template():
    GIT_ENV["GIT_CONFIG_GLOBAL"].write_text(SETTINGS)
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    folder.chmod(0o755)
    shutil.chown(folder, USER.uid, USER.uid)
    execute("sh", ROOT / "tests/cases/work-fixture.sh", cwd=folder, user=USER, env=GIT_ENV).expect()
    return folder


def state(path):
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return mode, os.readlink(path)
    return mode, path.read_bytes() if stat.S_ISREG(mode) else None


def keepers():
    """The processes that stand by, and then those that work."""
    found = {pid: process_status(pid) for pid in os.listdir("/proc") if pid.isdigit()}
    found = {pid: each for pid, each in found.items()
             if each.get("Name") == "lg-keeper" and each["State"][0] != "Z"}
    return sorted(map(int, found), key=lambda pid: found[str(pid)]["PPid"] in found)


class Workplace:
    def __init__(self, folder="place", state_home=None):
        self.folder = Path(folder).absolute()
        self.tree = self.folder / "tree"
        self.state_home = Path(state_home or self.folder / "state")
        self.store = self.state_home / "liveguard"
        self.options = {"cwd": self.tree, "user": USER,
                        "env": {**GIT_ENV, "XDG_STATE_HOME": self.state_home}}
        execute("cp", "-a", template(), self.folder).expect(0)
        (self.tree / ".wt/a/.git").write_text(f"gitdir: {self.tree}/.git/worktrees/a\n")
        (self.tree / ".git/worktrees/a/gitdir").write_text(f"{self.tree}/.wt/a/.git\n")

    def shell(self, script, runner=execute):
        return runner("sh", "-c", script, **self.options)

    def run(self, script, flags=STRICT):
        return guarded("sh", "-c", script, flags=flags, **self.options)

    def start(self, flags=STRICT):
        return Shell(flags=flags, **self.options)

    def attach(self, *flags):
        return attach(*flags, cwd=self.tree, env={**self.options["env"], "SUDO_UID": USER.uid})

    def restore(self, *arguments):
        return liveguard("restore", *arguments, **self.options)

    def policy(self, text):
        (self.folder / "policy.yaml").write_text(text)
        return ["--policy", self.folder / "policy.yaml"]

    def save(self, name, text):
        """As the developer's editor does, and waits for the copy."""
        self.shell(f"echo {text} >{name}").expect(0)
        wait_for(lambda: f"{text}\n".encode() in self.copies(), f"a copy of {text}")

    def copies(self):
        names = os.listdir(self.store / "objects") if (self.store / "objects").exists() else []
        return {(self.store / "objects" / name).read_bytes() for name in names if len(name) == 32}

    def files(self):
        """All of the work tree but git's data and the build's output."""
        return {str(path.relative_to(self.tree)): state(path) for path in self.tree.rglob("*")
                if path.relative_to(self.tree).parts[0] not in (".git", "build")}

    def refs(self):
        return self.shell("git for-each-ref; git stash list --format=%H; "
                          "git -C ../remote.git for-each-ref").expect(0).stdout
