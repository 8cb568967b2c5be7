"""Starting commands, in a cgroup or as the test user."""

import os
import select
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .machine import SCRATCH, program


@dataclass(repr=False)
class Result:
    argv: list
    returncode: int
    stdout: str
    stderr: str

    def expect(self, returncode=0):
        __tracebackhide__ = True
        if self.returncode != returncode:
            raise AssertionError(f"expected status {returncode} from {self!r}")
        return self

    def __repr__(self):
        return (f"{shlex.join(self.argv)[:500]}\nstatus: {self.returncode}\n"
                f"stdout: {self.stdout[-4000:]}\nstderr: {self.stderr[-4000:]}")


def as_words(argv):
    return [str(word) if isinstance(word, int) else os.fsdecode(word) for word in argv]


def spawn(*argv, cgroup=None, user=None, env=None, **popen):
    """Starts a command. `env` adds to the environment, and a value of None removes from it."""
    words = as_words(argv)
    if cgroup or user:
        ids = [user.uid, user.second_group] if user else ["", ""]
        words[:0] = as_words([program("harness_launch"), cgroup or "", *ids])
    login = {"HOME": user.home, "USER": user.name, "LOGNAME": user.name} if user else {}
    # A job that a test starts is not that test, though its events would be named after it.
    variables = {**os.environ, "PYTEST_CURRENT_TEST": None, **login, **(env or {})}
    variables = {name: str(value) for name, value in variables.items() if value is not None}
    defaults = {"stdin": subprocess.DEVNULL, "encoding": "utf-8", "errors": "surrogateescape"}
    return subprocess.Popen(words, env=variables, **{**defaults, **popen})


def scratch_file():
    file = tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogateescape", newline="",
                                  dir=SCRATCH)
    os.fchmod(file.fileno(), 0o666)  # so that any user's command can open /dev/stderr
    return file


def execute(*argv, input="", timeout=120, **options):
    """Runs a command to its end, in a session of its own. Takes the options of spawn()."""
    __tracebackhide__ = True
    # Files, not pipes: a process that the command leaves behind would hold a pipe open.
    with scratch_file() as stdin, scratch_file() as stdout, scratch_file() as stderr:
        stdin.write(input)
        stdin.seek(0)
        defaults = {"stdin": stdin, "stdout": stdout, "stderr": stderr, "start_new_session": True}
        process = spawn(*argv, **{**defaults, **options})
        stuck_at = None if ends_within(process, timeout) else kernel_stack(process.pid)
        process.kill()
        process.wait()
        stdout.seek(0)
        stderr.seek(0)
        result = Result(as_words(argv), process.returncode, stdout.read(), stderr.read())
    if stuck_at is not None:
        raise AssertionError(f"no end in {timeout} s to {result!r}\nkernel stack:\n{stuck_at}")
    return result


def ends_within(process, timeout):
    pidfd = os.pidfd_open(process.pid)
    try:
        return bool(select.select([pidfd], [], [], timeout)[0])
    finally:
        os.close(pidfd)


def kernel_stack(pid):
    return Path(f"/proc/{pid}/stack").read_text()


def process_status(pid):
    """The fields of /proc/PID/status; none once the process is gone."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
    except (FileNotFoundError, ProcessLookupError):
        return {}
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def is_running(pid):
    """Whether the process exists and is no zombie."""
    return process_status(pid).get("State", "X")[0] not in "XZ"
