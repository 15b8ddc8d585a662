"""Keeping the window on its screen, and its docks as wide as the user left them."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow

MAX_OPENING_SIZE = QSize(1440, 900)
DOCK_CHARACTERS = 45  # the default width of the docks


class Placement(QObject):
    """Fits a window to its screen when it first shows, and gives the docks their widths back after each resize.

    Qt narrows the docks of a window that shrinks, and does not widen them when it grows again.
    """

    def __init__(self, window: QMainWindow, docks: list[QDockWidget]) -> None:
        super().__init__(window)
        self._docks = docks
        default_width = DOCK_CHARACTERS * window.fontMetrics().averageCharWidth()
        self.dock_widths = [default_width] * len(docks)
        self._widths_at_press: list[int] = []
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
                QTimer.singleShot(0, self, self._widen_docks)
            case QEvent.Type.MouseButtonPress:
                self._widths_at_press = self._widths()
            case QEvent.Type.MouseButtonRelease if self._widths_at_press:
                if self._widths() != self._widths_at_press:  # the user has dragged their edge
                    self.dock_widths = self._widths()
                self._widths_at_press = []
        return False

    def _widths(self) -> list[int]:
        return [dock.width() for dock in self._docks]

    def _widen_docks(self) -> None:
        self._window.resizeDocks(self._docks, self.dock_widths, Qt.Orientation.Horizontal)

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
