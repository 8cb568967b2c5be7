"""An engine has the hooks that its guards need, and gains others when a later guard needs them."""

import pytest
import sender
from harness import BUILD, PINS, Cgroup, Decoy, attach, execute, guard_names, liveguard
from harness.jobs import send as send_signal
from networks import Sink, enforce, ip, send

pytestmark = [pytest.mark.no_guard, pytest.mark.both_backends]

ON_DEMAND = {"lg_socket_connect", "lg_connect4", "lg_sb_alloc_security"}


def attached():
    return {link.name.rpartition("_")[0] for link in PINS.glob("v2-*/links/*")}


def assert_only_one_guards_the_network(strict, default):
    assert attached() >= ON_DEMAND
    ip("link set lo up")
    with Sink("127.0.0.1:0") as sink:
        act = ("send", f"127.0.0.1:{sink.port}")
        assert send(strict.execute, act) == ["EPERM"] and sink.arrived() == b""
        assert send(default.execute, act) == ["sent"] and sink.arrived(10) == sender.DATA
        assert send(execute, act) == ["sent"] and sink.arrived(10) == sender.DATA


@pytest.mark.smoke
def test_a_later_guard_adds_its_hooks():
    decoy, first = Decoy(), attach()
    assert "lg_task_kill" in attached() and not attached() & ON_DEMAND

    attach(*enforce("live-service")).detach().expect(0)
    assert attached() & ON_DEMAND == {"lg_socket_connect", "lg_connect4"}
    assert_only_one_guards_the_network(attach("--profile", "strict"), first)
    assert send_signal(first, decoy.pid) == "refused" and decoy.alive()
    assert send_signal(Cgroup(), decoy.pid) == "sent"


def test_hooks_that_were_added_by_half_make_no_guard_and_the_next_adds_the_rest():
    decoy, first = Decoy(), attach()
    obstacle = next(PINS.glob("v2-*/links")) / "lg_connect4_0"
    obstacle.symlink_to("nowhere")

    refusal = liveguard("attach", "--cgroup", Cgroup(), "--profile", "strict").expect(1)
    obstacle.unlink()

    assert "cannot enforce" in refusal.stderr and attached() & ON_DEMAND
    assert guard_names() == [first.name]
    assert send_signal(first, decoy.pid) == "refused" and decoy.alive()
    assert send_signal(Cgroup(), decoy.pid) == "sent" and not decoy.alive()
    assert_only_one_guards_the_network(attach("--profile", "strict"), first)


def test_the_hooks_keep_their_headroom():
    assert "lg_file_open" in execute(BUILD / "tests/tools/headroom").expect(0).stdout
