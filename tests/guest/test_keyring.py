"""The keyring rule, against the real agents of a user who is not root."""

import os
import shutil
import socket
from pathlib import Path

import pytest
from bus_messages import GREETING, HELLO, call
from harness import BINARY, USER, attach, execute, program, spawn, wait_for

RUNTIME = Path(f"/run/user/{USER.uid}")
SECRETS = "/org/freedesktop/secrets"
NEW_KEY = "gpg --batch --passphrase '' --quick-generate-key {} ed25519"


@pytest.fixture(scope="module")
def runtime(module_scratch):
    RUNTIME.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.chown(RUNTIME, USER.uid, -1)
    yield RUNTIME
    shutil.rmtree(RUNTIME)


@pytest.fixture(scope="module")
def home(runtime):
    before = set(USER.home.iterdir())
    yield USER.home
    execute("rm", "-rf", *set(USER.home.iterdir()) - before).expect(0)


@pytest.fixture(scope="module")
def env(home, runtime):
    return {"XDG_RUNTIME_DIR": runtime, "SSH_AUTH_SOCK": home / "agent",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={runtime}/bus"}


@pytest.fixture(scope="module")
def guard(env):
    caller = {**env, "SUDO_UID": USER.uid}
    return attach("--profile", "strict", env=caller)


@pytest.fixture
def sh(env):
    return lambda source, start=execute: start("sh", "-ec", source, user=USER, env=env, cwd="/tmp")


def refusals(guard):
    events = guard.new_events()
    assert [(event["actor"]["comm"], event["target"]) for event in events
            if (event["action"], event["rule"]) != ("denied", "keyring")] == []
    return [event["target"]["member"] for event in events]


@pytest.fixture
def ssh_agent(sh, env, home):
    sh("""rm -f ~/key* ~/agent
          for key in key key2; do ssh-keygen -qN '' -t ed25519 -f ~/$key; done""").expect(0)
    spawn("ssh-agent", "-D", "-a", home / "agent", user=USER)
    wait_for(lambda: sh("ssh-add ~/key").returncode == 0, "ssh-agent")
    return sh("ssh-add -l").expect(0).stdout


@pytest.mark.smoke
@pytest.mark.both_backends
def test_a_live_ssh_agent_signs_and_keeps_its_keys(guard, sh, ssh_agent):
    sh("ssh-add -l; ssh-add -T ~/key.pub", guard.execute).expect(0)
    sh("""! ssh-add -D; ! ssh-add -d ~/key; ! ssh-add ~/key2; ! ssh-add -t 60 ~/key2
          ! SSH_ASKPASS=echo SSH_ASKPASS_REQUIRE=force ssh-add -X
          ! SSH_ASKPASS=pwd SSH_ASKPASS_REQUIRE=force ssh-add -x""", guard.execute).expect(0)
    assert refusals(guard) == ["REMOVE_ALL_IDENTITIES", "REMOVE_IDENTITY", "ADD_IDENTITY",
                               "ADD_IDENTITY", "UNLOCK", "LOCK"]
    sh("ssh-agent sh -ec 'ssh-add ~/key2; ssh-add -D'", guard.execute).expect(0)
    assert sh("ssh-add -l").stdout == ssh_agent and refusals(guard) == []

    sh("ssh-add -D").expect(0)
    sh("ssh-add -l").expect(1)


def test_a_program_that_only_tries_to_save_causes_no_denial(guard, sh, ssh_agent):
    sh("cp $(command -v ssh-add) ~/ssh").expect(0)
    sh("~/ssh ~/key2", guard.execute).expect(1)
    assert sh("ssh-add -l").stdout == ssh_agent and refusals(guard) == []

    assert sh("~/ssh ~/key2; ssh-add -l").stdout != ssh_agent


@pytest.mark.both_backends
def test_audit_a_waiver_and_the_offered_line_let_a_request_through(guard, sh, ssh_agent, scratch):
    sh("ssh-add ~/key2", guard.execute).expect(1)
    [event] = guard.new_events()
    (scratch / "policy.yaml").write_text(event["because"].split("yaml:  ")[1].splitlines()[0])
    allowing = attach("--policy", scratch / "policy.yaml")
    sh("ssh-add ~/key2; ! ssh-add -D", allowing.execute).expect(0)
    assert refusals(allowing) == ["REMOVE_ALL_IDENTITIES"]

    audit = attach("--profile", "strict", "--audit")
    sh("ssh-add -d ~/key2", audit.execute).expect(0)
    sh(f"{BINARY} scope --allow keyring -- ssh-add -d ~/key", guard.execute).expect(0)
    assert [event["action"] for event in audit.events() + guard.new_events()] \
        == ["audited", "waived"]
    sh("ssh-add -l").expect(1)


def test_a_live_gpg_agent_signs_and_keeps_its_keys_and_its_life(sh, env):
    sh("echo enable-ssh-support >$(gpg -k 2>/dev/null; echo ~/.gnupg/gpg-agent.conf)").expect(0)
    sh(NEW_KEY.format("live")).expect(0)
    guard = attach("--profile", "strict", env={**env, "SUDO_UID": USER.uid})
    state = "gpg-connect-agent --no-autostart 'getinfo pid' 'keyinfo --list' /bye"
    before = sh(state).expect(0).stdout
    grip = before.split("KEYINFO ")[1].split()[0]
    delete = f"gpg-connect-agent 'delete_key --force {grip}' /bye"

    sh("echo text | gpg --batch --clearsign | gpg --verify; gpg -K", guard.execute).expect(0)
    assert refusals(guard) == []
    sh(f"""{delete} || :; gpgconf --kill gpg-agent || :
           ! SSH_AUTH_SOCK=$(gpgconf --list-dirs agent-ssh-socket) ssh-add -D""", guard.execute)
    assert refusals(guard) == ["DELETE_KEY", "KILLAGENT", "REMOVE_ALL_IDENTITIES"]
    sh(f"export GNUPGHOME=$(mktemp -d); {NEW_KEY.format('own')}; gpgconf --kill gpg-agent",
       guard.execute).expect(0)
    assert sh(state).stdout == before and refusals(guard) == []

    sh(delete).expect(0)
    assert grip not in sh(state).stdout


def test_a_live_keyring_is_read_and_keeps_its_secrets(guard, sh, env):
    unlock = "printf pass | gnome-keyring-daemon --unlock --components=secrets"
    store = "printf {} | secret-tool store --label=label service shop"
    lookup = "secret-tool lookup service shop"
    spawn("dbus-daemon", "--session", "--address", env["DBUS_SESSION_BUS_ADDRESS"], user=USER,
          env=env)
    wait_for((RUNTIME / "bus").exists, "the session bus")
    sh(f"""{unlock}; gdbus wait --session org.freedesktop.secrets
           {store.format('kept')}""").expect(0)

    assert sh(f"secret-tool search service shop >&2; {lookup}", guard.execute).stdout == "kept"
    sh(f"""! {store.format('lost')}; ! secret-tool clear service shop
           ! dbus-send --print-reply --dest=org.freedesktop.secrets {SECRETS} \
               org.freedesktop.Secret.Service.Lock array:objpath:{SECRETS}/aliases/default
           """, guard.execute).expect(0)
    assert refusals(guard) == ["CreateItem", "Delete", "Lock"]
    own = sh(f"""export HOME=$(mktemp -d) XDG_RUNTIME_DIR=$(mktemp -d)
        dbus-run-session -- sh -ec '{unlock} >&2; gdbus wait --session org.freedesktop.secrets
                                    {store.format('own')}; {lookup}'""", guard.execute).expect(0)
    assert (own.stdout, sh(lookup).stdout, refusals(guard)) == ("own", "kept", [])

    sh("secret-tool clear service shop").expect(0)
    sh(lookup).expect(1)


@pytest.mark.both_backends
@pytest.mark.parametrize("name, harmless, harmful, member", [
    ("bus", *(GREETING + HELLO + call(member, path="/modules/kwalletd6", destination=":1.5")
              for member in ("readPassword", "removeEntry")), "removeEntry"),
    ("control", b"\0\0\0\0\x08\0\0\0\0", b"\0\0\0\0\x08\0\0\0\3", "QUIT"),
    ("forwarded", b"\0\0\0\1\x0b", b"\0\0\0\1\x0b\0\0\0\1\x13", "REMOVE_ALL_IDENTITIES"),
], ids=["kwallet", "control", "forwarded"])
def test_a_request_is_found_however_it_is_split(name, harmless, harmful, member, scratch):
    """The server is a socket that only keeps what arrives."""
    guard = attach("--profile", "strict", env={"SSH_AUTH_SOCK": scratch / name})

    def arrives(start, stream, size):
        Path("stream").write_bytes(stream)
        with open("stream") as source:
            start(program("send_pieces"), name, "write", size, stdin=source)
        with server.accept()[0] as connection, connection.makefile("rb") as received:
            return received.read() == stream

    with socket.create_server(name, family=socket.AF_UNIX) as server:
        for size in (3, 1000):
            assert arrives(guard.execute, harmless, size) and arrives(execute, harmful, size)
            assert not arrives(guard.execute, harmful, size)
    assert refusals(guard) == [member] * 2
