"""The functions that can be a curve's truth: a formula on a span, or a sketch through knots."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from bvdesk.core.coordinates import to_the_eye
from bvdesk.core.samples import Array
from bvdesk.core.settings import figure_text
from bvdesk.datasets.curve.formula import Formula, parse_formula
from bvdesk.datasets.curve.formula_tokens import FormulaError

Truth = Callable[[Array], Array]
Span = tuple[float, float]
Knots = tuple[tuple[float, float], ...]

LARGEST = 1e15  # of a truth's values
SURVEYED = 2001  # points of the span at which a formula is tried
SUSPECTS, CLOSE_LOOKS = 16, 12  # places that might hide a pole, and how often each is magnified sixteenfold
MOST_IN_A_STROKE, NEAR = 30, 0.015  # knots, and the share of the picture's height by which their sketch may miss
NUDGE = 1e-6  # of the span


@dataclass(frozen=True)
class _Continued:
    """A formula whose single points of 0/0 take the value beside them, so that sin(x)/x is 1 at 0."""

    formula: Formula
    span: Span

    def __call__(self, x: Array) -> Array:
        y = self.formula(x)
        if (gaps := np.isnan(y)).any():
            low, high = self.span
            inward = np.where(x[gaps] < (low + high) / 2, NUDGE, -NUDGE) * (high - low)
            y[gaps] = self.formula(x[gaps] + inward)
        return y


@lru_cache(maxsize=64)
def typed_truth(text: str, span: Span) -> Truth:
    """Raises FormulaError if the text is not a formula, or is not finite all along the span."""
    truth = _Continued(parse_formula(text), span)
    x = np.linspace(*span, SURVEYED)
    y = truth(x)
    _check_values(x, y)
    _check_for_poles(truth, x, y)
    return truth


@lru_cache(maxsize=64)
def sketched_truth(knots: Knots) -> Truth:
    """The monotone cubic through the knots, which stays level beyond them."""
    along, heights = np.transpose(knots)
    cubic = scipy.interpolate.PchipInterpolator(along, heights)
    return lambda x: cubic(np.clip(x, along[0], along[-1]))


def knots_along(x: Array, y: Array, height: float, beside: Knots = ()) -> Knots:
    """The few of these points, with both ends, whose sketch stays near them all.

    x rises, and `height` is that of the picture. The knots `beside` them, which shape the sketch's ends, are kept.
    """
    knots, worst = list(beside), [0, len(x) - 1]
    for _ in range(MOST_IN_A_STROKE - 1):
        knots = sorted({*knots, *((float(f"{x[place]:.12g}"), to_the_eye(y[place], height)) for place in worst)})
        misses = np.abs(scipy.interpolate.PchipInterpolator(*np.transpose(knots))(x) - y)
        if misses.max() <= NEAR * height:
            break
        worst = [int(misses.argmax())]
    return tuple(knots)


def _check_values(x: Array, y: Array) -> None:
    if not (is_tame := np.abs(y) <= LARGEST).all():
        first = is_tame.argmin()
        problem = "is beyond ±10¹⁵" if np.isfinite(y.flat[first]) else "is not finite"
        raise FormulaError(f"{problem} at x = {figure_text(x.flat[first])}; change it, or its span")


def _check_for_poles(truth: Truth, x: Array, y: Array) -> None:
    """A pole between the points, such as tan's, shows as a sharp bend that keeps growing as it is magnified."""
    bends = np.abs(np.diff(y, 2))
    places, reach = x[1 + np.argsort(bends)[-SUSPECTS:]], x[1] - x[0]
    peaks = []
    for _ in range(CLOSE_LOOKS):
        near = (places[:, None] + reach * np.linspace(-1, 1, 33)).clip(x[0], x[-1])
        values = np.nan_to_num(truth(near), nan=np.inf, posinf=np.inf, neginf=np.inf)
        if not (is_finite := np.isfinite(values).all(axis=1)).all():
            raise _pole_at(places[is_finite.argmin()])
        heights = np.abs(values - np.median(values, axis=1, keepdims=True))
        places, reach = near[np.arange(SUSPECTS), heights.argmax(axis=1)], reach / 16
        peaks.append(np.abs(values).max(axis=1))
    grows = peaks[-1] > 30 * np.maximum(peaks[3], np.abs(y).max())
    if grows.any():
        raise _pole_at(places[grows.argmax()])


def _pole_at(x: float) -> FormulaError:
    return FormulaError(f"is not finite near x = {figure_text(x)}; change it, or its span")
