"""What the relay for containers costs. `make bench-containers` runs it in `guest -i`."""

import os
import re
import socket
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "guest"))

import engines  # noqa: E402
from harness import PYTHON, machine  # noqa: E402
from harness.jobs import children  # noqa: E402

ROUNDS = 5
GIBIBYTE = 1 << 30
TIMER = f"""{PYTHON} -c '
import subprocess, time
for _ in range({ROUNDS}):
    start = time.monotonic_ns()
    subprocess.run("docker run --rm box true".split(), check=True)
    print(time.monotonic_ns() - start)'"""


def median(result):
    return statistics.median(map(int, result.expect(0).stdout.split()))


def peak_kibibytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def trivial_container(docker):
    """The clock counts the whole machine's instructions, and skips ahead while all sleep."""
    before, guarded, after = (median(run(TIMER))
                              for run in (docker.unguarded, docker.guarded, docker.unguarded))
    base = (before + after) / 2
    print(f"docker run --rm: {before:,} and {after:,} ns unguarded, {guarded:,} ns under strict: "
          f"{guarded / base - 1:+.1%}", flush=True)


def stream():
    """Through the relay to a sink, which is much quicker than a real engine under emulation."""
    path = machine.SCRATCH / "sink"
    sink = engines.Engine(path, {"DOCKER_HOST": f"unix://{path}"})
    with socket.create_server(str(sink.socket), family=socket.AF_UNIX) as listener:
        sink.socket.chmod(0o666)
        job = sink.shell()
        job.write(f"head -c {GIBIBYTE} /dev/zero | curl -s -X POST -T - "
                  '--unix-socket "${DOCKER_HOST#unix://}" http://docker/images/load')
        with listener.accept()[0] as connection:
            buffer, received = bytearray(1 << 20), 0
            while received < GIBIBYTE:
                received += connection.recv_into(buffer) or sys.exit("the stream broke off")
            relay = job.child_named("liveguard-relay")
            peaks = [peak_kibibytes(pid) for pid in [relay, *children(relay)]]
    job.finish()
    print(f"1 GiB through the relay: its {len(peaks)} processes peak at {sum(peaks):,} KiB in all")


machine.prepare()
os.chdir(machine.USER.home)
with engines.docker(machine.SCRATCH / "docker") as engine:
    trivial_container(engine)
stream()
