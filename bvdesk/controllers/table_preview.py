"""One attempt at reading a table, as its preview shows it. Free of Qt."""

from dataclasses import dataclass

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.samples import Array
from bvdesk.diagnosis.table import Table
from bvdesk.tables.column import Column
from bvdesk.tables.decisions import Decided
from bvdesk.tables.reading import Reading, try_workarounds
from bvdesk.tables.refusals import TableError
from bvdesk.tables.wording import OMISSIONS, sentences

SHOWN_ROWS, SHOWN_COLUMNS = 60, 300
FIELD_LABELS = {
    "target": "Target", "group": "Group", "time": "Time", "sheet": "Sheet", "header_row": "Header row",
    "header_rows": "Rows in header", "skip_rows": "Leave out rows", "keep_rows": "Keep rows",
    "missing": "Missing values", "separator": "Separator", "quotes": "Quoted cells", "decimal": "Decimal mark",
    "encoding": "Encoding",
}  # fmt: skip
_TARGET_NAMES = ("target", "label", "class", "outcome", "y")


@dataclass(frozen=True)
class Attempt:
    table: Table  # with its contents, if they could be made
    reading: Reading | None = None
    problem: str = ""

    @property
    def notes(self) -> list[str]:
        if self.table.contents:
            return [f"{len(self.table.frame):,} rows.", *self.table.frame.notes]
        return sentences(self.reading.decisions) if self.reading else []

    def found(self, kind: Decided, setting: str) -> str:
        """The column that a decision of this kind names, if the setting left the choice to bvdesk."""
        decisions = self.table.frame.decisions if self.table.contents and getattr(self.table, setting) is None else ()
        return next((decision.column for decision in decisions if decision.kind is kind), "")

    def shown_columns(self) -> list[int]:
        """Of a very wide table, the first ones and those that have a role."""
        names = self.reading.layout.names if self.reading else []
        with_a_role = (self.table.target, self.table.group, self.table.time)
        return [index for index, name in enumerate(names) if index < SHOWN_COLUMNS or name in with_a_role]

    def cells(self) -> dict[str, Array]:
        """The first rows as they were understood, under each column's name and role."""
        if self.reading is None:
            return {}
        cells = {"row\n": self.reading.row_numbers[:SHOWN_ROWS].astype(str)}
        for index in self.shown_columns():
            column, texts = self.reading.columns[index], self.reading.texts(index, SHOWN_ROWS)
            understood = [_understood(column, text, value) for text, value in zip(texts, column.values, strict=False)]
            cells[f"{column.name}\n{self._role(column)}"] = np.array(understood)
        return cells

    def _role(self, column: Column) -> str:
        table = self.table
        if column.name == table.target:
            return "TARGET" + (f": {'classes' if table.frame.classes else 'number'}" if table.contents else "")
        if column.name == (table.group or self.found(Decided.SUBJECTS, "group")):
            return "GROUP"
        if column.name == (table.time or self.found(Decided.TIME_ORDER, "time")):
            return "TIME"
        if column.omission and not (table.contents and column.name in table.frame.names):
            return f"left out: {OMISSIONS[column.omission]}"
        return "category" if column.labels else "number"


def attempt(table: Table) -> Attempt:
    """Read the table, choosing a likely target if it has none."""
    reading = None
    try:
        reading = table.reading()
        if not table.target:
            table = table.changed("target", _likely_target(reading))
        frame = reading.frame(table.target, table.group, table.time)
        hash(frame)  # here, and not on the window's thread
        return Attempt(table.changed("target", frame.target_name).changed("contents", frame), reading)
    except TableError as error:
        return Attempt(table, reading, try_workarounds(error, table).worded("window"))
    except SettingError as error:
        return Attempt(table, reading, f"{FIELD_LABELS.get(error.key, 'Type')}: {error.problem}")
    except InputError as error:
        return Attempt(table, reading, str(error))


def _likely_target(reading: Reading) -> str:
    usable = [column.name for column in reading.columns if not column.omission] or reading.layout.names
    return ([name for name in usable if name.lower() in _TARGET_NAMES] or usable)[-1]


def _understood(column: Column, text: str, value: float) -> str:
    if column.refusal:
        return text[:60]
    if np.isnan(value):
        return f"(missing: {text[:20]})" if text else "(missing)"
    return column.labels[int(value)][:60] if column.labels else f"{value:.10g}"
