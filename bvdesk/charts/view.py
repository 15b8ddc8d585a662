"""What part of a result is being looked at, and how."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from bvdesk.charts.zoom import WHOLE, Zoom
from bvdesk.datasets import Dataset, KnownTruth
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.geometry import Plane
from bvdesk.datasets.plane import PaintedPlane
from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.findings import diagnosis_of, table_of, verdict_of
from bvdesk.diagnosis.input_grid import input_grid
from bvdesk.diagnosis.records import all_rows_of, held_out_detail
from bvdesk.diagnosis.table import Table
from bvdesk.diagnosis.verdict import Verdict
from bvdesk.engine.evaluation.known_truth.refit import Refit, Refitting
from bvdesk.engine.evaluation.known_truth.validation import Validating
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.step import AgainstTruth, Step
from bvdesk.engine.study.opening import Compared, Layout, Opening
from bvdesk.engine.study.series import Case, Series
from bvdesk.engine.study.study import Study
from bvdesk.engine.study.what_if import WhatIf
from bvdesk.learners.builtin.cross_validated import CrossValidated
from bvdesk.learners.builtin.network import Network

OVERLAYS = ("true_boundary", "own_boundary", "training_points", "unit_lines")


class Place(NamedTuple):
    """Of a step in a result."""

    series: int
    step: int | None  # None follows the best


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
    layout: Layout = "overview"
    compared: tuple[Place, ...] = ()  # side by side; empty for the usual ones
    what_if: WhatIf = field(default_factory=WhatIf)  # of the replicate in view
    panels: tuple[str, ...] = ()  # of the layout "chosen"
    second_point: int | None = None  # the dartboard's other one
    own_scale: bool = (
        False  # whether the error maps take their scale from the value in view, and not from the whole sweep
    )
    pile: int | None = (
        None  # how many fits are drawn, with their own mean; None for all, with the mean of every replicate
    )
    trained_to: int | None = None  # the iteration at which a network's fit is shown; None for its last

    def opening(self, result: Result, series: int | None = None, value: float | None = None) -> "View":
        """Where the study says to start, or the arguments do, in this view's style. `series` counts from 1."""
        return self.at_opening_of(result.study, series, value)

    def at_opening_of(self, study: Study, series: int | None = None, value: float | None = None) -> "View":
        """As `opening`, for a study that may have no result yet."""
        opening = study.opening
        number = min(series or opening.series, len(study.series)) - 1
        step = _nearest_step(study.series[number], opening.value if value is None else value, opening.against)
        placed = replace(self, series=number, step=step, replicate=opening.replicate - 1, point=None, zoom=WHOLE)
        return replace(
            placed,
            terms=opening.terms,
            log_errors=opening.log,
            layout=opening.layout or _implied_layout(opening) or usual_layout(study.series[number]),
            compared=tuple(_place_of(column, study, number) for column in opening.compare),
            what_if=opening.what_if,
            panels=opening.panels,
            second_point=None,
            own_scale=opening.own_scale,
            pile=opening.fits,
            trained_to=None,
        )

    def style(self) -> dict[str, Any]:
        """The fields that are a matter of taste, and stay from one study to the next."""
        return {name: getattr(self, name) for name in ("palette", *OVERLAYS)}

    def with_pin_replaced(self, old: Result, new: Result) -> "View":
        """For a copy of the result in view: if that is pinned, the pin must stay the very same object."""
        return replace(self, pinned=tuple(new if result is old else result for result in self.pinned))


def usual_layout(series: Series) -> Layout:
    dataset = series.dataset
    if series.sweep and series.sweep.against:
        return "heat-map"
    is_hand_made = isinstance(dataset, PaintedPlane) or (
        isinstance(dataset, Curve) and (dataset.formula or dataset.knots)
    )
    return "hands-on" if is_hand_made or (isinstance(dataset, Table) and has_hands_on(dataset)) else "overview"


def can_be_touched(dataset: Dataset) -> bool:
    """Whether the points of a training set can."""
    return isinstance(dataset, Curve) or dataset.geometry is Plane


def has_hands_on(dataset: Dataset) -> bool:
    """A table of one or two inputs has that layout too, to show its data and fits."""
    return can_be_touched(dataset) or (isinstance(dataset, Table) and input_grid(dataset.frame) is not None)


def _implied_layout(opening: Opening) -> Layout | None:
    return "chosen" if opening.panels else "side-by-side" if opening.compare else None


def _place_of(column: Compared, study: Study, in_view: int) -> Place:
    number = min(column.series or in_view + 1, len(study.series)) - 1
    return Place(number, _nearest_step(study.series[number], column.value, column.against))


def _nearest_step(series: Series, value: float | None, against: float | None) -> int | None:
    sweep = series.sweep
    if sweep is None or value is None:
        return None
    row = _nearest(sweep.against.values, against) if sweep.against and against is not None else 0
    return row * len(sweep.values) + _nearest(sweep.values, value)


def _nearest(values: tuple[float, ...], value: float) -> int:
    return int(np.abs(np.subtract(values, value)).argmin())


class Focus:
    """A view held to what the result has.

    `refit` is the outcome of `refitting`, or of a slightly earlier one. `best` stands in for the best step, which a few
    replicates cannot tell.
    """

    def __init__(self, result: Result, view: View, refit: Refit | None = None, best: int | None = None) -> None:
        self.result, self.view, self.refit = result, view, refit
        self.number = min(view.series, len(result.steps) - 1)
        self.series, self.steps = result.study.series[self.number], result.steps[self.number]
        step = best if view.step is None else view.step
        self.index = result.best(self.number) if step is None else min(step, len(self.steps) - 1)
        self.step: Step = self.steps[self.index]
        detail = self.step.detail
        kept = detail.kept if isinstance(detail, AgainstTruth) else held_out_detail(self.step).drawn
        self.kept = len(kept.values) if kept else 0
        self.replicate = max(0, min(view.replicate, self.kept - 1))
        self.pile = min(max(view.pile, self.replicate + 1), self.kept) if view.pile else self.kept

    def at(self, series: int, step: int | None) -> "Focus":
        return Focus(self.result, replace(self.view, series=series, step=step))

    @property
    def case(self) -> Case:
        return self.series.cases[self.index]

    @property
    def table(self) -> Table | None:
        """The dataset of the step in view, if it is a table."""
        return table_of(self.result, self.number, self.index)

    @property
    def diagnosis(self) -> Diagnosis | None:
        return diagnosis_of(self.result, self.number, self.index)

    def verdict(self, in_words: bool = False) -> Verdict | None:
        return verdict_of(self.result, self.number, self.index, in_words=in_words)

    @property
    def layout(self) -> Layout:
        """The view's, if this step has what that needs."""
        has_fits = can_be_touched(self.case.dataset) or (all_rows_of(self.step) is not None and self.kept > 0)
        needs = {"hands-on": has_fits, "heat-map": len(self.series.axes) == 2, "chosen": bool(self.view.panels)}
        return self.view.layout if needs.get(self.view.layout, True) else "overview"

    @property
    def what_if(self) -> WhatIf:
        """The view's, unless it is about a training set that is not here."""
        applies = can_be_touched(self.case.dataset) and self.replicate == self.view.replicate
        return self.view.what_if if applies else WhatIf()

    @property
    def trained_to(self) -> int | None:
        is_network = isinstance(self.case.learner, Network) and can_be_touched(self.case.dataset)
        return self.view.trained_to if is_network else None

    @property
    def can_be_validated(self) -> bool:
        return isinstance(self.case.learner, CrossValidated) or any(
            axis.owner == "learner" for axis in self.series.axes[:1]
        )

    @property
    def refitting(self) -> Refitting | None:
        """The work that its charts wait for, if any."""
        dataset, learner, best = self.case.dataset, self.case.learner, self.step.best
        panels = self.view.panels if self.layout == "chosen" and can_be_touched(dataset) else ()
        members = "bag" in panels and learner.has_members
        validation = ("folds" in panels or "validation" in panels) and self.can_be_validated
        if not (isinstance(dataset, KnownTruth) and (self.what_if or self.trained_to or members or validation)):
            return None
        learner = learner.changed(best.setting, best.value) if best else learner
        learner = learner.changed("iterations", self.trained_to) if self.trained_to else learner
        along = self._validating() if validation and self.series.axes else None
        options = self.result.study.options
        return Refitting(dataset, learner, options, self.replicate, self.what_if, members, validation, along)

    def _validating(self) -> Validating:
        loss, cases = self.result.study.options.loss, self.series.cases
        variants = tuple(cases[index].learner.for_loss(loss) for index in self.series.along_first_axis(self.index))
        return Validating(self.series.axes[0], variants, self.case.indices[0])

    @property
    def shown_refit(self) -> Refit | None:
        """The fit to draw in place of the replicate's own."""
        replaces = bool(self.what_if or self.trained_to)
        return self.refit if replaces and self.refit and self.refit.values is not None else None

    def refitted(self) -> "Focus":
        """With that work done."""
        return Focus(self.result, self.view, work.run(), self.index) if (work := self.refitting) else self

    @property
    def setting(self) -> str:
        """Such as "k = 5"; empty without a sweep."""
        return self.series.in_words(self.index)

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
            layout=None
            if self.layout == usual_layout(self.series) and not (self.view.compared or self.view.panels)
            else self.layout,
            panels=self.view.panels,
            fits=self.view.pile,
            own_scale=self.view.own_scale,
            compare=tuple(self._as_compared(place) for place in self.view.compared),
            replicate=self.replicate + 1,
            what_if=self.what_if,
        )
        return replace(self.result.study, opening=opening)

    def _as_compared(self, place: Place) -> Compared:
        other = self.at(*place)
        return Compared(series=other.number + 1, value=other.value, against=other.against)

    def point(self, otherwise: int) -> int:
        return self._held(self.view.point, otherwise)

    def second_point(self, otherwise: int) -> int:
        return self._held(self.view.second_point, otherwise)

    def _held(self, chosen: int | None, otherwise: int) -> int:
        return chosen if chosen is not None and chosen < len(self.step.pointwise.bias2) else otherwise

    @property
    def has_dartboard(self) -> bool:
        return self.layout == "chosen" and "dartboard" in self.view.panels
