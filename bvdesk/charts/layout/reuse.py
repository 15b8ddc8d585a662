"""Reusing the layout of a chart. A touch mostly changes only its data, and a slider often only its cursor."""

from collections.abc import Mapping
from dataclasses import replace

from bvdesk.charts.chart import Chart, Naming
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.marks import place_data_labels, scale_marks
from bvdesk.charts.layout.parts import ChartLayout
from bvdesk.charts.layout.sheet import SheetLayout, place_sheet
from bvdesk.charts.layout.text import Metrics
from bvdesk.charts.sheet import Sheet


def differs_in_data_alone(old: Chart, new: Chart) -> bool:
    """Tell whether two charts have the same texts and scales, none of which follows the course of a curve."""
    return new.naming is Naming.LEGEND and _surroundings(old) == _surroundings(new)


def with_new_data(layout: ChartLayout, chart: Chart, metrics: Metrics) -> ChartLayout:
    """Put a chart in the place of one with the same texts and scales. The labels of curves stay where they are."""
    area = layout.plot_area
    return replace(layout, chart=scale_marks(chart, area, metrics), data_labels=place_data_labels(chart, area, metrics))


class SheetPlacer:
    """Places one sheet after another. A chart keeps its layout until its texts, scales or labelled curves change."""

    def __init__(self) -> None:
        self._placed: Mapping[str, Chart] = {}  # layouts are cached by the identity of these
        self._inputs: object = None  # of `_layout`
        self._layout = SheetLayout(Box(0, 0, 0, 0), {})

    def place(self, sheet: Sheet, frame: Box, metrics: Metrics, is_preview: bool = False) -> SheetLayout:
        """Place a sheet. A preview's curves are about to move again, so their labels stay where they were."""
        self._placed = {name: self._earlier_version(name, chart, is_preview) for name, chart in sheet.charts.items()}
        inputs = (list(self._placed.items()), sheet.n_columns, frame, metrics)
        if inputs != self._inputs:
            self._layout = place_sheet(replace(sheet, charts=self._placed), frame, metrics)
            self._inputs = inputs
        layouts = dict(self._layout.charts)
        for name, chart in sheet.charts.items():
            if chart is not self._placed[name]:
                renew = _with_pointers_of if chart.layers == self._placed[name].layers else with_new_data
                layouts[name] = renew(layouts[name], chart, metrics)
        return replace(self._layout, charts=layouts)

    def _earlier_version(self, name: str, chart: Chart, is_preview: bool) -> Chart:
        earlier = self._placed.get(name)
        if earlier is None or _surroundings(earlier) != _surroundings(chart):
            return chart
        return earlier if is_preview or chart.naming is Naming.LEGEND or earlier.layers == chart.layers else chart


def _with_pointers_of(layout: ChartLayout, chart: Chart, metrics: Metrics) -> ChartLayout:
    pointers = scale_marks(replace(chart, layers=()), layout.plot_area, metrics).pointers
    return replace(layout, chart=replace(layout.chart, pointers=pointers, probe=chart.probe, handles=chart.handles))


def _surroundings(chart: Chart) -> dict[str, object]:
    data = ("layers", "pointers", "probe", "handles")
    return {field: value for field, value in vars(chart).items() if field not in data}
