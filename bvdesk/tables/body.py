"""Step 3: finding the body, which is the named columns and the rows that are data, and not totals, titles or remarks."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import describe_unknown, format_value
from bvdesk.core.samples import Array
from bvdesk.tables.cells import DECIMAL_MARKS, CellKind, cell_kind, is_number, parse_number
from bvdesk.tables.decisions import Decision, DecisionKind, record_rows
from bvdesk.tables.grid import Grid
from bvdesk.tables.header import TOP_ROWS, Header, is_comment, name_key, starts_with_comment_mark
from bvdesk.tables.options import ReadingOptions, TableError, Workaround

MAX_UNEVEN_ROWS = 30  # that a workaround offers to leave out
MAX_FOOTER_ROWS = 15
LABEL_COLUMNS = 3  # the first ones, where a remark or the label of a subtotal stands
STATISTIC_TOLERANCE = 0.02  # of a column's range, by which a statistic in the file may be off
SUM_TOLERANCE = 1e-4  # of a total
_TOTAL = r"(grand |sub-?)?(totals?|sums?|summe|gesamt|insgesamt|zwischensumme|somme|totaal|totale|合計|合计)"
_STATISTICS: dict[str, Callable[..., Any]] = {  # by the labels that they go under
    r"overall|all|means?|averages?|avg|mittelwert": np.mean,
    r"median": np.median,
    r"count|n": len,
    r"sd|std\.?( ?dev\.?)?|stdev": partial(np.std, ddof=1),
    r"min(imum)?": np.min,
    r"max(imum)?": np.max,
}
_SUMMARY = re.compile(rf"({_TOTAL}|{'|'.join(_STATISTICS)})\W*(\(.*\))?|{_TOTAL} .*|.* {_TOTAL}", re.IGNORECASE)
_SUBTOTAL = re.compile(rf"{_TOTAL}\b.*|.* {_TOTAL}\W*", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(notes?|sources?|remarks?|quelle|hinweis)\s*:.*|\*+ ?[^\W\d].*|#.*\s.*", re.IGNORECASE)


@dataclass(frozen=True)
class ColumnHeading:
    """What stands above one column."""

    column: int  # in the grid
    name: str  # like no other column's; "column 3" if the file gives none
    labels: tuple[str, ...]  # its cells in the header

    @property
    def alias_keys(self) -> set[str]:
        """The keys of all that the column can be called: each label, and all of them joined in either order."""
        joined = (" ".join(self.labels), " ".join(reversed(self.labels))) if len(self.labels) > 1 else ()
        return set(map(name_key, (*self.labels, *joined)))


@dataclass(frozen=True, eq=False)
class Body:
    """The columns and rows of a grid that hold its data."""

    headings: tuple[ColumnHeading, ...]
    rows: Array  # indices into the grid
    header_rows: tuple[int, ...]  # row numbers
    decisions: tuple[Decision, ...]
    encoding_advice: str = ""  # if the names may have been read in the wrong encoding

    @property
    def names(self) -> list[str]:
        return [heading.name for heading in self.headings]

    def index_of(self, name: str, setting: str) -> int:
        """Find the column that a user means by `name`, which they gave for `setting`."""
        if not name:
            raise SettingError(setting, f"is missing; name a column, such as {format_value(self.names[-1])}.")
        key = name_key(name)
        exact = [index for index, other in enumerate(self.names) if other == name]
        alike = [index for index, other in enumerate(self.names) if name_key(other) == key]
        aliased = [index for index, heading in enumerate(self.headings) if key in heading.alias_keys]
        matches = exact or alike or aliased
        if not matches:
            problem = describe_unknown("column", name, self.names[:60])
            raise SettingError(setting, f"{problem} {self.encoding_advice}".strip())
        if len(matches) > 1:
            choices = " or ".join(format_value(self.names[index]) for index in matches[:4])
            raise SettingError(setting, f"several columns are called {format_value(name)}; write {choices}.")
        return matches[0]


def find_body(grid: Grid, header: Header, options: ReadingOptions) -> Body:
    header_rows = sorted(grid.row_numbers[list(header.rows)].tolist())
    decisions = []
    if not header_rows:
        decisions.append(Decision(DecisionKind.NO_HEADER))
    elif header_rows != [1]:
        decisions += record_rows(DecisionKind.HEADER, header_rows)

    rows = np.arange(header.body_start, len(grid.cells))
    is_skipped = np.isin(grid.row_numbers[rows], options.skip_rows)
    decisions += record_rows(DecisionKind.SKIPPED_ROWS, grid.row_numbers[rows[is_skipped]].tolist())
    rows = _require_rows(rows[~is_skipped])
    width = int(np.bincount(grid.field_counts[rows]).argmax())
    labels, has_row_names = _align_labels(grid, header, rows, width)
    if has_row_names:
        decisions.append(Decision(DecisionKind.ROW_NAMES))

    non_data = {} if grid.schema else _find_non_data(grid, rows, header, width)
    for kind, suspects in non_data.items():
        strays = suspects[~np.isin(grid.row_numbers[suspects], options.keep_rows)]
        row_numbers = grid.row_numbers[strays].tolist()
        if kind is DecisionKind.REMARKS and not header.rows:  # no decision on a header covers the titles
            row_numbers = grid.row_numbers[: header.body_start].tolist() + row_numbers
        decisions += record_rows(kind, row_numbers)
        if kind is not DecisionKind.POSSIBLE_TOTALS:
            rows = _require_rows(np.setdiff1d(rows, strays, assume_unique=True))

    headings = _make_headings(grid, labels, rows)
    _check_field_counts(grid, rows, width, headings)
    is_legacy_encoding = grid.encoding and not grid.encoding.lower().startswith("utf")
    may_be_garbled = is_legacy_encoding and not all(heading.name.isascii() for heading in headings)
    return Body(headings, rows, tuple(header_rows), tuple(decisions), options.encoding_advice if may_be_garbled else "")


def _require_rows(rows: Array) -> Array:
    if not len(rows):
        raise InputError("The table has a header but no rows.")
    return rows


def _check_field_counts(grid: Grid, rows: Array, width: int, headings: tuple[ColumnHeading, ...]) -> None:
    """Refuse rows with a field too many or too few, which would shift the rest of the row into the wrong columns."""
    named_width = max((heading.column + 1 for heading in headings if heading.labels), default=width)
    is_uneven = grid.field_counts[rows] < min(width, named_width)
    for column in range(max(width, named_width), grid.cells.shape[1]):
        is_uneven |= grid.cells[rows, column] != ""
    if not is_uneven.any():
        return
    uneven = rows[is_uneven]
    row_numbers = grid.row_numbers[uneven].tolist()
    cause = f"Row {row_numbers[0]} has {grid.field_counts[uneven[0]]} fields, where the others have {width}."
    if len(uneven) > 1:
        cause += f" {len(uneven) - 1:,} more rows are uneven too: is the separator the {grid.separator}?"
    if len(uneven) > MAX_UNEVEN_ROWS:
        raise InputError(cause)
    raise TableError(cause, Workaround(("leave out uneven rows",), skip_rows=tuple(row_numbers)))


# The columns' names


def _align_labels(grid: Grid, header: Header, rows: Array, width: int) -> tuple[dict[int, list[str]], bool]:
    """Return each header row's cells, moved above their own columns, and whether the first column holds R's row names."""
    labels = {row: [" ".join(cell.split()) for cell in grid.cells[row].tolist()] for row in header.rows}
    if not header.rows or not grid.separator:
        return labels, False
    name_row = header.rows[0]
    names = labels[name_row]
    n_fields = int(grid.field_counts[name_row])
    if names[0] == "#" and n_fields == width + 1:  # as numpy writes it
        return labels | {name_row: [*names[1:], ""]}, False
    names[0] = re.sub(r"^# (?!of\b)(?=.)", "", names[0])
    if n_fields >= width or not (grid.cells[rows[:TOP_ROWS], n_fields:] != "").any():
        return labels, False
    if n_fields == width - 1 and _are_row_names(grid.cells[rows[:TOP_ROWS], 0].tolist()):
        return labels | {name_row: ["", *names[:-1]]}, True
    raise TableError(
        f"The header, row {grid.row_numbers[name_row]}, has {n_fields} fields, but the rows have {width}. "
        "If the separator is also the decimal mark, save the file with another.",
        Workaround(("read it without a header",), skip_rows=(int(grid.row_numbers[name_row]),)),
    )


def _are_row_names(texts: list[str]) -> bool:
    rise_from_one = all(map(str.isdecimal, texts)) and texts[0] == "1" and all(np.diff(np.array(texts, float)) > 0)
    return rise_from_one or (len(set(texts)) == len(texts) and not any(map(is_number, texts)))


def _make_headings(grid: Grid, labels: dict[int, list[str]], rows: Array) -> tuple[ColumnHeading, ...]:
    """Name each column from the header's row of names. Where that is blank or shared, the other rows complete it."""
    blank_row = [""] * grid.cells.shape[1]
    name_row = next(iter(labels.values()), blank_row)
    label_rows = _spread_labels([labels[row] for row in sorted(labels)]) or [blank_row]
    if grid.schema:
        label_rows.append([schema.label for schema in grid.schema[: len(blank_row)]])
    stacks = [tuple(dict.fromkeys(filter(None, cells))) for cells in zip(*label_rows, strict=True)]
    shared = {name for name, count in Counter(name_row).items() if count > 1}
    shared |= {name for left, name in enumerate(name_row[:-1]) if not name_row[left + 1] and name in stacks[left + 1]}

    names = {}
    for column, (name, stack) in enumerate(zip(name_row, stacks, strict=True)):
        if stack or (grid.cells[:, column] != "")[rows].any():
            names[column] = name if name and name not in shared else " ".join(stack)
    counts = Counter(names.values())
    for position, (column, name) in enumerate(names.items(), 1):
        if not name:
            names[column] = f"column {position}"
        elif counts[name] > 1:
            names[column] = f"{name} (column {position})"
    return tuple(ColumnHeading(column, name, stacks[column]) for column, name in names.items())


def _spread_labels(label_rows: list[list[str]]) -> list[list[str]]:
    """Repeat a label that spans several columns, and is written above the first alone, above the others."""
    label_rows = [list(row) for row in label_rows]
    for upper, lower in pairwise(label_rows):
        for column in range(1, len(upper)):
            if not upper[column] and lower[column] and lower[column - 1]:
                upper[column] = upper[column - 1]
    return label_rows


# Rows that are not data


def _find_non_data(grid: Grid, rows: Array, header: Header, width: int) -> dict[DecisionKind, Array]:
    """Find those of `rows` that are not data, or may not be, by what they are. `width` is the commonest field count."""
    repeats = _find_repeated_headers(grid.cells, rows, header)
    rows = np.setdiff1d(rows, repeats, assume_unique=True)
    remarks = _find_remarks(grid, rows, width, repeats) if width > 1 else []
    rows = np.setdiff1d(rows, remarks, assume_unique=True)
    summaries, footnotes = _find_footer(grid.cells, rows)
    data = rows[: len(rows) - len(summaries) - len(footnotes)].tolist()
    namesakes: list[int] = []  # only named like a summary, such as a person called Max
    while summaries and not _is_summary(grid.cells, summaries[-1], np.array(data + namesakes)):
        namesakes.append(summaries.pop())
    last_subtotals = [row for row in summaries if any(map(_SUBTOTAL.fullmatch, grid.cells[row].tolist()))]
    totals = summaries + _find_subtotals(grid.cells, np.array(data + namesakes + last_subtotals, int))
    return {
        DecisionKind.REPEATED_HEADERS: repeats,
        DecisionKind.TOTALS: np.unique(np.array(totals, int)),
        DecisionKind.POSSIBLE_TOTALS: np.setdiff1d(np.array(namesakes, int), totals),
        DecisionKind.REMARKS: np.unique(np.array(remarks + footnotes, int)),
    }


def _find_repeated_headers(cells: Array, rows: Array, header: Header) -> Array:
    repeats = rows[:0]
    for labels in cells[list(header.rows)].tolist():
        candidates = rows
        filled_first = sorted(enumerate(labels), key=lambda pair: not pair[1])
        for column, label in filled_first[:20]:
            texts = cells[candidates, column]
            if len(candidates) > TOP_ROWS:  # a first sieve, which is quick
                candidates = candidates[np.abs(np.strings.str_len(texts) - len(label)) <= 1]
                texts = cells[candidates, column]
            is_match = np.zeros(len(candidates), bool)
            for text in set(texts.tolist()):
                if text.lstrip("\ufeff").casefold() == label.casefold():
                    is_match |= texts == text
            candidates = candidates[is_match]
        repeats = np.union1d(repeats, candidates)
    return repeats


def _find_remarks(grid: Grid, rows: Array, width: int, repeated_headers: Array) -> list[int]:
    """Find comment lines, and the titles of sections: a few words alone in a row, where data would not be."""
    cells = grid.cells
    is_alone = cells.astype(bool).sum(axis=1) == 1
    column_kinds = {column: _commonest_kind(cells, rows, column) for column in range(cells.shape[1])[:LABEL_COLUMNS]}
    above_a_header = set((repeated_headers - 1).tolist())
    remarks = []
    for row in rows[starts_with_comment_mark(cells[rows, 0]) | is_alone[rows]].tolist():
        texts = cells[row].tolist()
        column = next(column for column, text in enumerate(texts) if text)
        if column not in column_kinds:
            continue
        kind = cell_kind(texts[column])
        has_hash = texts[0].startswith("# ")
        if kind not in (CellKind.MISSING, CellKind.NUMBER, column_kinds[column]):
            is_remark = is_alone[row] or has_hash or is_comment(texts, grid.field_counts[row], width)
        elif kind is CellKind.WORD:  # among words, it takes more to stand out
            is_set_apart = row in above_a_header or grid.field_counts[row] < width
            is_remark = (has_hash and not any(map(is_number, texts))) or (is_alone[row] and is_set_apart)
        else:
            is_remark = False
        if is_remark:
            remarks.append(row)
    return remarks


def _commonest_kind(cells: Array, rows: Array, column: int) -> CellKind:
    kinds = [cell_kind(text) for text in cells[rows[:TOP_ROWS], column].tolist() if text]
    return max(CellKind, key=kinds.count)


def _find_footer(cells: Array, rows: Array) -> tuple[list[int], list[int]]:
    """Find the rows that look like summaries, and the footnotes, from the last row upward."""
    summaries: list[int] = []
    footnotes: list[int] = []
    for index in reversed(range(max(1, len(rows) - MAX_FOOTER_ROWS), len(rows))):
        row = int(rows[index])
        above = rows[:index]
        texts = [cell for cell in cells[row].tolist() if cell]
        label = texts[0]
        column = int((cells[row] != "").argmax())
        is_unique_label = not is_number(label) and not (cells[above, column] == label).any()  # or else it is a category
        is_footnote = _FOOTNOTE.fullmatch(label) and (":" in label or not any(map(is_number, texts)))
        if is_unique_label and len(texts) > 1 and _SUMMARY.fullmatch(name_key(label)):
            summaries.append(row)
        elif is_unique_label and (len(texts) == 1 or is_footnote):
            footnotes.append(row)
        elif not summaries and len(above) > 4 and _is_unlabelled_total(cells, row, above):
            summaries.append(row)
        else:
            break
    return summaries, footnotes


def _is_summary(cells: Array, row: int, above: Array) -> bool:
    """Say whether a row that is labelled as a total or a statistic is one. Its label alone may be a name, such as Max."""
    column = int((cells[row] != "").argmax())
    label = name_key(cells[row, column])
    if not _SUMMARY.fullmatch(label) or _commonest_kind(cells, above, column) is not CellKind.WORD:
        return True  # it stands where names do not
    names = cells[above[:TOP_ROWS], column].tolist()
    is_among_categories = len(set(names)) < len(names) / 2
    if _SUBTOTAL.fullmatch(label) and (is_among_categories or not _number_columns(cells, row)):
        return True
    statistic = next((function for word, function in _STATISTICS.items() if re.match(rf"({word})\b", label)), np.sum)
    return any(_holds_statistic(cells, row, above, statistic, mark) for mark in DECIMAL_MARKS)


def _holds_statistic(cells: Array, row: int, above: Array, statistic: Callable[..., Any], decimal_mark: str) -> bool:
    """Say whether most of a row's numbers are this statistic of those above, or one is too large to be other than a sum."""
    columns = _number_columns(cells, row)
    n_agreeing = 0
    for column in columns:
        value = sum(_parse_numbers(cells[[row], column], decimal_mark))
        parts = _parse_numbers(cells[above, column], decimal_mark)
        if len(parts) < 2:
            continue
        if statistic in (np.sum, np.mean) and value > max(max(parts), 0.45 * np.abs(parts).sum()):
            return True
        n_agreeing += abs(value - statistic(parts)) <= STATISTIC_TOLERANCE * np.ptp(parts)
    return 3 * n_agreeing > 2 * len(columns)


def _is_unlabelled_total(cells: Array, row: int, above: Array) -> bool:
    """Say whether each of the row's numbers is the sum of those above it."""
    columns = _number_columns(cells, row)
    return bool(columns) and all(_is_sum(cells[[row], column], cells[above, column]) for column in columns)


def _find_subtotals(cells: Array, rows: Array) -> list[int]:
    """Find the rows anywhere that are labelled as totals, if together they are the sum of the others."""
    is_labelled = np.zeros(len(rows), bool)
    for column in range(cells.shape[1])[:LABEL_COLUMNS]:
        texts = cells[rows, column].tolist()
        sample = filter(None, texts[:: len(texts) // TOP_ROWS + 1])
        if not all(map(is_number, sample)) or "total" in "".join(texts).lower():
            labels = set(filter(_SUBTOTAL.fullmatch, set(texts)))
            is_labelled |= np.array([text in labels for text in texts], bool)
    totals = rows[is_labelled]
    others = rows[~is_labelled]
    if not len(totals) or not len(others):
        return []
    for column in _number_columns(cells, totals[0]):
        # Subtotals and a grand total count each row twice.
        if any(_is_sum(cells[totals, column], cells[others, column], times) for times in (1, 2)):
            return totals.tolist()
    return []


def _number_columns(cells: Array, row: int) -> list[int]:
    """Return the first few columns in which a row has a number."""
    return [column for column, cell in enumerate(cells[row, :100].tolist()) if is_number(cell)][:8]


def _is_sum(totals: Array, parts: Array, times: int = 1) -> bool:
    """Say whether the texts in `totals` add up to `times` the sum of those in `parts`, under either decimal mark."""
    for mark in DECIMAL_MARKS:
        total = sum(_parse_numbers(totals, mark))
        if len(parts) > TOP_ROWS and abs(total) <= max(map(abs, _parse_numbers(parts[:TOP_ROWS], mark)), default=0):
            continue  # too small, which spares parsing a long column
        if total and abs(times * sum(_parse_numbers(parts, mark)) - total) <= SUM_TOLERANCE * abs(total):
            return True
    return False


def _parse_numbers(texts: Array, decimal_mark: str) -> list[float]:
    values = (parse_number(text, decimal_mark) for text in texts.tolist())
    return [value for value in values if value is not None]
