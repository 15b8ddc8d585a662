"""The list of taught digits."""

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from bvdesk.gui.widgets.basic import described, plain_label, row
from bvdesk.recognition.taught import Lesson


class LessonsDialog(QDialog):
    removed = Signal(object)  # the keys

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Taught digits")
        self.resize(520, 360)
        self.list = described(QListWidget(), "Taught digits")
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setIconSize(QSize(48, 48))
        self.list.setSpacing(4)
        self.remove, close = QPushButton("Remove", autoDefault=False), QPushButton("Close", default=True)
        self.remove.setEnabled(False)
        self.list.itemSelectionChanged.connect(lambda: self.remove.setEnabled(bool(self.list.selectedItems())))
        self.remove.clicked.connect(self._remove)
        close.clicked.connect(self.accept)
        layout = QVBoxLayout(self)
        layout.addWidget(self.list)
        layout.addWidget(
            row(plain_label("They serve the recogniser alone, never the experiments.", "muted"), 1, self.remove, close)
        )

    def show_lessons(self, lessons: tuple[Lesson, ...]) -> None:
        self.list.clear()
        for lesson in sorted(lessons, key=lambda lesson: lesson.digit):
            pixels = np.kron(255 - 255 * lesson.drawing.image(lesson.drawing.form), np.ones((6, 6), np.uint8))
            icon = QIcon(QPixmap.fromImage(QImage(pixels.data, 96, 96, 96, QImage.Format.Format_Grayscale8)))
            item = QListWidgetItem(icon, str(lesson.digit), self.list)
            item.setData(Qt.ItemDataRole.UserRole, lesson.key)

    def _remove(self) -> None:
        self.removed.emit({item.data(Qt.ItemDataRole.UserRole) for item in self.list.selectedItems()})
