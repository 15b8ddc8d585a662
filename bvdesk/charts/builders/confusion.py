"""A confusion matrix."""

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Label, Labels, Probe, Raster, Scale
from bvdesk.core.samples import Array

MOST_NUMBERED = 14


def confusion(counts: Array, names: tuple[str, ...], training_rows: float | None = None) -> Chart:
    """`counts` has a row for each label, and a column for each answer. A table's fits have `training_rows`, of its many."""
    count = len(names)
    percent = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    numbers = tuple(
        Label(answer, count - 1 - label, f"{share:.0f}", "white" if share > 50 else "black")
        for (label, answer), share in np.ndenumerate(percent)
        if share >= 0.5 and count <= MOST_NUMBERED
    )

    def probe(x: float, y: float) -> Probe:
        label, answer = (int(np.clip(round(place), 0, count - 1)) for place in (count - 1 - y, x))
        return Probe(f"The label {names[label]} is read as {names[answer]} in {percent[label, answer]:.1f}% of cases")

    edges, scale, every = (-0.5, count - 0.5), Scale("ink", 0, 100), -(-count // MOST_NUMBERED)
    short = [name if len(name) <= 12 else name[:11] + "…" for name in names]
    x_axis = Axis("answer, in % of each label", *edges, names=tuple(enumerate(short))[::every])
    y_axis = Axis("label", *edges, names=tuple(enumerate(reversed(short)))[::-every])
    layers = (Raster(percent[::-1], (*edges, *edges), scale), Labels(numbers, 0.5))
    trained = f", trained on {training_rows:,.0f} rows" if training_rows else ""
    title = f"{1 - np.trace(counts) / counts.sum():.1%} wrong{trained}" if counts.any() else "Confusion"
    return Chart(title, x_axis, y_axis, layers, bar=scale, equal=True, probe=probe)
