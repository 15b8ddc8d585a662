"""Starting the window."""

import gc
import signal
import sys
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from bvdesk.gui.main_window import MainWindow


def open_window(file: Path | None = None) -> MainWindow:
    """Show the window, with a study already running."""
    sys.setswitchinterval(0.0002)  # for work that has no checkpoints, such as compiling and importing
    window = MainWindow()
    window.collector = GarbageCollector(interval=0.5)  # type: ignore[attr-defined]  # a QObject must die on this thread
    gc.freeze()  # what start-up made stays for good, and scanning it would stall the window
    window.show()
    if file:
        window.open(file)
    if not window.session.running and window.session.result is None:
        refusal = window.messages.text
        window.session.run()
        window.messages.error(refusal)
    return window


def application() -> QApplication:
    found = QApplication.instance() or QApplication(["bvdesk"])
    assert isinstance(found, QApplication)
    found.setApplicationName("bvdesk")
    found.setDesktopFileName("bvdesk")
    return found


def launch(file: Path | None) -> int:
    running = application()
    window = open_window(file)
    window.closed.connect(
        running.quit, Qt.ConnectionType.QueuedConnection
    )  # Qt does not count a hidden window as the last
    signal.signal(signal.SIGINT, lambda *_: window.close())
    return running.exec()
