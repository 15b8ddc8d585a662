"""Taking a whole screen for a presentation, and giving it back."""

from PySide6.QtCore import QRect, QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QMainWindow


class FullScreen:
    """Lets a window fill a screen for a presentation, and then gives it back its state, its size and its place."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._state = Qt.WindowState.WindowNoState
        self._size = QSize()
        self._home: tuple[QScreen, QRect] | None = None  # the window's own screen and place, if it has left them

    def enter(self, screen: QScreen) -> None:
        window = self._window
        self._state = window.windowState()
        self._size = window.size()
        self._home = None if screen is window.screen() else (window.screen(), window.normalGeometry())
        if self._home:
            self._move_to(screen, screen.availableGeometry())
        window.setWindowState(window.windowState() | Qt.WindowState.WindowFullScreen)

    def leave(self) -> None:
        if self._home and self._home[0] in QGuiApplication.screens():
            self._move_to(*self._home)
        self._window.setWindowState(self._state)
        QTimer.singleShot(0, self._window, self._restore_size)

    def _restore_size(self) -> None:
        """Undo what the laboratory's least size did to a window that still filled a smaller screen."""
        window = self._window
        awaits_window_manager = window.size() == window.screen().size()
        if window.windowState() == Qt.WindowState.WindowNoState and not awaits_window_manager:
            window.resize(self._size)

    def _move_to(self, screen: QScreen, geometry: QRect) -> None:
        self._window.setWindowState(Qt.WindowState.WindowNoState)
        self._window.setScreen(screen)
        self._window.setGeometry(geometry)
