"""Below a scene's charts: the equation, the scene's own few controls, and the way on."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QSlider, QVBoxLayout, QWidget

from bvdesk.charts.view import Focus
from bvdesk.controllers.playing import Player
from bvdesk.controllers.session import Session
from bvdesk.controllers.stage import Mode, Stage
from bvdesk.controllers.touching import Touching
from bvdesk.core.errors import InputError
from bvdesk.core.settings import number_text
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.geometry import Plane
from bvdesk.document import Scene, edits
from bvdesk.document.sliders import setting_slider
from bvdesk.gui.explore.brushes import Brushes
from bvdesk.gui.explore.equation import Equation
from bvdesk.gui.explore.formula import FormulaBox
from bvdesk.gui.jobs import explained
from bvdesk.gui.widgets.basic import Dropdown, described, made, plain_label, row
from bvdesk.gui.widgets.theme import Theme

HINT = "Point at a term, to see it in the charts."
MARGINS = 60  # pixels of the width that the equation does not get
PLAY_TITLES = {"value": "▶ Play", "replicate": "▶ Pile up", "training": "▶ Train"}


class _Slider(QWidget):
    """With its value in words before it."""

    moved = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.label = plain_label(role="heading")
        self.slider = described(made(QSlider, Qt.Orientation.Horizontal, pageStep=1), name, "Drag it.")
        self.slider.setProperty("role", "large")
        self.slider.setMinimumWidth(90)
        self.slider.valueChanged.connect(self.moved)
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 8, 0)
        line.addWidget(self.label)
        line.addWidget(self.slider, 1)

    def show_values(self, texts: Sequence[str], place: int) -> None:
        self.label.setText(texts[place])
        self.label.ensurePolished()
        self.label.setFixedWidth(self.label.fontMetrics().horizontalAdvance(max(texts, key=len) + "  "))
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(texts) - 1)
            self.slider.setValue(place)


class SceneControls(QWidget):
    refused = Signal(str)
    finished = Signal()  # the reader went on from the last scene

    def __init__(self, session: Session, stage: Stage, player: Player, touching: Touching, theme: Theme) -> None:
        super().__init__()
        self._session, self._workspace, self._stage, self._player = session, session.workspace, stage, player
        self._focus: Focus | None = None
        self._type_size = 16  # in pixels
        self.equation, self.meaning = Equation(theme), plain_label(role="muted")
        self.meaning.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.equation.explained.connect(self._explain)
        self.value, self.fits = _Slider("Sweep value"), _Slider("Number of fits")
        self.value.moved.connect(self._choose_value)
        self.fits.moved.connect(
            lambda place: self._workspace.edit("change the number of fits", edits.pile_up, place + 1)
        )
        self.settings: dict[str, _Slider] = {}
        self.series = Dropdown("Series")
        self.series.setMinimumContentsLength(14)
        self.series.on_choice(lambda number: self._workspace.edit("choose a series", edits.choose_series, number))
        self.sample = _button("New sample", "Draw another training set.", self._new_sample)
        self.plays = {
            over: _button(title, "Watch it change.", partial(player.toggle, over))
            for over, title in PLAY_TITLES.items()
        }
        self.formula, self.brushes = FormulaBox(session, theme), Brushes(touching, theme)
        self.back = _button("◀ Back", "The scene before (Left, Page Up).", stage.go_back)
        self.next = _button("Next ▶", "The next scene (Right, Page Down).", self._go_on)
        self.next.setProperty("role", "primary")
        self.end = _button("✕", "End the presentation (Esc).", stage.toggle_presenting)
        self.place = plain_label(role="muted")
        self._own = row(
            self.formula, self.series, self.value, self.fits, self.brushes, self.sample, *self.plays.values()
        )
        self._own.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        line, layout = QHBoxLayout(), QVBoxLayout(self)
        line.addWidget(self._own, 1)
        line.addSpacing(20)
        self.place.setContentsMargins(8, 0, 8, 0)
        for widget in (self.back, self.place, self.next, self.end):
            line.addWidget(widget)
        self._own_line.addStretch(1)
        for stretchy in (self.formula, self.value, self.fits):
            self._own_line.setStretchFactor(stretchy, 3)
        self._sum = row(1, self.equation, 1)
        self._sum.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout.setContentsMargins(18, 0, 12, 8)
        layout.setSpacing(2)
        layout.addWidget(self._sum)
        layout.addWidget(self.meaning)
        layout.addLayout(line)
        for signal in (self._workspace.changed, stage.changed, player.changed):
            signal.connect(self._follow)

    def set_type_size(self, pixels: int) -> None:
        self._type_size = pixels
        self.setStyleSheet(f"* {{ font-size: {round(0.9 * pixels)}px }}")
        self.meaning.setStyleSheet(f"font-size: {round(0.8 * pixels)}px")
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_equation()

    def _fit_equation(self) -> None:
        """A long one gets smaller type: a number that is cut short is a wrong number."""
        pixels = max(min(self._type_size, self.equation.largest_type(self.width() - MARGINS)), 1)
        if self.equation.styleSheet() != (style := f"* {{ font-size: {pixels}px }}"):
            self.equation.setStyleSheet(style)

    @property
    def _own_line(self) -> QHBoxLayout:
        line = self._own.layout()
        assert isinstance(line, QHBoxLayout)
        return line

    def _follow(self) -> None:
        if not self._stage.is_on:
            return
        document, scene = self._workspace.document, self._workspace.scene
        focus = self._focus = Focus(scene.result, scene.view) if scene.result else None
        own = set() if scene.pad else set(scene.script.controls)  # the Draw tab brings its controls along
        wanted = set() if self._stage.is_asking else own
        has_equation = "equation" in own and scene.view.layout != "side-by-side"
        self._sum.setVisible(has_equation)
        self.meaning.setVisible(has_equation)
        self.equation.show_focus(focus if "equation" in wanted else None)
        self._fit_equation()
        self._explain("")
        self._show_view_controls(focus, wanted)
        self._show_study_controls(scene, wanted)
        is_last = document.current == len(document.scenes) - 1 and not self._stage.is_asking
        is_reading, has_several = self._stage.mode is Mode.READING, len(document.scenes) > 1
        self.end.setVisible(not is_reading)
        self.back.setVisible(has_several)
        self.back.setText("◀ Back" if is_reading else "◀")
        self.back.setEnabled(document.current > 0)
        self.next.setVisible(has_several)
        ends_lesson = is_last and is_reading and self._workspace.origin.is_lesson
        onward = "Skip ▶" if self._stage.is_asking else "More lessons" if ends_lesson else "Next ▶"
        self.next.setText(onward if is_reading else "▶")
        self.next.setEnabled(not is_last or ends_lesson)
        self.place.setText(f"{document.current + 1} of {len(document.scenes)}" if has_several else "")

    def _show_view_controls(self, focus: Focus | None, wanted: set[str]) -> None:
        axes, kept = (focus.series.axes, focus.kept) if focus else ((), 0)
        is_comparison = focus is not None and focus.layout == "side-by-side"
        self.value.setVisible("value" in wanted and bool(axes) and not is_comparison)
        self.fits.setVisible("fits" in wanted and kept > 1)
        self.sample.setVisible("sample" in wanted and kept > 1)
        self.series.setVisible(
            "series" in wanted and focus is not None and len(focus.result.steps) > 1 and not is_comparison
        )
        possible = self._player.possible
        for over, button in self.plays.items():
            button.setVisible(f"play {over}" in wanted and over in possible and not (is_comparison and over == "value"))
            button.setText("■ Stop" if self._player.over == over else PLAY_TITLES[over])
        if focus and axes:
            self.value.show_values(
                [axes[0].in_words(each) for each in range(len(axes[0].sweep.values))], focus.case.indices[0]
            )
        if focus and kept:
            self.fits.show_values([f"{count} fit{'s' * (count > 1)}" for count in range(1, kept + 1)], focus.pile - 1)
        if focus:
            self.series.offer(dict(enumerate(focus.result.study.labels)), focus.number)

    def _show_study_controls(self, scene: Scene, wanted: set[str]) -> None:
        dataset = scene.series.dataset
        self.formula.setVisible("formula" in wanted and isinstance(dataset, Curve))
        if isinstance(dataset, Curve):
            self.formula.show_curve(dataset)
        can_paint = scene.view.layout == "hands-on" or (scene.view.layout == "chosen" and "truth" in scene.view.panels)
        self.brushes.setVisible("brushes" in wanted and dataset.geometry is Plane and can_paint)
        self.brushes.show_scene(scene)
        sliders = {name: slider for name in wanted if (slider := setting_slider(scene.series, name))}
        for name in sorted(sliders.keys() - self.settings.keys()):
            self.settings[name] = _Slider(sliders[name].word)
            self.settings[name].moved.connect(partial(self._set, name))
            self._own_line.insertWidget(self._own_line.indexOf(self.fits), self.settings[name], 3)
        for name, widget in self.settings.items():
            widget.setVisible(name in sliders)
            if own := sliders.get(name):
                widget.show_values([f"{own.word} = {number_text(value)}" for value in own.values], own.place)

    def _explain(self, meaning: str) -> None:
        can_point = self._stage.mode is Mode.READING and self.equation.text()
        self.meaning.setText(meaning or (HINT if can_point else ""))

    def _choose_value(self, place: int) -> None:
        if self._focus:
            step = self._focus.series.along_first_axis(self._focus.index)[place]
            self._workspace.edit("choose a value of the sweep", edits.choose_step, step)

    def _new_sample(self) -> None:
        if self._focus:
            self._workspace.edit("draw a new sample", edits.new_sample, self._focus.kept)

    def _set(self, name: str, place: int) -> None:
        if slider := setting_slider(self._workspace.scene.series, name):
            try:
                self._session.touch(f"change {slider.word}", slider.edit, slider.setting, slider.values[place])
            except InputError as error:
                self.refused.emit(explained(error))

    def _go_on(self) -> None:
        document = self._workspace.document
        if document.current == len(document.scenes) - 1 and not self._stage.is_asking:
            self.finished.emit()
        else:
            self._stage.go_on()


def _button(text: str, tip: str, slot: Callable[[], None]) -> QPushButton:
    button = described(made(QPushButton, text, autoDefault=False), text.strip("◀▶✕ ") or tip, tip)
    button.setProperty("role", "choice")
    button.clicked.connect(lambda: slot())
    return button
