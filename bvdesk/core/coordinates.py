"""Settings that hold a list of points, such as the knots of a sketch."""

import math
from typing import Any

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import shown

Coordinates = tuple[tuple[float, ...], ...]


def coordinates(given: Any, key: str, columns: tuple[str, ...], most: int) -> Coordinates:
    """Validate what a person wrote: at most `most` rows, each with a finite number for each column."""
    form = f"[{', '.join(columns)}]"
    if not isinstance(given, list | tuple | np.ndarray):
        raise SettingError(key, f"must be a list of points, each {form}, not {shown(given)}.")
    if len(given) > most:
        raise SettingError(key, f"has {len(given):,} points; the limit is {most:,}.")
    rows = [row.tolist() if isinstance(row, np.ndarray) else row for row in given]
    for number, row in enumerate(rows, 1):
        if not (isinstance(row, list | tuple) and len(row) == len(columns) and all(map(is_number, row))):
            raise SettingError(key, f"point {number} must be the finite numbers {form}, not {shown(row)}.")
    return tuple(tuple(map(float, row)) for row in rows)


def is_number(value: object) -> bool:
    is_numeric = isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)
    return is_numeric and -1e300 < value < 1e300  # type: ignore[operator]


def to_the_eye(value: float, span: float) -> float:
    """A pointer's coordinate, without the digits that no screen shows of an axis this long."""
    return round(float(value), 3 - math.floor(math.log10(span))) + 0.0
