"""Features for any smooth function of a few inputs."""

from typing import Any, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.kernel_approximation import Nystroem

from bvdesk.learners.builtin.reference.parts.arrays import some_rows, target_columns
from bvdesk.learners.builtin.reference.parts.selection import screen_inputs


class GaussianProcessFeatures(TransformerMixin, BaseEstimator):
    """Features on which ridge regression is a Gaussian process, whose kernel has a length for each input.

    The lengths are those under which a few of the rows are likeliest.
    """

    MAX_INPUTS = 25
    TUNING_ROWS = (200, 300)  # the fewest and the most; between those, a sixth of the rows
    LANDMARKS = (250, 350)  # likewise: the rows at which the kernel is centred
    PRIOR_SPREAD = 2.0  # of the logarithms of the kernel's parameters

    def __init__(self, objective: str = "squared") -> None:
        self.objective = objective

    def fit(self, X: Any, y: Any) -> Self:
        targets = target_columns(y, self.objective)
        self.inputs_ = screen_inputs(np.asarray(X, float), targets, self.MAX_INPUTS)
        X = np.asarray(X, float)[:, self.inputs_]
        rows = some_rows(len(X), np.clip(len(X) // 6, *self.TUNING_ROWS))
        targets = (targets[rows] - targets[rows].mean(axis=0)) / (targets[rows].std(axis=0).max() or 1)
        start = np.log([*np.full(X.shape[1], np.sqrt(X.shape[1])), 1.0, 0.2])  # lengths, signal, noise
        found = minimize(
            self._cost,
            start,
            args=(start, X[rows], targets),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-4, 7)] * (len(start) - 1) + [(-10, 1)],
            options={"maxfun": 40, "ftol": 1e-4},
        )
        self.lengths_ = np.exp(found.x[:-2])
        n_landmarks = min(len(X), int(np.clip(len(X) // 6, *self.LANDMARKS)))
        self.kernel_ = Nystroem(gamma=0.5, n_components=n_landmarks, random_state=0)
        self.kernel_.fit(X / self.lengths_)
        return self

    def transform(self, X: Any) -> np.ndarray:
        return np.asarray(self.kernel_.transform(np.asarray(X, float)[:, self.inputs_] / self.lengths_))

    def _cost(self, logs: np.ndarray, prior: np.ndarray, X: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the negative log posterior of the parameters, and its gradient (Rasmussen and Williams, eq. 5.9)."""
        signal, noise = np.exp(logs[-2:])
        scaled = X / np.exp(logs[:-2])
        kernel = signal * np.exp(-0.5 * cdist(scaled, scaled, "sqeuclidean").clip(max=100))
        factor = cho_factor(kernel + noise * np.eye(len(X)), check_finite=False)
        inverse = cho_solve(factor, np.eye(len(X)), check_finite=False)
        dual = inverse @ y
        cost = 0.5 * np.sum(y * dual) + y.shape[1] * np.log(np.diag(factor[0])).sum()

        by_entry = 0.5 * (y.shape[1] * inverse - dual @ dual.T)
        by_pair = by_entry * kernel
        by_length = 2 * (by_pair.sum(axis=0) @ scaled**2 - np.sum(scaled * (by_pair @ scaled), axis=0))
        gradient = np.array([*by_length, by_pair.sum(), noise * np.trace(by_entry)])
        from_prior = (logs - prior) / self.PRIOR_SPREAD
        return cost + 0.5 * from_prior @ from_prior, gradient + from_prior / self.PRIOR_SPREAD
