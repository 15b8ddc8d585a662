"""The screen's renderer: it measures text for the layout, and paints what the layout has placed. All text is plain."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QImage, QPainter

from bvdesk.charts.chart import Chart, Layer
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import BarLayout, layout_chart
from bvdesk.charts.layout.text import Font, Metrics, TextBox
from bvdesk.charts.style import colour_table
from bvdesk.gui.canvas.layers import CENTRED_TEXT, paint_layers, paint_line, paint_markers
from bvdesk.gui.widgets.theme import Theme

SMALL_TYPE = 0.88  # of the size of a title
SMALL_TYPE_MAGNIFIED = 0.95
SAMPLE_GROWTH = 0.7  # a legend's samples grow by this power of the magnification


class ChartPainter:
    """Paints one chart in a widget of a given size."""

    def __init__(self, chart: Chart, frame: Box, font: QFont, magnification: float, theme: Theme) -> None:
        self._theme = theme
        self._style = _text_style(font.toString(), magnification)
        self.layout = layout_chart(chart, frame, self._style.metrics)

    @property
    def scales_key(self) -> object:
        """All that `paint_scales` and `paint_legend` depend on, but for the theme."""
        layout = self.layout
        parts = (layout.plot_area, layout.x_axis, layout.y_axis, layout.bar, layout.legend)
        return self._style.metrics, layout.has_border, layout.has_grid_lines, parts

    @property
    def layers_key(self) -> object:
        """All that `paint_layers` depends on, but for the theme and the layers themselves."""
        return self._style.metrics, self.layout.plot_area, self.layout.chart.x, self.layout.chart.y

    def paint_layers(self, painter: QPainter, layers: Iterable[Layer]) -> None:
        painter.setFont(self._style.fonts[Font.SMALL])
        paint_layers(painter, layers, self.layout.chart, self.layout.plot_area, self._theme)

    def paint_scales(self, painter: QPainter) -> None:
        """Paint the grid lines, the border, the axes and the colour bar."""
        layout = self.layout
        area = layout.plot_area
        if layout.has_grid_lines:
            painter.setPen(self._theme.colour("grid"))
            painter.drawLines([QLineF(area.left, y, area.right, y) for _, y, _ in layout.y_axis.ticks])
        if layout.has_border:
            self._paint_border(painter, area)
            length = self._style.metrics.tick_length
            painter.drawLines([QLineF(x, area.bottom, x, area.bottom + length) for _, x, _ in layout.x_axis.ticks])
            painter.drawLines([QLineF(area.left - 1 - length, y, area.left - 1, y) for _, y, _ in layout.y_axis.ticks])
        for axis in (layout.x_axis, layout.y_axis):
            for tick in axis.ticks:
                self._paint_text(painter, tick.label)
            if axis.label:
                self._paint_text(painter, axis.label)
        if layout.bar:
            self._paint_bar(painter, layout.bar)

    def paint_legend(self, painter: QPainter) -> None:
        for pen, sample, label in self.layout.legend:
            y = np.full(2, sample.centre_y)
            paint_line(painter, np.array([sample.left, sample.right]), y, replace(pen, marker=""), self._theme)
            if pen.marker:
                x = sample.centre_x if pen.width else sample.right - pen.size / 2 - 1
                paint_markers(painter, np.array([x]), y[:1], pen, self._theme)
            self._paint_text(painter, label)

    def paint_titles(self, painter: QPainter) -> None:
        for text in self.layout.titles:
            self._paint_text(painter, text)

    def _paint_border(self, painter: QPainter, box: Box) -> None:
        painter.setPen(self._theme.colour("frame"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(QRectF(*box).adjusted(-1, -1, 0, 0))

    def _paint_bar(self, painter: QPainter, bar: BarLayout) -> None:
        colours = np.ascontiguousarray(colour_table(bar.palette)[::-1])
        painter.drawImage(QRectF(*bar.box), QImage(colours.data, 1, len(colours), QImage.Format.Format_RGBA8888))
        self._paint_border(painter, bar.box)
        for tick in bar.ticks:
            self._paint_text(painter, tick.label)

    def _paint_text(self, painter: QPainter, text: TextBox) -> None:
        painter.setPen(self._theme.colour(text.ink))
        painter.setFont(self._style.fonts[text.font])
        box = text.box
        if text.is_vertical:
            painter.save()
            painter.translate(box.left, box.bottom)
            painter.rotate(-90)
            painter.drawText(QRectF(0, 0, box.height, box.width), CENTRED_TEXT, text.text)
            painter.restore()
        else:
            painter.drawText(QRectF(*box), CENTRED_TEXT, text.text)


class _TextStyle(NamedTuple):
    fonts: dict[Font, QFont]
    metrics: Metrics


@lru_cache(maxsize=32)
def _text_style(font_description: str, magnification: float) -> _TextStyle:
    """Make a chart's fonts from a widget's, which is given as `QFont.toString` describes it."""
    title = QFont()
    title.fromString(font_description)
    small = QFont(title)
    size = magnification * title.pointSizeF()
    title.setPointSizeF(size)
    title.setWeight(QFont.Weight.DemiBold)
    small.setPointSizeF(size * (SMALL_TYPE if magnification == 1 else SMALL_TYPE_MAGNIFIED))
    fonts = {Font.TITLE: title, Font.AXIS_LABEL: small, Font.SMALL: small}
    font_metrics = {role: QFontMetricsF(font) for role, font in fonts.items()}
    line_heights = {role: font_metrics[role].height() for role in fonts}

    @lru_cache(maxsize=4096)
    def text_width(text: str, font: Font) -> float:
        return font_metrics[font].horizontalAdvance(text)

    sample_length = 24 * magnification**SAMPLE_GROWTH
    metrics = Metrics(
        text_width,
        line_heights,
        padding=1,
        gap=4,
        tick_length=3,
        sample_length=sample_length,
        bar_width=8,
        is_screen=True,
    )
    return _TextStyle(fonts, metrics)
