"""How `run` and `attach` take a policy file."""

import shutil
from pathlib import Path

import pytest
from harness import Cgroup, attach, guard_names, guarded, liveguard, program

RULE = "commands: [{id: mine, program: tool, because: Not from a test.}]\n"


@pytest.fixture(autouse=True)
def tool(scratch):
    return shutil.copy(program("standin"), scratch / "tool")


def test_run_finds_the_file_and_attach_does_not(tool):
    Path(".liveguard.yaml").write_text(RULE + "allow: deputy\n")

    job = guarded("sh", "-c", f"{tool} || true").expect(122)
    assert job.stdout == ""
    assert [(event["rule"], event["because"]) for event in job.events] == [
        ("mine", "Not from a test.")]
    assert ".liveguard.yaml" in job.stderr and "rule deputy is off" in job.stderr

    assert attach().execute(tool).expect(0).stdout == "ran\n"


def test_a_flag_switches_the_files_rule_off(tool):
    Path(".liveguard.yaml").write_text(RULE)
    assert guarded(tool, flags=["--allow", "mine"]).expect(0).stdout == "ran\n"


def test_with_a_bad_file_nothing_is_run_or_attached(tool):
    Path("bad.yaml").write_text(RULE.replace("program", "programm"))
    before = guard_names()

    ran = liveguard("run", "--policy", "bad.yaml", "--", tool).expect(125)
    attached = liveguard("attach", "--policy", "bad.yaml", "--cgroup", Cgroup()).expect(2)
    assert ran.stdout == "" and "bad.yaml:1: " in ran.stderr and "bad.yaml:1: " in attached.stderr
    assert guard_names() == before


def test_status_shows_the_profiles_name_and_only_what_was_added(scratch):
    guard = attach("--profile", "strict", "--allow-write", scratch / "out",
                   "--allow-connect", "6379")
    liveguard("protect", guard.name, "--path", "kept").expect(0)

    text, entry = liveguard("status").expect(0).stdout, guard.status()
    assert "  profile: strict " in text and f"  protected paths: {scratch}/kept\n" in text
    assert f"  may also write: {scratch}/out\n  may also talk to: 6379\n" in text
    assert "/dev/null" not in text and "/etc/systemd" not in text and "template1" not in text
    assert entry["profile"] == "strict" and entry["added"]["write.allow"] == [f"{scratch}/out"]
    assert "/dev/null" in entry["allowed"]["write"]
    assert "/etc/systemd/system" in entry["protected"]["paths"]
