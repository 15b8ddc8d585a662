"""Numbers that stand for a missing value, such as −999."""

import re
from dataclasses import replace
from itertools import product, starmap, takewhile

import numpy as np

from bvdesk.core.settings import number_text
from bvdesk.data.tables.cells import STATA_MISSING
from bvdesk.data.tables.column import Column, RawColumn
from bvdesk.data.tables.decisions import Decided
from bvdesk.samples import Array

MOST_CODES = 5  # at one end, as with 995 to 999
VARIED = 10  # distinct values; fewer are levels, such as the doses 1, 10, 100 and 1000
_CODE_DIGITS = re.compile(r"(\d)\1{2,}|66|77|88|9+[6-9]|99+\d|9+(8+|7+)|32767|32768|65535")
_ROUND = re.compile(r"[1-9]0{2,}")


def with_codes_read(column: Column, raw: RawColumn, as_missing: bool) -> Column:
    """Repeated codes far outside the rest become missing, if they may. Otherwise they are only pointed out."""
    gaps = {raw.texts[place] for place in np.flatnonzero(np.isnan(column.values)).tolist()}
    letters = set(filter(STATA_MISSING.fullmatch, gaps))
    column = column.noting(
        *raw.decisions_at(Decided.DECLARED_MISSING, raw.places_of(letters), " or ".join(sorted(letters)))
    )
    codes = _far_codes(column.present)
    certain = np.isin(column.values, [code for code in codes if not 0 < code < 10])  # a 9 above 1 to 5 may be a count
    missing = certain & as_missing & (certain.sum() > 1)
    possible = np.isin(column.values, codes) & ~missing
    for kind, marked in ((Decided.MISSING_CODE, missing), (Decided.POSSIBLE_MISSING_CODE, possible)):
        named = " or ".join(map(number_text, np.unique(column.values[marked]).tolist()))
        column = column.noting(*raw.decisions_at(kind, np.flatnonzero(marked), named))
    return replace(column, values=np.where(missing, np.nan, column.values))


def _far_codes(values: Array) -> list[float]:
    """Both ends are tried at once, since a code at one would stretch the range that the other is measured against."""
    distinct, counts = np.unique(values, return_counts=True)
    ends = (zip(distinct[::step][:MOST_CODES], counts[::step], strict=False) for step in (1, -1))
    most_low, most_high = (len(list(takewhile(bool, starmap(_may_be_code, end)))) for end in ends)
    for low, high in sorted(product(range(most_low + 1), range(most_high + 1)), key=sum, reverse=True):
        below, rest, above = np.split(distinct, [low, max(low, len(distinct) - high)])
        if len(rest) >= 2 and all(_is_far(code, rest) for code in (*below, *above)):
            return [*below.tolist(), *above.tolist()]
    return []


def _may_be_code(value: float, count: int) -> bool:
    is_small_code = value in (*range(-6, 0), -11, -22, -33, -44, -55, 7, 8, 9)
    return _is_usual_code(value) or _is_round(value) or (is_small_code and count > 1)


def _is_usual_code(value: float) -> bool:
    """77, 98, −999.9, 888888 and so on; and −9, −8 or −7."""
    digits = f"{abs(value):.12g}".replace(".", "")
    return (abs(value) > 60 and bool(_CODE_DIGITS.fullmatch(digits))) or value in (-9, -8, -7)


def _is_round(value: float) -> bool:
    """One digit and then zeros, from 100 on; or so large that no measurement is."""
    return abs(value) >= 1e30 or (value % 1 == 0 and bool(_ROUND.fullmatch(f"{abs(value):.0f}")))


def _is_far(code: float, rest: Array) -> bool:
    """`rest` holds the other distinct values, ascending."""
    gap, span = max(rest[0] - code, code - rest[-1]), rest[-1] - rest[0]
    against_the_sign = code < 0 <= rest[0]
    if _is_round(code):
        if len(rest) < VARIED or np.mean([_is_round(value) for value in rest[-VARIED:]]) > 0.3:
            return False
        return gap > (0.1 if against_the_sign else 1 if code < 0 else 3) * span and gap > abs(code) / 2
    if 0 < code < 10:
        return gap > 2 and rest[0] in (0, 1) and span == len(rest) - 1
    if abs(code) < 60:  # which may mirror the highest value, or carry the scale on through 0
        is_apart = rest[0] > 0 or (rest % 1 == 0).all() if _is_usual_code(code) else rest[0] > 0 and len(rest) > 3
        return bool(against_the_sign and is_apart and -code != rest[-1])
    large = np.abs(rest[np.abs(rest) > 20])
    like_prices = len(large) > 1 and np.mean(large % 10 == 9) > 0.3
    return against_the_sign or (gap > span and gap > abs(code) / 2 and not like_prices)
