"""Matching a model against a baseline: a constant guess or, in time, the last known value."""

import math
from enum import Enum
from typing import NamedTuple

from bvdesk.diagnosis.finding import CLEAR_DIFFERENCE, CLEAR_SIGNAL, Diagnosis, Doubt, Finding
from bvdesk.diagnosis.records import LAST_VALUE
from bvdesk.diagnosis.verdict.yardsticks import ERROR_RATE, Yardstick, deciding_yardstick, loss_yardstick
from bvdesk.engine.losses.decompositions import Absolute, Poisson, Squared
from bvdesk.tables.frame import SplitKind

# The model's distance from perfect, as a share of the baseline's, in the reader's units
FAR_BETTER = 0.5
SLIGHTLY_BETTER = 0.95
PLAINLY_WORSE = 1.1  # whatever the standard error
FAR_WORSE = 2

_CONSTANT_GUESSES = {Squared: "the average", Poisson: "the average", Absolute: "the median"}


class Standing(Enum):
    """How a model compares with a baseline, in the words that come before "than"."""

    FAR_BETTER = "far better"
    BETTER = "better"
    SLIGHTLY_BETTER = "slightly better"
    NOT_CLEARLY_BETTER = "not clearly better"
    NO_BETTER = "no better"
    WORSE = "worse"
    FAR_WORSE = "far worse"

    @property
    def is_better(self) -> bool:
        return self in (Standing.FAR_BETTER, Standing.BETTER, Standing.SLIGHTLY_BETTER)


class Match(NamedTuple):
    """A model against one baseline, by one yardstick."""

    yardstick: Yardstick
    value: float
    baseline: float  # NaN if it was not measured
    se: float  # of the difference
    opponent: str  # what the baseline does
    may_be_luck: bool = False  # whether a lead is in doubt, whatever its standard error

    @property
    def standing(self) -> Standing:
        yardstick = self.yardstick
        is_clear = abs(self.value - self.baseline) > CLEAR_DIFFERENCE * self.se
        baseline_shortfall = yardstick.shortfall(self.baseline)
        ratio = yardstick.shortfall(self.value) / baseline_shortfall if baseline_shortfall else math.inf
        if len(set(self.numbers)) == 1:
            return Standing.NO_BETTER
        if (yardstick.reading(self.value) > yardstick.reading(self.baseline)) != yardstick.higher_is_better:
            if ratio > FAR_WORSE:
                return Standing.FAR_WORSE
            return Standing.WORSE if is_clear or ratio > PLAINLY_WORSE else Standing.NO_BETTER
        if self.may_be_luck or not is_clear:
            return Standing.NOT_CLEARLY_BETTER
        if ratio > SLIGHTLY_BETTER:
            return Standing.SLIGHTLY_BETTER
        return Standing.FAR_BETTER if ratio < FAR_BETTER else Standing.BETTER

    @property
    def numbers(self) -> tuple[str, str]:
        """The model's value and the baseline's, as they are written."""
        return self.yardstick.format(self.value), self.yardstick.format(self.baseline)

    @property
    def comparison(self) -> str:
        return f"{self.standing.value} than {self.opponent}, which {self.yardstick.repeated_claim(self.baseline)}"


def leading_match(diagnosis: Diagnosis) -> Match:
    """Match the model by the measure that the reader cares about: their scorer, the share of wrong answers, or the loss."""
    if diagnosis.score:
        return score_match(diagnosis)
    return _error_rate_match(diagnosis) if leads_with_error_rate(diagnosis) else loss_match(diagnosis)


def leads_with_error_rate(diagnosis: Diagnosis) -> bool:
    """Tell whether the loss judges probabilities, and was not asked for by name, so that the error rate says more."""
    judges_probabilities = math.isfinite(diagnosis.error_rate) and not diagnosis.loss.is_error_rate
    return judges_probabilities and diagnosis.score is None and diagnosis.metric not in diagnosis.all_rows.scores


def score_match(diagnosis: Diagnosis) -> Match:
    """Match the model by the scorer that decides, against the constant that this scorer likes best."""
    score = diagnosis.score
    assert score
    se = score.lead_se
    may_be_luck = signal_is_in_doubt(diagnosis) and not score_shows_signal(diagnosis)
    opponent = "the best constant guess"
    return Match(deciding_yardstick(diagnosis), score.value, score.baseline, se, opponent, may_be_luck)


def _error_rate_match(diagnosis: Diagnosis) -> Match:
    rate = diagnosis.all_rows.error_rate
    comparison = diagnosis.comparison
    assert rate
    se = rate.se or 0
    if diagnosis.baseline_is_last_value:
        return Match(ERROR_RATE, rate.value, comparison.last_value_error_rate, se, last_value_words(diagnosis))
    baseline = comparison.constant_error_rate
    opponent = _commonest_class_words(diagnosis, baseline)
    return Match(ERROR_RATE, rate.value, baseline, se, opponent, signal_is_in_doubt(diagnosis))


def loss_match(diagnosis: Diagnosis) -> Match:
    """Match the model by the loss, against the diagnosis' baseline."""
    if not diagnosis.baseline_is_last_value:
        return constant_match(diagnosis)
    yardstick = loss_yardstick(diagnosis.loss)
    return Match(yardstick, diagnosis.error, diagnosis.baseline, _baseline_se(diagnosis), last_value_words(diagnosis))


def constant_match(diagnosis: Diagnosis) -> Match:
    """Match the model by the loss, against a constant guess, even where the baseline is the last known value."""
    loss = diagnosis.loss
    constant = diagnosis.comparison.constant_error
    se = diagnosis.error_se if diagnosis.baseline_is_last_value else _baseline_se(diagnosis)
    if loss.is_error_rate:
        opponent = _commonest_class_words(diagnosis, constant)
    else:
        opponent = f"always guessing {_CONSTANT_GUESSES[loss]}" if loss in _CONSTANT_GUESSES else "a constant guess"
    return Match(loss_yardstick(loss), diagnosis.error, constant, se, opponent, signal_is_in_doubt(diagnosis))


def _baseline_se(diagnosis: Diagnosis) -> float:
    paired_se = diagnosis.comparison.baseline_se
    return paired_se if math.isfinite(paired_se) else diagnosis.error_se


def last_value_words(diagnosis: Diagnosis) -> str:
    """Say what the baseline does in a split by time."""
    return "repeating the last known class" if diagnosis.table.frame.classes else LAST_VALUE


def _commonest_class_words(diagnosis: Diagnosis, error_rate: float) -> str:
    """Say among which rows the class is the commonest, wherever it need not be so among those that are held out."""
    if diagnosis.split is SplitKind.TIME:
        return "always guessing the commonest class of the earlier rows"
    if error_rate > 1 - 1 / len(diagnosis.table.frame.classes):
        return "always guessing the commonest class of the training rows"
    return "always guessing the commonest class"


def signal_is_in_doubt(diagnosis: Diagnosis) -> bool:
    """Tell whether the finding is that no model clearly beats a constant guess."""
    return diagnosis.finding is Finding.NO_SIGNAL or diagnosis.doubt in (Doubt.WEAK_SIGNAL, Doubt.RARE_CLASSES)


def score_shows_signal(diagnosis: Diagnosis) -> bool:
    """Tell whether the model, or its advised remedy, beats every constant beyond doubt under the scorer that decides."""
    score = diagnosis.score
    if score is None:
        return False
    winner = diagnosis.winner
    lead = (winner.score if winner else score.value) - score.baseline
    return lead > CLEAR_SIGNAL * score.lead_se
