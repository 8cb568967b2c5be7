"""The files in suites/. As a program, it lists them, or names the CPU that one needs."""

import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import yaml

FOLDER = Path(__file__).resolve().parent / "suites"
# For each kind of output: a test's line, and the verdicts that mean that it passed.
RESULTS = {
    "tap": (r"^(?P<verdict>ok|not ok) \d+ (?P<name>.*)", "ok"),
    "automake": (r"^(?P<verdict>X?PASS|X?FAIL|SKIP|ERROR): (?P<name>\S+)$", "PASS"),
    "go": (r"^ *--- (?P<verdict>PASS|FAIL|SKIP): (?P<name>\S+)", "PASS"),
    "cargo": (r"^test (?P<name>\S+) \.\.\. (?P<verdict>\w+)", "ok"),
    "pytest": (r"^(?P<name>\S+::.*?) (?P<verdict>PASSED|FAILED|ERROR|SKIPPED|XFAIL)", "PASSED"),
    # A test's description, output and subtests may come before its verdict.
    "unittest": (r"^\w+ \((?P<name>[\w.]+)\)(?:.*\n(?!\w+ \([\w.]+\)))*?(?:.* \.\.\. )?"
                 r"(?P<verdict>ok$|FAIL$|ERROR$|skipped|expected failure)", "ok"),
    "minitest": (r"^(?P<name>\S+#\S+) = .*?[\d.]+ s = (?P<verdict>\S)", "."),
    "phpunit": (r"^ (?P<verdict>[✔✘↩☢∅⚠]) (?P<name>.*)", "✔"),
    "junit": (r"-- (?P<name>.*) \[(?P<verdict>OK|X|S|A)\]", "OK"),
    "hiredis": (r"^#\d+ (?P<name>.*): .*(?P<verdict>PASSED|FAILED)", "PASSED"),
}


@dataclass
class Suite:
    title: str
    language: str
    test: str  # a shell line, in the checkout
    results: str
    source: str = ""  # Debian's source package, as NAME=UPSTREAM-VERSION
    folder: str = ""  # or else the sources that a binary package has installed
    build: str = "true"  # on the host, so that the guest only runs tests
    servers: list[str] = field(default_factory=list)
    cpu: str = "qemu64"
    unsteady: list[str] = field(default_factory=list)  # tests that also fail unguarded, at times
    # What the suite touches that is not its own, and the policy that allows just that.
    touches: str = ""
    policy: str = ""

    def verdicts(self, output: str) -> Counter[tuple[str, bool]]:
        pattern, passed = RESULTS[self.results]
        # Some names hold $TMPDIR.
        output = re.sub(r"/tmp/lg[0-9a-f]{7}", "/tmp", output)
        return Counter((found["name"], found["verdict"] == passed)
                       for found in re.finditer(pattern, output, re.MULTILINE)
                       if found["name"] not in self.unsteady)


def load(name: str) -> Suite:
    return Suite(**yaml.safe_load((FOLDER / f"{name}.yaml").read_text()))


if __name__ == "__main__":
    if sys.argv[1:]:
        print(load(sys.argv[1]).cpu)
    else:
        print(*sorted(file.stem for file in FOLDER.glob("*.yaml")))
