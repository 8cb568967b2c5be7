"""Guards of the released build beside this one's, and those of a layout that it does not know."""

import json
import os
from pathlib import Path

import pytest
from harness import (PINS, RELEASED, Cgroup, Decoy, Guard, attach, execute, guard_names, liveguard,
                     unique_name)
from harness.jobs import send
from stress import assert_nothing_is_left, flood, is_guarded

pytestmark = pytest.mark.no_guard


def attach_released(*flags):
    guard = Guard(unique_name(), Cgroup())
    execute(RELEASED, "attach", "--cgroup", guard.cgroup, "--name", guard.name, *flags).expect(0)
    return guard


@pytest.mark.both_backends
def test_released_guards_stay_in_force_and_are_driven_exactly(scratch):
    decoy, later = Decoy(hold=True), Decoy()
    Path("policy.yaml").write_text("commands: [{id: mine, program: uname}]\n")
    old = attach_released("--protect-path", "kept", "--policy", "policy.yaml", "--allow", "deputy")
    other = attach_released("--signals", "protected-only")
    released_view = json.loads(execute(RELEASED, "status", "--json").stdout)["guards"][0]
    assert old.status().items() >= released_view.items() and old.status()["other_build"]

    new = attach()
    assert len(os.listdir(PINS)) == 2 and not new.status()["other_build"]
    assert "already has" in liveguard("attach", "--cgroup", old.cgroup).expect(1).stderr
    assert flood(old, decoy, 1, 3) == (3, 0, 0)
    old.execute("sh", "-c", "mkdir kept; /bin/uname").expect(126)
    assert [(event["rule"], event["target"].get("path")) for event in old.events()] == [
        *[("signal-outside", None)] * 3, ("path", f"{scratch}/kept"), ("mine", None)]

    liveguard("protect", other.name, "--pid", later.pid, "--path", "added").expect(0)
    assert send(other, later.pid) == "refused" and other.execute("mkdir", "added").returncode
    assert "glob" in liveguard("protect", other.name, "--unit", "a@*").expect(1).stderr

    member = Decoy(cgroup=old.cgroup)
    assert is_guarded(old, decoy)
    result = old.detach("--kill", "--fail-on-denial", "--report", "r.xml")
    assert "6 denied" in result.expect(122).stderr
    assert 'failures="6"' in Path("r.xml").read_text() and not member.alive()
    assert not is_guarded(old, decoy) and is_guarded(new, decoy)
    execute("mkdir", "kept", "added").expect(0)

    execute(RELEASED, "detach", new.name).expect(0)
    assert not is_guarded(new, decoy)
    assert guard_names() == [other.name]
    other.detach().expect(0)
    assert_nothing_is_left()


def test_another_layouts_unknown_count_is_not_zero():
    guard = attach()
    assert flood(guard, Decoy(hold=True), 1, 3) == (3, 0, 0)
    next(PINS.iterdir()).rename(PINS / "v0")

    result = guard.detach("--fail-on-denial", "--report", "r.xml").expect(122)

    assert "an unknown number denied" in result.stderr
    assert 'failures="1"' in Path("r.xml").read_text()
