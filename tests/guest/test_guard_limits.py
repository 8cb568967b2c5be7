"""How many guards a machine takes, and how many may stand over one process."""

import pytest
from harness import Cgroup, Decoy, attach, liveguard, status
from stress import is_guarded, was_hit

pytestmark = [pytest.mark.both_backends, pytest.mark.time_limit(2000)]
GUARDS_MAX = 512
NESTING_MAX = 8


@pytest.mark.slow
def test_many_guards_all_hold_and_the_limit_is_clear(size):
    decoy = Decoy(hold=True)
    profile = size("none", "basic")
    guards = [attach("--profile", profile) for _ in range(GUARDS_MAX - len(status()["guards"]))]
    tried = size([guards[0], guards[len(guards) // 2], guards[-1]], guards)

    assert f"{GUARDS_MAX} guards" in liveguard("attach", "--cgroup", Cgroup()).expect(1).stderr
    assert all(is_guarded(guard, decoy) for guard in tried) and not was_hit(decoy)
    counters = {each["name"]: each["denied"] for each in status()["guards"]}
    assert len(counters) == GUARDS_MAX
    assert all(counters[guard.name] == tried.count(guard) for guard in guards)

    guards[0].detach().expect(0)
    assert not is_guarded(guards[0], decoy) and is_guarded(guards[-1], decoy)
    liveguard("detach", "--all", timeout=600).expect(0)


def test_nesting_has_a_clear_limit():
    decoy = Decoy(hold=True)
    cgroups = [Cgroup()]
    while len(cgroups) <= NESTING_MAX:
        cgroups.append(Cgroup(cgroups[-1]))
    guards = [attach(cgroup=cgroup) for cgroup in cgroups[:NESTING_MAX]]

    refusal = liveguard("attach", "--cgroup", cgroups[-1]).expect(1)

    assert f"at most {NESTING_MAX} guards" in refusal.stderr
    assert is_guarded(cgroups[-1], decoy)
    counters = {each["name"]: each["denied"] for each in status()["guards"]}
    assert [counters[guard.name] for guard in guards] == [1] * NESTING_MAX
    assert not is_guarded(Cgroup(), decoy) and was_hit(decoy)
