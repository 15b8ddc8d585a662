"""Qt's paths, for lines through arrays of points and for the outlines of markers."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath, QPolygonF, QTransform
from shiboken6 import VoidPtr

from bvdesk.core.samples import Array

_ARM = 0.1  # half the thickness of a plus sign's arms
_CORNERS = {
    "triangle": [(-0.5, 0.5), (0, -0.5), (0.5, 0.5)],
    "diamond": [(0, -0.5), (-0.4, 0), (0, 0.5), (0.4, 0)],
    "square": [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)],
    "plus": [
        *((-0.5, -_ARM), (-0.5, _ARM), (-_ARM, _ARM), (-_ARM, 0.5), (_ARM, 0.5), (_ARM, _ARM)),
        *((0.5, _ARM), (0.5, -_ARM), (_ARM, -_ARM), (_ARM, -0.5), (-_ARM, -0.5), (-_ARM, -_ARM)),
    ],
}


def marker_path(marker: str) -> QPainterPath:
    """Outline a marker that is one unit wide, around the origin."""
    if marker == "cross":
        return QTransform().rotate(45).map(marker_path("plus"))
    path = QPainterPath()
    if marker == "circle":
        path.addEllipse(QRectF(-0.5, -0.5, 1, 1))
    else:
        path.addPolygon(QPolygonF([QPointF(*corner) for corner in _CORNERS[marker]]))
        path.closeSubpath()
    return path


def line_path(x: Array, y: Array) -> QPainterPath:
    """Join the points in order. The line breaks at each point that is not finite."""
    breaks = np.flatnonzero(~np.isfinite(x + y)).tolist()
    path = QPainterPath()
    for before, after in zip([-1, *breaks], [*breaks, len(x)], strict=True):
        piece = slice(before + 1, after)
        if after - piece.start > 1:
            path.addPolygon(_polygon(x[piece], y[piece]))
    return path


def _polygon(x: Array, y: Array) -> QPolygonF:
    """Write the points straight into a polygon's memory, since a QPointF for each would take longer than painting."""
    polygon = QPolygonF()
    polygon.resize(len(x))
    memory = VoidPtr(polygon.data(), 2 * len(x) * np.float64().nbytes, True)  # type: ignore[call-arg, arg-type]
    points = np.frombuffer(memory, np.float64).reshape(-1, 2)  # type: ignore[call-overload]
    points[:, 0] = x
    points[:, 1] = y
    return polygon
