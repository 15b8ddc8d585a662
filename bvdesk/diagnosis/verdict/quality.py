"""How good the model is: against the baseline, under each way to hold rows out, and how sure that is."""

import math
from enum import Enum
from typing import NamedTuple

from bvdesk.core.formatting import format_value, join_words
from bvdesk.diagnosis.checks import CheckCode
from bvdesk.diagnosis.finding import CLEAR_DIFFERENCE, Diagnosis, Doubt, Finding
from bvdesk.diagnosis.records import LAST_VALUE, OtherSplitError
from bvdesk.diagnosis.verdict.yardsticks import (
    ERROR_RATE,
    NEGATED,
    Yardstick,
    deciding_yardstick,
    loss_yardstick,
    scorer_yardstick,
)
from bvdesk.engine.losses.decompositions import Absolute, Poisson, Squared
from bvdesk.tables.decisions import DecisionKind
from bvdesk.tables.frame import SplitKind

# The model's distance from perfect, as a share of the baseline's, in the reader's units
FAR_BETTER = 0.5
SLIGHTLY_BETTER = 0.95
PLAINLY_WORSE = 1.1  # whatever the standard error
FAR_WORSE = 2

MAX_LEAKS = 2  # that get a sentence each
_OTHER_WARNINGS = (CheckCode.IGNORED_GROUPS, CheckCode.DOMINANT_ROWS)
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
        return f"{self.standing.value} than {self.opponent}, which {self.yardstick.repeated_claim(self.baseline)}"


class _GroupWords(NamedTuple):
    """The rows that are asked about if groups are kept apart, and if they are not."""

    new: str
    known: str


# For groups that no column names, by what was noticed
_UNNAMED_GROUPS = {
    DecisionKind.RUNS: _GroupWords("a new stretch of consecutive rows", "new rows amid known ones"),
    DecisionKind.CLUSTERS: _GroupWords("rows unlike any known one", "new rows much like known ones"),
    DecisionKind.COPIES: _GroupWords("new rows", "rows that may repeat known ones"),
}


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

    sentences.append(f"On {own.rows}, {subject} {_claim(lead.yardstick, lead.value, target, _aim_words(diagnosis))}.")
    if math.isfinite(lead.baseline):
        sentences += [f"That is {lead.comparison}.", _second_opinion(diagnosis, lead)]
    return " ".join(filter(None, sentences))


def _claim(yardstick: Yardstick, value: float, target: str, aim: str = "") -> str:
    direction = f" ({yardstick.direction})" if yardstick.direction else ""
    return f"{yardstick.claim(value, target)}{aim}{direction}"


def _aim_words(diagnosis: Diagnosis) -> str:
    """Name the class or the quantile that the leading measure looks at, if it looks at one."""
    if score := diagnosis.score:
        return f" for the class {format_value(score.positive)}" if score.positive else ""
    if diagnosis.loss.takes_quantile:
        return f" for the {100 * diagnosis.options.quantile:g}% quantile of {_target_words(diagnosis)}"
    return ""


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
        f"{diagnosis.loss.article} {match.yardstick.name} of {value} against {baseline} (lower is better)."
    )


# What qualifies it


def warning_text(diagnosis: Diagnosis) -> str:
    """Warn of what may make the figures misleading: of leaks first."""
    leaks = [check for check in diagnosis.checks if check.code is CheckCode.LEAK]
    sentences = [check.text for check in leaks[:MAX_LEAKS]]
    if n_more := len(leaks[MAX_LEAKS:]):
        sentences.append(f"The notes name {n_more} more.")
    sentences += [check.text for check in diagnosis.checks if check.code in _OTHER_WARNINGS]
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
    own = (diagnosis.split, diagnosis.table.frame.split_column)
    kind, column = (other.name, other.column) if other else own
    if kind is SplitKind.GROUPS:
        return _group_words(diagnosis, column).new
    if kind is SplitKind.TIME:
        return "later rows"
    if kind is SplitKind.GIVEN:
        return "the rows that you held out"
    # A random split is told by what the other ways keep apart.
    columns = dict(reversed([own, *((each.name, each.column) for each in diagnosis.other_splits)]))
    if SplitKind.GROUPS in columns:
        return _group_words(diagnosis, columns[SplitKind.GROUPS]).known
    return "new rows from the same period" if SplitKind.TIME in columns else "new rows"


def _group_words(diagnosis: Diagnosis, column: str) -> _GroupWords:
    if column:
        return _GroupWords(f"rows with a new {format_value(column)}", f"new rows with a known {format_value(column)}")
    noticed = {decision.kind for decision in diagnosis.table.frame.decisions}
    unnamed = (words for kind, words in _UNNAMED_GROUPS.items() if kind in noticed)
    return next(unnamed, _GroupWords("rows of new groups", "new rows of known groups"))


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
        se, best, worst = score.se, score.perfect, -math.inf
    else:
        se = lead.se if _leads_with_error_rate(diagnosis) else diagnosis.error_se
        best, worst = 0, 1 if yardstick.is_percentage else math.inf
    toward_best = CLEAR_DIFFERENCE * se * (1 if diagnosis.score else -1)
    hopeful, cautious = lead.value + toward_best, lead.value - toward_best
    if (worst - cautious) * toward_best > 0:
        cautious = worst
    opening = f"Trained on {_training_rows_words(diagnosis)}, its true {yardstick.name}"
    low, high = map(yardstick.format, sorted([hopeful, cautious], key=yardstick.reading))
    if not se > 0 or low == high:
        return f"That is when it is trained on {_training_rows_words(diagnosis)}."
    if (hopeful - best) * toward_best >= 0:  # the range reaches a perfect value
        return f"{opening} may be as {'low' if yardstick.higher_is_better else 'high'} as {yardstick.format(cautious)}."
    return f"{opening} is probably between {low} and {high}."


def _training_rows_words(diagnosis: Diagnosis) -> str:
    """Say what the fits behind the headline's figure were trained on. Only the loss is carried forward to all the rows."""
    if diagnosis.score:
        size = diagnosis.score.size
    elif _leads_with_error_rate(diagnosis):
        size = diagnosis.comparison.all_data_size
    elif diagnosis.table.resampling == "bootstrap":
        return "bootstrap samples of the rows"
    else:
        size = diagnosis.rows
    return f"all {diagnosis.rows:,} rows" if size >= diagnosis.rows else f"{size:,.0f} of the {diagnosis.rows:,} rows"


def _own_scorer_text(diagnosis: Diagnosis) -> str:
    """Give the value of a first scorer that ranks as the loss does, but reads otherwise, as R² does."""
    estimate = diagnosis.all_rows.scores.get(diagnosis.metric)
    if diagnosis.score or not estimate or diagnosis.metric.startswith(NEGATED) or math.isnan(estimate.value):
        return ""
    size = diagnosis.comparison.all_data_size
    return f"Trained on {size:,.0f} rows, it {scorer_yardstick(diagnosis.metric).claim(estimate.value)}."
