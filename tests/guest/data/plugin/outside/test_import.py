from acts import signal_reaches

signal_reaches()


def test_passes_innocent():
    pass
