"""Many frames of the same charts as pixels. Axes are slow to draw and seldom change, so they are drawn once.

`lettering` does the same for texts.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from bvdesk.charts.layout.page import PageLayout
from bvdesk.charts.layout.parts import ChartLayout
from bvdesk.export.lettering import draw_text
from bvdesk.export.matplotlib_charts import COLOUR_BAR, ChartPainter
from bvdesk.export.matplotlib_renderer import PageFigure
from bvdesk.export.typeface import plain_style, unhinted_text


def rasterise_frames(
    pages: Iterable[PageLayout],
    draw: Callable[[PageLayout], PageFigure],
    make_painter: Callable[[Figure, PageLayout], ChartPainter],
    families: tuple[str, ...],
) -> Iterator[Image.Image]:
    """Draw pages as `draw` would, at its figure's dpi. Only their charts may differ."""
    backdrop = None
    for page in pages:
        with plain_style(families), unhinted_text():
            if backdrop is None or backdrop.scales != _scales_of(page):
                figure = draw(_bare(page))
                backdrop = _Backdrop(page, figure, make_painter(figure, page))
            image = backdrop.paint(page)
        yield image


class _Backdrop:
    """The pixels of a page's axes and colour bars, on which one frame after another is painted."""

    def __init__(self, page: PageLayout, figure: Figure, painter: ChartPainter) -> None:
        self.scales = _scales_of(page)
        self._figure = figure
        self._painter = painter
        self._canvas = FigureCanvasAgg(figure)
        self._axes = [axes for axes in figure.axes if axes.get_label() != COLOUR_BAR]
        for axes in self._axes:
            axes.spines[:].set(animated=True)  # which leaves them out, since they go above the layers
        self._canvas.draw()
        self._bare = self._canvas.copy_from_bbox(figure.bbox)

    def paint(self, page: PageLayout) -> Image.Image:
        self._canvas.restore_region(self._bare)
        for axes, layout in zip(self._axes, page.charts, strict=False):
            self._stamp(axes, partial(self._painter.paint_layers, axes, layout.chart))
            for spine in axes.spines.values() if layout.has_border else ():
                self._figure.draw_artist(spine)
        self._stamp(self._figure, partial(self._paint_words, page))
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")

    def _paint_words(self, page: PageLayout) -> None:
        entries = [entry for layout in page.charts for entry in (*layout.legend, *layout.end_labels)]
        entries += [entry for placed in page.sheets for entry in placed.layout.legend]
        texts = [text for layout in page.charts for text in layout.annotations]
        texts += [text for placed in page.sheets for text in placed.layout.titles]
        for entry in entries:
            self._painter.paint_sample(entry)
        for text in (*texts, *(entry.label for entry in entries)):
            self._painter.paint_text(text)

    def _stamp(self, owner: Axes | Figure, paint: Callable[[], None]) -> None:
        """Draw the artists that `paint` adds to their owner, and take them away again."""
        earlier = set(owner.get_children())
        paint()
        added = [artist for artist in owner.get_children() if artist not in earlier]
        for artist in sorted(added, key=lambda artist: artist.zorder):
            if isinstance(artist, Text):
                draw_text(self._canvas, artist)
            else:
                self._figure.draw_artist(artist)
            artist.remove()


def _scales_of(page: PageLayout) -> list[object]:
    """List all that a backdrop depends on."""
    return [
        (
            each.plot_area,
            each.x_axis,
            each.y_axis,
            each.bar,
            each.chart.x,
            each.chart.y,
            each.has_border,
            each.has_grid_lines,
        )
        for each in page.charts
    ]


def _bare(page: PageLayout) -> PageLayout:
    sheets = []
    for placed in page.sheets:
        charts = {name: _bare_chart(layout) for name, layout in placed.layout.charts.items()}
        sheets.append(placed._replace(layout=replace(placed.layout, charts=charts, legend=(), titles=())))
    return replace(page, sheets=tuple(sheets))


def _bare_chart(layout: ChartLayout) -> ChartLayout:
    """Leave only a chart's scales. A raster stays, with one blank cell, since a chart with one has no grid lines."""
    raster = layout.chart.raster
    layers = (replace(raster, values=np.full((1, 1), np.nan), smooth=True),) if raster else ()
    return replace(
        layout,
        chart=replace(layout.chart, layers=layers),
        x_axis=layout.x_axis._replace(wrapped=()),
        y_axis=layout.y_axis._replace(wrapped=()),
        bar=layout.bar and layout.bar._replace(caption=()),
        legend=(),
        titles=(),
        curve_labels=(),
        end_labels=(),
        data_labels=(),
    )
