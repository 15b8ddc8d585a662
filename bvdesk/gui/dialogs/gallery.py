"""The gallery of lessons and experiments."""

import re
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from bvdesk.core.assets import RESOURCES
from bvdesk.document.lessons import lessons
from bvdesk.engine.study.presets import gallery, preset
from bvdesk.gui.widgets.basic import described, made, plain_label, row

ENTRY = Qt.ItemDataRole.UserRole
THUMBNAIL, MARGIN = QSize(160, 72), 6
LESSONS = "Lessons"


@dataclass(frozen=True)
class Entry:
    name: str
    section: str
    title: str
    sentence: str
    more: str = ""  # that a search looks through too

    def matches(self, search: str) -> bool:
        text = " ".join(vars(self).values()).casefold().replace("²", "2")
        return all(re.search(rf"\b{re.escape(word)}", text) for word in search.casefold().replace("²", "2").split())


def entries() -> list[Entry]:
    found = [Entry(name, LESSONS, lesson.title, lesson.summary) for name, lesson in lessons().items()]
    for section, sentences in gallery().items():
        for name, sentence in sentences.items():
            study = preset(name)
            parts = (
                f"{each.learner.kind} {each.learner.describe()} {each.dataset.describe()}" for each in study.series
            )
            found.append(
                Entry(name, section, study.options.title, sentence, " ".join([study.options.description, *parts]))
            )
    return found


class _Card(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(400, max(THUMBNAIL.height(), 4 * option.fontMetrics.lineSpacing()) + 2 * MARGIN)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        entry, area, palette = index.data(ENTRY), option.rect.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN), option.palette
        is_chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        if is_chosen:
            painter.fillRect(option.rect, palette.highlight())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawPixmap(
            QRect(area.topLeft(), THUMBNAIL), QPixmap(str(RESOURCES / "thumbnails" / f"{entry.name}.png"))
        )
        words, line, bold = (
            area.adjusted(THUMBNAIL.width() + 12, 2, 0, 0),
            option.fontMetrics.lineSpacing(),
            QFont(option.font),
        )
        bold.setBold(True)
        painter.setPen((palette.highlightedText() if is_chosen else palette.placeholderText()).color())
        painter.drawText(words, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, entry.section)
        painter.setPen((palette.highlightedText() if is_chosen else palette.text()).color())
        painter.drawText(words.adjusted(0, line + 4, 0, 0), Qt.TextFlag.TextWordWrap, entry.sentence)
        painter.setFont(bold)
        painter.drawText(words, Qt.AlignmentFlag.AlignLeft, entry.title)
        painter.restore()


class Gallery(QDialog):
    chosen = Signal(object)  # a study
    lesson_chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lessons and experiments")
        self.resize(820, 600)
        self.search = described(made(QLineEdit, placeholderText="Search", clearButtonEnabled=True), "Search")
        self.search.installEventFilter(self)
        self.list = described(QListWidget(), "Lessons and experiments")
        self.list.setToolTip("")
        self.list.setItemDelegate(_Card(self.list))
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        for entry in entries():
            QListWidgetItem(f"{entry.title}. {entry.sentence}", self.list).setData(ENTRY, entry)
        self.command = plain_label(role="muted")
        self.run, close = QPushButton("Open", default=True), QPushButton("Close")
        layout = QVBoxLayout(self)
        for widget in (self.search, self.list, row(self.command, 1, self.run, close)):
            layout.addWidget(widget)
        self.search.textChanged.connect(self._narrow)
        self.list.currentItemChanged.connect(self._describe)
        self.list.itemDoubleClicked.connect(self._choose)
        self.run.clicked.connect(self._choose)
        close.clicked.connect(self.reject)
        self.list.setCurrentRow(0)

    @property
    def entry(self) -> Entry | None:
        item = self.list.currentItem()
        return item.data(ENTRY) if item and not item.isHidden() else None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.run.setDefault(True)
        self.search.selectAll()
        self.search.setFocus()  # not the button that was clicked last time

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While the search box has the focus, these keys move through the list."""
        keys = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in keys:
            return QApplication.sendEvent(self.list, event)
        return False

    def _narrow(self, search: str) -> None:
        """A match in a title is offered first."""
        items = [self.list.item(place) for place in range(self.list.count())]
        for item in items:
            item.setHidden(not item.data(ENTRY).matches(search))
        found = [item for item in items if not item.isHidden()]
        if found:
            self.list.setCurrentItem(
                max(found, key=lambda item: search.casefold() in item.data(ENTRY).title.casefold())
            )
        self._describe()

    def _describe(self) -> None:
        entry = self.entry
        self.run.setEnabled(entry is not None)
        if entry is None:
            self.command.setText("Nothing matches.")
        else:
            command = f"export {entry.name} {entry.name}.pdf" if entry.section == LESSONS else f"run {entry.name}"
            self.command.setText(f"From a terminal: bvdesk {command}")

    def _choose(self) -> None:
        if entry := self.entry:
            self.accept()
            if entry.section == LESSONS:
                self.lesson_chosen.emit(lessons()[entry.name])
            else:
                self.chosen.emit(preset(entry.name))
