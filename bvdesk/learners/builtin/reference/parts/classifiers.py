"""The classifiers, which differ only in how they choose their model."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from bvdesk.learners.builtin.reference.parts.arrays import as_weights, sparse_if_quicker, target_columns
from bvdesk.learners.builtin.reference.parts.boosting import tune_boosting
from bvdesk.learners.builtin.reference.parts.neighbours import count_neighbours


class TunedClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that chooses a model from its training set, and then fits that model."""

    def choose(self, X: Any, y: np.ndarray, weights: Any) -> Any:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_ = np.unique(y)
        weights = None if sample_weight is None else as_weights(sample_weight, len(y))
        self.model_ = self.choose(X, np.asarray(y), weights) if len(self.classes_) > 1 else DummyClassifier()
        self.model_.fit(X, y, **({} if weights is None else {"sample_weight": weights}))
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.model_.predict(X)

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.model_.predict_proba(X)


def logistic_regression(c: float, **options: Any) -> LogisticRegression:
    """Make the model with the inverse penalty `c`. From scikit-learn 1.10, it takes the penalty itself."""
    penalty = {"alpha": 1 / c} if hasattr(LogisticRegression(), "alpha") else {"C": c}
    return LogisticRegression(**penalty, **options)


class TunedLogistic(TunedClassifier):
    """Logistic regression, whose penalty comes from that of ridge regression on the same classes.

    As in discriminant analysis, its weights are about those of ridge regression over the variance of the residuals.
    """

    def __init__(self, ridge: Any) -> None:
        self.ridge = ridge

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return super().fit(sparse_if_quicker(X), y, sample_weight)

    def choose(self, X: Any, y: np.ndarray, weights: Any) -> Any:
        ridge = clone(self.ridge).fit(X, target_columns(y, "classes"), sample_weight=weights)
        residual_variance = -ridge.best_score_
        return logistic_regression(min(1 / (ridge.alpha_ * residual_variance + 1e-12), 1e4), max_iter=200, tol=3e-4)


class NeighboursClassifier(TunedClassifier):
    """The classes of the nearest neighbours, whose number is chosen by leave-one-out."""

    def choose(self, X: Any, y: np.ndarray, weights: Any) -> Any:
        return KNeighborsClassifier(count_neighbours(X, target_columns(y, "classes")))

    def fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        """Fit the model. Unlike the other classifiers, it takes no weights."""
        return super().fit(X, y)


class BoostingClassifier(TunedClassifier):
    """Gradient boosting, with as many trees as held-out rows show to help."""

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def choose(self, X: Any, y: np.ndarray, weights: Any) -> Any:
        model = HistGradientBoostingClassifier(l2_regularization=1.0, random_state=self.random_state)
        return tune_boosting(model, X, y, weights, class_sizes=np.unique(y, return_counts=True)[1])
