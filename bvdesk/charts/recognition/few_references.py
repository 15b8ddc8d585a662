"""Both distances' errors against the number of references, and their votes on one drawing."""

from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.curves import cursor_at
from bvdesk.charts.chart import Band, Chart, Line, Pen, Probe
from bvdesk.charts.style import DASHED
from bvdesk.core.samples import Array
from bvdesk.recognition.few_references import DISTANCES, VOTERS, held_out
from bvdesk.recognition.references import ALL, COUNTS

NAMES = {"elastic": "elastic", "hamming": "Hamming"}
PENS = {
    "elastic": Pen("olive", dash=DASHED, marker="square"),
    "hamming": Pen("purple", marker="circle"),
}  # as in figure 17
BAR = 0.38  # wide, where the digits are 1 apart
OPACITIES = {"elastic": 1.0, "hamming": 0.55}  # so that the bars differ in gray too


def count_text(count: int) -> str:
    return "all" if count == ALL else str(count)


def error_curves(count: int) -> Chart:
    measured = held_out()
    counts, errors = measured.counts.astype(float), {distance: measured.errors(distance) for distance in DISTANCES}
    names = tuple(
        (float(place), count_text(each))
        for place, each in zip(counts, COUNTS, strict=True)
        if each in (1, 10, 100, ALL)
    )
    x_axis = replace(Axis.around("references for each digit", counts, log=True, margin=0.04), names=names)
    y_axis = replace(Axis.around("", np.append(0, errors["hamming"]), margin=0.05), percent=True)

    def probe(x: float, _y: float) -> Probe:
        place = int(np.abs(np.log(counts / max(x, 1e-9))).argmin())
        return Probe(measured.sentence(COUNTS[place]), step=place)

    lines = [Line(counts, errors[distance], PENS[distance]) for distance in DISTANCES]
    cursor = cursor_at(counts[COUNTS.index(count)], y_axis)
    legend = tuple((NAMES[distance], PENS[distance]) for distance in DISTANCES)
    return Chart("Held-out digits misread", x_axis, y_axis, (*lines, *cursor), legend, probe=probe)


def votes_chart(votes: Array | None) -> Chart:
    """Votes that scatter are variance. Votes that agree on a wrong digit are bias."""
    bars, legend = [], []
    for row, distance in enumerate(DISTANCES):
        ink, opacity = PENS[distance].ink, OPACITIES[distance]
        edges = (np.arange(10)[:, None] + BAR * (row - 1 + np.array([0, 0, 1, 1]))).ravel()
        heights = np.outer(np.zeros(10) if votes is None else votes[row], [0, 1, 1, 0]).ravel()
        bars.append(Band(edges, 0 * heights, heights, ink, opacity))
        legend.append((NAMES[distance], Pen(ink, 0, marker="square", size=10, opacity=opacity)))
    x_axis = Axis("answer", -0.6, 9.6, names=tuple((digit, str(digit)) for digit in range(10)))
    y_axis = Axis("", 0, 1.05 * VOTERS, whole=True)

    def probe(_x: float, _y: float) -> Probe:
        return Probe(
            "Each random set of references votes. Scattered votes are variance; agreement on a wrong digit is bias."
        )

    return Chart(
        f"Votes of {VOTERS} sets: scatter is variance", x_axis, y_axis, tuple(bars), tuple(legend), probe=probe
    )
