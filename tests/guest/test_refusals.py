"""Where a guard cannot enforce, nothing runs, and the message names the cause and the way out."""

import json
from pathlib import Path

import pytest

from harness import BINARY, PINS, USER, Cgroup, execute, liveguard, program


def after_mount(arguments):
    return ["unshare", "--mount", "sh", "-c", f'busybox mount {arguments} && exec "$@"', "sh"]


def assert_refusal(result, status, cause):
    problem, way_out = result.expect(status).stderr.split("liveguard-bpf: ")[-1].splitlines()
    assert problem.startswith("cannot enforce: ") and cause in problem
    assert way_out.startswith("  ")
    assert not Path("ran").exists()


def assert_every_verb_refuses(prefix, cause):
    assert_refusal(execute(*prefix, BINARY, "run", "--", "touch", "ran"), 125, cause)
    assert_refusal(execute(*prefix, BINARY, "attach", "--cgroup", Cgroup()), 1, cause)
    report = json.loads(execute(*prefix, BINARY, "doctor", "--json").expect(1).stdout)
    assert not report["ok"]
    assert any(cause in check["detail"] for check in report["checks"] if not check["ok"])


@pytest.mark.parametrize("prefix, cause", [
    (after_mount("-t tmpfs none /sys/kernel/btf"), "no BTF"),
    (after_mount("-t tmpfs none /sys/fs/cgroup"), "no cgroup v2"),
    (after_mount("-t tmpfs none /sys/fs/bpf"), "no BPF file system"),
    (after_mount("-t bpf none /sys/fs/bpf"), "private mount namespace"),
    (["unshare", "--map-root-user"], "user namespace"),
    (["setpriv", "--bounding-set", "-sys_admin"], "container"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_machine_that_lacks_something(prefix, cause):
    assert_every_verb_refuses(prefix, cause)


def test_kernel_that_refuses_the_system_call():
    assert_every_verb_refuses([program("without_bpf"), "all"], "refuses the bpf()")


@pytest.mark.no_guard
def test_kernel_that_refuses_the_programs():
    result = execute(program("without_bpf"), "load", BINARY, "run", "--", "touch", "ran")
    assert_refusal(result, 125, "refuses to load")
    assert not PINS.exists()


def test_read_only_cgroups():
    prefix = after_mount("-o remount,bind,ro /sys/fs/cgroup")
    assert_refusal(execute(*prefix, BINARY, "run", "--", "touch", "ran"), 125, "Read-only")


def test_attach_from_a_pid_namespace():
    result = execute("unshare", "--pid", "--fork", BINARY, "attach", "--cgroup", Cgroup())
    assert_refusal(result, 1, "PID namespace")


def test_user_without_sudo():
    stranger = USER._replace(name="nobody", uid=65534, second_group=65534)
    for options in {"user": stranger}, {"user": USER, "env": {"PATH": "/absent"}}:
        assert_refusal(liveguard("run", "--", "/bin/touch", "ran", **options), 125, "not root")


def test_other_verbs_ask_for_root():
    for arguments in [["attach", "--cgroup", "self"], ["detach", "--all"], ["status"], ["tail"],
                      ["protect", "a", "--pid", "1"], ["doctor"]]:
        result = liveguard(*arguments, user=USER).expect(1)
        assert "with sudo" in result.stderr + result.stdout


def test_doctor_without_root_says_what_it_could_check():
    text = liveguard("doctor", user=USER).expect(1).stdout
    assert "cannot enforce" not in text and "can enforce" not in text and "FAIL" not in text
    assert "ok    btf" in text and "?     enforcement" in text and "`sudo liveguard-bpf" in text
    report = json.loads(liveguard("doctor", "--json", user=USER).expect(1).stdout)
    assert (report["ok"], report["can_enforce"]) == (False, None)

    lacking = [*after_mount("-t tmpfs none /sys/kernel/btf"), "setpriv", "--reuid", USER.uid]
    assert "This machine cannot enforce" in execute(*lacking, BINARY, "doctor").expect(1).stdout
