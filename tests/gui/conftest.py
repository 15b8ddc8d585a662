import gc

import pytest

from bvdesk.gui import documents
from bvdesk.gui.main_window import MainWindow


@pytest.fixture
def window(qtbot, monkeypatch):
    monkeypatch.setattr(documents, "LONG_RUN", 99)  # a busy machine must not turn a short run into a long one
    gc.disable()  # as in the app, Qt's objects are collected only on this thread
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    yield window
    window.session.result = None
    window.close()
    window.deleteLater()
    qtbot.wait(1)
    gc.collect()
    gc.enable()


@pytest.fixture
def settle(qtbot, window):
    """Load a study if one is given, wait for the run to end, and give its result."""

    def wait(study=None):
        from bvdesk.study.presets import find_study

        if study:
            window.session.load(find_study(study))
        qtbot.waitUntil(lambda: window.session.idle, timeout=120_000)
        window.grab()
        return window.session.result

    return wait
