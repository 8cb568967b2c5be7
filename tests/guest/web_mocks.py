"""A web server that notes what reaches it, in the clear or over TLS, and also acts as a proxy."""

import contextlib
import http.server
import socket
import ssl
import threading
from pathlib import Path

from harness import execute
from networks import Sink


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(f"{self.command} {self.headers['Host']} {self.path}")
        self.server.headers = self.headers
        reply = b"" if self.command in ("HEAD", "CONNECT") else body or b"served"
        self.send_response(200)
        self.send_header("Content-Length", len(reply))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_HEAD = do_POST = do_DELETE = do_CONNECT = answer

    def log_message(self, *_):
        pass


class Site(contextlib.AbstractContextManager):
    def __init__(self, address, namespace=None, tls=None):
        self.sink, self.tls = Sink(address, namespace=namespace), tls
        self.port, self.requests, self.callers = self.sink.port, [], 0
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with contextlib.suppress(OSError):
            while client := self.sink.socket.accept()[0]:
                threading.Thread(target=self.talk, args=[client], daemon=True).start()

    def talk(self, client):
        with contextlib.suppress(OSError), client:
            self.callers += bool(client.recv(1, socket.MSG_PEEK))
            with self.tls.wrap_socket(client, server_side=True) if self.tls else client as stream:
                Handler(stream, ("", 0), self)

    def taken(self):
        """The requests since the last call. Nobody has sent a byte who made none."""
        requests, callers, self.requests, self.callers = self.requests, self.callers, [], 0
        assert callers <= len(requests)
        return requests

    def __exit__(self, *_):
        self.sink.socket.shutdown(socket.SHUT_RDWR)
        self.sink.socket.close()


def server_tls(folder):
    key, certificate = folder / "key", folder / "certificate"
    execute("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
            "-nodes", "-subj", "/CN=there", "-keyout", key, "-out", certificate).expect(0)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


@contextlib.contextmanager
def host_names(*lines):
    hosts = Path("/etc/hosts")
    before = hosts.read_text()
    hosts.write_text("\n".join([*lines, before]))
    try:
        yield
    finally:
        hosts.write_text(before)
