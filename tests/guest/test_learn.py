"""From one audited run to a policy under which the suite passes."""

import shutil
from pathlib import Path

import pytest
from harness import BINARY, USER, execute, guarded, liveguard

SUITE = """set -e
for d in .config/app .local/share/app/db .tool; do
    mkdir -p ~/$d && echo new >~/$d/state.tmp && mv ~/$d/state.tmp ~/$d/state && rm -f ~/$d/*.tmp
done
"""


@pytest.fixture
def home():
    yield USER.home
    for name in ".config", ".local", ".tool":
        shutil.rmtree(USER.home / name, ignore_errors=True)


@pytest.mark.parametrize("source", ["report", "log", "newest"])
def test_three_directories_take_three_lines(home, source):
    def run(*flags):
        return guarded("sh", "-c", SUITE, flags=flags, user=USER)

    assert run("--profile", "strict").expect(1).rules[0] == "write-outside"
    audited = run("--profile", "strict", "--audit", "--report", "r.jsonl").expect(0)
    if source == "report":
        liveguard("learn", "--report", "r.jsonl", "--write", user=USER).expect(0)
    else:
        name = [audited.name] if source == "log" else []
        execute("sudo", BINARY, "learn", *name, "--write", user=USER).expect(0)

    policy = Path(".liveguard.yaml")
    assert policy.stat().st_uid == USER.uid
    assert [line.split("#")[0].strip() for line in policy.read_text().splitlines()] == [
        "extends: strict", "write:", "allow:",
        "- ~/.config/app", "- ~/.local/share/app", "- ~/.tool"]
    assert run().expect(0).events == []
    execute("rm", "-r", home / ".config", home / ".local", home / ".tool").expect(0)
    assert run().expect(0).events == []
    guarded("touch", home / ".config/other", user=USER).expect(1)
