"""A menu of ticks, of which several can be changed in one visit."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu, QWidget

TICK_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)


class TickMenu(QMenu):
    """A menu that stays open when an entry is ticked. `fill` adds its entries, on opening and after each tick."""

    def __init__(self, title: str, fill: Callable[[], None], parent: QWidget) -> None:
        super().__init__(title, parent)
        self._fill = fill
        self.aboutToShow.connect(self._refill)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        action = self.actionAt(event.position().toPoint())
        if action and action.isCheckable() and action is self.activeAction():
            self._tick(action)
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        action = self.activeAction()
        if action and action.isCheckable() and event.key() in TICK_KEYS:
            self._tick(action)
        else:
            super().keyPressEvent(event)

    def _tick(self, action: QAction) -> None:
        if not action.isEnabled():
            return
        title = action.text()
        action.trigger()
        self._refill()
        for entry in self.actions():
            if entry.text() == title:
                self.setActiveAction(entry)

    def _refill(self) -> None:
        self.clear()
        self._fill()
