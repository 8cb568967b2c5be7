"""The GitHub Action's scripts, under a mock runner: a listener, its worker, and their steps."""

import hashlib
import shlex
import shutil
import socket
from pathlib import Path

import pytest
from harness import (ARCH, BACKEND, BINARY, USER, Cgroup, Decoy, attach, events, execute,
                     is_running, liveguard, spawn, status, wait_for)
from mock_runner import ActionRun, Puppet, Workflow, make_checkout, read_line


class Runner:
    def __init__(self):
        self.cgroup = Cgroup()
        self.workspace = make_checkout("workspace")
        self.listener = Puppet("Runner.Listener")
        self.cgroup.spawn(self.listener.program, user=USER, start_new_session=True)
        self.worker = self.listener.child("Runner.Worker")

    def action(self, inputs=None, env=None):
        return ActionRun(self.worker, self.workspace, inputs, env)

    def step(self, script):
        return self.worker.run(f"cd {self.workspace}; sh -ec {shlex.quote(script)}")

    def start_step(self, script):
        """A step that the worker does not wait for. Returns its PID."""
        started = self.worker.folder / "started"
        started.unlink(missing_ok=True)
        words = shlex.quote(f"{script}; echo $$ >{started}; exec sleep 1000")
        self.worker.run(f"env --default-signal sh -c {words} &")
        return int(read_line(started))

    def guards(self):
        return [guard for guard in status()["guards"] if guard["cgroup"] == self.cgroup.name]


@pytest.fixture
def runner():
    return Runner()


@pytest.mark.both_backends
def test_accidents_are_refused_and_the_post_step_fails(runner):
    service = Decoy(user=USER)
    (runner.workspace / "test_a,b%.py").touch()
    label = "test_a,b%.py::test[%0A::stop-commands::x ##[error]y <img>]"
    accidents = (f"kill {service.pid} || true\n"
                 f"liveguard-bpf scope --label '{label}' -- git checkout -q file || true")
    action = runner.action()

    assert BACKEND in action.step("main").expect(0).stdout
    assert [guard["name"] for guard in runner.guards()] == [action.outputs["name"]]
    runner.step(f"kill -9 {runner.worker.pid} {runner.listener.pid} || true\n{accidents}").expect(0)
    assert service.alive() and is_running(runner.listener.pid)
    assert (runner.workspace / "file").read_text() == "edited\n"

    action.step("post").expect(1)
    assert not runner.guards()
    assert {each.level for each in action.annotations} == {"error"}
    *denials, _ = action.annotations
    assert [each.properties["title"].removeprefix("liveguard: ") for each in denials[:4]] == [
        "signal-protected", "signal-protected", "signal-outside", "checkout"]
    assert f"to {service.pid} (decoy" in denials[2].message
    assert denials[3].properties["file"] == "test_a,b%.py"
    assert "%0A::stop-commands::x" in denials[3].message
    assert "| `signal-protected` | 2 |" in action.summary

    # Post steps run in reverse, so that of actions/checkout now takes its token out of .git.
    runner.step("git config --local --unset-all http.extraheader").expect(0)
    runner.step(accidents).expect(0)
    assert not service.alive()
    assert (runner.workspace / "file").read_text() == "committed\n"


@pytest.mark.both_backends
def test_the_runner_keeps_working(runner):
    server = runner.start_step("true")
    orphan = runner.start_step("true")
    shutil.copy(BINARY, runner.workspace / "built")
    action = runner.action({"binary": "./built"})
    action.step("main").expect(0)

    runner.step(f"kill {server}; git status --short; rm built").expect(0)
    # A cancellation is INT, then TERM, then KILL.
    for ignored, signal in [("HUP", "INT"), ("INT", "TERM"), ("INT TERM", "KILL")]:
        step = runner.start_step(f"trap '' {ignored}")
        runner.worker.run(f"kill -{signal} {step}").expect(0)
        wait_for(lambda: not is_running(step), f"the step to end by {signal}")
    runner.listener.run(f"kill -CONT {runner.worker.pid}").expect(0)
    # The post step of a later action, which saves a cache.
    runner.step(f"git rev-parse HEAD; tar cf {runner.worker.folder}/cache.tar .").expect(0)

    action.step("post").expect(0)
    assert not action.annotations and "**0 denied**" in action.summary
    assert not runner.guards()
    assert is_running(orphan) and not is_running(server)
    wait_for(lambda: not is_running(int(action.state["watcher"])), "the watcher to end")


@pytest.mark.both_backends
def test_a_container_job_is_warned(runner):
    action = runner.action(env={"HOME": "/github/home"})
    action.step("main").expect(0)
    assert "NOT guarded" in action.messages("warning")[0] and "Not guarded" in action.summary
    assert not runner.guards() and not action.outputs
    action.step("post").expect(0)


@pytest.mark.slow
def test_inputs_reach_the_guard_and_a_flood_is_cut_short(runner):
    (runner.workspace / ".liveguard.yaml").write_text("protect: {paths: [from-policy]}\n")
    action = runner.action({
        "protect-paths": "a b\r\n\n c", "protect-units": "api", "allow": "deputy",
        "protect-checkout": "False", "fail-on-denial": "false", "profile": "hermes"})
    action.step("main").expect(0)

    [guard] = runner.guards()
    assert {str(runner.workspace / name) for name in ("a b", "c", "from-policy")} | {
        str(USER.home / ".hermes")} <= set(guard["protected"]["paths"])
    assert guard["protected"]["units"] == ["api.service"] and not guard["protected"]["checkouts"]
    assert guard["rules_off"] == ["deputy"]
    runner.step("for i in $(seq 250); do (true >c) 2>/dev/null || true; done").expect(0)

    log = action.step("post").expect(0).stdout
    assert [each.level for each in action.annotations] == ["warning"] * 9
    assert "41 more events are not shown" in log and "**250 denied**" in action.summary
    runner.step("test ! -e c; true >c").expect(0)


@pytest.mark.slow
def test_a_guard_that_a_killed_worker_left_is_replaced_and_a_lost_one_fails_the_job(runner):
    attach(cgroup=runner.cgroup, name=f"github-{runner.worker.pid}-1-1")
    action = runner.action({"audit": "true"})
    action.step("main").expect(0)
    [guard] = runner.guards()
    assert guard["name"] == action.outputs["name"] and guard["audit"]

    again = runner.action()
    again.step("main").expect(1)
    assert "takes only one" in again.messages("error")[0] and not again.state

    runner.step(f"kill -CONT {runner.worker.pid}").expect(0)
    assert [event["action"] for event in events(guard["name"])] == ["audited"]
    liveguard("detach", guard["name"]).expect(0)
    action.step("post").expect(1)
    assert "audited signal CONT" in action.messages("warning")[0]
    assert "ran unguarded" in action.messages("error")[0]


@pytest.mark.parametrize("binary", ["liveguard-bpf", "./built"])
def test_the_guard_ends_with_a_worker_that_runs_no_post_step(runner, binary):
    shutil.copy(BINARY, runner.workspace / "built")
    action = runner.action({"binary": binary})
    action.step("main").expect(0)
    checkout = f"git -C {runner.workspace} checkout -q file"
    watcher = action.state["watcher"]
    runner.step(f"kill -KILL -{watcher} || true; ! {checkout}").expect(0)
    assert b"RUNNER_TRACKING_ID" not in Path(f"/proc/{watcher}/environ").read_bytes()
    runner.step(f"rm -rf built {runner.worker.folder}/liveguard-*").expect(0)
    assert runner.guards()

    runner.listener.run(f"kill -KILL {runner.worker.pid}; wait").expect(0)
    wait_for(lambda: not runner.guards(), "the guard to end")
    runner.listener.child("Runner.Worker").run(checkout).expect(0)
    assert (runner.workspace / "file").read_text() == "committed\n"


@pytest.mark.parametrize("protects_checkout", ["true", "false"])
def test_under_strict_a_step_writes_outputs_but_not_the_home(scratch, runner, protects_checkout):
    action = runner.action({"profile": "strict", "allow-write": f"{scratch}/named",
                            "protect-checkout": protects_checkout})
    action.step("main").expect(0)
    output, settings = action.worker.folder / "OUTPUT", USER.home / "settings"

    runner.step(f"echo key=value >>{output}; touch built {scratch}/named").expect(0)
    assert "key=value" in output.read_text()
    runner.step(f"touch {settings}").expect(1)
    assert not settings.exists()

    action.step("post").expect(1)
    assert [each.properties["title"] for each in action.annotations] == [
        "liveguard: write-outside", "liveguard"]
    runner.step(f"touch {settings}; rm {settings}").expect(0)


@pytest.mark.parametrize("order", [
    *(pytest.param(each, marks=pytest.mark.slow) for each in ("first on a used runner", "first")),
    "after the checkout"])
def test_with_no_policy_an_ordinary_workflow_passes_and_an_accident_does_not(order):
    with Workflow() as workflow:
        checkout = workflow.command(workflow.checkout)
        if order != "first":
            execute("sh", "-c", checkout, user=USER).expect(0)
        worker = Runner().worker
        action = ActionRun(worker, workflow.workspace, env=workflow.env)
        is_first = order.startswith("first")

        if not is_first:
            worker.run(checkout).expect(0)
        action.step("main").expect(0)
        assert bool(action.messages("notice")) == is_first
        if is_first:
            worker.run(checkout).expect(0)
        workflow.carry(worker.run)
        if is_first:
            worker.run(workflow.command(workflow.post_checkout)).expect(0)
        else:
            worker.run(workflow.command("rm .git/HEAD")).expect(1)
        action.step("post").expect(1)
        assert [each.properties["title"] for each in action.annotations] == [
            "liveguard: write-outside", *([] if is_first else ["liveguard: checkout"]), "liveguard"]
        workflow.control(worker.run)


def test_a_bad_policy_fails_the_main_step_alone(runner):
    Path("bad.yaml").write_text("protekt: {}\n")
    action = runner.action({"policy": "../bad.yaml"})
    action.step("main").expect(1)
    assert "protekt" in action.messages("error")[0]
    assert not runner.guards() and not action.outputs
    action.step("post").expect(0)


@pytest.fixture
def release():
    """The URL of a folder that holds the program under a release's name, and its checksum."""
    Path("release").mkdir()
    shutil.copyfile(BINARY, f"release/liveguard-bpf-linux-{ARCH}")
    spawn("busybox", "httpd", "-f", "-p", "127.0.0.1:8642", "-h", "release")
    wait_for(lambda: socket.socket().connect_ex(("127.0.0.1", 8642)) == 0, "the server")
    return "http://127.0.0.1:8642", hashlib.sha256(BINARY.read_bytes()).hexdigest()


@pytest.mark.parametrize("by_url", [True, pytest.param(False, marks=pytest.mark.slow)],
                         ids=["url", "path"])
def test_a_prebuilt_program_guards_the_job(runner, release, by_url):
    url, checksum = release
    service = Decoy(user=USER)
    action = runner.action({
        "binary": f"{url if by_url else Path('release').absolute()}/liveguard-bpf-linux-{{arch}}",
        "sha256": f"{'0' * 64}  for-another-machine\r\nsha256:{checksum.upper()}\n"},
        {"GITHUB_PATH": runner.worker.folder / "PATH"})

    action.step("main").expect(0)
    [added] = (runner.worker.folder / "PATH").read_text().splitlines()
    assert action.state["binary"] == f"{added}/liveguard-bpf"
    runner.step(f"kill {service.pid}").expect(1)
    assert service.alive()

    action.step("post").expect(1)
    runner.step(f"kill {service.pid}").expect(0)
    assert not service.alive()


@pytest.mark.parametrize("source, sha256, message", [
    ("{url}/script", "0" * 64, "which the input sha256 does not list"),
    *(pytest.param(*case, marks=pytest.mark.slow) for case in [
        ("{folder}/script", "0" * 64, "which the input sha256 does not list"),
        ("{url}/script", "", "the input sha256 is required"),
        ("{url}/script", "0" * 63, "takes 64 hex digits"),
        ("{url}/absent", "0" * 64, "404"),
    ]),
], ids=["changed", "changed path", "no checksum", "short checksum", "absent"])
def test_an_unproven_program_never_runs(runner, release, source, sha256, message):
    folder = Path("release").absolute()
    (folder / "script").write_text(f"#!/bin/sh\ntouch {folder}/ran\n")
    (folder / "script").chmod(0o755)
    action = runner.action({"binary": source.format(url=release[0], folder=folder),
                            "sha256": sha256})

    action.step("main").expect(1)
    [error] = action.messages("error")
    assert message in error
    assert not (folder / "ran").exists() and not runner.guards()
