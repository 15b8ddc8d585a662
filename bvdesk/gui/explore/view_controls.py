"""The row that moves through a result: its sliders, the replicate, pins, and what is shown."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QMenu,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bvdesk.charts.animation import ANIMATIONS
from bvdesk.charts.builders.terms import available_terms, shown_terms, term_name
from bvdesk.charts.style import FIT_PALETTES
from bvdesk.charts.view import Focus
from bvdesk.controllers.playing import Player
from bvdesk.controllers.workspace import Workspace
from bvdesk.datasets.geometry import Plane
from bvdesk.document import edits
from bvdesk.gui.explore.equation import Equation
from bvdesk.gui.widgets.basic import add_action, described, made, menu_button, plain_label, row
from bvdesk.gui.widgets.editors import UndoKeyFilter
from bvdesk.gui.widgets.theme import Theme

OVERLAY_TITLES = {
    "true_boundary": "The true boundary",
    "own_boundary": "The fit's own boundary",
    "training_points": "Training points",
    "unit_lines": "Hidden units' zero lines",
}

ONE_LINE = 210  # digits' widths that the row needs, to hold the equation too


class ViewControls(QWidget):
    def __init__(self, workspace: Workspace, player: Player, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._player = workspace, player
        self._focus: Focus | None = None
        self.setting, self.second_setting = plain_label(role="heading"), plain_label(role="heading")
        self.slider, self.second_slider = _slider("Sweep value"), _slider("Value of the second axis")
        for slider in (self.slider, self.second_slider):
            slider.valueChanged.connect(self._slid)
        self.summary = Equation(theme)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.replicate = described(
            made(QSpinBox, minimum=1, wrapping=True),
            "Replicate",
            "Step through the first training sets and their fits.",
        )
        self.replicate.valueChanged.connect(
            lambda number: workspace.edit("choose a replicate", edits.choose_replicate, number - 1)
        )
        UndoKeyFilter(self.replicate)
        self._stepper = row(plain_label("Set"), self.replicate)
        self.play = described(
            made(QToolButton, text="▶"), "Play", "Animate the sweep, the fits or the training (Ctrl+Space)."
        )
        self.play_menu = QMenu(self)
        self.play_menu.aboutToShow.connect(self._fill_play_menu)
        self.play.clicked.connect(self._play_or_stop)
        player.changed.connect(lambda: self.play.setText("■" if player.over else "▶"))
        self.pinning = described(
            made(QToolButton, text="Pin"), "Pin", "Keep these curves on the plot, beside the next run's."
        )
        self.unpinning = described(made(QToolButton, text="Unpin", visible=False), "Unpin all")
        self.pinning.clicked.connect(self.pin)
        self.unpinning.clicked.connect(self.unpin)
        self.menu = QMenu("&Show", self)
        self.menu.aboutToShow.connect(self._fill_menu)
        show = menu_button("Show", "Choose the curves, the gray scale and the overlays.", self.menu)

        self._rows, self._line = QVBoxLayout(self), QHBoxLayout()
        self._rows.setContentsMargins(4, 0, 4, 0)
        self._rows.setSpacing(0)
        self._rows.addLayout(self._line)
        stretches: dict[QWidget, int] = {self.slider: 2, self.second_slider: 1, self.summary: 7}
        for widget in (self.play, self.setting, self.slider, self.second_setting, self.second_slider, self.summary):
            self._line.addWidget(widget, stretches.get(widget, 0))
        self._line.addStretch()
        for tool in (self._stepper, self.pinning, self.unpinning, show):
            self._line.addWidget(tool)
        self._line.setSpacing(6)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_summary()

    def _place_summary(self) -> None:
        """Below the slider, unless there is room beside it: a number that is cut short is a wrong number."""
        has_two_axes = self._focus is not None and len(self._focus.series.axes) == 2
        is_beside = not has_two_axes and self.width() >= ONE_LINE * self.fontMetrics().horizontalAdvance("0")
        if is_beside and self._line.indexOf(self.summary) < 0:
            self._rows.removeWidget(self.summary)
            self._line.insertWidget(self._line.indexOf(self.second_slider) + 1, self.summary, 7)
        elif not is_beside and self._line.indexOf(self.summary) >= 0:
            self._line.removeWidget(self.summary)
            self._rows.addWidget(self.summary)

    def pin(self) -> None:
        self._workspace.edit("pin the result", edits.pin)

    def unpin(self) -> None:
        self._workspace.edit("unpin all", edits.unpin)

    def choose_step(self, step: int) -> None:
        self._workspace.edit("choose a value of the sweep", edits.choose_step, step)

    def show_focus(self, focus: Focus | None) -> None:
        self._focus = focus
        self.setEnabled(focus is not None)
        self.summary.show_focus(focus)
        self._place_summary()
        if focus is None:
            return
        self.pinning.setEnabled(focus.result not in focus.view.pinned)
        self.unpinning.setVisible(bool(focus.view.pinned))
        self._stepper.setVisible(focus.kept > 0 and focus.layout != "heat-map")
        self._show_axis(focus, 0, self.setting, self.slider)
        self._show_axis(focus, 1, self.second_setting, self.second_slider)
        with QSignalBlocker(self.replicate):
            self.replicate.setMaximum(max(focus.kept, 1))
            self.replicate.setValue(focus.replicate + 1)

    def _show_axis(self, focus: Focus, number: int, label: QLabel, slider: QSlider) -> None:
        axes = focus.series.axes
        label.setVisible(number < len(axes))
        slider.setVisible(number < len(axes))
        if number >= len(axes):
            return
        axis, index = axes[number], focus.case.indices[number]
        label.setText(axis.in_words(index))
        widest = max(map(axis.in_words, range(len(axis.sweep.values))), key=len)
        label.setFixedWidth(
            label.fontMetrics().horizontalAdvance(widest + "  ")
        )  # or the slider would move under the hand
        with QSignalBlocker(slider):
            slider.setMaximum(len(axis.sweep.values) - 1)
            slider.setValue(index)

    def _play_or_stop(self) -> None:
        if self._player.over or len(self._player.possible) < 2:
            self._player.toggle()
        else:
            self.play_menu.popup(self.play.mapToGlobal(self.play.rect().bottomLeft()))

    def _fill_play_menu(self) -> None:
        self.play_menu.clear()
        for over in self._player.possible:
            add_action(self.play_menu, ANIMATIONS[over], partial(self._player.toggle, over))

    def _slid(self) -> None:
        if self._focus and (axes := self._focus.series.axes):
            row_number = self.second_slider.value() if len(axes) > 1 else 0
            self.choose_step(row_number * len(axes[0].sweep.values) + self.slider.value())

    def _fill_menu(self) -> None:
        self.menu.clear()
        if self._focus is None:
            return
        view, result, shown = self._workspace.scene.view, self._focus.result, shown_terms(self._focus)
        for term in available_terms(result):
            name = term_name(result, term)
            terms = tuple(sorted(set(shown) ^ {term}))
            action = self._offer(name[0].upper() + name[1:], term in shown, f"show or hide {name}", terms=terms)
            action.setEnabled(shown != [term])
        self._offer("Errors on a log axis", view.log_errors, "change the errors' axis", log_errors=not view.log_errors)
        if view.pile or view.trained_to:
            self._offer("All the fits, fully trained", False, "show all the fits", pile=None, trained_to=None)
        if isinstance(self._focus.step.geometry, Plane):
            title = "Error maps scaled to the value in view"
            self._offer(title, view.own_scale, "change the maps' scale", own_scale=not view.own_scale)
            self.menu.addSeparator()
            for palette, title in FIT_PALETTES.items():
                self._offer(title, palette == view.palette, "change the gray scale", palette=palette)
            self.menu.addSeparator()
            for name, title in OVERLAY_TITLES.items():
                is_on = getattr(view, name)
                self._offer(title, is_on, f"show or hide {title.lower()}", **{name: not is_on})

    def _offer(self, title: str, checked: bool, undo_text: str, **changes: object) -> QAction:
        def change(_checked: bool) -> None:
            self._workspace.edit(undo_text, edits.change_view, **changes)

        return add_action(self.menu, title, change, checked=checked)


def _slider(name: str) -> QSlider:
    slider = described(made(QSlider, Qt.Orientation.Horizontal, pageStep=1), name, "Every chart follows at once.")
    slider.setMinimumWidth(80)
    return slider
