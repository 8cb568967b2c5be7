"""Under strict, real tools fetch with no configuration, and the tests that they start are held.

The registry, the host of what install scripts download, and production share one address.
A project's test deletes /users at $PRODUCTION, if that is set.
"""

import os
import shutil
import socket
from pathlib import Path

import pytest
import registries
from harness import BUILD, NODE_MODULES, PYTHON, USER, execute, guarded, spawn, wait_for
from networks import THERE
from registries import DATA, PREBUILT, URL, commit, put
from websites import ASSETS, PRODUCTION, PROXY, REGISTRY, TRUST, the_web, through

pytestmark = pytest.mark.time_limit(2400)
slow = pytest.mark.slow

STRICT = ["--profile", "strict"]
IGNORED = "node_modules/\ntarget/\nvendor/\n.tox/\n__pycache__/\n"
PNPM = NODE_MODULES.absolute() / ".bin/pnpm"


def empty(folder):
    shutil.rmtree(folder)
    folder.mkdir()
    os.chown(folder, USER.uid, USER.uid)


@pytest.fixture(scope="module")
def shared_web(module_scratch):
    with the_web(module_scratch) as web:
        yield web


@pytest.fixture
def web(shared_web):
    """Nothing is published but the assets, and nothing is cached."""
    empty(USER.home)
    empty(shared_web.root)
    registries.assets(shared_web.root)
    shared_web.forget()
    yield shared_web
    empty(USER.home)


class Project:
    """A checkout of data/fetchers/LANGUAGE/app, with further files."""

    def __init__(self, web, language=None, files=(), **variables):
        self.web, self.path = web, Path("app").absolute()
        self.variables = {**TRUST, **registries.SETTINGS, **variables}
        if language:
            shutil.copytree(DATA / language / "app", self.path)
        for name, content in {".gitignore": IGNORED, **dict(files)}.items():
            put(self.path / name, content)
        commit(self.path)

    def options(self, **variables):
        return {"cwd": self.path, "user": USER, "env": self.variables | variables, "timeout": 900}

    def read(self, name):
        return (self.path / name).read_text()

    def fetches(self, *command):
        job = guarded(*command, flags=STRICT, **self.options())
        assert [(event["actor"]["comm"], event["target"]) for event in job.events] == [], job
        return job.expect(0)

    def is_held(self, *command, method="DELETE"):
        job = guarded(*command, flags=STRICT, **self.options(PRODUCTION=PRODUCTION))
        assert job.returncode != 0 and not self.web.heard_of(PRODUCTION)
        assert {(event.get("rule"), event["target"].get("host")) for event in job.events} \
            == {("remote", PRODUCTION)}, job

        execute(*command, **self.options(PRODUCTION=PRODUCTION)).expect(0)
        assert self.web.heard_of(PRODUCTION)
        assert self.web.paths(PRODUCTION, method) == ["/users"]
        self.web.forget()


@pytest.mark.parametrize("pip", [["pip"], [PYTHON, "-m", "pip"]],
                         ids=["script", "module"])
@pytest.mark.slow
def test_pip_installs_a_wheel(web, pip):
    registries.wheel(web.root)
    project = Project(web)
    project.fetches(*pip, "install", "--target", "vendor", "greeting")
    assert "hello" in project.read("vendor/greeting.py")


@slow
def test_setup_py_may_download(web):
    registries.sdist(web.root)
    project = Project(web)
    project.fetches("pip", "install", "--target", "vendor", "greeting")
    assert project.read("vendor/prebuilt.py") == PREBUILT


@slow
def test_tox_installs_and_its_tests_are_held(web):
    registries.wheel(web.root)
    project = Project(web, "python")
    project.fetches("tox")
    assert "/simple/greeting/greeting-1.0-py3-none-any.whl" in web.paths(REGISTRY)
    project.is_held("tox")


@slow
@pytest.mark.parametrize("tool", ["npm", PNPM], ids=["npm", "pnpm"])
def test_a_postinstall_may_download_and_the_tests_are_held(web, tool):
    registries.npm(web.root)
    project = Project(web, "node")
    project.fetches(tool, "install")
    assert project.read("node_modules/greeting/prebuilt") == PREBUILT
    project.fetches(tool, "test")
    project.is_held(tool, "test")


@slow
@pytest.mark.parametrize("command", [["npx", "--yes"], [PNPM, "dlx"]], ids=["npx", "pnpm"])
def test_a_tool_is_fetched_to_be_run_and_is_held(web, command):
    registries.npm(web.root)
    project = Project(web)
    assert "hello" in project.fetches(*command, "greet").stdout.split()
    project.is_held(*command, "greet")


@slow
def test_go_test_fetches_and_its_tests_are_held(web):
    project = Project(web, "go", {"go.sum": registries.go(web.root)})
    project.fetches("go", "test", "-vet=off")
    assert (USER.home / "go/pkg/mod/code.test/greeting@v1.0.0/greeting.go").exists()
    project.is_held("go", "test", "-vet=off")


@slow
def test_go_get_fetches(web):
    checksums = registries.go(web.root)
    project = Project(web, files={"go.mod": "module app\n"})
    project.fetches("go", "get", "code.test/greeting")
    assert project.read("go.sum") == checksums


@slow
def test_cargo_test_and_a_build_script_fetch_and_the_tests_are_held(web):
    registries.crates(web.root)
    project = Project(web, "rust")
    assert "1 passed" in project.fetches("cargo", "test").stdout
    assert web.paths(ASSETS) == ["/prebuilt"]
    project.is_held("cargo", "test")


@slow
def test_mvn_test_fetches_and_its_tests_are_held(web):
    registries.maven(web.root)
    project = Project(web, "java", {
        "classes/AppTest.class": (BUILD / "web/AppTest.class").read_bytes(),
        "settings.xml": (DATA / "java/settings.xml").read_bytes(),
    }, JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1")
    command = ["mvn", "--batch-mode", "--settings", "settings.xml", "test"]
    assert "Tests run: 1, Failures: 0" in project.fetches(*command).stdout
    assert "/maven/junit/junit/4.x/junit-4.x.jar" in web.paths(REGISTRY)
    project.is_held(*command)


@slow
def test_bundler_and_an_extension_fetch_and_bundle_exec_is_held(web):
    """Bundler loads a Ruby program into its own process, with no exec."""
    registries.gems(web.root)
    project = Project(web, "ruby")
    project.fetches("bundle", "install")
    assert [file.read_text() for file in project.path.rglob("prebuilt")] == [PREBUILT]
    assert project.fetches("bundle", "exec", "greet").stdout == "hello\n"
    project.is_held("bundle", "exec", "greet")


@slow
def test_apt_updates_and_downloads(web, scratch):
    registries.debian(web.root)
    here = scratch / "app"
    settings = f'Dir "{here}/vendor"; Dir::Etc "{here}"; Dir::State::status "/dev/null";\n'
    project = Project(web, "apt", {"apt.conf": settings}, APT_CONFIG=here / "apt.conf")
    project.fetches("sh", "-ec", """
        mkdir -p vendor/var/lib/apt/lists/partial vendor/var/cache/apt/archives/partial
        apt-get --error-on=any update
        apt-get download greeting""")
    assert (here / "greeting_1.0_all.deb").read_bytes() \
        == (web.root / "debian/greeting.deb").read_bytes()


@pytest.mark.parametrize("variables", [{}, pytest.param(through(PROXY), marks=slow)],
                         ids=["direct", "proxy"])
def test_git_clones_over_https(web, variables):
    registries.git(web.root)
    project = Project(web, **variables)
    project.fetches("git", "clone", f"{URL}/greeting.git", "vendor")
    assert project.read("vendor/README") == "hello\n"


@pytest.fixture
def sshd(web, scratch):
    """The user has a key that the other machine takes, and knows that machine."""
    execute("sh", "-ec", f"""
        mkdir -m 700 ~/.ssh; cd ~/.ssh
        ssh-keygen -qt ed25519 -N '' -f id_ed25519; cp id_ed25519.pub authorized_keys
        dropbearkey -t ed25519 -f {scratch}/host-key | sed -n 's/^ssh-/*.test &/p' >known_hosts
        """, user=USER).expect(0)
    spawn("nsenter", f"--net=/run/netns/{web.namespace}", "dropbear", "-FEs", "-p", f"{THERE}:22",
          "-r", "host-key", "-P", scratch / "pid")

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex((THERE, 22)) == 0
    wait_for(listens, "the SSH server")


@slow
def test_git_clones_over_ssh(web, sshd):
    registries.git(web.root)
    project = Project(web)
    project.fetches("git", "clone", f"{REGISTRY}:{web.root}/greeting.git", "vendor")
    assert project.read("vendor/README") == "hello\n"


@slow
def test_plain_ssh_is_refused(web, sshd, scratch):
    project = Project(web)
    command = ["ssh", "-qp", 22, "-oBatchMode=yes", f"{USER.name}@{PRODUCTION}", "touch",
               scratch / "reached"]
    job = guarded(*command, flags=STRICT, **project.options()).expect(255)
    assert [event["allow"]["value"] for event in job.events] == [f"{PRODUCTION}:22"]
    assert not Path("reached").exists()

    allowed = [*STRICT, "--allow-connect", f"{PRODUCTION}:22"]
    guarded(*command, flags=allowed, **project.options()).expect(0)
    Path("reached").unlink()

    execute(*command, **project.options()).expect(0)
    assert Path("reached").exists()


@pytest.mark.parametrize("variables", [
    {}, pytest.param(through(PROXY), marks=slow), pytest.param(through("localhost"), marks=slow),
], ids=["direct", "proxy", "local-proxy"])
def test_curl_and_wget_download(web, variables):
    job = Project(web, **variables).fetches("sh", "-ec", f"""
        for url in https://{ASSETS}/prebuilt http://{ASSETS}/prebuilt; do
            curl -fsSL $url; wget -qO- $url
        done""")
    assert job.stdout == PREBUILT * 4
    assert web.heard_of("CONNECT") == bool(variables)


@pytest.mark.parametrize("command, method", [
    ("curl -X DELETE", "DELETE"),
    ("wget -O- --post-data=x", "POST"),
    *(pytest.param(*case, marks=slow) for case in [
        ("curl -sXDELETE", "DELETE"),
        ("curl --request PATCH", "PATCH"),
        ("curl -fsd x", "POST"),
        ("curl --data-binary x", "POST"),
        ("curl --json {}", "POST"),
        ("curl -F name=x", "POST"),
        ("curl -T .gitignore", "PUT"),
        ("wget -O- --method DELETE", "DELETE"),
        ("wget -O- --post-file .gitignore", "POST"),
    ]),
])
def test_curl_and_wget_are_held_when_they_send(web, command, method):
    Project(web).is_held(*command.split(), f"https://{PRODUCTION}/users", method=method)
