"""pieces.py SIZE PARAMETERS [QUERY]: speaks the protocol itself, SIZE bytes to a send."""

import os
import socket
import struct
import sys

size, parameters, *queries = sys.argv[1:]
host, port = os.environ["PGHOST"], int(os.environ["PGPORT"])
server = socket.socket(socket.AF_UNIX if host.startswith("/") else socket.AF_INET)
server.connect(f"{host}/.s.PGSQL.{port}" if host.startswith("/") else (host, port))
answers = server.makefile("rb")


def exchange(kind, body):
    message = kind + struct.pack("!I", len(body) + 4) + body
    for at in range(0, len(message), int(size)):
        piece = message[at:at + int(size)]
        server.sendmsg([piece[:1], b"", piece[1:]])
    while kind != b"Z":
        kind, length = struct.unpack("!cI", answers.read(5))
        answer = answers.read(length - 4)
        assert kind != b"E", answer


exchange(b"", struct.pack("!HH", 3, 0) + parameters.replace(",", "\0").encode() + b"\0\0")
for query in queries:
    exchange(b"Q", query.encode() + b"\0")
