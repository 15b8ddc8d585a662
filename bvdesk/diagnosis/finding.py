"""What limits a model that is trained on all the rows. docs/tables.md gives the rules."""

import math
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.settings import shown
from bvdesk.diagnosis.all_rows import VARIANCE_DOUBT, AllRows, Forecast
from bvdesk.diagnosis.checks import Check, checks_of, dominant_rows
from bvdesk.diagnosis.records import ITSELF, Comparison, OnHeldOutRows
from bvdesk.diagnosis.remedies.trials import Remedy, Trials
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.decompositions import Loss
from bvdesk.tables.frame import Split

SIGNAL, CLEAR_SIGNAL = 2, 3  # standard errors; the best of many models passes the first by luck now and then
SLIGHT = 0.05  # of the error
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
    NOT_COMPARED = auto()  # no advice was asked for
    NO_FLOOR = auto()  # the references cannot read the inputs
    RARE_CLASSES = auto()  # the error rate cannot see them
    WEAK_SIGNAL = auto()
    TOO_CLOSE = auto()  # bias and variance


@dataclass(frozen=True)
class Diagnosis:
    """Of one model, as it would be if trained on all the rows.

    Attributes
    ----------
    model : str
        Its name, with its setting if there is a sweep.
    finding : Finding
        A string, such as "high-variance". If it is "unsure", `doubt` says why.
    split : Split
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
    split: Split
    rows: int
    error: float
    error_se: float
    variance: float
    excess_bias: float
    floor: float
    floor_model: str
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
        """All that were tried, best first."""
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
            raise SettingError("rows", f"must be a number from 1 up, not {shown(rows)}.")
        return self.all_rows.forecast(rows)

    @property
    def splits_the_error(self) -> bool:
        """Whether there is an error worth splitting, and a signal to split it by."""
        settled_early = self.finding in (Finding.EXACT, Finding.NO_SIGNAL)
        return not settled_early and self.doubt not in (Doubt.FITS_FAILED, Doubt.RARE_CLASSES)


@dataclass(frozen=True)
class _Parts:
    """Of the error, with the standard errors of the excess, and of its lead over the variance."""

    error: float
    variance: float
    excess: float
    floor: float
    floor_model: str
    excess_se: float
    gap_se: float

    @property
    def excess_is_clear(self) -> bool:
        return self.excess > 2 * self.excess_se


def diagnose_step(
    detail: OnHeldOutRows, table: Table, model: str, loss: type[Loss], trials: Trials | None
) -> Diagnosis:
    all_rows, frame = detail.all_rows, table.frame
    assert all_rows
    parts = _parts(all_rows, detail.comparison, loss, trials)
    outcome = _finding(parts, detail.comparison, loss, table)
    claims_a_floor = table.advice and (not frame.hides_inputs or parts.excess_is_clear)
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
        floor_model=parts.floor_model if claims_a_floor else "",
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


def _parts(all_rows: AllRows, comparison: Comparison, loss: type[Loss], trials: Trials | None) -> _Parts:
    error = all_rows.error.value
    variance = error * max(round(all_rows.variance.value / error, 9), 0) if error else 0  # rounding errors read as 0
    floor, floor_model, excess_se = comparison.floor, comparison.floor_model, comparison.excess_se
    winner = trials.winner if trials else None
    if winner and winner.error < floor:  # no error is below the noise
        floor, floor_model, excess_se = winner.error, winner.name, winner.gain_se * error
    own_floor = error if loss.is_error_rate else error - variance
    if own_floor <= floor:
        floor, floor_model = own_floor, ITSELF
    floor = max(floor, 0)
    variance = min(variance, error - floor)  # under 0-1 loss, some variance is among answers that are equally good
    doubt = VARIANCE_DOUBT * variance
    excess = error * max(round((error - floor - variance) / error, 9), 0) if error else 0
    return _Parts(
        error,
        variance,
        excess,
        floor,
        floor_model,
        math.hypot(excess_se, doubt),
        math.hypot(comparison.gap_se, doubt),
    )


def _finding(parts: _Parts, beside: Comparison, loss: type[Loss], table: Table) -> Finding | Doubt:
    """The first rule that holds decides."""
    if math.isnan(parts.error):
        return Doubt.FITS_FAILED
    if not table.advice:
        return Doubt.NOT_COMPARED
    if math.isnan(beside.signal):
        return Doubt.FITS_FAILED
    if parts.error < EXACT * beside.constant_error:
        return Finding.EXACT
    if table.frame.hides_inputs and not parts.excess_is_clear:
        return Finding.HIGH_VARIANCE if parts.variance > 0.6 * parts.error else Doubt.NO_FLOOR
    if beside.signal < SIGNAL and not table.frame.hides_inputs:
        is_unseen = loss.is_error_rate and beside.constant_error < RARE_CLASSES
        return Doubt.RARE_CLASSES if is_unseen else Finding.NO_SIGNAL
    if beside.signal < CLEAR_SIGNAL and not table.frame.hides_inputs:
        return Doubt.WEAK_SIGNAL
    return _larger_part(parts)


def _larger_part(parts: _Parts) -> Finding | Doubt:
    error, variance, excess = parts.error, parts.variance, parts.excess
    reducible = variance + (excess if parts.excess_is_clear else 0)
    if reducible < SLIGHT * error and parts.excess_se < 2 * SLIGHT * error:
        return Finding.NEAR_FLOOR
    gap_is_clear = abs(excess - variance) > 2 * parts.gap_se
    if gap_is_clear and parts.excess_is_clear and excess > DOMINANT * variance:
        return Finding.HIGH_BIAS
    if gap_is_clear and variance > DOMINANT * excess:
        return Finding.HIGH_VARIANCE
    if parts.excess_is_clear and parts.gap_se < 0.4 * (excess + variance):
        return Finding.BOTH
    return Doubt.TOO_CLOSE
