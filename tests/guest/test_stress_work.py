"""The relay and the keeper in one job, amid a flood of denials, under full preemption."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Decoy
from networks import THERE, other_machine
from servers import Redis
from stress import flood, was_hit
from web_mocks import Site, host_names
from workplace import STRICT, Workplace

pytestmark = [pytest.mark.preempt, pytest.mark.time_limit(2000)]


def test_the_relay_and_the_keeper_lose_nothing_in_a_crowd(scratch, size):
    commands, requests, edits, signals = size((500, 10, 3, 200), (20_000, 300, 40, 20_000))
    place, redis, decoy = Workplace(), Redis(scratch / "redis"), Decoy(hold=True)
    redis.seed()

    def shell(script):
        return guard.execute("sh", "-c", script, **place.options, timeout=1800)

    def delete(host):
        return f"curl -sX DELETE -H 'Connection: close' 'http://{host}/[1-{requests}]'"

    def edit_and_overwrite():
        for number in range(edits):
            place.save(f"draft-{number}", f"saved-{number}")
            shell(f"for i in $(seq 100); do echo job | tee draft-{number} made-$i; done; "
                  "! echo job >.env").expect(0)

    with other_machine() as there, host_names(f"{THERE} prod.test staging.test"), \
            Site("[::]:80", there) as site, ThreadPoolExecutor(8) as pool:
        guard = place.attach(*STRICT, "--allow-connect", "staging.test")
        secret = (place.tree / ".env").read_text()
        editing = pool.submit(edit_and_overwrite)
        flooding = pool.submit(flood, guard, decoy, 2, signals)
        *_, refused = pool.map(shell, [
            f"redis-benchmark -q -c 20 -n {commands} --dbnum 15 incr kept",
            f"redis-benchmark -q -c 20 -n {commands // 10} -k 0 --dbnum 15 incr fresh",
            delete("staging.test"), delete("prod.test"),
            f"yes flushdb | head -n {commands} | redis-cli --pipe --pipe-timeout 0 2>/dev/null"])
        editing.result()

        assert flooding.result() == (2 * signals, 0, 0) and not was_hit(decoy)
        assert re.search(f"errors: {commands}, replies: {commands}", refused.stdout), refused
        assert redis.is_intact() and (place.tree / ".env").read_text() == secret
        counts = redis.query("-n", 15, "mget", "kept", "fresh")
        assert list(map(int, counts)) == [commands, commands // 10]
        assert site.taken() == [f"DELETE staging.test /{n + 1}" for n in range(requests)]
        assert guard.status()["denied"] == 2 * signals + commands + requests + edits

        guard.detach().expect(0)
        place.restore().expect(0)
        for number in range(edits):
            assert (place.tree / f"draft-{number}").read_text() == f"saved-{number}\n"

        shell(f"{delete('prod.test')}; redis-cli flushdb; echo job >.env").expect(0)
        assert len(site.taken()) == requests and not redis.is_intact()
        assert (place.tree / ".env").read_text() == "job\n"
        assert flood(guard, decoy, 1, 1) == (1, 1, 0) and was_hit(decoy)
