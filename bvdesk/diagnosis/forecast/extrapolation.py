"""Carrying the evidence forward to all the rows, and saying when it must be measured nearer to them instead."""

import math
from dataclasses import dataclass, field, replace

from bvdesk.diagnosis.forecast.all_rows import ForecastLimit, ForecastRule
from bvdesk.diagnosis.forecast.evidence import Evidence, LearningPoint
from bvdesk.diagnosis.forecast.laws import fit_laws, keep_plausible, respect_references
from bvdesk.diagnosis.forecast.shapes import Shape, find_shape
from bvdesk.diagnosis.forecast.uncertainty import assess_uncertainty, choose_rule, estimate_terms, has_wild_tails
from bvdesk.engine.losses.estimates import Estimate

NEAR_ENOUGH = 0.97  # of the rows
STEEP_FALL = 0.12  # of the error, between the largest size that was measured and all the rows
SLIGHT_FALL = 0.04  # of the error, beyond the training error
DOUBTFUL_FALL = 0.3  # on that same way; so much is not left to the laws without a warning


@dataclass(frozen=True)
class Extrapolation:
    """The terms with all the rows, and the laws that go on from there. `AllRows` explains the fields."""

    terms: LearningPoint
    bias2_exponent: float = 0.0
    variance_exponent: float = 0.0
    limit: ForecastLimit | None = None
    is_settled: bool = True
    rule: ForecastRule = field(default_factory=ForecastRule)


def needs_nearer_fit(evidence: Evidence) -> bool:
    """Say whether the learning curve rises, or falls so steeply that it should be measured nearer to all the rows."""
    if evidence.bootstrap_terms or not evidence.split_points:
        return False
    # The error is not extrapolated below the training error, so a fall beyond that must be measured.
    total = evidence.nearest.total.value
    above_training = 1 - evidence.train_error / total if 0 <= evidence.train_error < total else 1
    return _is_too_far(evidence, find_shape(evidence), min(STEEP_FALL, above_training + SLIGHT_FALL))


def extrapolate(evidence: Evidence) -> Extrapolation:
    """Work out the terms with all the rows. They are NaN if the fits failed."""
    if evidence.bootstrap_terms:
        return Extrapolation(replace(evidence.bootstrap_terms, size=evidence.rows), limit=ForecastLimit.BOOTSTRAP)
    if not evidence.split_points:
        failed = Estimate(math.nan, math.nan)
        return Extrapolation(LearningPoint(evidence.rows, failed, failed, failed))
    shape = find_shape(evidence)
    laws = keep_plausible(fit_laws(evidence, shape), evidence)
    onward_laws = respect_references(laws, evidence)
    uncertainty = assess_uncertainty(evidence, shape, laws)
    return Extrapolation(
        terms=estimate_terms(evidence, laws, uncertainty),
        bias2_exponent=onward_laws.bias2.exponent,
        variance_exponent=onward_laws.variance.exponent,
        limit=_find_limit(evidence, shape),
        is_settled=not _is_too_far(evidence, shape, DOUBTFUL_FALL),
        rule=choose_rule(shape, onward_laws, uncertainty),
    )


def _is_too_far(evidence: Evidence, shape: Shape, max_fall: float) -> bool:
    """Tell whether the error may rise, or would fall by more than this share, on the rest of the way to all the rows."""
    nearest = evidence.nearest
    if evidence.tests_later_rows or evidence.is_exact or nearest.size >= NEAR_ENOUGH * evidence.rows:
        return False
    if shape in (Shape.BEFORE_PEAK, Shape.RISING):
        return True
    return fit_laws(evidence, shape).total_at(evidence.rows) < (1 - max_fall) * nearest.total.value


def _find_limit(evidence: Evidence, shape: Shape) -> ForecastLimit | None:
    if evidence.tests_later_rows:
        return ForecastLimit.TIME
    if shape in (Shape.BEFORE_PEAK, Shape.RISING):
        return ForecastLimit.IRREGULAR_CURVE
    return ForecastLimit.HEAVY_TAILS if has_wild_tails(evidence) else None
