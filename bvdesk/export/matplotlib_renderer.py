"""Charts as a matplotlib figure, on white. The layout is worked out in points, so every resolution gives the same picture."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import RLock
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import NullLocator

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import WIDE, Band, Chart, Labels, Line, Pen, Raster, Scale, Sheet
from bvdesk.charts.pages import Heading
from bvdesk.charts.style import LIGHT, colour_of, colour_table
from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import CutTextWarning, MissingGlyphsWarning
from bvdesk.export.fonts import USUAL, fonts_for

FONT, SMALL, LINE, GAP, SAMPLE, BAR = 8.0, 7.0, 11.0, 4.0, 20.0, 6.0
TITLE, PROSE, MARGIN = 11.0, 9.0, 8.0  # the heading's title, its line of text, and the room at its sides
LEAST_FOR_CHARTS = 0.55  # of a page of fixed height
MOST_LABELS, MOST_ROOMY = 25, 3  # on a slide: labels inside a chart, and charts that keep all their trappings
PIXEL = 0.62  # points for each screen pixel of a pen
MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "d", "cross": "X", "plus": "P", "": "none"}
# The font for characters that no other has. matplotlib warns at each of them, unless it is asked for this font by name.
BOXES = "Last Resort High-Efficiency"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_drawing = RLock()  # matplotlib's settings are global


@contextmanager
def _plain_style(families: Sequence[str] = (USUAL,)) -> Iterator[None]:
    """Real text in SVG and PDF, and nothing read as mathematics, whatever the user's own matplotlib settings are."""
    defaults: Any = {key: value for key, value in mpl.rcParamsDefault.items() if "backend" not in key}
    ours = {"svg.fonttype": "none", "svg.hashsalt": "bvdesk", "pdf.fonttype": 42}
    ours |= {"font.family": [*families, "sans-serif"], "text.parse_math": False, "image.composite_image": False}
    with _drawing, mpl.rc_context(defaults | ours):
        yield


def _width(text: str, size: float = SMALL, weight: str = "normal") -> float:
    return _width_in(tuple(mpl.rcParams["font.family"]), text, size, weight)


@lru_cache(maxsize=4096)
def _width_in(_families: tuple[str, ...], text: str, size: float, weight: str) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=size, weight=weight), False)[0]


def _fitted(text: str, room: float, size: float = SMALL, weight: str = "normal") -> str:
    text = " ".join(text.split())
    while len(text) > 1 and _width(text, size, weight) > room:
        text = text[: -2 - len(text) // 20] + "…"
    return text


def _wrapped(text: str, room: float, size: float = SMALL, weight: str = "normal") -> list[str]:
    """In full, since models' names often differ only at their ends."""
    lines: list[str] = []
    for word in text.split():
        if lines and _width(f"{lines[-1]} {word}", size, weight) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [_fitted(line, room, size, weight) for line in lines]


@dataclass
class _Margins:
    """What a chart needs around its data, in a cell of a given width."""

    chart: Chart
    width: float

    def __post_init__(self) -> None:
        chart, self.left, self.right, self.bottom = self.chart, GAP, GAP, GAP
        if not chart.bare:
            self.left += max((_width(text) for _, text in chart.y.ticks(7)), default=0) + 6 + LINE * bool(chart.y.label)
            self.bottom += LINE + 1 + LINE * bool(chart.x.label)
            self.right += GAP
        if chart.bar:
            self.right += BAR + GAP + max(_width(text) for _, text in [(0, "0.000"), *chart.bar.axis.ticks(3)]) + 2
        room = self.width - self.left - GAP
        self.title = _fitted(chart.title, room, FONT, "bold")
        self.keys: list[tuple[float, int, str, Pen]] = []
        x, line = _width(self.title, FONT, "bold") + 3 * GAP if self.title else 0, 0
        if x and chart.legend and chart.stacked_legend:
            x, line = 0, 1
        for text, pen in chart.legend:
            text = _fitted(text, room - SAMPLE - 3)
            needed = SAMPLE + 3 + _width(text)
            if x and x + needed > room:
                x, line = 0, line + 1
            self.keys.append((x, line, text, pen))
            x += needed + 2 * GAP
        self.top = GAP + (LINE * (line + 1) + 2 if self.title or self.keys else 0)
        self.subject = _wrapped(chart.subject, room)
        self.top += LINE * len(self.subject)

    @property
    def natural_height(self) -> float:
        inner = self.width - self.left - self.right
        return (
            self.top
            + self.bottom
            + (min(inner * self.chart.aspect, 330) if self.chart.equal else max(0.56 * inner, 85))
        )


def compose(
    sheets: Sequence[Sheet],
    width: float,
    height: float | None = None,
    heading: Heading | None = None,
    magnification: float = 1,
) -> Figure:
    """The sheets, one below the other. Sizes are in inches; without a height, the charts take what suits them.

    The finished figure is enlarged by `magnification`, type and lines and all.
    """
    heading = heading or Heading()
    fonts = fonts_for(sheets, "".join([heading.title, *heading.paragraphs]))
    if fonts.missing:
        warnings.warn(fonts.note, MissingGlyphsWarning, stacklevel=2)
    with _plain_style([*fonts.families, BOXES] if fonts.missing else fonts.families):
        lines = _heading_lines(heading, 72 * width - 2 * MARGIN, 72 * (1 - LEAST_FOR_CHARTS) * (height or np.inf))
        above = sum(line.height for line in lines) + GAP * bool(lines)
        cells, tops = [], [0.0]
        for sheet in sheets if magnification == 1 else map(_for_large_type, sheets):
            shares = np.array(sheet.widths or (1,) * len(sheet.grid[0]), float)
            edges = 72 * width * np.append(0, shares.cumsum()) / shares.sum()
            rows, own = np.zeros(len(sheet.grid)), []
            headers: dict[tuple[int, int], float] = {}  # by the rows that a chart spans
            for name, chart in sheet.charts.items():
                row, column, down, across = sheet.cell(name)
                margins = _Margins(chart, edges[column + across] - edges[column])
                rows[row : row + down] = np.maximum(rows[row : row + down], margins.natural_height / down)
                headers[row, down] = max(headers.get((row, down), 0), margins.top)
                own.append((margins, edges[column], row, down))
            for margins, left, row, down in own:
                margins.top = headers[row, down]  # so that neighbours line up
                cells.append((margins, left, len(tops) - 1 + row, down))
            tops += (tops[-1] + rows.cumsum()).tolist()
        stretch = (72 * height - above) / tops[-1] if height else 1
        figure = Figure((width, (above + stretch * tops[-1]) / 72), facecolor="white")
        _write_heading(figure, lines)
        for margins, left, row, down in cells:
            _place(
                figure, margins, left, stretch * (tops[-1] - tops[row + down]), stretch * (tops[row + down] - tops[row])
            )
        if magnification != 1:
            _magnify(figure, magnification)
        return figure


def _for_large_type(sheet: Sheet) -> Sheet:
    """Maps give their room to the data, the more so among many charts. A matrix has none for a number in each of many cells."""
    charts, is_crowded = {}, len(sheet.charts) > MOST_ROOMY
    for place, (name, chart) in enumerate(sheet.charts.items()):
        layers = [each for each in chart.layers if not (isinstance(each, Labels) and len(each.labels) > MOST_LABELS)]
        if chart.is_map:
            chart = replace(chart, x=replace(chart.x, label=""), y=replace(chart.y, label=""))
        if is_crowded:
            layers = [
                replace(each, pen=each.pen.magnified(0.55)) if isinstance(each, Line) else each for each in layers
            ]
            chart = replace(chart, subject="" if place else chart.subject)
            chart = replace(chart, bare=True, bar=None, legend=()) if chart.is_map else chart
            chart = replace(chart, y=replace(chart.y, label="")) if chart.y.label == "y" else chart
        if len(sheet.charts) > 2 * MOST_ROOMY and chart.x.label:  # the columns of a comparison
            chart = replace(chart, bare=True, is_map=True, legend=(), subject="")
        charts[name] = replace(chart, layers=tuple(layers))
    return replace(sheet, charts=charts)


@dataclass(frozen=True)
class _HeadingLine:
    text: str
    size: float
    weight: str
    height: float


def _heading_lines(heading: Heading, room: float, most_height: float) -> list[_HeadingLine]:
    lines = [_HeadingLine(text, TITLE, "bold", 1.45 * TITLE) for text in _wrapped(heading.title, room, TITLE, "bold")]
    for paragraph in heading.paragraphs:
        lines += [_HeadingLine(text, SMALL, "normal", PROSE) for text in _wrapped(paragraph, room)]
    fitting = int(np.searchsorted(np.cumsum([line.height for line in lines]), most_height))
    if 0 < fitting < len(lines):
        warnings.warn(f'The text under "{heading.title}" is cut short to fit its page.', CutTextWarning, stacklevel=2)
        return [*lines[: fitting - 1], replace(lines[fitting - 1], text=lines[fitting - 1].text[:-1] + "…")]
    return lines[:fitting]


def _write_heading(figure: Figure, lines: list[_HeadingLine]) -> None:
    width, height = 72 * figure.get_size_inches()
    top = height - GAP
    for line in lines:
        y = (top - line.height / 2) / height
        figure.text(MARGIN / width, y, line.text, size=line.size, weight=line.weight, va="center")
        top -= line.height


def _magnify(figure: Figure, factor: float) -> None:
    """Places are shares of the figure, so only what is measured in points must follow. No type stays below SMALL's."""
    figure.set_size_inches(*(factor * figure.get_size_inches()))
    texts, lines = list(figure.texts), [each for each in figure.artists if isinstance(each, Line2D)]
    for axes in figure.axes:
        texts += [*axes.texts, axes.xaxis.label, axes.yaxis.label]
        lines += axes.lines
        axes.spines[:].set(linewidth=0.5 * factor)
        axes.tick_params(labelsize=SMALL * factor, length=2 * factor, width=0.5 * factor, pad=2 * factor)
        axes.tick_params(grid_linewidth=0.5 * factor)
        axes.xaxis.labelpad = axes.yaxis.labelpad = 1.5 * factor
    for text in texts:
        text.set_fontsize(factor * max(float(text.get_fontsize()), SMALL))
    for line in lines:
        line.set(linewidth=factor * line.get_linewidth(), markersize=factor * line.get_markersize())
        line.set_markeredgewidth(factor * line.get_markeredgewidth())


def encode_pages(figures: Iterable[Figure], title: str, origin: str) -> bytes:
    """As one PDF."""
    buffer, pages = io.BytesIO(), list(figures)
    with _plain_style():
        if any(map(_uses_other_fonts, pages)):
            mpl.rcParams["pdf.fonttype"] = 3
        with PdfPages(buffer, metadata={"Title": title, "Subject": origin, "Creator": "bvdesk"}) as pdf:
            for figure in pages:
                checkpoint()
                pdf.savefig(figure)
    return buffer.getvalue()


def encode(figure: Figure, form: str, dpi: float, title: str, origin: str) -> bytes:
    """As "png", "svg" or "pdf", with `origin` in the file's metadata."""
    metadata: dict[str, Any] = {"Title": title, "Subject" if form == "pdf" else "Description": origin}
    metadata |= {"Software" if form == "png" else "Creator": "bvdesk"}
    buffer = io.BytesIO()
    with _plain_style():
        if _uses_other_fonts(figure):  # which may not be TrueType; Type 3 holds the outlines of any
            mpl.rcParams["pdf.fonttype"] = 3
        if form == "png":  # whole pixels, rounded and not cut
            figure.set_size_inches(*((np.round(figure.get_size_inches() * dpi) + 1e-6) / dpi))
        figure.savefig(buffer, format=form, dpi=dpi, metadata=metadata)
    if form == "svg":
        return _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", buffer.getvalue().decode()).encode()
    return buffer.getvalue()


def _uses_other_fonts(figure: Figure) -> bool:
    return any(set(text.get_fontfamily()) - {USUAL, "sans-serif"} for text in figure.findobj(Text))


def _place(figure: Figure, margins: _Margins, left: float, bottom: float, height: float) -> None:
    chart, page = margins.chart, 72 * figure.get_size_inches()
    room = size = np.maximum([margins.width - margins.left - margins.right, height - margins.top - margins.bottom], 6)
    if chart.equal:
        size = min(room[0], room[1] / chart.aspect) * np.array([1, chart.aspect])
    elif chart.is_wide:
        size = np.array([room[0], min(room[1], WIDE * room[0])])
    corner = np.array([left + margins.left, bottom + margins.bottom]) + (room - size) / 2
    axes = figure.add_axes((*(corner / page).tolist(), *(size / page).tolist()))
    for order, layer in enumerate(chart.layers, 2):
        _draw(axes, layer, chart, size[1], order)
    _dress(axes, chart, size)
    if chart.bar:
        start = corner + np.array([size[0] + GAP, 0])
        _draw_bar(figure.add_axes((*(start / page).tolist(), BAR / page[0], size[1] / page[1])), chart.bar, size[1])

    key_ends = [x + SAMPLE + 3 + _width(text) for x, _, text, _ in margins.keys]
    needed = max([_width(margins.title, FONT, "bold"), *key_ends, *map(_width, margins.subject)])
    start_x = min(corner[0], left + margins.width - GAP - needed)
    first_y = corner[1] + size[1] + 2.5 + LINE * (0.5 + max((line for _, line, _, _ in margins.keys), default=0))
    for above, text in enumerate(reversed(margins.subject), int(bool(margins.title or margins.keys))):
        y = (first_y + LINE * above) / page[1]
        figure.text(start_x / page[0], y, text, size=SMALL, color=LIGHT["muted"], va="center")
    if margins.title:
        figure.text(start_x / page[0], first_y / page[1], margins.title, size=FONT, weight="bold", va="center")
    for x, line, text, pen in margins.keys:
        along = start_x + x + np.array([0, SAMPLE / 2 if pen.width else SAMPLE - 3, SAMPLE])
        y = (first_y - LINE * line) / page[1]
        figure.add_artist(Line2D(along / page[0], [y] * 3, markevery=[1], **_look(pen)))
        figure.text((along[2] + 3) / page[0], y, text, size=SMALL, va="center")


def _look(pen: Pen) -> dict[str, Any]:
    fill = pen.ink if pen.fill is None else pen.fill
    return {
        "color": colour_of(pen.ink, LIGHT),
        "alpha": pen.opacity,
        "linewidth": PIXEL * pen.width,
        "linestyle": "none" if not pen.width else (0, pen.dash) if pen.dash else "-",
        "solid_capstyle": "butt",
        "marker": MARKERS[pen.marker],
        "markersize": PIXEL * pen.size,
        "markerfacecolor": colour_of(fill, LIGHT) if fill else "none",
        "markeredgewidth": PIXEL * (0 if pen.fill is None else 0.9 if fill else 1.6),
    }


def _draw(axes: Axes, layer: Line | Band | Raster | Labels, chart: Chart, height: float, order: int) -> None:
    if isinstance(layer, Line):
        axes.plot(layer.x, layer.y if chart.equal else chart.y.tamed(layer.y), zorder=order, **_look(layer.pen))
    elif isinstance(layer, Band):
        low, high = (edge.clip(chart.y.low, chart.y.high) for edge in (layer.low, layer.high))
        axes.fill_between(layer.x, low, high, color=LIGHT[layer.ink], alpha=layer.opacity, linewidth=0, zorder=order)
    elif isinstance(layer, Raster) and layer.smooth:
        axes.imshow(layer.pixels(), origin="lower", extent=layer.extent, interpolation="bilinear", aspect="auto")
    elif isinstance(layer, Raster):
        # Enlarged, or viewers that smooth images would blur the pixels of a digit.
        times = max(1, 512 // max(layer.values.shape))
        pixels = layer.pixels().repeat(times, axis=0).repeat(times, axis=1)
        axes.imshow(pixels, origin="lower", extent=layer.extent, interpolation="none", aspect="auto")
    else:
        size = min(FONT, layer.height * height / chart.y.span)
        for label in layer.labels:
            axes.text(
                label.x, label.y, label.text, color=LIGHT[label.ink], size=size, ha="center", va="center", zorder=order
            )


def _dress(axes: Axes, chart: Chart, size: np.ndarray) -> None:
    axes.set(xscale="log" if chart.x.log else "linear", yscale="log" if chart.y.log else "linear")
    if chart.bare and chart.is_map:
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(linewidth=0.5, zorder=100)
    elif chart.bare:
        axes.set_axis_off()
    else:
        _mark(axes.xaxis, chart.x, chart.x.spaced_ticks(size[0], _width, 8.5), size[0])
        ticks = chart.y.ticks(max(3, min(7, int(size[1] / 12))))
        _mark(axes.yaxis, chart.y, ticks[:: max(1, int(np.ceil(SMALL * len(ticks) / size[1])))])
        axes.spines[:].set(linewidth=0.5, zorder=100)
        if not (chart.equal or chart.has_raster):
            axes.grid(axis="y", color=LIGHT["grid"], linewidth=0.5)
            axes.set_axisbelow(True)
    axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))


def _mark(side: Any, axis: Axis, ticks: list[tuple[float, str]], length: float = np.inf) -> None:
    room = 1.15 * length / len(ticks) if axis.names else np.inf
    side.set_ticks([value for value, _ in ticks], [_fitted(text, room) for _, text in ticks])
    side.set_minor_locator(NullLocator())
    side.set_tick_params(labelsize=SMALL, length=2, width=0.5, pad=2)
    side.set_label_text(axis.label, size=FONT)
    side.labelpad = 1.5


def _draw_bar(axes: Axes, scale: Scale, height: float) -> None:
    colours = colour_table(scale.palette)[:, None]
    axes.imshow(colours, origin="lower", extent=(0, 1, 0, 1), aspect="auto", interpolation="none")
    axes.set_xticks([])
    axes.yaxis.tick_right()
    ticks = scale.axis.ticks(max(3, min(6, int(height / 11))))
    _mark(axes.yaxis, scale.axis, [(float(scale.shares(np.array(value))), text) for value, text in ticks])
    axes.spines[:].set(linewidth=0.5)
