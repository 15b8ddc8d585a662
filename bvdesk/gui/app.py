"""Starting the window."""

import logging
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from threading import Thread

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from bvdesk.controllers.jobs import describe_error
from bvdesk.controllers.protocols import Delivery
from bvdesk.core.assets import log_file
from bvdesk.core.errors import InputError
from bvdesk.gui import first_paint, gil
from bvdesk.gui.widgets.keys import IS_MACOS
from bvdesk.gui.window.main_window import MainWindow

MAX_LOG_BYTES = 1_000_000
COMPILER_DELAY = 1000  # milliseconds, which are left to the first picture
IDLE_POLL = 1000  # milliseconds


class MacApplication(QApplication):
    """The application on macOS, which hands over a file as an event and not as an argument, also to a running app."""

    file_wanted = Signal(object)  # its path

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_wanted.emit(Path(event.file()))
            return True
        return super().event(event)


def launch(file: Path | None) -> int:
    """Run the app until its window closes, and return the exit code."""
    if not has_display():
        raise InputError("There is no display to open the window on. `bvdesk --help` lists what works without one.")
    app = application()
    window = open_window(file)
    QTimer.singleShot(COMPILER_DELAY, window, partial(_start_compiler, window))
    QTimer.singleShot(IDLE_POLL, window, partial(_prepare_lessons_when_idle, window))
    window.closed.connect(app.quit, Qt.ConnectionType.QueuedConnection)  # Qt does not count a hidden window as the last
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window, window.close))  # not within a paint
    return app.exec()


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def application() -> QApplication:
    """Return the process's QApplication, and make it if there is none."""
    application_class = MacApplication if IS_MACOS else QApplication
    app = QApplication.instance() or application_class(["bvdesk"])
    assert isinstance(app, QApplication)
    app.setApplicationName("bvdesk")
    app.setDesktopFileName("bvdesk")
    return app


def open_window(file: Path | None = None) -> MainWindow:
    """Show the window, on a file, or where the last one left off, or the first time on the first lesson."""
    _start_log()
    gil.hold_workers_for_launch()
    with first_paint.putting_off():
        window = MainWindow()
        app = application()
        if isinstance(app, MacApplication):
            app.file_wanted.connect(window.opener.open)
        if file is None:
            window.controllers.start()
        first_paint.show_and_paint(window)
        if file is not None:  # only now, since a table opens a dialog over the window
            window.controllers.start(file)
    sys.excepthook = partial(_show_error, window)
    gil.install(window, window.session.run_machine.finished)
    return window


def _show_error(window: MainWindow, _kind: object, error: BaseException, _traceback: object) -> None:
    window.loop.post(Delivery(window.messages.error, describe_error(error)))


def _start_compiler(window: MainWindow) -> None:
    """Compile the kernels in the background if they are not yet, and say so in the status bar meanwhile."""

    def show_notice(is_visible: bool) -> None:
        with suppress(RuntimeError):  # the window may have gone
            window.loop.post(Delivery(window.status.compiling.setVisible, is_visible))

    def compile_with_notice() -> None:
        from bvdesk.controllers.kernel_warm_up import compile_if_needed

        compile_if_needed(partial(show_notice, True), partial(show_notice, False))

    Thread(target=compile_with_notice, name="compiler", daemon=True).start()


def _prepare_lessons_when_idle(window: MainWindow) -> None:
    """Spare a lesson's first formula the wait for matplotlib, but not at the cost of the first run."""
    if not window.session.is_idle:
        QTimer.singleShot(IDLE_POLL, window, partial(_prepare_lessons_when_idle, window))
    elif window.isVisible():
        window.controllers.prefetcher.prepare_lessons()


def _start_log() -> None:
    with suppress(OSError):  # then errors go to standard error
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=MAX_LOG_BYTES, backupCount=1, encoding="utf-8", delay=True)
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger("bvdesk").addHandler(handler)
