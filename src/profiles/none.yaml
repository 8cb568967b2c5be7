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
