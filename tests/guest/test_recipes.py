"""The recipes, installed as docs/ci.md says, around mock runners that are systemd services."""

import json
import shlex
import shutil
import tomllib
from glob import glob
from pathlib import Path

import engines
import pytest
from harness import (ROOT, USER, Decoy, events, execute, guard_names, is_running, liveguard, status,
                     wait_for)
from mock_runner import ActionRun, Puppet, Workflow, make_checkout, read_line

pytestmark = pytest.mark.systemd

RECIPES = ROOT / "src/integrations/recipes"
ETC = Path("/etc/liveguard")
UNITS = Path("/etc/systemd/system")
RUNNER = "mock-runner.service"
# What the repository under test would like. No recipe reads it.
LAX_POLICY = "extends: none\nsignals: protected-only\n"


def systemctl(*arguments):
    return execute("systemctl", *arguments)


@pytest.fixture(scope="module", autouse=True)
def installed():
    ETC.mkdir()
    for file in [RECIPES / "policy.yaml", *RECIPES.glob("github/*")]:
        shutil.copy(file, ETC)
    for file in RECIPES.glob("systemd/*.service"):
        shutil.copy(file, UNITS)
    helper = Path(shutil.copy(RECIPES / "liveguard-job", "/usr/local/sbin"))
    (UNITS / f"{RUNNER}.d").mkdir()
    systemctl("start", "systemd-journald.service").expect(0)
    yield
    for folder in (ETC, UNITS / f"{RUNNER}.d"):
        shutil.rmtree(folder)
    for file in (helper, UNITS / RUNNER, *UNITS.glob("liveguard-ci*")):
        file.unlink(missing_ok=True)


@pytest.fixture
def only_the_recipes_sudo():
    """The last rule that matches wins, so this leaves the user nothing but the recipe's line."""
    rules = Path("/etc/sudoers.d/liveguard")
    recipe = (RECIPES / "sudoers").read_text().replace("\nrunner ", f"\n{USER.name} ")
    rules.write_text(f"{USER.name} ALL=(ALL:ALL) !ALL\n{recipe}")
    rules.chmod(0o440)
    yield
    rules.unlink()


@pytest.fixture
def start_runner():
    def start(name, user="root", in_slice=False, first=":"):
        runner = Puppet(name)
        (UNITS / RUNNER).write_text(
            f"[Service]\nUser={user}\nWorkingDirectory={Path.cwd()}\n"
            f"ExecStart=sh -c '{first}; exec {runner.program}'\n")
        drop_in = (RECIPES / "systemd/runner.conf").read_text() if in_slice else ""
        (UNITS / f"{RUNNER}.d/liveguard.conf").write_text(drop_in)
        systemctl("daemon-reload").expect(0)
        assert systemctl("start", RUNNER).returncode == 0, execute("journalctl", "-n20").stdout
        return runner

    yield start
    systemctl("stop", RUNNER, "liveguard-ci.service").expect(0)


def names_starting_with(prefix):
    return [name for name in guard_names() if name.startswith(prefix)]


def wait_for_clear_up():
    wait_for(lambda: not glob("/sys/fs/cgroup/**/liveguard-job-*", recursive=True),
             "no job's cgroup")
    assert not names_starting_with("job-")


def hook(worker, name):
    return worker.run(f"RUNNER_TEMP={worker.folder} "
                      f"bash --noprofile --norc -e -o pipefail {ETC}/job-{name}.sh")


def test_job_hooks(start_runner, only_the_recipes_sudo):
    service = Decoy(user=USER)
    listener = start_runner("Runner.Listener", USER.name)
    worker = listener.child("Runner.Worker")
    (worker.folder / ".liveguard.yaml").write_text(LAX_POLICY)
    worker.run(f"cd {worker.folder}")

    assert f"policy {ETC}/policy.yaml" in hook(worker, "started").expect(0).stdout
    worker.run(f"sh -c 'kill {service.pid} {worker.pid} {listener.pid}'").expect(1)
    worker.run("sleep 1000 & kill $!").expect(0)
    orphan = int(worker.run("sh -c 'env -i sleep 1000 & echo $!'").stdout)
    log = hook(worker, "completed").expect(122).stdout
    assert log.count("rule signal-protected") == 2 and "rule signal-outside" in log
    assert service.alive() and not is_running(orphan)

    worker.run(f"sh -c 'kill {service.pid}'").expect(0)
    assert not service.alive()
    worker.tell("exit")
    listener.run("wait")
    wait_for_clear_up()


class EmptyEngine(engines.MockHandler):
    def do_GET(self):
        self.answer([])


@pytest.fixture
def list_containers():
    """A step that does so as the docker CLI would, on a machine with an engine."""
    with engines.mock(EmptyEngine):
        yield ('host=${DOCKER_HOST:-unix:///var/run/docker.sock}; '
               'curl -fsS --unix-socket "${host#unix://}" http://docker/containers/json')


def test_job_hooks_carry_an_ordinary_workflow(start_runner, only_the_recipes_sudo, list_containers):
    with Workflow() as workflow:
        execute("sh", "-c", workflow.command(workflow.checkout), user=USER).expect(0)
        workflow.env["DOCKER_HOST"] = f"unix://{workflow.temp}/liveguard.sock"
        worker = start_runner("Runner.Listener", USER.name).child("Runner.Worker")

        def step(script):
            return worker.run(workflow.command(script))

        step(f"exec bash {ETC}/job-started.sh").expect(0)
        step(f"{list_containers}; {workflow.checkout}").expect(0)
        step(f"export $(cat $GITHUB_ENV); {list_containers}").expect(0)
        workflow.carry(worker.run)
        step(workflow.post_checkout).expect(0)
        log = hook(worker, "completed").expect(122).stdout
        assert log.count("  rule ") == log.count("rule write-outside") == 1
        workflow.control(worker.run)
        worker.tell("exit")


@pytest.mark.slow
def test_job_hooks_fail_without_a_policy_and_clear_up_after_a_killed_worker(start_runner):
    listener = start_runner("Runner.Listener", USER.name)
    worker = listener.child("Runner.Worker")
    (ETC / "policy.yaml").unlink()
    refused = hook(worker, "started")
    shutil.copy(RECIPES / "policy.yaml", ETC)
    assert "policy.yaml" in refused.expect(1).stdout

    hook(worker, "started").expect(0)
    assert names_starting_with("job-")
    listener.run(f"kill -KILL {worker.pid}; wait").expect(0)
    wait_for_clear_up()


def gitlab_job(checkout, script):
    """The command with which the shell executor runs a job's script as another user."""
    [config] = tomllib.loads((RECIPES / "gitlab/config.toml").read_text())["runners"]
    body = (f"export CI_PROJECT_DIR={checkout}\ncd {checkout}\n"
            f"{config['pre_build_script']}\n{script}\n{config['post_build_script']}")
    stage = ("trap 'exit 1' TERM\nset -o pipefail -o errexit\n"
             f"(trap 'exit 1' TERM; eval {shlex.quote(body)}) </dev/null\nexit 0\n")
    return f"echo {shlex.quote(stage)} | setsid su -s /bin/bash {USER.name} -c 'bash -l'"


def run_gitlab_job(runner, checkout, script):
    # Like the runner, this reads the job's output until nobody holds it open.
    return runner.run(f'log=$({gitlab_job(checkout, script)} 2>&1); s=$?; echo "$log"; (exit $s)')


@pytest.mark.slow
def test_gitlab_shell_runner(start_runner, only_the_recipes_sudo):
    service = Decoy(user=USER)
    checkout = make_checkout("project")
    (checkout / ".liveguard.yaml").write_text(LAX_POLICY)
    runner = start_runner("gitlab-runner")

    accidents = f"kill {service.pid} || true; git checkout -q file || true"
    log = run_gitlab_job(runner, checkout, f"{accidents}; exit 0").expect(122).stdout
    assert "rule signal-outside" in log and "rule checkout" in log
    own_trap = f"trap true EXIT; kill {service.pid} || true"
    assert "rule signal-outside" in run_gitlab_job(runner, checkout, own_trap).expect(122).stdout
    assert service.alive() and (checkout / "file").read_text() == "edited\n"

    started = checkout / "started"
    cancelled = gitlab_job(checkout, f"echo $$ >{started}; sleep 1000")
    runner.run(f"{cancelled} &")
    shell = int(read_line(started))
    runner.run(f"kill -TERM -$! -{shell}").expect(0)
    wait_for_clear_up()

    runner.run(f"(cd {checkout}; setpriv --reuid {USER.uid} sh -c '{accidents}')").expect(0)
    assert not service.alive() and (checkout / "file").read_text() == "committed\n"


@pytest.mark.slow
@pytest.mark.parametrize("fetches", [False, True])
def test_gitlab_carries_an_ordinary_job(start_runner, list_containers, fetches):
    with Workflow() as workflow:
        execute("sh", "-c", workflow.command(workflow.checkout), user=USER).expect(0)
        runner = start_runner("gitlab-runner")
        script = (f"{list_containers}; mkdir -p ~/go/bin ~/.cache/pip $CI_PROJECT_DIR.tmp built\n"
                  f"{workflow.checkout if fetches else ''}\n{workflow.accident} || true")
        job = gitlab_job(workflow.workspace, script)
        if fetches:
            job = job.replace('$$ "$CI_PROJECT_DIR"', "$$")
        log = runner.run(f'log=$({job} 2>&1); s=$?; echo "$log"; (exit $s)').expect(122).stdout
        assert log.count("  rule ") == log.count("rule write-outside") == 1
        assert workflow.settings.read_text() == "mine\n"
        workflow.control(runner.run)


def journal_events():
    lines = execute("journalctl", "--output=cat", "--identifier=liveguard").stdout.splitlines()
    return [json.loads(line) for line in lines if line.startswith("{")]


def test_the_unit_guards_a_runner_from_its_first_instruction_across_restarts(start_runner):
    service = Decoy(user=USER)
    earlier = len(journal_events())
    runner = start_runner("runner", USER.name, in_slice=True, first=f"kill {service.pid}")

    def wait_for_journal(count):
        wait_for(lambda: len(journal_events()) >= earlier + count, f"{count} events in the journal")

    wait_for_journal(1)
    systemctl("restart", RUNNER).expect(0)
    runner.run("sh -c 'kill $PPID'").expect(1)
    wait_for_journal(3)
    systemctl("restart", "liveguard-ci.service").expect(0)
    runner.run("true")
    wait_for_journal(4)
    systemctl("restart", "liveguard-ci-events.service").expect(0)
    runner.run("sh -c 'kill $PPID'").expect(1)
    wait_for_journal(5)
    assert [event["rule"] for event in journal_events()[earlier:]] == [
        "signal-outside", "signal-outside", "signal-protected", "signal-outside",
        "signal-protected"]

    liveguard("detach", "ci").expect(0)
    systemctl("restart", RUNNER).expect(1)
    assert service.alive()
    start_runner("runner", USER.name, first=f"kill {service.pid}").run("true")
    assert not service.alive()


@pytest.mark.slow
def test_the_unit_protects_the_home_of_the_runners_user(start_runner):
    unit = USER.home / ".config/systemd/user/decoy.service"
    act = f"mkdir -p {unit.parent} && touch {unit}"

    start_runner("runner", USER.name, in_slice=True).run(act).expect(1)
    assert not unit.exists()
    [guard] = [each for each in status()["guards"] if each["name"] == "ci"]
    assert f"/run/user/{USER.uid}/systemd/user" in guard["protected"]["paths"]

    execute("sh", "-c", act, user=USER).expect(0)
    shutil.rmtree(USER.home / ".config")


@pytest.mark.slow
def test_the_unit_carries_an_ordinary_workflow(list_containers, start_runner, monkeypatch):
    with Workflow() as workflow:
        monkeypatch.chdir(workflow.root)
        runner = start_runner("runner", USER.name, in_slice=True)
        earlier = len(events("ci"))
        runner.run(workflow.command(f"mkdir {workflow.root}/_diag; {workflow.checkout}")).expect(0)
        runner.run(workflow.command(f"{list_containers}; {workflow.post_checkout}")).expect(0)
        workflow.carry(runner.run)
        assert [event["rule"] for event in events("ci")[earlier:]] == ["write-outside"]
        systemctl("stop", RUNNER).expect(0)
        workflow.control(start_runner("runner", USER.name).run)


@pytest.mark.slow
def test_the_unit_the_hooks_and_the_action_nest(start_runner):
    listener = start_runner("Runner.Listener", USER.name, in_slice=True)
    worker = listener.child("Runner.Worker")
    hook(worker, "started").expect(0)
    action = ActionRun(worker, make_checkout("workspace"))
    action.step("main").expect(0)
    assert len(names_starting_with(("ci", "job-", "github-"))) == 3
    action.step("post").expect(0)
    hook(worker, "completed").expect(0)
    worker.tell("exit")
    listener.run("wait")
    wait_for_clear_up()
    assert [guard["denied"] for guard in status()["guards"] if guard["name"] == "ci"] == [0]


@pytest.mark.slow
def test_an_honest_gitlab_job_passes_under_the_unit_too(start_runner):
    runner = start_runner("gitlab-runner", in_slice=True)
    script = "sleep 1000 & trap \"kill $!\" EXIT; git status --short"
    log = run_gitlab_job(runner, make_checkout("project"), script).expect(0).stdout
    assert "0 denied" in log
    wait_for_clear_up()
    assert [guard["denied"] for guard in status()["guards"] if guard["name"] == "ci"] == [0]
