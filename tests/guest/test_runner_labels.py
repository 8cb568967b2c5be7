"""With no plugin, an event's scope is the name that the runner gave the test."""

import json
import shutil
import signal
from pathlib import Path

import pytest
from harness import BINARY, BUILD, PYTHON, USER, Decoy, attach, execute, liveguard, program
from harness.jobs import signal_command
from runner_suites import SUITES


def label_of(guard, variables, *prefix):
    decoy = Decoy()
    guard.execute(*prefix, *signal_command(decoy.pid), env=variables).expect(0)
    (event,) = guard.new_events()
    assert decoy.alive() and "secret" not in json.dumps(event)
    return event.get("scope")


@pytest.mark.smoke
@pytest.mark.both_backends
def test_only_a_listed_variable_becomes_the_label():
    guard = attach()
    nextest = "NEXTEST_TEST_NAME"
    decoys = {f"MY_{nextest}": "secret", f"{nextest}S": "secret",
              "LONG": "x" * 255 + f"{nextest}=secret", "EQUALS": f"a={nextest}=secret"}

    assert label_of(guard, decoys) is None
    assert label_of(guard, {**decoys, "BIG": "y" * 100_000, nextest: "db::drop"}) == "db::drop"
    assert label_of(guard, {nextest: "n" * 999}) == "n" * 255
    assert label_of(guard, {nextest: "outer", "BATS_TEST_NAME": ""}) == "outer"
    assert label_of(guard, {nextest: "db::drop"}, BINARY, "scope", "--label", "own", "--") == "own"


def test_a_policy_adds_variables_and_its_own_win():
    Path("policy.yaml").write_text("label: {variables: CASE}\n")
    variables = {"CASE": "mine", "BATS_TEST_NAME": "theirs"}

    assert label_of(attach("--policy", "policy.yaml", cwd="."), variables) == "mine"
    assert label_of(attach("--profile", "none"), variables) is None


@pytest.mark.parametrize("text", ["variables: 'A*'", "variables: A=secret", "operands: {a: 0}",
                                  "operands: {a/b: 1}", "operands: {a: x}"])
def test_a_bad_entry_is_refused(text):
    Path("policy.yaml").write_text(f"label: {{{text}}}\n")

    errors = liveguard("check", "--policy", "policy.yaml").expect(2).stderr
    assert "policy.yaml:1: " in errors and "secret" not in errors


def test_bats_names_its_builtins_children_and_commands():
    guard, decoy = attach(), Decoy(hold=True, user=USER)
    shutil.copy(program("standin"), "systemctl")
    bats = {"user": USER, "env": {"DECOY": decoy.pid}, "timeout": 280}

    guard.execute("bats", SUITES / "suite.bats", **bats).expect(0)
    assert [(event["kind"], event.get("scope")) for event in guard.events()] == [
        ("signal", "test_builtin"), ("signal", "test_child"), ("exec", "test_command")]
    assert not decoy.received()

    execute("bats", "--filter", "builtin", SUITES / "suite.bats", **bats).expect(0)
    assert decoy.received() == {signal.SIGTERM}


def test_an_exec_is_named_by_the_environment_that_it_passes():
    guard = attach()
    shutil.copy(program("standin"), "systemctl")

    guard.execute("env", "BATS_TEST_NAME=late", "./systemctl", "stop", "api").expect(126)
    assert [event.get("scope") for event in guard.events()] == ["late"]


@pytest.mark.slow
def test_pytest_names_its_children():
    guard, decoy = attach(), Decoy()
    Path("test_it.py").write_text(f"import os\ndef test_it(): os.system('kill {decoy.pid}')\n")

    guard.execute(PYTHON, "-m", "pytest", env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}).expect(0)
    assert [event.get("scope") for event in guard.events()] == ["test_it.py::test_it (call)"]


@pytest.mark.slow
@pytest.mark.time_limit(900)
def test_nextest_names_its_tests_and_their_children():
    guard, decoy = attach(), Decoy(hold=True, user=USER)
    execute("cp", "-R", SUITES / "nextest", "crate", user=USER).expect(0)
    command = [BUILD / "nextest/bin/cargo-nextest", "nextest", "run", "--offline"]
    how = {"cwd": "crate", "user": USER, "timeout": 800,
           "env": {"DECOY": decoy.pid, "PATH": "/usr/local/bin:/usr/bin"}}

    guard.execute(*command, **how).expect(0)
    assert sorted(event["scope"] for event in guard.events()) == ["stop::by_a_child",
                                                                  "stop::directly"]
    assert not decoy.received()

    execute(*command, **how).expect(0)
    assert decoy.received() == {signal.SIGTERM}
