"""The surface that people write on. Qt delivers pen and touch to it as mouse events."""

from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from bvdesk.controllers.pad import PadModel
from bvdesk.gui.widgets.basic import described
from bvdesk.gui.widgets.theme import Theme
from bvdesk.recognition.pad import TREMOR, Stroke

SIDE = 400.0  # of the pad, in its own units, whatever its size on the screen
PEN = 9.0
ROOM = 6  # pixels between a digit and its box
INVITATION = "Write a digit or a number here,\nor drop or paste a picture of one"


class Surface(QWidget):
    def __init__(self, model: PadModel, theme: Theme) -> None:
        super().__init__()
        described(
            self,
            "Drawing pad",
            "Write with the mouse, a pen or a finger. Of several digits, click one to see its match.",
        )
        self._model, self._theme = model, theme
        self._wet: list[tuple[float, float]] = []
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(180, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        for signal in (theme.changed, model.changed, model.was_read):
            signal.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(340, 340)

    def boxes(self) -> list[QRectF]:
        """Around each of several digits, or around the one of a picture."""
        reading, pad = self._model.reading, self._model.pad
        if not reading or reading.pad.content != pad.content or len(reading.number.digits) < (1 if pad.picture else 2):
            return []
        to_screen = self._of_picture() if pad.picture else QTransform.fromScale(self._scale, self._scale)
        corners = (digit.box for digit in reading.number.digits)
        tight = (
            to_screen.mapRect(QRectF(QPointF(left, top), QPointF(right, bottom)))
            for left, top, right, bottom in corners
        )
        return [box.adjusted(-ROOM, -ROOM, ROOM, ROOM) for box in tight]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._wet = [self._inside(event)]
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._wet:
            self._wet.append(self._inside(event))
            self.update()
            if not _is_tap(self._wet):
                self._model.preview(tuple(self._wet))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not (self._wet and event.button() == Qt.MouseButton.LeftButton):
            return
        stroke, self._wet = (*self._wet, self._inside(event)), []
        hits = [place for place, box in enumerate(self.boxes()) if box.contains(event.position())]
        if _is_tap(stroke) and hits:
            self._model.set("choose a digit", self._model.pad.with_(digit=hits[0], neighbour=0))
        elif not (_is_tap(stroke) and self._model.pad.image):
            self._model.set("write", self._model.with_stroke(stroke))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        pad, is_writing = self._model.pad, bool(self._wet) and not _is_tap(self._wet)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            area = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
            painter.setPen(self._theme.colour("frame"))
            painter.setBrush(self._theme.colour("window"))
            painter.drawRoundedRect(area, 8, 8)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if pad.is_empty and not self._wet:
                painter.setPen(self._theme.colour("muted"))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, INVITATION)
            if not is_writing:
                self._paint_picture(painter)
                self._paint_boxes(painter)
            painter.scale(self._scale, self._scale)
            painter.setPen(
                QPen(self._theme.colour("text"), PEN, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
            )
            for points in filter(None, [*pad.strokes, self._wet]):
                painter.drawPath(_smooth([QPointF(x, y) for x, y in points]))

    def _paint_picture(self, painter: QPainter) -> None:
        if picture := self._model.pad.image:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._model.pad.case is None)
            image = QImage(picture.tobytes(), *picture.size, QImage.Format.Format_RGBA8888)
            painter.drawImage(self._of_picture().mapRect(QRectF(image.rect())), image)

    def _paint_boxes(self, painter: QPainter) -> None:
        reading = self._model.reading
        for place, box in enumerate(self.boxes()):
            is_chosen = reading is not None and place == reading.place
            painter.setPen(QPen(self._theme.colour("pick" if is_chosen else "outline"), 2 if is_chosen else 1))
            painter.drawRoundedRect(box, 4, 4)

    def _of_picture(self) -> QTransform:
        """From its pixels to the widget's."""
        picture = self._model.pad.image
        width, height = picture.size if picture else (1, 1)
        scale = 0.94 * min(self.width() / width, self.height() / height)
        return QTransform(scale, 0, 0, scale, (self.width() - scale * width) / 2, (self.height() - scale * height) / 2)

    @property
    def _scale(self) -> float:
        """Strokes that were written on a pad of another shape must fit too."""
        points = [point for stroke in self._model.pad.strokes for point in stroke]
        right, bottom = (max([SIDE, *(point[axis] for point in points)]) for axis in (0, 1))
        return min(self.width() / right, self.height() / bottom)

    def _inside(self, event: QMouseEvent) -> tuple[float, float]:
        at, scale = event.position(), self._scale
        x, y = min(max(at.x(), 0), self.width() - 1), min(max(at.y(), 0), self.height() - 1)
        return round(x / scale, 1), round(y / scale, 1)


def _is_tap(points: Stroke | list[tuple[float, float]]) -> bool:
    return all(max(axis) - min(axis) < TREMOR for axis in zip(*points, strict=True))


def _smooth(points: list[QPointF]) -> QPainterPath:
    """Through the midpoints, with the pen's own points as controls."""
    path = QPainterPath(points[0])
    for point, following in pairwise(points[1:]):
        path.quadTo(point, (point + following) / 2)
    path.lineTo(points[-1] + QPointF(0.01, 0))  # so that a tap leaves a dot
    return path
