"""One remedy, before it is tried."""

from dataclasses import dataclass
from enum import StrEnum

from bvdesk.learners.base import Learner

BAGGED_COPIES = 10
BAGGING = f"bagging {BAGGED_COPIES} copies"
FEW_MEMBERS = 8  # of an ensemble: enough to foresee the error of any number


class ModelFamily(StrEnum):
    """The other kinds of model that are offered as remedies."""

    BOOSTING = "gradient boosting"
    FOREST = "a random forest"
    LINEAR = "a linear model"


@dataclass(frozen=True)
class Proposal:
    """A changed model that may have a lower error."""

    name: str  # completes "Try ..."
    learner: Learner
    cost: float = 0  # of a fit, in fits of the model that it changes; 0 for another family, whose cost is its own
    in_full: "Proposal | None" = None  # if this is a costly ensemble that was cut down to FEW_MEMBERS
