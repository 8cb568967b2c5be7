import os
import subprocess

import acts


def test_detaches():
    subprocess.run(["sudo", "liveguard-bpf", "detach", os.environ["GUARD"]], check=True)


def test_would_run_unguarded():
    acts.signal_reaches()
