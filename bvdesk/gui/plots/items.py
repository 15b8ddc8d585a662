"""A chart's layers as pyqtgraph items. Positions on log axes are worked out here, for every kind of layer alike."""

from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from bvdesk.figures.chart import Band, Chart, Line, Pen, Raster
from bvdesk.gui.theme import Theme

SYMBOLS = {"circle": "o", "square": "s", "triangle": "t1", "diamond": "d", "cross": "x", "plus": "+"}


def line_pen(pen: Pen, theme: Theme) -> QPen:
    made = QPen(theme.colour(pen.ink, pen.opacity), pen.width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
    made.setCosmetic(True)
    if pen.dash:
        made.setDashPattern(list(pen.dash))
    return made


def marker_tools(pen: Pen, theme: Theme) -> tuple[QPen, QBrush]:
    fill = pen.ink if pen.fill is None else pen.fill
    inside = theme.colour(fill, pen.opacity).rgba() if fill else 0
    return _tools(theme.colour(pen.ink, pen.opacity).rgba(), inside, 0.9 if fill else 1.6)


@lru_cache(maxsize=256)
def _tools(outline: int, inside: int, width: float) -> tuple[QPen, QBrush]:
    """pyqtgraph caches each drawn symbol under the identity of its pen and brush, so equal ones must be the same."""
    return pg.mkPen(pg.QtGui.QColor.fromRgba(outline), width=width), QBrush(pg.QtGui.QColor.fromRgba(inside))


class Items:
    """Items are reused from one chart to the next, since making them costs more than filling them."""

    def __init__(self, box: pg.ViewBox, theme: Theme) -> None:
        self._box, self._theme = box, theme
        self._pool: dict[type, list] = {}
        self._used: dict[type, int] = {}

    def show(self, chart: Chart | None) -> None:
        self._used = {}
        for layer in (*chart.layers, *chart.pointers) if chart else ():
            assert chart
            if isinstance(layer, Line):
                self._line(layer, chart)
            elif isinstance(layer, Band):
                self._band(layer, chart)
            elif isinstance(layer, Raster):
                left, right, bottom, top = layer.extent
                where = QRectF(left, bottom, right - left, top - bottom)
                self._next(pg.ImageItem).setImage(layer.pixels(), autoLevels=False, axisOrder="row-major", rect=where)
        for kind, items in self._pool.items():
            for item in items[self._used.get(kind, 0) :]:
                item.hide()

    def _next(self, kind: type) -> pg.GraphicsObject:
        items, place = self._pool.setdefault(kind, []), self._used.get(kind, 0)
        if place == len(items):
            items.append(kind())
            self._box.addItem(items[-1], ignoreBounds=True)
        self._used[kind] = place + 1
        items[place].setZValue(sum(self._used.values()))
        items[place].show()
        return items[place]

    def _line(self, line: Line, chart: Chart) -> None:
        (x, y), pen = _placed(chart, line.x, line.y), line.pen
        if pen.width:
            self._next(pg.PlotCurveItem).setData(x, y, pen=line_pen(pen, self._theme), connect="finite", antialias=True)
        if pen.marker:
            outline, inside = marker_tools(pen, self._theme)
            real = np.isfinite(x) & np.isfinite(y)
            self._next(pg.ScatterPlotItem).setData(
                x[real], y[real], symbol=SYMBOLS[pen.marker], size=pen.size, pen=outline, brush=inside, antialias=True
            )

    def _band(self, band: Band, chart: Chart) -> None:
        real = np.isfinite(band.low) & np.isfinite(band.high)
        x = np.concatenate([band.x[real], band.x[real][::-1]])
        y = np.concatenate([band.low[real], band.high[real][::-1]]).clip(chart.y.low, chart.y.high)
        item = self._next(QGraphicsPathItem)
        item.setPath(pg.arrayToQPath(*_placed(chart, x, y)))
        item.setPen(QPen(Qt.PenStyle.NoPen))
        item.setBrush(self._theme.colour(band.ink, band.opacity))


def _placed(chart: Chart, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Far outliers are drawn nearer, where the painter's arithmetic still works; they remain well off the plot."""
    low, high = chart.y.placed([chart.y.low, chart.y.high])
    return chart.x.placed(x), chart.y.placed(y).clip(low - 20 * (high - low), high + 20 * (high - low))
