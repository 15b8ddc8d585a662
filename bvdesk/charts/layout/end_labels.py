"""The names of many curves, in a column right of the plot area, each as near to its curve's end as the others allow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bvdesk.charts.chart import Chart, Line, Naming
from bvdesk.charts.layout.boxes import Box, to_position
from bvdesk.charts.layout.legend import labelled_lines, name_space, place_entry
from bvdesk.charts.layout.parts import LegendEntry
from bvdesk.charts.layout.text import Font, Metrics, TextBox, min_wrap_width, place_text, widest, wrap_names

USUAL_SHARE = 0.2  # of the frame's width, at which names are wrapped if the column is high enough
MAX_SHARE = 0.42
SHARE_STEP = 0.02
MAX_LINES = 3  # of a name
PITCH = 0.92  # line heights between the lines of a name
SPACING = 0.2  # line heights between two names


class EndLabels(NamedTuple):
    """The first line of each name, with a sample of its curve, and the names' further lines."""

    entries: tuple[LegendEntry, ...] = ()
    further_lines: tuple[TextBox, ...] = ()
    is_complete: bool = True


def lines_named_at_ends(chart: Chart) -> list[Line]:
    """List the curves that are named in the column. Lone marks, such as rings, are labelled where they are."""
    if chart.naming is not Naming.AT_ENDS:
        return []
    return list({line.label: line for line in labelled_lines(chart) if line.pen.width}.values())


def column_width(chart: Chart, frame_width: float, height: float, metrics: Metrics) -> float:
    names = tuple(line.label for line in lines_named_at_ends(chart))
    return _column_width(names, frame_width, height, metrics) if names else 0


@lru_cache(maxsize=256)
def _column_width(names: tuple[str, ...], frame_width: float, height: float, metrics: Metrics) -> float:
    """Measure the narrowest column that holds the names whole, or else one that holds as much of them as it can."""
    for share in np.arange(USUAL_SHARE, MAX_SHARE + SHARE_STEP / 2, SHARE_STEP).tolist():
        blocks = _wrap_to_height(names, share * frame_width, height, metrics)
        if all(" ".join(lines).split() == name.split() for lines, name in zip(blocks, names, strict=True)):
            break
    text_width = widest((line for lines in blocks for line in lines), Font.SMALL, metrics)
    return _indent(metrics) + text_width + metrics.gap + metrics.padding


def min_width_for_column(chart: Chart, metrics: Metrics) -> float:
    """Measure the narrowest frame in which the column, with names of two lines, leaves the plot enough room."""
    widths = [min_wrap_width(line.label, Font.SMALL, metrics, 2) for line in lines_named_at_ends(chart)]
    return (_indent(metrics) + max(widths)) / MAX_SHARE if widths else 0


def place_end_labels(chart: Chart, area: Box, room: Box, metrics: Metrics) -> EndLabels:
    """Place the names in `room`. If it is too low they are cut to fewer lines, and then the last are left out."""
    lines = lines_named_at_ends(chart)
    if not lines:
        return EndLabels()
    max_width = room.width - _indent(metrics)
    blocks = _wrap_to_height([line.label for line in lines], max_width, room.height, metrics)
    heights = np.array(_heights(blocks, metrics))
    n_fitting = int((heights.cumsum() <= room.height).sum())
    ends = np.array([_end_height(line, chart, area) for line in lines[:n_fitting]])
    order = ends.argsort(kind="stable")
    pitch = PITCH * metrics.line_heights[Font.SMALL]
    entries = []
    further_lines = []
    for index, top in zip(order, _spread(ends[order] - pitch / 2, heights[order], room), strict=True):
        pen = replace(lines[index].pen, opacity=1)
        first, *rest = blocks[index]
        entry = place_entry(first, pen, room.left + metrics.gap, top + pitch / 2, metrics, pen.ink)
        entries.append(entry)
        for row, text in enumerate(rest, 1):
            centre_y = top + (row + 0.5) * pitch
            further_lines.append(place_text(text, entry.label.box.left, centre_y, Font.SMALL, metrics, pen.ink))
    return EndLabels(tuple(entries), tuple(further_lines), is_complete=n_fitting == len(lines))


def _wrap_to_height(names: Sequence[str], max_width: float, height: float, metrics: Metrics) -> list[list[str]]:
    """Wrap names on as many lines each as the height holds."""
    for max_lines in range(MAX_LINES, 0, -1):
        blocks = wrap_names(names, max_width, metrics, max_lines)
        if sum(_heights(blocks, metrics)) <= height:
            break
    return blocks


def _indent(metrics: Metrics) -> float:
    return metrics.gap + metrics.sample_length + name_space(metrics)


def _heights(blocks: Sequence[Sequence[str]], metrics: Metrics) -> list[float]:
    return [(PITCH * len(lines) + SPACING) * metrics.line_heights[Font.SMALL] for lines in blocks]


def _end_height(line: Line, chart: Chart, area: Box) -> float:
    heights = to_position(chart.y, line.y, area.bottom, area.top)
    heights = heights[np.isfinite(heights)]
    return float(np.clip(heights[-1], area.top, area.bottom)) if len(heights) else area.bottom


def _spread(wanted: np.ndarray, heights: np.ndarray, room: Box) -> list[float]:
    """Find the tops of a stack of blocks that are nearest to the wanted ones, by least squares.

    Less the heights of the blocks above them, the tops must not decrease: that is an isotonic regression.
    """
    offsets = heights.cumsum() - heights
    pools: list[list[float]] = []
    for value in (wanted - offsets).tolist():
        pools.append([value])
        while len(pools) > 1 and sum(pools[-2]) / len(pools[-2]) > sum(pools[-1]) / len(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    levels = np.array([sum(pool) / len(pool) for pool in pools for _ in pool])
    return (levels.clip(room.top, room.bottom - heights.sum()) + offsets).tolist()
