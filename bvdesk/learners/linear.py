"""The part shared by learners that do least squares on fixed features."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.learners.base import Fit, Learner
from bvdesk.samples import Array, Domain, Points, Sample

Features = Callable[[Array], Array]
BLOCK = 2_000_000  # feature values at a time, when predicting


class LinearLearner(Learner):
    """With more features than points, it takes the solution of least norm."""

    @abstractmethod
    def basis(self, sample: Sample, random: np.random.Generator) -> Features:
        """A map from inputs (n, dimensions) to features (n, P)."""

    @abstractmethod
    def width(self, domain: Domain) -> int:
        """P, the number of features."""

    def scratch_bytes(self, domain: Domain) -> float:
        width = self.width(domain)
        return 8 * (5 * domain.size * width + 4 * min(domain.size, width) ** 2 + width * domain.dimensions + 4 * BLOCK)

    @property
    def penalty(self) -> float:
        return 0.0

    def finished(self, values: Array, sample: Sample) -> Array:
        return values

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        features = self.basis(sample, random)
        left, singular_values, right = _factors(features(sample.inputs.values))
        weights = right.T @ (
            (singular_values / (singular_values**2 + self.penalty))[:, None] * (left.T @ sample.targets)
        )
        return Fit(self.finished(self.answers(features, weights, queries), sample))

    def answers(self, features: Features, weights: Array, queries: Points) -> Array:
        answers = []
        for start in range(0, len(queries), step := max(1, BLOCK // len(weights))):
            checkpoint()
            answers.append(features(queries.values[start : start + step]) @ weights)
        return np.vstack(answers)

    def left_out(self, sample: Sample, random: np.random.Generator) -> Array:
        left, singular_values, _ = _factors(self.basis(sample, random)(sample.inputs.values))
        if len(singular_values) == len(sample):  # the inverse Gram matrix serves even where the fit interpolates
            shrunk = left / (singular_values**2 + self.penalty)
            residuals, spare = shrunk @ (left.T @ sample.targets), (shrunk * left).sum(axis=1)
        else:
            shrunk = left * (singular_values**2 / (singular_values**2 + self.penalty))
            residuals, spare = sample.targets - shrunk @ (left.T @ sample.targets), 1 - (shrunk * left).sum(axis=1)
        return self.finished(sample.targets - residuals / spare[:, None], sample)


def _factors(design: Array) -> tuple[Array, Array, Array]:
    """The singular value decomposition, without the directions that only rounding sets."""
    checkpoint()
    left, singular_values, right = np.linalg.svd(design, full_matrices=False)
    real = singular_values > singular_values[0] * max(design.shape) * np.finfo(float).eps
    return left[:, real], singular_values[real], right[real]
