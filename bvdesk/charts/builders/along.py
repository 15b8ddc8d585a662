"""Curves and densities: many fits around the truth, and the terms along x."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.curves import CURSOR
from bvdesk.charts.builders.dartboard import dartboard
from bvdesk.charts.builders.point import MEAN, TRUTH, one_output
from bvdesk.charts.builders.terms import drawn, in_loss, term_name, term_text
from bvdesk.charts.builders.touched import WHAT_IF, TouchedSet
from bvdesk.charts.chart import Band, Chart, Line, Pen, Probe, Sheet, strands, through
from bvdesk.charts.style import DASHED, DASHES, DOTTED
from bvdesk.charts.view import Focus, can_be_touched
from bvdesk.core.samples import Array
from bvdesk.core.settings import figure_text
from bvdesk.datasets import Dataset, KnownTruth
from bvdesk.datasets.base import ShownSample, thinned
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.geometry import Geometry, Interval
from bvdesk.engine.results.step import Step

ONE, MANY = Pen("variance", 2.2), Pen("variance", 1, opacity=0.3)
GAP, SPREAD = Pen("bias", 8, opacity=0.3), Pen("variance", 8, opacity=0.25)
EDGE = Pen("variance", 2)  # of the spread
DATA = Pen("paper", 0, marker="circle", size=8, fill="data")  # the rim sets a point off from the lines under it
CROWD = Pen("data", 0, marker="circle", size=4.5, opacity=0.75)  # many points must not hide the fit
RUG = Pen("data", 1, opacity=0.5)
TERM_PENS = {
    "bias2": Pen("bias"),
    "variance": Pen("variance", dash=DASHED),
    "noise": Pen("noise", 1.4, DOTTED),
    "sampling_variance": Pen("variance", 1.2, DASHES[3], opacity=0.6),
    "optimisation_variance": Pen("variance", 1.2, DOTTED),
}
MEMBER = Pen("indigo", 1, opacity=0.25)
INSPECTOR = "Point inspector"
MOST_MARKED = 40  # points that are few enough to be marked boldly, one by one


@dataclass(frozen=True)
class _Functions:
    """The truth, the mean fit and the kept fits, on the densest grid that a step has."""

    x: Array
    truth: Array
    mean: Array
    fit_x: Array  # (kept, points), as is `fits`
    fits: Array

    @classmethod
    def of(cls, step: Step) -> "_Functions":
        line, detail, kept = _interval(step.geometry), step.against_truth, step.against_truth.kept
        dense = line.dense_x, line.dense_truth, detail.dense_mean_fit, kept.dense
        if line.dense_x is None:
            points = _along_x(line)
            dense = line.x[points], detail.truth[points, 0], detail.mean_fit[points, 0], kept.values[:, points, 0]
        x, truth, mean, fits = map(np.asarray, dense)
        fit_x = np.broadcast_to(x, fits.shape)
        if kept.at_inputs is not None and kept.inputs is not None:  # each fit passes through its answers there too
            fit_x, fits = np.hstack([fit_x, kept.inputs[..., 0]]), np.hstack([fits, kept.at_inputs])
            order = fit_x.argsort(axis=1)
            fit_x, fits = np.take_along_axis(fit_x, order, 1), np.take_along_axis(fits, order, 1)
        return cls(x, truth, mean, fit_x, fits)


class _Charts:
    def __init__(self, focus: Focus) -> None:
        self.focus, self.dataset = focus, focus.case.dataset
        self.x, self.functions = _interval(focus.step.geometry).x, _Functions.of(focus.step)
        if isinstance(self.dataset, Curve):  # a fit must not be seen to go wild where no term counts it
            self.x_axis = Axis.around("x", np.array(self.dataset.judged_extent), margin=0.015)
        else:
            self.x_axis = across(self.dataset, "x" if self.dataset.domain.dimensions == 1 else "x₁, through the mode")
        self.y_axis = heights(self.dataset, self.functions.truth, focus.step.pointwise.noise)
        self.at = f", {focus.setting}" if focus.setting else ""
        self.truth = Line(self.functions.x, self.functions.truth, TRUTH)
        self.touched = TouchedSet.of(focus) if can_be_touched(self.dataset) else None

    def sample(self) -> Chart:
        return self._chart(f"Training set {self.focus.replicate + 1}", {"truth": self.truth, "data": self._data})

    def fit(self) -> Chart:
        focus, functions, refit = self.focus, self.functions, self.focus.shown_refit
        lines = {
            "truth": self.truth,
            "fit": Line(functions.fit_x[focus.replicate], functions.fits[focus.replicate], ONE),
        }
        if focus.what_if:
            lines["fit"] = replace(lines["fit"], pen=replace(ONE, opacity=0.45))
        if refit and refit.x is not None and refit.values is not None:
            name, pen = ("what if", WHAT_IF) if focus.what_if else ("fit", ONE)
            lines[name] = Line(refit.x, refit.values, pen)
        chart = self._chart(f"Fit {focus.replicate + 1}{self.at}", lines | {"data": self._data})
        return self.touched.on(chart, focus) if self.touched else chart

    def many(self) -> Chart:
        return self._chart(self._title_of_many, {"fits": self._fits, "truth": self.truth})

    def fits(self) -> Chart:
        lines = {"fits": self._fits, "mean": self._mean, "truth": self.truth}
        chart = self._chart(self._title_of_many, lines)
        if self.focus.view.pile:  # the gap of a few fits' mean is not yet the bias
            return chart
        return replace(chart, layers=(replace(self._gap, opacity=GAP.opacity / 2), *chart.layers))

    def gap(self) -> Chart:
        chart = self._chart(f"The mean fit{self.at}", {"mean": self._mean, "truth": self.truth})
        legend = (*chart.legend, (f"the gap: {self._with_its_value('bias2')}", GAP))
        return replace(chart, layers=(self._gap, *chart.layers), legend=legend, subject=self.focus.result.loss.title)

    def spread(self) -> Chart:
        """The band is the square root of the variance, to each side of the mean."""
        line = _term_line(self.focus, "variance")
        reach, mean = np.sqrt(np.interp(self.functions.x, line.x, line.y.clip(0))), self._mean
        chart = self._chart(self._title_of_many, {"fits": self._fits, "mean": mean})
        if self.dataset.domain.task == "density":  # its variance is not a squared distance
            return chart
        band = Band(mean.x, mean.y - reach, mean.y + reach, SPREAD.ink, SPREAD.opacity)
        edges = strands(mean.x, np.stack([band.low, band.high]), EDGE)
        legend = (*chart.legend, (f"the spread: {self._with_its_value('variance')}", SPREAD))
        return replace(chart, layers=(band, *chart.layers, edges), legend=legend, subject=self.focus.result.loss.title)

    def bag(self) -> Chart | None:
        refit = self.focus.refit
        if refit is None or refit.members is None or refit.x is None or refit.values is None or self.touched is None:
            return None
        lines = {"members": strands(refit.x, refit.members, MEMBER), "their mean": Line(refit.x, refit.values, ONE)}
        chart = self._chart(
            f"Inside fit {self.focus.replicate + 1}{self.at}", lines | {"truth": self.truth, "data": self._data}
        )
        return self.touched.on(chart, self.focus)

    def terms(self) -> Chart:
        lines = {term_name(self.focus.result, term): _term_line(self.focus, term) for term in self._term_keys}
        axis = Axis.around(self.focus.result.loss.title, np.concatenate([[0], *(line.y for line in lines.values())]))
        return self._chart("The terms along x", lines, axis)

    def dartboard(self) -> Chart:
        first, second = self._marked
        return dartboard(self.focus, (first, second), (f"x = {self.x[first]:.3g}", f"x = {self.x[second]:.3g}"))

    def _with_its_value(self, term: str) -> str:
        return f"{term_name(self.focus.result, term)} {term_text(self.focus.result, self.focus.step, term)}"

    @property
    def _title_of_many(self) -> str:
        return f"{self.focus.pile} fit{'s' * (self.focus.pile != 1)}{self.at}"

    @property
    def _term_keys(self) -> list[str]:
        return [term for term in TERM_PENS if term in self.focus.step.pointwise.by_name()]

    @property
    def _marked(self) -> tuple[int, ...]:
        second = min(self.focus.second_point(8 * len(self.x) // 10), len(self.x) - 1)
        return (_inspected(self.focus), second)[: 1 + self.focus.has_dartboard]

    @cached_property
    def _data(self) -> Line:
        shown = _data(self.dataset, self.focus.step.against_truth.kept.training_set(self.focus.replicate), self.y_axis)
        return through(self.touched.points, shown.pen) if self.touched and self.focus.what_if else shown

    @cached_property
    def _fits(self) -> Line:
        """A few are drawn more boldly."""
        pile = self.focus.pile
        pen = replace(MANY, opacity=max(MANY.opacity, pile**-0.4))
        return strands(self.functions.fit_x[:pile], self.functions.fits[:pile], pen)

    @cached_property
    def _mean(self) -> Line:
        functions, mean = self.functions, self.functions.mean
        if self.focus.view.pile:
            piled = zip(functions.fit_x[: self.focus.pile], functions.fits[: self.focus.pile], strict=True)
            mean = np.mean([np.interp(functions.x, x, fit) for x, fit in piled], axis=0)
        return Line(functions.x, mean, MEAN)

    @property
    def _gap(self) -> Band:
        mean, truth = self._mean.y, self.functions.truth
        return Band(self.functions.x, np.minimum(mean, truth), np.maximum(mean, truth), GAP.ink, GAP.opacity)

    def _chart(self, title: str, named: dict[str, Line], axis: Axis | None = None) -> Chart:
        axis = axis or self.y_axis
        pointer = strands(self.x[list(self._marked), None], np.array([-1e300, 1e300]), replace(CURSOR, width=1))
        legend = tuple((name, replace(line.pen, opacity=1)) for name, line in named.items())
        return Chart(
            title,
            self.x_axis,
            axis,
            tuple(named.values()),
            legend,
            stacked_legend=True,
            is_wide=True,
            pointers=(pointer,),
            probe=self._probe,
        )

    def _probe(self, place: float, _height: float) -> Probe:
        point, result, step = int(np.abs(self.x - place).argmin()), self.focus.result, self.focus.step
        detail = step.against_truth
        values = {"truth": figure_text(detail.truth[point, 0]), "mean fit": figure_text(detail.mean_fit[point, 0])}
        values |= {term_name(result, term): term_text(result, step, term, point) for term in self._term_keys}
        text = "   ".join(f"{name} {value}" for name, value in values.items())
        is_second = np.abs(np.subtract(self._marked, point)).argmin() == 1
        return Probe(
            f"At x = {figure_text(self.x[point])}:   {in_loss(result, text)}", point, is_second=bool(is_second)
        )


def panels(focus: Focus) -> Sheet:
    charts = named_charts(focus, ("fit", "fits", "terms"))
    return Sheet((tuple(charts),), charts)


def fits(focus: Focus) -> dict[str, Chart]:
    return named_charts(focus, ("fit", "fits"))


def named_charts(focus: Focus, names: Sequence[str]) -> dict[str, Chart]:
    """Those of the names that a curve or a density has."""
    own = _Charts(focus)
    makers = (own.sample, own.fit, own.many, own.fits, own.gap, own.spread, own.bag, own.terms, own.dartboard)
    by_name = {maker.__name__: maker for maker in makers}
    return {name: chart for name in names if name in by_name and (chart := by_name[name]())}


def inspector(focus: Focus) -> Chart:
    point = _inspected(focus)
    return one_output(focus, point, f"At x = {figure_text(_interval(focus.step.geometry).x[point])}")


def preview(dataset: KnownTruth) -> Chart:
    problem = dataset.problem()
    sample, line = ShownSample.of(problem.draw(np.random.default_rng(0))), _interval(problem.geometry)
    x = line.x if line.dense_x is None else line.dense_x
    truth = problem.truth[: len(x), 0] if line.dense_truth is None else line.dense_truth
    y_axis = heights(dataset, truth, problem.noise)
    return Chart("", across(dataset, ""), y_axis, (Line(x, truth, TRUTH), _data(dataset, sample, y_axis)), bare=True)


def _interval(geometry: Geometry) -> Interval:
    assert isinstance(geometry, Interval)
    return geometry


def _along_x(line: Interval) -> Array:
    """The evaluation points to draw. A density in several dimensions has others, off the line."""
    return np.arange(len(line.x))[thinned(len(line.x))]


def _term_line(focus: Focus, term: str) -> Line:
    line = _interval(focus.step.geometry)
    points, pen = _along_x(line), TERM_PENS[term]
    if len(points) <= MOST_MARKED:
        pen = replace(pen, marker="circle", size=4.5)
    return Line(line.x[points], drawn(focus.result, term, focus.step.pointwise.by_name()[term][points]), pen)


def across(dataset: Dataset, label: str) -> Axis:
    """With room for a point that lies at either end."""
    return Axis.around(label, np.array(dataset.domain.extent, float), margin=0.02)


def _inspected(focus: Focus) -> int:
    count = len(_interval(focus.step.geometry).x)
    return min(focus.point(3 * count // 10), count - 1)


def heights(dataset: Dataset, truth: Array, noise: Array | None) -> Axis:
    """From the truth alone, so that it holds still along the sweep, and a wild fit cannot wreck it."""
    if dataset.domain.task == "density":
        return Axis("density", 0, 1.7 * float(truth.max()))
    reach = 2.8 * float(np.sqrt(noise[0])) if noise is not None else 0
    return Axis.around("y", np.array([truth.min() - reach, truth.max() + reach]), margin=0.08)


def _data(dataset: Dataset, sample: ShownSample, y_axis: Axis) -> Line:
    inputs, targets = sample.inputs, sample.targets
    if dataset.domain.task == "density":
        return strands(inputs[:300, :1], np.array([0, 0.04 * y_axis.high]), RUG)
    pen = DATA if len(inputs) <= MOST_MARKED else CROWD
    return Line(inputs[:, 0], targets, pen)
