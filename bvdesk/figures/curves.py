"""The integrated terms against the swept setting."""

from dataclasses import replace

import numpy as np

from bvdesk.experiment.result import Result
from bvdesk.figures.axis import Axis, figure_text
from bvdesk.figures.chart import Band, Chart, Layer, Line, Pen, Probe, dots, strands
from bvdesk.figures.style import DASHES, MARKERS, SERIES_INKS
from bvdesk.figures.view import Focus
from bvdesk.samples import Array
from bvdesk.settings import number_text

TERMS = {
    "bias2": ("bias²", Pen("blue", marker="circle")),
    "variance": ("variance", Pen("red", marker="cross", size=8)),
    "total": ("total", Pen("text", marker="plus", size=8)),
    "noise": ("noise", Pen("muted", 1.2, marker="square", size=4)),
    "train_error": ("training error", Pen("green", marker="triangle")),
    "error_rate": ("misclassified", Pen("purple", marker="diamond", size=8)),
}
BEST = Pen("amber", 0, marker="circle", size=16, fill="")
CURSOR = Pen("pick", 1.4, opacity=0.8)


def term_name(result: Result, term: str) -> str:
    return TERMS[term][0]


def available_terms(result: Result) -> list[str]:
    return [term for term in TERMS if any(term in steps[0].numbers for steps in result.steps)]


def shown_terms(focus: Focus) -> list[str]:
    available = available_terms(focus.result)
    usual = available[:3] if len(focus.result.steps) <= 2 else ["total"]
    return [term for term in available if term in focus.view.terms] or usual


def summary(focus: Focus) -> str:
    """The terms at the cursor."""
    numbers = focus.step.numbers
    parts = [
        f"{term_name(focus.result, term)} {figure_text(numbers[term])}" for term in available_terms(focus.result)[:3]
    ]
    return f"{parts[0]} + {parts[1]} = {parts[2]}"


def curves(focus: Focus) -> Chart:
    result, terms = focus.result, shown_terms(focus)
    swept = [series.sweep for series in result.study.series if series.sweep]
    x_axis = _sweep_axis(result) if swept else _terms_axis(result, terms)
    layers: list[Layer] = []
    heights = [] if focus.view.log_errors else [np.zeros(1)]
    for number, series in enumerate(result.study.series):
        for place, term in enumerate(terms):
            y, error = result.column(number, term), np.nan_to_num(result.column(number, term + "_se"))
            pen = _pen(number, term, by_series=len(result.steps) > 1 and (len(terms) == 1 or not swept))
            heights += [y, y + error]
            if not swept:
                x = np.array([place + 0.6 * ((number + 0.5) / len(result.steps) - 0.5)])
                layers += [strands(x[:, None], np.column_stack([y - error, y + error]), Pen(pen.ink)), Line(x, y, pen)]
                continue
            if series.sweep:
                x = np.array(series.sweep.values, float)
            else:
                x, y, error, pen = (
                    np.array([x_axis.low, x_axis.high]),
                    y.repeat(2),
                    error.repeat(2),
                    replace(pen, marker=""),
                )
            layers += [Band(x, y - error, y + error, pen.ink), Line(x, y, pen)]
        if series.sweep and "total" in terms:
            best = result.best(number)
            layers.append(dots(series.sweep.values[best], result.column(number, "total")[best], BEST))
    name = term_name(result, terms[0]) if len(terms) == 1 else "error"
    y_axis = Axis.around(name, np.concatenate(heights), focus.view.log_errors, margin=0.06)
    pointers: tuple[Line, ...] = ()
    if focus.series.sweep:
        pointers = (dots([focus.series.sweep.values[focus.index]] * 2, [y_axis.low, y_axis.high], CURSOR),)
    legend = _legend(result, terms, bool(swept))
    return Chart(
        "", x_axis, y_axis, tuple(layers), legend, pointers=pointers, probe=lambda x, _: _probe(focus, x_axis, x)
    )


def _pen(series: int, term: str, by_series: bool) -> Pen:
    """Colour and marker tell terms apart, and dashes series. With one term, all three tell series apart."""
    dash = DASHES[series % len(DASHES)]
    if by_series:
        return Pen(SERIES_INKS[series % len(SERIES_INKS)], dash=dash, marker=MARKERS[series % len(MARKERS)])
    return replace(TERMS[term][1], dash=dash)


def _legend(result: Result, terms: list[str], swept: bool) -> tuple[tuple[str, Pen], ...]:
    labels = result.study.labels
    if len(labels) > 1 and (len(terms) == 1 or not swept):
        keys = [(label, _pen(number, terms[0], by_series=True)) for number, label in enumerate(labels)]
    else:
        keys = [(term_name(result, term), TERMS[term][1]) for term in terms if swept]
        keys += [
            (label, Pen("muted", dash=DASHES[n % len(DASHES)])) for n, label in enumerate(labels) if len(labels) > 1
        ]
    return (*keys, ("lowest total", replace(BEST, size=11))) if swept and "total" in terms else tuple(keys)


def _sweep_axis(result: Result) -> Axis:
    sweeps = [
        (series.sweep, series.sweepable[series.sweep.parameter]) for series in result.study.series if series.sweep
    ]
    values: Array = np.concatenate([sweep.values for sweep, _ in sweeps]).astype(float)
    log = any(sweep.log for sweep, _ in sweeps) and values.min() > 0
    axis = Axis.around(" / ".join(dict.fromkeys(spec.title for _, spec in sweeps)), values, log, margin=0.035)
    return replace(axis, whole=all(spec.type is int for _, spec in sweeps))


def _terms_axis(result: Result, terms: list[str]) -> Axis:
    return Axis("", -0.5, len(terms) - 0.5, names=tuple(enumerate(term_name(result, term) for term in terms)))


def _probe(focus: Focus, axis: Axis, x: float) -> Probe | None:
    sweep = focus.series.sweep
    if sweep is None:
        return None
    index = int(np.abs(axis.placed(sweep.values) - axis.placed(x)).argmin())
    numbers = focus.steps[index].numbers
    parts = [
        f"{term_name(focus.result, term)} {figure_text(numbers[term])}"
        + (f" ± {figure_text(numbers[term + '_se'])}" if term + "_se" in numbers else "")
        for term in shown_terms(focus)
        if term in numbers
    ]
    return Probe(f"{sweep.parameter} = {number_text(sweep.values[index])}:   " + "   ".join(parts), step=index)
