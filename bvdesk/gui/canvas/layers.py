"""A chart's lines, markers and bands, painted by Qt.

One pass in pixel coordinates is faster than a pyqtgraph item for each layer, as tests/benchmarks/painting.py measures,
and it puts every kind of layer on a log axis in the same way. pyqtgraph is imported late, after the window's first paint.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen

from bvdesk.charts.chart import Band, Chart, Layer, Line, Pen
from bvdesk.charts.layout.boxes import Box, to_position
from bvdesk.core.samples import Array
from bvdesk.gui.widgets.theme import Theme

SYMBOLS = {"circle": "o", "square": "s", "triangle": "t1", "diamond": "d", "cross": "x", "plus": "+"}
MARKER_MARGIN = 2  # pixels around a marker in its image
FILLED_MARKER_EDGE = 0.9  # pixels
HOLLOW_MARKER_EDGE = 1.6
# Thinning moves a line by at most THINNING_STRIDE² / 8 × MAX_STRAIGHT_BEND pixels, which is under a fifth of one.
THINNING_STRIDE = 5
MAX_STRAIGHT_BEND = 0.06


def to_pixels(x: object, y: object, chart: Chart, area: Box) -> tuple[Array, Array]:
    """Find where points of the data lie in the widget, given the chart's plot area."""
    return to_position(chart.x, x, area.left, area.right), to_position(chart.y, y, area.bottom, area.top)


def paint_layers(painter: QPainter, layers: Iterable[Layer], chart: Chart, area: Box, theme: Theme) -> None:
    """Paint layers into a chart's plot area. A raster is left to the caller."""
    painter.save()
    painter.setClipRect(QRectF(*area))
    for layer in layers:
        if isinstance(layer, Line):
            y = layer.y if chart.equal_aspect else chart.y.clip_outliers(layer.y)
            paint_line(painter, *to_pixels(layer.x, y, chart, area), layer.pen, theme)
        elif isinstance(layer, Band):
            _paint_band(painter, layer, chart, area, theme)
    painter.restore()


def paint_raster(painter: QPainter, chart: Chart, area: Box, theme: Theme) -> None:
    """Paint a chart's raster, if it has one. This is for still pictures, since it colours the raster each time."""
    if chart.raster is None:
        return
    pixels = chart.raster.pixels(theme.colours)[::-1].copy()
    height, width, _ = pixels.shape
    (left, right), (bottom, top) = to_pixels(chart.raster.extent[:2], chart.raster.extent[2:], chart, area)
    painter.save()
    painter.setClipRect(QRectF(*area))
    image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
    painter.drawImage(QRectF(left, top, right - left, bottom - top), image)
    painter.restore()


def paint_line(painter: QPainter, x: Array, y: Array, pen: Pen, theme: Theme) -> None:
    """Paint a line through points that are given in pixels, with its markers."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if pen.width and len(x):
        stroke = QPen(theme.colour(pen.ink, pen.opacity), pen.width, c=Qt.PenCapStyle.FlatCap)
        if pen.dash:
            stroke.setDashPattern(list(pen.dash))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(stroke)
        painter.drawPath(_path_through(x, y, connect="finite"))
    if pen.marker:
        paint_markers(painter, x, y, pen, theme)


def _path_through(x: Array, y: Array, connect: str = "all") -> QPainterPath:
    from pyqtgraph import arrayToQPath

    path: QPainterPath = arrayToQPath(*thin_out(x, y), connect=connect)
    return path


def thin_out(x: Array, y: Array) -> tuple[Array, Array]:
    """Drop most of the points, given in pixels, at which a line runs straight. Qt's time grows with their number."""
    if len(x) < 2 * THINNING_STRIDE:
        return x, y
    with np.errstate(invalid="ignore"):
        bends = np.abs(np.diff(x, 2)) + np.abs(np.diff(y, 2))
    is_kept = np.ones(len(x), bool)
    is_kept[1:-1] = ~(bends < MAX_STRAIGHT_BEND)  # beside a break, the bend is NaN
    is_kept[::THINNING_STRIDE] = True
    return x[is_kept], y[is_kept]


def paint_markers(painter: QPainter, x: Array, y: Array, pen: Pen, theme: Theme) -> None:
    """Paint a marker at each point, which is given in pixels."""
    fill_ink = pen.ink if pen.fill is None else pen.fill
    fill = theme.colour(fill_ink, pen.opacity).rgba() if fill_ink else 0
    pixel_ratio = painter.device().devicePixelRatioF()
    image = _marker_image(pen.marker, pen.size, theme.colour(pen.ink, pen.opacity).rgba(), fill, pixel_ratio)
    half_side = image.width() / pixel_ratio / 2
    is_finite = np.isfinite(x + y)
    for left, top in zip((x[is_finite] - half_side).tolist(), (y[is_finite] - half_side).tolist(), strict=True):
        painter.drawImage(QPointF(left, top), image)


@lru_cache(maxsize=256)
def _marker_image(marker: str, size: float, edge_rgba: int, fill_rgba: int, pixel_ratio: float) -> QImage:
    from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol

    side = round((size + 2 * MARKER_MARGIN) * pixel_ratio)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / pixel_ratio / 2, side / pixel_ratio / 2)
        edge_width = FILLED_MARKER_EDGE if fill_rgba else HOLLOW_MARKER_EDGE
        edge = QPen(QColor.fromRgba(edge_rgba), edge_width / size)
        drawSymbol(painter, SYMBOLS[marker], size, edge, QBrush(QColor.fromRgba(fill_rgba)))
    return image


def _paint_band(painter: QPainter, band: Band, chart: Chart, area: Box, theme: Theme) -> None:
    is_finite = np.isfinite(band.low) & np.isfinite(band.high)
    x = np.concatenate([band.x[is_finite], band.x[is_finite][::-1]])
    y = chart.y.clip_edge(np.concatenate([band.low[is_finite], band.high[is_finite][::-1]]))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillPath(_path_through(*to_pixels(x, y, chart, area)), theme.colour(band.ink, band.opacity))
