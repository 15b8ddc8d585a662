"""What part of a result is being looked at, and how."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bvdesk.charts.zoom import WHOLE, Zoom
from bvdesk.results.result import Result
from bvdesk.results.step import AgainstTruth, Step
from bvdesk.study.options import Opening
from bvdesk.study.series import Series
from bvdesk.study.study import Study

OVERLAYS = ("true_boundary", "own_boundary", "training_points", "unit_lines")


@dataclass(frozen=True)
class View:
    """All that is chosen about how a result is shown. Numbers count from 0, and `Focus` holds them to what a result has."""

    series: int = 0
    step: int | None = None  # None follows the best
    replicate: int = 0
    point: int | None = None  # None lets the dataset's views choose
    terms: tuple[str, ...] = ()  # the curves; empty for the usual ones
    log_errors: bool = False
    palette: str = "gray"
    true_boundary: bool = True
    own_boundary: bool = True
    training_points: bool = True
    unit_lines: bool = True
    zoom: Zoom = WHOLE
    table: str = "results"  # which of a diagnosis' tables the Table tab shows
    segmented: int | None = None  # the input whose segments are shown; None for the most uneven
    pinned: tuple[Result, ...] = ()  # earlier results, whose curves stay

    def opening(self, result: Result, series: int | None = None, value: float | None = None) -> "View":
        """Where the study says to start, or the arguments do, in this view's style. `series` counts from 1."""
        return self.at_opening_of(result.study, series, value)

    def at_opening_of(self, study: Study, series: int | None = None, value: float | None = None) -> "View":
        """As `opening`, for a study that may have no result yet."""
        opening = study.opening
        number = min(series or opening.series, len(study.series)) - 1
        step = _nearest_step(study.series[number], opening.value if value is None else value, opening.against)
        placed = replace(self, series=number, step=step, replicate=0, point=None, zoom=WHOLE)
        return replace(placed, terms=opening.terms, log_errors=opening.log)

    def style(self) -> dict[str, Any]:
        """The fields that are a matter of taste, and stay from one study to the next."""
        return {name: getattr(self, name) for name in ("palette", *OVERLAYS)}

    def with_pin_replaced(self, old: Result, new: Result) -> "View":
        """For a copy of the result in view: if that is pinned, the pin must stay the very same object."""
        return replace(self, pinned=tuple(new if result is old else result for result in self.pinned))


def _nearest_step(series: Series, value: float | None, against: float | None) -> int | None:
    sweep = series.sweep
    if sweep is None or value is None:
        return None
    row = _nearest(sweep.against.values, against) if sweep.against and against is not None else 0
    return row * len(sweep.values) + _nearest(sweep.values, value)


def _nearest(values: tuple[float, ...], value: float) -> int:
    return int(np.abs(np.subtract(values, value)).argmin())


class Focus:
    """A view held to what the result has."""

    def __init__(self, result: Result, view: View) -> None:
        self.result, self.view = result, view
        self.number = min(view.series, len(result.steps) - 1)
        self.series, self.steps = result.study.series[self.number], result.steps[self.number]
        self.index = result.best(self.number) if view.step is None else min(view.step, len(self.steps) - 1)
        self.step: Step = self.steps[self.index]
        self.kept = len(self.step.detail.kept.values) if isinstance(self.step.detail, AgainstTruth) else 0
        self.replicate = max(0, min(view.replicate, self.kept - 1))

    @property
    def setting(self) -> str:
        """Such as "k = 5"; empty without a sweep."""
        return self.series.setting(self.index)

    @property
    def value(self) -> float | None:
        """On the sweep's first axis; None without a sweep."""
        sweep = self.series.sweep
        return sweep.values[self.series.cases[self.index].indices[0]] if sweep else None

    @property
    def against(self) -> float | None:
        """On the sweep's second axis; None without one."""
        return next(iter(self.series.values_at(self.index)[1:]), None)

    def subject(self, title: str = "") -> str:
        """What a chart with this title must add to say whose fits it shows."""
        several = len(self.result.steps) > 1 or self.view.pinned
        model = self.result.study.labels[self.number] if several else ""
        return ", ".join(filter(None, [model, "" if self.setting in title else self.setting]))

    def study_opening_here(self) -> Study:
        opening = Opening(
            series=self.number + 1,
            value=self.value,
            against=self.against,
            terms=self.view.terms,
            log=self.view.log_errors,
        )
        return replace(self.result.study, opening=opening)

    def point(self, otherwise: int) -> int:
        chosen = self.view.point
        return chosen if chosen is not None and chosen < len(self.step.pointwise.bias2) else otherwise
