"""The right of the Draw tab: what the two distances made of the pad, and why."""

from dataclasses import replace

from PySide6.QtCore import QEasingCurve, QSignalBlocker, Qt, QVariantAnimation, Signal
from PySide6.QtWidgets import QPushButton, QSlider, QVBoxLayout, QWidget

from bvdesk.charts.chart import Probe
from bvdesk.charts.recognition.few_references import format_count, votes_chart
from bvdesk.charts.recognition.pages import PAD_CHARTS, for_a_slide, grid_chart, pad_sheet
from bvdesk.controllers.jobs import COMPILING
from bvdesk.controllers.pad import PadController
from bvdesk.controllers.stage import Stage
from bvdesk.gui.canvas.sheet_view import SheetView
from bvdesk.gui.present.fitted_label import FittedLabel
from bvdesk.gui.widgets.basic import Dropdown
from bvdesk.gui.widgets.factories import NO_MARGINS, describe, fill_layout, make_label, make_row, make_widget
from bvdesk.gui.widgets.theme import Theme
from bvdesk.kernels.compilations import is_compiling
from bvdesk.recognition.few_references import held_out_results
from bvdesk.recognition.pad import FULLY_BENT, PadReading
from bvdesk.recognition.references import COUNTS

INTRODUCTION = "Hamming distance counts the pixels that differ. Elastic matching asks how much a digit must be bent."
BEND_MILLISECONDS = 1300
# Sizes in ems of the tab's type.
ANSWER_FONT_SIZE = 2.2
ANSWERS_HEIGHT = 2.6
SENTENCE_HEIGHT = 2.5


class ResultsPanel(QWidget):
    """The two answers, the charts that explain them, and the controls of those charts."""

    hovered = Signal(str)

    def __init__(self, model: PadController, theme: Theme) -> None:
        super().__init__()
        self._model = model
        self._last_animated: object = None  # the match whose bending was last played unasked
        self._is_staged = False
        self._pad_before_click = model.pad
        self.elastic = describe(FittedLabel("title"), "Elastic matching: the answer")
        self.hamming = describe(FittedLabel("title"), "Hamming distance: the answer")
        self.notice = FittedLabel("muted")
        self.sentence = FittedLabel()

        self.charts = SheetView(theme)
        self.charts.hovered.connect(self.hovered)
        self.charts.view_asked.connect(lambda _, changes: self.charts.set_view(replace(self.charts.view, **changes)))
        self.charts.pressed.connect(self._note_pad)
        self.charts.click_withdrawn.connect(self._withdraw_click)
        self.charts.picked.connect(self._pick)
        self.chart_choice = Dropdown("Charts")
        self.chart_choice.offer(PAD_CHARTS, "all")
        self.chart_choice.setMinimumContentsLength(16)
        self.chart_choice.on_choice(lambda name: self._change("choose the charts", charts=name))

        self.count_label = make_label(role="heading")
        self.references = make_widget(QSlider, Qt.Orientation.Horizontal, maximum=len(COUNTS) - 1, pageStep=1)
        describe(self.references, "References for each digit", "Both distances get the same ones.")
        self.references.valueChanged.connect(self._choose_count)

        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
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
        self._bending_row = make_row(play, self.bent, spacing=12)

    def _arrange(self) -> None:
        elastic_name = make_label("Elastic reads", "heading")
        hamming_name = make_label("Hamming reads", "heading")
        self._answers = make_row(hamming_name, self.hamming, elastic_name, self.elastic, self.notice, spacing=10)
        sliders = make_row(self.count_label, self.references, self._bending_row, spacing=12)
        self._footer = make_row(self.sentence, self.chart_choice)
        stretches = {self.elastic: 1, self.hamming: 1, self.notice: 2, self.references: 1, self.sentence: 1}
        for widget, stretch in {**stretches, self._bending_row: 1}.items():
            policy = widget.sizePolicy()
            policy.setHorizontalStretch(stretch)
            widget.setSizePolicy(policy)
        parts = (self._answers, self.charts, sliders, self._footer)
        fill_layout(QVBoxLayout(self), *parts, expanding=self.charts, margins=NO_MARGINS, spacing=2)

    def set_staged(self, is_staged: bool) -> None:
        """Show a reader or an audience only as many charts as suit a slide."""
        self._is_staged = is_staged
        self.chart_choice.setVisible(not is_staged)
        self._footer.show()
        for slider in (self.references, self.bent):
            slider.setProperty("role", "large" if is_staged else "")
            slider.style().polish(slider)
        if self._model.reading:
            self._show_reading()
            self._show_votes()

    def join_stage(self, stage: Stage) -> None:
        """Let a stage turn the pages of the charts, and hide all of this while it is the answer to a question."""

        def count_pages() -> None:
            if self._model.is_in_scene:
                stage.set_page_count(self.charts.page.n_pages_of_sheet)

        def follow() -> None:
            self.setHidden(stage.hides_answer)
            content = self.charts.page.content
            if content.page_of_sheet != stage.page:
                self.charts.show_content(content._replace(page_of_sheet=stage.page))
            count_pages()

        self.charts.page_asked.connect(stage.turn_to)
        self.charts.arranged.connect(count_pages)
        stage.changed.connect(follow)
        stage.scene_changed.connect(follow)

    def set_font_size(self, pixels: int) -> None:
        """Scale the answers, and the room of the words, to go with the tab's type."""
        for label in (self.elastic, self.hamming):
            label.setStyleSheet(f"font-size: {round(ANSWER_FONT_SIZE * pixels)}px")
        self._answers.setFixedHeight(round(ANSWERS_HEIGHT * pixels))
        self._footer.setFixedHeight(round(SENTENCE_HEIGHT * pixels))
        self.count_label.ensurePolished()
        self.refresh()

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
        shown = reading.with_view(bent=pad.bent)
        if self._is_staged:
            shown = for_a_slide(shown)
            self._footer.setVisible(shown.pad.charts == "references")  # its sentence reads the error curves
        self.charts.show_sheet(pad_sheet(shown, with_votes=False))
        match = (reading.pad.content, reading.chosen_index, pad.neighbour)
        if reading.pad.content != pad.content or not reading.chosen:
            self.animation.stop()
        elif match != self._last_animated and pad.bent == FULLY_BENT and self.isVisible():
            self._last_animated = match
            self._play()

    def _show_votes(self) -> None:
        if self._model.reading and self._model.has_votes:
            self.charts.show_charts({"votes": votes_chart(self._model.reading.votes)})

    def _show_bent(self, bent: int) -> None:
        reading = self._model.reading
        with QSignalBlocker(self.bent):
            self.bent.setValue(bent)
        if reading and reading.chosen:
            self.charts.show_charts({"grid": grid_chart(reading.chosen, reading.pad.neighbour, bent)})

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

    def _note_pad(self) -> None:
        self._pad_before_click = self._model.pad

    def _withdraw_click(self) -> None:
        """Put a scratch pad back as it was. That of a scene is left to the document's history."""
        if not self._model.is_in_scene:
            self._model.set("enlarge a chart", self._pad_before_click)

    def _change(self, undo_text: str, **fields: object) -> None:
        self._model.set(undo_text, self._model.pad.with_(**fields))


def _notice_of(reading: PadReading) -> str:
    if reading.pad.is_empty:
        return INTRODUCTION
    if reading.number.objection:
        return f"No answer: {reading.number.objection}."
    return "" if reading.label is None else f"A held-out digit, labelled {reading.label}."
