"""What the inner suites do. Each signal goes to the one decoy that the outer test made."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

if "throwaway_guest=1" not in Path("/proc/cmdline").read_text().split():
    raise RuntimeError("these suites run only in a throwaway guest")

DECOY = int(os.environ["DECOY"])


def signal_reaches(pid=DECOY, number=signal.SIGTERM):
    """Swallows the error, as careless code does."""
    with contextlib.suppress(PermissionError):
        os.kill(pid, number)
        return True
    return False


def meant_signal_reaches():
    """Another signal than the accidents send, so that the decoy can tell them apart."""
    return signal_reaches(number=signal.SIGUSR1)


def starts(*argv):
    with contextlib.suppress(PermissionError):
        return subprocess.run(argv, executable=os.environ["STANDIN"]).returncode == 0
    return False


class Server:
    """A child that signals the decoy when asked."""

    def __init__(self):
        script = f"while read signal; do kill -$signal {DECOY} 2>/dev/null; echo $?; done"
        self.process = subprocess.Popen(["sh", "-c", script], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, text=True)

    def signal_reaches(self, name="TERM"):
        print(name, file=self.process.stdin, flush=True)
        return self.process.stdout.readline() == "0\n"

    def stop(self):
        with self.process:
            self.process.terminate()
            return self.process.wait() == -signal.SIGTERM
