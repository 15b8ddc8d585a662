"""The row that moves through a result: its sliders, the replicate, pins, and what is shown."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QMenu,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from bvdesk.charts.animation import ANIMATIONS, offered_animations
from bvdesk.charts.focus import Focus
from bvdesk.controllers.player import Player
from bvdesk.controllers.workspace import Workspace
from bvdesk.document import edits
from bvdesk.gui.explore.chart_finder import CURVES, OF_MANY_FITS, OF_ONE_FIT, ChartFinder
from bvdesk.gui.explore.equation_bar import EquationBar
from bvdesk.gui.explore.show_menu import ShowMenu
from bvdesk.gui.widgets.editors import UndoKeyFilter
from bvdesk.gui.widgets.factories import (
    STRETCH,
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

# The charts that show each animation best. Nearly every chart shows that of the sweep.
ANIMATED_CHARTS = {"replicate": OF_MANY_FITS + OF_ONE_FIT, "training": ("fit",)}
# The width, in digits, that the row needs to hold the equation too, by its number of sliders.
MIN_ONE_LINE_WIDTHS = (120, 220, math.inf)
EQUATION_STRETCH = 7
GAP = 4  # pixels


class ViewControls(QWidget):
    """The controls of the view, in one line. The equation and the tools go below if there is no room for them."""

    def __init__(self, workspace: Workspace, player: Player, charts: ChartFinder, theme: Theme) -> None:
        super().__init__()
        self._workspace = workspace
        self._player = player
        self._charts = charts
        self._focus: Focus | None = None
        self.setting = make_label(role="heading")
        self.slider = self._make_slider("Sweep value")
        self.second_setting = make_label(role="heading")
        self.second_slider = self._make_slider("Value of the second axis")
        self.equation = EquationBar(theme, wraps=True)
        self.equation.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._make_play_button()
        self._make_replicate_box()
        self._make_pin_buttons()
        self.menu = ShowMenu(workspace, charts, self)
        self._lay_out()
        charts.changed.connect(self._offer_what_charts_show)

    def _make_slider(self, name: str) -> QSlider:
        slider = make_widget(QSlider, Qt.Orientation.Horizontal, pageStep=1, minimumWidth=40)
        slider.valueChanged.connect(self._follow_sliders)
        return describe(slider, name, "Every chart follows at once.")

    def _make_play_button(self) -> None:
        self.play = make_tool_button("▶", "Play", "Animate the sweep, the fits or the training (Ctrl+Space).")
        self.play.clicked.connect(self._play_or_ask_which)
        self._play_menu = QMenu(self)
        self._play_menu.aboutToShow.connect(self._fill_play_menu)
        self._player.changed.connect(self._show_playing)

    def _make_replicate_box(self) -> None:
        self.replicate = make_widget(QSpinBox, minimum=1, wrapping=True)
        describe(
            self.replicate, "Training set", "Step through the first training sets and their fits (Ctrl+Up, Ctrl+Down)."
        )
        self.replicate.valueChanged.connect(self._choose_training_set)
        UndoKeyFilter(self.replicate)
        self._replicate_row = make_row(make_label("Training set"), self.replicate)

    def _make_pin_buttons(self) -> None:
        self.pin_button = make_tool_button(
            "Pin curves", "Pin curves", "Keep these curves on the plot, beside the next run's."
        )
        self.pin_button.clicked.connect(self.pin)
        self.unpin_button = make_tool_button("Unpin", "Unpin all")
        self.unpin_button.clicked.connect(self.unpin)
        self.unpin_button.hide()

    def _lay_out(self) -> None:
        self._line = fill_layout(QHBoxLayout(), spacing=6)
        self._line.addWidget(self.play)
        self._line.addWidget(self.setting)
        self._line.addWidget(self.slider, stretch=2)
        self._line.addWidget(self.second_setting)
        self._line.addWidget(self.second_slider, stretch=1)
        self._line.addWidget(self.equation, stretch=EQUATION_STRETCH)
        self._line.addStretch()
        show = make_menu_button("Show", "Choose the curves, the maps' colours and the overlays.", self.menu)
        self._tools = make_row(STRETCH, self._replicate_row, self.pin_button, self.unpin_button, show)
        self._rows = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        fill_layout(self._rows, self._line, self._tools, expanding=self._line, spacing=GAP)
        self._lines = fill_layout(QVBoxLayout(self), self._rows, margins=(GAP, 0, GAP, 0), spacing=0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def pin(self) -> None:
        self._charts.edit("pin the result", edits.pin, CURVES)

    def unpin(self) -> None:
        self._workspace.edit("unpin all", edits.unpin)

    def play_or_stop(self) -> None:
        """Stop what is playing, or else play the first animation."""
        if self._player.animation:
            self._player.stop()
        elif animations := self._animations():
            self._play(animations[0])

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
        self._offer_what_charts_show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._position_equation()
        self._wrap()

    def _wrap(self) -> None:
        """Put the tools below the sliders if they do not fit beside them."""
        needed = self._line.minimumSize().width() + self._tools.sizeHint().width() + 3 * GAP
        directions = QBoxLayout.Direction
        self._rows.setDirection(directions.LeftToRight if needed <= self.width() else directions.TopToBottom)

    def _position_equation(self) -> None:
        """Put the equation below the other controls, unless there is room beside them."""
        n_sliders = len(self._focus.series.axes) if self._focus else 1
        has_room = self.width() >= MIN_ONE_LINE_WIDTHS[n_sliders] * self.fontMetrics().horizontalAdvance("0")
        is_in_line = self._line.indexOf(self.equation) >= 0
        if has_room and not is_in_line:
            self._lines.removeWidget(self.equation)
            self._line.insertWidget(self._line.indexOf(self.second_slider) + 1, self.equation, EQUATION_STRETCH)
        elif is_in_line and not has_room:
            self._line.removeWidget(self.equation)
            self._lines.addWidget(self.equation)

    def _offer_what_charts_show(self) -> None:
        """Hide the controls that act on no chart of the layout."""
        focus = self._focus
        if focus is None:
            return
        self.play.setVisible(bool(self._animations()))
        self._replicate_row.setVisible(focus.kept_count > 1 and self._charts.has_any(OF_ONE_FIT))
        self.pin_button.setVisible(self._charts.has_any(CURVES))
        self._wrap()

    def _choose_training_set(self, number: int) -> None:
        self._charts.edit("choose a training set", partial(edits.choose_replicate, replicate=number - 1), OF_ONE_FIT)

    def _follow_sliders(self) -> None:
        axes = self._focus.series.axes if self._focus else ()
        if axes:
            second_index = self.second_slider.value() if len(axes) > 1 else 0
            self.choose_step(second_index * len(axes[0].sweep.values) + self.slider.value())

    def _show_playing(self) -> None:
        self.play.setText("■" if self._player.animation else "▶")

    def _animations(self) -> list[str]:
        """List the animations that some chart of the layout would show."""
        return [
            name
            for name in (offered_animations(self._focus) if self._focus else ())
            if name not in ANIMATED_CHARTS or self._charts.has_any(ANIMATED_CHARTS[name])
        ]

    def _play(self, animation: str) -> None:
        self._charts.turn_to(ANIMATED_CHARTS.get(animation, ()))
        self._player.toggle(animation)

    def _play_or_ask_which(self) -> None:
        if self._player.animation or len(self._animations()) <= 1:
            self.play_or_stop()
        else:
            self._play_menu.popup(self.play.mapToGlobal(self.play.rect().bottomLeft()))

    def _fill_play_menu(self) -> None:
        self._play_menu.clear()
        for animation in self._animations():
            add_action(self._play_menu, ANIMATIONS[animation], partial(self._play, animation))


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
