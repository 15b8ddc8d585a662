"""One remedy, before it is tried."""

from dataclasses import dataclass

from bvdesk.learners.base import Learner

BAGGED = 10  # members
BAGGING = f"bagging {BAGGED} copies"
BOOSTING, FOREST, LINEAR = "gradient boosting", "a random forest", "a linear model"


@dataclass(frozen=True)
class Proposal:
    name: str  # completes "Try ..."
    learner: Learner
    cost: float = 0  # of a fit, in fits of the model that it changes; 0 for another family, whose cost is its own
