"""The write-outside rule. test_paths.py has the calls and the files that they aim at."""

import errno
import os
import shutil
from pathlib import Path

import pytest
from checkouts import GIT_ENV, checkout
from fence import call, only, targets
from harness import PYTHON, USER, Decoy, attach, execute, guarded, liveguard, program, wait_for
from mounting import mounts_fixture  # noqa: F401
from test_paths import CALLS, SHOWN, furnish, snapshot

pytestmark = pytest.mark.both_backends

RULE = "write-outside"


def fence(*allow, **settings):
    return only(RULE, allow=allow, **settings)


def shell(runner, script, **options):
    return runner("sh", "-ec", script, **options)


def assert_refused_only_in_job(guard, words):
    assert call(guard.execute, words) == errno.EPERM, words
    assert len(targets(guard.new_events(), RULE)) == 1
    assert call(execute, words) == 0


@pytest.mark.smoke
@pytest.mark.parametrize("file_system", ["tmpfs", "overlay"])
def test_every_change_is_refused_outside_and_passes_on_the_ground(file_system, scratch, mounts):
    top, calls = scratch / "lower", CALLS.copy()
    if file_system == "overlay":
        calls.remove("tmpfile live")  # overlayfs has no O_TMPFILE on 6.1
    for name in ["outside", *(f"ground/{number}" for number in range(len(calls)))]:
        furnish(top / name)
    if file_system == "overlay":
        top = mounts.overlay(top, scratch / "merged")
    before = snapshot(top / "outside")
    guard = attach(*fence(top / "ground", top / "outside/free", top / "outside/new",
                          arguments=SHOWN))

    for number, words in enumerate(calls):
        assert call(guard.execute, words, cwd=top / "ground" / str(number)) == 0, words
    assert guard.events() == []

    refused = [words for words in calls if words != "tmpfile live"]
    for words in refused:
        assert call(guard.execute, words, cwd=top / "outside") == errno.EPERM, words
    assert snapshot(top / "outside") == before
    assert [" ".join(event["actor"]["argv"][1:]) for event in guard.events()] == refused
    assert all(path.startswith(f"{top}/outside/") for _, path in targets(guard.events(), RULE))


def test_under_audit_each_change_happens_with_one_event(scratch):
    furnish(scratch)
    guard = attach("--audit", *fence())

    for words in ("overwrite new", "overwrite config", "rename new newer", "unlink newer"):
        assert call(guard.execute, words) == 0

    assert [path for _, path in targets(guard.events(), RULE)] == [
        f"{scratch}/{name}" for name in ("new", "config", "new", "newer")]


def test_symlinks_and_bind_mounts_lead_nowhere_else(scratch, mounts):
    furnish(scratch)
    (scratch / "ground").mkdir()
    (scratch / "ground/link").symlink_to("../live")
    (scratch / "way-in").symlink_to("ground")
    mounts.bind(scratch / "live/deep", scratch / "ground/before")
    mounts.bind(scratch / "ground", scratch / "view")
    guard = attach(*fence(scratch / "way-in"))
    mounts.bind(scratch / "live/deep", scratch / "ground/after")

    for way in ("link/deep", "before", "after"):
        assert call(guard.execute, f"append ground/{way}/file") == errno.EPERM
        assert targets(guard.new_events(), RULE) == [("write", f"{scratch}/live/deep/file")]
        assert call(execute, f"append ground/{way}/file") == 0
    shell(guard.execute, "touch way-in/a view/b; rm ground/link").expect(0)


def test_volumes_in_the_ground_and_file_systems_that_the_job_mounts(scratch, mounts):
    mounts.tmpfs(scratch / "ground/volume")
    guard = attach(*fence(scratch / "ground"))
    script = """touch ground/volume/file; mkdir ground/own; busybox mount -t tmpfs own ground/own
        mkdir ground/own/below; chmod 700 ground/own; busybox umount ground/own"""

    for round in range(3):
        shell(guard.execute, script).expect(0)
        os.rmdir("ground/own")
        # It may get the address of the job's superblock.
        mounts.tmpfs(scratch / f"late{round}")
        assert_refused_only_in_job(guard, f"mkdir late{round}/new")


def test_missing_directories_on_the_way_can_be_made_and_no_more(scratch):
    guard = attach(*fence(scratch / "home/.cache/tool/data"))

    shell(guard.execute, "install -d -m 700 home/.cache home/.cache/tool/data/x").expect(0)

    for words in ("mkdir home/.cache/other", "overwrite home/.cache/file", "chmod .",
                  "rename home/.cache/tool home/.cache/moved"):
        assert_refused_only_in_job(guard, words)


def test_an_allowed_file_can_be_replaced_but_its_neighbours_stay(scratch):
    for name in ("settings", "settings.old", "other"):
        Path(name).write_text("[a]\n")
    guard = attach(*fence(scratch / "settings", scratch / "later"))
    script = """git config -f settings a.b 1; sed -i s/1/2/ settings; sed -i.bak s/2/3/ settings
        touch .settings.swp; rm settings.bak .settings.swp
        git config -f later a.b 1; mv settings settings~; cp settings~ settings"""

    shell(guard.execute, script, env=GIT_ENV).expect(0)

    assert "b = 3" in Path("settings").read_text() and guard.events() == []
    for words in ("append settings.old", "unlink settings.old", "overwrite settings2",
                  "overwrite new", "overwrite later-on", "mkdir settings.d",
                  "rename settings~ other"):
        assert_refused_only_in_job(guard, words)


def test_an_allowed_file_that_is_not_there_yet_has_its_companions_too(scratch):
    guard = attach(*fence(scratch / "history", scratch / "new.db"))
    script = """touch history; echo a >history-00964.tmp; mv history-00964.tmp history
        cp history history~
        sqlite3 new.db 'create table t (a); pragma journal_mode = wal; insert into t values (1)'"""

    shell(guard.execute, script).expect(0)

    assert Path("history~").read_text() == "a\n" and guard.events() == []
    for words in "overwrite history-old", "overwrite history2", "mkdir history-1":
        assert_refused_only_in_job(guard, words)


def test_an_allowed_file_can_be_locked_by_a_directory_or_a_symlink(scratch):
    Path(".tool.json").write_text("{}")
    Path(".tool.json.lck").mkdir()
    Path(".tool.json.tmp").mkdir()
    Path(".tool.json.tmp/older").touch()
    guard = attach(*fence(scratch / ".tool.json", scratch / "later"))
    script = """for name in .tool.json later; do
        mkdir $name.lock; touch $name.lock; echo $$ >$name.lock/pid; rm -r $name.lock
        ln -s $$ $name.lock; rm $name.lock; done; rmdir .tool.json.lck"""

    shell(guard.execute, script).expect(0)

    assert guard.events() == []
    for words in ("mkdir other.lock", "unlink .tool.json.tmp/older"):
        assert_refused_only_in_job(guard, words)


def test_a_cache_may_be_a_symlink_to_another_disk(scratch, mounts):
    home, disk = scratch / "home", mounts.tmpfs(scratch / "disk")
    targets_by_link = {"pip": disk / "pip", "uv": mounts.tmpfs(home / "data"),
                       "documents": home / "Documents", "project": checkout(disk / "c"),
                       "above": scratch, "system": Path("/etc")}
    (home / ".cache").mkdir()
    for link, target in targets_by_link.items():
        target.mkdir(exist_ok=True)
        (home / ".cache" / link).symlink_to(target)
    guard = attach(*fence(), env={"HOME": home}, cwd=home)

    shell(guard.execute, "mkdir pip/http uv/wheels", cwd=home / ".cache").expect(0)

    assert guard.events() == []
    for link in ("documents", "project", "above", "system", "pip/.."):
        assert_refused_only_in_job(guard, f"mkdir home/.cache/{link}/new-{guard.name}")


def test_a_name_is_allowed_anywhere(scratch):
    (scratch / "lib/old/__pycache__").mkdir(parents=True)
    guard = attach(*fence("**/__pycache__"))

    shell(guard.execute, """mkdir -p lib/__pycache__/x; touch lib/old/__pycache__/a
        mv lib/old/__pycache__/a lib/__pycache__/x; rm -r lib/old/__pycache__""").expect(0)

    for words in ("mkdir lib/__pycache__2", "rename lib/__pycache__ lib/cache"):
        assert_refused_only_in_job(guard, words)


def test_a_device_can_be_written_but_not_replaced(scratch):
    os.mknod("null", 0o20666, os.makedev(1, 3))
    guard = attach(*fence(scratch / "null"))

    shell(guard.execute, "echo x >null; touch null").expect(0)

    for words in ("chmod null", "unlink null"):
        assert_refused_only_in_job(guard, words)


NAMELESS = """
import ctypes, os, pty, socket
def reopen(fd): os.close(os.open(f"/proc/self/fd/{fd}", os.O_WRONLY | os.O_TRUNC))
memory = os.memfd_create("m")
os.ftruncate(memory, 10)
for fd in memory, os.pipe()[1], pty.openpty()[1], os.open(".", os.O_TMPFILE | os.O_RDWR):
    reopen(fd)
    os.fchmod(fd, 0o600)
with socket.socket(socket.AF_UNIX) as unbound:
    os.fchmod(unbound.fileno(), 0o600)
libc = ctypes.CDLL(None)
assert libc.mq_open(b"/queue", os.O_CREAT | os.O_RDWR, 0o600, None) >= 0
assert libc.mq_unlink(b"/queue") == 0
"""


@pytest.mark.smoke
def test_what_has_no_name_is_free(scratch):
    guard = attach(*fence())
    guard.execute(PYTHON, "-S", "-B", "-c", NAMELESS).expect(0)
    assert guard.events() == []


def test_the_output_can_be_opened_again_but_not_the_input(scratch):
    guard = attach(*fence())
    Path("input").write_text("kept")

    with open("log", "w") as log, open("input") as source:
        shell(guard.execute, "echo again >/dev/stdout", stdout=log).expect(0)
        shell(guard.execute, "echo nameless >/dev/stderr").expect(0)
        assert guard.events() == []
        shell(guard.execute, "echo lost >/dev/stdin", stdin=source).expect(2)
        assert (Path("log").read_text(), Path("input").read_text()) == ("again\n", "kept")

        shell(execute, "echo lost >/dev/stdin", stdin=source).expect(0)
        assert Path("input").read_text() == "lost\n"


def test_own_entries_in_proc_and_own_cgroups():
    guard, outsider = attach(*fence()), Decoy()
    script = f"""echo 7 >/proc/self/oom_score_adj; sh -c 'echo 8 >/proc/$PPID/oom_score_adj'
        cd {guard.cgroup.path}; mkdir own; echo 0 >own/cgroup.freeze; chown 1 own; rmdir own"""
    shell(guard.execute, script).expect(0)

    for path in (f"/proc/{outsider.pid}/oom_score_adj", "/proc/sys/vm/stat_refresh"):
        shell(guard.execute, f"echo 1 >{path}").expect(2)
        assert targets(guard.new_events(), RULE) == [("write", path)]
        shell(execute, f"echo 1 >{path}").expect(0)


def test_a_protected_path_wins(scratch):
    furnish(scratch)
    guard = attach("--protect-path", scratch / "live", *fence(scratch, scratch / "live/deep"))

    assert call(guard.execute, "append live/deep/file") == errno.EPERM
    assert targets(guard.events(), "path") == [("write", f"{scratch}/live/deep/file")]
    assert call(execute, "append live/deep/file") == 0


def test_a_home_in_a_temporary_directory_is_no_ground(scratch, mounts):
    home = scratch / "tmp/users/home"
    mounts.tmpfs(home / "data")
    (scratch / "tmp").chmod(0o1777)
    guard = attach(*fence(scratch / "tmp", "~/.cache"), env={"HOME": home})
    opened = attach(*fence(scratch / "tmp", "~"), env={"HOME": home})

    shell(guard.execute, "mkdir tmp/new tmp/users/new tmp/users/home/.cache").expect(0)
    shell(opened.execute, "mkdir tmp/users/home/new tmp/users/home/data/new").expect(0)
    for words in ("overwrite tmp/users/home/.profile", "overwrite tmp/users/home/data/file",
                  "rename tmp/users tmp/moved"):
        assert_refused_only_in_job(guard, words)


def test_run_has_the_current_directory_unless_that_is_the_home(scratch):
    (scratch / "project").mkdir()
    options = {"flags": fence(), "env": {"HOME": scratch}}

    shell(guarded, "touch new; touch ../new || true", cwd="project", **options).expect(122)
    shell(guarded, "touch new || true", **options).expect(122)

    assert (scratch / "project/new").exists() and not (scratch / "new").exists()
    execute("touch", "new").expect(0)


def test_a_repository_of_dotfiles_does_not_open_the_home(scratch):
    home = checkout(scratch / "c")

    shell(guarded, "touch new; touch ../new || true", cwd=home / "src", flags=fence(),
          env={"HOME": home}).expect(122)

    assert (home / "src/new").exists() and not (home / "new").exists()
    execute("touch", home / "new").expect(0)


def test_the_checkout_is_ground_and_git_may_look_at_another(scratch):
    tree, other = checkout(scratch / "c", "linked"), checkout(scratch / "other")
    script = f"""touch ../b.txt; git status -s; git -C {other} status -s
        git clone -q {other} ../build/clone"""
    os.utime(other / "b.txt", (1, 1))
    index = (other / ".git/index").read_bytes()

    job = shell(guarded, script, cwd=tree / "src", flags=fence(), env=GIT_ENV).expect(0)

    assert job.events == [] and (other / ".git/index").read_bytes() == index
    execute("git", "status", cwd=other, env=GIT_ENV).expect(0)
    assert (other / ".git/index").read_bytes() != index


def test_under_attach_each_protected_checkout_is_ground_while_it_is_named(scratch):
    tree = checkout(scratch / "c")
    guard = attach(*fence(scratch / "allowed", "**/anywhere"))
    assert_refused_only_in_job(guard, "mkdir c/tree/one")

    liveguard("protect", guard.name, "--checkout", tree).expect(0)
    guard.execute("mkdir", "c/tree/two", "allowed", "anywhere").expect(0)

    liveguard("unprotect", guard.name, "--checkout", tree).expect(0)
    assert_refused_only_in_job(guard, "mkdir c/tree/three")


def test_under_sudo_and_in_a_setgid_helper(scratch):
    spool, helper = scratch / "spool", scratch / "helper"
    spool.mkdir()
    shutil.copy(program("file_call"), helper)
    for path, mode in (spool, 0o1730), (helper, 0o2755):
        os.chown(path, 0, 1)
        path.chmod(mode)
    guard = attach(*fence(), env={"HOME": USER.home})

    for act in [helper, "overwrite", spool / "table"], ["sudo", helper, "mkdir", spool / "new"]:
        guard.execute(*act, user=USER).expect(errno.EPERM)
        assert not act[-1].exists()
        assert ("create", str(act[-1])) in targets(guard.new_events(), RULE)
        execute(*act, user=USER).expect(0)


def test_a_protected_process_in_the_job_is_free_but_not_its_children(scratch):
    guard = attach(*fence())
    os.mkfifo("go")
    runner = guard.spawn("sh", "-c", "read _ <go; touch child; : >own")
    wait_for(guard.cgroup.pids, "the runner")
    liveguard("protect", guard.name, "--pid", runner.pid).expect(0)

    Path("go").write_text("\n")

    assert runner.wait() == 0 and sorted(os.listdir()) == ["go", "own"]
    execute("touch", "child").expect(0)


def test_a_loop_of_symlinks_is_refused(scratch):
    os.symlink("loop", "loop")
    job = guarded("touch", "ran", flags=fence(scratch / "loop/x"))
    assert job.returncode and "loop" in job.stderr and not os.path.exists("ran")


def test_a_sandbox_sets_its_own_sysctls_and_root_not_the_machines():
    limit, swap = Path("/proc/sys/user/max_user_namespaces"), Path("/proc/sys/vm/swappiness")
    before = limit.read_text(), swap.read_text()
    flags = ["--profile", "strict"]
    job = guarded("unshare", "-rn", "sh", "-ec", f"echo 0 >{limit}; cat {limit}; "
                  "echo 1 >/proc/sys/net/ipv4/ip_forward", flags=flags, user=USER).expect(0)
    assert job.stdout == "0\n"

    act = ["unshare", "-r", "sh", "-c", f"echo {int(before[1]) + 1} >{swap}"]
    assert guarded(*act, flags=flags).rules == ["write-outside"]
    assert (limit.read_text(), swap.read_text()) == before
    execute(*act).expect(0)
    assert swap.read_text() != before[1]


def test_a_chmod_that_could_not_work_is_no_denial():
    own = USER.home / "own-mode"
    execute("touch", own, user=USER).expect(0)
    act = ["sh", "-c", f"chmod 700 /var/cache || echo failed; chmod 700 {own}; true"]
    job = guarded(*act, flags=["--profile", "strict"], user=USER).expect(122)
    assert job.stdout == "failed\n" and own.stat().st_mode & 0o777 == 0o644
    assert [event["target"]["path"] for event in job.events] == [str(own)]
    assert execute(*act, user=USER).stdout == "failed\n" and own.stat().st_mode & 0o777 == 0o700
    own.unlink()
