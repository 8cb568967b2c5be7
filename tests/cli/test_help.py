"""Help, the man page and the completions agree, verb by verb and option by option."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def helps(liveguard):
    """The help of each verb that the overview lists."""
    listing = liveguard("--help", check=True).stdout.split("Verbs:\n")[1].split("\n\n")[0]
    verbs = [line.split()[0] for line in listing.splitlines()]
    assert {"run", "attach", "check", "init-lint"} <= set(verbs)
    return {verb: liveguard(verb, "--help", check=True).stdout for verb in verbs}


@pytest.fixture(scope="module")
def generated(binary):
    return binary.parent / "generated"


def options_in(help_text):
    return set(re.findall(r"^  (--[a-z-]+)", help_text, re.MULTILINE))


def examples_in(help_text):
    return [line.strip() for line in help_text.split("\nExample:\n")[1].splitlines()]


def test_version(liveguard):
    assert re.fullmatch(r"liveguard-bpf \d+\.\d+\.\d+\n", liveguard("--version", check=True).stdout)


def test_every_verb_has_an_example_that_uses_only_its_options(helps):
    for verb, text in helps.items():
        calls = [line.split(f"liveguard-bpf {verb}")[1] for line in examples_in(text)
                 if f"liveguard-bpf {verb}" in line]
        assert calls, verb
        for call in calls:
            used = set(re.findall(r" (--[a-z-]+)", re.split(r" (?:--|\|) ", call)[0]))
            assert used <= options_in(text), verb


def test_man_page_has_every_verb_option_and_example(helps, generated):
    man = subprocess.run(["man", "--warnings", "--local-file", generated / "liveguard-bpf.man"],
                         env={"PATH": os.environ["PATH"], "MANWIDTH": "200", "LC_ALL": "C.UTF-8"},
                         capture_output=True, encoding="utf-8", check=True)
    assert man.stderr == ""
    sections = dict(re.findall(r"^(?:   )?(\S.*)\n((?:(?: {4}.*)?\n)*)", man.stdout, re.MULTILINE))
    for verb, text in helps.items():
        page = sections[verb] + (sections["POLICY OPTIONS"] if "\nPolicy:\n" in text else "")
        assert options_in(text) <= set(re.findall(r"^ {7}(--[a-z-]+)", page, re.MULTILINE)), verb
        for example in examples_in(text):
            assert example in page


def complete_in_bash(script, line):
    words = re.findall(r"=|[^ =]+|(?<= )$", line)
    program = (f"source {shlex.quote(str(script))}; COMP_WORDS=({shlex.join(words)}); "
               f"COMP_CWORD={len(words) - 1}; _liveguard_bpf; echo \"${{COMPREPLY[@]}}\"")
    return subprocess.check_output(["bash", "-c", program], text=True)


# Completion works only in the line editor, so this types into a zsh on a pseudo-terminal.
ZSH_DRIVER = r"""
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell "autoload -U compinit; compinit -D -u; source ./recorder.zsh"
zpty -r shell output '*READY*'
zpty -w -n shell "$1"$'\t'
zpty -r shell output '*FINISHED*'
zpty -d shell
"""
ZSH_RECORDER = r"""
fpath=(. $fpath); autoload -U _liveguard-bpf; compdef _liveguard-bpf liveguard-bpf
compadd() {
    local -a found
    (( ${argv[(I)-[ODA]]} )) || { builtin compadd -O found "$@"; print -rl -- $found >>matches }
    builtin compadd "$@"
}
finish() { zle complete-word; print FINISHED }
zle -N finish; bindkey '^I' finish; unsetopt auto_list
print READY
"""


def complete_in_zsh(script, line):
    for name, text in [("_liveguard-bpf", script.read_text()), ("recorder.zsh", ZSH_RECORDER),
                       ("matches", "")]:
        with open(name, "w") as file:
            file.write(text)
    subprocess.run(["zsh", "-fc", ZSH_DRIVER, "zsh", line], check=True, timeout=60)
    with open("matches") as matches:
        return matches.read()


@pytest.fixture(params=["bash", "zsh"])
def complete(request, generated, tmp_path, monkeypatch):
    """What a shell offers at the end of a line, in a folder with a known file and subfolder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "some.yaml").touch()
    (tmp_path / "somewhere").mkdir()
    shell = {"bash": complete_in_bash, "zsh": complete_in_zsh}[request.param]
    script = generated / f"liveguard-bpf.{request.param}"
    return lambda line: set(shell(script, f"liveguard-bpf {line}").split())


def test_shell_completes_every_verb_and_option(helps, complete):
    assert complete("") - {"--help", "--version"} == set(helps)
    for verb, text in helps.items():
        assert complete(f"{verb} --") == options_in(text) | {"--help"}


@pytest.mark.parametrize("line, offered", [
    ("run --signals ", {"confined", "protected-only"}),
    ("run --signals=p", {"protected-only"}),
    ("run --policy some", {"some.yaml", "somewhere"}),
    ("run --protect-checkout some", {"somewhere"}),
    ("run --bind A=b --aud", {"--audit"}),
    ("init-lint --json some", {"some.yaml", "somewhere"}),
])
def test_shell_completes_values(complete, line, offered):
    assert complete(line) == offered


@pytest.mark.parametrize("line", ["run -- ", "run --name x ", "run --audit -- "])
def test_shell_completes_the_command_and_leaves_its_options_alone(complete, line):
    assert "sha256sum" in complete(line + "sha256s")
    assert "--audit" not in complete(line + "true --aud")


def test_help_lists_every_verb_that_has_a_place(liveguard):
    sources = "".join(path.read_text() for path in Path(__file__).parents[2].glob("src/cli/*.c"))
    verbs = re.findall(r'\.name = "([a-z-]+)",\s+\.position', sources)
    listed = re.findall(r"^  ([a-z-]+)  ", liveguard("--help").stdout, re.MULTILINE)
    assert "doctor" in verbs and sorted(listed) == sorted(verbs)


def test_protect_takes_every_allow_flag(helps):
    flags = {flag for flag in options_in(helps["run"]) if flag.startswith("--allow-")}
    assert len(flags) >= 4 and flags <= options_in(helps["protect"])
