"""The policy file's format: the forms that it takes, its errors, its limits and its schema."""

import json
import os
import re
import resource
import socket
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LIVEGUARD_BPF", ROOT / "build/liveguard-bpf")).parent
SCHEMA = json.loads((BUILD / "generated/liveguard-bpf.json").read_text())
MANUAL = "".join((ROOT / "docs" / page).read_text() for page in ("reference.md", "commands.md"))
# A block that starts with a dash is a workflow's steps.
POLICIES = [text for page in sorted(ROOT.glob("docs/*.md"))
            for text in re.findall(r"```yaml\n(?!-)(.*?)```", page.read_text(), re.DOTALL)]

CLEAN = """version: 1
commands:
  - id: mine
    program: tool
    args: ["-9", "no", "3.10", "é"]
"""
FORMS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "utf-16-le": ("\ufeff" + CLEAN).encode("utf-16-le"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "markers": f"%YAML 1.1\n---\n{CLEAN}...\n".encode(),
    "bom and markers": f"---\n{CLEAN}---\n".encode("utf-8-sig"),
    "comments": ("# first\n\n" + CLEAN.replace("\n", "  # note\n")).encode(),
    "no last newline": CLEAN.rstrip().encode(),
    "unquoted": CLEAN.replace('"', "").encode(),
    "json": json.dumps(yaml.safe_load(CLEAN), indent="\t").encode(),
    "anchors": "x-a: &a [-9, no, 3.10, é]\nx-b: &b {program: other, args: *a}\n"
               "commands: {id: mine, <<: *b, program: tool}".encode(),
    "empty sections": (CLEAN + "protect:\nallow: []\nenv:\n  strip:\n").encode(),
}


def rule(text):
    return f"commands:\n  - id: mine\n    program: tool\n    {text}\n"


# The schema refuses these too.
BAD_SHAPES = [
    ("comands: []", 1, 'unknown key "comands" in a policy (did you mean "commands"?)'),
    ("\naudit: true", 2, 'unknown key "audit"'),
    ("protect:\n  unit: [a]", 2, '(did you mean "units"?)'),
    ("pids_max: 1", 1, '(did you mean "pids-max"?)'),
    (rule("Unless: x"), 4, '(did you mean "unless"?)'),
    (rule("match: [{id: x}]"), 4, 'unknown key "id" in a pattern'),
    ("future: 1\nversion: 2", 2, "version 2 needs a newer liveguard-bpf"),
    ("version: one", 1, "version: expected 1"),
    ("- a", 1, "a policy must be a mapping"),
    ("protect: [a]", 1, '"protect" must be a mapping'),
    ("commands:\n  - tool", 2, "must be a mapping"),
    ("commands:\n  - program: tool", 2, '"id" is missing'),
    ("commands:\n  - id: mine", 2, '"program" is missing'),
    ("commands:\n  - {id: a b, program: x}", 2, "bad id"),
    (rule("args: [[a]]"), 4, 'each item of "args" must be text'),
    (rule("args: []"), 4, '"args" is empty'),
    (rule("args:"), 4, '"args" is empty'),
    (rule("args: ~"), 4, '"args" has no value'),
    (rule("match: []"), 4, '"match" is empty'),
    (rule("because: [a]"), 4, "takes a single value"),
    (rule("waivable: maybe"), 4, "expected true or false"),
    (rule("scripts: true"), 4, "expected pass or match"),
    ("pids-max: many", 1, "expected a number"),
    ("protect: {pids: [api]}", 1, "not a PID"),
    ("env: {bind: [A]}", 1, "expected NAME=VALUE"),
]
BAD_MEANINGS = [
    ("allow: path\nallow: deputy", 2, '"allow" is repeated; it is on line 1 too'),
    (rule("program: other"), 4, '"program" is repeated'),
    (rule("match: [{program: other}]"), 4, '"program" is repeated'),
    ("env:\n  bind:\n    A: 1\n    A: 2", 4, '"A" is repeated'),
    (rule("") + "  - {id: mine, program: x}", 5, 'the id "mine" is repeated; it is at p.yaml:2'),
    ("commands: [{id: service-control, program: x}]", 1, "it is at profile basic:"),
    ("commands: [{id: checkout, program: x}]", 1, "taken by a built-in rule"),
    (rule("waivable: no") + "allow: mine", 5, "not waivable"),
    ("\nallow: [hermes-update]", 2, 'no rule "hermes-update"'),
    ("\nextends: p.yaml", 2, "extends makes a loop"),
    ("extends: defualt", 1, '(did you mean "default"?)'),
    ("extends: absent.yaml", 1, "absent.yaml: No such file"),
    ("protect:\n  pids:\n    - 1\n    - 4194305", 4, "does not exist"),
    ("protect: {checkouts: absent}", 1, "No such file"),
    ("protect: {git-writable: ../x}", 1, "relative to the git directory"),
    ("deputy: {programs: /usr/bin/tmux}", 1, "exact name"),
    ("protect: {paths: $HOME/.app}", 1, "not expanded"),
    ("protect: {paths: /srv/*.db}", 1, "not expanded"),
    ("env:\n  strip: A, B", 2, "lost its brackets"),
    (rule("subcommand: a, b"), 4, "lost its brackets"),
    (rule("subcommand: a\u00a0b"), 4, "no-break space"),
    (rule("args: \u201cprod*\u201d"), 4, "curly quote"),
    (rule("subcommand: -R"), 4, "an option, not a subcommand"),
    ("commands: {id: a, program: git push}", 1, "has a space"),
    (rule("args: '[a'"), 4, "never closed"),
    (rule("args: *prod"), 4, "in quotes"),
    (rule("args: *.txt"), 4, "in quotes"),
    (rule("unless: !x y"), 4, "unknown tag"),
    (rule(r'args: "a\0b"'), 4, "NUL"),
    (rule("""subcommand: '"" a'"""), 4, "can only end a subcommand"),
    (rule("examples: {deny: tool 'a}"), 4, "never closed"),
    ("commands:\n\t- id: x", 2, "indent with spaces"),
    ("```yaml\nversion: 1\n```\n", 1, "a Markdown fence"),
    ("version: 1\n---\nversion: 1", 3, "a second document"),
    ("version: 1\n# \udce9\n", 2, "save the file as UTF-8"),
    ("x-a: &a [*a]", 1, "inside its own anchor"),
]
# With _ for the character, and the line that has it.
PLACES = {
    "indent": ("write:\n__allow: [/a]\n", 2),
    "indent of a later item": ("# é\r\nwrite:\r\n  allow:\r\n    - /é\r\n____- /b\r\n", 5),
    "mixed indent": ("commands:\n  - id: a\n  __program: b\n", 3),
    "after a dash": ("commands:\n  -_id: a\n    program: b\n", 2),
    "inside a key": ("pids_-max: 5\n", 1),
    "inside a name": ("commands:\n  - id: a\n    program: b_c\n", 3),
}
PLACES_THAT_TAKE_A_TAB = {
    "after a colon": ("extends:_basic\npids-max: 5\n", 1),
    "after the last colon": ("write:\n  allow:_[/a]\n", 2),
    "after a number": ("version: 1\npids-max: 5_\n", 2),
    "after a list": ("# _\nallow: [deputy]_\npids-max: 5\n", 2),
    "after a path": ("protect:\n  paths:\n    - /srv/data_\n", 3),
    "before a path": ("protect: {paths: [/a,_/b]}\n", 1),
}
INVISIBLES = {"\u00a0": "a no-break space (U+00A0)", "\u202f": "a narrow no-break space (U+202F)",
              "\u200b": "a zero-width space (U+200B)", "\u3000": "an ideographic space (U+3000)",
              "\u2009": "a thin space (U+2009)", "\f": "a form feed (U+000C)"}
PAST_LIMITS = {
    "size": lambda: "#" * (4 << 20) + "\n",
    "nesting": lambda: "x-a: " + "[" * 1_000_000,
    "nesting by alias": lambda: "x-0: &a0 []\n" + "".join(
        f"x-{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(40)),
    "aliases": lambda: "x-0: &a0 [a]\n" + "".join(
        f"x-{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
    "values": lambda: "x-a: [" + "a," * 2_000_000 + "]",
    "directives": lambda: "".join(f"%TAG !t{n}! x\n" for n in range(200_000)) + "---\n",
    "shared keys": lambda: rule(f"args: [{'a,' * 50_000}]\n    match: [{'{},' * 50_000}]"),
    "rules": lambda: "commands:\n" + "".join(f"- {{id: r{n}, program: a}}\n" for n in range(30001)),
    "glob": lambda: rule("args: " + "a" * 4097),
    "states": lambda: rule("args: '*a" + "?" * 40 + "'"),
    "program states": lambda: "commands: {id: a, program: ['*a" + "?" * 40 + "', b]}",
    "table": lambda: "commands:\n" + "".join(
        f"- {{id: r{n}, program: a, args: '{'[ ~]' * 500}'}}\n" for n in range(200)),
}


@pytest.fixture
def check(liveguard, tmp_path):
    def run(content, *argv, **options):
        raw = content if isinstance(content, bytes) else content.encode(errors="surrogateescape")
        (tmp_path / "p.yaml").write_bytes(raw)
        return liveguard("check", "--policy", "p.yaml", *argv, cwd=tmp_path, **options)
    return run


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_form_reads_like_a_clean_one(check, form):
    words = ["-9", "no", "3.10", "é", "false", "3.1"]
    assert [check(FORMS[form], "tool", word).returncode for word in words] == [1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize("text, line, cause", BAD_SHAPES + BAD_MEANINGS)
def test_a_bad_file_is_refused_with_its_line(check, text, line, cause):
    result = check(text)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"liveguard-bpf: p.yaml:{line}: ") and cause in result.stderr


@pytest.mark.parametrize("place", [*PLACES, *PLACES_THAT_TAKE_A_TAB])
def test_an_invisible_character_is_named_with_its_line(check, place):
    text, line = {**PLACES, **PLACES_THAT_TAKE_A_TAB}[place]
    for character, name in {**INVISIBLES, "\t": "a tab (U+0009)"}.items():
        result = check(text.replace("_", character))
        if character == "\t" and place not in PLACES:
            assert result.returncode == 0, result.stderr
        else:
            # A control character may not even stand in a comment.
            at = 1 if character == "\f" and text.startswith("# _") else line
            assert result.returncode == 2 and name in result.stderr
            assert result.stderr.startswith(f"liveguard-bpf: p.yaml:{at}: ")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_its_column_counts_characters(check, encoding):
    text = "# \U0001f600\nprotect:\n  paths: [/é]\u00a0\n"
    assert check(text.encode(encoding)).stderr == (
        "liveguard-bpf: p.yaml:3: YAML does not take a no-break space (U+00A0) in column 14; "
        "delete it, or type a plain space\n")


def test_an_invisible_character_that_is_meant_passes_and_is_not_blamed(check):
    meant = rule("because: Pas ici\u00a0!") + (
        "protect:\t{paths: [/a\u3000b, '/c\u00a0']}  # \u00a0\n")
    result = check(meant, "--json")
    assert json.loads(result.stdout)["added"] == {"protect.paths": ["/a\u3000b", "/c\u00a0"]}
    for mistake in "allow: ['\u00a0' a]  # \u00a0\n", "allow: [[a]\n\t}\n", "alow: a # \u00a0\n":
        result = check(meant + mistake)
        assert result.returncode == 2 and "U+" not in result.stderr


@pytest.mark.parametrize("flags, name", [
    ([], ".liveguard.yaml"), (["--policy", "fifo"], "fifo"), (["--policy", "p.yaml"], "fifo")])
def test_a_fifo_without_a_writer_is_refused(liveguard, tmp_path, flags, name):
    os.mkfifo(tmp_path / name)
    (tmp_path / "p.yaml").write_text("extends: ./fifo\n")
    result = liveguard("check", *flags, cwd=tmp_path)
    assert result.returncode == 2 and f"{name}: it is a FIFO" in result.stderr


def test_no_other_special_file_hangs(check, tmp_path):
    silent, writer = os.pipe()
    master, terminal = os.openpty()
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(tmp_path / "socket"))
    assert "it is a socket" in check("extends: ./socket").stderr
    assert "it is a FIFO" in check("extends: /dev/stdin", stdin=silent).stderr
    assert "it is a device" in check(f"extends: {os.ttyname(terminal)}").stderr
    for descriptor in silent, writer, master, terminal:
        os.close(descriptor)


@pytest.mark.parametrize("script", [
    "check <(cat p.yaml; sleep 2.5)", "cat p.yaml | check /dev/stdin", "check /dev/stdin <p.yaml",
    "mkfifo f; cat p.yaml >f & check f", "mkfifo f; cat p.yaml >f & { wait; check /dev/stdin; } <f",
])
def test_a_policy_may_come_through_a_pipe(binary, tmp_path, script):
    (tmp_path / "p.yaml").write_text(CLEAN)
    result = subprocess.run(
        ["bash", "-c", f'check() {{ "$0" check --policy "$1" -- tool no; }}; {script}', binary],
        cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert result.stdout.startswith("denied by rule mine"), result.stderr


def test_an_error_in_an_extended_file_names_that_file(check, tmp_path):
    (tmp_path / "base.yaml").write_text("\nextends: ./p.yaml\n")
    assert f"{tmp_path}/base.yaml:2: extends makes a loop" in check("extends: base.yaml").stderr


def test_a_long_chain_of_files_is_refused(check, tmp_path):
    for n in range(16):
        (tmp_path / f"{n}.yaml").write_text(f"extends: {n + 1}.yaml" if n < 15 else "")
    assert check("extends: 1.yaml", "--profile", "hermes").returncode == 0
    assert "limit of 16 files" in check("extends: 0.yaml").stderr


@pytest.mark.parametrize("limit", PAST_LIMITS)
def test_a_file_past_a_limit_is_refused_within_256_mb(check, limit):
    result = check(PAST_LIMITS[limit](),
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (256 << 20,) * 2))
    assert result.returncode == 2
    assert re.match(r"liveguard-bpf: p.yaml:\d+: .* limit", result.stderr)


@pytest.mark.parametrize("text", POLICIES, ids=lambda text: "")
def test_the_manuals_policies_are_valid_and_their_examples_hold(check, text):
    jsonschema.validate(yaml.safe_load(text), SCHEMA)
    result = check(text)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", ["none", "basic", "hermes"])
def test_the_schema_takes_the_profiles(name):
    for part in [ROOT / f"src/profiles/{name}.yaml", *ROOT.glob(f"src/profiles/{name}/*.yaml")]:
        jsonschema.validate(yaml.safe_load(part.read_text()), SCHEMA)


@pytest.mark.parametrize("text", [text for text, _, _ in BAD_SHAPES])
def test_the_schema_refuses_a_bad_shape(text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), SCHEMA)


@pytest.mark.parametrize("text, section", [
    ("%s", SCHEMA),
    *((f"{key}: %s", each) for key, each in SCHEMA["properties"].items() if "properties" in each),
    ("commands: %s", SCHEMA["definitions"]["rule"]),
    ("commands: {id: a, match: %s}", SCHEMA["definitions"]["pattern"]),
    ("interpreters: %s", SCHEMA["definitions"]["interpreter"]),
], ids=lambda value: value if isinstance(value, str) else "")
def test_the_reader_the_schema_and_the_manual_have_the_same_keys(check, text, section):
    keys = set(check(text % "{qqqqqq: 1}").stderr.split("The keys are: ")[1].strip().split(", "))
    assert keys == set(section["properties"]) - {"<<"}
    assert [key for key in keys - {"$schema"} if not re.search(f"[`.]{key}[`.]", MANUAL)] == []
