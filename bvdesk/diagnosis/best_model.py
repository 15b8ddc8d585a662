"""The remedy for every model of a study but the best: to take the best one. It needs no further fit."""

import math

from bvdesk.diagnosis.pairing import is_clear_gain, share_removed
from bvdesk.diagnosis.records import Performance, Remedy, held_out_detail
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.step import Step
from bvdesk.tables.frame import Frame


def best_model_as_remedy(result: Result, step: Step, frame: Frame, in_words: bool) -> Remedy | None:
    """Compare the study's best model with that of another step on the same table. None if either one's fits failed."""
    series, index = result.best_step
    best = held_out_detail(result.steps[series][index])
    own = held_out_detail(step)
    if not (best.all_rows and own.all_rows and own.all_rows.error.value > 0):
        return None
    if best.score and own.score:
        way_to_go = own.score.way_to_go
        rise = best.score.value - own.score.value
        gain = Estimate(rise / way_to_go, math.hypot(best.score.se, own.score.se) / way_to_go)
    else:
        error = own.all_rows.error
        original = Performance(own.all_rows.loss_by_row, {})
        gain_se = share_removed(original, Performance(best.all_rows.loss_by_row, {}), frame).se or 0
        if math.isnan(gain_se):  # saved without its rows
            gain_se = math.hypot(error.se or 0, best.all_rows.error.se or 0) / error.value
        gain = Estimate(1 - best.all_rows.error.value / error.value, gain_se)
    if gain.se is None or not math.isfinite(gain.value + gain.se):
        return None
    n_compared = sum(map(len, result.steps))
    return Remedy(
        name=result.model_name(series, index, in_words),
        error=best.all_rows.error.value,
        gain=gain.value,
        gain_se=gain.se,
        advised=is_clear_gain(gain, n_compared),
        learner=result.learner_at(series, index),
        score=best.score.value if best.score else math.nan,
    )
