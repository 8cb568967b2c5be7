"""The Go package, in the suites of data/runners/go, which the host compiles."""

import re
import shutil
from pathlib import Path
from signal import SIGHUP, SIGTERM, SIGUSR1, SIGUSR2

import pytest
from harness import BUILD, USER, Decoy, execute, liveguard, unique_name
from runner_suites import LEFT_RUNNING, SIDE_BY_SIDE, TOKEN, Run


def go_test(suite, *options, **how):
    run = Run(BUILD / f"runners/go/{suite}.test", "-test.v", "-test.parallel=8", *options, **how)
    run.outcomes = {name: outcome for outcome, name in re.findall(r"--- (\w+): (\S+)", run.output)}
    run.failed = {name for name, outcome in run.outcomes.items() if outcome == "FAIL"}
    return run


@pytest.mark.smoke
@pytest.mark.both_backends
def test_one_line_in_testmain_fails_the_guilty_tests_and_no_other():
    run = go_test("whole")

    run.result.expect(1)
    assert len(run.outcomes) == 23
    assert run.failed == {name for name in run.outcomes if "Guilty" in name.split("/")[-1]}
    for line in run.blame('liveguard.Allow(t, "signal-outside").'):
        assert run.output.count(line) == len(run.failed) == 11, line
    assert run.decoy.received() == {SIGHUP, SIGUSR1, SIGUSR2}
    assert run.labels("waived") == {"TestWaives", "TestWaivesInParallel"}
    blamed = {name.replace(TOKEN, "…") for name in run.failed} | {"TestUnownedLeavesAChild"}
    assert run.labels("denied") - {None} - blamed <= {
        "TestUnownedInnocentInParallel, or a parallel test",
        "TestUnownedInnocentWhileThatGoroutineActs, or an older goroutine",
        "TestGuiltyByAGoroutineOfItsOwn/Bystander, or an older goroutine"}
    assert run.labels("denied") >= blamed - {"TestGuiltyByAGoroutineOfItsOwn"}


def test_a_denial_without_an_owner_fails_the_package_and_no_test():
    run = go_test("whole", "-test.run=Unowned")

    run.result.expect(1)
    assert list(run.outcomes.values()) == ["PASS"] * 6
    assert run.stray(LEFT_RUNNING) in run.output and run.stray(SIDE_BY_SIDE) in run.output
    assert run.stray("(suites/whole.TestUnownedLeavesAGoroutine.func1), so the culprit cannot be "
                     "known") in run.output
    assert not run.decoy.received()


def test_one_line_in_a_test_is_enough():
    run = go_test("single")
    assert run.failed == run.labels("denied") - {None} == {"TestGuilty", "TestSends"}
    assert f"Denied: {run.server}" in run.output

    run = go_test("single", "-test.run=Unowned")
    run.result.expect(1)
    assert list(run.outcomes.values()) == ["PASS"] * 2 and "outside any watched test" in run.output


def test_with_no_guard_it_does_nothing():
    run = go_test("whole", guarded=False)

    run.result.expect(0)
    assert "liveguard" not in run.output and SIGTERM in run.decoy.received()
    assert not list(Path("/dev/shm").glob(".liveguard*"))


@pytest.mark.slow
@pytest.mark.time_limit(1800)
def test_a_cached_pass_does_not_stand_in_for_a_guarded_run():
    shutil.copytree(BUILD / "runners/go", "module", ignore=shutil.ignore_patterns("*.test"))
    decoy = Decoy(hold=True, user=USER)
    command = ["go", "test", "-vet=off", "-run=Guilty", "./single"]
    how = {"cwd": "module", "user": USER, "timeout": 1500,
           "env": {"DECOY": decoy.pid, "GOCACHE": Path("cache").absolute()}}

    execute(*command, **how).expect(0)
    assert "(cached)" in execute(*command, **how).expect(0).stdout
    run = ["run", "--name", unique_name()]
    assert "(cached)" not in liveguard(*run, "--audit", "--", *command, **how).expect(0).stdout
    assert "--- FAIL: TestGuilty" in liveguard(*run, "--", *command, **how).expect(1).stdout
