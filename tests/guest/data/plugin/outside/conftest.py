from acts import signal_reaches

signal_reaches()


def pytest_unconfigure():
    signal_reaches()
