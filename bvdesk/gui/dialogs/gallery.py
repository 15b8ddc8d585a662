"""The Experiments gallery."""

from functools import partial
from importlib import import_module

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from bvdesk.gui.jobs import Jobs
from bvdesk.gui.widgets import described, made, plain_label, row
from bvdesk.study.presets import gallery, preset

NAME = Qt.ItemDataRole.UserRole


class _Experiments(QTreeWidget):
    """The keys pass over the headings, which cannot be run."""

    def moveCursor(self, action: QTreeWidget.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        reached = super().moveCursor(action, modifiers)
        if not reached.isValid() or reached.data(NAME):
            return reached
        above = self.indexAbove(reached)
        return above if action == self.CursorAction.MoveUp and above.isValid() else self.indexBelow(reached)


class Gallery(QDialog):
    chosen = Signal(object)  # a study

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.setWindowTitle("Experiments")
        self.resize(820, 560)
        self.list = described(
            made(_Experiments, rootIsDecorated=False, headerHidden=True, itemsExpandable=False), "Experiments"
        )
        self.title, self.text = plain_label(role="heading", wrap=True), plain_label(wrap=True)
        self.parts = plain_label(role="muted", wrap=True)
        for heading, names in gallery().items():
            section = QTreeWidgetItem(self.list, [heading])
            section.setFlags(Qt.ItemFlag.ItemIsEnabled)
            font = section.font(0)
            font.setBold(True)
            section.setFont(0, font)
            for name in names:
                QTreeWidgetItem(section, [preset(name).options.title]).setData(0, NAME, name)
        self.list.expandAll()
        self.run, close = QPushButton("Run it", default=True), QPushButton("Close")
        side, layout = QVBoxLayout(), QHBoxLayout(self)
        side.setSpacing(12)
        for label in (self.title, self.text, self.parts):
            side.addWidget(label)
        side.addStretch()
        side.addWidget(row(1, self.run, close))
        layout.setSpacing(16)
        layout.addWidget(self.list, 1)
        layout.addLayout(side, 1)
        self.list.currentItemChanged.connect(self._describe)
        self.list.itemDoubleClicked.connect(self._choose)
        self.run.clicked.connect(self._choose)
        close.clicked.connect(self.reject)
        self.list.setCurrentIndex(self.list.model().index(0, 0, self.list.model().index(0, 0)))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.run.setDefault(True)
        self.list.setFocus()  # not the button that was clicked last time

    def _describe(self, item: QTreeWidgetItem) -> None:
        self.run.setEnabled(bool(name := item.data(0, NAME)))
        if name:
            study = preset(name)
            lines = dict.fromkeys(
                f"{series.learner.describe()} on {series.dataset.describe()}" for series in study.series
            )
            for module in {module for series in study.series for module in series.learner.slow_imports}:
                self._jobs.call(module, partial(import_module, module), lambda _: None, lambda _: None)
            self.title.setText(study.options.title)
            self.text.setText(study.options.description)
            self.parts.setText(
                "\n".join([*lines, f"{study.options.replicates} replicates", "", f"From a terminal: bvdesk run {name}"])
            )

    def _choose(self) -> None:
        if name := self.list.currentIndex().data(NAME):
            self.accept()
            self.chosen.emit(preset(name))
