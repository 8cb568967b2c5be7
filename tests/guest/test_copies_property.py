"""After any sequence of commands, each version that was not the job's is there or comes back."""

import random

import pytest
from workplace import AGENT, STRICT, Workplace

FILES = ["clean", "other", "staged", "untracked", "src/edited", "src/new", "data/table.csv",
         "data/deep/more", "data/new", ".env", ".wt/a/draft", ".wt/a/other", "notes/idea"]
FOLDERS = ["src", "data", "data/deep", "notes", ".wt/a", "moved"]
COMMANDS = [
    "echo job >{file}", "echo job >>{file}", ": >{file}", "rm {file}", "mv {file} {other}",
    "cp {file} {other}", "sed -i 's/^/job /' {file}", "ln -sf {other} {file}", "chmod 600 {file}",
    "rm -rf {folder}", "mv {folder} {place}", "mkdir -p {folder}",
    "git checkout -q -- .", "git restore {file}", "git reset -q --hard", "git clean -fdq",
    "git clean -ffdxq", "git stash -uq", "git stash -aq", "git stash pop -q", "git stash drop -q",
    "git add -A", "git commit -qam job", "git checkout -qf side", "git checkout -qf main",
    "git rm -qf {file}", "git worktree remove -f .wt/a", "git -C .wt/a reset -q --hard",
]
STEPS = 25


def play(place, job, chance):
    """Returns all that the developer has written, and the steps."""
    saved = {name: state[1] for name, state in place.files().items()
             if state[1] in (b"mine\n", b"rows\n", b"more\n", b"SECRET=1\n", b"SECRET=2\n")}
    versions, script = set(saved.values()), []
    for number in range(STEPS):
        file, other = chance.sample(FILES, 2)
        if chance.random() < 0.3:
            text = f"saved-{number}"
            step = (f"mkdir -p $(dirname {file}) && " + chance.choice([
                f"test ! -L {file} && echo {text} >{file}", f"echo {text} >swap && mv swap {file}"
            ]))
            script.append(f"developer: {step}")
            if file != ".env" and place.shell(step).returncode == 0:
                versions.add(f"{text}\n".encode())
                # It answers once the keeper has caught up, which it does within a second anyway.
                place.restore("--list").expect(0)
        else:
            folder, target = chance.sample(FOLDERS, 2)
            script.append(
                chance.choice(COMMANDS).format(file=file, other=other, folder=folder, place=target))
            job.ask(f"({script[-1]}) >/dev/null 2>&1 </dev/null; echo")
    return versions, script


def contents(place):
    return {content for _, content in place.files().values()}


@pytest.mark.parametrize("flags, seed", [
    *((AGENT, seed) for seed in range(2)),
    (STRICT, 3), *(pytest.param(flags, seed, marks=pytest.mark.slow) for flags in (AGENT, STRICT)
                   for seed in range(4, 16))
])
def test_nothing_of_the_developers_is_lost(flags, seed):
    place = Workplace()
    job = place.start(flags)
    versions, script = play(place, job, random.Random(seed))
    assert job.finish().returncode in (0, 122)

    found = contents(place)
    place.restore().expect(0)
    found |= contents(place)
    for line in place.restore("--list").expect(0).stdout.splitlines():
        if "--copy" in line and not versions <= found:
            place.shell(line).expect(0)
            found |= contents(place)
    assert versions <= found, "\n".join(script)
