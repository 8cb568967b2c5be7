import os
import select
import tempfile
from pathlib import Path
from subprocess import PIPE

from .machine import SCRATCH, program
from .processes import process_status, spawn
from .waiting import wait_for


class Decoy:
    """A process for tests to aim at, in a session of its own. Takes the options of spawn().

    With hold=True it survives every signal that can be blocked, and received() lists them.
    """

    started = []  # a decoy ends when its input closes, so each is kept until its sandbox ends

    def __init__(self, name="decoy", hold=False, **options):
        folder = Path(tempfile.mkdtemp(dir=SCRATCH))
        folder.chmod(0o755)
        (folder / name).symlink_to(program("harness_decoy"))
        options.setdefault("start_new_session", "process_group" not in options)
        self.process = spawn(folder / name, *["--hold"] * hold, stdin=PIPE, stdout=PIPE, **options)
        self.pid = self.process.pid
        Decoy.started.append(self)
        assert self.alive(), f"decoy {name} did not start"

    def state(self):
        """"running", "stopped" or "dead", once every signal sent so far has taken effect."""
        answers = self.process.stdout.fileno()
        while self.answered(0):
            if not os.read(answers, 4096):
                return "dead"
        try:
            os.write(self.process.stdin.fileno(), b"?")
        except BrokenPipeError:
            return "dead"
        wait_for(lambda: self.answered(0.1) or self.is_stopped(), f"decoy {self.pid} to answer")
        if not self.answered(0):
            return "stopped"
        return "running" if os.read(answers, 4096) else "dead"

    def alive(self):
        """Whether it still runs: neither dead nor stopped."""
        return self.state() == "running"

    def received(self):
        """The numbers of the signals that a decoy with hold=True has been sent."""
        fields = process_status(self.pid)
        pending = int(fields["SigPnd"], 16) | int(fields["ShdPnd"], 16)
        return {number for number in range(1, 65) if pending >> (number - 1) & 1}

    def answered(self, timeout):
        return select.select([self.process.stdout], [], [], timeout)[0]

    def is_stopped(self):
        return process_status(self.pid).get("State", "").startswith("T")

    def close(self):
        with self.process:
            self.process.kill()
