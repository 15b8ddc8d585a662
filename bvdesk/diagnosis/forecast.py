"""From the learning curve to the model that is trained on all the rows, or on more. docs/methods.md gives the formulas."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.engine.losses.estimates import Estimate

# The power laws
SIZES_USED = 3  # the largest ones on the learning curve
MIN_LOG_SIZE_RANGE = 0.1  # sizes that lie closer together give no slope
STEEPEST_EXPONENT = -1.2  # of either term
DEFAULT_VARIANCE_EXPONENT = -0.5  # if the variance was measured at one size only
BIAS_DAMPING = 0.7  # bias² + noise flattens toward the noise, so only this share of its recent slope goes on

# The standard errors
VARIANCE_UNCERTAINTY = 0.2  # the share by which an extrapolated variance usually misses
VARIANCE_WEIGHT = 1.5  # rows are sampled for training too, so the variance counts this many times in the error's
ERROR_SE_WIDENING = 1.2  # a sample that lacks the rare large losses also understates their spread

# The forecast's interval, in the logarithm of the error
Z_80 = 1.2816  # a normal variable is within this many standard deviations of its mean four times in five
UNCERTAINTY_PER_DOUBLING = 0.02  # of the rows
UNCERTAINTY_OF_CHANGE = 0.3  # as a share of the change that is forecast


@dataclass(frozen=True)
class LearningPoint:
    """The terms of fits to training sets of one size."""

    size: float
    bias2: Estimate
    variance: Estimate
    total: Estimate


class Forecast(NamedTuple):
    """An error, with its 80% interval."""

    error: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class AllRows:
    """The model as trained on all the rows. Its terms are extrapolated, each as a power of the number of rows."""

    rows: int
    error: Estimate
    bias2: Estimate  # with the noise
    variance: Estimate
    bias2_exponent: float
    variance_exponent: float
    is_shown: bool  # False if the user chose a training size, whose terms then come first
    # The rest is measured on fits to all the rows that a round does not hold out.
    loss_by_row: Array  # (rows,)
    train_error: Estimate
    error_rate: Estimate | None = None
    auc: Estimate | None = None
    scores: Mapping[str, Estimate] = field(default_factory=dict)  # by scorer

    def terms_at(self, rows: float) -> tuple[float, float]:
        """Extrapolate bias² + noise, and the variance, to this many rows."""
        growth = rows / self.rows
        return self.bias2.value * growth**self.bias2_exponent, self.variance.value * growth**self.variance_exponent

    def forecast(self, rows: float) -> Forecast:
        """Forecast the error of the model when trained on this many rows."""
        error = sum(self.terms_at(rows))
        current = self.error.value
        if not (error > 0 and current > 0):
            return Forecast(error, error, error)
        doublings = abs(math.log2(rows / self.rows))
        change = abs(math.log(error / current))
        step_uncertainty = UNCERTAINTY_PER_DOUBLING * doublings + UNCERTAINTY_OF_CHANGE * change
        factor = math.exp(Z_80 * math.hypot((self.error.se or 0) / current, step_uncertainty))
        return Forecast(error, error / factor, error * factor)


@dataclass(frozen=True)
class PowerLaw:
    """A term as a power of the training size, through one point."""

    size: float
    value: float  # at that size
    exponent: float

    def at(self, size: float) -> float:
        return self.value * (size / self.size) ** self.exponent


@dataclass(frozen=True)
class Extrapolation:
    """The terms at a size that was not measured, and the exponents that led there."""

    terms: LearningPoint
    bias2_exponent: float
    variance_exponent: float


def extrapolate(curve: Sequence[LearningPoint], full_fit: LearningPoint, rows: int) -> Extrapolation:
    """Extrapolate the terms to `rows`, with standard errors.

    `curve` has both terms, at rising sizes. `full_fit` is of the fits to all the rows that a round does not hold out. It has
    only their sum, which is NaN if those fits failed.
    """
    bias2_law, variance_law = _fit_power_laws(curve, full_fit)
    bias2 = bias2_law.at(rows)
    variance = variance_law.at(rows)
    last = curve[-1] if curve else full_fit
    relative_se = _relative_se(full_fit.total if math.isfinite(full_fit.total.value) else last.total)
    terms = LearningPoint(
        size=rows,
        bias2=Estimate(bias2, math.hypot(bias2 * relative_se, VARIANCE_UNCERTAINTY * variance)),
        variance=Estimate(variance, variance * math.hypot(_relative_se(last.variance), VARIANCE_UNCERTAINTY)),
        total=Estimate(bias2 + variance, ERROR_SE_WIDENING * relative_se * (bias2 + VARIANCE_WEIGHT * variance)),
    )
    return Extrapolation(terms, bias2_law.exponent, variance_law.exponent)


def _relative_se(estimate: Estimate) -> float:
    return (estimate.se or 0) / estimate.value if estimate.value > 0 else 0


def _fit_power_laws(curve: Sequence[LearningPoint], full_fit: LearningPoint) -> tuple[PowerLaw, PowerLaw]:
    points = [point for point in curve if math.isfinite(point.total.value)][-SIZES_USED:]
    if not points:
        return PowerLaw(1, math.nan, 0), PowerLaw(1, math.nan, 0)
    sizes = [point.size for point in points]
    variances = [point.variance.value for point in points]
    biases = [point.bias2.value for point in points]

    variance_exponent = _fit_exponent(sizes, variances)
    if variance_exponent is None:
        variance_exponent = DEFAULT_VARIANCE_EXPONENT
    variance_law = PowerLaw(sizes[-1], max(variances[-1], 0), variance_exponent)

    if math.isfinite(full_fit.total.value):  # what the variance leaves of its error is one more point for the bias
        variance = min(variance_law.at(full_fit.size), full_fit.total.value)
        variance_law = PowerLaw(full_fit.size, variance, variance_exponent)
        sizes.append(full_fit.size)
        biases.append(full_fit.total.value - variance)

    recent_slope = _fit_exponent(sizes[-SIZES_USED:], biases[-SIZES_USED:]) or 0
    damping = min(1, BIAS_DAMPING + abs(recent_slope) / 2)  # the steeper it falls, the further it is from the noise
    return PowerLaw(sizes[-1], max(biases[-1], 0), damping * recent_slope), variance_law


def _fit_exponent(sizes: Sequence[float], values: Sequence[float]) -> float | None:
    """Fit the slope on logarithmic axes, held between STEEPEST_EXPONENT and 0. None without two values above 0."""
    points = np.log([(size, value) for size, value in zip(sizes, values, strict=True) if value > 0]).reshape(-1, 2)
    if len(points) < 2 or np.ptp(points[:, 0]) < MIN_LOG_SIZE_RANGE:
        return None
    return float(np.clip(np.polyfit(points[:, 0], points[:, 1], deg=1)[0], STEEPEST_EXPONENT, 0))
