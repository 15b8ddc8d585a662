"""One remedy, before it is tried."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.engine.losses.decompositions import Absolute, Quantile, SquaredLog
from bvdesk.engine.study.options import Options
from bvdesk.learners.base import Learner
from bvdesk.tables.frame import Frame

BAGGED_COPIES = 10
BAGGING = f"bagging {BAGGED_COPIES} copies"
FOREST = "a random forest"
LOG_TARGET = "fitting the logarithm of the target"
FEW_MEMBERS = 8  # of an ensemble: enough to foresee the error of any number
MIN_SKEWNESS = 0.5  # of a target whose logarithm may be easier to fit

Swept = Mapping[str, Sequence[float]]  # the values that a study has tried already, by setting


@dataclass(frozen=True)
class Proposal:
    """A changed model that may have a lower error."""

    name: str  # completes "Try ..."
    learner: Learner
    cost: int = 0  # the fits of the user's model that one fit of it makes; 0 for another family
    slowdown: float = 1  # how many times as long each of those fits takes, with more epochs, say
    overhead: float = 0  # the seconds that it takes beside those fits, roughly
    in_full: "Proposal | None" = None  # if this is a costly ensemble that was cut down to FEW_MEMBERS


def choose_log_shift(frame: Frame, options: Options) -> int | None:
    """Choose what to add to the target before taking its logarithm: 0 or 1. None if a logarithm is not worth a trial.

    It is worth one if the loss looks at logarithms, or if the target has a long upper tail and no negative values.
    """
    if frame.classes:
        return None
    if options.loss_class is SquaredLog:
        return 1
    targets = frame.targets(np.arange(len(frame)))
    spread = targets.std(axis=0)
    if targets.min() < 0 or not spread.all():
        return None
    skewness = (((targets - targets.mean(axis=0)) / spread) ** 3).mean(axis=0)
    return int(targets.min() == 0) if skewness.min() > MIN_SKEWNESS else None


def aims_at_mean(options: Options) -> bool:
    """Tell whether the best prediction under the study's loss is the mean of the target."""
    return options.loss_class not in (Absolute, Quantile, SquaredLog)
