"""Step 2: finding the header, which is the rows above the data that name the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array
from bvdesk.tables.cells import COMMENT_MARKS, CellKind, cell_kind
from bvdesk.tables.grid import Grid
from bvdesk.tables.options import ReadingOptions

TOP_ROWS = 200  # that are examined
TOP_COLUMNS = 60  # likewise; of a wider table, the first ones and the last `END_COLUMNS`
END_COLUMNS = 10
TARGET_SEARCH_ROWS = 40  # in which the target's name is looked for
MAX_EXTRA_ROWS = 3  # of a header, above or below its row of names
_UNIT = re.compile(r"|[(\[].*[)\]]|:?-+:?")  # or the rule under a Markdown table's header


@dataclass(frozen=True)
class Header:
    """Where the header is, as indices of the grid's rows."""

    rows: tuple[int, ...]  # the one that gives the names comes first; empty if there is no header
    body_start: int


def find_header(grid: Grid, options: ReadingOptions) -> Header:
    if grid.schema:
        return Header((0,), 1)
    if options.header_row == 0:
        return Header((), 0)
    finder = _HeaderFinder(grid, options.skip_rows)
    if options.header_row is None:
        header = finder.find(options.target)
    elif options.header_row in grid.row_numbers:
        header = finder.extend_down(int(np.searchsorted(grid.row_numbers, options.header_row)))
    else:
        raise SettingError("header_row", f"row {options.header_row} is empty, or beyond the end.")
    if options.header_rows and header.rows:
        end = min(min(header.rows) + options.header_rows, len(grid.cells))
        return Header(tuple(range(min(header.rows), end)), end)
    return header


def name_key(name: str) -> str:
    """Return a key that is the same whatever a name's letter case and spacing."""
    return " ".join(name.replace("_", " ").casefold().split())


def is_comment(cells: list[str], n_fields: int, width: int) -> bool:
    """Say whether a row starts with a comment mark, and does not have the table's `width` in fields."""
    return cells[0].startswith(COMMENT_MARKS) and (n_fields != width or not any(cells[1:]))


def starts_with_comment_mark(texts: Array) -> Array:
    return np.logical_or.reduce([np.strings.startswith(texts, mark) for mark in COMMENT_MARKS])


class _HeaderFinder:
    """Finds the header among the first rows of a grid, by how they differ from the data.

    The lower half of those rows is taken to be data. It shows the *data columns*, which the data fill, and among them
    the *value columns*, which mostly hold numbers, dates or the like. A cell in a value column *matches* if it is of
    that kind. A row is *wide* if it fills most of the data columns, as a title does not.

    For example, with two value columns, weight and date::

        row 0   Field trial                        not wide: a title
        row 1   plot    weight   date              wide, with two mismatches: the names
        row 2           (kg)                       a unit, which continues the header
        row 3   north   4.2      2020-05-01        two matches, as in the next rows: the data start here

    `find` gives Header(rows=(1, 2), body_start=3). Where all the data are words, there are no value columns, and the
    header is the first wide row, unless its words recur below.
    """

    def __init__(self, grid: Grid, skip_rows: tuple[int, ...]) -> None:
        self._grid = grid
        all_columns = np.arange(grid.cells.shape[1])
        self._columns = np.union1d(all_columns[: TOP_COLUMNS - END_COLUMNS], all_columns[-END_COLUMNS:])
        self._width = int(np.bincount(grid.field_counts).argmax())
        marked = np.flatnonzero(starts_with_comment_mark(grid.cells[: 50 * TOP_ROWS, 0])).tolist()
        comments = [row for row in marked if is_comment(self._cells(row), grid.field_counts[row], self._width)]
        is_ignored = np.isin(np.arange(len(grid.cells)), comments) | np.isin(grid.row_numbers, skip_rows)
        self._rows: list[int] = np.flatnonzero(~is_ignored)[:TOP_ROWS].tolist() or [0]
        self._lower_half = self._rows[len(self._rows) // 2 :]
        self._kinds_by_row: dict[int, list[CellKind]] = {}

    def find(self, target: str) -> Header:
        """Find the header by the kinds of its cells. A row that holds the target's name takes precedence."""
        wide_rows = [row for row in self._rows if self._is_wide(row)] or self._rows
        header = self._find_above_values(wide_rows) if self._value_columns else self._find_among_words(wide_rows)
        naming_rows = self._rows_that_name(target) if target else []
        if not naming_rows:
            return header
        if inside := [row for row in header.rows if row in naming_rows]:
            return Header(_move_to_front(inside[0], header.rows), header.body_start)
        fullest = max(naming_rows[:3], key=self._count_filled)  # a title may name the target too
        return header if self._has_recurring_words(fullest) else self.extend_down(fullest)

    def extend_down(self, first: int) -> Header:
        """Return the header that starts at a row, with the rows of units or further names between it and the data."""
        end = first + 1
        limit = min(end + MAX_EXTRA_ROWS, len(self._grid.cells) - 2)
        while end < limit and self._continues_header(end):
            end += 1
        return Header(tuple(range(first, end)), end)

    def _extend_both_ways(self, lowest_wide: int) -> Header:
        first = lowest_wide
        while first > max(0, lowest_wide - MAX_EXTRA_ROWS) and self._belongs_to_header_below(first - 1):
            first -= 1
        end = self.extend_down(lowest_wide).body_start
        rows = tuple(range(first, end))
        return Header(_move_to_front(max(rows, key=self._count_names), rows), end)

    def _find_above_values(self, wide_rows: list[int]) -> Header:
        first_data = next((row for row in wide_rows if self._starts_data(row)), wide_rows[0])
        if self._has_numbers_for_names(first_data):
            return self.extend_down(first_data)
        above = [row for row in wide_rows if row < first_data and self._has_name(row)]
        if above:
            first_copy = next(row for row in above if self._cells(row) == self._cells(above[-1]))  # it may be repeated
            return self._extend_both_ways(first_copy)
        if self._count_mismatches(first_data) and not self._has_recurring_words(first_data):
            return self.extend_down(first_data)
        return self._without_names(first_data)

    def _find_among_words(self, wide_rows: list[int]) -> Header:
        first = next((row for row in wide_rows if not self._cells(row)[0].startswith("# ")), wide_rows[0])
        if not self._has_recurring_words(first):
            return self.extend_down(first)
        return self.extend_down(wide_rows[0]) if wide_rows[0] < first else self._without_names(first)

    def _without_names(self, first_data: int) -> Header:
        """Return an empty header, unless numpy wrote one as a comment: between blanks, its # is a field of its own."""
        above = first_data - 1
        if above >= 0 and self._grid.cells[above, 0] == "#" and self._grid.field_counts[above] == self._width + 1:
            return Header((above,), first_data)
        sparse_rows = [row for row in self._rows if row < first_data and not self._count_mismatches(row)]
        sparse_data = (row for row in sparse_rows if self._count_matches(row) or self._has_recurring_words(row))
        return Header((), next(sparse_data, first_data))

    def _belongs_to_header_below(self, row: int) -> bool:
        """Say whether a row is part of the header that lies under it, and not a title."""
        cells = self._cells(row)
        is_adjacent = self._grid.row_numbers[row] + 1 == self._grid.row_numbers[row + 1]
        if not is_adjacent or not any(cells[1:]) or cells[0].endswith(":") or cells[0].startswith(COMMENT_MARKS):
            return False
        counts_below = Counter(self._cells(row + 1))
        pairs = zip(self._data_cells(row), self._data_cells(row + 1), strict=True)
        completes_a_name = any(cell and (below in ("", cell) or counts_below[below] > 1) for cell, below in pairs)
        return self._count_names(row) >= self._count_names(row + 1) or completes_a_name

    def _continues_header(self, row: int) -> bool:
        cells = self._cells(row)
        if not any(cells[1:]) and len(cells) > 1:  # a section's title, unless it is the first column's unit
            return bool(_UNIT.fullmatch(cells[0]))
        if all(map(_UNIT.fullmatch, cells)) and not self._count_matches(row) and any(len(cell) > 1 for cell in cells):
            return True
        if not self._value_columns:
            return self._is_new_to_all_categories(row)
        return self._count_mismatches(row) > 0 and not self._count_matches(row) and not self._has_recurring_words(row)

    def _is_new_to_all_categories(self, row: int) -> bool:
        """Say whether several columns hold only a few different texts below this row, and none holds this row's."""
        cells = self._cells(row)
        below = self._cells_below(row)
        is_new = []
        for column in self._data_columns:
            categories = {other[column] for other in below}
            if len(categories) <= len(below) / 4:
                is_new.append(bool(cells[column]) and cells[column] not in categories)
        return len(is_new) > 1 and all(is_new)

    def _starts_data(self, row: int) -> bool:
        run = self._rows[self._rows.index(row) :][:3]
        is_data = [self._count_matches(other) > self._count_mismatches(other) for other in run]
        return is_data[0] and sum(is_data) > len(run) / 2

    def _has_numbers_for_names(self, row: int) -> bool:
        """Say whether the first wide row's numbers are names, such as years, wavelengths or pandas' 0, 1, 2."""
        index = self._rows.index(row)
        above = self._rows[:index]
        below = self._rows[index + 1 :][:20]
        below = [other for other in below if self._cells(other) != self._cells(row)]  # the header may be repeated
        if any(map(self._is_wide, above)) or not self._is_sequence(row) or any(map(self._is_sequence, below)):
            return False
        only_small_numbers = all(len(cell) < 3 for other in below for cell in self._cells(other))
        return len(self._value_columns) > 4 or not only_small_numbers  # among which 0, 1, 2 comes by chance

    def _is_sequence(self, row: int) -> bool:
        """Say whether a row holds years in order, or whole numbers in equal steps."""
        cells = self._grid.cells[row, :TOP_COLUMNS].tolist()
        numbers = [int(cell) for cell in cells if re.fullmatch(r"\d{1,9}", cell)]
        steps = set(np.diff(numbers).tolist())
        if len(numbers) < 2 or len(numbers) < 0.7 * min(len(self._value_columns), len(cells) - END_COLUMNS):
            return False
        are_years = all(1800 <= number <= 2100 for number in numbers)
        if are_years and len(numbers) >= len(self._value_columns) - 1:
            return min(steps) > 0 or max(steps) < 0
        counts_from_zero = numbers[:2] == [0, 1] and len(numbers) >= len(self._value_columns)
        return len(steps) == 1 and 0 not in steps and (counts_from_zero or len(numbers) > 4)

    def _has_recurring_words(self, row: int) -> bool:
        """Say whether most of the row's words come again in their columns, as names would only in a repeated header."""
        cells = self._cells(row)
        word_columns = [column for column, kind in enumerate(self._kinds(row)) if kind is CellKind.WORD]
        below = self._cells_below(row)
        if below and (below[0] == cells or below.count(cells) > len(below) / 5):
            return bool(word_columns)
        others = [other for other in below[MAX_EXTRA_ROWS:] if other != cells]  # a header's own rows may repeat a name
        n_recurring = sum(any(other[column] == cells[column] for other in others) for column in word_columns)
        return n_recurring > len(word_columns) / 2

    def _rows_that_name(self, target: str) -> list[int]:
        key = name_key(target)
        rows = [row for row in self._rows[:TARGET_SEARCH_ROWS] if key in map(name_key, self._grid.cells[row].tolist())]
        return [row for row in rows if self._count_filled(row) > 1]

    def _has_name(self, row: int) -> bool:
        """Say whether a row holds a column's name. A first row of data whose numbers are all missing does not."""
        if self._count_mismatches(row):
            return True
        return row == self._rows[0] and CellKind.WORD in self._kinds(row) and not self._has_recurring_words(row)

    def _is_wide(self, row: int) -> bool:
        n_columns = len(self._data_columns)
        return sum(map(bool, self._data_cells(row))) >= max(min(2, n_columns), 0.6 * n_columns)

    def _count_filled(self, row: int) -> int:
        return sum(map(bool, self._cells(row)))

    def _count_names(self, row: int) -> int:
        return len({cell for cell in self._data_cells(row) if not _UNIT.fullmatch(cell)})

    def _count_matches(self, row: int) -> int:
        kinds = self._kinds(row)
        return sum(kinds[column] is kind for column, kind in self._value_columns.items())

    def _count_mismatches(self, row: int) -> int:
        kinds = self._kinds(row)
        return sum(kinds[column] not in (kind, CellKind.MISSING) for column, kind in self._value_columns.items())

    @cached_property
    def _data_columns(self) -> list[int]:
        is_filled = np.array([self._cells(row) for row in self._lower_half], object) != ""
        return np.flatnonzero(is_filled.mean(axis=0) > 0.3).tolist()

    @cached_property
    def _value_columns(self) -> dict[int, CellKind]:
        kind_by_column: dict[int, CellKind] = {}
        for column in self._data_columns:
            counts = Counter(self._kinds(row)[column] for row in self._lower_half)
            del counts[CellKind.MISSING]
            for kind, count in counts.items():
                if kind is not CellKind.WORD and count > 0.7 * counts.total():
                    kind_by_column[column] = kind
        return kind_by_column

    def _cells(self, row: int) -> list[str]:
        return self._grid.cells[row, self._columns].tolist()

    def _data_cells(self, row: int) -> list[str]:
        cells = self._cells(row)
        return [cells[column] for column in self._data_columns]

    def _cells_below(self, row: int) -> list[list[str]]:
        return [self._cells(other) for other in self._rows if other > row]

    def _kinds(self, row: int) -> list[CellKind]:
        if row not in self._kinds_by_row:
            self._kinds_by_row[row] = list(map(cell_kind, self._cells(row)))
        return self._kinds_by_row[row]


def _move_to_front(first: int, rows: tuple[int, ...]) -> tuple[int, ...]:
    return (first, *(row for row in rows if row != first))
