"""A scene's charts as a small picture, without words."""

from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter, QPixmap

from bvdesk.charts.arrangements import sheets_of
from bvdesk.charts.chart import Chart, Labels, Line, Pen
from bvdesk.charts.focus import Focus
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.sheet import place_bare
from bvdesk.charts.recognition.pages import writing_sheet
from bvdesk.charts.sheet import Sheet
from bvdesk.gui.canvas.layers import paint_layers, paint_raster
from bvdesk.gui.canvas.page import Content, Page
from bvdesk.gui.canvas.text_style import PRESENTED_FONT_SIZE, magnification_for, text_styles
from bvdesk.gui.widgets.theme import Theme
from bvdesk.recognition.pad import Pad

SLIDE_ROOM = Box(0, 0, 1260, 550)  # that the charts of a presented slide usually have
FULL_PEN_WIDTH = 500  # pixels; in a narrower picture, lines and markers shrink too
MIN_PEN_SCALE = 0.25
MIN_LINE_SCALE = 0.5  # thinner lines would vanish
MIN_SIDE = 16  # pixels; a smaller picture stays blank
PADDING = 2  # pixels around the charts


def draw_thumbnail(shown: Focus | Pad | None, size: QSize, theme: Theme, ratio: float = 1) -> QPixmap:
    """Draw the data that a scene's slide opens on, or a blank frame if it has none. `ratio` is the device pixel ratio."""
    picture = QPixmap(size * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(theme.colour("background"))
    if shown and min(size.width(), size.height()) >= MIN_SIDE:
        sheet = _first_page(shown)
        frame = Box(PADDING, PADDING, size.width() - 2 * PADDING, size.height() - 2 * PADDING)
        pen_scale = min(max(size.width() / FULL_PEN_WIDTH, MIN_PEN_SCALE), 1)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for name, area in place_bare(sheet, frame).items():
                _paint_chart(painter, sheet.charts[name], area, pen_scale, theme)
    add_frame(picture, theme)
    return picture


def add_frame(picture: QPixmap, theme: Theme) -> None:
    size = picture.deviceIndependentSize().toSize()
    with QPainter(picture) as painter:
        painter.setPen(theme.colour("frame"))
        painter.drawRect(0, 0, size.width() - 1, size.height() - 1)


def slide_content(shown: Focus | Pad, page: int = 0) -> Content:
    """Build what a page of a scene's slide shows, as far as that needs no fit and no reading."""
    if isinstance(shown, Pad):
        return Content([writing_sheet(shown)])
    return Content(sheets_of(shown), shown.view, page_of_sheet=page)


def _first_page(shown: Focus | Pad) -> Sheet:
    """Find the charts that a slide opens on. Mere messages, such as those that wait for a fit, give way to the others."""
    page = Page()
    page.content = slide_content(shown)
    page.fit(SLIDE_ROOM, text_styles(magnification_for(PRESENTED_FONT_SIZE))[-1:])
    assert page.sheet
    drawn = [name for name, chart in page.sheet.charts.items() if not _is_message(chart)]
    return page.sheet.only(drawn) if drawn and not page.sheet.grid else page.sheet


def _is_message(chart: Chart) -> bool:
    return all(isinstance(layer, Labels) for layer in chart.layers)


def _shrunk(pen: Pen, scale: float) -> Pen:
    return replace(pen, width=max(scale, MIN_LINE_SCALE) * pen.width, size=scale * pen.size)


def _paint_chart(painter: QPainter, chart: Chart, area: Box, pen_scale: float, theme: Theme) -> None:
    layers = [
        replace(layer, pen=_shrunk(layer.pen, pen_scale)) if isinstance(layer, Line) else layer
        for layer in chart.layers
    ]
    paint_raster(painter, chart, area, theme)
    paint_layers(painter, layers, chart, area, theme)
