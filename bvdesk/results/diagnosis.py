"""What limits a model, decided from its terms on held-out rows. docs/tables.md gives the rules."""

import math
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from bvdesk.decomposition.estimate import Estimate
from bvdesk.decomposition.losses import Loss
from bvdesk.results.step import Comparison, OnHeldOutRows, Step

SIGNAL, CLEAR_SIGNAL = 2, 3  # standard errors; the best of many models passes the first by luck now and then
SLIGHT = 0.05  # of the total
EXACT = 1e-12  # of the constant predictor's error
RARE_CLASSES = 0.2
DOMINANT = 1.5


class Finding(StrEnum):
    HIGH_BIAS = "high-bias"
    HIGH_VARIANCE = "high-variance"
    BOTH = "both"
    NEAR_FLOOR = "near-floor"
    NO_SIGNAL = "no-signal"
    EXACT = "exact"
    UNSURE = "unsure"


class Doubt(Enum):
    """Why a finding is unsure."""

    FITS_FAILED = auto()
    RARE_CLASSES = auto()  # the error rate cannot see them
    WEAK_SIGNAL = auto()
    TOO_CLOSE = auto()  # bias and variance


@dataclass(frozen=True)
class Diagnosis:
    """Of one model. Its error is about `variance` + `excess_bias` + `floor`."""

    model: str  # its name, with its setting if there is a sweep
    finding: Finding
    doubt: Doubt | None
    total: Estimate
    variance: float  # never below 0
    excess_bias: float  # its bias² + noise above the floor
    floor: float
    training_size: float
    all_data_error: float
    table_rows: int
    comparison: Comparison
    is_tuned: bool  # whether it is the best of its sweep
    is_error_rate: bool
    is_squared_number: bool  # whether the error's root is in the target's unit

    @property
    def splits_the_error(self) -> bool:
        """Whether there is an error worth splitting, and a signal to split it by."""
        settled_early = self.finding in (Finding.EXACT, Finding.NO_SIGNAL)
        return not settled_early and self.doubt not in (Doubt.FITS_FAILED, Doubt.RARE_CLASSES)


def diagnose_step(step: Step, model: str, loss: type[Loss], is_tuned: bool) -> Diagnosis | None:
    """None where the truth is known: the terms then say it all, and no model was compared with references."""
    detail, measures = step.detail, step.measures
    if not isinstance(detail, OnHeldOutRows):
        return None
    comparison, total, bias2 = detail.comparison, measures.total.value, measures.bias2.value
    share = round(measures.variance.value / total, 9) if total else 0  # so that rounding errors read as 0
    variance, excess = max(share, 0) * total, max(bias2 - max(comparison.floor, 0), 0)
    outcome = _finding(total, variance, excess, comparison, loss.is_error_rate)
    return Diagnosis(
        model=model,
        finding=outcome if isinstance(outcome, Finding) else Finding.UNSURE,
        doubt=outcome if isinstance(outcome, Doubt) else None,
        total=measures.total,
        variance=variance,
        excess_bias=excess,
        floor=max(min(comparison.floor, bias2), 0),
        training_size=measures.training_size.value if measures.training_size else math.nan,
        all_data_error=measures.all_data_error.value if measures.all_data_error else math.nan,
        table_rows=len(detail.observed),
        comparison=comparison,
        is_tuned=is_tuned,
        is_error_rate=loss.is_error_rate,
        is_squared_number=not loss.of_classes and measures.error_rate is None,
    )


def _finding(total: float, variance: float, excess: float, beside: Comparison, is_error_rate: bool) -> Finding | Doubt:
    """The first rule that holds decides."""
    if math.isnan(total + beside.signal):
        return Doubt.FITS_FAILED
    if total < EXACT * beside.constant_error:
        return Finding.EXACT
    if beside.signal < SIGNAL:
        return Doubt.RARE_CLASSES if is_error_rate and beside.constant_error < RARE_CLASSES else Finding.NO_SIGNAL
    if beside.signal < CLEAR_SIGNAL:
        return Doubt.WEAK_SIGNAL
    excess_is_clear = excess > 2 * beside.excess_se
    reducible = variance + (excess if excess_is_clear else 0)
    if reducible < SLIGHT * total and beside.excess_se < 2 * SLIGHT * total:
        return Finding.NEAR_FLOOR
    gap_is_clear = abs(excess - variance) > 2 * beside.gap_se
    if gap_is_clear and excess > DOMINANT * variance:
        return Finding.HIGH_BIAS
    if gap_is_clear and variance > DOMINANT * excess:
        return Finding.HIGH_VARIANCE
    if excess_is_clear and beside.gap_se < 0.25 * (excess + variance):
        return Finding.BOTH
    return Doubt.TOO_CLOSE
