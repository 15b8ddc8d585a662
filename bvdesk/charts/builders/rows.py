"""What stands in place of maps for a table: the learning curve, where the error comes from, and the worst rows."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.confusion import confusion
from bvdesk.charts.builders.terms import NEAR_ZERO, TERMS, drawn, term_name, term_text
from bvdesk.charts.chart import Band, Chart, Label, Labels, Layer, Line, Pen, Probe, Sheet, dots
from bvdesk.charts.style import DASHED
from bvdesk.charts.view import Focus
from bvdesk.core.settings import figure_text
from bvdesk.data import Dataset
from bvdesk.data.tables.dataset import Table
from bvdesk.data.tables.frame import Frame
from bvdesk.samples import Array

INSPECTOR = "Against training size"
WORST, MOST_DOTS = 10, 800
WHOLE = Pen("sky", 0, marker="diamond", size=10)


@dataclass(frozen=True)
class _Source:
    """One bar of "Where the error comes from"."""

    name: str
    height: float
    text: str
    ink: str


def panels(focus: Focus) -> Sheet:
    frame = _frame(focus.series.dataset)
    counts = focus.step.on_held_out_rows.confusion
    answers = confusion(counts, frame.classes) if counts is not None else _predictions(focus, frame)
    return Sheet(
        (("sources", "rows", "answers"),),
        {"sources": _sources(focus), "rows": _worst(focus, frame), "answers": answers},
    )


def inspector(focus: Focus) -> Chart:
    """The learning curve."""
    detail, all_data = focus.step.on_held_out_rows, focus.step.measures.all_data_error
    curve = detail.learning_curve
    sizes = np.array([point.size for point in curve])
    whole = dots(detail.comparison.all_data_size, all_data.value if all_data else np.nan, WHOLE)
    by_term = {
        "bias2": [point.bias2 for point in curve],
        "variance": [point.variance for point in curve],
        "total": [point.total for point in curve],
    }
    layers: list[Layer] = []
    legend, heights = [], [np.zeros(1), whole.y]
    for term, estimates in by_term.items():
        y, error = np.array([each.value for each in estimates]), np.array([each.se or 0 for each in estimates])
        low, middle, high = (drawn(focus.result, term, values) for values in (y - error, y, y + error))
        pen = TERMS[term].pen
        layers += [Band(sizes, low, high, pen.ink), Line(sizes, middle, pen)]
        legend.append((term_name(focus.result, term), pen))
        heights += [middle, high]
    x_axis = Axis.around("training size", np.append(sizes, whole.x), log=True, margin=0.08)
    y_axis = Axis.around("error", np.concatenate(heights), margin=0.06)
    return Chart(INSPECTOR, x_axis, y_axis, (*layers, whole), (*legend, ("with all the data", WHOLE)))


def preview(dataset: Dataset) -> Chart:
    frame = _frame(dataset)
    what = f"{len(frame.classes)} classes" if frame.classes else "a number"
    name = frame.target_name if len(frame.target_name) <= 16 else frame.target_name[:15] + "…"
    lines = (Label(0.5, 0.68, f"{len(frame):,} rows, {len(frame.names)} inputs"), Label(0.5, 0.32, f"{name}: {what}"))
    return Chart("", Axis("", 0, 1), Axis("", 0, 1), (Labels(lines, 0.22),), bare=True)


def _frame(dataset: Dataset) -> Frame:
    assert isinstance(dataset, Table)
    return dataset.frame


def _bars(places: Array, low: Array, high: Array, ink: str) -> list[Layer]:
    """Lying down."""
    return [
        Band(
            np.array([start, end]),
            np.full(2, place - 0.36),
            np.full(2, place + 0.36),
            ink,
            0.5 if ink == "red" else 0.95,
        )
        for place, start, end in zip(places, low, high, strict=True)
        if end > start
    ]


def _sources(focus: Focus) -> Chart:
    result, measures = focus.result, focus.step.measures
    floor = min(focus.step.on_held_out_rows.comparison.floor, measures.bias2.value)
    above = measures.bias2.value - max(floor, 0)
    variance = float(drawn(result, "variance", np.array(measures.variance.value)))
    bars = [
        _Source("floor", max(floor, 0), NEAR_ZERO if floor < 0 else figure_text(floor), "frame"),
        _Source("bias above it", max(above, 0), NEAR_ZERO if above < 0 else figure_text(above), "blue"),
        _Source(term_name(result, "variance"), variance, term_text(result, focus.step, "variance"), "red"),
    ]
    heights = np.nan_to_num([bar.height for bar in bars])
    top = 1.15 * max(float(np.nan_to_num(measures.total.value)), heights.max()) or 1
    layers: list[Layer] = [
        Band(place + np.array([-0.35, 0.35]), np.zeros(2), np.full(2, bar.height), bar.ink, 0.9)
        for place, bar in enumerate(bars)
    ]
    labels = tuple(Label(place, max(heights[place], 0) + 0.045 * top, bar.text) for place, bar in enumerate(bars))
    return Chart(
        "Where the error comes from",
        Axis("", -0.6, 2.6, names=tuple(enumerate(bar.name for bar in bars))),
        Axis("error", 1.15 * min(heights.min(), 0), top),
        (*layers, Labels(labels, top / 10)),
    )


def _worst(focus: Focus, frame: Frame) -> Chart:
    detail, by_row = focus.step.on_held_out_rows, focus.step.pointwise
    total = np.nan_to_num(by_row.total)
    worst = np.flatnonzero(total >= np.partition(total, -WORST)[-WORST])
    worst = worst[np.lexsort((np.nan_to_num(by_row.variance[worst]), -total[worst]))][:WORST]
    bias, places = np.nan_to_num(by_row.bias2[worst]).clip(0, total[worst]), np.arange(WORST)[::-1]

    def probe(_x: float, y: float) -> Probe:
        row = worst[int(np.clip(WORST - 1 - round(y), 0, WORST - 1))]
        observed = detail.observed[row]
        if detail.share_right is not None:
            said = f"{frame.classes[int(observed)]}, and {detail.share_right[row]:.0%} of fits say so"
        else:
            said = f"{observed:.6g}, predicted {_mean_prediction(focus)[row]:.6g}"
        return Probe(f"Row {frame.lines[row]}: {frame.target_name} is {said}")

    y_axis = Axis(
        "row",
        -0.6,
        WORST - 0.4,
        names=tuple((float(place), str(row)) for place, row in zip(places, frame.lines[worst], strict=True)),
    )
    legend = (
        (term_name(focus.result, "bias2"), Pen("blue", 7)),
        (term_name(focus.result, "variance"), Pen("red", 7, opacity=0.5)),
    )
    layers = (*_bars(places, 0 * bias, bias, "blue"), *_bars(places, bias, total[worst], "red"))
    return Chart(
        "The rows with most error",
        Axis("error", 0, 1.03 * total.max() or 1),
        y_axis,
        layers,
        legend,
        stacked_legend=True,
        probe=probe,
    )


def _mean_prediction(focus: Focus) -> Array:
    mean = focus.step.on_held_out_rows.mean_prediction
    assert mean is not None
    return mean


def _predictions(focus: Focus, frame: Frame) -> Chart:
    shown = slice(None, None, -(-len(frame) // MOST_DOTS))
    observed, mean = focus.step.on_held_out_rows.observed[shown], _mean_prediction(focus)[shown]
    axis = Axis.around(frame.target_name, observed)
    layers = (
        dots([axis.low, axis.high], [axis.low, axis.high], Pen("muted", 1.2, DASHED)),
        Line(observed, mean, Pen("blue", 0, marker="circle", size=4, opacity=0.5)),
    )
    return Chart("Held-out predictions", axis, replace(axis, label="mean prediction"), layers)
