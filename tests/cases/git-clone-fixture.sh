#!/bin/sh
# Builds the checkout that git-clone.tsv assumes: an up-to-date partial clone with a submodule.
# Usage: git-clone-fixture.sh DIR
# Beside DIR lie its remotes, origin.git, far.git and sub.git, and its linked worktree DIR.side.
set -eu
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY
export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null GIT_TEMPLATE_DIR=
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
export GIT_AUTHOR_NAME=Test GIT_AUTHOR_EMAIL=test@example.invalid
export GIT_COMMITTER_NAME=Test GIT_COMMITTER_EMAIL=test@example.invalid

# commit FILE TEXT
commit() { echo "$2" >"$1" && git add "$1" && git commit -qm "$1: $2"; }

mkdir "$1"
dir=$(cd "$1" && pwd)
cd "$dir/.."

git init -q -b main draft && (cd draft && commit s.txt one)
git clone -q --bare draft sub.git && rm -rf draft
git init -q -b main draft
(
    cd draft
    git submodule -q add ../sub.git sub
    commit a.txt one && commit b.txt old && git tag v1 && commit b.txt new
)
git clone -q --bare draft origin.git && git clone -q --bare draft far.git && rm -rf draft
git -C origin.git config uploadpack.allowFilter true

git clone -q --filter=blob:none --recurse-submodules "file://$PWD/origin.git" "$dir"
cd "$dir"
git remote set-url origin ../origin.git
git submodule -q sync
git config branch.main.pushRemote origin
git config core.hooksPath .husky/_
git config alias.ship 'push -qf origin HEAD~1:main'
git config --add list.item a && git config --add list.item b
printf '[Hand]\nWritten="a b" ; so\n[include]\n\tpath = more\n' >>.git/config

# This stands in for ssh, and runs the command here.
# shellcheck disable=SC2016
git config core.sshCommand 'f() { for last; do :; done; cd .. && eval "$last"; }; f'
git config ssh.variant simple
git config -f .git/more remote.far.url git@far.invalid:far.git
git config -f .git/more url.git@far.invalid:.insteadOf short:

git worktree add -q "$dir.side"
echo untracked >"$dir.side/notes.txt"
echo stashed >a.txt && git stash -q
echo edited >a.txt
