"""A few numbers as labelled bars."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.axis import Axis, category_axis
from bvdesk.charts.builders.terms import FITS_FAILED, TERM_STYLES, clip_term, format_term, has_failed, term_name
from bvdesk.charts.chart import Band, Chart, Label, Labels, Side
from bvdesk.charts.focus import Focus
from bvdesk.charts.registry import Panel

MAX_HEIGHT_RATIO = 4  # times the typical height, beyond which a bar is cut short
MIN_CUT_RATIO = 1.5  # times that limit, which the highest bar must pass for any to be cut
OVERSHOOT = 1.04  # times the tallest whole bar: where such a bar ends
BREAK_HEIGHTS = (0.8, 0.88)  # times the tallest whole bar: where the gap in such a bar starts and ends
BREAK_SLANT = 0.06  # likewise: how far the gap rises across the bar
HEADROOM = 1.33  # times the tallest bar: the top of the axis, which leaves room for its label
LABEL_HEIGHT = 0.25  # of the top of the axis: the most that a label may take
HALF_WIDTH = 0.35
BAR_OPACITY = 0.9


@dataclass(frozen=True)
class Bar:
    """One upright bar, with its name under it and its text above it."""

    name: str
    height: float
    text: str
    ink: str
    bottom: float = 0


def rectangle(
    left: float, right: float, bottom: float, top: float, ink: str, opacity: float = BAR_OPACITY, name: str = ""
) -> Band:
    return Band(np.array([left, right]), np.full(2, bottom), np.full(2, top), ink, opacity, name)


def term_bar(focus: Focus, term: str) -> Bar:
    result = focus.result
    height = float(clip_term(result, term, np.array(focus.step.terms.by_name()[term].value)))
    return Bar(term_name(result, term), height, format_term(result, focus.step, term), TERM_STYLES[term].pen.ink)


def bar_chart(title: str, bars: Sequence[Bar], loss_title: str, tallest: float = 0) -> Chart:
    """Draw bars on a scale that reaches `tallest`, if that is given. A bar beyond it is broken, and cut short."""
    bottoms, heights = np.nan_to_num([[bar.bottom, bar.height] for bar in bars]).T
    tallest = tallest or float((bottoms + heights).max()) or 1
    tops = np.minimum(bottoms + heights, OVERSHOOT * tallest)
    y_axis = Axis(loss_title, HEADROOM * min(tops.min(), 0), HEADROOM * tallest)
    rectangles = []
    labels = []
    for x, bar in enumerate(bars):
        whole = rectangle(x - HALF_WIDTH, x + HALF_WIDTH, bottoms[x], tops[x], bar.ink, name=bar.name)
        is_cut = tops[x] < bottoms[x] + heights[x]
        rectangles += _break_bar(whole, tallest) if is_cut else [whole]
        labels.append(Label(x, max(tops[x], bottoms[x]), bar.text))
    x_axis = category_axis("", [bar.name for bar in bars])
    return Chart(title, x_axis, y_axis, (*rectangles, Labels(tuple(labels), LABEL_HEIGHT * y_axis.high, Side.ABOVE)))


def tallest_whole_bar(highest: float, typical: float) -> float:
    """Choose the height at which bars are cut short. None is cut for the sake of a little room."""
    limit = MAX_HEIGHT_RATIO * typical
    return float(limit if highest > MIN_CUT_RATIO * limit else highest)


def _break_bar(bar: Band, tallest: float) -> list[Band]:
    """Split a bar by a slanted gap, which shows that a part of it is left out."""
    start, end = (np.maximum(tallest * (height + np.array([0, BREAK_SLANT])), bar.low) for height in BREAK_HEIGHTS)
    return [replace(bar, high=start), replace(bar, low=end)]


def _terms_as_bars(focus: Focus) -> Chart:
    """Draw the terms of the step in view, on a scale that holds most of the sweep."""
    terms = ["bias2", "variance"]
    if focus.step.terms.noise:
        terms.append("noise")
    if focus.result.loss.is_error_rate and focus.step.terms.bayes_error:
        terms.append("bayes_error")
    sweep = [focus.steps[index].terms.by_name() for index in focus.sweep_indices]
    heights = np.array([max(estimates[term].value for term in terms) for estimates in sweep])
    heights = heights[np.isfinite(heights)]
    tallest = tallest_whole_bar(heights.max(), np.median(heights)) if len(heights) else 0
    bars = [term_bar(focus, term) for term in terms]
    chart = bar_chart(focus.setting or "The terms", bars, focus.loss_title, tallest)
    if len(focus.result.steps) > 1:
        chart = focus.name_model(chart)
    return chart.with_notice(FITS_FAILED) if has_failed(focus.step) else chart


def format_percent(fraction: float) -> str:
    return f"{round(100 * fraction):,}%".replace("-", "−")


PANELS = [Panel("bars", "The terms as bars", lambda focus: True, _terms_as_bars)]
