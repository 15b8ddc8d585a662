"""The screen's renderer: it paints what the layout has placed, in the layout's coordinates. All text is plain."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QImage, QPainter

from bvdesk.charts.chart import Layer
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.parts import BarLayout, ChartLayout, LegendEntry
from bvdesk.charts.layout.sheet import SheetLayout
from bvdesk.charts.layout.text import TextBox
from bvdesk.charts.style import colour_table
from bvdesk.gui.canvas.layers import paint_layers, paint_line, paint_markers, paint_raster
from bvdesk.gui.canvas.text_style import TextStyle
from bvdesk.gui.widgets.theme import Theme

VEIL_OPACITY = 0.6  # over a faded chart
CENTRED_TEXT = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


class ChartPainter:
    """Paints the parts of charts with a QPainter, in one style and theme."""

    def __init__(self, painter: QPainter, style: TextStyle, theme: Theme) -> None:
        self._painter = painter
        self._style = style
        self._theme = theme

    def paint_sheet(self, layout: SheetLayout) -> None:
        """Paint a whole page, as a still picture."""
        self.paint_shared(layout)
        for placed in layout.charts.values():
            paint_raster(self._painter, placed.chart, placed.plot_area, self._theme)
            self.paint_scales(placed)
            self.paint_legend(placed.samples)
            self.paint_layers(placed.chart.layers + placed.chart.pointers, placed)
            self.paint_texts(placed.annotations)

    def paint_shared(self, layout: SheetLayout) -> None:
        """Paint what the charts of a page share."""
        self.paint_legend(layout.legend)
        self.paint_texts(layout.titles)

    def paint_layers(self, layers: Iterable[Layer], layout: ChartLayout) -> None:
        paint_layers(self._painter, layers, layout.chart, layout.plot_area, self._theme)

    def paint_scales(self, layout: ChartLayout) -> None:
        """Paint the grid lines, the border, the axes and the colour bar."""
        painter = self._painter
        area = layout.plot_area
        if layout.has_grid_lines:
            painter.setPen(self._theme.colour("grid"))
            painter.drawLines([QLineF(area.left, y, area.right, y) for _, y, _ in layout.y_axis.ticks])
        if layout.has_border:
            self._paint_border(area)
            length = self._style.metrics.tick_length
            painter.drawLines([QLineF(x, area.bottom, x, area.bottom + length) for _, x, _ in layout.x_axis.ticks])
            painter.drawLines([QLineF(area.left - 1 - length, y, area.left - 1, y) for _, y, _ in layout.y_axis.ticks])
        for axis in (layout.x_axis, layout.y_axis):
            self.paint_texts(tick.label for tick in axis.ticks)
            if axis.label:
                self._paint_text(axis.label)
        if layout.bar:
            self._paint_bar(layout.bar)

    def paint_legend(self, legend: Iterable[LegendEntry]) -> None:
        for pen, sample, label in legend:
            y = np.full(2, sample.centre_y)
            paint_line(self._painter, np.array([sample.left, sample.right]), y, replace(pen, marker=""), self._theme)
            if pen.marker:
                x = sample.centre_x if pen.width else sample.right - pen.size / 2 - 1
                paint_markers(self._painter, np.array([x]), y[:1], pen, self._theme)
            self._paint_text(label)

    def paint_texts(self, texts: Iterable[TextBox]) -> None:
        for text in texts:
            self._paint_text(text)

    def _paint_border(self, box: Box) -> None:
        self._painter.setPen(self._theme.colour("frame"))
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        self._painter.drawRect(QRectF(*box).adjusted(-1, -1, 0, 0))

    def _paint_bar(self, bar: BarLayout) -> None:
        colours = np.ascontiguousarray(colour_table(bar.palette, self._theme.colours)[::-1])
        self._painter.drawImage(QRectF(*bar.box), QImage(colours.data, 1, len(colours), QImage.Format.Format_RGBA8888))
        self._paint_border(bar.box)
        self.paint_texts(tick.label for tick in bar.ticks)

    def _paint_text(self, text: TextBox) -> None:
        painter = self._painter
        font = self._style.fonts[text.font]
        if text.scale != 1:
            font = QFont(font)
            font.setPointSizeF(text.scale * font.pointSizeF())
        painter.setFont(font)
        painter.setPen(self._theme.colour(text.ink))
        box = text.box
        if text.is_vertical:
            painter.save()
            painter.translate(box.left, box.bottom)
            painter.rotate(-90)
            painter.drawText(QRectF(0, 0, box.height, box.width), CENTRED_TEXT, text.text)
            painter.restore()
        else:
            painter.drawText(QRectF(*box), CENTRED_TEXT, text.text)


def to_rect(box: Box) -> QRect:
    """Round a box's edges to whole pixels, so that neighbours still meet."""
    left, top, right, bottom = map(round, (box.left, box.top, box.right, box.bottom))
    return QRect(left, top, right - left, bottom - top)
