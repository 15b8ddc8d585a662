"""The laws that carry the terms forward from the largest size that was measured, for each shape of learning curve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.diagnosis.forecast.evidence import Evidence, LearningPoint
from bvdesk.diagnosis.forecast.shapes import Shape, count_parameters, variance_share

SIZES_USED = 3  # the largest ones on the learning curve
MIN_LOG_SIZE_RANGE = 0.1  # sizes that lie closer together give no slope
STEEPEST_EXPONENT = -1.2  # of a slope that is fitted
DEFAULT_VARIANCE_EXPONENT = -0.6  # if the variance was measured at one size only
MAX_CONTINUED_SHARE = 0.9  # of the total, that the variance is taken to reach where it was not measured

# Bias² + noise falls toward a level. Its decay is what a doubling of the rows removes, over what the one before removed.
USUAL_DECAY = 0.7
FASTEST_DECAY = 0.35
CLEAR_DROP = 0.05  # of bias² + noise, that a doubling must have removed for the decay to be measured
STEEPEST_BIAS_EXPONENT = -2  # that of a penalty's bias, which falls fastest
BEATS_REFERENCES = 0.8  # times the best one's bias² + noise, below which they say nothing of a model's level
MAX_LEVEL = 0.97  # of a model's bias² + noise, that the references may set its level to


@dataclass(frozen=True)
class PowerLaw:
    """A term as a power of the training size, through one point."""

    size: float
    value: float  # at that size
    exponent: float = 0.0
    origin: float = 0.0  # from which sizes are counted
    level: float = 0.0  # that the term falls toward

    def at(self, size: float) -> float:
        growth = (size - self.origin) / (self.size - self.origin)
        return self.level + (self.value - self.level) * growth**self.exponent

    def with_level_from(self, lowest: float) -> "PowerLaw":
        """Raise the level to `lowest`, if it is below that. The law keeps its slope, and so flattens sooner."""
        if self.level >= lowest:
            return self
        if self.value <= lowest:
            return PowerLaw(self.size, self.value)
        exponent = self.exponent * (self.value - self.level) / (self.value - lowest)
        return replace(self, exponent=max(exponent, STEEPEST_BIAS_EXPONENT), level=lowest)


@dataclass(frozen=True)
class Laws:
    """The law of each term."""

    bias2: PowerLaw  # with the noise
    variance: PowerLaw

    def total_at(self, size: float) -> float:
        return self.bias2.at(size) + self.variance.at(size)


def fit_laws(evidence: Evidence, shape: Shape) -> Laws:
    """Fit the laws. They pass through the point that is nearest to all the rows, and are level if none is known to hold."""
    if shape is Shape.PAST_PEAK:
        laws = _least_squares_laws(evidence)
    else:
        laws = _power_laws(evidence)
    if shape is Shape.BEFORE_PEAK:
        return _level_laws(evidence, max(laws.variance.value, _continue_growing_variance(evidence)))
    if shape is Shape.RISING or evidence.tests_later_rows:
        return _level_laws(evidence, laws.variance.value)
    return laws


def keep_plausible(laws: Laws, evidence: Evidence) -> Laws:
    """Raise bias² + noise, if the laws would take the error from above the measured training error to below it."""
    rows = evidence.rows
    if not laws.total_at(rows) < evidence.train_error <= evidence.nearest.total.value:
        return laws
    return replace(laws, bias2=replace(laws.bias2, size=rows, value=evidence.train_error - laws.variance.at(rows)))


def respect_references(laws: Laws, evidence: Evidence) -> Laws:
    """Keep bias² + noise above what the best reference model shows of the noise, beyond all the rows.

    A curve gives little warning that it is about to meet the noise. A model that clearly beats the references is left alone.
    """
    bias2 = laws.bias2.at(evidence.rows)
    # As for least squares, a model's bias² + noise is about the geometric mean of its test error and its training error.
    reference_bias2 = math.sqrt(max(evidence.reference_error * evidence.reference_train_error, 0))
    if not bias2 > BEATS_REFERENCES * reference_bias2:
        return laws
    from_all_rows = replace(laws.bias2, size=evidence.rows, value=bias2)
    level = min(reference_bias2, MAX_LEVEL * bias2)
    return replace(laws, bias2=from_all_rows.with_level_from(level))


def fit_exponent(sizes: Sequence[float], values: Sequence[float]) -> float | None:
    """Fit the slope on logarithmic axes, held between STEEPEST_EXPONENT and 0. None without two values above 0."""
    points = np.log([(size, value) for size, value in zip(sizes, values, strict=True) if value > 0]).reshape(-1, 2)
    if len(points) < 2 or np.ptp(points[:, 0]) < MIN_LOG_SIZE_RANGE:
        return None
    return float(np.clip(np.polyfit(points[:, 0], points[:, 1], deg=1)[0], STEEPEST_EXPONENT, 0))


def _continue_bias(sizes: Sequence[float], values: Sequence[float]) -> PowerLaw:
    """Continue bias² + noise toward a level, from its last value. Each doubling of the rows removes less than the last."""
    sizes = sizes[-SIZES_USED:]
    values = values[-SIZES_USED:]
    if math.log(sizes[-1] / sizes[0]) < MIN_LOG_SIZE_RANGE:
        return PowerLaw(sizes[-1], values[-1])
    exponent = math.log2(_measure_decay(sizes, values))
    powers = (np.array(sizes) / sizes[-1]) ** exponent
    removable = max(float(np.polyfit(powers, values, deg=1)[0]), 0)
    return PowerLaw(sizes[-1], values[-1], exponent, level=values[-1] - removable).with_level_from(0)


def _measure_decay(sizes: Sequence[float], values: Sequence[float]) -> float:
    """Return what a doubling of the rows removes, as a share of what the doubling before it removed."""
    drops = -np.diff(values) / np.diff(np.log2(sizes))
    if len(drops) < 2 or not drops[0] > CLEAR_DROP * values[-1]:
        return USUAL_DECAY
    return float(np.clip(drops[1] / drops[0], FASTEST_DECAY, USUAL_DECAY))


def _power_laws(evidence: Evidence) -> Laws:
    points = evidence.split_points[-SIZES_USED:]
    nearest = evidence.nearest
    sizes = [point.size for point in points]
    biases = [point.bias2.value for point in points]
    variances = [point.variance.value for point in points]
    if nearest is not points[-1]:
        sizes.append(nearest.size)
        variances.append(_estimate_variance_at(nearest, points))
        biases.append(nearest.total.value - variances[-1])
    variance = float(np.clip(variances[-1], 0, nearest.total.value))
    biases[-1] = nearest.total.value - variance
    variance_law = PowerLaw(nearest.size, variance, fit_exponent(sizes, variances) or 0)
    return Laws(_continue_bias(sizes, biases), variance_law)


def _estimate_variance_at(full_fit: LearningPoint, points: Sequence[LearningPoint]) -> float:
    """Estimate the variance where only the total was measured, from the smaller sizes that have both terms."""
    last = points[-1]
    total = full_fit.total.value
    exponent = fit_exponent([point.size for point in points], [point.variance.value for point in points])
    law = PowerLaw(last.size, last.variance.value, DEFAULT_VARIANCE_EXPONENT if exponent is None else exponent)
    by_share = min(variance_share(last), MAX_CONTINUED_SHARE) * total  # lower, if the total falls faster than the law
    beyond_bias = total - max(point.bias2.value for point in points)  # bias does not grow with the rows
    return max(min(law.at(full_fit.size), by_share), beyond_bias)


def _least_squares_laws(evidence: Evidence) -> Laws:
    """With p parameters and n rows, the variance is p/(n − p) times the bias² + noise, which stays as it is."""
    size = evidence.nearest.size
    total = evidence.nearest.total.value
    parameters = count_parameters(evidence)
    variance = total * parameters / size
    return Laws(PowerLaw(size, total - variance), PowerLaw(size, variance, exponent=-1, origin=parameters))


def _level_laws(evidence: Evidence, variance: float) -> Laws:
    nearest = evidence.nearest
    return Laws(PowerLaw(nearest.size, nearest.total.value - variance), PowerLaw(nearest.size, variance))


def _continue_growing_variance(evidence: Evidence) -> float:
    """Estimate the variance at the nearest size, before a peak. Its share of the total grows about evenly with the rows."""
    points = evidence.split_points[-2:]
    sizes = [point.size for point in points]
    shares = [variance_share(point) for point in points]
    if len(points) == 1:  # without rows, there is no variance
        sizes.insert(0, 0)
        shares.insert(0, 0)
    share = np.polyval(np.polyfit(sizes, shares, deg=1), evidence.nearest.size)
    return evidence.nearest.total.value * float(np.clip(share, 0, MAX_CONTINUED_SHARE))
