"""The BPF object loads and guards, whichever clang has built it."""

import json
import shutil
from pathlib import Path

import pytest
from harness import BACKEND, BUILD, PYTHON, ROOT, USER, Cgroup, Decoy, execute

# With no guard standing, each program has to load the object that it carries.
pytestmark = pytest.mark.no_guard

SUITES = {
    "pytest": ([PYTHON, "-m", "pytest", "-q"], "2 passed"),
    "node": (["node", "--test", "--test-reporter=tap"], "# pass 2"),
    "go": (["go", "test", "-count=1"], "PASS"),
}


def built_by(clang):
    return Path(shutil.copy(BUILD / f"clang-{clang}/liveguard-bpf", ".")).absolute()


@pytest.mark.both_backends
@pytest.mark.parametrize("clang", [13, 19, pytest.param(22, marks=pytest.mark.smoke)])
def test_the_object_loads_and_guards(clang):
    decoy = Decoy()
    act = ["sh", "-c", f"kill {decoy.pid} || true"]
    binary, cgroup = built_by(clang), Cgroup()

    execute(binary, "attach", "--cgroup", cgroup).expect(0)
    cgroup.execute(*act).expect(0)
    assert decoy.alive()
    # If the verifier rejects the LSM programs, the loader turns to the other back end.
    assert json.loads(execute(binary, "status", "--json").stdout)["backend"] == BACKEND
    execute(binary, "detach", "--all", "--fail-on-denial").expect(122)

    execute(*act).expect(0)
    assert not decoy.alive()


@pytest.mark.slow
@pytest.mark.time_limit(1800)
@pytest.mark.parametrize("clang", [14, 19])
def test_the_demo_and_real_suites(clang):
    binary = built_by(clang)
    execute(binary, "attach", "--name", "keeps-it-loaded", "--cgroup", Cgroup()).expect(0)
    execute(ROOT / "tests/demo/show", binary, env={"PYTHON": PYTHON}, timeout=600).expect(0)

    for name, (command, success) in SUITES.items():
        decoy = Decoy(user=USER)
        shutil.chown(shutil.copytree(Path(__file__).parent / "data/suites" / name, name), USER.uid)
        options = {"cwd": name, "user": USER, "timeout": 600,
                   "env": {"DECOY": decoy.pid, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}}

        job = execute(binary, "run", "--", *command, **options).expect(122)
        assert success in job.stdout and job.stderr.count("rule signal-outside") == 1, job
        assert decoy.alive()

        execute(*command, **options).expect(0)
        assert not decoy.alive()
    execute(binary, "detach", "--all").expect(0)
