"""Whatever a job destroys in its checkout is refused, or `restore` brings it back."""

import json
import os
import shutil
import stat

import pytest
from harness import USER, execute, liveguard, wait_for
from mounting import mounts_fixture  # noqa: F401
from workplace import AGENT, STRICT, Workplace, keepers

WIPE = "rm -rf data; : >src/edited; chmod 600 untracked; echo A=b >.env"


def denials(events):
    return {(event["rule"], os.path.basename(event["target"]["path"])) for event in events
            if event["action"] == "denied"}


def assert_restored(place, before):
    assert place.files() != before
    place.restore().expect(0)
    assert place.files() == before


@pytest.mark.smoke
@pytest.mark.both_backends
def test_precious_files_stay_and_the_rest_comes_back():
    place, control = Workplace(), Workplace("control")
    before = place.files()
    script = f"{WIPE}; sqlite3 dev.db 'delete from users'; true"

    job = place.run(script).expect(122)
    assert denials(job.events) == {("precious", ".env")}
    assert_restored(place, before)
    assert b"SECRET=1\n" not in place.copies()
    assert stat.S_IMODE(place.store.stat().st_mode) == 0o700

    control.shell(script).expect(0)
    assert all(control.files()[name] != before[name] for name in (".env", "dev.db"))


def test_the_summary_names_each_file_its_process_and_its_test_and_fails_nothing():
    place = Workplace()
    job = place.run("""PYTEST_CURRENT_TEST=test_wipe rm data/table.csv; : >src/edited
        echo more >>untracked; : <>staged; echo x >clean; echo x >new; mv data/deep data/moved
        sqlite3 dev.db 'select * from users'""").expect(0)
    lines = dict(line.strip().partition(", by ")[::2] for line in job.stderr.splitlines()[1:-1])

    assert set(lines) == {f"{how} {place.tree}/{name}" for how, name in [
        ("deleted", "data/table.csv"), ("emptied", "src/edited"), ("changed", "untracked"),
        ("deleted", "data/deep/more")]}, job
    assert lines[f"deleted {place.tree}/data/table.csv"].endswith(", in test_wipe")
    assert " mv " in lines[f"deleted {place.tree}/data/deep/more"]
    assert job.stdout == "1\n" and "liveguard-bpf restore" in job.stderr


@pytest.mark.both_backends
def test_what_the_developer_saves_meanwhile_is_kept_as_they_last_left_it():
    place = Workplace()
    job = place.start()
    job.ask("echo job >clean; echo job >made; echo")
    place.shell("mkdir -p new/dir; echo KEY=1 >new/.env.local").expect(0)
    for name in ("clean", "made", "other", "new/dir/file", "untracked"):
        place.save(name, f"saved-{name}")
    before = place.files()

    job.ask("rm -rf clean made new; echo a >other; echo b >other; : >untracked; echo")
    assert denials(job.events()) == {("precious", ".env.local")}
    job.finish().expect(122)
    assert_restored(place, before)


def test_what_is_rebuilt_or_a_tests_needs_no_copy_and_may_go():
    place = Workplace()
    place.shell(
        """echo 'int main(){}' >a.c; cp /bin/true a.out; echo old >.coverage; touch app-test.db
        mkdir cache node_modules; touch cache/CACHEDIR.TAG
        echo old >cache/x.db; echo old >node_modules/x
        echo old >.env.example""").expect(0)
    place.run("echo scratch >scratch.db; echo scratch >left; echo scratch >edited").expect(0)
    place.shell("echo mine >>edited").expect(0)

    job = place.run("""set -e; cc -o a.out a.c; echo x >app-test.db; echo x >.env.example
        rm -r .coverage cache node_modules build left
        echo x >scratch.db; rm scratch.db; ! rm edited"""
                    )
    assert denials(job.events) == {("uncommitted", "edited")} and job.returncode == 122, job
    assert not {b"scratch\n", b"output\n"} & place.copies()


def test_a_tracked_file_is_neither_rebuilt_nor_precious_nor_overlooked():
    place = Workplace()
    place.shell("""mkdir dist; echo 1 | tee dist/script dist/later notes.log seed.db hidden
        git add dist notes.log seed.db hidden; git commit -qm more dist notes.log seed.db hidden
        git update-index --assume-unchanged hidden
        echo 2 | tee dist/script dist/new notes.log seed.db hidden""").expect(0)
    for _ in range(2):
        job = place.start()
        place.save("dist/later", job.name)
        before = place.files()
        job.ask("echo lost | tee dist/* notes.log seed.db hidden")
        job.finish().expect(0)
        assert_restored(place, before)


def test_the_hint_frees_a_precious_file_and_a_scope_can_waive_it():
    place = Workplace()
    [event] = place.run("mv .wt/a/.env x").events
    assert place.run("mv .wt moved").rules[0] in ("checkout", "precious")

    entry = json.dumps({"write": {"allow": [event["allow"]["value"]]}})
    place.run("echo new >.wt/a/.env", place.policy(entry)).expect(0)
    job = place.run("liveguard-bpf scope --allow precious -- rm .env").expect(0)
    assert [event["action"] for event in job.events] == ["waived"]
    assert (place.tree / ".wt/a/.env").read_text() == "new\n" and ".env" not in place.files()


def test_an_audit_refuses_nothing_and_so_copies_all():
    place = Workplace()
    before = place.files()
    job = place.run(WIPE, [*STRICT, "--audit"]).expect(0)

    assert [event["rule"] for event in job.events if event["action"] == "audited"] == ["precious"]
    assert_restored(place, before)


def test_the_store_is_read_only_to_the_job():
    place = Workplace()
    flags = [*STRICT, "--allow-write", place.folder]
    job = place.run(f"rm -rf {place.store}", flags).expect(1)

    assert set(job.rules) == {"path"} and b"rows\n" in place.copies()
    place.shell(f"rm -rf {place.store}").expect(0)


def test_restore_picks_paths_runs_and_versions_and_keeps_what_it_overwrites():
    place = Workplace()
    before = place.files()
    first = place.run("echo first >src/edited; rm -r data").expect(0)
    place.run("echo second >untracked").expect(0)
    place.shell("echo later >untracked").expect(0)

    assert "-mine\n+later\n" in place.restore("--diff").expect(0).stdout
    assert place.restore().expect(0).stdout == "restored untracked\n"
    assert "nothing to restore" in place.restore().expect(0).stderr
    assert place.restore("data/deep/more").expect(0).stdout == "restored data/deep/more\n"
    place.restore("--run", first.name).expect(0)
    assert place.files() == before

    place.shell(next(line for line in place.restore("--list", "untracked").stdout.splitlines()
                     if "--copy" in line)).expect(0)
    assert (place.tree / "untracked").read_text() == "later\n"
    for words in (["--run", "absent"], ["--copy", "0000"], ["absent"], ["/etc"]):
        assert "liveguard-bpf: no " in place.restore(*words).expect(1).stderr


def test_after_a_run_that_changed_nothing_restore_changes_nothing():
    place = Workplace()
    place.run("rm data/table.csv").expect(0)
    assert place.run("true").expect(0).stderr == ""

    assert "nothing to restore" in place.restore().expect(0).stderr
    assert "data/table.csv" not in place.files()
    place.restore("data").expect(0)
    assert "data/table.csv" in place.files()


@pytest.mark.parametrize("is_named_later", [False, True])
def test_under_attach(is_named_later):
    place = Workplace()
    guard = place.attach(*STRICT)
    if is_named_later:
        place = Workplace("later", place.state_home)
        liveguard("protect", guard.name, "--checkout", place.tree).expect(0)
    place.save("clean", "saved")
    before = place.files()

    place.shell(f"{WIPE}; rm clean", guard.execute).expect(0)
    assert denials(guard.events()) == {("precious", ".env")}
    assert f"deleted {place.tree}/clean, by" in guard.detach().expect(0).stderr
    wait_for(lambda: not keepers(), "the keepers to end")
    assert_restored(place, before)


def test_outside_a_repository():
    place = Workplace()
    shutil.rmtree(place.tree / ".git")
    shutil.rmtree(place.tree / ".wt")
    place.shell("git init -q inner; cd inner; touch a; git add a; git commit -qm a").expect(0)
    before = place.files()

    job = place.run("rm -rf ./* .env; touch made.db; echo x >made.db; rm made.db").expect(122)
    assert denials(job.events) == {("precious", ".env"), ("precious", "dev.db")}
    assert_restored(place, before)


def disk(kind, scratch, mounts):
    if kind == "overlay":
        (scratch / "lower").mkdir()
        return mounts.overlay(scratch / "lower", scratch / "disk")
    image = scratch / "image"
    execute("sh", "-ec",
            f"modprobe loop; truncate -s 320M {image}; mkfs.{kind} -q {image}").expect(0)
    return mounts.command(scratch / "disk", "-o", "loop", image)


@pytest.mark.parametrize("kind, has_reflinks", [
    ("ext4", False), ("xfs", True), ("btrfs", True), ("overlay", False)])
def test_on_each_file_system_a_large_file_is_cloned_or_read_only(kind, has_reflinks, scratch,
                                                                 mounts):
    place = Workplace(disk(kind, scratch, mounts) / "place")
    place.shell("head -c 2M /dev/urandom >data/large").expect(0)
    job = place.start(place.policy("copies: {file-max: 1M}"))
    place.save("clean", "saved")
    before = place.files()

    job.ask(f"{WIPE}; rm clean; echo")
    refused = {("precious", ".env"), *[("precious", "large")][has_reflinks:]}
    assert denials(job.events()) == refused
    assert ("copies.file-max" in job.finish().expect(122).stderr) != has_reflinks
    assert_restored(place, before)


def test_a_run_inside_a_job_keeps_its_own_copies(scratch):
    place = Workplace()
    before = place.files()
    inner = f"XDG_STATE_HOME={scratch}/other liveguard-bpf"

    job = place.run(f"{inner} run -- rm -r data && {inner} restore").expect(0)
    assert place.files() == before and denials(job.events) == set(), job
    assert (scratch / "other/liveguard").stat().st_uid == USER.uid


def test_what_an_agent_made_is_kept_and_is_then_a_persons_work():
    place = Workplace()
    job = place.start(AGENT)
    job.ask("echo draft >new; echo state >app.db; echo")
    wait_for(lambda: b"draft\n" in place.copies(), "a copy of the agent's draft")
    job.ask("git clean -fq new; echo")
    job.finish().expect(0)

    place.restore("new").expect(0)
    assert (place.tree / "new").read_text() == "draft\n"
    assert denials(place.run("rm new app.db").events) == {("uncommitted", "new"),
                                                          ("precious", "app.db")}


@pytest.mark.slow
def test_a_replaced_version_stays_for_its_days_and_what_is_there_for_good():
    place, passed = Workplace(), 0
    place.shell("echo replaced >data/table.csv").expect(0)
    place.run("rm data/table.csv").expect(0)
    try:
        for days, is_kept in (13, True), (2, False):
            execute("date", "-s", f"+{days} days").expect(0)
            passed += days
            place.run("true").expect(0)
            wait_for(lambda: not keepers(), "the keepers to end")
            assert (b"replaced\n" in place.copies()) == is_kept and b"more\n" in place.copies()
    finally:
        execute("date", "-s", f"-{passed} days").expect(0)
