#!/bin/sh -e
cat >tox.ini <<'END'
[tox]
skipsdist = true
[testenv]
commands = python -c "open('ran.log', 'w')"
END
tox -qe py
