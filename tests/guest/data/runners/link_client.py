"""Makes requests and signals a decoy. Prints the answers that it got."""

import contextlib
import errno
import json
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

THREAD, PROCESS = 0, 1
PING, ENTER, LEAVE, DENIALS, NESTING, ALLOW = 1, 2, 3, 4, 8, 10


def ask(*fields):
    try:
        os.symlink("/dev/null/liveguard/" + "/".join(map(str, fields)), "link")
    except OSError as error:
        return error.errno - 2048 if error.errno >= 2048 else errno.errorcode[error.errno]


def act():
    with contextlib.suppress(PermissionError):
        os.kill(int(sys.argv[1]), signal.SIGTERM)


def act_in_own_scope():
    ask(THREAD, ENTER, 0, "thread")
    act()
    ask(THREAD, LEAVE)


answers = {"ping": ask(THREAD, PING), "unknown op": ask(THREAD, 99), "no fields": ask(),
           "leave with none": ask(PROCESS, LEAVE), "allow with none": ask(PROCESS, ALLOW, 0, "a")}
older, newer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
older.submit(int).result()

ask(PROCESS, ENTER, 0, "first")
older.submit(act).result()
newer.submit(act).result()
older.submit(act_in_own_scope).result()
answers.update(count=ask(PROCESS, DENIALS, 0, 0), direct=ask(PROCESS, DENIALS, 3, 0))
ask(PROCESS, LEAVE, 4)

ask(PROCESS, ENTER, 0, "second")
ask(PROCESS, ALLOW, 0, "signal-outside")
newer.submit(act).result()
answers["17th waiver"] = [ask(PROCESS, ALLOW, 0, rule) for rule in range(16)][-1]
answers["17th scope"] = [ask(PROCESS, ENTER, 0, "") for _ in range(16)][-1]
for _ in range(16):
    ask(PROCESS, LEAVE, 4)
answers["depth after leaving"] = ask(PROCESS, NESTING)
act()

steps = [(PROCESS, ENTER), (THREAD, ENTER), (THREAD, LEAVE), (PROCESS, LEAVE)]
answers["failures in 9000 rounds"] = 0
for _ in range(9000):
    answers["failures in 9000 rounds"] += any([ask(*step) for step in steps])
print(json.dumps(answers))
