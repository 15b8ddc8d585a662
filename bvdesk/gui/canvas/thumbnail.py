"""A scene as a small picture, without words."""

from dataclasses import replace

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPainter, QPixmap

from bvdesk.charts.catalogue import with_few_panels
from bvdesk.charts.chart import Band, Chart, Line, Raster, Sheet
from bvdesk.charts.layouts import layout_sheet
from bvdesk.charts.recognition.pages import writing_sheet
from bvdesk.charts.view import Focus
from bvdesk.gui.canvas.strokes import paint_layers
from bvdesk.gui.widgets.theme import Theme
from bvdesk.recognition.pad import Pad

THINNING = 0.5  # of lines and markers
GAP = 3


def thumbnail(shown: Focus | Pad | None, size: QSize, theme: Theme, ratio: float = 1) -> QPixmap:
    """Blank if nothing is shown."""
    picture = QPixmap(size * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(theme.colour("paper"))
    sheet = shown and _sheet_of(shown)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for name, chart in sheet.charts.items() if sheet else ():
            assert sheet
            row, column, down, across = sheet.cell(name)
            width, height = size.width() / len(sheet.grid[0]), size.height() / len(sheet.grid)
            cell = QRectF(column * width, row * height, across * width, down * height)
            _paint(painter, chart, cell.adjusted(GAP, GAP, -GAP, -GAP), theme)
        painter.setPen(theme.colour("frame"))
        painter.drawRect(0, 0, size.width() - 1, size.height() - 1)
    return picture


def _sheet_of(shown: Focus | Pad) -> Sheet | None:
    if isinstance(shown, Pad):
        return writing_sheet(shown)
    return layout_sheet(with_few_panels(shown) if shown.layout == "overview" else shown)


def _paint(painter: QPainter, chart: Chart, cell: QRectF, theme: Theme) -> None:
    area = QRectF(cell)
    if chart.equal:
        width = min(cell.width(), cell.height() / chart.aspect)
        area = QRectF(0, 0, width, width * chart.aspect)
        area.moveCenter(cell.center())
    if chart.layers and isinstance(raster := chart.layers[0], Raster):
        pixels = raster.pixels()[::-1].copy()
        painter.drawImage(area, QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888))
    layers = [
        replace(layer, pen=layer.pen.magnified(THINNING)) if isinstance(layer, Line) else layer
        for layer in chart.layers
        if isinstance(layer, Line | Band)
    ]
    paint_layers(painter, layers, chart, area, theme)
