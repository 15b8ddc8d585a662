"""One chart on the screen."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsView

from bvdesk.charts.chart import Chart, Probe, Raster
from bvdesk.charts.lighting import lit, magnified, shows
from bvdesk.charts.zoom import WHOLE, Zoom, zoomed_chart
from bvdesk.core.cancel import take_right_of_way
from bvdesk.gui.canvas.cache import Kept
from bvdesk.gui.canvas.grip import Grip, Phase
from bvdesk.gui.canvas.layout import ChartLayout
from bvdesk.gui.widgets.theme import Theme

LEAST_ROOM = 210, 95  # pixels that a chart needs for each time that its type is magnified


class ChartView(pg.GraphicsView):
    """The left button picks, or drags a handle.

    On maps the wheel zooms, the middle button or Shift drags, and a double click resets.
    """

    hovered = Signal(str)
    picked = Signal(object)
    touched = Signal(object)  # a Touch
    menu_asked = Signal(QPoint)
    zoomed = Signal(object)  # the Zoom that the user asks for; `set_zoom` shows it

    def __init__(self, theme: Theme) -> None:
        self._frame: ChartLayout | None = None
        self.chart: Chart | None = None
        super().__init__(background=None)
        self._theme, self._faded, self._is_unlit = theme, False, False
        self.zoom, self._is_outdated = WHOLE, False
        self._held: QPointF | None = None
        self._grip: Grip | None = None
        self._last_pressed: int | None = None  # the handle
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
        theme.emphasis_changed.connect(self._arrange)

    def sizeHint(self) -> QSize:
        return QSize(240, 100)

    def expect_another(self) -> None:
        """The chart is about to be replaced, and is not worth painting again at another size."""
        self._is_outdated = True

    def show_chart(self, chart: Chart | None) -> None:
        self._is_outdated = False
        if chart is self.chart:
            return
        take_right_of_way()
        self.chart = chart
        raster = chart.layers[0] if chart and chart.layers and isinstance(chart.layers[0], Raster) else None
        if raster and raster != self._raster:
            left, right, bottom, top = raster.extent
            self._image.setImage(
                raster.pixels(), autoLevels=False, rect=QRectF(left, bottom, right - left, top - bottom)
            )
        self._raster = raster
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, bool(raster and raster.smooth))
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
        chart, term = zoomed_chart(self.chart, self.zoom) if self.chart else None, self._theme.lit
        self._is_unlit = bool(chart and term and not shows(chart, term))
        if chart:
            room = min(self.width() / LEAST_ROOM[0], self.height() / LEAST_ROOM[1])
            magnification = max(1, min(self._theme.magnification, round(room, 1)))
            chart = magnified(lit(chart, term) if term else chart, magnification)
            self._frame = ChartLayout(chart, self.width(), self.height(), self.font(), self._theme, magnification)
        else:
            self._frame = None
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

    def _grip_at(self, position: QPointF) -> Grip | None:
        """What a press there would take hold of, if anything."""
        if not (self._frame and self._frame.chart.handles):
            return None
        grip = Grip(self._frame.chart, self._frame.area, position)
        return grip if grip.holds else None

    @property
    def _is_hands_on(self) -> bool:
        return bool(self.chart and self.chart.handles and self.chart.handles.everywhere)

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
                painter,
                (frame.area, frame.magnification, chart.x, chart.y, strokes),
                lambda own: frame.paint_layers(own, strokes),
            )
            frame.paint_layers(painter, chart.pointers)
            frame.paint_title(painter)
        if self._faded or self._is_unlit:
            painter.fillRect(rect, self._theme.colour("paper", 0.6))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.chart and self._is_outdated:
            self.show_chart(None)
        elif self.chart:
            self._arrange()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        dragging = (
            event.button() == Qt.MouseButton.MiddleButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        )
        self._held = event.position() if dragging and self.chart and self.chart.zoomable else None
        if event.button() == Qt.MouseButton.LeftButton and self._held is None:
            grip = self._grip_at(event.position())
            self._last_pressed = grip.number if grip else None
            if not self._is_hands_on:  # a click there inspects the place, point or no point
                self.mouseMoveEvent(event)
            self._grip = grip
            if grip:
                self.touched.emit(grip.touch(Phase.PRESS, event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
        if self._grip and event.button() == Qt.MouseButton.LeftButton:
            grip, self._grip = self._grip, None
            self.touched.emit(grip.touch(Phase.RELEASE if grip.has_moved else Phase.CLICK, event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip and event.buttons() & Qt.MouseButton.LeftButton:
            if touch := self._grip.moved_to(event.position()):
                self.touched.emit(touch)
            return
        if self._grip:  # a dialog took the release
            grip, self._grip = self._grip, None
            self.touched.emit(grip.touch(Phase.RELEASE, event.position()))
        if self._held is not None and self._frame:
            (left, bottom, size), moved, area = self.zoom, event.position() - self._held, self._frame.area
            self._held = event.position()
            self._look_at(left - size * moved.x() / area.width(), bottom + size * moved.y() / area.height(), size)
            return
        probe = self._probe(event.position())
        pickable = probe is not None and (probe.point is not None or probe.step is not None)
        within_reach = self._grip_at(event.position())
        usual = Qt.CursorShape.CrossCursor if pickable else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(within_reach.cursor() if within_reach else usual)
        self.hovered.emit(probe.text if probe else "")
        if pickable and not self._is_hands_on and event.buttons() & Qt.MouseButton.LeftButton:
            self.picked.emit(probe)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A point that the first click added is not deleted by the second."""
        grip = self._grip_at(event.position())
        if not self._is_hands_on:
            self.zoomed.emit(WHOLE)
        elif grip and grip.number is None:
            self.mousePressEvent(event)
        elif grip and grip.number == self._last_pressed and event.button() == Qt.MouseButton.LeftButton:
            self.touched.emit(grip.touch(Phase.REMOVE, event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        shares = self._shares(event.position())
        if not (shares and self.chart and self.chart.zoomable):
            event.ignore()
            return
        left, bottom, size = self.zoom
        closer = Zoom(left, bottom, size * 0.8 ** (event.angleDelta().y() / 120)).within_bounds().size
        self._look_at(left + shares[0] * (size - closer), bottom + shares[1] * (size - closer), closer)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        grip = self._grip_at(QPointF(event.pos()))
        if self._is_hands_on and grip and grip.number is not None:
            self.touched.emit(grip.touch(Phase.REMOVE, QPointF(event.pos())))
        else:
            self.menu_asked.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit("")
