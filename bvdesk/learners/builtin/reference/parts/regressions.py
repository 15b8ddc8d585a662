"""Linear models of counts and of quantiles, each fitted by a series of ridge regressions."""

from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin, clone

from bvdesk.learners.builtin.reference.parts.arrays import as_matrix, as_weights, target_columns
from bvdesk.learners.builtin.reference.parts.ridge import RidgeSolver, rows_to_decompose


class PoissonRidge(RegressorMixin, BaseEstimator):
    """Poisson regression by reweighted least squares. Each step chooses its penalty by leave-one-out."""

    STEPS = 5
    MARGIN = 1.0  # by which the logarithm of a prediction may pass those in the training set

    def __init__(self, ridge: Any) -> None:
        self.ridge = ridge

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y = np.ravel(y).astype(float)
        weights = as_weights(sample_weight, len(y))
        typical = np.average(y, weights=weights) or 1e-9
        logs = np.log((y + typical) / 2)
        limits = np.log([1e-4 * typical, 2 * max(y.max(), typical)])
        for _ in range(self.STEPS):
            means = np.exp(logs)
            step_weights = as_weights(weights * means, len(y))
            self.ridge_ = clone(self.ridge).fit(X, logs + y / means - 1, sample_weight=step_weights)
            logs = self.ridge_.predict(X).clip(*limits)
        self.limits_ = (logs.min() - self.MARGIN, logs.max() + self.MARGIN)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return np.exp(self.ridge_.predict(X).clip(*self.limits_))


class QuantileRidge(RegressorMixin, BaseEstimator):
    """Linear quantile regression. Ridge regression finds the centre, and further ridge fits descend the pinball loss.

    Each fit works on leave-one-out residuals, since those on the training rows would put the quantile too near the centre.
    """

    MAX_SIDE = 3000  # if both the rows and the columns are more, it trains on so many rows, lest memory run out
    MAX_STEPS = 8
    STEP_SIZES = (0.0, 0.25, 0.5, 1.0, 2.0)

    def __init__(self, quantile: float = 0.5) -> None:
        self.quantile = quantile

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X = as_matrix(X)
        rows = rows_to_decompose(X, self.MAX_SIDE)
        weights = as_weights(sample_weight, len(y))[rows]
        y = np.ravel(y).astype(float)[rows]

        def quantile_of(values: np.ndarray) -> float:
            return np.quantile(values, self.quantile, weights=weights, method="inverted_cdf")

        def loss_of(values: np.ndarray) -> float:
            errors = values - quantile_of(values)
            return weights @ (errors * (self.quantile - (errors < 0)))

        solver = RidgeSolver(X[rows], weights)
        centre = solver.solve(target_columns(y, "quantile"))
        self.coef_, self.intercept_ = centre.coefficients[:, 0], centre.intercept[0]
        residuals = y - centre.left_out[:, 0]
        for _ in range(self.MAX_STEPS):
            step = solver.solve(self._newton_step(residuals - quantile_of(residuals))[:, None])
            losses = [loss_of(residuals - size * step.left_out[:, 0]) for size in self.STEP_SIZES]
            size = self.STEP_SIZES[np.argmin(losses)]
            if not size:
                break
            self.coef_ = self.coef_ + size * step.coefficients[:, 0]
            self.intercept_ += size * step.intercept[0]
            residuals -= size * step.left_out[:, 0]
        self.intercept_ += quantile_of(residuals)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return as_matrix(X) @ self.coef_ + self.intercept_

    def _newton_step(self, residuals: np.ndarray) -> np.ndarray:
        """Return the slope of a smoothed pinball loss at each residual, over its mean curvature."""
        deviations = np.abs(residuals - np.median(residuals))
        width = 2.5 * len(residuals) ** (-1 / 3) * (np.median(deviations) or deviations.mean() or 1)
        below = expit(-residuals / width)
        return (self.quantile - below) * width / np.mean(below * (1 - below))
