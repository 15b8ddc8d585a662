"""Notices and diagnoses as sentences. Nothing reads these back."""

import math
from typing import assert_never

from bvdesk.core.settings import figure_text
from bvdesk.results.diagnosis import Diagnosis, Doubt, Finding
from bvdesk.results.notices import (
    MixedCpus,
    Notice,
    Remark,
    Stopped,
    Trouble,
    TroubledFits,
    UncorrectedLoss,
    Unsettled,
    Where,
)

MOST_VALUES = 5  # of a sweep, that one sentence lists

_TROUBLES = {  # each follows "3 of 100 fits"
    Trouble.RAISED: "failed, and are left out ({})",
    Trouble.DIVERGED: "diverged or gave no number, and are left out",
    Trouble.NOT_CONVERGED: "did not converge",
    Trouble.WARNED: "gave a warning: {}",
    Trouble.FLAGGED: "{}",
}
_HEADLINES: dict[Finding | Doubt, str] = {
    Finding.NEAR_FLOOR: "Near the floor: neither more rows nor any model tried here would help much, though new inputs might.",
    Finding.HIGH_BIAS: "High bias: a richer model should help, and more data will not.",
    Finding.HIGH_VARIANCE: "High variance: more data, or {steadier} model, should help.",
    Finding.BOTH: "Bias and variance are about even: a better-suited model, or more data, should each help a little.",
    Finding.EXACT: (
        "An exact fit: {model} makes no error on held-out rows. If that is a surprise, an input may give the target away."
    ),
    Finding.NO_SIGNAL: (
        "No signal found: no model, yours or a flexible reference, beats a constant guess by two standard errors. "
        "The constant's error is {constant}, and the lowest of any model is {lowest}. "
        "Look for more informative inputs, or for far more rows than these {rows:,}."
    ),
    Doubt.FITS_FAILED: "There is no verdict on {model}: its fits failed.",
    Doubt.RARE_CLASSES: (
        "The data cannot tell by the error rate: {commonest:.0%} of the rows are of one class, and no model clearly beats "
        "always guessing it. Use log loss, on a model that gives probabilities: it sees whether those of the rare classes rise."
    ),
    Doubt.WEAK_SIGNAL: (
        "The data cannot tell whether there is any signal: the best model beats a constant guess only narrowly."
    ),
    Doubt.TOO_CLOSE: "The data cannot tell whether bias or variance matters more; more rows would settle it.",
}


def notice_text(notice: Notice) -> str:
    match notice:
        case TroubledFits(where, problem, count, out_of):
            trouble = _TROUBLES[problem.trouble].format(problem.detail)
            return f"{where.label}: {count} of {out_of} fits{_at(where)} {trouble}."
        case Unsettled(where):
            return f"{where.label}: the estimate{_at(where)} has not settled; a few wild fits make it up."
        case Remark(text):
            return text
        case UncorrectedLoss():
            return (
                "This loss has no correction for the few fits of a round, so part of the variance is counted as bias."
            )
        case MixedCpus(kinds):
            return f"The workers had different kinds of CPU ({', '.join(kinds)}), so a rerun may give other numbers."
        case Stopped(done, planned):
            return f"Stopped after {done} of {planned} replicates."
        case _:
            assert_never(notice)


def verdict_text(diagnosis: Diagnosis, best_of: int = 1) -> str:
    """A few plain sentences. `best_of` is the number of models among which this one was picked."""
    headline = _HEADLINES[diagnosis.doubt or diagnosis.finding].format(
        model=diagnosis.model,
        steadier="a steadier kind of" if diagnosis.is_tuned else "a simpler",
        constant=figure_text(diagnosis.comparison.constant_error),
        lowest=figure_text(diagnosis.comparison.lowest_error),
        commonest=1 - diagnosis.comparison.constant_error,
        rows=diagnosis.table_rows,
    )
    if not diagnosis.splits_the_error:
        return headline
    sentences = [headline, _split_of_the_error(diagnosis)]
    if not math.isnan(diagnosis.all_data_error):
        rows = diagnosis.comparison.all_data_size
        sentences.append(f"With all {rows:,.0f} training rows it is {figure_text(diagnosis.all_data_error)}.")
    if best_of > 1:
        sentences.append(f"It is the best of the {best_of} tried, which flatters it a little.")
    return " ".join(sentences)


def _split_of_the_error(diagnosis: Diagnosis) -> str:
    total = diagnosis.total
    error = f"{figure_text(total.value)} ± {figure_text(total.se or 0)}"
    if diagnosis.is_squared_number:
        error += f" (typically off by {figure_text(abs(total.value) ** 0.5)})"
    return (
        f"Trained on {diagnosis.training_size:,.0f} rows, {diagnosis.model} has an "
        f"{'error rate' if diagnosis.is_error_rate else 'error'} of {error}: "
        f"{figure_text(diagnosis.variance)} from changing with its training set, "
        f"{figure_text(diagnosis.excess_bias)} from missing what another model finds, and a floor of "
        f"{figure_text(diagnosis.floor)} (set by {diagnosis.comparison.floor_model}), which may be noise."
    )


def _at(where: Where) -> str:
    """Such as " at k = 1, 2" or " at (k, size) = (1, 50), (2, 50)". Empty without a sweep."""
    if not where.settings:
        return ""

    def together(parts: tuple[str, ...]) -> str:
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

    listed = [*map(together, where.values[:MOST_VALUES]), *["…"] * (len(where.values) > MOST_VALUES)]
    return f" at {together(where.settings)} = {', '.join(listed)}"
