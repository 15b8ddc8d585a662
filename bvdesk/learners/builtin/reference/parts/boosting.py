"""Gradient boosting, and the choice of its size."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.ensemble import HistGradientBoostingRegressor

from bvdesk.learners.builtin.reference.parts.arrays import as_weights


class BoostingRegressor(RegressorMixin, BaseEstimator):
    """Gradient boosting, with as many trees as held-out rows show to help."""

    def __init__(self, loss: str = "squared_error", quantile: float | None = None, random_state: Any = None) -> None:
        self.loss = loss
        self.quantile = quantile
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        model = HistGradientBoostingRegressor(**self.get_params())
        weights = None if sample_weight is None else as_weights(sample_weight, len(y))
        self.model_ = tune_boosting(model, X, y, weights, [len(y)]).fit(X, y, sample_weight=weights)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.model_.predict(X)


class ResidualBoosting(RegressorMixin, BaseEstimator):
    """A linear model, and gradient boosting of its residuals. Trees alone are poor at straight lines."""

    def __init__(self, ridge: Any, random_state: Any = None) -> None:
        self.ridge = ridge
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y = np.ravel(y).astype(float)
        self.linear_ = clone(self.ridge).fit(X, y, sample_weight)
        self.trees_ = BoostingRegressor(random_state=self.random_state)
        self.trees_.fit(X, y - self.linear_.predict(X), sample_weight)
        self.linear_.fit(X, y - self.trees_.predict(X), sample_weight)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.linear_.predict(X) + self.trees_.predict(X)


def tune_boosting(model: Any, X: Any, y: np.ndarray, weights: Any, class_sizes: Any) -> Any:
    """Suit a histogram gradient boosting model to the size of the training set, and choose its number of trees."""
    n_rows, n_inputs = X.shape
    is_large = n_rows > 4000
    is_wide = n_inputs > 100
    trees_per_step = len(class_sizes) if len(class_sizes) > 2 else 1
    model.set_params(
        max_iter=max(15, (60 if is_wide else 120) // max(1, trees_per_step // 2)),
        learning_rate=0.15,
        max_leaf_nodes=int(np.clip(np.sqrt(n_rows) / 3.5, 4, 31)),
        min_samples_leaf=int(np.clip(n_rows // 50, 3, 20)),
        max_bins=32 if is_wide else 255,
        early_stopping=False,
    )
    if min(class_sizes) < 2 or n_rows < 10 * len(class_sizes):  # too few to hold out some of each class
        return model.set_params(max_iter=min(model.max_iter, 30))
    if is_large or is_wide:  # a second fit would take too long
        return model.set_params(early_stopping=True, n_iter_no_change=5)
    # A pilot takes steps that are twice as long. Then all the rows can be trained on.
    pilot = clone(model).set_params(
        max_iter=model.max_iter // 2,
        learning_rate=0.3,
        early_stopping=True,
        validation_fraction=0.2,
        n_iter_no_change=5,
    )
    best_steps = pilot.fit(X, y, sample_weight=weights).validation_score_.argmax()
    return model.set_params(max_iter=2 * int(best_steps) + 2)
