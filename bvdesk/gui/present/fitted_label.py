"""A label whose text is never cut."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontInfo, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

MIN_FONT_SIZE = 6  # pixels


class FittedLabel(QLabel):
    """Plain text that wraps in the room that it is given, and takes a smaller type if it still does not fit."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def fitted_font(self) -> QFont:
        """Return the label's font, at the largest size up to its own at which the text fits."""
        font = QFont(self.font())
        room = self.contentsRect()
        for size in range(QFontInfo(font).pixelSize(), MIN_FONT_SIZE - 1, -1):
            font.setPixelSize(size)
            needed = QFontMetrics(font).boundingRect(QRect(0, 0, room.width(), 0), self._flags, self.text())
            if needed.width() <= room.width() and needed.height() <= room.height():
                break
        return font

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self.fitted_font())
            painter.drawText(self.contentsRect(), self._flags, self.text())

    @property
    def _flags(self) -> int:
        return self.alignment().value | Qt.TextFlag.TextWordWrap.value
