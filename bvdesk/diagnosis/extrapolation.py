"""From the learning curve to the model that is trained on all the rows. docs/methods.md gives the formulas."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.diagnosis.all_rows import VARIANCE_DOUBT
from bvdesk.diagnosis.records import LearningPoint
from bvdesk.engine.losses.estimate import Estimate

SIZES_USED = 3
STEEPEST = -1.2  # exponent, of either term
UNKNOWN_EXPONENT = -0.5  # of the variance, if it was measured at one size only
TRAINING_ROLE = 1.5  # the variance counts so many times in the error's standard error
WIDENING = 1.2  # of that standard error: a sample that lacks the rare large losses also understates their spread
BIAS_DAMPING = 0.7  # bias² + noise flattens toward the noise, so only this share of its recent slope goes on


@dataclass(frozen=True)
class PowerLaw:
    size: float
    value: float  # at that size
    exponent: float

    def at(self, size: float) -> float:
        return self.value * (size / self.size) ** self.exponent


@dataclass(frozen=True)
class CarriedForward:
    terms: LearningPoint
    bias2_exponent: float
    variance_exponent: float


def with_all_rows(curve: Sequence[LearningPoint], whole: LearningPoint, rows: int) -> CarriedForward:
    """The terms at `rows`, with standard errors. The arguments are as for `power_laws`."""
    bias2_law, variance_law = power_laws(curve, whole)
    bias2, variance = bias2_law.at(rows), variance_law.at(rows)
    last = curve[-1] if curve else whole
    relative_se = _relative_se(whole.total if math.isfinite(whole.total.value) else last.total)
    terms = LearningPoint(
        size=rows,
        bias2=Estimate(bias2, math.hypot(bias2 * relative_se, VARIANCE_DOUBT * variance)),
        variance=Estimate(variance, variance * math.hypot(_relative_se(last.variance), VARIANCE_DOUBT)),
        total=Estimate(bias2 + variance, WIDENING * relative_se * (bias2 + TRAINING_ROLE * variance)),
    )
    return CarriedForward(terms, bias2_law.exponent, variance_law.exponent)


def _relative_se(estimate: Estimate) -> float:
    return (estimate.se or 0) / estimate.value if estimate.value > 0 else 0


def power_laws(curve: Sequence[LearningPoint], whole: LearningPoint) -> tuple[PowerLaw, PowerLaw]:
    """Bias² + noise, and variance.

    `curve` has both terms at rising sizes. `whole` has only their sum, at the largest size; NaN if those fits failed.
    """
    points = [point for point in curve if math.isfinite(point.total.value)][-SIZES_USED:]
    if not points:
        return PowerLaw(1, math.nan, 0), PowerLaw(1, math.nan, 0)
    sizes = [point.size for point in points]
    exponent = _exponent(sizes, [point.variance.value for point in points])
    variance = PowerLaw(
        sizes[-1], max(points[-1].variance.value, 0), UNKNOWN_EXPONENT if exponent is None else exponent
    )
    biases = [point.bias2.value for point in points]
    if math.isfinite(whole.total.value):
        variance = PowerLaw(whole.size, min(variance.at(whole.size), whole.total.value), variance.exponent)
        sizes, biases = [*sizes, whole.size], [*biases, whole.total.value - variance.value]
    recent = _exponent(sizes[-SIZES_USED:], biases[-SIZES_USED:]) or 0
    lasting = min(1, BIAS_DAMPING + abs(recent) / 2)  # the steeper it falls, the further it still is from the noise
    return PowerLaw(sizes[-1], max(biases[-1], 0), lasting * recent), variance


def _exponent(sizes: Sequence[float], values: Sequence[float]) -> float | None:
    """The slope on logarithmic axes, held between STEEPEST and 0. None without two sizes whose values are above 0."""
    points = np.log([(size, value) for size, value in zip(sizes, values, strict=True) if value > 0]).reshape(-1, 2)
    if len(points) < 2 or np.ptp(points[:, 0]) < 0.1:
        return None
    return float(np.clip(np.polyfit(points[:, 0], points[:, 1], deg=1)[0], STEEPEST, 0))
