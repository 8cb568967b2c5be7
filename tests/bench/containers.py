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

# A drift of the engine falls on both sides alike. With no job, no program is loaded.
ORDER = ["unguarded", "guarded", "guarded", "unguarded"] * 3
RUNS = 3
GIBIBYTE = 1 << 30
# Prints each run's elapsed time, and how long the CPU was busy until the engine had cleared up.
TIMER = f"""GOGC=off {PYTHON} -c '
import subprocess, time
def busy():
    time.sleep(1)
    return int(open("/proc/schedstat").read().partition("cpu0")[2].split()[6])
for _ in range({RUNS}):
    before, start = busy(), time.monotonic_ns()
    subprocess.run("docker run --rm box true".split(), check=True)
    print(time.monotonic_ns() - start, busy() - before)'"""


def peak_kibibytes(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def family(pid: int) -> list[int]:
    return [pid, *(each for child in children(pid) for each in family(child))]


def compare(what: str, unguarded: list[float], guarded: list[float]) -> None:
    for measure in (min, statistics.median):
        print(f"docker run --rm, {what}, {measure.__name__} of {len(guarded)}: "
              f"{measure(unguarded):.0f} unguarded, {measure(guarded):.0f} under strict: "
              f"{measure(guarded) / measure(unguarded) - 1:+.1%}")
    quartiles = ["{0:.0f} to {2:.0f}".format(*statistics.quantiles(each))
                 for each in (unguarded, guarded)]
    print("  the middle halves:", " and ".join(quartiles), flush=True)


def trivial_container(docker: engines.Engine) -> None:
    """A nanosecond is an instruction. While all sleep, the clock jumps to the next timer."""
    figures: dict[str, list[float]] = {side: [] for side in ORDER}
    docker.unguarded("docker run --rm box true").expect(0)
    for side in ORDER:
        block = [int(each) / 1e6 for each in getattr(docker, side)(TIMER).expect(0).stdout.split()]
        print(f"{side:>10}", *(f"{each:.0f}" for each in block), flush=True)
        figures[side] += block
    compare("elapsed ms", figures["unguarded"][0::2], figures["guarded"][0::2])
    compare("M instructions", figures["unguarded"][1::2], figures["guarded"][1::2])


def stream(endpoint: str) -> None:
    """Through the relay to a sink, which is much quicker than a real engine under emulation."""
    path, layer = machine.SCRATCH / "sink", machine.SCRATCH / "layer"
    sink = engines.Engine(path, {"DOCKER_HOST": f"unix://{path}"})
    layer.touch()
    os.truncate(layer, 2 * GIBIBYTE)
    with socket.create_server(str(sink.socket), family=socket.AF_UNIX) as listener:
        sink.socket.chmod(0o666)
        job = sink.shell()
        job.write(f"tar -c -b 128 -C {layer.parent} {layer.name} | curl -s -X POST -T - "
                  f'--unix-socket "${{DOCKER_HOST#unix://}}" http://docker/{endpoint}')
        with listener.accept()[0] as connection:
            buffer, received = bytearray(1 << 20), 0
            if connection.recv(1 << 16).startswith(b"GET /containers/json"):
                connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 17\r\n\r\n"
                                   b'[{"Image":"app"}]')
            while received < GIBIBYTE:
                received += connection.recv_into(buffer) or sys.exit("the stream broke off")
            peaks = [peak_kibibytes(pid) for pid in family(job.worker("lg-relay-engine"))]
    job.process.terminate()
    job.finish()
    path.unlink()
    print(f"1 GiB to /{endpoint}: {len(peaks)} processes peak at {sum(peaks):,} KiB in all")


machine.prepare()
os.chdir(machine.USER.home)
# A collection in the engine costs more than the guard does, and strikes at random.
with engines.docker(machine.SCRATCH / "docker", GOGC="off") as engine:
    trivial_container(engine)
stream("build")
# A container uses a tag, so tar reads along.
stream("images/load")
