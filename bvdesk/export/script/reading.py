"""The part of a script that names the table's columns, reads its file, and cleans its cells."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from bvdesk.core.errors import InputError
from bvdesk.core.formatting import format_value
from bvdesk.diagnosis.table import Table
from bvdesk.export.script.columns import ColumnReading, as_pandas_reads, find_reading, guess_reading, guess_time_reading
from bvdesk.export.script.layout import Layout, find_layout, guess_layout, layout_without_file
from bvdesk.export.script.parts.files import find_separator
from bvdesk.export.script.source import INDENT, Code, Expression, Source, function, statement
from bvdesk.tables.columns import spelling_key
from bvdesk.tables.frame import Frame
from bvdesk.tables.reading import ParsedTable, clear_grid_cache

MAX_NOTED_COLUMNS = 10
_ARRAY_COLUMN = re.compile(r"column ([1-9]\d*)")  # what bvdesk calls the columns of a caller's array


class TableReading:
    """How a script gets a table's rows as bvdesk had them.

    Attributes
    ----------
    numbers, categories : list of str
        The inputs of each kind, under bvdesk's names for them.
    times : dict of str to ColumnReading
        The columns that order the rows, from the coarsest.
    layout : Layout
    """

    def __init__(self, table: Table, source: Source, leaves_inputs: bool) -> None:
        """`leaves_inputs` is for a caller's own model, which takes its inputs as they are."""
        frame = table.frame
        self._table = table
        self._source = source
        self._leaves_inputs = leaves_inputs
        self.numbers = [name for name, count in zip(frame.names, frame.categories, strict=True) if not count]
        self.categories = [name for name, count in zip(frame.names, frame.categories, strict=True) if count]
        self._parsed = _parse_file(table)

        self._inputs = {
            name: self._reading_of(name, bool(count)) for name, count in zip(frame.names, frame.categories, strict=True)
        }
        self._target = self._reading_of(frame.target_name, self._target_is_text)
        self.times = {name: self._time_reading(name) for name in frame.time_columns}
        self.layout = self._find_layout()

    def name(self, column: str) -> str | int:
        """Return what the script calls a column: the name in the file's header or, in a caller's array, its position."""
        if self.is_array and (match := _ARRAY_COLUMN.fullmatch(column)):
            return int(match[1]) - 1
        return self.layout.names.get(column, column)

    @cached_property
    def is_array(self) -> bool:
        """Whether the inputs were given in Python, without names."""
        return self._table.file is None and all(map(is_array_column, self._table.frame.names))

    @property
    def needs_cleaning(self) -> bool:
        return not self.layout.is_plain

    def is_spelled_alike(self, name: str) -> bool:
        """Tell whether each label in a column has one spelling, so that pandas tells them apart as bvdesk did."""
        if not (self.layout.is_plain and self._parsed):
            return self._table.file is None
        texts = set(self._parsed.texts(self._parsed.body.names.index(name)))
        return len(set(map(spelling_key, texts))) == len(texts)

    @property
    def notes(self) -> list[str]:
        """Say where the script reads the file in another way than bvdesk."""
        readings = (
            [] if self.layout.is_plain else [(self._table.frame.target_name, self._target), *self._inputs.items()]
        )
        misread = [(name, each.misread_row) for name, each in [*readings, *self.times.items()] if each.misread_row]
        listed = ", ".join(f"{format_value(name)} (row {row})" for name, row in misread[:MAX_NOTED_COLUMNS])
        if len(misread) > MAX_NOTED_COLUMNS:
            listed += f", and {len(misread) - MAX_NOTED_COLUMNS} more"
        note = f"This script cannot read every cell as bvdesk did. These are the columns, with the first such row: {listed}."
        return [*self.layout.notes, *([note] if misread else [])]

    def class_value(self, label: str) -> object:
        """Return the value that the rows of a class have in the target that `read_table` gives."""
        if not self.layout.is_plain:
            return self._target.reader(label)
        frame, parsed = self._table.frame, self._parsed
        return as_pandas_reads(
            label, parsed.texts(parsed.body.names.index(frame.target_name)) if parsed else frame.classes
        )

    def applied(self, column: Code, reading: ColumnReading, method: str = "apply") -> Expression:
        """Write the expression that reads the cells of a column, or with the method "map" those of several."""
        return self._source.call(Code(f"{column.text}.{method}"), reading.reader.func, **reading.reader.keywords)

    def write_clean(self) -> str:
        """Write the function that makes numbers and categories of the inputs' cells. Columns read alike share a line."""
        alike = defaultdict(list)
        for name, reading in self._inputs.items():
            alike[repr(reading.reader)].append(name)
        body = [f"{INDENT}table = table.rename(columns=lambda name: str(name).strip())"]
        for names in alike.values():
            if names in (self.numbers, self.categories):
                columns = "NUMBERS" if names == self.numbers else "CATEGORIES"
            else:
                columns = "columns"
                body.append(statement("columns = ", self._source.expression(list(map(self.name, names))), 1))
            read = self.applied(Code(f"table[{columns}]"), self._inputs[names[0]], "map")
            body.append(statement(f"table[{columns}] = ", read, 1))
        body.append(f"{INDENT}return table")
        return function("clean(table)", "Make numbers and categories of the cells, as people write them.", body)

    def write_read_table(self) -> str:
        layout = self.layout
        source = self._source
        source.import_module("pandas", "pd")
        options = dict(layout.options)
        if options.get("sep") is find_separator:
            options["sep"] = source.call(find_separator, Code("path"))
        body = [statement("table = ", source.call(Code(f"pd.{layout.function}"), Code("path"), **options), 1)]
        if layout.positions:
            body.append(f'{INDENT}table = table.dropna(axis="columns", how="all")')
            if layout.dropped_rows:
                body.append(statement("table = ", source.call(Code("table.drop"), index=list(layout.dropped_rows)), 1))
            body.append(statement("positions = ", source.expression(layout.positions), 1))
            body.append(
                f'{INDENT}table = table.iloc[:, list(positions.values())].set_axis(list(positions), axis="columns")'
            )
        elif not layout.is_plain:
            body.append(f"{INDENT}table = table.rename(columns=lambda name: str(name).strip())")
        if layout.filled_down:
            body.append(statement("merged = ", source.expression(list(map(self.name, layout.filled_down))), 1))
            body.append(
                f"{INDENT}table[merged] = table[merged].ffill()  # a merged cell has its value only in its first row"
            )
        if not layout.is_plain:
            body.append(statement("table[TARGET] = ", self.applied(Code("table[TARGET]"), self._target), 1))
        has_target = 'table[TARGET] != ""' if self._target_is_text and not layout.is_plain else "table[TARGET].notna()"
        body.append(f"{INDENT}return table[{has_target}].reset_index(drop=True)")
        return function("read_table(path)", "Read the rows that have a target.", body)

    @cached_property
    def _target_is_text(self) -> bool:
        frame = self._table.frame
        if self._parsed:
            return bool(self._parsed.columns[self._parsed.body.names.index(frame.target_name)].labels)
        return not all(re.fullmatch(r"-?\d+(\.0)?", label) for label in frame.classes)

    def _reading_of(self, name: str, is_category: bool) -> ColumnReading:
        if self._parsed:
            return find_reading(self._table, self._parsed, name, is_category)
        return guess_reading(self._table, name, is_category)

    def _time_reading(self, name: str) -> ColumnReading:
        if self._parsed:
            return find_reading(self._table, self._parsed, name, is_category=False, as_order=True)
        return guess_time_reading(self._table, name)

    def _find_layout(self) -> Layout:
        if self._table.file is None:
            return layout_without_file(are_cells_plain=self.is_array or self._leaves_inputs)
        if self._parsed is None:
            return guess_layout(self._table)
        used = _used_columns(self._table.frame)
        readings = [self._target, *self._inputs.values()]
        return find_layout(self._table, self._parsed, used, all(reading.is_plain for reading in readings))


def is_array_column(name: str) -> bool:
    return bool(_ARRAY_COLUMN.fullmatch(name))


def _used_columns(frame: Frame) -> set[str]:
    return {frame.target_name, *frame.names, *frame.time_columns, frame.group_column} - {""}


def _parse_file(table: Table) -> ParsedTable | None:
    """Read the table's file again, if it may be read unasked and still has the table's columns."""
    if table.file is None or table.is_received:
        return None
    try:
        with suppress(InputError):
            parsed = table.reading()
            if _used_columns(table.frame) <= set(parsed.body.names):
                return parsed
    finally:
        clear_grid_cache()
    return None
