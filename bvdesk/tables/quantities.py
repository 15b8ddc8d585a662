"""Columns of numbers, durations and dates, and the codes such as −999 that stand for a missing value among them."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache
from itertools import compress, product

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.core.settings import number_text, shown
from bvdesk.tables.cells import STATA_MISSING, Shape, is_money, seconds, shape_of, split_unit, without_flag
from bvdesk.tables.column import SAMPLED, Column, RawColumn
from bvdesk.tables.decisions import Decided
from bvdesk.tables.numbers import MARKS, is_number, marks_shown, number
from bvdesk.tables.refusals import Remedy, TableError

LARGEST = 1e100
_MULTIPLIERS = {"k", "m", "b", "bn", "mn", "mio", "thousand", "million", "billion", "lakh", "crore"}
_PERIOD = re.compile(r"(\d{4})[- ]?([QM])(\d\d?)", re.IGNORECASE)  # a quarter or a month
_MONTH_AND_NUMBER = re.compile(r"[a-zA-Z]{3}-(\d\d)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_HUNDREDS = re.compile(r"(?!99|100|(\d)\1\1)[1-9]\d\d")  # but no code for a missing value
FEWEST_HUNDREDS = 0.1  # of a column's cells; fewer may be outliers among decimals
_EPOCH = datetime(1970, 1, 1)
MOST_CODES = 5  # at one end, as with 995 to 999
VARIED = 10  # distinct values; fewer are levels, such as the doses 1, 10, 100 and 1000
_CODE_DIGITS = re.compile(r"(\d)\1{2,}|66|77|88|9+[6-9]|99+\d|9+(8+|7+)|32767|32768|65535")
_SMALL_CODES = (*range(-6, 0), -11, -22, -33, -44, -55, 7, 8, 9)  # which must be repeated
_ROUND = re.compile(r"[1-9]0{2,}")


def common_unit(texts: list[str]) -> str:
    """The one unit that the cells have, if most have it. Bare numbers beside "1.2k" are not in its unit."""
    units = [parts[1] for text in texts if (parts := split_unit(text))]
    if 2 * len(units) <= len(texts) or len(set(map(_unit_key, units))) > 1:
        return ""
    unit = Counter(units).most_common(1)[0][0]
    return "" if _unit_key(unit) in _MULTIPLIERS and any(map(is_number, texts)) else unit


def as_numbers(raw: RawColumn, unit: str, lenient: bool) -> Column:
    """Cells that are not numbers refuse the column or, if it is read `lenient`ly, count as missing."""
    if not unit and (values := _plain_numbers(raw)) is not None:
        return _checked(raw, Column(raw.name, values), lenient)

    @cache
    def bare(text: str) -> str:
        parts = split_unit(text) if unit else None
        return parts[0] if parts and _unit_key(parts[1]) == _unit_key(unit) else text if unit else without_flag(text)

    stored = np.zeros(len(raw.texts), bool) if raw.stored_numbers is None else raw.stored_numbers
    written = [text for text, is_stored in zip(raw.texts, stored.tolist(), strict=True) if not is_stored]
    distinct = [text for text in dict.fromkeys(written) if not raw.is_missing(text)]
    numerals = list(map(bare, distinct))
    mark = _own_mark(raw, numerals)
    readings = {text: _under_mark(bare(text), mark) for text in distinct}
    values = np.array([readings.get(text, np.nan) for text in raw.texts])
    values[stored] = [np.nan if raw.is_missing(text) else float(text) for text in compress(raw.texts, stored)]
    column = Column(raw.name, values)

    if unit:
        column = column.noting(raw.decision(Decided.UNIT, unit))
    elif flagged := {text for text in distinct if bare(text) != text}:
        places = raw.places_of(flagged)
        column = column.noting(*raw.decisions_at(Decided.FLAGS, places, raw.texts[places[0]]))
    ambiguous = (text for text in distinct if is_number(bare(text)) and np.isnan(_under_mark(bare(text), "")))
    if not mark and (text := next(ambiguous, "")):
        return replace(column, refusal=_undecided_mark(raw, text))
    if (doubt := _doubt_about_mark(raw, numerals, mark)) and (text := next(ambiguous, "")):
        column = column.noting(raw.decision(doubt, text))
    return _with_percent_checked(raw, _checked(raw, column, lenient), lenient)


def as_durations(raw: RawColumn) -> Column:
    readings = {text: seconds(text) for text in set(raw.texts) if not raw.is_missing(text)}
    values = np.array([readings.get(text) for text in raw.texts], float)
    example = next(text for text in raw.sample if readings[text] is not None)
    reading = f"{shown(example)} is {number_text(readings[example] or 0)}"
    return _checked(raw, Column(raw.name, values, decisions=(raw.decision(Decided.DURATIONS, reading),)), lenient=True)


def as_days(raw: RawColumn) -> Column:
    """Days since 1970. In 01/02/2024 the month comes first, unless the column has dots or a first field above 12."""
    dates = [text for text in dict.fromkeys(raw.texts) if shape_of(text) is Shape.DATE]
    starts = [start for text in dates if (start := re.match(r"(\d{1,2})([-/.])", text))]
    day_first = any(int(start[1]) > 12 or start[2] == "." for start in starts)
    start_of_month = "1 " if _are_months_of_years(dates) else ""
    moments = {}
    for text in dates:
        checkpoint()
        with suppress(ValueError, OverflowError):
            moments[text] = _moment(start_of_month + text, day_first or bool(start_of_month))
    if moments and not any(re.search(r"\d{4}", text) for text in moments):
        moments = _in_one_stretch(moments)
    days = {text: (moment - _EPOCH).total_seconds() / 86400 for text, moment in moments.items()}
    column = Column(raw.name, np.array([days.get(text, np.nan) for text in raw.texts]))
    for text, moment in list(moments.items())[:1]:
        column = column.noting(raw.decision(Decided.DATES_AS_DAYS, f"{shown(text)} is {moment.day} {moment:%B %Y}"))
    return _checked(raw, column, lenient=True)


def _are_months_of_years(dates: list[str]) -> bool:
    """Whether Jan-15 is January 2015, as spreadsheets write it. It is the 15th only if the numbers are those of a month's days."""
    parts = [match for text in dates if (match := _MONTH_AND_NUMBER.fullmatch(text))]
    if not dates or len(parts) < len(dates):
        return False
    numbers = [int(match[1]) for match in parts]
    may_be_days = 1 <= min(numbers) <= max(numbers) <= 31 and len(set(numbers)) >= 28
    return not may_be_days


def _in_one_stretch(moments: dict[str, datetime]) -> dict[str, datetime]:
    """Dates with two-digit years, in the centuries that bring them closest together: 59 to 78 are all in the 1900s."""
    from dateutil.relativedelta import relativedelta

    years = np.unique([moment.year for moment in moments.values()])
    last_of_its_century = years[np.diff(years, append=years[0] + 100).argmax()]
    return {
        text: moment - relativedelta(years=100) if moment.year > last_of_its_century else moment
        for text, moment in moments.items()
    }


def _moment(text: str, day_first: bool) -> datetime:
    from dateutil import parser

    with suppress(ValueError):  # many times quicker
        return datetime.fromisoformat(text).replace(tzinfo=None)
    if period := _PERIOD.fullmatch(text):
        return datetime(int(period[1]), int(period[3]) if period[2] in "Mm" else 3 * int(period[3]) - 2, 1)
    text = re.sub(r"(?<=\d)([a-zA-Z]{3})(\d+):?", r" \1 \2 ", text)  # 13OCT2014:09:30
    return parser.parse(text, default=_EPOCH, dayfirst=day_first and not text[:4].isdecimal(), ignoretz=True)


def _unit_key(unit: str) -> str:
    """ "Years" is "year", but "ms" is not "m"."""
    key = unit.casefold().rstrip(". ")
    return key.removesuffix("s") if len(key) > 2 else key


def _plain_numbers(raw: RawColumn) -> Array | None:
    """The quick way, for the usual column whose cells Python's own float reads rightly. None for any other."""
    written = raw.texts if raw.stored_numbers is None else list(compress(raw.texts, (~raw.stored_numbers).tolist()))
    joined, texts = "".join(written), raw.texts
    if raw.missing is not None or "_" in joined:
        return None
    if "," in joined or "." in joined:
        mark = _own_mark(raw, raw.sample)
        if raw.stored_numbers is not None or not mark or MARKS.replace(mark, "") in joined:
            return None
        texts = [text.replace(",", ".") for text in texts] if mark == "," else texts
    for looked_at in (texts[:: len(texts) // SAMPLED + 1], texts):  # a rare marker is not in the sample
        as_nan = {text: "nan" for text in {"", *looked_at} if len(text) < 8 and raw.is_missing(text)}
        with suppress(ValueError):
            return np.fromiter(map(float, map(as_nan.get, texts, texts)), float, len(texts))
    return None


def _own_mark(raw: RawColumn, texts: list[str]) -> str:
    """The decimal mark that the column shows, or else the table's. Empty if it is unknown, or if both are used."""
    if raw.mark_is_chosen:
        return raw.mark
    own = marks_shown(texts[:SAMPLED]) or marks_shown(texts)
    if own:
        return own.pop() if len(own) == 1 else ""
    if raw.mark == "," or not _points_may_part_thousands(raw, texts):
        return raw.mark
    return "," if is_money(raw.sample[0]) else ""  # money has no thousandths, but a measurement may


def _points_may_part_thousands(raw: RawColumn, texts: list[str]) -> bool:
    """Whether cells such as 1.200 stand beside a good share of cells such as 950.

    As a decimal, the one would be written 1.2, or the other 950.000. A negative number may be a code, and does not count.
    """
    digits = [re.sub(r"[^\d.,−-]", "", text) for text in texts]
    pointed = list(filter(_THOUSANDS.fullmatch, digits))
    hundreds = list(filter(_HUNDREDS.fullmatch, digits))
    if is_money(raw.sample[0]):
        return bool(pointed and hundreds)
    return any(text.endswith("0") for text in pointed) and len(hundreds) >= FEWEST_HUNDREDS * len(digits)


def _doubt_about_mark(raw: RawColumn, texts: list[str], mark: str) -> Decided | None:
    """The note that a cell such as 1.106 needs, if neither the user nor its own column settles the mark."""
    if raw.mark_is_chosen or marks_shown(texts[:SAMPLED]):
        return None
    if mark == ",":
        return Decided.THOUSANDS if raw.mark != "," else None
    in_doubt = raw.stored_numbers is not None or is_money(raw.sample[0])
    return Decided.DECIMAL_MARK if in_doubt and not marks_shown(texts) else None


def _under_mark(text: str, mark: str) -> float:
    """NaN unless the text has just one reading."""
    readings = {reading for each in mark or MARKS if (reading := number(text, each)) is not None}
    return readings.pop() if len(readings) == 1 else np.nan


def _undecided_mark(raw: RawColumn, text: str) -> TableError:
    return TableError(
        f"{_cell_name(raw, raw.texts.index(text))}: {shown(text)} may have a decimal mark or a thousands separator.",
        Remedy(("read 1.234 as a little over one",), decimal="point"),
        Remedy(("read 1,234 as a little over one",), decimal="comma"),
    )


def _checked(raw: RawColumn, column: Column, lenient: bool) -> Column:
    """For cells that are not missing, and yet gave no finite number."""
    suspects = np.flatnonzero(~(np.abs(column.values) <= LARGEST))
    unreadable = {text for text in {raw.texts[place] for place in suspects.tolist()} if not raw.is_missing(text)}
    if not unreadable:
        return column
    wrong = raw.places_of(unreadable)
    first, values = int(wrong[0]), column.values.copy()
    values[wrong] = np.nan
    column, is_no_number = replace(column, values=values), np.isnan(column.values[first])
    if lenient:
        return column.noting(*raw.decisions_at(Decided.UNREADABLE_CELLS, wrong, raw.texts[first]))
    fault = "is not a number" if is_no_number else "is infinite, or too large"
    if raw.texts[first].count('"') == 1:
        fault += "; it has a quotation mark that is never closed"
    if len(wrong) > 1:
        fault += f", and {len(wrong) - 1:,} more of its cells cannot be read"
    remedy = Remedy.retyping(raw.name, "number", "count such cells as missing")
    return replace(column, refusal=TableError(f"{_cell_name(raw, first)}: {shown(raw.texts[first])} {fault}.", remedy))


def _with_percent_checked(raw: RawColumn, column: Column, lenient: bool) -> Column:
    """60 among 12% and 45% would be a hundred times too large."""
    if lenient or column.refusal or "%" not in "".join(raw.texts):
        return column
    bare = [place for place in np.flatnonzero(np.abs(column.values) > 1).tolist() if "%" not in raw.texts[place]]
    if not bare:
        return column
    cause = f"{_cell_name(raw, bare[0])}: {shown(raw.texts[bare[0]])} lacks the % that others have."
    return replace(column, refusal=TableError(cause, Remedy.retyping(raw.name, "number", "read each cell as written")))


def _cell_name(raw: RawColumn, place: int) -> str:
    return f"Column {shown(raw.name)}, row {raw.row_numbers[place]}"


def with_codes_read(column: Column, raw: RawColumn, as_missing: bool) -> Column:
    """Repeated codes far outside the rest become missing, if they may. Otherwise they are only pointed out."""
    gaps = {raw.texts[place] for place in np.flatnonzero(np.isnan(column.values)).tolist()}
    letters = set(filter(STATA_MISSING.fullmatch, gaps))
    notes = raw.decisions_at(Decided.DECLARED_MISSING, raw.places_of(letters), " or ".join(sorted(letters)))
    codes = _far_codes(column.present)
    missing = _surely_coded(column.values, codes) & as_missing
    possible = np.isin(column.values, codes) & ~missing
    for kind, marked in ((Decided.MISSING_CODE, missing), (Decided.POSSIBLE_MISSING_CODE, possible)):
        named = " or ".join(map(number_text, np.unique(column.values[marked]).tolist()))
        notes += raw.decisions_at(kind, np.flatnonzero(marked), named)
    return replace(column, values=np.where(missing, np.nan, column.values)).noting(*notes)


def _surely_coded(values: Array, codes: list[float]) -> Array:
    """Which cells hold a code that can hardly be data. A 9 or a −1 beside 1 to 5 may be, and so may one 66 and one 77."""
    coded = np.isin(values, [code for code in codes if not -7 < code < 10])
    found = values[coded]
    may_be_outliers = len(found) == 2 and found[0] != found[1] and np.abs(found).max() < 100
    return coded & (len(found) > 1 and not may_be_outliers)


def _far_codes(values: Array) -> list[float]:
    """Both ends are tried at once, since a code at one would stretch the range that the other is measured against."""
    distinct, counts = np.unique(values, return_counts=True)
    lowest, highest = (_leading_codes(distinct[::step], counts[::step]) for step in (1, -1))
    for low, high in sorted(product(range(lowest + 1), range(highest + 1)), key=sum, reverse=True):
        below, rest, above = np.split(distinct, [low, max(low, len(distinct) - high)])
        if len(rest) >= 2 and all(_is_far(code, rest) for code in (*below, *above)):
            return [*below.tolist(), *above.tolist()]
    return []


def _leading_codes(distinct: Array, counts: Array) -> int:
    for place, value in enumerate(distinct[:MOST_CODES]):
        is_repeated_code = counts[place] > 1 and (value in _SMALL_CODES or _is_round(value))
        if not (_is_usual_code(value) or is_repeated_code or (place == 0 and _is_round(value))):
            return place
    return len(distinct[:MOST_CODES])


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
        is_apart = (rest[0] > 0 and len(rest) > 3) if code in _SMALL_CODES else (rest[0] > 0 or (rest % 1 == 0).all())
        return bool(against_the_sign and is_apart and -code != rest[-1])
    if code in (66, 77, 88) and len(rest) < VARIED and span != len(rest) - 1:  # one of a few levels, beside no scale
        return False
    large = np.abs(rest[np.abs(rest) > 20])
    like_prices = len(large) > 1 and np.mean(large % 10 == 9) > 0.3
    return against_the_sign or (gap > span and gap > abs(code) / 2 and not like_prices)
