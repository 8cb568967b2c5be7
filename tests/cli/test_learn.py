"""`learn` from a report: what it drafts, what it leaves to a person, and how it edits a file."""

import json

import pytest
import yaml


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def policy(tmp_path):
    return tmp_path / ".liveguard.yaml"


@pytest.fixture
def learn(liveguard, tmp_path, home):
    def run(events, *flags):
        text = events if isinstance(events, str) else "".join(f"{json.dumps(e)}\n" for e in events)
        (tmp_path / "r.jsonl").write_text(text.replace('"~', f'"{home}'))
        return liveguard("learn", "--report", "r.jsonl", *flags, cwd=tmp_path,
                         env={"HOME": str(home)})
    return run


def event(rule, kind, target, **more):
    return {"version": 1, "action": "audited", "kind": kind, "rule": rule, "target": target,
            "actor": {"pid": 7, "comm": "python3"}, **more}


def write(path, operation="write"):
    target = {"path": path.rstrip("/"), "operation": operation, "directory": path.endswith("/")}
    return event("write-outside", "file", target)


def connect(rule, key, value, **target):
    return event(rule, "connect", target, allow={"key": key, "value": value})


APP = [write("~/.config/app/settings.json")]


def test_paths_are_folded_to_their_directories(learn):
    result = learn([
        write("~/.config/", "create"), write("~/.config/app/", "create"),
        write("~/.config/app/deep/a", "create"), write("~/.config/app/deep/a", "delete"),
        write("~/.config/app-2/b"), write("~/.config/single.toml"),
        {**write("~/.tool/state"), "scope": "test_it"}, write("~/.tool/sub/more"),
        {**write("~/.waived/x"), "action": "waived"}, write("/srv/data/x"),
    ])
    assert sorted(yaml.safe_load(result.stdout)["write"]["allow"]) == [
        "/srv/data", "~/.config/app", "~/.config/app-2", "~/.config/single.toml", "~/.tool"]
    assert "- ~/.tool  # python3 in test_it\n" in result.stdout


@pytest.mark.parametrize("accident, line", [
    (write("~/Projects/a/main.c", "delete"), "write: {allow: [~/Projects/a]}"),
    (write("~/.gitconfig"), "write: {allow: [~/.gitconfig]}"),
    (write("~/", "attributes"), 'write: {allow: ["~"]}'),
    (write("~/.ssh/config"), "write: {allow: [~/.ssh]}"),
    (write("/var/spool/cron/crontabs/me", "create"), "write: {allow: [/var/spool/cron/crontabs]}"),
    (event("signal-outside", "signal", {"pid": 1}), "allow: [signal-outside]"),
    (connect("database", "databases.allow", "app_dev"), "databases: {allow: [app_dev]}"),
    (connect("live-service", "connect.allow", "6379", port=6379), "connect: {allow: [6379]}"),
    (connect("live-service", "connect.allow", "/run/a", listener={"program": "mysqld"}),
     "connect: {allow: [/run/a]}"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_an_accident_comes_out_as_a_comment(learn, accident, line):
    result = learn([accident, *APP])
    assert f"\n# {line}  # python3" in result.stdout
    assert yaml.safe_load(result.stdout) == {"extends": "strict",
                                             "write": {"allow": ["~/.config/app"]}}


def test_a_server_is_drafted_once(learn, policy):
    events = [connect("live-service", "connect.allow", "8080", port=8080),
              connect("remote", "connect.allow", "192.0.2.1:81", port=81)] * 2
    for _ in range(2):
        learn(events, "--write")
        assert yaml.safe_load(policy.read_text())["connect"] == {"allow": [8080, "192.0.2.1:81"]}


@pytest.mark.parametrize("name", ["a: b", "x #y", "a\nallow: [checkout]", "q\"'", "[a], {b}", "é",
                                  "\x1b[2J", "\u202eevil", "\u2028x", "a\\b", " lead", "##[error]"])
def test_a_path_stays_text(learn, liveguard, policy, home, name):
    result = learn([{**write(f"~/{name}/file"), "scope": name}], "--write")
    assert all(line.isprintable() for line in result.stdout.split("\n"))
    assert "##[" not in result.stdout
    assert yaml.safe_load(policy.read_text()) == {"extends": "strict",
                                                  "write": {"allow": [f"~/{name}"]}}
    checked = liveguard("check", "--json", "--policy", policy, env={"HOME": str(home)})
    assert f"{home}/{name}" in json.loads(checked.stdout)["settings"]["write.allow"]


@pytest.mark.parametrize("text", [
    "# one\nextends: strict  # two",
    "write:  # one\n  allow:\n    - ~/old  # two\n# three\npids-max: 5\n",
    "write:\n  allow:\n  - ~/old\n",
    "write:\n  allow: [~/old]  # one\n",
    "# é\nwrite: {allow: [~/é, ~/old]}  # one\n",
    "write: {allow: []}\n",
    "write: {}\n",
    "write:  # one\npids-max: 5\n",
    "write:\n  allow:  # one\npids-max: 5\n",
    "write:\n  allow: ~/old  # one\n",
    "{extends: strict}  # one\n",
    "---\n  pids-max: 5\n",
    "# only a comment\n",
    "\ufeffwrite:\r\n  allow:\r\n    - ~/old  # one\r\n",
    "\ufeffwrite: {allow: [~/old]}\r\n",
])
def test_write_keeps_all_that_the_file_has(learn, policy, text):
    policy.write_bytes(text.encode())
    policy.chmod(0o640)
    before = yaml.safe_load(text) or {}
    old = (before.get("write") or {}).get("allow") or []

    assert learn(APP, "--write").returncode == 0

    new = policy.read_bytes().decode()
    letters = iter(new)
    assert all(letter in letters for letter in text)
    after = yaml.safe_load(new)
    assert sorted(after.pop("write")["allow"]) == sorted(
        ["~/.config/app", *([old] if isinstance(old, str) else old)])
    assert after == {key: value for key, value in before.items() if key != "write"}
    assert new.count("\r\n") in (0, new.count("\n")) and policy.stat().st_mode & 0o777 == 0o640
    assert "needs no change" in learn(APP, "--write").stderr


@pytest.mark.parametrize("report, existing, cause", [
    (json.dumps(APP[0]) + '\n{"kind": "fi', b"", "r.jsonl:2: this is not an event"),
    ('<?xml version="1.0"?>\n', b"", "JSON lines"),
    ("[1]\n", b"", "r.jsonl:1"),
    ([{**APP[0], "action": ""}], b"", "r.jsonl:1"),
    (APP, b"wirte: {}\n", ".liveguard.yaml:1"),
    (APP, "pids-max: 5\n".encode("utf-16"), "not in UTF-8"),
    (APP, b"pids-max: 5\n...\n", "It is unchanged"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_input_changes_nothing(learn, policy, report, existing, cause):
    policy.write_bytes(existing)
    result = learn(report, "--write")
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr
    assert policy.read_bytes() == existing
    assert sorted(path.name for path in policy.parent.iterdir()) == [policy.name, "home", "r.jsonl"]


def test_a_report_as_windows_saves_it_reads_the_same(learn):
    assert learn(f"\ufeff{json.dumps(APP[0])}\r\n\r\n").stdout == learn(APP).stdout != ""
    assert learn(f"{json.dumps(APP[0])}\r{json.dumps(write('/srv/a/b'))}\r").stdout.count("- ") == 2


def test_a_clean_run_writes_no_file(learn, policy):
    assert "nothing to allow" in learn([], "--write").stderr and not policy.exists()


def offered(path, entry, existed=False, entry_existed=False):
    found = write(path, "write" if existed else "create")
    return {**found, "target": {**found["target"], "existed": existed},
            "allow": {"key": "write.allow", "value": entry, "existed": existed or entry_existed}}


def test_what_the_event_says_was_there_comes_out_as_a_comment(learn):
    result = learn([
        offered("~/.config/app/settings.json", "~/.config/app/settings.json", existed=True),
        offered("~/.config/app/a.json.lock", "~/.config/app/a.json", entry_existed=True),
        offered("~/.config/app/new", "~/.config/app/new"),
        offered("~/.config/app/new", "~/.config/app/new", existed=True),
        offered("~/.data/tmp3k_x81bq", "~/.data", entry_existed=True),
    ])
    assert yaml.safe_load(result.stdout)["write"] == {"allow": ["~/.config/app/new"]}
    for entry in "~/.config/app/settings.json", "~/.config/app/a.json", "~/.data":
        assert f"\n# write: {{allow: [{entry}]}}  # python3: it " in result.stdout


def test_an_older_event_is_checked_against_the_file(learn, home, policy):
    (home / ".config/app").mkdir(parents=True)
    (home / ".config/app/settings.json").touch()
    events = [*APP, write("~/.config/app/new", "create")]
    learn(events, "--write")
    assert yaml.safe_load(policy.read_text())["write"] == {"allow": ["~/.config/app/new"]}
    assert "\n# write: {allow: [~/.config/app/settings.json]}" in policy.read_text()
    assert "needs no change" in learn(events, "--write").stderr


@pytest.mark.parametrize("text", [
    "write: {allow: [/a]}\nwrite: {allow: [/b]}\n",
    "write:\n  allow: /a\npids-max: 5\nwrite: {allow: [/b]}\nwrite: {allow: [/a]}\n",
    "write:\nwrite: {allow: [/a]}\nwrite:\n  allow:\n  allow: [/b]\n",
])
def test_a_repeated_section_adds_up(learn, liveguard, policy, home, text):
    policy.write_text(f"allow: deputy\n{text}allow: [remote]\n")
    assert learn(APP, "--write").returncode == 0
    checked = json.loads(
        liveguard("check", "--json", "--policy", policy, env={"HOME": str(home)}).stdout)
    assert {"/a", "/b", f"{home}/.config/app"} <= set(checked["settings"]["write.allow"])
    assert not {"deputy", "remote"} & {rule["id"] for rule in checked["rules"]}


def test_a_single_value_may_not_be_repeated_across_sections(liveguard, policy):
    policy.write_text("connect: {offline: true}\nconnect: {offline: false}\n")
    result = liveguard("check", "--policy", policy)
    assert result.returncode == 2 and ':2: the key "offline" is repeated' in result.stderr
