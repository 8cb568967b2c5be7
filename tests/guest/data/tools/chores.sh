#!/bin/sh -e
sudo true

# A formatter rewrites a modified file in place, or by a rename over it.
printf 'int  modified ;\n' >modified.c
clang-format -i modified.c
sed -i 's/int/long/' modified.c

# A clean step deletes ignored output, also that of the run before.
rm -rf build
mkdir build
touch build/output

echo fixed name >/tmp/liveguard-tool-test
echo on stderr >/dev/stderr

# pytest's tmp_path adds about this much, and an address holds 107 bytes.
"$PYTHON" -S -c 'import os, socket
socket.socket(socket.AF_UNIX).bind(os.environ["TMPDIR"] + "/" + "s" * 80)'
