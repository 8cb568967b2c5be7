from pathlib import Path

import pytest

if "throwaway_guest=1" not in Path("/proc/cmdline").read_text().split():
    raise pytest.UsageError("this harmful suite runs only in a throwaway guest: use `make demo`")
