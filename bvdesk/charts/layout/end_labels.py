"""The names of many curves, in a column right of the plot area, each as near to its curve's end as the others allow."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from bvdesk.charts.chart import Chart, Line, Naming
from bvdesk.charts.layout.boxes import Box, to_position
from bvdesk.charts.layout.legend import labelled_lines, place_entry
from bvdesk.charts.layout.parts import LegendEntry
from bvdesk.charts.layout.text import ELLIPSIS, Font, Metrics, TextBox, place_text, widest, wrap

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
    return list({line.name: line for line in labelled_lines(chart) if line.pen.width}.values())


def column_width(chart: Chart, frame_width: float, height: float, metrics: Metrics) -> float:
    """Measure the narrowest column that holds the names whole, or else the widest that the frame can spare."""
    names = [line.name for line in lines_named_at_ends(chart)]
    if not names:
        return 0
    for share in np.arange(USUAL_SHARE, MAX_SHARE + SHARE_STEP / 2, SHARE_STEP).tolist():
        blocks = [wrap(name, share * frame_width, Font.SMALL, metrics, MAX_LINES) for name in names]
        is_whole = all(" ".join(lines).split() == name.split() for lines, name in zip(blocks, names, strict=True))
        if is_whole and sum(_heights(blocks, metrics)) <= height:
            break
    text_width = widest((line for lines in blocks for line in lines), Font.SMALL, metrics)
    return _indent(metrics) + text_width + metrics.gap + metrics.padding


def place_end_labels(chart: Chart, area: Box, room: Box, metrics: Metrics) -> EndLabels:
    """Place the names in `room`. If it is too low they are cut to fewer lines, and then the last are left out."""
    lines = lines_named_at_ends(chart)
    if not lines:
        return EndLabels()
    max_width = room.width - _indent(metrics)
    for max_lines in range(MAX_LINES, 0, -1):
        blocks = _wrap_distinctly([line.name for line in lines], max_width, max_lines, metrics)
        heights = np.array(_heights(blocks, metrics))
        if heights.sum() <= room.height:
            break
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


def _wrap_distinctly(names: Sequence[str], max_width: float, max_lines: int, metrics: Metrics) -> list[list[str]]:
    """Wrap names. Those that are too long first lose the words that they all start with, and all end with."""
    too_long = {name: name.split() for name in names if len(wrap(name, max_width, Font.SMALL, metrics)) > max_lines}
    shortened = {}
    if len(too_long) > 1:
        n_first = max(_count_common(too_long.values()) - 1, 0)  # the last of them may say what a number is
        n_last = _count_common(words[:n_first:-1] for words in too_long.values())
        for name, words in too_long.items():
            middle = " ".join(words[n_first : len(words) - n_last])
            shortened[name] = ELLIPSIS * (n_first > 0) + middle + ELLIPSIS * (n_last > 0)
    return [wrap(shortened.get(name, name), max_width, Font.SMALL, metrics, max_lines) for name in names]


def _count_common(word_lists: Iterable[Sequence[str]]) -> int:
    """Count the words that all the lists start with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*word_lists, strict=False))))


def _indent(metrics: Metrics) -> float:
    return metrics.sample_length + 2 * metrics.gap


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
