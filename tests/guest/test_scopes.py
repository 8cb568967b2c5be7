"""Scopes, through liveguard.h and through the `scope` verb. Everything runs without root."""

import json
import signal

import pytest
from harness import BINARY, USER, Decoy, attach, execute, program

SESSIONS = ["--session-env", "APP_SESSION_*"]
BUSY_THREADS = 8


@pytest.fixture
def guard():
    return attach(*SESSIONS)


@pytest.fixture
def decoy():
    """Afterwards it shows that the same user reaches it unguarded."""
    made = Decoy(hold=True, user=USER)
    yield made
    execute("sh", "-c", f"kill -PROF {made.pid}", user=USER).expect(0)
    assert signal.SIGPROF in made.received()


def run_case(guard, name, decoy):
    guard.execute(program("scope_cases"), name, decoy.pid, user=USER).expect(0)


def scope(guard, *arguments, **options):
    return guard.execute(BINARY, "scope", *arguments, user=USER, **options)


def seen(guard, *fields):
    return [tuple(event.get(field) for field in fields) for event in guard.new_events()]


@pytest.mark.both_backends
def test_threads_and_children_inherit(guard, decoy):
    run_case(guard, "inheritance", decoy)
    assert seen(guard, "scope") == [("outer",), ("outer",), ("inner",), (None,)]
    assert decoy.received() == set()


@pytest.mark.both_backends
def test_an_isolated_scope_signals_only_what_it_started(guard, decoy):
    run_case(guard, "isolation", decoy)
    assert seen(guard, "action", "rule", "scope")[-2:] == [
        ("denied", "signal-sibling", "second"), ("waived", "signal-sibling", "waived")]
    assert decoy.received() == set()


@pytest.mark.both_backends
@pytest.mark.smoke
def test_waivers_are_logged_and_end(guard, decoy):
    run_case(guard, "waivers", decoy)
    assert seen(guard, "action", "scope") == [
        ("denied", "other rule"), ("waived", "waived"), ("waived", "below"),
        ("denied", "other rule"), ("waived", "left"), ("denied", "left")]
    assert decoy.received() == {signal.SIGUSR1}


def test_counts_are_exact(guard, decoy):
    run_case(guard, "counts", decoy)
    assert guard.status()["denied"] == 1030


def test_the_last_waiver_and_binding_work_at_full_depth(guard, decoy):
    run_case(guard, "limits", decoy)
    assert decoy.received() == {signal.SIGUSR1}


def test_a_full_table_unguards_nobody(guard, decoy):
    run_case(guard, "full-table", decoy)
    assert seen(guard, "action", "scope") == [("denied", "before")] * 2
    assert decoy.received() == set()


def test_the_header_without_a_guard(decoy):
    execute(program("scope_cases"), "unguarded", decoy.pid, user=USER).expect(0)
    assert decoy.received() == {signal.SIGUSR1}


def serve(guard, decoy, threads, rounds):
    server = guard.execute(program("scope_server"), program("standin"), decoy.pid, threads, rounds,
                           user=USER).expect(0)
    assert server.stdout.count("ran") == threads * (rounds + 1)
    assert decoy.received() == {signal.SIGUSR1}
    assert guard.status()["denied"] == threads * (3 * rounds + 1)


@pytest.mark.both_backends
def test_two_threads_pass_only_their_own_keys(guard, decoy):
    serve(guard, decoy, threads=2, rounds=1)
    events = guard.events()
    assert {event["scope"] for event in events} == {"server", "strict", "waived"}
    assert "secret" not in json.dumps(events)


@pytest.mark.preempt
def test_sessions_are_exact_under_preemption(guard, decoy):
    serve(guard, decoy, threads=BUSY_THREADS, rounds=20)


@pytest.mark.preempt
def test_counts_are_exact_under_preemption(guard, decoy):
    churn = guard.execute(program("scope_churn"), decoy.pid, BUSY_THREADS, user=USER).expect(0)
    assert int(churn.stdout) == guard.status()["denied"] == 16800
    assert decoy.received() == set()


def test_verb_labels_isolates_and_waives(guard, decoy):
    sibling = Decoy(hold=True, user=USER, cgroup=guard.cgroup)
    act = ["--", "sh", "-c", f"kill {decoy.pid}; kill {sibling.pid}; exit 7"]

    scope(guard, "--label", "x" + "é" * 200, "--isolate", *act).expect(7)
    assert seen(guard, "rule", "scope") == [
        ("signal-outside", "x" + "é" * 127), ("signal-sibling", "x" + "é" * 127)]
    assert decoy.received() == sibling.received() == set()

    scope(guard, "--isolate", "--allow", "all", *act).expect(7)
    assert seen(guard, "action") == [("waived",)] * 2
    assert decoy.received() == sibling.received() == {signal.SIGTERM}


@pytest.mark.parametrize("waiver", ["all", "signal-protected"])
def test_no_waiver_reaches_a_protected_pid(decoy, waiver):
    guard = attach("--protect-pid", decoy.pid)
    result = scope(guard, "--allow", waiver, "--", "sh", "-c", f"kill {decoy.pid}").expect(1)
    assert ("not waivable" in result.stderr) == (waiver != "all")
    assert seen(guard, "action", "rule") == [("denied", "signal-protected")]
    assert decoy.received() == set()

    execute("sh", "-c", f"kill {decoy.pid}", user=USER).expect(0)
    assert decoy.received() == {signal.SIGTERM}


def test_a_waiver_does_not_hide_another_rule(scratch):
    policy = scratch / "policy.yaml"
    policy.write_text("version: 1\ncommands:\n- {id: soft, program: standin}\n"
                      "- {id: hard, program: standin, args: prod, waivable: false}\n")
    guard = attach("--policy", policy)
    assert scope(guard, "--allow", "soft", "--", program("standin")).expect(0).stdout == "ran\n"
    assert scope(guard, "--allow", "all", "--", program("standin"), "prod").expect(126).stdout == ""
    assert seen(guard, "action", "rule") == [("waived", "soft"), ("denied", "hard")]
    assert execute(program("standin"), "prod", user=USER).expect(0).stdout == "ran\n"


def test_verb_binds_and_strips(guard):
    script = ("export APP_SESSION_KEY=secret-old APP_SESSION_USER=secret-user PLAIN=1; "
              f"{BINARY} scope --bind APP_SESSION_KEY=secret=new -- sh -c '"
              f"/usr/bin/env; {BINARY} scope -- printenv APP_SESSION_KEY; "
              "APP_SESSION_KEY=secret-old /usr/bin/env'")
    lines = guard.execute("sh", "-c", script, user=USER).expect(126).stdout.splitlines()
    assert [line for line in lines if "secret" in line] == ["APP_SESSION_KEY=secret=new",
                                                            "secret=new"]
    assert "PLAIN=1" in lines
    assert seen(guard, "rule") == [("session-env",)]


@pytest.mark.parametrize("binding", [["--bind", "KEY=secret"], ["--bind=KEY=secret"]])
def test_a_bound_value_is_not_logged(guard, binding):
    scope(guard, *binding, "--", "/usr/bin/systemctl", "stop", "no-such.service").expect(126)
    [event] = guard.events()
    assert "secret" not in json.dumps(event)


def test_audit_strips_and_refuses_nothing(decoy):
    guard = attach("--audit", *SESSIONS)
    result = scope(guard, "--label", "trial", "--", "sh", "-c",
                   f"kill {decoy.pid} && echo $APP_SESSION_KEY", env={"APP_SESSION_KEY": "kept"})
    assert result.expect(0).stdout == "kept\n"
    assert ("audited", "signal-outside", "trial") in seen(guard, "action", "rule", "scope")


def test_verb_does_not_start_its_command_outside_the_scope(guard):
    result = scope(guard, *["--", BINARY, "scope"] * 16, "--", program("standin")).expect(125)
    assert "too many are nested" in result.stderr and result.stdout == ""


def test_verb_warns_and_runs_without_a_guard():
    result = execute(BINARY, "scope", "--bind", "KEY=a", "--", "printenv", "KEY", user=USER)
    assert result.expect(0).stdout == "a\n"
    assert "no guard" in result.stderr
