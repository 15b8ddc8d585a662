"""Choosing what to export, in which style and format, with a preview."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QBuffer, QByteArray, Qt, Signal
from PySide6.QtGui import QImage, QMovie, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSpinBox,
    QStackedWidget,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from bvdesk.charts.pages import Page
from bvdesk.document import Document
from bvdesk.export.figures import SLIDE_WIDTH, STYLES, Size
from bvdesk.export.formats import ANIMATED, FIGURES, REPORTS
from bvdesk.export.orders import ALL_SCENES, SCENE, Order
from bvdesk.gui.jobs import Jobs
from bvdesk.gui.widgets.basic import Dropdown, described, made, plain_label, row
from bvdesk.gui.widgets.forms import Rows

INCH = 2.54
PREVIEW = 640, 460


def font_note(page: Page) -> str:
    """Names the characters that no installed font can draw; empty if there are none."""
    from bvdesk.export.fonts import fonts_for  # late: matplotlib is slow to load

    return fonts_for(page.sheets, "".join([page.heading.title, *page.heading.paragraphs])).note


class ExportDialog(QDialog):
    save_asked = Signal(object)  # an Order
    copy_asked = Signal(object)

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._jobs, self._pages, self._animations = jobs, dict[str, Page](), dict[str, str]()
        self._document: Document | None = None
        self._aspect, self._gif = 0.0, QBuffer(self)
        self.which, self.form = Dropdown("Figure"), Dropdown("Format", "SVG and PDF keep their text as text.")
        self.look = Dropdown("Style", "A slide has a title, and type of 18 points or more.")
        self.look.offer(STYLES, "paper")
        self.over = Dropdown("Animate")
        box = partial(made, QDoubleSpinBox, suffix=" cm", decimals=2, maximum=150, keyboardTracking=False)
        self.wide = described(box(minimum=5.1), "Width", "For a paper, text is 8 points at any size.")
        self.high = described(box(minimum=2.6, specialValueText="Automatic"), "Height")
        self.dpi = described(
            made(QSpinBox, suffix=" dpi", minimum=30, maximum=2400, singleStep=50, value=300), "Resolution"
        )
        self.pixels, self.fonts = plain_label(role="muted", wrap=True), plain_label(wrap=True)
        self.preview = described(QLabel(alignment=Qt.AlignmentFlag.AlignCenter), "Preview")
        self.sheets = described(
            made(QListWidget, viewMode=QListWidget.ViewMode.IconMode, spacing=4), "Preview of the pages"
        )
        self.sheets.setMovement(QListWidget.Movement.Static)
        self.web = described(QTextBrowser(), "Preview of the web page")
        self.web.setStyleSheet("background: white")
        self._previews = QStackedWidget()
        self._previews.setFixedSize(*PREVIEW)
        for preview in (self.preview, self.sheets, self.web):
            self._previews.addWidget(preview)
        self.save, self.copy, close = QPushButton("Save…", default=True), QPushButton("Copy"), QPushButton("Close")
        self._arrange(close)

        self.which.on_choice(self._choose_figure)
        for choice in (self.form, self.look):
            choice.on_choice(self._choose_form)
        self.over.on_choice(self._draw)
        self.dpi.valueChanged.connect(self._count)
        for length in (self.wide, self.high):
            length.valueChanged.connect(self._draw)
        self.save.clicked.connect(self._then(lambda: self.save_asked.emit(self.order)))
        self.copy.clicked.connect(self._then(lambda: self.copy_asked.emit(self.order)))
        close.clicked.connect(self.reject)
        self.finished.connect(self._end_preview)

    @property
    def order(self) -> Order:
        assert self._document
        name, style = self.which.currentData(), self.look.currentData()
        height = self.high.value() / INCH if self.high.value() > self.high.minimum() else None
        size = (
            Size(dpi=self.dpi.value(), style=style)
            if style == "slide"
            else Size(self.wide.value() / INCH, height, self.dpi.value())
        )
        return Order(
            self._document, name, self._pages.get(name), self.form.currentData(), size, self.over.currentData()
        )

    def offer(
        self, document: Document, pages: dict[str, Page], animations: dict[str, str], first: str, suffix: str = ""
    ) -> None:
        """`first` is one of the pages, or SCENE."""
        self._document, self._pages, self._animations = document, pages, animations
        whole = {SCENE: "This scene, with its words"} | ({ALL_SCENES: "All scenes"} if len(document.scenes) > 1 else {})
        self.over.offer(animations, next(iter(animations), None))
        self.which.offer(whole | {name: page.title for name, page in pages.items()}, first)
        self._choose_figure(suffix=suffix)
        self.open()

    def offer_all(self, document: Document, suffix: str) -> None:
        self._document, self._pages, self._animations = document, {}, {}
        self.which.offer({ALL_SCENES: "All scenes"}, ALL_SCENES)
        self.look.offer(STYLES, "slide")
        self._choose_figure(suffix=suffix)
        self.open()

    def _arrange(self, close: QPushButton) -> None:
        settings = QWidget()
        self._rows = Rows(settings)
        fields: dict[str, QWidget] = {"What": self.which, "Format": self.form, "Animate": self.over, "Style": self.look}
        for title, widget in (fields | {"Width": self.wide, "Height": self.high, "Resolution": self.dpi}).items():
            self._rows.add(title, widget)
        settings.setMinimumWidth(320)
        side, layout = QVBoxLayout(), QHBoxLayout(self)
        for widget in (settings, self.pixels, self.fonts):
            side.addWidget(widget)
        side.addStretch()
        side.addWidget(row(self.save, self.copy, close))
        layout.addLayout(side)
        layout.addWidget(self._previews)

    def _then(self, act: Callable[[], object]) -> Callable[[], None]:
        def slot() -> None:
            self.accept()
            act()

        return slot

    def _choose_figure(self, name: object = None, suffix: str = "") -> None:
        name = self.which.currentData()
        formats = (
            FIGURES
            | (ANIMATED if self._animations else {})
            | ({".html": "Handout, a web page"} if name == SCENE else {})
        )
        formats = {".pdf": "PDF, a page for each", ".html": "Handout, a web page"} if name == ALL_SCENES else formats
        self.form.offer(formats, next(each for each in (suffix, self.form.currentData(), *formats) if each in formats))
        page = self._pages.get(name)
        self.wide.setValue((page.width if page else 8) * INCH)
        self.fonts.clear()
        if page:
            self._jobs.call("export fonts", partial(font_note, page), self.fonts.setText, self.fonts.setText)
        self._choose_form()

    def _choose_form(self, _choice: object = None) -> None:
        suffix, usual = self.form.currentData(), Size(style=self.look.currentData())
        self._rows.setRowVisible(self.over, suffix in ANIMATED)
        self._rows.setRowVisible(self.look, suffix not in REPORTS)
        for length in (self.wide, self.high):
            self._rows.setRowVisible(length, suffix not in REPORTS and not usual.is_slide)
        self._rows.setRowVisible(self.dpi, suffix in (".png", *ANIMATED))
        self.dpi.setValue(round((usual.for_animation() if suffix in ANIMATED else usual).resolution))
        self.copy.setEnabled(suffix in FIGURES and self.which.currentData() != ALL_SCENES)
        self._draw()

    def _draw(self, _value: object = None) -> None:
        if self.form.currentData() is None:
            return
        order, pixels = self.order, self.devicePixelRatioF() * PREVIEW[0]
        self._end_preview()
        self.pixels.setText("Drawing…")
        show: Callable[[list[bytes]], None] = self._show_pages if order.name == ALL_SCENES else self._show_picture
        show = self._show_web if order.suffix in REPORTS else self._show_animation if order.suffix in ANIMATED else show
        self._jobs.call("export preview", partial(order.preview, pixels), show, self.pixels.setText)

    def _end_preview(self) -> None:
        self._jobs.cancel("export preview")
        if movie := self.preview.movie():
            movie.stop()
            self.preview.clear()
            movie.deleteLater()

    def _show_picture(self, pictures: list[bytes]) -> None:
        image, ratio = QImage.fromData(pictures[0]), self.devicePixelRatioF()
        picture = QPixmap.fromImage(image).scaled(
            self._previews.size() * ratio,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)
        self._shown(self.preview, image)

    def _show_animation(self, files: list[bytes]) -> None:
        self._gif.close()
        self._gif.setData(QByteArray(files[0]))
        image, movie = QImage.fromData(files[0]), QMovie(self._gif, QByteArray(b"gif"), self)
        movie.setScaledSize(image.size().scaled(self._previews.size(), Qt.AspectRatioMode.KeepAspectRatio))
        self.preview.setMovie(movie)
        movie.start()
        self._shown(self.preview, image)

    def _show_pages(self, pictures: list[bytes]) -> None:
        self.sheets.clear()
        self.sheets.setIconSize(self._previews.size() * 0.455)
        for number, picture in enumerate(pictures, 1):
            text = str(number) if picture else f"{number}: it will be run first"
            QListWidgetItem(QPixmap.fromImage(QImage.fromData(picture)), text, self.sheets)
        self._shown(self.sheets)

    def _show_web(self, files: list[bytes]) -> None:
        self.web.setHtml(files[0].decode().replace('width="900"', 'width="560"'))
        self._shown(self.web)

    def _shown(self, preview: QWidget, image: QImage | None = None) -> None:
        self._aspect = image.height() / image.width() if image else 0
        self._previews.setCurrentWidget(preview)
        self._count()

    def _count(self, _value: object = None) -> None:
        inches = SLIDE_WIDTH if self.look.currentData() == "slide" else self.wide.value() / INCH
        wide, is_raster = inches * self.dpi.value(), self.form.currentData() in (".png", *ANIMATED)
        self.pixels.setText(f"{wide:.0f} pixels wide, and about {wide * self._aspect:.0f} high." if is_raster else "")
