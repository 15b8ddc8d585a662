"""The places of charts in a frame, once each has the margins that its own texts need."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.blocks import Block, Place, divide_frame
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import measure_margins
from bvdesk.charts.layout.outline import Aspects
from bvdesk.charts.layout.parts import Margins, Part
from bvdesk.charts.layout.search import Arrangement
from bvdesk.charts.layout.sharing import Banner, share
from bvdesk.charts.layout.text import Metrics

MAX_PASSES = 4  # of measuring margins in their frames, which then change a little
ROUNDING_ERROR = 1e-6


class Placement(NamedTuple):
    """One place for each chart, and what goes there in each version of the charts."""

    places: tuple[Place, ...]
    margins: tuple[Margins, ...]
    banners: list[Banner]
    versions: list[list[Chart]]  # without what their banners say


def place_charts(
    versions: Sequence[Sequence[Chart]], arrangement: Arrangement, frame: Box, metrics: Metrics
) -> Placement:
    """Find places that suit every version of some charts, such as the frames of an animation."""
    places = arrangement.places
    edited = [_as_edited(chart) for chart in versions[0]]
    foreseen = [edited] if metrics.is_screen and edited != list(versions[0]) else []
    shared = [share(charts, places, arrangement.is_table, frame, metrics) for charts in (*versions, *foreseen)]
    banners = [banner for banner, _ in shared]
    stripped = [charts for _, charts in shared]
    top = frame.top + max(banner.height for banner in banners)
    below = frame._replace(top=top, height=frame.bottom - top)

    margins = (Margins(),) * len(places)
    for _ in range(MAX_PASSES):
        earlier = margins
        for charts in stripped:
            margins = tuple(
                _margins(chart, place, omit, metrics).at_least(least)
                for chart, place, omit, least in zip(charts, places, arrangement.omitted, margins, strict=True)
            )
        if margins == earlier:
            break
        places = _divide(arrangement.block, below, arrangement.aspects, margins, metrics)
    return Placement(places, margins, banners[: len(versions)], stripped[: len(versions)])


# A touch changes one chart, and a slider seldom changes a margin, so these steps are cached.


@lru_cache(maxsize=16)
def _as_edited(chart: Chart) -> Chart:
    """Give a chart the title and the legend that it will have once a point on it is dragged."""
    if not (chart.handles and chart.handles.edited_title):
        return chart
    return replace(chart, title=chart.handles.edited_title, legend=chart.legend + chart.handles.edited_legend)


@lru_cache(maxsize=32)
def _margins(chart: Chart, place: Place, omit: Part, metrics: Metrics) -> Margins:
    """Measure a chart's margins. The names along x wrap to the plot area, which the neighbours may have narrowed."""
    frame, area = place
    margins = measure_margins(chart, frame.width, metrics, omit=omit, frame_height=frame.height)
    if not chart.x.fixed_ticks:
        return margins
    snug_width = min(margins.left + area.width + margins.right, frame.width)
    snug = measure_margins(chart, snug_width, metrics, omit=omit, frame_height=frame.height)
    return margins._replace(bottom=snug.bottom)


@lru_cache(maxsize=64)
def _divide(
    block: Block, frame: Box, aspects: tuple[Aspects, ...], margins: tuple[Margins, ...], metrics: Metrics
) -> tuple[Place, ...]:
    """Divide a frame among charts. On the screen, their boxes lie on whole pixels."""
    if not metrics.is_screen:
        return divide_frame(block, frame, aspects, margins)
    places = divide_frame(block, frame, aspects, [Margins(*map(math.ceil, each)) for each in margins])
    return tuple(Place(_with_whole_edges(cell), _with_whole_size(area)) for cell, area in places)


def _with_whole_size(box: Box) -> Box:
    """Round a size down, so that equal plots stay equal and none takes from its margins."""
    return Box(round(box.left), round(box.top), int(box.width + ROUNDING_ERROR), int(box.height + ROUNDING_ERROR))


def _with_whole_edges(box: Box) -> Box:
    left = round(box.left)
    top = round(box.top)
    return Box(left, top, round(box.right) - left, round(box.bottom) - top)
