"""From one audited run to a policy under which the suite passes."""

import shutil
import socket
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
    def clear():
        for name in ".config", ".local", ".tool":
            shutil.rmtree(USER.home / name, ignore_errors=True)

    clear()
    yield USER.home
    clear()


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


def test_a_live_server_takes_one_line_that_names_it():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        act = ["bash", "-c", f"echo hello >/dev/tcp/127.0.0.1/{port}"]
        guarded(*act, flags=["--profile=strict", "--report=r.jsonl"], user=USER).expect(1)
        assert server.accept()[0].recv(9) == b""

        drafted = liveguard("learn", "--report", "r.jsonl", "--write", user=USER).expect(0)

        assert f"connect:\n  allow:\n    - {port}  # bash to python3" in drafted.stdout
        assert guarded(*act, user=USER).expect(0).events == []
        assert server.accept()[0].recv(9) == b"hello\n"
