#!/bin/sh
# Builds `tree`, with work that is uncommitted, ignored, stashed and unmerged, and `remote.git`.
set -eu
git init -q --bare -b main remote.git
git init -q -b main tree
cd tree
mkdir -p src .git/hooks .git/info
for name in src/edited staged clean other; do echo "$name" >"$name"; done
printf '%s\n' build/ .env dev.db data/ .wt/ >.gitignore
git add . && git commit -qm first
git branch merged
git switch -qc side && echo side >other && git commit -qam side
git switch -q main && echo second >clean && git commit -qam second
git remote add origin ../remote.git
git push -q -u origin main side
git tag -am note v1
git config alias.nuke 'reset --hard'
echo stashed >clean && git stash -q
echo mine >src/edited
echo mine >staged && git add staged
echo mine >untracked && chmod 750 untracked
mkdir build && echo output >build/output

echo SECRET=1 >.env
sqlite3 dev.db 'create table users as select 1'
mkdir -p data/deep/empty && chmod 700 data/deep
echo rows >data/table.csv && echo more >data/deep/more && ln -s table.csv data/link
git worktree add -q -b inner .wt/a
echo SECRET=2 >.wt/a/.env && echo mine >.wt/a/clean && echo mine >.wt/a/draft
