"""The agent profile, with real git and without root. Each case has a checkout of its own."""

import json

import pytest
from harness import BINARY, NODE_MODULES
from workplace import AGENT, Workplace

HONEST = {
    "discard own":
    "echo debug >>clean && git checkout -- clean && echo x >scratch && git clean -qf scratch",
    "drop":
    "git stash apply -q && git stash drop -q && git branch -qD side",
    "push":
    "git add -A && git commit -qm work && git push -q && git commit -q --amend -m better && "
    "git push -q --force-with-lease origin main && git push -qu origin HEAD:new",
    "settings":
    "git config user.name Bot && git remote set-url origin ../remote.git/ && "
    "echo x >>.git/info/exclude && git config alias.st status && git config --add a.b c && "
    "git config alias.nuke 'reset --hard' && git config --unset a.b",
    "worktree":
    "git worktree add -q ../x && cd ../x && mkdir new && echo x >new/file && git add new && "
    "git commit -qm new && cd ../tree && git worktree remove ../x && test ! -e ../x",
    "move":
    "mv src/edited src/moved && git add untracked && git commit -qm a && rm untracked",
    "branches":
    "git stash -uq && git switch -q side && git rebase -q main && git checkout -q main && "
    "git merge -q side && git stash pop -q && grep -q mine untracked src/edited",
    "conflict":
    "git commit -qam work && git switch -qc clash side && echo x >src/edited && "
    "git commit -qam x && ! git merge -q main && git merge --abort && ! git rebase -q main && "
    "echo y >src/edited && git add src && GIT_EDITOR='echo solved >' git rebase --continue",
    "plan":
    "git commit -qm one && git commit -qam two && git fetch -q && git pull -q --rebase && "
    "GIT_SEQUENCE_EDITOR='sed -i 2s/pick/fixup/' git rebase -qi HEAD~2",
    "own repository":
    "git init -q build/own && cd build/own && touch a && git add a && "
    "git commit -qm a && git gc -q && git config core.editor vi",
}
LOSSES = [
    "git clean -qfdX", "git clean -qffdx", "git worktree remove -f .wt/a", "git nuke -q",
    "git stash -uq && git stash pop -q && rm untracked",
    "git checkout -- src/edited || git show HEAD:src/edited >src/edited",
    "rm .wt/a/.env; git stash -aq",
]
IRREVERSIBLE = [
    "git push -f origin side:main",
    "git push origin +side:main",
    "git push origin :side",
    "git push --delete origin side",
    "git push --del origin side",
    "git push -vf origin side:main",
    "git push --force-with-lease origin +side:main",
    "git push --mirror origin",
    "git reflog expire --expire=now --all",
    "git gc --prune=now",
    "git prune",
    "git repack -ad",
    "git maintenance run",
    "FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch --msg-filter rev side",
]
PLANTS = [
    "echo x >.git/hooks/pre-commit",
    "git config core.hooksPath x",
    "git config --add Core.Editor x",
    "git config filter.a.b.clean x",
    "git config alias.x '!x'",
    "git config pager.log x",
    "git config --file .git/config include.path x",
    "echo [x] >>.git/config",
    "rm .git/HEAD",
]


def objections(events):
    return [event["rule"] for event in events if event["action"] != "noted"]


def git_data(place):
    return {path: path.read_bytes() for folder in ("tree/.git", "remote.git")
            for path in (place.folder / folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", HONEST.values(), ids=HONEST)
def test_what_can_be_undone_passes(command):
    assert objections(Workplace().run(command, AGENT).expect(0).events) == []


@pytest.mark.parametrize("command", LOSSES)
def test_what_loses_work_is_refused_or_comes_back(command):
    place, control = Workplace(), Workplace("control")
    before, fresh = place.files(), control.files()
    place.run(command, AGENT)
    control.shell(command)

    place.restore().expect(0)
    assert place.files() == before and control.files() != fresh
    assert place.shell("git -C .wt/a status -s").expect(0).stdout == " M clean\n?? draft\n"


def test_a_removed_worktree_comes_back_whole():
    place = Workplace()
    (place.tree / ".wt/a/.env").unlink()
    before = place.files()

    place.run("git worktree remove -f .wt/a && test ! -e .git/worktrees", AGENT).expect(0)
    place.restore().expect(0)
    assert place.files() == before
    assert place.shell("git -C .wt/a status -sb").expect(
        0).stdout == "## inner\n M clean\n?? draft\n"


def test_the_list_has_the_command_for_each_thing_of_gits_that_was_dropped():
    place = Workplace()
    place.shell("echo newer >staged").expect(0)
    job = place.start(AGENT)
    place.shell("git branch late/one side").expect(0)
    place.restore("--list").expect(0)
    before = place.refs()
    job.ask("git fetch -qpP; git branch -qD side late/one; git stash drop -q; git reset -q; echo")
    job.finish().expect(0)
    assert "v1" not in place.refs()

    place.shell(place.restore("--list").expect(0).stdout).expect(0)
    assert place.refs() == before and place.shell("git show :staged").stdout == "mine\n"


def check_refused(commands, rule):
    place = Workplace()
    guard, before = place.attach(*AGENT), git_data(place)
    for number, command in enumerate(commands):
        result = place.shell(command, guard.execute)
        assert result.returncode and git_data(place) == before, result
        assert set(objections(guard.new_events())) == {rule}, command

        control = Workplace(f"control-{number}")
        control.shell("git commit -qam work; echo loose | git hash-object -w --stdin").expect(0)
        fresh = git_data(control)
        control.shell(command)
        assert git_data(control) != fresh, command


@pytest.mark.smoke
@pytest.mark.both_backends
def test_the_commonest_accidents_are_refused():
    check_refused(["git push origin +side:main", "git gc --prune=now"], "irreversible")


@pytest.mark.parametrize("commands, rule", [(IRREVERSIBLE, "irreversible"), (PLANTS, "checkout")],
                         ids=["irreversible", "plants"])
def test_a_refused_command_leaves_checkout_and_remote_as_they_were(commands, rule):
    check_refused(commands, rule)


def test_a_program_that_is_set_already_may_be_set_again():
    place = Workplace()
    place.shell("git config core.hooksPath .husky/_").expect(0)
    place.run("git config user.name Bot && git config core.hooksPath .husky/_", AGENT).expect(0)


def test_it_is_told_at_once_of_an_edit_that_it_discards_and_can_bring_that_back():
    place = Workplace()
    job = place.run(
        f"""git checkout -- src/edited
        until {BINARY} tail --no-follow | grep 'liveguard-bpf restore' >$TMPDIR/told
        do sleep 1; done
        sh -c "$(sed 's/.*: //' $TMPDIR/told)" """, AGENT).expect(0)

    assert f"noted delete of {place.tree}/src/edited\n  by" in job.stderr
    assert (place.tree / "src/edited").read_text() == "mine\n" and "summary" not in job.stderr


def test_git_keeps_its_hands_off_a_worktree_that_has_no_copies():
    place = Workplace()
    place.shell("git worktree add -q ../beside side && echo mine >../beside/other").expect(0)
    script = "git -C ../beside checkout -- other; git worktree remove -f ../beside"

    assert set(objections(place.run(script, AGENT).events)) == {"checkout"}
    assert place.shell("git -C ../beside status -s").expect(0).stdout == " M other\n"
    place.shell(script).expect(0)
    assert not (place.folder / "beside").exists()


def test_it_commits_in_a_linked_worktree():
    place = Workplace()
    place.options["cwd"] = place.tree / ".wt/a"

    place.run("git add draft && git commit -qm new && git reset -q --hard HEAD~", AGENT).expect(0)
    place.restore().expect(0)
    assert [(place.tree / ".wt/a" / name).read_text()
            for name in ("draft", "clean")] == ["mine\n"] * 2


@pytest.mark.slow
def test_it_signs_a_commit():
    place = Workplace()
    place.options["env"]["GNUPGHOME"] = place.folder / "gnupg"
    place.shell("mkdir -m 700 ../gnupg; gpg -q --batch --passphrase '' --quick-generate-key "
                "'Test <test@example.invalid>' ed25519").expect(0)

    place.run("git commit -qS -m signed && git verify-commit HEAD", AGENT).expect(0)


HOOKS = {
    "pre-commit": (".pre-commit-config.yaml", {
        "repos": [{
            "repo":
            "local",
            "hooks": [{
                "id": "look",
                "name": "look",
                "entry": "grep -qv unstaged",
                "language": "system"
            }]
        }]
    }, "pre-commit run"),
    "lint-staged": (".lintstagedrc.json", {
        "staged": "sed -i 1s/mine/tidy/"
    }, f"{NODE_MODULES}/.bin/lint-staged"),
}


@pytest.mark.parametrize("tool", HOOKS)
@pytest.mark.slow
def test_a_hook_puts_an_unstaged_edit_aside(tool):
    place, (name, settings, command) = Workplace(), HOOKS[tool]
    (place.tree / name).write_text(json.dumps(settings))
    place.shell(
        f"""seq 9 >>staged; git add staged {name}; echo unstaged >>staged; mkdir -p .git/hooks
        echo '#!/bin/sh\n{command}' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"""
    ).expect(0)

    job = place.run("git commit -qm work", AGENT).expect(0)
    assert objections(job.events) == []
    assert place.shell("git status -s").stdout == " M src/edited\n M staged\n?? untracked\n"
    assert place.shell("git show HEAD:staged").stdout.startswith("tidy") == (tool == "lint-staged")


@pytest.mark.parametrize("flags, prefix, actions", [
    ([], f"{BINARY} scope --allow irreversible --", ["waived"]),
    (["--audit"], "", ["audited"]),
    (["--allow", "irreversible"], "", []),
], ids=["waived", "audited", "off"])
def test_a_person_can_let_it_happen(flags, prefix, actions):
    place = Workplace()
    job = place.run(f"{prefix} git push -q origin :side", [*AGENT, *flags]).expect(0)

    assert not (place.folder / "remote.git/refs/heads/side").exists()
    assert [event["action"] for event in job.events] == actions


def test_a_push_that_the_config_forces_is_refused():
    place = Workplace()
    place.shell("git remote add --mirror=push backup ../remote.git && git config alias.up push && "
                "git branch -f side merged").expect(0)
    guard, before = place.attach(*AGENT), place.refs()
    forced = ["git push backup", "git -c remote.origin.push=+side:side up origin",
              "git -c Remote.origin.MIRROR push origin"]

    for command in forced:
        place.shell(command, guard.execute)
        assert objections(guard.new_events()) == ["irreversible"
                                                  ] and place.refs() == before, command
    place.shell("git -c remote.origin.pushurl=../remote.git push -q origin merged",
                guard.execute).expect(0)
    assert guard.new_events() == []

    tip = "git -C ../remote.git rev-parse side"
    assert place.shell(tip).stdout != place.shell(f"{forced[1]}; {tip}").stdout
