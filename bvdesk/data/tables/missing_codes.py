"""Numbers that stand for a missing value, such as −999."""

import re
from dataclasses import replace

import numpy as np

from bvdesk.core.settings import number_text
from bvdesk.data.tables.column import Column, RawColumn
from bvdesk.data.tables.decisions import Decided
from bvdesk.samples import Array

MOST_CODES = 3  # at one end, as with 997, 998 and 999
VARIED = 10  # distinct values; fewer are levels, such as the doses 1, 10, 100 and 1000
_NINES = re.compile(r"9+[6-9]|7{3,}|8{3,}|32767|32768|65535")
_ROUND = re.compile(r"[1-9]0{2,}")


def with_codes_missing(column: Column, raw: RawColumn) -> Column:
    """A repeated round value far outside the rest becomes missing. One that stands once is only pointed out."""
    codes = _far_codes(column.present)
    if np.isin(column.values, codes).sum() < 2:
        return _noted(column, raw, Decided.POSSIBLE_MISSING_CODE, codes)
    noted = _noted(column, raw, Decided.MISSING_CODE, codes)
    return replace(noted, values=np.where(np.isin(column.values, codes), np.nan, column.values))


def with_codes_noted(column: Column, raw: RawColumn) -> Column:
    return _noted(column, raw, Decided.POSSIBLE_MISSING_CODE, _far_codes(column.present))


def _noted(column: Column, raw: RawColumn, kind: Decided, codes: list[float]) -> Column:
    places = np.flatnonzero(np.isin(column.values, codes))
    return column.noting(*raw.decisions_at(kind, places, " or ".join(map(number_text, codes))))


def _far_codes(values: Array) -> list[float]:
    if not len(values) or not any(_is_nines(end) or _is_round(end) for end in (values.min(), values.max())):
        return []
    distinct = np.unique(values)
    most_low, most_high = _leading_codes(distinct), _leading_codes(distinct[::-1])
    # Both ends are tried at once, since a code at one would stretch the range that the other is measured against.
    splits = [(low, high) for low in range(most_low + 1) for high in range(most_high + 1) if low or high]
    for low, high in sorted(splits, key=sum, reverse=True):
        below, rest, above = np.split(distinct, [low, max(low, len(distinct) - high)])
        if len(rest) >= 2 and all(_is_far(code, rest) for code in (*below, *above)):
            return [*below.tolist(), *above.tolist()]
    return []


def _leading_codes(distinct: Array) -> int:
    count = 0
    while count < min(MOST_CODES, len(distinct)) and (_is_nines(distinct[count]) or _is_round(distinct[count])):
        count += 1
    return count


def _is_nines(value: float) -> bool:
    """99, 998, −999.9, 8888 and so on; and −9, −8 or −7."""
    digits = f"{abs(value):.12g}".replace(".", "")
    return (abs(value) > 90 and bool(_NINES.fullmatch(digits))) or value in (-9, -8, -7)


def _is_round(value: float) -> bool:
    """One digit and then zeros, from 100 on; or so large that no measurement is."""
    return abs(value) >= 1e30 or (value % 1 == 0 and bool(_ROUND.fullmatch(f"{abs(value):.0f}")))


def _is_far(code: float, rest: Array) -> bool:
    """`rest` holds the other distinct values, ascending."""
    gap, span = max(rest[0] - code, code - rest[-1]), rest[-1] - rest[0]
    against_the_sign = code < 0 <= rest[0]
    if _is_nines(code):
        if abs(code) < 10:
            return against_the_sign and -code not in rest[-1:] and bool((rest % 1 == 0).all() or rest[0] > 0)
        like_prices = (
            np.mean(np.abs(rest[np.abs(rest) > 20]) % 10 == 9) > 0.3 if (np.abs(rest) > 20).sum() > 1 else False
        )
        return against_the_sign or (gap > span and gap > abs(code) / 2 and not like_prices)
    if len(rest) < VARIED or np.mean([_is_round(value) for value in rest[-VARIED:]]) > 0.3:
        return False
    return gap > (0.1 if against_the_sign else 1 if code < 0 else 3) * span and gap > abs(code) / 2
