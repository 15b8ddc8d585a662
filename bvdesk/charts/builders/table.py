"""The charts of a table's diagnosis: the learning curve, the sources of error, the worst rows and the remedies."""

import math
from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis, category_axis, shorten
from bvdesk.charts.builders import table_fits
from bvdesk.charts.builders.bars import HALF_WIDTH, Bar, bar_chart, format_percent, rectangle, term_bar
from bvdesk.charts.builders.confusion import add_training_size, confusion_chart
from bvdesk.charts.builders.table_fits import explain_missing_rows
from bvdesk.charts.builders.terms import MAIN_TERMS, TERM_STYLES, clip_term, term_name
from bvdesk.charts.chart import Band, Chart, Label, Labels, Line, Pen, Probe, Sheet, make_line
from bvdesk.charts.focus import Focus
from bvdesk.charts.registry import Panel
from bvdesk.charts.style import DASHED
from bvdesk.core.formatting import format_measurement
from bvdesk.core.samples import Array
from bvdesk.diagnosis.breakdowns import rare_classes
from bvdesk.diagnosis.forecast import AllRows
from bvdesk.diagnosis.records import held_out_detail
from bvdesk.diagnosis.results import trials_of
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.tables.frame import Frame

INSPECTOR_TITLE = "Learning curve"
MAIN_PANELS = {"value": ("fits", "curves"), "replicate": ("fit", "fits")}

ALL_ROWS = Pen("text", 0, marker="diamond", size=10)
FORECAST = Pen("text", 1.6, DASHED)
ADVISED = Pen("indigo", 7)
FORECAST_HORIZON = 4  # times the rows
FORECAST_POINTS = 24
WORST_ROW_COUNT = 10
MAX_PREDICTIONS = 800  # that are drawn
MAX_REMEDIES = 6
MIN_GAIN = -0.5  # where the bar of a harmful remedy is cut short
LABEL_ROOM = 0.14  # of the remedies' axis

fit_charts = table_fits.fit_charts


def overview(focus: Focus) -> Sheet:
    """Lay out the diagnosis. A table without its rows lacks the charts that show them."""
    charts = {"sources": _error_sources(focus)}
    if _has_rows(focus):
        charts["rows"] = _worst_rows(focus)
    if _has_predictions(focus):
        charts["answers"] = _held_out_predictions(focus)
    return Sheet.in_a_row(charts)


def preview(table: Table) -> Chart:
    frame = table.frame
    target_type = f"{len(frame.classes)} classes" if frame.classes else "a number"
    lines = (
        Label(0.5, 0.68, f"{len(frame):,} rows, {len(frame.names)} inputs"),
        Label(0.5, 0.32, f"{shorten(frame.target_name, 16)}: {target_type}"),
    )
    return Chart("", Axis("", 0, 1), Axis("", 0, 1), (Labels(lines, height=0.22),), hides_axes=True)


# The learning curve


def inspector(focus: Focus) -> Chart:
    """Draw the learning curve: the measured terms, and beyond them the forecast."""
    detail = held_out_detail(focus.step)
    layers = [layer for term in MAIN_TERMS for layer in _measured_curve(focus, term)]
    legend = [(term_name(focus.result, term), TERM_STYLES[term].pen) for term in MAIN_TERMS]
    if detail.all_rows and focus.table and focus.table.advice:
        last_split_size = detail.learning_curve[-1].size if detail.learning_curve else np.nan
        layers += _forecast(detail.all_rows, detail.comparison.all_data_size, last_split_size)
        legend += _forecast_legend(detail.all_rows, with_numbers=focus.layout == "chosen")
    heights = [np.zeros(1), *(layer.high if isinstance(layer, Band) else layer.y for layer in layers)]
    x_axis = Axis.around("training rows", np.concatenate([layer.x for layer in layers]), log=True)
    y_axis = Axis.around(focus.result.loss.title, np.concatenate(heights), margin=0.06)
    return Chart(INSPECTOR_TITLE, x_axis, y_axis, tuple(layers), tuple(legend))


def _measured_curve(focus: Focus, term: str) -> list[Line | Band]:
    """Draw a term against the training size, with a band of one standard error."""
    detail = held_out_detail(focus.step)
    sizes = [point.size for point in detail.learning_curve]
    estimates = [getattr(point, term) for point in detail.learning_curve]
    if term == "total":  # it is also measured at a size that is too large to split it
        sizes.append(detail.comparison.all_data_size)
        estimates.append(focus.step.measures.all_data_error or Estimate(np.nan))
    x = np.array(sizes)
    y = np.array([estimate.value for estimate in estimates])
    error = np.array([estimate.se or 0 for estimate in estimates])
    low, middle, high = (clip_term(focus.result, term, values) for values in (y - error, y, y + error))
    pen = TERM_STYLES[term].pen
    return [Band(x, low, high, pen.ink), Line(x, middle, pen)]


def _forecast(all_rows: AllRows, last_total_size: float, last_split_size: float) -> list[Line | Band]:
    """Continue the total, and its split into bias² and variance, from the last size at which each was measured."""
    start = last_total_size if last_total_size > 0 else all_rows.rows
    sizes = np.geomspace(start, FORECAST_HORIZON * all_rows.rows, FORECAST_POINTS)
    error, low, high = np.transpose([all_rows.forecast(size) for size in sizes])
    split_sizes = np.geomspace(last_split_size if last_split_size > 0 else start, sizes[-1], FORECAST_POINTS)
    bias2, variance = np.transpose([all_rows.terms_at(size) for size in split_sizes])
    return [
        Band(sizes, low, high, "sky", opacity=0.3),
        Line(split_sizes, bias2, Pen("bias", 1.2, DASHED)),
        Line(split_sizes, variance, Pen("variance", 1.2, DASHED)),
        Line(sizes, error, FORECAST),
        make_line(all_rows.rows, all_rows.error.value, ALL_ROWS),
    ]


def _forecast_legend(all_rows: AllRows, with_numbers: bool) -> list[tuple[str, Pen]]:
    """Name the forecast's layers. The numbers are for the words of a scene to point at."""
    if not with_numbers:
        return [("all rows", ALL_ROWS), ("forecast, 80%", FORECAST)]
    doubled = all_rows.forecast(2 * all_rows.rows).error
    return [
        (f"all {all_rows.rows:,} rows: {format_measurement(all_rows.error.value)}", ALL_ROWS),
        (f"forecast, 80%; twice the rows: {format_measurement(doubled)}", FORECAST),
    ]


# The other panels


def _error_sources(focus: Focus) -> Chart:
    """Draw the terms as bars. The bias is split at the floor only where the diagnosis claims one."""
    diagnosis = focus.diagnosis
    if diagnosis and diagnosis.all_rows.is_shown and not math.isnan(diagnosis.floor):
        parts = (
            ("floor", diagnosis.floor, "noise"),
            ("bias above it", diagnosis.excess_bias, "bias"),
            ("variance", diagnosis.variance, "variance"),
        )
        bars = [Bar(name, value, format_measurement(value), ink) for name, value, ink in parts]
    else:
        bars = [term_bar(focus, "bias2"), term_bar(focus, "variance")]
    tallest = np.nan_to_num([focus.step.terms.total.value, *(bar.height for bar in bars)]).max()
    return focus.name_model(bar_chart("Where the error comes from", bars, focus.result.loss, float(tallest)))


def _worst_rows(focus: Focus) -> Chart:
    """Draw the rows with most error from the top down, each as a bar that is split into bias² and variance."""
    frame = _frame(focus)
    pointwise = focus.step.pointwise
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

    def bars(starts: Array, ends: Array, ink: str, opacity: float) -> list[Band]:
        return [
            rectangle(start, end, y - 0.36, y + 0.36, ink, opacity)
            for y, start, end in zip(heights, starts, ends, strict=True)
            if end > start
        ]

    ticks = tuple((float(y), str(line)) for y, line in zip(heights, frame.lines[worst], strict=True))
    chart = Chart(
        "The rows with most error",
        Axis(add_training_size(focus.result.loss.title, _training_size(focus)), 0, 1.03 * total.max() or 1),
        Axis("row", -0.6, WORST_ROW_COUNT - 0.4, fixed_ticks=ticks),
        (*bars(np.zeros_like(bias2), bias2, "bias", 0.95), *bars(bias2, total[worst], "variance", 0.5)),
        legend=(
            (term_name(focus.result, "bias2"), Pen("bias", 7)),
            (term_name(focus.result, "variance"), Pen("variance", 7, opacity=0.5)),
        ),
        stacked_legend=True,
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
        chart = confusion_chart(detail.confusion, frame.classes, _training_size(focus))
        return focus.name_model(replace(chart, shows_rows=_has_rows(focus) and bool(rare_classes(frame).any())))
    assert detail.mean_prediction is not None
    stride = math.ceil(len(frame) / MAX_PREDICTIONS)
    observed = detail.observed[::stride]
    axis = Axis.around(frame.target_name, observed)
    layers = (
        make_line([axis.low, axis.high], [axis.low, axis.high], Pen("muted", 1.2, DASHED)),
        Line(observed, detail.mean_prediction[::stride], Pen("bias", 0, marker="circle", size=4, opacity=0.5)),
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
    x_axis = Axis.around(f"share of the {result.loss.title} removed", np.append(ends, ends.max() + label_room))
    bars = []
    labels = []
    for y, remedy in enumerate(remedies):
        bars.append(
            rectangle(0, lengths[y], y - HALF_WIDTH, y + HALF_WIDTH, ADVISED.ink if remedy.advised else "frame")
        )
        labels.append(Label(max(remedy.gain, 0) + label_room / 2, y, format_percent(remedy.gain)))
    return Chart(
        f"Remedies for {result.model_name(trials.series, trials.index, in_words=True)}",
        replace(x_axis, percent=True),
        category_axis("", [remedy.name[:24] for remedy in remedies]),
        (*bars, Labels(tuple(labels), height=0.7)),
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
    Panel("sources", "Where the error comes from", lambda focus: focus.table is not None, _error_sources),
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
