"""One remedy, before it is tried."""

from dataclasses import dataclass

from bvdesk.learners.base import Learner

BAGGED = 10  # members
FEW_MEMBERS = 8  # enough to foresee the error of any number
BAGGING = f"bagging {BAGGED} copies"
BOOSTING, FOREST, LINEAR = "gradient boosting", "a random forest", "a linear model"


@dataclass(frozen=True)
class Proposal:
    name: str  # completes "Try ..."
    learner: Learner
    cost: float = 0  # of a fit, in fits of the model that it changes; 0 for another family, whose cost is its own
    in_full: "Proposal | None" = None  # if this is a dear ensemble cut down to FEW_MEMBERS
