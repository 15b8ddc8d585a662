"""Ridge regression whose penalty is chosen by leave-one-out. Most of the reference models rest on it."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge

from bvdesk.learners.builtin.reference.parts.arrays import (
    as_matrix,
    as_weights,
    some_rows,
    sparse_if_quicker,
    target_columns,
)

PENALTIES = (1e-8, 1e-6, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4, 1e6)


class RidgeFit(NamedTuple):
    """A ridge regression at the penalty with the least leave-one-out squared error."""

    penalty: float
    error: float
    coefficients: np.ndarray  # (inputs, outputs)
    intercept: np.ndarray  # (outputs,)
    left_out: np.ndarray  # (rows, outputs): the prediction for each row from the other rows


class RidgeSolver:
    """Decomposes the inputs once, and then solves ridge regression for one target after another."""

    def __init__(self, X: Any, sample_weight: Any = None) -> None:
        self.X = as_matrix(X)
        weights = as_weights(sample_weight, self.X.shape[0])
        self.shares = weights / weights.sum()
        self.roots = np.sqrt(weights)[:, None]
        self.means = self.shares @ self.X
        self.eigenvalues, self.basis = self._decompose()

    def solve(self, y: np.ndarray) -> RidgeFit:
        """Fit targets of the shape (rows, outputs)."""
        centred = self.roots * (y - self.shares @ y)
        projected = self.basis.T @ centred
        squares = self.basis**2
        # Without a penalty, these are the residuals, and 1 − each row's leverage. Rounding must not hide a 0.
        least_residuals = centred - self.basis @ projected
        least_slack = 1 - self.shares - squares.sum(axis=1)
        is_interpolated = least_slack < 1e-7
        least_residuals[is_interpolated] = least_slack[is_interpolated] = 0

        def left_out_residuals(penalty: float) -> np.ndarray:
            shrinkage = penalty / (self.eigenvalues + penalty)
            residuals = least_residuals + self.basis @ (shrinkage[:, None] * projected)
            return residuals / (least_slack + squares @ shrinkage).clip(min=1e-300)[:, None]

        penalty = min(reversed(PENALTIES), key=lambda penalty: np.mean(left_out_residuals(penalty) ** 2))
        residuals = left_out_residuals(penalty)
        dual = self.roots * (self.basis @ (projected / (self.eigenvalues + penalty)[:, None]))
        coefficients = self.X.T @ dual - np.outer(self.means, dual.sum(axis=0))
        intercept = self.shares @ y - self.means @ coefficients
        return RidgeFit(penalty, np.mean(residuals**2), coefficients, intercept, y - residuals / self.roots)

    def _decompose(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the squared singular values of the weighted and centred inputs, and their left singular vectors."""
        n_rows, n_inputs = self.X.shape
        is_sparse = hasattr(self.X, "toarray")
        if is_sparse and n_inputs >= n_rows:
            products = (self.X @ self.X.T).toarray()
            with_means = self.X @ self.means
            products += self.means @ self.means - with_means - with_means[:, None]
            return self._positive_eigenpairs(self.roots * products * self.roots.T)
        centred = self.roots * ((self.X.toarray() if is_sparse else self.X) - self.means)
        if n_inputs >= n_rows:
            return self._positive_eigenpairs(centred @ centred.T)
        eigenvalues, vectors = self._positive_eigenpairs(centred.T @ centred)
        return eigenvalues, centred @ (vectors / np.sqrt(eigenvalues))

    @staticmethod
    def _positive_eigenpairs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, vectors = np.linalg.eigh(matrix)
        is_positive = values > 1e-12 * max(values[-1], 1e-6)
        return values[is_positive], vectors[:, is_positive]


def rows_to_decompose(X: Any, max_side: int | None) -> Any:
    """Choose the rows for a RidgeSolver. It decomposes a square matrix, whose side is the fewer of the rows and the columns."""
    return some_rows(X.shape[0], max_side) if max_side and min(X.shape) > max_side else slice(None)


class FastRidgeCV(RegressorMixin, BaseEstimator):
    """Gives what `RidgeCV(PENALTIES)` gives, in under half the time on hundreds of inputs.

    If both the rows and the columns are more than `max_side`, the penalty is chosen on that many rows. The best penalty is
    the ratio of the noise to the variance of the coefficients, so it holds for all the rows.
    """

    def __init__(self, max_side: int | None = None) -> None:
        self.max_side = max_side

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        # An array gets the exact solution, even if it is made sparse.
        tolerance = 1e-4 if hasattr(X, "toarray") else 1e-10
        X = sparse_if_quicker(as_matrix(X))
        targets = target_columns(y, "squared")
        weights = as_weights(sample_weight, len(targets))
        rows = rows_to_decompose(X, self.max_side)
        fit = RidgeSolver(X[rows], weights[rows]).solve(targets[rows])
        self.alpha_, self.best_score_ = fit.penalty, -fit.error
        self.coef_, self.intercept_ = fit.coefficients.T, fit.intercept
        if len(fit.left_out) < len(targets):
            ridge = Ridge(max(fit.penalty, 1e-3), tol=tolerance).fit(X, targets, sample_weight=weights)
            self.coef_, self.intercept_ = np.atleast_2d(ridge.coef_), ridge.intercept_
        return self

    def predict(self, X: Any) -> np.ndarray:
        predictions = as_matrix(X) @ self.coef_.T + self.intercept_
        return predictions[:, 0] if len(self.coef_) == 1 else predictions
