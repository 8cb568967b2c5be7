"""CPython's own tests, which signal and spawn a great deal, must not notice the guard."""

from xml.etree import ElementTree

import pytest
from harness import PYTHON, execute, guarded

SHORT = ["test_popen", "test_wait4"]
FULL = [*SHORT, "test_signal", "test_subprocess", "test_posix", "test_pty", "test_fork1"]
# These race against timers, and fail now and then on an emulated CPU with no guard at all.
TIMED = ["StressTest", "ItimerTest", "SiginterruptTest", "test_*timeout*"]


def command(modules, report):
    ignored = [word for pattern in TIMED for word in ("--ignore", pattern)]
    return [PYTHON, "-m", "test", "--tempdir", ".", "--junit-xml", report, *ignored, *modules]


def results(report):
    return {case.get("name"): sorted({"failure", "error", "skipped"} & {each.tag for each in case})
            for case in ElementTree.parse(report).iter("testcase")}


@pytest.mark.time_limit(2300)
def test_cpython_gives_the_same_results_with_no_denial(scratch, size):
    modules = size(SHORT, FULL)
    options = {"timeout": 1500, "env": {"TMPDIR": scratch}}
    execute("git", "init", "-q").expect(0)

    bare = execute(*command(modules, "bare.xml"), **options)
    job = guarded(*command(modules, "guarded.xml"), flags=["--profile", "hermes"], **options)

    assert results("guarded.xml") == results("bare.xml")
    assert sum(not problems for problems in results("bare.xml").values()) >= size(5, 400)
    assert [event for event in job.events if event["kind"] != "orphan"] == []
    assert job.returncode == bare.returncode
