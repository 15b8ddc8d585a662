"""Curves and densities: many fits around the truth, and the terms along x."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.curves import CURSOR
from bvdesk.charts.builders.point import MEAN, TRUTH, one_output
from bvdesk.charts.builders.terms import drawn, term_name, term_text
from bvdesk.charts.chart import Chart, Line, Pen, Probe, Sheet, dots, strands
from bvdesk.charts.style import DASHED, DASHES, DOTTED
from bvdesk.charts.view import Focus
from bvdesk.core.settings import figure_text
from bvdesk.data import Dataset, KnownTruth
from bvdesk.data.base import ShownSample, thinned
from bvdesk.data.geometry import Geometry, Interval
from bvdesk.results.step import Step
from bvdesk.samples import Array

ONE, MANY = Pen("red", 1.8), Pen("red", 1, opacity=0.3)
DATA = Pen("paper", 0, marker="circle", size=8, fill="text")  # the rim sets a point off from the lines under it
CROWD = Pen("muted", 0, marker="circle", size=3.5)  # many points must not hide the fit
RUG = Pen("muted", 1, opacity=0.5)
TERM_PENS = {
    "bias2": Pen("blue"),
    "variance": Pen("red", dash=DASHED),
    "noise": Pen("muted", 1.4, DOTTED),
    "sampling_variance": Pen("red", 1.2, DASHES[3], opacity=0.6),
    "optimisation_variance": Pen("red", 1.2, DOTTED),
}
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


def panels(focus: Focus) -> Sheet:
    result, step, dataset = focus.result, focus.step, focus.series.cases[focus.index].dataset
    x, detail, functions = _interval(step.geometry).x, step.against_truth, _Functions.of(step)
    x_axis = _across(dataset, "x" if dataset.domain.dimensions == 1 else "x₁, through the mode")
    y_axis = _heights(dataset, functions.truth, step.pointwise.noise)
    terms = {term: _term_line(focus, term) for term in TERM_PENS if term in step.pointwise.by_name()}
    terms_axis = Axis.around("", np.concatenate([[0], *(line.y for line in terms.values())]))
    at = f", {focus.setting}" if focus.setting else ""

    def probe(place: float, _height: float) -> Probe:
        point = int(np.abs(x - place).argmin())
        values = {"truth": figure_text(detail.truth[point, 0]), "mean fit": figure_text(detail.mean_fit[point, 0])}
        values |= {term_name(result, term): term_text(result, focus.step, term, point) for term in terms}
        text = "   ".join(f"{name} {value}" for name, value in values.items())
        return Probe(f"At x = {figure_text(x[point])}:   {text}", point)

    def chart(title: str, axis: Axis, named: dict[str, Line]) -> Chart:
        pointer = dots([x[_inspected(focus)]] * 2, [axis.low, axis.high], replace(CURSOR, width=1))
        legend = tuple((name, replace(line.pen, opacity=1)) for name, line in named.items())
        layers = tuple(named.values())
        return Chart(title, x_axis, axis, layers, legend, stacked_legend=True, pointers=(pointer,), probe=probe)

    truth = Line(functions.x, functions.truth, TRUTH)
    one = {
        "truth": truth,
        "fit": Line(functions.fit_x[focus.replicate], functions.fits[focus.replicate], ONE),
        "data": _data(dataset, detail.kept.training_set(focus.replicate), y_axis),
    }
    many = {
        "fits": strands(functions.fit_x, functions.fits, MANY),
        "mean": Line(functions.x, functions.mean, MEAN),
        "truth": truth,
    }
    along = {term_name(result, term): line for term, line in terms.items()}
    charts = {
        "fit": chart(f"Fit {focus.replicate + 1}{at}", y_axis, one),
        "fits": chart(f"{focus.kept} fits{at}", y_axis, many),
        "terms": chart("The terms along x", terms_axis, along),
    }
    return Sheet((tuple(charts),), charts)


def inspector(focus: Focus) -> Chart:
    point = _inspected(focus)
    return one_output(focus, point, f"At x = {figure_text(_interval(focus.step.geometry).x[point])}")


def preview(dataset: KnownTruth) -> Chart:
    problem = dataset.problem()
    sample, line = ShownSample.of(problem.draw(np.random.default_rng(0))), _interval(problem.geometry)
    x = line.x if line.dense_x is None else line.dense_x
    truth = problem.truth[: len(x), 0] if line.dense_truth is None else line.dense_truth
    y_axis = _heights(dataset, truth, problem.noise)
    return Chart("", _across(dataset, ""), y_axis, (Line(x, truth, MEAN), _data(dataset, sample, y_axis)), bare=True)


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


def _across(dataset: Dataset, label: str) -> Axis:
    """With room for a point that lies at either end."""
    return Axis.around(label, np.array(dataset.domain.extent, float), margin=0.02)


def _inspected(focus: Focus) -> int:
    count = len(_interval(focus.step.geometry).x)
    return min(focus.point(3 * count // 10), count - 1)


def _heights(dataset: Dataset, truth: Array, noise: Array | None) -> Axis:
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
