"""The buttons of the two brushes and the eraser."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QWidget

from bvdesk.charts.style import DEFAULT_PALETTE, MAP_COLOURS
from bvdesk.controllers.pointer import Brush, TouchHandler
from bvdesk.document import Scene
from bvdesk.gui.widgets.factories import NO_MARGINS, fill_layout, make_toggle_button
from bvdesk.gui.widgets.theme import Theme

CLASS_BRUSHES = (Brush.FIRST, Brush.SECOND)
ICON_SIZE = 32  # pixels
SWATCH_RADIUS = 12


class BrushBar(QWidget):
    """A button for each brush, of which the one in use is down."""

    def __init__(self, touch_handler: TouchHandler, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._touch_handler = touch_handler
        self._colours = MAP_COLOURS[DEFAULT_PALETTE]
        self.buttons = {
            Brush.FIRST: make_toggle_button("Purple", "Paint class 0, and add points of it."),
            Brush.SECOND: make_toggle_button("Gold", "Paint class 1, and add points of it."),
            Brush.ERASER: make_toggle_button("Eraser", "Rub out dabs, and delete points."),
        }
        for brush in CLASS_BRUSHES:
            self.buttons[brush].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        fill_layout(QHBoxLayout(self), *self.buttons.values(), margins=NO_MARGINS, spacing=2)
        group = QButtonGroup(self)
        for brush, button in self.buttons.items():
            group.addButton(button, brush.value)
        group.idClicked.connect(lambda value: touch_handler.choose_brush(Brush(value)))
        touch_handler.brush_changed.connect(self._show_brush)
        theme.changed.connect(self._show_swatches)
        self._show_brush()

    def show_scene(self, scene: Scene) -> None:
        """Give the brushes the colours that the scene's charts give the classes."""
        self._colours = scene.view.colours
        self._show_swatches()

    def _show_swatches(self) -> None:
        for brush, title, ink in zip(CLASS_BRUSHES, self._colours.class_names, self._colours.class_inks, strict=True):
            self.buttons[brush].setIcon(self._draw_swatch(ink))
            self.buttons[brush].setText(title)

    def _draw_swatch(self, colour: str) -> QIcon:
        pixmap = QPixmap(ICON_SIZE, ICON_SIZE)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            centre = QPointF(ICON_SIZE / 2, ICON_SIZE / 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self._theme.colour("white"))  # a ring, which sets it off from a button that is down
            painter.drawEllipse(centre, ICON_SIZE / 2, ICON_SIZE / 2)
            painter.setPen(self._theme.colour("muted"))
            painter.setBrush(self._theme.colour(colour))
            painter.drawEllipse(centre, SWATCH_RADIUS, SWATCH_RADIUS)
        return QIcon(pixmap)

    def _show_brush(self) -> None:
        self.buttons[self._touch_handler.brush].setChecked(True)
