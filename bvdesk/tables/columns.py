"""Columns, and the conversions of their text to numbers, durations, dates and categories."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import compress, repeat
from typing import Literal

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.formatting import format_number, format_value
from bvdesk.core.samples import Array
from bvdesk.tables import cells
from bvdesk.tables.cells import (
    CellKind,
    cell_kind,
    implied_decimal_marks,
    is_money,
    is_number,
    parse_number,
    split_unit,
)
from bvdesk.tables.decisions import Decision, DecisionKind, Omission, record_rows
from bvdesk.tables.options import TableError, Workaround

SAMPLE_SIZE = 300  # cells
MAX_MAGNITUDE = 1e100


@dataclass(frozen=True, eq=False)
class RawColumn:
    """A column's cells as text, and what the table as a whole says about reading them."""

    name: str
    texts: list[str]
    row_numbers: Array  # (rows,)
    is_stored_number: Array | None = None  # (rows,): where the file holds a number, which no decimal mark applies to
    decimal_mark: str = "."  # the table's; empty if it is unknown
    is_mark_chosen: bool = False  # by the user; otherwise a column may imply its own
    missing_markers: frozenset[str] | None = None  # those that the user chose, in lower case
    unnamed_index: int | None = None  # its index among the columns, if its source gave it no name

    def is_missing(self, text: str) -> bool:
        if self.missing_markers is None:
            return cells.is_missing(text)
        if not text or text.lower() in self.missing_markers:
            return True
        return parse_number(text, self.decimal_mark or ".") in self._missing_numbers

    @cached_property
    def _missing_numbers(self) -> set[float]:
        """The values of the markers that are numbers, so that -999 also marks -999.0."""
        values = (parse_number(marker, self.decimal_mark or ".") for marker in self.missing_markers or ())
        return {value for value in values if value is not None}

    @cached_property
    def sample(self) -> list[str]:
        """Some cells that are not missing, from the whole length."""
        stride = math.ceil(len(self.texts) / SAMPLE_SIZE)
        present = [text for text in self.texts[::stride] if not self.is_missing(text)]
        return present or [text for text in dict.fromkeys(self.texts) if not self.is_missing(text)][:SAMPLE_SIZE]

    @property
    def spelled_texts(self) -> list[str]:
        """The cells that the file holds as text, and not as numbers."""
        if self.is_stored_number is None:
            return self.texts
        return list(compress(self.texts, (~self.is_stored_number).tolist()))

    def rows_with(self, texts: set[str]) -> Array:
        return np.flatnonzero([text in texts for text in self.texts] if texts else [])

    def record_rows(self, kind: DecisionKind, rows: Array, value: str) -> list[Decision]:
        return record_rows(kind, self.row_numbers[rows].tolist(), self.name, value)

    def describe_cell(self, row: int) -> str:
        return f"Column {format_value(self.name)}, row {self.row_numbers[row]}: {format_value(self.texts[row])}"


@dataclass(frozen=True, eq=False)
class Column:
    """A column of numbers or of categories."""

    name: str
    values: Array  # (rows,): numbers, or indices into `labels`; NaN where missing
    labels: tuple[str, ...] = ()  # the categories; empty for numbers
    omission: Omission | None = None  # why it is not an input
    decisions: tuple[Decision, ...] = ()
    refusal: TableError | None = None  # why it cannot be used as it is; raised only if the column is needed

    @property
    def present(self) -> Array:
        """The values that are not missing."""
        return self.values[~np.isnan(self.values)]

    @property
    def is_numeric_input(self) -> bool:
        return not (self.labels or self.omission)

    def note(self, kind: DecisionKind, value: str = "") -> "Column":
        """Return a copy with a further decision about the column as a whole."""
        return self.with_decisions([Decision(kind, self.name, value)])

    def with_decisions(self, decisions: list[Decision]) -> "Column":
        return replace(self, decisions=(*self.decisions, *decisions))

    def omit(self, omission: Omission) -> "Column":
        return replace(self, omission=omission)

    def refuse(self, cause: str, *workarounds: Workaround) -> "Column":
        return replace(self, refusal=TableError(cause, *workarounds))


# Numbers

MIN_HUNDREDS_SHARE = 0.1  # of a column's cells; fewer may be outliers among decimals
_MULTIPLIERS = {"k", "m", "b", "bn", "mn", "mio", "thousand", "million", "billion", "lakh", "crore"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_HUNDREDS = re.compile(r"(?!99|100|(\d)\1\1)[1-9]\d\d")  # but no code for a missing value
_MARK_WORKAROUNDS = (
    Workaround(("read 1.234 as a little over one",), decimal="point"),
    Workaround(("read 1,234 as a little over one",), decimal="comma"),
)


def to_numbers(raw: RawColumn, unit: str, lenient: bool) -> Column:
    """Convert to numbers, without their `unit`. Other cells refuse the column or, if it is `lenient`, count as missing."""
    values = None if unit else _parse_plain_numbers(raw)
    if values is not None:
        return _check_unreadable(raw, Column(raw.name, values), lenient)

    distinct = [text for text in dict.fromkeys(raw.spelled_texts) if not raw.is_missing(text)]
    numerals = [_strip_unit(text, unit) if unit else cells.strip_flag(text) for text in distinct]
    numeral_by_text = dict(zip(distinct, numerals, strict=True))
    mark = _find_decimal_mark(raw, numerals)
    value_by_text = {text: _parse_unambiguous(numeral, mark) for text, numeral in numeral_by_text.items()}
    values = np.array([value_by_text.get(text, np.nan) for text in raw.texts])
    if raw.is_stored_number is not None:
        stored = compress(raw.texts, raw.is_stored_number)
        values[raw.is_stored_number] = [np.nan if raw.is_missing(text) else float(text) for text in stored]
    column = Column(raw.name, values)

    if unit:
        column = column.note(DecisionKind.UNIT, unit)
    elif flagged := {text for text, numeral in numeral_by_text.items() if numeral != text}:
        rows = raw.rows_with(flagged)
        column = column.with_decisions(raw.record_rows(DecisionKind.FLAGS, rows, raw.texts[rows[0]]))
    if not mark and (text := _find_ambiguous(numeral_by_text)):
        cause = f"{raw.describe_cell(raw.texts.index(text))} may have a decimal mark or a thousands separator."
        return column.refuse(cause, *_MARK_WORKAROUNDS)
    doubt = _find_doubt_about_mark(raw, numerals, mark)
    if doubt and (text := _find_ambiguous(numeral_by_text)):
        column = column.note(doubt, text)
    column = _check_unreadable(raw, column, lenient)
    return column if lenient or column.refusal else _check_percent_signs(raw, column)


def find_common_unit(texts: list[str]) -> str:
    """Return the one unit that the cells have, if most have it. Bare numbers next to "1.2k" are not in its unit."""
    units = [unit for _, unit in filter(None, map(split_unit, texts))]
    if len(units) <= len(texts) / 2 or len(set(map(_unit_key, units))) > 1:
        return ""
    unit = Counter(units).most_common(1)[0][0]
    return "" if _unit_key(unit) in _MULTIPLIERS and any(map(is_number, texts)) else unit


def _unit_key(unit: str) -> str:
    """Return a key that is the same for "Years" and "year", but not for "ms" and "m"."""
    key = unit.casefold().rstrip(". ")
    return key.removesuffix("s") if len(key) > 2 else key


def _strip_unit(text: str, unit: str) -> str:
    parts = split_unit(text)
    return parts[0] if parts and _unit_key(parts[1]) == _unit_key(unit) else text


def _parse_plain_numbers(raw: RawColumn) -> Array | None:
    """Parse, quickly, the common column whose cells Python's `float` reads rightly. Return None for any other."""
    texts = raw.texts
    joined = "".join(raw.spelled_texts)
    if raw.missing_markers is not None or "_" in joined:
        return None
    if "," in joined or "." in joined:
        mark = _find_decimal_mark(raw, raw.sample)
        other_mark = "," if mark == "." else "."
        if raw.is_stored_number is not None or not mark or other_mark in joined:
            return None
        if mark == ",":
            texts = [text.replace(",", ".") for text in texts]
    sample = texts[:: len(texts) // SAMPLE_SIZE + 1]
    for searched in (sample, texts):  # a rare marker is not in the sample
        markers = {text: "nan" for text in {"", *searched} if len(text) < 8 and raw.is_missing(text)}
        with suppress(ValueError):
            return np.fromiter(map(float, map(markers.get, texts, texts)), float, len(texts))
    return None


def _parse_unambiguous(numeral: str, mark: str) -> float:
    """Return a numeral's value, or NaN unless it has just one. An empty `mark` stands for either."""
    values = {parse_number(numeral, candidate) for candidate in mark or cells.DECIMAL_MARKS}
    numbers = [value for value in values if value is not None]
    return numbers[0] if len(numbers) == 1 else np.nan


def _find_ambiguous(numeral_by_text: dict[str, str]) -> str:
    """Return the first text whose value depends on the decimal mark, or "" if there is none."""
    for text, numeral in numeral_by_text.items():
        if is_number(numeral) and np.isnan(_parse_unambiguous(numeral, "")):
            return text
    return ""


def _find_decimal_mark(raw: RawColumn, numerals: list[str]) -> str:
    """Return the decimal mark that the column implies, or else the table's. It is "" if unknown, or if both are used."""
    if raw.is_mark_chosen:
        return raw.decimal_mark
    if implied := implied_decimal_marks(numerals[:SAMPLE_SIZE]) or implied_decimal_marks(numerals):
        return implied.pop() if len(implied) == 1 else ""
    if raw.decimal_mark == "," or not _may_have_thousands_points(raw, numerals):
        return raw.decimal_mark
    return "," if is_money(raw.sample[0]) else ""  # money has no thousandths, but a measurement may


def _may_have_thousands_points(raw: RawColumn, numerals: list[str]) -> bool:
    """Say whether cells such as 1.200 stand among a good share of cells such as 950.

    As a decimal, the one would be written 1.2, or the other 950.000. A negative number may be a code, and does not count.
    """
    digits = [re.sub(r"[^\d.,−-]", "", text) for text in numerals]
    thousands = list(filter(_THOUSANDS.fullmatch, digits))
    hundreds = list(filter(_HUNDREDS.fullmatch, digits))
    if is_money(raw.sample[0]):
        return bool(thousands and hundreds)
    return any(text.endswith("0") for text in thousands) and len(hundreds) >= MIN_HUNDREDS_SHARE * len(digits)


def _find_doubt_about_mark(raw: RawColumn, numerals: list[str], mark: str) -> DecisionKind | None:
    """Return the note that a cell such as 1.106 needs, if neither the user nor its own column settles the mark."""
    if raw.is_mark_chosen or implied_decimal_marks(numerals[:SAMPLE_SIZE]):
        return None
    if mark == ",":
        return DecisionKind.THOUSANDS if raw.decimal_mark != "," else None
    is_in_doubt = raw.is_stored_number is not None or is_money(raw.sample[0])
    return DecisionKind.DECIMAL_MARK if is_in_doubt and not implied_decimal_marks(numerals) else None


def _check_unreadable(raw: RawColumn, column: Column, lenient: bool) -> Column:
    """Refuse the column if a cell that is not missing gave no finite number or, if `lenient`, count that as missing."""
    suspects = {raw.texts[row] for row in np.flatnonzero(~(np.abs(column.values) <= MAX_MAGNITUDE)).tolist()}
    rows = raw.rows_with({text for text in suspects if not raw.is_missing(text)})
    if not len(rows):
        return column
    first = int(rows[0])
    problem = "is not a number" if np.isnan(column.values[first]) else "is infinite, or too large"
    column = replace(column, values=column.values.copy())
    column.values[rows] = np.nan
    if lenient:
        return column.with_decisions(raw.record_rows(DecisionKind.UNREADABLE_CELLS, rows, raw.texts[first]))
    if raw.texts[first].count('"') == 1:
        problem += "; it has a quotation mark that is never closed"
    if len(rows) > 1:
        problem += f", and {len(rows) - 1:,} more of its cells cannot be read"
    workaround = Workaround.set_type(raw.name, "number", "count such cells as missing")
    return column.refuse(f"{raw.describe_cell(first)} {problem}.", workaround)


def _check_percent_signs(raw: RawColumn, column: Column) -> Column:
    """Refuse a 60 among 12% and 45%, which would be a hundred times too large."""
    if "%" not in "".join(raw.texts):
        return column
    for row in np.flatnonzero(np.abs(column.values) > 1).tolist():
        if "%" not in raw.texts[row]:
            workaround = Workaround.set_type(raw.name, "number", "read each cell as written")
            return column.refuse(f"{raw.describe_cell(row)} lacks the % that others have.", workaround)
    return column


# Durations and dates

_EPOCH = datetime(1970, 1, 1)
_PERIOD = re.compile(r"(\d{4})[- ]?([QM])(\d\d?)", re.IGNORECASE)  # a quarter or a month
_MONTH_AND_NUMBER = re.compile(r"[a-zA-Z]{3}-(\d\d)")
_FIRST_FIELD = re.compile(r"(?P<number>\d{1,2})(?P<separator>[-/.])")


def to_seconds(raw: RawColumn) -> Column:
    """Convert durations or times of day to seconds."""
    seconds = {text: cells.parse_seconds(text) for text in set(raw.texts) if not raw.is_missing(text)}
    column = Column(raw.name, np.array([seconds.get(text) for text in raw.texts], float))
    example = next(text for text in raw.sample if seconds[text] is not None)
    column = column.note(DecisionKind.DURATIONS, f"{format_value(example)} is {format_number(seconds[example] or 0)}")
    return _check_unreadable(raw, column, lenient=True)


def to_days(raw: RawColumn) -> Column:
    """Convert dates to days since 1970. In 01/02/2024 the month is first, unless the column has dots or a day above 12."""
    texts = [text for text in dict.fromkeys(raw.texts) if cell_kind(text) is CellKind.DATE]
    first_fields = filter(None, map(_FIRST_FIELD.match, texts))
    day_first = any(int(field["number"]) > 12 or field["separator"] == "." for field in first_fields)
    lacks_day = _are_months_of_years(texts)
    dates = {}
    for text in texts:
        checkpoint()
        with suppress(ValueError, OverflowError):
            dates[text] = _parse_date(f"1 {text}" if lacks_day else text, day_first or lacks_day)
    if dates and not any(re.search(r"\d{4}", text) for text in dates):
        dates = _choose_centuries(dates)
    days = {text: (date - _EPOCH).total_seconds() / cells.SECONDS_PER_DAY for text, date in dates.items()}
    column = Column(raw.name, np.array([days.get(text, np.nan) for text in raw.texts]))
    if dates:
        text, date = next(iter(dates.items()))
        column = column.note(DecisionKind.DATES_AS_DAYS, f"{format_value(text)} is {date.day} {date:%B %Y}")
    return _check_unreadable(raw, column, lenient=True)


def to_times(column: Column) -> Column:
    """Convert a column to numbers that rise with time. A category becomes days since 1970, or NaN if it is no date."""
    if not column.labels:
        return replace(column, omission=None)
    days = to_days(RawColumn(column.name, list(column.labels), np.arange(len(column.labels))))
    values = np.append(days.values, np.nan)[np.nan_to_num(column.values, nan=-1).astype(int)]
    return Column(column.name, values, decisions=days.decisions[:1])


def _parse_date(text: str, day_first: bool) -> datetime:
    from dateutil import parser

    with suppress(ValueError):  # many times quicker
        return datetime.fromisoformat(text).replace(tzinfo=None)
    if period := _PERIOD.fullmatch(text):
        year, unit, count = period.groups()
        return datetime(int(year), int(count) if unit in "Mm" else 3 * int(count) - 2, 1)
    text = re.sub(r"(?<=\d)([a-zA-Z]{3})(\d+):?", r" \1 \2 ", text)  # 13OCT2014:09:30
    return parser.parse(text, default=_EPOCH, dayfirst=day_first and not text[:4].isdecimal(), ignoretz=True)


def _are_months_of_years(texts: list[str]) -> bool:
    """Say whether Jan-15 is January 2015, as spreadsheets write it. It is the 15th only if the numbers fill a month."""
    numbers = [int(match[1]) for match in map(_MONTH_AND_NUMBER.fullmatch, texts) if match]
    if not texts or len(numbers) < len(texts):
        return False
    may_be_days = 1 <= min(numbers) <= max(numbers) <= 31 and len(set(numbers)) >= 28
    return not may_be_days


def _choose_centuries(dates: dict[str, datetime]) -> dict[str, datetime]:
    """Put dates with two-digit years in the centuries that bring them closest together: 59 to 78 are all in the 1900s."""
    from dateutil.relativedelta import relativedelta

    years = np.unique([date.year for date in dates.values()])
    before_widest_gap = years[np.diff(years, append=years[0] + 100).argmax()]
    century = relativedelta(years=100)
    return {text: date - century if date.year > before_widest_gap else date for text, date in dates.items()}


# Categories

MIN_FREQUENT_ROWS = 5  # for a spelling that is no slip
_WORDS_FOR_NOTHING = {"none", "nil", "missing", "unknown"}  # among categories, these are categories
_SIGNS = re.compile(r"[-+−–±/]+")
# Opposites in their common spellings. A column that holds nothing else has two categories.
_YES_NO = (("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("1.0", "0.0"), ("ja", "nein"), ("oui", "non"))
_SEXES = (("male", "female"), ("m", "f"), ("man", "woman"))


def to_categories(raw: RawColumn, merge: Literal["auto", "always", "never"] = "auto") -> Column:
    """Convert to categories, and merge the spellings of one word under the commonest of them.

    With "auto", spellings stay apart if letter case seems to tell the categories apart.
    """
    counts = Counter(raw.texts)
    kept_markers = _find_markers_that_are_categories(counts) if raw.missing_markers is None else []
    decisions = [Decision(DecisionKind.MARKER_AS_CATEGORY, raw.name, marker) for marker in kept_markers[:1]]
    texts = [text for text in counts if text in kept_markers or not raw.is_missing(text)]
    keys = {text: text for text in texts} if merge == "never" else _category_keys(texts)
    if merge == "auto" and (pair := _find_pair_told_apart_by_case(keys, counts)):
        keys = {text: " ".join(text.split()) for text in texts}
        decisions.append(Decision(DecisionKind.LETTER_CASE, raw.name, " and ".join(map(format_value, pair))))

    label_by_key: dict[str, str] = {}
    for text, _ in counts.most_common():
        if text in keys:
            label_by_key.setdefault(keys[text], text)
    if merged := next((text for text, key in keys.items() if label_by_key[key] != text), None):
        example = f"{format_value(merged)} and {format_value(label_by_key[keys[merged]])}"
        decisions.append(Decision(DecisionKind.SPELLINGS, raw.name, example))

    sorted_keys = sorted(label_by_key, key=lambda key: (key.casefold(), key))
    index_by_key = {key: index for index, key in enumerate(sorted_keys)}
    index_by_text = {text: index_by_key[key] for text, key in keys.items()}
    values = np.fromiter(map(index_by_text.get, raw.texts, repeat(np.nan)), float, len(raw.texts))
    return Column(raw.name, values, tuple(label_by_key[key] for key in sorted_keys), decisions=tuple(decisions))


def is_yes_or_no(texts: Iterable[str]) -> bool:
    """Say whether the texts are words such as yes and no, with nothing else but 1 and 0."""
    keys = set(map(spelling_key, set(texts)))
    return bool(_match_opposites(keys, _YES_NO)) and not keys <= {"0.0", "1.0"}


def spelling_key(text: str) -> str:
    """Return a key that is the same whatever the letter case and the spacing, and for 1 and 1.0."""
    if text[:1] in "01":
        value = parse_number(text, ".")
        if value in (0, 1):
            return repr(value)
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def _category_keys(texts: list[str]) -> dict[str, str]:
    """Map each text to a key. Texts with the same key are one category."""
    keys = {text: spelling_key(text) for text in texts}
    distinct = set(keys.values())
    if len(distinct) == 1 or (len(texts) > 8 and all(len(text) == 1 for text in texts)):
        return {text: text for text in texts}  # genotypes, or an alphabet: the case is the point
    if len(distinct) == 2:
        return keys
    without_full_stop = {key + ".": key for key in distinct}
    synonyms = _match_opposites(distinct, _YES_NO) or _match_opposites(distinct, _SEXES) or without_full_stop
    return {text: synonyms.get(key, key) for text, key in keys.items()}


def _find_pair_told_apart_by_case(keys: dict[str, str], counts: Counter[str]) -> list[str]:
    """Find two frequent spellings that differ only in letter case, such as Aa and AA, unless that is a typist's habit."""
    min_count = max(MIN_FREQUENT_ROWS, 0.02 * counts.total())
    spellings_by_word = defaultdict(list)  # the commonest first
    for text, count in counts.most_common():
        if text in keys and count >= min_count:
            spellings_by_word[text.casefold()].append(text)
    pairs = [texts[:2] for texts in spellings_by_word.values() if len(texts) > 1]
    pairs = [[first, second] for first, second in pairs if counts[second] >= counts[first] / 5]
    paired = [text for pair in pairs for text in pair]
    words = set(keys.values())
    has_plain_case = all(text in (text.lower(), text.upper(), text.title(), text.capitalize()) for text in paired)
    # A habit looks like red, Red, blue, Blue.
    is_habit = has_plain_case and any(len(text) > 2 for text in paired) and (len(pairs) > 1 or len(words) > 8)
    if not pairs or is_habit or _match_opposites(words, _YES_NO) or _match_opposites(words, _SEXES):
        return []
    return pairs[0]


def _match_opposites(keys: set[str], pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Map each key to its word in the first pair, if all the keys are of these pairs. Otherwise return no mapping."""
    # In T, F and N, the N may be a third answer. A letter needs its opposite, or its own word, in the column.
    for pair in pairs:
        if len(pair[0]) == 1 and not keys.issuperset(pair):
            for letter in keys.intersection(pair):
                if not any(len(key) > 1 and key.startswith(letter) for key in keys):
                    return {}
    words = {key: word for pair in pairs for key, word in zip(pair, pairs[0], strict=True) if key in keys}
    return words if len(words) == len(keys) and len(set(words.values())) == 2 else {}


def _find_markers_that_are_categories(texts: Counter[str]) -> list[str]:
    """Find the default markers of a missing value that look like the column's other categories."""
    markers = [text for text in texts if text.lower() in _WORDS_FOR_NOTHING]
    if any("+" in text and _SIGNS.fullmatch(text) for text in texts):
        markers += [text for text in texts if _SIGNS.fullmatch(text) and "+" not in text]
    if any(re.fullmatch(r"\.[a-z]{2,}", text) for text in texts):  # file types, and not Stata's .a to .z
        markers += [text for text in texts if re.fullmatch(r"\.[a-z]", text)]
    others = {text.upper() for text in texts} - {"NA", ""}
    are_short_codes = len(others) > 1 and all(2 <= len(text) <= 5 for text in others) and not others & {"YES", "TRUE"}
    if "NA" in texts and are_short_codes and sum(map(str.isupper, texts)) > 2:
        markers.append("NA")  # North America, or Namibia
    return markers
