"""Legends: samples of pens with their names, set like words on at most two lines."""

from collections.abc import Sequence
from typing import NamedTuple

from bvdesk.charts.chart import Chart, Legend, Line, Naming, Pen
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.marks import sample_pen
from bvdesk.charts.layout.parts import LegendEntry
from bvdesk.charts.layout.text import Font, Metrics, place_text, wrap_names

MAX_LEGEND_ROWS = 2
WORD_SPACE = 0.25  # line heights between a sample and its name, if that is more than a gap
ENTRY_SPACING = 3  # such spaces
MARKER_SAMPLE = 0.5  # of the length of a line's sample: the room of a marker without a line
MIN_NAME_WIDTH = 3  # line heights; rather than cut names shorter, a legend leaves out its last entries


class Slot(NamedTuple):
    """An entry's place in a legend, from the legend's left edge."""

    text: str
    pen: Pen
    row: int
    left: float
    right: float


def labelled_lines(chart: Chart) -> list[Line]:
    """List the lines whose entries in the legend are written beside them instead."""
    if chart.naming is Naming.LEGEND:
        return []
    names = {name for name, _ in chart.legend if name.strip()}
    return [layer for layer in chart.layers if isinstance(layer, Line) and layer.label in names]


def legend_entries(chart: Chart) -> Legend:
    """List the entries of a chart's legend that are not written beside their curves."""
    labelled = {line.label for line in labelled_lines(chart)}
    return tuple((name, pen) for name, pen in chart.legend if name not in labelled)


def legend_height(entries: Legend, width: float, metrics: Metrics) -> float:
    slots = arrange_legend(entries, width, metrics)
    return (slots[-1].row + 1) * metrics.line_heights[Font.TITLE] if slots else 0


def min_legend_width(entries: Legend, metrics: Metrics) -> float:
    """Measure the narrowest legend that holds all its entries whole."""
    widths = [_entry_width(name, pen, metrics) + ENTRY_SPACING * name_space(metrics) for name, pen in entries]
    return min(max(sum(widths[:split]), sum(widths[split:])) for split in range(len(widths) + 1))


def place_legend(entries: Legend, box: Box, metrics: Metrics) -> tuple[LegendEntry, ...]:
    """Place a legend from the top left of a box."""
    return place_slots(arrange_legend(entries, box.width, metrics), box.left, box.top, metrics)


def arrange_legend(entries: Legend, width: float, metrics: Metrics) -> tuple[Slot, ...]:
    """Break a legend into rows. Where two are too few, the longest names are cut, and then the last are left out."""
    line_height = metrics.line_heights[Font.SMALL]
    max_name_width = width - metrics.sample_length - name_space(metrics)
    slots = _flow(entries, width, max_name_width, metrics)
    while slots and slots[-1].row >= MAX_LEGEND_ROWS and max_name_width > MIN_NAME_WIDTH * line_height:
        max_name_width -= line_height
        slots = _flow(entries, width, max_name_width, metrics)
    return tuple(slot for slot in slots if slot.row < MAX_LEGEND_ROWS)


def place_slots(slots: Sequence[Slot], left: float, top: float, metrics: Metrics) -> tuple[LegendEntry, ...]:
    row_height = metrics.line_heights[Font.TITLE]
    return tuple(
        place_entry(slot.text, slot.pen, left + slot.left, top + (slot.row + 0.5) * row_height, metrics)
        for slot in slots
    )


def place_entry(text: str, pen: Pen, left: float, centre_y: float, metrics: Metrics, ink: str = "text") -> LegendEntry:
    length = _sample_length(pen, metrics)
    label = place_text(text, left + length + name_space(metrics), centre_y, Font.SMALL, metrics, ink)
    return LegendEntry(sample_pen(pen, metrics), Box(left, label.box.top, length, label.box.height), label)


def name_space(metrics: Metrics) -> float:
    return max(metrics.gap, WORD_SPACE * metrics.line_heights[Font.SMALL])


def _flow(entries: Legend, width: float, max_name_width: float, metrics: Metrics) -> list[Slot]:
    slots = []
    row = 0
    left = 0.0
    names = wrap_names([name for name, _ in entries], max_name_width, metrics, max_lines=1)
    for lines, (_, pen) in zip(names, entries, strict=True):
        text = "".join(lines)
        entry_width = _entry_width(text, pen, metrics)
        if left > 0 and left + entry_width > width:
            row += 1
            left = 0
        slots.append(Slot(text, pen, row, left, left + entry_width))
        left += entry_width + ENTRY_SPACING * name_space(metrics)
    return slots


def _entry_width(text: str, pen: Pen, metrics: Metrics) -> float:
    return _sample_length(pen, metrics) + name_space(metrics) + metrics.text_width(text, Font.SMALL)


def _sample_length(pen: Pen, metrics: Metrics) -> float:
    return metrics.sample_length if pen.width else MARKER_SAMPLE * metrics.sample_length
