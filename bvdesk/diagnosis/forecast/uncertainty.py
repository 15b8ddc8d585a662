"""How far the error with all the rows, and a forecast, may be from the truth.

The losses of the tested rows show only part of that. A table may lack the rare large losses, hold few groups or drift.
"""

import math
from dataclasses import astuple, dataclass, replace

import numpy as np

from bvdesk.diagnosis.forecast.all_rows import MAX_GROWTH, ForecastRule
from bvdesk.diagnosis.forecast.evidence import Evidence, LearningPoint
from bvdesk.diagnosis.forecast.laws import Laws
from bvdesk.diagnosis.forecast.shapes import Shape
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.tables.frame import count_groups

VARIANCE_UNCERTAINTY = 0.2  # the share by which an extrapolated variance usually misses
VARIANCE_WEIGHT = 1.5  # rows are sampled for training too, so the variance counts this many times in the error's
SAMPLING_WIDENING = 1.2  # a sample with a low mean loss tends to understate the spread as well

# Heavy tails, judged by the share of the error that the worst rows hold. Under normal noise and squared loss it is 0.28.
WORST_ROWS = 0.05
TAIL_SHARES = (0.3, 0.48, 0.7, 0.85)
TAIL_SES = (0.0, 0.5, 0.6, 1.3)  # of the error, at each of those shares
TAIL_ROWS = 300  # beyond which those fall with the square root of the rows
TAIL_WEIGHT_AT_80 = 0.5  # the rare large misses that they allow for lie outside an 80% interval
WILD_SHARE = 0.75  # beyond this, and a relative standard error of WILD_SE, a forecast is no better than "no change"
WILD_SE = 0.2

GROUP_SE = 0.7  # of the error, over the square root of the number of groups
TIME_SE = 0.18  # of the error, for any change between the tested periods and the next
DRIFT_SE = 0.6  # of the error, if the target's level changes between periods by as much as the target varies
PEAK_SE = 1.5  # of the variance of least squares, over the square root of the rows beyond its peak
EXTRAPOLATION_SE = 0.5  # of the change that the laws make on the way to all the rows

# The forecast's interval, in the logarithm of the error
PER_DOUBLING = 0.03  # of the rows
OF_CHANGE = 0.3  # as a share of the change that is forecast
OF_CHANGE_PAST_PEAK = 0.1  # where the law is known


@dataclass(frozen=True)
class Uncertainty:
    """The independent parts of the error's standard error, each as a share of the error."""

    sampling: float  # of the rows that were tested and trained on
    tails: float
    groups: float
    drift: float
    peak: float
    extrapolation: float

    @property
    def combined(self) -> float:
        return math.hypot(*astuple(self))


def assess_uncertainty(evidence: Evidence, shape: Shape, laws: Laws) -> Uncertainty:
    measured = evidence.nearest.total
    error = laws.total_at(evidence.rows)
    if not (error > 0 and measured.value > 0):
        return Uncertainty(0, 0, 0, 0, 0, 0)
    variance_share = laws.variance.at(evidence.rows) / error
    sampling = SAMPLING_WIDENING * relative_se(measured) * (1 + (VARIANCE_WEIGHT - 1) * variance_share)
    return Uncertainty(
        sampling=sampling,
        tails=_tail_uncertainty(evidence),
        groups=GROUP_SE / math.sqrt(count_groups(evidence.groups)),
        drift=math.hypot(TIME_SE, DRIFT_SE * _measure_drift(evidence)) if evidence.tests_later_rows else 0,
        peak=_peak_uncertainty(evidence, shape, laws),
        extrapolation=EXTRAPOLATION_SE * abs(math.log(error / measured.value)),
    )


def estimate_terms(evidence: Evidence, laws: Laws, uncertainty: Uncertainty) -> LearningPoint:
    """Give the terms with all the rows their standard errors."""
    bias2 = laws.bias2.at(evidence.rows)
    variance = laws.variance.at(evidence.rows)
    bias2_se = math.hypot(bias2 * relative_se(evidence.nearest.total), VARIANCE_UNCERTAINTY * variance)
    variance_se = variance * math.hypot(relative_se(evidence.split_points[-1].variance), VARIANCE_UNCERTAINTY)
    return LearningPoint(
        size=evidence.rows,
        bias2=Estimate(bias2, bias2_se),
        variance=Estimate(variance, variance_se),
        total=Estimate(bias2 + variance, (bias2 + variance) * uncertainty.combined),
    )


def choose_rule(shape: Shape, laws: Laws, uncertainty: Uncertainty) -> ForecastRule:
    typical = replace(uncertainty, tails=TAIL_WEIGHT_AT_80 * uncertainty.tails)
    se_weight = typical.combined / uncertainty.combined if uncertainty.combined > 0 else 1
    of_change = OF_CHANGE_PAST_PEAK if shape is Shape.PAST_PEAK else OF_CHANGE
    return ForecastRule(MAX_GROWTH, se_weight, PER_DOUBLING, of_change, laws.variance.origin, laws.bias2.level)


def has_wild_tails(evidence: Evidence) -> bool:
    return _share_of_worst_rows(evidence) > WILD_SHARE and relative_se(evidence.nearest.total) > WILD_SE


def relative_se(estimate: Estimate) -> float:
    return (estimate.se or 0) / estimate.value if estimate.value > 0 else 0


def _peak_uncertainty(evidence: Evidence, shape: Shape, laws: Laws) -> float:
    """Allow for a peak, near which the error depends much on the luck of the rows, and changes quickly with their number."""
    if shape is Shape.PAST_PEAK:
        peak_size = laws.variance.origin
        return PEAK_SE * peak_size / evidence.rows / math.sqrt(evidence.rows - peak_size)
    if shape is Shape.STEADY or len(evidence.points) < 2:
        return 0
    low, high = sorted(point.total.value for point in evidence.points[-2:])
    return EXTRAPOLATION_SE * (1 - low / high)


def _tail_uncertainty(evidence: Evidence) -> float:
    """Allow for large losses that are too rare to be in the table, by how heavy the tail of those in it is."""
    in_small_table = np.interp(_share_of_worst_rows(evidence), TAIL_SHARES, TAIL_SES)
    return float(in_small_table * math.sqrt(min(TAIL_ROWS / evidence.rows, 1)))


def _share_of_worst_rows(evidence: Evidence) -> float:
    """Return the share of the error that the worst rows hold. 0 for classes, where no loss lies far beyond those seen."""
    losses = np.sort(evidence.loss_by_row[np.isfinite(evidence.loss_by_row)])
    if evidence.has_classes or not losses.sum() > 0:
        return 0
    n_worst = WORST_ROWS * len(losses)
    running_sums = np.concatenate([[0], losses[::-1].cumsum()])
    return float(np.interp(n_worst, np.arange(len(running_sums)), running_sums) / losses.sum())


def _measure_drift(evidence: Evidence) -> float:
    """Return the spread of the target's mean between the periods, over the spread of the target itself."""
    target = evidence.target
    if not target.std() > 0:
        return 0
    period = np.zeros(evidence.rows, int)  # 0 before the first test block
    for number, block in enumerate(evidence.test_blocks, start=1):
        period[block] = number
    means = np.bincount(period, target) / np.maximum(np.bincount(period), 1)
    return float(means[period].std() / target.std())
