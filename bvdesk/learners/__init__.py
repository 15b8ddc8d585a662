"""The learners. A new one is a module and a line in `LEARNERS`."""

from bvdesk.learners import knn, network, parzen
from bvdesk.learners.base import LEARNERS, Fit, Learner, build_learner
from bvdesk.settings import registry

__all__ = ["LEARNERS", "Fit", "Learner", "build_learner"]

LEARNERS.update(
    registry(
        knn.NearestNeighbours,
        parzen.Parzen,
        network.Network,
    )
)
