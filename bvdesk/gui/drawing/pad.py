"""The surface that people write on. Qt delivers pen and touch to it as mouse events."""

from itertools import pairwise

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from bvdesk.data.digits.drawing import Drawing
from bvdesk.data.digits.paths import size_of
from bvdesk.gui.theme import Theme
from bvdesk.gui.widgets import described

SIDE = 400.0  # of the pad, in its own units, whatever its size on the screen
PEN = 9.0
TREMOR = 7.0  # a drawing smaller than this is a tap

Content = tuple[tuple[np.ndarray, ...], Image.Image | None]  # strokes, or a picture


class Pad(QWidget):
    changed = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        described(self, "Drawing pad", "Write one digit, of any size, with the mouse, a pen or a finger.")
        self._theme = theme
        self._history: list[Content] = [((), None)]
        self._wet: list[tuple[float, float]] = []
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(180, 180)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        theme.changed.connect(self.update)

    @property
    def picture(self) -> Image.Image | None:
        return self._history[-1][1]

    @property
    def strokes(self) -> tuple[np.ndarray, ...]:
        return self._history[-1][0]

    @property
    def can_undo(self) -> bool:
        return len(self._history) > 1

    def drawing(self) -> Drawing:
        tap = self.strokes and size_of(self.strokes) < TREMOR
        return Drawing((self.strokes[0][:1],) if tap else self.strokes)

    def add_stroke(self, stroke: np.ndarray) -> None:
        self._push(((*self.strokes, stroke), None))

    def show_picture(self, picture: Image.Image) -> None:
        self._push(((), picture))

    def clear(self) -> None:
        if self.strokes or self.picture:
            self._push(((), None))

    def undo(self) -> None:
        if self.can_undo:
            self._push(self._history[-2], drop=2)

    def sizeHint(self) -> QSize:
        return QSize(340, 340)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._wet = [self._inside(event)]
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._wet:
            self._wet.append(self._inside(event))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._wet and event.button() == Qt.MouseButton.LeftButton:
            stroke, self._wet = np.array([*self._wet, self._inside(event)]).round(1), []
            self.add_stroke(stroke)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            area = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.setPen(self._theme.colour("frame"))
            painter.setBrush(self._theme.colour("window"))
            painter.drawRoundedRect(area, 8, 8)
            if self.picture and not self._wet:
                image = QImage(self.picture.tobytes(), *self.picture.size, QImage.Format.Format_RGBA8888)
                where = QRectF(
                    QPointF(), image.size().toSizeF().scaled(area.size() * 0.94, Qt.AspectRatioMode.KeepAspectRatio)
                )
                where.moveCenter(area.center())
                painter.drawImage(where, image)
            elif not (self.strokes or self._wet):
                painter.setPen(self._theme.colour("muted"))
                painter.drawText(
                    area, Qt.AlignmentFlag.AlignCenter, "Write a digit here,\nor drop or paste a picture of one"
                )
            painter.scale(self._scale, self._scale)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(
                QPen(self._theme.colour("text"), PEN, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
            )
            for points in filter(None, [*(stroke.tolist() for stroke in self.strokes), self._wet]):
                painter.drawPath(_smooth([QPointF(x, y) for x, y in points]))

    @property
    def _scale(self) -> float:
        return min(self.width(), self.height()) / SIDE

    def _inside(self, event: QMouseEvent) -> tuple[float, float]:
        at = event.position()
        return min(max(at.x(), 0), self.width()) / self._scale, min(max(at.y(), 0), self.height()) / self._scale

    def _push(self, content: Content, drop: int = 0) -> None:
        self._history = [*self._history[-50 : -drop or None], content]
        self.update()
        self.changed.emit()


def _smooth(points: list[QPointF]) -> QPainterPath:
    """Through the midpoints, with the pen's own points as controls."""
    path = QPainterPath(points[0])
    for point, following in pairwise(points[1:]):
        path.quadTo(point, (point + following) / 2)
    path.lineTo(points[-1] + QPointF(0.01, 0))  # so that a tap leaves a dot
    return path
