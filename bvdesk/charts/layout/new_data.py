"""New data in a chart that has been placed. A touch mostly changes nothing else, and then the sheet need not be placed again."""

from dataclasses import replace

from bvdesk.charts.chart import Chart, Naming
from bvdesk.charts.layout.marks import place_data_labels, scale_marks
from bvdesk.charts.layout.parts import ChartLayout
from bvdesk.charts.layout.text import Metrics


def differs_in_data_alone(old: Chart, new: Chart) -> bool:
    """Tell whether two charts have the same texts and scales, none of which follows the course of a curve."""
    return new.naming is Naming.LEGEND and _surroundings(old) == _surroundings(new)


def with_new_data(layout: ChartLayout, chart: Chart, metrics: Metrics) -> ChartLayout:
    """Put a chart in the place of one that `differs_in_data_alone`."""
    area = layout.plot_area
    return replace(layout, chart=scale_marks(chart, area, metrics), data_labels=place_data_labels(chart, area, metrics))


def _surroundings(chart: Chart) -> dict[str, object]:
    data = ("layers", "pointers", "probe", "handles")
    return {field: value for field, value in vars(chart).items() if field not in data}
