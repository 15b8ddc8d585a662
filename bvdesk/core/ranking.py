"""Ranking errors, among which NaN marks a model whose fits failed."""

import numpy as np
from numpy.typing import ArrayLike

from bvdesk.core.samples import Array


def failed_last(errors: ArrayLike) -> Array:
    """Return the errors with infinity for NaN, as a key to sort by."""
    return np.nan_to_num(np.asarray(errors), nan=np.inf)


def order_by_rank(ranks: ArrayLike, errors: ArrayLike) -> list[int]:
    """Return the indices by rising rank. Where ranks are equal, or are all NaN, the lower error comes first."""
    return np.lexsort((failed_last(errors), failed_last(ranks))).tolist()


def index_of_lowest(errors: ArrayLike) -> int:
    return int(failed_last(errors).argmin())
