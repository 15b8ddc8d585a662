"""The dialog that lists the taught digits."""

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from bvdesk.gui.widgets.factories import STRETCH, describe, fill_layout, make_label, make_row
from bvdesk.recognition.drawing import Drawing
from bvdesk.recognition.taught import TaughtDigits

ICON_ZOOM = 6  # twice the size on the screen, so that it stays sharp at 200%


class TaughtDigitsDialog(QDialog):
    """A list of the taught digits, from which the user may remove some."""

    removed = Signal(object)  # the set of their keys

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Taught digits")
        self.resize(520, 360)
        self.list = describe(QListWidget(), "Taught digits")
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setIconSize(QSize(48, 48))
        self.list.setSpacing(4)
        self.remove = QPushButton("Remove", autoDefault=False)
        self.remove.setEnabled(False)
        self.remove.clicked.connect(self._remove_selected)
        self.list.itemSelectionChanged.connect(lambda: self.remove.setEnabled(bool(self.list.selectedItems())))
        close = QPushButton("Close", default=True)
        close.clicked.connect(self.accept)
        note = make_label("They serve the recogniser alone, never the experiments.", "muted")
        fill_layout(QVBoxLayout(self), self.list, make_row(note, STRETCH, self.remove, close))

    def show_digits(self, taught_digits: TaughtDigits) -> None:
        self.list.clear()
        for taught in sorted(taught_digits, key=lambda taught: taught.digit):
            item = QListWidgetItem(_make_icon(taught.drawing), str(taught.digit), self.list)
            item.setData(Qt.ItemDataRole.UserRole, taught.key)

    def _remove_selected(self) -> None:
        self.removed.emit({item.data(Qt.ItemDataRole.UserRole) for item in self.list.selectedItems()})


def _make_icon(drawing: Drawing) -> QIcon:
    gray = np.kron(255 - 255 * drawing.image(drawing.form), np.ones((ICON_ZOOM, ICON_ZOOM), np.uint8))
    side = len(gray)
    return QIcon(QPixmap.fromImage(QImage(gray.data, side, side, side, QImage.Format.Format_Grayscale8)))
