"""Copies of the checkouts that the scripts in tests/cases build."""

import functools
import tempfile
from pathlib import Path

from harness import ROOT, execute
from harness.machine import SCRATCH

# A copy has other inodes and change times than its index remembers.
SETTINGS = "[core]\ncheckStat = minimal\ntrustctime = false\n[safe]\ndirectory = *\n"
GIT_ENV = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": SCRATCH / "gitconfig",
    "GIT_TEMPLATE_DIR": "",
    **{f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in
       [("NAME", "Test"), ("EMAIL", "test@example.invalid"), ("DATE", "2020-01-01T00:00:00Z")]},
}


@functools.cache
def template(layout):
    """A folder with a "plain", "linked" or "clone" checkout in `tree`, and an empty `tmp`."""
    GIT_ENV["GIT_CONFIG_GLOBAL"].write_text(SETTINGS)
    place = Path(tempfile.mkdtemp(dir=SCRATCH))
    place.chmod(0o755)
    script = "git-clone-fixture.sh" if layout == "clone" else "git-fixture.sh"
    execute("sh", ROOT / "tests/cases" / script, place / "tree", layout, env=GIT_ENV).expect()
    (place / "tmp").mkdir()
    return place


def relink(place):
    """Points the two halves of a copied linked worktree at each other."""
    for git_dir in place.glob("tree*/.git/worktrees/*"):
        (place / git_dir.name / ".git").write_text(f"gitdir: {git_dir}\n")
        (git_dir / "gitdir").write_text(f"{place}/{git_dir.name}/.git\n")


def checkout(place, layout="plain"):
    execute("cp", "-a", template(layout), place).expect(0)
    relink(place)
    return place / "tree"
