"""What a download costs in a job. `make bench-web` runs it in `guest -i`."""

import os
import sys
from pathlib import Path
from subprocess import PIPE

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "guest"))

from harness import PYTHON, USER, execute, machine, spawn  # noqa: E402
from harness.jobs import Running  # noqa: E402
from harness.processes import process_status  # noqa: E402
from networks import THERE, other_machine  # noqa: E402
from web_mocks import host_names, server_tls  # noqa: E402

MEBIBYTES = 1024
SCHEMES = sys.argv[1:] or ["http", "https"]
SERVER = f"""\
import socket, ssl, sys
listener, piece = socket.create_server(("", int(sys.argv[1]))), bytes(1 << 20)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("certificate", "key")
print(flush=True)
while client := listener.accept()[0]:
    with tls.wrap_socket(client, server_side=True) if sys.argv[1] == "443" else client as stream:
        stream.recv(9999)
        stream.sendall(b"HTTP/1.1 200 OK\\r\\nContent-Length: {MEBIBYTES << 20}\\r\\n\\r\\n")
        for _ in range({MEBIBYTES}):
            stream.sendall(piece)
"""


def busy():
    """The instructions of all processes so far."""
    return int(Path("/proc/schedstat").read_text().partition("cpu0")[2].split()[6])


def cost(run, line):
    before = busy()
    run(line)
    return busy() - before


def unguarded(line):
    execute("sh", "-c", line, user=USER, timeout=3600).expect(0)


def guarded(line):
    job.write(f"{line}; echo $?")
    assert job.process.stdout.readline() == "0\n", job.stderr()


machine.prepare()
os.chdir(machine.SCRATCH)
server_tls(Path())
with other_machine() as there, host_names(f"{THERE} registry.test"):
    for port in "80", "443":
        spawn("nsenter", f"--net=/run/netns/{there}", PYTHON, "-c", SERVER, port,
              stdout=PIPE).stdout.readline()
    fetches = {scheme: f"curl -fsk -o /dev/null {scheme}://registry.test" for scheme in SCHEMES}
    unguarded("curl --version")
    plain = {scheme: cost(unguarded, line) for scheme, line in fetches.items()}
    job = Running("sh", flags=["--profile", "strict", "--allow-connect", "registry.test"],
                  user=USER)
    guarded("curl --version >/dev/null")
    for scheme, line in fetches.items():
        # With a method of its own, curl is no fetcher.
        added = [cost(guarded, each) / plain[scheme] - 1 for each in (line, f"{line} -X POST")]
        print(f"{MEBIBYTES} MiB over {scheme} take {plain[scheme] / 1e6:,.0f} M; a fetcher pays "
              f"{added[0]:.2%} more, and an allowed name {added[1]:.2%}", flush=True)
    print("the relay's peak:", process_status(job.worker("lg-relay-data"))["VmHWM"])
