"""Inputs, targets and weights, in the forms that the other parts work on."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

MIN_SPARSE_INPUTS = 300
MAX_SPARSE_SHARE = 0.05  # of the cells that are not 0


def target_columns(y: Any, objective: str) -> np.ndarray:
    """Turn a target into columns of numbers, (rows, outputs), on which least squares finds what the objective would."""
    y = np.asarray(y)
    if objective == "classes":
        one_hot = (y.reshape(-1, 1) == np.unique(y)).astype(float)
        return one_hot[:, 1:] if one_hot.shape[1] == 2 else one_hot
    columns = y.reshape(len(y), -1).astype(float)
    if objective == "quantile":
        return columns.clip(*np.quantile(columns, [0.01, 0.99], axis=0))
    return np.sqrt(columns) if objective == "poisson" else columns


def some_rows(n_rows: int, limit: int) -> np.ndarray:
    """Choose up to `limit` row numbers at random, and always the same ones."""
    return np.random.default_rng(0).permutation(n_rows)[:limit]


def as_matrix(X: Any) -> Any:
    """Return X as an array of floats or, if it is sparse, in a format whose rows can be selected."""
    return X.tocsr().astype(float) if hasattr(X, "tocsr") else np.asarray(X, float)


def sparse_if_quicker(X: Any) -> Any:
    """Return a wide array that is mostly 0, as one-hot inputs are, as a sparse matrix, and any other X as it is."""
    is_wide_array = isinstance(X, np.ndarray) and X.shape[1] >= MIN_SPARSE_INPUTS
    return csr_matrix(X) if is_wide_array and np.count_nonzero(X) < MAX_SPARSE_SHARE * X.size else X


def as_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Return positive weights with a mean of 1, on which penalties can count. A weight of 0 becomes negligible."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.asarray(sample_weight, float)
    return (weights / (weights.mean() or 1)).clip(min=1e-9)
