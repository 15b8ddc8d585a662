"""Which charts go with which geometry of evaluation points."""

import math
from dataclasses import replace
from typing import Any, Protocol

from bvdesk.charts.builders import along, digits, plane, rows
from bvdesk.charts.builders.choices import choices
from bvdesk.charts.builders.coefficients import coefficients
from bvdesk.charts.builders.members import members
from bvdesk.charts.builders.terms import summary
from bvdesk.charts.chart import Chart, Sheet
from bvdesk.charts.view import Focus, View
from bvdesk.datasets import Dataset
from bvdesk.datasets.geometry import Geometry, Images, Interval, Plane, Rows


class Builder(Protocol):
    """A module of `builders`."""

    INSPECTOR: str  # what a list of figures calls its inspector

    def panels(self, focus: Focus) -> Sheet: ...

    def fits(self, focus: Focus) -> dict[str, Chart]:
        """One fit with its data, and then many fits, where they can be drawn."""

    def inspector(self, focus: Focus) -> Chart: ...

    def preview(self, dataset: Any) -> Chart: ...


_BUILDERS: dict[type[Geometry], Builder] = {Plane: plane, Images: digits, Interval: along, Rows: rows}
_OF_THE_DATA = ("regression", "samples")


def panels(focus: Focus) -> Sheet:
    """The maps, or what stands in their place. Each that depends on the model names it."""
    sheet = _BUILDERS[type(focus.step.geometry)].panels(focus)
    charts = {name: chart if name in _OF_THE_DATA else _named(chart, focus) for name, chart in sheet.charts.items()}
    return replace(sheet, charts=charts)


def fits(focus: Focus) -> dict[str, Chart]:
    return {name: _named(chart, focus) for name, chart in _BUILDERS[type(focus.step.geometry)].fits(focus).items()}


def side_charts(focus: Focus) -> dict[str, Chart]:
    """Those that only some learners have."""
    found = {"choices": choices(focus), "coefficients": coefficients(focus), "members": members(focus)}
    return {name: chart for name, chart in found.items() if chart}


def side_chart(focus: Focus) -> Chart | None:
    return next(iter(side_charts(focus).values()), None)


def inspector(focus: Focus) -> Chart:
    return _named(_BUILDERS[type(focus.step.geometry)].inspector(focus), focus)


def inspector_name(focus: Focus) -> str:
    return _BUILDERS[type(focus.step.geometry)].INSPECTOR


def preview(dataset: Dataset) -> Chart:
    """A preview of the data, before anything is run."""
    return _BUILDERS[dataset.geometry].preview(dataset)


def caption(focus: Focus) -> str:
    """A sentence or two on what the run shows."""
    result, series = focus.result, focus.series
    if verdict := focus.verdict(in_words=True):
        return str(verdict)
    if description := result.study.options.description:
        return description
    opening = f"{series.learner.describe()} on {series.dataset.describe()}, over {result.replicates} training sets."
    best = Focus(result, View(focus.number))
    if not series.sweep or math.isnan(best.step.measures.total.value):
        return opening
    return f"{opening} The error is lowest at {best.setting}: {summary(best)}."


def _named(chart: Chart, focus: Focus) -> Chart:
    return replace(chart, subject=", ".join(filter(None, [focus.subject(chart.title), chart.subject])))
