"""The agent profile, with real git and without root. Each case has a checkout of its own."""

import shutil
from pathlib import Path

import pytest
from checkouts import GIT_ENV, SETTINGS
from harness import BINARY, NODE_MODULES, USER, attach, execute, guarded, liveguard
from runner_suites import SUITES

REVERSIBLE = [
    "git add -A && git commit -qm work && git commit -q --amend -m better && git push -q",
    "git switch -qc new && git push -qu origin new && git checkout -q - && git branch -d new",
    "git stash -uq && git switch -q side && git rebase -q main && git checkout -q main -- && "
    "git merge -q side && git stash pop -q && grep -q mine untracked src/edited",
    "git rebase -q --autostash side && grep -q mine src/edited",
    'git fetch -q && git worktree add -q "$PWD/../tmp/w" side && git worktree remove ../tmp/w',
    "git restore --staged staged && git reset -q HEAD~ && git clean -nd && git clean -fdX && "
    "git mv other moved && git tag -am note v2 && test ! -e build -a -e untracked",
    "git commit -qam work && git switch -qc clash side && echo x >src/edited && git commit -qam x "
    "&& ! git rebase -q main && echo y >src/edited && git add src && "
    "GIT_EDITOR='echo solved >' git rebase --continue && git pull -q --rebase origin main",
    "git commit -qm one && git commit -qam two && "
    "GIT_SEQUENCE_EDITOR='sed -i 2s/pick/fixup/' git rebase -qi HEAD~2",
    "git init -q build/own && cd build/own && touch a b && git add a && git commit -qm a && "
    "git reset -q --hard && git clean -qf && test ! -e b",
]
IRREVERSIBLE = [
    "git reset --hard", "git reset -q side --hard", "git nuke", "git -C src checkout -- .",
    "git checkout src/edited", "git checkout side -- staged", "git checkout -f side",
    "git switch --discard-changes side", "git restore .", "git restore --staged --worktree .",
    "git clean -fd", "git clean -xdf", "git rm -f staged", "git stash drop", "git stash clear",
    "git branch -D side", "git branch -d --force side", "git tag -d v1",
    "git push -f origin side:main", "git push origin +side:main", "git push origin :side",
    "git push --delete origin side", "git push --force-with-lease origin side:main",
    "git reflog expire --expire=now --all", "git gc --prune=now",
]
# What the grammar does not know is left to the checkout rule.
UNKNOWN = [
    "git reset --har", "git update-ref -d refs/heads/side", "git read-tree --reset -u HEAD",
    "git push --del origin side", "git push -vf origin side:main",
    "git remote add --mirror=push backup ../remote.git",
    "rm .git/refs/heads/side", "echo x >.git/HEAD",
]
QUICK = ["git reset --hard", "git clean -fd", "git stash drop", "git push origin +side:main"]


@pytest.fixture(scope="module")
def template(module_scratch):
    GIT_ENV["GIT_CONFIG_GLOBAL"].write_text(SETTINGS)
    place = module_scratch / "template"
    place.mkdir()
    shutil.chown(place, USER.uid)
    shell(execute, place, f"mkdir tmp; sh {SUITES}/agent-fixture.sh").expect(0)
    return place


def shell(run, folder, command):
    return run("sh", "-c", command, cwd=folder, user=USER, env=GIT_ENV)


def copy(template, name):
    execute("cp", "-a", template, name).expect(0)
    return Path(name).absolute()


def guard_for(place, *flags):
    return attach("--profile", "agent", "--protect-checkout", place / "tree", *flags,
                  *[f"--allow-write={place / name}" for name in ["tmp", "remote.git"]])


def contents(place):
    return {path.relative_to(place): path.read_bytes() for path in place.rglob("*")
            if path.is_file()}


@pytest.mark.parametrize("command", REVERSIBLE, ids=range(len(REVERSIBLE)))
def test_what_can_be_undone_passes(template, command):
    place = copy(template, "place")
    guard = guard_for(place)

    shell(guard.execute, place / "tree", command).expect(0)
    assert guard.events() == []


def check_refused(template, commands, rule):
    place = copy(template, "place")
    guard, before = guard_for(place), contents(place)

    for command in commands:
        result = shell(guard.execute, place / "tree", command)
        assert result.returncode and contents(place) == before, result
        rules = [event["rule"] for event in guard.new_events()]
        assert rules == [rule] or rule == "checkout" and set(rules) == {rule}, command


def check_harmful(template, commands):
    before = contents(template)

    for number, command in enumerate(commands):
        place = copy(template, f"control-{number}")
        shell(execute, place / "tree", command)
        assert contents(place) != before, command


@pytest.mark.smoke
@pytest.mark.both_backends
def test_the_commonest_accidents_are_refused(template):
    check_refused(template, QUICK, "irreversible")
    check_harmful(template, QUICK)


@pytest.mark.slow
@pytest.mark.parametrize("commands, rule", [(IRREVERSIBLE, "irreversible"), (UNKNOWN, "checkout")],
                         ids=["irreversible", "unknown"])
def test_a_refused_command_leaves_checkout_and_remote_as_they_were(template, commands, rule):
    check_refused(template, commands, rule)
    check_harmful(template, commands)


def test_the_agents_own_edits_are_kept_too_and_it_is_told_what_to_do(template):
    tree = copy(template, "place") / "tree"
    script = "git add -A; git commit -qm all; echo new >clean; echo new >made; " \
             "git checkout -- .; git clean -f; " \
             f"until {BINARY} tail --no-follow | grep -A3 'git clean'; do sleep 1; done"

    job = guarded("sh", "-c", script, flags=["--profile", "agent"], cwd=tree, user=USER,
                  env=GIT_ENV)

    assert job.rules == ["irreversible"] * 2, job
    assert (tree / "clean").read_text() == (tree / "made").read_text() == "new\n"
    for output in [job.stderr, job.stdout]:
        assert "git clean -f" in output and "`git stash -u`" in output


def test_a_hook_does_not_inherit_the_standing_of_its_commit(template):
    place = copy(template, "place")
    hook = place / "tree/.git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\ngit clean -fq\ngit add src\n")
    hook.chmod(0o755)
    guard = guard_for(place)

    shell(guard.execute, place / "tree", "git commit -qm work && git diff --quiet HEAD").expect(0)
    assert (place / "tree/untracked").exists()
    assert [event["rule"] for event in guard.events()] == ["irreversible"]


@pytest.mark.slow
def test_lint_staged_formats_a_commit(template):
    place = copy(template, "place")
    (place / "tree/.lintstagedrc").write_text('{"*": "sed -i s/mine/tidy/"}')
    guard = guard_for(place)

    shell(guard.execute, place / "tree", f"git add -u && {NODE_MODULES}/.bin/lint-staged && "
          "git commit -qm work && git grep -q tidy HEAD").expect(0)
    assert guard.events() == []
    assert len(shell(execute, place / "tree", "git stash list").stdout.splitlines()) == 1


def test_it_commits_in_a_linked_worktree(template):
    place = copy(template, "place")
    shell(execute, place / "tree", "git worktree add -q ../linked side").expect(0)
    script = "touch new && git add new && git commit -qm new && echo more >new && " \
             "! git reset --hard HEAD~"

    job = guarded("sh", "-c", script, flags=["--profile", "agent"], cwd=place / "linked",
                  user=USER, env=GIT_ENV).expect(122)
    assert job.rules == ["irreversible"] and (place / "linked/new").exists()


@pytest.mark.parametrize("flags, prefix, actions", [
    ([], f"{BINARY} scope --allow irreversible --", ["waived"]),
    (["--audit"], "", ["audited"]),
    (["--allow", "irreversible"], "", []),
], ids=["waived", "audited", "off"])
def test_a_person_can_let_it_happen(template, flags, prefix, actions):
    place = copy(template, "place")
    guard = guard_for(place, *flags)

    shell(guard.execute, place / "tree", f"{prefix} git reset --hard").expect(0)
    assert (place / "tree/src/edited").read_text() == "src/edited\n"
    assert [event["action"] for event in guard.events()] == actions


def run_agent(place, script, *flags):
    return guarded("sh", "-ec", script, cwd=place / "tree", user=USER, env=GIT_ENV,
                   flags=["--profile", "agent", f"--allow-write={place / 'remote.git'}", *flags])


CONFLICT = "git commit -qam work; git switch -qc clash side; echo x >src/edited; " \
           "git commit -qam x; ! git merge -q main"


def test_under_run_what_would_lose_nothing_passes(template):
    place = copy(template, "place")
    script = f"rm other; git checkout other; git clean -fq src; {CONFLICT}; git merge --abort; " \
             "git checkout -q main; git nuke -q HEAD~; git push -q"

    assert run_agent(place, script).expect(0).events == []
    state = shell(execute, place / "tree", "git status -sb; cat src/edited").stdout
    assert state.splitlines() == ["## main...origin/main", "?? untracked", "src/edited"]


def test_an_abort_over_an_edit_is_refused_and_the_command_itself_says_why(template):
    place = copy(template, "place")
    shell(execute, place / "tree", f"{CONFLICT}; echo solved >src/edited").expect(0)
    before = contents(place)

    job = run_agent(place, "! git merge --abort 2>&1").expect(122)
    assert job.rules == ["irreversible"] and contents(place) == before
    assert "would destroy uncommitted work in: src/edited\n" in job.stdout

    shell(execute, place / "tree", "git merge --abort").expect(0)
    assert (place / "tree/src/edited").read_text() == "x\n"


@pytest.mark.slow
def test_under_run_too_a_refused_command_changes_nothing(template):
    place = copy(template, "place")
    before = contents(place)

    job = run_agent(place, "\n".join(f"! {command}" for command in IRREVERSIBLE)).expect(122)
    assert job.rules == ["irreversible"] * len(IRREVERSIBLE) and contents(place) == before


def test_under_attach_the_front_is_a_verb(template):
    place = copy(template, "place")
    guard = guard_for(place)

    assert shell(guard.execute, place / "tree", "git checkout other").returncode
    assert "`liveguard-bpf git`" in liveguard("tail", guard.name, "--no-follow").stdout
    shell(guard.execute, place / "tree", f"{BINARY} git checkout other").expect(0)
    assert len(guard.events()) == 1


def test_a_push_that_the_config_forces_is_refused_with_or_without_the_front(template):
    place = copy(template, "place")
    shell(execute, place / "tree", "git remote add --mirror=push backup ../remote.git && "
          "git config alias.up push && git branch -f side merged").expect(0)
    guard, before = guard_for(place), contents(place)
    forced = ["git push backup", "git -c remote.origin.push=+side:side up origin",
              "git -c Remote.origin.MIRROR push origin"]
    late = "git config --file ../tmp/late remote.origin.push :side && " \
           f"{BINARY} git -- -c include.path=$PWD/../tmp/late push origin; rm ../tmp/late"

    for command in [*forced, late]:
        shell(guard.execute, place / "tree", command)
        assert [event["rule"] for event in guard.new_events()] == ["irreversible"], command
        assert contents(place) == before
    shell(guard.execute, place / "tree",
          "git -c remote.origin.pushurl=../remote.git push -q origin "
          f"merged && {BINARY} git -- -c remote.origin.push=+main:merged push -q origin").expect(0)
    assert guard.new_events() == []

    side = "git -C ../remote.git rev-parse side"
    tip = shell(execute, place / "tree", side).stdout
    assert shell(execute, place / "tree", f"{forced[1]}; {side}").stdout != tip
