"""Everything around a chart's data: title, legend, axes and gray scale. All text is drawn as plain text."""

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QImage, QPainter

from bvdesk.figures.axis import Axis
from bvdesk.figures.chart import Chart, Labels, Pen
from bvdesk.figures.style import colour_table
from bvdesk.gui.plots.items import SYMBOLS, line_pen, marker_tools
from bvdesk.gui.theme import Theme

GAP, TICK, SAMPLE, BAR = 4, 3, 24, 8
_ALIGN = Qt.AlignmentFlag
_LEFT, _RIGHT = _ALIGN.AlignLeft | _ALIGN.AlignVCenter, _ALIGN.AlignRight | _ALIGN.AlignVCenter


class Frame:
    """The layout of one chart in a space of a given size. `area` is where the data go."""

    def __init__(self, chart: Chart, width: float, height: float, font: QFont, theme: Theme) -> None:
        self.chart, self._theme, self._width = chart, theme, width
        self._small, self._bold = QFont(font), QFont(font)
        self._small.setPointSizeF(0.88 * font.pointSizeF())
        self._bold.setWeight(QFont.Weight.DemiBold)
        self._metrics = metrics = QFontMetricsF(self._small)
        self._line = line = metrics.height()
        self._named = not chart.zoomable  # maps need the room, and the read-out gives their coordinates
        left, right, bottom = 1.0, 1.0, 1.0
        if not chart.bare:
            widest = max(metrics.horizontalAdvance(text) for _, text in [*chart.y.ticks(6), (0, "−0" if chart.equal else "0.00")])
            left = widest + 2 * GAP + (line if chart.y.label and self._named else 0)
            right, bottom = 3 * GAP, TICK + line * (2 if chart.x.label and self._named else 1)
        if chart.bar:
            right = BAR + 3 * GAP + metrics.horizontalAdvance("0.000")
        self._keys, top = self._place_keys(width - left - GAP)
        room_x, room_y = max(width - left - right, 10), max(height - top - bottom, 10)
        size_x, size_y = room_x, room_y
        if chart.equal:
            size_x = min(room_x, room_y / chart.aspect)
            size_y = size_x * chart.aspect
        self.area = QRectF(round(left + (room_x - size_x) / 2), round(top + (room_y - size_y) / 2), round(size_x), round(size_y))
        needed = max([self._title_width, *(x + self._key_width(text) for x, _, text, _ in self._keys)])
        self._corner = QPointF(max(1, min(self.area.left(), width - needed - GAP)), self.area.top() - top)

    def paint_behind(self, painter: QPainter) -> None:
        if not (self.chart.bare or self.chart.equal):
            painter.setPen(self._theme.colour("grid"))
            area = self.area
            painter.drawLines([QLineF(area.left(), at, area.right(), at) for at, _ in self._y_ticks(self.chart.y)])

    def paint_over(self, painter: QPainter) -> None:
        x, y = self.chart.x, self.chart.y
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setFont(self._small)
        if not self.chart.bare:
            self._paint_axes(painter, x, y)
        if self.chart.bar:
            self._paint_bar(painter)
        for layer in self.chart.layers:
            if isinstance(layer, Labels):
                self._paint_labels(painter, layer, x, y)
        self._paint_header(painter)

    def _key_width(self, text: str) -> float:
        return SAMPLE + GAP + self._metrics.horizontalAdvance(text)

    def _place_keys(self, width: float) -> tuple[list[tuple[float, float, str, Pen]], float]:
        """The legend follows the title, and wraps."""
        chart, metrics = self.chart, QFontMetricsF(self._bold)
        self._title_width, self._row = metrics.horizontalAdvance(chart.title), metrics.height() + 2
        x, y, keys = self._title_width + (4 * GAP if chart.title else 0), 0.0, []
        together = x + sum(self._key_width(text) + 3 * GAP for text, _ in chart.legend) - 3 * GAP <= width
        if chart.title and chart.legend and not together:
            if chart.zoomable:  # a second line would make this map smaller than the others
                return [], self._row + 1
            x, y = 0, self._row
        for text, pen in chart.legend:
            text = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, width - SAMPLE - GAP)
            if x and x + self._key_width(text) > width:
                x, y = 0, y + self._row
            keys.append((x, y, text, pen))
            x += self._key_width(text) + 3 * GAP
        return keys, y + self._row + 1 if chart.title or keys else 2

    def _paint_header(self, painter: QPainter) -> None:
        left, top = self._corner.x(), self._corner.y()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for x, y, text, pen in self._keys:
            start = QPointF(left + x, top + y + self._row / 2)
            if pen.width:
                painter.setPen(line_pen(pen, self._theme))
                painter.drawLine(start, start + QPointF(SAMPLE, 0))
            if pen.marker:
                painter.save()
                painter.translate(start + QPointF(SAMPLE / 2 if pen.width else SAMPLE - pen.size / 2 - 1, 0))
                drawSymbol(painter, SYMBOLS[pen.marker], pen.size, *marker_tools(pen, self._theme))
                painter.restore()
            painter.setPen(self._theme.colour("text"))
            painter.drawText(QRectF(start.x() + SAMPLE + GAP, top + y, self._width, self._row), _LEFT, text)
        painter.setPen(self._theme.colour("text"))
        painter.setFont(self._bold)
        title = QFontMetricsF(self._bold).elidedText(self.chart.title, Qt.TextElideMode.ElideRight, self._width - left)
        painter.drawText(QRectF(left, top, self._width, self._row), _LEFT, title)

    def _y_ticks(self, axis: Axis) -> list[tuple[float, str]]:
        most = max(3, min(7, int(self.area.height() / (1.5 * self._line))))
        return _placed(axis, most, self.area.bottom(), self.area.top())

    def _paint_axes(self, painter: QPainter, x: Axis, y: Axis) -> None:
        area, line = self.area, self._line
        across, up = _placed(x, min(12, int(area.width() / (3.2 * line))), area.left(), area.right()), self._y_ticks(y)
        painter.setPen(self._theme.colour("frame"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area.adjusted(-1, -1, 0, 0))
        ticks = [QLineF(at, area.bottom(), at, area.bottom() + TICK) for at, _ in across]
        painter.drawLines(ticks + [QLineF(area.left() - TICK - 1, at, area.left() - 1, at) for at, _ in up])
        painter.setPen(self._theme.colour("muted"))
        room = area.width() / max(len(across), 1) if x.names else 200
        for at, text in across:
            text = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, max(room, line))
            painter.drawText(QRectF(at - 100, area.bottom() + TICK, 200, line), _ALIGN.AlignCenter, text)
        for at, text in up:
            painter.drawText(QRectF(0, at - line / 2, area.left() - TICK - 3, line), _RIGHT, text)
        if self._named:
            painter.setPen(self._theme.colour("text"))
            painter.drawText(QRectF(area.left(), area.bottom() + TICK + line - 1, area.width(), line), _ALIGN.AlignCenter, x.label)
            widest = max((self._metrics.horizontalAdvance(text) for _, text in up), default=0)
            painter.save()
            painter.translate(max(0, area.left() - widest - 2 * GAP - line - 2), area.center().y())
            painter.rotate(-90)
            painter.drawText(QRectF(-500, 0, 1000, line), _ALIGN.AlignCenter, y.label)
            painter.restore()

    def _paint_bar(self, painter: QPainter) -> None:
        scale, area = self.chart.bar, self.area
        assert scale
        bar = QRectF(area.right() + 2 * GAP - 1, area.top(), BAR, area.height())
        colours = np.ascontiguousarray(colour_table(scale.palette)[::-1])
        painter.drawImage(bar, QImage(colours.data, 1, 256, 4, QImage.Format.Format_RGBA8888))
        painter.setPen(self._theme.colour("frame"))
        painter.drawRect(bar.adjusted(-1, -1, 0, 0))
        painter.setPen(self._theme.colour("muted"))
        for at, text in _placed(scale.axis, max(3, min(6, int(bar.height() / (1.4 * self._line)))), bar.bottom(), bar.top()):
            painter.drawText(QRectF(bar.right() + GAP, at - self._line / 2, 100, self._line), _LEFT, text)

    def _paint_labels(self, painter: QPainter, layer: Labels, x: Axis, y: Axis) -> None:
        area, font = self.area, QFont(self._small)
        across, up = area.width() / x.span, area.height() / y.span
        font.setPointSizeF(max(1, font.pointSizeF() * min(1.25, 1.15 * layer.height * up / self._line)))
        painter.setFont(font)
        for label in layer.labels:
            painter.setPen(self._theme.colour(label.ink))
            at_x, at_y = area.left() + (label.x - x.low) * across, area.bottom() - (label.y - y.low) * up
            painter.drawText(QRectF(at_x - 200, at_y - 50, 400, 100), _ALIGN.AlignCenter, label.text)
        painter.setFont(self._small)


def _placed(axis: Axis, most: int, start: float, end: float) -> list[tuple[float, str]]:
    ticks = axis.ticks(most)
    low, high, *places = axis.placed([axis.low, axis.high, *(value for value, _ in ticks)]).tolist()
    return [(round(start + (end - start) * (at - low) / (high - low)), text) for at, (_, text) in zip(places, ticks, strict=True)]
