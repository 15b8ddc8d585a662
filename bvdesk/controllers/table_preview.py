"""Reading a table for its preview, which shows how each cell was understood."""

from dataclasses import dataclass

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.samples import Array
from bvdesk.diagnosis.table import Table
from bvdesk.tables.columns import Column
from bvdesk.tables.decisions import OMISSION_LABELS, DecisionKind, describe_decisions
from bvdesk.tables.options import TableError
from bvdesk.tables.reading import ParsedTable, try_workarounds

SHOWN_ROWS = 60
SHOWN_COLUMNS = 300
MAX_CELL_LENGTH = 60
MAX_MISSING_CODE_LENGTH = 20
FIELD_LABELS = {
    "target": "Target", "group": "Group", "time": "Time", "sheet": "Sheet", "header_row": "Header row",
    "header_rows": "Rows in header", "skip_rows": "Leave out rows", "keep_rows": "Keep rows",
    "missing": "Missing values", "separator": "Separator", "quotes": "Quoted cells", "decimal": "Decimal mark",
    "encoding": "Encoding",
}  # fmt: skip
_TARGET_NAMES = ("target", "label", "class", "outcome", "y")


@dataclass(frozen=True)
class TablePreview:
    """One attempt at reading a table, as far as it got."""

    table: Table  # with its contents, if they could be made
    reading: ParsedTable | None = None
    problem: str = ""

    @property
    def notes(self) -> list[str]:
        if self.table.contents:
            return [f"{len(self.table.frame):,} rows.", *self.table.frame.notes]
        return describe_decisions(self.reading.decisions) if self.reading else []

    def detected_column(self, kind: DecisionKind, setting: str) -> str:
        """Return the column that a decision of this kind names, if the setting left the choice to bvdesk."""
        if not self.table.contents or getattr(self.table, setting) is not None:
            return ""
        return next((decision.column for decision in self.table.frame.decisions if decision.kind is kind), "")

    def shown_columns(self) -> list[int]:
        """List the indices of the columns to show. Of a very wide table, they are the first and those that have a role."""
        names = self.reading.body.names if self.reading else []
        with_a_role = (self.table.target, self.table.group, self.table.time)
        return [index for index, name in enumerate(names) if index < SHOWN_COLUMNS or name in with_a_role]

    def cells(self) -> dict[str, Array]:
        """Return the first rows as they were understood, under each column's name and role."""
        if self.reading is None:
            return {}
        cells = {"row\n": self.reading.row_numbers[:SHOWN_ROWS].astype(str)}
        for index in self.shown_columns():
            column = self.reading.columns[index]
            texts = self.reading.texts(index, SHOWN_ROWS)
            understood = [
                _describe_cell(column, text, value) for text, value in zip(texts, column.values, strict=False)
            ]
            cells[f"{column.name}\n{self._describe_role(column)}"] = np.array(understood)
        return cells

    def _describe_role(self, column: Column) -> str:
        table = self.table
        if column.name == table.target:
            if not table.contents:
                return "TARGET"
            return "TARGET: classes" if table.frame.classes else "TARGET: number"
        if column.name == (table.group or self.detected_column(DecisionKind.SUBJECTS, "group")):
            return "GROUP"
        if column.name == table.time or (table.contents and column.name in table.frame.time_columns):
            return "TIME"
        if column.omission and not (table.contents and column.name in table.frame.names):
            return f"left out: {OMISSION_LABELS[column.omission]}"
        return "category" if column.labels else "number"


def read_preview(table: Table) -> TablePreview:
    """Read the table, choosing a likely target if it has none."""
    reading = None
    try:
        reading = table.reading()
        if not table.target:
            table = table.changed("target", _guess_target(reading))
        frame = reading.to_frame(table.target, table.group, table.time)
        hash(frame)  # it is slow and cached, so it is done here, and not on the window's thread
        return TablePreview(table.changed("target", frame.target_name).changed("contents", frame), reading)
    except TableError as error:
        return TablePreview(table, reading, try_workarounds(error, table).message_for("window"))
    except SettingError as error:
        return TablePreview(table, reading, f"{FIELD_LABELS.get(error.key, 'Type')}: {error.problem}")
    except InputError as error:
        return TablePreview(table, reading, str(error))


def _guess_target(reading: ParsedTable) -> str:
    """Choose the last usable column that is named like a target, or else the last usable one."""
    usable = [column.name for column in reading.columns if not column.omission] or reading.body.names
    named = [name for name in usable if name.lower() in _TARGET_NAMES]
    return named[-1] if named else usable[-1]


def _describe_cell(column: Column, text: str, value: float) -> str:
    if column.refusal:
        return text[:MAX_CELL_LENGTH]
    if np.isnan(value):
        return f"(missing: {text[:MAX_MISSING_CODE_LENGTH]})" if text else "(missing)"
    return column.labels[int(value)][:MAX_CELL_LENGTH] if column.labels else f"{value:.10g}"
