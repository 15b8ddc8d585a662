"""Where everything goes around the data of a chart, and where the charts of a sheet go on a page.

A renderer says how it measures text, in `Metrics`, and paints the boxes that it gets back. Lengths are in the
renderer's unit: pixels on the screen, points in exports. The origin is at the top left, and y grows downwards.

`layout_chart` places the parts of one chart. `grid_cells` divides a frame among the charts of a sheet, and
`layout_page` stacks sheets under a heading, so whatever neighbouring charts share is decided in those two.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import WIDE_ASPECT, Chart, Pen, Scale, Sheet
from bvdesk.core.samples import Array

ELLIPSIS = "…"
GLYPH_HEIGHT = 0.6  # of a line of text: the height of its capitals and digits
MIN_PLOT_SIDE = 6
MIN_TICKS = 3  # that a vertical scale asks for
MAX_Y_TICKS = 7
MAX_BAR_TICKS = 6
Y_TICK_SPACING = 1.45  # lines of text for each tick
BAR_TICK_SPACING = 1.3
TICK_OFFSET = 1.5  # gaps between a vertical scale and its ticks' labels, and before the colour bar
MAX_Y_TICK_WIDTH = 0.4  # of the frame's width
MIN_SUBJECT_WIDTH = 7  # line heights; a subject that would be cut shorter is left out

# On a page, which only exports have, in points.
NATURAL_ASPECT = 0.56  # height over width, of a plot area that is free to choose
MIN_NATURAL_HEIGHT = 85
MAX_NATURAL_HEIGHT = 330
MAX_HEADING_SHARE = 0.45  # of a page of fixed height


class Font(Enum):
    """What a text is for. Each renderer chooses the typeface and the size."""

    HEADING = auto()  # the title of a page
    PARAGRAPH = auto()  # under a heading
    TITLE = auto()  # the title of a chart
    AXIS_LABEL = auto()
    SMALL = auto()  # ticks, legends and subjects


@dataclass(frozen=True, eq=False)
class Metrics:
    """A renderer's measurements. Ticks are cached by the instance, so a renderer keeps one for each set of fonts."""

    text_width: Callable[[str, Font], float]
    line_heights: Mapping[Font, float]
    padding: float  # inside the edges of a frame
    gap: float  # the unit of the spaces between a chart's parts
    tick_length: float
    sample_length: float  # of a line in the legend
    bar_width: float
    # On the screen, room is short and the pointer reads out the rest. So maps have no axis labels, and a subject or a
    # map's legend shows only if it fits beside the title. Plot areas and ticks lie on whole pixels.
    is_screen: bool = False


class Box(NamedTuple):
    """An upright rectangle."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre_x(self) -> float:
        return self.left + self.width / 2

    @property
    def centre_y(self) -> float:
        return self.top + self.height / 2


class TextBox(NamedTuple):
    """One line of plain text, and the box that its capitals and digits fill."""

    text: str
    box: Box
    font: Font
    ink: str = "text"
    is_vertical: bool = False  # it reads upwards


class Tick(NamedTuple):
    """A marked value of a scale."""

    value: float
    position: float  # x on a horizontal scale, y on a vertical one
    label: TextBox


class AxisLayout(NamedTuple):
    """The ticks and the label of an axis. A bare chart's have neither."""

    ticks: tuple[Tick, ...] = ()
    label: TextBox | None = None


class BarLayout(NamedTuple):
    """A colour bar, with its ticks on the right."""

    box: Box
    palette: str
    ticks: tuple[Tick, ...]


class LegendEntry(NamedTuple):
    """A sample of a pen, and its name."""

    pen: Pen
    sample: Box
    label: TextBox


@dataclass(frozen=True)
class ChartLayout:
    """The parts of one chart, placed in its frame."""

    chart: Chart
    frame: Box
    plot_area: Box
    x_axis: AxisLayout
    y_axis: AxisLayout
    bar: BarLayout | None
    legend: tuple[LegendEntry, ...]
    titles: tuple[TextBox, ...]  # the title, and the lines of the subject
    overflows: bool  # whether the frame is too low even for the margins

    @property
    def has_border(self) -> bool:
        return self.chart.is_map or not self.chart.hides_axes

    @property
    def has_grid_lines(self) -> bool:
        return not (self.chart.hides_axes or self.chart.equal_aspect or self.chart.raster)


@dataclass(frozen=True)
class PageLayout:
    """The lines of a heading, and the charts below it."""

    frame: Box
    heading: tuple[TextBox, ...]
    is_heading_cut: bool
    charts: tuple[ChartLayout, ...]


def layout_chart(chart: Chart, frame: Box, metrics: Metrics, min_top_margin: float = 0) -> ChartLayout:
    """Place the parts of a chart in a frame. Neighbours line up if they are given the same `min_top_margin`."""
    margins = _measure_margins(chart, frame.width, metrics)
    header = margins.header
    area = _fit_plot_area(chart, frame, margins._replace(top=max(margins.top, min_top_margin)), metrics)
    if metrics.is_screen and chart.is_map and header.width > area.width + metrics.gap:
        header = header._replace(legend=(), width=header.title_width)  # the legend would run over the colour bar

    # The header starts above the plot area's left edge, or as much further left as it needs.
    header_left = min(area.left, frame.right - metrics.gap - header.width)
    header_box = Box(header_left, area.top - header.height, header.width, header.height)
    titles, legend = _place_header(header, header_box, metrics)
    if metrics.is_screen:
        texts = [*titles, *(entry.label for entry in legend)]
        titles += _place_subject_beside(chart.subject, texts, header_box, area, frame, metrics)

    x_axis = y_axis = AxisLayout()
    if not chart.hides_axes:
        has_labels = _has_axis_labels(chart, metrics)
        y_axis = _layout_y_axis(chart.y, area, frame, metrics, has_labels, is_under_header=header_left < area.left)
        x_axis_left = y_axis.label.box.right if y_axis.label else frame.left
        x_axis = _layout_x_axis(chart.x, area, x_axis_left, frame.right, metrics, has_labels)
    bar = _layout_bar(chart.colour_bar, area, metrics) if chart.colour_bar else None
    overflows = area.bottom + margins.bottom > frame.bottom + metrics.gap / 2
    return ChartLayout(chart, frame, area, x_axis, y_axis, bar, legend, titles, overflows)


def grid_cells(sheet: Sheet, frame: Box, row_heights: Sequence[float] = ()) -> dict[str, Box]:
    """Divide a frame among the charts of a sheet, by name. `row_heights` are relative, and equal by default."""
    x_edges = _divide(frame.left, frame.width, sheet.widths or [1] * len(sheet.grid[0]))
    y_edges = _divide(frame.top, frame.height, row_heights or [1] * len(sheet.grid))
    cells = {}
    for name in sheet.charts:
        row, column, row_span, column_span = sheet.cell(name)
        left = x_edges[column]
        top = y_edges[row]
        cells[name] = Box(left, top, x_edges[column + column_span] - left, y_edges[row + row_span] - top)
    return cells


def layout_page(
    title: str, paragraphs: Sequence[str], sheets: Sequence[Sheet], width: float, height: float | None, metrics: Metrics
) -> PageLayout:
    """Stack sheets under a heading. Without a `height`, the page is as tall as suits its charts."""
    heading, is_cut = _layout_heading(title, paragraphs, width, MAX_HEADING_SHARE * (height or np.inf), metrics)
    top = metrics.padding + sum(metrics.line_heights[line.font] for line in heading) if heading else 0
    measured = [_measure_rows(sheet, width, metrics) for sheet in sheets]
    natural_height = sum(sum(row_heights) for row_heights, _ in measured)
    page = Box(0, 0, width, height or top + natural_height)
    stretch = (page.height - top) / natural_height

    charts = []
    for sheet, (row_heights, top_margins) in zip(sheets, measured, strict=True):
        frame = Box(0, top, width, stretch * sum(row_heights))
        for name, cell in grid_cells(sheet, frame, row_heights).items():
            charts.append(layout_chart(sheet.charts[name], cell, metrics, top_margins[name]))
        top = frame.bottom
    return PageLayout(page, heading, is_cut, tuple(charts))


def largest_box(room: Box, aspect: float) -> Box:
    """Centre in `room` the largest box whose height over its width is `aspect`."""
    width = min(room.width, room.height / aspect)
    height = width * aspect
    return Box(room.centre_x - width / 2, room.centre_y - height / 2, width, height)


def to_position(axis: Axis, values: object, start: float, end: float) -> Array:
    """Find where values lie on an axis whose low end is drawn at `start`, and whose high end is at `end`."""
    low, high = axis.transform([axis.low, axis.high])
    return start + (end - start) * (axis.transform(values) - low) / (high - low)


# Text


def _elide(text: str, max_width: float, font: Font, metrics: Metrics, *, keep_end: bool = False) -> str:
    """Put a text on one line, and cut it to a width: at its end, or with `keep_end` in its middle."""
    text = " ".join(text.split())
    if metrics.text_width(text, font) <= max_width:
        return text

    def cut_to(length: int) -> str:
        tail_length = length // 2 if keep_end else 0
        return text[: length - tail_length].rstrip() + ELLIPSIS + text[len(text) - tail_length :]

    n_fitting = bisect_right(range(len(text)), max_width, key=lambda length: metrics.text_width(cut_to(length), font))
    return cut_to(max(n_fitting - 1, 0))


def _wrap(text: str, max_width: float, font: Font, metrics: Metrics) -> list[str]:
    """Break a text into lines. Only a word that is longer than a line is cut."""
    lines: list[str] = []
    for word in text.split():
        if lines and metrics.text_width(f"{lines[-1]} {word}", font) <= max_width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [_elide(line, max_width, font, metrics) for line in lines]


def _place_text(text: str, left: float, centre_y: float, font: Font, metrics: Metrics, ink: str = "text") -> TextBox:
    height = GLYPH_HEIGHT * metrics.line_heights[font]
    return TextBox(text, Box(left, centre_y - height / 2, metrics.text_width(text, font), height), font, ink)


def _centre_within(centre: float, length: float, low: float, high: float) -> float:
    """Find the start of a length that is as near to being centred on `centre` as `low` and `high` allow."""
    return max(low, min(centre - length / 2, high - length))


# The header: title, legend and subject


class _LegendSlot(NamedTuple):
    text: str
    pen: Pen
    row: int  # the title's is 0
    left: float  # from the header's left edge
    right: float


class _Header(NamedTuple):
    """What stands above a plot area, broken into lines but not yet placed."""

    subject_lines: list[str]  # above the title
    title: str
    title_width: float
    legend: tuple[_LegendSlot, ...]
    width: float
    height: float


def _measure_header(chart: Chart, frame_width: float, left_margin: float, metrics: Metrics) -> _Header:
    title = _elide(chart.title, frame_width - metrics.padding - metrics.gap, Font.TITLE, metrics)
    title_width = metrics.text_width(title, Font.TITLE)
    max_width = frame_width - left_margin - metrics.gap
    legend = _arrange_legend(chart, title_width, max_width, metrics)
    # In exports the subject is written in full, since models' names often differ only at their ends.
    subject_lines = [] if metrics.is_screen else _wrap(chart.subject, max_width, Font.SMALL, metrics)

    has_title_row = bool(title or (chart.subject and metrics.is_screen))
    n_rows = legend[-1].row + 1 if legend else int(has_title_row)
    height = n_rows * metrics.line_heights[Font.TITLE] + len(subject_lines) * metrics.line_heights[Font.SMALL]
    if height:
        height += metrics.gap / 2
    subject_widths = [metrics.text_width(line, Font.SMALL) for line in subject_lines]
    width = max([title_width, *subject_widths, *(slot.right for slot in legend)])
    return _Header(subject_lines, title, title_width, legend, width, height)


def _arrange_legend(chart: Chart, title_width: float, max_width: float, metrics: Metrics) -> tuple[_LegendSlot, ...]:
    """Put the legend beside the title if that saves a row, and otherwise below it."""
    if not (title_width and chart.legend):
        return _flow_legend(chart.legend, 0, 0, max_width, metrics)
    below = _flow_legend(chart.legend, 1, 0, max_width, metrics)
    beside = _flow_legend(chart.legend, 0, title_width + 4 * metrics.gap, max_width, metrics)
    legend = below if chart.stacked_legend or below[-1].row <= beside[-1].row else beside
    if metrics.is_screen and chart.is_map and legend[-1].row > 0:
        return ()  # a second row would make this map smaller than the others
    return legend


def _flow_legend(
    entries: Sequence[tuple[str, Pen]], row: int, left: float, max_width: float, metrics: Metrics
) -> tuple[_LegendSlot, ...]:
    """Set the entries one after another, like words, from a position in a row."""
    sample_width = metrics.sample_length + metrics.gap
    slots = []
    for name, pen in entries:
        text = _elide(name, max_width - sample_width, Font.SMALL, metrics)
        width = sample_width + metrics.text_width(text, Font.SMALL)
        if left > 0 and left + width > max_width:
            row += 1
            left = 0
        slots.append(_LegendSlot(text, pen, row, left, left + width))
        left += width + 3 * metrics.gap
    return tuple(slots)


def _place_header(header: _Header, box: Box, metrics: Metrics) -> tuple[tuple[TextBox, ...], tuple[LegendEntry, ...]]:
    """Place the subject's lines and the title, and the legend."""
    line_height = metrics.line_heights[Font.SMALL]
    row_height = metrics.line_heights[Font.TITLE]
    titles = [
        _place_text(line, box.left, box.top + (index + 0.5) * line_height, Font.SMALL, metrics, "muted")
        for index, line in enumerate(header.subject_lines)
    ]
    first_row_y = box.top + len(titles) * line_height + row_height / 2
    if header.title:
        titles.append(_place_text(header.title, box.left, first_row_y, Font.TITLE, metrics))
    legend = []
    for slot in header.legend:
        left = box.left + slot.left
        label_left = left + metrics.sample_length + metrics.gap
        label = _place_text(slot.text, label_left, first_row_y + slot.row * row_height, Font.SMALL, metrics)
        legend.append(LegendEntry(slot.pen, Box(left, label.box.top, metrics.sample_length, label.box.height), label))
    return tuple(titles), tuple(legend)


def _place_subject_beside(
    subject: str, others: Sequence[TextBox], header: Box, area: Box, frame: Box, metrics: Metrics
) -> tuple[TextBox, ...]:
    """Put the subject at the right of the header's first row, if the other texts leave room for enough of it."""
    if not subject:
        return ()
    row_height = metrics.line_heights[Font.TITLE]
    first_row_ends = [text.box.right for text in others if text.box.top < header.top + row_height]
    start = max(first_row_ends, default=header.left) + 3 * metrics.gap
    room = frame.right - start
    if room < min(metrics.text_width(subject, Font.SMALL), MIN_SUBJECT_WIDTH * metrics.line_heights[Font.SMALL]):
        return ()
    text = _elide(subject, room, Font.SMALL, metrics, keep_end=True)
    left = max(start, area.right - metrics.text_width(text, Font.SMALL))
    return (_place_text(text, left, header.top + row_height / 2, Font.SMALL, metrics, "muted"),)


# The margins, and the plot area that they leave


class _Margins(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    header: _Header  # which takes the top margin


def _measure_margins(chart: Chart, frame_width: float, metrics: Metrics) -> _Margins:
    line_height = metrics.line_heights[Font.SMALL]
    if not chart.hides_axes:
        tick_width = min(_widest_tick_label(chart.y, metrics), MAX_Y_TICK_WIDTH * frame_width)
        if metrics.is_screen:  # room for the usual labels, so that a plot keeps still when its scale changes
            tick_width = max(tick_width, metrics.text_width("−0" if chart.equal_aspect else "0.00", Font.SMALL))
        left = metrics.padding + tick_width + 2 * metrics.gap
        right = 3 * metrics.gap
        bottom = metrics.padding + metrics.tick_length + line_height
        if _has_axis_labels(chart, metrics):
            left += metrics.line_heights[Font.AXIS_LABEL] if chart.y.label else 0
            bottom += metrics.line_heights[Font.AXIS_LABEL] if chart.x.label else 0
    elif chart.is_map and metrics.is_screen:
        left = right = bottom = 2 * metrics.gap
    else:
        left = right = bottom = metrics.padding

    overhang = GLYPH_HEIGHT * line_height / 2  # of a tick's label, beyond the end of a vertical scale
    if chart.colour_bar:
        tick_width = max(_widest_tick_label(chart.colour_bar.axis, metrics), metrics.text_width("0.000", Font.SMALL))
        right = 2 * TICK_OFFSET * metrics.gap + metrics.bar_width + tick_width + metrics.padding
        bottom = max(bottom, overhang)
    header = _measure_header(chart, frame_width, left, metrics)
    return _Margins(left, max(metrics.padding + header.height, overhang), right, bottom, header)


def _has_axis_labels(chart: Chart, metrics: Metrics) -> bool:
    return not (chart.is_map and metrics.is_screen)


@lru_cache(maxsize=256)
def _widest_tick_label(axis: Axis, metrics: Metrics) -> float:
    """Measure the widest label that a vertical scale can have, however long it turns out to be."""
    texts = {text for count in range(MIN_TICKS, MAX_Y_TICKS + 1) for _, text in axis.ticks(count)}
    return max((metrics.text_width(text, Font.SMALL) for text in texts), default=0)


def _fit_plot_area(chart: Chart, frame: Box, margins: _Margins, metrics: Metrics) -> Box:
    width = max(frame.width - margins.left - margins.right, MIN_PLOT_SIDE)
    height = max(frame.height - margins.top - margins.bottom, MIN_PLOT_SIDE)
    area = Box(frame.left + margins.left, frame.top + margins.top, width, height)
    if chart.equal_aspect:
        area = largest_box(area, chart.aspect)
    elif chart.is_wide and height > WIDE_ASPECT * width:
        area = largest_box(area, WIDE_ASPECT)
    return Box(*map(round, area)) if metrics.is_screen else area


# Axes and the colour bar. They seldom change while a slider moves, so they are cached.


@lru_cache(maxsize=256)
def _layout_x_axis(axis: Axis, area: Box, left: float, right: float, metrics: Metrics, has_label: bool) -> AxisLayout:
    """Place the ticks and the label below a plot area, with all their text between `left` and `right`."""
    line_height = metrics.line_heights[Font.SMALL]
    ticks_top = area.bottom + metrics.tick_length

    def place(text: str, centre_x: float, centre_y: float, font: Font, ink: str) -> TextBox:
        start = _centre_within(centre_x, metrics.text_width(text, font), left, right)
        return _place_text(text, start, centre_y, font, metrics, ink)

    def place_ticks(names: Sequence[str], max_width: float) -> list[Tick]:
        ticks = []
        for (value, _), name, x in zip(marks, names, positions, strict=True):
            text = _elide(name, max_width, Font.SMALL, metrics)
            ticks.append(Tick(value, x, place(text, x, ticks_top + line_height / 2, Font.SMALL, "muted")))
        return ticks

    marks = axis.spaced_ticks(area.width, lambda text: metrics.text_width(text, Font.SMALL), line_height)
    positions = _tick_positions(axis, marks, area.left, area.right, metrics)
    names = [name for _, name in marks]
    ticks = place_ticks(names, right - left)
    if axis.fixed_ticks:  # the longest names are cut until all have room; numbers are never cut
        max_width = max(tick.label.box.width for tick in ticks)
        while _is_crowded(ticks, metrics) and max_width > 2 * line_height:
            max_width -= line_height / 2
            ticks = place_ticks(names, max_width)
        initials = [name[:1] for name in names]
        if _is_crowded(ticks, metrics) and all(map(str.isalpha, initials)) and len(set(initials)) == len(names):
            ticks = place_ticks(initials, max_width)

    label = None
    if has_label and axis.label:
        text = _elide(axis.label, right - left, Font.AXIS_LABEL, metrics)
        centre_y = ticks_top + line_height + metrics.line_heights[Font.AXIS_LABEL] / 2
        label = place(text, area.centre_x, centre_y, Font.AXIS_LABEL, "text")
    return AxisLayout(_thin_out(ticks, metrics), label)


@lru_cache(maxsize=256)
def _layout_y_axis(
    axis: Axis, area: Box, frame: Box, metrics: Metrics, has_label: bool, *, is_under_header: bool
) -> AxisLayout:
    """Place the ticks and the label left of a plot area. A long label may reach above it, unless the header is there."""
    marks = axis.ticks(_tick_count(area.height, Y_TICK_SPACING, MAX_Y_TICKS, metrics))
    ticks = []
    for (value, name), y in zip(marks, _tick_positions(axis, marks, area.bottom, area.top, metrics), strict=True):
        text = _elide(name, MAX_Y_TICK_WIDTH * frame.width, Font.SMALL, metrics)
        left = area.left - TICK_OFFSET * metrics.gap - metrics.text_width(text, Font.SMALL)
        ticks.append(Tick(value, y, _place_text(text, left, y, Font.SMALL, metrics, "muted")))

    label = None
    if has_label and axis.label:
        top = area.top if is_under_header else frame.top
        text = _elide(axis.label, frame.bottom - top, Font.AXIS_LABEL, metrics)
        length = metrics.text_width(text, Font.AXIS_LABEL)
        line_height = metrics.line_heights[Font.AXIS_LABEL]
        thickness = GLYPH_HEIGHT * line_height
        ticks_left = min((tick.label.box.left for tick in ticks), default=area.left)
        centre_x = ticks_left - metrics.gap / 2 - line_height / 2
        box = Box(centre_x - thickness / 2, _centre_within(area.centre_y, length, top, frame.bottom), thickness, length)
        label = TextBox(text, box, Font.AXIS_LABEL, is_vertical=True)
    return AxisLayout(_thin_out(ticks, metrics), label)


@lru_cache(maxsize=256)
def _layout_bar(scale: Scale, area: Box, metrics: Metrics) -> BarLayout:
    box = Box(area.right + TICK_OFFSET * metrics.gap, area.top, metrics.bar_width, area.height)
    marks = scale.axis.ticks(_tick_count(box.height, BAR_TICK_SPACING, MAX_BAR_TICKS, metrics))
    ticks = [
        Tick(value, y, _place_text(text, box.right + TICK_OFFSET * metrics.gap, y, Font.SMALL, metrics, "muted"))
        for (value, text), y in zip(
            marks, _tick_positions(scale.axis, marks, box.bottom, box.top, metrics), strict=True
        )
    ]
    return BarLayout(box, scale.palette, _thin_out(ticks, metrics))


def _tick_count(length: float, lines_per_tick: float, max_count: int, metrics: Metrics) -> int:
    count = int(length / (lines_per_tick * metrics.line_heights[Font.SMALL]))
    return max(MIN_TICKS, min(count, max_count))


def _tick_positions(
    axis: Axis, marks: Sequence[tuple[float, str]], start: float, end: float, metrics: Metrics
) -> list[float]:
    positions = to_position(axis, [value for value, _ in marks], start, end)
    return (positions.round() if metrics.is_screen else positions).tolist()


def _is_crowded(ticks: Sequence[Tick], metrics: Metrics) -> bool:
    """Tell whether the labels of any two neighbouring ticks touch, or nearly."""
    for first, second in pairwise(tick.label.box for tick in ticks):
        x_distance = max(first.left, second.left) - min(first.right, second.right)
        y_distance = max(first.top, second.top) - min(first.bottom, second.bottom)
        if max(x_distance, y_distance) < metrics.gap / 2:
            return True
    return False


def _thin_out(ticks: Sequence[Tick], metrics: Metrics) -> tuple[Tick, ...]:
    """Keep every tick, or every second, or every third: as many as have room for their labels."""
    stride = 1
    while _is_crowded(ticks[::stride], metrics):
        stride += 1
    return tuple(ticks[::stride])


# Sheets and pages


def _divide(start: float, length: float, shares: Sequence[float]) -> list[float]:
    """List the edges of the parts of a length that are in proportion to `shares`."""
    return [start + length * subtotal / sum(shares) for subtotal in accumulate(shares, initial=0)]


def _measure_rows(sheet: Sheet, width: float, metrics: Metrics) -> tuple[list[float], dict[str, float]]:
    """Find the height that suits each row of a sheet, and for each chart the top margin that lines it up with its row."""
    row_heights = [0.0] * len(sheet.grid)
    rows_of: dict[str, range] = {}
    top_margins: dict[range, float] = defaultdict(float)
    for name, cell in grid_cells(sheet, Box(0, 0, width, 0)).items():
        chart = sheet.charts[name]
        margins = _measure_margins(chart, cell.width, metrics)
        plot_width = cell.width - margins.left - margins.right
        if chart.equal_aspect:
            plot_height = min(chart.aspect * plot_width, MAX_NATURAL_HEIGHT)
        else:
            plot_height = max(NATURAL_ASPECT * plot_width, MIN_NATURAL_HEIGHT)
        first_row, _, row_span, _ = sheet.cell(name)
        rows = rows_of[name] = range(first_row, first_row + row_span)
        top_margins[rows] = max(top_margins[rows], margins.top)
        for row in rows:
            row_heights[row] = max(row_heights[row], (margins.top + plot_height + margins.bottom) / row_span)
    return row_heights, {name: top_margins[rows] for name, rows in rows_of.items()}


def _layout_heading(
    title: str, paragraphs: Sequence[str], page_width: float, max_height: float, metrics: Metrics
) -> tuple[tuple[TextBox, ...], bool]:
    """Place the lines of a page's title and paragraphs, and tell whether some were left out for want of room."""
    margin = 2 * metrics.padding
    max_width = page_width - 2 * margin
    lines = [(line, Font.HEADING) for line in _wrap(title, max_width, Font.HEADING, metrics)]
    for paragraph in paragraphs:
        lines += [(line, Font.PARAGRAPH) for line in _wrap(paragraph, max_width, Font.PARAGRAPH, metrics)]
    bottoms = list(accumulate(metrics.line_heights[font] for _, font in lines))
    n_fitting = bisect_left(bottoms, max_height)
    is_cut = 0 < n_fitting < len(lines)
    del lines[n_fitting:]
    if is_cut:
        text, font = lines[-1]
        lines[-1] = (_elide(text + ELLIPSIS, max_width, font, metrics), font)
    heading = tuple(
        _place_text(text, margin, metrics.padding + bottom - metrics.line_heights[font] / 2, font, metrics)
        for (text, font), bottom in zip(lines, bottoms, strict=False)
    )
    return heading, is_cut
