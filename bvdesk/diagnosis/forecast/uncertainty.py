"""How far the error with all the rows, and a forecast, may be from the truth."""

import math

from bvdesk.diagnosis.forecast.all_rows import MAX_GROWTH, ForecastRule
from bvdesk.diagnosis.forecast.evidence import Evidence, LearningPoint
from bvdesk.diagnosis.forecast.laws import Laws
from bvdesk.engine.losses.estimates import Estimate

VARIANCE_UNCERTAINTY = 0.2  # the share by which an extrapolated variance usually misses
VARIANCE_WEIGHT = 1.5  # rows are sampled for training too, so the variance counts this many times in the error's
ERROR_SE_WIDENING = 1.2  # a sample that lacks the rare large losses also understates their spread


def estimate_terms(evidence: Evidence, laws: Laws) -> LearningPoint:
    bias2 = laws.bias2.at(evidence.rows)
    variance = laws.variance.at(evidence.rows)
    relative_se = _relative_se(evidence.nearest.total)
    return LearningPoint(
        size=evidence.rows,
        bias2=Estimate(bias2, math.hypot(bias2 * relative_se, VARIANCE_UNCERTAINTY * variance)),
        variance=Estimate(
            variance, variance * math.hypot(_relative_se(evidence.split_points[-1].variance), VARIANCE_UNCERTAINTY)
        ),
        total=Estimate(bias2 + variance, ERROR_SE_WIDENING * relative_se * (bias2 + VARIANCE_WEIGHT * variance)),
    )


def choose_rule(evidence: Evidence, laws: Laws) -> ForecastRule:
    return ForecastRule(MAX_GROWTH, peak_size=laws.variance.origin)


def _relative_se(estimate: Estimate) -> float:
    return (estimate.se or 0) / estimate.value if estimate.value > 0 else 0
