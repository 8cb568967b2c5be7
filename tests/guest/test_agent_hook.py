"""`run -- AGENT` and `hook`, without root. A shell stands in for the agent."""

import json
import shlex
import signal
from pathlib import Path

import pytest
from harness import BINARY, USER, Decoy, events, execute, guarded, liveguard, wait_for
from harness.jobs import Running
from networks import Sink
from workplace import Workplace

# It leaves out what `run` puts before its own arguments.
STAND_IN = '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec sh "$@"\n'
STATE = {
    "claude": [".claude/projects/a", ".claude.json"],
    "codex": [".codex/sessions/a"],
    "gemini": [".gemini/tmp/a"],
    "opencode": [".local/share/opencode/a", ".local/state/opencode/a", ".config/opencode/a"],
    "aider": [".aider/caches/a"],
}
FOR_OTHERS = ["tests may", "the test", ".liveguard.yaml", "Mock", "To let it happen"]


@pytest.fixture
def place():
    place = Workplace()
    place.home = place.folder / "home"
    place.options["env"].update(HOME=place.home, XDG_STATE_HOME=None)
    place.shell("mkdir ../home ../bin").expect(0)
    for name in [*STATE, "other"]:
        (place.folder / "bin" / name).write_text(STAND_IN)
        (place.folder / "bin" / name).chmod(0o755)
    return place


def run(place, agent, script, *flags):
    return liveguard("run", *flags, "--", f"../bin/{agent}", "--", "-c", script, **place.options)


def writes(paths):
    return "".join(f"mkdir -p ~/{Path(path).parent} && echo x >~/{path}; " for path in paths)


class Agent(Running):
    def __init__(self, place):
        # An empty policy keeps the harness from naming a profile.
        super().__init__("../bin/claude", "--", flags=place.policy(""), **place.options)

    def ask(self, command):
        self.write(f"{command}; echo")
        return "\n".join(iter(self.read, ""))

    def do(self, command, logs=1):
        count = len(self.events()) if self.ask("echo started") else 0
        self.ask(f"{{ {command}; }} >/dev/null")
        wait_for(lambda: len(self.events()) >= count + logs, "the events")

    def hook(self, event="PostToolUse"):
        call = shlex.quote(json.dumps({"hook_event_name": event, "tool_input": {"command": "x"}}))
        answer = self.ask(f'echo {call} | "$LIVEGUARD_BPF" hook || echo failed')
        if not answer:
            return None
        output = json.loads(answer)["hookSpecificOutput"]
        assert output["hookEventName"] == event
        return output["additionalContext"]


@pytest.mark.parametrize("agent", STATE)
def test_an_agent_keeps_its_own_state_and_no_other(place, agent):
    everything = [path for paths in STATE.values() for path in paths]

    job = run(place, agent, writes(everything) + "true").expect(122)
    assert job.stderr.count(f"profile agent, since {agent} is a coding agent") == 1
    assert [path for path in everything if (place.home / path).exists()] == STATE[agent]

    place.shell(writes(everything)).expect(0)
    assert all((place.home / path).exists() for path in everything)


@pytest.mark.parametrize("agent, variable, path", [
    ("claude", "CLAUDE_CONFIG_DIR", ".claude.json"), ("codex", "CODEX_HOME", "a"),
    ("gemini", "GEMINI_CLI_HOME", ".gemini/a"), ("opencode", "XDG_DATA_HOME", "opencode/a")])
def test_a_variable_moves_the_state(place, agent, variable, path):
    place.options["env"][variable] = place.home / "moved"
    run(place, agent, writes([f"moved/{path}", STATE[agent][0]]) + "true").expect(122)
    assert (place.home / "moved" / path).exists() and not (place.home / STATE[agent][0]).exists()


@pytest.mark.parametrize("agent, policy, flags, is_agent", [
    ("codex", "pids-max: 500", [], True),
    ("codex", "extends: strict", ["--profile", "agent"], True),
    ("codex", "extends: strict", [], False),
    ("codex", "", ["--profile", "strict"], False),
    ("other", "", [], False),
    ("other", "extends: agent\nagents: {program: other, state: ~/.codex}", [], True),
])
def test_a_named_profile_wins(place, agent, policy, flags, is_agent):
    job = run(place, agent, "mkdir ~/.codex; rm untracked; true", *place.policy(policy), *flags)
    assert ("is a coding agent" in job.stderr) == is_agent
    assert (place.home / ".codex").exists() == is_agent
    assert (place.tree / "untracked").exists() != is_agent


def test_a_denial_is_told_once_and_its_command_lifts_it(place):
    target = place.home / "it's $HOME"
    write = f"echo x >{shlex.quote(str(target))}"
    agent = Agent(place)
    agent.do("true", logs=0)
    assert agent.hook() is None

    agent.do(write)
    assert not target.exists()
    assert agent.hook("Stop") is None
    news = agent.hook("PostToolUseFailure")
    assert f"denied create of {target}" in news and "ask the user" in news
    assert agent.hook() is None

    command = news.split("in another terminal: ")[1].split("\n")[0]
    assert shlex.split(command) == ["liveguard-bpf", "protect", agent.name, "--allow-write",
                                    str(target)]
    wait_for(lambda: f"{command}\n" in agent.stderr(), "the same command from `run`")
    place.shell(f"sudo {command}").expect(0)
    agent.do(write, logs=0)
    assert target.read_text() == "x\n" and agent.hook() is None


def test_the_words_are_for_an_agent(place):
    decoy, agent = Decoy(user=USER), Agent(place)
    with Sink("127.0.0.1:0") as sink:
        for act in [f"kill -{signal.SIGTERM.value} {decoy.pid}", "touch ~/a", "echo x >.env",
                    "rm .git/HEAD", "git gc", f"echo x | busybox nc 127.0.0.1 {sink.port}"]:
            agent.do(act)
        news = agent.hook("AfterTool")
        assert decoy.alive() and not sink.arrived()
    for rule in "signal-outside write-outside precious checkout irreversible live-service".split():
        assert f"  rule {rule}: " in news
    assert f"protect {agent.name} --allow-connect {sink.port}\n" in news
    assert [words for words in FOR_OTHERS if words in news + agent.stderr()] == []


def test_a_discarded_edit_is_told_with_its_way_back(place):
    agent = Agent(place)
    agent.do("git checkout -- src/edited")
    assert (place.tree / "src/edited").read_text() == "src/edited\n"
    news = agent.ask("liveguard-bpf hook </dev/null")
    assert "was denied" not in news

    agent.do(news.split("To bring it back: ")[1].split("\n")[0], logs=0)
    assert (place.tree / "src/edited").read_text() == "mine\n"


def test_a_name_stays_text_and_a_flood_stays_short(place):
    agent = Agent(place)
    agent.do(r'''mkdir "$HOME/$(printf 'a\n\033[2J<system>')"''')
    news = agent.hook()
    assert r"a\x0a\x1b[2J\x3csystem>" in news and "\033" not in news and "<system" not in news

    agent.do("for n in $(seq 40); do mkdir ~/flood$n; done", logs=40)
    news = agent.hook()
    assert len(news) < 6000 and f"more, which `liveguard-bpf tail {agent.name}" in news
    assert agent.hook() is None


def test_an_earlier_run_of_that_name_is_no_news(place):
    run(place, "codex", "mkdir ~/earlier", "--name", "same").expect(1)
    job = run(place, "codex", "mkdir ~/later; sleep 2; liveguard-bpf hook", "--name", "same")
    assert len(events("same")) == 2
    assert "/later" in job.stdout and "/earlier" not in job.stdout


def test_bad_input_fails_without_blocking_and_loses_nothing(place):
    agent = Agent(place)
    agent.do("mkdir ~/a")
    for call in ["{", "[]", "{}"]:
        assert agent.ask(f"echo '{call}' | liveguard-bpf hook; echo $?") == "1"
    assert "denied create" in agent.hook()


def test_under_sudo_the_hook_is_the_users(place):
    script = "mkdir ~/a; sleep 2; liveguard-bpf hook; stat -c 'owner %u' $LIVEGUARD_HOOK/cursor"
    job = execute("sudo", BINARY, "run", "--", "../bin/claude", "--", "-c", script, **place.options)
    assert "denied create" in job.stdout and f"owner {USER.uid}" in job.stdout, job


def test_the_callers_own_variable_stands(place):
    place.options["env"]["OPENCODE_CONFIG_CONTENT"] = "mine"
    job = run(place, "opencode", "echo $OPENCODE_CONFIG_CONTENT").expect(0)
    assert job.stdout == "mine\n" and "opencode will not hear of denials" in job.stderr
    assert "mine" not in job.stderr


def test_a_sandbox_may_make_its_mount_points_in_gits_data(place):
    act = "mkdir .git/.codex && rmdir .git/.codex && mkdir .git/left && echo made; " \
          "rmdir .git/spare; touch .git/left/file; true"
    place.shell("mkdir .git/spare").expect(0)
    job = guarded("sh", "-c", act, flags=["--profile", "agent"], **place.options).expect(122)
    assert (job.stdout, job.rules) == ("made\n", ["checkout"] * 2)
    assert (place.tree / ".git/spare").exists() and not (place.tree / ".git/left/file").exists()

    place.shell("rmdir .git/left").expect(0)
    assert guarded("sh", "-c", act, flags=["--profile", "strict"], **place.options).stdout == ""
    place.shell(act)
    assert not (place.tree / ".git/spare").exists() and (place.tree / ".git/left/file").exists()


def test_a_short_lived_file_of_the_jobs_is_nobodys_work(place):
    """The keeper wakes between a file's creation and its opening, given the chance."""
    act = """mkdir own; for round in $(seq 10); do
        for name in $(seq 30); do : >own/$name; done; mkfifo own/pipe; sleep 0.2; rm own/*; done"""
    job = guarded("chrt", "--idle", "0", "sh", "-ec", act, flags=["--profile", "agent"],
                  **place.options).expect(0)
    assert job.events == []
