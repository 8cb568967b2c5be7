"""The source, built by the compilers of the guest itself."""

import pytest
from harness import ROOT, execute
from installed import assert_does_the_main_job

SECONDS = 3000


@pytest.mark.no_guard
@pytest.mark.time_limit(SECONDS + 300)
def test_the_source_builds_here(scratch):
    # An emulated compiler takes several times as long to optimize.
    execute("make", "--silent", "-C", ROOT, "install", "CFLAGS=-O0", f"BUILD={scratch}/build",
            f"PREFIX={scratch}/prefix", timeout=SECONDS).expect(0)
    assert_does_the_main_job(scratch / "prefix/bin/liveguard-bpf")
