"""The npm package, installed from its tarball, under each real runner on data/runners/npm."""

import json
import shutil
from pathlib import Path
from signal import SIGTERM, SIGUSR1, SIGUSR2

import pytest
from harness import BUILD, NODE_MODULES
from runner_suites import LEFT_RUNNING, SIDE_BY_SIDE, SUITES, TOKEN, Run

pytestmark = pytest.mark.time_limit(900)

NODE = ["node", "--import", "liveguard-bpf/node", "--test", "--test-reporter=./node-reporter.js",
        "--test-reporter-destination=report.json", "node.case.js"]
JEST = [NODE_MODULES / ".bin/jest", "--runInBand", "--json", "--outputFile=report.json"]
VITEST = [NODE_MODULES / ".bin/vitest", "run", "--reporter=default", "--reporter=json",
          "--outputFile=report.json"]
SENDS = "guilty of a send"
POOLED = "guilty in the thread pool"


def npm_test(*argv, **how):
    project = Path("project")
    shutil.copytree(BUILD / "runners/npm", project)
    shutil.copytree(SUITES / "npm", project, dirs_exist_ok=True)
    for folder in [project, project / "node_modules"]:
        folder.chmod(0o777)
    Path("node_modules").symlink_to(NODE_MODULES)
    run = Run(*argv, cwd=project, **how)
    assert (project / "report.json").exists(), run.result
    files = json.loads((project / "report.json").read_text())["testResults"]
    run.cases = {case["title"]: case for file in files for case in file["assertionResults"]}
    run.failed = {name for name, case in run.cases.items() if case["status"] == "failed"}
    run.guilty = {name for name in run.cases if name.startswith("guilty")}
    return run


def message_of(run, name):
    return "\n".join(run.cases[name]["failureMessages"])


@pytest.mark.parametrize("argv, count", [
    (NODE, 24), pytest.param(JEST, 20, marks=pytest.mark.slow),
    pytest.param(VITEST, 22, marks=pytest.mark.slow),
], ids=["node", "jest", "vitest"])
def test_the_guilty_tests_fail_and_no_other(argv, count):
    run = npm_test(*argv)

    run.result.expect(1)
    assert len(run.cases) == count and run.failed == run.guilty, run.result
    assert f"Denied: create of {run.protected}/file" in message_of(run, POOLED)
    own = run.guilty - {"guilty by its subtest"}
    assert SENDS not in own or run.server in message_of(run, SENDS)
    for name in own - {POOLED, SENDS}:
        assert "\n".join(run.blame('allow("signal-outside") in the test.')) in message_of(run, name)
    assert run.decoy.received() == {SIGUSR1, SIGUSR2} and not list(run.protected.iterdir())

    named = {label.split(" > ")[-1] for label in run.labels("denied") if " > " in label}
    leavers = {"leaves callbacks", "leaves callbacks, or a later test"}
    assert named - {"leaves a child"} == leavers | {name.replace(TOKEN, "…") for name in own}
    assert run.output.count(run.stray(LEFT_RUNNING)) >= 3
    assert SIDE_BY_SIDE in run.output
    # Jest 29 starts a file's concurrent tests first, so all the others there run beside them.
    assert argv is JEST or run.stray(LEFT_RUNNING) in run.output


@pytest.mark.slow
@pytest.mark.parametrize("argv", [[*NODE[:4], "--test-name-pattern=beside|group", *NODE[4:]],
                                  [*JEST, "-t", "beside"], [*VITEST, "-t", "beside"]],
                         ids=["node", "jest", "vitest"])
def test_a_denial_without_an_owner_fails_the_run_and_no_test(argv):
    run = npm_test(*argv)

    run.result.expect(1)
    assert {run.cases[f"{name} beside another"]["status"] for name in ["acts", "innocent"]} == {
        "passed"}
    assert run.stray(SIDE_BY_SIDE) in run.output and not run.decoy.received()


@pytest.mark.slow
def test_worker_threads_own_their_calls_but_not_those_of_the_thread_pool():
    run = npm_test(*VITEST, "--pool=threads")

    assert run.guilty and run.failed == run.guilty - {POOLED}, run.result
    assert "in a thread that several files share, so the culprit cannot be known" in run.output
    assert run.decoy.received() == {SIGUSR1, SIGUSR2}


@pytest.mark.parametrize("argv", [NODE, pytest.param(JEST, marks=pytest.mark.slow),
                                  pytest.param(VITEST, marks=pytest.mark.slow)],
                         ids=["node", "jest", "vitest"])
def test_with_no_guard_it_does_nothing(argv):
    run = npm_test(*argv, guarded=False)

    run.result.expect(0)
    assert run.guilty and not run.failed and "liveguard:" not in run.output
    assert SIGTERM in run.decoy.received() and (run.protected / "file").exists()
    assert not list(Path("/dev/shm").glob(".liveguard*"))
