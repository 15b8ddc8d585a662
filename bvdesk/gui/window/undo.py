"""The window's side of the history: the Edit menu's Undo and Redo, and telling one gesture from the next."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QTabWidget

from bvdesk.controllers.history import Gestures, History, Step
from bvdesk.gui.draw.tab import DrawPanel
from bvdesk.gui.widgets.factories import escape_menu_text

MAX_TEXT_LENGTH = 60
WHEEL_PAUSE = 600  # milliseconds without a notch that end a turn of the wheel

_MODIFIERS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta)
_REDO_KEYS_OF_ALL_SYSTEMS = ("Ctrl+Shift+Z", "Ctrl+Y")


class UndoActions(QObject):
    """Undo goes to the pad while that is in view and has a stroke to take back, and otherwise to the document.

    A field in which something is being typed takes the keys before they come here.
    """

    def __init__(self, history: History, draw: DrawPanel, tabs: QTabWidget, parent: QObject) -> None:
        super().__init__(parent)
        self._history = history
        self._draw = draw
        self._tabs = tabs

        self.undo = QAction(self)
        self.undo.setShortcuts(QKeySequence.StandardKey.Undo)
        self.undo.triggered.connect(self._undo)
        self.redo = QAction(self)
        native_keys = QKeySequence.keyBindings(QKeySequence.StandardKey.Redo)
        other_keys = [keys for keys in map(QKeySequence, _REDO_KEYS_OF_ALL_SYSTEMS) if keys not in native_keys]
        self.redo.setShortcuts([*native_keys, *other_keys])
        self.redo.triggered.connect(history.redo)

        history.changed.connect(self._update_actions)
        draw.model.changed.connect(self._update_actions)
        tabs.currentChanged.connect(self._update_actions)
        self._update_actions()

    @property
    def _goes_to_pad(self) -> bool:
        return self._draw.model.can_undo and self._tabs.currentWidget() is self._draw

    def _undo(self) -> None:
        if self._goes_to_pad:
            self._draw.model.undo()
        else:
            self._history.undo()

    def _update_actions(self) -> None:
        undo_text = "the last change to the pad" if self._goes_to_pad else _last_text(self._history.done)
        _describe_action(self.undo, "&Undo", undo_text)
        _describe_action(self.redo, "&Redo", _last_text(self._history.undone))


def _last_text(steps: list[Step]) -> str:
    return steps[-1].text if steps else ""


def _describe_action(action: QAction, verb: str, text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        text = text[: MAX_TEXT_LENGTH - 1] + "…"
    action.setText(f"{verb} {escape_menu_text(text)}".strip())
    action.setEnabled(bool(text))


class GestureFilter(QObject):
    """Begins and ends the gestures: a drag, a held key or button, or a turn of the wheel.

    As an event filter on a window's `windowHandle()`, it sees the input of every widget there, and little else.
    """

    def __init__(self, gestures: Gestures, parent: QObject) -> None:
        super().__init__(parent)
        self._gestures = gestures
        self._last_notch: int | None = None  # its time, while the wheel is the gesture

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            if self._last_notch is None or event.timestamp() - self._last_notch > WHEEL_PAUSE:
                self._begin()
            self._last_notch = event.timestamp()
        elif isinstance(event, QMouseEvent) and event.isBeginEvent():
            self._begin()
        elif isinstance(event, QMouseEvent) and event.isEndEvent():
            self._end()
        elif isinstance(event, QKeyEvent) and not event.isAutoRepeat() and event.key() not in _MODIFIERS:
            if event.type() == QEvent.Type.KeyRelease:
                self._end()
            else:
                self._begin()
        return False

    def _begin(self) -> None:
        self._gestures.current = self._gestures.new_id()
        self._last_notch = None

    def _end(self) -> None:
        self._gestures.current = None
        self._last_notch = None
