"""The three steps of reading, put together."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from pathlib import Path

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.files import Stamp, readable, stamp_of
from bvdesk.core.samples import Array
from bvdesk.core.settings import shown
from bvdesk.tables.assembly import assemble
from bvdesk.tables.cells import is_money, split_unit
from bvdesk.tables.column import SAMPLED, Column, RawColumn
from bvdesk.tables.column_types import as_declared, spelling_key
from bvdesk.tables.decisions import Decided, Decision, Omission, about_rows
from bvdesk.tables.formats import read_grid
from bvdesk.tables.frame import Frame
from bvdesk.tables.grid import FILE_LIMIT, Declaration, Grid
from bvdesk.tables.header import same_name
from bvdesk.tables.layout import Layout, find_layout
from bvdesk.tables.numbers import marks_shown
from bvdesk.tables.options import ColumnType, ReadingOptions
from bvdesk.tables.splitting import SplitOptions, as_moments
from bvdesk.tables.wording import sentences

MOSTLY_BLANK = 0.5  # of a group's cells; so many are not gaps in the data, but a label written once for each block


@dataclass(frozen=True, eq=False)
class Reading:
    """A file after each of the steps, as the preview shows it."""

    grid: Grid
    layout: Layout
    columns: tuple[Column, ...]  # one for each of the layout's headings
    chosen_types: dict[int, ColumnType]  # by the column's index

    @property
    def row_numbers(self) -> Array:
        return self.grid.row_numbers[self.layout.rows]

    @property
    def decisions(self) -> list[Decision]:
        """Those on the table as a whole."""
        return [*self.grid.decisions, *self.layout.decisions]

    def texts(self, index: int, most: int | None = None) -> list[str]:
        return self.grid.cells[self.layout.rows[:most], self.layout.headings[index].place].tolist()

    def frame(self, target: str, group: str | None, time: str | None) -> Frame:
        """For `group` and `time`, None looks for such a column, and "" takes none."""
        outcome = self.layout.index_of(target, "target")
        grouping = self.layout.index_of(group, "group") if group else None
        timing = self.layout.index_of(time, "time") if time else None
        for key, index in (("group", grouping), ("time", timing)):
            if index == outcome:
                raise SettingError(key, "cannot be the target.")
        inputs = [column for index, column in enumerate(self.columns) if index not in (outcome, grouping)]
        clock = None if timing is None else self.columns[timing]
        if date := _only_date(inputs):
            inputs[inputs.index(date)] = as_moments(date)
            clock = date if time is None and not group else clock
        groups, on_groups = (None, []) if grouping is None else self._groups(grouping)
        options = SplitOptions(
            groups=groups,
            group_name="" if grouping is None else self.columns[grouping].name,
            time=None if clock is None else as_moments(clock),
            find_groups=group is None,
            find_time=time is None,
            kept_inputs=[self.columns[index].name for index, chosen in self.chosen_types.items() if chosen != "ignore"],
        )
        decisions = self.decisions + on_groups
        frame = assemble(
            inputs, self.columns[outcome], self.chosen_types.get(outcome), options, self.row_numbers, decisions
        )
        if not frame.names:
            left_out = sentences(each for each in frame.decisions if each.kind is Decided.LEFT_OUT)
            raise InputError(" ".join(["No column is left to predict from.", *left_out]))
        return frame

    def _groups(self, index: int) -> tuple[Array, list[Decision]]:
        """Each row's group as a number. Spellings of a label are one group, and so are the blank cells."""
        name, texts = self.columns[index].name, self.texts(index)
        labels: dict[str, str] = {}
        label_of = {text: labels.setdefault(spelling_key(text), text) for text in sorted(set(texts))}
        blank = self.row_numbers[[not text for text in texts]].tolist()
        if len(blank) >= MOSTLY_BLANK * len(texts):
            raise InputError(
                f"The group {shown(name)} is blank in {len(blank):,} of {len(texts):,} rows, the first being row "
                f"{blank[0]}. Fill in each row's group: one that is written once for a block of rows is not assumed."
            )
        groups = np.unique([label_of[text] for text in texts], return_inverse=True)[1]
        return groups, about_rows(Decided.BLANK_GROUP, blank, name)


def read_table(options: ReadingOptions) -> Reading:
    if options.file is None:
        raise SettingError("file", "is missing; give a table, such as a CSV or XLSX file.")
    grid = _grid_with_the_target(options.file, options)
    layout = find_layout(grid, options)
    chosen_types = {layout.index_of(name, "types"): chosen for name, chosen in options.types}
    mark = {"point": ".", "comma": ","}.get(options.decimal) or _decimal_mark(grid, layout)
    missing = None if options.missing is None else frozenset(marker.strip().lower() for marker in options.missing)
    row_numbers, columns = grid.row_numbers[layout.rows], []
    is_data = np.isin(np.arange(len(grid.cells)), layout.rows).tolist()
    for index, heading in enumerate(layout.headings):
        checkpoint()
        raw = RawColumn(
            heading.name,
            list(compress(grid.cells[:, heading.place].tolist(), is_data)),
            row_numbers,
            None if grid.stored_numbers is None else grid.stored_numbers[layout.rows, heading.place],
            mark,
            mark_is_chosen=options.decimal != "auto",
            missing=missing,
            unnamed=not heading.labels,
        )
        declared = grid.schema[heading.place] if grid.schema else Declaration()
        columns.append(as_declared(raw, declared, chosen_types.get(index)))
    if 0 not in chosen_types and _starts_with_an_index(layout, columns):
        columns[0] = columns[0].omitted(Omission.INDEX)
    return Reading(grid, layout, tuple(columns), chosen_types)


def _starts_with_an_index(layout: Layout, columns: list[Column]) -> bool:
    """As pandas writes one, also of shuffled rows: distinct whole numbers in the one column without a name."""
    is_named = [bool(heading.labels) for heading in layout.headings]
    if len(columns) < 3 or is_named[0] or not all(is_named[1:]) or columns[0].omission or columns[0].labels:
        return False
    values = columns[0].values
    return bool(((values >= 0) & (values % 1 == 0)).all()) and len(np.unique(values)) == len(values)


def forget_grid() -> None:
    """The text is kept only while someone is trying ways to read it."""
    _cached_grid.cache_clear()


def _only_date(inputs: list[Column]) -> Column | None:
    """The first date, if nothing else is left to predict from: the table is then a series in time."""
    if any(column.omission in (None, Omission.ROW_COUNTER) for column in inputs):
        return None
    return next((column for column in inputs if column.omission is Omission.DATE), None)


def _grid_with_the_target(path: Path, options: ReadingOptions) -> Grid:
    """Unless a sheet was chosen, another takes the largest one's place if only it names the target."""
    readable(path, FILE_LIMIT)
    of_the_grid = {name: getattr(options, name) for name in ("sheet", "encoding", "separator", "quotes")}
    grid = _cached_grid(path, stamp_of(path), ReadingOptions(**of_the_grid))
    if options.sheet or not options.target or _mentions(grid, options.target):
        return grid
    for sheet in grid.sheets:
        with suppress(InputError):  # such as an empty sheet
            if sheet != grid.sheet and _mentions(other := read_grid(path, ReadingOptions(sheet=sheet)), options.target):
                return other
    return grid


@lru_cache(maxsize=1)
def _cached_grid(path: Path, _stamp: Stamp | None, options: ReadingOptions) -> Grid:
    return read_grid(path, options)


def _mentions(grid: Grid, name: str) -> bool:
    return not grid.sheets or same_name(name) in map(same_name, grid.cells[:40].ravel().tolist())


def _decimal_mark(grid: Grid, layout: Layout) -> str:
    """What the numbers that are written as text show; empty if that is both marks, or if it is in doubt.

    If they show nothing, 1.234 has a decimal point, unless semicolons, tabs, 1,234 or 1.234 € suggest otherwise.
    """
    rows = layout.rows[:: -(-len(layout.rows) * len(layout.headings) // (20 * SAMPLED))]
    cells = grid.cells[rows] if grid.stored_numbers is None else grid.cells[rows][~grid.stored_numbers[rows]]
    marked = [text for text in set(cells.ravel().tolist()) if "." in text or "," in text]
    texts = [(split_unit(text) or [text])[0] for text in marked]
    marks = marks_shown(texts)
    if len(marks) == 1:
        return marks.pop()
    has_money_in_doubt = any(is_money(text) and not text.lstrip("-(").startswith(("$", "£")) for text in marked)
    if marks or grid.separator in ("semicolon", "tab", "tabs") or has_money_in_doubt:
        return ""
    has_commas = any("," in text and marks_shown([text.replace(",", "") + ".5"]) for text in texts)
    return "" if has_commas and grid.separator else "."
