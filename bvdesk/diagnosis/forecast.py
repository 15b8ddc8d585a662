"""From the learning curve to the model that is trained on all the rows, or on more. docs/methods.md gives the formulas."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.tables.frame import SplitKind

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
MAX_GROWTH = 10  # of the rows, as far as calibration goes

NEAR_ENOUGH = 0.97  # of the rows
STEEP_SLOPE = -0.6  # of the total, on logarithmic axes
CLEAR_RISE = 1.15


class ForecastLimit(StrEnum):
    """Why bvdesk cannot forecast. Files store these values."""

    TIME = "time"  # later rows may differ, so more of them need not help
    IRREGULAR_CURVE = "irregular-curve"  # the learning curve rises, or follows no law
    TOO_FEW_FITS = "too-few-fits"  # the learning curve has too few sizes
    HEAVY_TAILS = "heavy-tails"  # a few rows hold most of the error
    FEW_GROUPS = "few-groups"
    RARE_CLASS = "rare-class"


@dataclass(frozen=True)
class LearningPoint:
    """The terms of fits to training sets of one size."""

    size: float
    bias2: Estimate
    variance: Estimate
    total: Estimate


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the rounds measured of one model."""

    curve: tuple[LearningPoint, ...]  # with both terms, by rising size
    full_fits: tuple[LearningPoint, ...]  # only totals, NaN if the fits failed: at 80% of the rows, then any nearer
    rows: int
    split: SplitKind
    loss_by_row: Array  # (rows,), of the last of `full_fits`; NaN where a row was not tested
    groups: Array  # (rows,)
    n_inputs: int  # after encoding
    rarest_class_rows: int | None  # None if the target is a number
    train_error: float = math.nan  # of the last of `full_fits`
    test_blocks: tuple[Array, ...] = ()  # the test rows of each of the table's own folds, in their order


class Forecast(NamedTuple):
    """An error, with its 80% interval."""

    error: float
    low: float
    high: float


UNKNOWN = Forecast(math.nan, math.nan, math.nan)


class ForecastRule(NamedTuple):
    """How far a forecast reaches, and how wide its interval is. The defaults are those of a result saved without one."""

    max_growth: float = math.inf  # of the rows
    se_weight: float = 1.0  # of the error's own relative standard error
    per_doubling: float = 0.02  # of the rows
    of_change: float = 0.3  # as a share of the change that is forecast
    peak_size: float = 0.0  # the variance is a power of the rows beyond these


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
    deciding_score: str | None = None  # the key in `scores` that ranks the models; None if the loss does
    limit: ForecastLimit | None = None  # None if there is a forecast
    is_settled: bool = True  # False if the error is doubtful, since a nearer fit was needed and could not be had
    rule: ForecastRule = field(default_factory=ForecastRule)

    def terms_at(self, rows: float) -> tuple[float, float]:
        """Extrapolate bias² + noise, and the variance, to this many rows."""
        growth = rows / self.rows
        return self.bias2.value * growth**self.bias2_exponent, self.variance.value * growth**self.variance_exponent

    def forecast(self, rows: float) -> Forecast:
        """Forecast the error of the model when trained on this many rows. All NaN where bvdesk cannot tell."""
        if self.limit or rows > self.rule.max_growth * self.rows:
            return UNKNOWN
        error = sum(self.terms_at(rows))
        current = self.error.value
        if not (error > 0 and current > 0):
            return Forecast(error, error, error)
        doublings = abs(math.log2(rows / self.rows))
        change = abs(math.log(error / current))
        step_uncertainty = self.rule.per_doubling * doublings + self.rule.of_change * change
        factor = math.exp(Z_80 * math.hypot((self.error.se or 0) / current, step_uncertainty))
        return Forecast(error, error / factor, error * factor)

    def rows_for(self, error: float) -> int | None:
        """Find the fewest rows whose forecast is at most this error. None if it is out of reach, or bvdesk cannot tell."""
        sizes = range(1, int(min(self.rule.max_growth, MAX_GROWTH) * self.rows) + 1)
        index = bisect_left(sizes, True, key=lambda rows: self.forecast(rows).error <= error)
        return sizes[index] if index < len(sizes) else None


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
    limit: ForecastLimit | None = None
    is_settled: bool = True
    rule: ForecastRule = field(default_factory=ForecastRule)


def needs_nearer_fit(evidence: Evidence) -> bool:
    """Say whether the learning curve is so steep, or rises so, that it should be measured nearer to all the rows."""
    points = [point for point in (*evidence.curve, *evidence.full_fits) if point.total.value > 0]
    if len(points) < 2 or evidence.split is SplitKind.TIME or points[-1].size >= NEAR_ENOUGH * evidence.rows:
        return False
    before, last = points[-2:]
    ratio = last.total.value / before.total.value
    return ratio > CLEAR_RISE or ratio < (last.size / before.size) ** STEEP_SLOPE


def forecast_shortfall(points: Sequence[tuple[float, Estimate]], all_rows: AllRows, rows: float) -> Forecast:
    """Forecast by how much a score falls short of a perfect one, from its shortfalls at rising training sizes."""
    return UNKNOWN


def extrapolate(evidence: Evidence | Sequence[LearningPoint], *older: Any) -> Extrapolation:
    """Extrapolate the terms to all the rows, with standard errors."""
    if not isinstance(evidence, Evidence):
        return _extrapolate(evidence, *older)
    extrapolated = _extrapolate(evidence.curve, evidence.full_fits[-1], evidence.rows)
    limit = ForecastLimit.TIME if evidence.split is SplitKind.TIME else None
    return replace(extrapolated, limit=limit, is_settled=not needs_nearer_fit(evidence), rule=ForecastRule(MAX_GROWTH))


def _extrapolate(curve: Sequence[LearningPoint], full_fit: LearningPoint, rows: int) -> Extrapolation:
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
