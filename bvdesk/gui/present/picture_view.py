"""A scene's picture on the screen."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

from bvdesk.document.pictures import Picture
from bvdesk.gui.widgets.factories import describe


class PictureView(QLabel):
    """A picture, whole and as large as fits, which a screen reader and a tooltip give by its alt text."""

    def __init__(self) -> None:
        super().__init__()
        self._data = b""
        self._image = QImage()
        self._scaled = QImage()

    def show_picture(self, picture: Picture | None) -> None:
        """Show a picture, or hide if there is none."""
        self.setVisible(picture is not None)
        if picture is None:
            return
        describe(self, picture.alt_text or "A picture without a description")
        if picture.data != self._data:
            self._data = picture.data
            self._image = QImage(
                picture.pixels().data, picture.width, picture.height, QImage.Format.Format_RGBA8888
            ).copy()
            self._scaled = QImage()
            self.update()

    def picture_rect(self) -> QRect:
        """Return where in the widget the picture lies."""
        size = self._image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        return QRect((self.width() - size.width()) // 2, (self.height() - size.height()) // 2, *size.toTuple())

    def paintEvent(self, event: QPaintEvent) -> None:
        rect = self.picture_rect()
        size = rect.size() * self.devicePixelRatioF()
        if self._scaled.size() != size:  # a painter would skip pixels as it shrinks a picture, and break thin lines
            self._scaled = self._image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        with QPainter(self) as painter:
            painter.fillRect(rect, Qt.GlobalColor.white)  # a transparent picture was most likely made for paper
            painter.drawImage(rect, self._scaled)
