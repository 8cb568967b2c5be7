"""The container rule against Podman's API service, and on a machine without an engine."""

from pathlib import Path

import engines
import pytest
from engines import PODMAN_CLIENT, STRICT, acts, leftovers
from harness import USER, Cgroup, execute, guarded, liveguard
from mock_runner import make_checkout


@pytest.fixture(scope="module")
def service(module_scratch):
    with engines.podman(module_scratch / "podman") as engine:
        yield engine


@pytest.fixture
def podman(service):
    yield service
    service.clear()


def test_without_an_engine_there_is_no_relay_and_no_message():
    job = guarded("sh", "-c", 'echo "[$DOCKER_HOST]"; ps -eo comm=', flags=STRICT,
                  user=USER).expect(0)
    assert job.stdout.startswith("[]") and "engine" not in job.stdout and job.stderr == ""
    attached = liveguard("attach", "--cgroup", Cgroup(), "--engine", "auto", *STRICT).expect(0)
    assert attached.stdout == "" and "container" not in attached.stderr


@pytest.mark.parametrize("client", ["podman", pytest.param("docker", marks=pytest.mark.slow)])
def test_accidents_are_refused(podman, client):
    podman.run("live")
    podman.ask("POST", "/volumes/create", {"Name": "data"})
    accidents = {
        "exec live true": "exec container live",
        "create --name a --network none -v data:/d box true": "mount volume data",
        "create --name b --network none -v /etc:/d box true": "mount path /etc",
        "kill live": "kill container live",
        "container prune -f": "prune container live",
        "volume rm data": "remove volume data",
    }
    before = podman.state()
    job = podman.guarded("\n".join([PODMAN_CLIENT, *(f"! {client} {each}" for each in accidents),
                                    f"! {client} rmi -f box"])).expect(122)
    assert acts(job.events) == [*accidents.values(), "remove image box:latest"]
    assert job.stderr.count("by rule container") == len(accidents) + 1
    assert podman.state() == before
    podman.unguarded("\n".join(f"{client} {each}" for each in accidents)).expect(0)
    assert podman.volumes() == set()


@pytest.mark.parametrize("client", ["podman", pytest.param("docker", marks=pytest.mark.slow)])
@pytest.mark.slow
def test_own_containers_work_are_held_and_are_removed(podman, client):
    tree = make_checkout("tree")
    job = podman.guarded(f"""{PODMAN_CLIENT}
        echo typed | {client} run -i --name own --network none -v $PWD:/w -v cache:/c box \\
            sh -ec 'cat >/w/output; ! rm /w/.git/HEAD'""", cwd=tree).expect(122)
    assert Path(tree / "output").read_text() == "typed\n" and (tree / ".git/HEAD").exists()
    assert (job.events[0]["rule"], job.events[0]["scope"]) == ("checkout", "container own")
    assert leftovers(job.events) == {("killed", "container", "own"), ("killed", "volume", "cache")}
    assert podman.state()[:2] == ({}, set())
    podman.unguarded(f"TMPDIR=$(mktemp -d); {PODMAN_CLIENT}; "
                     f"{client} run --network none -v {tree}:/w box rm /w/.git/HEAD").expect(0)
    assert not (tree / ".git/HEAD").exists()


@pytest.mark.slow
def test_a_read_only_mount_does_not_chown_its_source(podman):
    source = USER.home / "chowned"
    execute("mkdir", source, user=USER).expect(0)
    run = "podman run --rm --network none --user 7"
    mounts = [f"--mount type=bind,src={source},dst=/d,ro=true,U=true", f"-v {source}:/d:O,U",
              f"-v {source}:/d:ro,U"]
    job = podman.guarded("\n".join([PODMAN_CLIENT, *(f"! {run} {each} box true" for each in mounts),
                                    f"{run} -v {source}:/d:ro box true"])).expect(122)
    assert acts(job.events) == [f"mount path {source}"] * 3 and source.stat().st_uid == USER.uid
    podman.unguarded(f"TMPDIR=$(mktemp -d); {PODMAN_CLIENT}; {run} {mounts[-1]} box true").expect(0)
    assert source.stat().st_uid == 7
    source.rmdir()


@pytest.mark.slow
def test_a_container_that_cannot_be_held_is_said_to_be_so(podman):
    tree = make_checkout("tree")
    job = podman.guarded(f"""{PODMAN_CLIENT}
        podman run --rm --name held --network none box true
        podman run --rm --name loose --cgroups disabled --network none box true
        ! podman volume create -o type=bind -o device=/etc""", cwd=tree).expect(122)
    assert acts(job.events) == ["unguarded start container loose", "mount path /etc"]
    assert "audited unguarded start of container loose" in job.stderr
    assert "no rule holds inside it" in job.stderr and "1 denied and 1 audited" in job.stderr


@pytest.mark.slow
@pytest.mark.parametrize("client", ["podman", "docker"])
def test_pulling(podman, client):
    podman.pull_beside_a_user(client, PODMAN_CLIENT)


@pytest.mark.slow
def test_loading(podman):
    podman.load_beside_a_user("podman", ["zstd -1"], PODMAN_CLIENT)


@pytest.mark.slow
@pytest.mark.time_limit(900)
def test_a_day_with_podmans_own_client(podman):
    podman.run("live", start=False)
    before = podman.state()
    Path("Containerfile").write_text("FROM box\nCOPY Containerfile /\n")
    job = podman.guarded(f"""{PODMAN_CLIENT}
        podman build -q -t built .; podman tag built more; podman untag more more
        podman network create net; podman volume create data
        podman run -d --name own --network none -v data:/d built sh -c '{engines.IDLE[-1]}'
        podman cp Containerfile own:/d; echo typed | podman exec -i own cat
        podman pause own; podman unpause own; podman restart own; podman rename own mine
        podman stop mine; podman commit -q mine kept; podman rm mine; podman rm --ignore mine
        podman run --rm --network none kept true
        podman rmi kept built; podman volume rm data; podman network rm net
        """, timeout=800).expect(0)
    assert "typed" in job.stdout and "level=error" not in job.stderr
    assert job.events == [] and podman.state() == before
