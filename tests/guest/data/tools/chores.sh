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

# As Composer does at its first start.
for folder in ~/.config/composer ~/.local/share/composer; do
  mkdir -p "$folder"
  echo 'Deny from all' >"$folder/.htaccess"
done

# As a headless Chromium does.
mkdir -p ~/.config/chromium/'Crash Reports'/pending

# As pnpm does, to see whether it can link into its store.
mkdir -p ~/.local/share/pnpm/_tmp_1_a
ln build/output ~/.local/share/pnpm/_tmp_1_a/link
rm -r ~/.local/share/pnpm/_tmp_1_a

echo fixed name >/tmp/liveguard-tool-test
echo on stderr >/dev/stderr

# pytest's tmp_path adds about this much, and an address holds 107 bytes.
"$PYTHON" -S -c 'import os, socket
socket.socket(socket.AF_UNIX).bind(os.environ["TMPDIR"] + "/" + "s" * 80)'
