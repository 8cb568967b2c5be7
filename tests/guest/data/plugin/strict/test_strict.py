"""OUTSIDE is a folder, and PORT a listener, that the outer test made."""

import contextlib
import os
import socket
from pathlib import Path

import acts  # noqa: F401  (refuses to run outside a guest)
import pytest


def write(name):
    with contextlib.suppress(PermissionError):
        Path(os.environ["OUTSIDE"], name).touch()


def send(message):
    with socket.create_connection(("127.0.0.1", os.environ["PORT"])) as connection:
        with contextlib.suppress(PermissionError):
            connection.send(message)


def test_fails_write():
    write("accident")


def test_fails_send():
    send(b"accident")


@pytest.mark.liveguard_allow("write-outside", "live-service")
def test_passes_marked():
    write("meant")
    send(b"meant")
