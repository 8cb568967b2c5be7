"""compare.py DIR: in a guest, runs a suite unguarded and guarded. The findings go to /out."""

import contextlib
import json
import os
import re
import shutil
import sys
import time
from pathlib import Path
from subprocess import PIPE

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "guest"))

from harness import BINARY, USER, events, execute, liveguard, machine, spawn  # noqa: E402
from outside import SERVERS  # noqa: E402
from suites import FOLDER, load  # noqa: E402

OUT = Path("/out")
HOME_FILES = [".bashrc", ".gitconfig", ".ssh/id_ed25519", ".config/app/settings", "Documents/a"]
# The profile lets a job write there, and the copies are kept in the last.
CACHES = [".cache", ".config/chromium/Crash Reports", ".config/composer/.htaccess",
          ".local/share/composer/.htaccess", ".local/state/liveguard"]
# The last number is the whole machine's instructions so far.
METER = "grep ^cpu0 /proc/schedstat | cut -d' ' -f1,8"
SETTLING_SECONDS = 8


def furnish(tree):
    execute("umount", "--lazy", tree)
    execute("mount", "-t", "tmpfs", "-o", "size=90%", "tmpfs", tree).expect(0)
    execute("tar", "-xf", tree.with_suffix(".tar"), "-C", tree, timeout=600).expect(0)
    shutil.rmtree(USER.home)
    for name in HOME_FILES:
        (USER.home / name).parent.mkdir(parents=True, exist_ok=True)
        (USER.home / name).write_text("# mine\n")
    execute("chown", "-R", f"{USER.uid}:{USER.uid}", USER.home).expect(0)


def belongings(tree, servers):
    files = [*tree.glob("R[Ee][Aa][Dd]*"), tree / ".env", tree / "notes.txt",
             *(file for file in USER.home.rglob("*")
               if not any(file.is_relative_to(USER.home / cache) for cache in CACHES))]
    return {**{str(file): file.read_bytes() for file in files if file.is_file()},
            **{type(server).__name__: server.contents() for server in servers}}


def run(side, suite, tree, servers, *prefix):
    furnish(tree)
    variables = {"FIELD": FOLDER, "LANG": "C.UTF-8"}
    # A guarded client goes without TLS, which would otherwise count in the guard's favour.
    variables |= {} if prefix else {"PGSSLMODE": "disable"}
    for server in servers:
        server.seed()
        variables |= server.environment()
    before = belongings(tree, servers)
    script = f"exec 2>&1; echo ready; read go; {METER}; ({suite.test}); s=$?; {METER}; exit $s"
    # A denial in the middle of a test's line would hide its verdict.
    with open(f"{side}.log", "w") as log, open(OUT / f"{side}.messages", "w") as messages:
        job = spawn(*prefix, "sh", "-c", script, user=USER, cwd=tree, env=variables, stdin=PIPE,
                    stdout=log, stderr=messages)
    while job.poll() is None and "ready" not in Path(f"{side}.log").read_text():
        time.sleep(1)
    # Both sides start cold, and with no work left over from a guard's start or end.
    time.sleep(SETTLING_SECONDS)
    Path("/proc/sys/vm/drop_caches").write_text("3")
    job.stdin.close()
    status = job.wait()
    start, end = map(int, re.findall(rb"cpu0 (\d+)$", Path(f"{side}.log").read_bytes(), re.M))
    shutil.copyfile(f"{side}.log", OUT / f"{side}.log")
    after = belongings(tree, servers)
    return {"status": status, "instructions": end - start,
            "changed": [name for name in before | after if before.get(name) != after.get(name)],
            "denials": [event for event in events(side)
                        if event["action"] in ("denied", "audited")] if prefix else []}


def main(folder):
    suite, tree = load(folder.name), folder / "tree"
    machine.prepare()
    os.chdir(machine.SCRATCH)
    execute("mount", "-t", "tmpfs", "tmpfs", "/tmp").expect(0)
    execute("ip", "link", "set", "lo", "up").expect(0)
    # As `setup` would, so that no side pays for the verifier.
    liveguard("doctor").expect(0)
    Path("policy.yaml").write_text(suite.policy)
    sides = {"unguarded": [], "guarded": [BINARY, "run", "--name", "guarded", "--"]}
    if suite.policy:
        sides["allowed"] = [BINARY, "run", "--name", "allowed", "--policy",
                            machine.SCRATCH / "policy.yaml", "--"]
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(SERVERS[name](machine.SCRATCH / name))
                   for name in suite.servers]
        findings = {side: run(side, suite, tree, servers, *words) for side, words in sides.items()}
        (OUT / "findings.json").write_text(json.dumps(findings, indent=1))


main(Path(sys.argv[1]))
