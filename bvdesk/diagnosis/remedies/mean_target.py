"""A regressor for a transformed target, which still predicts the mean. Import it late, since it loads scikit-learn."""

from typing import Any, Self

import numpy as np
from sklearn.compose import TransformedTargetRegressor

from bvdesk.learners.builtin.log_target import mean_ratio


class MeanTargetRegressor(TransformedTargetRegressor):
    """A `TransformedTargetRegressor` whose predictions are scaled to have the mean of the training targets.

    A fit to logarithms estimates the geometric mean, which lies below the mean that squared error asks for.
    """

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        super().fit(X, y, **fit_params)
        predictions = super().predict(X)
        weights = fit_params.get("sample_weight")
        self.scale_ = mean_ratio(np.reshape(np.asarray(y, float), predictions.shape), predictions, weights)
        return self

    def predict(self, X: Any, **predict_params: Any) -> np.ndarray:
        return self.scale_ * super().predict(X, **predict_params)
