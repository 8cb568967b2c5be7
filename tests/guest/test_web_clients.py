"""Under strict, a request of each language's own client is refused by the name that it asks for."""

import pytest
from harness import BUILD, PYTHON, USER, execute, guarded
from registries import DATA
from websites import PRODUCTION, PROXY, TRUST, the_web, through

pytestmark = [pytest.mark.slow, pytest.mark.time_limit(900)]

STRICT = ["--profile", "strict"]
CLIENTS = {
    "python": [PYTHON, DATA / "clients/client.py"],
    "node": ["node", DATA / "clients/client.js"],
    "go": [BUILD / "web/go-client"],
    "java": ["java", "-XX:TieredStopAtLevel=1", "-cp", BUILD / "web", "Client"],
    "ruby": ["ruby", DATA / "clients/client.rb"],
}
ROUTES = {"direct": {}, "proxy": through(PROXY), "local-proxy": through("localhost")}


@pytest.fixture(scope="module")
def web(module_scratch):
    with the_web(module_scratch) as web:
        yield web


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("language", CLIENTS)
def test_a_request_is_refused_until_its_host_is_allowed(web, language, route):
    command = [*CLIENTS[language], f"https://{PRODUCTION}/secure", f"http://{PRODUCTION}/plain"]
    options = {"user": USER, "env": TRUST | ROUTES[route], "timeout": 280}
    entries = [f"{PRODUCTION}:443", f"{PRODUCTION}:80"]

    def assert_both_arrived(result):
        assert [line.split() for line in result.expect(0).stdout.splitlines()] \
            == [["200", "done"]] * 2
        assert web.paths(PRODUCTION, "DELETE") == ["/secure", "/plain"]
        assert web.heard_of("CONNECT") == (route != "direct")
        web.forget()

    web.forget()
    job = guarded(*command, flags=STRICT, **options).expect(122)
    assert web.openings == []
    secure, plain = job.stdout.splitlines()
    assert secure.startswith("failed ")
    assert plain.startswith("403 ") and "liveguard" in plain and PRODUCTION in plain
    assert {(event["rule"], event["target"]["host"], event["allow"]["value"])
            for event in job.events} == {("remote", PRODUCTION, entry) for entry in entries}
    assert all(entry in job.stderr for entry in entries)

    allowed = [word for entry in entries for word in ("--allow-connect", entry)]
    job = guarded(*command, flags=[*STRICT, *allowed], **options)
    assert_both_arrived(job)
    assert job.events == []

    assert_both_arrived(execute(*command, **options))
