"""Finding the table in a grid: its header, and the rows that are data."""

import re
from dataclasses import dataclass

import numpy as np

from bvdesk.errors import InputError, SettingError
from bvdesk.samples import Array
from bvdesk.tables.grid import MOST_COLUMNS, Grid
from bvdesk.tables.numbers import is_missing, is_number, number

LOOK = 200  # rows that are looked at to find the header
_SUMMARY = re.compile(
    r"(grand |sub-?)?(totals?|sums?|means?|averages?|avg|median|summe|gesamt|insgesamt|somme|totaal|totale|合計|合计)\W*",
    re.IGNORECASE,
)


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
    header, first = _header(top, target) if header_row is None else _given_header(grid, header_row)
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
    if header is not None and grid.lengths[header] == width - 1 and (grid.cells[rows[:LOOK], width - 1] != "").any():
        labels = ["", *labels[:-1]]  # R writes no name above its row names

    strays = _strays(grid, rows, labels)
    notes += [
        f"{_rows(grid.lines[which])} was left out, as {reason}." for reason, which in strays.items() if len(which)
    ]
    rows = np.setdiff1d(rows, np.concatenate(list(strays.values())))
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


def _given_header(grid: Grid, line: int) -> tuple[int | None, int]:
    if line == 0:
        return None, 0
    if line not in grid.lines:
        raise SettingError("header_row", f"row {line} is empty, or beyond the end.")
    header = int(np.searchsorted(grid.lines, line))
    return header, header + 1


def _header(top: list[list[str]], target: str) -> tuple[int | None, int]:
    """The header's place, and the first data row's."""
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
            key=lambda row: (row + 1 < len(top) and data[row + 1] and not data[:row].any(), filled[row].sum(), -row),
        )
    elif not data.any():
        return wide[0], wide[0] + 1
    else:
        first = next((row for row in wide if data[row : row + 3].mean() > 0.6 and data[row]), int(data.argmax()))
        above = [row for row in wide if row < first]
        if not above:
            return (first, first + 1) if (words[first] & columns).any() else (None, first)
        header = above[-2] if len(above) > 1 and _is_units(top[above[-1]]) else above[-1]
    skipped = (
        header + 2 < len(top) and data[header + 2] and not numeric[header + 1].any() and _is_units(top[header + 1])
    )
    return header, header + 1 + bool(skipped)


def _is_units(row: list[str]) -> bool:
    """Or the rule under a Markdown table's header."""
    return all(re.fullmatch(r"|[(\[].*[)\]]|:?-+:?", cell) for cell in row)


def _strays(grid: Grid, rows: Array, labels: list[str]) -> dict[str, Array]:
    """Rows among the data that are not data, by the reason."""
    cells, named = grid.cells, [place for place, label in enumerate(labels) if label]
    repeats = rows if named else rows[:0]
    for place in named:
        repeats = repeats[cells[repeats, place] == labels[place]]
    remarks, totals, end = [], [], len(rows)
    while end > max(1, len(rows) - 8):
        last = [cell for cell in cells[rows[end - 1]].tolist() if cell]
        place = int((cells[rows[end - 1]] != "").argmax())
        if _SUMMARY.fullmatch(last[0]) and (cells[rows[:end], place] == last[0]).sum() == 1:
            totals.append(rows[end - 1])
        elif len(last) == 1 and not is_number(last[0]) and (cells[rows[:end], place] == last[0]).sum() == 1:
            remarks.append(rows[end - 1])
        elif not totals and _adds_up(cells, rows[:end]):
            totals.append(rows[end - 1])
        else:
            break
        end -= 1
    firsts = cells[rows[:end], 0]
    remarks += rows[:end][np.strings.startswith(firsts, "#") & (grid.lengths[rows[:end]] == 1)].tolist()
    totals += rows[:end][np.strings.startswith(np.strings.lower(firsts), "subtotal")].tolist()
    return {
        "a repeat of the header": repeats,
        "totals": np.sort(np.array(totals, int)),
        "a remark": np.sort(np.array(remarks, int)),
    }


def _adds_up(cells: Array, rows: Array) -> bool:
    """Whether each number in the last row is the sum of its column."""
    places = [place for place, cell in enumerate(cells[rows[-1]].tolist()) if is_number(cell)]
    for place in places:
        for mark in ".,":
            total, sample = (
                number(cells[rows[-1], place], mark),
                [number(cell, mark) or 0 for cell in cells[rows[:-1][:LOOK], place]],
            )
            if (
                not total
                or abs(total) < 1.5 * abs(np.median(sample))
                or (len(rows) > LOOK and abs(total) < max(map(abs, sample)))
            ):
                continue
            if abs(sum(number(cell, mark) or 0 for cell in cells[rows[:-1], place].tolist()) - total) <= 1e-4 * abs(
                total
            ):
                break
        else:
            return False
    return bool(places) and len(rows) > 5


def _check_lengths(grid: Grid, rows: Array, width: int, named: int) -> None:
    """A field too many or too few would shift the rest of its row into the wrong columns."""
    wrong = grid.lengths[rows] < min(width, named or width)
    for place in range(max(width, named), grid.cells.shape[1]):
        wrong |= grid.cells[rows, place] != ""
    if named and width > named + 1 and grid.separator and (grid.cells[rows[:LOOK], named:] != "").mean() > 0.5:
        raise InputError(
            f"The header has {named} fields, but the rows have {width}. Is the separator also the decimal mark?"
        )
    if wrong.any():
        row = rows[wrong.argmax()]
        raise InputError(f"Row {grid.lines[row]} has {grid.lengths[row]} fields, where the others have {width}.")


def _rows(lines: Array) -> str:
    return (
        f"Row {lines[0]}"
        if len(lines) == 1
        else f"Each of rows {', '.join(map(str, lines[:5]))}{' and more' * (len(lines) > 5)}"
    )
