"""A kernel that the programs do not fit gets a refusal, and never the weaker back end."""

from pathlib import Path

import pytest
from harness import BACKEND, BINARY, PINS, execute

pytestmark = pytest.mark.no_guard

BTF = Path("/sys/kernel/btf/vmlinux")
PREFIX = {"lsm": "bpf_lsm_", "fmod_ret": "security_"}[BACKEND]
HIDE_LSMS = "busybox mount -t tmpfs none /sys/kernel/security"


def run_after(mounts, *verb):
    verb = verb or ("run", "--", "touch", "ran")
    return execute("unshare", "--mount", "sh", "-c", f'{mounts} && exec "$@"', "sh", BINARY, *verb)


def altered_types(**names):
    """The command that shows the loader the kernel's types, some under other names."""
    types = BTF.read_bytes()
    altered = bytearray(types)
    for old, new in names.items():
        start = types.index(f"\0{old}\0".encode()) + 1
        altered[start:start + len(old)] = new.encode().ljust(len(old), b"\0")
    Path("types").write_bytes(altered)
    return f"busybox mount --bind types {BTF}"


def assert_refusal(result, *words):
    assert all(word in result.expect(125).stderr for word in words), result
    assert not Path("ran").exists() and not PINS.exists()


@pytest.mark.both_backends
@pytest.mark.parametrize("names, hook, cause", [
    ({"iattr": "other"}, "inode_setattr", "no argument"),
    ({"new_dentry": "target"}, "inode_link", "several arguments"),
    ({f"{PREFIX}inode_mkdir": "gone"}, "inode_mkdir", "no hook"),
], ids=["missing", "ambiguous", "gone"])
def test_a_hook_that_cannot_be_read_is_named(names, hook, cause):
    assert_refusal(run_after(altered_types(**names)), PREFIX + hook, cause)


@pytest.mark.parametrize("also", ["true", HIDE_LSMS], ids=["listed", "unlisted"])
def test_rejected_lsm_programs_do_not_become_fmod_ret(also):
    # The verifier rejects an LSM program for a function that is no hook. fmod_ret needs neither.
    types = altered_types(bpf_lsm_inode_unlink="gone", shrink_dcache_parent="bpf_lsm_inode_unlink")
    assert_refusal(run_after(f"{types} && {also}"), "refuses to load BPF LSM", "LIVEGUARD_DEBUG")


@pytest.mark.both_backends
def test_the_back_end_is_found_without_the_list_of_lsms():
    assert f"with the {BACKEND} back end" in run_after(HIDE_LSMS, "doctor").expect(0).stdout
