"""What stands in place of maps for a table: the learning curve, where the error comes from, and the worst rows."""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.confusion import confusion
from bvdesk.charts.builders.curves import TERMS, term_name
from bvdesk.charts.builders.terms import NEAR_ZERO, drawn, term_text
from bvdesk.charts.chart import Band, Chart, Label, Labels, Layer, Line, Pen, Probe, Sheet, dots
from bvdesk.charts.style import DASHED
from bvdesk.charts.view import Focus
from bvdesk.core.settings import figure_text
from bvdesk.data import Dataset
from bvdesk.data.tables.dataset import Table
from bvdesk.data.tables.frame import Frame
from bvdesk.samples import Array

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
    answers = confusion(focus.arrays["confusion"], frame.classes) if frame.classes else _predictions(focus, frame)
    return Sheet(
        (("sources", "rows", "answers"),),
        {"sources": _sources(focus), "rows": _worst(focus, frame), "answers": answers},
    )


def inspector(focus: Focus) -> Chart:
    """The learning curve."""
    learning, numbers = focus.arrays["learning"], focus.step.numbers
    sizes, whole = (
        learning[:, 0],
        dots(focus.step.facts.get("all_data_size", np.nan), numbers.get("all_data_error"), WHOLE),
    )
    layers: list[Layer] = []
    legend, heights = [], [np.zeros(1), whole.y]
    for term, y, error in zip(("bias2", "variance", "total"), learning[:, 1::2].T, learning[:, 2::2].T, strict=True):
        low, middle, high = (drawn(focus.result, term, values) for values in (y - error, y, y + error))
        pen = TERMS[term][1]
        layers += [Band(sizes, low, high, pen.ink), Line(sizes, middle, pen)]
        legend.append((term_name(focus.result, term), pen))
        heights += [middle, high]
    x_axis = Axis.around("training size", np.append(sizes, whole.x), log=True, margin=0.08)
    y_axis = Axis.around("error", np.concatenate(heights), margin=0.06)
    return Chart("Against training size", x_axis, y_axis, (*layers, whole), (*legend, ("with all the data", WHOLE)))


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
    result, numbers = focus.result, focus.step.numbers
    floor = min(float(focus.step.facts.get("floor", np.nan)), numbers["bias2"])
    above = numbers["bias2"] - max(floor, 0)
    variance = float(drawn(result, "variance", np.array(numbers["variance"])))
    bars = [
        _Source("floor", max(floor, 0), NEAR_ZERO if floor < 0 else figure_text(floor), "frame"),
        _Source("bias above it", max(above, 0), NEAR_ZERO if above < 0 else figure_text(above), "blue"),
        _Source(term_name(result, "variance"), variance, term_text(result, focus.step, "variance"), "red"),
    ]
    heights = np.nan_to_num([bar.height for bar in bars])
    top = 1.15 * max(float(np.nan_to_num(numbers["total"])), heights.max()) or 1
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
    arrays = focus.arrays
    total = np.nan_to_num(arrays["bias2"] + arrays["variance"])
    worst = np.flatnonzero(total >= np.partition(total, -WORST)[-WORST])
    worst = worst[np.lexsort((np.nan_to_num(arrays["variance"][worst]), -total[worst]))][:WORST]
    bias, places = np.nan_to_num(arrays["bias2"][worst]).clip(0, total[worst]), np.arange(WORST)[::-1]

    def probe(_x: float, y: float) -> Probe:
        row = worst[int(np.clip(WORST - 1 - round(y), 0, WORST - 1))]
        observed, mean = arrays["truth"][row], arrays["mean"][row]
        said = (
            f"{frame.classes[int(observed)]}, and {mean:.0%} of fits say so"
            if frame.classes
            else f"{observed:.6g}, predicted {mean:.6g}"
        )
        return Probe(f"Row {arrays['rows'][row]}: {frame.target_name} is {said}")

    y_axis = Axis(
        "row",
        -0.6,
        WORST - 0.4,
        names=tuple((float(place), str(row)) for place, row in zip(places, arrays["rows"][worst], strict=True)),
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


def _predictions(focus: Focus, frame: Frame) -> Chart:
    shown = slice(None, None, -(-len(frame) // MOST_DOTS))
    observed, mean = focus.arrays["truth"][shown], focus.arrays["mean"][shown]
    axis = Axis.around(frame.target_name, observed)
    layers = (
        dots([axis.low, axis.high], [axis.low, axis.high], Pen("muted", 1.2, DASHED)),
        Line(observed, mean, Pen("blue", 0, marker="circle", size=4, opacity=0.5)),
    )
    return Chart("Held-out predictions", axis, replace(axis, label="mean prediction"), layers)
