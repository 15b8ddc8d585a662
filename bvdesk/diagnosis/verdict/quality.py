"""How good the model is: against the baseline, under each way to hold rows out, and how sure that is."""

import math
from typing import NamedTuple

from bvdesk.core.formatting import format_readable, format_value, join_words
from bvdesk.diagnosis.checks import CheckCode
from bvdesk.diagnosis.finding import CLEAR_DIFFERENCE, CLEAR_SIGNAL, Diagnosis, Finding
from bvdesk.diagnosis.objective import Objective
from bvdesk.diagnosis.verdict.held_out import held_out_rows_text
from bvdesk.diagnosis.verdict.matches import Match, constant_match, leading_match, leads_with_error_rate, loss_match
from bvdesk.diagnosis.verdict.yardsticks import Yardstick, loss_yardstick, scorer_yardstick
from bvdesk.engine.losses.decompositions import LOSSES

CHANCE_AUC = 0.5
FLIPPED_AUC = 0.35  # on noise, cross-validation gives a little less than chance, but seldom so little
MAX_LEAKS = 2  # that get a sentence each
_OTHER_WARNINGS = (CheckCode.IGNORED_GROUPS, CheckCode.DOMINANT_ROWS)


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
    lead = leading_match(diagnosis)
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


def _second_opinion(diagnosis: Diagnosis, lead: Match) -> str:
    """Say what else was matched, where the leading match alone would mislead."""
    if leads_with_error_rate(diagnosis):
        return _probabilities_text(diagnosis) if _probabilities_disagree(diagnosis, lead) else ""
    if not diagnosis.baseline_is_last_value:
        return ""
    if diagnosis.score:
        other = loss_match(diagnosis)
        measure = f" by its {other.yardstick.name} of {other.numbers[0]},"
    elif diagnosis.comparison.constant_error < diagnosis.baseline:
        other = constant_match(diagnosis)
        measure = ""
    else:
        return ""
    if other.standing.is_better:
        return ""
    return f"{'But' if lead.standing.is_better else 'And'}{measure} it is {other.comparison}."


def _probabilities_disagree(diagnosis: Diagnosis, lead: Match) -> bool:
    probabilities = loss_match(diagnosis)
    is_matched = math.isfinite(probabilities.baseline) and math.isfinite(lead.baseline)
    return is_matched and probabilities.standing.is_better != lead.standing.is_better


def _probabilities_text(diagnosis: Diagnosis) -> str:
    match = loss_match(diagnosis)
    value, baseline = match.numbers
    return (
        f"But its probabilities are {match.standing.value} than {match.opponent}: "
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
    return " ".join(filter(None, [*sentences, _flipped_text(diagnosis), _other_objective_text(diagnosis)]))


def _flipped_text(diagnosis: Diagnosis) -> str:
    """Hint at a mix-up of the classes, if the model ranks the rows far worse than chance would."""
    auc = diagnosis.all_rows.auc
    if not (auc and auc.value < min(FLIPPED_AUC, CHANCE_AUC - CLEAR_SIGNAL * (auc.se or 0))):
        return ""
    return "Its AUC is far below chance, so its probabilities may be flipped: check which class each one is for."


def _other_objective_text(diagnosis: Diagnosis) -> str:
    """Say that the model is trained for another loss than it is measured by, which alone may put it behind."""
    if diagnosis.trained_for is None or diagnosis.finding is Finding.EXACT or math.isnan(diagnosis.error):
        return ""
    loss = diagnosis.loss
    wanted = _objective_words(Objective(loss.name, diagnosis.options.quantile if loss.takes_quantile else None))
    text = f"It is trained for {_objective_words(diagnosis.trained_for)}, not for {wanted}"
    return f"{text} as bvdesk's reference models are." if diagnosis.has_advice else f"{text}."


def _objective_words(objective: Objective) -> str:
    return (
        f"the {100 * objective.quantile:g}% quantile" if objective.quantile else f"the {LOSSES[objective.loss].title}"
    )


def other_splits_text(diagnosis: Diagnosis) -> str:
    """Give the error under each way to hold rows out, the most cautious first, unless the headline has given it."""
    splits = _split_errors(diagnosis)
    if len(splits) == 1:
        return ""
    yardstick = loss_yardstick(diagnosis.loss)
    headline_has_loss = not (diagnosis.score or leads_with_error_rate(diagnosis))
    untold = [split for split in splits if (not headline_has_loss if split.is_own else split is not splits[0])]
    figures = join_words([f"{yardstick.format(split.error)} on {split.rows}" for split in untold])
    text = "It matters which rows you will predict" + (f": the {yardstick.name} is {figures}." if untold else ".")
    return text if splits[0].is_own else f"{text} The other figures are for {held_out_rows_text(diagnosis)}."


def _split_errors(diagnosis: Diagnosis) -> list[_SplitError]:
    """List the errors under the diagnosis' own split and under the others, the highest first."""
    others = (other for other in diagnosis.other_splits if math.isfinite(other.error))
    splits = [_SplitError(diagnosis.error, held_out_rows_text(diagnosis), is_own=True)]
    splits += [_SplitError(other.error, held_out_rows_text(diagnosis, other)) for other in others]
    return sorted(splits, key=lambda split: -split.error)


def caveat_text(diagnosis: Diagnosis, best_of: int) -> str:
    """Say how sure the headline's figure is, and give the further figures that a reader may look for."""
    if diagnosis.finding is Finding.EXACT:
        return ""
    sentences = [_range_text(diagnosis)]
    if not diagnosis.all_rows.is_settled:
        sentences.append("Take it as rough, since the error changes sharply with the number of rows.")
    if best_of > 1:
        sentences.append(f"This is the best of the {best_of:,} models compared, which flatters it a little.")
    if leads_with_error_rate(diagnosis):
        sentences.append(_further_measures_text(diagnosis))
    return " ".join(filter(None, [*sentences, _r_squared_text(diagnosis)]))


def _further_measures_text(diagnosis: Diagnosis) -> str:
    """Give the AUC, and the loss of the probabilities unless the headline has given it."""
    measures = []
    if not _probabilities_disagree(diagnosis, leading_match(diagnosis)):
        loss = loss_yardstick(diagnosis.loss)
        measures.append(f"{diagnosis.loss.article} {loss.name} of {loss.format(diagnosis.error)} (lower is better)")
    if math.isfinite(diagnosis.auc):
        auc = scorer_yardstick("roc_auc", perfect=1)
        measures.append(f"an AUC of {auc.format(diagnosis.auc)} ({CHANCE_AUC} is chance)")
    return f"Its probabilities have {join_words(measures)}." if measures else ""


def _range_text(diagnosis: Diagnosis) -> str:
    """Give the range of two standard errors around the headline's figure, and the training rows that it is for."""
    lead = leading_match(diagnosis)
    yardstick = lead.yardstick
    if score := diagnosis.score:
        se, best, worst = score.se, score.perfect, -math.inf
    else:
        se = lead.se if leads_with_error_rate(diagnosis) else diagnosis.error_se
        best, worst = 0, 1 if yardstick.is_percentage else math.inf
    toward_best = CLEAR_DIFFERENCE * se * (1 if diagnosis.score else -1)
    hopeful, cautious = lead.value + toward_best, lead.value - toward_best
    if (worst - cautious) * toward_best > 0:
        cautious = worst
    opening = f"Trained on {_training_rows_words(diagnosis)}, its {yardstick.name}"
    low, high = map(yardstick.format, sorted([hopeful, cautious], key=yardstick.reading))
    if not se > 0 or low == high:
        return f"That is when it is trained on {_training_rows_words(diagnosis)}."
    if (hopeful - best) * toward_best >= 0:  # the range reaches a perfect value
        return f"{opening} may be as {'low' if yardstick.higher_is_better else 'high'} as {yardstick.format(cautious)}."
    return f"{opening} is probably {low} to {high}."


def _training_rows_words(diagnosis: Diagnosis) -> str:
    """Say what the fits behind the headline's figure were trained on. Only the loss is carried forward to all the rows."""
    if diagnosis.score:
        size = diagnosis.score.size
    elif leads_with_error_rate(diagnosis):
        size = diagnosis.comparison.all_data_size
    elif diagnosis.table.resampling == "bootstrap":
        return "bootstrap samples of the rows"
    else:
        size = diagnosis.rows
    return f"all {diagnosis.rows:,} rows" if size >= diagnosis.rows else f"{size:,.0f} of the {diagnosis.rows:,} rows"


def _r_squared_text(diagnosis: Diagnosis) -> str:
    """Give R², if it is the first scorer. It comes from the errors, which the mean of the folds' R² may contradict."""
    constant = diagnosis.comparison.constant_error
    if diagnosis.score or diagnosis.metric != "r2" or not constant > 0:
        return ""
    return f"Over all held-out rows, its R² is {format_readable(1 - diagnosis.error / constant)}."
