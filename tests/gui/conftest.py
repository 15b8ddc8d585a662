import gc
from types import MethodType

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QKeyCombination, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from bvdesk.controllers.provenance import RunLog
from bvdesk.engine.study.presets import find_study
from bvdesk.gui.gil import WorkerGate
from bvdesk.gui.widgets.keys import shortcuts
from bvdesk.gui.window.main_window import MainWindow
from tests.controllers.harness import end_shared_workers_before, share_workers


@pytest.fixture(autouse=True)
def shared_workers(monkeypatch):
    share_workers(monkeypatch)


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    end_shared_workers_before(nextitem)


@pytest.fixture(autouse=True, scope="session")
def frozen_heap():
    """Spare the collection after each window from scanning all that was imported, as the app does."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def new_window(qtbot, monkeypatch):
    """Makes windows, and closes them after the test."""
    monkeypatch.setattr(RunLog, "long_run_seconds", 99)  # a busy machine must not turn a short run into a long one
    if not isinstance(QMessageBox.question, MethodType):  # no `person` is there to answer
        monkeypatch.setattr(QMessageBox, "question", lambda *given: pytest.fail(f"It asked: {given[2]}"))
    gc.disable()  # as in the app, Qt's objects are collected only on this thread
    made = []

    def make():
        made.append(window := MainWindow())
        WorkerGate(window)
        window.resize(1280, 720)
        window.show()
        return window

    yield make
    for window in made:
        window.controllers.prepare_to_close = lambda: True
        window.close()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def settle(qtbot, window):
    """Load a study if one is given, wait for the run to end, and give its result."""

    def wait(study=None, window=window):
        if study:
            window.session.load(find_study(study))
        qtbot.waitUntil(lambda: window.session.is_idle, timeout=120_000)
        window.grab()
        return window.session.result

    return wait


@pytest.fixture
def relaunch(new_window, settle):
    """Close the window that is given, if any, and launch another."""

    def launch(closing=None):
        assert closing is None or closing.close()
        window = new_window()
        window.controllers.is_first_launch = False
        window.controllers.start()
        settle(window=window)
        return window

    return launch


@pytest.fixture
def enter(qtbot, window):
    """Open More, type into the field of that name, press Enter unless told not to, and give the field."""

    def enter_(name, text, window=window, finish=True):
        panels = (window.dataset, window.model)
        for panel in panels:
            panel.more.setChecked(True)
        boxes = (box for panel in panels for box in panel.findChildren(QWidget))
        box = next(box for box in boxes if box.accessibleName() == name and box.isVisible())
        box.setFocus()
        box.selectAll()
        qtbot.keyClicks(box, text)
        if finish:
            qtbot.keyClick(box, Qt.Key.Key_Return)
        return box

    return enter_


@pytest.fixture
def press(window):
    """Press a key with Ctrl, by the way that a keyboard's keys take: shortcuts first, then the widget in focus."""
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)

    def press_(key, also=Qt.KeyboardModifier.NoModifier):
        written = QKeySequence(QKeyCombination(Qt.KeyboardModifier.ControlModifier | also, key)).toString()
        native = shortcuts(written)[0][0]  # macOS has other keys for some
        QTest.keyClick(window.windowHandle(), native.key(), native.keyboardModifiers())

    return press_


class Person:
    """Answers the window's dialogs: Yes if it `agrees`, or else with the button that it `chooses`."""

    def __init__(self, monkeypatch):
        self.types, self.agrees, self.chooses, self.asked = None, False, QMessageBox.StandardButton.No, []
        monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(self.types)])
        monkeypatch.setattr(QMessageBox, "question", self._answer)

    def _answer(self, _parent, _title, question, *_):
        self.asked.append(question)
        return QMessageBox.StandardButton.Yes if self.agrees else self.chooses


@pytest.fixture
def person(monkeypatch):
    return Person(monkeypatch)
