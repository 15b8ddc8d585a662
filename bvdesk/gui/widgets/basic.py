"""Small widgets that several panels share."""

import html
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QComboBox, QFrame, QHBoxLayout, QLabel, QMenu, QSizePolicy, QToolButton, QWidget

from bvdesk.gui.widgets.keys import shortcuts, with_native_keys

W = TypeVar("W", bound=QWidget)


def made(cls: type[W], *arguments: object, **properties: object) -> W:
    """Qt takes any property as a keyword, but its type stubs list only a class's own."""
    build: Callable[..., W] = cls
    return build(*arguments, **properties)


def described(widget: W, name: str, tip: str = "") -> W:
    widget.setAccessibleName(name)
    widget.setToolTip(f"<qt>{html.escape(with_native_keys(tip or name))}</qt>")  # rich text, so that long tips wrap
    return widget


def plain_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Shows users' text as it is, never as markup."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


def menu_text(text: str) -> str:
    """Users' text for a menu, where & would mark a key and a tab would start a column."""
    return " ".join(text.split()).replace("&", "&&")


def add_action(
    menu: QMenu,
    text: str,
    slot: Callable[..., object],
    keys: QKeySequence.StandardKey | str = "",
    checked: bool | None = None,
) -> QAction:
    """A checkable action gives its slot the new state; any other gives nothing."""
    action = menu.addAction(text)
    action.setShortcuts(shortcuts(keys) if isinstance(keys, str) else [QKeySequence(keys)])
    # Or macOS would move an entry whose text looks like "About" or "Settings".
    action.setMenuRole(QAction.MenuRole.NoRole)
    if checked is None:
        action.triggered.connect(lambda: slot())
    else:
        action.setCheckable(True)
        action.setChecked(checked)
        action.triggered.connect(lambda: slot(action.isChecked()))
    return action


def menu_button(text: str, tip: str, menu: QMenu) -> QToolButton:
    button = made(QToolButton, text=text, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setStyleSheet("QToolButton::menu-indicator { image: none; }")
    button.setText(f" {text} ▾ ")
    button.setMenu(menu)
    return described(button, text, tip)


def switch(text: str, tip: str) -> QToolButton:
    """One of a few buttons, of which one is down."""
    button = described(made(QToolButton, text=text, checkable=True), text, tip)
    button.setProperty("role", "switch")
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def row(*parts: QWidget | int, margins: int = 0, spacing: int = -1) -> QWidget:
    """Side by side. A number is a stretch."""
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(margins, 0, margins, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if isinstance(part, int):
            layout.addStretch(part)
        else:
            layout.addWidget(part)
    return holder


class LayoutBuffer(QWidget):
    """Holds a widget whose labels change often. Each change would have the whole window laid out, and painted, again."""

    def __init__(self, held: QWidget) -> None:
        super().__init__()
        self._held, self._needs = held, held.minimumSizeHint()
        held.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return self._held.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._held.resize(self.size())
        elif event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show) and self.sizeHint() != self._needs:
            self._needs = self.sizeHint()
            self.updateGeometry()
        return super().event(event)


class Dropdown(QComboBox):
    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__()
        described(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(24)
        self._offered: list[tuple[Any, str]] = []

    def offer(self, choices: Mapping[Any, str], current: object) -> None:
        with QSignalBlocker(self):
            if list(choices.items()) != self._offered:
                self._offered = list(choices.items())
                self.clear()
                for value, text in choices.items():
                    self.addItem(text, value)
            self.setCurrentIndex(list(choices).index(current) if current in choices else -1)

    def on_choice(self, slot: Callable[[Any], object]) -> None:
        self.currentIndexChanged.connect(lambda _: slot(self.currentData()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change a setting


class MessageBar(QFrame):
    """Errors and warnings stay in the window, and never block it."""

    def __init__(self) -> None:
        super().__init__()
        self._label = plain_label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = described(made(QToolButton, text="✕", autoRaise=True), "Dismiss the message")
        close.clicked.connect(self.clear)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 3, 3, 3)
        layout.addWidget(self._label, 1)
        layout.addWidget(close)
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    @property
    def is_error(self) -> bool:
        return bool(self.text) and self.property("role") == "error"

    def note(self, text: str) -> None:
        self._say(text, "note")

    def error(self, text: str) -> None:
        self._say(text, "error")

    def clear(self) -> None:
        self._say("", "note")

    def _say(self, text: str, role: str) -> None:
        self._label.setText(text if len(text) <= 700 else text[:700] + "…")
        if self.property("role") != role:
            self.setProperty("role", role)
            self.style().polish(self)
        self.setVisible(bool(text))
