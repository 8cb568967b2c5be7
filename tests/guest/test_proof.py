"""The proof that precedes each guard leaves nothing behind."""

import signal
from pathlib import Path

import pytest
from harness import BINARY, Cgroup, execute, is_running, spawn, wait_for
from harness.jobs import children


@pytest.mark.smoke
@pytest.mark.both_backends
def test_an_interrupted_proof_harms_no_later_owner_of_its_pid():
    # strace holds the proof's process at its first act, while `attach` is killed.
    tracer = spawn("strace", "-f", "-o", "trace", "-e", "trace=kill", "-e",
                   "inject=kill:delay_enter=600s", BINARY, "attach", "--cgroup", Cgroup())
    wait_for(lambda: Path("trace").exists() and "SIGURG" in Path("trace").read_text(), "the proof")
    [loader] = children(tracer.pid)
    [prover] = children(loader)
    execute("kill", "-KILL", loader, prover).expect(0)
    tracer.send_signal(signal.SIGKILL)
    tracer.wait()
    wait_for(lambda: not is_running(loader) and not Path(f"/proc/{prover}").exists(), "its end")

    Path("/proc/sys/kernel/ns_last_pid").write_text(str(prover - 1))
    heir = spawn("sh", "-ec", f"{BINARY} status >/dev/null; echo fine >file; cat file >copy")
    assert (heir.pid, heir.wait(), Path("copy").read_text()) == (prover, 0, "fine\n")
