"""The list of all unsaved work that can be recovered, where it can also be deleted."""

from datetime import datetime

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from bvdesk.core.files import MEGABYTE
from bvdesk.document.storage.autosaves import Autosaved, AutosaveFolder
from bvdesk.gui.dialogs.questions import agreed
from bvdesk.gui.widgets.basic import described, made, plain_label, row

EXPLANATION = "Work that was never saved stays on this computer until you open it or delete it."
COLUMNS = ("Work", "Kept on", "Scenes", "A table's rows", "Size")


def name_of(work: Autosaved) -> str:
    title, file = work.state.title, work.state.file
    return f"{title} ({file.name})" if file else title


def time_of(work: Autosaved) -> str:
    return f"{datetime.fromtimestamp(work.time):%d %b %Y, %H:%M}"


class RecoveryDialog(QDialog):
    chosen = Signal(object)  # the path of the work to open

    def __init__(self, folder: AutosaveFolder, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unsaved work")
        self._folder = folder
        self._listed: list[Autosaved] = []
        self.list = described(made(QTreeWidget, rootIsDecorated=False), "Unsaved work")
        self.list.setHeaderLabels(COLUMNS)
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.open_button = QPushButton("Open", default=True)
        self.delete_button = QPushButton("Delete", autoDefault=False)
        self.delete_all_button = QPushButton("Delete all", autoDefault=False)
        close_button = QPushButton("Close")

        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(EXPLANATION, "muted", wrap=True))
        layout.addWidget(self.list, 1)
        layout.addWidget(row(self.delete_button, self.delete_all_button, 1, self.open_button, close_button))
        self.resize(760, 380)

        self.list.itemSelectionChanged.connect(self._enable_buttons)
        self.list.itemDoubleClicked.connect(self._open)
        self.open_button.clicked.connect(self._open)
        self.delete_button.clicked.connect(self._delete)
        self.delete_all_button.clicked.connect(self._delete_all)
        close_button.clicked.connect(self.reject)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fill()
        self.list.setFocus()

    @property
    def _selected(self) -> list[Autosaved]:
        return [self._listed[self.list.indexOfTopLevelItem(item)] for item in self.list.selectedItems()]

    def _fill(self) -> None:
        self.list.clear()
        self._listed = list(self._folder.unsaved_work())
        for work in self._listed:
            rows = "inside" if work.holds_rows else ""
            size = f"{max(work.size / MEGABYTE, 0.1):,.1f} MB"
            QTreeWidgetItem(self.list, [name_of(work), time_of(work), str(work.scenes), rows, size])
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        self.open_button.setEnabled(len(self._selected) == 1)
        self.delete_button.setEnabled(bool(self._selected))

    def _open(self) -> None:
        if selected := self._selected:
            self.accept()
            self.chosen.emit(selected[0].path)

    def _delete(self) -> None:
        selected = self._selected
        what = f"“{name_of(selected[0])}”" if len(selected) == 1 else f"these {len(selected)} pieces of work"
        if agreed(self, f"Delete {what}? This cannot be undone."):
            for work in selected:
                self._folder.delete(work.path)
            self._fill()

    def _delete_all(self) -> None:
        if agreed(
            self, "Delete all work that is kept here, apart from what is open in a window? This cannot be undone."
        ):
            self._folder.delete_all()
            self._fill()
