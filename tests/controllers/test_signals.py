import sys

from bvdesk.controllers.signals import Signal


def test_a_slot_that_raises_is_reported_and_stops_neither_the_others_nor_the_sender(monkeypatch):
    heard = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: heard.append(kind))
    signal = Signal[int]()
    signal.connect(lambda number: 1 / number)
    signal.connect(heard.append)
    signal.emit(0)
    assert heard == [ZeroDivisionError, 0]


def test_a_slot_may_disconnect_itself():
    heard = []
    signal = Signal[int]()

    def once(number):
        signal.disconnect(once)
        heard.append(-number)

    signal.connect(once)
    signal.connect(heard.append)
    signal.emit(1)
    signal.emit(2)
    assert heard == [-1, 1, 2]
