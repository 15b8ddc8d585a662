"""The Edit menu's Undo and Redo."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence, QUndoStack
from PySide6.QtWidgets import QTabWidget

from bvdesk.gui.draw.tab import DrawPanel
from bvdesk.gui.widgets.basic import menu_text

KEYS = QKeySequence.StandardKey
LONGEST_TEXT = 60


class UndoActions(QObject):
    """Undo goes to the pad while that is in view and has a stroke to take back, and otherwise to the document.

    A field in which something is being typed takes the keys before they come here.
    """

    def __init__(self, history: QUndoStack, draw: DrawPanel, tabs: QTabWidget, parent: QObject) -> None:
        super().__init__(parent)
        self._history, self._draw, self._pad, self._tabs = history, draw, draw.model, tabs
        self.undo, self.redo = QAction(self), QAction(self)
        self.undo.setShortcuts(KEYS.Undo)
        redo_keys = QKeySequence.keyBindings(KEYS.Redo)
        usual_elsewhere = map(QKeySequence, ("Ctrl+Shift+Z", "Ctrl+Y"))
        self.redo.setShortcuts([*redo_keys, *(keys for keys in usual_elsewhere if keys not in redo_keys)])
        self.undo.triggered.connect(self._undo)
        self.redo.triggered.connect(history.redo)
        self._last_step = ""
        history.undoTextChanged.connect(self._note_last_step)
        history.redoTextChanged.connect(self._describe_redo)
        for signal in (self._pad.changed, tabs.currentChanged):
            signal.connect(self._describe_undo)
        self._describe_undo()
        self._describe_redo("")

    @property
    def _goes_to_pad(self) -> bool:
        return self._pad.can_undo and self._tabs.currentWidget() is self._draw

    def _undo(self) -> None:
        if self._goes_to_pad:
            self._pad.undo()
        else:
            self._history.undo()

    def _note_last_step(self, text: str) -> None:
        """The stack also says this while it is destroyed, when it can no longer be asked."""
        self._last_step = text
        self._describe_undo()

    def _describe_undo(self) -> None:
        step = "the last change to the pad" if self._goes_to_pad else self._last_step
        self.undo.setText(_text("&Undo", step))
        self.undo.setEnabled(bool(step))

    def _describe_redo(self, step: str) -> None:
        self.redo.setText(_text("&Redo", step))
        self.redo.setEnabled(bool(step))


def _text(verb: str, step: str) -> str:
    step = step if len(step) <= LONGEST_TEXT else step[: LONGEST_TEXT - 1] + "…"
    return f"{verb} {menu_text(step)}".strip()
