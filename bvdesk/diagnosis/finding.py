"""What limits a model that is trained on all the rows. docs/diagnosis.md gives the rules."""

import math
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import format_value
from bvdesk.diagnosis.checks import Check, checks_of, dominant_rows
from bvdesk.diagnosis.forecast import VARIANCE_UNCERTAINTY, AllRows, Forecast
from bvdesk.diagnosis.records import Comparison, OnHeldOutRows, Remedy, Trials
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.decompositions import Loss
from bvdesk.tables.frame import SplitKind

# In standard errors
SIGNAL = 2  # by which some model must beat the constant; the best of many passes this by luck now and then
CLEAR_SIGNAL = 3
CLEAR_DIFFERENCE = 2

# As shares of the error
SLIGHT = 0.05  # what a model near the floor may have above it
MOSTLY_VARIANCE = 0.6  # enough to say "high variance" without a floor
EXACT = 1e-12  # of the constant's error
RARE_CLASSES = 0.2  # the constant's error rate, below which that rate cannot see the rare classes

DOMINANT = 1.5  # times the other part, for one part to be named alone
EVEN_PRECISION = 0.4  # of their sum: how well the gap between the parts must be known, to call them even


class Finding(StrEnum):
    """What limits a model."""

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
    NOT_COMPARED = auto()  # no advice was asked for
    NO_FLOOR = auto()  # the references cannot read the inputs
    RARE_CLASSES = auto()  # the error rate cannot see them
    WEAK_SIGNAL = auto()
    TOO_CLOSE = auto()  # bias and variance


@dataclass(frozen=True)
class Diagnosis:
    """The finding on one model, as it would be if trained on all the rows.

    Attributes
    ----------
    model : str
        Its name, with its setting if there is a sweep.
    finding : Finding
        A string, such as "high-variance". If it is "unsure", `doubt` says why.
    split : SplitKind
        A string: "random", "groups", "time" or "given".
    rows : int
    error, error_se : float
        Under the study's loss.
    variance, excess_bias, floor : float
        The parts of the error. The last two are NaN where no floor can be claimed.
    error_rate, auc : float
        NaN unless the target is classes.
    checks : tuple of Check
        What was noticed about the data.
    """

    model: str
    finding: Finding
    split: SplitKind
    rows: int
    error: float
    error_se: float
    variance: float
    excess_bias: float
    floor: float
    floor_model: str
    sets_own_floor: bool = field(repr=False)
    error_rate: float
    auc: float
    checks: tuple[Check, ...]
    doubt: Doubt | None = field(repr=False)
    trials: Trials | None = field(repr=False)  # None if remedies were not tried on this model
    all_rows: AllRows = field(repr=False)
    comparison: Comparison = field(repr=False)
    loss: type[Loss] = field(repr=False)
    has_advice: bool = field(repr=False)

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """The remedies that were tried, best first."""
        return self.trials.remedies if self.trials else ()

    @property
    def untried(self) -> tuple[str, ...]:
        """The names of the remedies that the time did not allow, or whose fits failed."""
        return (*self.trials.out_of_time, *self.trials.failed) if self.trials else ()

    def forecast(self, rows: float) -> Forecast:
        """The error with so many training rows: (error, low, high), an 80% interval."""
        if not self.has_advice:
            raise InputError("There is no forecast with advice=False.")
        if isinstance(rows, bool | str) or not 1 <= rows < math.inf:
            raise SettingError("rows", f"must be a number from 1 up, not {format_value(rows)}.")
        return self.all_rows.forecast(rows)

    @property
    def splits_the_error(self) -> bool:
        """Whether there is an error worth splitting, and a signal to split it by."""
        is_trivial = self.finding in (Finding.EXACT, Finding.NO_SIGNAL)
        return not is_trivial and self.doubt not in (Doubt.FITS_FAILED, Doubt.RARE_CLASSES)


@dataclass(frozen=True)
class _ErrorParts:
    """The error as variance + excess bias + floor."""

    error: float
    variance: float
    excess: float  # the bias² + noise above the floor
    floor: float
    floor_model: str | None  # None if the model sets its own floor
    excess_se: float
    gap_se: float  # of the excess minus the variance

    @property
    def excess_is_clear(self) -> bool:
        return self.excess > CLEAR_DIFFERENCE * self.excess_se


def diagnose_step(
    detail: OnHeldOutRows, table: Table, model: str, loss: type[Loss], trials: Trials | None
) -> Diagnosis:
    """Diagnose the model of one step. `trials` are the remedies that were tried on it, if any."""
    all_rows = detail.all_rows
    frame = table.frame
    assert all_rows
    parts = _split_error(all_rows, detail.comparison, loss, trials)
    outcome = _decide(parts, detail.comparison, loss, table)
    floor_model = "this model itself" if parts.floor_model is None else parts.floor_model
    claims_a_floor = table.advice and (not frame.has_unreadable_inputs or parts.excess_is_clear)
    return Diagnosis(
        model=model,
        finding=outcome if isinstance(outcome, Finding) else Finding.UNSURE,
        split=frame.split,
        rows=all_rows.rows,
        error=parts.error,
        error_se=all_rows.error.se or 0,
        variance=parts.variance if claims_a_floor else max(all_rows.variance.value, 0),
        excess_bias=parts.excess if claims_a_floor else math.nan,
        floor=parts.floor if claims_a_floor else math.nan,
        floor_model=floor_model if claims_a_floor else "",
        sets_own_floor=parts.floor_model is None,
        error_rate=all_rows.error_rate.value if all_rows.error_rate else math.nan,
        auc=all_rows.auc.value if all_rows.auc else math.nan,
        checks=(*checks_of(frame), *dominant_rows(frame, all_rows.loss_by_row)),
        doubt=outcome if isinstance(outcome, Doubt) else None,
        trials=trials,
        all_rows=all_rows,
        comparison=detail.comparison,
        loss=loss,
        has_advice=table.advice,
    )


def _split_error(all_rows: AllRows, comparison: Comparison, loss: type[Loss], trials: Trials | None) -> _ErrorParts:
    """Split the error. The floor is the lowest that a reference, an advised remedy or the model itself has shown."""
    error = all_rows.error.value
    variance = _part_of(error, all_rows.variance.value)

    floor = comparison.floor
    floor_model = comparison.floor_model
    excess_se = comparison.excess_se
    winner = trials.winner if trials else None
    if winner and winner.error < floor:  # no error is below the noise
        floor = winner.error
        floor_model = winner.name
        excess_se = winner.gain_se * error
    own_floor = error if loss.is_error_rate else error - variance
    if own_floor <= floor:
        floor = own_floor
        floor_model = None
    floor = max(floor, 0)

    variance = min(variance, error - floor)  # under 0-1 loss, some variance is among labels that are equally good
    variance_se = VARIANCE_UNCERTAINTY * variance
    return _ErrorParts(
        error=error,
        variance=variance,
        excess=_part_of(error, error - floor - variance),
        floor=floor,
        floor_model=floor_model,
        excess_se=math.hypot(excess_se, variance_se),
        gap_se=math.hypot(comparison.gap_se, variance_se),
    )


def _part_of(error: float, part: float) -> float:
    """Clean a part of the error, so that a negative one, or a mere rounding error, reads as 0."""
    return error * max(round(part / error, 9), 0) if error else 0


def _decide(parts: _ErrorParts, comparison: Comparison, loss: type[Loss], table: Table) -> Finding | Doubt:
    """Decide on the finding, or on why there is none. The first rule that holds decides."""
    if math.isnan(parts.error):
        return Doubt.FITS_FAILED
    if not table.advice:
        return Doubt.NOT_COMPARED
    if math.isnan(comparison.signal):
        return Doubt.FITS_FAILED
    if parts.error < EXACT * comparison.constant_error:
        return Finding.EXACT
    if table.frame.has_unreadable_inputs:
        return _decide_without_references(parts)
    return _check_signal(comparison, loss) or _compare_parts(parts)


def _decide_without_references(parts: _ErrorParts) -> Finding | Doubt:
    """Decide where the reference models cannot read the inputs, so that only a remedy can show a floor."""
    if parts.excess_is_clear:
        return _compare_parts(parts)
    return Finding.HIGH_VARIANCE if parts.variance > MOSTLY_VARIANCE * parts.error else Doubt.NO_FLOOR


def _check_signal(comparison: Comparison, loss: type[Loss]) -> Finding | Doubt | None:
    """Say what follows if no model clearly beats the constant. None if one does."""
    if comparison.signal >= CLEAR_SIGNAL:
        return None
    if comparison.signal >= SIGNAL:
        return Doubt.WEAK_SIGNAL
    misses_rare_classes = loss.is_error_rate and comparison.constant_error < RARE_CLASSES
    return Doubt.RARE_CLASSES if misses_rare_classes else Finding.NO_SIGNAL


def _compare_parts(parts: _ErrorParts) -> Finding | Doubt:
    """Say whether the excess bias or the variance is the larger part, if the standard errors allow it."""
    error = parts.error
    variance = parts.variance
    excess = parts.excess
    reducible = variance + (excess if parts.excess_is_clear else 0)
    if reducible < SLIGHT * error and parts.excess_se < 2 * SLIGHT * error:
        return Finding.NEAR_FLOOR
    gap_is_clear = abs(excess - variance) > CLEAR_DIFFERENCE * parts.gap_se
    if gap_is_clear and parts.excess_is_clear and excess > DOMINANT * variance:
        return Finding.HIGH_BIAS
    if gap_is_clear and variance > DOMINANT * excess:
        return Finding.HIGH_VARIANCE
    if parts.excess_is_clear and parts.gap_se < EVEN_PRECISION * (excess + variance):
        return Finding.BOTH
    return Doubt.TOO_CLOSE
