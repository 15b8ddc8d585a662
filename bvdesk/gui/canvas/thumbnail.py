"""A scene's charts as a small picture, without words."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPixmap

from bvdesk.charts.arrangements import sheets_of
from bvdesk.charts.chart import Band, Chart, Line
from bvdesk.charts.focus import Focus
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.sheet import page_in_view, place_bare
from bvdesk.charts.raster import Raster
from bvdesk.charts.recognition.pages import writing_sheet
from bvdesk.charts.view import View
from bvdesk.gui.canvas.layers import paint_layers
from bvdesk.gui.canvas.text_style import text_style
from bvdesk.gui.widgets.theme import Theme
from bvdesk.recognition.pad import Pad

ARRANGED_WIDTH = 1280  # pixels; the charts are split into pages as on a screen this wide
FULL_PEN_WIDTH = 500  # pixels; in a narrower picture, lines and markers shrink too
MIN_PEN_SCALE = 0.5
MIN_SIDE = 16  # pixels; a smaller picture stays blank
PADDING = 2  # pixels around the charts


def draw_thumbnail(shown: Focus | Pad | None, size: QSize, theme: Theme, ratio: float = 1) -> QPixmap:
    """Draw what a scene shows, or a blank frame if it shows nothing. `ratio` is the device pixel ratio."""
    picture = sketch_charts(shown, size, theme, ratio)
    add_frame(picture, theme)
    return picture


def sketch_charts(shown: Focus | Pad | None, size: QSize, theme: Theme, ratio: float = 1) -> QPixmap:
    """Draw the data of the page in view, without axes or words."""
    picture = QPixmap(size * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(theme.colour("background"))
    if shown is None or min(size.width(), size.height()) < MIN_SIDE:
        return picture
    pen_scale = min(max(size.width() / FULL_PEN_WIDTH, MIN_PEN_SCALE), 1)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for chart, area in _arrange(shown, size):
            _paint_chart(painter, chart, area, pen_scale, theme)
    return picture


def add_frame(picture: QPixmap, theme: Theme) -> None:
    size = picture.deviceIndependentSize().toSize()
    with QPainter(picture) as painter:
        painter.setPen(theme.colour("frame"))
        painter.drawRect(0, 0, size.width() - 1, size.height() - 1)


def _arrange(shown: Focus | Pad, size: QSize) -> Iterator[tuple[Chart, Box]]:
    """Yield each chart of the page in view, with its plot area in a picture of that size."""
    sheets, view = ((writing_sheet(shown),), View()) if isinstance(shown, Pad) else (sheets_of(shown), shown.view)
    screen = Box(0, 0, ARRANGED_WIDTH, ARRANGED_WIDTH * size.height() / size.width())
    sheet = page_in_view(sheets, view, screen, text_style(QGuiApplication.font()).metrics).sheet
    frame = Box(PADDING, PADDING, size.width() - 2 * PADDING, size.height() - 2 * PADDING)
    for name, area in place_bare(sheet, frame).items():
        yield sheet.charts[name], area


def _paint_chart(painter: QPainter, chart: Chart, area: Box, pen_scale: float, theme: Theme) -> None:
    layers: list[Line | Band] = []
    for layer in chart.layers:
        if isinstance(layer, Raster):
            pixels = layer.pixels(theme.colours)[::-1].copy()
            height, width, _ = pixels.shape
            painter.drawImage(QRectF(*area), QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888))
        elif isinstance(layer, Line):
            layers.append(replace(layer, pen=layer.pen.magnified(pen_scale)))
        elif isinstance(layer, Band):
            layers.append(layer)
    paint_layers(painter, layers, chart, area, theme)
