"""Finding the table in a grid: its header, and the rows that are data."""

import re
from dataclasses import dataclass

import numpy as np

from bvdesk.errors import InputError, SettingError
from bvdesk.samples import Array
from bvdesk.tables.grid import MOST_COLUMNS, Grid
from bvdesk.tables.numbers import is_missing, is_number
from bvdesk.tables.strays import LOOK, strays


@dataclass(frozen=True)
class Found:
    names: list[str]
    columns: list[int]  # of the grid
    rows: Array  # of the grid
    header_line: int  # 0 if there is none
    notes: list[str]


def same_name(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split())


def find_table(grid: Grid, header_row: int | None, target: str) -> Found:
    """`header_row` is a row's number in the file, 0 for none, or None to find it. The target's name helps to."""
    top = grid.cells[:LOOK].tolist()
    header, first = _header(top, target) if header_row is None else (_given_header(grid, header_row), 0)
    if header is not None:
        first = header + 1 + _units_follow(grid.cells[header + 1 : header + 4].tolist())
    notes = []
    if header is None:
        notes.append("No header was found, so the columns are called column 1, column 2 and so on.")
    elif header:
        notes.append(f"The header is row {grid.lines[header]}; what is above it was passed over.")
    if header is not None and first > header + 1:
        notes.append(f"{_rows(grid.lines[header + 1 : first])} below the header held no data, and so was passed over.")
    labels = grid.cells[header].tolist() if header is not None else [""] * grid.cells.shape[1]
    rows = np.arange(first, len(grid.cells))
    if not len(rows):
        raise InputError("The table has a header but no rows.")
    width = int(np.bincount(grid.lengths[rows]).argmax())
    if header is not None:
        labels = _aligned(grid, header, rows, width, notes)

    left_out = strays(grid, rows, labels)
    notes += [
        f"{_rows(grid.lines[which])} was left out, as {reason}." for reason, which in left_out.items() if len(which)
    ]
    rows = np.setdiff1d(rows, np.concatenate(list(left_out.values())))
    if not len(rows):
        raise InputError("The table has a header but no rows.")
    _check_lengths(grid, rows, width, max((place + 1 for place, label in enumerate(labels) if label), default=0))
    columns = [place for place, label in enumerate(labels) if label or (grid.cells[:, place] != "")[rows].any()]
    if len(columns) > MOST_COLUMNS:
        raise InputError(f"The table has too many columns: the limit is {MOST_COLUMNS:,}.")
    names: dict[str, None] = {}
    for order, place in enumerate(columns, 1):
        name = " ".join(labels[place].split()) or f"column {order}"
        names[f"{name} (column {order})" if name in names else name] = None
    return Found(list(names), columns, rows, 0 if header is None else int(grid.lines[header]), notes)


def _aligned(grid: Grid, header: int, rows: Array, width: int, notes: list[str]) -> list[str]:
    """The header's labels, each above its own column."""
    labels, length = grid.cells[header].tolist(), int(grid.lengths[header])
    if labels[0] == "#" and length == width + 1:  # as numpy writes it
        return [*labels[1:], ""]
    labels[0] = re.sub(r"^# (?!of\b)(?=.)", "", labels[0]) if grid.separator else labels[0]
    if length >= width or not (grid.cells[rows[:LOOK], length:] != "").any():
        return labels
    firsts = grid.cells[rows[:LOOK], 0].tolist()
    counting = firsts == [str(number + 1) for number in range(len(firsts))]
    if length == width - 1 and (counting or (len(set(firsts)) == len(firsts) and not any(map(is_number, firsts)))):
        notes.append("The header is one field short, so the first column is taken for row names, as R writes them.")
        return ["", *labels[:-1]]
    raise InputError(
        f"The header has {length} fields, but the rows have {width}. Is the separator also the decimal mark?"
    )


def _given_header(grid: Grid, line: int) -> int | None:
    if line and line not in grid.lines:
        raise SettingError("header_row", f"row {line} is empty, or beyond the end.")
    return int(np.searchsorted(grid.lines, line)) if line else None


def _header(top: list[list[str]], target: str) -> tuple[int | None, int]:
    """The header's place or, if there is none, the first data row's."""
    filled = np.array(top) != ""
    usual = filled[len(top) // 2 :].mean(axis=0) > 0.3
    wide = np.flatnonzero((filled & usual).sum(axis=1) >= max(min(2, usual.sum()), 0.6 * usual.sum())).tolist() or [0]
    numeric = np.array([[is_number(cell) for cell in row] for row in top])
    columns = usual & (numeric[len(top) // 2 :].sum(axis=0) > 0.7 * filled[len(top) // 2 :].sum(axis=0))
    words = np.array([[not is_missing(cell) for cell in row] for row in top]) & ~numeric
    data = (numeric & columns).sum(axis=1) > (words & columns).sum(axis=1)
    named = [row for row in wide[:40] if target and same_name(target) in map(same_name, top[row])]
    if named:  # a title may name the target too
        header = max(
            named[:3],
            key=lambda row: (data[row + 1 : row + 3].any() and not data[:row].any(), filled[row].sum(), -row),
        )
    elif not data.any():
        return wide[0], 0
    else:
        first = next((row for row in wide if data[row : row + 3].mean() > 0.6 and data[row]), int(data.argmax()))
        above = [row for row in wide if row < first]
        if not above:
            return (first, 0) if (words[first] & columns).any() else (None, first)
        header = above[-2] if len(above) > 1 and _is_units(top[above[-1]]) else above[-1]
    return header, 0


def _units_follow(below: list[list[str]]) -> bool:
    """Whether the first of these rows has only short words where the next two have numbers."""
    if len(below) < 3 or any(map(is_number, below[0])):
        return False
    above_numbers = [cell for cell, *rest in zip(*below, strict=True) if all(map(is_number, rest))]
    return bool(above_numbers) and (
        _is_units(below[0]) or all(len(cell) <= 10 and not is_missing(cell) for cell in above_numbers)
    )


def _is_units(row: list[str]) -> bool:
    """Or the rule under a Markdown table's header."""
    return all(re.fullmatch(r"|[(\[].*[)\]]|:?-+:?", cell) for cell in row)


def _check_lengths(grid: Grid, rows: Array, width: int, named: int) -> None:
    """A field too many or too few would shift the rest of its row into the wrong columns."""
    wrong = grid.lengths[rows] < min(width, named or width)
    for place in range(max(width, named), grid.cells.shape[1]):
        wrong |= grid.cells[rows, place] != ""
    if wrong.any():
        row = rows[wrong.argmax()]
        raise InputError(f"Row {grid.lines[row]} has {grid.lengths[row]} fields, where the others have {width}.")


def _rows(lines: Array) -> str:
    return (
        f"Row {lines[0]}"
        if len(lines) == 1
        else f"Each of rows {', '.join(map(str, lines[:5]))}{' and more' * (len(lines) > 5)}"
    )
