"""Each term over the two axes of a sweep. Every pair of values has a cell of the same size."""

from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.curves import BEST, CURSOR
from bvdesk.charts.builders.terms import MAIN_TERMS, TERM_PALETTES, drawn, summary, term_name
from bvdesk.charts.chart import Chart, Line, Pen, Probe, Raster, Scale, dots
from bvdesk.charts.view import Focus
from bvdesk.core.samples import Array
from bvdesk.engine.results.result import lowest_total
from bvdesk.engine.study.series import SweepAxis

MOST_TICKS = 10
WIDE_RANGE = 30  # times the median: a term whose largest value is beyond it gets a logarithmic scale
WIDEST_RANGE = 1000  # times the median, or a part of it: where even that scale ends
RIDGE = Pen(BEST.ink, 2, marker="circle", size=8, fill="white")
_CELL = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) / 2


def heat_maps(focus: Focus) -> dict[str, Chart]:
    """By term. The series in view must have two axes."""
    first, second = focus.series.axes
    columns, rows = len(first.sweep.values), len(second.sweep.values)
    bests = [lowest_total(focus.steps[row * columns : (row + 1) * columns]) for row in range(rows)]
    is_settled = np.array([not step.unsettled for step in focus.steps])
    column, row = focus.case.indices

    def probe(x: float, y: float) -> Probe:
        index = int(np.clip(round(y), 0, rows - 1) * columns + np.clip(round(x), 0, columns - 1))
        return Probe(f"{focus.series.in_words(index)}:   {summary(focus.at(focus.number, index))}", step=index)

    charts = {}
    for term in MAIN_TERMS:
        values = drawn(focus.result, term, np.array([step.terms.by_name()[term].value for step in focus.steps]))
        scale = _scale(TERM_PALETTES[term], values[is_settled] if is_settled.any() else values, focus.view.log_errors)
        cells = Raster(values.reshape(rows, columns), (-0.5, columns - 0.5, -0.5, rows - 0.5), scale)
        charts[term] = Chart(
            term_name(focus.result, term).capitalize(),
            _cells_along(first),
            _cells_along(second),
            (cells, dots(bests, range(rows), RIDGE)),
            legend=(("lowest total of each row", RIDGE),) if term == "total" else (),
            subject=f"{focus.result.study.labels[focus.number]}, {focus.result.loss.title}",
            bar=scale,
            term=term,
            pointers=(Line(column + _CELL[0], row + _CELL[1], replace(CURSOR, width=2.5, opacity=1)),),
            probe=probe,
        )
    return charts


def _cells_along(axis: SweepAxis) -> Axis:
    count = len(axis.sweep.values)
    names = tuple((float(place), axis.sweep.text(place)) for place in range(0, count, -(-count // MOST_TICKS)))
    return Axis(axis.spec.title, -0.5, count - 0.5, names=names)


def _scale(palette: str, values: Array, log: bool) -> Scale:
    """Each term has its own, or the smaller one's map would be blank."""
    values = values[np.isfinite(values)]
    positive = values[values > 0]
    if not len(positive):
        return Scale(palette, 0, 1)
    high, median = float(positive.max()), float(np.median(positive))
    low = max(float(positive.min()), median / WIDEST_RANGE)
    if (log or high > WIDE_RANGE * median) and low < high:
        return Scale(palette, low, min(high, median * WIDEST_RANGE), log=True)
    return Scale(palette, min(0.0, float(values.min())), high)
