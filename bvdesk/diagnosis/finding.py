"""What limits a model that is trained on all the rows. docs/diagnosis.md gives the rules."""

import math
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import format_value
from bvdesk.core.settings import is_number
from bvdesk.diagnosis.checks import Check, checks_of, dominant_rows
from bvdesk.diagnosis.forecast import VARIANCE_UNCERTAINTY, AllRows, Forecast
from bvdesk.diagnosis.objective import Objective
from bvdesk.diagnosis.records import Comparison, OnHeldOutRows, OtherSplitError, Remedy, Score, Trials
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.decompositions import Loss
from bvdesk.engine.study.options import Options
from bvdesk.tables.frame import SplitKind

# In standard errors
SIGNAL = 2  # by which some model must beat the constant; the best of many passes this by luck now and then
CLEAR_SIGNAL = 3
CLEAR_DIFFERENCE = 2

# As shares of the error
SLIGHT = 0.1  # a smaller part is never called high
SLIGHT_TOGETHER = 0.15  # the most variance and clear excess of a model near the floor
SUBSTANTIAL = 0.25
MOSTLY_VARIANCE = 0.6  # enough to say "high variance" without a floor
EXACT = 1e-12  # of the constant's error
RARE_CLASSES = 0.2  # the constant's error rate, below which that rate cannot see the rare classes

DOMINANT = 1.5  # times the other part, for one part to be named alone
OVERWHELMING = 3  # times the other part: so large a part is named even if the gap has a large standard error

VERSION_2_SLIGHT = 0.05  # of the error: what a model near the floor had above it
VERSION_2_PRECISION = 0.4  # of the parts' sum: how well their gap had to be known, to name both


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
    UNSETTLED = auto()  # the learning curve is irregular, and could not be measured nearer to all the rows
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
    metric : str
        The name of what decides: the first scorer, or else the loss.
    score : Score or None
        The model's value under that scorer. None if the loss decides, or if the scorer is the loss.
    split : SplitKind
        A string: "random", "groups", "time" or "given".
    rows : int
    error, error_se : float
        Under the study's loss, as are the figures below.
    baseline : float
        The error of a constant guess or, in time, of the last known value.
    variance : float
        The part of the error that averaging over training sets would remove.
    floor : float
        The lowest error that any model reached; `floor_model` names that model. NaN where no floor can be claimed.
    excess_bias : float
        How far the error without its variance lies above the floor; 0 if it does not.
    other_splits : tuple of OtherSplitError
        The error under each other plausible way to hold rows out that changes it.
    error_rate, auc : float
        NaN unless the target is classes.
    checks : tuple of Check
        What was noticed about the data.
    """

    model: str
    finding: Finding
    metric: str
    score: Score | None
    split: SplitKind
    rows: int
    error: float
    error_se: float
    baseline: float
    variance: float
    excess_bias: float
    floor: float
    floor_model: str
    sets_own_floor: bool = field(repr=False)
    error_rate: float
    auc: float
    other_splits: tuple[OtherSplitError, ...]
    checks: tuple[Check, ...]
    trained_for: Objective | None = field(repr=False)  # if that is known, and is not the study's loss
    doubt: Doubt | None = field(repr=False)
    trials: Trials | None = field(repr=False)  # None if remedies were not tried on this model
    all_rows: AllRows = field(repr=False)
    comparison: Comparison = field(repr=False)
    loss: type[Loss] = field(repr=False)
    has_advice: bool = field(repr=False)
    table: Table = field(repr=False)
    options: Options = field(repr=False)

    @property
    def baseline_is_last_value(self) -> bool:
        return not math.isnan(self.comparison.last_value_error)

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """The remedies that were tried, best first."""
        return self.trials.remedies if self.trials else ()

    @property
    def winner(self) -> Remedy | None:
        """The best remedy among those that are advised."""
        return self.trials.winner if self.trials else None

    @property
    def untried(self) -> tuple[str, ...]:
        """The names of the remedies that the time or `max_fits` did not allow, or whose fits failed."""
        return (*self.trials.out_of_time, *self.trials.out_of_fits, *self.trials.failed) if self.trials else ()

    def forecast(self, rows: float) -> Forecast:
        """The error with so many training rows: (error, low, high), an 80% interval. NaN where bvdesk cannot tell."""
        self._check_has_forecast()
        if not (is_number(rows) and 1 <= rows < math.inf):
            raise SettingError("rows", f"must be a number from 1 up, not {format_value(rows)}.")
        return self.all_rows.forecast(rows)

    def rows_for(self, error: float) -> int | None:
        """The number of training rows that would reach this error. None if it is out of reach, or bvdesk cannot tell."""
        self._check_has_forecast()
        if not (is_number(error) and 0 <= error < math.inf):
            raise SettingError("error", f"must be a number from 0 up, not {format_value(error)}.")
        return self.all_rows.rows_for(error)

    def _check_has_forecast(self) -> None:
        if not self.has_advice:
            raise InputError("There is no forecast with advice=False.")

    @property
    def splits_the_error(self) -> bool:
        """Whether there is an error worth splitting, and a signal to split it by."""
        is_trivial = self.finding in (Finding.EXACT, Finding.NO_SIGNAL)
        return not is_trivial and self.doubt not in (Doubt.FITS_FAILED, Doubt.RARE_CLASSES)

    @property
    def is_worth_mending(self) -> bool:
        """Whether remedies are tried. They may help without a signal, if the model is worse than a constant guess."""
        if self.score and math.isnan(self.score.way_to_go):  # it is perfect, or has no value
            return False
        if self.splits_the_error or (self.doubt is Doubt.RARE_CLASSES and self.score):
            return True
        is_worse_than_baseline = self.error - self.baseline > CLEAR_DIFFERENCE * self.comparison.baseline_se
        return is_worse_than_baseline and self.finding != Finding.EXACT


@dataclass(frozen=True)
class _ErrorParts:
    """The error, the floor, and the two parts of the error that lie between them. Those two may reach below the floor."""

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
    detail: OnHeldOutRows, table: Table, model: str, options: Options, trials: Trials | None
) -> Diagnosis:
    """Diagnose the model of one step. `trials` are the remedies that were tried on it, if any."""
    all_rows = detail.all_rows
    frame = table.frame
    comparison = detail.comparison
    loss = options.loss_class
    assert all_rows
    parts = _split_error(all_rows, comparison, loss, trials)
    outcome = _decide(parts, all_rows, comparison, loss, table)
    advised_gain = trials.winner.gain if trials and trials.winner else 0
    if outcome is Finding.NEAR_FLOOR and detail.score and advised_gain > SLIGHT_TOGETHER:
        outcome = Doubt.TOO_CLOSE  # the user's scorer sees a gain that the loss does not
    floor_model = "this model itself" if parts.floor_model is None else parts.floor_model
    claims_a_floor = table.advice and (comparison.references_can_read or parts.excess_is_clear)
    return Diagnosis(
        model=model,
        finding=outcome if isinstance(outcome, Finding) else Finding.UNSURE,
        metric=detail.metric or loss.name,
        score=detail.score,
        split=frame.split,
        rows=all_rows.rows,
        error=parts.error,
        error_se=all_rows.error.se or 0,
        baseline=comparison.constant_error if math.isnan(comparison.last_value_error) else comparison.last_value_error,
        variance=parts.variance if claims_a_floor else max(all_rows.variance.value, 0),
        excess_bias=parts.excess if claims_a_floor else math.nan,
        floor=parts.floor if claims_a_floor else math.nan,
        floor_model=floor_model if claims_a_floor else "",
        sets_own_floor=parts.floor_model is None,
        error_rate=all_rows.error_rate.value if all_rows.error_rate else math.nan,
        auc=all_rows.auc.value if all_rows.auc else math.nan,
        other_splits=detail.other_splits,
        checks=(*checks_of(frame), *dominant_rows(frame, all_rows.loss_by_row)),
        trained_for=detail.trained_for,
        doubt=outcome if isinstance(outcome, Doubt) else None,
        trials=trials,
        all_rows=all_rows,
        comparison=comparison,
        loss=loss,
        has_advice=table.advice,
        table=table,
        options=options,
    )


def _split_error(all_rows: AllRows, comparison: Comparison, loss: type[Loss], trials: Trials | None) -> _ErrorParts:
    """Split the error. The floor is the lowest error of a reference, of an advised remedy or of the model itself."""
    error = all_rows.error.value
    variance = _part_of(error, all_rows.variance.value)

    floor = comparison.floor
    floor_model = comparison.floor_model
    excess_se = comparison.excess_se
    winner = trials.winner if trials else None
    if winner and winner.error < floor:
        floor = winner.error
        floor_model = winner.name
        excess_se = winner.gain_se * error
    own_floor = error if comparison.floor_is_reached or loss.is_error_rate else error - variance
    if own_floor <= floor:
        floor = own_floor
        floor_model = None
    floor = max(floor, 0)

    if loss.is_error_rate:  # some of its variance is among labels that are equally good
        variance = min(variance, error - floor)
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


def _decide(
    parts: _ErrorParts, all_rows: AllRows, comparison: Comparison, loss: type[Loss], table: Table
) -> Finding | Doubt:
    """Decide on the finding, or on why there is none. The first rule that holds decides."""
    if math.isnan(parts.error):
        return Doubt.FITS_FAILED
    if not table.advice:
        return Doubt.NOT_COMPARED
    if math.isnan(comparison.signal):
        return Doubt.FITS_FAILED
    if parts.error < EXACT * comparison.constant_error:
        return Finding.EXACT
    outcome = _compare_parts(parts) if comparison.floor_is_reached else _compare_parts_as_in_version_2(parts)
    if comparison.references_can_read:
        outcome = _check_signal(comparison, loss) or outcome
    elif not parts.excess_is_clear:  # only a remedy could have shown a floor
        outcome = Finding.HIGH_VARIANCE if parts.variance > MOSTLY_VARIANCE * parts.error else Doubt.NO_FLOOR
    # The jumps of an irregular curve are variance, but unless they are measured they can pass for bias.
    blames_bias = outcome in (Finding.HIGH_BIAS, Finding.BOTH)
    return Doubt.UNSETTLED if blames_bias and not all_rows.is_settled else outcome


def _check_signal(comparison: Comparison, loss: type[Loss]) -> Finding | Doubt | None:
    """Say what follows if no model clearly beats the constant. None if one does."""
    if comparison.signal >= CLEAR_SIGNAL:
        return None
    # A large lead is not clear if the rows are few.
    may_be_large = comparison.lowest_error < (1 - SUBSTANTIAL) * comparison.constant_error
    if comparison.signal >= SIGNAL or (may_be_large and comparison.floor_is_reached):
        return Doubt.WEAK_SIGNAL
    misses_rare_classes = loss.is_error_rate and comparison.constant_error < RARE_CLASSES
    return Doubt.RARE_CLASSES if misses_rare_classes else Finding.NO_SIGNAL


def _compare_parts(parts: _ErrorParts) -> Finding | Doubt:
    """Say whether the excess bias or the variance is the larger part, if the standard errors allow it."""
    variance = parts.variance
    excess = parts.excess
    slight = SLIGHT * parts.error
    clear_excess = excess if parts.excess_is_clear else 0
    if max(variance, clear_excess) < slight and variance + clear_excess < SLIGHT_TOGETHER * parts.error:
        may_hide_an_excess = parts.excess_se > slight or variance + excess > 2 * slight
        return Doubt.TOO_CLOSE if may_hide_an_excess else Finding.NEAR_FLOOR

    gap_is_clear = abs(excess - variance) > CLEAR_DIFFERENCE * parts.gap_se
    ratio = DOMINANT if gap_is_clear else OVERWHELMING
    if parts.excess_is_clear and excess > max(ratio * variance, slight):
        return Finding.HIGH_BIAS
    doubt_is_small = parts.excess_se < slight or variance > SUBSTANTIAL * parts.error
    if not parts.excess_is_clear and doubt_is_small:  # the variance is the only part that is certain
        ratio = DOMINANT
    if variance > max(ratio * excess, slight):
        return Finding.HIGH_VARIANCE
    return Finding.BOTH if parts.excess_is_clear else Doubt.TOO_CLOSE


def _compare_parts_as_in_version_2(parts: _ErrorParts) -> Finding | Doubt:
    """Give a diagnosis of format version 2 the finding that it was saved with. Its parts add up to its error."""
    variance = parts.variance
    excess = parts.excess
    reducible = variance + (excess if parts.excess_is_clear else 0)
    if reducible < VERSION_2_SLIGHT * parts.error and parts.excess_se < 2 * VERSION_2_SLIGHT * parts.error:
        return Finding.NEAR_FLOOR
    gap_is_clear = abs(excess - variance) > CLEAR_DIFFERENCE * parts.gap_se
    if gap_is_clear and parts.excess_is_clear and excess > DOMINANT * variance:
        return Finding.HIGH_BIAS
    if gap_is_clear and variance > DOMINANT * excess:
        return Finding.HIGH_VARIANCE
    is_gap_measured = parts.gap_se < VERSION_2_PRECISION * (excess + variance)
    return Finding.BOTH if parts.excess_is_clear and is_gap_measured else Doubt.TOO_CLOSE
