"""One chart on the screen."""

from collections.abc import Callable

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter, QPixmap, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsView, QWidget

from bvdesk.charts.chart import Chart, Probe
from bvdesk.charts.emphasis import highlight_term, magnify, shows_term
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.raster import Raster
from bvdesk.charts.zoom import NO_ZOOM, Zoom, zoom_chart
from bvdesk.controllers.pointer import Phase
from bvdesk.gui.canvas.chart_painter import ChartPainter
from bvdesk.gui.canvas.grip import Grip
from bvdesk.gui.gil import hold_workers
from bvdesk.gui.widgets.theme import Theme

MIN_SIZE = QSize(120, 50)
PREFERRED_SIZE = QSize(240, 100)
SIZE_PER_MAGNIFICATION = QSize(210, 95)  # that a chart needs for each time that its type is magnified
VEIL_OPACITY = 0.6  # over a faded chart
ZOOM_PER_NOTCH = 0.8
WHEEL_NOTCH = 120  # in Qt's eighths of a degree


class ChartView(pg.GraphicsView):
    """A widget that shows a chart. The left button picks, or drags a handle.

    On maps the wheel zooms, the middle button or Shift pans, and a double click resets.
    """

    hovered = Signal(str)
    picked = Signal(object)  # a Probe
    touched = Signal(object)  # a Touch
    menu_asked = Signal(QPoint)
    zoomed = Signal(object)  # the Zoom that the user asks for; `set_zoom` shows it

    def __init__(self, theme: Theme) -> None:
        # pyqtgraph's constructor calls resizeEvent, which reads these two.
        self.chart: Chart | None = None
        self._painter: ChartPainter | None = None
        super().__init__(background=None)
        self.zoom = NO_ZOOM
        self._theme = theme
        self._faded = False
        self._lacks_highlighted_term = False
        self._is_outdated = False
        self._pan_position: QPointF | None = None
        self._grip: Grip | None = None
        self._last_pressed_handle: int | None = None
        self._raster: Raster | None = None
        self._scales_picture = _CachedPicture(self)
        self._layers_picture = _CachedPicture(self)

        self.view_box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.view_box.disableAutoRange()
        self.scene().addItem(self.view_box)
        self._image = pg.ImageItem(axisOrder="row-major")
        self.view_box.addItem(self._image, ignoreBounds=True)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)  # or each change is painted twice
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)  # so that dropped files reach the window
        self.setMinimumSize(MIN_SIZE)
        theme.changed.connect(self._recolour)
        theme.emphasis_changed.connect(self._update_layout)

    def sizeHint(self) -> QSize:
        return PREFERRED_SIZE

    def mark_outdated(self) -> None:
        """Note that the chart is about to be replaced, and is not worth painting again at another size."""
        self._is_outdated = True

    def show_chart(self, chart: Chart | None) -> None:
        self._is_outdated = False
        if chart is self.chart:
            return
        hold_workers()
        self.chart = chart
        self._show_raster(chart.raster if chart else None)
        self._update_layout()

    def set_zoom(self, zoom: Zoom) -> None:
        if zoom != self.zoom:
            self.zoom = zoom
            self._update_layout()

    def set_faded(self, faded: bool) -> None:
        if faded != self._faded:
            self._faded = faded
            self.viewport().update()

    def position_of(self, x: float, y: float) -> QPointF:
        """Find where in the widget a point of the data is drawn."""
        assert self.chart
        return self.view_box.mapViewToScene(QPointF(float(self.chart.x.transform(x)), float(self.chart.y.transform(y))))

    # Painting

    def _show_raster(self, raster: Raster | None) -> None:
        if raster and raster != self._raster:
            left, right, bottom, top = raster.extent
            extent = QRectF(left, bottom, right - left, top - bottom)
            self._image.setImage(raster.pixels(), autoLevels=False, rect=extent)
        self._raster = raster
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, bool(raster and raster.smooth))
        self._image.setVisible(raster is not None)

    def _recolour(self) -> None:
        self._scales_picture.invalidate()
        self._layers_picture.invalidate()
        self.viewport().update()

    def _update_layout(self) -> None:
        self.viewport().update()
        if self.chart is None:
            self._painter = None
            self._lacks_highlighted_term = False
            return
        chart = zoom_chart(self.chart, self.zoom)
        term = self._theme.highlighted_term
        self._lacks_highlighted_term = bool(term) and not shows_term(chart, term)
        if term:
            chart = highlight_term(chart, term)
        room = min(self.width() / SIZE_PER_MAGNIFICATION.width(), self.height() / SIZE_PER_MAGNIFICATION.height())
        magnification = max(1, min(self._theme.magnification, round(room, 1)))
        frame = Box(0, 0, self.width(), self.height())
        self._painter = ChartPainter(magnify(chart, magnification), frame, self.font(), magnification, self._theme)

        self.view_box.setGeometry(QRectF(*self._painter.layout.plot_area))
        ranges = [axis.transform([axis.low, axis.high]).tolist() for axis in (chart.x, chart.y)]
        if ranges != self.view_box.viewRange():
            self.view_box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        hold_workers()
        painter.fillRect(rect, self._theme.colour("background"))

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if self._painter:
            self._paint_chart(painter, self._painter)
        if self._faded or self._lacks_highlighted_term:
            painter.fillRect(rect, self._theme.colour("background", VEIL_OPACITY))

    def _paint_chart(self, painter: QPainter, chart_painter: ChartPainter) -> None:
        """Paint all but the raster, which is an item of the scene."""
        chart = chart_painter.layout.chart
        layers = tuple(layer for layer in chart.layers if not isinstance(layer, Raster))

        def paint_scales(picture: QPainter) -> None:
            chart_painter.paint_scales(picture)
            chart_painter.paint_legend(picture)

        def paint_layers(picture: QPainter) -> None:
            chart_painter.paint_layers(picture, layers)

        self._scales_picture.draw(painter, chart_painter.scales_key, paint_scales)
        self._layers_picture.draw(painter, (chart_painter.layers_key, layers), paint_layers)
        chart_painter.paint_layers(painter, chart.pointers)
        chart_painter.paint_titles(painter)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.chart and self._is_outdated:
            self.show_chart(None)
        elif self.chart:
            self._update_layout()

    # The pointer

    @property
    def _is_touchable_everywhere(self) -> bool:
        return bool(self.chart and self.chart.handles and self.chart.handles.everywhere)

    @property
    def _is_zoomable(self) -> bool:
        return bool(self.chart and self.chart.zoomable)

    def _fractions_at(self, position: QPointF) -> tuple[float, float] | None:
        """Convert a position to fractions of the plot area, from its bottom left. Outside it there are none."""
        if self._painter is None:
            return None
        area = self._painter.layout.plot_area
        if not QRectF(*area).contains(position):
            return None
        return (position.x() - area.left) / area.width, (area.bottom - position.y()) / area.height

    def _probe_at(self, position: QPointF) -> Probe | None:
        if self._fractions_at(position) is None or self.chart is None or self.chart.probe is None:
            return None
        point = self.view_box.mapSceneToView(position)
        x = 10 ** point.x() if self.chart.x.log else point.x()
        y = 10 ** point.y() if self.chart.y.log else point.y()
        return self.chart.probe(x, y)

    def _grip_at(self, position: QPointF) -> Grip | None:
        """Find what a press there would take hold of, if anything."""
        if not (self._painter and self._painter.layout.chart.handles):
            return None
        grip = Grip(self._painter.layout.chart, self._painter.layout.plot_area, position)
        return grip if grip.is_gesture else None

    def _end_grip(self, phase: Phase, position: QPointF) -> None:
        assert self._grip
        touch = self._grip.touch(phase, position)
        self._grip = None
        self.touched.emit(touch)

    def _pan_by(self, shift: QPointF, area: Box) -> None:
        left, bottom, size = self.zoom
        zoom = Zoom(left - size * shift.x() / area.width, bottom + size * shift.y() / area.height, size)
        self.zoomed.emit(zoom.within_bounds())

    def _hover(self, position: QPointF, is_pressed: bool) -> None:
        probe = self._probe_at(position)
        can_pick = probe is not None and (probe.point is not None or probe.step is not None)
        if grip := self._grip_at(position):
            self.viewport().setCursor(grip.cursor())
        else:
            self.viewport().setCursor(Qt.CursorShape.CrossCursor if can_pick else Qt.CursorShape.ArrowCursor)
        self.hovered.emit(probe.text if probe else "")
        if can_pick and is_pressed and not self._is_touchable_everywhere:
            self.picked.emit(probe)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        has_shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        wants_pan = event.button() == Qt.MouseButton.MiddleButton or has_shift
        self._pan_position = event.position() if wants_pan and self._is_zoomable else None
        if event.button() != Qt.MouseButton.LeftButton or self._pan_position is not None:
            return
        grip = self._grip_at(event.position())
        self._last_pressed_handle = grip.handle if grip else None
        if not self._is_touchable_everywhere:  # a click inspects the position, with or without a handle there
            self.mouseMoveEvent(event)
        self._grip = grip
        if grip:
            self.touched.emit(grip.touch(Phase.PRESS, event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_position = None
        if self._grip and event.button() == Qt.MouseButton.LeftButton:
            self._end_grip(Phase.RELEASE if self._grip.has_moved else Phase.CLICK, event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        is_pressed = bool(event.buttons() & Qt.MouseButton.LeftButton)
        if self._grip and is_pressed:
            if touch := self._grip.move_to(position):
                self.touched.emit(touch)
            return
        if self._grip:  # a dialog took the release
            self._end_grip(Phase.RELEASE, position)
        if self._pan_position is not None and self._painter:
            shift = position - self._pan_position
            self._pan_position = position
            self._pan_by(shift, self._painter.layout.plot_area)
        else:
            self._hover(position, is_pressed)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Reset the zoom, or remove a handle. A point that the first click added is not removed by the second."""
        grip = self._grip_at(event.position())
        if not self._is_touchable_everywhere:
            self.zoomed.emit(NO_ZOOM)
        elif grip and grip.handle is None:
            self.mousePressEvent(event)
        elif grip and grip.handle == self._last_pressed_handle and event.button() == Qt.MouseButton.LeftButton:
            self.touched.emit(grip.touch(Phase.REMOVE, event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom about the point that is under the pointer."""
        fractions = self._fractions_at(event.position())
        if not (fractions and self._is_zoomable):
            event.ignore()
            return
        left, bottom, size = self.zoom
        factor = ZOOM_PER_NOTCH ** (event.angleDelta().y() / WHEEL_NOTCH)
        new_size = Zoom(left, bottom, size * factor).within_bounds().size
        zoom = Zoom(left + fractions[0] * (size - new_size), bottom + fractions[1] * (size - new_size), new_size)
        self.zoomed.emit(zoom.within_bounds())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        position = QPointF(event.pos())
        grip = self._grip_at(position)
        if self._is_touchable_everywhere and grip and grip.handle is not None:
            self.touched.emit(grip.touch(Phase.REMOVE, position))
        else:
            self.menu_asked.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit("")


class _CachedPicture:
    """A transparent picture as large as a widget, which is painted again only when its key changes.

    Most of a chart stays the same when the slider moves.
    """

    def __init__(self, widget: QWidget) -> None:
        self._widget = widget
        self._key: object = None
        self._pixmap = QPixmap()

    def invalidate(self) -> None:
        self._key = None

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
