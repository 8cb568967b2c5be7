"""The kernel's table of containers, filled through a mock engine."""

import json
import os
from pathlib import Path

import engines
import pytest
from harness import PYTHON

CONTAINERS_MAX = 4096
CLIENT = f"""
import http.client, os, socket
relay = http.client.HTTPConnection("docker")
relay.sock = socket.socket(socket.AF_UNIX)
relay.sock.connect(os.environ["DOCKER_HOST"].removeprefix("unix://"))
for _ in range({CONTAINERS_MAX + 10}):
    relay.request("POST", "/containers/create", "{{}}")
    response = relay.getresponse()
    assert response.status == 200, response.read()
    response.read()
"""


class Handler(engines.MockHandler):
    def do_POST(self):
        self.made = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.made["Id"] = os.urandom(32).hex()
        self.do_GET()

    def do_GET(self):
        self.answer([] if "?" in self.path else self.made)


@pytest.mark.slow
@pytest.mark.time_limit(900)
def test_containers_that_do_not_run_make_room():
    Path("client.py").write_text(CLIENT)
    with engines.mock(Handler) as engine:
        assert engine.guarded(f"{PYTHON} client.py", timeout=800).expect(0).events == []
