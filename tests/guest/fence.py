"""Guards with one of the strict file rules alone. It borrows the exceptions of that profile."""

import json
import tempfile

from harness import program
from harness.machine import SCRATCH


def only(*rules, allow=(), **settings):
    """The flags for a policy that enforces these rules, with these entries of write.allow."""
    policy = {"version": 1, "extends": "none", "enforce": rules, **settings}
    if allow:
        policy["write"] = {"allow": [str(entry) for entry in allow]}
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", dir=SCRATCH, delete=False) as file:
        json.dump(policy, file)
    (SCRATCH / file.name).chmod(0o644)
    return ["--policy", file.name]


def call(runner, words, **options):
    """The errno of one system call, as programs/file_call.c makes it."""
    return runner(program("file_call"), *words.split(), **options).returncode


def targets(events, rule):
    """The operation and the path of each event, all of which must be this rule's."""
    assert {(event["kind"], event["rule"]) for event in events} <= {("file", rule)}
    return [(event["target"]["operation"], event["target"]["path"]) for event in events]
