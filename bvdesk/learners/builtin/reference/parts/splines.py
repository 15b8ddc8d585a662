"""Features for a sum of curves, with one for each input."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.preprocessing import SplineTransformer

from bvdesk.learners.builtin.reference.parts.arrays import target_columns
from bvdesk.learners.builtin.reference.parts.selection import screen_inputs


class SplineFeatures(TransformerMixin, BaseEstimator):
    """Adds a cubic spline of each input. Under a ridge penalty, the inputs that matter more may bend more.

    With a `product_selector`, it also adds the products of two inputs that this picks, to explain what the splines leave.
    """

    KNOTS = (14, 24)  # the fewest and the most for one input
    ALL_KNOTS = 200  # that the inputs share
    CURVES = (12, 25)  # the fewest and the most inputs that may get one; between those, one for every 40 rows
    MIN_VALUES = 4  # that an input must take, to get a spline

    def __init__(self, ridge: Any, objective: str = "squared", product_selector: Any = None) -> None:
        self.ridge = ridge
        self.objective = objective
        self.product_selector = product_selector

    def fit(self, X: Any, y: Any) -> Self:
        X = np.asarray(X, float)
        targets = target_columns(y, self.objective)
        distinct = [
            np.unique(column.round(9)) for column in X.T
        ]  # values that differ by rounding would give equal knots
        varied = np.flatnonzero([len(values) >= self.MIN_VALUES for values in distinct])
        self.curved_ = varied[screen_inputs(X[:, varied], targets, np.clip(len(X) // 40, *self.CURVES))]
        if len(self.curved_):
            levels = self._knot_levels(len(X))
            knots = [np.quantile(distinct[index], levels) for index in self.curved_]
            self.splines_ = SplineTransformer(knots=np.transpose(knots)).fit(X[:, self.curved_])
        self.pairs_ = np.empty((2, 0), int)
        self.scales_ = np.ones(1)
        features = self.transform(X)
        ridge = clone(self.ridge).fit(features, targets)
        if self.product_selector is not None and X.shape[1] > 1:
            pairs = np.array(np.triu_indices(X.shape[1], k=1))
            residuals = targets - ridge.predict(features).reshape(targets.shape)
            selector = clone(self.product_selector).fit(X[:, pairs[0]] * X[:, pairs[1]], residuals)
            self.pairs_ = pairs[:, selector.kept_]
            ridge.fit(self.transform(X), targets)
        self.scales_ = self._scales_by_strength(ridge.coef_, n_straight=X.shape[1] + self.pairs_.shape[1])
        return self

    def transform(self, X: Any) -> np.ndarray:
        X = np.asarray(X, float)
        products = X[:, self.pairs_[0]] * X[:, self.pairs_[1]]
        curves = [self._curves(X[:, self.curved_])] if len(self.curved_) else []
        return np.hstack([X, products, *curves]) * self.scales_

    def _knot_levels(self, n_rows: int) -> np.ndarray:
        """Return the quantiles at which knots lie. They are closer together in the tails, where values are far apart."""
        n_knots = np.clip(min(n_rows, self.ALL_KNOTS) // len(self.curved_), *self.KNOTS)
        even = np.linspace(0, 1, n_knots)
        return (even + np.sin(even * np.pi / 2) ** 2) / 2

    def _curves(self, X: np.ndarray) -> np.ndarray:
        """Return the splines in a basis where a penalty on the coefficients is one on a curve's slope and bends."""
        bases = np.asarray(self.splines_.transform(X)).reshape(X.size, -1)
        identity = np.eye(bases.shape[1])
        roughness = np.vstack([np.diff(identity, 2, axis=0), 0.3 * np.diff(identity, 1, axis=0)])
        _, sizes, directions = np.linalg.svd(roughness, full_matrices=False)
        return (bases @ (directions[:-1].T / sizes[:-1])).reshape(len(X), -1)  # the last direction is a constant

    def _scales_by_strength(self, coefficients: np.ndarray, n_straight: int) -> np.ndarray:
        """Scale each straight term, and each whole curve, by its size in a first fit. The idle ones then shrink most."""
        squares = np.atleast_2d(coefficients**2).mean(axis=0)
        for curve in np.array_split(squares[n_straight:], max(len(self.curved_), 1)):
            curve[:] = curve.sum() / max(len(curve), 1)
        return np.sqrt(squares / (squares.max() or 1))
