"""Why the model errs: the finding, and the variance, the bias and the floor behind it."""

import math

from bvdesk.core.formatting import format_readable, format_share
from bvdesk.diagnosis.finding import DOMINANT, Diagnosis, Doubt, Finding
from bvdesk.diagnosis.records import LAST_VALUE
from bvdesk.diagnosis.verdict.actions import name_model
from bvdesk.diagnosis.verdict.matches import last_value_words, score_shows_signal, signal_is_in_doubt
from bvdesk.diagnosis.verdict.yardsticks import changes_units, deciding_yardstick, loss_yardstick, plain_yardstick

LEAST_SHARE = 0.01  # of the error, for a part to be given a number
VISIBLE_LEAD = 0.9  # of the constant's error: a floor below this looks like a signal, whatever its standard error

_FINDINGS: dict[Finding | Doubt, str] = {
    Finding.NEAR_FLOOR: "Near the floor: no model was shown to have a much lower {loss}.",
    Finding.HIGH_BIAS: "High bias: the model misses a pattern that another model finds.",
    Finding.HIGH_VARIANCE: "High variance: the model depends too much on which rows it is trained on.",
    Finding.BOTH: "Both bias and variance add to the {loss}.",
    Finding.EXACT: "An exact fit: there is no error to explain.",
    Finding.NO_SIGNAL: "No signal found: no model tried has a clearly better {loss} than a constant guess.",
    Doubt.FITS_FAILED: "bvdesk cannot tell what limits the model: the models that it compares with could not be fitted.",
    Doubt.NOT_COMPARED: "",
    Doubt.NO_FLOOR: "bvdesk cannot tell bias from noise: its reference models cannot read these inputs.",
    Doubt.RARE_CLASSES: (
        "bvdesk cannot tell from the error rate what limits the model: nearly all rows are of one class, "
        "and no model is clearly wrong less often than always guessing it."
    ),
    Doubt.WEAK_SIGNAL: "bvdesk cannot tell what limits the model: any trained model's lead over a constant guess may be luck.",
    Doubt.UNSETTLED: "bvdesk cannot tell bias from variance: the error changes too sharply with the number of rows.",
    Doubt.TOO_CLOSE: "bvdesk cannot tell how much of the error is bias: its estimate of that part is too uncertain.",
}
_EVEN = "Both bias and variance add to the {loss}, about evenly."
_UNPROVEN_SIGNAL = "No signal found for certain: the best model's lead over a constant guess may be luck."
_SIGNAL_IN_SCORE = (
    "The {scorer} shows a signal, but the {loss} does not clearly, so bvdesk cannot tell what limits the model."
)
_OTHER_OBJECTIVE = "High bias: the model aims at the wrong thing, and may also miss a pattern."


def finding_text(diagnosis: Diagnosis) -> str:
    """Say in one sentence what limits the model, or why bvdesk cannot tell."""
    loss = plain_yardstick(diagnosis.loss).name
    scorer = deciding_yardstick(diagnosis).name
    text = _choose_finding(diagnosis).format(loss=loss, scorer=scorer)
    if not (diagnosis.score and diagnosis.splits_the_error) or signal_is_in_doubt(diagnosis):
        return text
    return f"The {scorer} cannot be split into causes, but the {loss} can. {text}".rstrip()


def _choose_finding(diagnosis: Diagnosis) -> str:
    if signal_is_in_doubt(diagnosis) and score_shows_signal(diagnosis):
        return _SIGNAL_IN_SCORE
    if diagnosis.finding is Finding.HIGH_BIAS and diagnosis.trained_for:
        return _OTHER_OBJECTIVE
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
    return " ".join(filter(None, [_parts_text(diagnosis), _floor_text(diagnosis)]))


def _parts_text(diagnosis: Diagnosis) -> str:
    plain = plain_yardstick(diagnosis.loss)
    se = format_share(diagnosis.error_se) if plain.is_percentage else format_readable(diagnosis.error_se, digits=2)
    error = f"{plain.format(diagnosis.error)} ± {se}"
    if diagnosis.doubt is Doubt.UNSETTLED:
        return f"The {plain.name} is {error}."
    meaning = "" if diagnosis.finding is Finding.HIGH_VARIANCE else " (the luck of the training rows)"
    text = f"Of the {plain.name} ({error}), {_share(diagnosis, diagnosis.variance)} is variance{meaning}"
    if math.isnan(diagnosis.floor):
        return f"{text}, and the rest is bias and noise."
    if diagnosis.doubt is None and diagnosis.excess_bias >= LEAST_SHARE * diagnosis.error:
        return f"{text} and {_share(diagnosis, diagnosis.excess_bias)} is avoidable bias."
    return f"{text}."


def _share(diagnosis: Diagnosis, part: float) -> str:
    share = part / diagnosis.error
    return f"under {LEAST_SHARE:.0%}" if share < LEAST_SHARE else f"{share:.0%}"


def _floor_text(diagnosis: Diagnosis) -> str:
    """Name the floor and its model. It is what was found, so it is never called a limit, nor noise."""
    if math.isnan(diagnosis.floor):
        return ""
    floor = plain_yardstick(diagnosis.loss).format(diagnosis.floor)
    if not diagnosis.comparison.floor_is_reached:
        return f"The floor is {floor}: the lowest bias and noise that was estimated, for {diagnosis.floor_model}."
    # A remedy that did not win clearly sets no floor, though its error may be lower.
    is_lowest = all(remedy.error >= diagnosis.floor for remedy in diagnosis.remedies)
    opening = f"The floor, the best {'found' if is_lowest else 'confirmed'} so far, is"
    if diagnosis.sets_own_floor:
        return f"{opening} this model's own."
    if changes_units(diagnosis.loss):
        reader = loss_yardstick(diagnosis.loss)
        floor += f" (a {reader.name} of {reader.format(diagnosis.floor)})"
    return f"{opening} {floor}, reached by {_floor_model_words(diagnosis)}."


def _floor_model_words(diagnosis: Diagnosis) -> str:
    name = diagnosis.floor_model
    if name == LAST_VALUE:
        return last_value_words(diagnosis)
    winner = diagnosis.winner
    return name if winner and winner.name == name else name_model(name)  # the advice has said whose it is
