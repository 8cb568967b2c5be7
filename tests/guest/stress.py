"""What the stress and recovery tests share. `make stress` runs them at full size."""

import json
import signal

from harness import LOGS, PINS, execute, liveguard, program, wait_for


def flood(job, decoy, workers, signals, *mix):
    """Runs the flood program through job.execute. Returns (tried, through, broken)."""
    result = job.execute(program("flood"), workers, signals, decoy.pid, *mix, timeout=1800)
    return tuple(map(int, result.expect(0).stdout.split()))


def is_guarded(cgroup, decoy):
    """Whether a signal from the cgroup to the decoy is refused."""
    return flood(cgroup, decoy, 1, 1) == (1, 0, 0)


def was_hit(decoy):
    return signal.SIGUSR1 in decoy.received()


def logged_and_lost(*files):
    """Counts a large log without parsing all of it."""
    logged = lost = 0
    for path in files:
        with open(path, "rb") as lines:
            for line in lines:
                if b'"kind":"lost"' in line:
                    lost += json.loads(line)["count"]
                else:
                    logged += line.endswith(b"}\n")
    return logged, lost


def log_files(name):
    return sorted(LOGS.glob(f"{name}.jsonl*"))


def loaded_programs():
    programs = json.loads(execute("bpftool", "-j", "prog", "show").expect(0).stdout)
    return [each for each in programs if each.get("name", "").startswith("lg_")]


def assert_nothing_is_left():
    assert not PINS.exists()
    wait_for(lambda: execute("bpftool", "link").stdout == "", "the kernel to detach the programs")
    liveguard("detach", "--all").expect(0)
    wait_for(lambda: not loaded_programs(), "the kernel to unload the programs", timeout=240)
