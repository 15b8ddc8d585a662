"""The chart of a confusion matrix, for digits and for a table's classes."""

import math
from collections.abc import Sequence

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Label, Labels, Probe
from bvdesk.charts.raster import Raster, Scale
from bvdesk.charts.style import MapColours, text_ink_at
from bvdesk.core.samples import Array

MAX_LABELLED_CLASSES = 14  # with more, the cells have no numbers, and not every class has a tick
MAX_NAMES_LENGTH = 40  # characters, that the names may take side by side; longer ones are given by number there
MAX_TOLD_MISTAKES = 3
LEAST_PERCENT = 0.5  # a smaller one would read as 0


def confusion_chart(counts: Array, names: tuple[str, ...], training_size: float, colours: MapColours) -> Chart:
    """Draw `counts`, which has a row for each label and a column for each prediction, as percentages of each label.

    The title gives `training_size`, if there is one: a table's fits are trained on only some of its rows.
    """
    last = len(names) - 1
    percent = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    scale = Scale(colours.neutral, 0, 100, root=2, label="% of each label")  # the root shows rare mistakes
    numbers = tuple(
        Label(prediction, last - label, f"{value:.0f}", text_ink_at(scale.palette, float(scale.normalise(value))))
        for (label, prediction), value in np.ndenumerate(percent)
        if value >= LEAST_PERCENT and len(names) <= MAX_LABELLED_CLASSES
    )

    def probe(x: float, y: float) -> Probe:
        label = int(np.clip(round(last - y), 0, last))
        prediction = int(np.clip(round(x), 0, last))
        frequency = f"{percent[label, prediction]:.1f}% of cases"
        return Probe(f"The label {names[label]} is read as {names[prediction]} in {frequency}")

    edges = (-0.5, last + 0.5)
    stride = math.ceil(len(names) / MAX_LABELLED_CLASSES)
    column_names, row_names = _tick_names(names)
    x_axis = Axis("answer", *edges, fixed_ticks=tuple(enumerate(column_names))[::stride], has_categories=True)
    y_axis = Axis("label", *edges, fixed_ticks=tuple(enumerate(reversed(row_names)))[::-stride], has_categories=True)
    layers = (Raster(percent[::-1], (*edges, *edges), scale), Labels(numbers, height=0.5))
    title = "Confusion"
    if counts.any():
        title = add_training_size(f"{1 - np.trace(counts) / counts.sum():.1%} wrong", training_size)
    summary = _describe_mistakes(percent, names)
    return Chart(title, x_axis, y_axis, layers, summary=summary, colour_bar=scale, equal_aspect=True, probe=probe)


def _tick_names(names: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """Name the columns and the rows. Names that are too long for the columns are numbered, and stand only at the rows."""
    longest = max(map(len, names))
    if longest <= len(str(len(names))) or longest * len(names) <= MAX_NAMES_LENGTH:
        return names, names
    numbers = [str(index + 1) for index in range(len(names))]
    return numbers, [f"{name} ({number})" for name, number in zip(names, numbers, strict=True)]


def _describe_mistakes(percent: Array, names: Sequence[str]) -> str:
    mistakes = np.where(np.eye(len(names), dtype=bool), 0, percent)
    commonest = np.argsort(-mistakes, axis=None, kind="stable")[:MAX_TOLD_MISTAKES]
    texts = [
        f"{mistakes[label, answer]:.0f}% of {names[label]} are taken for {names[answer]}"
        for label, answer in zip(*np.unravel_index(commonest, mistakes.shape), strict=True)
        if mistakes[label, answer] >= LEAST_PERCENT
    ]
    told = f"The commonest mistakes: {'; '.join(texts)}" if texts else "It has next to no mistakes"
    return f"A confusion matrix of {len(names)} classes. {told}"


def add_training_size(text: str, training_size: float) -> str:
    return f"{text}, trained on {training_size:,.0f} rows" if training_size else text
