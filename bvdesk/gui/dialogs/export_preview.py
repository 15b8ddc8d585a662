"""The preview in the Export dialog."""

from PySide6.QtCore import QBuffer, QByteArray, Qt
from PySide6.QtGui import QFontDatabase, QImage, QMovie, QPixmap
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QPlainTextEdit, QStackedWidget, QTextBrowser

from bvdesk.export.formats import ANIMATION_FORMATS, WEB_FORMATS
from bvdesk.export.request import ALL_SCENES, ExportRequest
from bvdesk.gui.widgets.factories import describe

PREVIEW_WIDTH = 640  # pixels
PREVIEW_HEIGHT = 460
PAGE_ICON_SCALE = 0.455  # of the preview, so that two pages fit side by side


class ExportPreview(QStackedWidget):
    """The preview of an export: a picture, an animation, a list of pages, a web page or a script."""

    def __init__(self) -> None:
        super().__init__()
        self.aspect = 0.0  # the height of the picture or animation, over its width
        self._gif = QBuffer(self)
        self._picture = describe(QLabel(alignment=Qt.AlignmentFlag.AlignCenter), "Preview")
        self._pages = describe(QListWidget(), "Preview of the pages")
        self._pages.setViewMode(QListWidget.ViewMode.IconMode)
        self._pages.setSpacing(4)
        self._pages.setMovement(QListWidget.Movement.Static)
        self._web_page = describe(QTextBrowser(), "Preview of the web page")
        self._web_page.setStyleSheet("QTextBrowser { background: white; color: black }")
        self.script = describe(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Preview of the script")
        self.script.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.script.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFixedSize(PREVIEW_WIDTH, PREVIEW_HEIGHT)
        for widget in (self._picture, self._pages, self._web_page, self.script):
            self.addWidget(widget)

    def show_files(self, request: ExportRequest, files: list[bytes]) -> None:
        """Show the files that a request gave as its preview."""
        self.aspect = 0
        if request.suffix in WEB_FORMATS:
            self._show_web_page(files[0])
        elif request.suffix in ANIMATION_FORMATS:
            self._show_animation(files[0])
        elif request.name == ALL_SCENES or len(files) > 1:
            self._show_pages(files)
        else:
            self._show_picture(files[0])

    def show_script(self, text: str) -> None:
        self.script.setPlainText(text)
        self.setCurrentWidget(self.script)

    def stop_animation(self) -> None:
        if movie := self._picture.movie():
            movie.stop()
            self._picture.clear()
            movie.deleteLater()

    def _show_picture(self, png: bytes) -> None:
        image = QImage.fromData(png)
        ratio = self.devicePixelRatioF()
        pixmap = QPixmap.fromImage(image).scaled(
            self.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        pixmap.setDevicePixelRatio(ratio)
        self._picture.setPixmap(pixmap)
        self.aspect = _aspect_of(image)
        self.setCurrentWidget(self._picture)

    def _show_animation(self, gif: bytes) -> None:
        self._gif.close()
        self._gif.setData(QByteArray(gif))
        first_frame = QImage.fromData(gif)
        movie = QMovie(self._gif, QByteArray(b"gif"), self)
        movie.setScaledSize(first_frame.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        self._picture.setMovie(movie)
        movie.start()
        self.aspect = _aspect_of(first_frame)
        self.setCurrentWidget(self._picture)

    def _show_pages(self, pngs: list[bytes]) -> None:
        self._pages.clear()
        self._pages.setIconSize(self.size() * PAGE_ICON_SCALE)
        for number, png in enumerate(pngs, 1):
            text = str(number) if png else f"{number}: it will be run first"
            QListWidgetItem(QPixmap.fromImage(QImage.fromData(png)), text, self._pages)
        self.setCurrentWidget(self._pages)

    def _show_web_page(self, html: bytes) -> None:
        self._web_page.setHtml(html.decode())
        self.setCurrentWidget(self._web_page)


def _aspect_of(image: QImage) -> float:
    return 0 if image.isNull() else image.height() / image.width()
