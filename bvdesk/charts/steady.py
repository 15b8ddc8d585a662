"""Keeping axes and colour scales still while the data are changed by hand."""

from dataclasses import replace

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Raster, Scale

SPARE = 0.05  # of an axis, at each end: the margin that it has anyway, and can do without
EMPTIEST, EMPTIEST_CANVAS = 0.55, 0.3  # the share of a held axis that the data must still fill
SHARED = "y"  # the charts of a curve have one such axis between them


class SteadyScales:
    """Remembers each chart's y axis and colour scale, and gives them to its successors for as long as they will do."""

    def __init__(self) -> None:
        self._axes: dict[str, Axis] = {}
        self._scales: dict[str, Scale] = {}

    def forget(self) -> None:
        self._axes.clear()
        self._scales.clear()

    def held(self, name: str, chart: Chart, frozen: bool) -> Chart:
        """`frozen` holds them even if they no longer do."""
        if chart.has_raster:
            return self._with_scale_held(name, chart, frozen)
        key = SHARED if chart.y.label == SHARED else name
        earlier = self._axes.get(key)
        if earlier and _measure_alike(earlier, chart.y) and (frozen or _will_do(earlier, chart.y)):
            return chart if earlier == chart.y else replace(chart, y=earlier)
        self._axes[key] = chart.y
        return chart

    def _with_scale_held(self, name: str, chart: Chart, frozen: bool) -> Chart:
        raster, earlier = chart.layers[0], self._scales.get(name)
        assert isinstance(raster, Raster)
        scale = raster.scale
        if (
            earlier
            and earlier != scale
            and earlier.palette == scale.palette
            and (frozen or _will_do(earlier.axis, scale.axis))
        ):
            return replace(chart, layers=(replace(raster, scale=earlier), *chart.layers[1:]), bar=chart.bar and earlier)
        self._scales[name] = scale
        return chart


def _measure_alike(first: Axis, second: Axis) -> bool:
    return (first.label, first.log, first.names) == (second.label, second.log, second.names)


def _will_do(held: Axis, wanted: Axis) -> bool:
    (low, high), (lowest, highest) = held.placed([held.low, held.high]), held.placed([wanted.low, wanted.high])
    spare = SPARE * (highest - lowest)
    emptiest = EMPTIEST_CANVAS if held.label == SHARED else EMPTIEST
    return bool(low <= lowest + spare and highest - spare <= high and highest - lowest >= emptiest * (high - low))
