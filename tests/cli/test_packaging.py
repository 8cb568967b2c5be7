"""What `make install`, `make deb`, `make static` and `make wheel` produce."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def output(*argv):
    result = subprocess.run(argv, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")
            if path.is_file() and "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def make(binary):
    build = os.path.relpath(binary.parent, ROOT)
    return lambda *goals: output("env", "-u", "MAKEFLAGS", "make", "-C", ROOT, f"BUILD={build}",
                                 *goals)


def test_install_and_uninstall(make, tmp_path):
    places = [f"DESTDIR={tmp_path}/a stage", "PREFIX=/opt/guard"]
    prefix = tmp_path / "a stage/opt/guard"
    recipes = files_under(ROOT / "src/integrations/recipes")
    make("install", *places)
    assert files_under(prefix) == {
        "bin/liveguard-bpf",
        "include/liveguard.h",
        "share/man/man1/liveguard-bpf.1",
        "share/bash-completion/completions/liveguard-bpf",
        "share/zsh/site-functions/_liveguard-bpf",
        "share/liveguard-bpf/liveguard.schema.json",
        "share/doc/liveguard-bpf/README.md",
        "share/doc/liveguard-bpf/CHANGELOG.md",
        *(f"share/doc/liveguard-bpf/docs/{page}" for page in files_under(ROOT / "docs")),
        *(f"share/liveguard-bpf/recipes/{recipe}" for recipe in recipes),
    }
    assert output(prefix / "bin/liveguard-bpf", "--version").startswith("liveguard-bpf ")
    make("uninstall", *places)
    assert files_under(tmp_path) == set()


def test_deb_has_no_lintian_error_and_names_its_libraries(make, binary):
    make("deb")
    version = output(binary, "--version").split()[1]
    deb = binary.parent / f"dist/liveguard-bpf_{version}_amd64.deb"
    output("lintian", "--fail-on", "error", deb)
    assert "libbpf1" in output("dpkg-deb", "--field", deb, "Depends")


def test_dist_refuses_a_tag_of_another_version():
    result = subprocess.run(["make", "-C", ROOT, "--dry-run", "dist", "TAG=v0.0.0"],
                            capture_output=True, text=True)
    assert result.returncode != 0 and "the tag is v0.0.0" in result.stderr


def test_static_binary_needs_no_library(make, binary):
    make("static")
    assert "(NEEDED)" in output("readelf", "--dynamic", binary)
    assert "(NEEDED)" not in output("readelf", "--dynamic", binary.parent / "static/liveguard-bpf")


def test_no_call_needs_a_glibc_after_2_34(binary):
    """A later glibc renames some old calls to __isoc23_*, which an earlier one builds as well."""
    calls = re.findall(r" (\w+)@GLIBC_2\.(\d+)", output("nm", "--dynamic", binary))
    assert len(calls) > 50
    assert [name for name, minor in calls if int(minor) > 34 and "isoc23" not in name] == []


def test_wheel_holds_the_plugin_and_leaves_the_sources_alone(make, binary):
    sources = files_under(ROOT / "src/integrations/pytest")
    make("--always-make", "wheel")
    assert files_under(ROOT / "src/integrations/pytest") == sources
    [path] = binary.parent.glob("dist/*.whl")
    with zipfile.ZipFile(path) as wheel:
        [entry_points] = [name for name in wheel.namelist() if name.endswith("/entry_points.txt")]
        assert "pytest_liveguard" in wheel.read(entry_points).decode()
        assert any(name.startswith("pytest_liveguard") and name.endswith(".py")
                   for name in wheel.namelist())
