"""What the two distances made of the pad, and why."""

from dataclasses import replace

from PySide6.QtCore import QEasingCurve, QPoint, QSignalBlocker, Qt, QVariantAnimation, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy, QSlider, QVBoxLayout, QWidget

from bvdesk.charts.chart import Probe
from bvdesk.charts.recognition.few_references import count_text, votes_chart
from bvdesk.charts.recognition.pages import PAD_CHARTS, grid_chart, pad_sheet
from bvdesk.controllers.pad import PadModel
from bvdesk.gui.canvas.sheet_view import SheetView
from bvdesk.gui.jobs import COMPILING
from bvdesk.gui.widgets.basic import Dropdown, described, made, plain_label, row
from bvdesk.gui.widgets.theme import Theme
from bvdesk.kernels.jit import compiling
from bvdesk.recognition.few_references import held_out
from bvdesk.recognition.pad import PadReading
from bvdesk.recognition.references import COUNTS

INVITATION = "Hamming distance counts the pixels that differ. Elastic matching asks how much a digit must be bent."


class Results(QWidget):
    hovered = Signal(str)
    menu_asked = Signal(str, QPoint)

    def __init__(self, model: PadModel, theme: Theme) -> None:
        super().__init__()
        self._model, self._played = model, object()
        self.elastic, self.hamming = (
            described(plain_label(), f"{name}: the answer") for name in ("Elastic matching", "Hamming distance")
        )
        for answer in (self.elastic, self.hamming):
            answer.setStyleSheet("font-size: 40px; padding-right: 14px")
            answer.setMinimumWidth(44)
        self.notice, self.sentence = plain_label(role="muted", wrap=True), plain_label(wrap=True)
        self.notice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.which = Dropdown("Charts")
        self.which.offer(PAD_CHARTS, "all")
        self.which.setMinimumContentsLength(16)
        self.which.on_choice(lambda name: model.set("choose the charts", model.pad.with_(charts=name)))
        self.charts = SheetView(theme)
        self.charts.hovered.connect(self.hovered)
        self.charts.menu_asked.connect(self.menu_asked)
        self.charts.picked.connect(self._pick)
        self.references = described(
            made(QSlider, Qt.Orientation.Horizontal, maximum=len(COUNTS) - 1, pageStep=1),
            "References for each digit",
            "Both distances get the same ones.",
        )
        self.references.valueChanged.connect(self._choose_count)
        self.count = plain_label(role="heading")
        self.bent = described(
            made(QSlider, Qt.Orientation.Horizontal, maximum=100), "Bending", "From the drawing to the reference."
        )
        self.bent.valueChanged.connect(lambda bent: model.set("bend the grid", model.pad.with_(bent=bent)))
        self.animation = QVariantAnimation(self)
        self.animation.setDuration(1300)
        self.animation.setKeyValues([(0, 0), (0.15, 0), (1, 100)])
        self.animation.setEasingCurve(QEasingCurve.Type.InOutSine)
        self.animation.valueChanged.connect(self._show_bent)
        self.bent.sliderPressed.connect(self.animation.stop)
        self.bent.actionTriggered.connect(self.animation.stop)  # the keys and the wheel
        play = described(QPushButton("▶ Bend"), "Bend", "Watch the drawing turn into the chosen reference.")
        play.clicked.connect(self._play)
        self._bending = row(play, self.bent)
        self._arrange()
        model.changed.connect(self.refresh)
        model.was_read.connect(self._show_reading)
        model.voted.connect(self._show_votes)
        self.refresh()

    def _arrange(self) -> None:
        names = [plain_label(name, "heading") for name in ("Elastic matching reads", "Hamming distance reads")]
        answers = row(names[0], self.elastic, names[1], self.hamming, self.notice)
        sliders = row(self.count, self.references, self._bending)
        ending = row(self.sentence, self.which)
        for widget, stretch in {self.notice: 1, self.references: 3, self._bending: 2, self.sentence: 1}.items():
            policy = widget.sizePolicy()
            policy.setHorizontalStretch(stretch)
            widget.setSizePolicy(policy)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for part in (answers, self.charts, sliders, ending):
            layout.addWidget(part, int(part is self.charts))

    def refresh(self) -> None:
        pad = self._model.pad
        with QSignalBlocker(self.references):
            self.references.setValue(COUNTS.index(pad.references))
        self.which.offer(PAD_CHARTS, pad.charts)
        self.count.setText(f"References for each digit: {count_text(pad.references)}")
        self.count.setMinimumWidth(self.count.fontMetrics().horizontalAdvance("References for each digit: 000 "))
        self.sentence.setText(held_out().sentence(pad.references))
        self.sentence.setFixedHeight(2 * self.sentence.fontMetrics().lineSpacing() + 2)
        self._bending.setVisible(pad.charts != "references")
        if self._model.reading is None:
            self.notice.setText(COMPILING if compiling() and not pad.is_empty else INVITATION)
        self._show_bent(pad.bent)

    def _show_reading(self) -> None:
        reading, pad = self._model.reading, self._model.pad
        assert reading
        for label, text in zip((self.elastic, self.hamming), reading.texts, strict=True):
            label.setText("" if reading.pad.is_empty else text)
        self.notice.setText(_notice(reading))
        self.charts.show_sheet(pad_sheet(replace(reading, pad=reading.pad.with_(bent=pad.bent)), with_votes=False))
        matched = reading.pad.content, reading.place, pad.neighbour
        if reading.pad.content != pad.content or not reading.chosen:
            self.animation.stop()
        elif matched != self._played and pad.bent == 100 and self.isVisible():
            self._played = matched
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
        if self._model.pad.bent != 100:
            self._model.set("bend the grid", self._model.pad.with_(bent=100))
        self.animation.start()

    def _choose_count(self, place: int) -> None:
        self._model.set("change the number of references", self._model.pad.with_(references=COUNTS[place], neighbour=0))

    def _pick(self, probe: Probe) -> None:
        if probe.step is not None:
            self._choose_count(probe.step)
        elif probe.point is not None:
            self._model.set("choose a reference", self._model.pad.with_(neighbour=probe.point, bent=100))


def _notice(reading: PadReading) -> str:
    if reading.pad.is_empty:
        return INVITATION
    if reading.number.objection:
        return f"No answer: {reading.number.objection}."
    return "" if reading.label is None else f"A held-out digit, labelled {reading.label}."
