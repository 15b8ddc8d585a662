"""The charts of a table's diagnosis: the sources of error, the worst rows, the held-out answers and the remedies."""

import math
from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis, category_axis, shorten
from bvdesk.charts.builders import learning_curve, table_fits
from bvdesk.charts.builders.bars import (
    HALF_WIDTH,
    LABEL_HEIGHT,
    Bar,
    bar_chart,
    format_percent,
    rectangle,
    term_bar,
)
from bvdesk.charts.builders.confusion import add_training_size, confusion_chart
from bvdesk.charts.builders.table_fits import explain_missing_rows
from bvdesk.charts.builders.terms import FLOOR, term_name
from bvdesk.charts.chart import Band, Chart, Label, Labels, Line, Pen, Probe, Side, level_line, make_line
from bvdesk.charts.focus import Focus
from bvdesk.charts.registry import Panel
from bvdesk.charts.style import DASHED
from bvdesk.core.formatting import format_measurement
from bvdesk.core.samples import Array
from bvdesk.diagnosis.breakdowns import rare_classes, terms_by_row
from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.records import held_out_detail
from bvdesk.diagnosis.results import diagnosis_of, trials_of
from bvdesk.diagnosis.table import Table
from bvdesk.diagnosis.verdict import gain_title
from bvdesk.tables.frame import Frame

INSPECTOR_TITLE = learning_curve.TITLE
SOURCES_TITLE = "Where the error comes from"

WHOLE_ERROR = Pen("text", 1.6, DASHED)
ROW_PENS = {"bias2": Pen("bias", 7, opacity=0.95), "variance": Pen("variance", 7, opacity=0.5)}
ADVISED = Pen("indigo", 7)
MEAN_PREDICTION = Pen("bias", 0, marker="circle", size=5, opacity=0.5)
VISIBLE_OVERLAP = 0.005  # of the error: by how much the variance must reach below the floor for the legend to say why
WORST_ROW_COUNT = 10
MAX_PREDICTIONS = 800  # that are drawn
MAX_REMEDIES = 6
MIN_GAIN = -0.5  # where the bar of a harmful remedy is cut short
LABEL_ROOM = 0.35  # times the range of the remedies' gains

fit_charts = table_fits.fit_charts
inspector = learning_curve.learning_curve


def preview(table: Table) -> Chart:
    frame = table.frame
    target_type = f"{len(frame.classes)} classes" if frame.classes else "a number"
    inputs = "1 input" if len(frame.names) == 1 else f"{len(frame.names)} inputs"
    lines = (
        Label(0.5, 0.74, f"{len(frame):,} rows, {inputs}"),
        Label(0.5, 0.26, f"{shorten(frame.target_name, 16)}: {target_type}"),
    )
    return Chart("", Axis("", 0, 1), Axis("", 0, 1), (Labels(lines, height=0.42),), hides_axes=True)


def _error_sources(focus: Focus) -> Chart:
    """Draw the terms as bars. The bias is split at the floor only where the diagnosis claims one."""
    diagnosis = focus.diagnosis
    if diagnosis and diagnosis.all_rows.is_shown and not math.isnan(diagnosis.floor):
        return focus.name_model(_steps_from_floor(diagnosis))
    bars = [term_bar(focus, "bias2"), term_bar(focus, "variance")]
    tallest = np.nan_to_num([focus.step.terms.total.value, *(bar.height for bar in bars)]).max()
    return focus.name_model(bar_chart(SOURCES_TITLE, bars, focus.loss_title, float(tallest)))


def _steps_from_floor(diagnosis: Diagnosis) -> Chart:
    """Draw the parts as steps from the floor up to the error.

    The variance hangs from the error. It may reach below the floor, since the model that set the floor has variance too.
    """
    error = diagnosis.error
    parts = (
        ("floor", diagnosis.floor, "noise", 0),
        ("bias above it", diagnosis.excess_bias, "bias", diagnosis.floor),
        ("variance", diagnosis.variance, "variance", max(error - diagnosis.variance, 0)),
    )
    bars = [Bar(name, value, format_measurement(value), ink, bottom) for name, value, ink, bottom in parts]
    chart = bar_chart(SOURCES_TITLE, bars, diagnosis.options.loss_title)
    whole_error = level_line(error, chart.x, WHOLE_ERROR, "whole error", f"whole error: {format_measurement(error)}")
    levels = (level_line(diagnosis.floor, chart.x, FLOOR), whole_error)
    *rectangles, _ = chart.layers
    label_height = LABEL_HEIGHT * chart.y.high
    texts = []
    for x, bar in enumerate(bars):
        top = bar.bottom + bar.height
        is_clear_of_error = top + label_height < error
        texts.append(Label(x, top if is_clear_of_error else max(top, error), bar.text))
    labels = Labels(tuple(texts), label_height, Side.ABOVE)
    legend = [(whole_error.label, WHOLE_ERROR)]
    if diagnosis.floor + diagnosis.variance > (1 + VISIBLE_OVERLAP) * error:
        legend.append(("the floor has variance too", FLOOR))
    return replace(chart, layers=(*rectangles, *levels, labels), legend=tuple(legend))


def _worst_rows(focus: Focus) -> Chart:
    """Draw the rows with most error from the top down, each as a bar that is split into bias² and variance."""
    frame = _frame(focus)
    pointwise = terms_by_row(focus.step, frame)
    total = np.nan_to_num(pointwise.total)
    cutoff = np.partition(total, -WORST_ROW_COUNT)[-WORST_ROW_COUNT]
    candidates = np.flatnonzero(total >= cutoff)
    order = np.lexsort((np.nan_to_num(pointwise.variance[candidates]), -total[candidates]))
    worst = candidates[order][:WORST_ROW_COUNT]
    bias2 = np.nan_to_num(pointwise.bias2[worst]).clip(0, total[worst])
    heights = np.arange(WORST_ROW_COUNT)[::-1]

    def probe(_x: float, y: float) -> Probe:
        rank = int(np.clip(WORST_ROW_COUNT - 1 - round(y), 0, WORST_ROW_COUNT - 1))
        return Probe(_describe_row(focus, worst[rank]))

    def bars(starts: Array, ends: Array, term: str) -> list[Band]:
        pen = ROW_PENS[term]
        return [
            rectangle(start, end, y - 0.36, y + 0.36, pen.ink, pen.opacity, term_name(focus.result, term))
            for y, start, end in zip(heights, starts, ends, strict=True)
            if end > start
        ]

    ticks = tuple((float(y), str(line)) for y, line in zip(heights, frame.lines[worst], strict=True))
    chart = Chart(
        "The rows with most error",
        Axis(add_training_size(focus.loss_title, _training_size(focus)), 0, 1.03 * total.max() or 1),
        Axis("row", -0.6, WORST_ROW_COUNT - 0.4, fixed_ticks=ticks, has_categories=True),
        (*bars(np.zeros_like(bias2), bias2, "bias2"), *bars(bias2, total[worst], "variance")),
        legend=tuple((term_name(focus.result, term), pen) for term, pen in ROW_PENS.items()),
        shows_rows=True,
        probe=probe,
    )
    return focus.name_model(chart)


def _describe_row(focus: Focus, row: int) -> str:
    frame = _frame(focus)
    detail = held_out_detail(focus.step)
    observed = detail.observed[row]
    if detail.share_right is not None:
        outcome = f"{frame.classes[int(observed)]}, and {detail.share_right[row]:.0%} of fits say so"
    else:
        assert detail.mean_prediction is not None
        outcome = f"{observed:.6g}, predicted {detail.mean_prediction[row]:.6g}"
    return f"Row {frame.lines[row]}: {frame.target_name} is {outcome}"


def _held_out_predictions(focus: Focus) -> Chart:
    """Draw the confusion matrix of classes, or the mean predictions of a number against its observed values."""
    frame = _frame(focus)
    detail = held_out_detail(focus.step)
    if detail.confusion is not None:
        chart = confusion_chart(detail.confusion, frame.classes, _training_size(focus), focus.view.colours)
        return focus.name_model(replace(chart, shows_rows=_has_rows(focus) and bool(rare_classes(frame).any())))
    assert detail.mean_prediction is not None
    held_out = np.flatnonzero(np.isfinite(detail.mean_prediction))
    rows = held_out[:: max(math.ceil(len(held_out) / MAX_PREDICTIONS), 1)]
    observed = detail.observed[rows]
    axis = Axis.around(frame.target_name, observed)
    layers = (
        make_line([axis.low, axis.high], [axis.low, axis.high], Pen("muted", 1.2, DASHED)),
        Line(observed, detail.mean_prediction[rows], MEAN_PREDICTION, "held-out rows"),
    )
    title = add_training_size("Held out", _training_size(focus))
    return focus.name_model(Chart(title, axis, replace(axis, label="mean prediction"), layers, shows_rows=True))


def _remedies(focus: Focus) -> Chart | None:
    """Draw the gains of the best remedies that were tried, from the top down."""
    result = focus.result
    trials = trials_of(result)
    if not (trials and trials.remedies):
        return None
    remedies = trials.remedies[:MAX_REMEDIES][::-1]
    lengths = np.array([remedy.gain for remedy in remedies]).clip(MIN_GAIN)
    ends = np.append(lengths, 0)
    label_room = LABEL_ROOM * (np.ptp(ends) or 1)
    diagnosis = diagnosis_of(result, trials.series, trials.index, in_words=True)
    assert diagnosis
    x_axis = Axis.around(gain_title(diagnosis), np.append(ends, ends.max() + label_room))
    bars = []
    labels = []
    for y, remedy in reversed(list(enumerate(remedies))):
        ink = ADVISED.ink if remedy.advised else "frame"
        bars.append(rectangle(0, lengths[y], y - HALF_WIDTH, y + HALF_WIDTH, ink, name=remedy.name))
        labels.append(Label(max(remedy.gain, 0), y, format_percent(remedy.gain)))
    return Chart(
        f"Remedies for {diagnosis.model}",
        replace(x_axis, percent=True),
        category_axis("", [remedy.name for remedy in remedies]),
        (*bars, Labels(tuple(labels), height=0.7, side=Side.RIGHT)),
        legend=(("advised", ADVISED),),
    )


def _training_size(focus: Focus) -> float:
    """Return the training size of the fits whose predictions are known row by row, which is less than the verdict's."""
    size = focus.step.measures.training_size
    return float(np.nan_to_num(size.value)) if size else 0


def _frame(focus: Focus) -> Frame:
    assert focus.table
    return focus.table.frame


def _has_rows(focus: Focus) -> bool:
    return focus.table is not None and focus.table.has_rows


def _has_predictions(focus: Focus) -> bool:
    return focus.table is not None and (focus.table.has_rows or held_out_detail(focus.step).confusion is not None)


PANELS = [
    Panel(
        "score-by-rows",
        "The metric's learning curve",
        applies=learning_curve.has_score_by_rows,
        build=learning_curve.score_by_rows,
    ),
    Panel("sources", SOURCES_TITLE, lambda focus: focus.table is not None, _error_sources),
    Panel("rows", "The rows with most error", _has_rows, _worst_rows, explain_absence=explain_missing_rows),
    Panel("answers", "Held-out answers", _has_predictions, _held_out_predictions, explain_absence=explain_missing_rows),
    Panel(
        "remedies",
        "Remedies",
        applies=lambda focus: trials_of(focus.result) is not None,
        build=_remedies,
        explain_absence=lambda focus: "Remedies are tried last." if focus.diagnosis else "",
    ),
]
