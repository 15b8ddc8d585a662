"""A table's learning curves: the terms, or the score, at the sizes that were measured, and beyond them the forecast."""

import math

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.scores import SCORE, score_axis, score_of
from bvdesk.charts.builders.terms import BASELINE, FLOOR, MAIN_TERMS, TERM_STYLES, clip_term, term_name
from bvdesk.charts.chart import Band, Chart, Line, Pen, level_line, make_line
from bvdesk.charts.focus import Focus
from bvdesk.charts.style import DASHED
from bvdesk.core.formatting import capitalise, format_measurement
from bvdesk.core.samples import Array
from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.forecast import AllRows
from bvdesk.diagnosis.records import OnHeldOutRows, held_out_detail
from bvdesk.diagnosis.verdict.yardsticks import scorer_yardstick
from bvdesk.engine.losses.estimates import Estimate

TITLE = "Learning curve"
ALL_ROWS = Pen("text", 0, marker="diamond", size=10)
FORECAST = Pen("text", 1.6, DASHED)
FORECAST_INK = "sky"  # of its interval
FORECAST_OPACITY = 0.3
FORECAST_HORIZON = 4  # times the rows
FORECAST_POINTS = 24
MAX_BASELINE_RATIO = 1.6  # times the highest curve; a higher baseline would flatten them, so only the legend gives it
MAX_LINEAR_PEAK = 20  # times the error with all the rows; a higher peak gets a logarithmic axis
LOG_DEPTH = 30  # times less than that error: as far down as that axis goes

_Entry = tuple[str, Pen]  # of the legend


def learning_curve(focus: Focus) -> Chart:
    """Draw the terms against the training size. A diagnosis with advice adds its forecast, baseline and floor."""
    layers = [layer for term in MAIN_TERMS for layer in _measured_curve(focus, term)]
    legend = [(term_name(focus.result, term), TERM_STYLES[term].pen) for term in MAIN_TERMS]
    diagnosis = focus.diagnosis
    if not (diagnosis and diagnosis.has_advice):
        y_axis = _error_axis(focus, _heights(layers))
        return Chart(TITLE, _size_axis(layers), y_axis, tuple(layers), tuple(legend))

    with_numbers = focus.layout == "chosen"  # for the words of a scene to point at
    all_rows = diagnosis.all_rows
    all_rows_name = f"all {all_rows.rows:,} rows: {format_measurement(diagnosis.error)}"
    legend.append((all_rows_name if with_numbers else "all rows", ALL_ROWS))

    doubled = all_rows.forecast(2 * all_rows.rows).error
    has_forecast = math.isfinite(doubled)
    if has_forecast:
        layers += _forecast(all_rows, held_out_detail(focus.step))
        forecast_name = f"forecast, 80%; twice the rows: {format_measurement(doubled)}"
        legend.append((forecast_name if with_numbers else "forecast", FORECAST))
    layers.append(make_line(all_rows.rows, diagnosis.error, ALL_ROWS))

    x_axis = _size_axis(layers)
    y_axis = _error_axis(focus, _heights(layers))
    levels, level_entries = _levels(diagnosis, x_axis, y_axis, with_numbers)
    return Chart(
        TITLE if has_forecast else f"{TITLE}, with no forecast",
        x_axis,
        _error_axis(focus, _heights([*layers, *levels])),
        (*levels, *layers),
        (*legend, *level_entries),
    )


def has_score_by_rows(focus: Focus) -> bool:
    """Tell whether a scorer decides, and gave a number at any training size."""
    score = score_of(focus.step)
    return bool(score and score.curve)


def score_by_rows(focus: Focus) -> Chart:
    """Draw the scorer that decides against the training size, with its baseline and any forecast."""
    score = score_of(focus.step)
    assert score
    yardstick = scorer_yardstick(score.name, score.perfect, score.positive)
    read = np.vectorize(yardstick.reading, otypes=[float])
    sizes = np.array([point.size for point in score.curve], float)
    values = read([point.score.value for point in score.curve])
    errors = np.nan_to_num([point.score.se or 0 for point in score.curve])
    layers: list[Line | Band] = [Band(sizes, values - errors, values + errors, SCORE.ink), Line(sizes, values, SCORE)]
    legend = [(f"{score.size:,.0f} rows: {yardstick.format(score.value)}", SCORE)]

    diagnosis = focus.diagnosis
    if diagnosis and diagnosis.has_advice and math.isfinite(doubled := score.forecast(2 * diagnosis.rows).error):
        further = _forecast_sizes(diagnosis.rows)
        forecast, *bounds = read([score.forecast(size) for size in further]).T
        low, high = np.sort(bounds, axis=0)
        layers += [Band(further, low, high, FORECAST_INK, opacity=FORECAST_OPACITY), Line(further, forecast, FORECAST)]
        legend.append((f"twice the rows: {yardstick.format(doubled)}", FORECAST))

    x_axis = _size_axis(layers)
    if math.isfinite(score.baseline):
        layers.insert(0, level_line(yardstick.reading(score.baseline), x_axis, BASELINE))
        legend.append((f"baseline: {yardstick.format(score.baseline)}", BASELINE))
    lows = [layer.low for layer in layers if isinstance(layer, Band)]
    y_axis = score_axis(yardstick, np.concatenate([_heights(layers), *lows]))
    chart = Chart(capitalise(yardstick.name), x_axis, y_axis, tuple(layers), tuple(legend), stacked_legend=True)
    return focus.name_model(chart)


def _measured_curve(focus: Focus, term: str) -> list[Line | Band]:
    """Draw a term against the training size, with a band of one standard error."""
    detail = held_out_detail(focus.step)
    sizes = [point.size for point in detail.learning_curve]
    estimates = [getattr(point, term) for point in detail.learning_curve]
    if term == "total":  # it is also measured at sizes that are too large to split it
        sizes += [detail.comparison.all_data_size, *(point.size for point in detail.nearer_fits)]
        estimates.append(focus.step.measures.all_data_error or Estimate(np.nan))
        estimates += [point.total for point in detail.nearer_fits]
    x = np.array(sizes, float)
    y = np.array([estimate.value for estimate in estimates])
    error = np.nan_to_num([estimate.se or 0 for estimate in estimates])
    low, middle, high = (clip_term(focus.result, term, values) for values in (y - error, y, y + error))
    pen = TERM_STYLES[term].pen
    return [Band(x, low, high, pen.ink), Line(x, middle, pen)]


def _forecast(all_rows: AllRows, detail: OnHeldOutRows) -> list[Line | Band]:
    """Continue the total from all the rows. Its split starts where that was last measured, unless a peak lies between."""
    sizes = _forecast_sizes(all_rows.rows)
    error, low, high = np.transpose([all_rows.forecast(size) for size in sizes])
    is_regular = detail.learning_curve and not (detail.nearer_fits or all_rows.rule.peak_size)
    split_start = detail.learning_curve[-1].size if is_regular else all_rows.rows
    split_sizes = np.geomspace(split_start, sizes[-1], FORECAST_POINTS)
    bias2, variance = np.transpose([all_rows.terms_at(size) for size in split_sizes])
    return [
        Band(sizes, low, high, FORECAST_INK, opacity=FORECAST_OPACITY),
        Line(split_sizes, bias2, Pen("bias", 1.2, DASHED)),
        Line(split_sizes, variance, Pen("variance", 1.2, DASHED)),
        Line(sizes, error, FORECAST),
    ]


def _forecast_sizes(rows: int) -> Array:
    return np.geomspace(rows, FORECAST_HORIZON * rows, FORECAST_POINTS)


def _levels(diagnosis: Diagnosis, x_axis: Axis, y_axis: Axis, with_numbers: bool) -> tuple[list[Line], list[_Entry]]:
    """Draw the baseline and the floor, where they are known, as level lines."""
    lines = []
    legend = []
    for name, level, pen in (("floor", diagnosis.floor, FLOOR), ("baseline", diagnosis.baseline, BASELINE)):
        if not math.isfinite(level):
            continue
        if level > MAX_BASELINE_RATIO * y_axis.high and not y_axis.log:
            legend.append((f"{name} {format_measurement(level)} ↑", pen))
            continue
        lines.append(level_line(level, x_axis, pen))
        legend.append((f"{name}: {format_measurement(level)}" if with_numbers else name, pen))
    return lines, legend


def _heights(layers: list[Line | Band]) -> Array:
    return np.concatenate([layer.high if isinstance(layer, Band) else layer.y for layer in layers])


def _size_axis(layers: list[Line | Band]) -> Axis:
    return Axis.around("training rows", np.concatenate([layer.x for layer in layers]), log=True)


def _error_axis(focus: Focus, heights: Array) -> Axis:
    """Make the y axis from 0 or, if a peak would flatten the rest of the curve, a logarithmic one."""
    title = focus.loss_title
    error = focus.step.terms.total.value
    if np.nan_to_num(heights).max() > MAX_LINEAR_PEAK * error > 0:
        return Axis.around(title, heights[heights > error / LOG_DEPTH], log=True, margin=0.06)
    return Axis.around(title, np.append(heights, 0), margin=0.06)
