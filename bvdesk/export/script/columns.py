"""How a script reads each column's cells. Where the file is at hand, each way is checked against bvdesk's own reading."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.diagnosis.table import Table
from bvdesk.export.script.parts.cells import to_category, to_days, to_number, to_seconds
from bvdesk.tables.cells import implied_decimal_marks, parse_number
from bvdesk.tables.columns import Column, to_times
from bvdesk.tables.decisions import DecisionKind
from bvdesk.tables.reading import ParsedTable
from bvdesk.tables.splitting.calendar import read_months
from bvdesk.tables.splitting.statistics import number_levels

CellReader = partial[Any]  # one of the functions of `parts.cells`, with its options

MAX_CHECKED_ROWS = 5000  # besides those whose value is missing
EXAMPLE_CELLS = 10  # that show which readers are worth trying on a whole column
USUAL_MARKERS = ("-", "?", "n/a", "na", "nan", "null")
_PANDAS_MARKERS = (
    *("", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"),
    *("<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"),
)
_DAY_PATTERNS = (
    *(mark.join(order) for order in (("%m", "%d", "%Y"), ("%d", "%m", "%Y"), ("%Y", "%m", "%d")) for mark in "/.-"),
    *(mark.join(order) for order in (("%m", "%d", "%y"), ("%d", "%m", "%y")) for mark in "/.-"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%Y%m%d"),
)
_TIME_PATTERNS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
# A quarter is read as a month, which keeps the order.
_PERIOD_PATTERNS = ("%Y-%m", "%YM%m", "%b-%y", "%b %Y", "%B %Y", "%b-%Y", "%b%Y", "%YQ%m", "%Y-Q%m", "%Y Q%m")
_MONTH_PATTERNS = ("%b", "%B")
_DATE_READERS = (
    partial(to_days),
    *(partial(to_days, pattern=day + time) for time, day in product(_TIME_PATTERNS, _DAY_PATTERNS)),
    *(partial(to_days, pattern=period) for period in _PERIOD_PATTERNS + _MONTH_PATTERNS),
)


@dataclass(frozen=True)
class ColumnReading:
    """How the cells of one column become numbers or categories."""

    reader: CellReader
    is_plain: bool = False  # whether pandas by itself reads them as bvdesk does
    misread_row: int | None = None  # the number of the first row that the reader reads in another way than bvdesk


def guess_reading(table: Table, name: str, is_category: bool) -> ColumnReading:
    """Choose a reader without the file, from what bvdesk noted of the column."""
    kinds = {decision.kind for decision in table.frame.decisions if decision.column == name}
    if is_category:
        markers = USUAL_MARKERS if table.missing is None else tuple(marker.lower() for marker in table.missing)
        is_marker_kept = DecisionKind.MARKER_AS_CATEGORY in kinds or dict(table.types).get(name) == "text"
        return ColumnReading(
            _reader(to_category, missing=() if is_marker_kept else markers, merge=DecisionKind.SPELLINGS in kinds)
        )
    if DecisionKind.DURATIONS in kinds:
        return ColumnReading(partial(to_seconds))
    if DecisionKind.DATES_AS_DAYS in kinds:
        return ColumnReading(partial(to_days))
    thousands = "." if table.decimal == "comma" or DecisionKind.THOUSANDS in kinds else _guess_thousands(table, name)
    return ColumnReading(_reader(to_number, thousands=thousands, missing=_missing_codes(table, name)))


def _guess_thousands(table: Table, name: str) -> str:
    """Tell from a column's stored values which marks may part thousands in its file. It is "" for the usual comma."""
    frame = table.frame
    if not table.has_rows or table.file is None or table.decimal == "point":
        return ""
    values = np.nan_to_num(frame.inputs[:, frame.names.index(name)] if name in frame.names else frame.target)
    if np.abs(values).max() < 1000:
        return " "
    return "" if (values % 1).any() else ".,"


def guess_time_reading(table: Table, name: str) -> ColumnReading:
    """Choose a reader for a column of times without the file. It holds dates, unless it is one of the numeric inputs."""
    frame = table.frame
    is_numeric_input = name in frame.names and not frame.categories[frame.names.index(name)]
    return guess_reading(table, name, is_category=False) if is_numeric_input else ColumnReading(partial(to_days))


def find_reading(
    table: Table, parsed: ParsedTable, name: str, is_category: bool, as_order: bool = False
) -> ColumnReading:
    """Choose the reader that agrees best with bvdesk on the file's cells. `as_order` asks only for the same order."""
    index = parsed.body.names.index(name)
    column = parsed.columns[index] if is_category else _as_numbers(parsed.columns[index])
    cells = _Cells.of(parsed, index, column)
    codes = _missing_codes(table, name)
    candidates = _category_readers(cells, codes) if column.labels else _number_readers(cells, codes)
    misread_rows = {}
    for reader in candidates:
        misread_rows[reader] = cells.row_numbers[cells.misordered(reader) if as_order else cells.misread(reader)]
        if not len(misread_rows[reader]):
            break
    best, rows = min(misread_rows.items(), key=lambda pair: len(pair[1]))
    return ColumnReading(best, _is_plain(parsed.texts(index), column), int(rows[0]) if len(rows) else None)


def _as_numbers(column: Column) -> Column:
    """Convert a column of dates, or of the names of months, as the reader does when it needs their order."""
    months = read_months(column)
    return to_times(column) if months is None else Column(column.name, months)


def as_pandas_reads(text: str, all_texts: Iterable[str]) -> object:
    """Return the value that `read_csv` gives a cell, which depends on the others in its column."""
    present = set(all_texts).difference(_PANDAS_MARKERS)
    if {other.lower() for other in present} <= {"true", "false"}:
        return text.lower() == "true"
    return text if _as_floats(list(present)) is None else float(text)


@dataclass(frozen=True)
class _Cells:
    """Some of a column's cells as pandas hands them over, and bvdesk's values for them."""

    cells: Array  # of objects
    values: Array
    row_numbers: Array
    are_categories: bool

    @classmethod
    def of(cls, parsed: ParsedTable, index: int, column: Column) -> "_Cells":
        texts = np.array(parsed.texts(index), object)
        is_checked = np.isnan(column.values) & (texts != "")
        is_checked[:: len(texts) // MAX_CHECKED_ROWS + 1] = True
        if column.labels:
            is_checked[np.unique(texts, return_index=True)[1]] = True
        if parsed.grid.is_stored_number is not None:
            is_number = parsed.grid.is_stored_number[parsed.body.rows, parsed.body.headings[index].column]
            texts[is_number] = texts[is_number].astype(float)
        return cls(texts[is_checked], column.values[is_checked], parsed.row_numbers[is_checked], bool(column.labels))

    def read(self, reader: CellReader) -> Array:
        by_cell = {cell: reader(cell) for cell in set(self.cells)}
        return np.array([by_cell[cell] for cell in self.cells])

    def misread(self, reader: CellReader) -> Array:
        read = self.read(reader)
        if self.are_categories:
            return (_first_alike(read) != _first_alike(self.values)) | ((read == "") != np.isnan(self.values))
        return ~np.isclose(read, self.values, rtol=1e-9, atol=0, equal_nan=True)

    def misordered(self, reader: CellReader) -> Array:
        return number_levels(self.read(reader)) != number_levels(self.values)


def _first_alike(values: Array) -> Array:
    """Return, for each value, the position at which it first occurs. Two columns with equal results group rows alike."""
    _, first_positions, indices = np.unique(values, return_index=True, return_inverse=True)
    return first_positions[indices]


def _reader(function: Any, **options: Any) -> CellReader:
    """Bind the options that are set. The others keep the function's defaults, and stay out of the script."""
    return partial(function, **{name: value for name, value in options.items() if value})


def _number_readers(cells: _Cells, codes: tuple[float, ...]) -> Iterator[CellReader]:
    """Yield readers from the likeliest down. Of those for durations and dates, only the few that can read some cell."""
    examples = cells.cells[~np.isnan(cells.values)][:EXAMPLE_CELLS].tolist()
    has_decimal_comma = implied_decimal_marks(cell for cell in examples if isinstance(cell, str)) == {","}
    for thousands in (".", "") if has_decimal_comma else ("", "."):
        yield _reader(to_number, thousands=thousands, missing=codes)
    for reader in (partial(to_seconds), *_DATE_READERS):
        if not all(math.isnan(reader(cell)) for cell in examples):
            yield reader


def _category_readers(cells: _Cells, codes: tuple[float, ...]) -> Iterator[CellReader]:
    """Yield readers from the simplest up. Only markers of missing values, and words such as y and yes, are spelled out."""
    marked = cells.cells[np.isnan(cells.values)]
    markers = tuple(
        sorted({*(str(cell).lower() for cell in marked if cell != ""), *(str(float(code)) for code in codes)})
    )
    yield _reader(to_category, missing=markers)
    merging = _reader(to_category, missing=markers, merge=True)
    yield merging
    if len(np.unique(cells.values[~np.isnan(cells.values)])) == 2:
        yield _reader(to_category, missing=markers, merge=True, synonyms=_synonyms(cells.read(merging), cells.values))


def _synonyms(words: Array, categories: Array) -> Mapping[str, str]:
    """Map each word to the first one that stands for the same category."""
    first_words = words[_first_alike(categories)]
    return {word: first for word, first in zip(words.tolist(), first_words.tolist(), strict=True) if word != first}


def _missing_codes(table: Table, name: str) -> tuple[float, ...]:
    """List the numbers that mark a missing value in a column, as the user, the file or bvdesk said."""
    texts = list(table.missing or ())
    for decision in table.frame.decisions:
        if decision.column == name and decision.kind in (DecisionKind.MISSING_CODE, DecisionKind.DECLARED_MISSING):
            texts += decision.value.split(" or ")
    numbers = {parse_number(text, ".") or parse_number(text, ",") for text in texts}
    codes = sorted(number for number in numbers if number is not None and np.isfinite(number))
    return tuple(int(code) if code.is_integer() and abs(code) < 1e15 else code for code in codes)


def _is_plain(texts: list[str], column: Column) -> bool:
    """Tell whether `read_csv` without options gives the column the values that bvdesk gave it."""
    cells = np.array(texts, object)
    is_missing = np.isin(cells, _PANDAS_MARKERS)
    if (is_missing != np.isnan(column.values)).any():
        return False
    present = cells[~is_missing]
    numbers = _as_floats(present.tolist())
    if not column.labels:
        return numbers is not None and bool(np.allclose(numbers, column.present, rtol=1e-12, atol=0))
    return bool((_first_alike(present if numbers is None else numbers) == _first_alike(column.present)).all())


def _as_floats(texts: list[str]) -> Array | None:
    joined = "".join(texts)
    if not joined.isascii() or "_" in joined:  # Python reads more than pandas does
        return None
    try:
        return np.array(texts, float)
    except ValueError:
        return None
