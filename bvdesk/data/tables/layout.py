"""From a grid to a header and a body: the columns' names, and the rows that are data."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.settings import shown, unknown
from bvdesk.data.tables.decisions import Decided, Decision, about_rows
from bvdesk.data.tables.grid import Grid
from bvdesk.data.tables.header import TOP_ROWS, Header, find_header, same_name
from bvdesk.data.tables.numbers import is_number
from bvdesk.data.tables.options import ReadingOptions
from bvdesk.data.tables.refusals import Remedy, TableError
from bvdesk.data.tables.strays import find_strays
from bvdesk.samples import Array

MOST_SKIPPED = 30  # uneven rows that a remedy leaves out


@dataclass(frozen=True)
class Heading:
    """What stands above one column."""

    place: int  # in the grid
    name: str  # like no other column's; "column 3" if the file gives none
    labels: tuple[str, ...]  # its cells in the header, by any of which it can be called


@dataclass(frozen=True, eq=False)
class Layout:
    headings: tuple[Heading, ...]
    rows: Array  # of the grid, that are data
    header_rows: tuple[int, ...]  # numbered as a spreadsheet shows them
    decisions: tuple[Decision, ...]
    if_garbled: str = ""  # advice, for names that may have been read in the wrong encoding

    @property
    def names(self) -> list[str]:
        return [heading.name for heading in self.headings]

    def index_of(self, name: str, setting: str) -> int:
        """The column that a user means by `name`, which they gave for `setting`."""
        if not name:
            raise SettingError(setting, f"is missing; name a column, such as {shown(self.names[-1])}.")
        wanted = same_name(name)
        exact = [index for index, each in enumerate(self.names) if each == name]
        alike = [index for index, each in enumerate(self.names) if same_name(each) == wanted]
        labelled = [index for index, each in enumerate(self.headings) if wanted in _spellings(each)]
        matches = exact or alike or labelled
        if not matches:
            raise SettingError(setting, f"{unknown('column', name, self.names[:60])} {self.if_garbled}".strip())
        if len(matches) > 1:
            both = " or ".join(shown(self.names[index]) for index in matches[:4])
            raise SettingError(setting, f"several columns are called {shown(name)}; write {both}.")
        return matches[0]


def find_layout(grid: Grid, options: ReadingOptions) -> Layout:
    header = find_header(grid, options)
    header_rows = sorted(grid.row_numbers[list(header.rows)].tolist())
    decisions = [] if header_rows == [1] else about_rows(Decided.HEADER, header_rows) or [Decision(Decided.NO_HEADER)]
    above = [] if header.rows else grid.row_numbers[: header.body_start].tolist()

    rows = np.arange(header.body_start, len(grid.cells))
    skipped = np.isin(grid.row_numbers[rows], options.skip_rows)
    decisions += about_rows(Decided.SKIPPED_ROWS, grid.row_numbers[rows[skipped]].tolist())
    rows = _some_rows(rows[~skipped])
    width = int(np.bincount(grid.lengths[rows]).argmax())
    labels, has_row_names = _aligned_labels(grid, header, rows, width)
    decisions += [Decision(Decided.ROW_NAMES)] * has_row_names

    for kind, strays in {} if grid.schema else find_strays(grid, rows, header, width).items():
        strays = strays[~np.isin(grid.row_numbers[strays], options.keep_rows)]
        decisions += about_rows(kind, above * (kind is Decided.REMARKS) + grid.row_numbers[strays].tolist())
        if kind is not Decided.POSSIBLE_TOTALS:
            rows = _some_rows(np.setdiff1d(rows, strays, assume_unique=True))
    headings = _headings(grid, labels, rows)
    named = max((heading.place + 1 for heading in headings if heading.labels), default=0)
    _check_lengths(grid, rows, width, named)
    is_legacy = grid.encoding and not grid.encoding.lower().startswith("utf")
    may_be_garbled = is_legacy and not all(heading.name.isascii() for heading in headings)
    advice = options.encoding_advice if may_be_garbled else ""
    return Layout(headings, rows, tuple(header_rows), tuple(decisions), advice)


def _some_rows(rows: Array) -> Array:
    if not len(rows):
        raise InputError("The table has a header but no rows.")
    return rows


def _spellings(heading: Heading) -> set[str]:
    joined = (" ".join(heading.labels), " ".join(reversed(heading.labels))) if len(heading.labels) > 1 else ()
    return set(map(same_name, (*heading.labels, *joined)))


def _aligned_labels(grid: Grid, header: Header, rows: Array, width: int) -> tuple[dict[int, list[str]], bool]:
    """Each header row's cells, above their own columns; and whether the first column holds R's row names."""
    labels = {row: [" ".join(cell.split()) for cell in grid.cells[row].tolist()] for row in header.rows}
    if not header.rows or not grid.separator:
        return labels, False
    main = header.rows[0]
    names, length = labels[main], int(grid.lengths[main])
    if names[0] == "#" and length == width + 1:  # as numpy writes it
        return labels | {main: [*names[1:], ""]}, False
    names[0] = re.sub(r"^# (?!of\b)(?=.)", "", names[0])
    if length >= width or not (grid.cells[rows[:TOP_ROWS], length:] != "").any():
        return labels, False
    firsts = grid.cells[rows[:TOP_ROWS], 0].tolist()
    rising = all(map(str.isdecimal, firsts)) and firsts[0] == "1" and all(np.diff(np.array(firsts, float)) > 0)
    if length == width - 1 and (rising or (len(set(firsts)) == len(firsts) and not any(map(is_number, firsts)))):
        return labels | {main: ["", *names[:-1]]}, True
    raise TableError(
        f"The header, row {grid.row_numbers[main]}, has {length} fields, but the rows have {width}. "
        "If the separator is also the decimal mark, save the file with another.",
        Remedy(("read it without a header",), skip_rows=(int(grid.row_numbers[main]),)),
    )


def _headings(grid: Grid, labels: dict[int, list[str]], rows: Array) -> tuple[Heading, ...]:
    """A column takes its name from the header's main row. If that is blank or shared, the other rows complete it."""
    blank = [""] * grid.cells.shape[1]
    main = next(iter(labels.values()), blank)
    stacked = _spread([labels[row] for row in sorted(labels)]) or [blank]
    if grid.schema:
        stacked.append([each.label for each in grid.schema[: len(blank)]])
    own_labels = [tuple(dict.fromkeys(filter(None, cells))) for cells in zip(*stacked, strict=True)]
    places = [place for place, own in enumerate(own_labels) if own or (grid.cells[:, place] != "")[rows].any()]
    times = Counter(main)
    spans = {label for place, label in enumerate(main[:-1]) if not main[place + 1] and label in own_labels[place + 1]}
    names = [
        main[place]
        if main[place] and times[main[place]] == 1 and main[place] not in spans
        else " ".join(own_labels[place])
        for place in places
    ]
    shared = Counter(names)
    names = [
        f"column {order}" if not name else f"{name} (column {order})" if shared[name] > 1 else name
        for order, name in enumerate(names, 1)
    ]
    return tuple(Heading(place, name, own_labels[place]) for place, name in zip(places, names, strict=True))


def _spread(header: list[list[str]]) -> list[list[str]]:
    """A label over several columns is written above the first alone. Repeat it above the others."""
    header = [list(row) for row in header]
    for upper, lower in pairwise(header):
        for place in range(1, len(upper)):
            if not upper[place] and lower[place] and lower[place - 1]:
                upper[place] = upper[place - 1]
    return header


def _check_lengths(grid: Grid, rows: Array, width: int, named: int) -> None:
    """A field too many or too few would shift the rest of its row into the wrong columns."""
    wrong = grid.lengths[rows] < min(width, named or width)
    for place in range(max(width, named), grid.cells.shape[1]):
        wrong |= grid.cells[rows, place] != ""
    if not wrong.any():
        return
    uneven = grid.row_numbers[rows[wrong]].tolist()
    cause = f"Row {uneven[0]} has {grid.lengths[rows[wrong.argmax()]]} fields, where the others have {width}."
    if len(uneven) > 1:
        cause += f" {len(uneven) - 1:,} more rows are uneven too: is the separator the {grid.separator}?"
    if len(uneven) > MOST_SKIPPED:
        raise InputError(cause)
    raise TableError(cause, Remedy(("leave out what is uneven",), skip_rows=tuple(uneven)))
