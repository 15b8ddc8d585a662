"""A diagnosis as sentences for its reader. No logic depends on their wording."""

import math
from dataclasses import dataclass

from bvdesk.core.formatting import format_measurement
from bvdesk.diagnosis.checks import CheckCode
from bvdesk.diagnosis.finding import Diagnosis, Doubt, Finding
from bvdesk.diagnosis.records import Remedy, Trials
from bvdesk.engine.losses.decompositions import Loss
from bvdesk.engine.results.step import Measures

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
MAX_WARNINGS = 2
RUN_AGAIN = (
    "It was saved by an earlier bvdesk, whose advice was not measured. Run it again for a forecast and remedies."
)


@dataclass(frozen=True)
class Verdict:
    """A diagnosis in words, part by part in the order of reading. Any part but the first may be empty."""

    headline: str
    warning: str = ""
    caveat: str = ""
    advice: str = ""
    forecast: str = ""
    finding: str = ""
    split: str = ""

    @property
    def paragraphs(self) -> list[str]:
        """The parts as paragraphs: how good the model is, any warning, how sure that is, what to do, and why."""
        groups = (
            [self.headline],
            [self.warning],
            [self.caveat],
            [self.advice, self.forecast],
            [self.finding, self.split],
        )
        return [" ".join(filter(None, group)) for group in groups if any(group)]

    def __str__(self) -> str:
        return " ".join(self.paragraphs)


def verdict_on(diagnosis: Diagnosis, best_of: int = 1) -> Verdict:
    """Put a diagnosis into words. `best_of` is the number of models among which this one was picked."""
    finding = _HEADLINES[diagnosis.doubt or diagnosis.finding].format(
        model=diagnosis.model,
        loss=diagnosis.loss.title,
        constant=format_measurement(diagnosis.comparison.constant_error),
        lowest=format_measurement(diagnosis.comparison.lowest_error),
        commonest=1 - diagnosis.comparison.constant_error,
        rows=diagnosis.rows,
    )
    warnings = [check.text for check in diagnosis.checks if check.code in (CheckCode.LEAK, CheckCode.DOMINANT_ROWS)]
    warning = " ".join(warnings[:MAX_WARNINGS])
    if not diagnosis.splits_the_error:
        return Verdict(finding, warning)
    caveat = f" It is the best of the {best_of} tried, which flatters it a little." if best_of > 1 else ""
    forecast = _forecast_text(diagnosis) if diagnosis.has_advice else ""
    advice = advice_text(diagnosis.trials) if diagnosis.trials else ""
    return Verdict(finding, warning, caveat.strip(), advice, forecast, split=_split_text(diagnosis))


def verdict_without_diagnosis(model: str, measures: Measures, loss: type[Loss]) -> Verdict:
    """Say what a result of format version 1 measured. It has no finding."""
    size = f"{measures.training_size.value:,.0f}" if measures.training_size else "some"
    split = (
        f"Trained on {size} rows, {model} has {_error_name(loss)} of {format_measurement(measures.total.value)}, "
        f"of which {format_measurement(max(measures.variance.value, 0))} is variance."
    )
    return Verdict("This diagnosis has its numbers, but no finding.", split=split, advice=RUN_AGAIN)


def gain_text(remedy: Remedy) -> str:
    """Write a remedy's change in the error, such as "−42% ± 6"."""
    change = round(-100 * remedy.gain)
    signed = f"{change:+,}".replace("-", "−") if change else "0"
    return f"{signed}% ± {max(1, round(100 * remedy.gain_se)):,}"


def _split_text(diagnosis: Diagnosis) -> str:
    error = f"{_error_name(diagnosis.loss)} of {format_measurement(diagnosis.error)} ± {format_measurement(diagnosis.error_se)}"
    variance = f"{format_measurement(diagnosis.variance)} from changing with its training rows"
    if math.isnan(diagnosis.floor):
        parts = f"{variance}, and the rest from bias and noise"
    else:
        cause = "bias" if diagnosis.sets_own_floor else "missing what another model finds"
        parts = (
            f"{variance}, {format_measurement(diagnosis.excess_bias)} from {cause}, and a floor of "
            f"{format_measurement(diagnosis.floor)} (set by {diagnosis.floor_model}), which may be noise"
        )
    return (
        f"Trained on all {diagnosis.rows:,} rows, {diagnosis.model} has {error}{_other_measures(diagnosis)}: {parts}."
    )


def _error_name(loss: type[Loss]) -> str:
    return "an error rate" if loss.is_error_rate else f"{loss.article} {loss.title}"


def _other_measures(diagnosis: Diagnosis) -> str:
    """Write the typical miss; or the error rate and AUC, which are measured with rows held out and not extrapolated."""
    if math.isnan(diagnosis.error_rate):
        miss = diagnosis.loss.typical_miss(diagnosis.error)
        return "" if miss is None else f" (typically off by {format_measurement(miss)})"
    others = []
    if not diagnosis.loss.is_error_rate:
        others.append(f"{diagnosis.error_rate:.1%} misclassified")
    if not math.isnan(diagnosis.auc):
        others.append(f"AUC {diagnosis.auc:.2f}")
    trained = f"when trained on {diagnosis.comparison.all_data_size:,.0f} rows"
    return f" ({', '.join(others)}, {trained})" if others else ""


def _forecast_text(diagnosis: Diagnosis) -> str:
    error, low, high = diagnosis.forecast(2 * diagnosis.rows)
    removed = 1 - error / diagnosis.error if diagnosis.error else 0
    change = f"remove about {removed:.0%} of the error" if removed >= 0.01 else "remove under 1% of the error"
    interval = f"{format_measurement(low)} to {format_measurement(high)}"
    return f"Twice the rows should {change}, leaving {_error_name(diagnosis.loss)} of {format_measurement(error)} ({interval})."


def advice_text(trials: Trials) -> str:
    """Say which remedy to try, and which could not be tried."""
    if winner := trials.winner:
        gain = f"{winner.gain:.0%} ± {max(winner.gain_se, 0.01):.0%}"
        text = f"Try {winner.name}: it removed {gain} of the error, the most of the {len(trials.remedies)} tried."
    elif trials.remedies:
        text = "Nothing that was tried helps clearly."
    else:
        text = "No remedy was tried."
    if trials.out_of_time:
        text += f" Not tried, for want of time: {', '.join(trials.out_of_time)}."
    if trials.failed:
        text += f" Could not be fitted: {', '.join(trials.failed)}."
    return text
