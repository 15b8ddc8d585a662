"""The Draw tab: a pad, and the recogniser's reading of what is on it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from bvdesk.controllers.pad import PadModel
from bvdesk.gui.draw.results import Results
from bvdesk.gui.draw.surface import Surface
from bvdesk.gui.draw.taught_digits import LessonsDialog
from bvdesk.gui.jobs import Jobs
from bvdesk.gui.widgets.basic import Dropdown, described, plain_label, row
from bvdesk.gui.widgets.forms import Rows
from bvdesk.gui.widgets.theme import Theme
from bvdesk.recognition import taught
from bvdesk.recognition.drawing import Drawing
from bvdesk.recognition.few_references import Distance, held_out
from bvdesk.recognition.pad import encoded_picture
from bvdesk.recognition.pictures import MOST_PIXELS, SUFFIXES, read_picture, shrunk

SLIDERS = {
    "shift": (-4, 4, "Move the input sideways, by up to four pixels."),
    "slant": (-5, 5, "Lean the input."),
    "speckle": (0, 20, "Flip up to a fifth of the input's pixels."),
}
FOOLED: dict[Distance, str] = {"hamming": "Hamming", "elastic": "elastic matching"}


class DrawPanel(QWidget):
    refused = Signal(str)
    said = Signal(str)
    scene_wanted = Signal()

    def __init__(self, model: PadModel, jobs: Jobs, theme: Theme) -> None:
        super().__init__()
        self.model, self._jobs = model, jobs
        self.opened: set[Path] = set()  # pictures, which no export may replace
        self.surface, self.results = Surface(model, theme), Results(model, theme)
        self._labelled: object = None  # the digit on the pad that the user has chosen a label for
        self.lessons = LessonsDialog(self)
        self.lessons.removed.connect(lambda keys: model.change_lessons(partial(taught.forget, keys)))

        keys = QKeySequence.StandardKey
        self.undo = self._button("Undo", "Take back the last stroke.", model.undo)
        self.clear = self._button("Clear", "Wipe the pad, and reset the sliders (Delete).", self._clear, keys.Delete)
        opening = self._button("Open…", "Read a scan or a photo of a digit or a number.", self._ask_to_open)
        paste = self._button("Paste", "Read the picture on the clipboard.", self.paste, keys.Paste)
        self.wrong = {
            distance: self._button(
                f"Show me one that {name} gets wrong", "A real, held-out digit.", partial(self._show_misread, distance)
            )
            for distance, name in FOOLED.items()
        }
        self.label = Dropdown("The digit to teach")
        self.label.offer({digit: f"This is a{'n' * (digit == 8)} {digit}" for digit in range(10)}, 0)
        self.label.activated.connect(self._keep_label)
        self.teach = self._button("Teach it", "Keep this drawing as a reference, under the chosen label.", self._teach)
        self.taught = self._button("Taught…", "List and remove the digits that you have taught.", self._list_lessons)
        self.keep = self._button(
            "Add as a scene", "Until then, the pad is no part of the document.", self.scene_wanted.emit
        )
        self.sliders: dict[str, QSlider] = {}
        self._values: dict[str, QLabel] = {}
        disturbing, teaching = self._slider_rows(), row(self.label, self.teach, self.taught)
        self._tools = [self.undo, opening, paste, disturbing, teaching, self.keep, self.results.which]

        left, layout = QWidget(), QHBoxLayout(self)
        left.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        column = QVBoxLayout(left)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        for widget in (
            self.surface,
            row(self.undo, self.clear, opening, paste),
            *self.wrong.values(),
            disturbing,
            teaching,
            self.keep,
        ):
            column.addWidget(widget)
        layout.setSpacing(14)
        layout.addWidget(left, 1)
        layout.addWidget(self.results, 2)
        model.failed.connect(self.refused)
        model.changed.connect(self._follow)
        model.was_read.connect(self._follow)
        self._follow()

    def set_staged(self, pixels: int) -> None:
        """A reader or an audience gets few controls, in type of that size. 0 is for the laboratory."""
        for tool in self._tools:
            tool.setVisible(not pixels)
        self.setStyleSheet(
            f"QLabel, QPushButton {{ font-size: {min(pixels, self.width() // 78)}px }}" if pixels else ""
        )
        self.results.refresh()

    def open(self, path: Path) -> None:
        self.opened.add(path.absolute())
        self._take_picture(partial(read_picture, path))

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
            self._take_picture(partial(_from_qt, image))

    def showEvent(self, event: QShowEvent) -> None:
        self.model.prepare()

    def _take_picture(self, source: Callable[[], Image.Image]) -> None:
        def show(picture: str) -> None:
            self.model.set("open a picture", self.model.pad.holding(picture=picture))

        self._jobs.call("picture", lambda: encoded_picture(source()), show, self.refused.emit)

    def _button(
        self, text: str, tip: str, slot: Callable[[], None], keys: QKeySequence.StandardKey | None = None
    ) -> QPushButton:
        button = described(QPushButton(text), text.rstrip("…"), tip)
        button.clicked.connect(lambda: slot())
        if keys:
            QShortcut(QKeySequence(keys), self).activated.connect(slot)
        return button

    def _slider_rows(self) -> QWidget:
        holder = QWidget()
        rows = Rows(holder)
        for name, (low, high, tip) in SLIDERS.items():
            slider = self.sliders[name] = described(QSlider(Qt.Orientation.Horizontal), name.title(), tip)
            slider.setRange(low, high)
            slider.setPageStep(1)
            slider.valueChanged.connect(partial(self._disturb, name))
            value = self._values[name] = plain_label(role="muted")
            value.setFixedWidth(value.fontMetrics().horizontalAdvance("−00"))
            rows.addRow(name.title(), row(slider, value))
        return holder

    def _disturb(self, name: str, value: int) -> None:
        self.model.set(f"change the {name}", self.model.pad.with_(**{name: value}))

    def _clear(self) -> None:
        self.model.set("clear the pad", self.model.pad.holding(**dict.fromkeys(SLIDERS, 0)))

    def _show_misread(self, distance: Distance) -> None:
        """Each click gives the next."""
        pad = self.model.pad
        if cases := held_out().misread_by(distance, pad.references):
            case = cases[(cases.index(pad.case) + 1) % len(cases) if pad.case in cases else 0]
            self.model.set("show a misread digit", pad.holding(case=case, **dict.fromkeys(SLIDERS, 0)))

    @property
    def _teachable(self) -> Drawing | None:
        reading, pad = self.model.reading, self.model.pad
        if reading and reading.chosen and reading.pad.content == pad.content and pad.case is None:
            return reading.number.digits[reading.place].recognition.drawing
        return None

    def _keep_label(self) -> None:
        self._labelled = self.model.pad.content, self.model.pad.digit

    def _follow(self) -> None:
        model, pad = self.model, self.model.pad
        self.undo.setEnabled(model.can_undo)
        self.keep.setEnabled(not model.is_in_scene)
        self.keep.setText(
            "This is the scene in view" if model.is_in_scene else "Not in the document: add it as a scene"
        )
        self.clear.setEnabled(not pad.is_empty)
        for name, slider in self.sliders.items():
            with QSignalBlocker(slider):
                slider.setValue(getattr(pad, name))
            self._values[name].setNum(slider.value())
        for widget in (self.label, self.teach):
            widget.setEnabled(self._teachable is not None)
        if model.reading and model.reading.chosen and self._labelled != (pad.content, pad.digit):
            self.label.setCurrentIndex(model.reading.chosen.elastic.digit)
        lessons = model.recogniser.lessons if model.recogniser else ()
        self.taught.setText(f"Taught ({len(lessons)})…")
        self.taught.setEnabled(bool(lessons))
        if self.lessons.isVisible():
            self.lessons.show_lessons(lessons)

    def _ask_to_open(self) -> None:
        kinds = f"Pictures ({' '.join('*' + suffix for suffix in SUFFIXES)})"
        if path := QFileDialog.getOpenFileName(self, "Open a picture of a digit or a number", "", kinds)[0]:
            self.open(Path(path))

    def _teach(self) -> None:
        digit, drawing = self.label.currentData(), self._teachable
        self._keep_label()
        if drawing and self.model.change_lessons(partial(taught.teach, digit, drawing)):
            self.said.emit(f"Taught as {digit}.")

    def _list_lessons(self) -> None:
        if self.model.recogniser:
            self.lessons.show_lessons(self.model.recogniser.lessons)
            self.lessons.open()


def _from_qt(image: QImage) -> Image.Image:
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return shrunk(Image.frombytes("RGBA", (image.width(), image.height()), bytes(image.constBits())))
