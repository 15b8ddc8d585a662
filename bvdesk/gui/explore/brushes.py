"""The two brushes and the eraser."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QWidget

from bvdesk.controllers.touching import Brush, Touching
from bvdesk.datasets.plane import PaintedPlane
from bvdesk.document import Scene
from bvdesk.gui.widgets.basic import switch
from bvdesk.gui.widgets.theme import Theme

TIPS = {
    Brush.FIRST: "Paint class 0, and add points of it.",
    Brush.SECOND: "Paint class 1, and add points of it.",
    Brush.ERASER: "Rub out dabs, and delete points.",
}
# Each brush's name and ink. The sinusoid's points are black and white.
IN_COLOUR = {Brush.FIRST: ("Purple", "first class"), Brush.SECOND: ("Gold", "second class")}
IN_GRAY = {Brush.FIRST: ("Black", "black"), Brush.SECOND: ("White", "white")}


class Brushes(QWidget):
    def __init__(self, touching: Touching, theme: Theme) -> None:
        super().__init__()
        self._theme, self._touching = theme, touching
        self._looks: dict[Brush, tuple[str, str]] = {}
        self.buttons = {brush: switch(IN_COLOUR.get(brush, ("Eraser",))[0], tip) for brush, tip in TIPS.items()}
        group, line = QButtonGroup(self), QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(2)
        for brush, button in self.buttons.items():
            group.addButton(button, brush.value)
            line.addWidget(button)
        group.idClicked.connect(lambda number: touching.take_brush(Brush(number)))
        touching.brush_taken.connect(self._show_brush)
        self._show_brush()

    def show_scene(self, scene: Scene) -> None:
        in_colour = isinstance(scene.series.dataset, PaintedPlane) or scene.view.palette == "classes"
        if (looks := IN_COLOUR if in_colour else IN_GRAY) is self._looks:
            return
        self._looks = looks
        for brush, (title, ink) in looks.items():
            picture = QPixmap(32, 32)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(self._theme.colour("muted"))
                painter.setBrush(self._theme.colour(ink))
                painter.drawEllipse(QPointF(16, 16), 13, 13)
            self.buttons[brush].setIcon(QIcon(picture))
            self.buttons[brush].setText(title)

    def _show_brush(self) -> None:
        self.buttons[self._touching.brush].setChecked(True)
