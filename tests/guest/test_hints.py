"""The line that a denial offers: pasted as it stands, it lets the act pass, and little else."""

import json
import shutil
from pathlib import Path
from subprocess import PIPE

import pytest
import yaml
from checkouts import GIT_ENV
from harness import PYTHON, USER, execute, liveguard, spawn

POLICY = Path(".liveguard.yaml")
HOME = USER.home
ENV = {name: value for name, value in GIT_ENV.items() if name not in ("HOME", "GIT_CONFIG_GLOBAL")}


@pytest.fixture(autouse=True)
def furnished():
    before = set(HOME.iterdir())
    shell("""mkdir -p ~/.config/app ~/.config/other ~/old/deep; cd
             for f in .config/app/settings.json .config/app/keys .profile2 old/deep/a old/b; do
                 echo old >$f; done""")
    yield
    for path in set(HOME.iterdir()) - before:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def shell(script):
    return execute("sh", "-ec", script, user=USER, env=ENV).expect(0).stdout


def run(script, *flags):
    return liveguard("run", "--report=r.jsonl", *flags, "--", "sh", "-c", script, user=USER,
                     env=ENV)


def events():
    return [json.loads(line) for line in Path("r.jsonl").read_text().splitlines()]


def paste(result, policy=POLICY):
    """Appends each line that the terminal shows, and returns them."""
    lines = [line.split(f"{policy}:  ")[1] for line in result.stderr.splitlines()
             if f"{policy}:  " in line]
    with policy.open("a") as file:
        file.writelines(f"{line}\n" for line in lines)
    return lines


def entries(lines):
    return [yaml.safe_load(line)["write"]["allow"][0] for line in lines]


def test_pasted_hints_work_together_and_leave_the_neighbours_closed():
    shell("""git init -q --bare ~/remote.git; git init -q /tmp/$$; cd /tmp/$$
             git commit -q --allow-empty -m one; mv /tmp/$$ ~/source""")
    acts = {
        "~/.config/app/settings.json": "echo new >~/.config/app/settings.json",
        "~/.gitconfig": "git config --global user.name Someone",
        "~/.profile2": "sed -i s/old/new/ ~/.profile2",
        "~/.config/app/state": "sh -c 'cd ~/.config/app; echo >state.$$ && mv state.$$ state'",
        "~/.config/other": "mktemp ~/.config/other/XXXXXXXX",
        "~/old": "rm -r ~/old",
        "~/.local/share/app": "mkdir -p ~/.local/share/app",
        "~/remote.git": "rm -rf $TMPDIR/c; git clone -q ~/source $TMPDIR/c; "
                        "git -C $TMPDIR/c push -q ~/remote.git HEAD:refs/heads/new",
    }
    POLICY.write_text("write:\n  allow:\n    - ~/unrelated\n")

    refused = run("\n".join(acts.values()))

    assert sorted(set(entries(paste(refused)))) == sorted(acts), refused
    assert "to open everything in that directory, for deletion too" in refused.stderr
    assert shell("cat ~/.config/app/settings.json ~/.profile2 ~/old/b") == "old\n" * 3
    run("set -e\n" + "\n".join(acts.values())).expect(0)
    assert shell("cat ~/.config/app/settings.json ~/.profile2") == "new\n" * 2
    assert shell("git -C ~/remote.git branch --list new") and not (HOME / "old").exists()
    run("echo new >~/.config/app/keys; mkdir ~/.local/bin").expect(1)
    assert len(events()) == 2 and shell("cat ~/.config/app/keys") == "old\n"


def test_no_line_opens_the_whole_home_and_a_line_names_the_policy_in_force():
    Path("ci.yaml").write_text("extends: strict\n")
    refused = run("mktemp ~/XXXXXXXX; touch ~/.new", "--policy=ci.yaml").expect(1)
    assert "No entry of write.allow" in refused.stderr
    assert entries(paste(refused, Path("ci.yaml"))) == ["~/.new"]
    run("touch ~/.new", "--policy=ci.yaml").expect(0)


SERVER = """
import os, socket, sys
database = socket.create_server(("127.0.0.1", 27017))
control = socket.socket(socket.AF_UNIX)
control.bind(name := f"{os.getcwd()}/supervisor.sock.{os.getpid()}")
control.listen()
os.chmod(name, 0o777)
os.link(name, "supervisor.sock")
os.unlink(name)
print(flush=True)
sys.stdin.read()
os.unlink("supervisor.sock")
"""
CLIENT = f"""{PYTHON} -Sc 'import socket
s = socket.socket(socket.AF_UNIX); s.connect("supervisor.sock"); s.send(b"x")'
bash -c 'echo hello >/dev/tcp/127.0.0.1/27017'"""


def test_a_line_for_a_server_outlasts_its_pid_and_says_that_it_opens_every_database(scratch):
    def run_client():
        with spawn(PYTHON, "-Sc", SERVER, stdin=PIPE, stdout=PIPE) as server:
            server.stdout.readline()
            return run(f"exec 2>&1\n{CLIENT}")

    refused = run_client().expect(1)
    assert [yaml.safe_load(line)["connect"]["allow"] for line in paste(refused)] == [
        [f"{scratch}/supervisor.sock.*"], [27017]]
    assert "to open every database on this server" in events()[1]["because"]
    assert run_client().expect(0).stdout == ""


@pytest.mark.parametrize("flags", [[], ["--audit"]], ids=["denied", "audited"])
def test_learn_leaves_what_was_there_to_a_person(flags):
    run("""echo new >~/.config/app/settings.json; sed -i s/old/new/ ~/.profile2
           echo >~/.config/app/fresh; echo >>~/.config/app/fresh; mktemp ~/old/XXXXXXXX""", *flags)
    first = {Path(event["target"]["path"]).name: event["target"] for event in events()[::-1]}
    assert (first["settings.json"]["existed"], first["fresh"]["existed"]) == (True, False)

    liveguard("learn", "--report=r.jsonl", "--write", user=USER).expect(0)

    assert yaml.safe_load(POLICY.read_text())["write"] == {"allow": ["~/.config/app/fresh"]}
    for entry in "~/.config/app/settings.json", "~/.profile2", "~/old":
        assert f"# write: {{allow: [{entry}]}}" in POLICY.read_text()
    run("echo >~/.config/app/fresh; echo lost >~/.config/app/settings.json").expect(2)
    assert len(events()) == 1 and "lost" not in shell("cat ~/.config/app/settings.json")
