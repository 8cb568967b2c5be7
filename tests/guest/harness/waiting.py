import time


def wait_for(condition, what="the condition", timeout=60):
    """Polls until condition() is true, and returns its value."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(pause * 2, 0.25)
    return value
