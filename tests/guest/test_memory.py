"""When memory runs out, it is the job that dies."""

import re
from pathlib import Path
from subprocess import PIPE

import pytest
from harness import USER, Cgroup, execute, guarded, program, spawn
from harness.jobs import read_line

WORKER_MEGABYTES = 20


def available_megabytes():
    return int(re.search(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())[1]) >> 10


def start_service(megabytes, **options):
    service = spawn(program("eat_memory"), 1, megabytes, stdin=PIPE, stdout=PIPE, **options)
    assert read_line(service.stdout) == "full"
    return service


def test_beside_a_large_service_the_job_dies_and_the_service_lives():
    # Either fits alone. If the job did not, the kernel's next choice would be this test run.
    share = available_megabytes() * 2 // 3
    service = start_service(share)
    act = [program("eat_memory"), share // WORKER_MEGABYTES, WORKER_MEGABYTES]

    job = guarded(*act, flags=["--profile", "strict"], user=USER)
    assert job.returncode in (1, 137) and service.poll() is None

    execute(*act, user=USER)
    assert service.wait(60) == 1


def test_the_job_can_lower_its_score_again():
    script = "cat /proc/self/oom_score_adj; echo 200 >/proc/self/oom_score_adj"
    job = guarded("sh", "-c", script, flags=["--profile=strict", "--user", USER.name]).expect(0)
    assert job.stdout == "1000\n"


@pytest.mark.smoke
@pytest.mark.both_backends
def test_memory_max_hits_the_job_alone_and_the_summary_says_so():
    caller = Cgroup()
    service = start_service(100, cgroup=caller)
    act = [program("eat_memory"), 5, 20]

    job = guarded(*act, flags=["--memory-max", "64M"], cgroup=caller, user=USER)
    assert job.returncode in (1, 137) and service.poll() is None
    assert "the memory limit of 64 MiB was hit" in job.stderr
    assert not list(Path("/sys/fs/cgroup").glob(f"**/liveguard-{job.name}-*"))

    assert guarded(*act, flags=["--memory-max", "1G"], cgroup=caller).expect(0).stderr == ""
    guarded(*act, flags=["--memory-max", "64M", "--audit"], cgroup=caller).expect(0)


def test_a_capped_job_keeps_the_callers_lower_limits():
    for cgroup in Cgroup.default_parent.path.parent, Cgroup.default_parent.path:
        (cgroup / "cgroup.subtree_control").write_text("+memory +pids")
    caller = Cgroup()
    (caller.path / "memory.max").write_text("200M")
    (caller.path / "pids.max").write_text("77")
    script = "cd /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup) && cat memory.max pids.max"
    job = guarded("sh", "-c", script, flags=["--memory-max", "1G"], cgroup=caller).expect(0)
    assert job.stdout.split() == [str(200 << 20), "77"]


def test_roots_job_is_moved_under_the_cpuset_controller():
    Path("/sys/fs/cgroup/cgroup.subtree_control").write_text("+cpuset")
    guarded("true", flags=["--memory-max", "1G"], cgroup=Cgroup()).expect(0)
