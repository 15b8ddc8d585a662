"""A scene as a small picture, without words."""

from dataclasses import replace

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QPixmap

from bvdesk.charts.arrangements import layout_sheet
from bvdesk.charts.catalogue import with_main_panels
from bvdesk.charts.chart import Band, Chart, Line
from bvdesk.charts.focus import Focus
from bvdesk.charts.layout.boxes import Box, largest_box
from bvdesk.charts.layout.sheet import grid_cells
from bvdesk.charts.raster import Raster
from bvdesk.charts.recognition.pages import writing_sheet
from bvdesk.charts.sheet import Sheet
from bvdesk.gui.canvas.layers import paint_layers
from bvdesk.gui.widgets.theme import Theme
from bvdesk.recognition.pad import Pad

PEN_SCALE = 0.5  # of lines and markers
PADDING = 3  # pixels around each chart


def draw_thumbnail(shown: Focus | Pad | None, size: QSize, theme: Theme, ratio: float = 1) -> QPixmap:
    """Draw what a scene shows, or a blank frame if it shows nothing. `ratio` is the device pixel ratio."""
    picture = QPixmap(size * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(theme.colour("background"))
    sheet = _sheet_of(shown) if shown else None
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if sheet:
            for name, cell in grid_cells(sheet, Box(0, 0, size.width(), size.height())).items():
                _paint_chart(painter, sheet.charts[name], cell, theme)
        painter.setPen(theme.colour("frame"))
        painter.drawRect(0, 0, size.width() - 1, size.height() - 1)
    return picture


def _sheet_of(shown: Focus | Pad) -> Sheet | None:
    if isinstance(shown, Pad):
        return writing_sheet(shown)
    return layout_sheet(with_main_panels(shown) if shown.layout == "overview" else shown)


def _paint_chart(painter: QPainter, chart: Chart, cell: Box, theme: Theme) -> None:
    area = Box(cell.left + PADDING, cell.top + PADDING, cell.width - 2 * PADDING, cell.height - 2 * PADDING)
    if chart.equal_aspect:
        area = largest_box(area, chart.aspect)
    layers: list[Line | Band] = []
    for layer in chart.layers:
        if isinstance(layer, Raster):
            pixels = layer.pixels()[::-1].copy()
            height, width, _ = pixels.shape
            painter.drawImage(QRectF(*area), QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888))
        elif isinstance(layer, Line):
            layers.append(replace(layer, pen=layer.pen.magnified(PEN_SCALE)))
        elif isinstance(layer, Band):
            layers.append(layer)
    paint_layers(painter, layers, chart, area, theme)
