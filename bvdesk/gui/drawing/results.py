"""What the recogniser made of a drawing."""

from functools import partial

from PySide6.QtCore import QEasingCurve, QPoint, Qt, QVariantAnimation, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QSlider, QVBoxLayout, QWidget

from bvdesk.charts.builders.matching import Morph, input_chart, nearest_chart
from bvdesk.charts.chart import Probe, Sheet
from bvdesk.charts.pages import Page, alone
from bvdesk.data.digits.recogniser import Answer, Recognition
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.canvas.sheet_view import SheetView
from bvdesk.gui.theme import Theme
from bvdesk.gui.widgets import described, plain_label, row


class _Verdict(QWidget):
    """One distance's answer, large, with the runners-up."""

    def __init__(self, title: str, places: int) -> None:
        super().__init__()
        self._places = places
        self.digit, self.others = described(plain_label(), f"{title}: the answer"), plain_label(role="muted")
        font = self.digit.font()
        font.setPointSizeF(5 * font.pointSizeF())
        self.digit.setFont(font)
        self.digit.setFixedWidth(self.digit.fontMetrics().horizontalAdvance("0") + 10)
        described(
            self.others,
            "Scores",
            "A digit's score is a weighted mean distance to its five nearest references. Lowest wins.",
        )
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(6, 0, 0, 0)
        layout.addWidget(plain_label(title, "heading"))
        layout.addWidget(row(self.digit, self.others, 1), 1)

    def show_answer(self, answer: Answer, claimed: bool) -> None:
        self.digit.setText(str(answer.digit) if claimed else "?")
        self.others.setText(
            "\n".join(f"{digit}: score {score:.{self._places}f}" for digit, score in answer.ranking[:4])
        )


class Results(QWidget):
    hovered = Signal(str)
    menu_asked = Signal(str, QPoint)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.reading: Recognition | None = None
        self.morph: Morph | None = None
        self.input = described(ChartView(theme), "Input", "The drawing, upright and redrawn in 16 × 16 pixels.")
        self.elastic, self.hamming = _Verdict("Elastic matching", 2), _Verdict("Hamming distance", 0)
        self.nearest = described(ChartView(theme), "Nearest by elastic distance", "Click a reference to see the match.")
        self.nearest_hamming = described(ChartView(theme), "Nearest by Hamming distance")
        self.nearest.picked.connect(self._pick)
        for view in (self.nearest, self.nearest_hamming):
            view.hovered.connect(self.hovered)
        self.match = SheetView(theme)
        self.match.menu_asked.connect(lambda _, position: self.menu_asked.emit("match", position))
        self._singles = {"input": self.input, "nearest": self.nearest, "hamming": self.nearest_hamming}
        for name, view in self._singles.items():
            view.menu_asked.connect(partial(self.menu_asked.emit, name))
        self.share = described(QSlider(Qt.Orientation.Horizontal), "Deformation", "From the drawing to the reference.")
        self.share.setMaximum(100)
        self.share.valueChanged.connect(self._show_match)
        self._animation = QVariantAnimation(self)
        self._animation.setDuration(1300)
        self._animation.setKeyValues([(0, 0), (0.15, 0), (1, 100)])
        self._animation.setEasingCurve(QEasingCurve.Type.InOutSine)
        self._animation.valueChanged.connect(self.share.setValue)
        self.share.sliderPressed.connect(self._animation.stop)
        self.share.actionTriggered.connect(self._animation.stop)  # the keys and the wheel
        play = described(QPushButton("Play"), "Play", "Watch the drawing turn into the chosen reference.")
        play.clicked.connect(self._play)

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for column, widget in enumerate[QWidget]((self.input, self.elastic, self.hamming)):
            grid.addWidget(widget, 0, column)
            grid.setColumnStretch(column, 1)
        for line, wide in enumerate[QWidget](
            (self.nearest, self.nearest_hamming, self.match, row(play, self.share)), 1
        ):
            grid.addWidget(wide, line, 0, 1, 3)
        for line, stretch in enumerate((13, 11, 11, 22)):
            grid.setRowStretch(line, stretch)

    def show_reading(self, reading: Recognition) -> None:
        assert reading.image is not None and reading.elastic and reading.hamming
        self.reading = reading
        self.input.show_chart(input_chart(reading.image))
        self.elastic.show_answer(reading.elastic, not reading.objection)
        self.hamming.show_answer(reading.hamming, not reading.objection)
        self.nearest_hamming.show_chart(nearest_chart("Nearest by Hamming distance", reading.hamming, 0))
        self._choose(0)

    def pages(self) -> dict[str, Page]:
        """A match that is still playing is finished first. One that the user has set part of the way stays there."""
        if self._animation.state() == QVariantAnimation.State.Running:
            self._animation.setCurrentTime(self._animation.duration())
        match, charts = self.match.sheet, {name: view.chart for name, view in self._singles.items() if view.chart}
        if match is None:
            return {}
        nearest = Sheet((("input", "nearest"), ("input", "hamming")), charts, (1, 3))
        found = {"match": Page("Elastic match", (match,)), "all": Page("Everything, as one sheet", (nearest, match))}
        return found | {name: alone(chart.title, chart) for name, chart in {**charts, **match.charts}.items()}

    def _pick(self, probe: Probe) -> None:
        self._choose(probe.point or 0)

    def _choose(self, place: int) -> None:
        assert self.reading and self.reading.elastic and self.reading.image is not None
        answer = self.reading.elastic
        self.nearest.show_chart(nearest_chart("Nearest by elastic distance (label: distance)", answer, 2, place))
        self.morph = Morph(self.reading.image, answer.nearest[place])
        self._play()
        self._show_match()

    def _play(self) -> None:
        self._animation.stop()
        self._animation.start()

    def _show_match(self) -> None:
        if self.morph:
            self.match.show_sheet(self.morph.sheet(self.share.value() / 100))
