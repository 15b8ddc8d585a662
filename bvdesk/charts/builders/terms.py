"""The terms of the error as charts and captions show them.

An unbiased estimate of a square can fall below zero by chance. Tables keep that estimate; here it never reads as negative.
"""

import numpy as np

from bvdesk.core.settings import figure_text
from bvdesk.decomposition.losses import LOSSES
from bvdesk.results.result import Result, Step
from bvdesk.samples import Array

NEAR_ZERO, NOT_SETTLED = "≈ 0", "not settled"
SLIGHT = 0.05  # of the total: an estimate further below zero than this says nothing about the term
_VARIANCES = ("variance", "sampling_variance", "optimisation_variance")


def is_square(result: Result, term: str) -> bool:
    """Whether the term's true value is never negative, unlike a net variance or a density's log loss."""
    if term in _VARIANCES:
        return LOSSES[result.study.options.loss].names[1] != "net variance"
    return term in ("bias2", "total")


def drawn(result: Result, term: str, values: Array) -> Array:
    return np.maximum(values, 0) if is_square(result, term) else values


def term_text(result: Result, step: Step, term: str, point: int | None = None) -> str:
    """The term's value over all points, or at one."""
    if point is None:
        value, total = step.numbers[term], step.numbers["total"]
    else:
        total = step.arrays["bias2"][point] + step.arrays["variance"][point]
        value = total if term == "total" else step.arrays[term][point]
    if not (value < 0 and is_square(result, term)):
        return figure_text(value + 0)  # adding 0 takes the sign off −0.0
    far_below = term != "total" and -value > SLIGHT * total > 0
    return NOT_SETTLED if far_below or "unsettled" in step.numbers else NEAR_ZERO
