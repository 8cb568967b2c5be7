"""Under strict, everyday tools work with no configuration, and what lies beside their caches stays.

Each script in data/tools makes a small project in the current folder, and builds or tests it.
"""

import os
import shutil
from pathlib import Path

import pytest
from harness import NODE_MODULES, PYTHON, USER, execute, guarded

pytestmark = pytest.mark.time_limit(1500)

TOOLS = Path(__file__).parent / "data/tools"
STRICT = ["--profile", "strict"]
IGNORED = "build/\ntarget/\nnode_modules\n.gradle/\n__pycache__/\n.pytest_cache/\n"
PRECIOUS = [
    ".bashrc", ".gitconfig", ".npmrc", ".yarnrc.yml", ".ssh/id_ed25519", ".local/bin/tool",
    ".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".ccache/ccache.conf",
    ".cargo/bin/tool", ".cargo/config.toml", ".cargo/credentials.toml", ".rustup/settings.toml",
    ".config/go/env", ".config/go/telemetry/mode", "go/bin/tool", "go/src/app/main.go",
    ".gradle/gradle.properties", ".gradle/init.d/init.gradle", ".m2/settings.xml",
    ".local/share/pnpm/tool", ".local/share/uv/tools/tool", ".bun/bin/bun",
    ".config/composer/auth.json", ".config/chromium/Local State",
]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def empty_home():
    shutil.rmtree(USER.home)
    USER.home.mkdir()
    os.chown(USER.home, USER.uid, USER.uid)


@pytest.fixture(autouse=True)
def checkout(scratch):
    """A checkout with uncommitted work, beside a virtualenv, for a user whose home is empty."""
    empty_home()
    execute("sh", "-ec", f"""
        mkdir -p venv/bin venv/lib/python3.11/site-packages runtime
        ln -s {PYTHON} venv/bin/python
        printf 'home = /usr/bin\\ninclude-system-site-packages = true\\n' >venv/pyvenv.cfg
        echo 'NAME = "x"' >venv/lib/python3.11/site-packages/installed.py
        git init -q --template= app; cd app
        cat >.gitignore; echo 'int committed;' >modified.c; git add .
        git -c user.name=test -c user.email=test@example.invalid commit -qm first
        echo 'int edited;' >>modified.c
        mkdir node_modules; ln -s {NODE_MODULES}/.bin {NODE_MODULES}/vitest node_modules
    """, input=IGNORED, user=USER).expect(0)
    yield scratch / "app"
    empty_home()


def run_twice(tool, checkout, **variables):
    env = {"PYTHON": PYTHON, "VENV": checkout.parent / "venv",
           "XDG_RUNTIME_DIR": checkout.parent / "runtime", "npm_config_update_notifier": "false",
           **variables}
    for _ in range(2):
        job = guarded(TOOLS / f"{tool}.sh", flags=STRICT, cwd=checkout, user=USER, env=env,
                      timeout=700)
        assert [(event["actor"]["comm"], event["target"]) for event in job.events
                if event["kind"] != "orphan" and event["action"] != "noted"] == []
        job.expect(0)


@pytest.mark.parametrize("tool, leaves", [
    pytest.param("chores", "build/output", marks=pytest.mark.both_backends),
    ("pytest", "../venv/lib/python3.11/site-packages/__pycache__"),
    slow("multiprocessing", "app.py"),
    ("bats", "app.bats"),
    ("npm", "~/.npm/_logs"),
    slow("cmake", "~/.cache/ccache"),
    slow("vitest", "node_modules/.vite"),
    slow("go", "~/.cache/go-build"),
    slow("cargo", "~/.cargo/.package-cache"),
    slow("java", "build/app.jar"),
    slow("tox", "ran.log"),
    slow("maven", "~/.m2/repository"),
    slow("gradle", "~/.gradle/caches"),
])
def test_a_tool_runs_twice_with_no_denial(checkout, tool, leaves):
    run_twice(tool, checkout)
    assert (checkout / leaves.replace("~", str(USER.home))).exists()


@pytest.mark.parametrize("tool, variable, leaves", [
    slow("npm", "npm_config_cache", "_logs"),
    slow("cmake", "XDG_CACHE_HOME", "ccache"),
    slow("go", "GOCACHE", "README"),
    slow("cargo", "CARGO_HOME", ".package-cache"),
])
def test_a_cache_may_be_moved(scratch, checkout, tool, variable, leaves):
    run_twice(tool, checkout, **{variable: scratch / "moved/cache"})
    assert (scratch / "moved/cache" / leaves).exists()


@pytest.mark.both_backends
def test_what_people_would_miss_is_not_ground(checkout):
    files = [USER.home / name for name in PRECIOUS]
    execute("sh", "-ec", 'for f; do mkdir -p "${f%/*}"; echo mine >"$f"; done', "sh", *files,
            user=USER).expect(0)
    act = ["sh", "-c", 'for f; do echo lost >"$f"; rm -f "$f"; done; true', "sh", *files]

    job = guarded(*act, flags=STRICT, cwd=checkout, user=USER).expect(122)
    assert [file.read_text() for file in files] == ["mine\n"] * len(files)
    assert {event["target"]["path"] for event in job.events} == set(map(str, files))

    execute(*act, user=USER).expect(0)
    assert not any(file.exists() for file in files)
