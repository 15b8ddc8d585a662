"""The dialog that recovers unsaved work, or deletes it."""

from datetime import datetime

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from bvdesk.core.files import MEGABYTE
from bvdesk.document.storage.autosaves import Autosaved, AutosaveFolder
from bvdesk.gui.dialogs.questions import ask_yes_or_no
from bvdesk.gui.widgets.factories import STRETCH, describe, fill_layout, make_label, make_row, make_widget

EXPLANATION = "Work that was never saved stays on this computer until you open it or delete it."
COLUMNS = ("Work", "Kept on", "Scenes", "A table's rows", "Size")
MIN_SHOWN_MEGABYTES = 0.1


def format_work_name(work: Autosaved) -> str:
    file = work.state.file
    return f"{work.state.title} ({file.name})" if file else work.state.title


def format_work_time(work: Autosaved) -> str:
    return f"{datetime.fromtimestamp(work.time):%d %b %Y, %H:%M}"


class RecoveryDialog(QDialog):
    """A list of the autosaved documents, with buttons that open and delete them."""

    chosen = Signal(object)  # the path of the work to open

    def __init__(self, folder: AutosaveFolder, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unsaved work")
        self._folder = folder
        self._listed: list[Autosaved] = []
        self._make_list()
        explanation = make_label(EXPLANATION, role="muted", wrap=True)
        fill_layout(QVBoxLayout(self), explanation, self.list, self._make_buttons(), expanding=self.list)
        self.resize(760, 380)

    def _make_list(self) -> None:
        self.list = describe(make_widget(QTreeWidget, rootIsDecorated=False), "Unsaved work")
        self.list.setHeaderLabels(COLUMNS)
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.list.itemSelectionChanged.connect(self._enable_buttons)
        self.list.itemDoubleClicked.connect(self._open_selected)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def _make_buttons(self) -> QWidget:
        self.delete_button = QPushButton("Delete", autoDefault=False)
        self.delete_button.clicked.connect(self._delete_selected)
        self.delete_all_button = QPushButton("Delete all", autoDefault=False)
        self.delete_all_button.clicked.connect(self._delete_all)
        self.open_button = QPushButton("Open", default=True)
        self.open_button.clicked.connect(self._open_selected)
        close_button = QPushButton("Close")
        close_button.clicked.connect(self.reject)
        return make_row(self.delete_button, self.delete_all_button, STRETCH, self.open_button, close_button)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fill_list()
        self.list.setFocus()

    @property
    def _selected(self) -> list[Autosaved]:
        return [self._listed[self.list.indexOfTopLevelItem(item)] for item in self.list.selectedItems()]

    def _fill_list(self) -> None:
        self.list.clear()
        self._listed = list(self._folder.unsaved_work())
        for work in self._listed:
            rows = "inside" if work.holds_rows else ""
            size = f"{max(work.size / MEGABYTE, MIN_SHOWN_MEGABYTES):,.1f} MB"
            QTreeWidgetItem(self.list, [format_work_name(work), format_work_time(work), str(work.scenes), rows, size])
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        self.open_button.setEnabled(len(self._selected) == 1)
        self.delete_button.setEnabled(bool(self._selected))

    def _open_selected(self) -> None:
        if selected := self._selected:
            self.accept()
            self.chosen.emit(selected[0].path)

    def _delete_selected(self) -> None:
        selected = self._selected
        what = f"“{format_work_name(selected[0])}”" if len(selected) == 1 else f"these {len(selected)} pieces of work"
        if ask_yes_or_no(self, f"Delete {what}? This cannot be undone."):
            for work in selected:
                self._folder.delete(work.path)
            self._fill_list()

    def _delete_all(self) -> None:
        question = "Delete all work that is kept here, apart from what is open in a window? This cannot be undone."
        if ask_yes_or_no(self, question):
            self._folder.delete_all()
            self._fill_list()
