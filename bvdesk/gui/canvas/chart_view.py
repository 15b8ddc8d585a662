"""One chart on the screen."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsView

from bvdesk.charts.chart import Chart, Probe, Raster
from bvdesk.charts.zoom import WHOLE, Zoom, zoomed_chart
from bvdesk.core.cancel import take_right_of_way
from bvdesk.gui.canvas.cache import Kept
from bvdesk.gui.canvas.layout import ChartLayout
from bvdesk.gui.theme import Theme


class ChartView(pg.GraphicsView):
    """The left button picks. On maps the wheel zooms, the middle button or Shift drags, and a double click resets."""

    hovered = Signal(str)
    picked = Signal(object)
    menu_asked = Signal(QPoint)
    zoomed = Signal(object)  # the Zoom that the user asks for; `set_zoom` shows it

    def __init__(self, theme: Theme) -> None:
        self._frame: ChartLayout | None = None
        self.chart: Chart | None = None
        super().__init__(background=None)
        self._theme, self._faded = theme, False
        self.zoom = WHOLE
        self._held: QPointF | None = None
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.scene().addItem(self.box)
        self._image = pg.ImageItem(axisOrder="row-major")
        self.box.addItem(self._image, ignoreBounds=True)
        self._raster: Raster | None = None
        self._surround, self._body = Kept(self), Kept(self)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)  # or each change is painted twice
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)  # so that dropped files reach the window
        self.setMinimumSize(120, 50)
        theme.changed.connect(self._recolour)

    def sizeHint(self) -> QSize:
        return QSize(240, 100)

    def show_chart(self, chart: Chart | None) -> None:
        take_right_of_way()
        self.chart = chart
        raster = chart.layers[0] if chart and chart.layers and isinstance(chart.layers[0], Raster) else None
        if raster and raster != self._raster:
            left, right, bottom, top = raster.extent
            self._image.setImage(
                raster.pixels(), autoLevels=False, rect=QRectF(left, bottom, right - left, top - bottom)
            )
        self._raster = raster
        self._image.setVisible(raster is not None)
        self._arrange()

    def set_zoom(self, zoom: Zoom) -> None:
        if zoom != self.zoom:
            self.zoom = zoom
            self._arrange()

    def set_faded(self, faded: bool) -> None:
        if faded != self._faded:
            self._faded = faded
            self.viewport().update()

    def position_of(self, x: float, y: float) -> QPointF:
        """Where in the widget a point of the data is drawn."""
        assert self.chart
        return self.box.mapViewToScene(QPointF(float(self.chart.x.placed(x)), float(self.chart.y.placed(y))))

    def _recolour(self) -> None:
        self._surround.forget()
        self._body.forget()
        self.viewport().update()

    def _arrange(self) -> None:
        chart = zoomed_chart(self.chart, self.zoom) if self.chart else None
        self._frame = ChartLayout(chart, self.width(), self.height(), self.font(), self._theme) if chart else None
        if chart and self._frame:
            self.box.setGeometry(self._frame.area)
            ranges = [axis.placed([axis.low, axis.high]).tolist() for axis in (chart.x, chart.y)]
            if ranges != self.box.viewRange():
                self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        self.viewport().update()

    def _shares(self, position: QPointF) -> tuple[float, float] | None:
        """Of the data area, from its bottom left; None outside it."""
        if self._frame is None or not self._frame.area.contains(position):
            return None
        area = self._frame.area
        return (position.x() - area.left()) / area.width(), (area.bottom() - position.y()) / area.height()

    def _probe(self, position: QPointF) -> Probe | None:
        if self._shares(position) is None or self.chart is None or self.chart.probe is None:
            return None
        at = self.box.mapSceneToView(position)
        return self.chart.probe(
            10 ** at.x() if self.chart.x.log else at.x(), 10 ** at.y() if self.chart.y.log else at.y()
        )

    def _look_at(self, left: float, bottom: float, size: float) -> None:
        self.zoomed.emit(Zoom(left, bottom, size).within_bounds())

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        take_right_of_way()
        painter.fillRect(rect, self._theme.colour("paper"))

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if frame := self._frame:
            chart = frame.chart

            def paint_surround(own: QPainter) -> None:
                frame.paint_scales(own)
                frame.paint_legend(own)

            strokes = tuple(layer for layer in chart.layers if not isinstance(layer, Raster))
            self._surround.draw(painter, frame.surround, paint_surround)
            self._body.draw(
                painter, (frame.area, chart.x, chart.y, strokes), lambda own: frame.paint_layers(own, strokes)
            )
            frame.paint_layers(painter, chart.pointers)
            frame.paint_title(painter)
        if self._faded:
            painter.fillRect(rect, self._theme.colour("paper", 0.6))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.chart:
            self._arrange()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        dragging = (
            event.button() == Qt.MouseButton.MiddleButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        )
        self._held = event.position() if dragging and self.chart and self.chart.zoomable else None
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is not None and self._frame:
            (left, bottom, size), moved, area = self.zoom, event.position() - self._held, self._frame.area
            self._held = event.position()
            self._look_at(left - size * moved.x() / area.width(), bottom + size * moved.y() / area.height(), size)
            return
        probe = self._probe(event.position())
        pickable = probe is not None and (probe.point is not None or probe.step is not None)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if pickable else Qt.CursorShape.ArrowCursor)
        self.hovered.emit(probe.text if probe else "")
        if pickable and event.buttons() & Qt.MouseButton.LeftButton:
            self.picked.emit(probe)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoomed.emit(WHOLE)

    def wheelEvent(self, event: QWheelEvent) -> None:
        shares = self._shares(event.position())
        if not (shares and self.chart and self.chart.zoomable):
            event.ignore()
            return
        left, bottom, size = self.zoom
        closer = Zoom(left, bottom, size * 0.8 ** (event.angleDelta().y() / 120)).within_bounds().size
        self._look_at(left + shares[0] * (size - closer), bottom + shares[1] * (size - closer), closer)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_asked.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit("")
