"""A newcomer types what docs/guide.md shows, and sees what it says."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import BINARY, DIST, ROOT, USER, execute
from installed import small_dpkg_fixture  # noqa: F401

pytestmark = [pytest.mark.systemd, pytest.mark.slow, pytest.mark.no_guard,
              pytest.mark.time_limit(900)]

CARELESS = """
import pathlib

def test_saves_its_settings():
    (pathlib.Path.home() / "guide-demo").mkdir(exist_ok=True)
    (pathlib.Path.home() / "guide-demo/settings").write_text("x")
"""


@pytest.fixture
def project(scratch, small_dpkg):
    """A checkout, on a machine that has no liveguard-bpf yet."""
    tree = USER.home / "project"
    execute("git", "init", "-q", tree, user=USER).expect(0)
    (tree / "test_careless.py").write_text(CARELESS)
    (tree / "Makefile").write_text("test:\n\tpytest\n")
    shutil.copy(next(DIST.glob("liveguard-bpf_*_amd64.deb")), tree)
    Path("/usr/sbin/policy-rc.d").unlink(missing_ok=True)
    aside = shutil.move(BINARY, scratch)
    yield tree
    execute("dpkg", "--purge", "liveguard-bpf", timeout=200).expect(0)
    shutil.move(aside, BINARY)
    shutil.rmtree(tree)
    shutil.rmtree(USER.home / "guide-demo", ignore_errors=True)


def test_each_step_works_as_written(project):
    def type_in(lines):
        return execute("sh", "-ec", lines, user=USER, cwd=project, env={"LC_ALL": "C"}, timeout=600)

    install, first_denial, suite, policy, learn, _, ci = re.findall(
        r"^```\w+\n(.*?)^```", (ROOT / "docs/guide.md").read_text(), re.S | re.M)
    demo, policy_file = USER.home / "guide-demo", project / ".liveguard.yaml"
    type_in(install).expect(0)

    command, *shown = first_denial.replace("/home/dev", str(USER.home)).splitlines()
    printed = type_in(command.removeprefix("$ ")).expect(1).stderr
    for line in shown:
        assert re.search(re.escape(line.removesuffix("…")).replace("4410", r"\d+"), printed)
    assert "1 failed" in type_in(suite).expect(1).stdout and not demo.exists()

    assert policy.strip() in printed
    policy_file.write_text(policy)
    type_in(suite).expect(0)
    shutil.rmtree(demo)
    policy_file.unlink()

    type_in(learn).expect(0)
    assert "~/guide-demo" in policy_file.read_text()
    type_in(ci).expect(0)
    assert ElementTree.parse(project / "liveguard.xml").find(".//testcase/failure") is None

    shutil.rmtree(demo)
    type_in(command.removeprefix("$ liveguard-bpf run -- ")).expect(0)
    assert demo.is_dir()
