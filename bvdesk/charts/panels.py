"""Which charts go with which kind of dataset."""

from dataclasses import replace
from typing import Protocol

from bvdesk.charts.builders import along, digits, plane, rows
from bvdesk.charts.builders.curves import summary
from bvdesk.charts.chart import Chart, Sheet
from bvdesk.charts.view import Focus, View
from bvdesk.data import Dataset
from bvdesk.results.verdict import verdict


class Scenery(Protocol):
    def panels(self, focus: Focus) -> Sheet: ...

    def inspector(self, focus: Focus) -> Chart: ...

    def preview(self, dataset: Dataset) -> Chart: ...


_SCENERIES: dict[str, Scenery] = {"plane": plane, "digits": digits, "curve": along, "density": along, "table": rows}
_OF_THE_DATA = ("regression", "samples")


def scenery_of(dataset: Dataset) -> Scenery:
    return _SCENERIES[dataset.domain.scenery]


def panels(focus: Focus) -> Sheet:
    """The maps, or what stands in their place. Each that depends on the model names it."""
    sheet = scenery_of(focus.series.dataset).panels(focus)
    charts = {name: chart if name in _OF_THE_DATA else _named(chart, focus) for name, chart in sheet.charts.items()}
    return replace(sheet, charts=charts)


def inspector(focus: Focus) -> Chart:
    return _named(scenery_of(focus.series.dataset).inspector(focus), focus)


def _named(chart: Chart, focus: Focus) -> Chart:
    return replace(chart, subject=focus.subject(chart.title))


def caption(focus: Focus) -> str:
    """A sentence or two on what the run shows."""
    options, series = focus.result.study.options, focus.series
    if focus.result.study.of_tables:
        return verdict(focus.result, focus.number, focus.index)
    if options.description:
        return options.description
    best = Focus(focus.result, View(focus.number))
    opening = (
        f"{series.learner.describe()} on {series.dataset.describe()}, over {focus.result.replicates} training sets."
    )
    if best.step.numbers["total"] != best.step.numbers["total"]:
        return opening
    return f"{opening} The total is lowest at {best.setting}: {summary(best)}." if series.sweep else opening
