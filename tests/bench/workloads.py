"""Two small real suites that fork and write a lot. `workloads.py NAME` prints what one costs."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

UNITS = 8
COMMANDS = {
    "C build": ["make", "-B", "-s", "-C", "c"],
    "pytest": [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "python"],
}
MAKEFILE = """\
program: $(patsubst %.c,%.o,$(wildcard *.c))
\tcc $^ -o $@
%.o: %.c
\tcc -MMD -c $< -o $@
"""
TESTS = """\
import subprocess

import pytest


@pytest.mark.parametrize("number", range(40))
def test_copy(tmp_path, number):
    for index in range(10):
        (tmp_path / f"file{index}").write_text(str(number))
    subprocess.run("mkdir copy && cp file* copy", shell=True, cwd=tmp_path, check=True)
    assert subprocess.check_output(["cat", tmp_path / "copy/file3"], text=True) == str(number)
"""


def write_files():
    for folder in "c", "python":
        Path(folder).mkdir()
    Path(".gitignore").write_text("*.[do]\nprogram\n__pycache__\n")
    Path("c/Makefile").write_text(MAKEFILE)
    Path("c/main.c").write_text("int main(void) { return 0; }\n")
    for unit in range(UNITS):
        Path(f"c/unit{unit}.c").write_text(
            f'#include <stdio.h>\nint unit{unit}(void) {{ return puts("{unit}"); }}\n')
    Path("python/test_copy.py").write_text(TESTS)


def cost(name):
    variables = {"PYTHONHASHSEED": "0", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    # As fresh as a job's own, or an unguarded pytest would also clear up after the earlier ones.
    variables["TMPDIR"] = tempfile.mkdtemp()
    subprocess.run(COMMANDS[name], check=True, stdout=subprocess.DEVNULL,
                   env={**os.environ, **variables})
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return round((usage.ru_utime + usage.ru_stime) * 1e9)


if __name__ == "__main__":
    for suite in sys.argv[1:]:
        print(cost(suite))
