"""After `setup`, users with no sudo guard their own jobs, and nothing else."""

import json
import os
import shutil
import signal
import struct
from pathlib import Path

import pytest
import service_client as wire
from harness import (
    BINARY, DIST, LOGS, PINS, USER, Decoy, attach, execute, guard_names, guarded, liveguard,
    wait_for,
)
from harness.jobs import Shell
from harness.machine import SCRATCH, User
from harness.processes import process_status
from installed import small_dpkg_fixture  # noqa: F401
from networks import THERE, other_machine
from web_mocks import Site, host_names

pytestmark = pytest.mark.systemd

MEMBER, NEIGHBOUR, OUTSIDER = (User(name, uid, uid, SCRATCH / name) for uid, name in
                               enumerate(["member", "neighbour", "outsider"], 4300))
UNITS = ["liveguard-bpf.socket", "liveguard-bpf.service"]
STRICT = ["--profile", "strict"]


def systemctl(*arguments):
    return execute("systemctl", *arguments).expect(0).stdout.strip()


def service_pid():
    return int(systemctl("show", "--value", "-pMainPID", UNITS[1]))


@pytest.fixture(scope="module", autouse=True)
def service(module_scratch):
    for user in MEMBER, NEIGHBOUR, OUTSIDER:
        with open("/etc/passwd", "a") as passwd, open("/etc/group", "a") as group:
            passwd.write(f"{user.name}:x:{user.uid}:{user.uid}::{user.home}:/bin/sh\n")
            group.write(f"{user.name}:x:{user.uid}:\n")
        user.home.mkdir()
        os.chown(user.home, user.uid, user.uid)
    liveguard("setup", env={"SUDO_UID": MEMBER.uid}).expect(0)
    execute("gpasswd", "--add", NEIGHBOUR.name, "liveguard").expect(0)
    yield
    liveguard("setup", "--remove").expect(0)


def assert_guards(user=MEMBER, binary=BINARY):
    decoy = Decoy(user=user)
    job = execute(binary, "run", "sh", "-c", f"kill {decoy.pid}; true", user=user).expect(122)
    assert decoy.alive() and "signal-outside" in job.stderr
    execute("kill", decoy.pid, user=user).expect(0)
    assert not decoy.alive()


def own_guards(user):
    listed = json.loads(liveguard("status", "--json", user=user).expect(0).stdout)
    return [guard["name"] for guard in listed["guards"]]


@pytest.mark.smoke
def test_a_git_hook_runs_guarded_and_its_user_reads_the_log():
    tree, document = MEMBER.home / "tree", MEMBER.home / "document"
    execute("sh", "-ec", f"""
        echo kept >{document}; git init -q {tree}; cd {tree}
        echo '{BINARY} run --name hook -- sh -c "echo lost >{document}"' >.git/hooks/pre-commit
        chmod +x .git/hooks/pre-commit""", user=MEMBER).expect(0)
    commit = ["git", "-c", "user.name=a", "-c", "user.email=a@example.invalid", "commit",
              "--allow-empty", "-m", "first"]

    assert execute("sudo", "-n", "true", user=MEMBER).returncode != 0
    assert f"denied write to {document}" in execute(*commit, cwd=tree, user=MEMBER).expect(1).stderr
    assert document.read_text() == "kept\n"
    assert "document" in liveguard("tail", "hook", "--no-follow", user=MEMBER).expect(0).stdout
    assert "~/document" in liveguard("learn", user=MEMBER).expect(0).stdout
    execute("sh", "-c", f"echo lost >{document}", user=MEMBER).expect(0)
    assert document.read_text() == "lost\n"


def test_who_is_no_member_is_told_so_or_takes_sudo():
    refusal = liveguard("run", "touch", "ran", user=OUTSIDER).expect(125)
    assert "not in the group liveguard" in refusal.stderr and not Path("ran").exists()
    assert "not in the group liveguard" in liveguard("status", user=OUTSIDER).expect(1).stderr
    assert_guards(USER)


def test_a_job_outlasts_a_restart_its_helper_and_an_upgrade():
    job, decoy = Shell(flags=STRICT, user=MEMBER), Decoy(user=MEMBER)
    systemctl("stop", *UNITS)
    assert systemctl("is-enabled", *UNITS).split() == ["enabled"] * 2
    systemctl("start", UNITS[0])
    group = Path("/sys/fs/cgroup/system.slice") / UNITS[1]
    (helper,) = map(int, (group / "cgroup.procs").read_text().split())
    assert int(process_status(helper)["CapEff"], 16).bit_count() == 8
    os.kill(helper, signal.SIGKILL)
    job.ask(f"kill {decoy.pid}; echo")
    assert "signal-outside" in job.finish().expect(122).stderr and decoy.alive()

    shutil.copy(BINARY, BINARY.with_name("upgrade"))
    BINARY.with_name("upgrade").rename(BINARY)
    assert_guards()
    assert os.path.samefile(f"/proc/{service_pid()}/exe", BINARY)
    status = process_status(service_pid())
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
    assert int(status["CapBnd"], 16).bit_count() == 17


def test_only_its_owner_amends_a_guard_and_not_from_inside():
    job, roots = Shell(flags=STRICT, user=MEMBER), attach()
    notes = MEMBER.home / "notes"
    opening = ["protect", job.name, "--allow-write", notes]
    write = f"echo >{notes}; echo $?"

    assert (own_guards(MEMBER), own_guards(NEIGHBOUR)) == ([job.name], [])
    assert job.ask(f"{BINARY} {' '.join(map(str, opening))} 2>&1 | head -n 1") \
        == "liveguard-bpf: a job cannot change its own guard."
    for verb in opening, ["tail", job.name, "--no-follow"], ["learn", job.name], \
            ["detach", job.name]:
        liveguard(*verb, user=NEIGHBOUR).expect(1)
    liveguard("protect", roots.name, "--path", notes, user=MEMBER).expect(1)
    assert job.ask(write) != "0" and not notes.exists()
    execute("sh", "-c", write, user=MEMBER)
    assert notes.read_text() == "\n"
    notes.unlink()

    liveguard(*opening, user=MEMBER).expect(0)
    assert job.ask(write) == "0" and notes.exists()
    assert job.ask(f"{BINARY} run true; echo $?") == "0"
    job.finish().expect(122)

    log = (LOGS / f"{job.name}.jsonl").read_text()
    refusal = liveguard("run", "--name", job.name, "true", user=NEIGHBOUR).expect(125)
    assert "not yours" in refusal.stderr and (LOGS / f"{job.name}.jsonl").read_text() == log


def test_a_request_that_reaches_beyond_the_members_own_is_refused(scratch):
    client, theirs = wire.Client(MEMBER), Shell(flags=["--profile", "none"], user=NEIGHBOUR)
    victims = [Decoy(), Decoy(user=NEIGHBOUR)]
    homes = [Path(f"/proc/{victim.pid}/cgroup").read_text() for victim in victims]
    record = {**client.spec, "name": theirs.name, "since": "", "id": 0}

    assert client.run()[0] == wire.READY
    for changes in [
        {"uid": 0}, {"uid": NEIGHBOUR.uid}, {"gid": 0}, {"caller": 0}, {"supervised": False},
        {"supervisor": 1}, *({"job": victim.pid} for victim in victims),
        {"unresolved": ["path/root/secret"]}, {"memory_max": 1 << 30},
        {"kind": wire.RESUME, "base": record}, {"home": "/" * (3 << 20)},
        {"marks": [(0x9ff, number, 1) for number in range(16400)]},
    ]:
        assert client.run(**changes)[0] == wire.FAILED, list(changes)
    assert [Path(f"/proc/{victim.pid}/cgroup").read_text() for victim in victims] == homes

    assert client.ask(wire.FETCH, theirs.name.encode())[0] == wire.FAILED
    pinned = json.dumps(record).encode() + b"\0"
    change = struct.pack("III", 1, 0, len(pinned)) + pinned + client.encode(record)
    assert "not made for you" in client.ask(wire.STORE, change)[1]

    (scratch / "roots").mkdir(0o700)
    (scratch / "roots/file").touch()
    kind, ready = client.run(name="forged", temp=f"{scratch}/roots", cgroup="/init.scope")
    assert kind == wire.READY and "init.scope" not in ready
    wait_for(lambda: "forged" not in guard_names(), "its end")
    assert (scratch / "roots/file").exists()
    theirs.finish().expect(0)


def test_a_setuid_program_is_guarded_but_not_led_to_the_members_relay():
    shutil.copy(shutil.which("curl"), "curl")
    Path("curl").chmod(0o4755)
    request = ["-s", "-X", "DELETE", "eu.registry.test"]
    options = {"flags": [*STRICT, "--allow-connect=*.registry.test"], "user": MEMBER,
               "env": {"PYTEST_CURRENT_TEST": "a value"}}
    with other_machine() as there, host_names(f"{THERE} eu.registry.test"), \
            Site("[::]:80", there) as site:
        (event,) = guarded("./curl", *request, **options).events
        assert (event["rule"], event.get("scope"), site.taken()) == ("remote", None, [])
        guarded("curl", *request, **options).expect(0)
        execute("./curl", *request, user=MEMBER).expect(0)
        assert len(site.taken()) == 2


@pytest.mark.slow
@pytest.mark.time_limit(900)
def test_one_member_cannot_take_all_guards():
    jobs = [Shell(flags=["--profile", "none"], user=MEMBER) for _ in range(128)]
    refusal = liveguard("run", "--profile", "none", "true", user=MEMBER).expect(125)
    assert "128 guards already" in refusal.stderr
    assert_guards(NEIGHBOUR)
    for job in jobs:
        job.finish().expect(0)


def test_a_program_that_its_user_could_replace_is_copied_and_remove_leaves_nothing():
    own = Path(shutil.copy(BINARY, MEMBER.home))
    os.chown(own, MEMBER.uid, MEMBER.uid)
    execute(own, "setup", "--user", OUTSIDER.name).expect(0)
    copy = Path(os.readlink(f"/proc/{service_pid()}/exe"))
    assert copy != own and copy.stat().st_uid == 0
    assert_guards(OUTSIDER, own)
    liveguard("setup", "--remove", "--user", OUTSIDER.name).expect(0)
    liveguard("run", "true", user=OUTSIDER).expect(125)

    liveguard("setup", "--remove").expect(0)
    assert not copy.exists() and not list(Path("/etc/systemd/system").rglob("liveguard-bpf.*"))
    assert "setup" in liveguard("run", "true", user=MEMBER).expect(125).stderr


@pytest.mark.slow
@pytest.mark.time_limit(600)
def test_the_deb_and_a_group_are_enough_also_after_an_upgrade(sandboxes, small_dpkg):
    liveguard("setup", "--remove").expect(0)
    sandboxes.detach_all()
    deb = next(DIST.glob("liveguard-bpf_*_amd64.deb"))
    Path("/usr/sbin/policy-rc.d").unlink(missing_ok=True)
    execute("dpkg", "--install", deb, timeout=200).expect(0)
    execute("gpasswd", "--add", MEMBER.name, "liveguard").expect(0)
    assert_guards(binary="/usr/bin/liveguard-bpf")
    execute("dpkg", "--install", deb, timeout=200).expect(0)
    assert_guards(binary="/usr/bin/liveguard-bpf")
    execute("dpkg", "--purge", "liveguard-bpf", timeout=200).expect(0)
    assert not Path(wire.SOCKET).exists() and not list(PINS.parent.glob("liveguard*"))
