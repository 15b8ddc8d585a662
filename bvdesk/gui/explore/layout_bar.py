"""The row above the charts: which layout is in view, and that layout's tools."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QHBoxLayout,
    QMenu,
    QSizePolicy,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from bvdesk.charts.catalogue import offered_panels, with_few_panels
from bvdesk.charts.layouts import LAYOUT_TITLES
from bvdesk.charts.view import Focus, can_be_touched, has_hands_on
from bvdesk.controllers.touching import Touching
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.geometry import Plane
from bvdesk.datasets.plane import PaintedPlane
from bvdesk.document import Scene, edits, touches
from bvdesk.engine.study.opening import Layout
from bvdesk.engine.study.panel_names import PANELS
from bvdesk.gui.explore.brushes import Brushes
from bvdesk.gui.jobs import explained
from bvdesk.gui.widgets.basic import described, made, row, switch
from bvdesk.gui.widgets.theme import Theme

LAYOUT_TIPS: dict[Layout, str] = {
    "overview": "Every panel of the result. Presenting and slides show only the main ones.",
    "hands-on": "Draw the truth, move the data, and watch the fits follow.",
    "side-by-side": "Two to four values or models, on the same training sets and the same scales.",
    "heat-map": "Each term over two settings at once.",
    "chosen": "Only the panels that you choose.",
}


class LayoutBar(QWidget):
    refused = Signal(str)
    list_wanted = Signal()

    def __init__(self, workspace: Workspace, touching: Touching, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._kept = workspace, 0
        self._shown: object = None
        self._layout: Layout = "overview"
        self.layouts = {layout: switch(title, LAYOUT_TIPS[layout]) for layout, title in LAYOUT_TITLES.items()}
        for layout, button in self.layouts.items():
            button.clicked.connect(partial(self.choose, layout))
        self.layouts["chosen"].setText("Panels ▾")
        self.panel_menu = QMenu(self)
        self.brushes = Brushes(touching, theme)
        self.clear = _tool("Clear", "Start from a blank square.")
        self.clear.clicked.connect(lambda: workspace.edit("clear the plane", edits.set_dataset, "dabs", ()))
        self.put_back = _tool("Put points back", "End the what-if: the training set is again as it was drawn.")
        self.put_back.clicked.connect(lambda: workspace.edit("put the points back", touches.put_points_back))
        self.sample = _tool("New sample", "Show another of the training sets, and its fit (Ctrl+N).")
        self.sample.clicked.connect(self.new_sample)
        self.listing = _tool("List…", "Type the knots, the dabs or the training points as numbers (Ctrl+L).")
        self.listing.clicked.connect(self.list_wanted)
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.addWidget(_exclusive(list(self.layouts.values())))
        line.addStretch()
        for tool in (self.put_back, self.brushes, self.clear, self.sample, self.listing):
            line.addWidget(tool)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_scene(self, scene: Scene, layout: Layout, focus: Focus | None) -> None:
        dataset, self._kept = scene.series.dataset, focus.kept if focus else 0
        has_canvas = layout == "chosen" and "truth" in scene.view.panels
        shown = (
            has_canvas,
            layout,
            dataset.kind,
            has_hands_on(dataset),
            self._kept > 1,
            bool(scene.view.what_if),
            scene.view.palette,
        )
        self._layout = layout
        self.layouts[layout].setChecked(True)
        if shown == self._shown:
            return
        self._shown, is_hands_on = shown, layout == "hands-on" or has_canvas
        self.layouts["hands-on"].setVisible(has_hands_on(dataset))
        self.layouts["hands-on"].setText("Hands on" if can_be_touched(dataset) else "Data and fits")
        self.brushes.setVisible(is_hands_on and dataset.geometry is Plane)
        self.brushes.show_scene(scene)
        self.clear.setVisible(is_hands_on and isinstance(dataset, PaintedPlane))
        self.put_back.setVisible(bool(scene.view.what_if) and layout in ("overview", "hands-on", "chosen"))
        self.sample.setVisible(has_hands_on(dataset) and layout != "heat-map")
        self.sample.setEnabled(self._kept > 1)
        self.listing.setVisible(is_hands_on and can_be_touched(dataset))

    def choose(self, layout: Layout) -> None:
        if layout == "chosen":
            self._offer_panels()
            return
        try:
            self._workspace.edit("change the layout", edits.choose_layout, layout)
        except InputError as error:
            self.refused.emit(explained(error))

    def new_sample(self) -> None:
        if self._kept:
            self._workspace.edit("draw a new sample", edits.new_sample, self._kept)

    def _offer_panels(self) -> None:
        """A click on one of them takes it in or out, and the list stays open."""
        scene, button = self._workspace.scene, self.layouts["chosen"]
        self.layouts[self._layout].setChecked(True)
        if scene.result is None:
            return
        first = scene.view.panels or with_few_panels(Focus(scene.result, scene.view)).view.panels
        self._workspace.edit("choose the panels", edits.choose_panels, first)
        scene = self._workspace.scene
        assert scene.result
        self.panel_menu.clear()
        for name in dict.fromkeys([*offered_panels(Focus(scene.result, scene.view)), *scene.view.panels]):
            box = QCheckBox(PANELS[name])
            box.setChecked(name in scene.view.panels)
            box.setStyleSheet("padding: 3px 10px")
            box.clicked.connect(partial(self._toggle_panel, name, box))
            entry = QWidgetAction(self.panel_menu)
            entry.setDefaultWidget(box)
            self.panel_menu.addAction(entry)
        self.panel_menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _toggle_panel(self, name: str, box: QCheckBox) -> None:
        others = [each for each in self._workspace.scene.view.panels if each != name]
        try:
            self._workspace.edit(
                "choose the panels", edits.choose_panels, [*others, name] if box.isChecked() else others
            )
        except InputError as error:
            box.setChecked(False)
            self.refused.emit(explained(error))


def hint_for(scene: Scene) -> str:
    """What the pointer can do in the hands-on layout."""
    dataset, points = scene.series.dataset, "On the fit, drag a point, click to add one, or right-click to delete one."
    if isinstance(dataset, Curve):
        knots = " Drag a knot, click to add one, or right-click to remove one." if dataset.knots else ""
        return f"Draw on the truth to reshape it.{knots} {points}"
    if isinstance(dataset, PaintedPlane):
        return f"Paint on the truth. {points}"
    return points if can_be_touched(dataset) else ""


def _tool(text: str, tip: str) -> QToolButton:
    return described(made(QToolButton, text=text), text.rstrip("…"), tip)


def _exclusive(buttons: list[QToolButton]) -> QWidget:
    holder = row(*buttons, spacing=2)
    group = QButtonGroup(holder)
    for button in buttons:
        group.addButton(button)
    return holder
