"""The dialog in which the knots, the dabs or the training points are typed as numbers."""

import math
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QHeaderView, QPushButton, QTableView, QVBoxLayout, QWidget

from bvdesk.controllers.jobs import describe_error
from bvdesk.controllers.session import Session
from bvdesk.core.errors import InputError
from bvdesk.core.formatting import format_number, format_value
from bvdesk.document.listings import Listing, Row, listings
from bvdesk.gui.widgets.basic import Dropdown
from bvdesk.gui.widgets.factories import STRETCH, describe, fill_layout, make_label, make_row, make_widget
from bvdesk.gui.widgets.table_view import ROOT_INDEX, ModelIndex


class _ListingModel(QAbstractTableModel):
    """A listing as editable cells. It only signals an edit; the new number comes back with the next listing."""

    cell_edited = Signal(int, int, str)  # row, column, text

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.listing: Listing | None = None

    def reset_to(self, listing: Listing | None) -> None:
        self.beginResetModel()
        self.listing = listing
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return len(self.listing.rows) if self.listing and not parent.isValid() else 0

    def columnCount(self, parent: ModelIndex = ROOT_INDEX) -> int:
        return len(self.listing.columns) if self.listing and not parent.isValid() else 0

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_text = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole)
        return format_number(self.listing.rows[index.row()][index.column()]) if self.listing and is_text else None

    def setData(self, index: ModelIndex, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != self.data(index):
            self.cell_edited.emit(index.row(), index.column(), value)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.listing and role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.listing.columns[section]
        return super().headerData(section, orientation, role)


class PointListDialog(QDialog):
    """An editable list of points. It stays open, and the charts follow each entry."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Points as numbers")
        self._session = session
        self.kind = Dropdown("What to list")
        self.kind.on_choice(lambda _: self._refresh())
        self._make_table()
        self.mistake = make_label(role="mistake", wrap=True)
        fill_layout(QVBoxLayout(self), self.kind, self.table, self.mistake, self._make_buttons())
        self.resize(320, 420)
        history = session.workspace.history
        QShortcut(QKeySequence.StandardKey.Undo, self).activated.connect(history.undo)
        QShortcut(QKeySequence.StandardKey.Redo, self).activated.connect(history.redo)
        session.workspace.changed.connect(self._refresh)

    def _make_table(self) -> None:
        self.cells = _ListingModel(self)
        # Queued, so that the cell's editor has closed by then.
        self.cells.cell_edited.connect(self._change_cell, Qt.ConnectionType.QueuedConnection)
        self.table = make_widget(QTableView, tabKeyNavigation=False)
        describe(self.table, "Points", "Type over a number to change it.")
        self.table.setModel(self.cells)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def _make_buttons(self) -> QWidget:
        self.add = QPushButton("&Add", autoDefault=False)
        self.add.clicked.connect(self._add_row)
        self.remove = QPushButton("&Remove", autoDefault=False)
        self.remove.clicked.connect(self._remove_row)
        close = QPushButton("Close", autoDefault=False)
        close.clicked.connect(self.reject)
        return make_row(self.add, self.remove, STRETCH, close)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        by_kind = {listing.noun: listing for listing in listings(self._session.workspace.scene)}
        kind = self.kind.currentData()
        if kind not in by_kind:
            kind = next(iter(by_kind), None)
        self.kind.offer({listing.noun: listing.title for listing in by_kind.values()}, kind)
        listing = by_kind.get(kind)
        previous = self.cells.listing
        if listing and previous and listing.noun == previous.noun and listing.rows == previous.rows:
            self.cells.listing = listing  # a result has arrived, which must not end the typing in a cell
            return
        current = self.table.currentIndex()
        self.cells.reset_to(listing)
        self._select_cell(current.row(), current.column())

    def _select_cell(self, row_index: int, column: int) -> None:
        row_index = min(max(row_index, 0), self.cells.rowCount() - 1)
        self.table.setCurrentIndex(self.cells.index(row_index, max(column, 0)))

    def _change_cell(self, row_index: int, column: int, text: str) -> None:
        assert self.cells.listing
        value = _parse_number(text)
        if value is None:
            self.mistake.setText(f"{format_value(text)} is not a number.")
            return
        row = list(self.cells.listing.rows[row_index])
        row[column] = value
        self._put_row("change", row_index, tuple(row))

    def _add_row(self) -> None:
        """Add a row near the current one, to be typed over."""
        if self.cells.listing is None:
            return
        row = _propose_row(self.cells.listing, max(self.table.currentIndex().row(), 0))
        self._put_row("add", self.cells.rowCount(), row)
        if self.cells.listing and row in self.cells.listing.rows:
            self._select_cell(self.cells.listing.rows.index(row), column=0)
        self.table.setFocus()

    def _remove_row(self) -> None:
        if self.table.currentIndex().isValid():
            self._put_row("remove", self.table.currentIndex().row(), None)

    def _put_row(self, verb: str, row_index: int, row: Row | None) -> None:
        listing = self.cells.listing
        assert listing
        try:
            self._session.touch(f"{verb} a {listing.noun}", listing.put, row_index, row)
            self.mistake.clear()
        except InputError as error:
            self.mistake.setText(describe_error(error))


def _parse_number(text: str) -> float | None:
    """Read a finite number, which may have a typographic minus or a decimal comma."""
    try:
        value = float(text.replace("−", "-").replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _propose_row(listing: Listing, index: int) -> Row:
    """Propose a point halfway between a row and its neighbour, of the row's class."""
    rows = listing.rows
    if not rows:
        return (0.0,) * len(listing.columns)
    x, y, *label = rows[index]
    neighbour_x, neighbour_y, *_ = rows[index + 1] if index + 1 < len(rows) else rows[index - 1]
    return ((x + neighbour_x) / 2, (y + neighbour_y) / 2, *label)
