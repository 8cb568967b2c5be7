"""The job's own TMPDIR."""

import os
import signal
from pathlib import Path

import pytest
from harness import PYTHON, USER, execute, guarded, is_running, liveguard, status, wait_for
from harness.jobs import Shell
from mounting import mounts_fixture  # noqa: F401

PRIVATE = ["--policy", "private.yaml"]


@pytest.fixture(autouse=True)
def base(scratch, mounts):
    """The caller's TMPDIR."""
    Path("private.yaml").write_text("extends: basic\ntemp: private\n")
    return mounts.tmpfs(scratch / "t")


def run(script, base, *flags, **options):
    return guarded("sh", "-c", script, flags=[*PRIVATE, *flags], env={"TMPDIR": base}, user=USER,
                   **options)


@pytest.mark.smoke
def test_it_is_fresh_the_users_own_and_gone_afterwards(base):
    script = f"""cd $TMPDIR && pwd && stat -c '%u %a' . && ls -A && mkdir -p shut/in &&
                 : >shut/in/f && chmod 0 shut/in shut && mkdir -p {'d/' * 300} && mkfifo pipe"""
    job = run(script, base).expect(0)
    path, owner = job.stdout.splitlines()
    assert (Path(path).parent, owner) == (base, f"{USER.uid} 700")
    assert job.stderr == "liveguard: policy private.yaml\n"
    assert len(path) <= len(str(base)) + 10 and os.listdir(base) == []

    assert guarded("sh", "-c", "echo $TMPDIR", env={"TMPDIR": base}).stdout == f"{base}\n"
    assert run("echo $TMPDIR", base, "--audit").stdout == f"{base}\n"


def test_a_large_remainder_is_told_and_keep_temp_keeps_it(base):
    script = "head -c 12M /dev/zero >$TMPDIR/big; echo $TMPDIR"
    assert "12 MiB of temporary files" in run(script, base).expect(0).stderr
    job = run(script, base, "--keep-temp").expect(0)
    assert f"kept the temporary directory {job.stdout}" in job.stderr
    assert Path(job.stdout.strip(), "big").exists()


def test_the_sweep_follows_no_symlink_enters_no_mount_and_is_not_roots(base):
    for folder in "linked", "bound":
        execute("sh", "-c", f"mkdir {base}/{folder} && : >{base}/{folder}/f", user=USER).expect(0)
    script = f"""cd $TMPDIR && pwd && ln -s {base}/linked link && : >plain && mkdir point &&
                 sudo sh -c 'mount --bind {base}/bound point && mkdir roots && : >roots/f'"""
    job = run(script, base).expect(0)
    left = Path(job.stdout.strip())
    assert sorted(os.listdir(left)) == ["point", "roots"] and (left / "roots/f").exists()
    assert "cannot remove all" in job.stderr

    run(f"rmdir $TMPDIR && ln -s {base}/linked $TMPDIR", base).expect(0)
    assert (base / "linked/f").exists() and (base / "bound/f").exists()
    assert sorted(os.listdir(base)) == sorted(["linked", "bound", left.name])


@pytest.mark.parametrize("helper_too", [False, True])
def test_it_goes_after_kill_9_once_the_job_has_ended(base, helper_too):
    job = Shell(flags=PRIVATE, env={"TMPDIR": base}, user=USER)
    file = Path(job.ask(": >$TMPDIR/f; echo $TMPDIR/f"))
    [helper] = execute("pgrep", "-x", "liveguard-help").stdout.split()
    for pid in [job.pid, int(helper)][:1 + helper_too]:
        os.kill(pid, signal.SIGKILL)
    assert status() and file.exists()
    job.finish()
    wait_for(lambda: not is_running(helper) and not is_running(job.shell_pid))
    wait_for(lambda: status() and os.listdir(base) == [], "the sweep")


def test_kept_orphans_keep_it_until_they_end(base):
    job = run("setsid sleep 600 & echo $TMPDIR", base, "--keep-orphans", "--orphan-grace=0")
    assert Path(job.expect(0).stdout.strip()).exists()
    liveguard("detach", job.name, "--kill").expect(0)
    wait_for(lambda: os.listdir(base) == [], "the sweep")


def test_a_long_tmpdir_still_leaves_room_for_a_socket():
    long = Path("/tmp", "x" * 70)
    long.mkdir()
    bind = f"import os, socket as s; s.socket(s.AF_UNIX).bind(os.environ['TMPDIR'] + '/{'s' * 90}')"
    guarded(PYTHON, "-S", "-c", bind, flags=PRIVATE, env={"TMPDIR": long}).expect(0)
    long.rmdir()


def test_a_tmpdir_that_cannot_be_made_starts_nothing(base):
    base.chmod(0o755)
    assert "temp: shared" in run("touch ran", base).expect(125).stderr
    assert not Path("ran").exists() and len(status()["guards"]) == 1
