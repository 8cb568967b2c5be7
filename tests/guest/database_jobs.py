"""Running a database client as a user's job, and what the rule said to it."""

import shlex
from pathlib import Path

import pytest
from harness import USER, attach, execute, guarded
from harness.machine import REDIRECTS
from servers import PASSWORD, TCP

DATA = Path(__file__).parent / "data/databases"
STRICT, AGENT = ["--profile", "strict"], ["--profile", "agent"]
HOSTS = [pytest.param(TCP, id="tcp"), *[pytest.param(None, id="socket")] * REDIRECTS]


def shell(*commands, separator=" && "):
    return ["sh", "-c", separator.join(shlex.join(map(str, command)) for command in commands)]


def objections(events):
    assert [event for event in events if event.get("rule") != "database"] == []
    assert PASSWORD not in str(events)
    return [(event["target"]["operation"],
             event["target"].get("database", event["target"].get("command"))) for event in events]


def options_for(env):
    return {"user": USER, "env": {"XDG_STATE_HOME": Path.cwd() / "state", **env}, "timeout": 400}


def run(argv, env, flags=STRICT):
    Path.cwd().chmod(0o777)
    return guarded(*argv, flags=flags, **options_for(env))


class Jobs:
    """An attached guard, which several tests share since starting one takes long."""

    def __init__(self, folder, flags=STRICT):
        folder.mkdir(mode=0o777, exist_ok=True)
        folder.chmod(0o777)
        self.guard = attach(*flags, cwd=folder,
                            env={"SUDO_UID": USER.uid, "XDG_STATE_HOME": folder / "state"})

    def passes(self, argv, env):
        result = self.guard.execute(*argv, **options_for(env)).expect(0)
        assert self.guard.new_events() == []
        return result.stdout

    def is_refused(self, argv, env, *expected):
        """The client must show our words."""
        result = self.guard.execute(*argv, **options_for(env))
        assert objections(self.guard.new_events()) == list(expected), result
        assert "liveguard: denied" in result.stdout + result.stderr, result
        return result

    def saves(self, argv, env, is_intact, *expected):
        """It is refused here, and does its harm unguarded."""
        result = self.is_refused(argv, env, *expected)
        assert is_intact()
        execute(*argv, **options_for(env))
        assert not is_intact()
        return result
