"""What one piece of a round gives."""

import math
from dataclasses import dataclass

from bvdesk.results.notices import FitProblem
from bvdesk.samples import Array


@dataclass(frozen=True)
class RowScores:
    """One model's fits of one round, at each held-out row."""

    loss: Array  # (held,)
    variance: Array  # (held,)
    answers: Array  # (held, 1): the mean number; or (held, classes): each class's share of the decisions
    train_error: float
    optimisation_variance: float  # the part of the mean variance that comes from the seed
    spread_between_sets: float  # the variance, between the training sets, of the mean loss


@dataclass(frozen=True)
class SideScores:
    """Of one fit to all the rows that are not held out."""

    by_scorer: dict[str, float]
    error_rate: float = math.nan
    auc: float = math.nan


@dataclass(frozen=True)
class Judged:
    scores: RowScores | None  # None if a fit failed
    problems: list[FitProblem]
    beside: SideScores | None = None


@dataclass(frozen=True)
class Round:
    piece: int
    held: Array  # the rows that were held out
    size: float  # of the training sets, on average
    fits: int  # of each model
    judged: dict[int, Judged]  # by the model's place
