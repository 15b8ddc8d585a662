"""The preview of a table: how it was read, and the means to read it otherwise."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, QSignalBlocker, Signal
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QSpinBox, QTableView, QVBoxLayout, QWidget

from bvdesk.datasets.table import KINDS, Table
from bvdesk.errors import InputError
from bvdesk.gui.forms import Rows
from bvdesk.gui.jobs import Jobs
from bvdesk.gui.panels.table import TableView
from bvdesk.gui.widgets import Choice, MessageBar, described, made, plain_label, row
from bvdesk.tables.grid import SEPARATORS, WORKBOOKS
from bvdesk.tables.reading import Reading, forget_grid

SHOWN = 60
ENCODINGS = {
    "auto": "Automatic", "utf-8-sig": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows, Western", "cp1250": "Windows, Central",
    "cp1251": "Windows, Cyrillic", "mac_roman": "Mac, Western", "shift_jis": "Japanese", "gb18030": "Chinese",
}  # fmt: skip
TYPES = {"": "Automatic"} | dict(zip(KINDS, ("Number", "Category", "Left out"), strict=True))


@dataclass(frozen=True)
class _Attempt:
    table: Table  # with its contents, if they could be made
    reading: Reading | None = None
    problem: str = ""


class TableDialog(QDialog):
    chosen = Signal(object)

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self.resize(1040, 600)
        self._jobs, self._last = jobs, _Attempt(Table())
        self._wanted: dict[str, Any] = {}
        self.choices = {
            "target": Choice("Target", "The column to predict."),
            "group": Choice(
                "Group", "Rows with the same value here, such as one patient's, are never split between sets."
            ),
            "sheet": Choice("Sheet"),
            "separator": Choice("Separator"),
            "decimal": Choice("Decimal mark"),
            "encoding": Choice("Encoding"),
        }
        self.header = described(
            made(QSpinBox, minimum=0, maximum=1_000_000, specialValueText="None", keyboardTracking=False), "Header row"
        )
        self.column, self.type = Choice("Column", "Or click a column in the preview."), Choice("Its type")
        self.preview, self.messages, self.notes = (
            TableView("Preview"),
            MessageBar(),
            plain_label(role="muted", wrap=True),
        )
        self.preview.setSelectionBehavior(QTableView.SelectionBehavior.SelectColumns)
        self.preview.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.use, cancel = QPushButton("Diagnose", default=True), QPushButton("Cancel", autoDefault=False)

        form = QWidget()
        form.setFixedWidth(42 * self.fontMetrics().averageCharWidth())
        self._rows = Rows(form)
        fields: list[QWidget] = [*self.choices.values()]
        for widget in (*fields[:2], self.column, self.type, self.header, *fields[2:]):
            self._rows.add(widget.accessibleName(), widget)
        right, layout = QVBoxLayout(), QHBoxLayout(self)
        right.addWidget(self.messages)
        right.addWidget(self.preview, 1)
        right.addWidget(self.notes)
        right.addWidget(row(1, self.use, cancel))
        layout.addWidget(form)
        layout.addLayout(right, 1)

        for name, choice in self.choices.items():
            choice.on_choice(partial(self._change, name))
        self.header.valueChanged.connect(partial(self._change, "header_row"))
        self.column.on_choice(self._show_type)
        self.type.on_choice(self._retype)
        self.preview.selectionModel().currentColumnChanged.connect(self._select)
        self.use.clicked.connect(self._accept)
        cancel.clicked.connect(self.reject)
        self.finished.connect(self._release)

    def examine(self, table: Table) -> None:
        self.setWindowTitle(table.file.name if table.file else "Table")
        self._wanted = dict(table) | {"contents": None}
        self._show(_Attempt(Table.parse(self._wanted)))
        self._read()
        self.open()

    def _change(self, name: str, value: object) -> None:
        self._wanted[name] = value
        if name in ("sheet", "separator", "encoding", "header_row"):  # the columns may be others now
            self._wanted |= {"target": "", "group": "", "types": ()} | (
                {} if name == "header_row" else {"header_row": None}
            )
        self._read()

    def _retype(self, kind: str) -> None:
        types = dict(self._wanted["types"]) | {self.column.currentData(): kind}
        self._change("types", tuple(pair for pair in types.items() if all(pair)))

    def _read(self) -> None:
        self.use.setEnabled(False)
        self.notes.setText("Reading…")
        self._jobs.call("table", partial(_attempt, Table.parse(self._wanted)), self._show, self.messages.error)

    def _show(self, attempt: _Attempt) -> None:
        self._last, table, reading = attempt, attempt.table, attempt.reading
        self._wanted["target"] = table.target
        names = {name: name for name in reading.found.names} if reading else {}
        workbook = table.file is not None and table.file.suffix.lower() in WORKBOOKS
        found = f" ({reading.grid.separator})" if reading and table.separator == "auto" else ""
        offers = {
            "target": names,
            "group": {"": "None"} | names,
            "sheet": {name: name for name in reading.grid.sheets} if reading else {"": "Automatic"},
            "separator": {"auto": "Automatic" + found} | {name: name.capitalize() for name in SEPARATORS},
            "decimal": {"auto": "Automatic", "point": "Point: 1.5", "comma": "Comma: 1,5"},
            "encoding": ENCODINGS,
        }
        for name, choice in self.choices.items():
            choice.offer(offers[name], reading.grid.sheet if reading and name == "sheet" else getattr(table, name))
            self._rows.setRowVisible(choice, name not in (("separator", "encoding") if workbook else ("sheet",)))
        with QSignalBlocker(self.header):
            self.header.setValue(reading.found.header_line if reading else table.header_row or 0)
        self.column.offer(names, self.column.currentData() if self.column.currentData() in names else table.target)
        self._show_type()
        self.preview.show_table(_cells(table, reading) if reading else {})
        self.messages.error(attempt.problem)
        self.notes.setText(" ".join([f"{len(table.frame):,} rows.", *table.frame.notes[:6]]) if table.contents else "")
        self.use.setEnabled(table.contents is not None)
        self.use.setDefault(True)

    def _show_type(self, _name: object = None) -> None:
        self.type.offer(TYPES, dict(self._wanted["types"]).get(self.column.currentData(), ""))

    def _select(self, index: QModelIndex) -> None:
        if index.column() > 0:
            self.column.setCurrentIndex(index.column() - 1)

    def _accept(self) -> None:
        table = self._last.table
        self.accept()
        self.chosen.emit(table)

    def _release(self) -> None:
        self._jobs.cancel("table")
        self._last = _Attempt(Table())
        forget_grid()


def _attempt(table: Table) -> _Attempt:
    reading = None
    try:
        reading = table.reading()
        if not table.target:
            usable = [column for column in reading.columns if column.kind != "ignore"] or reading.columns
            likely = [
                column for column in usable if column.name.lower() in ("target", "label", "class", "outcome", "y")
            ]
            table = table.changed("target", (likely or usable)[-1].name)
        frame = reading.frame(table.target, table.group, dict(table.types))
        hash(frame)  # here, and not on the window's thread
        return _Attempt(table.changed("contents", frame), reading)
    except InputError as error:
        return _Attempt(table, reading, str(error))


def _cells(table: Table, reading: Reading) -> dict[str, np.ndarray]:
    """The first rows as they were understood, under each column's name and role."""
    cells = {"row\n": reading.lines[:SHOWN].astype(str)}
    for place, column in enumerate(reading.columns):
        role = f"left out: {column.reason}" if column.kind == "ignore" else column.kind
        if column.name == table.target:
            role = "TARGET" + (f": {'classes' if table.frame.classes else 'number'}" if table.contents else "")
        shown = (
            [f"{value:.10g}" for value in column.values[:SHOWN]]
            if column.kind == "number" and not column.problem
            else reading.texts(place, SHOWN)
        )
        texts = [
            "(missing)" if np.isnan(value) and not column.problem else text[:60]
            for text, value in zip(shown, column.values, strict=False)
        ]
        cells[f"{column.name}\n{'GROUP' if column.name == table.group else role}"] = np.array(texts)
    return cells
