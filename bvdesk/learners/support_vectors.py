"""scikit-learn's support vector machines, with their Gaussian kernel computed for many points at a time.

libsvm computes it for one pair of points after another, which is most of the time of a small fit and of any prediction.
"""

from typing import Any, Self

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.learners.gaussian_kernel import gaussian_kernel, squared_distances
from bvdesk.learners.linear import query_blocks

MAX_PRECOMPUTED_SIZE = 2000  # training points. With more, libsvm's cache of the rows that it needs serves better
MAX_INPUTS_FOR_DIFFERENCES = 32  # with more, distances come sooner from products


class BlockwiseMachine:
    """An `SVC` or `SVR` with the kernel "rbf". It gives the same answers, and decisions for pairs of classes."""

    def __init__(self, machine: Any) -> None:
        self.machine = machine

    @property
    def classes_(self) -> Array:
        return self.machine.classes_

    def fit(self, inputs: Array, y: Array) -> Self:
        gamma = self.machine.gamma
        if gamma == "scale":
            gamma = 1 / (inputs.shape[1] * inputs.var() or 1)
        self._length = (2 * gamma) ** -0.5
        if len(inputs) <= MAX_PRECOMPUTED_SIZE:
            self.machine.kernel = "precomputed"
            self.machine.fit(self._kernel(inputs, inputs), y)
        else:
            self.machine.fit(inputs, y)
        self._support_vectors = inputs[self.machine.support_]
        return self

    def decision_function(self, queries: Array) -> Array:
        """Return the margins, (queries,), or with more than two classes (queries, pairs of classes)."""
        blocks = query_blocks(len(queries), max(1, len(self._support_vectors)))
        return np.concatenate([self._margins(self._kernel(queries[block], self._support_vectors)) for block in blocks])

    def predict(self, queries: Array) -> Array:
        """Return the numbers, or the class that wins most of its pairs."""
        margins = self.decision_function(queries)
        if not hasattr(self, "classes_"):
            return margins
        if margins.ndim == 1:
            return self.classes_[(margins >= 0).astype(int)]
        one_hot = np.eye(len(self.classes_))
        first, second = np.triu_indices(len(one_hot), 1)
        votes = (margins > 0) @ one_hot[first] + (margins <= 0) @ one_hot[second]
        return self.classes_[votes.argmax(axis=1)]

    def _kernel(self, queries: Array, points: Array) -> Array:
        from sklearn.metrics.pairwise import euclidean_distances

        if len(points) and points.shape[1] > MAX_INPUTS_FOR_DIFFERENCES:
            return gaussian_kernel(euclidean_distances(queries, points, squared=True), self._length)
        return gaussian_kernel(squared_distances(queries, points), self._length)

    def _margins(self, kernel: Array) -> Array:
        """Weigh the kernel's values. The support vectors come by class, each with a weight against every other class."""
        weights = self.machine.dual_coef_
        if len(weights) == 1:
            return kernel @ weights[0] + self.machine.intercept_
        ends = np.cumsum(self.machine.n_support_)[:-1]
        by_class = zip(np.hsplit(weights, ends), np.hsplit(kernel, ends), strict=True)
        sums = np.array([own_weights @ own_kernel.T for own_weights, own_kernel in by_class])
        first, second = np.triu_indices(len(sums), 1)
        return (sums[first, second - 1] + sums[second, first]).T + self.machine.intercept_
