import time

from PySide6.QtCore import QCoreApplication, QEvent, QObject

from bvdesk.core.cancel import has_right_of_way, take_right_of_way
from bvdesk.gui.jobs import Jobs


class Layouts(QObject):
    """Each takes a while, and asks for the next."""

    def __init__(self):
        super().__init__()
        self.had_the_way = []

    def ask(self):
        QCoreApplication.postEvent(self, QEvent(QEvent.Type.User))

    def customEvent(self, event):
        self.had_the_way.append(has_right_of_way())
        time.sleep(0.005)
        if len(self.had_the_way) < 4:
            self.ask()


def test_background_work_waits_for_a_chain_of_layouts_and_no_longer(qtbot):
    layouts = Layouts()
    Jobs(layouts)
    take_right_of_way()
    layouts.ask()
    qtbot.waitUntil(lambda: not has_right_of_way())
    assert layouts.had_the_way == [True] * 4
