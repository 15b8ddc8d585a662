"""Why the model errs: the finding, and the variance, the bias and the floor behind it."""

import math

from bvdesk.core.formatting import format_readable, format_share
from bvdesk.diagnosis.finding import DOMINANT, Diagnosis, Doubt, Finding
from bvdesk.diagnosis.verdict.yardsticks import changes_units, deciding_yardstick, loss_yardstick, plain_yardstick
from bvdesk.engine.losses.decompositions import Absolute, Brier, Squared, SquaredLog

VISIBLE_LEAD = 0.9  # of the constant's error: a floor below this looks like a signal, whatever its standard error

_FINDINGS: dict[Finding | Doubt, str] = {
    Finding.NEAR_FLOOR: "Near the floor: no model was shown to have a much lower {loss}.",
    Finding.HIGH_BIAS: "High bias: the model misses a pattern that another model finds.",
    Finding.HIGH_VARIANCE: "High variance: the model depends too much on which rows it is trained on.",
    Finding.BOTH: "Both bias and variance add to the {loss}.",
    Finding.EXACT: "An exact fit: there is no error to explain.",
    Finding.NO_SIGNAL: "No signal found: no model that was tried has a clearly better {loss} than a constant guess.",
    Doubt.FITS_FAILED: "bvdesk cannot tell what limits the model: the models that it compares with could not be fitted.",
    Doubt.NOT_COMPARED: "",
    Doubt.NO_FLOOR: "bvdesk cannot tell bias from noise: its reference models cannot read these inputs.",
    Doubt.RARE_CLASSES: (
        "bvdesk cannot tell from the error rate what limits the model: nearly all rows are of one class, "
        "and no model is clearly wrong less often than always guessing it."
    ),
    Doubt.WEAK_SIGNAL: "bvdesk cannot tell what limits the model: on these rows, any lead over a constant guess may be luck.",
    Doubt.UNSETTLED: "bvdesk cannot tell bias from variance: the error changes too sharply with the number of rows.",
    Doubt.TOO_CLOSE: "bvdesk cannot tell how much of the error is bias: its estimate of that part is too uncertain.",
}
_EVEN = "Both bias and variance add to the {loss}, about evenly."
_UNPROVEN_SIGNAL = "No signal found for certain: the best model's lead over a constant guess may be luck."
_LOSS_MEANINGS = {
    Squared: "the square of the typical miss",
    Absolute: "the average miss",
    SquaredLog: "of 1 + the target",
    Brier: "the squared miss of the probabilities",
}


def finding_text(diagnosis: Diagnosis) -> str:
    """Say in one sentence what limits the model, or why bvdesk cannot tell."""
    loss = plain_yardstick(diagnosis.loss).name
    text = _choose_finding(diagnosis).format(loss=loss)
    if not (diagnosis.score and diagnosis.splits_the_error):
        return text
    scorer = deciding_yardstick(diagnosis).name
    return f"The {scorer} cannot be split into causes, so the rest is about the {loss}. {text}".rstrip()


def _choose_finding(diagnosis: Diagnosis) -> str:
    smaller, larger = sorted([diagnosis.variance, diagnosis.excess_bias])
    if diagnosis.finding is Finding.BOTH and larger <= DOMINANT * smaller:
        return _EVEN
    if diagnosis.finding is Finding.NO_SIGNAL and diagnosis.floor < VISIBLE_LEAD * diagnosis.comparison.constant_error:
        return _UNPROVEN_SIGNAL
    return _FINDINGS[diagnosis.doubt or diagnosis.finding]


def split_text(diagnosis: Diagnosis) -> str:
    """Give the error and those of its parts that are not in doubt, in the loss's own units."""
    if not (diagnosis.splits_the_error and diagnosis.error > 0):
        return ""
    sentences = [_error_text(diagnosis)]
    if diagnosis.doubt is not Doubt.UNSETTLED:
        sentences.append(f"Variance, from the luck of the training rows, is {_part(diagnosis, diagnosis.variance)}.")
    if math.isnan(diagnosis.floor):
        return " ".join([*sentences, "The rest is bias and noise."])
    if diagnosis.doubt is None:
        sentences.append(_bias_text(diagnosis))
    return " ".join(filter(None, [*sentences, _floor_text(diagnosis)]))


def _error_text(diagnosis: Diagnosis) -> str:
    plain = plain_yardstick(diagnosis.loss)
    meaning = f" ({_LOSS_MEANINGS[diagnosis.loss]})" if diagnosis.loss in _LOSS_MEANINGS else ""
    se = format_share(diagnosis.error_se) if plain.is_percentage else format_readable(diagnosis.error_se, digits=2)
    return f"The {plain.name}{meaning} is {plain.format(diagnosis.error)} ± {se}."


def _part(diagnosis: Diagnosis, part: float) -> str:
    share = part / diagnosis.error
    if share < 0.01:
        return "under 1% of it"
    return f"about {share:.0%} of it ({plain_yardstick(diagnosis.loss).format(part)})"


def _bias_text(diagnosis: Diagnosis) -> str:
    if diagnosis.sets_own_floor:
        return ""
    if not diagnosis.excess_bias:
        return "That alone explains its distance from the best model."
    return f"Bias that another model avoids is {_part(diagnosis, diagnosis.excess_bias)}."


def _floor_text(diagnosis: Diagnosis) -> str:
    """Name the floor and its model. It is what was found, so it is never called a limit, nor noise."""
    plain = plain_yardstick(diagnosis.loss)
    floor = plain.format(diagnosis.floor)
    if not diagnosis.comparison.floor_is_reached:
        return f"The floor is {floor}: the lowest bias and noise that was estimated, for {diagnosis.floor_model}."
    # A remedy that did not win clearly sets no floor, though its error may be lower.
    is_lowest = all(remedy.error >= diagnosis.floor for remedy in diagnosis.remedies)
    best = "the best that was found" if is_lowest else "the best that could be confirmed"
    if diagnosis.sets_own_floor:
        return f"No model had a clearly lower {plain.name}, so this one sets the floor: {best}, not a limit."
    if changes_units(diagnosis.loss):
        reader = loss_yardstick(diagnosis.loss)
        floor += f" (a {reader.name} of {reader.format(diagnosis.floor)})"
    return f"The floor is {floor}, reached by {diagnosis.floor_model}. That is {best}, not a limit."
