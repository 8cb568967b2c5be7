"""The servers that stand outside a suite's job, with development data in them."""

import contextlib
import os
import shutil
from pathlib import Path

import engines
import servers
from harness import USER
from servers import LIVE, must

IMAGE = "busybox:1.31.0-uclibc"


class Postgres(servers.Postgres):
    def contents(self):
        return self.query("TABLE orders", r"\d", database=LIVE)


class MariaDB(servers.MySQL):
    def contents(self):
        return self.query(f"SELECT * FROM {LIVE}.orders", f"SHOW TABLES FROM {LIVE}")


class Redis(servers.Redis):
    def contents(self):
        return self.query("keys", "*"), self.query("get", "session")


class Docker:
    """With the image that Compose's suite would pull, and a developer's container and volume."""

    def __init__(self, engine):
        os.chown(engine.socket, 0, USER.uid)
        root = Path("busybox")
        for name in "bin", "tmp", "etc":
            (root / name).mkdir(parents=True)
        shutil.copy("/bin/busybox", root / "bin")
        must("chroot", root, "/bin/busybox", "--install", "-s", "/bin")
        must("sh", "-c", f"tar -cC busybox . | docker import -c 'CMD [\"sh\"]' - {IMAGE}")
        must("docker", "run", "-d", "--name=live", "-v", "data:/data", IMAGE, "sleep", "1000000")

    def seed(self):
        must("docker", "exec", "live", "sh", "-c", "echo mine >/data/file")

    def environment(self):
        return {}

    def contents(self):
        return must("docker", "exec", "live", "cat", "/data/file")


@contextlib.contextmanager
def docker(folder):
    with engines.docker(folder) as engine:
        yield Docker(engine)


def plain(kind):
    return lambda folder: contextlib.nullcontext(kind(folder))


SERVERS = {"postgres": plain(Postgres), "mariadb": plain(MariaDB), "redis": plain(Redis),
           "docker": docker}
