"""What the arrangement of a sheet knows of a chart. None of it changes while a slider moves, so nothing jumps."""

import math
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.chart import Margins, Part, measure_margins, min_frame_width
from bvdesk.charts.layout.text import Font, Metrics
from bvdesk.charts.raster import Scale

STRIP_ASPECT = 0.5  # a map that is flatter than this is a strip
MAX_STRETCH = 2.4  # of a strip's height. Its ticks show that the units differ
ROOMY_WIDTH = 40  # lines of text: the width of the frame in which the usual margins are measured
SHAREABLE = Part.X_AXIS | Part.Y_AXIS | Part.COLOUR_BAR


class Aspects(NamedTuple):
    """The least and the greatest height of a plot area, as fractions of its width."""

    low: float
    high: float

    @property
    def is_free(self) -> bool:
        return self.low == 0


FREE = Aspects(0, math.inf)


class Outline(NamedTuple):
    """The shape of a chart, its usual margins, and what it has in common with the other charts of its sheet.

    `x_axis`, `y_axis` and `colour_bar` are equal for charts that can share that part, and None if there is none to share.
    """

    aspects: Aspects
    margins: Margins
    bare_margins: Margins  # where the neighbours show all that can be shared
    min_width: float  # of its frame, for no text to be cut
    is_map: bool
    x_axis: int | None
    y_axis: int | None
    colour_bar: int | None

    def margins_without(self, omit: Part) -> Margins:
        left, top, right, bottom = self.margins
        bare = self.bare_margins
        return Margins(
            bare.left if Part.Y_AXIS in omit else left,
            top,
            bare.right if Part.COLOUR_BAR in omit else right,
            bare.bottom if Part.X_AXIS in omit else bottom,
        )


def outlines_of(charts: Sequence[Chart], metrics: Metrics) -> tuple[Outline, ...]:
    numbers: dict[Hashable, int] = {}

    def number(part: Axis | Scale | None) -> int | None:
        return None if part is None else numbers.setdefault(part, len(numbers))

    outlines = []
    for chart in charts:
        shares_axes = not (chart.hides_axes or is_canvas(chart))  # a canvas runs ahead of the other charts
        room = _usual_room(
            bool(chart.title),
            _usual_axis(chart.x),
            _usual_axis(chart.y),
            chart.colour_bar
            and Scale(chart.colour_bar.palette, 0, 1, ends=chart.colour_bar.ends, label=chart.colour_bar.label),
            chart.hides_axes,
            chart.is_map,
            metrics,
        )
        outlines.append(
            Outline(
                _aspects_of(chart),
                *room,
                is_map=chart.raster is not None,
                x_axis=number(chart.x if shares_axes else None),
                y_axis=number(chart.y if shares_axes else None),
                colour_bar=number(chart.colour_bar),
            )
        )
    return tuple(outlines)


def is_canvas(chart: Chart) -> bool:
    """Tell whether the truth is drawn or painted on a chart."""
    return chart.handles is not None and chart.handles.subject != "points"


def _aspects_of(chart: Chart) -> Aspects:
    if not chart.equal_aspect:
        return FREE
    aspect = round(chart.aspect, 6)  # zooming must not change it by a rounding error
    is_strip = aspect < STRIP_ASPECT and not chart.hides_axes
    return Aspects(aspect, MAX_STRETCH * aspect if is_strip else aspect)


def _usual_axis(axis: Axis) -> Axis:
    """Keep an axis's words, and leave out its numbers."""
    return axis if axis.fixed_ticks else Axis(axis.label, 0, 1)


@lru_cache(maxsize=256)
def _usual_room(
    has_title: bool, x: Axis, y: Axis, colour_bar: Scale | None, hides_axes: bool, is_map: bool, metrics: Metrics
) -> tuple[Margins, Margins, float]:
    """Measure the margins, the bare margins and the least width of a chart with a short title and no legend."""
    chart = Chart("Title" if has_title else "", x, y, (), colour_bar=colour_bar, hides_axes=hides_axes, is_map=is_map)
    width = ROOMY_WIDTH * metrics.line_heights[Font.SMALL]
    margins = measure_margins(chart, width, metrics)
    return margins, measure_margins(chart, width, metrics, omit=SHAREABLE), min_frame_width(chart, metrics)
