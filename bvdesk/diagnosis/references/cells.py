"""Reading a caller's X, whatever its shape and its types. Exported scripts copy these functions."""

from typing import Any

import numpy as np


def flatten_rows(X: Any) -> np.ndarray:
    """Lay each row of an array of any shape, or of a sparse matrix, out flat."""
    array = X.toarray() if hasattr(X, "toarray") else np.asarray(X, None if hasattr(X, "shape") else object)
    return array.reshape(len(array), -1)


def cells_as_text(X: Any) -> np.ndarray:
    """Turn cells of any type into text, so that they can be compared as categories."""
    return np.frompyfunc(str, 1, 1)(np.asarray(X, object))


def cells_as_numbers(X: Any) -> np.ndarray:
    """Turn cells of any type into numbers. Dates and durations become seconds, and what is no number becomes NaN."""

    def as_number(cell: Any) -> float:
        try:
            if hasattr(cell, "toordinal"):
                return cell.timestamp() if hasattr(cell, "timestamp") else 86_400.0 * cell.toordinal()
            number = cell.total_seconds() if hasattr(cell, "total_seconds") else float(cell)
        except (TypeError, ValueError):
            return np.nan
        return number if np.isfinite(number) else np.nan

    return np.frompyfunc(as_number, 1, 1)(np.asarray(X, object)).astype(float)
