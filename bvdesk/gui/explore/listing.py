"""Typing the knots, the dabs or the training points."""

import math
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QHeaderView, QPushButton, QTableView, QVBoxLayout, QWidget

from bvdesk.controllers.session import Session
from bvdesk.core.errors import InputError
from bvdesk.core.settings import number_text, shown
from bvdesk.document.listings import Listing, Row, listings
from bvdesk.gui.jobs import explained
from bvdesk.gui.widgets.basic import Dropdown, described, made, plain_label, row

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class _Numbers(QAbstractTableModel):
    typed = Signal(int, int, str)  # row, column, text

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.listing: Listing | None = None

    def show(self, listing: Listing | None) -> None:
        self.beginResetModel()
        self.listing = listing
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.listing.rows) if self.listing and not parent.isValid() else 0

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.listing.columns) if self.listing and not parent.isValid() else 0

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_text = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole)
        return number_text(self.listing.rows[index.row()][index.column()]) if self.listing and is_text else None

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != self.data(index):
            self.typed.emit(index.row(), index.column(), value)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if self.listing and role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.listing.columns[section]
        return super().headerData(section, orientation, role)


class ListingDialog(QDialog):
    """It stays open beside the charts, which follow each entry."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Points as numbers")
        self._session = session
        self.which = Dropdown("What to list")
        self.which.on_choice(lambda _: self._follow())
        self.numbers = _Numbers(self)
        self.numbers.typed.connect(self._type, Qt.ConnectionType.QueuedConnection)  # once the cell's editor has closed
        self.table = described(made(QTableView, tabKeyNavigation=False), "Points", "Type over a number to change it.")
        self.table.setModel(self.numbers)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.mistake = plain_label(role="mistake", wrap=True)
        self.add, self.remove, close = (
            made(QPushButton, text, autoDefault=False) for text in ("&Add", "&Remove", "Close")
        )
        self.add.clicked.connect(self._add)
        self.remove.clicked.connect(self._remove)
        close.clicked.connect(self.reject)
        history = session.workspace.history
        for keys, slot in (
            (QKeySequence.StandardKey.Undo, history.undo),
            (QKeySequence.StandardKey.Redo, history.redo),
        ):
            QShortcut(keys, self).activated.connect(slot)
        layout = QVBoxLayout(self)
        for widget in (self.which, self.table, self.mistake, row(self.add, self.remove, 1, close)):
            layout.addWidget(widget)
        self.resize(320, 420)
        session.workspace.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        by_title = {listing.title: listing for listing in listings(self._session.workspace.scene)}
        title = self.which.currentData() if self.which.currentData() in by_title else next(iter(by_title), "")
        self.which.offer({each: each for each in by_title}, title)
        listing, shown_now = by_title.get(title), self.numbers.listing
        if listing and shown_now and (listing.title, listing.rows) == (shown_now.title, shown_now.rows):
            self.numbers.listing = listing  # a result has arrived, which must not end the typing in a cell
            return
        current = self.table.currentIndex()
        self.numbers.show(listing)
        self._go_to(current.row(), current.column())

    def _go_to(self, place: int, column: int) -> None:
        self.table.setCurrentIndex(self.numbers.index(min(max(place, 0), self.numbers.rowCount() - 1), max(column, 0)))

    def _type(self, place: int, column: int, text: str) -> None:
        assert self.numbers.listing
        try:
            value = float(text.replace("−", "-").replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            self.mistake.setText(f"{shown(text)} is not a number.")
            return
        numbers = self.numbers.listing.rows[place]
        self._put("change", place, (*numbers[:column], value, *numbers[column + 1 :]))

    def _add(self) -> None:
        """Halfway between the current row and its neighbour, to be typed over."""
        if self.numbers.listing is None:
            return
        rows, place = self.numbers.listing.rows, max(self.table.currentIndex().row(), 0)
        new: Row = (0.0,) * self.numbers.columnCount()
        if rows:
            own, neighbour = rows[place], rows[place + 1 if place + 1 < len(rows) else place - 1]
            new = ((own[0] + neighbour[0]) / 2, (own[1] + neighbour[1]) / 2, *own[2:])
        self._put("add", len(rows), new)
        if self.numbers.listing and new in self.numbers.listing.rows:
            self._go_to(self.numbers.listing.rows.index(new), 0)
        self.table.setFocus()

    def _remove(self) -> None:
        if self.table.currentIndex().isValid():
            self._put("remove", self.table.currentIndex().row(), None)

    def _put(self, verb: str, place: int, numbers: Row | None) -> None:
        listing = self.numbers.listing
        assert listing
        try:
            self._session.touch(f"{verb} a {listing.noun}", listing.put, place, numbers)
            self.mistake.clear()
        except InputError as error:
            self.mistake.setText(explained(error))
