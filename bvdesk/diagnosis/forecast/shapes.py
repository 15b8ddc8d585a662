"""The shapes of learning curves.

Most fall steadily. But least squares, and any model that is like it, has a peak where the rows are as many as its
parameters. Before the peak it fits its training rows exactly, and more rows make it worse.
"""

import math
from enum import Enum, auto
from itertools import combinations

from bvdesk.diagnosis.forecast.evidence import Evidence, LearningPoint

CLEAR_RISE = 0.2  # of the total at a smaller size, if that is more than its standard error
HUMP = 1.5  # times the variance, or the total, at a smaller size
MOSTLY_VARIANCE = 0.5  # of the total
EXACT_FIT = 0.9  # parameters for each training row, from which a model as good as interpolates
PARAMETER_TOLERANCE = 1.5  # times the root of the inputs: how far a linear model's counted parameters may be from those
MIN_LINEAR_SHARE = 0.3  # of the total, that the variance of least squares has anywhere near its peak
FEW_PARAMETERS = 0.15  # for each row; their peak comes so early that power laws serve
SHARE_RISE = 1.3  # times the variance's share of the total at the size before
MIN_TREE_SHARE = 0.4  # a tree also interpolates, but its variance is at least this share of the total from the start


class Shape(Enum):
    """What a learning curve does near all the rows."""

    STEADY = auto()  # it falls, or is level
    PAST_PEAK = auto()
    BEFORE_PEAK = auto()  # or on it
    RISING = auto()  # for no known reason


def find_shape(evidence: Evidence) -> Shape:
    if evidence.is_exact:
        return Shape.STEADY
    parameters = count_parameters(evidence)
    if parameters >= EXACT_FIT * evidence.nearest.size:
        if _nears_a_peak(evidence):
            return Shape.BEFORE_PEAK
    elif parameters > FEW_PARAMETERS * evidence.rows and (_is_linear(evidence, parameters) or _has_hump(evidence)):
        return Shape.PAST_PEAK
    return Shape.RISING if _rises(evidence) else Shape.STEADY


def count_parameters(evidence: Evidence) -> float:
    """Count the parameters with which least squares would have this training error and this test error. It may be NaN.

    With p parameters and n rows, the first is 1 − p/n times the bias² + noise, and the second 1/(1 − p/n) times it.
    """
    nearest = evidence.nearest
    if not (nearest.total.value > 0 and evidence.train_error >= 0):
        return math.nan
    return nearest.size * (1 - math.sqrt(evidence.train_error / nearest.total.value))


def variance_share(point: LearningPoint) -> float:
    return point.variance.value / point.total.value if point.total.value > 0 else 0


def _rises(evidence: Evidence) -> bool:
    before = evidence.split_points[-1].total
    rise = evidence.nearest.total.value - before.value
    return rise > CLEAR_RISE * before.value and not rise <= (before.se or 0)


def _is_linear(evidence: Evidence, parameters: float) -> bool:
    """Tell whether the model behaves as least squares on the table's inputs does."""
    counts_agree = abs(parameters - evidence.n_inputs) <= PARAMETER_TOLERANCE * math.sqrt(evidence.n_inputs)
    return counts_agree and variance_share(evidence.split_points[-1]) > MIN_LINEAR_SHARE


def _has_hump(evidence: Evidence) -> bool:
    """Tell whether the variance grew until it was most of the error, or the error grew much, and that rise is over."""
    in_variance = any(
        after.variance.value > HUMP * before.variance.value and variance_share(after) > MOSTLY_VARIANCE
        for before, after in combinations(evidence.split_points, 2)
    )
    in_total = any(after.total.value > HUMP * before.total.value for before, after in combinations(evidence.points, 2))
    return (in_variance or in_total) and not _rises(evidence)


def _nears_a_peak(evidence: Evidence) -> bool:
    """Tell whether a model that interpolates does so as least squares does, and not as a tree does."""
    shares = [variance_share(point) for point in evidence.split_points]
    share_rises = len(shares) > 1 and shares[-1] > SHARE_RISE * shares[-2]
    is_wide = evidence.n_inputs >= EXACT_FIT * evidence.nearest.size
    return share_rises or _rises(evidence) or (is_wide and shares[-1] < MIN_TREE_SHARE)
