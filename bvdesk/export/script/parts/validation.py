"""Splitting rows in time and by clusters, and the losses that scikit-learn lacks or counts in another way."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import average_precision_score, make_scorer, mean_poisson_deviance, mean_squared_error

Split = tuple[np.ndarray, np.ndarray]  # the positions of the training rows, and of the test rows


def split_in_time(times: Any, starts: Sequence[float]) -> list[Split]:
    """Test on blocks of time, and train on all that came before each. `starts` are shares of the rows."""
    if times.nunique() < 2:
        raise ValueError("The times cannot be read. Mend the line of make_splits() that reads them.")
    share_before = (times.rank(method="min", na_option="top").to_numpy() - 1) / len(times)
    blocks = np.digitize(share_before, starts)
    return [(np.flatnonzero(blocks < block), np.flatnonzero(blocks == block)) for block in np.unique(blocks)[1:]]


def separate_groups(splits: list[Split], groups: np.ndarray) -> list[Split]:
    """Test only on groups that are new in a block of time, and on a fifth of the others. Train on the rest."""
    separated = []
    for block, (train, test) in enumerate(splits):
        is_tested = ~np.isin(groups, groups[train]) | (groups % 5 == block % 5)
        separated.append((train[~is_tested[train]], test[is_tested[test]]))
    return [(train, test) for train, test in separated if len(train) and len(test)]


def cluster_rows(inputs: Any, count: int) -> np.ndarray:
    """Give each row one of `count` clusters, in which the inputs that have many values are nearly equal."""
    numbers = inputs.select_dtypes("number")
    ranks = numbers.loc[:, numbers.nunique() >= 20].iloc[:, :10].rank(pct=True).fillna(0.5)
    return AgglomerativeClustering(count, linkage="single").fit_predict(ranks.to_numpy())


def error_rate(model: Any, X: Any, y: Any) -> float:
    return float(np.mean(model.predict(X) != y))


def brier_score(model: Any, X: Any, y: Any) -> float:
    """Return the squared error of the probabilities, summed over the classes. Of two classes, only one counts."""
    is_true = np.asarray(y)[:, None] == model.classes_
    errors = ((model.predict_proba(X) - is_true) ** 2).sum(axis=1) + ~is_true.any(axis=1)
    return float(errors.mean() / (2 if len(model.classes_) == 2 else 1))


def negative_brier_score(model: Any, X: Any, y: Any) -> float:
    return -brier_score(model, X, y)


def clipped_log_loss(model: Any, X: Any, y: Any, least_probability: float) -> float:
    probabilities = model.predict_proba(X).clip(least_probability, 1)
    is_true = np.asarray(y)[:, None] == model.classes_
    of_true_class = (probabilities * is_true).sum(axis=1).clip(least_probability) / probabilities.sum(axis=1)
    return float(-np.log(of_true_class).mean())


def poisson_deviance(y: Any, predictions: np.ndarray, stand_in: float) -> float:
    """Return the Poisson deviance. A prediction of 0 or less counts as `stand_in` times the mean of y."""
    return mean_poisson_deviance(y, np.where(predictions <= 0, stand_in * np.mean(y), predictions))


def squared_log_error(y: Any, predictions: np.ndarray) -> float:
    """Return the mean squared error of log(1 + y). A prediction of −1 or less counts as 0."""
    return mean_squared_error(np.log1p(y), np.log1p(np.where(predictions <= -1, 0, predictions)))


def average_precision(model: Any, X: Any, y: Any, positive: Any) -> float:
    """Score the ranking of one class. It stands alone, since `cross_validate` gives all scorers the same class's scores."""
    methods = ("decision_function", "predict_proba")
    return make_scorer(average_precision_score, response_method=methods, pos_label=positive)(model, X, y)
