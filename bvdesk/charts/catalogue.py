"""The panels that a scene can choose among, and how a choice is arranged."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

from bvdesk.charts.builders import along, plane
from bvdesk.charts.builders.bars import remedies_chart, terms_chart
from bvdesk.charts.builders.canvas import can_be_drawn, canvas
from bvdesk.charts.builders.curves import curves
from bvdesk.charts.builders.heat_map import heat_maps
from bvdesk.charts.builders.validation import folds, validation_curve
from bvdesk.charts.chart import Chart, Sheet, words_alone
from bvdesk.charts.panels import fits, inspector, panels, side_charts
from bvdesk.charts.view import Focus, can_be_touched
from bvdesk.datasets.geometry import Images, Interval, Plane, Rows
from bvdesk.diagnosis.findings import trials_of
from bvdesk.diagnosis.records import all_rows_of
from bvdesk.engine.study.panel_names import PANELS

STRIP = 0.5  # the most height, for its width, of a map that lies better above its neighbour than beside it
_FEW_PANELS: dict[type, dict[str, tuple[str, ...]]] = {
    Interval: {"value": ("fits", "curves"), "replicate": ("fit", "fits"), "training": ("fit",)},
    Plane: {"value": ("fit", "mean", "curves"), "replicate": ("fit", "mean"), "training": ("fit",)},
    Images: {"value": ("confusion", "curves"), "replicate": ("point",)},
    Rows: {"value": ("fits", "curves"), "replicate": ("fit", "fits")},
}
WAITING, ABSENT = "…", "Not for this model and dataset"


def offered_panels(focus: Focus) -> list[str]:
    """The names of those that this step has, in the catalogue's order."""
    found = {"curves", "bars", "point", *panels(focus).charts, *side_charts(focus)}
    dataset = focus.case.dataset
    if can_be_drawn(dataset):
        found.add("truth")
    if isinstance(focus.step.geometry, Interval):
        found |= {"sample", "many", "gap", "spread"}
    if isinstance(focus.step.geometry, Interval | Plane):
        found.add("dartboard")
    if can_be_touched(dataset):
        found |= {"bag"} if focus.case.learner.has_members else set()
        found |= {"folds", "validation"} if focus.can_be_validated else set()
    if all_rows_of(focus.step):
        found |= {*fits(focus), *(["remedies"] if trials_of(focus.result) else [])}
    if len(focus.series.axes) == 2:
        found |= {"heat_bias2", "heat_variance", "heat_total"}
    return [name for name in PANELS if name in found]


def with_few_panels(focus: Focus, over: str = "value") -> Focus:
    """What stands in for the overview, whose panels are too many for a slide. `over` is what is going to change."""
    geometry = type(focus.step.geometry)
    names = _FEW_PANELS[geometry][over]
    if geometry is Rows and not focus.kept:
        names = ("sources", "curves" if focus.series.sweep else "point")
    return Focus(focus.result, replace(focus.view, layout="chosen", panels=names), focus.refit, focus.index)


def chosen_sheet(focus: Focus) -> Sheet:
    """The view's panels. One that the step lacks says so."""
    charts = chosen_charts(focus)
    grid: tuple[tuple[str, ...], ...]
    strips = [name for name, chart in charts.items() if chart.equal and chart.aspect < STRIP]
    others = [name for name in charts if name not in strips]
    if strips and others:
        rows = len(strips) * len(others)
        grid = tuple((strips[row // len(others)], others[row // len(strips)]) for row in range(rows))
        return Sheet(grid, charts, (3, 2))
    columns = (1 if len(strips) <= 2 else 2) if strips else {4: 2}.get(len(others), min(len(others), 3))
    names = list(charts)
    names += names[-1:] * (-len(names) % columns)
    grid = tuple(tuple(names[start : start + columns]) for start in range(0, len(names), columns))
    widths = tuple(3 if charts[name].equal else 4 for name in names) if len(grid) == 1 else ()
    return Sheet(grid, charts, widths)


def chosen_charts(focus: Focus) -> dict[str, Chart]:
    makers = [cache(maker) for maker in _makers(focus)]
    found = {}
    for name in focus.view.panels:
        chart = _single(name, focus) or next((made[name] for maker in makers if name in (made := maker())), None)
        found[name] = _for_a_scene(chart, focus) if chart else words_alone(_excuse(name, focus))
    return found


def _single(name: str, focus: Focus) -> Chart | None:
    validation = focus.refit.validation if focus.refit else None
    match name:
        case "curves":
            return curves(focus)
        case "bars":
            return terms_chart(focus)
        case "point":
            return inspector(focus)
        case "truth":
            return canvas(focus.case.dataset)
        case "remedies":
            return remedies_chart(focus)
        case "validation" if validation:
            return validation_curve(focus, validation)
        case "folds" if validation:
            return folds(focus, validation, fits(focus)["fit"])
    return None


def _makers(focus: Focus) -> list[Callable[[], Mapping[str, Chart]]]:
    """Each makes several charts at once, and is called only if those before it lack the one that is wanted."""
    if isinstance(focus.step.geometry, Interval):
        own = [lambda: along.named_charts(focus, focus.view.panels)]
    elif isinstance(focus.step.geometry, Plane):
        own = [lambda: plane.maps(focus, focus.view.panels)]
    else:
        own = [lambda: {**panels(focus).charts, **fits(focus)}]
    heat = [lambda: {f"heat_{term}": chart for term, chart in heat_maps(focus).items()}] * (len(focus.series.axes) == 2)
    return [*own, lambda: side_charts(focus), *heat]


def _for_a_scene(chart: Chart, focus: Focus) -> Chart:
    """The inspected point is marked only if some panel is about it, and only then does a click choose it."""
    names, has_points = focus.view.panels, chart.zoomable or chart.x.label == "x"
    if not has_points or "point" in names or "dartboard" in names:
        return replace(chart, stacked_legend=False)
    handles = chart.handles and replace(chart.handles, everywhere=True)
    pointers = chart.pointers if handles and handles.subject == "knots" else ()
    return replace(chart, pointers=pointers, handles=handles, zoomable=False, stacked_legend=False)


def _excuse(name: str, focus: Focus) -> str:
    if name in ("bag", "folds", "validation") and focus.refitting:
        return WAITING if focus.refit is None else focus.refit.problem or ABSENT
    table = focus.table
    if table and not table.has_rows and name in ("rows", "answers", "fit", "fits", "spread"):
        return "Saved without the rows"
    return "Remedies are tried last." if name == "remedies" and all_rows_of(focus.step) else ABSENT
