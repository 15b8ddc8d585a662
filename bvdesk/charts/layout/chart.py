"""The parts around the data of one chart, placed in its frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import WIDE_ASPECT, Chart, Legend, Line, Pen
from bvdesk.charts.layout.boxes import Box, largest_box, to_position
from bvdesk.charts.layout.text import GLYPH_HEIGHT, Font, Metrics, TextBox, elide, place_text, wrap
from bvdesk.charts.raster import Scale

MIN_PLOT_SIDE = 6
MIN_TICKS = 3  # that a vertical scale asks for
MAX_Y_TICKS = 7
MAX_BAR_TICKS = 6
Y_TICK_SPACING = 1.45  # lines of text for each tick
BAR_TICK_SPACING = 1.3
TICK_OFFSET = 1.5  # gaps between a vertical scale and its ticks' labels, and before the colour bar
MAX_Y_TICK_WIDTH = 0.4  # of the frame's width
MIN_SUBJECT_WIDTH = 7  # line heights; a subject that would be cut shorter is left out


class Part(Flag):
    """The parts that a chart can leave out, because a neighbour shows them."""

    NONE = 0
    X_AXIS = auto()  # the texts of its ticks, and its label
    Y_AXIS = auto()
    LEGEND = auto()  # the entries of `legend_entries`; curves keep their labels
    COLOUR_BAR = auto()
    SUBJECT = auto()


class Margins(NamedTuple):
    """The room around a plot area."""

    left: float = 0
    top: float = 0
    right: float = 0
    bottom: float = 0

    def at_least(self, other: "Margins") -> "Margins":
        return Margins(*map(max, self, other))


NO_MARGINS = Margins()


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
    curve_labels: tuple[TextBox, ...] = ()

    @property
    def annotations(self) -> tuple[TextBox, ...]:
        """The texts that a renderer paints last: all but the `label` of each tick, axis and entry of the legend."""
        return (*self.titles, *self.curve_labels)

    @property
    def texts(self) -> tuple[TextBox, ...]:
        """Every text of the chart."""
        ticks = (*self.x_axis.ticks, *self.y_axis.ticks, *(self.bar.ticks if self.bar else ()))
        labels = (self.x_axis.label, self.y_axis.label, *(each.label for each in (*ticks, *self.legend)))
        return tuple(text for text in (*self.annotations, *labels) if text and text.text)

    @property
    def has_border(self) -> bool:
        return self.chart.is_map or not self.chart.hides_axes

    @property
    def has_grid_lines(self) -> bool:
        return not (self.chart.hides_axes or self.chart.equal_aspect or self.chart.raster)


def legend_entries(chart: Chart) -> Legend:
    """List the entries of a chart's legend that are not written beside their curves."""
    names = {layer.name for layer in chart.layers if isinstance(layer, Line)} if chart.labels_curves else set()
    return tuple((name, pen) for name, pen in chart.legend if name not in names)


def legend_height(entries: Legend, width: float, metrics: Metrics) -> float:
    """Measure a legend that stands by itself."""
    slots = _flow_legend(entries, 0, 0, width, metrics)
    return (slots[-1].row + 1) * metrics.line_heights[Font.TITLE] if slots else 0


def place_legend(entries: Legend, box: Box, metrics: Metrics) -> tuple[LegendEntry, ...]:
    """Place a legend that stands by itself, from the top left of a box."""
    header = _Header([], "", 0, _flow_legend(entries, 0, 0, box.width, metrics), box.width, box.height)
    return _place_header(header, box, metrics)[1]


def _without(chart: Chart, omit: Part) -> Chart:
    def unlabelled(axis: Axis) -> Axis:
        return replace(axis, label="")

    return replace(
        chart,
        x=unlabelled(chart.x) if Part.X_AXIS in omit else chart.x,
        y=unlabelled(chart.y) if Part.Y_AXIS in omit else chart.y,
        legend=() if Part.LEGEND in omit else chart.legend,
        colour_bar=None if Part.COLOUR_BAR in omit else chart.colour_bar,
        subject="" if Part.SUBJECT in omit else chart.subject,
    )


def _without_texts(axis: AxisLayout) -> AxisLayout:
    return AxisLayout(tuple(tick._replace(label=tick.label._replace(text="")) for tick in axis.ticks))


def layout_chart(
    chart: Chart,
    frame: Box,
    metrics: Metrics,
    min_top_margin: float = 0,
    *,
    min_margins: Margins = NO_MARGINS,
    plot_area: Box | None = None,
    omit: Part = Part.NONE,
) -> ChartLayout:
    """Place the parts of a chart in a frame. Neighbours line up if they are given the same `min_top_margin`."""
    chart = _without(chart, omit)
    margins = measure_margins(chart, frame.width, metrics, omit=omit)
    header = _measure_header(chart, frame.width, margins.left, metrics)
    margins = margins.at_least(min_margins)
    area = plot_area or _fit_plot_area(chart, frame, margins._replace(top=max(margins.top, min_top_margin)), metrics)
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
        x_axis = _without_texts(x_axis) if Part.X_AXIS in omit else x_axis
        y_axis = _without_texts(y_axis) if Part.Y_AXIS in omit else y_axis
    bar = _layout_bar(chart.colour_bar, area, metrics) if chart.colour_bar else None
    overflows = area.bottom + margins.bottom > frame.bottom + metrics.gap / 2
    return ChartLayout(chart, frame, area, x_axis, y_axis, bar, legend, titles, overflows)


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
    title = elide(chart.title, frame_width - metrics.padding - metrics.gap, Font.TITLE, metrics)
    title_width = metrics.text_width(title, Font.TITLE)
    max_width = frame_width - left_margin - metrics.gap
    legend = _arrange_legend(chart, title_width, max_width, metrics)
    # In exports the subject is written in full, since models' names often differ only at their ends.
    subject_lines = [] if metrics.is_screen else wrap(chart.subject, max_width, Font.SMALL, metrics)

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
        text = elide(name, max_width - sample_width, Font.SMALL, metrics)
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
        place_text(line, box.left, box.top + (index + 0.5) * line_height, Font.SMALL, metrics, "muted")
        for index, line in enumerate(header.subject_lines)
    ]
    first_row_y = box.top + len(titles) * line_height + row_height / 2
    if header.title:
        titles.append(place_text(header.title, box.left, first_row_y, Font.TITLE, metrics))
    legend = []
    for slot in header.legend:
        left = box.left + slot.left
        label_left = left + metrics.sample_length + metrics.gap
        label = place_text(slot.text, label_left, first_row_y + slot.row * row_height, Font.SMALL, metrics)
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
    text = elide(subject, room, Font.SMALL, metrics, keep_end=True)
    left = max(start, area.right - metrics.text_width(text, Font.SMALL))
    return (place_text(text, left, header.top + row_height / 2, Font.SMALL, metrics, "muted"),)


# The margins, and the plot area that they leave


def measure_margins(
    chart: Chart, frame_width: float, metrics: Metrics, *, omit: Part = Part.NONE, frame_height: float = math.inf
) -> Margins:
    chart = _without(chart, omit)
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
        left = 3 * metrics.gap if Part.Y_AXIS in omit else left
        bottom = 2 * metrics.gap if Part.X_AXIS in omit else bottom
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
    return Margins(left, max(metrics.padding + header.height, overhang), right, bottom)


def min_frame_width(chart: Chart, metrics: Metrics) -> float:
    """Measure the narrowest frame in which none of a chart's texts has to be cut."""
    margins = measure_margins(chart, 1e4, metrics)
    return margins.left + margins.right + metrics.text_width(chart.x.label, Font.AXIS_LABEL)


def _has_axis_labels(chart: Chart, metrics: Metrics) -> bool:
    return not (chart.is_map and metrics.is_screen)


@lru_cache(maxsize=256)
def _widest_tick_label(axis: Axis, metrics: Metrics) -> float:
    """Measure the widest label that a vertical scale can have, however long it turns out to be."""
    texts = {text for count in range(MIN_TICKS, MAX_Y_TICKS + 1) for _, text in axis.ticks(count)}
    return max((metrics.text_width(text, Font.SMALL) for text in texts), default=0)


def _fit_plot_area(chart: Chart, frame: Box, margins: Margins, metrics: Metrics) -> Box:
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
        return place_text(text, start, centre_y, font, metrics, ink)

    def place_ticks(names: Sequence[str], max_width: float) -> list[Tick]:
        ticks = []
        for (value, _), name, x in zip(marks, names, positions, strict=True):
            text = elide(name, max_width, Font.SMALL, metrics)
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
        text = elide(axis.label, right - left, Font.AXIS_LABEL, metrics)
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
        text = elide(name, MAX_Y_TICK_WIDTH * frame.width, Font.SMALL, metrics)
        left = area.left - TICK_OFFSET * metrics.gap - metrics.text_width(text, Font.SMALL)
        ticks.append(Tick(value, y, place_text(text, left, y, Font.SMALL, metrics, "muted")))

    label = None
    if has_label and axis.label:
        top = area.top if is_under_header else frame.top
        text = elide(axis.label, frame.bottom - top, Font.AXIS_LABEL, metrics)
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
        Tick(value, y, place_text(text, box.right + TICK_OFFSET * metrics.gap, y, Font.SMALL, metrics, "muted"))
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
