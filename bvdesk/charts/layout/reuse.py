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
    """Put a chart in the place of one that `differs_in_data_alone`."""
    area = layout.plot_area
    return replace(layout, chart=scale_marks(chart, area, metrics), data_labels=place_data_labels(chart, area, metrics))


class SheetPlacer:
    """Places one sheet after another. A chart of which only the pointers move keeps its layout, with its curves' labels."""

    def __init__(self) -> None:
        self._placed: Mapping[str, Chart] = {}  # layouts are cached by the identity of these

    def place(self, sheet: Sheet, frame: Box, metrics: Metrics) -> SheetLayout:
        self._placed = {name: self._earlier_version(name, chart) for name, chart in sheet.charts.items()}
        layout = place_sheet(replace(sheet, charts=self._placed), frame, metrics)
        layouts = dict(layout.charts)
        for name, chart in sheet.charts.items():
            if chart is not self._placed[name]:
                layouts[name] = _with_pointers_of(chart, layouts[name], metrics)
        return replace(layout, charts=layouts)

    def _earlier_version(self, name: str, chart: Chart) -> Chart:
        earlier = self._placed.get(name)
        if earlier and _surroundings(earlier) == _surroundings(chart) and earlier.layers == chart.layers:
            return earlier
        return chart


def _with_pointers_of(chart: Chart, layout: ChartLayout, metrics: Metrics) -> ChartLayout:
    pointers = scale_marks(replace(chart, layers=()), layout.plot_area, metrics).pointers
    return replace(layout, chart=replace(layout.chart, pointers=pointers, probe=chart.probe, handles=chart.handles))


def _surroundings(chart: Chart) -> dict[str, object]:
    data = ("layers", "pointers", "probe", "handles")
    return {field: value for field, value in vars(chart).items() if field not in data}
