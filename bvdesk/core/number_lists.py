"""Lists of numbers and of points, as people type them in settings. A comma may separate two numbers, or stand within one."""

import math
import re
from itertools import pairwise
from typing import Any

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import format_value

Coordinates = tuple[tuple[float, ...], ...]

_JOINED = re.compile(r"[^\s;,]+(?:,[^\s;,]+)+")  # items with commas between them, and no space
_DECIMAL = re.compile(r"[+-]?\d+,\d+(?:e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:[,.]\d{3})*,\d{3}(?:\.\d+)?|[+-]?[1-9]\d{0,2}(?:\.\d{3})+,\d+")
_ROUND_PAIR = re.compile(r"10*,10+")  # "1,10": powers of ten, which are the usual values of a sweep
_FEW_THOUSANDS = re.compile(r"[1-9],\d{3}")  # "1,500"
_THOUSANDS_APART = re.compile(r"\d\s0\d\d(?!\d)")  # "1 000"
_LEADING_ZERO = re.compile(r"[+-]?0\d")


def split_number_list(text: str, are_whole: bool = False) -> list[str]:
    """Split a list into its parts, with decimal commas turned into points.

    A part may be a range, or numbers between spaces. Where semicolons separate the numbers, as in "0,5; 1,25", a comma
    within one is its decimal mark. Otherwise commas separate them. A comma that can be read in both ways stays in its
    part, which then is no number: it is never guessed. `are_whole` says that only whole numbers can be meant, so that
    "1,5" is two of them.
    """
    text = text.replace("−", "-").strip()

    def resolve_commas(match: re.Match[str]) -> str:
        joined = match[0]
        if ";" in text:
            is_decimal = _DECIMAL.fullmatch(joined) and not _THOUSANDS.fullmatch(joined)
            return joined.replace(",", ".") if is_decimal else joined
        return joined.replace(",", ";") if _is_a_list(joined, joined == text, are_whole) else joined

    parts = re.split(r";|,(?!\S)|\s,", _JOINED.sub(resolve_commas, text))
    return [part.strip() for part in parts if part.strip()]


def check_unambiguous(part: str, key: str) -> None:
    """Raise SettingError if a part from `split_number_list` can be read as one number and as several."""
    if "," in part or _THOUSANDS_APART.search(part):
        raise SettingError(
            key,
            f"{format_value(part)} can be read in two ways. Write decimals with a point, thousands with no sign, "
            'and a space after each comma: "0.5, 1.25, 1000".',
        )


def _is_a_list(joined: str, stands_alone: bool, are_whole: bool) -> bool:
    """Say whether the commas in a text such as "1,2,5" can only be meant to separate numbers."""
    items = joined.split(",")
    are_digits = all(map(str.isdecimal, items))
    has_leading_zero = any(map(_LEADING_ZERO.match, items))  # "1,000" or "0,05"
    has_thousands = _THOUSANDS.fullmatch(joined) and not (stands_alone and are_digits)  # "1,500 2,500"
    is_few_thousands = _FEW_THOUSANDS.fullmatch(joined) and not _ROUND_PAIR.fullmatch(joined)
    if has_leading_zero or has_thousands or is_few_thousands:
        return False
    if are_whole:
        return True
    if _DECIMAL.fullmatch(joined):
        return stands_alone and _ROUND_PAIR.fullmatch(joined) is not None
    if not are_digits:
        return not any(_DECIMAL.fullmatch(end) for end in re.split(r"\.\.+|…|to", joined))  # "0,5..2,5"
    steps = [int(second) - int(first) for first, second in pairwise(items)]
    return min(steps) > 0 or max(steps) < 0  # "0,5,1,25" is in no order


def split_lone_pair(raw: object) -> object:
    """Split a lone "0,1" for a setting that needs two numbers or more. Return anything else as it is."""
    if isinstance(raw, list | tuple) and len(raw) == 1 and isinstance(raw[0], str):
        return raw[0].split(",")
    return raw


def parse_coordinates(raw: Any, key: str, columns: tuple[str, ...], max_points: int) -> Coordinates:
    """Validate a list of points, such as the knots of a sketch. Each must have a finite number for each column."""
    form = f"[{', '.join(columns)}]"
    if not isinstance(raw, list | tuple | np.ndarray):
        raise SettingError(key, f"must be a list of points, each {form}, not {format_value(raw)}.")
    if len(raw) > max_points:
        raise SettingError(key, f"has {len(raw):,} points; the limit is {max_points:,}.")
    rows = [row.tolist() if isinstance(row, np.ndarray) else row for row in raw]
    for number, row in enumerate(rows, 1):
        if not (isinstance(row, list | tuple) and len(row) == len(columns) and all(map(is_finite_number, row))):
            raise SettingError(key, f"point {number} must be the finite numbers {form}, not {format_value(row)}.")
    return tuple(tuple(map(float, row)) for row in rows)


def is_finite_number(value: object) -> bool:
    is_numeric = isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)
    return is_numeric and -1e300 < value < 1e300  # type: ignore[operator]


def round_coordinate(value: float, span: float) -> float:
    """Round a pointer's coordinate to the digits that a screen can show of an axis of length `span`."""
    return round(float(value), 3 - math.floor(math.log10(span))) + 0.0  # adding 0 turns −0 into 0


def has_floats(values: object) -> bool:
    """Tell whether a caller's list of numbers has any of the type float, such as 1.0."""
    if not isinstance(values, list | tuple | np.ndarray):
        return False
    return any(isinstance(value, float | np.floating) for value in values)
