"""Other values for a numeric setting: multiples of it, and values beyond the edge of a sweep."""

import math
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from bvdesk.core.settings import is_number

# A sweep goes on by the ratio of its last two values, held within these limits.
MIN_RATIO = 1.5
MAX_RATIO = 10
STEPS_BEYOND = (1, 3)


def as_numbers(values: Iterable[Any]) -> list[float]:
    """Select the numbers among a sweep's values. None stands for no limit."""
    return [math.inf if value is None else value for value in values if value is None or is_number(value)]


def multiply(value: Any, factor: float, is_share: bool = False) -> Any:
    """Multiply a number, or each size in a tuple. A count stays a count of at least 1, and a share stays at most 1."""
    if isinstance(value, tuple | list):
        return tuple(multiply(size, factor) for size in value)
    if isinstance(value, Integral):
        return max(1, round(int(value) * factor))
    product = value * factor
    if is_share and product >= 1:
        product = 1 - (1 - value) / factor
    return float(f"{product:.3g}")


def factors_beyond(values: Iterable[float], edge: float) -> list[float]:
    """List the factors that lead from one of a sweep's values past the others. There are none unless it is at an edge."""
    others = np.array([value for value in values if value != edge], float)
    if not 0 < edge < np.inf:
        return []
    positive = others[others > 0]
    ratio = np.exp(np.abs(np.log(positive / edge)).min()) if len(positive) else MIN_RATIO
    upward = [float(np.clip(ratio, MIN_RATIO, MAX_RATIO)) ** steps for steps in STEPS_BEYOND]
    downward = [1 / factor for factor in upward]
    return (downward if (others > edge).all() else []) + (upward if (others < edge).all() else [])
