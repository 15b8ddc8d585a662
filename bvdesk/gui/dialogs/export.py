"""Choosing a figure, its size and its format, with a preview."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QHBoxLayout, QLabel, QPushButton, QSpinBox, QVBoxLayout, QWidget

from bvdesk.api.exporting import FIGURES
from bvdesk.api.figures import Size, encoded
from bvdesk.charts.pages import Page
from bvdesk.gui.forms import Rows
from bvdesk.gui.jobs import Jobs
from bvdesk.gui.widgets import Dropdown, described, made, plain_label, row

INCH = 2.54
PREVIEW = 640, 460


def font_note(page: Page) -> str:
    """Names the characters that no installed font can draw; empty if there are none."""
    from bvdesk.charts.fonts import fonts_for  # late: matplotlib is slow to load

    return fonts_for(page.sheets).note


class ExportDialog(QDialog):
    save_asked = Signal(object, object, str)  # page, size, suffix
    copy_asked = Signal(object, object)

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self._jobs, self._pages = jobs, dict[str, Page]()
        self.which, self.form = Dropdown("Figure"), Dropdown("Format", "SVG and PDF keep their text as text.")
        self.form.offer(FIGURES, ".png")
        box = partial(made, QDoubleSpinBox, suffix=" cm", decimals=2, maximum=150, keyboardTracking=False)
        self.wide = described(
            box(minimum=5.1), "Width", "Text is 8 points at any size, so a narrow figure has larger text on a slide."
        )
        self.high = described(box(minimum=2.6, specialValueText="Automatic"), "Height")
        self.dpi = described(
            made(QSpinBox, suffix=" dpi", minimum=30, maximum=2400, singleStep=50, value=300), "Resolution"
        )
        self.pixels = plain_label(role="muted", wrap=True)
        self.fonts = plain_label(wrap=True)
        self.preview = described(QLabel(alignment=Qt.AlignmentFlag.AlignCenter), "Preview")
        self.preview.setFixedSize(*PREVIEW)
        self._aspect = 0.0
        self.save, self.copy, close = QPushButton("Save…", default=True), QPushButton("Copy"), QPushButton("Close")

        settings = QWidget()
        rows = Rows(settings)
        fields: dict[str, QWidget] = {
            "Figure": self.which,
            "Format": self.form,
            "Width": self.wide,
            "Height": self.high,
        }
        for title, widget in (fields | {"Resolution": self.dpi}).items():
            rows.add(title, widget)
        settings.setMinimumWidth(300)
        side, layout = QVBoxLayout(), QHBoxLayout(self)
        side.addWidget(settings)
        side.addWidget(self.pixels)
        side.addWidget(self.fonts)
        side.addStretch()
        side.addWidget(row(self.save, self.copy, close))
        layout.addLayout(side)
        layout.addWidget(self.preview)

        self.which.on_choice(self._choose)
        self.form.on_choice(self._count)
        self.dpi.valueChanged.connect(self._count)
        for length in (self.wide, self.high):
            length.valueChanged.connect(self._draw)
        self.save.clicked.connect(
            self._then(lambda: self.save_asked.emit(self.page, self.chosen_size, self.form.currentData()))
        )
        self.copy.clicked.connect(self._then(lambda: self.copy_asked.emit(self.page, self.chosen_size)))
        close.clicked.connect(self.reject)

    @property
    def page(self) -> Page:
        return self._pages[self.which.currentData()]

    @property
    def chosen_size(self) -> Size:
        height = self.high.value() / INCH if self.high.value() > self.high.minimum() else None
        return Size(self.wide.value() / INCH, height, self.dpi.value())

    def offer(self, pages: dict[str, Page], first: str) -> None:
        self._pages = pages
        self.which.offer({name: page.title for name, page in pages.items()}, first)
        self._choose()
        self.open()

    def _then(self, act: Callable[[], object]) -> Callable[[], None]:
        def slot() -> None:
            self.accept()
            act()

        return slot

    def _choose(self, _name: object = None) -> None:
        self.wide.setValue(self.page.width * INCH)
        self._jobs.call("export fonts", partial(font_note, self.page), self.fonts.setText, self.fonts.setText)
        self._draw()

    def _draw(self) -> None:
        page, size = self.page, self.chosen_size
        assert size.width
        dpi = max(30, 1.5 * self.devicePixelRatioF() * PREVIEW[0] / max(size.width, size.height or 0))
        self.pixels.setText("Drawing…")
        work = partial(encoded, page, ".png", Size(size.width, size.height, dpi), "")
        self._jobs.call("export preview", lambda: QImage.fromData(work()), self._show, self.pixels.setText)

    def _show(self, image: QImage) -> None:
        self._aspect, ratio = image.height() / image.width(), self.devicePixelRatioF()
        picture = QPixmap.fromImage(image).scaled(
            self.preview.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)
        self._count()

    def _count(self, _value: object = None) -> None:
        raster, wide = self.form.currentData() == ".png", self.wide.value() / INCH * self.dpi.value()
        self.dpi.setEnabled(raster)
        self.pixels.setText(f"{wide:.0f} pixels wide, and about {wide * self._aspect:.0f} high." if raster else "")
