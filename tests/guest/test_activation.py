"""program:NAME for servers that systemd starts when their first client comes."""

import socket
from pathlib import Path

import pytest
from harness import PYTHON, USER, attach, execute

pytestmark = pytest.mark.systemd

RUNTIME = f"/run/user/{USER.uid}"
SERVER = f"""#!{PYTHON} -S
import socket
server = socket.socket(fileno=3)
server.setblocking(True)
while True:
    client = server.accept()[0]
    client.send(client.recv(9))
"""
CLIENT = """if True:
    import socket, sys
    for text in sys.argv[1:]:
        client = socket.socket(socket.AF_INET if text.isdigit() else socket.AF_UNIX)
        client.connect(("127.0.0.1", int(text)) if text.isdigit() else text)
        try:
            client.send(b"served")
            print(client.recv(6).decode())
        except PermissionError:
            print("refused")"""


@pytest.fixture(params=["system", "user"])
def listen(request, scratch):
    """Gives a function that starts a socket unit for each NAME=(ADDRESS, COMMAND)."""
    scope, files = request.param, []
    options = {"user": USER, "env": {"XDG_RUNTIME_DIR": RUNTIME}} if scope == "user" else {}
    directory = Path("/run/systemd", scope)

    def start(**units):
        for name, (address, command) in units.items():
            accepts = command == "cat"
            head = "[Unit]\nDefaultDependencies=no\n"
            files.extend([directory / f"{name}.socket",
                          directory / f"{name}{'@' * accepts}.service"])
            files[-2].write_text(f"{head}[Socket]\nListenStream={address}\nAccept={accepts}\n")
            files[-1].write_text(f"{head}[Service]\nExecStart={command}\n"
                                 + "StandardInput=socket\n" * accepts)
        execute("systemctl", f"--{scope}", "start", *(f"{name}.socket" for name in units),
                **options).expect(0)

    directory.mkdir(exist_ok=True)
    for name in ("ssh-agent", "shop-server", "other-server"):
        (scratch / name).write_text(SERVER)
        (scratch / name).chmod(0o755)
    execute("ip", "link", "set", "lo", "up").expect(0)
    if options:
        execute("systemctl", "start", f"user@{USER.uid}").expect(0)
    yield start
    execute("systemctl", f"--{scope}", "stop", "lazy-*", **options).expect(0)
    for file in files:
        file.unlink()
    execute("systemctl", "stop", f"user@{USER.uid}").expect(0)


def free_port():
    with socket.create_server(("", 0)) as probe:
        return probe.getsockname()[1]


def ask(start, *addresses):
    return start(PYTHON, "-Sc", CLIENT, *addresses, user=USER).expect(0).stdout.split()


def test_the_first_client_and_later_ones_reach_only_the_named_programs(listen, scratch):
    flags = ["--profile", "strict", "--allow-connect=program:shop-server",
             "--allow-connect=program:cat"]
    earlier = attach(*flags)
    units = {"lazy-agent": (f"{scratch}/agent", scratch / "ssh-agent"),
             "lazy-shop": (str(free_port()), f"/bin/sh -c 'exec {scratch}/shop-server'"),
             "lazy-cat": (f"{scratch}/cat", "cat"),
             "lazy-other": (f"{scratch}/other", scratch / "other-server")}
    listen(**units)
    agent, shop, cat, other = (address for address, _ in units.values())

    assert ask(attach(*flags).execute, agent, shop, cat, other) == ["served"] * 3 + ["refused"]
    assert ask(execute, other) == ["served"]
    # This guard has not heard of the units, so it goes by who holds each socket now.
    assert ask(earlier.execute, agent, shop, other) == ["served", "served", "refused"]
    assert [event["target"]["listener"]["program"] for event in earlier.events()] \
        == ["other-server"]
