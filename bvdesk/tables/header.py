"""Finding the header: the rows above the data that name the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.tables.cells import Shape, shape_of
from bvdesk.tables.grid import Grid
from bvdesk.tables.options import ReadingOptions

TOP_ROWS, TOP_COLUMNS = 200, 60  # looked at; of a wider table, the columns at both ends
_UNIT = re.compile(r"|[(\[].*[)\]]|:?-+:?")  # or the rule under a Markdown table's header
_COMMENT_MARKS = ("#", "%", "//")


@dataclass(frozen=True)
class Header:
    """Its rows are places in the grid."""

    rows: tuple[int, ...]  # the one that gives the names comes first; empty if there is no header
    body_start: int


def same_name(text: str) -> str:
    """Names are equal whatever their letter case and spacing."""
    return " ".join(text.replace("_", " ").casefold().split())


def is_comment(cells: list[str], length: int, width: int) -> bool:
    """A row that starts with a comment's mark, and does not have the table's `width` in fields."""
    return cells[0].startswith(_COMMENT_MARKS) and (length != width or not any(cells[1:]))


def find_header(grid: Grid, options: ReadingOptions) -> Header:
    if grid.schema:
        return Header((0,), 1)
    if options.header_row == 0:
        return Header((), 0)
    top = _Top(grid, options.skip_rows)
    if options.header_row is not None:
        if options.header_row not in grid.row_numbers:
            raise SettingError("header_row", f"row {options.header_row} is empty, or beyond the end.")
        header = top.header_from(int(np.searchsorted(grid.row_numbers, options.header_row)))
    else:
        header = top.header(options.target)
    if options.header_rows and header.rows:
        end = min(min(header.rows) + options.header_rows, len(grid.cells))
        return Header(tuple(range(min(header.rows), end)), end)
    return header


class _Top:
    """The first rows of a grid. Their lower half shows what each column usually holds."""

    def __init__(self, grid: Grid, skipped: tuple[int, ...]) -> None:
        self._grid = grid
        everything = np.arange(grid.cells.shape[1])
        self._columns = np.union1d(everything[: TOP_COLUMNS - 10], everything[-10:])
        self._width = int(np.bincount(grid.lengths).argmax())
        commented = np.logical_or.reduce([np.strings.startswith(grid.cells[:, 0], mark) for mark in _COMMENT_MARKS])
        comments = [
            row
            for row in np.flatnonzero(commented[: 50 * TOP_ROWS]).tolist()
            if is_comment(self._cells(row), grid.lengths[row], self._width)
        ]
        passed_over = np.isin(np.arange(len(grid.cells)), comments) | np.isin(grid.row_numbers, skipped)
        self._rows: list[int] = np.flatnonzero(~passed_over)[:TOP_ROWS].tolist() or [0]
        self._shapes_by_row: dict[int, list[Shape]] = {}

    def header(self, target: str) -> Header:
        found = self._above_the_values() if self._value_columns else self._among_words()
        if not target or not (naming := self._rows_that_name(target)):
            return found
        if inside := [row for row in found.rows if row in naming]:
            return Header((inside[0], *(row for row in found.rows if row != inside[0])), found.body_start)
        fullest = max(naming[:3], key=lambda row: sum(map(bool, self._cells(row))))  # a title may name the target too
        return found if self._recurs(fullest) else self.header_from(fullest)

    def header_from(self, first: int) -> Header:
        """With the rows of units or further names that stand between it and the data."""
        end = first + 1
        while end < min(first + 4, len(self._grid.cells) - 2) and self._continues_a_header(end):
            end += 1
        return Header(tuple(range(first, end)), end)

    def _above_the_values(self) -> Header:
        wide = [row for row in self._rows if self._is_wide(row)] or self._rows
        first_data = next((row for row in wide if self._starts_the_data(row)), wide[0])
        if self._counts_along(first_data):
            return self.header_from(first_data)
        above = [row for row in wide if row < first_data and self._has_a_name(row)]
        if above:  # of a header that is repeated, the first
            return self._whole_header(next(row for row in above if self._cells(row) == self._cells(above[-1])))
        if self._mismatches(first_data) and not self._recurs(first_data):
            return self.header_from(first_data)
        return self._without_names(first_data)

    def _among_words(self) -> Header:
        wide = [row for row in self._rows if self._is_wide(row)] or self._rows
        first = next((row for row in wide if not self._cells(row)[0].startswith("# ")), wide[0])
        if not self._recurs(first):
            return self.header_from(first)
        return self.header_from(wide[0]) if wide[0] < first else self._without_names(first)

    def _without_names(self, first_data: int) -> Header:
        """No header, unless numpy wrote it as a comment: between blanks, its # is a field of its own."""
        above = first_data - 1
        if above >= 0 and self._grid.cells[above, 0] == "#" and self._grid.lengths[above] == self._width + 1:
            return Header((above,), first_data)
        sparse = [row for row in self._rows if row < first_data and not self._mismatches(row)]
        return Header((), next((row for row in sparse if self._matches(row) or self._recurs(row)), first_data))

    def _whole_header(self, lowest_wide: int) -> Header:
        first = lowest_wide
        while first > max(0, lowest_wide - 3) and self._belongs_above(first - 1):
            first -= 1
        rows = [*range(first, lowest_wide), *self.header_from(lowest_wide).rows]
        names = max(rows, key=self._distinct_names)
        return Header((names, *(row for row in rows if row != names)), rows[-1] + 1)

    def _belongs_above(self, row: int) -> bool:
        """Whether a row is part of the header that lies under it, and not a title."""
        cells, below = self._cells(row), self._cells(row + 1)
        adjacent = self._grid.row_numbers[row] + 1 == self._grid.row_numbers[row + 1]
        if not adjacent or not any(cells[1:]) or cells[0].endswith(":") or cells[0].startswith(_COMMENT_MARKS):
            return False
        times = Counter(below)
        completes = any(cell and (under in ("", cell) or times[under] > 1) for cell, under in self._usual(cells, below))
        return self._distinct_names(row) >= self._distinct_names(row + 1) or completes

    def _continues_a_header(self, row: int) -> bool:
        cells = self._cells(row)
        if not any(cells[1:]) and len(cells) > 1:  # a section's title, unless it is the first column's unit
            return bool(_UNIT.fullmatch(cells[0]))
        if all(map(_UNIT.fullmatch, cells)) and not self._matches(row) and any(len(cell) > 1 for cell in cells):
            return True
        if not self._value_columns:  # then the row must be strange to every column of categories
            strange = [bool(cells[place]) and cells[place] not in seen for place, seen in self._categories(row).items()]
            return len(strange) > 1 and all(strange)
        return self._mismatches(row) > 0 and not self._matches(row) and not self._recurs(row)

    def _categories(self, row: int) -> dict[int, set[str]]:
        """What the rows below hold, in each column that holds only a few different things."""
        below = [self._cells(other) for other in self._rows if other > row]
        seen = {place: {cells[place] for cells in below} for place in self._usual_columns}
        return {place: texts for place, texts in seen.items() if 4 * len(texts) <= len(below)}

    def _starts_the_data(self, row: int) -> bool:
        run = self._rows[self._rows.index(row) :][:3]
        is_data = [self._matches(each) > self._mismatches(each) for each in run]
        return is_data[0] and 2 * sum(is_data) > len(run)

    def _counts_along(self, row: int) -> bool:
        """Whether the first wide row's numbers are names, such as years, wavelengths or pandas' 0, 1, 2."""
        place = self._rows.index(row)
        above, below = self._rows[:place], self._rows[place + 1 : place + 21]
        below = [other for other in below if self._cells(other) != self._cells(row)]  # the header may be repeated
        if any(map(self._is_wide, above)) or not self._is_a_series(row) or any(map(self._is_a_series, below)):
            return False
        only_small_numbers = all(len(cell) < 3 for other in below for cell in self._cells(other))
        return len(self._value_columns) > 4 or not only_small_numbers  # among which 0, 1, 2 comes by chance

    def _is_a_series(self, row: int) -> bool:
        cells = self._grid.cells[row, :TOP_COLUMNS].tolist()
        numbers = [int(cell) for cell in cells if re.fullmatch(r"\d{1,9}", cell)]
        steps = set(np.diff(numbers).tolist())
        if len(numbers) < 2 or len(numbers) < 0.7 * min(len(self._value_columns), len(cells) - 10):
            return False
        if all(1800 <= number <= 2100 for number in numbers) and len(numbers) >= len(self._value_columns) - 1:
            return min(steps) > 0 or max(steps) < 0
        from_zero = numbers[:2] == [0, 1] and len(numbers) >= len(self._value_columns)
        return len(steps) == 1 and 0 not in steps and (from_zero or len(numbers) > 4)

    def _recurs(self, row: int) -> bool:
        """Whether most of the row's words come again in their columns, as names would only in a repeated header."""
        cells = self._cells(row)
        words = [place for place, shape in enumerate(self._shapes(row)) if shape is Shape.WORD]
        below = [self._cells(other) for other in self._rows if other > row]
        copies = [other for other in below if other == cells]
        if copies and (below[0] == cells or 5 * len(copies) > len(below)):
            return bool(words)
        others = [other for other in below[3:] if other != cells]  # a header's further rows may repeat a name
        found_again = sum(any(other[place] == cells[place] for other in others) for place in words)
        return 2 * found_again > len(words)

    def _rows_that_name(self, target: str) -> list[int]:
        wanted = same_name(target)
        rows = [row for row in self._rows[:40] if wanted in map(same_name, self._grid.cells[row].tolist())]
        return [row for row in rows if sum(map(bool, self._cells(row))) > 1]

    def _distinct_names(self, row: int) -> int:
        return len({cell for (cell,) in self._usual(self._cells(row)) if not _UNIT.fullmatch(cell)})

    def _has_a_name(self, row: int) -> bool:
        """A first row of data whose numbers are all missing has none."""
        shapes = self._shapes(row)
        return self._mismatches(row) > 0 or (Shape.WORD in shapes and not self._recurs(row) and row == self._rows[0])

    def _is_wide(self, row: int) -> bool:
        filled = sum(bool(cell) for (cell,) in self._usual(self._cells(row)))
        return filled >= max(min(2, len(self._usual_columns)), 0.6 * len(self._usual_columns))

    def _matches(self, row: int) -> int:
        shapes = self._shapes(row)
        return sum(shapes[place] is usual for place, usual in self._value_columns.items())

    def _mismatches(self, row: int) -> int:
        shapes = self._shapes(row)
        return sum(shapes[place] not in (usual, Shape.MISSING) for place, usual in self._value_columns.items())

    def _usual(self, *rows: list[str]) -> list[tuple[str, ...]]:
        return [tuple(cells[place] for cells in rows) for place in self._usual_columns]

    @cached_property
    def _lower_half(self) -> list[int]:
        return self._rows[len(self._rows) // 2 :]

    @cached_property
    def _usual_columns(self) -> list[int]:
        """Those that the data fill."""
        filled = np.array([self._cells(row) for row in self._lower_half], object) != ""
        return np.flatnonzero(filled.mean(axis=0) > 0.3).tolist()

    @cached_property
    def _value_columns(self) -> dict[int, Shape]:
        """Those that mostly hold numbers, dates or the like, and which."""
        found: dict[int, Shape] = {}
        for place in self._usual_columns:
            shapes = Counter(self._shapes(row)[place] for row in self._lower_half)
            del shapes[Shape.MISSING]
            for shape, times in shapes.items():
                if shape is not Shape.WORD and times > 0.7 * shapes.total():
                    found[place] = shape
        return found

    def _cells(self, row: int) -> list[str]:
        return self._grid.cells[row, self._columns].tolist()

    def _shapes(self, row: int) -> list[Shape]:
        if row not in self._shapes_by_row:
            self._shapes_by_row[row] = list(map(shape_of, self._cells(row)))
        return self._shapes_by_row[row]
