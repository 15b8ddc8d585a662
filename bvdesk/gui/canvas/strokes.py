"""Painting a chart's lines, markers, bands and labels.

One pass in pixel coordinates is several times faster than a pyqtgraph item for each layer, and it puts every kind of
layer on a log axis in the same way.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QImage, QPainter, QPen

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Band, Chart, Labels, Layer, Line, Pen
from bvdesk.core.samples import Array
from bvdesk.gui.widgets.theme import Theme

SYMBOLS = {"circle": "o", "square": "s", "triangle": "t1", "diamond": "d", "cross": "x", "plus": "+"}


def pixels_along(axis: Axis, values: object, start: float, end: float) -> Array:
    low, high = axis.placed([axis.low, axis.high])
    return start + (end - start) * (axis.placed(values) - low) / (high - low)


def paint_layers(painter: QPainter, layers: Iterable[Layer], chart: Chart, area: QRectF, theme: Theme) -> None:
    def placed(x: object, y: object) -> tuple[Array, Array]:
        return pixels_along(chart.x, x, area.left(), area.right()), pixels_along(chart.y, y, area.bottom(), area.top())

    painter.save()
    painter.setClipRect(area)
    for layer in layers:
        if isinstance(layer, Line):
            paint_line(
                painter, *placed(layer.x, chart.y.tamed(layer.y) if not chart.equal else layer.y), layer.pen, theme
            )
        elif isinstance(layer, Band):
            real = np.isfinite(layer.low) & np.isfinite(layer.high)
            edge = np.concatenate([layer.low[real], layer.high[real][::-1]]).clip(chart.y.low, chart.y.high)
            outline = pg.arrayToQPath(*placed(np.concatenate([layer.x[real], layer.x[real][::-1]]), edge))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outline, theme.colour(layer.ink, layer.opacity))
        elif isinstance(layer, Labels):
            x, y = placed([label.x for label in layer.labels], [label.y for label in layer.labels])
            _paint_labels(painter, layer, x, y, layer.height * area.height() / chart.y.span, theme)
    painter.restore()


def paint_line(painter: QPainter, x: Array, y: Array, pen: Pen, theme: Theme) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if pen.width and len(x):
        stroke = QPen(theme.colour(pen.ink, pen.opacity), pen.width, c=Qt.PenCapStyle.FlatCap)
        if pen.dash:
            stroke.setDashPattern(list(pen.dash))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(stroke)
        painter.drawPath(pg.arrayToQPath(x, y, connect="finite"))
    if pen.marker:
        paint_markers(painter, x, y, pen, theme)


def paint_markers(painter: QPainter, x: Array, y: Array, pen: Pen, theme: Theme) -> None:
    fill = pen.ink if pen.fill is None else pen.fill
    inside = theme.colour(fill, pen.opacity).rgba() if fill else 0
    ratio = painter.device().devicePixelRatioF()
    stamp = _stamp(pen.marker, pen.size, theme.colour(pen.ink, pen.opacity).rgba(), inside, ratio)
    half, real = stamp.width() / ratio / 2, np.isfinite(x + y)
    for left, top in zip((x[real] - half).tolist(), (y[real] - half).tolist(), strict=True):
        painter.drawImage(QPointF(left, top), stamp)


@lru_cache(maxsize=256)
def _stamp(marker: str, size: float, outline: int, inside: int, ratio: float) -> QImage:
    side = round((size + 4) * ratio)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / ratio / 2, side / ratio / 2)
        edge = QPen(QColor.fromRgba(outline), (0.9 if inside else 1.6) / size)
        drawSymbol(painter, SYMBOLS[marker], size, edge, QBrush(QColor.fromRgba(inside)))
    return image


def _paint_labels(painter: QPainter, layer: Labels, x: Array, y: Array, height: float, theme: Theme) -> None:
    usual = painter.font()
    font = QFont(usual)
    font.setPointSizeF(max(1, font.pointSizeF() * min(1.25, 1.15 * height / QFontMetricsF(usual).height())))
    painter.setFont(font)
    for label, at_x, at_y in zip(layer.labels, x.tolist(), y.tolist(), strict=True):
        painter.setPen(theme.colour(label.ink))
        painter.drawText(QRectF(at_x - 200, at_y - 50, 400, 100), Qt.AlignmentFlag.AlignCenter, label.text)
    painter.setFont(usual)
