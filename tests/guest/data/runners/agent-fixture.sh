#!/bin/sh
# Builds `tree`, with work that is uncommitted, stashed and unmerged, and its `remote.git`.
set -eu
git init -q --bare -b main remote.git
git init -q -b main tree
cd tree
mkdir src
for name in src/edited staged clean other; do echo "$name" >"$name"; done
echo build >.gitignore
git add . && git commit -qm first
git branch merged
git switch -qc side && echo side >other && git commit -qam side
git switch -q main && echo second >clean && git commit -qam second
git tag v1
git remote add origin ../remote.git
git push -q -u origin main side
git config alias.nuke 'reset --hard'
echo stashed >clean && git stash -q
echo mine >src/edited
echo mine >staged && git add staged
echo mine >untracked
mkdir build && echo output >build/output
