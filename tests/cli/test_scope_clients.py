"""What liveguard.h, `scope`, `describe` and the pytest plugin do with no guard."""

import os
import struct
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PLUGIN = ROOT / "src/integrations/pytest"


@pytest.mark.parametrize("compiler", [
    "gcc -xc -std=c99", "clang -xc -std=c99", "gcc -xc -std=c99 -m32",
    "clang -xc++ -std=c++11", "clang -xc++ -std=c++20",
])
def test_header_stands_alone(compiler):
    source = '#include "liveguard.h"\nint main(void) { return liveguard_denials() > 0; }\n'
    subprocess.run([*compiler.split(), "-pedantic-errors", "-Wall", "-Wextra", "-Wconversion",
                    "-Wshadow", "-Werror", "-O2", f"-I{ROOT}/include", "-S", "-o", os.devnull, "-"],
                   input=source, text=True, check=True)


@pytest.mark.parametrize("arguments, status, message", [
    ([], 125, "no command"),
    (["--bind", "KEY", "--", "true"], 125, "NAME=VALUE"),
    (["--bind", "=value", "--", "true"], 125, "NAME=VALUE"),
    ([*(f"--allow=rule-{n}" for n in range(17)), "--", "true"], 125, "at most 16"),
    ([*(f"--bind=K{n}=v" for n in range(33)), "--", "true"], 125, "at most 32"),
    (["--", "/no/such/program"], 127, "not found"),
    (["--", os.devnull], 126, "cannot run"),
])
def test_verb_names_bad_input(liveguard, arguments, status, message):
    result = liveguard("scope", *arguments)
    assert result.returncode == status
    assert message in result.stderr


# As include/event.h lays it out: the kind, the length of the target's text, and that text.
EXEC_RECORD = struct.pack("=39xB6xH120x", 2, 7) + b"s3cret\0"


@pytest.mark.parametrize("given, cause", [
    (b"", b"not the record"), (EXEC_RECORD[:-1], b"not the record"),
    (EXEC_RECORD + b"a", b"not the record"), (EXEC_RECORD, b"not under the guard"),
], ids=["empty", "short", "long", "no guard"])
def test_describe_words_only_a_whole_record_of_the_callers_guard(binary, given, cause):
    result = subprocess.run([binary, "describe"], input=given, capture_output=True)
    assert (result.returncode, result.stdout) == (1, b"") and cause in result.stderr


@pytest.mark.parametrize("installed, options", [
    (True, []), (True, ["-p", "pytest_liveguard"]), (False, ["-p", "pytest_liveguard"]),
])
def test_plugin_loads_once_and_declares_its_markers(tmp_path, installed, options):
    if installed:
        project = tomllib.loads((PLUGIN / "pyproject.toml").read_text())["project"]
        [(name, module)] = project["entry-points"]["pytest11"].items()
        record = tmp_path / "pytest_liveguard-0.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0\n")
        (record / "entry_points.txt").write_text(f"[pytest11]\n{name} = {module}\n")
    (tmp_path / "test_marked.py").write_text(
        "import pytest\n"
        "@pytest.mark.live_system_guard_bypass\n"
        "@pytest.mark.spawns_gateway_lookalike\n"
        "@pytest.mark.liveguard_allow('path')\n"
        "def test_marked(): pass\n")
    result = subprocess.run(
        [sys.executable, "-B", "-m", "pytest", "--strict-markers", *options], cwd=tmp_path,
        env={"PYTHONPATH": str(PLUGIN)}, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("liveguard: ") == 1
