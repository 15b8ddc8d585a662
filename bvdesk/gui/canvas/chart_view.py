"""One chart of a sheet, which answers the pointer and the keys."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent

from bvdesk.charts.chart import Handles
from bvdesk.charts.navigation import CENTRE, Position, can_pick, find_mark, has_mark, move_mark, probe_at
from bvdesk.charts.zoom import NO_ZOOM, Zoom
from bvdesk.controllers.pointer import Phase
from bvdesk.gui.canvas.accessibility import make_charts_accessible
from bvdesk.gui.canvas.chart_picture import ChartPicture
from bvdesk.gui.canvas.grip import Grip
from bvdesk.gui.canvas.key_pen import KeyPen
from bvdesk.gui.widgets.theme import Theme

ZOOM_PER_NOTCH = 0.8
WHEEL_NOTCH = 120  # in Qt's eighths of a degree
RING_WIDTH = 2  # pixels
RING_RADIUS = 4
PEN_RADIUS = 9

DIRECTIONS: dict[int, Position] = {
    Qt.Key.Key_Left: Position(-1, 0),
    Qt.Key.Key_Right: Position(1, 0),
    Qt.Key.Key_Down: Position(0, -1),
    Qt.Key.Key_Up: Position(0, 1),
}
ZOOM_NOTCHES: dict[int, int] = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
TAB_KEYS = (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)


class ChartView(ChartPicture):
    """A chart that can be worked on. The left button picks, or drags a handle, and the arrow keys pick too.

    On maps the wheel, + and − zoom, the middle button or Shift pans, and 0 shows the whole map. On the pad of a digit the
    arrows move a pen, which draws while Shift is held, and Delete clears it.
    """

    hovered = Signal(str)
    picked = Signal(object)  # a Probe
    stepped = Signal(int)  # 1 or -1 along the sweep, by an arrow key on a chart where nothing can be picked
    touched = Signal(object)  # a Touch
    zoomed = Signal(object)  # the Zoom that the user asks for
    pressed = Signal(QMouseEvent)  # the left button, before it has any effect
    entered = Signal()  # by the Enter key
    menu_asked = Signal(QPoint)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        make_charts_accessible()
        self.zoom = NO_ZOOM  # that the layout was made with
        self._pan_position: QPointF | None = None
        self._grip: Grip | None = None
        self._pen = KeyPen()
        self._is_picking = False  # from a press until its release
        self._is_used_by_keys = False  # a click gives the focus too, but draws no ring
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def _is_touchable_everywhere(self) -> bool:
        return bool(self.chart and self.chart.handles and self.chart.handles.everywhere)

    @property
    def _pad_handles(self) -> Handles | None:
        """The chart's handles, if it is the pad of a digit."""
        handles = self.chart.handles if self.chart else None
        return handles if handles and handles.subject == "strokes" else None

    @property
    def _is_zoomable(self) -> bool:
        return bool(self.chart and self.chart.zoomable)

    def _zoom_about(self, position: Position, notches: float) -> None:
        left, bottom, size = self.zoom
        new_size = Zoom(left, bottom, size * ZOOM_PER_NOTCH**notches).within_bounds().size
        zoom = Zoom(left + position.across * (size - new_size), bottom + position.up * (size - new_size), new_size)
        self.zoomed.emit(zoom.within_bounds())

    # The pointer

    def _position_at(self, point: QPointF) -> Position | None:
        """Find where a point of the widget lies in the plot area, if it does."""
        if self.chart_layout is None or not QRectF(*self.plot_area).contains(point):
            return None
        area = self.plot_area
        return Position((point.x() - area.left) / area.width, (area.bottom - point.y()) / area.height)

    def _grip_at(self, point: QPointF) -> Grip | None:
        """Find what a press there would take hold of, if anything."""
        if not (self.chart_layout and self.chart_layout.chart.handles):
            return None
        grip = Grip(self.chart_layout.chart, self.plot_area, point)
        return grip if grip.is_gesture else None

    def _end_grip(self, phase: Phase, point: QPointF) -> None:
        assert self._grip
        touch = self._grip.touch(phase, point)
        self._grip = None
        self.touched.emit(touch)

    def _pan_by(self, shift: QPointF) -> None:
        left, bottom, size = self.zoom
        area = self.plot_area
        zoom = Zoom(left - size * shift.x() / area.width, bottom + size * shift.y() / area.height, size)
        self.zoomed.emit(zoom.within_bounds())

    def _hover(self, point: QPointF) -> None:
        position = self._position_at(point)
        probe = probe_at(self.chart_layout.chart, position) if position and self.chart_layout else None
        if grip := self._grip_at(point):
            self.viewport().setCursor(grip.cursor())
        else:
            self.viewport().setCursor(Qt.CursorShape.CrossCursor if can_pick(probe) else Qt.CursorShape.ArrowCursor)
        self.hovered.emit(probe.text if probe else "")
        if self._is_picking and can_pick(probe):
            self.picked.emit(probe)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._show_ring(False)
        is_left = event.button() == Qt.MouseButton.LeftButton
        if is_left:
            self.pressed.emit(event)
        has_shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        wants_pan = event.button() == Qt.MouseButton.MiddleButton or has_shift
        self._pan_position = event.position() if wants_pan and self._is_zoomable else None
        if not is_left or self._pan_position is not None:
            return
        geometry = self.geometry()
        grip = self._grip_at(event.position())
        self._is_picking = not self._is_touchable_everywhere  # with or without a handle there
        self._hover(event.position())
        if self.geometry() != geometry:  # the inspector has joined the page, and this chart has moved under the pointer
            self._is_picking = False
        elif grip:
            self._grip = grip
            self.touched.emit(grip.touch(Phase.PRESS, event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_position = None
        self._is_picking = False
        if self._grip and event.button() == Qt.MouseButton.LeftButton:
            self._end_grip(Phase.RELEASE if self._grip.has_moved else Phase.CLICK, event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if not event.buttons() & Qt.MouseButton.LeftButton:  # a dialog may have taken the release
            self._is_picking = False
            if self._grip:
                self._end_grip(Phase.RELEASE, point)
        if self._grip:
            if touch := self._grip.move_to(point):
                self.touched.emit(touch)
        elif self._pan_position is not None and self.chart_layout:
            shift = point - self._pan_position
            self._pan_position = point
            self._pan_by(shift)
        else:
            self._hover(point)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # it is for the sheet, which knows on which chart the first click fell

    def wheelEvent(self, event: QWheelEvent) -> None:
        position = self._position_at(event.position())
        if position and self._is_zoomable:
            self._zoom_about(position, event.angleDelta().y() / WHEEL_NOTCH)
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        point = QPointF(event.pos())
        grip = self._grip_at(point) if event.reason() == QContextMenuEvent.Reason.Mouse else None
        if self._is_touchable_everywhere and grip and grip.handle is not None:
            self.touched.emit(grip.touch(Phase.REMOVE, point))
        else:
            self.menu_asked.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit("")

    # The keys

    def event(self, event: QEvent) -> bool:
        """Keep the arrows for the pen once the keys have reached the pad. On the stage they would turn the page."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            is_plain = event.modifiers() in (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.KeypadModifier)
            if self._pad_handles and self._is_used_by_keys and event.key() in DIRECTIONS and is_plain:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        has_alt = event.modifiers() & Qt.KeyboardModifier.AltModifier  # with which the arrows are for turning pages
        key = Qt.Key.Key_unknown if has_alt else event.key()
        if key in ENTER_KEYS:
            self.entered.emit()
        elif (handles := self._pad_handles) and key in (*DIRECTIONS, Qt.Key.Key_Delete):
            self._use_pen(event, handles)
        elif key in DIRECTIONS:
            self._move_mark(DIRECTIONS[key])
        elif key in ZOOM_NOTCHES and self._is_zoomable and self.chart_layout:
            self._zoom_about(find_mark(self.chart_layout.chart) or CENTRE, ZOOM_NOTCHES[key])
        elif key == Qt.Key.Key_0 and self._is_zoomable:
            self.zoomed.emit(NO_ZOOM)
        else:
            event.ignore()
            return
        self._show_ring(self._is_used_by_keys or key != Qt.Key.Key_Delete)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        # The focus event cannot tell of a Tab, which Qt also gives as the reason when another widget is hidden.
        if event.key() in TAB_KEYS:
            self._show_ring(True)
        event.ignore()

    def pass_focus_to(self, successor: "ChartView") -> None:
        successor._show_ring(self._is_used_by_keys)
        successor.show()
        successor.setFocus()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._show_ring(False)

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        super().drawForeground(painter, rect)
        if self._is_used_by_keys and self.hasFocus():
            inset = RING_WIDTH / 2
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self._theme.colour("accent"), RING_WIDTH))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(
                QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), RING_RADIUS, RING_RADIUS
            )
            if self._pad_handles:
                painter.drawEllipse(self.position_of(self._pen.x, self._pen.y), PEN_RADIUS, PEN_RADIUS)

    def _show_ring(self, is_shown: bool) -> None:
        if is_shown != self._is_used_by_keys:
            self._is_used_by_keys = is_shown
            self.viewport().update()

    def _use_pen(self, event: QKeyEvent, handles: Handles) -> None:
        if event.key() == Qt.Key.Key_Delete:
            self.touched.emit(self._pen.touch(Phase.REMOVE, handles))
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            for touch in self._pen.draw(DIRECTIONS[event.key()], handles):
                self.touched.emit(touch)
        else:
            self._pen.move(DIRECTIONS[event.key()])
        self.viewport().update()

    def _move_mark(self, direction: Position) -> None:
        if not (self.chart and has_mark(self.chart)):
            self.stepped.emit(round(direction.across + direction.up))
        elif probe := move_mark(self.chart, direction):
            self.hovered.emit(probe.text)
            self.picked.emit(replace(probe, is_second=False))
            self._pan_to_mark()

    def _pan_to_mark(self) -> None:
        """Bring the mark back into a zoomed map, if the keys have moved it out."""
        mark = find_mark(self.chart) if self.chart and self._is_zoomable else None
        left, bottom, size = self.zoom
        if mark and not QRectF(left, bottom, size, size).contains(*mark):
            self.zoomed.emit(Zoom(mark.across - size / 2, mark.up - size / 2, size).within_bounds())
