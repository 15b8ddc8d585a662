"""Moving a chart's mark by keys: to the next value of the sweep, or to the next point."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bvdesk.charts.chart import Chart, Probe
from bvdesk.charts.layout.boxes import to_position

STRIDE = 0.01  # of an axis: the least that the mark moves


class Position(NamedTuple):
    """A point of a plot area, or a direction in it, in fractions of its sides from the bottom left."""

    across: float
    up: float


CENTRE = Position(0.5, 0.5)


def probe_at(chart: Chart, position: Position) -> Probe | None:
    """Ask a chart what lies at a position."""
    if chart.probe is None:
        return None
    coordinates = []
    for axis, fraction in zip((chart.x, chart.y), position, strict=True):
        low, high = axis.transform([axis.low, axis.high]).tolist()
        coordinate = low + fraction * (high - low)
        coordinates.append(10**coordinate if axis.log else coordinate)
    return chart.probe(*coordinates)


def can_pick(probe: Probe | None) -> bool:
    """Tell whether a click there would choose a value of the sweep or inspect a point."""
    return probe is not None and (probe.point is not None or probe.step is not None)


def has_mark(chart: Chart) -> bool:
    """Tell whether a chart marks, or would mark, what is picked on it."""
    return chart.probe is not None and bool(chart.pointers or chart.zoomable)


def find_mark(chart: Chart) -> Position | None:
    """Find the middle of a chart's first cursor, ring or outline."""
    if not (has_mark(chart) and chart.pointers and len(chart.pointers[0].x)):
        return None
    line = chart.pointers[0]
    length = np.append(np.isnan(line.x), True).argmax() if line.pen.width else 1  # up to its first break
    across = to_position(chart.x, np.clip(line.x[:length], chart.x.low, chart.x.high), 0, 1)
    up = to_position(chart.y, np.clip(line.y[:length], chart.y.low, chart.y.high), 0, 1)
    return Position(float(across.min() + across.max()) / 2, float(up.min() + up.max()) / 2) if length else None


def move_mark(chart: Chart, direction: Position) -> Probe | None:
    """Find what lies next to the mark in a direction, if anything. Without a mark, it is what lies at the centre.

    Where only x counts, as along a sweep, up is to the right.
    """
    start = find_mark(chart)
    if start is None:
        return next(filter(can_pick, _walk(chart, CENTRE, direction)), None)
    if direction.up and _depends_on_x_alone(chart, start):
        direction = Position(direction.up, 0)
    current = _choice_of(probe_at(chart, start))
    others = (probe for probe in _walk(chart, start, direction) if can_pick(probe) and _choice_of(probe) != current)
    return next(others, None)


def _walk(chart: Chart, start: Position, direction: Position) -> Iterator[Probe | None]:
    """Probe at each stride from a position to the edge of the plot area."""
    across, up = start
    while 0 <= across <= 1 and 0 <= up <= 1:
        yield probe_at(chart, Position(across, up))
        across += STRIDE * direction.across
        up += STRIDE * direction.up


def _depends_on_x_alone(chart: Chart, position: Position) -> bool:
    lowest, highest = (_choice_of(probe_at(chart, position._replace(up=up))) for up in (STRIDE, 1 - STRIDE))
    return lowest == highest


def _choice_of(probe: Probe | None) -> tuple[int | None, int | None]:
    return (probe.point, probe.step) if probe else (None, None)
