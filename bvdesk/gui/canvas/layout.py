"""Everything around a chart's data: title, legend, axes and gray scale. All text is drawn as plain text."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QImage, QPainter

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import WIDE, Chart, Layer, Pen
from bvdesk.charts.style import colour_table
from bvdesk.gui.canvas.strokes import paint_layers, paint_line, paint_markers, pixels_along
from bvdesk.gui.widgets.theme import Theme

GAP, TICK, SAMPLE, BAR = 4, 3, 24, 8
_ALIGN = Qt.AlignmentFlag
_LEFT, _RIGHT = _ALIGN.AlignLeft | _ALIGN.AlignVCenter, _ALIGN.AlignRight | _ALIGN.AlignVCenter


class ChartLayout:
    """The layout of one chart in a space of a given size. `area` is where the data go."""

    def __init__(
        self, chart: Chart, width: float, height: float, font: QFont, theme: Theme, magnification: float = 1
    ) -> None:
        self.chart, self._theme, self._width, self.magnification = chart, theme, width, magnification
        self._sample = SAMPLE * magnification**0.7
        self._small, self._bold = QFont(font), QFont(font)
        self._small.setPointSizeF((0.88 if magnification == 1 else 0.95) * magnification * font.pointSizeF())
        self._bold.setPointSizeF(magnification * font.pointSizeF())
        self._bold.setWeight(QFont.Weight.DemiBold)
        self._metrics = metrics = QFontMetricsF(self._small)
        self._line = line = metrics.height()
        self._named = not chart.is_map  # maps need the room, and the read-out gives their coordinates
        left = right = bottom = 2.0 * GAP if chart.is_map else 1.0
        if not chart.bare:
            widest = max(
                metrics.horizontalAdvance(text) for _, text in [*chart.y.ticks(6), (0, "−0" if chart.equal else "0.00")]
            )
            left = widest + 2 * GAP + (line if chart.y.label and self._named else 0)
            right, bottom = 3 * GAP, TICK + line * (2 if chart.x.label and self._named else 1)
        if chart.bar:
            right = (
                BAR
                + 3 * GAP
                + max(metrics.horizontalAdvance(text) for _, text in [(0, "0.000"), *chart.bar.axis.ticks(3)])
            )
        self._keys, top = self._place_keys(width - left - GAP)
        room_x, room_y = max(width - left - right, 10), max(height - top - bottom, 10)
        size_x, size_y = room_x, room_y
        if chart.equal:
            size_x = min(room_x, room_y / chart.aspect)
            size_y = size_x * chart.aspect
        elif chart.is_wide:
            size_y = min(room_y, WIDE * room_x)
        self.area = QRectF(
            round(left + (room_x - size_x) / 2), round(top + (room_y - size_y) / 2), round(size_x), round(size_y)
        )
        needed = max([self._title_width, *(x + self._key_width(text) for x, _, text, _ in self._keys)])
        if chart.is_map and needed > size_x + GAP:  # it would run into the gray scale
            self._keys, needed = [], self._title_width
        self._corner = QPointF(max(1, min(self.area.left(), width - needed - GAP)), self.area.top() - top)

    def paint_layers(self, painter: QPainter, layers: Iterable[Layer]) -> None:
        painter.setFont(self._small)
        paint_layers(painter, layers, self.chart, self.area, self._theme)

    def paint_scales(self, painter: QPainter) -> None:
        painter.setFont(self._small)
        if not (self.chart.bare or self.chart.equal or self.chart.has_raster):
            painter.setPen(self._theme.colour("grid"))
            painter.drawLines(
                [QLineF(self.area.left(), at, self.area.right(), at) for at, _ in self._y_ticks(self.chart.y)]
            )
        if not self.chart.bare:
            self._paint_axes(painter, self.chart.x, self.chart.y)
        elif self.chart.is_map:
            painter.setPen(self._theme.colour("frame"))
            painter.drawRect(self.area.adjusted(-1, -1, 0, 0))
        if self.chart.bar:
            self._paint_bar(painter)

    def paint_legend(self, painter: QPainter) -> None:
        painter.setFont(self._small)
        for x, y, text, pen in self._keys:
            left, top = self._corner.x() + x, self._corner.y() + y
            middle = np.full(2, top + self._row / 2)
            paint_line(painter, left + np.array([0, self._sample]), middle, replace(pen, marker=""), self._theme)
            if pen.marker:
                at = left + (self._sample / 2 if pen.width else self._sample - pen.size / 2 - 1)
                paint_markers(painter, np.array([at]), middle[:1], pen, self._theme)
            painter.setPen(self._theme.colour("text"))
            painter.drawText(QRectF(left + self._sample + GAP, top, self._width, self._row), _LEFT, text)

    def paint_title(self, painter: QPainter) -> None:
        left, top = self._corner.x(), self._corner.y()
        painter.setPen(self._theme.colour("text"))
        painter.setFont(self._bold)
        title = QFontMetricsF(self._bold).elidedText(self.chart.title, Qt.TextElideMode.ElideRight, self._width - left)
        painter.drawText(QRectF(left, top, self._width, self._row), _LEFT, title)
        self._paint_subject(painter)

    def _paint_subject(self, painter: QPainter) -> None:
        """At the right, in the room that the title and the legend leave on their first line."""
        taken = max([self._title_width, *(x + self._key_width(text) for x, y, text, _ in self._keys if not y)])
        left = self._corner.x() + taken + 3 * GAP
        room = max(self.area.right(), min(left + self._metrics.horizontalAdvance(self.chart.subject) + 1, self._width))
        room -= left
        if room > min(7 * self._line, self._metrics.horizontalAdvance(self.chart.subject)):
            painter.setPen(self._theme.colour("muted"))
            painter.setFont(self._small)
            subject = self._metrics.elidedText(self.chart.subject, Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(QRectF(left, self._corner.y(), room, self._row), _RIGHT, subject)

    @property
    def surround(self) -> object:
        """All that the scales and the legend depend on."""
        chart = self.chart
        return self.area, self.magnification, chart.x, chart.y, chart.bar, chart.bare, self._keys, self._corner

    def _key_width(self, text: str) -> float:
        return self._sample + GAP + self._metrics.horizontalAdvance(text)

    def _place_keys(self, width: float) -> tuple[list[tuple[float, float, str, Pen]], float]:
        """The legend follows the title, and wraps."""
        chart, metrics = self.chart, QFontMetricsF(self._bold)
        self._title_width, self._row = metrics.horizontalAdvance(chart.title), metrics.height() + 2
        x, y, keys = self._title_width + (4 * GAP if chart.title else 0), 0.0, []
        needed = sum(self._key_width(text) + 3 * GAP for text, _ in chart.legend) - 3 * GAP
        together = x + needed <= width and not chart.stacked_legend
        if chart.title and chart.legend and not together:
            if chart.is_map:  # a second line would make this map smaller than the others
                return [], self._row + 1
            x, y = 0, self._row
        for text, pen in chart.legend:
            text = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, width - self._sample - GAP)
            if x and x + self._key_width(text) > width:
                x, y = 0, y + self._row
            keys.append((x, y, text, pen))
            x += self._key_width(text) + 3 * GAP
        return keys, y + self._row + 1 if chart.title or chart.subject or keys else 2

    def _y_ticks(self, axis: Axis) -> list[tuple[float, str]]:
        most = max(3, min(7, int(self.area.height() / (1.5 * self._line))))
        return _placed(axis, axis.ticks(most), self.area.bottom(), self.area.top())

    def _paint_axes(self, painter: QPainter, x: Axis, y: Axis) -> None:
        area, line = self.area, self._line
        across = _placed(
            x, x.spaced_ticks(area.width(), self._metrics.horizontalAdvance, line), area.left(), area.right()
        )
        up = self._y_ticks(y)
        painter.setPen(self._theme.colour("frame"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area.adjusted(-1, -1, 0, 0))
        ticks = [QLineF(at, area.bottom(), at, area.bottom() + TICK) for at, _ in across]
        painter.drawLines(ticks + [QLineF(area.left() - TICK - 1, at, area.left() - 1, at) for at, _ in up])
        painter.setPen(self._theme.colour("muted"))
        room = area.width() / max(len(across), 1) if x.names else 800
        for at, text in across:
            text = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, max(room, line))
            painter.drawText(QRectF(at - 400, area.bottom() + TICK, 800, line), _ALIGN.AlignCenter, text)
        for at, text in up:
            painter.drawText(QRectF(0, at - line / 2, area.left() - TICK - 3, line), _RIGHT, text)
        if self._named:
            painter.setPen(self._theme.colour("text"))
            painter.drawText(
                QRectF(area.left(), area.bottom() + TICK + line - 1, area.width(), line), _ALIGN.AlignCenter, x.label
            )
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
        for at, text in _placed(
            scale.axis,
            scale.axis.ticks(max(3, min(6, int(bar.height() / (1.4 * self._line))))),
            bar.bottom(),
            bar.top(),
        ):
            painter.drawText(QRectF(bar.right() + GAP, at - self._line / 2, 400, self._line), _LEFT, text)


def _placed(axis: Axis, ticks: list[tuple[float, str]], start: float, end: float) -> list[tuple[float, str]]:
    places = pixels_along(axis, [value for value, _ in ticks], start, end).round().tolist()
    return [(at, text) for at, (_, text) in zip(places, ticks, strict=True)]
