"""The right of the Draw tab: what the two distances made of the pad, and why."""

from PySide6.QtCore import QEasingCurve, QPoint, QSignalBlocker, Qt, QVariantAnimation, Signal
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy, QSlider, QVBoxLayout, QWidget

from bvdesk.charts.chart import Probe
from bvdesk.charts.recognition.few_references import format_count, votes_chart
from bvdesk.charts.recognition.pages import PAD_CHARTS, grid_chart, pad_sheet
from bvdesk.controllers.jobs import COMPILING
from bvdesk.controllers.pad import PadController
from bvdesk.gui.canvas.sheet_view import SheetView
from bvdesk.gui.widgets.basic import Dropdown
from bvdesk.gui.widgets.factories import NO_MARGINS, describe, fill_layout, make_label, make_row, make_widget
from bvdesk.gui.widgets.theme import Theme
from bvdesk.kernels.jit import is_compiling
from bvdesk.recognition.few_references import held_out_results
from bvdesk.recognition.pad import FULLY_BENT, PadReading
from bvdesk.recognition.references import COUNTS

INTRODUCTION = "Hamming distance counts the pixels that differ. Elastic matching asks how much a digit must be bent."
BEND_MILLISECONDS = 1300


class ResultsPanel(QWidget):
    """The two answers, the charts that explain them, and the controls of those charts."""

    hovered = Signal(str)
    menu_asked = Signal(str, QPoint)

    def __init__(self, model: PadController, theme: Theme) -> None:
        super().__init__()
        self._model = model
        self._last_animated: object = None  # the match whose bending was last played unasked
        self.elastic = _make_answer_label("Elastic matching")
        self.hamming = _make_answer_label("Hamming distance")
        self.notice = make_label(role="muted", wrap=True)
        self.notice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.sentence = make_label(wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)

        self.charts = SheetView(theme)
        self.charts.hovered.connect(self.hovered)
        self.charts.menu_asked.connect(self.menu_asked)
        self.charts.picked.connect(self._pick)
        self.chart_choice = Dropdown("Charts")
        self.chart_choice.offer(PAD_CHARTS, "all")
        self.chart_choice.setMinimumContentsLength(16)
        self.chart_choice.on_choice(lambda name: self._change("choose the charts", charts=name))

        self.count_label = make_label(role="heading")
        self.references = make_widget(QSlider, Qt.Orientation.Horizontal, maximum=len(COUNTS) - 1, pageStep=1)
        describe(self.references, "References for each digit", "Both distances get the same ones.")
        self.references.valueChanged.connect(self._choose_count)

        self._make_bending_controls()
        self._arrange()
        model.changed.connect(self.refresh)
        model.was_read.connect(self._show_reading)
        model.voted.connect(self._show_votes)
        self.refresh()

    def _make_bending_controls(self) -> None:
        self.animation = QVariantAnimation(self)
        self.animation.setDuration(BEND_MILLISECONDS)
        self.animation.setKeyValues([(0, 0), (0.15, 0), (1, FULLY_BENT)])  # it rests for a moment first
        self.animation.setEasingCurve(QEasingCurve.Type.InOutSine)
        self.animation.valueChanged.connect(self._show_bent)
        self.bent = make_widget(QSlider, Qt.Orientation.Horizontal, maximum=FULLY_BENT)
        describe(self.bent, "Bending", "From the drawing to the reference.")
        self.bent.valueChanged.connect(lambda bent: self._change("bend the grid", bent=bent))
        self.bent.sliderPressed.connect(self.animation.stop)
        self.bent.actionTriggered.connect(self.animation.stop)  # the keys and the wheel
        play = describe(QPushButton("▶ Bend"), "Bend", "Watch the drawing turn into the chosen reference.")
        play.clicked.connect(self._play)
        self._bending_row = make_row(play, self.bent)

    def _arrange(self) -> None:
        elastic_name = make_label("Elastic matching reads", "heading")
        hamming_name = make_label("Hamming distance reads", "heading")
        answers = make_row(elastic_name, self.elastic, hamming_name, self.hamming, self.notice)
        sliders = make_row(self.count_label, self.references, self._bending_row)
        footer = make_row(self.sentence, self.chart_choice)
        for widget, stretch in {self.notice: 1, self.references: 3, self._bending_row: 2, self.sentence: 1}.items():
            policy = widget.sizePolicy()
            policy.setHorizontalStretch(stretch)
            widget.setSizePolicy(policy)
        parts = (answers, self.charts, sliders, footer)
        fill_layout(QVBoxLayout(self), *parts, expanding=self.charts, margins=NO_MARGINS, spacing=2)

    def refresh(self) -> None:
        """Bring the controls and the words into line with the pad."""
        pad = self._model.pad
        with QSignalBlocker(self.references):
            self.references.setValue(COUNTS.index(pad.references))
        self.chart_choice.offer(PAD_CHARTS, pad.charts)
        self.count_label.setText(f"References for each digit: {format_count(pad.references)}")
        widest = self.count_label.fontMetrics().horizontalAdvance("References for each digit: 000 ")
        self.count_label.setMinimumWidth(widest)
        self.sentence.setText(held_out_results().sentence(pad.references))
        self.sentence.setFixedHeight(2 * self.sentence.fontMetrics().lineSpacing() + 2)
        self._bending_row.setVisible(pad.charts != "references")
        if self._model.reading is None:
            self.notice.setText(COMPILING if is_compiling() and not pad.is_empty else INTRODUCTION)
        self._show_bent(pad.bent)

    def _show_reading(self) -> None:
        pad = self._model.pad
        reading = self._model.reading
        assert reading
        for label, text in zip((self.elastic, self.hamming), reading.texts, strict=True):
            label.setText("" if reading.pad.is_empty else text)
        self.notice.setText(_notice_of(reading))
        self.charts.show_sheet(pad_sheet(reading.with_view(bent=pad.bent), with_votes=False))
        match = (reading.pad.content, reading.chosen_index, pad.neighbour)
        if reading.pad.content != pad.content or not reading.chosen:
            self.animation.stop()
        elif match != self._last_animated and pad.bent == FULLY_BENT and self.isVisible():
            self._last_animated = match
            self._play()

    def _show_votes(self) -> None:
        if self._model.reading and "votes" in self.charts.views:
            self.charts.show_chart("votes", votes_chart(self._model.reading.votes))

    def _show_bent(self, bent: int) -> None:
        reading = self._model.reading
        with QSignalBlocker(self.bent):
            self.bent.setValue(bent)
        if reading and reading.chosen and "grid" in self.charts.views:
            self.charts.show_chart("grid", grid_chart(reading.chosen, reading.pad.neighbour, bent))

    def _play(self) -> None:
        self.animation.stop()
        if self._model.pad.bent != FULLY_BENT:
            self._change("bend the grid", bent=FULLY_BENT)
        self.animation.start()

    def _choose_count(self, index: int) -> None:
        self._change("change the number of references", references=COUNTS[index], neighbour=0)

    def _pick(self, probe: Probe) -> None:
        """Answer a click on the error curves, or on one of the nearest references."""
        if probe.step is not None:
            self._choose_count(probe.step)
        elif probe.point is not None:
            self._change("choose a reference", neighbour=probe.point, bent=FULLY_BENT)

    def _change(self, undo_text: str, **fields: object) -> None:
        self._model.set(undo_text, self._model.pad.with_(**fields))


def _make_answer_label(distance_name: str) -> QLabel:
    label = describe(make_label(), f"{distance_name}: the answer")
    label.setStyleSheet("font-size: 40px; padding-right: 14px")
    label.setMinimumWidth(44)
    return label


def _notice_of(reading: PadReading) -> str:
    if reading.pad.is_empty:
        return INTRODUCTION
    if reading.number.objection:
        return f"No answer: {reading.number.objection}."
    return "" if reading.label is None else f"A held-out digit, labelled {reading.label}."
