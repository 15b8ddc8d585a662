"""Curves and densities: many fits around the truth, and the terms along x."""

from dataclasses import replace

import numpy as np

from bvdesk.datasets import Dataset
from bvdesk.figures.axis import Axis
from bvdesk.figures.chart import Chart, Line, Pen, Probe, Sheet, dots, strands
from bvdesk.figures.curves import CURSOR, term_name
from bvdesk.figures.point import MEAN, TRUTH, one_output
from bvdesk.figures.style import DASHED, DASHES, DOTTED
from bvdesk.figures.view import Focus
from bvdesk.samples import Array
from bvdesk.settings import figure_text

ONE, MANY = Pen("red", 1.8), Pen("red", 1, opacity=0.3)
DATA = Pen("muted", 0, marker="circle", size=3.5)
RUG = Pen("muted", 1, opacity=0.5)
TERM_PENS = {"bias2": Pen("blue"), "variance": Pen("red", dash=DASHED), "noise": Pen("muted", 1.4, DOTTED)}
TERM_PENS |= {"sampling_variance": Pen("green", 1.4, DASHES[3]), "optimisation_variance": Pen("purple", 1.4, DASHES[4])}
MOST_DRAWN = 600  # points along a line


def panels(focus: Focus) -> Sheet:
    arrays, dataset = focus.arrays, focus.series.steps[focus.index][0]
    drawn = slice(0, len(arrays["x"]), -(-len(arrays["x"]) // MOST_DRAWN))
    x, truth, fits = arrays["x"][drawn], arrays["truth"][drawn, 0], arrays["fits"][:, drawn, 0]
    x_axis = Axis("x" if dataset.domain.dimensions == 1 else "x₁, through the mode", *dataset.domain.extent)
    y_axis = _heights(dataset, truth, arrays.get("noise"))
    terms = {term: arrays[term][drawn] for term in TERM_PENS if term in arrays}
    terms_axis = Axis.around("", np.concatenate([[0], *terms.values()]))
    at = f", {focus.setting}" if focus.setting else ""

    def probe(place: float, _height: float) -> Probe:
        point = int(np.abs(arrays["x"] - place).argmin())
        values = {"truth": arrays["truth"][point, 0], "mean fit": arrays["mean"][point, 0]}
        values |= {term_name(focus.result, term): arrays[term][point] for term in terms}
        text = "   ".join(f"{name} {figure_text(value)}" for name, value in values.items())
        return Probe(f"At x = {figure_text(arrays['x'][point])}:   {text}", point)

    def chart(title: str, axis: Axis, named: dict[str, Line]) -> Chart:
        pointer = dots([arrays["x"][_inspected(focus)]] * 2, [axis.low, axis.high], replace(CURSOR, width=1))
        legend = tuple((name, replace(line.pen, opacity=1)) for name, line in named.items())
        return Chart(title, x_axis, axis, tuple(named.values()), legend, pointers=(pointer,), probe=probe)

    data = _data(dataset, arrays["inputs"][focus.replicate], arrays["targets"][focus.replicate], y_axis)
    true, mean = Line(x, truth, TRUTH), Line(x, arrays["mean"][drawn, 0], MEAN)
    one = {"data": data, "truth": true, "fit": Line(x, fits[focus.replicate], ONE)}
    along = {term_name(focus.result, term): Line(x, values, TERM_PENS[term]) for term, values in terms.items()}
    charts = {
        "fit": chart(f"Fit {focus.replicate + 1}{at}", y_axis, one),
        "fits": chart(f"{focus.kept} fits{at}", y_axis, {"fits": strands(x, fits, MANY), "mean": mean, "truth": true}),
        "terms": chart(f"The terms along x{at}", terms_axis, along),
    }
    return Sheet((tuple(charts),), {name: replace(each, stacked_legend=True) for name, each in charts.items()})


def inspector(focus: Focus) -> Chart:
    point = _inspected(focus)
    return one_output(focus, point, f"At x = {figure_text(focus.arrays['x'][point])}")


def preview(dataset: Dataset) -> Chart:
    problem = dataset.problem()
    portrait, x = dataset.portrait(problem.draw(np.random.default_rng(0))), problem.scene["x"]
    drawn = slice(0, len(x), -(-len(x) // MOST_DRAWN))
    y_axis = _heights(dataset, problem.truth[drawn, 0], problem.noise)
    layers = (
        _data(dataset, portrait["inputs"], portrait["targets"], y_axis),
        Line(x[drawn], problem.truth[drawn, 0], MEAN),
    )
    return Chart("", Axis("", *dataset.domain.extent), y_axis, layers, bare=True)


def _inspected(focus: Focus) -> int:
    count = len(focus.arrays["x"])
    return min(focus.point(3 * count // 10), count - 1)


def _heights(dataset: Dataset, truth: Array, noise: Array | None) -> Axis:
    """From the truth alone, so that it holds still along the sweep, and a wild fit cannot wreck it."""
    if dataset.domain.scenery == "density":
        return Axis("density", 0, 1.7 * float(truth.max()))
    reach = 2.8 * float(np.sqrt(noise[0])) if noise is not None else 0
    return Axis.around("y", np.array([truth.min() - reach, truth.max() + reach]), margin=0.08)


def _data(dataset: Dataset, inputs: Array, targets: Array, y_axis: Axis) -> Line:
    if dataset.domain.scenery == "density":
        return strands(inputs[:300, :1], np.array([0, 0.04 * y_axis.high]), RUG)
    return Line(inputs[:, 0], targets, DATA)
