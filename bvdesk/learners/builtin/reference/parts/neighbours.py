"""Nearest neighbours, and the choice of their number."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors

from bvdesk.learners.builtin.reference.parts.arrays import some_rows, target_columns

NEIGHBOUR_COUNTS = (1, 2, 3, 5, 8, 12, 20, 30, 50)


class NeighboursRegressor(RegressorMixin, BaseEstimator):
    """The mean of the nearest neighbours, whose number is chosen by leave-one-out."""

    def fit(self, X: Any, y: Any) -> Self:
        self.model_ = KNeighborsRegressor(count_neighbours(X, target_columns(y, "squared"))).fit(X, y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.model_.predict(X)


def count_neighbours(X: Any, targets: np.ndarray) -> int:
    """Choose the number of neighbours with the least leave-one-out squared error, on some of the rows."""
    counts = [count for count in NEIGHBOUR_COUNTS if 2 * count <= len(targets)] or [1]
    rows = some_rows(len(targets), 1000)
    X = np.asarray(X)
    nearest = NearestNeighbors().fit(X).kneighbors(X[rows], counts[-1] + 1, return_distance=False)
    itself_last = np.argsort(nearest == rows[:, None], axis=1, kind="stable")
    others = targets[np.take_along_axis(nearest, itself_last, axis=1)]
    return min(counts, key=lambda count: np.mean((others[:, :count].mean(axis=1) - targets[rows]) ** 2))
