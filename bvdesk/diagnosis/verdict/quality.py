"""How good the model is: against the baseline, under each way to hold rows out, and how sure that is."""

import math
from enum import Enum
from typing import NamedTuple

import numpy as np

from bvdesk.core.formatting import format_share, format_value, join_words
from bvdesk.diagnosis.checks import CheckCode
from bvdesk.diagnosis.finding import CLEAR_DIFFERENCE, Diagnosis, Doubt, Finding
from bvdesk.diagnosis.records import OtherSplitError
from bvdesk.diagnosis.verdict.yardsticks import (
    ERROR_RATE,
    NEGATED,
    Yardstick,
    deciding_yardstick,
    loss_yardstick,
    scorer_yardstick,
)
from bvdesk.engine.losses.decompositions import Absolute, Poisson, Squared
from bvdesk.tables.frame import SplitKind

# The model's distance from perfect, as a share of the baseline's, in the reader's units
FAR_BETTER = 0.5
SLIGHTLY_BETTER = 0.95
PLAINLY_WORSE = 1.1  # whatever the standard error
FAR_WORSE = 2

MAX_LEAKS = 2  # that get a sentence each
LAST_VALUE = "repeating the last known value"
_CONSTANT_GUESSES = {Squared: "the average", Poisson: "the average", Absolute: "the median"}


class Standing(Enum):
    """How a model compares with a baseline, in the words that come before "than"."""

    FAR_BETTER = "far better"
    BETTER = "better"
    SLIGHTLY_BETTER = "only slightly better"
    NOT_CLEARLY_BETTER = "not clearly better"
    NO_BETTER = "no better"
    WORSE = "worse"
    FAR_WORSE = "far worse"

    @property
    def is_better(self) -> bool:
        return self in (Standing.FAR_BETTER, Standing.BETTER, Standing.SLIGHTLY_BETTER)


class _Match(NamedTuple):
    """The model against one baseline, by one yardstick."""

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
        return f"{self.standing.value} than {self.opponent}, which {self.yardstick.claim(self.baseline)}"


class _SplitError(NamedTuple):
    """The error under one way to hold rows out, with the rows that this way asks about."""

    error: float
    rows: str
    is_own: bool = False  # whether the diagnosis' other figures are measured in this way


# The headline


def headline_text(diagnosis: Diagnosis) -> str:
    """Say how good the model is, and how that compares with the baseline. The most cautious error comes first."""
    splits = _split_errors(diagnosis)
    own = next(split for split in splits if split.is_own)
    target = _target_words(diagnosis)
    lead = _leading_match(diagnosis)
    sentences = []
    subject = diagnosis.model
    if not splits[0].is_own:
        yardstick = loss_yardstick(diagnosis.loss)
        sentences.append(f"On {splits[0].rows}, {subject} {_claim(yardstick, splits[0].error, target)}.")
        subject = "it"
    if diagnosis.finding is Finding.EXACT:
        return " ".join([*sentences, f"On {own.rows}, {subject} makes no error."])

    aim = ""
    if diagnosis.loss.takes_quantile and not diagnosis.score:
        aim = f" for the {format_share(diagnosis.options.quantile)} quantile of {target}"
    sentences.append(f"On {own.rows}, {subject} {_claim(lead.yardstick, lead.value, target, aim)}.")
    if math.isfinite(lead.baseline):
        sentences += [f"That is {lead.comparison}.", _second_opinion(diagnosis, lead)]
    return " ".join(filter(None, sentences))


def _claim(yardstick: Yardstick, value: float, target: str, aim: str = "") -> str:
    direction = f" ({yardstick.direction})" if yardstick.direction else ""
    return f"{yardstick.claim(value, target)}{aim}{direction}"


def _target_words(diagnosis: Diagnosis) -> str:
    frame = diagnosis.table.frame
    if frame.further_targets is None:
        return format_value(frame.target_name)
    return f"its {frame.further_targets.shape[1] + 1} targets"


def _leading_match(diagnosis: Diagnosis) -> _Match:
    """Match the model by the measure that the reader cares about: their scorer, the share of wrong answers, or the loss."""
    if score := diagnosis.score:
        se = score.baseline_se if math.isfinite(score.baseline_se) else score.se
        return _Match(deciding_yardstick(diagnosis), score.value, score.baseline, se, "a constant guess")
    if _leads_with_error_rate(diagnosis):
        rate = diagnosis.all_rows.error_rate
        assert rate
        baseline = diagnosis.comparison.constant_error_rate
        opponent = "always guessing the commonest class"
        return _Match(ERROR_RATE, rate.value, baseline, rate.se or 0, opponent, _signal_is_in_doubt(diagnosis))
    return _loss_match(diagnosis)


def _leads_with_error_rate(diagnosis: Diagnosis) -> bool:
    """Tell whether the loss judges probabilities, and was not asked for by name, so that the error rate says more."""
    judges_probabilities = math.isfinite(diagnosis.error_rate) and not diagnosis.loss.is_error_rate
    return judges_probabilities and diagnosis.score is None and diagnosis.metric not in diagnosis.all_rows.scores


def _loss_match(diagnosis: Diagnosis) -> _Match:
    paired_se = diagnosis.comparison.baseline_se
    se = paired_se if math.isfinite(paired_se) else diagnosis.error_se
    if diagnosis.baseline_is_last_value:
        return _Match(loss_yardstick(diagnosis.loss), diagnosis.error, diagnosis.baseline, se, LAST_VALUE)
    return _constant_match(diagnosis, se)


def _constant_match(diagnosis: Diagnosis, se: float) -> _Match:
    loss = diagnosis.loss
    guess = "the commonest class" if loss.is_error_rate else _CONSTANT_GUESSES.get(loss)
    opponent = f"always guessing {guess}" if guess else "a constant guess"
    constant = diagnosis.comparison.constant_error
    return _Match(loss_yardstick(loss), diagnosis.error, constant, se, opponent, _signal_is_in_doubt(diagnosis))


def _signal_is_in_doubt(diagnosis: Diagnosis) -> bool:
    return diagnosis.finding is Finding.NO_SIGNAL or diagnosis.doubt in (Doubt.WEAK_SIGNAL, Doubt.RARE_CLASSES)


def _second_opinion(diagnosis: Diagnosis, lead: _Match) -> str:
    """Say what else was matched, where the leading match alone would mislead."""
    if _leads_with_error_rate(diagnosis):
        return _probabilities_text(diagnosis, "But its") if _probabilities_disagree(diagnosis, lead) else ""
    if not diagnosis.baseline_is_last_value:
        return ""
    if diagnosis.score:
        other = _loss_match(diagnosis)
        measure = f" by its {other.yardstick.name} of {other.numbers[0]},"
    elif diagnosis.comparison.constant_error < diagnosis.baseline:
        other = _constant_match(diagnosis, diagnosis.error_se)
        measure = ""
    else:
        return ""
    if other.standing.is_better:
        return ""
    return f"{'But' if lead.standing.is_better else 'And'}{measure} it is {other.comparison}."


def _probabilities_disagree(diagnosis: Diagnosis, lead: _Match) -> bool:
    probabilities = _loss_match(diagnosis)
    is_matched = math.isfinite(probabilities.baseline) and math.isfinite(lead.baseline)
    return is_matched and probabilities.standing.is_better != lead.standing.is_better


def _probabilities_text(diagnosis: Diagnosis, opening: str) -> str:
    match = _loss_match(diagnosis)
    value, baseline = match.numbers
    if math.isnan(match.baseline):
        return f"{opening} probabilities have {diagnosis.loss.article} {match.yardstick.name} of {value} (lower is better)."
    return (
        f"{opening} probabilities are {match.standing.value} than {match.opponent}: "
        f"{diagnosis.loss.article} {match.yardstick.name} of {value} against {baseline}."
    )


# What qualifies it


def warning_text(diagnosis: Diagnosis) -> str:
    """Warn of leaks, and then of a few rows that hold most of the error."""
    leaks = [check for check in diagnosis.checks if check.code is CheckCode.LEAK]
    sentences = [check.text for check in leaks[:MAX_LEAKS]]
    if n_more := len(leaks[MAX_LEAKS:]):
        sentences.append(f"The notes name {n_more} more.")
    sentences += [check.text for check in diagnosis.checks if check.code is CheckCode.DOMINANT_ROWS]
    return " ".join(sentences)


def other_splits_text(diagnosis: Diagnosis) -> str:
    """Give the error under each way to hold rows out, the most cautious first, with the rows that it speaks of."""
    splits = _split_errors(diagnosis)
    if len(splits) == 1:
        return ""
    yardstick = loss_yardstick(diagnosis.loss)
    figures = join_words([f"{yardstick.format(split.error)} on {split.rows}" for split in splits])
    own = next(split for split in splits if split.is_own)
    return (
        f"It matters which rows you will predict: the {yardstick.name} is {figures}. "
        f"The other figures here are for {own.rows}."
    )


def _split_errors(diagnosis: Diagnosis) -> list[_SplitError]:
    """List the errors under the diagnosis' own split and under the others, the highest first."""
    others = (other for other in diagnosis.other_splits if math.isfinite(other.error))
    splits = [_SplitError(diagnosis.error, held_out_rows_text(diagnosis), is_own=True)]
    splits += [_SplitError(other.error, held_out_rows_text(diagnosis, other)) for other in others]
    return sorted(splits, key=lambda split: -split.error)


def held_out_rows_text(diagnosis: Diagnosis, other: OtherSplitError | None = None) -> str:
    """Describe the rows whose error a way of holding out measures, such as "later rows". By default it is the own way."""
    own = _own_way(diagnosis)
    kind, column = (other.name, other.column) if other else own
    if kind is SplitKind.GROUPS:
        return f"rows with a new {format_value(column)}" if column else "rows of new groups"
    if kind is SplitKind.TIME:
        return "later rows"
    if kind is SplitKind.GIVEN:
        return "the rows that you held out"
    # A random split is told by what the other ways keep apart.
    columns = dict(reversed([own, *((each.name, each.column) for each in diagnosis.other_splits)]))
    if SplitKind.GROUPS in columns:
        column = columns[SplitKind.GROUPS]
        return f"new rows with a known {format_value(column)}" if column else "new rows of known groups"
    return "new rows from the same period" if SplitKind.TIME in columns else "new rows"


def _own_way(diagnosis: Diagnosis) -> tuple[SplitKind, str]:
    """Return the kind and the column of the diagnosis' split. Groups that only keep copies together count as random."""
    column = diagnosis.table.frame.split_column
    has_copies = any(check.code is CheckCode.COPIES for check in diagnosis.checks)
    if diagnosis.split is SplitKind.GROUPS and has_copies and not column:
        return SplitKind.RANDOM, ""
    return diagnosis.split, column


def caveat_text(diagnosis: Diagnosis, best_of: int) -> str:
    """Say how sure the headline's figure is, and give the further figures that a reader may look for."""
    if diagnosis.finding is Finding.EXACT:
        return ""
    sentences = [_range_text(diagnosis)]
    if not diagnosis.all_rows.is_settled:
        sentences.append("Take it as rough, since the error changes sharply with the number of rows.")
    if best_of > 1:
        sentences.append(f"This is the best of the {best_of:,} models compared, which flatters it a little.")
    if _leads_with_error_rate(diagnosis):
        if not _probabilities_disagree(diagnosis, _leading_match(diagnosis)):
            sentences.append(_probabilities_text(diagnosis, "Its"))
        if math.isfinite(diagnosis.auc):
            auc = scorer_yardstick("roc_auc", perfect=1)
            sentences.append(f"It {auc.claim(diagnosis.auc)}, where 0.5 is chance and 1 is perfect.")
    return " ".join(filter(None, [*sentences, _own_scorer_text(diagnosis)]))


def _range_text(diagnosis: Diagnosis) -> str:
    """Give the range of two standard errors around the headline's figure, and the training rows that it is for."""
    lead = _leading_match(diagnosis)
    yardstick = lead.yardstick
    if score := diagnosis.score:
        size, se, lowest, highest = score.size, score.se, -math.inf, score.perfect
    elif _leads_with_error_rate(diagnosis):
        size, se, lowest, highest = diagnosis.comparison.all_data_size, lead.se, 0, 1
    else:
        size, se, lowest, highest = diagnosis.rows, diagnosis.error_se, 0, 1 if yardstick.is_percentage else math.inf
    ends = np.fmin(np.fmax([lead.value - CLEAR_DIFFERENCE * se, lead.value + CLEAR_DIFFERENCE * se], lowest), highest)
    low, high = map(yardstick.format, sorted(ends.tolist(), key=yardstick.reading))
    rows = f"all {diagnosis.rows:,} rows" if size >= diagnosis.rows else f"{size:,.0f} of the {diagnosis.rows:,} rows"
    if not se > 0 or low == high:
        return f"That is when it is trained on {rows}."
    return f"Trained on {rows}, its true {yardstick.name} is probably between {low} and {high}."


def _own_scorer_text(diagnosis: Diagnosis) -> str:
    """Give the value of a first scorer that ranks as the loss does, but reads otherwise, as R² does."""
    estimate = diagnosis.all_rows.scores.get(diagnosis.metric)
    if diagnosis.score or not estimate or diagnosis.metric.startswith(NEGATED) or math.isnan(estimate.value):
        return ""
    size = diagnosis.comparison.all_data_size
    return f"Trained on {size:,.0f} rows, it {scorer_yardstick(diagnosis.metric).claim(estimate.value)}."
