"""The surface that people write on. Qt delivers pen and touch to it as mouse events."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from bvdesk.controllers.pad import PadController
from bvdesk.gui.widgets.factories import describe
from bvdesk.gui.widgets.theme import Theme
from bvdesk.recognition.pad import TAP_SIZE

Point = tuple[float, float]  # in the pad's own units, whatever its size on the screen

PAD_SIDE = 400.0  # units
PEN_WIDTH = 9.0  # units
BOX_MARGIN = 6  # pixels between a digit and its box
PICTURE_SHARE = 0.94  # of the surface's width or height
PLACEHOLDER = "Write a digit or a number here,\nor drop or paste a picture of one"
TIP = "Write with the mouse, a pen or a finger. Of several digits, click one to see its match."


class Surface(QWidget):
    """A widget that shows the pad's strokes or its picture, with a box around each digit, and takes new strokes."""

    def __init__(self, model: PadController, theme: Theme) -> None:
        super().__init__()
        describe(self, "Drawing pad", TIP)
        self._model = model
        self._theme = theme
        self._current_stroke: list[Point] = []  # while the pen is down
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(180, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        theme.changed.connect(self.update)
        model.changed.connect(self.update)
        model.was_read.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(340, 340)

    def boxes(self) -> list[QRectF]:
        """Return the boxes around the digits, in pixels. A single digit has one only in a picture."""
        pad = self._model.pad
        reading = self._model.reading
        if not reading or reading.pad.content != pad.content or len(reading.number.digits) < (1 if pad.picture else 2):
            return []
        to_pixels = self._picture_transform() if pad.picture else QTransform.fromScale(self._scale, self._scale)
        boxes = []
        for digit in reading.number.digits:
            left, top, right, bottom = digit.box
            box = to_pixels.mapRect(QRectF(QPointF(left, top), QPointF(right, bottom)))
            boxes.append(box.adjusted(-BOX_MARGIN, -BOX_MARGIN, BOX_MARGIN, BOX_MARGIN))
        return boxes

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._current_stroke = [self._point_of(event)]
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._current_stroke:
            self._current_stroke.append(self._point_of(event))
            self.update()
            if not _is_tap(self._current_stroke):
                self._model.preview(tuple(self._current_stroke))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not (self._current_stroke and event.button() == Qt.MouseButton.LeftButton):
            return
        stroke = (*self._current_stroke, self._point_of(event))
        self._current_stroke = []
        is_tap = _is_tap(stroke)
        hits = [index for index, box in enumerate(self.boxes()) if box.contains(event.position())]
        if is_tap and hits:
            self._model.set("choose a digit", self._model.pad.with_(digit=hits[0], neighbour=0))
        elif not (is_tap and self._model.pad.image):  # a stray tap must not wipe a picture
            self._model.set("write", self._model.with_stroke(stroke))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_background(painter)
            if not self._current_stroke or _is_tap(self._current_stroke):
                self._paint_picture(painter)
                self._paint_boxes(painter)
            self._paint_strokes(painter)

    def _paint_background(self, painter: QPainter) -> None:
        area = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        painter.setPen(self._theme.colour("frame"))
        painter.setBrush(self._theme.colour("window"))
        painter.drawRoundedRect(area, 8, 8)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self._model.pad.is_empty and not self._current_stroke:
            painter.setPen(self._theme.colour("muted"))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, PLACEHOLDER)

    def _paint_picture(self, painter: QPainter) -> None:
        if picture := self._model.pad.image:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._model.pad.case is None)
            image = QImage(picture.tobytes(), *picture.size, QImage.Format.Format_RGBA8888)
            painter.drawImage(self._picture_transform().mapRect(QRectF(image.rect())), image)

    def _paint_boxes(self, painter: QPainter) -> None:
        reading = self._model.reading
        for index, box in enumerate(self.boxes()):
            is_chosen = reading is not None and index == reading.chosen_index
            painter.setPen(QPen(self._theme.colour("pick" if is_chosen else "outline"), 2 if is_chosen else 1))
            painter.drawRoundedRect(box, 4, 4)

    def _paint_strokes(self, painter: QPainter) -> None:
        painter.scale(self._scale, self._scale)
        colour = self._theme.colour("text")
        painter.setPen(QPen(colour, PEN_WIDTH, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        for stroke in filter(None, [*self._model.pad.strokes, self._current_stroke]):
            painter.drawPath(_smooth_path([QPointF(x, y) for x, y in stroke]))

    def _picture_transform(self) -> QTransform:
        """Return the map from the picture's pixels to the widget's, which centres it."""
        picture = self._model.pad.image
        width, height = picture.size if picture else (1, 1)
        scale = PICTURE_SHARE * min(self.width() / width, self.height() / height)
        return QTransform(scale, 0, 0, scale, (self.width() - scale * width) / 2, (self.height() - scale * height) / 2)

    @property
    def _scale(self) -> float:
        """Pixels for each of the pad's units. Strokes that were written on a surface of another shape must fit too."""
        points = [point for stroke in self._model.pad.strokes for point in stroke]
        right = max([PAD_SIDE, *(x for x, _ in points)])
        bottom = max([PAD_SIDE, *(y for _, y in points)])
        return min(self.width() / right, self.height() / bottom)

    def _point_of(self, event: QMouseEvent) -> Point:
        """Return the pointer's position in the pad's units, kept inside the surface."""
        x = min(max(event.position().x(), 0), self.width() - 1)
        y = min(max(event.position().y(), 0), self.height() - 1)
        scale = self._scale
        return round(x / scale, 1), round(y / scale, 1)


def _is_tap(stroke: Sequence[Point]) -> bool:
    return all(max(axis) - min(axis) < TAP_SIZE for axis in zip(*stroke, strict=True))


def _smooth_path(points: list[QPointF]) -> QPainterPath:
    """Make a curve through the midpoints, with the pen's own points as its control points."""
    path = QPainterPath(points[0])
    for point, following in pairwise(points[1:]):
        path.quadTo(point, (point + following) / 2)
    path.lineTo(points[-1] + QPointF(0.01, 0))  # so that a tap leaves a dot
    return path
