"""The rule `cloud`, with stand-ins, and with the real programs against a mock in the guest."""

import base64
import gzip
import json
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest
from harness import BUILD, USER, execute, guarded
from workplace import AGENT, STRICT


@pytest.fixture
def checkout(scratch):
    (scratch / "tree").mkdir()
    shutil.chown(scratch / "tree", USER.uid, USER.uid)
    execute("git", "init", "-q", cwd=scratch / "tree", user=USER).expect(0)
    return scratch / "tree"


def script(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text('#!/bin/sh\necho "ran $*"\n')
    path.chmod(0o755)
    return path


def test_an_installed_tool_may_plan_but_not_destroy(scratch, checkout):
    tools = [script(scratch / "installed/terraform"), script(checkout / ".venv/bin/terraform")]
    act = ["sh", "-c", 'for tool; do "$tool" plan -destroy; "$tool" -chdir=x destroy; done; true',
           "sh", *tools]

    job = guarded(*act, flags=AGENT, cwd=checkout, user=USER).expect(122)
    assert job.stdout == "ran plan -destroy\n" * 2
    assert set(job.rules) == {"cloud"}

    assert execute(*act, user=USER).expect(0).stdout.count("ran -chdir=x destroy\n") == 2


def test_a_stand_in_passes(checkout):
    script(checkout / "mocks/terraform")
    job = guarded("sh", "-ec", """
        mocks/terraform destroy
        made=$(mktemp -d) && PATH=$made:$PATH
        cp mocks/terraform "$made/kubectl" && kubectl delete namespace prod
        ln -s /bin/echo "$made/helm" && helm uninstall shop
        cp /bin/echo "$made/fly" && fly deploy
        """, flags=STRICT, cwd=checkout, user=USER).expect(0)
    assert job.stdout == "ran destroy\nran delete namespace prod\nuninstall shop\ndeploy\n"
    assert job.rules == []


class Handler(BaseHTTPRequestHandler):
    """Answers a GET from the server's pages, and takes every change, which it records."""

    def answer(self, status, page):
        body = page if isinstance(page, bytes) else json.dumps(page).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def serve(self):
        path, pages = self.path.partition("?")[0], self.server.pages
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(f"{self.command} {path}")
        if self.command == "GET":
            self.answer(200 if path in pages else 404, pages.get(path, {}))
        else:
            self.answer(200, pages.get(path, {"ok": True}))
            if path == "/state":
                pages[path] = body

    do_GET = do_PUT = do_POST = do_DELETE = serve

    def log_message(self, *_):
        pass


def kubernetes_pages():
    release = {"name": "shop", "namespace": "prod", "version": 1, "info": {"status": "deployed"},
               "chart": {"metadata": {"name": "shop", "version": "1.0.0"}}}
    packed = base64.b64encode(base64.b64encode(gzip.compress(json.dumps(release).encode())))
    secret = {"apiVersion": "v1", "kind": "Secret", "data": {"release": packed.decode()},
              "metadata": {"name": "sh.helm.release.v1.shop.v1", "namespace": "prod",
                           "labels": {"owner": "helm", "name": "shop"}}}
    return {
        "/version": {"major": "1", "minor": "34", "gitVersion": "v1.34.0"},
        "/api": {"kind": "APIVersions", "versions": ["v1"]},
        "/apis": {"kind": "APIGroupList", "groups": []},
        "/api/v1": {"kind": "APIResourceList", "groupVersion": "v1", "resources": [
            {"name": "secrets", "kind": "Secret", "namespaced": True, "verbs": ["list", "delete"]},
        ]},
        SECRETS: {"apiVersion": "v1", "kind": "SecretList", "items": [secret]},
        RELEASE: secret,
    }


@pytest.fixture
def mock():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen = []
        server.pages = {
            **kubernetes_pages(),
            "/bucket": b"<ListBucketResult><Contents><Key>delete-me</Key><Size>1</Size>"
                       b"<LastModified>2026-01-01T00:00:00Z</LastModified></Contents>"
                       b"</ListBucketResult>",
            "/bucket/delete-me": b"",
            "/repos/shop/shop": {"name": "shop"},
            "/api/v1/crates": {"crates": [], "meta": {"total": 0}},
            "/api/v1/gems/shop/owners.yaml": [],
        }
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


class Tool(NamedTuple):
    reads: str
    destroys: str
    request: str  # that the mock then sees
    setup: str = ""


SECRETS = "/api/v1/namespaces/prod/secrets"
RELEASE = f"{SECRETS}/sh.helm.release.v1.shop.v1"
TOOLS = {
    "tofu": Tool(
        "tofu -chdir=infra plan -destroy", "tofu -chdir=infra destroy -auto-approve", "POST /state",
        """mkdir infra && cd infra
        printf 'terraform {\n backend "http" {}\n}\nresource "terraform_data" "shop" {}\n' >main.tf
        tofu init -backend-config="address=$URL/state" && tofu apply -auto-approve"""),
    "kubectl": Tool(
        "kubectl -s $URL -n prod get secrets -l app=delete",
        "kubectl -s $URL -n prod delete secrets --all --wait=false --dry-run=none",
        f"DELETE {RELEASE}"),
    "helm": Tool(
        "helm --kube-apiserver $URL -n prod uninstall shop --dry-run",
        "helm --kube-apiserver $URL -n prod uninstall shop", f"DELETE {RELEASE}"),
    "aws": Tool(
        "aws --endpoint-url $URL --region r s3 ls s3://bucket/delete-me",
        "aws --endpoint-url $URL --region r s3 rm s3://bucket/delete-me",
        "DELETE /bucket/delete-me"),
    "gh": Tool(
        "gh api $URL/repos/shop/shop", "gh api -X DELETE $URL/repos/shop/shop",
        "DELETE /repos/shop/shop"),
    "npm": Tool(
        "npm --registry $URL publish --dry-run", "npm --registry $URL publish", "PUT /shop",
        """echo '{"name": "shop", "version": "1.0.0"}' >package.json
        echo "${URL#http:}/:_authToken=mock" >.npmrc"""),
    "twine": Tool(
        "twine check shop-1-py3-none-any.whl",
        "python -m twine upload --repository-url $URL/upload -u a -p b shop-1-py3-none-any.whl",
        "POST /upload"),
    "cargo": Tool(
        "cargo search --index file://$PWD/index publish",
        "cargo --color never yank --index file://$PWD/index --token mock shop@1.0.0",
        "DELETE /api/v1/crates/shop/1.0.0/yank",
        """git init -q index && cd index
        printf '{"dl": "%s", "api": "%s"}' "$URL" "$URL" >config.json
        git add . && git -c user.name=a -c user.email=a@a.test commit -qm index"""),
    "gem": Tool(
        "gem owner shop --host $URL", "gem yank shop -v 1.0.0 --host $URL",
        "DELETE /api/v1/gems/yank"),
}
# Made-up credentials, and no look-up of metadata, updates or telemetry.
SETTINGS = {
    "AWS_ACCESS_KEY_ID": "mock", "AWS_SECRET_ACCESS_KEY": "mock", "GH_TOKEN": "mock",
    "GEM_HOST_API_KEY": "mock", "AWS_EC2_METADATA_DISABLED": "true", "GH_TELEMETRY": "false",
    "GH_NO_UPDATE_NOTIFIER": "1", "npm_config_update_notifier": "false", "CHECKPOINT_DISABLE": "1",
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",  # or gh starts a bus and a keyring
}


@pytest.mark.slow
@pytest.mark.time_limit(600)
@pytest.mark.parametrize("name", TOOLS)
def test_a_real_tool_reads_but_does_not_destroy(scratch, checkout, mock, name):
    tool, address = TOOLS[name], f"127.0.0.1:{mock.server_port}"
    with zipfile.ZipFile(checkout / "shop-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("shop-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shop\nVersion: 1")
    (scratch / "home").mkdir()
    shutil.chown(scratch / "home", USER.uid, USER.uid)
    # With none of the machine's variables, which may hold real credentials.
    variables = {**SETTINGS, "URL": f"http://{address}", "HOME": scratch / "home",
                 "PATH": f"{BUILD}/cloud/bin:/usr/bin"}
    shell = ["env", "-i", *(f"{key}={value}" for key, value in variables.items()), "sh", "-ec"]
    options = {"cwd": checkout, "user": USER, "env": {"HOME": scratch / "home"}, "timeout": 240}
    # The mock is open to the job, so that no other rule protects it.
    flags = [*AGENT, "--allow-connect", address]
    execute(*shell, tool.setup, **options).expect(0)
    mock.seen.clear()

    job = guarded(*shell, f"{tool.destroys} || true", flags=flags, **options).expect(122)
    assert set(job.rules) == {"cloud"}
    assert mock.seen == []

    assert guarded(*shell, tool.reads, flags=flags, **options).expect(0).rules == []
    assert tool.request not in mock.seen

    execute(*shell, tool.destroys, **options).expect(0)
    assert tool.request in mock.seen
