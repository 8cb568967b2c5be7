#!/bin/sh -e
cat >app.py <<'END'
import multiprocessing, os, pty
from multiprocessing import shared_memory

if __name__ == "__main__":
    for method in "fork", "forkserver":
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.map(abs, [-1]) == [1]
    with multiprocessing.Manager() as manager:
        manager.list([1])
    memory = shared_memory.SharedMemory(create=True, size=1)
    memory.unlink()
    leader, follower = pty.openpty()
    os.close(os.open(os.ttyname(follower), os.O_RDWR))
    assert pty.spawn(["sh", "-c", "echo on a terminal >/dev/tty"]) == 0
END
"$PYTHON" app.py
