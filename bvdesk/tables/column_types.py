"""Step 4: choosing each column's type, which of its numbers are codes for a missing value, and whether to leave it out."""

import re
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np

from bvdesk.core.formatting import format_number, format_value
from bvdesk.core.samples import Array
from bvdesk.tables.cells import (
    STATA_MISSING,
    CellKind,
    are_plain_numbers,
    cell_kind,
    is_currency,
    is_number,
    split_unit,
)
from bvdesk.tables.columns import (
    Column,
    RawColumn,
    find_common_unit,
    is_yes_or_no,
    to_categories,
    to_days,
    to_numbers,
    to_seconds,
)
from bvdesk.tables.decisions import DecisionKind, Omission
from bvdesk.tables.grid import ColumnSchema
from bvdesk.tables.options import ColumnType, Workaround

FEW_VALUES = 8  # so few distinct values serve as categories whatever they look like
_ZERO_PADDED = re.compile(r"0\d{2,}")
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Za-z\d ./_-]+|[a-z]+[ _-]?\d+|\d{5}-\d{4}")
_BOUND = re.compile(r"[<>~≤≥]=? ?[+-]?[\d.,]*\d|[\d.,]*\d ?\+")


def convert_declared_column(raw: RawColumn, schema: ColumnSchema, chosen: ColumnType | None) -> Column:
    """Convert a column as its file declares it, unless the user chose a type. "number" reads labelled codes as numbers."""
    if schema.is_categorical and schema.value_labels and chosen != "number":
        labels = {code: label for code, label in schema.value_labels.items() if not raw.is_missing(code)}
        raw = replace(raw, texts=[labels.get(text, text) for text in raw.texts])
    verbatim = replace(raw, missing_markers=frozenset("?")) if raw.missing_markers is None else raw
    if schema.is_categorical and not chosen and verbatim.sample:
        column = to_categories(verbatim, merge="never")
    else:
        column = convert_column(raw, chosen)
    if schema.omission and not chosen and column.omission is not Omission.DATE:
        return column.omit(schema.omission)
    return column


def convert_column(raw: RawColumn, chosen: ColumnType | None = None) -> Column:
    """Convert a column to the type that the user chose, or else to the one that its cells suggest."""
    if chosen == "text":
        return to_categories(replace(raw, missing_markers=frozenset()), merge="never")
    if not raw.sample:
        return Column(raw.name, np.full(len(raw.texts), np.nan), omission=Omission.EMPTY)
    if chosen == "category":
        return to_categories(raw, merge="always")
    if chosen == "number":
        return _force_numbers(raw)
    column = _infer_type(raw)
    if chosen == "ignore":
        column = column.omit(Omission.CHOSEN)
    return column if column.omission else screen_input(column, raw.unnamed_index)


def _kind_shares(raw: RawColumn) -> dict[CellKind, float]:
    counts = Counter(map(cell_kind, raw.sample))
    return {kind: counts[kind] / len(raw.sample) for kind in CellKind}


def _force_numbers(raw: RawColumn) -> Column:
    """Convert to numbers, and count whatever is not a number as missing."""
    shares = _kind_shares(raw)
    if shares[CellKind.DURATION] >= 0.5:
        column = to_seconds(raw)
    elif shares[CellKind.DATE] >= 0.5:
        column = to_days(raw)
    else:
        column = to_numbers(raw, find_common_unit(raw.sample), lenient=True)
        column = _handle_missing_codes(column, raw, as_missing=False)
    if not len(column.present) and not column.refusal:
        cause = f"Column {format_value(raw.name)} holds no numbers, only cells such as {format_value(raw.sample[0])}."
        return column.refuse(cause, Workaround.set_type(raw.name, "category", "use them"))
    return column


def _infer_type(raw: RawColumn) -> Column:
    if are_plain_numbers(raw.sample):
        return _infer_from_numbers(raw, unit="")
    shares = _kind_shares(raw)
    if shares[CellKind.DATE] > 0.8:
        return to_categories(raw).omit(Omission.DATE)
    if shares[CellKind.DURATION] > 0.8:
        return to_seconds(raw)
    unit = find_common_unit(raw.sample)
    n_quantities = sum(1 for text in set(raw.sample) if split_unit(text))
    if n_quantities <= FEW_VALUES and not is_currency(unit):
        unit = ""
    if not unit and (shares[CellKind.NUMBER] < 0.5 or is_yes_or_no(raw.sample)):
        return _check_for_measurements(to_categories(raw))
    return _infer_from_numbers(raw, unit)


def _infer_from_numbers(raw: RawColumn, unit: str) -> Column:
    """Convert a column whose cells mostly spell numbers. They may yet be codes, or the levels of a scale."""
    column = to_numbers(raw, unit, lenient=False)
    if not unit and (code := _find_example_code(raw, column)):
        return to_categories(raw).note(DecisionKind.CODES, code)
    if column.refusal and _is_scale_with_words(raw):
        return _note_first_word(to_categories(raw))
    return _handle_missing_codes(column, raw, as_missing=True) if raw.missing_markers is None else column


def _find_example_code(raw: RawColumn, numbers: Column) -> str:
    """Find a cell which shows that a column of digits holds codes: 00501, or KX 352115 among 569268 and the like."""
    if not all(text.isdecimal() or _CODE.fullmatch(text) or text.isupper() for text in raw.sample):
        return ""
    distinct = list(dict.fromkeys(raw.texts))
    if numbers.refusal:
        lettered = [text for text in distinct if _CODE.fullmatch(text) and not is_number(text)]
        return lettered[0] if len(lettered) > 1 else ""
    padded = next(filter(_ZERO_PADDED.fullmatch, distinct), "")
    is_measurement = len(padded) < 5 and len(distinct) > max(FEW_VALUES, len(raw.texts) / 4)  # bearings, 005 to 355
    return "" if is_measurement else padded


def _is_scale_with_words(raw: RawColumn) -> bool:
    """Recognise a scale such as 1, 2, 3, 4+, or playing cards. A word that stands only once is more likely a slip."""
    counts = Counter(text for text in raw.texts if not raw.is_missing(text))
    if len(counts) > 30:
        return False
    is_repeated = [count > 1 for text, count in counts.items() if not is_number(text)]
    return sum(is_repeated) > 1 or (len(counts) <= 12 and is_repeated == [True])


def _note_first_word(column: Column) -> Column:
    words = [label for label in column.labels if not is_number(label)]
    return column.note(DecisionKind.NOT_ALL_NUMBERS, words[0]) if words else column


def _check_for_measurements(column: Column) -> Column:
    """Point out, leave out or refuse a column of categories that mostly look like measurements."""
    labels = column.labels[:2000]
    measurements = [label for label in labels if is_number(label) or _BOUND.fullmatch(label) or split_unit(label)]
    if len(measurements) < max(3, 0.7 * len(labels)):
        return column
    has_bare_numbers = any(map(is_number, measurements))
    if len(measurements) <= FEW_VALUES or any(map(_CODE.fullmatch, measurements)):
        return _note_first_word(column) if has_bare_numbers else column
    if len(column.labels) > len(column.present) / 2:  # too many for categories
        return column.omit(Omission.UNREADABLE if has_bare_numbers else Omission.MIXED_UNITS)
    if not has_bare_numbers:
        return column
    word = next((label for label in labels if not is_number(label)), "")
    return column.refuse(
        f"Column {format_value(column.name)} has numbers, and also {format_value(word)}.",
        Workaround.set_type(column.name, "number", "count such cells as missing"),
        Workaround.set_type(column.name, "category", "use numbers and words alike as categories"),
    )


# Numbers such as −999 that stand for a missing value

MAX_CODES_PER_END = 5  # as with 995 to 999
MIN_VARIED = 10  # distinct values; fewer are levels, such as the doses 1, 10, 100 and 1000
_CODE_DIGITS = re.compile(r"(\d)\1{2,}|66|77|88|9+[6-9]|99+\d|9+(8+|7+)|32767|32768|65535")
_SMALL_CODES = (*range(-6, 0), -11, -22, -33, -44, -55, 7, 8, 9)  # which must be repeated
_ROUND = re.compile(r"[1-9]0{2,}")


def _handle_missing_codes(column: Column, raw: RawColumn, as_missing: bool) -> Column:
    """Point out codes far outside the other values. With `as_missing`, those that can hardly be data become missing."""
    missing_texts = {raw.texts[row] for row in np.flatnonzero(np.isnan(column.values)).tolist()}
    letters = set(filter(STATA_MISSING.fullmatch, missing_texts))
    decisions = raw.record_rows(DecisionKind.DECLARED_MISSING, raw.rows_with(letters), " or ".join(sorted(letters)))
    codes = _find_far_codes(column.present)
    is_missing = _is_surely_code(column.values, codes) & as_missing
    is_doubtful = np.isin(column.values, codes) & ~is_missing
    for kind, mask in ((DecisionKind.MISSING_CODE, is_missing), (DecisionKind.POSSIBLE_MISSING_CODE, is_doubtful)):
        examples = " or ".join(map(format_number, np.unique(column.values[mask]).tolist()))
        decisions += raw.record_rows(kind, np.flatnonzero(mask), examples)
    return replace(column, values=np.where(is_missing, np.nan, column.values)).with_decisions(decisions)


def _is_surely_code(values: Array, codes: list[float]) -> Array:
    """Mark the values that can hardly be data. A 9 or a −1 among 1 to 5 may be, and so may one 66 and one 77."""
    is_code = np.isin(values, [code for code in codes if not -7 < code < 10])
    coded = values[is_code]
    may_be_outliers = len(coded) == 2 and coded[0] != coded[1] and np.abs(coded).max() < 100
    return is_code & (len(coded) > 1 and not may_be_outliers)


def _find_far_codes(values: Array) -> list[float]:
    """Find the codes at both ends at once, since one would stretch the range that the other is measured against."""
    distinct, counts = np.unique(values, return_counts=True)
    max_low = _count_leading_codes(distinct, counts)
    max_high = _count_leading_codes(distinct[::-1], counts[::-1])
    for n_low, n_high in sorted(product(range(max_low + 1), range(max_high + 1)), key=sum, reverse=True):
        below, rest, above = np.split(distinct, [n_low, max(n_low, len(distinct) - n_high)])
        if len(rest) >= 2 and all(_is_far(code, rest) for code in (*below, *above)):
            return [*below.tolist(), *above.tolist()]
    return []


def _count_leading_codes(distinct: Array, counts: Array) -> int:
    candidates = distinct[:MAX_CODES_PER_END]
    for index, value in enumerate(candidates):
        is_repeated_code = counts[index] > 1 and (value in _SMALL_CODES or _is_round(value))
        if not (_is_common_code(value) or is_repeated_code or (index == 0 and _is_round(value))):
            return index
    return len(candidates)


def _is_common_code(value: float) -> bool:
    """Recognise 77, 98, −999.9, 888888 and so on; and −9, −8 or −7."""
    digits = f"{abs(value):.12g}".replace(".", "")
    return (abs(value) > 60 and bool(_CODE_DIGITS.fullmatch(digits))) or value in (-9, -8, -7)


def _is_round(value: float) -> bool:
    """Recognise one digit and then zeros, from 100 on; or a value so large that no measurement is."""
    return abs(value) >= 1e30 or (value % 1 == 0 and bool(_ROUND.fullmatch(f"{abs(value):.0f}")))


def _is_far(code: float, rest: Array) -> bool:
    """Say whether a possible code stands apart from `rest`, the other distinct values in ascending order."""
    gap = max(rest[0] - code, code - rest[-1])
    span = rest[-1] - rest[0]
    is_only_negative = code < 0 <= rest[0]
    is_scale = span == len(rest) - 1  # such as 1 to 5
    if _is_round(code):
        are_levels = len(rest) < MIN_VARIED or np.mean([_is_round(value) for value in rest[-MIN_VARIED:]]) > 0.3
        min_spans = 1.0 if code < 0 else 3.0
        if is_only_negative:
            min_spans = 0.1
        return not are_levels and gap > min_spans * span and gap > abs(code) / 2
    if 0 < code < 10:
        return gap > 2 and rest[0] in (0, 1) and is_scale
    if abs(code) < 60:  # which may mirror the highest value, or carry the scale on through 0
        is_apart = (rest[0] > 0 and len(rest) > 3) if code in _SMALL_CODES else (rest[0] > 0 or (rest % 1 == 0).all())
        return bool(is_only_negative and is_apart and -code != rest[-1])
    if code in (66, 77, 88) and len(rest) < MIN_VARIED and not is_scale:  # one of a few levels
        return False
    large = np.abs(rest[np.abs(rest) > 20])
    are_like_prices = len(large) > 1 and np.mean(large % 10 == 9) > 0.3
    return is_only_negative or (gap > span and gap > abs(code) / 2 and not are_like_prices)


# Columns that say nothing, or only name the rows

FEW_IDS = 12  # distinct values; up to so many, a column that is named like an id is left as it is
MAX_ID_CATEGORIES = 200
MIN_LONG_ID = 100_000
SERIAL_DATES = 36_526, 51_136  # the years 2000 to 2039, as spreadsheets count days
ID_NAME = re.compile(r"(?i:(^|[\s_.-])(id|uuid|key)$|^id[\s_.-])|[a-z]I[dD]$")
_SERIAL_NAME = re.compile(r"(?i:\w[\s_.-]+(no|nr|num|number)\.?$|#$|^row.?names$|^unnamed: 0$)|[a-z](No|Nr|Number)$")
_ROW_NAME = re.compile(
    r"(index|idx|rows?|row[\s_.]?names?|no|nr|n°|№|num|number|nummer|serial|obs|observation|case|record|entry|sample|"
    r"subject|participant|respondent|patient|person|student|unnamed: \d+|__index_level_\d+__|\.\.\.1)\.?",
    re.IGNORECASE,
)
_COUNTER_NAME = re.compile(r"^id|(id|nr|num|number)$", re.IGNORECASE)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")
_DATE_NAME = re.compile(r"(^|[\s_.-])(date|datetime|timestamp|datum)($|[\s_.-])", re.IGNORECASE)


def screen_input(column: Column, unnamed_index: int | None) -> Column:
    """Decide how a column serves as an input: as it is, not at all, or as categories if its numbers are ids that repeat.

    `unnamed_index` is the column's index if its source gave it no name, and otherwise None.
    """
    present = column.present
    distinct = np.unique(present)
    if len(distinct) < 2 and not column.refusal:
        n_missing = len(column.values) - len(present)
        is_tick_box = min(len(present), n_missing) >= max(3, 0.1 * len(column.values))  # either an x or a blank, say
        omission = Omission.CONSTANT if len(distinct) else Omission.EMPTY
        return column if is_tick_box else column.omit(omission)
    is_mostly_distinct = len(distinct) > max(FEW_VALUES, len(present) / 2)
    is_whole = not column.labels and bool((distinct % 1 == 0).all())
    if ID_NAME.search(column.name) and (is_whole or column.labels):
        is_in_blocks = len(distinct) > FEW_IDS and np.count_nonzero(np.diff(present)) < len(distinct)  # as in a panel
        if is_mostly_distinct or is_in_blocks or len(distinct) > MAX_ID_CATEGORIES:
            return column.omit(Omission.ID)
        if is_whole and len(distinct) > FEW_IDS:
            return _ids_to_categories(column, distinct)
    if column.labels:
        return column.omit(Omission.FREE_TEXT) if is_mostly_distinct else column
    if _is_numeric_date(column, distinct, is_whole):
        return column.omit(Omission.DATE)
    if is_whole and len(distinct) > FEW_VALUES and SERIAL_DATES[0] <= distinct[0] < distinct[-1] <= SERIAL_DATES[1]:
        column = column.note(DecisionKind.POSSIBLE_DATES)
    may_be_serial = is_whole and len(distinct) == len(present) >= MIN_VARIED
    return _screen_serial_numbers(column, distinct, unnamed_index) if may_be_serial else column


def _screen_serial_numbers(column: Column, distinct: Array, unnamed_index: int | None) -> Column:
    """Screen whole numbers of which no two are alike. The more they look like row numbers, the less their name must say."""
    steps = np.diff(column.present)
    counts_up = bool((steps == 1).all())
    counts_rows = counts_up and distinct[0] in (0, 1)
    if counts_rows and (unnamed_index is not None or _COUNTER_NAME.search(column.name)):
        return column.omit(Omission.ROW_COUNTER)
    is_unnamed_first = unnamed_index == 0
    is_in_order = bool((steps > 0).all() or (np.diff(distinct) == 1).all())
    if is_in_order and (is_unnamed_first or _ROW_NAME.fullmatch(column.name)):
        return column.omit(Omission.ROW_COUNTER if counts_up else Omission.ID)
    if _SERIAL_NAME.search(column.name) or (is_unnamed_first and np.median(distinct) >= MIN_LONG_ID):
        return column.omit(Omission.ID)
    return column.note(DecisionKind.COUNTER_KEPT) if counts_rows else column


def _is_numeric_date(column: Column, distinct: Array, is_whole: bool) -> bool:
    """Recognise dates such as 20240105 or, if the name says so, a spreadsheet's serial numbers or seconds since 1970."""
    if is_whole and len(distinct) > FEW_VALUES and all(_COMPACT_DATE.fullmatch(f"{value:.0f}") for value in distinct):
        return True
    has_date_name = _DATE_NAME.search(column.name) if is_whole else _DATE_NAME.fullmatch(column.name)
    return bool(has_date_name and len(column.present) and np.median(column.present) > 10_000)


def _ids_to_categories(column: Column, distinct: Array) -> Column:
    indices = np.where(np.isnan(column.values), np.nan, np.searchsorted(distinct, column.values))
    labels = tuple(f"{value:.0f}" for value in distinct)
    return Column(column.name, indices, labels).note(DecisionKind.CODES, labels[0])
