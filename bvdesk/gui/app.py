"""Starting the window."""

import logging
import os
import signal
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from bvdesk.controllers.compiler import Compiler
from bvdesk.core.assets import log_file
from bvdesk.core.errors import InputError
from bvdesk.document.lessons import lessons
from bvdesk.gui import gil
from bvdesk.gui.jobs import explained
from bvdesk.gui.widgets.keys import IS_MACOS
from bvdesk.gui.window.main_window import MainWindow


class MacApplication(QApplication):
    """macOS hands over a file as an event, and not as an argument, also to an app that is already running."""

    file_wanted = Signal(object)  # its path

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_wanted.emit(Path(event.file()))
            return True
        return super().event(event)


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def application() -> QApplication:
    found = QApplication.instance() or (MacApplication if IS_MACOS else QApplication)(["bvdesk"])
    assert isinstance(found, QApplication)
    found.setApplicationName("bvdesk")
    found.setDesktopFileName("bvdesk")
    return found


def open_window(file: Path | None = None) -> MainWindow:
    """Show the window, on a file, or where the last one left off, or the first time on the first lesson."""
    _start_log()
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _trace: window.session.jobs.later(window.messages.error, explained(error))
    gil.install(window)
    # What numba loads in the first run stays for good too.
    window.session.jobs.finished.connect(lambda _: gil.freeze_heap(), Qt.ConnectionType.SingleShotConnection)
    if isinstance(running := application(), MacApplication):
        running.file_wanted.connect(window.documents.open)
    window.show()
    start(window, file)
    return window


def start(window: MainWindow, file: Path | None = None) -> None:
    if file is None and window.is_first_launch:
        window.session.load_lesson(next(iter(lessons().values())))
        window.workspace.history.clear()
        return
    if file is None:
        window.autosave.resume()
        return
    window.documents.open(file)
    if not window.session.jobs.busy_with("open"):  # a table or a picture, which leaves the first study in view
        window.session.run()
    window.autosave.look_back()


def launch(file: Path | None) -> int:
    if not has_display():
        raise InputError("There is no display to open the window on. `bvdesk --help` lists what works without one.")
    running = application()
    window = open_window(file)
    compiler = Compiler(window)
    compiler.busy_changed.connect(window.status.compiling.setVisible)
    compiler.start()
    # Qt does not count a hidden window as the last.
    window.closed.connect(running.quit, Qt.ConnectionType.QueuedConnection)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    return running.exec()


def _start_log() -> None:
    with suppress(OSError):  # then errors go to standard error
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True)
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger("bvdesk").addHandler(handler)
