"""The part of the maps that is in view."""

from dataclasses import replace
from typing import NamedTuple

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Sheet

CLOSEST = 0.02  # of the whole


class Zoom(NamedTuple):
    """Its lower left corner and its side, as shares of the whole."""

    left: float
    bottom: float
    size: float

    def within_bounds(self) -> "Zoom":
        size = min(max(self.size, CLOSEST), 1.0)
        return Zoom(min(max(self.left, 0.0), 1 - size), min(max(self.bottom, 0.0), 1 - size), size)


WHOLE = Zoom(0.0, 0.0, 1.0)


def zoomed_chart(chart: Chart, zoom: Zoom) -> Chart:
    """With its axes cut to what is in view, if it is a map."""
    if not chart.zoomable or zoom == WHOLE:
        return chart
    return replace(chart, x=_part(chart.x, zoom.left, zoom.size), y=_part(chart.y, zoom.bottom, zoom.size))


def zoomed_sheet(sheet: Sheet, zoom: Zoom) -> Sheet:
    return replace(sheet, charts={name: zoomed_chart(chart, zoom) for name, chart in sheet.charts.items()})


def _part(axis: Axis, start: float, size: float) -> Axis:
    return replace(axis, low=axis.low + start * axis.span, high=axis.low + (start + size) * axis.span)
