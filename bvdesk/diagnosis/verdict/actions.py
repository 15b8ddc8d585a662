"""What to do: which remedy to try, and what more rows would buy."""

import math

from bvdesk.core.formatting import format_readable
from bvdesk.diagnosis.checks import CheckCode
from bvdesk.diagnosis.finding import Diagnosis, Doubt, Finding
from bvdesk.diagnosis.forecast import MAX_GROWTH, ForecastLimit
from bvdesk.diagnosis.records import Remedy, Trials
from bvdesk.diagnosis.verdict.matches import (
    constant_match,
    last_value_words,
    leading_match,
    loss_match,
    score_match,
    score_shows_signal,
    signal_is_in_doubt,
)
from bvdesk.diagnosis.verdict.yardsticks import (
    changes_units,
    deciding_value,
    deciding_yardstick,
    loss_yardstick,
    plain_yardstick,
)
from bvdesk.learners.builtin.reference.recipes import MODEL_NAMES

NOTICEABLE = 0.02  # the least change, in the reader's units, that is called one: a share of the way to perfect
ABOUT_EQUAL = 0.05  # the same share, within which a remedy is level with a baseline that it does not clearly beat
PROMISING = 0.05  # the gain from which a remedy is named, though it did not win clearly
GOAL = 0.8  # of the error: what rows are counted for, where no remedy sets a goal
MAX_HARM = 10  # times the error: greater harm is not spelled out

_NO_FORECAST = {
    ForecastLimit.TIME: "older rows may not resemble later ones",
    ForecastLimit.IRREGULAR_CURVE: "the error does not fall steadily with them, and may rise",
    ForecastLimit.BOOTSTRAP: "bootstrap samples repeat rows, so they do not show what new rows add",
    ForecastLimit.HEAVY_TAILS: "a few rows hold too much of the error",
}


# Remedies


def advice_text(diagnosis: Diagnosis) -> str:
    """Say what to try, and which remedies could not be tried. Empty for a model on which none were to be tried."""
    sentences = []
    if any(check.code is CheckCode.LEAK for check in diagnosis.checks):
        sentences.append("First check for that leak, since every figure here depends on it.")
    if _last_value_beats_all(diagnosis):
        sentences.append(
            f"No model beat {last_value_words(diagnosis)}. Use that or, if the model lacks it, add it as an input."
        )
    trials = diagnosis.trials
    if trials:
        sentences += [_remedy_text(diagnosis, trials), *_untried_texts(diagnosis, trials)]
    return " ".join(filter(None, [*sentences, _general_advice(diagnosis)]))


def _last_value_beats_all(diagnosis: Diagnosis) -> bool:
    errors = [diagnosis.floor, *(remedy.error for remedy in diagnosis.remedies)]
    is_matched = diagnosis.baseline_is_last_value and diagnosis.baseline < diagnosis.error and not diagnosis.score
    is_matched = is_matched and not leading_match(diagnosis).standing.is_better
    return is_matched and all(diagnosis.baseline <= error for error in errors)


def _general_advice(diagnosis: Diagnosis) -> str:
    """Say what to do where no change of the model is enough, or none was tried."""
    if not diagnosis.has_advice:
        return "No advice was asked for, so there are no remedies and no forecast."
    if diagnosis.finding is Finding.EXACT:
        return "If that is a surprise, look for an input that gives the target away."
    if diagnosis.finding is Finding.NO_SIGNAL and not (diagnosis.trained_for or score_shows_signal(diagnosis)):
        opening = "Above all, look" if diagnosis.remedies else "Look"
        return (
            f"{opening} for inputs that say more about the target, or for far more rows than these {diagnosis.rows:,}."
        )
    if diagnosis.doubt is Doubt.RARE_CLASSES and not diagnosis.score:
        return 'To see how the model does on rare classes, judge it by the scorer "roc_auc", or by Brier loss on probabilities.'
    return ""


def _remedy_text(diagnosis: Diagnosis, trials: Trials) -> str:
    yardstick = deciding_yardstick(diagnosis)
    if winner := trials.winner:
        before, after = yardstick.format_apart(deciding_value(diagnosis), _value_of(winner, diagnosis))
        verb = "raised" if yardstick.higher_is_better else "lowered"
        gain = _gain_clause(diagnosis, winner)
        text = f"Try {name_model(winner.name)}. It {verb} the {yardstick.name} from {before} to {after}{gain}."
        return f"{text} {_short_of_baseline_text(diagnosis, winner)}".rstrip()
    if not trials.remedies:
        return "No remedy was tried."
    if len(trials.remedies) == 1:
        text = f"The one remedy tried did not clearly improve the {yardstick.name}."
    else:
        text = f"None of the {len(trials.remedies)} remedies tried clearly improved the {yardstick.name}."
    closest = max(trials.remedies, key=lambda remedy: remedy.gain)
    if closest.gain >= PROMISING:
        reached = yardstick.format(_value_of(closest, diagnosis))
        text += f" With {name_model(closest.name)} it was {reached}, but that may be luck."
    return text


def name_model(name: str) -> str:
    """Name a remedy or the floor's model. A reference is marked, since the user's model may be of the same kind."""
    return f"{name} (bvdesk's self-tuned version)" if name in MODEL_NAMES.values() else name


def _short_of_baseline_text(diagnosis: Diagnosis, remedy: Remedy) -> str:
    """Say what a remedy's gain is worth, unless it clearly beats the baseline. A bad model is easy to improve on."""
    if diagnosis.score:
        match = score_match(diagnosis)
    else:
        match = min(constant_match(diagnosis), loss_match(diagnosis), key=lambda match: match.baseline)
    yardstick = match.yardstick
    value = _value_of(remedy, diagnosis)
    lead = (yardstick.reading(value) - yardstick.reading(match.baseline)) * (1 if yardstick.higher_is_better else -1)
    scale = yardstick.shortfall(match.baseline) if math.isfinite(yardstick.perfect) else abs(match.baseline)
    is_in_doubt = signal_is_in_doubt(diagnosis) and not score_shows_signal(diagnosis)
    if math.isnan(lead) or (lead > NOTICEABLE * scale and not is_in_doubt):
        return ""
    baseline = f"{match.opponent} ({yardstick.format(match.baseline)})"
    if lead > ABOUT_EQUAL * scale:
        text = f"But that is not clearly better than {baseline}"
    elif lead < -ABOUT_EQUAL * scale:
        text = f"But that is still worse than {baseline}"
    else:
        text = f"But that is only about as good as {baseline}"
    return f"{text}, so the gain is no sign of a signal." if is_in_doubt else f"{text}."


def _value_of(remedy: Remedy, diagnosis: Diagnosis) -> float:
    return remedy.score if diagnosis.score else remedy.error


def _gain_clause(diagnosis: Diagnosis, remedy: Remedy) -> str:
    """Give a remedy's gain, and say what it is a share of, unless that is the measure which was just named."""
    gain = f"{remedy.gain:.0%} ± {max(remedy.gain_se, 0.01):.0%}"
    yardstick = deciding_yardstick(diagnosis)
    if yardstick.higher_is_better:
        return f", which is {gain} of the way to perfect" if math.isfinite(yardstick.perfect) else ""
    if diagnosis.score or not changes_units(diagnosis.loss):
        return f", or by {gain}"
    return f", which removes {gain} of the {diagnosis.loss.title}"


def _untried_texts(diagnosis: Diagnosis, trials: Trials) -> list[str]:
    reasons = {
        "Not tried, for want of time": trials.out_of_time,
        f"Not tried, to stay within {diagnosis.table.max_fits:,} fits": trials.out_of_fits,
        "Could not be fitted": trials.failed,
    }
    return [f"{reason}: {_one_or_count(names)}." for reason, names in reasons.items() if names]


def _one_or_count(names: tuple[str, ...]) -> str:
    return names[0] if len(names) == 1 else f"{len(names)} remedies"


def gain_text(remedy: Remedy) -> str:
    """Write a remedy's change in the error, or in the distance from a perfect score, such as "−42% ± 6"."""
    if remedy.gain < -MAX_HARM:
        return f"over +{MAX_HARM:,.0%}"
    change = round(-100 * remedy.gain)
    signed = f"{change:+,}".replace("-", "−") if change else "0"
    return f"{signed}% ± {max(1, round(100 * remedy.gain_se)):,}"


def gain_title(diagnosis: Diagnosis) -> str:
    """Say what a remedy's `gain` is a share of."""
    if not diagnosis.score:
        return f"share of the {plain_yardstick(diagnosis.loss).name} removed"
    name = deciding_yardstick(diagnosis).name
    return (
        f"share of the way to a perfect {name}"
        if math.isfinite(diagnosis.score.perfect)
        else f"relative gain in {name}"
    )


# More rows


def forecast_text(diagnosis: Diagnosis) -> str:
    """Say what twice the rows would do, or why bvdesk cannot tell. Empty where there is no error worth mending."""
    if not (diagnosis.has_advice and diagnosis.splits_the_error):
        return ""
    yardstick = deciding_yardstick(diagnosis)
    forecast = (diagnosis.score or diagnosis).forecast(2 * diagnosis.rows)
    if not all(map(math.isfinite, forecast)):
        reason = _why_no_forecast(diagnosis) or f"it has no reliable forecast of the {yardstick.name}"
        return f"bvdesk cannot tell what more rows would do: {reason}."

    now = deciding_value(diagnosis)
    before, after = yardstick.format(now), yardstick.format(forecast[0])
    low, high = map(yardstick.format, sorted(forecast[1:], key=yardstick.reading))
    interval = f" (probably {low} to {high})" if low != high else ""
    rise = yardstick.reading(forecast[0]) - yardstick.reading(now)
    if before == after or abs(rise) < NOTICEABLE * yardstick.shortfall(now):
        return f"Twice the rows should hardly change the {yardstick.name}: about {after}{interval}."
    verb = "raise" if rise > 0 else "lower"
    text = f"Twice the rows should {verb} the {yardstick.name} from {before} to about {after}{interval}."
    return f"{text} {_goal_text(diagnosis)}".rstrip()


def _why_no_forecast(diagnosis: Diagnosis) -> str:
    limit = diagnosis.all_rows.limit
    return _NO_FORECAST[limit] if limit else ""


def _goal_text(diagnosis: Diagnosis) -> str:
    """Count the rows that would do as well as the advised remedy, or else make a marked difference, if they are in reach."""
    if diagnosis.score:
        return ""
    winner = diagnosis.winner
    goal = winner.error if winner else GOAL * diagnosis.error
    rows = diagnosis.rows_for(goal)
    if rows is None or _round_rows(rows) == _round_rows(diagnosis.rows):
        return ""
    if winner:
        return f"About {_round_rows(rows)} rows would match that remedy."
    return rows_needed_text(diagnosis, goal) if rows > 2 * diagnosis.rows else ""


def rows_needed_text(diagnosis: Diagnosis, error: float) -> str:
    """Say how many rows would bring the model's error, in the loss's units, down to this one."""
    yardstick = loss_yardstick(diagnosis.loss)
    goal = f"{yardstick.name} to {yardstick.format(error)}"
    if error >= diagnosis.error:
        return (
            f"The {yardstick.name} is already {yardstick.format(diagnosis.error)}, with these {diagnosis.rows:,} rows."
        )
    if not diagnosis.has_advice:
        return "No advice was asked for, so there is no forecast."
    if reason := _why_no_forecast(diagnosis):
        return f"bvdesk cannot tell how many rows would bring the {goal}: {reason}."
    rows = diagnosis.rows_for(error)
    if rows is None:
        return f"Even {MAX_GROWTH} times the rows are not expected to bring the {goal}."
    return f"About {_round_rows(rows)} rows should bring the {goal}."


def _round_rows(rows: int) -> str:
    return format_readable(rows, digits=2) if rows >= 10 else str(rows)
