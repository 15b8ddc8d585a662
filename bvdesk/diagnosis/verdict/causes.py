"""Why the model errs: the finding, and the variance, the bias and the floor behind it."""

import math

from bvdesk.core.formatting import format_readable, format_share
from bvdesk.diagnosis.finding import DOMINANT, Diagnosis, Doubt, Finding
from bvdesk.diagnosis.verdict.yardsticks import loss_yardstick, plain_yardstick
from bvdesk.engine.losses.decompositions import Brier, Squared, SquaredLog

_FINDINGS: dict[Finding | Doubt, str] = {
    Finding.NEAR_FLOOR: "Near the floor: little of the error is variance, or bias that another model avoids.",
    Finding.HIGH_BIAS: "High bias: the model misses a pattern that another model finds.",
    Finding.HIGH_VARIANCE: "High variance: the model depends too much on which rows it is trained on.",
    Finding.BOTH: "Both bias and variance add to the error.",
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
    Doubt.TOO_CLOSE: "bvdesk cannot tell how much of the error is bias: these rows do not tell the models apart well enough.",
}
_EVEN = "Both bias and variance add to the error, about evenly."
_LOSS_MEANINGS = {
    Squared: "the square of the typical miss",
    SquaredLog: "of 1 + the target",
    Brier: "the squared miss of the probabilities",
}


def finding_text(diagnosis: Diagnosis) -> str:
    """Say in one sentence what limits the model, or why bvdesk cannot tell."""
    smaller, larger = sorted([diagnosis.variance, diagnosis.excess_bias])
    if diagnosis.finding is Finding.BOTH and larger <= DOMINANT * smaller:
        return _EVEN
    return _FINDINGS[diagnosis.doubt or diagnosis.finding].format(loss=plain_yardstick(diagnosis.loss).name)


def split_text(diagnosis: Diagnosis) -> str:
    """Give the error and those of its parts that are not in doubt, in the loss's own units."""
    if not (diagnosis.splits_the_error and diagnosis.error > 0):
        return ""
    sentences = [_error_text(diagnosis)]
    if diagnosis.doubt is not Doubt.UNSETTLED:
        sentences.append(
            f"Variance, which comes from the luck of the training rows, is {_part(diagnosis, diagnosis.variance)}."
        )
    if math.isnan(diagnosis.floor):
        return " ".join([*sentences, "The rest is bias and noise."])
    if diagnosis.doubt is None:
        sentences.append(_bias_text(diagnosis))
    return " ".join([*sentences, _floor_text(diagnosis)])


def _error_text(diagnosis: Diagnosis) -> str:
    plain = plain_yardstick(diagnosis.loss)
    meaning = f" ({_LOSS_MEANINGS[diagnosis.loss]})" if diagnosis.loss in _LOSS_MEANINGS else ""
    se = format_share(diagnosis.error_se) if plain.is_percentage else format_readable(diagnosis.error_se, digits=2)
    return f"The {plain.name}{meaning} is {plain.format(diagnosis.error)} ± {se}."


def _part(diagnosis: Diagnosis, part: float) -> str:
    share = part / diagnosis.error
    if share < 0.01:
        return "under 1% of that"
    return f"about {share:.0%} of that ({plain_yardstick(diagnosis.loss).format(part)})"


def _bias_text(diagnosis: Diagnosis) -> str:
    if diagnosis.sets_own_floor or not diagnosis.excess_bias:
        return "No other model showed it to have bias."
    return f"Bias, which is what another model finds and this one misses, is {_part(diagnosis, diagnosis.excess_bias)}."


def _floor_text(diagnosis: Diagnosis) -> str:
    """Name the floor and its model. It is what was found, so it is never called a limit, nor noise."""
    plain = plain_yardstick(diagnosis.loss)
    floor = plain.format(diagnosis.floor)
    if not diagnosis.comparison.floor_is_reached:
        return f"The floor is {floor}: the lowest bias and noise that was estimated, for {diagnosis.floor_model}."
    if diagnosis.sets_own_floor:
        return f"No model had a clearly lower {plain.name}, so this one sets the floor: the best that was found, not a limit."
    reader = loss_yardstick(diagnosis.loss)
    in_target_units = reader.format(diagnosis.floor)
    if in_target_units != floor:
        floor += f" (a {reader.name} of {in_target_units})"
    # A remedy that did not win clearly sets no floor, though its error may be lower.
    is_lowest = all(remedy.error >= diagnosis.floor for remedy in diagnosis.remedies)
    best = "the best that was found" if is_lowest else "the best that could be confirmed"
    return f"The floor is {floor}, reached by {diagnosis.floor_model}. That is {best}, not a limit."
