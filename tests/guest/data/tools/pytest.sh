#!/bin/sh -e
# VENV is a virtualenv outside the checkout, with a module that nobody has imported yet.
cat >test_app.py <<'END'
import installed

def test_temporary_file(tmp_path):
    (tmp_path / "file").write_text(installed.NAME)
END
"$VENV/bin/python" -m pytest -q test_app.py
