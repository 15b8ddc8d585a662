"""The functions that can be a curve's truth: a formula on a span, or a sketch through knots."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import scipy

from bvdesk.core.number_lists import round_coordinate
from bvdesk.core.samples import Array
from bvdesk.datasets.formula import FormulaOnSpan, parse_formula
from bvdesk.datasets.formula.values import POLE_GROWTH
from bvdesk.datasets.spans import Span

Truth = Callable[[Array], Array]
Knots = tuple[tuple[float, float], ...]

SURVEY_POINTS = 2001  # of the span, at which a formula is tried
POLE_CANDIDATES = 16  # the sharpest bends, which might hide a pole
ZOOM_STEPS = 12  # how often each candidate is magnified
DIP_ZOOM_STEPS = 4
ZOOM_FACTOR = 16
MAX_STROKE_KNOTS = 30
STROKE_TOLERANCE = 0.015  # the share of the chart's height by which a stroke's sketch may miss it


@lru_cache(maxsize=64)
def formula_truth(text: str, span: Span) -> Truth:
    """Parse a formula. Raises FormulaError if the text is not one, or if it is not finite all along the span."""
    truth = FormulaOnSpan(parse_formula(text), span)
    x = np.linspace(*span, SURVEY_POINTS)
    _check_for_poles(truth, x, truth.heights(x))
    return truth


@lru_cache(maxsize=64)
def sketch_truth(knots: Knots) -> Truth:
    """Return the monotone cubic through the knots, which stays level beyond them."""
    knot_x, knot_y = np.transpose(knots)
    cubic = scipy.interpolate.PchipInterpolator(knot_x, knot_y)
    return lambda x: cubic(np.clip(x, knot_x[0], knot_x[-1]))


def choose_knots(x: Array, y: Array, height: float, outer_knots: Knots = ()) -> Knots:
    """Choose a few of these points, with both ends, such that the sketch through them stays near all the points.

    x ascends, and `height` is that of the chart. The `outer_knots`, which shape the sketch's ends, are kept.
    """
    knots = set(outer_knots)
    to_add = [0, len(x) - 1]
    for _ in range(MAX_STROKE_KNOTS - 1):
        knots.update((float(f"{x[index]:.12g}"), round_coordinate(y[index], height)) for index in to_add)
        sketch = scipy.interpolate.PchipInterpolator(*np.transpose(sorted(knots)))
        errors = np.abs(sketch(x) - y)
        if errors.max() <= STROKE_TOLERANCE * height:
            break
        to_add = [int(errors.argmax())]
    return tuple(sorted(knots))


def find_lowest(truth: Truth, span: Span) -> tuple[float, float]:
    """Return the x and the height of a function's lowest point. The sharpest dips are magnified, lest one hide it."""
    x = np.linspace(*span, SURVEY_POINTS)
    y = truth(x)
    candidates = x[[y.argmin(), *(1 + np.argsort(np.diff(y, 2))[-POLE_CANDIDATES:])]]
    radius = x[1] - x[0]
    for _ in range(DIP_ZOOM_STEPS):
        nearby = _points_around(candidates, radius, span)
        candidates = nearby[np.arange(len(nearby)), truth(nearby).argmin(axis=1)]
        radius /= ZOOM_FACTOR
    heights = truth(candidates)
    return float(candidates[heights.argmin()]), float(heights.min())


def _points_around(centres: Array, radius: float, span: Span) -> Array:
    """Return a row of evenly spaced points around each centre, within the span."""
    return (centres[:, None] + radius * np.linspace(-1, 1, 2 * ZOOM_FACTOR + 1)).clip(*span)


def _check_for_poles(truth: FormulaOnSpan, x: Array, y: Array) -> None:
    """Look for a pole between the points, such as tan's. It shows as a sharp bend that grows as it is magnified."""
    bends = np.abs(np.diff(y, 2))
    candidates = x[1 + np.argsort(bends)[-POLE_CANDIDATES:]]
    radius = x[1] - x[0]
    peaks = []
    for _ in range(ZOOM_STEPS):
        nearby = _points_around(candidates, radius, truth.span)
        values = truth(nearby)
        is_finite = np.isfinite(values).all(axis=1)
        if not is_finite.all():
            raise truth.pole_error(candidates[is_finite.argmin()])
        medians = np.sort(values)[:, [ZOOM_FACTOR]]  # np.median would load numpy.ma at every launch
        deviations = np.abs(values - medians)
        candidates = nearby[np.arange(POLE_CANDIDATES), deviations.argmax(axis=1)]
        radius /= ZOOM_FACTOR
        peaks.append(np.abs(values).max(axis=1))
    early_peaks = np.maximum(peaks[3], np.abs(y).max())
    is_pole = peaks[-1] > POLE_GROWTH * early_peaks
    if is_pole.any():
        raise truth.pole_error(candidates[is_pole.argmax()])
