"""An engine has the hooks that its guards need, and gains others when a later guard needs them."""

from pathlib import Path

import pytest
import sender
from harness import BINARY, BUILD, PINS, Cgroup, Decoy, attach, execute, liveguard, status
from harness.jobs import send as send_signal
from networks import Sink, enforce, ip, send

pytestmark = [pytest.mark.no_guard, pytest.mark.both_backends]

ON_DEMAND = {"lg_socket_connect", "lg_socket_recvmsg", "lg_sb_alloc_security"}


def attached():
    return {link.name.rpartition("_")[0] for link in PINS.glob("v1-*/links/*")}


def assert_only_one_guards_the_network(strict, default):
    assert attached() >= ON_DEMAND
    ip("link set lo up")
    with Sink("127.0.0.1:0") as sink:
        act = ("send", f"127.0.0.1:{sink.port}")
        assert send(strict.execute, act) == ["EPERM"] and sink.arrived() == b""
        assert send(default.execute, act) == ["sent"] and sink.arrived(10) == sender.DATA


@pytest.mark.smoke
def test_a_later_guard_adds_its_hooks():
    decoy, first = Decoy(), attach()
    assert "lg_task_kill" in attached() and not attached() & ON_DEMAND

    attach(*enforce("live-service")).detach().expect(0)
    assert attached() & ON_DEMAND == {"lg_socket_connect", "lg_socket_recvmsg"}
    assert_only_one_guards_the_network(attach("--profile", "strict"), first)
    assert send_signal(first, decoy.pid) == "refused" and decoy.alive()
    assert send_signal(Cgroup(), decoy.pid) == "sent"


def traced_strict_attach(*options):
    return execute("strace", "-f", "-o", "trace", "-e", "trace=bpf", *options,
                   BINARY, "attach", "--cgroup", Cgroup(), "--profile", "strict")


def call_that_adds_the_second_hook():
    """Its number among the bpf() calls of the process that loads."""
    attach()
    traced_strict_attach().expect(0)
    liveguard("detach", "--all").expect(0)
    calls = [line for line in Path("trace").read_text().splitlines() if " bpf(" in line]
    second = [index for index, call in enumerate(calls) if "BPF_RAW_TRACEPOINT_OPEN" in call][1]
    return sum(call.split()[0] == calls[second].split()[0] for call in calls[:second + 1])


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["signal=KILL", "error=ENOMEM"])
def test_hooks_that_were_added_by_half_make_no_guard_and_the_next_adds_the_rest(fault):
    injection = f"inject=bpf:{fault}:when={call_that_adds_the_second_hook()}"
    decoy, first = Decoy(), attach()

    traced_strict_attach("-e", injection).expect(1)

    assert attached() & ON_DEMAND not in (set(), ON_DEMAND)
    assert [guard["name"] for guard in status()["guards"]] == [first.name]
    assert send_signal(first, decoy.pid) == "refused" and decoy.alive()
    assert_only_one_guards_the_network(attach("--profile", "strict"), first)


def test_the_file_hooks_keep_their_headroom():
    assert "lg_file_open" in execute(BUILD / "tests/tools/headroom").expect(0).stdout
