"""Whatever goes wrong with a copy, nothing is lost."""

import os
import random
import signal
import time
from pathlib import Path

import pytest
from harness import PYTHON, USER, execute, spawn, wait_for
from harness.processes import process_status
from mounting import mounts_fixture  # noqa: F401
from workplace import AGENT, Workplace, keepers


def refusals(events):
    return {os.path.basename(event["target"]["path"]): event["because"] for event in events
            if event["action"] == "denied"}


def test_a_keeper_that_is_killed_at_any_point_is_replaced():
    place, chance = Workplace(), random.Random(23)
    job = place.start(AGENT)
    for number in range(6):
        place.shell(f"echo saved-{number} >file-{number}").expect(0)
        time.sleep(chance.random() / 20)
        os.kill(keepers()[1], signal.SIGKILL)
        wait_for(lambda: f"saved-{number}\n".encode() in place.copies(), "the next keeper's copy")
        place.restore("--list").expect(0)
        job.ask(f"echo job >file-{number}; echo")
        os.kill(keepers()[1], signal.SIGKILL)
        place.restore("--list").expect(0)
    job.finish().expect(0)

    place.restore().expect(0)
    assert [(place.tree / f"file-{n}").read_text()
            for n in range(6)] == [f"saved-{n}\n" for n in range(6)]


def test_with_no_keeper_left_the_run_cannot_pass_and_its_copies_still_serve():
    place = Workplace()
    before, job = place.files(), place.start()
    for pid in keepers():
        os.kill(pid, signal.SIGKILL)

    job.ask("rm -r data; echo")
    assert "was killed" in job.finish().expect(122).stderr
    place.restore().expect(0)
    assert place.files() == before


@pytest.mark.slow
def test_a_killed_run_leaves_its_copies_and_no_keeper():
    place = Workplace()
    before, job = place.files(), place.start()
    os.kill(job.pid, signal.SIGKILL)
    job.ask("rm -r data; echo")
    job.finish()

    wait_for(lambda: not keepers(), "the keepers to end")
    place.restore().expect(0)
    assert place.files() == before


@pytest.mark.slow
def test_restore_that_is_killed_at_any_call_loses_neither_version():
    place = Workplace()
    place.run("echo job >src/edited").expect(0)
    for name in "write", "sendfile", "fchownat", "renameat", "rename", "renameat2", "unlinkat":
        for number in range(1, 100):
            place.shell(f"echo {name}-{number} >src/edited").expect(0)
            fault = f"-e trace={name} -e inject={name}:signal=KILL:when={number}"
            status = place.shell(f"strace -o /dev/null {fault} liveguard-bpf restore").returncode
            assert status in (0, 137, -9)
            now = (place.tree / "src/edited").read_bytes()
            assert now in (b"mine\n", f"{name}-{number}\n".encode())
            assert {b"mine\n", f"{name}-{number}\n".encode()} <= {now, *place.copies()}
            if status == 0:
                break
        assert now == b"mine\n"


def test_on_a_full_disk_what_has_no_copy_is_read_only_until_there_is_room(scratch, mounts):
    small = mounts.add("tmpfs", scratch / "small", "tmpfs", options="size=1M")
    place = Workplace(state_home=small)
    job = place.start()
    execute("sh", "-c", f"cat /dev/zero >{small}/filler")
    place.shell("echo saved >clean").expect(0)
    place.restore("--list").expect(0)

    assert job.ask("rm clean data/table.csv; echo $?") == "1"
    assert "disk for the copies is full" in refusals(job.events())["clean"]
    (small / "filler").unlink()
    place.restore("--list").expect(0)
    assert job.ask("rm clean; echo $?") == "0"
    job.finish().expect(122)
    place.restore().expect(0)
    assert [(place.tree / name).read_text()
            for name in ("clean", "data/table.csv")] == ["saved\n", "rows\n"]


@pytest.mark.parametrize("fault", ["unwritable", "newer"])
def test_without_a_store_all_that_git_lacks_is_read_only(fault):
    place = Workplace()
    place.store.mkdir(parents=True)
    if fault == "newer":
        (place.store / "format").write_text("2\n")
        execute("chown", "-R", USER.name, place.state_home).expect(0)
        assert "does not know" in place.restore().expect(1).stderr
    before = place.files()

    job = place.run("rm data/table.csv; echo >src/edited; echo x >new; rm new").expect(122)
    assert "no copies can be kept" in job.stderr and place.files() == before
    assert all("cannot be written" in refusals(job.events)[name]
               for name in ("table.csv", "edited"))


def test_a_directory_with_too_much_is_read_only_but_for_what_the_job_makes():
    place = Workplace()
    place.shell("for n in 1 2 3; do head -c 500K /dev/urandom >data/deep/$n; done").expect(0)
    before = place.files()
    script = ("rm data/deep/1; mv data moved; cd data/deep; echo >own; echo >own; "
              "rm own ../table.csv")

    job = place.run(script, place.policy("copies: {checkout-max: 1M}")).expect(122)
    assert set(refusals(job.events)) == {"1", "data"} and "checkout-max" in refusals(
        job.events)["1"]
    place.restore().expect(0)
    assert place.files() == before
    place.run("rm data/deep/1", place.policy(
        "{copies: {checkout-max: 1M}, write: {allow: [tree/data/deep/1]}}")).expect(0)


def test_two_runs_in_one_checkout_each_bring_back_what_they_took():
    place = Workplace()
    before, one, two = place.files(), place.start(), place.start()
    one.ask("rm -r data; echo")
    two.ask("echo two >src/edited; echo")
    wait_for(lambda: b"two\n" in place.copies(), "a copy of the other job's version")
    place.restore("--list").expect(0)
    one.ask("echo one >src/edited; echo")
    one.finish().expect(0)
    two.finish().expect(0)

    place.restore("--run", one.name).expect(0)
    assert (place.tree / "src/edited").read_text() == "two\n"
    listing = place.restore("--list", "--run", two.name, "src/edited").expect(0).stdout
    place.shell(listing.splitlines()[1]).expect(0)
    assert place.files() == before


WRITER = """
import itertools, os
file = os.open("data/busy", os.O_WRONLY | os.O_CREAT)
for number in itertools.count():
    os.pwrite(file, bytes([number % 256]) * 500000, 0)
"""


@pytest.mark.slow
def test_a_file_that_changes_while_it_is_copied_is_read_only_until_it_rests():
    place = Workplace()
    writer = spawn(PYTHON, "-Sc", WRITER, **place.options)
    wait_for((place.tree / "data/busy").exists, "the writer")
    job = place.start()

    assert job.ask("rm data/busy; echo $?") == "1"
    assert "keeps writing" in refusals(job.events())["busy"]
    writer.kill()
    writer.wait()
    last = (place.tree / "data/busy").read_bytes()
    wait_for(lambda: job.ask("rm data/busy; echo $?") == "0", "the hold to end")
    job.finish().expect(122)
    place.restore().expect(0)
    assert (place.tree / "data/busy").read_bytes() == last


@pytest.mark.parametrize("limit, value", [("max_queued_events", 4), ("max_user_watches", 1)])
def test_what_the_watch_misses_is_found_all_the_same(limit, value):
    place, setting = Workplace(), Path("/proc/sys/fs/inotify") / limit
    usual = setting.read_text()
    setting.write_text(str(value))
    try:
        job = place.start(AGENT)
        os.kill(keepers()[1], signal.SIGSTOP)
        place.shell("mkdir -p src/new; for n in $(seq 20); do echo saved-$n >src/new/$n; done; "
                    "echo saved >.wt/a/other").expect(0)
        os.kill(keepers()[1], signal.SIGCONT)
        wait_for(lambda: {b"saved\n", b"saved-20\n", b"saved-1\n"} <= place.copies(), "copies")
        place.restore("--list").expect(0)
        before = place.files()
        job.ask("rm -r src/new data .wt/a/other; echo")
        assert ("cannot watch" in job.finish().expect(0).stderr) == (limit == "max_user_watches")
    finally:
        setting.write_text(usual)
    place.restore().expect(0)
    assert place.files() == before


def test_names_with_any_bytes_come_back_and_stay_text():
    place = Workplace()
    names = [
        "new\nline", " space", "-dash", "caf\udce9", "n" * 255, "\x1b[31m", "it's", "*", "a\\x41"
    ]
    for number, name in enumerate(names):
        execute("tee", f"data/{name}", input=str(number), **place.options).expect(0)
    before = place.files()

    output = place.run("rm -r data").expect(0).stderr
    listing = place.restore("--list").expect(0).stdout
    output += listing + place.restore("--diff").expect(0).stdout + place.restore().expect(0).stdout
    assert place.files() == before and "\x1b" not in output and "\udce9" not in output

    place.shell("rm -r data/*").expect(0)
    execute("bash", "-e", input=listing, **place.options).expect(0)
    assert all(place.files()[f"data/{name}"] == before[f"data/{name}"] for name in names)


def test_restore_follows_no_symlink_that_the_job_left():
    place = Workplace()
    place.shell("mkdir -p ../outside/deep; echo theirs >../outside/table.csv").expect(0)
    before, outside = place.files(), place.folder / "outside"
    place.run(
        "rm -r data src/edited untracked; ln -s ../outside data; mkdir untracked; touch untracked/x"
        "; ln -s ../../outside/table.csv src/edited", AGENT).expect(0)

    assert "is now called untracked." in place.restore().expect(0).stderr
    assert {name: place.files()[name] for name in before} == before
    assert sorted(path.name for path in outside.rglob("*")) == ["deep", "table.csv"]
    assert (outside / "table.csv").read_text() == "theirs\n"


def test_a_damaged_copy_is_not_put_back():
    place = Workplace()
    place.run("echo job >data/table.csv").expect(0)
    next(path for path in place.store.glob("objects/*")
         if path.read_bytes() == b"rows\n").write_text("r0ws\n")

    assert "is damaged" in place.restore().expect(1).stderr
    assert (place.tree / "data/table.csv").read_text() == "job\n"


def test_a_keeper_sleeps_beside_a_quiet_job():
    place = Workplace()
    job = place.start()
    job.ask("exec 3>log; echo line >&3; echo")
    place.restore("--list").expect(0)
    time.sleep(1)
    before = [process_status(pid)["voluntary_ctxt_switches"] for pid in keepers()]
    time.sleep(2)

    assert [process_status(pid)["voluntary_ctxt_switches"] for pid in keepers()] == before
    job.finish().expect(0)
    assert not keepers()
