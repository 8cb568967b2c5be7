"""What the guards stand on is not the job's to change: pins, logs and policy files."""

import errno
import shutil
from pathlib import Path

import pytest
from checkouts import GIT_ENV, checkout
from fence import call, targets
from harness import BINARY, LOGS, PINS, USER, Cgroup, attach, execute, guard_names, guarded

pytestmark = pytest.mark.both_backends

POLICY = ".liveguard.yaml"


def listing(top):
    return sorted(top.rglob("*"))


@pytest.mark.no_guard
@pytest.mark.parametrize("flags", [["--profile", "default"], ["--allow-write", "/"]])
def test_root_in_the_job_can_remove_neither_pins_nor_logs(flags, scratch):
    other = attach(*flags)
    other.execute("touch", "/etc/systemd/system/x").expect(1)
    assert len(other.events()) == 1
    wipe = f"rm -rf /sys/fs/bpf/* {LOGS}/*; : >{LOGS}/{other.name}.jsonl"
    pins = listing(PINS)

    job = guarded("sh", "-c", f"sudo sh -c '{wipe}'; true", flags=flags, user=USER).expect(122)

    assert set(job.rules) == {"path"}
    assert listing(PINS) == pins and len(other.events()) == 1
    execute("sh", "-c", f"rm -rf {LOGS}/*; mv {PINS} {PINS}-away; mv {PINS}-away {PINS}").expect(0)
    assert listing(LOGS) == []


def test_our_own_verbs_work_in_a_job_under_any_name_and_gain_nothing_else(scratch):
    inner, renamed = Cgroup(), shutil.copy(BINARY, scratch / "guard")
    (scratch / "project").mkdir()
    script = f"""sudo {renamed} attach --cgroup {inner.path} --name inner
        sudo liveguard-bpf status | grep inner; sudo {renamed} detach inner"""
    options = {"flags": ["--profile", "default"], "user": USER, "cwd": "project"}

    assert guarded("sh", "-ec", script, **options).expect(0).events == []

    assert "inner" not in guard_names()
    report = ["liveguard-bpf", "run", "--report", scratch / "report", "--", "true"]
    assert guarded(*report, **options).rules == ["write-outside"]
    assert not (scratch / "report").exists()
    execute(*report, user=USER).expect(0)


@pytest.mark.smoke
def test_the_policy_files_in_force_are_read_only(scratch):
    tree = checkout(scratch / "c")
    (tree / "build").mkdir(exist_ok=True)
    (tree / "build/base.yaml").write_text("extends: strict\n")
    (tree / "build/real.yaml").write_text("extends: build/base.yaml\n")
    (tree / POLICY).symlink_to("build/real.yaml")
    guard = attach(cwd=tree)
    changes = [f"append {POLICY}", "append build/base.yaml", "truncate build/real.yaml",
               "rename b.txt build/base.yaml", "unlink build/base.yaml", f"unlink {POLICY}",
               "rename build built"]

    for words in changes:
        assert call(guard.execute, words, cwd=tree) == errno.EPERM, words

    assert [event["rule"] for event in guard.events()] == ["path"] * len(changes)
    assert (tree / POLICY).read_text() == "extends: build/base.yaml\n"
    for words in ("chmod build/base.yaml", "utimes build/base.yaml"):
        assert call(guard.execute, words, cwd=tree) == 0, words
    for words in changes:
        assert call(execute, words, cwd=tree) == 0, words


@pytest.mark.parametrize("is_checkout", [True, False])
def test_no_policy_can_be_left_for_the_next_run(is_checkout, scratch):
    top = checkout(scratch / "c") if is_checkout else scratch
    guard = attach("--profile", "default", cwd=top)
    guard.execute("sh", "-ec", f"touch draft; mkdir fixture; touch fixture/{POLICY}",
                  cwd=top).expect(0)
    names = [top / POLICY, *([top / "src" / POLICY] if is_checkout else [])]

    for name in names:
        for words in ("overwrite", "symlink draft", "link draft", "rename draft"):
            assert call(guard.execute, f"{words} {name}", cwd=top) == errno.EPERM, words
            assert [path for _, path in targets(guard.new_events(), "path")] == [str(name)]
        assert not name.exists()
        assert call(execute, f"overwrite {name}") == 0


def test_git_may_check_a_policy_out(scratch):
    origin, workspace = checkout(scratch / "c"), scratch / "workspace"
    (origin / POLICY).write_text("version: 1\n")
    execute("sh", "-ec", f"git add {POLICY}; git commit -qm policy", cwd=origin,
            env=GIT_ENV).expect(0)
    workspace.mkdir()

    guarded("git", "clone", "-q", origin, ".", flags=["--profile", "default"], cwd=workspace,
            env=GIT_ENV).expect(0)

    assert Path(workspace / POLICY).read_text() == "version: 1\n"
