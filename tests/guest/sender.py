"""sender.py (WAY ADDRESS)...: sends b"hello" to each, and prints "sent" or the errno's name."""

import ctypes
import errno
import os
import socket
import sys

DATA = b"hello"
TCP_FASTOPEN_CONNECT = 30


def parse(text):
    if text[0] in "/@.":
        return socket.AF_UNIX, text.replace("@", "\0")
    host, _, port = text.rpartition(":")
    return socket.AF_INET6 if ":" in host else socket.AF_INET, (host.strip("[]"), int(port))


def by_sendfile(client):
    file = os.memfd_create("data")
    os.write(file, DATA)
    os.sendfile(client.fileno(), file, 0, len(DATA))


def by_splice(client):
    out, into = os.pipe()
    os.write(into, DATA)
    os.splice(out, client.fileno(), len(DATA))


def by_sendmmsg(client):
    data = ctypes.create_string_buffer(DATA)
    segment = (ctypes.c_size_t * 2)(ctypes.addressof(data), len(DATA))
    message = (ctypes.c_size_t * 8)(0, 0, ctypes.addressof(segment), 1)
    if ctypes.CDLL(None, use_errno=True).sendmmsg(client.fileno(), message, 1, 0) < 0:
        raise OSError(ctypes.get_errno(), "sendmmsg")


CALLS = {
    "send": lambda client: client.send(DATA),
    "write": lambda client: os.write(client.fileno(), DATA),
    "writev": lambda client: os.writev(client.fileno(), [b"", DATA[:2], DATA[2:]]),
    "sendmsg": lambda client: client.sendmsg([DATA]),
    "sendmmsg": by_sendmmsg,
    "sendfile": by_sendfile,
    "splice": by_splice,
}


def send(way, text):
    family, address = parse(text)
    kind = socket.SOCK_DGRAM if way.startswith("udp") else socket.SOCK_STREAM
    with socket.socket(family, kind, socket.IPPROTO_MPTCP if way == "mptcp" else 0) as client:
        if way == "fastopen":
            return client.sendto(DATA, socket.MSG_FASTOPEN, address)
        if way == "udp":
            return client.sendto(DATA, address)
        if way == "fastopen-connect":
            client.setsockopt(socket.IPPROTO_TCP, TCP_FASTOPEN_CONNECT, 1)
        client.connect(address)
        if way == "probe":
            return client.send(b"")
        return CALLS.get(way, CALLS["send"])(client)


if __name__ == "__main__":
    for pair in zip(sys.argv[1::2], sys.argv[2::2]):
        try:
            send(*pair)
            print("sent")
        except OSError as error:
            print(errno.errorcode[error.errno])
