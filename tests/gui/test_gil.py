"""Background work waits while the window lays out and paints."""

from threading import Event
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QObject

from bvdesk.core.cancel import cancellable, checkpoint
from bvdesk.gui import gil


class Layouts(QObject):
    """Each layout takes 5 ms on a manual clock, and asks for the next."""

    def __init__(self):
        super().__init__()
        self.now = 0.0
        self.were_workers_held = []

    def ask(self):
        QCoreApplication.postEvent(self, QEvent(QEvent.Type.User))

    def customEvent(self, event):
        self.were_workers_held.append(gil.are_workers_held())
        self.now += 0.005
        if len(self.were_workers_held) < 4:
            self.ask()


@pytest.fixture
def layouts(qtbot, monkeypatch):
    layouts = Layouts()
    monkeypatch.setattr(gil, "time", SimpleNamespace(perf_counter=lambda: layouts.now))
    gate = gil.WorkerGate(layouts)
    yield layouts
    gil.release_workers()
    gate.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def test_workers_are_held_for_a_chain_of_layouts_and_no_longer(qtbot, layouts):
    gil.hold_workers()
    layouts.ask()
    qtbot.waitUntil(lambda: not gil.are_workers_held(), timeout=60_000)
    assert layouts.were_workers_held == [True] * 4


def test_only_cancellable_work_waits_and_it_ends_a_hold_that_lasts_too_long(layouts):
    gil.hold_workers()
    checkpoint()
    assert gil.are_workers_held()
    with cancellable(Event()):
        assert not gil.are_workers_held()
