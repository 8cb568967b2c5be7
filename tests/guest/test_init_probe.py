"""init-probe, in PID namespaces with each kind of PID 1."""

import pytest
from harness import BINARY, USER, execute, program

pytestmark = pytest.mark.no_guard

TINI = ["tini", "--"]
AS_USER = ["setpriv", "--reuid", USER.name, "--regid", "65534", "--clear-groups"]


def parent(mode):
    return [program("init_parent"), mode]


def probe(*chain, own_proc=True, timeout="1"):
    namespace = ["unshare", "--pid", "--fork", *(["--mount-proc"] if own_proc else [])]
    return execute(*namespace, *chain, BINARY, "init-probe", "--timeout", timeout)


@pytest.mark.parametrize("user", [[], AS_USER], ids=["root", "user"])
def test_tini_reaps(user):
    assert "reaped: PID 1 (tini)" in probe(*TINI, *user, timeout="30").expect(0).stdout


@pytest.mark.parametrize("user", [[], AS_USER], ids=["root", "user"])
def test_a_pid_1_that_never_waits_leaves_a_zombie(user):
    output = probe(*parent("never-reap"), *user).expect(1).stdout
    assert "PID 1 (init_parent)" in output and "zombie" in output


@pytest.mark.parametrize("pid_1", ["tini", "never-reap"])
def test_a_subreaper_proves_nothing_about_pid_1(pid_1):
    first = TINI if pid_1 == "tini" else parent(pid_1)
    output = probe(*first, *parent("subreaper"), *AS_USER).expect(2).stdout
    assert "the probe proved nothing" in output and "PID 2 (init_parent)" in output


def test_a_slow_pid_1_gets_its_time():
    probe(*parent("reap-late"), timeout="30").expect(0)


def test_the_probe_as_pid_1_does_not_reap_for_itself():
    assert "itself PID 1" in probe(*parent("ignore-sigchld")).expect(1).stdout


def test_the_proc_of_another_namespace_is_not_believed():
    assert "reaped: PID 1 adopted" in probe(*TINI, own_proc=False, timeout="30").expect(0).stdout


def test_both_answers_hold_without_pidfds():
    probe(*TINI, *parent("no-pidfd"), timeout="30").expect(0)
    probe(*parent("never-reap"), *parent("no-pidfd")).expect(1)


@pytest.mark.parametrize("processes", [1, 2], ids=["first fork", "second fork"])
def test_a_failed_fork_proves_nothing(processes):
    alone = ["setpriv", "--reuid", "54321", "prlimit", f"--nproc={processes}"]
    errors = probe(*TINI, *alone).expect(2).stderr
    assert "the probe proved nothing: cannot fork" in errors
