"""The reference that any signal must beat."""

from typing import ClassVar, Literal

import numpy as np

from bvdesk.core.samples import Points, Sample
from bvdesk.learners.base import Fit, Learner


class Constant(Learner):
    """Predicts the mean target everywhere."""

    title: ClassVar[str] = "the constant predictor"
    offered_to_users: ClassVar[bool] = False

    kind: Literal["constant"] = "constant"

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        weights = sample.weights if sample.weights is not None and sample.weights.any() else None
        return Fit(np.tile(np.average(sample.targets, axis=0, weights=weights), (len(queries), 1)))
