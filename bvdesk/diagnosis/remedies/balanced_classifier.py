"""A classifier that treats the classes as equally common. Import it late, since it loads scikit-learn."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from bvdesk.learners.builtin.balanced import rebalance


class BalancedClassifier(ClassifierMixin, BaseEstimator):
    """Reweights a classifier's probabilities. At a strength of 1, it is as if the classes were equally common."""

    def __init__(self, estimator: Any, strength: float = 1) -> None:
        self.estimator = estimator
        self.strength = strength

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        self.estimator_ = clone(self.estimator).fit(X, y, **fit_params)
        self.classes_, labels = np.unique(np.ravel(y), return_inverse=True)
        weights = next((value for name, value in fit_params.items() if name.endswith("sample_weight")), None)
        self.class_sizes_ = np.bincount(labels, weights)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return rebalance(self.estimator_.predict_proba(X), self.class_sizes_, self.strength)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
