"""The coefficients of a penalised linear fit, as the sweep changes them."""

from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.curves import cursor_at, sweep_axis
from bvdesk.charts.chart import Chart, Layer, Line, Pen, Probe, dots, strands
from bvdesk.charts.style import DASHES, SERIES_INKS
from bvdesk.charts.view import Focus
from bvdesk.core.samples import Array
from bvdesk.core.settings import figure_text
from bvdesk.diagnosis.records import Coefficients, all_rows_of, held_out_detail
from bvdesk.engine.results.step import AgainstTruth

NAMED, MOST_DRAWN, MOST_STEMS = 4, 100, 12
OTHERS = Pen("muted", 1, opacity=0.55)
STEM = Pen("purple", 0, marker="circle", size=7)


def coefficients(focus: Focus) -> Chart | None:
    """Paths along a sweep of the learner, or else the one fit's. None if the model in view has none."""
    if (own := _of(focus)) is None:
        return None
    table = focus.table
    may_name_rare_categories = table is not None and any(table.frame.labels)
    return replace(_chart(focus, own), shows_rows=may_name_rare_categories)


def _chart(focus: Focus, own: Coefficients) -> Chart:
    axis = next(iter(focus.series.axes), None)
    title = f"Coefficients of fit {focus.replicate + 1}" if all_rows_of(focus.step) is None else "Coefficients"
    if axis is None or axis.owner != "learner" or len(axis.sweep.values) < 2:
        return _stems(title, own)
    indices = focus.series.along_first_axis(focus.index)
    names, paths = _paths([_of(focus.at(focus.number, index)) for index in indices])
    x, x_axis = np.array(axis.sweep.values, float), sweep_axis([axis], [axis])
    # Those that stay large longest are named. Wild ones at one end of the sweep are not those.
    leading = np.argsort(-np.median(np.abs(np.nan_to_num(paths)), axis=1), kind="stable")[:MOST_DRAWN]
    pens = [Pen(ink, dash=dash) for ink, dash in zip(SERIES_INKS[:NAMED], DASHES, strict=False)]
    named = {names[place]: Line(x, paths[place], pen) for place, pen in zip(leading, pens, strict=False)}
    layers: list[Layer] = [strands(x[None], paths[leading[NAMED:]], OTHERS), *named.values()]

    def probe(at: float, height: float) -> Probe:
        column = int(np.abs(x_axis.placed(x) - x_axis.placed(at)).argmin())
        place = int(np.abs(np.nan_to_num(paths[:, column]) - height).argmin())
        used = f"{np.count_nonzero(np.nan_to_num(paths[:, column]))} of {len(paths)} are not 0"
        text = (
            f"{focus.series.in_words(indices[column])}:   {names[place]} {figure_text(paths[place, column])}   {used}"
        )
        return Probe(text, step=indices[column])

    legend = tuple((name, line.pen) for name, line in named.items())
    y_axis = Axis.around("", np.append(paths, 0))
    return Chart(title, x_axis, y_axis, tuple(layers), legend, pointers=cursor_at(focus.value, y_axis), probe=probe)


def _of(focus: Focus) -> Coefficients | None:
    detail = focus.step.detail
    if not isinstance(detail, AgainstTruth):
        return held_out_detail(focus.step).coefficients
    if detail.kept.coefficients is None:
        return None
    values = detail.kept.coefficients[focus.replicate].astype(float)
    what = "degree" if focus.case.dataset.domain.dimensions == 1 else "input"
    return Coefficients(tuple(f"{what} {place + 1}" for place in range(len(values))), values)


def _paths(along: list[Coefficients | None]) -> tuple[list[str], Array]:
    """Their names, and (coefficients, sweep values). One that a fit lacks is 0."""
    places = {
        name: place for place, name in enumerate(dict.fromkeys(name for own in along if own for name in own.names))
    }
    paths = np.zeros((len(places), len(along)))
    for column, own in enumerate(along):
        if own:
            paths[[places[name] for name in own.names], column] = own.values
    return list(places), paths


def _stems(title: str, own: Coefficients) -> Chart:
    """The largest, in their own order, from the top down."""
    shown = np.sort(np.argsort(-np.abs(own.values))[:MOST_STEMS])[::-1]
    values, rows = own.values[shown], np.arange(len(shown), dtype=float)
    names = tuple((row, own.names[place][:16]) for row, place in zip(rows.tolist(), shown, strict=True))
    stems = strands(np.column_stack([0 * values, values]), rows[:, None], replace(STEM, width=1.8, marker=""))
    y_axis = Axis("", -0.6, len(shown) - 0.4, names=names)
    return Chart(title, Axis.around("", np.append(values, 0)), y_axis, (stems, dots(values, rows, STEM)))
