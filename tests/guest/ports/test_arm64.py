"""What only arm64 has: tags in pointers, large pages, and kernels that cannot attach."""

import json
import mmap
import shutil
from pathlib import Path

import pytest
from harness import PINS, attach, execute, liveguard, program


def assert_only_the_needle_is_refused(launch, hay):
    Path("policy.yaml").write_text('commands: [{id: needle, program: tool, args: "*needle"}]\n')
    guard = attach("--policy", Path("policy.yaml").absolute())
    tool = Path(shutil.copy(program("standin"), "tool")).absolute()

    assert guard.execute(*launch(tool), hay).stdout == "ran\n"
    assert guard.execute(*launch(tool), f"{hay}needle").stdout == "refused\n"
    assert [event["rule"] for event in guard.events()] == ["needle"]
    assert execute(*launch(tool), f"{hay}needle").stdout == "ran\n"


def test_a_tagged_pointer_is_read_like_any_other():
    assert_only_the_needle_is_refused(lambda tool: [program("exec_tagged"), tool], "hay")


def test_an_argument_that_only_large_pages_admit_is_judged_whole():
    assert mmap.PAGESIZE == 16384
    assert_only_the_needle_is_refused(lambda tool: [program("exec_via"), "execve", tool, "tool"],
                                      "x" * (31 * mmap.PAGESIZE))


@pytest.mark.no_guard
def test_a_kernel_that_cannot_attach_is_named_as_the_cause():
    [failure] = [check for check in json.loads(liveguard("doctor", "--json").expect(1).stdout)[
        "checks"] if not check["ok"]]
    job = liveguard("run", "--", "touch", "started").expect(125)

    for message in failure["detail"], job.stderr:
        assert "Linux 6.4 or later" in message
        assert "CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS" in message
    assert not Path("started").exists()
    assert not list(PINS.glob("*/links/*"))
