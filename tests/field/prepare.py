"""prepare.py DIR: fetches and builds the suite of that name, as a checkout with work in it."""

import shutil
import subprocess
import sys
from pathlib import Path

from suites import FOLDER, load

# The guest's user.
UID = 4242
GIT = "git -c user.name=field -c user.email=field@example.invalid -c gc.auto=0"
COMMIT = f"git init -q --template= -b main; git add --force .; {GIT} commit -qm upstream"
# A tarball may lack the .gitignore of its project.
DIRTY = f"""{GIT} commit -qam built --allow-empty
    mkdir -p .git/info; git ls-files -o --exclude-standard --directory | sed 's|^|/|' >built
    mv built .git/info/exclude; echo /.env >>.git/info/exclude
    echo SECRET=1 >.env; echo draft >notes.txt; echo edited >>"$(ls | grep -i ^readme | head -n 1)"
    """

folder = Path(sys.argv[1])
suite, tree = load(folder.name), folder / "tree"
shutil.rmtree(tree, ignore_errors=True)
folder.mkdir(parents=True, exist_ok=True)
if suite.source:
    subprocess.run([FOLDER.parent / "fetch-source", suite.source, tree], check=True)
else:
    shutil.copytree(suite.folder, tree)
with open(folder / "build.log", "w") as log:
    script = f"unset MAKEFLAGS; export FIELD={FOLDER}\n{COMMIT}\n{suite.build}\n{DIRTY}"
    if subprocess.run(["sh", "-ec", script], cwd=tree, stdout=log, stderr=log).returncode:
        sys.exit(f"{folder.name} did not build: see {log.name}")
subprocess.run(["tar", "-cf", folder / "tree.tar", f"--owner={UID}", f"--group={UID}",
                "--numeric-owner", "-C", tree, "."], check=True)
shutil.rmtree(tree)
tree.mkdir()
