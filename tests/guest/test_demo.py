"""`make demo` keeps working."""

from harness import BINARY, PYTHON, ROOT, execute


def test_demo_shows_the_difference():
    demo = execute(ROOT / "tests/demo/show", BINARY, env={"PYTHON": PYTHON}, timeout=240)
    rows = [line.split() for line in demo.expect(0).stdout.splitlines()]
    assert ["the", "gateway", "service", "killed", "running"] in rows
    assert ["a", "file", "in", "the", "home", "overwritten", "intact"] in rows
    assert ["the", "development", "database", "wiped", "intact"] in rows
    assert ["exit", "status", "0", "122"] in rows
