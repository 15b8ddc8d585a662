"""Telling what the pointer does to a chart that can be touched."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QCursor, QPainter, QPen, QPixmap

from bvdesk.charts.chart import Chart, Handles
from bvdesk.core.coordinates import to_the_eye
from bvdesk.gui.canvas.strokes import pixels_along

REACH = 10  # pixels from a handle, within which a press takes hold of it
WOBBLE = 3  # pixels that the pointer may move in a click
WIDEST_RING = 60  # pixels of radius; larger cursors do not show on every system


class Phase(Enum):
    PRESS = auto()
    DRAG = auto()
    RELEASE = auto()  # of a drag
    CLICK = auto()  # a release without a drag
    REMOVE = auto()  # a double click or a right click on a handle


@dataclass(frozen=True)
class Touch:
    phase: Phase
    handles: Handles
    number: int | None  # of the handle that was taken hold of
    x: float
    y: float
    height: float  # of the chart, in the units of y


class Grip:
    """One press, until its release. The chart may be drawn anew meanwhile, so the scales at the press are kept."""

    def __init__(self, chart: Chart, area: QRectF, position: QPointF) -> None:
        assert chart.handles
        self._chart, self._handles, self._area, self._start = chart, chart.handles, area, position
        self._offset = QPointF()
        self.number: int | None = None
        self.has_moved = False
        across = pixels_along(chart.x, chart.handles.places[:, 0], area.left(), area.right()) - position.x()
        down = pixels_along(chart.y, chart.handles.places[:, 1], area.bottom(), area.top()) - position.y()
        distances = np.hypot(across, down)
        if len(distances) and distances.min() <= REACH:
            nearest = distances.argmin()
            self.number = int(chart.handles.numbers[nearest])
            self._offset = QPointF(across[nearest], down[nearest])  # so that the handle does not jump to the pointer

    @property
    def holds(self) -> bool:
        is_near = self._area.adjusted(-REACH, -REACH, REACH, REACH).contains(self._start)
        return is_near and (self.number is not None or self._handles.everywhere)

    def moved_to(self, position: QPointF) -> Touch | None:
        self.has_moved = self.has_moved or (position - self._start).manhattanLength() > WOBBLE
        return self.touch(Phase.DRAG, position) if self.has_moved else None

    def touch(self, phase: Phase, position: QPointF) -> Touch:
        """Beyond the chart, the pointer counts as being on its edge."""
        area, x_axis, y_axis, at = self._area, self._chart.x, self._chart.y, position + self._offset
        x = np.interp(at.x(), (area.left(), area.right()), (x_axis.low, x_axis.high))
        y = np.interp(at.y(), (area.top(), area.bottom()), (y_axis.high, y_axis.low))
        place = to_the_eye(x, x_axis.span), to_the_eye(y, y_axis.span)
        return Touch(phase, self._handles, self.number, *place, y_axis.span)

    def cursor(self) -> QCursor:
        if self.number is not None:
            return QCursor(Qt.CursorShape.OpenHandCursor)
        radius = round(self._handles.reach * self._area.width() / self._chart.x.span)
        return _ring(min(max(radius, 4), WIDEST_RING)) if radius else QCursor(Qt.CursorShape.CrossCursor)


def _ring(radius: int) -> QCursor:
    picture = QPixmap(2 * radius + 4, 2 * radius + 4)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, width in (("white", 3), ("black", 1.2)):
            painter.setPen(QPen(QColor(colour), width))
            painter.drawEllipse(QPointF(radius + 2, radius + 2), radius, radius)
    return QCursor(picture)
