"""The plugin, run on the suites in data/plugin. An inner pytest is slow, so each does much."""

import json
import os
import shutil
import signal
import socket
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from harness import PYTHON, ROOT, USER, Decoy, attach, execute, program

PLUGIN = ROOT / "src/integrations/pytest"
SUITES = Path(__file__).parent / "data/plugin"
TOKEN = "value-of-a-variable"
OTHER_RULES = {
    "test_fails_protected": "signal-protected",
    "test_fails_lookalike_updates": "hermes-update",
    "test_fails_unmarked_gateway": "hermes-gateway",
}


def run_suite(folder, suite, *options, guard=None, env=None):
    """Runs pytest without root. A case is (name, its JUnit element's tag or None, its message)."""
    shutil.copytree(SUITES / suite, folder / suite)
    shutil.copy(SUITES / "acts.py", folder / suite)
    shutil.chown(folder / suite, USER.uid)
    decoy = Decoy(hold=True, user=USER)
    variables = {"PYTHONPATH": PLUGIN, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1, "TOKEN": TOKEN,
                 "DECOY": decoy.pid, "STANDIN": program("standin"), **(env or {})}
    result = (guard.execute if guard else execute)(
        PYTHON, "-B", "-m", "pytest", "-p", "pytest_liveguard", "--strict-markers", "--tb=line",
        "--assert=plain", "--junitxml=junit.xml", *options,
        cwd=folder / suite, user=USER, env=variables, timeout=280)
    return SimpleNamespace(result=result, output=result.stdout + result.stderr, decoy=decoy,
                           cases=list(read_cases(folder / suite / "junit.xml")),
                           events=guard.events() if guard else [])


def read_cases(report):
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
        for outcome in list(case) or [ElementTree.Element(None)]:
            yield case.get("name"), outcome.tag, outcome.get("message", "")


def cases_named(run, prefix):
    cases = [case for case in run.cases if case[0].startswith(prefix)]
    assert cases, run.result
    return cases


@pytest.fixture(scope="module")
def main(module_scratch):
    protected = Decoy(hold=True, user=USER)
    guard = attach("--profile", "hermes", "--protect-pid", protected.pid)
    run = run_suite(module_scratch, "main", "--liveguard-require", guard=guard,
                    env={"PROTECTED": protected.pid})
    run.protected = protected
    return run


def test_only_waived_signals_arrive(main):
    main.result.expect(1)
    assert "liveguard: guard active, enforcing" in main.output
    assert main.decoy.received() == {signal.SIGUSR1}
    assert main.protected.received() == set()


def test_the_offender_fails_and_the_rule_is_named(main):
    cases = cases_named(main, "test_fails_")
    assert len(cases) == 21
    for name, outcome, message in cases:
        assert outcome == "failure", name
        assert f"by rule {OTHER_RULES.get(name, 'signal-outside')}\n" in message, name
        assert "AssertionError" not in message, name


def test_a_failure_names_the_target_and_the_marker_that_would_waive_it(main):
    def message(name):
        return cases_named(main, name)[0][2]

    assert f"Denied: signal TERM to {main.decoy.pid} (decoy, " in message("test_fails_grandchild")
    assert 'liveguard_allow("signal-outside")' in message("test_fails_grandchild")
    assert "Denied: exec of hermes " in message("test_fails_unmarked_gateway")
    assert f"to {main.protected.pid} (decoy, " in message("test_fails_protected")
    assert "liveguard_allow" not in message("test_fails_protected")


def test_a_failure_keeps_its_own_error_and_counts_exactly(main):
    assert "PermissionError" in cases_named(main, "test_fails_raised")[0][2]
    assert "1030 calls were denied" in cases_named(main, "test_fails_many")[0][2]


def test_innocent_and_waived_tests_pass(main):
    cases = cases_named(main, "test_passes_")
    assert len(cases) == 27
    assert [case for case in cases if case[1]] == []


@pytest.mark.parametrize("phase", ["setup", "teardown"])
@pytest.mark.parametrize("case", ["fixture", "is_not_waived"])
def test_a_denial_in_a_fixture_is_an_error(main, phase, case):
    [(_, outcome, message)] = cases_named(main, f"test_{phase}_{case}")
    assert outcome == "error"
    assert f"failed on {phase}" in message and "rule signal-outside" in message


def test_leftovers_lose_their_waivers_and_are_reported(main):
    assert ("test_passes_while_leftovers_are_denied, in what an earlier test left running: "
            "3 calls were denied, the last by rule signal-outside") in main.output


def test_bad_markers_are_errors_and_idle_ones_warn(main):
    cases = cases_named(main, "test_setup_bad_marker")
    assert [outcome for _, outcome, _ in cases] == ["error"] * 4
    assert all("liveguard_allow" in message for _, _, message in cases)
    assert "no rule 'signal-outsde'" in main.output
    assert "signal-protected is not waivable" in main.output


def test_events_carry_labels_without_values(main):
    seen = {(event["action"], event.get("scope")) for event in main.events}
    assert {
        ("denied", "test_cases.py::test_fails_grandchild"),
        ("denied", "test_cases.py::test_teardown_fixture"),
        ("denied", "test_cases.py::test_fails_parameter[plain]"),
        ("denied", "test_cases.py::test_fails_parameter[KEY=…]"),
        ("denied", "test_cases.py (fixture shared_server)"),
        ("waived", "test_cases.py::test_passes_bypass"),
        ("denied", "test_cases.py::test_passes_bypass"),
    } - seen == set()
    assert TOKEN not in json.dumps(main.events)


@pytest.mark.both_backends
def test_denials_outside_tests_fail_the_session(scratch):
    run = run_suite(scratch, "outside", guard=attach())
    run.result.expect(1)
    assert run.cases == [("test_passes_innocent", None, "")]
    assert run.decoy.received() == set()
    for when in ["(conftest.py, plugins)", "collection of test_import.py", "while pytest ended"]:
        assert f"{when}: 1 call was denied by rule signal-outside" in run.output
    assert [event["scope"] for event in run.events] == ["pytest", "test_import.py", "pytest"]


@pytest.mark.slow
def test_workers_are_isolated(scratch):
    run = run_suite(scratch, "workers", "-p", "xdist.plugin", "-n2", "--dist=each", guard=attach())
    run.result.expect(1)
    failed = cases_named(run, "test_fails_")
    assert len(failed) == 4
    assert all("1 call was denied by rule signal-sibling" in message for _, _, message in failed)
    assert [outcome for _, outcome, _ in cases_named(run, "test_passes_")] == [None] * 4
    assert run.output.count("during collection of test_workers.py: 1 call") == 1
    assert "outside any test" not in run.output


def test_the_rules_of_strict_are_named_and_waived(scratch):
    outside = scratch / "outside"
    outside.mkdir()
    shutil.chown(outside, USER.uid)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        guard = attach("--profile", "strict", "--allow-write", scratch / "strict")
        run = run_suite(scratch, "strict", guard=guard, env={"OUTSIDE": outside, "PORT": port})
        (_, _, write), (_, _, send), marked = run.cases
        assert [server.accept()[0].recv(99) for _ in range(2)] == [b"", b"meant"]

    assert [file.name for file in outside.iterdir()] == ["meant"] and marked[1] is None
    assert f"of {outside}/accident\n" in write and 'liveguard_allow("write-outside")' in write
    assert f"send to 127.0.0.1:{port} ({os.getpid()} python3" in send
    assert 'liveguard_allow("live-service")' in send


def test_audit_labels_and_fails_nothing(scratch):
    run = run_suite(scratch, "outside", "--liveguard-require", guard=attach("--audit"))
    run.result.expect(0)
    assert "liveguard: guard active in audit mode" in run.output
    assert run.decoy.received() == {signal.SIGTERM}
    assert ("audited", "test_import.py") in [(each["action"], each["scope"]) for each in run.events]


def test_unguarded_it_does_nothing(scratch):
    run = run_suite(scratch, "outside")
    run.result.expect(0)
    assert "liveguard: no guard is active" in run.output
    assert run.decoy.received() == {signal.SIGTERM}


def test_require_stops_before_any_conftest(scratch):
    run = run_suite(scratch, "outside", "--liveguard-require")
    run.result.expect(pytest.ExitCode.USAGE_ERROR)
    assert "--liveguard-require: no guard is active" in run.output
    assert run.decoy.received() == set()


def test_require_runs_no_test_after_the_guard_ends(scratch):
    guard = attach()
    run = run_suite(scratch, "ending", "--liveguard-require", guard=guard,
                    env={"GUARD": guard.name})
    run.result.expect(1)
    assert [outcome for _, outcome, _ in run.cases] == [None, "error"]
    assert "the guard is no longer active" in run.cases[1][2]
    assert run.decoy.received() == set()
