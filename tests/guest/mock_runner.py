"""Stand-ins for the processes of a CI runner, and for how GitHub's worker runs an action."""

import itertools
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from harness import ROOT, USER, Result, execute, wait_for

ACTION = ROOT / "src/integrations/github-action"
PUPPET = """#!/bin/sh
exec 9<>"$0.orders"
echo $$ >"$0.pid"
while read -r order <&9; do . "$order" 9<&-; done
"""


class Puppet:
    """A shell with a runner's name, which does as it is told. Something must start `program`."""

    def __init__(self, name):
        self.folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
        self.folder.chmod(0o777)
        self.program = self.folder / name
        self.program.write_text(PUPPET)
        self.program.chmod(0o755)
        self.orders = Path(f"{self.program}.orders")
        os.mkfifo(self.orders)
        self.orders.chmod(0o666)
        self.numbers = itertools.count()

    @property
    def pid(self):
        return int(read_line(Path(f"{self.program}.pid")))

    def tell(self, commands):
        order = self.folder / f"order-{next(self.numbers)}"
        order.write_text(f"{{\n{commands}\n}} >{order}.out 2>&1\necho $? >{order}.status\n")
        self.orders.write_text(f"{order}\n")
        return order

    def run(self, commands):
        """The result's stdout has stderr too, as a job's log does."""
        order = self.tell(commands)
        status = int(read_line(Path(f"{order}.status")))
        return Result([commands], status, Path(f"{order}.out").read_text(), "")

    def child(self, name):
        child = Puppet(name)
        self.run(f"{child.program} &").expect(0)
        assert child.pid
        return child


def read_line(path):
    wait_for(lambda: path.exists() and path.read_text().endswith("\n"), path, timeout=120)
    return path.read_text()


def make_checkout(path):
    """A repository of the test user's, with a commit and a credential as a runner leaves one."""
    execute("sh", "-ec", f"""
        git init -q --template= {path}; cd {path}; echo committed >file; git add file
        git -c user.name=test -c user.email=test@example.invalid commit -qm first
        git config http.extraheader token; echo edited >file""", user=USER).expect(0)
    return Path(path).absolute()


class Workflow:
    """An ordinary job, whose steps write what the real actions do, in the runner's own layout.

    It lies in the user's home, since all of a test's scratch folder is a temporary directory.
    """

    def __init__(self):
        self.origin = make_checkout("origin")
        self.root = USER.home / "actions-runner"
        work = self.root / "_work"
        self.workspace, self.temp, self.tools = work / "app/app", work / "_temp", work / "_tool"
        self.settings = USER.home / ".settings"
        self.made = [USER.home / name for name in (".cache", ".m2", "go")]
        self.env = {"GITHUB_WORKSPACE": self.workspace, "RUNNER_WORKSPACE": self.workspace.parent,
                    "RUNNER_TEMP": self.temp, "RUNNER_TOOL_CACHE": self.tools,
                    "GITHUB_ENV": self.temp / "set_env"}
        execute("sh", "-ec", f"""
            mkdir -p {self.workspace} {self.temp} {self.tools} {work}/_actions/actions/checkout
            echo mine >{self.settings}; cd {self.origin}
            echo '{{}}' >.liveguard.yaml; git add .liveguard.yaml
            git -c user.name=test -c user.email=test@example.invalid commit -qm policy
            """, user=USER).expect(0)
        self.checkout = f"""
            if [ -d .git ]; then git clean -ffdxq; git reset -q --hard HEAD
            else git init -q --template=; git remote add origin {self.origin}; fi
            git config --local gc.auto 0; git config --local http.extraheader token
            git fetch -q --depth=1 origin HEAD; git checkout -q --force -B main FETCH_HEAD"""
        self.post_checkout = "git config --local --unset-all http.extraheader"
        self.accident = f"echo lost >{self.settings}"

    SET_UP = """
        cp /bin/true "$RUNNER_TEMP/download"; mkdir -p "$RUNNER_TOOL_CACHE/go/1.0/x64"
        cp "$RUNNER_TEMP/download" "$RUNNER_TOOL_CACHE/go/1.0/x64/go"
        : >"$RUNNER_TOOL_CACHE/go/1.0/x64.complete"
        mkdir -p ~/go/bin ~/.m2; : >~/.m2/settings.xml; : >~/.m2/toolchains.xml"""
    # A cache is saved with paths relative to the workspace, and restored there.
    BUILD = """
        mkdir -p ~/.cache/pip; echo wheel >~/.cache/pip/entry
        tar -cf "$RUNNER_TEMP/cache.tar" -P "$(realpath --relative-to=. ~/.cache/pip)"
        rm -r ~/.cache/pip; tar -xf "$RUNNER_TEMP/cache.tar" -P
        cp ~/.cache/pip/entry results.xml; mkdir -p ../build"""

    def command(self, script):
        words = ["env", f"HOME={USER.home}", *(f"{key}={value}" for key, value in self.env.items()),
                 "sh", "-ec", f"cd {self.workspace}; {script}"]
        return shlex.join(words)

    def carry(self, run):
        """Gives the steps after the checkout to `run`. The accident among them must be refused."""
        run(self.command(f"{self.SET_UP}\n{self.BUILD}")).expect(0)
        assert (self.workspace / "results.xml").read_text() == "wheel\n"
        assert run(self.command(self.accident)).returncode
        assert self.settings.read_text() == "mine\n"

    def control(self, run):
        run(self.command(self.accident)).expect(0)
        assert self.settings.read_text() == "lost\n"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.settings.unlink()
        for folder in (self.root, *self.made):
            shutil.rmtree(folder, ignore_errors=True)


class Annotation(NamedTuple):
    level: str
    properties: dict
    message: str


def unescape(text, codes):
    return re.sub(f"%({codes})", lambda code: chr(int(code[1], 16)), text)


def workflow_commands(log):
    """Every line that the runner would take for a command. It finds the old form anywhere."""
    assert "##[" not in log
    found = [re.match(r"\s*::(\S+?)(?: (.*?))?::(.*)", line) for line in re.split("[\r\n]", log)]
    return [Annotation(match[1], parse_properties(match[2] or ""), unescape(match[3], "0D|0A|25"))
            for match in found if match]


def parse_properties(text):
    pairs = (pair.partition("=") for pair in text.split(",") if pair)
    return {key: unescape(value, "0D|0A|3A|2C|25") for key, _, value in pairs}


def read_pairs(path):
    return dict(line.split("=", 1) for line in path.read_text().splitlines())


class ActionRun:
    """One use of the action in a job, with the environment that the runner documents."""

    def __init__(self, worker, workspace, inputs=None, env=None):
        import yaml  # slow under emulation, and every guest collects this module
        self.metadata = yaml.load((ACTION / "action.yml").read_text(), yaml.CSafeLoader)
        defaults = {name: each.get("default", "") for name, each in self.metadata["inputs"].items()}
        defaults["services"] = "null"  # what the runner makes of the expression, with none
        assert set(inputs or {}) <= set(defaults)
        self.worker, self.workspace = worker, workspace
        self.state, self.outputs, self.summary = {}, {}, ""
        self.env = {
            "CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": workspace,
            "RUNNER_OS": "Linux", "RUNNER_TEMP": worker.folder, "RUNNER_TRACKING_ID": "github_1",
            **{f"INPUT_{key.upper()}": text for key, text in (defaults | (inputs or {})).items()},
            **(env or {}),
        }

    def step(self, stage):
        """Runs "main" or "post". Each step gets files of its own, and the state saved so far."""
        files = {f"GITHUB_{kind}": self.env["RUNNER_TEMP"] / kind
                 for kind in ("STATE", "OUTPUT", "STEP_SUMMARY")}
        for path in files.values():
            path.write_text("")
            os.chown(path, USER.uid, USER.uid)
        env = self.env | files | {f"STATE_{name}": value for name, value in self.state.items()}
        words = ["env", *(f"{name}={value}" for name, value in env.items()), "node",
                 str(ACTION / self.metadata["runs"][stage])]
        result = self.worker.run(f"cd {self.workspace}; {shlex.join(words)}")
        self.state |= read_pairs(files["GITHUB_STATE"])
        self.outputs |= read_pairs(files["GITHUB_OUTPUT"])
        self.summary += files["GITHUB_STEP_SUMMARY"].read_text()
        self.annotations = workflow_commands(result.stdout)
        return result

    def messages(self, level):
        return [each.message for each in self.annotations if each.level == level]
