"""The proof that precedes each guard leaves nothing behind."""

import re
from pathlib import Path

import pytest
from harness import BINARY, Cgroup, spawn, wait_for


@pytest.mark.smoke
@pytest.mark.both_backends
def test_an_interrupted_proof_harms_no_later_owner_of_its_pid():
    # strace holds the proof's process at its first act, while `attach` is killed.
    loader = Cgroup()
    tracer = loader.spawn("strace", "-f", "-o", "trace", "-e", "trace=kill", "-e",
                          "inject=kill:delay_enter=600s", BINARY, "attach", "--cgroup", Cgroup())

    def held():
        return Path("trace").exists() and re.search(r"(\d+) .*SIGURG", Path("trace").read_text())

    wait_for(held, "the proof")
    prover = int(held()[1])
    (loader.path / "cgroup.kill").write_text("1")
    tracer.wait()
    wait_for(lambda: not Path(f"/proc/{prover}").exists(), "its end")

    Path("/proc/sys/kernel/ns_last_pid").write_text(str(prover - 1))
    heir = spawn("sh", "-ec", f"{BINARY} status >/dev/null; echo fine >file; cat file >copy")
    assert (heir.pid, heir.wait(), Path("copy").read_text()) == (prover, 0, "fine\n")
