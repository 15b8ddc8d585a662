"""Keeping the window on its screen, and its settings as wide as the user left them."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow

MAX_OPENING_SIZE = QSize(1440, 900)
DOCK_CHARACTERS = 45  # the default width of the settings


class Placement(QObject):
    """Fits a window to its screen when it first shows, and gives the dock its width back after each resize.

    Qt narrows the docks of a window that shrinks, and does not widen them when it grows again.
    """

    def __init__(self, window: QMainWindow, dock: QDockWidget) -> None:
        super().__init__(window)
        self._dock = dock
        self.dock_width = DOCK_CHARACTERS * window.fontMetrics().averageCharWidth()
        self._width_at_press: int | None = None
        self._opening_size: QSize | None = None  # until the window has been fitted to its screen
        window.resize(window.screen().availableSize().boundedTo(MAX_OPENING_SIZE))
        window.installEventFilter(self)

    @property
    def _window(self) -> QMainWindow:
        window = self.parent()
        assert isinstance(window, QMainWindow)
        return window

    def fit_when_shown(self) -> None:
        """Fit the window at its first paint, when its frame is known, unless it is given another size meanwhile."""
        self._opening_size = self._window.size()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        match event.type():
            case QEvent.Type.Show if self._opening_size != self._window.size():
                self._opening_size = None
            case QEvent.Type.Paint if self._opening_size is not None:
                self._opening_size = None
                QTimer.singleShot(0, self, self._fit_screen)
            case QEvent.Type.Resize:
                QTimer.singleShot(0, self, self._widen_dock)
            case QEvent.Type.MouseButtonPress:
                self._width_at_press = self._dock.width()
            case QEvent.Type.MouseButtonRelease if self._width_at_press is not None:
                if self._dock.width() != self._width_at_press:  # the user has dragged its edge
                    self.dock_width = self._dock.width()
                self._width_at_press = None
        return False

    def _widen_dock(self) -> None:
        self._window.resizeDocks([self._dock], [self.dock_width], Qt.Orientation.Horizontal)

    def _fit_screen(self) -> None:
        window = self._window
        screen = window.screen().availableGeometry()
        frame = window.frameGeometry()
        if window.isMaximized() or window.isFullScreen() or screen.contains(frame):
            return
        borders = frame.size() - window.size()
        fitted = frame.size().boundedTo(screen.size())
        window.resize(fitted - borders)
        window.move(
            max(screen.x(), min(frame.x(), screen.x() + screen.width() - fitted.width())),
            max(screen.y(), min(frame.y(), screen.y() + screen.height() - fitted.height())),
        )
