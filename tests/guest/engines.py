"""A real Docker engine, or Podman's API service, with an image made on the spot."""

import contextlib
import gzip
import hashlib
import http.client
import http.server
import io
import json
import os
import socket
import tarfile
import threading
from pathlib import Path
from urllib.parse import quote

from harness import BUILD, USER, execute, guarded, spawn, wait_for
from harness.jobs import Shell

COMPOSE = BUILD / "conda/bin/docker-compose"
BUILDX = BUILD / "conda/bin/docker-buildx"
STRICT = ["--profile", "strict"]
APPARMOR = Path("/sys/kernel/security/apparmor")
# Debian's own client, whatever else is installed.
PATH = "/usr/sbin:/usr/bin:/usr/local/bin"
APPLETS = "sh cat echo true sleep rm mkdir kill httpd tty head wc test touch".split()
# As PID 1, a program ignores TERM, and `docker stop` would wait.
IDLE = ["sh", "-c", "trap exit TERM; sleep 3000 & wait"]


def archive(files, links=()):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as tar:
        for name, source in files.items():
            tar.add(source, name)
        for name in links:
            link = tarfile.TarInfo(f"bin/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            tar.addfile(link)
    return data.getvalue()


class Engine:
    """The tests' own way to it leads past every guard."""

    def __init__(self, socket_path, env):
        self.socket = Path(socket_path)
        self.env = {"PATH": PATH, **env}

    def call(self, method, path, body=None):
        connection = http.client.HTTPConnection("docker")
        connection.sock = socket.socket(socket.AF_UNIX)
        with contextlib.closing(connection):
            connection.sock.connect(str(self.socket))
            is_json = isinstance(body, dict)
            connection.request(method, path, json.dumps(body) if is_json else body,
                               {"Content-Type": f"application/{'json' if is_json else 'x-tar'}"})
            response = connection.getresponse()
            return response.status, response.read()

    def ask(self, method, path, body=None):
        status, answer = self.call(method, path, body)
        assert status < 300, answer
        return json.loads(answer.splitlines()[-1]) if answer else None

    def is_up(self):
        with contextlib.suppress(OSError):
            return self.call("GET", "/_ping")[0] == 200

    def import_image(self, name, files=None, changes=()):
        change = "".join(f"&changes={quote(each)}" for each in changes)
        self.ask("POST", f"/images/create?fromSrc=-&repo={name}{change}",
                 archive({"bin/busybox": "/bin/busybox", **(files or {})}, APPLETS))

    def run(self, name, command=IDLE, image="box", start=True, **host):
        """Starts a container that belongs to no job, and returns its id."""
        made = self.ask("POST", f"/containers/create?name={name}", {
            "Image": image, "Cmd": command, "HostConfig": {"NetworkMode": "none", **host}})
        if start:
            self.ask("POST", f"/containers/{name}/start")
        return made["Id"]

    def containers(self):
        return {each["Names"][0][1:]: each["State"]
                for each in self.ask("GET", "/containers/json?all=1")}

    def volumes(self):
        return {each["Name"] for each in self.ask("GET", "/volumes")["Volumes"] or []}

    def networks(self):
        names = {each["Name"] for each in self.ask("GET", "/networks")}
        return names - {"bridge", "host", "none", "podman"}

    def tags(self):
        return {tag: each["Id"] for each in self.ask("GET", "/images/json")
                for tag in each["RepoTags"] or []}

    def state(self):
        return self.containers(), self.volumes(), self.networks(), self.tags()

    def clear(self):
        for name in self.containers():
            self.call("DELETE", f"/containers/{name}?force=1&v=1")
        for name in self.volumes():
            self.ask("DELETE", f"/volumes/{name}")
        for name in self.networks():
            self.ask("DELETE", f"/networks/{name}")

    def unguarded(self, script):
        return execute("sh", "-ec", script, user=USER, env=self.env)

    def guarded(self, script, flags=(), env=None, user=USER, **options):
        return guarded("sh", "-ec", script, flags=[*STRICT, *flags], user=user,
                       env=self.env | (env or {}), **{"timeout": 280, **options})

    def shell(self, flags=(), user=USER):
        return Job(flags=[*STRICT, *flags], user=user, env=self.env)


class Job(Shell):
    def do(self, command):
        """Returns the status, and all the output on one line."""
        self.write(f"out=$({{ {command}; }} 2>&1 </dev/null)")
        answer = self.ask('printf "%s %s" $? "$out" | tr "\\n" " "; echo')
        status, _, output = answer.partition(" ")
        return int(status), output

    def must(self, command):
        status, output = self.do(command)
        assert status == 0, f"{command}: {output}\n{self.stderr()}"
        return output


@contextlib.contextmanager
def mounted(*arguments):
    execute("mount", *arguments).expect(0)
    try:
        yield
    finally:
        execute("umount", "--lazy", arguments[-1]).expect(0)


@contextlib.contextmanager
def without_apparmor(folder):
    """An engine that sees it wants to load a profile, and the guest has no parser for that."""
    with contextlib.ExitStack() as mounts:
        if APPARMOR.exists():
            (folder / "no").write_text("N\n")
            mounts.enter_context(mounted("-t", "tmpfs", "tmpfs", APPARMOR))
            mounts.enter_context(
                mounted("--bind", folder / "no", "/sys/module/apparmor/parameters/enabled"))
        yield


@contextlib.contextmanager
def serving(engine, folder, *argv):
    with mounted("-t", "tmpfs", "tmpfs", folder), without_apparmor(folder):
        with open(folder / "log", "w") as log:
            daemon = spawn(*argv, stdout=log, stderr=log, env={"PATH": PATH})
        try:
            wait_for(lambda: daemon.poll() is not None or engine.is_up(), "the engine", timeout=240)
            assert engine.is_up(), (folder / "log").read_text()
            os.chown(engine.socket, 0, USER.second_group)
            engine.socket.chmod(0o660)
            engine.import_image("box")
            yield engine
            engine.clear()
        finally:
            daemon.terminate()
            daemon.wait()
            engine.socket.unlink(missing_ok=True)


def docker(folder):
    """At its usual socket. The guest has no netfilter, so docker-proxy serves published ports."""
    folder.mkdir()
    return serving(Engine("/run/docker.sock", {}), folder, "dockerd", "--iptables=false",
                   "--ip-masq=false", "--data-root", folder / "data", "--exec-root", "/run/dockerd")


def podman(folder):
    folder.mkdir()
    url = f"unix://{folder}/podman.sock"
    engine = Engine(folder / "podman.sock", {"DOCKER_HOST": url, "CONTAINER_HOST": url})
    return serving(engine, folder, "podman", "--root", folder / "data", "--runroot", "/run/podmand",
                   "--cgroup-manager=cgroupfs", "--events-backend=file", "system", "service",
                   "--time=0", url)


@contextlib.contextmanager
def registry(name):
    """Serves one image on the loopback address, and yields its reference."""
    def digest(data):
        return f"sha256:{hashlib.sha256(data).hexdigest()}"

    def described(data, kind):
        return {"mediaType": f"application/vnd.docker.{kind}", "size": len(data),
                "digest": digest(data)}

    files = archive({"bin/busybox": "/bin/busybox"}, ["echo"])
    layer = gzip.compress(files, 1)
    config = json.dumps({"architecture": "amd64", "os": "linux", "config": {},
                         "rootfs": {"type": "layers", "diff_ids": [digest(files)]}}).encode()
    kind = "application/vnd.docker.distribution.manifest.v2+json"
    manifest = json.dumps({"schemaVersion": 2, "mediaType": kind,
                           "config": described(config, "container.image.v1+json"),
                           "layers": [described(layer, "image.rootfs.diff.tar.gzip")]}).encode()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            blobs = {digest(config): config, digest(layer): layer}
            body = blobs.get(self.path.rpartition("/")[2], manifest)
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}/{name}"
        server.shutdown()


def acts(events):
    """The events of the rule, each as "OPERATION OBJECT NAME"."""
    return [" ".join(event["target"].values()) for event in events if event["kind"] == "container"]


def leftovers(events):
    return {(event["action"], *event["target"].values()) for event in events
            if event["kind"] == "orphan"}
