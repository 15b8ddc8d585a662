"""Charts as a matplotlib figure, on white. The layout is worked out in points, so every resolution gives the same picture."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from threading import RLock
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import NullLocator

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Band, Chart, Labels, Line, Pen, Raster, Scale, Sheet
from bvdesk.charts.fonts import USUAL, fonts_for
from bvdesk.charts.style import LIGHT, colour_table
from bvdesk.core.errors import MissingGlyphsWarning

FONT, SMALL, LINE, GAP, SAMPLE, BAR = 8.0, 7.0, 11.0, 4.0, 20.0, 6.0
PIXEL = 0.62  # points for each screen pixel of a pen
MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "d", "cross": "X", "plus": "P", "": "none"}
_drawing = RLock()  # matplotlib's settings are global


@contextmanager
def _plain_style(families: Sequence[str] = (USUAL,)) -> Iterator[None]:
    """Real text in SVG and PDF, and nothing read as mathematics, whatever the user's own matplotlib settings are."""
    defaults: Any = {key: value for key, value in mpl.rcParamsDefault.items() if "backend" not in key}
    ours = {"svg.fonttype": "none", "svg.hashsalt": "bvdesk", "pdf.fonttype": 42}
    ours |= {"font.family": [*families, "sans-serif"], "text.parse_math": False, "image.composite_image": False}
    with _drawing, mpl.rc_context(defaults | ours):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `compose` names them all at once
        warnings.filterwarnings("ignore", "Matplotlib currently does not support .* natively")
        yield


def _width(text: str, size: float = SMALL, weight: str = "normal") -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=size, weight=weight), False)[0]


def _fitted(text: str, room: float, size: float = SMALL, weight: str = "normal") -> str:
    text = " ".join(text.split())
    while len(text) > 1 and _width(text, size, weight) > room:
        text = text[: -2 - len(text) // 20] + "…"
    return text


def _wrapped(text: str, room: float) -> list[str]:
    """In full, since models' names often differ only at their ends."""
    lines: list[str] = []
    for word in text.split():
        if lines and _width(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [_fitted(line, room) for line in lines]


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
            self.right += BAR + GAP + _width("0.000") + 2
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


def compose(sheets: Sequence[Sheet], width: float, height: float | None = None) -> Figure:
    """The sheets, one below the other. Sizes are in inches; without a height, the charts take what suits them."""
    fonts = fonts_for(sheets)
    if fonts.missing:
        warnings.warn(fonts.note, MissingGlyphsWarning, stacklevel=2)
    with _plain_style(fonts.families):
        cells, tops = [], [0.0]
        for sheet in sheets:
            shares = np.array(sheet.widths or (1,) * len(sheet.grid[0]), float)
            edges = 72 * width * np.append(0, shares.cumsum()) / shares.sum()
            rows, headers, own = np.zeros(len(sheet.grid)), np.zeros(len(sheet.grid)), []
            for name, chart in sheet.charts.items():
                row, column, down, across = sheet.cell(name)
                margins = _Margins(chart, edges[column + across] - edges[column])
                rows[row : row + down] = np.maximum(rows[row : row + down], margins.natural_height / down)
                headers[row] = max(headers[row], margins.top)
                own.append((margins, edges[column], row, down))
            for margins, left, row, down in own:
                margins.top = headers[row]  # so that neighbours line up
                cells.append((margins, left, len(tops) - 1 + row, down))
            tops += (tops[-1] + rows.cumsum()).tolist()
        stretch = 72 * height / tops[-1] if height else 1
        figure = Figure((width, stretch * tops[-1] / 72), facecolor="white")
        for margins, left, row, down in cells:
            _place(
                figure, margins, left, stretch * (tops[-1] - tops[row + down]), stretch * (tops[row + down] - tops[row])
            )
        return figure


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
    return buffer.getvalue()


def _uses_other_fonts(figure: Figure) -> bool:
    return any(set(text.get_fontfamily()) - {USUAL, "sans-serif"} for text in figure.findobj(Text))


def _place(figure: Figure, margins: _Margins, left: float, bottom: float, height: float) -> None:
    chart, page = margins.chart, 72 * figure.get_size_inches()
    room = size = np.maximum([margins.width - margins.left - margins.right, height - margins.top - margins.bottom], 6)
    if chart.equal:
        size = min(room[0], room[1] / chart.aspect) * np.array([1, chart.aspect])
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
        "color": LIGHT[pen.ink],
        "alpha": pen.opacity,
        "linewidth": PIXEL * pen.width,
        "linestyle": "none" if not pen.width else (0, pen.dash) if pen.dash else "-",
        "solid_capstyle": "butt",
        "marker": MARKERS[pen.marker],
        "markersize": PIXEL * pen.size,
        "markerfacecolor": LIGHT[fill] if fill else "none",
        "markeredgewidth": PIXEL * (0 if pen.fill is None else 0.9 if fill else 1.6),
    }


def _draw(axes: Axes, layer: Line | Band | Raster | Labels, chart: Chart, height: float, order: int) -> None:
    if isinstance(layer, Line):
        axes.plot(layer.x, layer.y if chart.equal else chart.y.tamed(layer.y), zorder=order, **_look(layer.pen))
    elif isinstance(layer, Band):
        low, high = (edge.clip(chart.y.low, chart.y.high) for edge in (layer.low, layer.high))
        axes.fill_between(layer.x, low, high, color=LIGHT[layer.ink], alpha=layer.opacity, linewidth=0, zorder=order)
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
    if chart.bare:
        axes.set_axis_off()
    else:
        _mark(axes.xaxis, chart.x, chart.x.spaced_ticks(size[0], _width, 8.5), size[0])
        _mark(axes.yaxis, chart.y, chart.y.ticks(max(3, min(7, int(size[1] / 12)))))
        axes.spines[:].set(linewidth=0.5, zorder=100)
        if not chart.equal:
            axes.grid(axis="y", color=LIGHT["grid"], linewidth=0.5)
            axes.set_axisbelow(True)
    axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))


def _mark(side: Any, axis: Axis, ticks: list[tuple[float, str]], length: float = np.inf) -> None:
    room = length / len(ticks) if axis.names else np.inf
    side.set_ticks([value for value, _ in ticks], [_fitted(text, room) for _, text in ticks])
    side.set_minor_locator(NullLocator())
    side.set_tick_params(labelsize=SMALL, length=2, width=0.5, pad=2)
    side.set_label_text(axis.label, size=FONT)
    side.labelpad = 1.5


def _draw_bar(axes: Axes, scale: Scale, height: float) -> None:
    colours = colour_table(scale.palette)[:, None]
    axes.imshow(colours, origin="lower", extent=(0, 1, scale.low, scale.high), aspect="auto", interpolation="none")
    axes.set_xticks([])
    axes.yaxis.tick_right()
    _mark(axes.yaxis, scale.axis, scale.axis.ticks(max(3, min(6, int(height / 11)))))
    axes.spines[:].set(linewidth=0.5)
