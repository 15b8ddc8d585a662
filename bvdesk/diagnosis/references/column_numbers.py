"""A step for data frames whose column names scikit-learn refuses. Import it late, since it loads scikit-learn."""

from typing import Any, Self

from sklearn.base import BaseEstimator, TransformerMixin


class NumberColumns(TransformerMixin, BaseEstimator):
    """Replaces the names of a pandas data frame's columns by their positions."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_columns_ = X.shape[1]
        return self

    def transform(self, X: Any) -> Any:
        return X.set_axis(range(self.n_columns_), axis=1)
