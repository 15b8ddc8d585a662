"""The sheets that stand in place of the overview: hands on, side by side, the heat map, and a scene's choice."""

from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders import plane
from bvdesk.charts.builders.bars import Bar, bar_chart, term_bar
from bvdesk.charts.builders.canvas import canvas
from bvdesk.charts.builders.curves import curves
from bvdesk.charts.builders.heat_map import heat_maps
from bvdesk.charts.catalogue import chosen_sheet
from bvdesk.charts.chart import Chart, Sheet, words_alone
from bvdesk.charts.comparing import columns_of
from bvdesk.charts.panels import fits, inspector, side_chart
from bvdesk.charts.view import Focus
from bvdesk.datasets import Dataset
from bvdesk.datasets.geometry import Interval, Plane
from bvdesk.diagnosis.records import all_rows_of
from bvdesk.engine.study.opening import Layout

Grid = tuple[tuple[str, ...], ...]

LAYOUT_TITLES: dict[Layout, str] = {
    "overview": "Overview",
    "hands-on": "Hands on",
    "side-by-side": "Side by side",
    "heat-map": "Heat map",
    "chosen": "Chosen panels",
}
_PAINTING: Grid = (
    *[("truth", "fit", "mean")] * 3,
    ("truth", "bias2", "variance"),
    *[("curves", "bias2", "variance")] * 2,
)
OUTLIER = 4  # times the next largest total, beyond which a column's bars are cut short


def layout_sheet(focus: Focus) -> Sheet | None:
    """That of the view's layout; None for the overview."""
    if focus.layout == "hands-on":
        return hands_on(focus.case.dataset, focus)
    if focus.layout == "chosen":
        return chosen_sheet(focus)
    if focus.layout == "side-by-side":
        return side_by_side(focus)
    return heat_map(focus) if focus.layout == "heat-map" else None


def hands_on(dataset: Dataset, focus: Focus | None) -> Sheet:
    """The truth is that of `dataset`, which may be ahead of the result. Without a focus, the other charts wait."""
    truth = canvas(dataset)
    charts = {} if focus is None else _hands_on_charts(focus)
    grid: Grid
    widths: tuple[float, ...] = ()
    if dataset.geometry is Plane and truth:
        grid, widths = _PAINTING, (1.45, 1, 1)
    elif dataset.geometry is Plane:
        grid = (*[("fit", "fit")] * 2, ("mean", "curves"), ("variance", "curves"))
    elif dataset.geometry is Interval:
        grid = (("truth", "fit"), ("curves", "fits"))
    elif "spread" in charts:
        grid = (("fit", "fit", "fits", "fits", "spread", "spread"), ("curves",) * 3 + ("point",) * 3)
    else:
        grid = (("fit", "fits"), ("curves", "point"))
    if "side" in charts:
        grid, widths = _with_side_chart(grid, widths)
    charts |= {"truth": truth} if truth else {}
    names = dict.fromkeys(name for row in grid for name in row)
    return Sheet(grid, {name: charts.get(name) or words_alone("") for name in names}, widths)


def _hands_on_charts(focus: Focus) -> dict[str, Chart]:
    is_plane = isinstance(focus.step.geometry, Plane)
    charts = {name: _for_touching(chart) for name, chart in (plane.maps(focus) if is_plane else fits(focus)).items()}
    charts["curves"] = curves(focus)
    if all_rows_of(focus.step):
        charts["point"] = inspector(focus)
    return charts | ({"side": side} if (side := side_chart(focus)) else {})


def _for_touching(chart: Chart) -> Chart:
    """A press anywhere on the fit is a gesture, and no point is inspected."""
    handles = chart.handles and replace(chart.handles, everywhere=True)
    return replace(chart, handles=handles, zoomable=False, pointers=(), stacked_legend=False)


def _with_side_chart(grid: Grid, widths: tuple[float, ...]) -> tuple[Grid, tuple[float, ...]]:
    if grid == _PAINTING:  # the truth keeps its size, since it may be under the brush
        rows = (("truth", "fit", "mean"), ("truth", "bias2", "variance"), ("curves", "side", "side"))
        return tuple(row for row in rows for _ in range(2)), widths
    if len(grid) > 2:
        return (*grid[:-1], (grid[-1][0], "side")), widths
    upper, lower = list(dict.fromkeys(grid[0])), [*dict.fromkeys(grid[1]), "side"]
    return tuple(tuple(name for name in row for _ in range(6 // len(row))) for row in (upper, lower)), ()


def heat_map(focus: Focus) -> Sheet:
    charts = {f"heat_{term}": chart for term, chart in heat_maps(focus).items()} | {"curves": curves(focus)}
    return Sheet((("heat_bias2", "heat_variance"), ("heat_total", "curves")), charts)


def side_by_side(focus: Focus) -> Sheet:
    """A column for each model: one fit, many fits, and the terms. Each row has one scale."""
    columns = columns_of(focus)
    totals = sorted(np.nan_to_num([column.focus.step.terms.total.value for column in columns]))
    tallest = min(totals[-1], OUTLIER * totals[-2:][0])
    pictures = [list(fits(column.focus).values())[:2] for column in columns]
    rows = [_on_one_scale(list(row)) for row in zip(*pictures, strict=False)]
    rows.append([bar_chart("", _bars(column.focus), focus.result.loss, tallest) for column in columns])
    rows[0] = [replace(chart, title=column.title) for chart, column in zip(rows[0], columns, strict=True)]

    charts: dict[str, Chart] = {}
    grid = []
    for number, row in enumerate(rows, 1):
        names = tuple(f"column{place}_{number}" for place in range(1, len(row) + 1))
        charts |= {name: _plain(chart) for name, chart in zip(names, row, strict=True)}
        grid += [names] * (2 if row is rows[-1] else 3)
    return Sheet(tuple(grid), charts)


def _bars(focus: Focus) -> list[Bar]:
    return [term_bar(focus, "bias2"), term_bar(focus, "variance"), replace(term_bar(focus, "total"), name="sum")]


def _plain(chart: Chart) -> Chart:
    return replace(
        chart, subject="", pointers=(), handles=None, zoomable=False, legend=() if chart.is_map else chart.legend
    )


def _on_one_scale(charts: list[Chart]) -> list[Chart]:
    """Those whose heights measure the same thing."""

    def shared(axis: Axis) -> Axis:
        alike = [chart.y for chart in charts if chart.y.label == axis.label]
        return replace(axis, low=min(each.low for each in alike), high=max(each.high for each in alike))

    return [chart if chart.equal else replace(chart, y=shared(chart.y)) for chart in charts]
