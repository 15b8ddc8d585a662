"""The sheets that stand in place of the overview: hands on, side by side, the heat map, and a view's chosen panels."""

from dataclasses import replace

import numpy as np

from bvdesk.charts.builders.bars import MAX_HEIGHT_RATIO, bar_chart, term_bar
from bvdesk.charts.builders.error_curves import error_curves
from bvdesk.charts.builders.geometries import inspector_chart, named_fit_charts, overview_sheet
from bvdesk.charts.builders.heat_map import heat_maps
from bvdesk.charts.builders.plane import PlaneMaps
from bvdesk.charts.builders.scores import has_choice_by_score, score_chart
from bvdesk.charts.builders.truth import truth_chart
from bvdesk.charts.catalogue import build_panels, side_chart
from bvdesk.charts.chart import Chart, message_chart
from bvdesk.charts.comparison import compared_columns
from bvdesk.charts.focus import Focus
from bvdesk.charts.sheet import Grid, Sheet
from bvdesk.charts.view import Layout
from bvdesk.datasets import Dataset
from bvdesk.datasets.geometry import Interval, Plane

LAYOUT_TITLES: dict[Layout, str] = {
    "overview": "Overview",
    "hands-on": "Hands on",
    "side-by-side": "Side by side",
    "heat-map": "Heat map",
    "chosen": "Chosen panels",
}
STRIP_ASPECT = 0.5  # a map that is flatter than this lies better above its neighbour than beside it


def sheets_of(focus: Focus) -> tuple[Sheet, ...]:
    """Build the sheets of the view's layout, the most important first."""
    if sheet := layout_sheet(focus):
        return (sheet,)
    return Sheet.of({"curves": error_curves(focus), "point": inspector_chart(focus)}), overview_sheet(focus)


def layout_sheet(focus: Focus) -> Sheet | None:
    """Build the sheet of the view's layout. The overview has several, and gives None."""
    match focus.layout:
        case "hands-on":
            return hands_on_sheet(focus.case.dataset, focus)
        case "side-by-side":
            return _side_by_side_sheet(focus)
        case "heat-map":
            charts = heat_maps(focus) | {"curves": error_curves(focus)}
            return Sheet((("heat_bias2", "heat_variance"), ("heat_total", "curves")), charts)
        case "chosen":
            return _chosen_sheet(focus)
    return None


# Chosen panels


def _chosen_sheet(focus: Focus) -> Sheet:
    charts = build_panels(focus)
    strips = [name for name, chart in charts.items() if chart.equal_aspect and chart.aspect < STRIP_ASPECT]
    others = [name for name in charts if name not in strips]
    if strips and others:  # a column of each
        rows = range(len(strips) * len(others))
        return Sheet(tuple((strips[row // len(others)], others[row // len(strips)]) for row in rows), charts, (3, 2))
    if strips:
        columns = 1 if len(strips) <= 2 else 2
    else:
        columns = 2 if len(others) == 4 else min(len(others), 3)
    names = list(charts)
    while len(names) % columns:  # the last one spans the rest of its row
        names.append(names[-1])
    grid = tuple(tuple(names[start : start + columns]) for start in range(0, len(names), columns))
    if len(grid) > 1:
        return Sheet(grid, charts)
    return Sheet(grid, charts, widths=tuple(3 if charts[name].equal_aspect else 4 for name in names))


# Hands on


def hands_on_sheet(dataset: Dataset, focus: Focus | None) -> Sheet:
    """Build the hands-on layout around the truth of `dataset`, which may be ahead of the result.

    Without a focus, the other charts are blank.
    """
    charts = _hands_on_charts(focus) if focus else {}
    if truth := truth_chart(dataset):
        charts["truth"] = truth
    widths: tuple[float, ...] = ()
    if dataset.geometry is not Plane:
        grid = _two_row_grid(dataset, charts)
    elif truth:
        grid = _painting_grid(has_side="side" in charts)
        widths = (1.45, 1, 1)
    else:
        last = "side" if "side" in charts else "curves"
        grid = (("fit", "fit"), ("fit", "fit"), ("mean", "curves"), ("variance", last))
    names = dict.fromkeys(name for row in grid for name in row)
    return Sheet(grid, {name: charts.get(name) or message_chart("") for name in names}, widths)


def _hands_on_charts(focus: Focus) -> dict[str, Chart]:
    if isinstance(focus.step.geometry, Plane):
        maps = PlaneMaps(focus)
        fits = {"fit": maps.fit(), "mean": maps.mean(), "bias2": maps.term("bias2"), "variance": maps.term("variance")}
    else:
        fits = named_fit_charts(focus)
    charts = {name: _for_editing(chart) for name, chart in fits.items()}
    charts["curves"] = error_curves(focus)
    if focus.table:
        charts["point"] = inspector_chart(focus)
    if has_choice_by_score(focus):
        charts["score"] = score_chart(focus)
    elif side := side_chart(focus):
        charts["side"] = side
    return charts


def _for_editing(chart: Chart) -> Chart:
    """Make a press anywhere on a chart an edit, so that no point is inspected."""
    handles = replace(chart.handles, everywhere=True) if chart.handles else None
    return replace(chart, handles=handles, zoomable=False, pointers=(), stacked_legend=False)


def _painting_grid(has_side: bool) -> Grid:
    """Return the grid of a painted plane. The truth keeps its size with a side chart, since it may be under the brush."""
    fits = ("truth", "fit", "mean")
    terms = ("truth", "bias2", "variance")
    if has_side:
        bottom = ("curves", "side", "side")
        return (fits, fits, terms, terms, bottom, bottom)
    bottom = ("curves", "bias2", "variance")
    return (fits, fits, fits, terms, bottom, bottom)


def _two_row_grid(dataset: Dataset, charts: dict[str, Chart]) -> Grid:
    """Return the grid of a curve or a table: two rows of two or three charts."""
    if dataset.geometry is Interval:
        upper = ["truth", "fit"]
        lower = ["curves", "fits"]
    else:
        upper = ["fit", "fits", "spread"] if "spread" in charts else ["fit", "fits"]
        lower = ["curves", "point"]
    lower += [name for name in ("score", "side") if name in charts]
    columns = 2 if len(upper) == len(lower) == 2 else 6
    return tuple(tuple(name for name in row for _ in range(columns // len(row))) for row in (upper, lower))


# Side by side


def _side_by_side_sheet(focus: Focus) -> Sheet:
    """Build a column for each model: one fit, many fits, and the terms. Each row has one scale."""
    columns = compared_columns(focus)
    fits_by_column = [list(named_fit_charts(column.focus).values())[:2] for column in columns]
    rows = [_share_y_axes(list(row)) for row in zip(*fits_by_column, strict=False)]
    rows.append(_term_bars([column.focus for column in columns]))
    rows[0] = [replace(chart, title=column.title) for chart, column in zip(rows[0], columns, strict=True)]

    charts: dict[str, Chart] = {}
    grid = []
    for row_number, row in enumerate(rows, 1):
        names = tuple(f"column{column_number}_{row_number}" for column_number in range(1, len(row) + 1))
        charts |= {name: _for_comparing(chart) for name, chart in zip(names, row, strict=True)}
        height = 2 if row_number == len(rows) else 3
        grid += [names] * height
    return Sheet(tuple(grid), charts)


def _term_bars(focuses: list[Focus]) -> list[Chart]:
    """Build each model's bars on one scale. Those of a model that is far worse than the next are cut short."""
    totals = sorted(np.nan_to_num([focus.step.terms.total.value for focus in focuses]), reverse=True)
    second_tallest = totals[1] if len(totals) > 1 else totals[0]
    tallest = min(totals[0], MAX_HEIGHT_RATIO * second_tallest)
    charts = []
    for focus in focuses:
        bars = [term_bar(focus, "bias2"), term_bar(focus, "variance"), replace(term_bar(focus, "total"), name="sum")]
        charts.append(bar_chart("", bars, focus.loss_title, tallest))
    return charts


def _for_comparing(chart: Chart) -> Chart:
    """Take off what a column's title says already, and all that is interactive."""
    legend = () if chart.is_map else chart.legend
    return replace(chart, subject="", pointers=(), handles=None, zoomable=False, legend=legend)


def _share_y_axes(charts: list[Chart]) -> list[Chart]:
    """Give the same limits to the y axes that measure the same quantity. Maps keep theirs."""

    def with_shared_limits(chart: Chart) -> Chart:
        axes = [other.y for other in charts if other.y.quantity == chart.y.quantity]
        return replace(chart, y=chart.y.with_limits(min(axis.low for axis in axes), max(axis.high for axis in axes)))

    return [chart if chart.equal_aspect else with_shared_limits(chart) for chart in charts]
