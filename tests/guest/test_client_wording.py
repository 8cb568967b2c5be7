"""The pytest, npm and Go clients have the binary word a denial, as the log does."""

import shutil
from pathlib import Path

import engines
import pytest
from harness import (BINARY, BUILD, PYTHON, ROOT, USER, Cgroup, Guard, attach, execute, guarded,
                     liveguard, unique_name)

DATA = Path(__file__).parent / "data"
# The command, and what it prints if the first test fails and the second passes.
CLIENTS = {
    "pytest": ([PYTHON, "-B", "-m", "pytest", "-p", "pytest_liveguard", "-p", "no:cacheprovider",
                "--assert=plain", "--noconftest", "-c", "/dev/null",
                DATA / "plugin/script/test_script.py"], "= 1 failed, 1 passed in"),
    "npm": ([shutil.which("node"), "--require", ROOT / "src/integrations/npm/node.js",
             "--test-reporter=tap", DATA / "runners/npm/node-script.case.js"],
            "# pass 1\n# fail 1\n"),
    "go": ([BUILD / "runners/go/single.test", "-test.v", "-test.run=Script"],
           "--- PASS: TestScriptIsOver"),
}
ENV = {"PYTHONPATH": ROOT / "src/integrations/pytest", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1,
       "PATH": "/usr/bin"}


def denied(client, result):
    """What the one failing test was denied."""
    output = result.expect(1).stdout
    assert CLIENTS[client][1] in output and "outside any" not in output + result.stderr, result
    return output.split("Denied: ")[1].splitlines()[0]


def run_script(client, guard, script, **env):
    return denied(client, guard.execute(*CLIENTS[client][0], user=USER,
                                        env={**ENV, "SCRIPT": script, **env}))


def logged(guard):
    return liveguard("tail", guard.name, "--no-follow").expect(0).stdout


class Handler(engines.MockHandler):
    def do_GET(self):
        self.answer([] if "?" in self.path else {"Id": "f" * 64, "Name": "/live"})


@pytest.mark.parametrize("client", CLIENTS)
def test_a_container_is_named_with_no_binary_on_path(client):
    script = 'curl -sX DELETE --unix-socket "${DOCKER_HOST#unix://}" http://docker/containers/live'
    assert not shutil.which("liveguard-bpf", path=ENV["PATH"])
    with engines.mock(Handler):
        job = guarded(*CLIENTS[client][0], flags=["--profile", "strict"], user=USER,
                      env={**ENV, "SCRIPT": script})
    assert denied(client, job) == "remove of container live"
    assert "denied remove of container live\n" in logged(job)


@pytest.mark.parametrize("client", CLIENTS)
def test_no_test_answers_for_a_denial_of_the_binary(client):
    Path("p.yaml").write_text("commands: {id: mine, program: [uname, liveguard-bpf]}\n")
    guard = attach("--policy", "p.yaml", cwd=".")
    assert "liveguard-bpf cannot be run from here" in run_script(client, guard, "uname")
    assert [event["scope"] for event in guard.events()][1:] == ["liveguard"]


@pytest.mark.both_backends
def test_a_path_is_whole_and_a_value_is_masked(scratch):
    guard = attach("--profile", "strict", "--session-env", "KEY")
    liveguard("protect", guard.name, "--path", "later").expect(0)
    scratch.chmod(0o777)
    assert run_script("go", guard, "mkdir later") == f"create of {scratch}/later"

    assert run_script("go", guard, "mkdir '##[a\n\x1b'") == (
        f"create of {scratch}/##\\x5ba\\x0a\\x1b")

    words = run_script("go", guard, "systemctl set-environment TOKEN=s3cret --token s3cret")
    assert words.startswith("exec of systemctl ") and "s3cret" not in words
    assert f"denied {words}\n" in logged(guard)


@pytest.mark.parametrize("client", ["go", pytest.param("pytest", marks=pytest.mark.slow),
                                    pytest.param("npm", marks=pytest.mark.slow)])
def test_path_is_searched_if_the_guards_own_binary_is_out_of_reach(client, scratch):
    Path("private").mkdir(0o700)
    guard = Guard(unique_name(), Cgroup())
    execute(shutil.copy(BINARY, scratch / "private"), "attach", "--cgroup", guard.cgroup,
            "--name", guard.name, "--profile", "basic", "--protect-path", "kept").expect(0)
    scratch.chmod(0o777)
    words = run_script(client, guard, "mkdir kept", PATH=f"{BINARY.parent}:/usr/bin")
    assert words == f"create of {scratch}/kept"
