# The signal rules only. Every policy starts from here, so it also says how interpreters and
# multi-call binaries are told what to run. Options that only check a script's syntax count as
# code options, since nothing runs.
version: 1
interpreters:
  - program: [python, "python[0-9]*", pypy, "pypy[0-9]*"]
    value-options: [-W, -X, --check-hash-based-pycs]
    module-options: -m
    code-options: -c
  - program: [sh, ash, bash, dash, ksh, mksh, zsh]
    value-options: [-o, -O, +o, +O, --rcfile, --init-file]
    code-options: [-c, -s, -n]
  - program: [node, nodejs]
    value-options: [-r, --require, --import, --loader, --experimental-loader, -C, --conditions,
                    --env-file, --title]
    code-options: [-e, --eval, -p, --print, -c, --check]
  - program: [perl, "perl5*"]
    value-options: [-I, -M, -m]
    code-options: [-e, -E, -c]
  - program: [ruby, "ruby[0-9]*"]
    value-options: [-I, -r, -C, -E]
    code-options: [-e, -c]
  - program: [busybox, "busybox[-.]*", toybox]
    multi-call: true
    code-options: [--help, --install, --show]
# An event masks each argument that is not known to be harmless. Besides these, it shows the
# program, the names of options, paths that exist, and the words of the rule that was broken.
arguments:
  show: [
    # Verbs.
    abort, add, amend, apply, attach, branch, build, call, check, checkout, cherry, clean, clone,
    commit, compose, config, continue, create, daemon, delete, deploy, destroy, disable, down, drop,
    enable, exec, expire, fetch, flushall, flushdb, freeze, gc, get, init, install, kill, list, mask,
    merge, migrate, pick, prune, publish, pull, push, rebase, reboot, reflog, reload, remote, remove,
    reset, restart, restore, revert, rmi, run, serve, set, start, stash, status, stop, submodule,
    switch, sync, tag, uninstall, unset, up, update, upgrade, watch, worktree,
    # What they act on.
    all, container, dev, HEAD, http, image, infinity, lib, main, master, network, origin, server,
    src, system, volume,
    # Tests and their runners.
    bats, cargo, cli, count, discover, e2e, integration, jest, mocha, nextest, node, npm, nox, pip,
    pytest, python, python3, race, short, spec, test, tests, timeout, tox, unit, unittest, vitest,
    # The shell.
    bash, cd, do, done, echo, elif, else, exit, export, "false", fi, for, if, in, read, sh, sleep,
    then, trap, "true", wait, while,
    # Signals.
    CONT, HUP, INT, QUIT, TERM, USR1, USR2, SIGHUP, SIGINT, SIGKILL, SIGSTOP, SIGTERM,
    # Units.
    "*.mount", "*.path", "*.scope", "*.service", "*.slice", "*.socket", "*.target", "*.timer"]
  # One that follows an option may be its value, and stays masked.
  operands: {systemctl: 2, service: 2, loginctl: 1, pkill: 1, killall: 1, git: 1, docker: 1,
             podman: 1, kubectl: 1, npm: 1, pnpm: 1, yarn: 1, cargo: 1, go: 1, make: 1}
  hide-after: ["*pass*", "*pwd", "*secret*", "*token*", "*key", "*auth", "*credential*", "*-pin",
               "*-pw", "*-cli -a", "sshpass -p", "mongo* -p", "docker -p", "podman -p"]
