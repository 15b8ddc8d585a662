"""Pages as matplotlib figures, on white, and those as PNG, SVG or PDF.

`bvdesk.charts.layout` places everything, in points, so every resolution gives the same picture.
"""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from threading import RLock
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import NullLocator
from matplotlib.transforms import ScaledTranslation

from bvdesk.charts.chart import Band, Labels, Layer, Line, Pen
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import TICK_OFFSET, BarLayout, ChartLayout, LegendEntry, Tick
from bvdesk.charts.layout.page import PageLayout, layout_page
from bvdesk.charts.layout.text import Font, Metrics, TextBox
from bvdesk.charts.pages import Heading
from bvdesk.charts.raster import Raster
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.style import LIGHT, colour_of, colour_table
from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import CutTextWarning, MissingGlyphsWarning
from bvdesk.export.fonts import DEFAULT_FAMILY, find_fonts

POINTS_PER_INCH = 72
NOTEBOOK_DPI = 130
POINTS_PER_PIXEL = 0.62  # a pen's sizes are in pixels of a screen
FONT_SIZES = {Font.HEADING: 11.0, Font.PARAGRAPH: 7.0, Font.TITLE: 8.0, Font.AXIS_LABEL: 8.0, Font.SMALL: 7.0}
LINE_HEIGHTS = {Font.HEADING: 16.0, Font.PARAGRAPH: 9.0, Font.TITLE: 11.0, Font.AXIS_LABEL: 11.5, Font.SMALL: 8.4}
BOLD_FONTS = (Font.HEADING, Font.TITLE)
SHRINKAGES = (1, 1.25, 1.5, 2, 3)  # the factors that are tried on a crowded page
GAP = 3.0
TICK_LENGTH = 2.0
RULE_WIDTH = 0.5  # of borders, ticks and grid lines
BORDER_ZORDER = 100  # above every layer
FIRST_LAYER_ZORDER = 2  # above the raster and the grid lines
MIN_RASTER_SIDE = 512  # pixels; in a smaller image, viewers that smooth would blur the pixels of a digit
MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "d", "cross": "X", "plus": "P", "": "none"}
# The font for characters that no other has. matplotlib warns at each of them, unless it is asked for this font by name.
LAST_RESORT_FAMILY = "Last Resort High-Efficiency"

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_style_lock = RLock()  # matplotlib's settings are global


class PageFigure(Figure):
    """A figure that a notebook shows as a picture, which it does for a plain one only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        with _plain_style():
            self.savefig(buffer, format="png", dpi=NOTEBOOK_DPI)
        return buffer.getvalue()


def draw_figure(
    sheets: Sequence[Sheet], heading: Heading, width: float, height: float | None = None, magnification: float = 1
) -> Figure:
    """Draw sheets below one another. Sizes are in inches; without a height, the charts take what suits them.

    The whole picture is then enlarged by `magnification`, type and lines and all. If the height has no room for the
    charts' text, the charts are laid out on a larger page, which is then shrunk to the size that was asked for.
    """
    fonts = find_fonts(sheets, "".join([heading.title, *heading.paragraphs]))
    families = fonts.families
    if fonts.missing:
        warnings.warn(fonts.note, MissingGlyphsWarning, stacklevel=2)
        families = (*families, LAST_RESORT_FAMILY)
    with _plain_style(families):
        metrics = _metrics_for(families)
        for shrinkage in SHRINKAGES:
            page_width = shrinkage * POINTS_PER_INCH * width
            page_height = shrinkage * POINTS_PER_INCH * height if height else None
            page = layout_page(heading.title, heading.paragraphs, sheets, page_width, page_height, metrics)
            if not (height and any(chart.overflows for chart in page.charts)):
                break
        if page.is_heading_cut:
            message = f'The text under "{heading.title}" is cut short to fit its page.'
            warnings.warn(message, CutTextWarning, stacklevel=2)
        return _PagePainter(page, magnification / shrinkage).paint()


def encode_figure(figure: Figure, file_format: str, dpi: float, title: str, origin: str) -> bytes:
    """Encode a figure as "png", "svg" or "pdf", with `origin` in the file's metadata."""
    origin_key = "Subject" if file_format == "pdf" else "Description"
    creator_key = "Software" if file_format == "png" else "Creator"
    metadata = {"Title": title, origin_key: origin, creator_key: "bvdesk"}
    if file_format == "png":  # whole pixels, rounded and not cut
        figure.set_size_inches(*((np.round(figure.get_size_inches() * dpi) + 1e-6) / dpi))
    buffer = io.BytesIO()
    with _plain_style():
        _choose_pdf_font_type([figure])
        figure.savefig(buffer, format=file_format, dpi=dpi, metadata=metadata)
    if file_format == "svg":
        return _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", buffer.getvalue().decode()).encode()
    return buffer.getvalue()


def encode_pdf(figures: Sequence[Figure], title: str, origin: str) -> bytes:
    """Encode figures as the pages of one PDF."""
    buffer = io.BytesIO()
    with _plain_style():
        _choose_pdf_font_type(figures)
        with PdfPages(buffer, metadata={"Title": title, "Subject": origin, "Creator": "bvdesk"}) as pdf:
            for figure in figures:
                checkpoint()
                pdf.savefig(figure)
    return buffer.getvalue()


@contextmanager
def _plain_style(families: Sequence[str] = (DEFAULT_FAMILY,)) -> Iterator[None]:
    """Keep real text in SVG and PDF, and read nothing as mathematics, whatever the user's matplotlib settings are."""
    settings: Any = {key: value for key, value in mpl.rcParamsDefault.items() if "backend" not in key}
    settings |= {
        "svg.fonttype": "none",
        "svg.hashsalt": "bvdesk",
        "pdf.fonttype": 42,
        "font.family": [*families, "sans-serif"],
        "text.parse_math": False,
        "text.hinting": "no_hinting",  # or text would be wider in a coarse picture than it was measured
        "image.composite_image": False,
    }
    with _style_lock, mpl.rc_context(settings):
        yield


def _choose_pdf_font_type(figures: Iterable[Figure]) -> None:
    """Fonts other than matplotlib's own may not be TrueType. Type 3 holds the outlines of any."""
    texts = (text for figure in figures for text in figure.findobj(Text))
    if any(set(text.get_fontfamily()) - {DEFAULT_FAMILY, "sans-serif"} for text in texts):
        mpl.rcParams["pdf.fonttype"] = 3


def _font_weight(font: Font) -> str:
    return "bold" if font in BOLD_FONTS else "normal"


@lru_cache(maxsize=8)
def _metrics_for(families: tuple[str, ...]) -> Metrics:
    @lru_cache(maxsize=4096)
    def text_width(text: str, font: Font) -> float:
        properties = FontProperties(family=[*families, "sans-serif"], size=FONT_SIZES[font], weight=_font_weight(font))
        return text_to_path.get_text_width_height_descent(text, properties, ismath=False)[0]

    return Metrics(text_width, LINE_HEIGHTS, padding=4, gap=GAP, tick_length=TICK_LENGTH, sample_length=20, bar_width=6)


class _PagePainter:
    """Makes the figure of a page. Each chart becomes real Axes, which a Python caller can go on to change."""

    def __init__(self, page: PageLayout, magnification: float) -> None:
        self._page = page
        self._scale = magnification
        inches = magnification / POINTS_PER_INCH
        self._figure = PageFigure((inches * page.frame.width, inches * page.frame.height), facecolor="white")

    def paint(self) -> Figure:
        for line in self._page.heading:
            self._paint_text(line)
        for layout in self._page.charts:
            axes = self._add_axes(layout.plot_area)
            for zorder, layer in enumerate(layout.chart.layers, FIRST_LAYER_ZORDER):
                self._paint_layer(axes, layer, layout, zorder)
            self._paint_axes(axes, layout)
            if layout.bar:
                self._paint_bar(layout.bar)
            for text in layout.titles:
                self._paint_text(text)
            for entry in layout.legend:
                self._paint_legend_entry(entry)
        return self._figure

    def _to_figure(self, x: float, y: float) -> tuple[float, float]:
        """Convert a point of the layout to fractions of the figure, from its bottom left."""
        return x / self._page.frame.width, 1 - y / self._page.frame.height

    def _add_axes(self, box: Box) -> Axes:
        left, bottom = self._to_figure(box.left, box.bottom)
        right, top = self._to_figure(box.right, box.top)
        axes = self._figure.add_axes((left, bottom, right - left, top - bottom))
        axes.spines[:].set(linewidth=self._scale * RULE_WIDTH, zorder=BORDER_ZORDER)
        return axes

    def _text_style(self, text: TextBox) -> dict[str, Any]:
        return {
            "size": self._scale * FONT_SIZES[text.font],
            "weight": _font_weight(text.font),
            "color": "black" if text.ink == "text" else LIGHT[text.ink],
            "va": "center",
        }

    def _line_style(self, pen: Pen) -> dict[str, Any]:
        points = self._scale * POINTS_PER_PIXEL
        dashes = (0, pen.dash) if pen.dash else "-"
        if pen.fill is None:
            face_colour = colour_of(pen.ink, LIGHT)
            edge_width = 0.0
        elif pen.fill:
            face_colour = colour_of(pen.fill, LIGHT)
            edge_width = 0.9
        else:
            face_colour = "none"
            edge_width = 1.6
        return {
            "color": colour_of(pen.ink, LIGHT),
            "alpha": pen.opacity,
            "linewidth": points * pen.width,
            "linestyle": dashes if pen.width else "none",
            "solid_capstyle": "butt",
            "marker": MARKERS[pen.marker],
            "markersize": points * pen.size,
            "markerfacecolor": face_colour,
            "markeredgewidth": points * edge_width,
        }

    def _paint_text(self, text: TextBox) -> None:
        self._figure.text(*self._to_figure(text.box.left, text.box.centre_y), text.text, **self._text_style(text))

    def _paint_legend_entry(self, entry: LegendEntry) -> None:
        sample = entry.sample
        marker_x = sample.centre_x if entry.pen.width else sample.right - GAP
        x, y = np.transpose([self._to_figure(x, sample.centre_y) for x in (sample.left, marker_x, sample.right)])
        self._figure.add_artist(Line2D(x, y, markevery=[1], **self._line_style(entry.pen)))
        self._paint_text(entry.label)

    def _paint_layer(self, axes: Axes, layer: Layer, layout: ChartLayout, zorder: int) -> None:
        chart = layout.chart
        match layer:
            case Line():
                y = layer.y if chart.equal_aspect else chart.y.clip_outliers(layer.y)
                axes.plot(layer.x, y, zorder=zorder, **self._line_style(layer.pen))
            case Band():
                low = layer.low.clip(chart.y.low, chart.y.high)
                high = layer.high.clip(chart.y.low, chart.y.high)
                colour = LIGHT[layer.ink]
                axes.fill_between(layer.x, low, high, color=colour, alpha=layer.opacity, linewidth=0, zorder=zorder)
            case Raster():
                pixels = layer.pixels()
                if not layer.smooth:
                    repeats = max(1, MIN_RASTER_SIDE // max(layer.values.shape))
                    pixels = pixels.repeat(repeats, axis=0).repeat(repeats, axis=1)
                interpolation = "bilinear" if layer.smooth else "none"
                axes.imshow(pixels, origin="lower", extent=layer.extent, interpolation=interpolation, aspect="auto")
            case Labels():
                size = min(FONT_SIZES[Font.AXIS_LABEL], layer.height * layout.plot_area.height / chart.y.span)
                if self._scale != 1:  # on a slide, no type is smaller than the ticks'
                    size = self._scale * max(size, FONT_SIZES[Font.SMALL])
                style: dict[str, Any] = {"size": size, "ha": "center", "va": "center", "zorder": zorder}
                for label in layer.labels:
                    axes.text(label.x, label.y, label.text, color=LIGHT[label.ink], **style)

    def _paint_axes(self, axes: Axes, layout: ChartLayout) -> None:
        chart = layout.chart
        axes.set(xscale="log" if chart.x.log else "linear", yscale="log" if chart.y.log else "linear")
        if layout.has_border:
            for axis, (ticks, label, _) in ((axes.xaxis, layout.x_axis), (axes.yaxis, layout.y_axis)):
                self._set_ticks(axis, [tick.value for tick in ticks], ticks)
                if label:
                    axis.set_label_text(label.text, **self._text_style(label))
                    centre = self._to_figure(label.box.centre_x, label.box.centre_y)
                    axis.set_label_coords(*centre, transform=self._figure.transFigure)
            self._shift_tick_labels(axes.xaxis, layout.x_axis.ticks)
        else:
            axes.set_axis_off()
        if layout.has_grid_lines:
            axes.grid(axis="y", color=LIGHT["grid"], linewidth=self._scale * RULE_WIDTH)
            axes.set_axisbelow(True)
        axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))

    def _set_ticks(self, axis: Axis, values: list[float], ticks: Sequence[Tick]) -> None:
        axis.set_ticks(values, [tick.label.text for tick in ticks])
        axis.set_minor_locator(NullLocator())
        axis.set_tick_params(
            labelsize=self._scale * FONT_SIZES[Font.SMALL],
            length=self._scale * TICK_LENGTH,
            width=self._scale * RULE_WIDTH,
            pad=self._scale * (TICK_OFFSET * GAP - TICK_LENGTH),
        )

    def _shift_tick_labels(self, x_axis: Axis, ticks: Sequence[Tick]) -> None:
        """matplotlib centres a label on its tick, but the layout keeps those at the ends inside the frame."""
        for artist, tick in zip(x_axis.get_major_ticks(len(ticks)), ticks, strict=True):
            inches = self._scale * (tick.label.box.centre_x - tick.position) / POINTS_PER_INCH
            shift = ScaledTranslation(inches, 0, self._figure.dpi_scale_trans)
            artist.label1.set_transform(artist.label1.get_transform() + shift)

    def _paint_bar(self, bar: BarLayout) -> None:
        axes = self._add_axes(bar.box)
        colours = colour_table(bar.palette)[:, None]
        axes.imshow(colours, origin="lower", extent=(0, 1, 0, 1), aspect="auto", interpolation="none")
        axes.set_xticks([])
        axes.yaxis.tick_right()
        fractions = [(bar.box.bottom - tick.position) / bar.box.height for tick in bar.ticks]
        self._set_ticks(axes.yaxis, fractions, bar.ticks)
