"""`check`: verdicts, layers and output. test_policy_file.py has the file's format."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parents[1] / "cases"
RULE = "commands: [{id: mine, program: tool, because: Not here.}]\n"


def direct_rows():
    lines = [line for name in ("commands.tsv", "spellings.tsv")
             for line in (CASES / name).read_text().splitlines()]
    rows = [line.split("\t") for line in lines if "\tdirect\t" in line]
    return [(rule, command) for rule, _, command in rows]


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (tmp_path / "repo/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "repo")
    monkeypatch.setenv("HOME", "/home/tester")
    return tmp_path / "repo"


@pytest.fixture
def verdict(liveguard):
    def ask(*argv, flags=(), **options):
        result = liveguard("check", "--json", *flags, "--", *argv, **options)
        assert result.stdout, result.stderr
        answer = json.loads(result.stdout)
        assert result.returncode == (answer["verdict"] == "denied") == (not answer["allowed"])
        return answer["rule"] or "allow"
    return ask


@pytest.fixture
def summary(liveguard):
    def ask(*flags, **options):
        result = liveguard("check", "--json", *flags, **options)
        assert result.returncode == 0, result.stderr
        answer = json.loads(result.stdout)
        return {**answer, **answer["settings"], "ids": [rule["id"] for rule in answer["rules"]]}
    return ask


def test_every_direct_row_holds(verdict):
    rows = direct_rows()
    assert len(rows) > 150
    judged = [(verdict(*shlex.split(command), flags=["--profile", "hermes"], env={"PATH": "."}),
               command) for _, command in rows]
    assert judged == rows


def test_a_denial_names_its_rule_reason_and_place(liveguard):
    Path("p.yaml").write_text(RULE)
    result = liveguard("check", "--policy", "p.yaml", "--", "tool")
    assert result.returncode == 1
    assert result.stdout == "denied by rule mine: Not here.\n  defined at p.yaml:1\n"
    assert "policy p.yaml" in result.stderr


def test_it_says_that_it_does_not_look_inside_a_shell(liveguard):
    result = liveguard("check", "--", "sh", "-c", "systemctl stop api")
    assert result.returncode == 0
    assert result.stdout.startswith("no command rule names it\n")
    assert "not look inside `sh -c`" in result.stdout


def test_a_reason_stays_one_line_of_text(liveguard):
    Path(".liveguard.yaml").write_text(RULE.replace("Not here.", r'"a\n::error::b\e[2J"'))
    for argv in ([], ["tool"]):
        assert "a ::error::b\\x1b[2J\n" in liveguard("check", *argv).stdout


def test_the_file_on_path_counts(verdict, checkout):
    shutil.copy("/bin/true", "systemctl")
    Path("alias").symlink_to("systemctl")
    path = {"PATH": f"/nowhere:{checkout}"}
    assert verdict("alias", "stop", "api", env=path) == "service-control"
    Path("systemctl").write_text("#!/usr/bin/env bash\n")
    assert verdict("systemctl", "stop", "api", env=path) == "allow"


def test_arguments_are_judged_whole(verdict):
    Path(".liveguard.yaml").write_text("commands: [{id: mine, program: tool, args: '*needle'}]")
    assert verdict("tool", *["x"] * 99_999, "needle") == "mine"
    assert verdict("tool", *["x"] * 100_000) == "allow"
    assert verdict("tool", "needle".rjust(128 * 1024 - 1, "n")) == "mine"
    assert verdict("tool", "", b"\xff\xc3needle") == "mine"


def test_the_nearest_file_up_to_the_root_is_used(summary, checkout):
    Path("a/b").mkdir(parents=True)
    Path("../.liveguard.yaml").write_text(RULE)
    assert summary(cwd="a/b")["policy"] is None
    for place in (checkout, checkout / "a"):
        (place / ".liveguard.yaml").write_text(RULE)
        assert summary(cwd="a/b")["policy"] == str(place / ".liveguard.yaml")
    Path("other.yaml").write_text("")
    assert "mine" not in summary("--policy", "other.yaml")["ids"]


def test_a_file_with_the_other_extension_is_not_ignored(liveguard):
    Path(".liveguard.yml").write_text(RULE)
    result = liveguard("check")
    assert result.returncode == 2 and "rename it to .liveguard.yaml" in result.stderr


@pytest.mark.parametrize("flags, text", [
    ("--profile hermes", "extends: hermes"),
    ("--allow deputy", "allow: deputy"),
    ("--signals protected-only", "signals: protected-only"),
    ("--pids-max 50", "pids-max: 50"),
    ("--no-checkout", "no-checkout: true"),
    (f"--protect-pid {os.getpid()}", f"protect: {{pids: {os.getpid()}}}"),
    ("--protect-unit api", "protect: {units: [api.service]}"),
    ("--protect-checkout .", "protect: {checkouts: [.]}"),
    ("--protect-path ~/a/../b/", "protect: {paths: [/home/tester/b]}"),
    ("--strip-env A_*", "env: {strip: A_*}"),
    ("--session-env A_*", "env: {session: A_*}"),
    ("--bind A=1", "env: {bind: {A: 1}}"),
], ids=lambda text: text.split()[0])
def test_a_flag_and_its_key_do_the_same(summary, flags, text):
    Path("p.yaml").write_text(text)
    assert {**summary("--policy", "p.yaml"), "policy": None} == summary(*flags.split()) != summary()


def test_each_layer_adds_and_wins(summary, liveguard, checkout):
    Path("team").mkdir()
    Path("team/base.yaml").write_text(
        "extends: hermes\nallow: [deputy, hermes-update]\npids-max: 10\nprotect: {paths: data}\n"
        "signals: protected-only\n" + RULE)
    Path(".liveguard.yaml").write_text(
        "extends: team/base.yaml\nallow: mine\nenforce: deputy\npids-max: 20\n")
    files = summary()
    assert files["off"] == ["signal-outside", "hermes-update", "mine"]
    assert files["pids-max"] == 20 and files["protect.paths"][-1] == f"{checkout}/team/data"
    assert all(f"rule {rule} is off" in liveguard("check").stderr for rule in files["off"])

    flags = summary("--pids-max", "30", "--signals", "confined", "--protect-path", "more")
    assert flags["off"] == ["hermes-update", "mine"] and flags["pids-max"] == 30
    assert flags["protect.paths"] == [*files["protect.paths"], f"{checkout}/more"]


def test_the_profile_flag_replaces_the_files_profile(summary):
    Path(".liveguard.yaml").write_text("extends: hermes\n" + RULE)
    assert summary("--profile", "none")["ids"] == [
        "signal-outside", "signal-protected", "signal-broadcast", "signal-sibling",
        "path",  # for the policy file itself
        "pids-max", "mine"]


@pytest.mark.parametrize("flags, rule", [
    ("--protect-path x", "path"), ("--protect-checkout .", "checkout"),
    ("--session-env A", "session-env"), ("--bind A=", "session-env")])
def test_a_setting_switches_its_rule_on(summary, flags, rule):
    assert rule not in summary("--profile", "none")["ids"]
    assert rule in summary("--profile", "none", *flags.split())["ids"]


def test_a_rule_that_is_off_denies_nothing(verdict):
    assert verdict("reboot", flags=["--allow", "service-control"]) == "allow"


@pytest.mark.parametrize("flags, cause", [
    ("--profile hermez", 'unknown profile "hermez" (did you mean "hermes"?)'),
    ("--policy absent.yaml", "absent.yaml: No such file"),
    ("--policy .", "Is a directory"),
    ("--policy /dev/zero", "larger than the limit"),
    ("--allow deputi", '(did you mean "deputy"?)'),
    ("--allow signal-protected", "not waivable"),
    ("--signals some", "confined or protected-only"),
    ("--pids-max -1", "expected a number"),
    ("--orphan-grace soon", "expected up to 3600 seconds"),
    ("--orphan-grace 5m", "expected up to 3600 seconds"),
    ("--protect-path ${ABSENT}/x", "give a default"),
    ("--protect-unit a[", "never closed"),
    ("--memory-max 512", "with its unit"),
    ("--memory-max 1K", "at least 1M"),
    ("--allow-write **/a/b", "one exact name"),
    ("--protect-pid 0", "not a PID"),
    ("--protect-pid 4194305", "does not exist"),
    ("--protect-unit a/b", "not the name of a unit"),
    ("--protect-unit getty@", "template"),
    ("--protect-unit multi-user.target", "no processes"),
    ("--protect-checkout absent", "No such file"),
    ("--protect-checkout /proc", "not a directory in a git checkout"),
    ("--protect-path ~other/x", "only for the caller's home"),
    ("--strip-env A[", "never closed"),
])
def test_a_bad_flag_is_explained(liveguard, flags, cause):
    result = liveguard("check", *flags.split(), "--", "true")
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr


@pytest.mark.parametrize("flags", ["--bind A=s3cret", "--bind s3cret", "--bind =s3cret",
                                   "--json --bind A=s3cret", "--session-env A=s3cret"])
def test_a_value_is_never_shown(liveguard, flags):
    result = liveguard("check", *flags.split())
    assert result.stdout + result.stderr and "s3cret" not in result.stdout + result.stderr


def test_examples_that_fail_are_named(liveguard):
    Path("p.yaml").write_text("""commands:
  - id: mine
    program: tool
    args: a b
    examples:
      deny:
        - tool 'a b'
        - reboot
      allow:
        - tool a b
        - tool a\\ b
        - halt
""")
    result = liveguard("check", "--policy", "p.yaml")
    assert result.returncode == 1 and "examples: 5 run, 3 failed" in result.stdout
    assert result.stderr.splitlines()[1:] == [
        "liveguard-bpf: p.yaml:8: the rule mine does not deny the example `reboot`",
        "liveguard-bpf: p.yaml:11: the rule mine denies the example `tool a\\ b`",
        "liveguard-bpf: p.yaml:12: the rule service-control denies the example `halt`"]


def test_a_stricter_file_does_not_fail_the_examples_that_it_inherits(summary):
    Path("base.yaml").write_text("commands: [{id: base, program: x, examples: {allow: tool}}]")
    Path(".liveguard.yaml").write_text("extends: base.yaml\n" + RULE)
    assert summary()["examples"] == 1


def test_a_command_that_no_rule_names_is_not_called_allowed(liveguard):
    text = liveguard("check", "--", "rm", "-rf", "/home/tester").stdout
    assert text.startswith("no command rule names it\n  The file rules judge it when it runs")
    assert "only the command rules" in text and "allowed" not in text and "is not on" not in text
    assert "write-outside is not on" in liveguard("check", "--profile=basic", "--", "rm").stdout
    assert "of those that are on" in liveguard("check", "--allow=service-control", "reboot").stdout


@pytest.mark.parametrize("profile", ["strict", "agent", "basic", "hermes"])
def test_the_summary_has_the_profiles_name_and_only_what_was_added(liveguard, summary, profile):
    Path(".liveguard.yaml").write_text(
        f"extends: {profile}\nenforce: write-outside\nwrite: {{allow: /srv/out}}\n"
        "protect: {paths: /var/tmp}\n")
    text, whole = liveguard("check", "--allow-database=shop").stdout, summary()

    assert text.startswith(f"profile: {profile}\n") and whole["profile"] == profile
    assert [line.split() for line in text.splitlines() if line.startswith(
        ("  protect.", "  write.", "  databases.allow", "  databases.servers", "  connect.allow",
         "  label."))] == [
        ["protect.paths", "/var/tmp"], ["write.allow", "/srv/out"], ["databases.allow", "shop"]]
    assert whole["added"] == {"protect.paths": ["/var/tmp"], "write.allow": ["/srv/out"]}
    assert {"/srv/out", "/var/tmp", "/dev/null"} <= set(whole["write.allow"])


@pytest.mark.parametrize("address", ["127.0.0.1:6379", "localhost:5432", "6379", "'[::1]:80'",
                                     "unix:///run/docker.sock"])
def test_a_deputy_socket_that_is_an_address_is_refused(liveguard, tmp_path, address):
    (tmp_path / "p.yaml").write_text(f"deputy:\n  sockets:\n    - {address}\n")
    result = liveguard("check", "--policy", tmp_path / "p.yaml")
    assert result.returncode == 2 and "p.yaml:3: " in result.stderr and "Unix" in result.stderr


def test_a_rule_of_strict_alone_has_its_exceptions_and_an_own_rule_may_keep_its_id(liveguard,
                                                                                   tmp_path):
    def settings(text):
        (tmp_path / "p.yaml").write_text("extends: basic\n" + text)
        return json.loads(liveguard("check", "--json", "--policy", tmp_path / "p.yaml").stdout)

    alone = settings("enforce: remote\nconnect: {remote-ports: 9418}\n")["settings"]
    assert set(alone["connect.remote-ports"]) == {"53", "9418"}
    assert set(alone["connect.fetch-ports"]) == {"22", "80", "443"}
    own = settings("commands: {id: remote, program: ssh, because: Mine.}\n")
    assert [rule["because"] for rule in own["rules"] if rule["id"] == "remote"] == ["Mine."]
    assert own["settings"]["write.allow"] == []


def test_a_path_may_start_with_a_variable(liveguard):
    paths = ["${A}/a", "${RELATIVE:-~/b}/c", "/run/user/${UID}"]
    result = liveguard("check", "--json", "--profile=none", *[f"--protect-path={p}" for p in paths],
                       env={"HOME": "/h", "A": "/from-a", "RELATIVE": "off"})
    found = json.loads(result.stdout)["settings"]["protect.paths"]
    assert {"/from-a/a", "/h/b/c", f"/run/user/{os.getuid()}"} <= set(found)
