"""The test system cannot pass by running nothing, and keeps harmful suites off the host."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def run(*argv, **options):
    return subprocess.run(argv, cwd=ROOT, capture_output=True, text=True, **options)


@pytest.mark.parametrize("body, total", [
    ("def test_probe(): pass", "1 passed, 0 failed"),
    ("def test_probe(): assert False", "0 passed, 1 failed"),
    ("def test_probe(): pytest.skip()", "0 passed, 1 failed"),
    ("def test_probe(): os._exit(0)", "0 passed, 1 failed"),
    ("", "0 passed, 1 failed"),
], ids=["pass", "failure", "skip", "sudden end", "empty"])
def test_runner_passes_only_what_passed(tmp_path, body, total):
    (tmp_path / "test_probe.py").write_text(f"import os, pytest\n{body}\n")
    result = run(sys.executable, "tests/tools/run-tests", "--build", tmp_path, "cli", "--",
                 tmp_path / "test_probe.py")
    assert result.stdout.splitlines()[-1] == total
    assert (result.returncode == 0) == total.endswith(" 0 failed")


@pytest.mark.parametrize("suite", ["tests/guest", "tests/demo/suite"])
def test_harmful_suite_refuses_the_host(suite):
    # Only collection is asked for, so that a broken refusal runs no test.
    result = run(sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "--collect-only",
                 suite)
    assert result.returncode == pytest.ExitCode.USAGE_ERROR
    assert "only in a throwaway guest" in result.stderr


def test_other_systems_test_every_rule_with_tests_that_exist():
    lines = (ROOT / "tests/guest/ports/tests.tsv").read_text().splitlines()
    rows = [line.split("\t") for line in lines if line and not line.startswith("#")]
    rules = {rule for table in ROOT.glob("include/subjects/*/rules.h")
             for rule in re.findall(r'RULE\(\w+, "([\w-]+)"', table.read_text())}

    assert "signal-outside" in rules
    assert rules <= {subject for group, subject, _ in rows
                     if group in ("smoke", "rules", "servers")}
    for _, _, test in rows:
        file, name = re.match(r"(.*?)::(\w+)", test).groups()
        assert f"def {name}(" in (ROOT / "tests/guest" / file).read_text(), test


def test_guest_names_a_kernel_that_it_cannot_find():
    result = run("tests/tools/guest", "-k", "0.0-absent", "--", "true")
    assert result.returncode == 2
    assert "/boot/vmlinuz-0.0-absent" in result.stderr


@pytest.mark.parametrize("includer, line, included, passes", [
    ("src/cli/a.c", '"base/b.h"', "src/base/b.h", True),
    ("src/cli/a.c", '"initlint/b.h"', "src/initlint/b.h", True),
    ("bpf/hooks/a.h", '"b.h"', "include/b.h", True),
    ("src/base/a.c", '"cli/b.h"', "src/cli/b.h", False),
    ("src/base/a.c", "<cli/b.h>", "src/cli/b.h", False),
    ("src/kernel/a.c", '"../guard/b.h"', "src/guard/b.h", False),
    ("src/run/a.c", '"initlint/b.h"', "src/initlint/b.h", False),
    ("src/initlint/a.c", '"policy/b.h"', "src/policy/b.h", False),
    ("include/match/a.h", '"base/b.h"', "src/base/b.h", False),
    ("bpf/lib/a.h", '"core/b.h"', "bpf/core/b.h", False),
    ("src/guard/a.c", '"subjects/subject.h"', "src/subjects/subject.h", True),
    ("src/guard/a.c", '"subjects/git/git.h"', "src/subjects/git/git.h", False),
    ("bpf/core/a.h", '"subjects/git/abi.h"', "include/subjects/git/abi.h", False),
    ("include/a.h", '"subjects/git/abi.h"', "include/subjects/git/abi.h", False),
    ("bpf/subjects/git/a.h", '"subjects/git/abi.h"', "include/subjects/git/abi.h", True),
    ("src/subjects/git/a.c", '"subjects/files/files.h"', "src/subjects/files/files.h", True),
    ("src/subjects/git/a.c", '"subjects/files/b.h"', "src/subjects/files/b.h", False),
    ("bpf/hooks/a.h", '"subjects/files/b.h"', "bpf/subjects/files/b.h", False),
    ("src/new/a.c", '"base/b.h"', "src/base/b.h", False),
])
def test_an_include_may_not_point_up(tmp_path, includer, line, included, passes):
    for name, text in [(includer, f"#include <stdio.h>\n#include {line}\n"), (included, "")]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    result = subprocess.run([sys.executable, ROOT / "tests/tools/layers", includer], cwd=tmp_path,
                            capture_output=True, text=True)
    assert result.returncode == (not passes)
    assert result.stderr.split(":")[0] == ("" if passes else includer)


@pytest.mark.parametrize("includes", [
    {"src/sys/a.c": "sys/b.h", "src/sys/b.c": "sys/a.h"},
    {"src/subjects/a/x.c": "subjects/b/b.h", "src/subjects/b/y.c": "subjects/a/a.h"},
], ids=["files", "subjects"])
def test_no_two_may_need_each_other(tmp_path, includes):
    for name, header in includes.items():
        for path, text in [(name, f'#include "{header}"\n'), (f"src/{header}", "")]:
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)

    def faults(*files):
        return subprocess.run([sys.executable, ROOT / "tests/tools/layers", *files], cwd=tmp_path,
                              capture_output=True, text=True).stderr

    assert faults(next(iter(includes))) == ""
    assert "need each other" in faults(*includes)


@pytest.mark.parametrize("declaration, status", [
    ("MUST_CHECK int f(struct error *error);", 0),
    ("int f(const struct error *error);", 0),
    ("int f(int a,\n      struct error *error);", 1),
])
def test_a_function_that_can_fail_must_be_marked(tmp_path, declaration, status):
    (tmp_path / "a.h").write_text(f"int g(void);\n{declaration}\n")
    assert run(sys.executable, "tests/tools/must-check", tmp_path / "a.h").returncode == status
