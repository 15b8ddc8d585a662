"""What the arrangement of a sheet knows of a chart. None of it changes while a slider moves, so nothing jumps."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Naming, Pen, legend_from, make_line
from bvdesk.charts.layout.chart import Margins, Part, measure_margins, min_frame_width
from bvdesk.charts.layout.end_labels import MAX_SHARE, lines_named_at_ends
from bvdesk.charts.layout.text import Font, Metrics, wrap
from bvdesk.charts.raster import Scale

STRIP_ASPECT = 0.5  # a map that is flatter than this is a strip
MAX_STRETCH = 2.4  # of a strip's height. Its ticks show that the units differ
SHAREABLE = Part.X_AXIS | Part.Y_AXIS | Part.COLOUR_BAR
TICK_PITCH = 0.85  # lines of text for each name on a vertical axis

# What stands in for a chart's own frame and texts. Lengths are in lines of text.
USUAL_WIDTH = 40
USUAL_HEIGHT = 18
USUAL_TITLE = "Title"
USUAL_NUMBER = "0.0"
_NUMBER = re.compile(r"[-−]?\d[\d.,]*(e[-−+]\d+)?")


class Aspects(NamedTuple):
    """The least and the greatest height of a plot area, as fractions of its width."""

    low: float
    high: float

    @property
    def is_free(self) -> bool:
        return self.low == 0


FREE = Aspects(0, math.inf)


class Needs(NamedTuple):
    """The room that a chart usually needs for its texts."""

    margins: Margins
    bare_margins: Margins  # where the neighbours show all that can be shared
    frame_width: float  # the least
    plot_height: float  # the least


class Outline(NamedTuple):
    """The shape of a chart, its needs, and what it has in common with the other charts of its sheet."""

    aspects: Aspects
    needs: Needs
    parts: frozenset[tuple[Part, int]]  # that it could share, each with the index of the first chart that has an equal one

    def shares(self, part: Part, other: "Outline") -> bool:
        return self.aspects == other.aspects and any(common is part for common, _ in self.parts & other.parts)

    def margins_without(self, omit: Part) -> Margins:
        left, top, right, bottom = self.needs.margins
        bare = self.needs.bare_margins
        return Margins(
            bare.left if Part.Y_AXIS in omit else left,
            top,
            bare.right if Part.COLOUR_BAR in omit else right,
            bare.bottom if Part.X_AXIS in omit else bottom,
        )


def outlines_of(charts: Sequence[Chart], metrics: Metrics) -> tuple[Outline, ...]:
    first_with: dict[tuple[Part, Axis | Scale], int] = {}
    outlines = []
    for index, chart in enumerate(charts):
        parts = frozenset((part, first_with.setdefault((part, value), index)) for part, value in _shareable(chart))
        outlines.append(Outline(_aspects_of(chart), _measure_needs(_Words.of(chart), metrics), parts))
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


def _shareable(chart: Chart) -> Iterator[tuple[Part, Axis | Scale]]:
    if not (chart.hides_axes or is_canvas(chart)):  # a canvas runs ahead of the other charts
        yield Part.X_AXIS, chart.x
        yield Part.Y_AXIS, chart.y
    if chart.colour_bar:
        yield Part.COLOUR_BAR, chart.colour_bar


class _Words(NamedTuple):
    """The texts of a chart that decide its needs, without the numbers that change."""

    title: str
    x: Axis
    y: Axis
    colour_bar: Scale | None
    names_at_ends: tuple[str, ...]
    hides_axes: bool
    is_map: bool

    @classmethod
    def of(cls, chart: Chart) -> "_Words":
        is_touched = chart.handles is not None  # then its title changes under the hand
        title = USUAL_TITLE if is_touched else _NUMBER.sub(USUAL_NUMBER, chart.title)
        bar = chart.colour_bar
        return cls(
            title,
            _without_numbers(chart.x),
            _without_numbers(chart.y),
            bar and Scale(bar.palette, 0, 1, ends=bar.ends, label=bar.label),
            tuple(line.name for line in lines_named_at_ends(chart)),
            chart.hides_axes,
            chart.is_map,
        )


def _without_numbers(axis: Axis) -> Axis:
    return axis if axis.fixed_ticks else Axis(axis.label, 0, 1, quantity=axis.quantity)


@lru_cache(maxsize=256)
def _measure_needs(words: _Words, metrics: Metrics) -> Needs:
    """Measure a stand-in for a chart. Its margins are those for a title of one line."""
    line_height = metrics.line_heights[Font.SMALL]
    curves = tuple(make_line([], [], Pen("text"), name) for name in words.names_at_ends)
    chart = Chart(
        words.title,
        words.x,
        words.y,
        curves,
        legend_from(curves),
        naming=Naming.AT_ENDS,
        colour_bar=words.colour_bar,
        hides_axes=words.hides_axes,
        is_map=words.is_map,
    )
    measure = partial(
        measure_margins,
        replace(chart, title=chart.title and USUAL_TITLE),
        USUAL_WIDTH * line_height,
        metrics,
        frame_height=USUAL_HEIGHT * line_height,
    )
    margins = measure()
    name_lines = sum(len(wrap(name, margins.right, Font.SMALL, metrics)) for name in words.names_at_ends)
    y_names = len(words.y.fixed_ticks) if words.y.fixed_ticks and not words.is_map else 0
    plot_height = min(max(name_lines, y_names * TICK_PITCH), USUAL_HEIGHT) * line_height
    frame_width = max(min_frame_width(chart, metrics), margins.right / MAX_SHARE if curves else 0)
    return Needs(margins, measure(omit=SHAREABLE), frame_width, plot_height)
