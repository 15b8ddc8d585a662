"""Telling where one gesture ends and the next begins, so that each is one step of Undo."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

WHEEL_PAUSE = 600  # milliseconds without a notch that end a turn of the wheel
_MODIFIERS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta)


class Gestures(QObject):
    """A gesture is a drag, a held key or button, or a turn of the wheel.

    As an event filter on a window's `windowHandle()`, it sees the input of every widget there, and little else.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current: int | None = None  # its number, while one is under way
        self._count = 0
        self._last_notch: int | None = None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            if self._last_notch is None or event.timestamp() - self._last_notch > WHEEL_PAUSE:
                self._begin()
            self._last_notch = event.timestamp()
        elif isinstance(event, QMouseEvent) and event.isBeginEvent():
            self._begin()
        elif isinstance(event, QMouseEvent) and event.isEndEvent():
            self._end()
        elif isinstance(event, QKeyEvent) and not event.isAutoRepeat() and event.key() not in _MODIFIERS:
            if event.type() == QEvent.Type.KeyRelease:
                self._end()
            else:
                self._begin()
        return False

    def new(self) -> int:
        """A number that no gesture has had."""
        self._count += 1
        return self._count

    @contextmanager
    def continuing(self, gesture: int) -> Iterator[None]:
        """For edits that belong together though they take several keys or clicks."""
        usual, self.current = self.current, gesture
        try:
            yield
        finally:
            self.current = usual

    def _begin(self) -> None:
        self.current, self._last_notch = self.new(), None

    def _end(self) -> None:
        self.current = self._last_notch = None
