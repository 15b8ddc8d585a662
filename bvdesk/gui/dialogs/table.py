"""The preview of a table: how it was read, and the means to read it otherwise."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from bvdesk.controllers.table_preview import FIELD_LABELS, Attempt, attempt
from bvdesk.core.errors import SettingError
from bvdesk.diagnosis.table import Table
from bvdesk.gui.explore.table import TableView
from bvdesk.gui.jobs import Jobs
from bvdesk.gui.widgets.basic import Dropdown, MessageBar, described, made, row
from bvdesk.gui.widgets.editors import TextBox
from bvdesk.gui.widgets.forms import Rows
from bvdesk.tables.decisions import Decided
from bvdesk.tables.options import ENCODINGS
from bvdesk.tables.reading import forget_grid
from bvdesk.tables.refusals import TYPE_LABELS

SEPARATORS = {
    "comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "tabs": "Runs of tabs", "bar": "Bar", "space": "Blanks",
}  # fmt: skip
QUOTES = {"multiline": "May span lines", "line": "End with their line"}
DECIMALS = {"point": "Point: 1.5", "comma": "Comma: 1,5"}
TIPS = {
    "target": "The column to predict.",
    "group": "Rows with the same value here, such as one patient's, are never split between sets.",
    "time": "Models train on earlier rows, and are tested on later ones.",
    "skip_rows": "The numbers of rows that are not data, such as: 12, 40",
    "keep_rows": "The numbers of rows that are data, though they were taken for totals or remarks.",
    "missing": "What marks a missing value, in place of the usual marks, such as: NA; -999. A lone ; leaves only empty cells.",
}
_RESHAPING = ("sheet", "separator", "quotes", "encoding", "header_row", "header_rows")  # the columns may become others


def _automatic(found: str) -> str:
    return f"Automatic ({found})" if found else "Automatic"


class TableDialog(QDialog):
    chosen = Signal(object)

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self.resize(1080, 600)
        self._jobs, self._last = jobs, Attempt(Table())
        self._wanted: dict[str, Any] = {}
        self.choices = {
            name: Dropdown(FIELD_LABELS[name], TIPS.get(name, ""))
            for name in ("target", "group", "time", "sheet", "separator", "quotes", "decimal", "encoding")
        }
        self.lists = {
            name: described(TextBox(), FIELD_LABELS[name], TIPS[name]) for name in ("missing", "skip_rows", "keep_rows")
        }
        self.lists["missing"].setPlaceholderText("Automatic")
        counter = partial(made, QSpinBox, keyboardTracking=False)
        self.header = described(counter(maximum=1_000_000, specialValueText="None"), FIELD_LABELS["header_row"])
        self.header_rows = described(counter(minimum=1, maximum=20), FIELD_LABELS["header_rows"])
        self.column, self.type = Dropdown("Column", "Or click a column in the preview."), Dropdown("Its type")
        self.preview, self.messages = TableView("Preview"), MessageBar()
        self.preview.setSelectionBehavior(QTableView.SelectionBehavior.SelectColumns)
        self.preview.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.notes = described(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "How the table was read")
        self.notes.setFixedHeight(7 * self.fontMetrics().lineSpacing() + 12)
        self.use, cancel = QPushButton("Diagnose", default=True), QPushButton("Cancel", autoDefault=False)
        self._lay_out(row(1, self.use, cancel))

        for name, choice in self.choices.items():
            choice.on_choice(partial(self._change, name))
        for name, box in self.lists.items():
            box.entered.connect(partial(self._change_list, name))
        self.header.valueChanged.connect(partial(self._change, "header_row"))
        self.header_rows.valueChanged.connect(partial(self._change, "header_rows"))
        self.column.on_choice(self._show_type)
        self.type.on_choice(self._retype)
        self.preview.selectionModel().currentColumnChanged.connect(self._select)
        self.use.clicked.connect(self._accept)
        cancel.clicked.connect(self.reject)
        self.finished.connect(self._release)

    def examine(self, table: Table) -> None:
        self.setWindowTitle(table.file.name if table.file else "Table")
        self._wanted = dict(table) | {"contents": None}
        self._show(Attempt(Table.parse(self._wanted)))
        self._read()
        self.open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field applies what was typed, and leaves the preview open to show it."""
        typing = isinstance(self.focusWidget(), TextBox | QSpinBox)
        if not (typing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _lay_out(self, buttons: QWidget) -> None:
        form, choices = QWidget(), self.choices
        form.setFixedWidth(46 * self.fontMetrics().averageCharWidth())
        self._rows = Rows(form)
        roles = choices["target"], choices["group"], choices["time"], self.column, self.type
        cells = choices["decimal"], self.lists["missing"]
        rows = self.header, self.header_rows, self.lists["skip_rows"], self.lists["keep_rows"]
        file = choices["sheet"], choices["separator"], choices["quotes"], choices["encoding"]
        for widget in (*roles, *cells, *rows, *file):
            self._rows.add(widget.accessibleName(), widget)
        right, layout = QVBoxLayout(), QHBoxLayout(self)
        right.addWidget(self.messages)
        right.addWidget(self.preview, 1)
        right.addWidget(self.notes)
        right.addWidget(buttons)
        layout.addWidget(form)
        layout.addLayout(right, 1)

    def _change(self, name: str, value: object) -> None:
        wanted = self._wanted | {name: value}
        if name in _RESHAPING:
            wanted |= {"target": "", "group": None, "time": None, "types": ()}
        if name in ("group", "time") and value:  # rows are split in one way
            wanted["time" if name == "group" else "group"] = None
        if name in ("sheet", "separator", "quotes"):  # and so may the rows
            wanted |= {"header_row": None, "header_rows": None, "skip_rows": (), "keep_rows": ()}
        try:
            Table.parse(wanted)
        except SettingError:
            self.messages.error(f"{FIELD_LABELS[name]}: give the rows' numbers, such as 12, 40.")
            return
        self._wanted = wanted
        self._read()

    def _change_list(self, name: str, text: str) -> None:
        if name == "missing":
            self._change(name, tuple(filter(None, map(str.strip, text.split(";")))) if text.strip() else None)
        else:
            self._change(name, tuple(text.replace(",", " ").replace(";", " ").split()))

    def _retype(self, chosen: str) -> None:
        types = dict(self._wanted["types"]) | {self.column.currentData(): chosen}
        self._change("types", tuple(pair for pair in types.items() if all(pair)))

    def _read(self) -> None:
        self.use.setEnabled(False)
        self.notes.setPlainText("Reading…")
        self._jobs.call("table", partial(attempt, Table.parse(self._wanted)), self._show, self.messages.error)

    def _show(self, latest: Attempt) -> None:
        self._last, table, reading = latest, latest.table, latest.reading
        self._wanted["target"] = table.target
        names = {name: name for name in reading.layout.names} if reading else {}
        self._show_choices(latest, names)
        header = reading.layout.header_rows if reading else (table.header_row or 0,)
        with QSignalBlocker(self.header), QSignalBlocker(self.header_rows):
            self.header.setValue(min(header, default=0))
            self.header_rows.setValue(len(header))
        self.header_rows.setEnabled(self.header.value() > 0)
        self.lists["missing"].show_value("" if table.missing is None else "; ".join(table.missing) or ";")
        for name in ("skip_rows", "keep_rows"):
            self.lists[name].show_value(", ".join(map(str, getattr(table, name))))
        self.column.offer(names, self.column.currentData() if self.column.currentData() in names else table.target)
        self._show_type()
        self.preview.show_table(latest.cells())
        self.messages.error(latest.problem)
        self.notes.setPlainText("\n".join(latest.notes))
        self.use.setEnabled(table.contents is not None)
        self.use.setDefault(True)

    def _show_choices(self, latest: Attempt, names: dict[str, str]) -> None:
        """Those that do not apply to the file's format are hidden, once that is known."""
        table, grid = latest.table, latest.reading.grid if latest.reading else None

        def automatic(name: str, found: str) -> dict[str, str]:
            return {"auto": _automatic(found if getattr(table, name) == "auto" else "")}

        offers: dict[str, Mapping[Any, str]] = {
            "target": names,
            "group": {None: _automatic(latest.found(Decided.SUBJECTS, "group")), "": "None"} | names,
            "time": {None: _automatic(latest.found(Decided.TIME_ORDER, "time")), "": "None"} | names,
            "sheet": {name: name for name in grid.sheets} if grid else {"": "Automatic"},
            "separator": automatic("separator", grid.separator if grid else "") | SEPARATORS,
            "quotes": automatic("quotes", "") | QUOTES,
            "decimal": automatic("decimal", "") | DECIMALS,
            "encoding": automatic("encoding", "") | {name: f"{script} ({name})" for name, script in ENCODINGS.items()},
        }
        applies = {"sheet": bool(grid.sheets if grid else table.sheet)}
        if grid:
            applies |= {
                "separator": bool(grid.separator),
                "quotes": bool(grid.separator),
                "encoding": bool(grid.encoding),
            }
        for name, choice in self.choices.items():
            choice.offer(offers[name], grid.sheet if grid and name == "sheet" else getattr(table, name))
            self._rows.setRowVisible(choice, applies.get(name, True))

    def _show_type(self, _name: object = None) -> None:
        self.type.offer({"": "Automatic"} | TYPE_LABELS, dict(self._wanted["types"]).get(self.column.currentData(), ""))

    def _select(self, index: QModelIndex) -> None:
        if index.column() > 0:
            self.column.setCurrentIndex(self._last.shown_columns()[index.column() - 1])

    def _accept(self) -> None:
        table = self._last.table
        self.accept()
        self.chosen.emit(table)

    def _release(self) -> None:
        self._jobs.cancel("table")
        self._last = Attempt(Table())
        forget_grid()
