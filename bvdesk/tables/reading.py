"""Taking a file through the steps of reading, in order."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from pathlib import Path

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.files import Stamp, check_readable, stamp_of
from bvdesk.core.formatting import format_value
from bvdesk.core.samples import Array
from bvdesk.tables.assembly import assemble_frame
from bvdesk.tables.body import Body, find_body
from bvdesk.tables.cells import implied_decimal_marks, is_money, split_unit
from bvdesk.tables.column_types import convert_declared_column
from bvdesk.tables.columns import Column, RawColumn, spelling_key, to_times
from bvdesk.tables.decisions import Decision, DecisionKind, Omission, describe_decisions, record_rows
from bvdesk.tables.formats import read_grid
from bvdesk.tables.frame import Frame
from bvdesk.tables.grid import FILE_LIMIT, ColumnSchema, Grid
from bvdesk.tables.header import TARGET_SEARCH_ROWS, find_header, name_key
from bvdesk.tables.options import ColumnType, ReadingOptions, TableError, Workaround
from bvdesk.tables.splitting import SplitOptions

MAX_BLANK_GROUP_SHARE = 0.5  # so many blanks are not gaps in the data, but a label written once for each block
MAX_SAMPLED_CELLS = 6000  # for the table's decimal mark
MAX_CHAINED_ERRORS = 4  # that are looked for, each behind the workaround for the last


@dataclass(frozen=True, eq=False)
class ParsedTable:
    """A file with its columns typed, before a target is chosen. The preview shows it."""

    grid: Grid
    body: Body
    columns: tuple[Column, ...]  # one for each of the body's headings
    chosen_types: dict[int, ColumnType]  # by the column's index

    @property
    def row_numbers(self) -> Array:
        return self.grid.row_numbers[self.body.rows]

    @property
    def decisions(self) -> list[Decision]:
        """The decisions about the table as a whole."""
        return [*self.grid.decisions, *self.body.decisions]

    def texts(self, index: int, max_rows: int | None = None) -> list[str]:
        """Return the cells of a column as the file has them."""
        return self.grid.cells[self.body.rows[:max_rows], self.body.headings[index].column].tolist()

    def to_frame(self, target: str, group: str | None, time: str | None) -> Frame:
        """Make the frame with these columns in their roles. For `group` and `time`, None looks for one and "" does not."""
        target_index = self.body.index_of(target, "target")
        group_index = self.body.index_of(group, "group") if group else None
        time_index = self.body.index_of(time, "time") if time else None
        for setting, index in (("group", group_index), ("time", time_index)):
            if index == target_index:
                raise SettingError(setting, "cannot be the target.")
        inputs = [column for index, column in enumerate(self.columns) if index not in (target_index, group_index)]
        time_column = None if time_index is None else self.columns[time_index]
        if date := _find_lone_date(inputs):
            inputs[inputs.index(date)] = to_times(date)
            if time is None and not group:
                time_column = date
        groups, group_decisions = (None, []) if group_index is None else self._read_groups(group_index)
        split_options = SplitOptions(
            groups=groups,
            group_name="" if group_index is None else self.columns[group_index].name,
            time=None if time_column is None else to_times(time_column),
            find_groups=group is None,
            find_time=time is None,
            kept_inputs=[self.columns[index].name for index, chosen in self.chosen_types.items() if chosen != "ignore"],
        )
        target_type = self.chosen_types.get(target_index)
        decisions = self.decisions + group_decisions
        frame = assemble_frame(
            inputs, self.columns[target_index], target_type, split_options, self.row_numbers, decisions
        )
        if not frame.names:
            left_out = [decision for decision in frame.decisions if decision.kind is DecisionKind.LEFT_OUT]
            raise InputError(" ".join(["No column is left to predict from.", *describe_decisions(left_out)]))
        return frame

    def _read_groups(self, index: int) -> tuple[Array, list[Decision]]:
        """Number each row's group. Spellings of a label are one group, and so are the blank cells."""
        name = self.columns[index].name
        texts = self.texts(index)
        blank_rows = self.row_numbers[[not text for text in texts]].tolist()
        if len(blank_rows) >= MAX_BLANK_GROUP_SHARE * len(texts):
            raise InputError(
                f"The group {format_value(name)} is blank in {len(blank_rows):,} of {len(texts):,} rows, the first being row "
                f"{blank_rows[0]}. Fill in each row's group: one that is written once for a block of rows is not assumed."
            )
        label_by_key: dict[str, str] = {}
        label_by_text = {text: label_by_key.setdefault(spelling_key(text), text) for text in sorted(set(texts))}
        groups = np.unique([label_by_text[text] for text in texts], return_inverse=True)[1]
        return groups, record_rows(DecisionKind.BLANK_GROUP, blank_rows, name)


def read_table(options: ReadingOptions) -> ParsedTable:
    """Read the file that the options name. Its grid stays cached until `clear_grid_cache`."""
    if options.file is None:
        raise SettingError("file", "is missing; give a table, such as a CSV or XLSX file.")
    grid = _read_grid_with_target(options.file, options)
    header = find_header(grid, options)
    body = find_body(grid, header, options)
    chosen_types = {body.index_of(name, "types"): chosen for name, chosen in options.types}
    columns = _convert_columns(grid, body, options, chosen_types)
    return ParsedTable(grid, body, tuple(columns), chosen_types)


def read_frame(options: ReadingOptions) -> Frame:
    """Read a file all the way to a frame. If it raises a TableError, that offers only workarounds that work."""
    try:
        return read_table(options).to_frame(options.target, options.group, options.time)
    except TableError as error:
        raise try_workarounds(error, options) from None
    finally:
        clear_grid_cache()


def try_workarounds(error: TableError, options: ReadingOptions, depth: int = MAX_CHAINED_ERRORS) -> TableError:
    """Try an error's workarounds on the file, and return it with those that work.

    If none does, the problems that lay behind it are added to it, with workarounds for all of them together.
    """
    working = []
    failures = []
    for workaround in error.workarounds if depth else ():
        try:
            table = read_table(workaround.apply(options))
            if options.target:  # a preview has none until the columns are known
                table.to_frame(options.target, options.group, options.time)
            working.append(workaround)
        except InputError as failure:
            failures.append((workaround, failure))
    if working or not failures:
        return TableError(error.cause, *working)
    workaround, next_error = failures[0]
    if not isinstance(next_error, TableError):
        return TableError(f"{error.cause} {next_error}")
    next_error = try_workarounds(next_error, workaround.apply(options), depth - 1)
    combined = [Workaround.combine([workaround, further]) for further in next_error.workarounds]
    return TableError(f"{error.cause} {next_error.cause}", *combined)


def clear_grid_cache() -> None:
    """Free the last file's text, which is needed only while someone is trying ways to read it."""
    _read_grid_cached.cache_clear()


@lru_cache(maxsize=1)
def _read_grid_cached(path: Path, _stamp: Stamp | None, options: ReadingOptions) -> Grid:
    return read_grid(path, options)


def _read_grid_with_target(path: Path, options: ReadingOptions) -> Grid:
    """Read the grid. Unless a sheet was chosen, one that names the target is preferred to a larger one that does not."""
    check_readable(path, FILE_LIMIT)
    grid_options = ReadingOptions(
        sheet=options.sheet, encoding=options.encoding, separator=options.separator, quotes=options.quotes
    )
    grid = _read_grid_cached(path, stamp_of(path), grid_options)
    if not grid.sheets or options.sheet or not options.target or _has_name(grid, options.target):
        return grid
    for sheet in grid.sheets:
        if sheet != grid.sheet:
            with suppress(InputError):  # such as an empty sheet
                other = read_grid(path, ReadingOptions(sheet=sheet))
                if _has_name(other, options.target):
                    return other
    return grid


def _has_name(grid: Grid, name: str) -> bool:
    return name_key(name) in map(name_key, grid.cells[:TARGET_SEARCH_ROWS].ravel().tolist())


def _convert_columns(grid: Grid, body: Body, options: ReadingOptions, types: dict[int, ColumnType]) -> list[Column]:
    decimal_mark = {"point": ".", "comma": ","}.get(options.decimal) or _guess_decimal_mark(grid, body)
    markers = None if options.missing is None else frozenset(marker.strip().lower() for marker in options.missing)
    row_numbers = grid.row_numbers[body.rows]
    is_data = np.isin(np.arange(len(grid.cells)), body.rows).tolist()
    columns = []
    for index, heading in enumerate(body.headings):
        checkpoint()
        raw = RawColumn(
            heading.name,
            list(compress(grid.cells[:, heading.column].tolist(), is_data)),
            row_numbers,
            None if grid.is_stored_number is None else grid.is_stored_number[body.rows, heading.column],
            decimal_mark,
            is_mark_chosen=options.decimal != "auto",
            missing_markers=markers,
            unnamed_index=None if heading.labels else index,
        )
        schema = grid.schema[heading.column] if grid.schema else ColumnSchema()
        columns.append(convert_declared_column(raw, schema, types.get(index)))
    if 0 not in types and _starts_with_index(body, columns):
        columns[0] = columns[0].omit(Omission.INDEX)
    return columns


def _guess_decimal_mark(grid: Grid, body: Body) -> str:
    """Return the mark that the numbers written as text imply, or "" if they imply both or it is in doubt.

    If they imply nothing, 1.234 has a decimal point, unless semicolons, tabs, 1,234 or 1.234 € suggest otherwise.
    """
    stride = math.ceil(len(body.rows) * len(body.headings) / MAX_SAMPLED_CELLS)
    rows = body.rows[::stride]
    cells = grid.cells[rows] if grid.is_stored_number is None else grid.cells[rows][~grid.is_stored_number[rows]]
    marked = [text for text in set(cells.ravel().tolist()) if "." in text or "," in text]
    numerals = [(split_unit(text) or [text])[0] for text in marked]
    marks = implied_decimal_marks(numerals)
    if len(marks) == 1:
        return marks.pop()
    has_money_in_doubt = any(is_money(text) and not text.lstrip("-(").startswith(("$", "£")) for text in marked)
    if marks or grid.separator in ("semicolon", "tab", "tabs") or has_money_in_doubt:
        return ""
    has_commas = any("," in text and implied_decimal_marks([text.replace(",", "") + ".5"]) for text in numerals)
    return "" if has_commas and grid.separator else "."


def _starts_with_index(body: Body, columns: list[Column]) -> bool:
    """Recognise an index as pandas writes it, also of shuffled rows: distinct whole numbers in the one unnamed column."""
    is_named = [bool(heading.labels) for heading in body.headings]
    if len(columns) < 3 or is_named[0] or not all(is_named[1:]) or not columns[0].is_numeric_input:
        return False
    values = columns[0].values
    return bool(((values >= 0) & (values % 1 == 0)).all()) and len(np.unique(values)) == len(values)


def _find_lone_date(inputs: list[Column]) -> Column | None:
    """Return the first date, if nothing else is left to predict from: the table is then a time series."""
    if any(column.omission in (None, Omission.ROW_COUNTER) for column in inputs):
        return None
    return next((column for column in inputs if column.omission is Omission.DATE), None)
