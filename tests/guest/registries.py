"""Publishes the packages of data/fetchers in a server's folder, as each registry lays them out."""

import base64
import hashlib
import io
import json
import os
import shutil
import tarfile
import zipfile
from pathlib import Path

from harness import BUILD, USER, execute
from websites import REGISTRY

DATA = Path(__file__).parent / "data/fetchers"
PREBUILT = "prebuilt = True\n"
URL = f"https://{REGISTRY}"
# What a user with a private registry has set anyway.
SETTINGS = {"PIP_INDEX_URL": f"{URL}/simple", "npm_config_registry": f"{URL}/npm/",
            "GOPROXY": f"{URL}/go", "GONOSUMDB": "code.test"}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def tarball(folder, prefix):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", format=tarfile.USTAR_FORMAT) as archive:
        for file in folder.glob("*.*"):
            archive.add(file, f"{prefix}/{file.name}")
    return packed.getvalue()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def commit(folder):
    """Makes the folder a checkout of the test user's, with all in it committed."""
    for path in [folder, *folder.rglob("*")]:
        os.chown(path, USER.uid, USER.uid)
    execute("sh", "-ec", """git init -q --template= -b master; git add .
            git -c user.name=test -c user.email=test@example.invalid commit -qm first""",
            cwd=folder, user=USER).expect(0)


def assets(root):
    put(root / "prebuilt", PREBUILT)


def git(root):
    put(root / "greeting.git/README", "hello\n")
    commit(root / "greeting.git")


def wheel(root):
    info = "greeting-1.0.dist-info"
    put(root / "simple/greeting/greeting-1.0-py3-none-any.whl", zipped({
        "greeting.py": (DATA / "python/dependency/greeting.py").read_text(),
        f"{info}/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": ""}))


def sdist(root):
    put(root / "simple/greeting/greeting-1.0.tar.gz",
        tarball(DATA / "python/dependency", "greeting-1.0"))


def npm(root):
    for folder in (DATA / "node/dependency", DATA / "node/tool"):
        manifest = json.loads((folder / "package.json").read_text())
        name, version, packed = manifest["name"], manifest["version"], tarball(folder, "package")
        digest = base64.b64encode(hashlib.sha512(packed).digest()).decode()
        manifest["dist"] = {"tarball": f"{URL}/npm/{name}.tgz", "integrity": f"sha512-{digest}"}
        put(root / f"npm/{name}.tgz", packed)
        put(root / f"npm/{name}", json.dumps({"name": name, "dist-tags": {"latest": version},
                                              "versions": {version: manifest}}))


def go(root):
    """Gives the lines of go.sum."""
    def checksum(files):
        lines = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n"
                        for name in sorted(files))
        return "h1:" + base64.b64encode(hashlib.sha256(lines.encode()).digest()).decode()

    module, source = "code.test/greeting", DATA / "go/dependency"
    files = {f"{module}@v1.0.0/{file.name}": file.read_bytes() for file in source.iterdir()}
    manifest = (source / "go.mod").read_bytes()
    for name, content in {"list": "v1.0.0\n", "v1.0.0.info": '{"Version": "v1.0.0"}',
                          "v1.0.0.mod": manifest, "v1.0.0.zip": zipped(files)}.items():
        put(root / "go" / module / "@v" / name, content)
    return (f"{module} v1.0.0 {checksum(files)}\n"
            f"{module} v1.0.0/go.mod {checksum({'go.mod': manifest})}\n")


def crates(root):
    """With its index in git, since Debian 12's cargo knows no other kind."""
    packed = tarball(DATA / "rust/dependency", "greeting-1.0.0")
    put(root / "crates/greeting/1.0.0/download", packed)
    put(root / "crates.git/config.json", json.dumps({"dl": f"{URL}/crates"}))
    put(root / "crates.git/gr/ee/greeting", json.dumps({
        "name": "greeting", "vers": "1.0.0", "deps": [], "features": {},
        "cksum": hashlib.sha256(packed).hexdigest()}))
    commit(root / "crates.git")


def maven(root):
    (root / "maven").symlink_to("/usr/share/maven-repo")


def gems(root):
    shutil.copytree(BUILD / "web/gems", root / "gems")


def debian(root):
    folder = root / "debian"
    folder.mkdir()
    source = shutil.copytree(DATA / "apt/dependency", folder / "source")
    (source / "DEBIAN").chmod(0o755)
    execute("dpkg-deb", "-Znone", "--build", source, folder / "greeting.deb").expect(0)
    packed = (folder / "greeting.deb").read_bytes()
    index = (source / "DEBIAN/control").read_text() + (
        f"Filename: greeting.deb\nSize: {len(packed)}\n"
        f"SHA256: {hashlib.sha256(packed).hexdigest()}\n")
    put(folder / "Packages", index)
    put(folder / "Release", "Date: Sat, 01 Jan 2000 00:00:00 UTC\nSHA256:\n"
        f" {hashlib.sha256(index.encode()).hexdigest()} {len(index)} Packages\n")
