"""--report, read back by an XML parser and by GitHub's Markdown renderer."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import BINARY, USER, Decoy, attach, execute, guarded

HOSTILE = "]]></failure><img src> &amp; \"' | `` [a](b) @all ##[error]\n```\n# h\x1b[2J\x9b\uffff"


def by_run(report, *argv, flags=()):
    return guarded(*argv, flags=["--report", report, *flags]).events


def by_detach(report, *argv, flags=()):
    guard = attach(*flags)
    guard.execute(*argv)
    guard.detach("--report", report).expect(0)
    return guard.events()


def hostile_kills(decoy):
    """Two signals, from a process with that text in its label and in an argument."""
    path = Path.cwd() / HOSTILE
    path.parent.mkdir()
    path.touch()  # or it would be masked
    return [BINARY, "scope", "--label", "tests/a.py::test[<b>&]", "--",
            "sh", "-c", f"kill {decoy.pid}; kill -HUP {decoy.pid}", path, b"\xff"]


def read_junit(path):
    root = ElementTree.parse(path).getroot()
    [suite] = root
    for element in (root, suite):
        assert int(element.get("tests")) == len(suite.findall("testcase"))
        assert int(element.get("failures")) == len(suite.findall("testcase/failure"))
    return suite


@pytest.mark.parametrize("produce", [by_run, by_detach])
def test_junit(produce):
    decoy = Decoy()
    Path("report.XML").write_text("old " * 10000)
    produce("report.XML", *hostile_kills(decoy))

    first, second = read_junit("report.XML")
    assert decoy.alive()
    assert first.get("name") != second.get("name")
    assert first.get("name").startswith("tests/a.py::test[<b>&]")
    assert first[0].get("type") == "signal-outside"
    assert f"signal HUP to {decoy.pid}" in second[0].get("message")
    assert "]]></failure><img src> &amp; \"'" in first[0].text


@pytest.mark.parametrize("produce", [by_run, by_detach])
def test_markdown(produce):
    produce("report.Md", *hostile_kills(Decoy()))

    html = execute("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "report.Md").stdout
    page = ElementTree.fromstring(f"<page>{html}</page>")
    assert [element.tag for element in page] == ["h2", "p", "table", "pre", "pre"]
    assert ["".join(cell.itertext()) for cell in page.iter("td")] == ["signal-outside", "2"]
    for block in page.findall("pre/code"):
        assert "<img src> &amp; \"' | `` [a](b) @all" in block.text and len(block) == 0


@pytest.mark.parametrize("produce", [by_run, by_detach])
def test_any_other_name_gives_json_lines(produce):
    Path("a.xml").mkdir()
    logged = produce("a.xml/report", *hostile_kills(Decoy()))

    text = Path("a.xml/report").read_text()
    assert [json.loads(line) for line in text.splitlines()] == logged and len(logged) == 2
    assert str(Path.cwd() / HOSTILE) in logged[0]["actor"]["argv"]
    assert not any(raw in text for raw in ("##[", "\x1b", "\x9b"))


def test_a_clean_or_audited_job_has_no_failure():
    guarded("true", flags=["--report", "clean.xml"], user=USER).expect(0)
    assert read_junit("clean.xml").attrib.items() >= {"tests": "1", "failures": "0"}.items()
    assert Path("clean.xml").stat().st_uid == USER.uid

    by_run("audit.xml", "sh", "-c", f"kill {Decoy().pid}", flags=["--audit"])
    [case] = read_junit("audit.xml")
    assert "audited signal TERM" in case.findtext("system-out")


def test_a_report_that_is_lost_is_named():
    assert "was removed" in guarded("rm", "r.xml", flags=["--report", "r.xml"]).stderr
    Path("full.md").symlink_to("/dev/full")
    assert "No space left" in attach().detach("--report", "full.md").expect(1).stderr


def test_a_report_to_stdout_keeps_what_is_there():
    log = execute("sh", "-c", f"echo before; {BINARY} run --report /dev/fd/1 -- true").expect(0)
    assert log.stdout == "before\n"
