"""Axes and colour scales that hold still while the data are changed by hand."""

from dataclasses import replace

from bvdesk.charts.axis import Axis, Quantity
from bvdesk.charts.chart import Chart
from bvdesk.charts.raster import Scale

MARGIN = 0.05  # of an axis, at each end: the margin that it has anyway, and can do without
MIN_FILL = 0.55  # the fraction of a held axis that the data must still fill
MIN_TARGET_FILL = 0.3  # the same for the y axis of a curve, which is drawn on


class SteadyScales:
    """Remembers each chart's y axis and colour scale, and gives them to its successors for as long as they fit."""

    def __init__(self) -> None:
        self._axes: dict[str | Quantity, Axis] = {}
        self._scales: dict[str, Scale] = {}

    def forget(self) -> None:
        self._axes.clear()
        self._scales.clear()

    def hold(self, name: str, chart: Chart, frozen: bool) -> Chart:
        """Return the chart on the scale of the last one of that name, if that still fits or is `frozen`."""
        if chart.raster:
            return self._hold_colour_scale(name, chart, chart.raster.scale, frozen)
        # All the charts of a curve share one y axis.
        key = Quantity.TARGET if chart.y.quantity is Quantity.TARGET else name
        earlier = self._axes.get(key)
        if earlier == chart.y:
            return chart
        if earlier and _differ_in_limits_alone(earlier, chart.y) and (frozen or _still_fits(earlier, chart.y)):
            return replace(chart, y=earlier)
        self._axes[key] = chart.y
        return chart

    def _hold_colour_scale(self, name: str, chart: Chart, scale: Scale, frozen: bool) -> Chart:
        earlier = self._scales.get(name, scale)
        still_fits = earlier.label == scale.label and _still_fits(_bare_axis(earlier), _bare_axis(scale))
        if earlier != scale and earlier.palette == scale.palette and (frozen or still_fits):
            return chart.with_scale(earlier)
        self._scales[name] = scale
        return chart


def _bare_axis(scale: Scale) -> Axis:
    return Axis("", scale.low, scale.high, scale.log)


def _differ_in_limits_alone(first: Axis, second: Axis) -> bool:
    return first.with_limits(second.low, second.high) == second


def _still_fits(earlier: Axis, wanted: Axis) -> bool:
    """Tell whether an earlier axis holds the data of the wanted one, and is not too empty."""
    low, high = earlier.transform([earlier.low, earlier.high])
    wanted_low, wanted_high = earlier.transform([wanted.low, wanted.high])
    wanted_span = wanted_high - wanted_low
    holds_data = low <= wanted_low + MARGIN * wanted_span and wanted_high - MARGIN * wanted_span <= high
    min_fill = MIN_TARGET_FILL if earlier.quantity is Quantity.TARGET else MIN_FILL
    return bool(holds_data and wanted_span >= min_fill * (high - low))
