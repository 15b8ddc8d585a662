"""Small widgets that several panels share."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFrame, QHBoxLayout, QSizePolicy, QWidget

from bvdesk.gui.widgets.factories import describe, fill_layout, make_label, make_tool_button

MAX_MESSAGE_LENGTH = 700  # characters


class LayoutBuffer(QWidget):
    """A holder for a widget whose labels change often. Without it, each change lays out and paints the whole window."""

    def __init__(self, child: QWidget) -> None:
        super().__init__()
        self._child = child
        self._last_size_hint = child.minimumSizeHint()
        child.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return self._child.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._child.resize(self.size())
        elif event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show) and self.sizeHint() != self._last_size_hint:
            self._last_size_hint = self.sizeHint()
            self.updateGeometry()
        return super().event(event)


class Dropdown(QComboBox):
    """A combo box whose entries stand for values."""

    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__()
        describe(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(24)
        self._entries: list[tuple[Any, str]] = []

    def offer(self, choices: Mapping[Any, str], current: object) -> None:
        """List the choices, which map values to their texts, and select the current value. No signal is sent."""
        with QSignalBlocker(self):
            if list(choices.items()) != self._entries:
                self._entries = list(choices.items())
                self.clear()
                for value, text in choices.items():
                    self.addItem(text, value)
            self.setCurrentIndex(list(choices).index(current) if current in choices else -1)

    def on_choice(self, slot: Callable[[Any], object]) -> None:
        """Call the slot with each value that the user chooses."""
        self.currentIndexChanged.connect(lambda _: slot(self.currentData()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change a setting


class MessageBar(QFrame):
    """A bar that shows an error or a note in the window, and never blocks it. It hides while its text is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.is_error = False
        self._label = make_label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = make_tool_button("✕", "Dismiss the message")
        close.setAutoRaise(True)
        close.clicked.connect(self.clear)
        fill_layout(QHBoxLayout(self), self._label, close, expanding=self._label, margins=(10, 3, 3, 3))
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    def note(self, text: str) -> None:
        self.is_error = False
        self._show(text, role="note")

    def error(self, text: str) -> None:
        self.is_error = bool(text)
        self._show(text, role="error")

    def clear(self) -> None:
        self.note("")

    def _show(self, text: str, role: str) -> None:
        if len(text) > MAX_MESSAGE_LENGTH:
            text = text[:MAX_MESSAGE_LENGTH] + "…"
        self._label.setText(text)
        if self.property("role") != role:
            self.setProperty("role", role)
            self.style().polish(self)
        self.setVisible(bool(text))
