"""What one piece of a round gives."""

import math
from dataclasses import dataclass

from bvdesk.core.samples import Array
from bvdesk.diagnosis.records import Coefficients
from bvdesk.diagnosis.rounds.scoring import RoundScores
from bvdesk.engine.results.notices import FitProblem


@dataclass(frozen=True)
class SideScores:
    """Of one fit to all the rows that are not held out."""

    by_scorer: dict[str, float]
    error_rate: float = math.nan
    auc: float = math.nan


@dataclass(frozen=True)
class DrawnFit:
    values: Array  # (grid points,), as in DrawnFits
    trained_on: Array  # rows, of which a large set gives a part


@dataclass(frozen=True)
class Judged:
    scores: RoundScores | None  # None if a fit failed
    problems: list[FitProblem]
    beside: SideScores | None = None
    drawn: tuple[DrawnFit, ...] = ()  # one for each training set, in the first rounds
    coefficients: Coefficients | None = None


@dataclass(frozen=True)
class Round:
    number: int
    piece: int
    held: Array  # the rows that were held out
    size: float  # of the training sets, on average
    fits: int  # of each model, without those that it shares with an earlier round
    judged: dict[int, Judged]  # by the model's place
    shares_fits: bool  # with other rounds
