"""The container rule, against a real Docker engine."""

import json
import os
import signal
from pathlib import Path

import engines
import pytest
from engines import BUILDX, COMPOSE, STRICT, acts, leftovers
from harness import (BINARY, NODE_MODULES, PYTHON, USER, Cgroup, Decoy, events, execute,
                     guard_names, is_running, liveguard, program, wait_for)
from harness.jobs import children
from harness.machine import REDIRECTS
from harness.processes import process_status
from mock_runner import ActionRun, Puppet, make_checkout

slow = pytest.mark.slow
RUN = "docker run --network none"
IDLE = "box sh -c 'trap exit TERM; sleep 3000 & wait'"
SERVER = "box sh -c 'echo own >/index.html; exec httpd -f -p 80'"
FETCH = "curl -fsS --retry 200 --retry-delay 1 --retry-all-errors"


@pytest.fixture(scope="module")
def daemon(module_scratch):
    with engines.docker(module_scratch / "docker") as engine:
        yield engine


@pytest.fixture
def docker(daemon):
    yield daemon
    daemon.clear()


@pytest.fixture
def precious(scratch):
    """A folder outside the job's ground."""
    folder = USER.home / scratch.name
    folder.mkdir()
    return folder


def test_a_live_container_cannot_be_changed(docker):
    live = docker.run("live")
    Path("file").touch()
    docker.try_accidents([
        ("docker pause live", "pause container live"),
        (f"docker unpause {live}", "unpause container live"),
        (f"docker exec {live[:5]} true", "exec container live"),
        ("docker cp file live:/", "copy container live"),
        ("docker update --cpu-shares 9 live", "update container live"),
        ("docker kill -s CONT live", "kill container live"),
        ("docker stop live", "stop container live"),
        ("docker rename live other", "rename container live"),
        (f"docker rm -f {live[:12]}", "remove container live"),
    ])


def test_volumes_networks_and_paths_of_others_are_kept(docker, precious):
    docker.run("live", start=False)
    for name in ("data", "spare"):
        docker.ask("POST", "/volumes/create", {"Name": name})
        docker.ask("POST", "/networks/create", {"Name": name})
    Path("link").symlink_to(precious)
    docker.try_accidents([
        ("docker volume create data; docker create -v data:/d box true", "mount volume data"),
        ("docker create --mount src=data,dst=/d box true", "mount volume data"),
        ("docker create --volumes-from live box true", "mount container live"),
        (f"docker create -v {precious}:/d box true", f"mount path {precious}"),
        (f"docker create -v {precious}:/d:ro,Z box true", f"mount path {precious}"),
        ("docker create -v $PWD/link/new:/d box true", f"mount path {precious}/new"),
        ("docker create --mount type=bind,src=/etc,dst=/d box true", "mount path /etc"),
        (f"docker volume create -o type=none -o o=bind -o device={precious}",
         f"mount path {precious}"),
        ("docker create --mount dst=/d,volume-opt=type=none,volume-opt=o=bind,"
         f"volume-opt=device={precious} box true", f"mount path {precious}"),
        ("docker volume create -o type=ext4 -o device=/dev/sdz", "mount path /dev/sdz"),
        ("docker volume rm spare", "remove volume spare"),
        ("docker network rm spare", "remove network spare"),
        ("docker container prune -f", "prune container live"),
    ])


@slow
def test_prunes_and_tags(docker):
    docker.import_image("app", {"marker": __file__})
    docker.ask("POST", "/images/app/tag?repo=app&tag=v1")
    docker.run("live", image="app:v1")
    docker.ask("POST", "/volumes/create", {"Name": "data"})
    docker.ask("POST", "/networks/create", {"Name": "net"})
    Path("Dockerfile").write_text("FROM box\nLABEL a=b\n")
    docker.try_accidents([
        ("docker volume prune -f", "prune volume data"),
        ("docker network prune -f", "prune network net"),
        ("docker rmi -f app:v1", "remove image app:v1"),
        ("docker tag box docker.io/library/app:v1", "retag image app:v1"),
        ("docker build -t app:v1 .", "retag image app:v1"),
        ("docker commit live copy", "commit container live"),
        ("docker restart live", "restart container live"),
        ("docker create box true; docker image prune -af", "prune image app:v1"),
    ])


@slow
@pytest.mark.smoke
def test_a_client_that_ignores_the_variable_is_judged_or_shut_out(docker):
    docker.run("live", start=False)
    job = docker.shell()
    for client in ("sudo docker", "env -i docker", "docker -H unix:///run/docker.sock"):
        code, output = job.do(f"{client} create --name own box true && {client} rm own")
        assert (code == 0) == REDIRECTS, output
        code, output = job.do(f"{client} rm live")
        assert code and ("daemon: liveguard: denied remove" in output) == REDIRECTS, output
    job.finish().expect(122)
    assert docker.containers() == {"live": "created"}
    docker.unguarded("sudo docker rm live").expect(0)
    assert docker.containers() == {}


@slow
def test_a_prune_of_the_jobs_own_label_passes(docker):
    docker.run("live", start=False)
    docker.ask("POST", "/volumes/create", {"Name": "data", "Labels": {"suite": "other"}})
    docker.ask("POST", "/networks/create", {"Name": "net"})
    before = docker.state()
    job = docker.guarded("""
        export DOCKER_API_VERSION=1.30
        docker create --label suite=own box true
        docker volume create --label suite=own; docker network create --label suite=own own
        for filter in label=suite label!=suite=other; do
            ! docker volume prune -f --filter $filter
        done
        docker system prune -f --filter label=suite=own
        docker volume prune -f --filter label=suite=own""").expect(122)
    assert acts(job.events) == ["prune volume data"] * 2 and not leftovers(job.events)
    assert docker.state() == before


def test_the_engines_own_socket_is_closed(docker):
    docker.run("live", start=False)
    # No kernel leads this path to the relay.
    Path("link").symlink_to("/var/run/docker.sock")
    remove = "curl -fsS --unix-socket link -X DELETE http://x/containers/live"
    job = docker.guarded(f"! {remove}; ! sudo docker rm live").expect(122)
    assert set(job.rules) == {"container"} and "--preserve-env=DOCKER_HOST" in job.stderr
    assert docker.containers() == {"live": "created"}
    docker.guarded(remove, flags=["--allow", "container"]).expect(0)
    assert docker.containers() == {}


@slow
def test_the_engine_is_the_one_that_the_client_would_use(docker):
    show = 'echo "$DOCKER_HOST"'
    config = {"DOCKER_CONFIG": Path("config").absolute()}
    execute("docker", "context", "create", "far", "--docker", "host=tcp://127.0.0.1:9",
            user=USER, env=docker.env | config).expect(0)
    far = docker.guarded(show, env=config | {"DOCKER_CONTEXT": "far"}).expect(0)
    assert far.stdout == "\n" and "containers are not judged" in far.stderr
    assert docker.guarded(show, env=config).stdout.startswith("unix:///var/tmp/liveguard-")
    Path("policy.yaml").write_text("deputy: {sockets: [/var/run/docker.sock]}\n")
    assert docker.guarded(show, flags=["--policy", "policy.yaml"]).expect(0).stdout == "\n"


def test_a_denial_names_the_client_its_scope_and_the_way_out(docker):
    for name in ("live", "shared-1", "waived", "audited"):
        docker.run(name, start=False)
    Path("policy.yaml").write_text("containers: {allow: [shared-*]}\n")
    job = docker.guarded(f"""
        ! {BINARY} scope --label test_teardown -- docker rm live
        docker rm shared-1
        {BINARY} scope --allow container -- docker rm waived
        """, flags=["--policy", "policy.yaml"]).expect(122)
    denied, waived = job.events
    assert (denied["action"], denied["scope"], waived["action"]) == (
        "denied", "test_teardown", "waived")
    assert denied["actor"]["argv"] == ["docker", "rm", "live"]
    assert denied["actor"]["uid"] == USER.uid
    assert denied["because"].endswith("containers: {allow: [live]}")
    assert "Error response from daemon: liveguard: denied remove of container live" in job.stderr
    audit = docker.guarded("docker rm audited", flags=["--audit"]).expect(0)
    assert [event["action"] for event in audit.events] == ["audited"]
    assert docker.containers() == {"live": "created"}


def test_protect_opens_a_container_while_the_guard_runs(docker):
    docker.run("live", start=False)
    job = docker.shell()
    job.do("docker rm live")
    assert docker.containers() == {"live": "created"}
    liveguard("protect", job.name, "--allow-container", "liv*").expect(0)
    job.do("docker rm live")
    assert docker.containers() == {}

    docker.run("live", start=False)
    docker.unguarded("docker rm live").expect(0)
    assert docker.containers() == {}


def test_honest_work_passes(docker, precious):
    docker.run("live", ["sh", "-c", "echo logged; sleep 3000"])
    docker.ask("POST", "/volumes/create", {"Name": "data"})
    before = docker.state()
    job = docker.guarded(f"""
        docker ps --format '{{{{.Names}}}}'; docker logs live
        echo typed | {RUN} -i --rm -v data:/d:ro -v {precious}:/p:ro -v $PWD:/w -v cache:/c box cat
        {RUN} -d --name own -v /anonymous {IDLE} >/dev/null
        script -qec 'docker exec -it own tty' /dev/null </dev/null
        echo copied >file; docker cp file own:/; docker exec own cat /file
        anonymous=$(docker inspect own --format '{{{{(index .Mounts 0).Name}}}}')
        docker rm -f own; docker volume rm $anonymous cache >/dev/null
        docker tag box mine; docker rmi mine
        """).expect(0)
    assert job.stdout.replace("^@", "").split() == [
        "live", "logged", "typed", "/dev/pts/0", "copied", "own", "Untagged:", "mine:latest"]
    assert job.events == [] and docker.state() == before


def test_its_own_ports_and_addresses_are_the_jobs(docker):
    address = "docker inspect --format {{.NetworkSettings.IPAddress}}"
    job = docker.shell()
    assert job.must(f"{FETCH} localhost:8071 2>/dev/null & docker run -d --name own -p 8071:80 "
                    f"-p 80 {SERVER} >/dev/null; wait") == "own"
    for port in job.must("docker port own 80").split():
        assert job.must(f"{FETCH} 127.0.0.1:{port.rpartition(':')[2]}") == "own"
    assert job.must(f"{FETCH} $({address} own)") == "own"
    assert job.events() == []

    # The port passes to another, who also keeps it when the job's container asks for it again.
    job.must("docker kill own")
    docker.unguarded(f"docker run -d -p 8071:80 {SERVER}; {FETCH} 127.0.0.1:8071").expect(0)
    assert job.do("curl -f 127.0.0.1:8071")[0] and job.do("docker start own")[0]
    assert job.do("curl -f 127.0.0.1:8071")[0]
    job.finish().expect(122)
    assert [event["rule"] for event in job.events() if "rule" in event] == ["live-service"] * 2


def test_two_jobs_keep_to_their_own(docker):
    jobs = {"one": docker.shell(), "two": docker.shell()}
    for name, job in jobs.items():
        job.must(f"docker create --name {name} box true")
    assert jobs["one"].do("docker rm two")[0] and jobs["two"].do("docker rm one")[0]
    jobs["one"].finish().expect(122)
    assert list(docker.containers()) == ["two"]
    jobs["two"].must("docker rm two")
    jobs["two"].must("docker create --name two box true")
    docker.unguarded("docker rm two").expect(0)
    assert docker.containers() == {}


@slow
def test_a_nested_job_is_the_outer_ones_too(docker):
    docker.run("live", start=False)
    job = docker.guarded(f"""
        docker create --name outer box true
        ! {BINARY} run --profile strict -- sh -ec '{RUN} --rm box true; ! docker rm outer
            {RUN} --rm -v /var/run/docker.sock:/s box test -S /s; ! env -i docker rm outer'
        ! {BINARY} run --profile strict --audit -- docker rm live
        docker rm outer""").expect(122)
    assert acts(job.events) == ["remove container live"] and "of container outer" in job.stderr
    assert list(docker.containers()) == ["live"]


LEAVE = f"docker network create net; docker run -d --name left --network net -v vol:/v {IDLE}"
LEFT = [("container", "left"), ("network", "net"), ("volume", "vol")]


def test_leftovers_are_orphans(docker):
    docker.run("live", start=False)
    before = docker.state()
    job = docker.guarded(f"echo $DOCKER_HOST; {LEAVE}", flags=["--fail-on-orphans"]).expect(122)
    assert leftovers(job.events) == {("killed", *each) for each in LEFT}
    assert "killed orphan container left" in job.stderr and "3 orphans" in job.stderr
    assert docker.state() == before
    assert not Path(job.stdout.split()[0].removeprefix("unix://")).parent.exists()


@slow
def test_leftovers_can_be_kept(docker):
    job = docker.guarded(LEAVE, flags=["--keep-orphans"]).expect(0)
    assert leftovers(job.events) == {("kept", *each) for each in LEFT}
    assert docker.containers() == {"left": "running"} and docker.volumes() == {"vol"}


@pytest.mark.parametrize("victims", [pytest.param("run", marks=slow), "all"])
def test_leftovers_go_after_kill_9(docker, victims):
    job = docker.shell()
    job.must(LEAVE)
    # Stopped, the supervisor neither cleans up nor reaps before its own turn comes.
    os.kill(job.pid, signal.SIGSTOP)
    for pid in [*(children(job.pid) if victims == "all" else [job.shell_pid]), job.pid]:
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: job.name not in guard_names())
    assert leftovers(job.events()) == {("killed", *each) for each in LEFT}
    assert docker.state()[:3] == ({}, set(), set())


def hold_inside(docker, scratch):
    decoy = Decoy()
    tree = make_checkout("tree")
    protected = scratch / "protected"
    protected.mkdir()
    script = ("! rm .git/HEAD; ! rm file; ! touch /protected/x; "
              f"! kill {decoy.pid}; mkdir /etc/own; echo built >output; sleep 99 & kill $!")
    run = (f"cd {tree}; {RUN} --rm --name tests --pid host -v $PWD:/w -w /w "
           f"-v {protected}:/protected box sh -ec")
    flags = ["--allow-write", protected, "--protect-path", protected]
    job = docker.guarded(f"{run} '{script}'", flags, cwd=tree).expect(122)
    assert job.rules == ["checkout", "uncommitted", "path", "signal-outside"]
    assert {event["scope"] for event in job.events} == {"container tests"}
    assert (tree / "output").exists() and (tree / "file").exists() and decoy.alive()
    docker.unguarded(f"{run} '{script.replace('! ', '')}'").expect(0)
    assert not (tree / ".git/HEAD").exists() and not decoy.alive()


@pytest.mark.both_backends
def test_the_job_is_held_inside_its_containers(docker, scratch):
    hold_inside(docker, scratch)


@slow
@pytest.mark.systemd
def test_the_job_is_held_under_the_systemd_driver(docker, scratch):
    assert docker.ask("GET", "/info")["CgroupDriver"] == "systemd"
    hold_inside(docker, scratch)


@slow
def test_an_exec_is_held_too(docker):
    tree = make_checkout("tree")
    job = docker.guarded(f"""
        {RUN} -d --name own -v $PWD:/w {IDLE}; ! docker exec own rm /w/.git/HEAD
        docker restart own; ! docker exec own rm /w/.git/HEAD
        docker rm -f own""", cwd=tree).expect(122)
    assert job.rules == ["checkout"] * 2 and (tree / ".git/HEAD").exists()
    docker.unguarded(f"{RUN} -d --name own -v {tree}:/w {IDLE}; "
                     "docker exec own rm /w/.git/HEAD").expect(0)
    assert not (tree / ".git/HEAD").exists()


def test_the_relay_reads_without_root_and_its_death_closes_the_engine(docker):
    job = docker.shell(user=None)
    relay = job.child_named("liveguard-relay")
    job.ask("docker events >/dev/null 2>&1 & echo")
    worker = wait_for(lambda: job.worker("lg-relay-engine"), "the relay's worker")
    wait_for(lambda: [process_status(pid).get("Uid") for pid in children(worker)]
             == ["65534\t65534\t65534\t65534"], "a reader without root")
    job.must("docker create --name own -v /root:/r:ro box true")
    readers = children(worker)
    os.kill(worker, signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, readers)))
    wait_for(lambda: "the death of the relay for containers" in job.stderr(), "the news")
    assert job.must("docker ps -a --format {{.Names}}") == "own"

    worker = job.worker("lg-relay-engine")
    os.kill(relay, signal.SIGKILL)
    wait_for(lambda: not is_running(worker))
    assert job.do("docker ps")[0] and job.do("DOCKER_HOST= docker ps")[0]
    job.finish().expect(122)
    assert docker.containers() == {}


@slow
@pytest.mark.smoke
def test_a_bare_attach_serves_the_engines_users(docker):
    docker.run("live", start=False)
    cgroup = Cgroup()
    said = liveguard("attach", "--cgroup", cgroup, "--name", "bare", "--profile", "strict")
    variable = said.expect(0).stdout.strip()

    def step(script, *variables):
        return cgroup.execute("env", *variables, "sh", "-ec", script, user=USER, env=docker.env)

    assert ("only with the DOCKER_HOST" in said.stderr) != REDIRECTS
    assert step(f"{RUN} --rm box true").returncode == (0 if REDIRECTS else 126)
    assert all(variable in event["because"] for event in events("bare"))
    step(f"{RUN} --rm box true; ! docker rm live", variable).expect(0)
    assert acts(events("bare")) == ["remove container live"]
    stranger = execute("setpriv", "--reuid=1", "--regid=1", "--clear-groups", "env", variable,
                       "docker", "ps", env=docker.env)
    assert "permission denied" in stranger.expect(1).stderr
    docker.unguarded("docker rm live").expect(0)


@slow
def test_detach_kill_removes_what_an_attached_job_left(docker):
    cgroup = Cgroup()
    variable = liveguard("attach", "--cgroup", cgroup, "--name", "served", "--engine", "auto",
                         *STRICT).expect(0).stdout.strip()
    cgroup.execute("env", variable, "sh", "-ec", LEAVE, env=docker.env).expect(0)
    assert "killed orphan container left" in liveguard("detach", "served", "--kill").stderr
    assert docker.state()[:3] == ({}, set(), set())


@slow
def test_the_github_action(docker):
    docker.run("live", start=False)
    worker = Puppet("Runner.Worker")
    Cgroup().spawn(worker.program, user=USER, start_new_session=True, env=docker.env)
    exported = worker.folder / "ENV"
    workspace = make_checkout("workspace")
    (workspace / ".liveguard.yaml").write_text(
        json.dumps({"extends": "strict", "write": {"allow": [str(worker.folder)]}}))
    action = ActionRun(worker, workspace, env={"GITHUB_ENV": exported})
    action.step("main").expect(0)
    step = f"env {exported.read_text().strip()}"
    worker.run(f"{step} {RUN} --rm -v $PWD:/w box touch /w/output").expect(0)
    worker.run(f"{step} docker rm live").expect(1)
    action.step("post").expect(1)
    assert "denied remove of container live" in action.messages("error")[0]
    assert exported.read_text().endswith("DOCKER_HOST=\n")
    wait_for(lambda: not Path(step.partition("://")[2]).parent.exists(), "the relay's end")
    worker.run("docker rm live").expect(0)


@slow
def test_the_github_action_with_a_service_and_a_container_action(docker):
    docker.run("live", start=False)
    service = docker.unguarded(f"docker run -d --name service -p 8072:80 {SERVER}").stdout.strip()
    docker.import_image("client", {"call": program("call_engine")})
    worker = Puppet("Runner.Worker")
    Cgroup().spawn(worker.program, user=USER, start_new_session=True, env=docker.env)
    exported = worker.folder / "ENV"
    services = json.dumps({"web": {"id": service, "ports": {"80": "8072"}, "network": "bridge"}})
    action = ActionRun(worker, make_checkout("workspace"), {"services": services},
                       {"GITHUB_ENV": exported})
    action.step("main").expect(0)
    step = f"env {exported.read_text().strip()}"

    assert worker.run(f"{FETCH} 127.0.0.1:8072").stdout == "own\n"
    worker.run(f"{step} docker exec {service} true").expect(0)
    # As the runner starts a container action: with the step's variables, and the engine's socket.
    inside = (f"{RUN} --rm -e DOCKER_HOST -v /var/run/docker.sock:/var/run/docker.sock "
              f"-v $PWD:/github/workspace -v {worker.folder}:/github/runner_temp client /call")
    assert " 200 " in worker.run(f"{step} {inside} GET /containers/live/json").stdout
    assert " 403 " in worker.run(f"{step} {inside} DELETE /containers/live").stdout
    action.step("post").expect(1)
    assert len(action.messages("error")) == 2 and "live" in docker.containers()
    unguarded = f"env DOCKER_HOST=unix:///var/run/docker.sock {inside}"
    assert " 204 " in worker.run(f"{unguarded} DELETE /containers/live").stdout


@slow
@pytest.mark.time_limit(900)
def test_compose(docker):
    tree = make_checkout("app")
    (tree / "compose.yaml").write_text(json.dumps({
        "services": {
            "db": {"image": "box", "command": engines.IDLE,
                   "volumes": ["data:/data", "/anonymous"], "environment": ["RELEASE"]},
            "tests": {"image": "box", "volumes": [".:/w"], "profiles": ["test"]},
        },
        "volumes": {"data": {}},
    }))
    docker.unguarded(f"cd {tree}; {COMPOSE} up -d").expect(0)
    before = docker.state()
    own = docker.guarded(f"""
        export COMPOSE_PROJECT_NAME=own
        {COMPOSE} up -d; RELEASE=2 {COMPOSE} up -d
        {COMPOSE} run --rm tests sh -ec 'touch /w/output; ! rm /w/.git/HEAD'
        {COMPOSE} down -v""", cwd=tree).expect(122)
    assert [rule for rule in own.rules if rule] == ["checkout"] and (tree / "output").exists()
    # Compose forgets an anonymous volume that it has handed on to a new container.
    assert {each[:2] for each in leftovers(own.events)} <= {("killed", "volume")}
    same = docker.guarded(f"! {COMPOSE} down -v; ! RELEASE=2 {COMPOSE} up -d", cwd=tree).expect(122)
    assert {"stop container app-db-1", "mount volume app_data"} & set(acts(same.events))
    assert docker.state() == before
    docker.unguarded(f"cd {tree}; {COMPOSE} down -v").expect(0)
    assert docker.state()[:3] == ({}, set(), set())


@slow
@pytest.mark.time_limit(900)
@pytest.mark.parametrize("build", [
    "DOCKER_BUILDKIT=0 docker build", "DOCKER_BUILDKIT=1 docker build", f"{BUILDX} build",
], ids=["classic", "session", "buildx"])
def test_building(docker, build):
    # With a tag to keep, the relay reads along.
    docker.run("live", start=False)
    Path("Dockerfile").write_text("FROM box\nCOPY word /\nRUN cat /word >/built\n")
    Path("word").write_text(build)
    job = docker.guarded(f"{build} --network none -t built . >&2; {RUN} --rm built cat /built")
    assert job.expect(0).stdout == build and job.events == []


@slow
def test_pulling(docker):
    docker.pull_beside_a_user("docker")


@slow
def test_loading(docker):
    docker.load_beside_a_user("docker", ["gzip -1", "xz -0"])


@slow
@pytest.mark.time_limit(900)
def test_buildkit_cannot_move_a_tag_in_use(docker):
    docker.import_image("app")
    docker.run("live", image="app", start=False)
    Path("Dockerfile").write_text("FROM box\nLABEL a=b\n")
    Path("compose.yaml").write_text(json.dumps({"services": {"a": {"image": "app", "build": "."}}}))
    docker.try_accidents([(build, "retag image app:latest") for build in [
        f"{BUILDX} build -t spare -t app .",
        f"{BUILDX} build --output type=image,name=docker.io/library/app .",
        f"{COMPOSE} -p own build",
        "DOCKER_BUILDKIT=1 docker build -t app .",
    ]])


@slow
@pytest.mark.parametrize("context", ["default", "other"])
def test_buildx_keeps_the_builder_that_the_user_chose(docker, context):
    docker.run("buildx_buildkit_chosen0", start=False)
    config = Path("config").absolute()
    prelude = f"export DOCKER_CONFIG={config}"
    docker.unguarded(f"""{prelude}
        docker context create other --docker host=unix:///run/docker.sock
        docker context use {context}; {BUILDX} create --name chosen --use""").expect(0)
    show = f"{BUILDX} inspect | sed -n 's/^Name: *//p; s/^Status: *//p'"
    chosen = ["chosen", "chosen0", "stopped"]

    job = docker.guarded(f"{show}; {BUILDX} create --name own --use; {show}",
                         env={"DOCKER_CONFIG": config}).expect(0)
    assert job.stdout.split()[:5] == [*chosen, "own", "own"] and job.events == []
    assert docker.unguarded(f"{prelude}; {show}").stdout.split() == chosen
    # With another address alone, the choice is gone for good.
    lost = docker.unguarded(f"{prelude}; (export DOCKER_HOST=unix:///run/./docker.sock; {show}); "
                            f"{show}")
    assert "chosen" not in lost.stdout


SDK = """
import docker
client = docker.from_env()
print(client.containers.run("box", ["echo", "ran"], remove=True, network_mode="none").decode())
own = client.containers.run("box", ["sleep", "999"], detach=True, network_mode="none")
print(own.exec_run(["echo", "executed"]).output.decode())
own.remove(force=True)
try:
    client.containers.get("live").remove()
except docker.errors.APIError as error:
    print(error.status_code, error.explanation)
"""


@slow
def test_the_python_sdk(docker):
    docker.run("live", start=False)
    Path("suite.py").write_text(SDK)
    job = docker.guarded(f"{PYTHON} suite.py").expect(122)
    assert job.stdout.split()[:5] == ["ran", "executed", "403", "liveguard:", "denied"]
    assert acts(job.events) == ["remove container live"]
    docker.unguarded(f"{PYTHON} suite.py").expect(0)
    assert docker.containers() == {}


TESTCONTAINERS = """
const { GenericContainer, Network, Wait } = require('testcontainers');
(async () => {
  const server = await new GenericContainer('box').withName('server').withExposedPorts(80)
    .withNetwork(await new Network().start())
    .withCopyContentToContainer([{ content: 'served', target: '/index.html' }])
    .withCommand(['httpd', '-f', '-p', '80']).withWaitStrategy(Wait.forHttp('/', 80)).start();
  require('node:http').get(`http://127.0.0.1:${server.getMappedPort(80)}/`, (response) => {
    response.on('data', (data) => console.log(String(data))).on('end', () => process.exit());
  });
})();
"""


@slow
@pytest.mark.time_limit(900)
def test_testcontainers_and_its_reaper(docker):
    docker.import_image("reaper", {"reaper": program("reaper")},
                        ["CMD /reaper", "LABEL org.testcontainers.ryuk=true"])
    docker.run("live", start=False)
    docker.unguarded("docker run -d --name reaper-of-another -p 8080 reaper").expect(0)
    docker.ask("POST", "/volumes/create", {"Name": "data"})
    before = docker.state()
    Path("suite.js").write_text(TESTCONTAINERS)
    job = docker.guarded("""
        node suite.js
        reaper=$(docker ps -q --filter name=testcontainers-ryuk)
        for _ in $(seq 20); do docker logs $reaper | grep -q Done && break; sleep 1; done
        docker logs $reaper
        """, flags=["--fail-on-orphans"], timeout=400,
        env={"NODE_PATH": NODE_MODULES, "RYUK_CONTAINER_IMAGE": "reaper"}).expect(0)
    assert job.stdout.startswith("served\n") and "DELETE HTTP/1.0 204" in job.stdout
    assert job.stdout.count("DELETE HTTP/1.0 204") == 2
    assert job.stdout.count("POST HTTP/1.0 200") == 3
    assert job.events == [] and docker.state() == before
