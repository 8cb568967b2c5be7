"""The product's verbs."""

import itertools
import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .cgroups import Cgroup
from .machine import BINARY
from .processes import Result, execute

numbers = itertools.count(1)


def unique_name():
    return f"guard-{next(numbers)}"


def with_profile(flags, cwd=None):
    """A test of one rule names no policy, and gets `basic`, so that few other rules have a say."""
    is_named = {"--profile", "--policy"} & {str(flag).split("=")[0] for flag in flags}
    has_file = os.path.exists(Path(cwd or ".") / ".liveguard.yaml")
    return flags if is_named or has_file else ["--profile", "basic", *flags]


def liveguard(*arguments, **options):
    """Runs the binary. Takes the options of execute()."""
    return execute(BINARY, *arguments, **options)


def status():
    return json.loads(liveguard("status", "--json").expect(0).stdout)


def guard_names():
    return [guard["name"] for guard in status()["guards"]]


def events(name):
    """Every event of a guard so far, whether it still stands or has ended."""
    lines = liveguard("tail", name, "--json", "--no-follow").expect(0).stdout.split("\n")
    return [json.loads(line) for line in lines if line]


@dataclass(repr=False)
class Job(Result):
    name: str

    @cached_property
    def events(self):
        return events(self.name)

    @property
    def rules(self):
        return [event.get("rule") for event in self.events]


def guarded(*argv, flags=(), **options):
    """`liveguard-bpf run FLAGS -- ARGV`, with the events that it caused."""
    name, flags = unique_name(), with_profile(flags, options.get("cwd"))
    return Job(**vars(liveguard("run", "--name", name, *flags, "--", *argv, **options)), name=name)


class Guard:
    """An attached guard. execute() and spawn() start commands in its job."""

    def __init__(self, name, cgroup):
        self.name = name
        self.cgroup = cgroup
        self.execute = cgroup.execute
        self.spawn = cgroup.spawn
        self.seen = 0

    def events(self):
        return events(self.name)

    def new_events(self):
        """The events since the last call, for a guard that several cases share."""
        fresh = self.events()[self.seen:]
        self.seen += len(fresh)
        return fresh

    def status(self):
        return next(guard for guard in status()["guards"] if guard["name"] == self.name)

    def detach(self, *flags):
        return liveguard("detach", self.name, *flags)


def attach(*flags, cgroup=None, name=None, **options):
    """`liveguard-bpf attach FLAGS`, by default on a fresh cgroup, and from the root directory."""
    options.setdefault("cwd", "/")
    guard = Guard(name or unique_name(), cgroup or Cgroup())
    flags = with_profile(flags, options.get("cwd"))
    liveguard("attach", "--cgroup", guard.cgroup, "--name", guard.name, *flags, **options).expect(0)
    return guard
