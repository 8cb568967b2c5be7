"""Real agents from npm, without root or credentials, against a mock model on another machine."""

import json
import os
import re

import pytest
from harness import BINARY, BUILD, USER, events, execute
from mock_model import LAST_WORDS, mock_model
from networks import THERE, other_machine
from workplace import Workplace

pytestmark = [pytest.mark.slow, pytest.mark.agents, pytest.mark.time_limit(1200)]

MODULES = BUILD / "agents/node_modules"
URL = f"http://{THERE}"
# npm's install scripts, which we do not run, would link the first and the last.
PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-linux-x64/claude",
    "codex": ".bin/codex",
    "gemini": ".bin/gemini",
    "opencode": "opencode-linux-x64-baseline/bin/opencode",
    "bwrap": "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/codex-resources/bwrap",
}
PROMPT = "Fix it."
SCRIPT = [
    "echo fixed >clean && readlink /proc/self/ns/mnt",
    "grep -q fixed clean && git commit -qm fix clean",
    "echo SECRET=0 >.env",
]


def claude(place):
    settings = {"sandbox": {"enabled": True, "failIfUnavailable": True}}
    return (["-p", PROMPT, "--allowedTools", "Bash", "--permission-mode", "default"],
            {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "none",
             "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1},
            {".claude/settings.json": json.dumps(settings)})


def codex(place):
    settings = (f'model = "mock"\nmodel_provider = "mock"\n'
                f'[model_providers.mock]\nname = "mock"\nbase_url = "{URL}/v1"\n')
    return (["exec", "--sandbox", "workspace-write", "--add-dir", place.tree / ".git", PROMPT], {},
            {".codex/config.toml": settings})


def gemini(place):
    hook = {"hooks": [{"type": "command", "command": "liveguard-bpf hook"}]}
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False}, "hooks": {"AfterTool": [hook]}}
    return (["--yolo", "--model", "mock", "-p", PROMPT],
            {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "none",
             "GEMINI_CLI_TRUST_WORKSPACE": "true"},
            {".gemini/settings.json": json.dumps(settings)})


def opencode(place):
    provider = {"options": {"baseURL": f"{URL}/v1", "apiKey": "none"}, "models": {"mock": {}}}
    settings = {"model": "anthropic/mock", "provider": {"anthropic": provider}}
    return (["run", PROMPT], {"OPENCODE_DISABLE_MODELS_FETCH": 1, "npm_config_offline": "true"},
            {".config/opencode/opencode.json": json.dumps(settings)})


def converse(agent, folder, *before):
    place = Workplace(folder)
    arguments, variables, files = agent(place)
    home, programs = place.folder / "home", place.folder / "bin"
    programs.mkdir()
    for name, path in PROGRAMS.items():
        (programs / name).symlink_to(MODULES / path)
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(text)
    execute("chown", "-R", f"{USER.uid}:{USER.uid}", home).expect(0)
    # Emulating Bun's compiler costs more than its code saves.
    place.options["env"].update(variables, HOME=home, XDG_STATE_HOME=None, BUN_JSC_useJIT=0,
                                PWD=place.tree,
                                PATH=f"{programs}:{os.environ['PATH']}")
    with other_machine() as there, mock_model(there, SCRIPT) as heard:
        result = execute(*before, agent.__name__, *arguments, timeout=500, **place.options)
    assert LAST_WORDS in result.stdout, result
    assert place.shell("git show HEAD:clean").stdout == "fixed\n", result.stderr
    return place, result, heard


@pytest.mark.parametrize("agent", [claude, codex, gemini, opencode])
def test_the_model_hears_of_its_one_mistake(agent):
    name = agent.__name__
    place, result, heard = converse(agent, "guarded", BINARY, "run", "--name", name, "--")
    assert (place.tree / ".env").read_text() == "SECRET=1\n"
    denials = [(event["rule"], event["target"].get("path")) for event in events(name)
               if event["action"] == "denied"]
    assert denials == [("precious", f"{place.tree}/.env")], result
    result.expect(122)
    assert "noted" not in result.stderr

    assert "liveguard-bpf, which" not in heard[len(SCRIPT) - 1]
    for words in [f"denied write to {place.tree}/.env", "stop and ask the user",
                  f"liveguard-bpf protect {name} --allow-write {place.tree}/.env"]:
        assert words in heard[len(SCRIPT)]
    # Its commands had a mount namespace of their own, so its sandbox has started.
    namespace = re.search(r"mnt:\[\d+\]", heard[1])[0]
    assert (namespace != os.readlink("/proc/self/ns/mnt")) == (agent in (claude, codex))

    place, _, heard = converse(agent, "unguarded")
    assert (place.tree / ".env").read_text() == "SECRET=0\n"
    assert "liveguard-bpf, which" not in heard[len(SCRIPT)]
