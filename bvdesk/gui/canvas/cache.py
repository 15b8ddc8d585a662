"""Most of a chart stays the same when the slider moves, so its parts are painted once and kept."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget


class Kept:
    """A transparent picture the size of a widget, which is painted again only when its key changes."""

    def __init__(self, widget: QWidget) -> None:
        self._widget = widget
        self._key: object = None
        self._picture = QPixmap()

    def forget(self) -> None:
        self._key = None

    def draw(self, painter: QPainter, key: object, paint: Callable[[QPainter], None]) -> None:
        ratio = self._widget.devicePixelRatioF()
        size = self._widget.size() * ratio
        if (size, key) != self._key:
            self._key = size, key
            if self._picture.size() != size:
                self._picture = QPixmap(size)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(Qt.GlobalColor.transparent)
            with QPainter(self._picture) as own:
                paint(own)
        painter.drawPixmap(0, 0, self._picture)
