"""What the tests of the npm and Go packages share: a suite's surroundings, and the message."""

import os
import socket
from pathlib import Path

from harness import USER, Decoy, attach, execute

SUITES = Path(__file__).parent / "data/runners"
TOKEN = "value-of-a-variable"
SIDE_BY_SIDE = "while tests ran side by side, so the culprit cannot be known"
LEFT_RUNNING = "in what an earlier test left running"


class Run:
    """Runs a suite without root, beside a decoy, a protected folder and a server."""

    def __init__(self, *argv, guarded=True, cwd=None):
        self.protected = Path("protected").absolute()
        self.protected.mkdir(exist_ok=True)
        self.protected.chmod(0o777)
        self.decoy = Decoy(hold=True, user=USER)
        Path("policy.yaml").write_text("enforce: live-service\nprotect: {paths: protected}\n")
        guard = attach("--policy", "policy.yaml", cwd=".") if guarded else None
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.port = server.getsockname()[1]
            self.result = (guard.execute if guard else execute)(
                *argv, user=USER, cwd=cwd, timeout=880,
                env={"DECOY": self.decoy.pid, "PROTECTED": self.protected, "TOKEN": TOKEN,
                     "PORT": self.port})
        self.output = self.result.stdout + self.result.stderr
        self.events = guard.events() if guard else []
        cgroup = Path(f"/proc/{self.decoy.pid}/cgroup").read_text().strip().split("/")[-1]
        self.target = f"signal TERM to {self.decoy.pid} (decoy, {cgroup})"
        self.server = f"send to 127.0.0.1:{self.port} ({os.getpid()} python"

    def labels(self, action):
        return {event.get("scope") for event in self.events if event["action"] == action}

    def blame(self, waiver):
        """The lines of pytest's message, with the runner's own way to waive."""
        return ["liveguard: 1 call was denied by rule signal-outside", f"Denied: {self.target}",
                "The call was made by this test, a fixture, or something that they started. "
                "`sudo liveguard-bpf tail` shows who.",
                f"Mock it, or, if it is meant, call {waiver}"]

    def stray(self, when):
        return f"{when}: 1 call was denied by rule signal-outside: {self.target}"
