"""`hook` where no guard is, and the key `agents`."""

import json

import pytest

CALL = json.dumps({"hook_event_name": "PostToolUse", "tool_response": "x" * 300000})


@pytest.mark.parametrize("call", [CALL, "", "{"], ids=["call", "nothing", "broken"])
@pytest.mark.parametrize("env", [{}, {"LIVEGUARD_HOOK": "/missing"}], ids=["bare", "variable"])
def test_outside_a_guard_it_answers_nothing(liveguard, call, env):
    result = liveguard("hook", input=call, env=env)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_bad_usage_does_not_block_the_agents_tool(liveguard):
    assert liveguard("hook", "--unknown", input="").returncode == 1


@pytest.mark.parametrize("entry, words", [
    ("{state: ~/.a}", 'needs a "program"'),
    ("{program: bin/a}", "without a slash"),
    ("{program: a, states: ~/.a}", '(did you mean "state"?)'),
    ("{program: a, variables: [A=1]}", "variables: expected a map"),
    ("{program: a, variables: {A=B: 1}}", "expected a plain name"),
    ("{program: a, files: {../b: text}}", "expected a plain name"),
    ("{program: a, files: {b: [text]}}", "expected a plain name"),
])
def test_a_bad_agent_is_refused_with_its_line(liveguard, tmp_path, entry, words):
    (tmp_path / "a.yaml").write_text(f"extends: agent\nagents:\n  - {entry}\n")
    result = liveguard("check", "--policy", "a.yaml", cwd=tmp_path)
    assert result.returncode == 2 and "a.yaml:3: " in result.stderr and words in result.stderr


def test_the_profile_alone_opens_no_agents_state(liveguard):
    result = liveguard("check", "--profile", "agent", "--json")
    assert "/var/tmp" in result.stdout
    assert [name for name in (".claude", ".codex", "opencode") if name in result.stdout] == []
