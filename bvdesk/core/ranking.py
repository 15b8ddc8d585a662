"""Ranking errors, among which NaN marks a model whose fits failed."""

import numpy as np
from numpy.typing import ArrayLike

from bvdesk.core.samples import Array


def failed_last(errors: ArrayLike) -> Array:
    """Return the errors with infinity for NaN, as a key to sort by."""
    return np.nan_to_num(np.asarray(errors), nan=np.inf)


def index_of_lowest(errors: ArrayLike) -> int:
    return int(failed_last(errors).argmin())
