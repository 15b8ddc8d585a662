"""Choosing a few inputs among many."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from bvdesk.learners.builtin.reference.parts.arrays import some_rows, target_columns


class LassoSelector(TransformerMixin, BaseEstimator):
    """Keeps the inputs that the lasso picks, at the penalty with the best information criterion."""

    MAX_KEPT = 100  # for each output

    def __init__(self, objective: str = "squared") -> None:
        self.objective = objective

    def fit(self, X: Any, y: Any) -> Self:
        X = np.asarray(X, float)
        centred = np.asfortranarray(X - X.mean(axis=0))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # any pick will do, since least squares then judges it
            picks = [self._pick(centred, column - column.mean()) for column in target_columns(y, self.objective).T]
        self.kept_ = np.unique(np.concatenate(picks))
        return self

    def transform(self, X: Any) -> np.ndarray:
        return np.asarray(X, float)[:, self.kept_]

    def _pick(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Lower the penalty until least squares on the picked inputs stops gaining enough to pay for them."""
        n_rows, n_inputs = X.shape
        covariances = np.abs(y @ X) / n_rows
        best = covariances.argmax(keepdims=True)
        if not covariances.any():
            return best
        best_criterion = np.inf
        slopes = np.zeros(n_inputs)
        for penalty in covariances.max() * np.geomspace(0.8, 1e-3, 25):
            _, path, _ = lasso_path(
                X, y, alphas=[penalty], coef_init=slopes, precompute=False, tol=1e-3, check_input=False
            )
            slopes = path[:, 0]
            picked = np.flatnonzero(slopes)
            if len(picked) > min(self.MAX_KEPT, n_rows / 2):
                break
            residuals = y - X[:, picked] @ np.linalg.lstsq(X[:, picked], y)[0]
            price = 2 * np.log(max(n_inputs / max(len(picked), 1), 1)) + 2  # of an input (Foster and Stine 1999)
            criterion = n_rows * np.log(residuals @ residuals + 1e-12 * (y @ y)) + price * len(picked)
            if len(picked) and criterion < best_criterion:
                best, best_criterion = picked, criterion
        return best


def screen_inputs(X: np.ndarray, targets: np.ndarray, limit: int) -> np.ndarray:
    """Return the positions of the inputs that matter most to a few random trees, or all if there are at most `limit`."""
    if X.shape[1] <= limit:
        return np.arange(X.shape[1])
    rows = some_rows(len(X), 1000)
    trees = ExtraTreesRegressor(12, min_samples_leaf=5, max_features=0.5, random_state=0)
    trees.fit(X[rows], targets[rows].squeeze())
    return np.sort(np.argsort(-trees.feature_importances_, kind="stable")[:limit])
