"""A message names the true cause, and a way out that fits the case."""

import json
import os
from pathlib import Path

import pytest
from checkouts import GIT_ENV, checkout
from harness import BINARY, LOGS, PYTHON, Cgroup, Decoy, attach, execute, guarded, liveguard


def test_advice_on_a_checkout_fits_who_was_refused_and_how_it_was_protected(scratch):
    tree = checkout(scratch / "c")
    library = [PYTHON, "-S", "-c", "open('.git/tool', 'w')"]

    def advice(*argv):
        return guarded(*argv, cwd=tree, env=GIT_ENV).events[0]["because"]

    assert "--no-checkout; protect.git-writable" in advice("git", "branch", "new")
    assert "did not make" in advice("git", "clean", "-fq", "notes.txt")
    assert "may have changed files already" in advice(*library)
    assert "git-writable: [tool]" in advice(*library)
    guard = attach("--protect-checkout", tree)
    guard.execute("git", "branch", "new", cwd=tree, env=GIT_ENV)
    assert "unprotect --checkout" in guard.events()[0]["because"]


def test_one_act_is_shown_once_with_a_count_and_logged_whole():
    os.mkdir("kept")
    for number in range(30):
        Path(f"kept/{number}").touch()

    job = guarded("sh", "-c", "rm -f kept/*; touch kept/new", flags=["--protect-path=kept"])

    assert len(job.events) >= 31
    for text in job.stderr, liveguard("tail", job.name, "--no-follow").stdout:
        assert text.count("denied delete") == text.count("denied create") == 1
        assert f"and 29 more by {job.events[0]['actor']['pid']}, ending with delete" in text
    assert len(os.listdir("kept")) == 30
    execute("sh", "-c", "rm -f kept/*; touch kept/new").expect(0)
    assert os.listdir("kept") == ["new"]


def test_tail_warns_of_a_rule_that_does_not_exist():
    Path("policy.yaml").write_text("commands: [{id: mine, program: uname}]\n")
    attach("--policy", "policy.yaml", cwd=".")
    assert '(did you mean "checkout"?)' in liveguard("tail", "--no-follow", "--rule=chekout").stderr
    assert liveguard("tail", "--no-follow", "--rule=checkout", "--rule=mine").stderr == ""


def test_a_unit_with_no_process_is_warned_of():
    Decoy(cgroup=Cgroup(name="pg@15-main.service"))

    def warning(unit):
        return guarded("true", flags=["--protect-unit", unit]).expect(0).stderr

    assert warning("pg@*") == warning("pg@15-main") == ""
    assert "pg.service has no process" in warning("pg") and '"pg@*.service"' in warning("pg")
    assert '"pg@15-main.service"' in warning("pg@15-mian")
    assert "no process" in liveguard("protect", attach().name, "--unit", "absent").expect(0).stderr


@pytest.mark.parametrize("report, script, fate", [
    ("r.xml", "echo >new; mv new r.xml", "replaced"),
    ("r.jsonl", "rm r.jsonl; echo >r.jsonl", "replaced"),
    ("r.jsonl", "echo junk >r.jsonl", "overwritten"),
])
def test_a_report_that_the_job_spoils_is_warned_of(report, script, fate):
    assert f"was {fate}" in guarded("sh", "-c", script, flags=["--report", report]).stderr


@pytest.mark.parametrize("mount", [LOGS.parent, LOGS], ids=["parent", "own"])
def test_a_read_only_log_directory_is_named(mount):
    script = f'mount -t tmpfs -o ro,mode=700 none {mount} && exec "$@"'
    result = execute("unshare", "--mount", "sh", "-c", script, "sh", BINARY, "run", "--", "true")
    assert f"{LOGS}/" in result.expect(125).stderr and "Read-only file system" in result.stderr
    assert "symlink" not in result.stderr


@pytest.mark.no_guard
@pytest.mark.parametrize("megabytes", [8, 16])
def test_a_low_memory_limit_is_named(megabytes):
    for cgroup in Cgroup.default_parent.path.parent, Cgroup.default_parent.path:
        (cgroup / "cgroup.subtree_control").write_text("+memory")
    small = Cgroup()
    (small.path / "memory.max").write_text(f"{megabytes}M")
    for verb, status in (["run", "--", "true"], 125), (["attach", "--cgroup", Cgroup()], 1):
        result = liveguard(*verb, cgroup=small).expect(status)
        assert f"{small}/memory.max is {megabytes} MiB" in result.stderr


# Lockdown cannot be undone, so it goes to the guests with the fewest other tests.
@pytest.mark.systemd
@pytest.mark.smoke
def test_a_voluntary_kernel_is_exact_under_lockdown():
    Path("/sys/kernel/security/lockdown").write_text("integrity")
    assert not json.loads(liveguard("doctor", "--json").expect(0).stdout)["best_effort"]
