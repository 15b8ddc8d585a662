"""A file as typed columns, and those as the data of a study."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from bvdesk.cancel import checkpoint
from bvdesk.errors import InputError, SettingError
from bvdesk.files import check_readable
from bvdesk.samples import Array
from bvdesk.settings import shown, unknown
from bvdesk.tables.columns import SAMPLED, Column, Kind, typed
from bvdesk.tables.finding import Found, find_table, same_name
from bvdesk.tables.frame import Frame, assemble
from bvdesk.tables.grid import FILE_LIMIT, Grid, read_grid
from bvdesk.tables.numbers import marks_shown


@dataclass(frozen=True, eq=False)
class Reading:
    grid: Grid
    found: Found
    columns: tuple[Column, ...]
    mark: str  # the decimal mark; empty if nothing showed it

    @property
    def lines(self) -> Array:
        return self.grid.lines[self.found.rows]

    def texts(self, place: int, most: int | None = None) -> list[str]:
        return self.grid.cells[self.found.rows[:most], self.found.columns[place]].tolist()

    def place_of(self, name: str, key: str) -> int:
        names = self.found.names
        places = [place for place, each in enumerate(names) if each == name]
        places = places or [place for place, each in enumerate(names) if same_name(each) == same_name(name)]
        if len(places) != 1:
            raise SettingError(
                key,
                unknown("column", name, names[:60])
                if name
                else f"is missing; name a column, such as {shown(names[-1])}.",
            )
        if any(each.startswith(names[places[0]] + " (column ") for each in names):
            raise SettingError(key, f"two columns are called {shown(name)}; rename one.")
        return places[0]

    def frame(self, target: str, group: str, types: Mapping[str, Kind]) -> Frame:
        outcome = self.place_of(target, "target")
        grouping = self.place_of(group, "group") if group else None
        if grouping == outcome:
            raise SettingError("group", "cannot be the target.")
        groups = None if grouping is None else np.unique(self.texts(grouping), return_inverse=True)[1]
        inputs = [column for place, column in enumerate(self.columns) if place not in (outcome, grouping)]
        chosen = {self.place_of(name, "types"): kind for name, kind in types.items()}.get(outcome)
        notes = list(self.found.notes)
        if len(self.grid.sheets) > 1:
            notes.insert(0, f"Of {len(self.grid.sheets)} sheets, {shown(self.grid.sheet)} was read.")
        frame = assemble(inputs, self.columns[outcome], chosen, groups, self.lines, notes)
        if not frame.names:
            raise InputError(" ".join(["No column is left to predict from.", *frame.notes]))
        return frame


def read_table(
    path: Path,
    sheet: str,
    separator: str,
    encoding: str,
    header_row: int | None,
    decimal: str,
    target: str,
    types: Mapping[str, Kind],
) -> Reading:
    check_readable(path, FILE_LIMIT)
    stamp = path.stat().st_mtime_ns, path.stat().st_size
    grid = _grid(path, stamp, sheet, separator, encoding)
    if target and not sheet and not _mentions(grid, target):
        for name in grid.sheets:
            with suppress(InputError):  # such as an empty sheet
                if _mentions(other := _grid(path, stamp, name, separator, encoding), target):
                    grid = other
                    break
    found = find_table(grid, header_row, target)
    mark = {"point": ".", "comma": ","}.get(decimal) or _mark(grid, found)
    reading = Reading(grid, found, (), mark)
    kinds = {reading.place_of(name, "types"): kind for name, kind in types.items()}
    columns = []
    for place, name in enumerate(found.names):
        checkpoint()
        columns.append(typed(name, reading.texts(place), reading.lines, mark, decimal != "auto", kinds.get(place)))
    return replace(reading, columns=tuple(columns))


def _mentions(grid: Grid, name: str) -> bool:
    return same_name(name) in map(same_name, grid.cells[:40].ravel().tolist())


@lru_cache(maxsize=1)
def _grid(path: Path, _stamp: tuple[int, int], sheet: str, separator: str, encoding: str) -> Grid:
    return read_grid(path, sheet, separator, encoding)


def forget_grid() -> None:
    """The text is kept only while someone is trying ways to read it."""
    _grid.cache_clear()


def _mark(grid: Grid, found: Found) -> str:
    """What the numbers show. If they show nothing, 1.234 is a decimal unless semicolons or tabs suggest otherwise."""
    if not grid.separator:
        return "."  # a workbook's own numbers arrive so
    shown_marks = marks_shown(
        grid.cells[found.rows[:: -(-len(found.rows) * len(found.columns) // (20 * SAMPLED))]].ravel().tolist()
    )
    if len(shown_marks) == 1:
        return shown_marks.pop()
    commas = any("," in cell for cell in grid.cells[found.rows[:SAMPLED]].ravel().tolist() if cell[-1:].isdigit())
    return "" if shown_marks or commas or grid.separator in ("semicolon", "tab") else "."
