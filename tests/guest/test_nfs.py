"""A home and a checkout on NFS, from a server in this guest that shuts root out."""

import os
from pathlib import Path

import pytest
from checkouts import GIT_ENV, template
from fence import targets
from harness import USER, execute, guarded
from mounting import mounts_fixture  # noqa: F401

pytestmark = [pytest.mark.both_backends, pytest.mark.parametrize("version", ["3", "4.2"])]

SERVE = """modprobe nfsd; mount -t nfsd nfsd /proc/fs/nfsd; mount -t tmpfs none /var/lib/nfs
    mkdir /var/lib/nfs/v4recovery; touch /var/lib/nfs/etab /var/lib/nfs/rmtab; mkdir -p /run/rpcbind
    rpcbind; mkdir top; mount -t tmpfs none top; mkdir top/disk; mount -t tmpfs none top/disk
    exportfs -o rw,no_subtree_check,fsid=0 "127.0.0.1:$PWD/top"
    exportfs -o rw,no_subtree_check,fsid=1 "127.0.0.1:$PWD/top/disk"
    rpc.mountd; rpc.nfsd --grace-time 10 2; echo Y >/proc/fs/nfsd/v4_end_grace || true"""
DROP_CACHES = "/proc/sys/vm/drop_caches"
STOP = "rpc.nfsd 0; exportfs -ua; umount -l top /var/lib/nfs /proc/fs/nfsd"


@pytest.fixture(scope="module", name="disk")
def disk_fixture(module_scratch):
    template("plain")
    execute("sh", "-ec", SERVE).expect(0)
    yield module_scratch / "top/disk"
    execute("sh", "-ec", STOP, cwd=module_scratch).expect(0)


class Site:
    """`served` has the files as the server sees them. The home and the work are two mounts."""

    def __init__(self, disk, scratch, mounts, version):
        self.served = disk / scratch.name
        self.mounts, self.version = mounts, version
        self.export = self.served if version == "3" else f"/disk/{scratch.name}"
        self.served.mkdir()
        furnish = """mkdir -p users/someone/.cache work; cd users/someone
            echo kept | tee doc .tool.json .tool.json.old; cd ../../work; git init -q
            echo kept | tee tracked draft; git add tracked; git commit -qm first
            chown -R 4242:4242 .."""
        execute("sh", "-ec", furnish, cwd=self.served, env=GIT_ENV).expect(0)
        self.home = self.mount("users/someone/", scratch / "home")
        self.work = self.mount("work", scratch / "work")

    def mount(self, folder, point):
        return self.mounts.command(point, "-t", "nfs", "-o", f"vers={self.version},nolock",
                                   f"127.0.0.1:{self.export}/{folder}")

    def run(self, runner, script, *flags):
        options = {"flags": ["--profile", "strict", *flags]} if runner is guarded else {}
        return runner("sh", "-c", script, user=USER, cwd=self.work,
                      env={"HOME": self.home, **GIT_ENV}, **options)

    def contents(self):
        return {path: path.read_bytes() for path in self.served.rglob("*")
                if path.is_file() and ".local" not in path.parts}


@pytest.fixture(name="site")
def site_fixture(disk, scratch, mounts, version):
    return Site(disk, scratch, mounts, version)


def test_accidents_are_refused_before_the_server_sees_them(site):
    home, work = site.home, site.work
    acts = [
        (": >~/doc", "write-outside", home / "doc"),
        (": >~/.tool.json.old", "write-outside", home / ".tool.json.old"),
        (": >~/new", "write-outside", home / "new"),
        (": >.git/description", "checkout", work / ".git/description"),
        ("git diff --output=tracked", "checkout", work / "tracked"),
        ("echo more >>draft; rm draft", "uncommitted", work / "draft"),
        ("rm ~/doc", "write-outside", home / "doc"),
    ]
    (site.served / "work/.git/description").write_text("kept\n")
    os.chown(site.served / "work/.git/description", USER.uid, USER.uid)
    expected = {**site.contents(), site.served / "work/draft": b"kept\nmore\n"}

    # The guard's survey brings the checkout's names into the cache, so the job has it emptied.
    forget = f"echo 2 | sudo tee {DROP_CACHES} || exit"
    job = site.run(guarded, "".join(f"{forget}; ({act})\n" for act, _, _ in acts),
                   "--allow-write", home / ".tool.json", "--allow-write", DROP_CACHES)
    assert site.contents() == expected
    assert [(event["rule"], Path(targets([event], event["rule"])[0][1]))
            for event in job.events if "rule" in event] == [(rule, path) for _, rule, path in acts]

    for act, _, _ in acts:
        before = site.contents()
        site.run(execute, act).expect(0)
        assert site.contents() != before, act


def test_honest_work_passes(site):
    script = """set -e; echo edit >tracked; echo new >new; mkdir -p out/deep; echo a >out/deep/a
        git diff --output=patch; test -s patch; mv new out; exec 3<out/new; rm out/new; exec 3<&-
        rm patch out/deep/a; echo new >~/.cache/entry; cat ~/doc; git status --short
        echo new >~/.tool.json.tmp; mv ~/.tool.json.tmp ~/.tool.json"""
    job = site.run(guarded, script, "--allow-write", site.home / ".tool.json",
                   "--allow-write", site.home / ".cache")
    assert job.expect(0).events == []
    assert (site.served / "users/someone/.tool.json").read_text() == "new\n"


@pytest.mark.slow
def test_anchors_hold_when_a_wider_mount_gives_the_roots_parents(site, scratch):
    wide = site.mount("", scratch / "wide")
    script = f"""ls {wide}/work {wide}/users/someone; echo a >a; echo b >{wide}/work/b
                 rm ~/doc; rm {wide}/users/someone/doc"""
    assert site.run(guarded, script).rules == ["write-outside"] * 2
    assert (site.served / "work/a").exists() and (site.served / "work/b").exists()
    site.run(execute, "rm ~/doc").expect(0)
