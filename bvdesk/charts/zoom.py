"""The part of the maps that is in view."""

from dataclasses import replace
from typing import NamedTuple

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart
from bvdesk.charts.sheet import Sheet

MIN_SIZE = 0.02


class Zoom(NamedTuple):
    """The lower left corner and the side of the part in view, as fractions of the whole map."""

    left: float
    bottom: float
    size: float

    def within_bounds(self) -> "Zoom":
        """Return the nearest zoom that stays on the map, and is not too close."""
        size = min(max(self.size, MIN_SIZE), 1.0)
        left = min(max(self.left, 0.0), 1 - size)
        bottom = min(max(self.bottom, 0.0), 1 - size)
        return Zoom(left, bottom, size)


NO_ZOOM = Zoom(0.0, 0.0, 1.0)


def zoom_chart(chart: Chart, zoom: Zoom) -> Chart:
    """Cut a chart's axes to the part in view, if it can be zoomed."""
    if not chart.zoomable or zoom == NO_ZOOM:
        return chart
    return replace(chart, x=_cut_axis(chart.x, zoom.left, zoom.size), y=_cut_axis(chart.y, zoom.bottom, zoom.size))


def zoom_sheet(sheet: Sheet, zoom: Zoom) -> Sheet:
    return replace(sheet, charts={name: zoom_chart(chart, zoom) for name, chart in sheet.charts.items()})


def _cut_axis(axis: Axis, start: float, size: float) -> Axis:
    return axis.with_limits(axis.low + start * axis.span, axis.low + (start + size) * axis.span)
