"""A `run` that is still under way, and signals from inside a job."""

import os
import select
import signal
from pathlib import Path
from subprocess import PIPE

from .guards import events, unique_name, with_profile
from .machine import BINARY, program
from .processes import Result, process_status, scratch_file, spawn


def signal_command(pid, number=signal.SIGTERM, how="kill", times=1, sender="signal_via"):
    """A command that sends a signal, prints "sent" or "refused", and exits 0."""
    return [str(word) for word in (program(sender), how, pid, int(number), times)]


def send(place, *arguments, user=None, **options):
    """What signal_command() prints in a guard or a cgroup."""
    return place.execute(*signal_command(*arguments, **options), user=user).expect(0).stdout.strip()


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def read_line(stream):
    """Unlike readline(), it gives up, and takes no more than the line."""
    line = b""
    while not line.endswith(b"\n"):
        assert select.select([stream], [], [], 60)[0], f"no line in 60 s after {line!r}"
        if not (byte := os.read(stream.fileno(), 1)):
            break
        line += byte
    return line.decode().removesuffix("\n")


class Running:
    """`liveguard-bpf run FLAGS -- ARGV`, in a session of its own. Takes the options of spawn()."""

    def __init__(self, *argv, flags=(), **options):
        self.name = unique_name()
        self.errors = scratch_file()
        flags = with_profile(flags, options.get("cwd"))
        self.process = spawn(BINARY, "run", "--name", self.name, *flags, "--", *argv, stdin=PIPE,
                             stdout=PIPE, stderr=self.errors, start_new_session=True, **options)
        self.pid = self.process.pid

    def read(self):
        return read_line(self.process.stdout)

    def write(self, line):
        print(line, file=self.process.stdin, flush=True)

    def stderr(self):
        return os.pread(self.errors.fileno(), 1 << 20, 0).decode()

    def events(self):
        return events(self.name)

    def child_named(self, name):
        return next((pid for pid in children(self.pid) if process_status(pid).get("Name") == name),
                    None)

    def worker(self, name):
        workers = children(self.child_named("liveguard-relay"))
        return next((pid for pid in workers if process_status(pid).get("Name") == name), None)

    def finish(self):
        """Closes the job's input, and waits for `run` to end."""
        output = self.process.communicate(timeout=60)[0]
        return Result(self.process.args, self.process.returncode, output, self.stderr())


class Shell(Running):
    """A job that has started, and does as it is told."""

    def __init__(self, **options):
        super().__init__("sh", **options)
        self.shell_pid = int(self.ask("echo $$"))

    def ask(self, command):
        self.write(command)
        return self.read()

    def send(self, *arguments, **options):
        return self.ask(" ".join(signal_command(*arguments, **options)))
