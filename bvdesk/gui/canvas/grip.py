"""The pointer's hold on a chart that can be touched."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QCursor, QPainter, QPen, QPixmap

from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.boxes import Box
from bvdesk.controllers.pointer import Phase, Touch
from bvdesk.core.number_lists import round_coordinate
from bvdesk.gui.canvas.layers import to_pixels

HIT_RADIUS = 10  # pixels from a handle, within which a press takes hold of it
DRAG_THRESHOLD = 3  # pixels that the pointer may move in a click
MIN_RING_RADIUS = 4  # pixels
MAX_RING_RADIUS = 60  # larger cursors do not show on every system


class Grip:
    """One press, until its release. The chart may be redrawn meanwhile, so the scales at the press are kept."""

    def __init__(self, chart: Chart, area: Box, position: QPointF) -> None:
        assert chart.handles
        self._chart = chart
        self._handles = chart.handles
        self._area = area
        self._start = position
        self._offset = QPointF()  # from the pointer to the handle, so that the handle does not jump
        self.handle: int | None = None
        self.has_moved = False
        x, y = to_pixels(chart.handles.positions[:, 0], chart.handles.positions[:, 1], chart, area)
        distances = np.hypot(x - position.x(), y - position.y())
        if len(distances) and distances.min() <= HIT_RADIUS:
            nearest = distances.argmin()
            self.handle = int(chart.handles.numbers[nearest])
            self._offset = QPointF(x[nearest], y[nearest]) - position

    @property
    def is_gesture(self) -> bool:
        """Whether the press is on a handle, or on a chart that can be touched everywhere."""
        surroundings = QRectF(*self._area).adjusted(-HIT_RADIUS, -HIT_RADIUS, HIT_RADIUS, HIT_RADIUS)
        return surroundings.contains(self._start) and (self.handle is not None or self._handles.everywhere)

    def move_to(self, position: QPointF) -> Touch | None:
        """Give a touch for the movement, once the pointer has moved far enough for a drag."""
        if (position - self._start).manhattanLength() > DRAG_THRESHOLD:
            self.has_moved = True
        return self.touch(Phase.DRAG, position) if self.has_moved else None

    def touch(self, phase: Phase, position: QPointF) -> Touch:
        """Describe an event in the chart's coordinates. Beyond the chart, the pointer counts as being on its edge."""
        x_axis = self._chart.x
        y_axis = self._chart.y
        point = position + self._offset
        x = np.interp(point.x(), (self._area.left, self._area.right), (x_axis.low, x_axis.high))
        y = np.interp(point.y(), (self._area.top, self._area.bottom), (y_axis.high, y_axis.low))
        return Touch(
            phase,
            self._handles,
            self.handle,
            round_coordinate(x, x_axis.span),
            round_coordinate(y, y_axis.span),
            y_axis.span,
        )

    def cursor(self) -> QCursor:
        """Choose a hand over a handle, a ring as large as the brush, or else a cross."""
        if self.handle is not None:
            return QCursor(Qt.CursorShape.OpenHandCursor)
        radius = round(self._handles.brush_radius * self._area.width / self._chart.x.span)
        if not radius:
            return QCursor(Qt.CursorShape.CrossCursor)
        return _ring_cursor(min(max(radius, MIN_RING_RADIUS), MAX_RING_RADIUS))


def _ring_cursor(radius: int) -> QCursor:
    centre = radius + 2  # leaves room for the pen
    picture = QPixmap(2 * centre, 2 * centre)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for colour, width in (("white", 3), ("black", 1.2)):
            painter.setPen(QPen(QColor(colour), width))
            painter.drawEllipse(QPointF(centre, centre), radius, radius)
    return QCursor(picture)
