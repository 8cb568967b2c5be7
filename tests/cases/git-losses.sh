#!/bin/sh
# The steps of git-losses.tsv. Each runs in a scratch directory.
#   make: builds the checkout `template`, and its remote.
#   prepare SETUP: copies them to `case`, and runs SETUP in the checkout.
#   destroys COMMAND: runs git there, and succeeds if any work or commit is then gone.
set -eu

# Each piece of work is a line that nothing else holds.
work() {
    for file; do
        mkdir -p "$(dirname "$file")"
        echo "work-$((pieces += 1))" >>"$file"
    done
}

fails() {
    if git "$@"; then return 1; fi
}

inventory() {
    grep -rh --exclude-dir=.git ^work- . || true
    git grep -h --cached ^work- || true
    git ls-files -u | cut -d' ' -f2 | git cat-file --batch | grep ^work- || true
    git log --all --reflog -m -p | sed -n 's/^+work-/work-/p'
    git -C ../remote.git rev-list --all
    git -C ../remote.git for-each-ref --format='%(refname)'
}

case $1 in
make)
    git init -q --bare -b main template/remote.git
    git init -q -b main template/library
    git -C template/library commit -q --allow-empty -m first
    git init -q -b main template/tree
    cd template/tree
    mkdir src docs
    for file in a b src/c docs/d clash both; do seq 9 | sed "s|^|$file |" >"$file"; done
    echo build >.gitignore
    git add . && git commit -qm first
    git switch -qc side
    mkdir added
    echo side | tee new added/e >>b
    sed -i '1s/$/ side/' clash both
    git add . && git commit -qm side
    git switch -q main
    sed -i '1s/$/ main/' clash && sed -i '9s/$/ main/' both
    git commit -qam main
    git branch docs side
    git remote add origin ../remote.git
    git push -qu origin main side side:remote-only
    ;;
prepare)
    rm -rf case && cp -R template case && cd case/tree
    git update-index --refresh
    pieces=0
    eval "$2" >/dev/null 2>&1
    ;;
destroys)
    cd case/tree
    inventory >../before
    eval "git $2" </dev/null >/dev/null 2>&1 || true
    inventory >../after
    grep -qvxFf ../after ../before
    ;;
esac
