"""A diagnosis as sentences. Nothing reads these back."""

import math
from dataclasses import astuple, dataclass

from bvdesk.core.settings import figure_text
from bvdesk.diagnosis.checks import Code
from bvdesk.diagnosis.finding import Diagnosis, Doubt, Finding
from bvdesk.diagnosis.records import ITSELF
from bvdesk.diagnosis.remedies.trials import Remedy, Trials
from bvdesk.engine.losses.decompositions import Loss
from bvdesk.engine.results.measures import Measures

_HEADLINES: dict[Finding | Doubt, str] = {
    Finding.NEAR_FLOOR: "Near the floor: nearly all of the error is what every model here makes.",
    Finding.HIGH_BIAS: "High bias: the model misses what another one finds.",
    Finding.HIGH_VARIANCE: "High variance: the model changes much with its training rows.",
    Finding.BOTH: "Bias and variance are about even.",
    Finding.EXACT: (
        "An exact fit: {model} makes no error on held-out rows. If that is a surprise, an input may give the target away."
    ),
    Finding.NO_SIGNAL: (
        "No signal found: no model, yours or a flexible reference, beats a constant guess by two standard errors. "
        "The constant's {loss} is {constant}, and the lowest of any model is {lowest}. "
        "Look for more informative inputs, or for far more rows than these {rows:,}."
    ),
    Doubt.FITS_FAILED: "There is no verdict on {model}: its fits failed.",
    Doubt.NOT_COMPARED: "The split alone, as no advice was asked for.",
    Doubt.NO_FLOOR: "The data cannot tell bias from noise: the reference models cannot read these inputs.",
    Doubt.RARE_CLASSES: (
        "The data cannot tell by the error rate: {commonest:.0%} of the rows are of one class, and no model clearly beats "
        "always guessing it. Use Brier loss, on a model that gives probabilities: it sees whether the rare classes' rise."
    ),
    Doubt.WEAK_SIGNAL: (
        "The data cannot tell whether there is any signal: the best model beats a constant guess only narrowly."
    ),
    Doubt.TOO_CLOSE: "The data cannot tell whether bias or variance matters more.",
}
RUN_AGAIN = (
    "It was saved by an earlier bvdesk, whose advice was not measured. Run it again for a forecast and remedies."
)


@dataclass(frozen=True)
class Verdict:
    """Its parts, in the order of reading. Any but the first may be empty."""

    finding: str
    warning: str = ""
    split: str = ""
    forecast: str = ""
    advice: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, astuple(self)))


def verdict_on(diagnosis: Diagnosis, best_of: int = 1) -> Verdict:
    """`best_of` is the number of models among which this one was picked."""
    finding = _HEADLINES[diagnosis.doubt or diagnosis.finding].format(
        model=diagnosis.model,
        loss=diagnosis.loss.title,
        constant=figure_text(diagnosis.comparison.constant_error),
        lowest=figure_text(diagnosis.comparison.lowest_error),
        commonest=1 - diagnosis.comparison.constant_error,
        rows=diagnosis.rows,
    )
    warnings = [check.text for check in diagnosis.checks if check.code in (Code.LEAK, Code.DOMINANT_ROWS)]
    warning = " ".join(warnings[:2])
    if not diagnosis.splits_the_error:
        return Verdict(finding, warning)
    flattery = f" It is the best of the {best_of} tried, which flatters it a little." if best_of > 1 else ""
    forecast = _forecast(diagnosis) if diagnosis.has_advice else ""
    advice = advice_text(diagnosis.trials) if diagnosis.trials else ""
    return Verdict(finding, warning, _split_of_the_error(diagnosis) + flattery, forecast, advice)


def verdict_without_diagnosis(model: str, measures: Measures, loss: type[Loss]) -> Verdict:
    """For a result of format version 1: what it measured, and no more."""
    size = f"{measures.training_size.value:,.0f}" if measures.training_size else "some"
    split = (
        f"Trained on {size} rows, {model} has {_name_of_the_error(loss)} of {figure_text(measures.total.value)}, "
        f"of which {figure_text(max(measures.variance.value, 0))} is variance."
    )
    return Verdict("This diagnosis has its numbers, but no finding.", split=split, advice=RUN_AGAIN)


def gain_text(remedy: Remedy) -> str:
    """Such as "−42% ± 6": the change in the error."""
    change = round(-100 * remedy.gain)
    return f"{'−' if change < 0 else '+' if change else ''}{abs(change):,}% ± {max(1, round(100 * remedy.gain_se)):,}"


def _split_of_the_error(diagnosis: Diagnosis) -> str:
    error = (
        f"{_name_of_the_error(diagnosis.loss)} of {figure_text(diagnosis.error)} ± {figure_text(diagnosis.error_se)}"
    )
    variance = f"{figure_text(diagnosis.variance)} from changing with its training rows"
    if math.isnan(diagnosis.floor):
        parts = f"{variance}, and the rest from bias and noise"
    else:
        cause = "bias" if diagnosis.floor_model == ITSELF else "missing what another model finds"
        parts = (
            f"{variance}, {figure_text(diagnosis.excess_bias)} from {cause}, and a floor of "
            f"{figure_text(diagnosis.floor)} (set by {diagnosis.floor_model}), which may be noise"
        )
    return (
        f"Trained on all {diagnosis.rows:,} rows, {diagnosis.model} has {error}{_beside_the_error(diagnosis)}: {parts}."
    )


def _name_of_the_error(loss: type[Loss]) -> str:
    return "an error rate" if loss.is_error_rate else f"a {loss.title}"


def _beside_the_error(diagnosis: Diagnosis) -> str:
    """The error rate and the AUC are measured on fits that leave rows out, and are not carried forward to all."""
    if math.isnan(diagnosis.error_rate):
        return f" (typically off by {figure_text(abs(diagnosis.error) ** 0.5)})"
    others = [] if diagnosis.loss.is_error_rate else [f"{diagnosis.error_rate:.1%} misclassified"]
    others += [] if math.isnan(diagnosis.auc) else [f"AUC {diagnosis.auc:.2f}"]
    trained = f"when trained on {diagnosis.comparison.all_data_size:,.0f} rows"
    return f" ({', '.join(others)}, {trained})" if others else ""


def _forecast(diagnosis: Diagnosis) -> str:
    error, low, high = diagnosis.forecast(2 * diagnosis.rows)
    removed = 1 - error / diagnosis.error if diagnosis.error else 0
    change = f"remove about {removed:.0%} of the error" if removed >= 0.01 else "remove under 1% of the error"
    left = f"{_name_of_the_error(diagnosis.loss)} of {figure_text(error)} ({figure_text(low)} to {figure_text(high)})"
    return f"Twice the rows should {change}, leaving {left}."


def advice_text(trials: Trials) -> str:
    if winner := trials.winner:
        gain = f"{winner.gain:.0%} ± {max(winner.gain_se, 0.01):.0%}"
        said = f"Try {winner.name}: it removed {gain} of the error, the most of the {len(trials.remedies)} tried."
    elif trials.remedies:
        said = "Nothing that was tried helps clearly."
    else:
        said = "No remedy was tried."
    if trials.out_of_time:
        said += f" Not tried, for want of time: {', '.join(trials.out_of_time)}."
    return said + (f" Could not be fitted: {', '.join(trials.failed)}." if trials.failed else "")
