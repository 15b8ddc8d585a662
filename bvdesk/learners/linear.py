"""The part shared by learners that do least squares on fixed features."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.learners.base import Fit, Learner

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
        weights = least_squares(features(sample.inputs.values), sample.targets, self.penalty)
        return Fit(self.finished(self.answers(features, weights, queries), sample))

    def answers(self, features: Features, weights: Array, queries: Points) -> Array:
        answers = []
        for start in range(0, len(queries), step := max(1, BLOCK // len(weights))):
            checkpoint()
            answers.append(features(queries.values[start : start + step]) @ weights)
        return np.vstack(answers)

    def left_out(self, sample: Sample, random: np.random.Generator) -> Array:
        design = self.basis(sample, random)(sample.inputs.values)
        return self.finished(left_out_answers(design, sample.targets, self.penalty), sample)


def least_squares(design: Array, targets: Array, penalty: float = 0.0) -> Array:
    """The weights, (features, outputs). Among equally good ones, those of least norm."""
    return ridge_path(design, targets, [penalty])[0]


def ridge_path(design: Array, targets: Array, penalties: Sequence[float]) -> list[Array]:
    """`least_squares` for each penalty."""
    left, singular_values, right = _factors(design)
    projected = left.T @ targets
    return [
        right.T @ ((singular_values / (singular_values**2 + penalty))[:, None] * projected) for penalty in penalties
    ]


def left_out_answers(design: Array, targets: Array, penalty: float = 0.0) -> Array:
    """At each row, the answer of `least_squares` on all the others."""
    left, singular_values, _ = _factors(design)
    if len(singular_values) == len(design):  # the inverse Gram matrix serves even where the fit interpolates
        shrunk = left / (singular_values**2 + penalty)
        residuals, spare = shrunk @ (left.T @ targets), (shrunk * left).sum(axis=1)
    else:
        shrunk = left * (singular_values**2 / (singular_values**2 + penalty))
        residuals, spare = targets - shrunk @ (left.T @ targets), 1 - (shrunk * left).sum(axis=1)
    return targets - residuals / spare[:, None]


def _factors(design: Array) -> tuple[Array, Array, Array]:
    """The singular value decomposition, without the directions that only rounding sets."""
    checkpoint()
    if design.shape[1] > 2 * len(design):  # LAPACK is quicker with a tall matrix
        right, singular_values, left = (each.T for each in np.linalg.svd(design.T, full_matrices=False))
    else:
        left, singular_values, right = np.linalg.svd(design, full_matrices=False)
    real = singular_values > singular_values[0] * max(design.shape) * np.finfo(float).eps
    return left[:, real], singular_values[real], right[real]
