"""The panels of the registry that a step has, and their charts."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from bvdesk.charts.axis import Quantity
from bvdesk.charts.builders.geometries import builder_for
from bvdesk.charts.builders.scores import has_choice_by_score
from bvdesk.charts.chart import Chart, message_chart
from bvdesk.charts.focus import Focus
from bvdesk.charts.registry import all_panels, panels_named

WAITING = "…"
ABSENT = "Not for this model and dataset"


def offered_panels(focus: Focus) -> list[str]:
    """List the names of the panels that the step in view has."""
    return [panel.name for panel in all_panels() if panel.applies(focus)]


def with_main_panels(focus: Focus, over: str = "value") -> Focus:
    """Choose a few panels in place of the overview, which has too many for a slide. `over` is what is going to change."""
    names = builder_for(focus).MAIN_PANELS[over]
    if has_choice_by_score(focus):
        names = ("score", "curves")
    elif focus.table and not focus.kept_count:
        names = ("sources", "curves" if focus.series.sweep else "point")
    return focus.with_view(replace(focus.view, layout="chosen", panels=names))


def build_panels(focus: Focus) -> dict[str, Chart]:
    """Build the charts of the view's panels, by name. One that the step lacks says why."""

    @cache
    def prepare_once(prepare: Callable[[Focus], Any]) -> Any:
        return prepare(focus)

    is_inspecting = focus.inspected_point_count > 0
    charts = {}
    for name in focus.view.panels:
        panel = next((panel for panel in panels_named(name) if panel.applies(focus)), None)
        chart = None
        if panel:
            chart = panel.build(prepare_once(panel.prepare) if panel.prepare else focus)
        if chart is None:
            chart = message_chart(_explain_absence(name, focus))
        elif not is_inspecting:
            chart = _without_inspected_point(chart)
        charts[name] = replace(chart, stacked_legend=False)
    return charts


def side_charts(focus: Focus) -> dict[str, Chart]:
    """Build the charts that only some learners have, by name."""
    charts = {}
    for panel in all_panels():
        if panel.is_side_chart and panel.applies(focus):
            chart = panel.build(panel.prepare(focus) if panel.prepare else focus)
            if chart:
                charts[panel.name] = chart
    return charts


def side_chart(focus: Focus) -> Chart | None:
    """Return the first side chart, for a layout that has room for one."""
    return next(iter(side_charts(focus).values()), None)


def _without_inspected_point(chart: Chart) -> Chart:
    """Take the inspected point's mark off a map or a chart along x, and make any press there an edit."""
    if not (chart.zoomable or chart.x.quantity is Quantity.INPUT):
        return chart
    handles = replace(chart.handles, everywhere=True) if chart.handles else None
    pointers = chart.pointers if handles and handles.subject == "knots" else ()
    return replace(chart, pointers=pointers, handles=handles, zoomable=False)


def _explain_absence(name: str, focus: Focus) -> str:
    for panel in panels_named(name):
        if panel.needs and focus.refitting:
            if focus.refit is None:
                return WAITING
            return focus.refit.problem or ABSENT
        reason = panel.explain_absence(focus) if panel.explain_absence else ""
        if reason:
            return reason
    return ABSENT
