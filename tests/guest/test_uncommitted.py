"""The uncommitted rule. WORK is what the fixture has modified or left untracked."""

import errno
import os
import shutil

import pytest
from checkouts import GIT_ENV, checkout
from fence import call, only, targets
from harness import USER, attach, execute, guarded, liveguard
from mounting import mounts_fixture  # noqa: F401

pytestmark = pytest.mark.both_backends

RULE = "uncommitted"
WORK = ["a.txt", "notes.txt", "src/draft.c", "sub/notes.txt"]


def shell(runner, script, tree, env=GIT_ENV, **options):
    return runner("sh", "-c", script, cwd=tree, env=env, **options)


def keeping(tree, allow=()):
    return attach(*only(RULE, allow=allow), "--protect-checkout", tree, "--allow", "checkout",
                  env=GIT_ENV)


def files_in(tree):
    paths = (path.relative_to(tree) for path in tree.rglob("*") if not path.is_dir())
    return sorted(str(path) for path in paths if path.parts[0] != ".git")


@pytest.mark.smoke
@pytest.mark.parametrize("file_system", ["tmpfs", "overlay"])
def test_a_wipe_leaves_exactly_the_uncommitted_work(file_system, scratch, mounts):
    tree = checkout(scratch / "lower")
    if file_system == "overlay":
        tree = mounts.overlay(scratch / "lower", scratch / "merged") / "tree"
    guard = keeping(tree)

    shell(guard.execute, "rm -rf ./* .git?*", tree).expect(1)

    assert files_in(tree) == WORK
    assert sorted(targets(guard.events(), RULE)) == [("delete", f"{tree}/{name}") for name in WORK]
    shell(execute, "rm -rf ./*", tree).expect(0)


def test_neither_it_nor_its_directory_is_renamed_away(scratch):
    tree = checkout(scratch / "c")
    guard = keeping(tree)
    acts = ["rename a.txt new", "rename notes.txt ../notes.txt", "rename src moved",
            "exchange build sub", "exchange sub build", "rename ../tree ../moved"]

    for words in acts:
        assert call(guard.execute, words, cwd=tree) == errno.EPERM, words
        assert len(targets(guard.new_events(), RULE)) == 1
    for words in acts:
        assert call(execute, words, cwd=tree) == 0, words


def test_rewriting_and_cleaning_pass_and_the_new_text_is_kept_too(scratch):
    tree = checkout(scratch / "c")
    script = """set -e; sed -i s/edited/formatted/ a.txt; echo new >notes.txt; touch src/out
        cp b.txt tmp; mv tmp src/draft.c; echo x >>b.txt; mv build old; rm -r old src/out b.txt"""
    guard = keeping(tree)

    shell(guard.execute, script, tree).expect(0)
    assert call(guard.execute, "exchange src/lib.c notes.txt", cwd=tree) == 0

    assert guard.events() == [] and "formatted" in (tree / "a.txt").read_text()
    assert call(guard.execute, "unlink a.txt", cwd=tree) == errno.EPERM
    assert call(execute, "unlink a.txt", cwd=tree) == 0


def test_between_file_systems_mv_may_replace_it_but_not_take_it_away(scratch, mounts):
    tree, far = checkout(scratch / "c"), mounts.tmpfs(scratch / "far")
    guard = keeping(tree)

    shell(guard.execute, f"""set -e; tr a-z A-Z <a.txt >{far}/new; mv {far}/new a.txt
        echo new >{far}/draft.c; mv {far}/draft.c src""", tree).expect(0)
    assert "EDITED" in (tree / "a.txt").read_text() and guard.events() == []

    for name in ("a.txt", "src"):
        shell(guard.execute, f"mv {name} {far}", tree).expect(1)
    assert set(WORK) < set(files_in(tree))
    shell(execute, f"mv a.txt {far}", tree).expect(0)


def test_staged_work_odd_names_and_untracked_repositories(scratch):
    tree = checkout(scratch / "c")
    odd = ["new\nline", " space", "-dash", "caf\udce9", "n" * 255, "deep/er/still/file"]
    (tree / "deep/er/still").mkdir(parents=True)
    for name in odd:
        (tree / name).touch()
    shell(execute, """echo x >>b.txt; git add b.txt; git mv src/lib.c lib.c; ln -s b.txt link
        cp -a build/dep clone; touch clone/ignored; mkdir -p clone/.git/info
        echo ignored >clone/.git/info/exclude; git rm -q --cached .gitmodules""", tree).expect(0)
    history = [f"clone/.git/{name}" for name in files_in(tree / "clone/.git")]

    shell(keeping(tree).execute, "rm -rf ./* .git?*", tree).expect(1)

    assert set(files_in(tree)) == {*WORK, *odd, *history, "b.txt", "lib.c", "link", ".gitmodules",
                                   "clone/d.txt"}
    shell(execute, "rm -rf ./*", tree).expect(0)


def test_more_files_than_one_page_holds(scratch):
    tree = checkout(scratch / "c")
    for folder in ("many", "build/many"):
        (tree / folder).mkdir()
        for number in range(1500):
            (tree / folder / str(number)).touch()

    shell(keeping(tree).execute, "rm -rf many build 2>/dev/null", tree).expect(1)

    assert len(os.listdir(tree / "many")) == 1500 and not (tree / "build").exists()
    shell(execute, "rm -rf many", tree).expect(0)


def test_only_an_entry_inside_the_checkout_lifts_it(scratch):
    tree = checkout(scratch / "c")
    guard = keeping(tree, allow=[scratch, tree / "src", "**/sub", "**/tree"])

    shell(guard.execute, "mv src old; rm -rf ./*", tree).expect(1)

    assert [name for name in files_in(tree) if name[0] != "."] == ["a.txt", "notes.txt"]
    shell(execute, "rm -rf ./*", tree).expect(0)


@pytest.mark.parametrize("owner", [USER.name, "root"])
def test_run_surveys_its_checkout_whatever_git_variables_have_leaked(owner, scratch):
    tree, other = checkout(scratch / "c", "linked"), checkout(scratch / "other")
    shell(execute, "git add -A; git commit -qam all", other).expect(0)
    shell(execute, f"chown -R {owner} c; chmod -R a+rwX c", scratch).expect(0)
    (scratch / "everything").write_text("*\n")
    leaked = {"GIT_DIR": other / ".git", "GIT_WORK_TREE": other,
              "GIT_INDEX_FILE": other / ".git/index", "GIT_CONFIG_COUNT": 1,
              "GIT_CONFIG_KEY_0": "core.excludesFile", "GIT_CONFIG_VALUE_0": scratch / "everything"}
    index = scratch / "c/tree.main/.git/worktrees/tree/index"
    before = index.read_bytes()

    job = shell(guarded, "rm -f draft.c lib.c ../a.txt; true", tree / "src", user=USER,
                flags=only(RULE), env={**GIT_ENV, **leaked}).expect(122)

    assert targets(job.events, RULE) == [("delete", f"{tree}/{name}")
                                         for name in ("src/draft.c", "a.txt")]
    assert os.listdir(tree / "src") == ["draft.c"] and index.read_bytes() == before
    execute("rm", "-f", "a.txt", cwd=tree, user=USER).expect(0)


def test_root_never_runs_what_a_users_repository_configures(scratch):
    tree = checkout(scratch / "c")
    shell(execute, f"git config core.fsmonitor 'id -u >{tree}/build/who; false'", tree).expect(0)
    execute("chown", "-R", USER.name, tree).expect(0)

    keeping(tree)

    assert (tree / "build/who").read_text() == f"{USER.uid}\n"


def test_without_an_answer_from_git_nothing_runs(scratch):
    tree = checkout(scratch / "c")
    touch = [shutil.which("touch"), "ran"]

    no_git = guarded(*touch, flags=only(RULE), cwd=tree, env={"PATH": scratch})
    (tree / ".git/index").write_text("broken")
    broken = guarded(*touch, flags=only(RULE), cwd=tree)

    assert "cannot run git" in no_git.stderr and "index" in broken.stderr
    assert no_git.returncode and broken.returncode and not (tree / "ran").exists()
    guarded(*touch, flags=[*only(RULE), "--allow", RULE], cwd=tree).expect(0)


def test_an_amendment_keeps_a_survey_and_a_new_checkout_gets_its_own(scratch):
    one, two = checkout(scratch / "one"), checkout(scratch / "two")
    guard = attach(*only(RULE), "--protect-checkout", one, env=GIT_ENV)
    shell(guard.execute, "echo x >>b.txt", one).expect(0)

    liveguard("protect", guard.name, "--checkout", two).expect(0)
    assert [call(guard.execute, f"unlink {path}") for path in (
        one / "a.txt", two / "a.txt", one / "b.txt")] == [errno.EPERM, errno.EPERM, 0]

    liveguard("unprotect", guard.name, "--checkout", one).expect(0)
    assert call(guard.execute, f"unlink {one}/a.txt") == 0

    shell(execute, "git add notes.txt; git commit -qm notes; touch later", one).expect(0)
    liveguard("protect", guard.name, "--checkout", one).expect(0)
    assert [call(guard.execute, f"unlink {one}/{name}") for name in ("later", "notes.txt")] == [
        errno.EPERM, 0]
