"""The picture of one chart on the screen."""

from collections.abc import Callable, Iterable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QGraphicsView, QWidget

from bvdesk.charts.chart import Chart, Line
from bvdesk.charts.emphasis import highlight_term, shows_term
from bvdesk.charts.layout.boxes import Box, to_position
from bvdesk.charts.layout.chart import layout_chart
from bvdesk.charts.layout.parts import ChartLayout
from bvdesk.charts.raster import Raster
from bvdesk.gui.canvas.chart_painter import VEIL_OPACITY, ChartPainter, to_rect
from bvdesk.gui.canvas.layers import to_pixels
from bvdesk.gui.canvas.text_style import TextStyle, text_styles
from bvdesk.gui.gil import hold_workers
from bvdesk.gui.widgets.theme import Theme


class ChartPicture(pg.GraphicsView):
    """A widget that paints a chart which has been placed. The widget stands for the layout's frame."""

    def __init__(self, theme: Theme) -> None:
        self.chart: Chart | None = None  # as it was built, with the parts that it shares with its neighbours
        self.chart_layout: ChartLayout | None = None
        super().__init__(background=None)
        self._theme = theme
        self._style = text_styles()[0]
        self._origin = QPoint()  # the widget's top left corner, in the layout's coordinates
        self._faded = False
        self._raster: Raster | None = None
        self._scales_picture = _CachedPicture(self)
        self._layers_picture = _CachedPicture(self)

        self._view_box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self._view_box.disableAutoRange()
        self.scene().addItem(self._view_box)
        self._image = _NativeImageItem(axisOrder="row-major")
        self._view_box.addItem(self._image, ignoreBounds=True)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)  # or each change is painted twice
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)  # so that dropped files reach the window
        theme.changed.connect(self._recolour)
        theme.emphasis_changed.connect(self.viewport().update)

    def show_placed(self, chart: Chart, layout: ChartLayout, style: TextStyle) -> None:
        """Show a chart as a layout has placed it. Only what looks different is painted."""
        old = self.chart_layout
        self.chart = chart
        self.chart_layout = layout
        if old and style is self._style and _parts_of(old) == _parts_of(layout):
            if old.chart.pointers != layout.chart.pointers:
                self._update_pointers(old.chart.pointers + layout.chart.pointers)
            return
        hold_workers()
        self._style = style
        self._origin = to_rect(layout.frame).topLeft()
        self._show_raster(layout.chart.raster)
        if self._raster:
            self._place_raster(layout)
        self.viewport().update()

    def clear(self) -> None:
        self.chart = None
        self.chart_layout = None
        self._show_raster(None)
        self.viewport().update()

    def set_faded(self, faded: bool) -> None:
        if faded != self._faded:
            self._faded = faded
            self.viewport().update()

    @property
    def plot_area(self) -> Box:
        """The plot area in the widget's own coordinates."""
        assert self.chart_layout
        area = self.chart_layout.plot_area
        return area._replace(left=area.left - self._origin.x(), top=area.top - self._origin.y())

    def position_of(self, x: float, y: float) -> QPointF:
        """Find where in the widget a point of the data is drawn."""
        assert self.chart_layout
        return QPointF(*map(float, to_pixels(x, y, self.chart_layout.chart, self.plot_area)))

    def _update_pointers(self, pointers: Iterable[Line]) -> None:
        """Paint again the upright strips in which these pointers lie. A cursor's is narrow."""
        assert self.chart_layout
        area = self.plot_area
        for line in pointers:
            x = to_position(self.chart_layout.chart.x, line.x, area.left, area.right)
            x = x[~np.isnan(x)].clip(area.left, area.right)
            if len(x):
                reach = line.pen.size + line.pen.width
                self.viewport().update(to_rect(Box(x.min() - reach, 0, np.ptp(x) + 2 * reach, self.height())))

    def _show_raster(self, raster: Raster | None) -> None:
        if raster and raster != self._raster:
            self._colour_raster(raster)
        self._raster = raster
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, bool(raster and raster.smooth))
        self._image.setVisible(raster is not None)

    def _colour_raster(self, raster: Raster) -> None:
        left, right, bottom, top = raster.extent
        extent = QRectF(left, bottom, right - left, top - bottom)
        self._image.setImage(raster.pixels(self._theme.colours), autoLevels=False, rect=extent)

    def _place_raster(self, layout: ChartLayout) -> None:
        self._view_box.setGeometry(QRectF(*self.plot_area))
        ranges = [axis.transform([axis.low, axis.high]).tolist() for axis in (layout.chart.x, layout.chart.y)]
        if ranges != self._view_box.viewRange():
            self._view_box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def _recolour(self) -> None:
        if self._raster:
            self._colour_raster(self._raster)
        self._scales_picture.invalidate()
        self._layers_picture.invalidate()
        self.viewport().update()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        hold_workers()
        painter.fillRect(rect, self._theme.colour("background"))

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if self.chart_layout is None:
            return
        chart = self.chart_layout.chart
        term = self._theme.highlighted_term
        self._paint_chart(painter, self.chart_layout, highlight_term(chart, term) if term else chart)
        if self._faded or (term and not shows_term(chart, term)):
            painter.fillRect(rect, self._theme.colour("background", VEIL_OPACITY))

    def _paint_chart(self, painter: QPainter, layout: ChartLayout, chart: Chart) -> None:
        """Paint all but the raster, which is an item of the scene."""
        layers = tuple(layer for layer in chart.layers if not isinstance(layer, Raster))

        def paint_scales(picture: QPainter) -> None:
            chart_painter = self._painter_on(picture)
            chart_painter.paint_scales(layout)
            chart_painter.paint_legend(layout.samples)

        def paint_layers(picture: QPainter) -> None:
            self._painter_on(picture).paint_layers(layers, layout)

        place = (self._style.metrics, self._origin, layout.plot_area)
        scales = (layout.has_border, layout.has_grid_lines, layout.x_axis, layout.y_axis, layout.bar, layout.samples)
        self._scales_picture.draw(painter, (place, scales), paint_scales)
        self._layers_picture.draw_fleeting(painter, (place, chart.x, chart.y, layers), paint_layers)
        painter.save()
        chart_painter = self._painter_on(painter)
        chart_painter.paint_layers(chart.pointers, layout)
        chart_painter.paint_texts(layout.annotations)
        painter.restore()

    def _painter_on(self, painter: QPainter) -> ChartPainter:
        """Move a painter to the layout's coordinates."""
        painter.translate(-self._origin)
        return ChartPainter(painter, self._style, self._theme)


class LoneChart(ChartPicture):
    """A picture that belongs to no sheet, and places its chart itself."""

    def show_chart(self, chart: Chart) -> None:
        style = text_styles()[0]
        self.show_placed(chart, layout_chart(chart, Box(0, 0, self.width(), self.height()), style.metrics), style)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.chart:
            self.show_chart(self.chart)


def _parts_of(layout: ChartLayout) -> object:
    """List all that is painted of a chart but its pointers, with the quickest to compare first."""
    chart = layout.chart
    scales = (chart.x, chart.y, layout.x_axis, layout.y_axis, layout.bar, layout.has_border, layout.has_grid_lines)
    texts = (layout.annotations, layout.samples)
    return layout.frame, layout.plot_area, chart.term, texts, scales, chart.layers


class _NativeImageItem(pg.ImageItem):
    """An image in the one format that Qt enlarges without converting each pixel of the result."""

    qimage: QImage | None

    def render(self) -> None:
        super().render()
        if self.qimage:
            self.qimage = self.qimage.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


class _CachedPicture:
    """A transparent picture as large as a widget, which is painted again only when its key changes.

    Most of a chart stays the same when the slider moves.
    """

    def __init__(self, widget: QWidget) -> None:
        self._widget = widget
        self._key: object = None
        self._fleeting_key: object = None
        self._pixmap = QPixmap()

    def invalidate(self) -> None:
        self._key = None

    def draw_fleeting(self, painter: QPainter, key: object, paint: Callable[[QPainter], None]) -> None:
        """Draw what may be seen only once, as under a moving slider. It is kept only when it is asked for again."""
        if key == self._fleeting_key:
            self.draw(painter, key, paint)
        else:
            self._fleeting_key = key
            painter.save()
            paint(painter)
            painter.restore()

    def draw(self, painter: QPainter, key: object, paint: Callable[[QPainter], None]) -> None:
        pixel_ratio = self._widget.devicePixelRatioF()
        size = self._widget.size() * pixel_ratio
        if (size, key) != self._key:
            self._key = (size, key)
            if self._pixmap.size() != size:
                self._pixmap = QPixmap(size)
            self._pixmap.setDevicePixelRatio(pixel_ratio)
            self._pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(self._pixmap) as pixmap_painter:
                paint(pixmap_painter)
        painter.drawPixmap(0, 0, self._pixmap)
