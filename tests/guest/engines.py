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
import socketserver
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
# Podman's client keeps its own files in the home.
PODMAN_CLIENT = 'export HOME="$TMPDIR" XDG_RUNTIME_DIR="$TMPDIR"'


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
        return json.loads(answer.splitlines()[-1]) if answer.strip() else None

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

    def try_accidents(self, accidents, prelude="true"):
        """Each is refused and changes nothing. Then each succeeds unguarded, in this order."""
        before = self.state()
        job = self.shell()
        job.ask(f"{prelude}; echo")
        for command, _ in accidents:
            code, output = job.do(command)
            assert code != 0 and "liveguard: denied" in output, (command, output)
        job.finish().expect(122)
        assert acts(job.events()) == [act for _, act in accidents]
        assert self.state() == before
        self.unguarded("\n".join(["export TMPDIR=$(mktemp -d)", prelude,
                                  *(command for command, _ in accidents)])).expect(0)
        assert self.state() != before

    def pull_beside_a_user(self, client, prelude="true"):
        """A pull passes, unless it would move the tag of a container outside the job."""
        with registry("pulled") as (image, publish):
            publish(Image("old"))
            pull = f"{client} pull -q {image}"
            first = self.guarded(f"{prelude}; {pull}; {client} run --network none --rm {image} "
                                 "echo ran").expect(0)
            assert first.stdout.split()[-1] == "ran" and first.events == []
            self.ask("POST", f"/images/box/tag?repo={image}&tag=local")
            self.run("live", image=image, start=False)
            self.run("built", image=f"{image}:local", start=False)
            again = self.guarded(f"{prelude}; {pull}; ! {pull}:local").expect(0)
            assert again.events == []
            self.ask("DELETE", "/containers/built")
            publish(Image("new"))
            assert not acts(self.guarded(f"{prelude}; {client} create {image} a").expect(0).events)
            self.try_accidents([(pull, f"retag image {image}:latest"),
                                (f"{client} pull -a {image}", f"retag image {image}:latest")],
                               prelude)

    def load_beside_a_user(self, client, packers, prelude="true"):
        """The same for a load, of a plain archive and of one from each packer."""
        self.ask("POST", "/images/load", Image("old").saved("loaded:v1"))
        self.run("live", image="loaded:v1", start=False)
        Path("same").write_bytes(Image("old").saved("loaded:v1"))
        Path("other").write_bytes(Image("other").saved("loaded:v2"))
        Path("new").write_bytes(Image("new").saved("loaded:v1"))
        job = self.guarded(f"{prelude}; {client} load -i same; {packers[0]} <other | {client} load")
        assert job.expect(0).events == [] and any(tag.endswith("loaded:v2") for tag in self.tags())
        self.try_accidents([(f"{packer} <new | {client} load", "retag image loaded:v1")
                            for packer in ["cat", *packers]], prelude)

    def clear(self):
        for name in self.containers():
            self.call("DELETE", f"/containers/{name}?force=1&v=1")
        for name in self.volumes():
            self.ask("DELETE", f"/volumes/{name}")
        for name in self.networks():
            self.ask("DELETE", f"/networks/{name}")

    def unguarded(self, script):
        return execute("sh", "-ec", script, user=USER, env=self.env, timeout=280)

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
def serving(engine, folder, *argv, **env):
    with mounted("-t", "tmpfs", "tmpfs", folder), without_apparmor(folder):
        with open(folder / "log", "w") as log:
            daemon = spawn(*argv, stdout=log, stderr=log, env={"PATH": PATH, **env})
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


def docker(folder, **env):
    """At its usual socket. The guest has no netfilter, so docker-proxy serves published ports."""
    folder.mkdir()
    return serving(Engine("/run/docker.sock", {}), folder, "dockerd", "--iptables=false",
                   "--ip-masq=false", "--data-root", folder / "data", "--exec-root", "/run/dockerd",
                   **env)


def podman(folder):
    folder.mkdir()
    url = f"unix://{folder}/podman.sock"
    Path("/etc/containers/registries.conf.d/loopback.conf").write_text(
        '[[registry]]\nlocation = "127.0.0.1"\ninsecure = true\n')
    engine = Engine(folder / "podman.sock", {"DOCKER_HOST": url, "CONTAINER_HOST": url})
    return serving(engine, folder, "podman", "--root", folder / "data", "--runroot", "/run/podmand",
                   "--cgroup-manager=cgroupfs", "--events-backend=file", "system", "service",
                   "--time=0", url)


class MockHandler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self, value):
        body = json.dumps(value).encode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


@contextlib.contextmanager
def mock(handler):
    """At Docker's usual socket."""
    engine = Engine("/run/docker.sock", {})
    with socketserver.ThreadingUnixStreamServer(str(engine.socket), handler) as server:
        server.daemon_threads, server.engine = True, engine
        engine.socket.chmod(0o666)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield engine
        finally:
            server.shutdown()
            engine.socket.unlink()


def digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


class Image:
    """Images of different words have different ids."""

    def __init__(self, word):
        self.files = archive({"bin/busybox": "/bin/busybox"}, ["echo"])
        self.config = json.dumps({
            "architecture": "amd64", "os": "linux", "config": {"Labels": {"word": word}},
            "rootfs": {"type": "layers", "diff_ids": [digest(self.files)]}}).encode()
        self.id = digest(self.config)

    def saved(self, tag):
        """As `docker save` writes it, with the tag at the very end."""
        config = f"{self.id.partition(':')[2]}.json"
        manifest = [{"Config": config, "RepoTags": [tag], "Layers": ["layer.tar"]}]
        data = io.BytesIO()
        with tarfile.open(fileobj=data, mode="w") as tar:
            for name, content in [(config, self.config), ("layer.tar", self.files),
                                  ("manifest.json", json.dumps(manifest).encode())]:
                member = tarfile.TarInfo(name)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
        return data.getvalue()


class Registry(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        kind, body = self.server.content.get(self.path.rpartition("/")[2], (None, b"{}"))
        self.send_response(200 if kind or self.path == "/v2/" else 404)
        self.send_header("Content-Type", kind or "application/json")
        self.send_header("Content-Length", len(body))
        self.send_header("Docker-Content-Digest", digest(body))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def registry(name):
    """Yields an image's reference on the loopback address, and what sets its tag `latest`."""
    def add(kind, data):
        kind = f"application/vnd.docker.{kind}"
        data = json.dumps({"schemaVersion": 2, "mediaType": kind, **data}).encode() if isinstance(
            data, dict) else data
        server.content[digest(data)] = kind, data
        return {"mediaType": kind, "size": len(data), "digest": digest(data)}

    def publish(image):
        manifest = add("distribution.manifest.v2+json", {
            "config": add("container.image.v1+json", image.config),
            "layers": [add("image.rootfs.diff.tar.gzip", gzip.compress(image.files, 1, mtime=0))]})
        listed = add("distribution.manifest.list.v2+json", {
            "manifests": [manifest | {"platform": {"architecture": "amd64", "os": "linux"}}]})
        server.content["latest"] = server.content[listed["digest"]]

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        server.content = {"list": ("application/json", b'{"tags": ["latest"]}')}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}/{name}", publish
        server.shutdown()


def acts(events):
    """The events of the rule, each as "OPERATION OBJECT NAME"."""
    return [" ".join(event["target"].values()) for event in events if event["kind"] == "container"]


def leftovers(events):
    return {(event["action"], *event["target"].values()) for event in events
            if event["kind"] == "orphan"}
