"""What stands in place of maps for a table: the learning curve, where the error comes from, and the worst rows."""

import math
from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.bars import Bar, bar_chart, term_bar
from bvdesk.charts.builders.confusion import confusion
from bvdesk.charts.builders.table_fits import table_fits
from bvdesk.charts.builders.terms import TERMS, drawn, term_name
from bvdesk.charts.chart import Band, Chart, Label, Labels, Layer, Line, Pen, Probe, Sheet, dots
from bvdesk.charts.style import DASHED
from bvdesk.charts.view import Focus
from bvdesk.core.samples import Array
from bvdesk.core.settings import figure_text
from bvdesk.datasets import Dataset
from bvdesk.diagnosis.all_rows import AllRows
from bvdesk.diagnosis.breakdowns import rare_classes
from bvdesk.diagnosis.records import held_out_detail
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.estimate import Estimate
from bvdesk.tables.frame import Frame
from bvdesk.tables.outline import Outline

INSPECTOR = "Learning curve"
FORECAST_REACH = 4  # times the rows
WORST, MOST_DOTS = 10, 800
WHOLE = Pen("text", 0, marker="diamond", size=10)
FORECAST = Pen("text", 1.6, DASHED)


def panels(focus: Focus) -> Sheet:
    """A table without its rows lacks the charts that show them."""
    frame = _frame(focus.series.dataset)
    counts = held_out_detail(focus.step).confusion
    charts = {"sources": _sources(focus)}
    has_rows = not isinstance(frame, Outline)
    if has_rows:
        charts["rows"] = replace(_worst(focus, frame), shows_rows=True)
    if counts is not None:
        matrix = confusion(counts, frame.classes, _training_rows(focus))
        charts["answers"] = replace(matrix, shows_rows=has_rows and bool(rare_classes(frame).any()))
    elif has_rows:
        charts["answers"] = replace(_predictions(focus, frame), shows_rows=True)
    return Sheet((tuple(charts),), charts)


def fits(focus: Focus) -> dict[str, Chart]:
    return {name: replace(chart, shows_rows=True) for name, chart in table_fits(focus).items()}


def inspector(focus: Focus) -> Chart:
    """The measured terms, and beyond them the forecast."""
    detail, all_data = held_out_detail(focus.step), focus.step.measures.all_data_error
    sizes = [point.size for point in detail.learning_curve]
    by_term = {
        "bias2": (sizes, [point.bias2 for point in detail.learning_curve]),
        "variance": (sizes, [point.variance for point in detail.learning_curve]),
        "total": (
            [*sizes, detail.comparison.all_data_size],
            [*(point.total for point in detail.learning_curve), all_data or Estimate(np.nan)],
        ),
    }
    layers: list[Line | Band] = []
    legend = []
    for term, (places, estimates) in by_term.items():
        y, error = np.array([each.value for each in estimates]), np.array([each.se or 0 for each in estimates])
        low, middle, high = (drawn(focus.result, term, values) for values in (y - error, y, y + error))
        pen, x = TERMS[term].pen, np.array(places)
        layers += [Band(x, low, high, pen.ink), Line(x, middle, pen)]
        legend.append((term_name(focus.result, term), pen))
    table = focus.table
    if detail.all_rows and table and table.advice:
        layers += _forecast(detail.all_rows, detail.comparison.all_data_size, sizes[-1] if sizes else np.nan)
        legend += _forecast_legend(detail.all_rows, with_numbers=focus.layout == "chosen")
    heights = [np.zeros(1), *(layer.high if isinstance(layer, Band) else layer.y for layer in layers)]
    x_axis = Axis.around("training rows", np.concatenate([layer.x for layer in layers]), log=True, margin=0.05)
    return Chart(
        INSPECTOR,
        x_axis,
        Axis.around(focus.result.loss.title, np.concatenate(heights), margin=0.06),
        tuple(layers),
        tuple(legend),
    )


def _forecast(all_rows: AllRows, last_measured: float, last_split: float) -> list[Line | Band]:
    """Each curve goes on from the last size at which it was measured."""
    start = last_measured if last_measured > 0 else all_rows.rows
    sizes = np.geomspace(start, FORECAST_REACH * all_rows.rows, 24)
    error, low, high = np.transpose([all_rows.forecast(size) for size in sizes])
    split_sizes = np.geomspace(last_split if last_split > 0 else start, sizes[-1], 24)
    bias2, variance = np.transpose([all_rows.terms_at(size) for size in split_sizes])
    return [
        Band(sizes, low, high, "sky", 0.3),
        Line(split_sizes, bias2, Pen("bias", 1.2, DASHED)),
        Line(split_sizes, variance, Pen("variance", 1.2, DASHED)),
        Line(sizes, error, FORECAST),
        dots(all_rows.rows, all_rows.error.value, WHOLE),
    ]


def _forecast_legend(all_rows: AllRows, with_numbers: bool) -> list[tuple[str, Pen]]:
    """The numbers are for the words of a scene to point at."""
    if not with_numbers:
        return [("all rows", WHOLE), ("forecast, 80%", FORECAST)]
    doubled = all_rows.forecast(2 * all_rows.rows).error
    return [
        (f"all {all_rows.rows:,} rows: {figure_text(all_rows.error.value)}", WHOLE),
        (f"forecast, 80%; twice the rows: {figure_text(doubled)}", FORECAST),
    ]


def _training_rows(focus: Focus) -> float:
    """Of the fits whose answers are known row by row. They have fewer than the verdict's."""
    size = focus.step.measures.training_size
    return float(np.nan_to_num(size.value)) if size else 0


def _trained_on(focus: Focus, label: str) -> str:
    return f"{label}, trained on {rows:,.0f} rows" if (rows := _training_rows(focus)) else label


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
            0.5 if ink == "variance" else 0.95,
        )
        for place, start, end in zip(places, low, high, strict=True)
        if end > start
    ]


def _source_bars(focus: Focus) -> list[Bar]:
    """The bias is split at the floor only where one is claimed."""
    diagnosis = focus.diagnosis
    if diagnosis and diagnosis.all_rows.is_shown and not math.isnan(diagnosis.floor):
        parts = {"floor": diagnosis.floor, "bias above it": diagnosis.excess_bias, "variance": diagnosis.variance}
        inks = ("noise", "bias", "variance")
        return [Bar(name, part, figure_text(part), ink) for (name, part), ink in zip(parts.items(), inks, strict=True)]
    return [term_bar(focus, term) for term in ("bias2", "variance")]


def _sources(focus: Focus) -> Chart:
    bars = _source_bars(focus)
    tallest = np.nan_to_num([focus.step.terms.total.value, *(bar.height for bar in bars)]).max()
    return bar_chart("Where the error comes from", bars, focus.result.loss, float(tallest))


def _worst(focus: Focus, frame: Frame) -> Chart:
    detail, by_row = held_out_detail(focus.step), focus.step.pointwise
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
        (term_name(focus.result, "bias2"), Pen("bias", 7)),
        (term_name(focus.result, "variance"), Pen("variance", 7, opacity=0.5)),
    )
    layers = (*_bars(places, 0 * bias, bias, "bias"), *_bars(places, bias, total[worst], "variance"))
    return Chart(
        "The rows with most error",
        Axis(_trained_on(focus, focus.result.loss.title), 0, 1.03 * total.max() or 1),
        y_axis,
        layers,
        legend,
        stacked_legend=True,
        probe=probe,
    )


def _mean_prediction(focus: Focus) -> Array:
    mean = held_out_detail(focus.step).mean_prediction
    assert mean is not None
    return mean


def _predictions(focus: Focus, frame: Frame) -> Chart:
    shown = slice(None, None, -(-len(frame) // MOST_DOTS))
    observed, mean = held_out_detail(focus.step).observed[shown], _mean_prediction(focus)[shown]
    axis = Axis.around(frame.target_name, observed)
    layers = (
        dots([axis.low, axis.high], [axis.low, axis.high], Pen("muted", 1.2, DASHED)),
        Line(observed, mean, Pen("bias", 0, marker="circle", size=4, opacity=0.5)),
    )
    return Chart(_trained_on(focus, "Held out"), axis, replace(axis, label="mean prediction"), layers)
