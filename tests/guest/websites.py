"""Another machine's web server and a proxy, with a certificate that the guest trusts for a time."""

import contextlib
import hashlib
import select
import socket
import ssl
import struct
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from harness import USER, execute
from networks import THERE, inside, other_machine

REGISTRY, ASSETS, PRODUCTION, PROXY = NAMES = [
    "registry.test", "assets.test", "production.test", "proxy.test"]
PROXY_PORT = 3128
CA_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")
TRUST = {name: CA_BUNDLE for name in ("NODE_EXTRA_CA_CERTS", "PIP_CERT", "SSL_CERT_FILE")}


def through(proxy):
    """The variables that send every client there."""
    return {name: f"http://{proxy}:{PROXY_PORT}"
            for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy")}


class Server(ThreadingHTTPServer):
    """Threads of this process, and so outside every job."""

    def __init__(self, web, address, handler, tls=None):
        super().__init__(address, handler)
        self.web, self.tls = web, tls

    def server_bind(self):
        """Without the base class's look-up of its own name."""
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)

    def finish_request(self, connection, peer):
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            if not (opening := connection.recv(1 << 16, socket.MSG_PEEK)):
                return
            self.web.openings.append(opening)
            if self.tls:
                connection = self.tls.wrap_socket(connection, server_side=True)
            with connection:
                super().finish_request(connection, peer)


class Site(SimpleHTTPRequestHandler):
    """Serves one folder under every name, and its *.git through git. It agrees to any change."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, connection, peer, server):
        super().__init__(connection, peer, server, directory=server.web.root)

    def log_message(self, *_):
        pass

    def log_request(self, *_):
        host = self.headers.get("Host", "").split(":")[0]
        self.server.web.requests.append((self.command, host, urlsplit(self.path).path))

    def send_error(self, code, *_):
        """Keeps the connection, since each handshake is slow under emulation."""
        self.answer(b"", status=code)

    def answer(self, body, content_type="text/plain", status=200):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    def git(self):
        url = urlsplit(self.path)
        request = {"GIT_PROJECT_ROOT": self.directory, "GIT_HTTP_EXPORT_ALL": "1",
                   "REQUEST_METHOD": self.command, "PATH_INFO": url.path, "QUERY_STRING": url.query,
                   "CONTENT_TYPE": self.headers.get("Content-Type", "")}
        head, body = subprocess.run(["git", "http-backend"], env=request, input=self.body(),
                                    user=USER.uid, stdout=subprocess.PIPE
                                    ).stdout.split(b"\r\n\r\n", 1)
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.answer(body, fields.get("Content-Type"), int(fields.get("Status", "200")[:3]))

    def do_GET(self):
        return self.git() if ".git/" in self.path else super().do_GET()

    def do_POST(self):
        if ".git/" in self.path:
            return self.git()
        self.body()
        self.answer(b"done\n")

    do_DELETE = do_PATCH = do_PUT = do_POST


class Proxy(Site):
    """Leads every request to the other machine."""

    def forward(self, port, opening):
        self.close_connection = True
        with socket.create_connection((THERE, port)) as site:
            site.sendall(opening)
            other = {site: self.connection, self.connection: site}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)

    def do_CONNECT(self):
        self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        self.forward(int(self.path.split(":")[1]), b"")

    def do_GET(self):
        url = urlsplit(self.path)
        request = f"{self.command} {url.path} HTTP/1.0\r\nHost: {url.netloc}\r\n\r\n"
        self.forward(80, request.encode())

    do_DELETE = do_GET


class Web:
    def __init__(self, root, namespace):
        self.root, self.namespace = root, namespace
        self.openings = []  # the first bytes of each connection, to a site or a proxy
        self.requests = []  # method, host and path of what a site has answered

    def forget(self):
        self.openings.clear()
        self.requests.clear()

    def heard_of(self, name):
        """Whether a TLS hello or a request with this name has come."""
        return any(name.encode() in opening for opening in self.openings)

    def paths(self, host, method="GET"):
        return [request[2] for request in self.requests if request[:2] == (method, host)]


def certify(folder):
    """Gives the certificate of a new authority, and a context for NAMES that it has signed."""
    new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
           "-nodes"]
    execute(*new, "-subj", "/CN=authority", "-keyout", "ca.key", "-out", "ca.pem",
            "-addext", "keyUsage=keyCertSign", cwd=folder).expect(0)
    execute(*new, "-subj", "/CN=site", "-keyout", "site.key", "-out", "site.pem",
            "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE",
            "-addext", "subjectAltName=" + ",".join(f"DNS:{name}" for name in NAMES),
            cwd=folder).expect(0)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "site.pem", folder / "site.key")
    return (folder / "ca.pem").read_text(), tls


def java_keystore(certificate):
    """A JKS file that trusts one certificate. keytool would take half a minute."""
    der = ssl.PEM_cert_to_DER_cert(certificate)
    store = struct.pack(">4IH2sQH5sI", 0xFEEDFEED, 2, 1, 2, 2, b"ca", 0, 5, b"X.509", len(der))
    key = "changeit".encode("utf-16-be") + b"Mighty Aphrodite"
    return store + der + hashlib.sha1(key + store + der).digest()


@contextlib.contextmanager
def replaced(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    before = path.read_bytes() if path.exists() else None
    path.write_bytes(content)
    try:
        yield
    finally:
        path.unlink() if before is None else path.write_bytes(before)


@contextlib.contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


@contextlib.contextmanager
def the_web(folder):
    """All NAMES share one address. There is a proxy at PROXY, and one at localhost."""
    authority, tls = certify(folder)
    hosts = Path("/etc/hosts")
    with other_machine() as namespace, contextlib.ExitStack() as stack:
        for path, content in {
            hosts: hosts.read_bytes() + f"\n{THERE} {' '.join(NAMES)}\n".encode(),
            CA_BUNDLE: authority.encode(),
            Path("/etc/ssl/certs/java/cacerts"): java_keystore(authority),
        }.items():
            stack.enter_context(replaced(path, content))
        web = Web(folder / "www", namespace)
        web.root.mkdir()
        with inside(namespace):
            servers = [Server(web, (THERE, 80), Site), Server(web, (THERE, 443), Site, tls),
                       Server(web, (THERE, PROXY_PORT), Proxy)]
        for server in [*servers, Server(web, ("127.0.0.1", PROXY_PORT), Proxy)]:
            stack.enter_context(serving(server))
        yield web
