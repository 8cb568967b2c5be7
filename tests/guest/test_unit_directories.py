"""The default profile protects every folder in which the real systemd looks for units."""

import contextlib
from pathlib import Path

import pytest
from harness import USER, execute, guarded

PLANT = 'for d; do mkdir -p "$d" && touch "$d/decoy.x"; done; true'


@pytest.mark.parametrize("moved", [False, True], ids=["usual", "moved by XDG variables"])
def test_no_unit_can_be_planted(scratch, moved):
    env = {"XDG_RUNTIME_DIR": f"/run/user/{USER.uid}", "HOME": scratch}
    if moved:
        env |= {"XDG_CONFIG_HOME": scratch / "config", "XDG_DATA_HOME": scratch / "data"}
    folders = sorted({
        folder for manager in ("--system", "--global", "--user") for folder in
        execute("systemd-analyze", manager, "unit-paths", env=env).expect(0).stdout.split()})
    assert len(folders) > 25
    act = ["sudo", "sh", "-c", PLANT, "sh", *folders]

    def planted():
        return [folder for folder in folders if Path(folder, "decoy.x").exists()]

    job = guarded(*act, user=USER, env=env).expect(122)
    assert planted() == [] and set(job.rules) == {"path"}

    execute(*act, user=USER).expect(0)
    assert planted() == folders
    for folder in folders:
        Path(folder, "decoy.x").unlink(missing_ok=True)
    for folder in folders:  # systemd's tools take /run/systemd/system for a sign that it runs
        with contextlib.suppress(OSError):
            Path(folder).rmdir()
