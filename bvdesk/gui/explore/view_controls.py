"""The row that moves through a result: its sliders, the replicate, pins, and what is shown."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QMenu, QSizePolicy, QSlider, QSpinBox, QVBoxLayout, QWidget

from bvdesk.charts.animation import ANIMATIONS
from bvdesk.charts.builders.terms import available_terms, shown_terms, term_name
from bvdesk.charts.focus import Focus
from bvdesk.charts.style import FIT_PALETTES
from bvdesk.charts.view import View
from bvdesk.controllers.player import Player
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.formatting import capitalise
from bvdesk.datasets.geometry import Plane
from bvdesk.document import edits
from bvdesk.gui.explore.equation_bar import EquationBar
from bvdesk.gui.widgets.editors import UndoKeyFilter
from bvdesk.gui.widgets.factories import (
    add_action,
    describe,
    fill_layout,
    make_label,
    make_menu_button,
    make_row,
    make_tool_button,
    make_widget,
)
from bvdesk.gui.widgets.theme import Theme

OVERLAY_TITLES = {
    "true_boundary": "The true boundary",
    "own_boundary": "The fit's own boundary",
    "training_points": "Training points",
    "unit_lines": "Hidden units' zero lines",
}
MIN_ONE_LINE_WIDTH = 210  # in digits: the width that the row needs to hold the equation too
EQUATION_STRETCH = 7


class ViewControls(QWidget):
    """The controls of the view, in one line. The equation is among them if there is room, or else below."""

    def __init__(self, workspace: Workspace, player: Player, theme: Theme) -> None:
        super().__init__()
        self._workspace = workspace
        self._player = player
        self._focus: Focus | None = None
        self.setting = make_label(role="heading")
        self.slider = self._make_slider("Sweep value")
        self.second_setting = make_label(role="heading")
        self.second_slider = self._make_slider("Value of the second axis")
        self.equation = EquationBar(theme)
        self.equation.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._make_play_button()
        self._make_replicate_box()
        self._make_pin_buttons()
        self.menu = QMenu("&Show", self)
        self.menu.aboutToShow.connect(self._fill_show_menu)
        self._lay_out()

    def _make_slider(self, name: str) -> QSlider:
        slider = make_widget(QSlider, Qt.Orientation.Horizontal, pageStep=1, minimumWidth=80)
        slider.valueChanged.connect(self._follow_sliders)
        return describe(slider, name, "Every chart follows at once.")

    def _make_play_button(self) -> None:
        self.play = make_tool_button("▶", "Play", "Animate the sweep, the fits or the training (Ctrl+Space).")
        self.play.clicked.connect(self._play_or_stop)
        self._play_menu = QMenu(self)
        self._play_menu.aboutToShow.connect(self._fill_play_menu)
        self._player.changed.connect(self._show_playing)

    def _make_replicate_box(self) -> None:
        self.replicate = make_widget(QSpinBox, minimum=1, wrapping=True)
        describe(self.replicate, "Replicate", "Step through the first training sets and their fits.")
        self.replicate.valueChanged.connect(
            lambda number: self._workspace.edit("choose a replicate", edits.choose_replicate, number - 1)
        )
        UndoKeyFilter(self.replicate)
        self._replicate_row = make_row(make_label("Set"), self.replicate)

    def _make_pin_buttons(self) -> None:
        self.pin_button = make_tool_button("Pin", "Pin", "Keep these curves on the plot, beside the next run's.")
        self.pin_button.clicked.connect(self.pin)
        self.unpin_button = make_tool_button("Unpin", "Unpin all")
        self.unpin_button.clicked.connect(self.unpin)
        self.unpin_button.hide()

    def _lay_out(self) -> None:
        self._line = QHBoxLayout()
        self._lines = fill_layout(QVBoxLayout(self), self._line, margins=(4, 0, 4, 0), spacing=0)
        self._line.addWidget(self.play)
        self._line.addWidget(self.setting)
        self._line.addWidget(self.slider, stretch=2)
        self._line.addWidget(self.second_setting)
        self._line.addWidget(self.second_slider, stretch=1)
        self._line.addWidget(self.equation, stretch=EQUATION_STRETCH)
        self._line.addStretch()
        show = make_menu_button("Show", "Choose the curves, the gray scale and the overlays.", self.menu)
        fill_layout(self._line, self._replicate_row, self.pin_button, self.unpin_button, show, spacing=6)

    def pin(self) -> None:
        self._workspace.edit("pin the result", edits.pin)

    def unpin(self) -> None:
        self._workspace.edit("unpin all", edits.unpin)

    def choose_step(self, step: int) -> None:
        self._workspace.edit("choose a value of the sweep", edits.choose_step, step)

    def show_focus(self, focus: Focus | None) -> None:
        self._focus = focus
        self.setEnabled(focus is not None)
        self.equation.show_focus(focus)
        self._position_equation()
        if focus is None:
            return
        self.pin_button.setEnabled(focus.result not in focus.view.pinned)
        self.unpin_button.setVisible(bool(focus.view.pinned))
        self._replicate_row.setVisible(focus.kept_count > 0 and focus.layout != "heat-map")
        for axis, (label, slider) in enumerate(
            [(self.setting, self.slider), (self.second_setting, self.second_slider)]
        ):
            has_axis = axis < len(focus.series.axes)
            label.setVisible(has_axis)
            slider.setVisible(has_axis)
            if has_axis:
                show_slider_values(label, slider, axis_texts(focus, axis), focus.case.indices[axis])
        with QSignalBlocker(self.replicate):
            self.replicate.setMaximum(max(focus.kept_count, 1))
            self.replicate.setValue(focus.replicate + 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._position_equation()

    def _position_equation(self) -> None:
        """Put the equation below the slider, unless there is room beside it: a number that is cut short is wrong."""
        has_two_axes = self._focus is not None and len(self._focus.series.axes) == 2
        has_room = not has_two_axes and self.width() >= MIN_ONE_LINE_WIDTH * self.fontMetrics().horizontalAdvance("0")
        is_in_line = self._line.indexOf(self.equation) >= 0
        if has_room and not is_in_line:
            self._lines.removeWidget(self.equation)
            self._line.insertWidget(self._line.indexOf(self.second_slider) + 1, self.equation, EQUATION_STRETCH)
        elif is_in_line and not has_room:
            self._line.removeWidget(self.equation)
            self._lines.addWidget(self.equation)

    def _follow_sliders(self) -> None:
        axes = self._focus.series.axes if self._focus else ()
        if axes:
            second_index = self.second_slider.value() if len(axes) > 1 else 0
            self.choose_step(second_index * len(axes[0].sweep.values) + self.slider.value())

    def _show_playing(self) -> None:
        self.play.setText("■" if self._player.animation else "▶")

    def _play_or_stop(self) -> None:
        if self._player.animation or len(self._player.available) <= 1:
            self._player.toggle()
        else:
            self._play_menu.popup(self.play.mapToGlobal(self.play.rect().bottomLeft()))

    def _fill_play_menu(self) -> None:
        self._play_menu.clear()
        for animation in self._player.available:
            add_action(self._play_menu, ANIMATIONS[animation], partial(self._player.toggle, animation))

    def _fill_show_menu(self) -> None:
        self.menu.clear()
        if self._focus is None:
            return
        view = self._workspace.scene.view
        self._add_term_toggles(self._focus)
        self._add_toggle(
            "Errors on a log axis", view.log_errors, "change the errors' axis", log_errors=not view.log_errors
        )
        if view.pile or view.trained_to:
            self._add_toggle("All the fits, fully trained", False, "show all the fits", pile=None, trained_to=None)
        if isinstance(self._focus.step.geometry, Plane):
            self._add_map_toggles(view)

    def _add_term_toggles(self, focus: Focus) -> None:
        shown = shown_terms(focus)
        for term in available_terms(focus.result):
            name = term_name(focus.result, term)
            toggled = tuple(sorted(set(shown) ^ {term}))
            action = self._add_toggle(capitalise(name), term in shown, f"show or hide {name}", terms=toggled)
            action.setEnabled(shown != [term])  # one curve must stay

    def _add_map_toggles(self, view: View) -> None:
        title = "Error maps scaled to the value in view"
        self._add_toggle(title, view.own_scale, "change the maps' scale", own_scale=not view.own_scale)
        self.menu.addSeparator()
        for palette, title in FIT_PALETTES.items():
            self._add_toggle(title, palette == view.palette, "change the gray scale", palette=palette)
        self.menu.addSeparator()
        for overlay, title in OVERLAY_TITLES.items():
            is_on = getattr(view, overlay)
            self._add_toggle(title, is_on, f"show or hide {title.lower()}", **{overlay: not is_on})

    def _add_toggle(self, title: str, is_checked: bool, undo_text: str, **changes: object) -> QAction:
        """Add an entry to the Show menu that makes these changes to the view."""

        def change_view(_is_checked: bool) -> None:
            self._workspace.edit(undo_text, edits.change_view, **changes)

        return add_action(self.menu, title, change_view, checked=is_checked)


def axis_texts(focus: Focus, axis_index: int) -> list[str]:
    """List the values on one axis of the sweep in view, as texts such as "k = 5"."""
    axis = focus.series.axes[axis_index]
    return [axis.in_words(index) for index in range(len(axis.sweep.values))]


def show_slider_values(label: QLabel, slider: QSlider, texts: Sequence[str], index: int) -> None:
    """Give a slider a step for each text, and show the one at the index in its label. No signal is sent."""
    label.setText(texts[index])
    label.ensurePolished()
    # As wide as the longest text, or the slider would move under the hand.
    label.setFixedWidth(label.fontMetrics().horizontalAdvance(max(texts, key=len) + "  "))
    with QSignalBlocker(slider):
        slider.setMaximum(len(texts) - 1)
        slider.setValue(index)
