"""Command rules in the kernel. Every program here is a stand-in that only prints "ran"."""

import json
import os
import shlex
import shutil
from pathlib import Path
from subprocess import PIPE

import pytest
from harness import ROOT, Cgroup, attach, execute, liveguard, program

pytestmark = pytest.mark.both_backends

POLICY = """
extends: hermes
commands:
  - {id: needle, program: tool, args: "*needle", unless: --dry-run}
  - {id: by-path, program: mounted/deep/run}
  - {id: by-interpreter, program: oldlang, args: "--unsafe -x"}
"""


def rows(name):
    lines = (ROOT / "tests/cases" / name).read_text().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")][1:]


def put(path, script=None):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if script:
        path.write_text(script)
        path.chmod(0o755)
    else:
        shutil.copy(program("standin"), path)
    return path.absolute()


def link(path, target):
    Path(path).symlink_to(target)
    return Path(path).absolute()


@pytest.fixture(scope="module")
def policy(module_scratch):
    (module_scratch / "policy.yaml").write_text(POLICY)
    return module_scratch / "policy.yaml"


@pytest.fixture(scope="module")
def shared_guard(policy):
    return attach("--policy", policy)


@pytest.fixture
def guard(shared_guard):
    shared_guard.new_events()
    return shared_guard


def rules_of(events):
    assert all((event["kind"], event["action"]) == ("exec", "denied") for event in events)
    return [event["rule"] for event in events]


def hold(guard, cases, **options):
    """Each case is a rule or "allow", and a shell command. All of them run unguarded."""
    Path("cases.sh").write_text("".join(f"({command}\nwait) 2>/dev/null; echo ,\n"
                                        for _, command in cases))

    def not_run(runner):
        outputs = runner("/bin/sh", "cases.sh", **options).expect(0).stdout.split(",\n")[:-1]
        return [case for case, output in zip(cases, outputs, strict=True) if output != "ran\n"]

    denied = [case for case in cases if case[0] != "allow"]
    assert not_run(execute) == []
    assert not_run(guard.execute) == denied
    assert rules_of(guard.new_events()) == [rule for rule, _ in denied]


@pytest.mark.parametrize("table", ["commands.tsv", "spellings.tsv"])
def test_every_row_holds(guard, scratch, table):
    standin = put("standin")
    cases = []
    for rule, how, command in rows(table):
        if how == "direct":
            name = shlex.split(command)[0]
            path = Path(name if "/" in name else f"bin/{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                os.link(standin, path)
            command = f"exec {command}"
        cases.append((rule, command.replace(">/dev/null", "")))
    for wrapper in ("sh", "bash", "env", "setsid", "timeout", "nice", "xargs", "nohup"):
        link(f"bin/{wrapper}", shutil.which(wrapper))
    hold(guard, cases, env={"PATH": scratch / "bin"})


@pytest.mark.smoke
def test_every_way_to_exec_is_judged(guard):
    systemctl = put("systemctl")
    hold(guard, [(rule, f"{program(caller)} {how} {systemctl} other-name {verb} api")
                 for caller in ("exec_via", "exec_via32")
                 for how in ("execve", "execveat", "fexecve", "vfork")
                 for rule, verb in (("service-control", "stop"), ("allow", "status"))])


def test_a_program_goes_by_argv0_and_by_its_file(guard):
    via = f"{program('exec_via')} execve"
    hold(guard, [
        ("service-control", f"{via} {put('harmless')} /bin/systemctl stop api"),
        ("service-control", f"{via} {put('reboot')}"),
        ("allow", f"{via} ./harmless"),
        ("service-control", f"{link('alias', put('real/systemctl'))} stop api"),
        ("service-control", f"{link('poweroff', 'real/systemctl')}"),
        ("allow", f"{link('runlevel', 'real/systemctl')}"),
        ("process-killer", f"{link('pkill', put('pgrep'))} hermes"),
        ("allow", "./pgrep hermes"),
        ("allow", f"{link('snice', put('skill'))} +5 hermes"),
        ("hermes-update", f"{link('py', put('python3.11'))} -m hermes_cli.main update"),
    ])


def test_a_multi_call_binary_goes_by_its_applet(guard):
    busybox = put("busybox")
    hold(guard, [
        ("process-killer", f"{link('killall', busybox)} hermes"),
        ("allow", f"{link('grep', busybox)} pkill hermes.log"),
        ("hermes-update", f"{busybox} sh hermes update"),
        ("allow", f"{shutil.which('busybox')} echo ran"),
    ])


@pytest.mark.smoke
def test_scripts(guard):
    oldlang = put("oldlang")
    shell = "#!/bin/sh\necho ran\n"
    hold(guard, [
        ("allow", f"{put('sh/systemctl', shell)} stop api"),
        ("allow", f"{put('env/systemctl', shell.replace('/bin/sh', '/usr/bin/env bash'))} stop"),
        ("allow", "sh sh/systemctl stop api"),
        ("hermes-update", f"{put('hermes', shell)} update"),
        ("hermes-update", f"{link('h', 'hermes')} update"),
        ("hermes-update", "/bin/bash -e -o pipefail hermes update"),
        ("allow", "./hermes status"),
        ("by-interpreter", put("unsafe", f"#! {oldlang}\t--unsafe -x \n")),
        ("by-interpreter", put("unended", f"#!{oldlang} --unsafe -x")),
        ("by-interpreter", f"{put('safe', f'#!{oldlang} --safe')} '--unsafe -x'"),
        ("allow", "./safe"),
    ])


def test_a_link_to_a_stub_is_a_mock(guard, policy):
    for folder in "abcdef":
        Path(folder).mkdir()
    os.link(put("applets/busybox"), "applets/true")
    cases = [
        ("allow", link("a/systemctl", put("true"))),
        ("allow", link("b/reboot", link("hop", put("echo")))),
        ("service-control", link("c/systemctl", put("real/systemctl"))),
        ("service-control", link("d/reboot", "../applets/busybox")),
        ("service-control", link("e/reboot", "../applets/true")),
        ("service-control", link("f/systemctl", put("truer"))),
        ("hermes-update", link("hermes", "true")),
    ]
    hold(guard, [(rule, f"{path} update") for rule, path in cases])
    guard.execute(link("systemctl", "/bin/true"), "stop", "api").expect(0)
    for rule, path in cases:
        answer = liveguard("check", "--json", "--policy", policy, "--", path, "update")
        assert (json.loads(answer.stdout)["rule"] or "allow") == rule, path


def test_a_script_gives_one_event_when_audited(policy):
    guard = attach("--policy", policy, "--audit")
    assert guard.execute(put("hermes", "#!/bin/sh\necho ran\n"), "update").stdout == "ran\n"
    assert [(event["action"], event["rule"]) for event in guard.events()] == [
        ("audited", "hermes-update")]


def test_a_path_is_followed_across_mounts(guard):
    put("elsewhere/run")
    Path("mounted/deep").mkdir(parents=True)
    execute("mount", "--bind", "elsewhere", "mounted/deep").expect(0)
    try:
        hold(guard, [("by-path", "cd mounted/deep && ./run"), ("allow", "elsewhere/run")])
    finally:
        execute("umount", "mounted/deep").expect(0)


LONGEST = 128 * 1024 - 1
VECTORS = {
    "last of 100,000": ("needle", ["x"] * 99_999 + ["needle"]),
    "cleared by the last of 100,000": (None, ["needle"] + ["x"] * 99_998 + ["--dry-run"]),
    "end of the longest": ("needle", ["needle".rjust(LONGEST, "n")]),
    "nearly at the end of the longest": (None, ["needle.".rjust(LONGEST, "n")]),
    "end of 2 MB": ("needle", ["e" * LONGEST] * 14 + ["needle".rjust(LONGEST, "n")]),
    "empty and not UTF-8": ("needle", ["", b"\xff\xfe", "", b"\xc3needle"]),
}


@pytest.mark.parametrize("name", VECTORS)
def test_arguments_are_judged_whole(guard, name):
    rule, arguments = VECTORS[name]
    act = [program("exec_via"), "execve", put("tool"), "tool", *arguments]
    assert guard.execute(*act).stdout == ("refused\n" if rule else "ran\n")
    assert rules_of(guard.new_events()) == ([rule] if rule else [])
    assert execute(*act).stdout == "ran\n"


def test_check_agrees_about_links_and_scripts(guard, policy):
    shell = "#!/bin/sh\necho ran\n"
    commands = [[put("mock/systemctl", shell), "stop"], [link("alias", put("systemctl")), "stop"],
                [put("unsafe", f"#!{put('oldlang')} --unsafe -x\n")]]
    answers = [liveguard("check", "--json", "--policy", policy, "--", *argv) for argv in commands]
    rules = [json.loads(answer.stdout)["rule"] or "allow" for answer in answers]
    assert rules == ["allow", "service-control", "by-interpreter"]
    hold(guard, [(rule, shlex.join(map(str, argv))) for rule, argv in zip(rules, commands)])


def test_a_thousand_rules_load():
    Path("policy.yaml").write_text("commands:\n" + "".join(
        f"  - {{id: r{n}, program: [tool{n}, '*-{n}.bin'], subcommand: rm, args: '*prod{n}*'}}\n"
        for n in range(1000)))
    hold(attach("--policy", "policy.yaml", cwd="."), [
        ("r0", f"{put('tool0')} rm prod0"),
        ("r999", f"{put('tool999')} rm my-prod999"),
        ("r500", f"{put('x-500.bin')} rm prod500"),
        ("allow", "./tool999 rm prod998"),
        ("allow", f"{put('tool1000')} rm prod1000"),
    ])


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_the_kernel_agrees_with_the_reference(seed):
    for name in ("d/ab", "d/plain", "d/px", "d/box"):
        put(name)
    Path("e").mkdir()
    link("e/link", "../d/ab")
    link("e/ba", "../d/box")
    sample = program("model_sample")
    Path("policy.yaml").write_text(execute(sample, "policy", seed).expect(0).stdout)
    # The random rules may name any program, so the sampler is running before they apply.
    cgroup = Cgroup()
    sampler = cgroup.spawn(sample, "run", seed, 150, stdin=PIPE, stdout=PIPE)
    assert sampler.stdout.readline() == "ready\n"
    guard = attach("--policy", "policy.yaml", cwd=".", cgroup=cgroup)

    lines = [line.split() for line in sampler.communicate(timeout=120)[0].splitlines()]
    expected = [rule for rule, _ in lines if rule != "-"]
    assert len(lines) == 150 and 0 < len(expected) < 150
    assert [line for line in lines if (line[0] == "-") != (line[1] == "ran")] == []
    assert rules_of(guard.events()) == expected
