"""The Table tab."""

from dataclasses import replace
from typing import Any
from weakref import ref

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QPushButton, QTableView, QVBoxLayout, QWidget

from bvdesk.charts.view import Focus, View
from bvdesk.controllers.workspace import Workspace
from bvdesk.diagnosis.breakdowns import remedy_table, segments, uneven_inputs, worst_rows
from bvdesk.diagnosis.findings import leaderboard_of, trials_of, verdict_text
from bvdesk.document import edits
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.wording import loss_text
from bvdesk.export.tables import Table, delimited, rows_of, shown_rows
from bvdesk.gui.widgets.basic import Dropdown, described, plain_label, row

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
TITLES = {
    "results": "All results",
    "leaderboard": "Leaderboard",
    "remedies": "Remedies",
    "segments": "By segment of an input",
    "worst": "The rows predicted worst",
}
WORST_SHOWN = 50


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.names: list[str] = []
        self.values: list[list[Any]] = []
        self.texts: list[list[str]] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.texts)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.texts[index.row()][index.column()]
        if role == Qt.ItemDataRole.TextAlignmentRole and not isinstance(self.values[index.row()][index.column()], str):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        named = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.names[section] if named else None


class TableView(QTableView):
    """A read-only table that copies, with its header and full precision, into a spreadsheet."""

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setAccessibleName(name)
        self.cells = _Cells(self)
        self.setModel(self.cells)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)

    def show_table(self, table: Table) -> None:
        self.cells.beginResetModel()
        self.cells.names, self.cells.values, self.cells.texts = list(table), rows_of(table), shown_rows(table)
        self.cells.endResetModel()
        for column, texts in enumerate(zip(self.cells.names, *self.cells.texts, strict=True)):
            self.setColumnWidth(
                column, min(360, self.fontMetrics().horizontalAdvance(max("\n".join(texts).split("\n"), key=len)) + 20)
            )

    def copy(self) -> None:
        """The selected rows and columns, or everything."""
        chosen, cells = self.selectedIndexes(), self.cells
        rows = sorted({index.row() for index in chosen}) or range(len(cells.values))
        columns = sorted({index.column() for index in chosen}) or range(len(cells.names))
        lines = [cells.names, *(cells.values[row] for row in rows)][len(chosen) == 1 :]
        QGuiApplication.clipboard().setText(delimited([[line[column] for column in columns] for line in lines], "\t"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


class TablePanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: tuple[ref[Result], View] | None = None
        self.which = Dropdown("Table to show")
        self.input = Dropdown("Input to segment by")
        for choice in (self.which, self.input):
            choice.setMinimumContentsLength(max(map(len, TITLES.values())))
        self.which.on_choice(lambda name: workspace.edit("choose a table", edits.change_view, table=name))
        self.input.on_choice(lambda place: workspace.edit("choose an input", edits.change_view, segmented=place))
        self._choices = row(self.which, self.input, 2)
        self.table = TableView("Result table")
        self.notes = plain_label(role="muted", wrap=True)
        copy = described(
            QPushButton("Copy"), "Copy the table", "Copy the selection, or the whole table, for a spreadsheet."
        )
        copy.clicked.connect(self.copy)
        footer = row(self.notes, copy)
        footer.layout().setStretch(0, 1)  # type: ignore[union-attr]
        layout = QVBoxLayout(self)
        layout.addWidget(self._choices)
        layout.addWidget(self.table, 1)
        layout.addWidget(footer)
        workspace.changed.connect(self._follow)

    def copy(self) -> None:
        self._fill()
        self.table.copy()

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def _follow(self) -> None:
        """The cells are filled only when they can be seen."""
        if self.isVisible():
            self._fill()

    def _fill(self) -> None:
        scene = self._workspace.scene
        result, view = scene.result, replace(scene.view, pinned=())
        self.table.setEnabled(not scene.stale)
        self._choices.setVisible(bool(result and verdict_text(result)))
        if result is None:
            self._shown = None
            self.table.show_table({})
            self.notes.clear()
        elif self._shown is None or self._shown[0]() is not result or self._shown[1] != view:
            self._shown = ref(result), view
            table, explanation = self._chosen(Focus(result, view))
            self.table.show_table(table)
            self.notes.setText(f"{loss_text(result.loss)} {explanation}")

    def _chosen(self, focus: Focus) -> tuple[Table, str]:
        """The table, and what to say below it."""
        result, name, dataset = focus.result, focus.view.table, focus.table
        self.which.offer(TITLES, name if name in TITLES else "results")
        self.input.setVisible(name == "segments")
        if dataset is None or name not in TITLES or name == "results":
            return result.table, " ".join(["Columns that end in _se are standard errors.", *result.notes])
        if name == "leaderboard":
            return leaderboard_of(
                result
            ), "Each model at its best. The difference from the first is paired, row by row."
        if name == "remedies":
            trials = trials_of(result)
            remedies = trials.remedies if trials else ()
            return remedy_table(remedies), "The gain is the share of the best model's error that a remedy removes."
        if not dataset.has_rows:
            return {}, "This diagnosis was saved without its rows."
        frame, size = dataset.frame, focus.step.measures.training_size
        measured = (
            f"Of {result.model_name(focus.number, focus.index)}, with {size.value if size else 0:,.0f} training rows."
        )
        if name == "worst":
            return worst_rows(focus.step, frame, WORST_SHOWN), measured
        place = focus.view.segmented
        if place is None or place >= len(frame.names):
            place = next(iter(uneven_inputs(focus.step, frame)), None)
        self.input.offer(dict(enumerate(frame.names)), place)
        return {} if place is None else segments(focus.step, frame, place), measured
