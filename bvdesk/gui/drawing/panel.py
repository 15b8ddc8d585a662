"""The Draw tab: a pad, and the recogniser's reading of what is on it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QPushButton, QSlider, QStackedWidget, QVBoxLayout, QWidget

from bvdesk.charts.pages import Page
from bvdesk.core.errors import InputError
from bvdesk.data.digits import taught
from bvdesk.data.digits.drawing import BLANK, Drawing
from bvdesk.data.digits.pictures import MOST_PIXELS, drawings_in, read_picture, shrunk
from bvdesk.data.digits.recogniser import Disturbance, Recogniser, Recognition
from bvdesk.gui.drawing.lessons import LessonsDialog
from bvdesk.gui.drawing.pad import Pad
from bvdesk.gui.drawing.results import Results
from bvdesk.gui.forms import Rows
from bvdesk.gui.jobs import COMPILING, Jobs
from bvdesk.gui.theme import Theme
from bvdesk.gui.widgets import Dropdown, described, plain_label, row
from bvdesk.kernels.jit import compiling

INVITATION = (
    "Elastic matching asks how much your digit must be bent to fit each of some ten thousand references. "
    "Hamming distance only counts the pixels that differ.\n\nWrite a digit, then shift, slant or speckle it, "
    "and see which of the two still reads it."
)
SLIDERS = {
    "Shift": (-4, 4, "Move the input sideways, by up to four pixels."),
    "Slant": (-5, 5, "Lean the input."),
    "Speckle": (0, 20, "Flip up to a fifth of the input's pixels."),
}


class DrawPanel(QWidget):
    refused = Signal(str)
    said = Signal(str)

    def __init__(self, jobs: Jobs, theme: Theme) -> None:
        super().__init__()
        self._jobs = jobs
        self._recogniser: Recogniser | None = None
        self.reading: Recognition | None = None
        self.opened: set[Path] = set()  # pictures, which no export may replace
        self.pad, self.results = Pad(theme), Results(theme)
        self._labelled = False  # by the user, for the drawing that is on the pad
        self.pad.changed.connect(self._redrawn)
        self.notice = plain_label(INVITATION, "muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.notice.setMargin(60)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.notice)
        self._pages.addWidget(self.results)
        self.lessons = LessonsDialog(self)
        self.lessons.removed.connect(lambda keys: self._change_lessons(partial(taught.forget, keys)))

        keys = QKeySequence.StandardKey
        self.undo = self._button("Undo", "Take back the last stroke.", self.pad.undo)
        self.clear = self._button("Clear", "Wipe the pad, and reset the sliders (Delete).", self._clear, keys.Delete)
        opening = self._button("Open…", "Read a PNG or JPEG picture of a digit.", self._ask_to_open)
        paste = self._button("Paste", "Read the picture on the clipboard.", self.paste, keys.Paste)
        self.label = Dropdown("The digit to teach")
        self.label.offer({digit: f"This is a{'n' * (digit == 8)} {digit}" for digit in range(10)}, 0)
        self.label.activated.connect(self._keep_label)
        self.teach = self._button("Teach it", "Keep this drawing as a reference, under the chosen label.", self._teach)
        self.taught = self._button("Taught…", "List and remove the digits that you have taught.", self._list_lessons)

        left, sliders = QWidget(), QWidget()
        rows, self.sliders = Rows(sliders), {}
        for name, (low, high, tip) in SLIDERS.items():
            slider = self.sliders[name] = described(QSlider(Qt.Orientation.Horizontal), name, tip)
            slider.setRange(low, high)
            slider.setPageStep(1)
            value = plain_label("0", "muted")
            value.setFixedWidth(value.fontMetrics().horizontalAdvance("−00"))
            slider.valueChanged.connect(value.setNum)
            slider.valueChanged.connect(self._read)
            rows.addRow(name, row(slider, value))
        column = QVBoxLayout(left)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (
            self.pad,
            row(self.undo, self.clear, opening, paste),
            sliders,
            row(self.label, self.teach, self.taught),
        ):
            column.addWidget(widget)
        layout = QHBoxLayout(self)
        layout.setSpacing(16)
        layout.addWidget(left, 2)
        layout.addWidget(self._pages, 3)
        self._enable()

    def open(self, path: Path) -> None:
        self.opened.add(path.absolute())
        self._jobs.call("picture", partial(read_picture, path), self.pad.show_picture, self.refused.emit)

    def paste(self) -> None:
        offered = QGuiApplication.clipboard().mimeData()
        if files := [url.toLocalFile() for url in offered.urls() if url.isLocalFile()] if offered else []:
            self.open(Path(files[0]))
        else:
            self.take_image(QGuiApplication.clipboard().image())

    def take_image(self, image: QImage) -> None:
        if image.isNull():
            self.refused.emit("There is no picture to paste.")
        elif image.width() * image.height() > MOST_PIXELS:
            self.refused.emit(f"That picture is too large: the limit is {MOST_PIXELS // 1_000_000} megapixels.")
        else:
            self._jobs.call("picture", partial(_from_qt, image), self.pad.show_picture, self.refused.emit)

    def pages(self) -> dict[str, Page]:
        return self.results.pages() if self._pages.currentWidget() is self.results else {}

    def origin(self) -> dict[str, object]:
        """What an export of the match was made from."""
        sliders = {name.lower(): slider.value() for name, slider in self.sliders.items()}
        return sliders | {"strokes": [stroke.tolist() for stroke in self.pad.strokes]}

    def showEvent(self, event: QShowEvent) -> None:
        if self._recogniser is None and not self._jobs.busy_with("recogniser"):
            self._jobs.call("recogniser", _ready_recogniser, self._adopt, self.refused.emit)

    def _button(
        self, text: str, tip: str, slot: Callable[[], None], keys: QKeySequence.StandardKey | None = None
    ) -> QPushButton:
        button = described(QPushButton(text), text.rstrip("…"), tip)
        button.clicked.connect(lambda: slot())
        if keys:
            QShortcut(QKeySequence(keys), self).activated.connect(slot)
        return button

    def _adopt(self, ready: tuple[Recogniser, str]) -> None:
        self._recogniser = ready[0]
        if ready[1]:
            self.refused.emit(ready[1])
        self._read()

    def _redrawn(self) -> None:
        self._labelled = False
        self._read()

    def _clear(self) -> None:
        self.pad.clear()
        for slider in self.sliders.values():
            slider.setValue(0)

    def _keep_label(self) -> None:
        self._labelled = True

    def _read(self) -> None:
        recogniser, picture, drawing = self._recogniser, self.pad.picture, self.pad.drawing()
        self.reading = None
        self._enable()
        if recogniser is None:
            self.notice.setText(COMPILING if compiling() else "Reading…")
            return
        shift, slant, speckle = (slider.value() for slider in self.sliders.values())
        disturbance = Disturbance(shift, slant / 10, speckle / 100)

        def work() -> Recognition:
            return recogniser.read(
                *(drawings_in(picture) if picture else [drawing]), disturbance=disturbance, hamming=True
            )

        self._jobs.call("reading", work, self._show, self.refused.emit)

    def _show(self, reading: Recognition) -> None:
        self.reading = reading
        if reading.elastic:
            self.results.show_reading(reading)
            if not self._labelled:
                self.label.setCurrentIndex(reading.elastic.digit)
        empty = reading.objection == BLANK and not self.pad.picture
        self.notice.setText(INVITATION if empty else f"No digit: {reading.objection}.")
        self._pages.setCurrentWidget(self.results if reading.elastic else self.notice)
        self._enable()

    def _enable(self) -> None:
        self.undo.setEnabled(self.pad.can_undo)
        self.clear.setEnabled(bool(self.pad.strokes or self.pad.picture))
        for widget in (self.label, self.teach):
            widget.setEnabled(self.reading is not None and self.reading.elastic is not None)
        count = len(self._recogniser.lessons) if self._recogniser else 0
        self.taught.setText(f"Taught ({count})…")
        self.taught.setEnabled(count > 0)

    def _ask_to_open(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open a picture of a digit", "", "Pictures (*.png *.jpg *.jpeg)")[
            0
        ]:
            self.open(Path(path))

    def _teach(self) -> None:
        digit, self._labelled = self.label.currentData(), True
        if self.reading and self._change_lessons(partial(taught.teach, digit, self.reading.drawing)):
            self.said.emit(f"Taught as {digit}.")

    def _list_lessons(self) -> None:
        if self._recogniser:
            self.lessons.show_lessons(self._recogniser.lessons)
            self.lessons.open()

    def _change_lessons(self, change: Callable[[], tuple[taught.Lesson, ...]]) -> bool:
        try:
            lessons = change()
        except InputError as error:
            self.refused.emit(str(error))
            return False
        if self.lessons.isVisible():
            self.lessons.show_lessons(lessons)
        self._adopt((Recogniser(lessons), ""))
        return True


def _ready_recogniser() -> tuple[Recogniser, str]:
    """Loaded and compiled before the first stroke ends, with whatever is wrong with the taught digits."""
    try:
        recogniser, problem = Recogniser(taught.lessons()), ""
    except InputError as error:
        recogniser, problem = Recogniser(), str(error)
    recogniser.read(Drawing((np.array([[0.0, 0], [0, 100]]),)))
    return recogniser, problem


def _from_qt(image: QImage) -> Image.Image:
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return shrunk(Image.frombytes("RGBA", (image.width(), image.height()), bytes(image.constBits())))
