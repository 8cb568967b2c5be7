"""Session variables: stripped or bound at launch, and judged at each exec."""

from pathlib import Path

import pytest

from harness import LOGS, USER, Cgroup, attach, execute, guarded, program

SECRET = "hunter2"


def variables(job):
    return dict(entry.split("=", 1) for entry in job.expect(0).stdout.split("\0") if entry)


def launch(*flags, **options):
    return variables(guarded("env", "-0", flags=flags, **options))


def passes(guard, *assignments):
    return guard.execute("env", *assignments, "true").returncode == 0


def test_environment_passes_untouched_by_default():
    env = {"HERMES_SESSION_KEY": SECRET, "odd name": "a\nb=\udcff", "EMPTY": ""}
    assert launch(env=env) == variables(execute("env", "-0", env=env))


@pytest.mark.parametrize("user", [None, USER], ids=["root", "user"])
def test_strip_and_bind(user):
    env = dict.fromkeys(["APP_A", "APP_B", "APP_C", "KEY_A", "MY_APP_A", "app_a", "ID"], "old")
    seen = launch("--strip-env", "APP_*", "--session-env", "KEY_?", "--bind", "APP_B=a=b c",
                  "--bind", "ID=", env=env, user=user)
    assert {name: seen[name] for name in env if name in seen} \
        == {"APP_B": "a=b c", "MY_APP_A": "old", "app_a": "old", "ID": ""}


def test_hermes_profile_strips_and_does_not_engage():
    stripped = ["HERMES_SESSION_KEY", "HERMES_UI_SESSION_ID", "HERMES_CRON_SESSION",
                "HERMES_CRON_AUTO_DELIVER_CHAT", "HERMES_BROWSER_CONTROL_URL"]
    job = guarded("env", "HERMES_SESSION_ID=made-up", "env", "-0", flags=["--profile", "hermes"],
                  env=dict.fromkeys([*stripped, "HERMES_HOME"], "old"))
    assert {name for name in variables(job) if name.startswith("HERMES")} \
        == {"HERMES_SESSION_ID", "HERMES_HOME"}


@pytest.mark.both_backends
@pytest.mark.smoke
def test_exec_may_carry_only_the_bound_value():
    guard = attach("--session-env", "APP_*", "--bind", "APP_KEY=mine", "--bind", "ID=7",
                   "--bind", "NONE=")
    for assignments in [[], ["APP_KEY=mine", "ID=7"], ["APP_KEY=", "APP_X=", "ID=", "NONE="],
                        ["XAPP_KEY=a", "APP=a", "IDS=8", "I=8", "A=APP_X=a"]]:
        assert passes(guard, *assignments), assignments
    assert guard.events() == []

    leaks = ["APP_KEY=min", "APP_KEY=mine2", "APP_KEY=Mine", "APP_X=mine", "APP_=a", "ID=8",
             "NONE=a"]
    for leak in leaks:
        assert not passes(guard, "APP_KEY=mine", leak), leak
    assert [event["target"] for event in guard.events()] \
        == [{"name": leak.split("=")[0]} for leak in leaks]
    execute("env", *leaks, "true").expect(0)


@pytest.mark.both_backends
def test_leak_is_found_in_a_large_environment():
    value = "v" * 30000
    guard = attach("--bind", f"KEY={value}")
    filler = [f"V{number}=x" for number in range(500)]
    assert passes(guard, *filler, f"KEY={value}")
    assert not passes(guard, *filler, f"KEY={value[:-1]}w")
    assert passes(Cgroup(), *filler, f"KEY={value[:-1]}w")


def test_script_and_32_bit_caller_are_judged_once():
    guard = attach("--session-env", "KEY")
    Path("script").write_text("#!/bin/sh\n")
    Path("script").chmod(0o755)
    for value, expected in ("", 0), (SECRET, 126):
        for launcher in "harness_launch", "harness_launch32":
            execute(program(launcher), guard.cgroup, "", "", "./script",
                    env={"KEY": value}).expect(expected)
            execute(program(launcher), Cgroup(), "", "", "./script", env={"KEY": value}).expect(0)
    assert [event["target"] for event in guard.events()] == [{"name": "KEY"}] * 2


def test_event_names_the_variable_and_never_a_value():
    job = guarded("sh", "-c", f"env KEY={SECRET} true {SECRET}; exit 0",
                  flags=["--bind", f"KEY=bound-{SECRET}", "--report", "report"]).expect(122)
    [event] = job.events
    assert (event["kind"], event["rule"], event["target"]) \
        == ("env", "session-env", {"name": "KEY"})
    assert "argv" not in event["actor"]
    for text in job.stderr, Path("report").read_text(), (LOGS / f"{job.name}.jsonl").read_text():
        assert SECRET not in text


def test_audit_strips_nothing_and_records_the_leak():
    job = guarded("env", "-0", flags=["--audit", "--session-env", "KEY"], env={"KEY": SECRET})
    assert variables(job)["KEY"] == SECRET
    assert [(event["kind"], event["action"]) for event in job.events] == [("env", "audited")]


def test_allow_leaves_the_stripping():
    job = guarded("env", "KEY_B=b", "env", "-0", env={"KEY_A": "a"},
                  flags=["--session-env", "KEY_*", "--allow", "session-env"])
    assert [name for name in variables(job) if name.startswith("KEY_")] == ["KEY_B"]
