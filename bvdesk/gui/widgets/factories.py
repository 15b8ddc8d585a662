"""Functions that make and arrange Qt's own widgets, so that each has an accessible name and none reads text as markup."""

import html
from collections.abc import Callable, Iterator
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLabel, QLayout, QMenu, QToolButton, QWidget

from bvdesk.gui.widgets.keys import shortcuts, with_native_keys

W = TypeVar("W", bound=QWidget)
L = TypeVar("L", bound=QBoxLayout)

STRETCH = 1  # among the parts of a layout: empty space that takes the spare room
NO_MARGINS = (0, 0, 0, 0)
DEFAULT_SPACING = -1  # Qt then takes the spacing from the parent layout or from the style


def make_widget(cls: type[W], *arguments: object, **properties: object) -> W:
    """Construct a widget. Qt takes any property as a keyword, but its type stubs list only a class's own."""
    construct: Callable[..., W] = cls
    return construct(*arguments, **properties)


def describe(widget: W, name: str, tip: str = "") -> W:
    """Give a widget its accessible name and its tooltip, and return it."""
    widget.setAccessibleName(name)
    widget.setToolTip(f"<qt>{html.escape(with_native_keys(tip or name))}</qt>")  # rich text, so that long tips wrap
    return widget


def make_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Make a label that shows users' text as it is, never as markup. `role` selects a rule of the theme's style sheet."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    label.setProperty("role", role)
    return label


def set_text_or_hide(label: QLabel, text: str) -> None:
    label.setText(text)
    label.setVisible(bool(text))


def make_tool_button(text: str, name: str, tip: str = "") -> QToolButton:
    return describe(make_widget(QToolButton, text=text), name, tip)


def make_link(text: str, name: str, tip: str = "") -> QToolButton:
    """Make a button without a frame, for what should not draw the eye."""
    link = make_tool_button(text, name, tip)
    link.setProperty("role", "link")
    link.setCursor(Qt.CursorShape.PointingHandCursor)
    return link


def make_menu_button(text: str, tip: str, menu: QMenu) -> QToolButton:
    """Make a button that opens a menu when it is pressed."""
    button = make_tool_button(f" {text} ▾ ", text, tip)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setStyleSheet("QToolButton::menu-indicator { image: none; }")
    button.setMenu(menu)
    return button


def make_toggle_button(text: str, tip: str) -> QToolButton:
    """Make a button for a group in which exactly one is down."""
    button = make_tool_button(text, text, tip)
    button.setCheckable(True)
    button.setProperty("role", "switch")
    return button


def escape_menu_text(text: str) -> str:
    """Make users' text safe for a menu, where & would mark a key and a tab would start a column."""
    return " ".join(text.split()).replace("&", "&&")


def add_action(
    menu: QMenu,
    text: str,
    slot: Callable[..., object],
    keys: QKeySequence.StandardKey | str = "",
    checked: bool | None = None,
) -> QAction:
    """Add an entry to a menu. A checkable one passes its new state to the slot; any other passes nothing."""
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


def fill_layout(
    layout: L,
    *parts: QWidget | QLayout | int,
    expanding: QWidget | QLayout | None = None,
    margins: tuple[int, int, int, int] | None = None,
    spacing: int = DEFAULT_SPACING,
) -> L:
    """Add the parts to a layout, and return it.

    A number among the parts is a stretch of that weight. The `expanding` part takes the spare room. The margins are
    left, top, right and bottom.
    """
    if margins is not None:
        layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        weight = 1 if part is expanding else 0
        if isinstance(part, int):
            layout.addStretch(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part, weight)
        else:
            layout.addWidget(part, weight)
    return layout


def tab_stops(layout: QLayout) -> Iterator[QWidget]:
    """List the widgets within a layout that the Tab key can reach, in the order in which they were added."""
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        widget = item.widget()
        inner = widget.layout() if widget else item.layout()
        if widget and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield widget
        elif inner:
            yield from tab_stops(inner)


def make_row(
    *parts: QWidget | int, expanding: QWidget | None = None, margins: int = 0, spacing: int = DEFAULT_SPACING
) -> QWidget:
    """Make a widget that holds the parts side by side, as `fill_layout` does. The margins are left and right."""
    row = QWidget()
    fill_layout(QHBoxLayout(row), *parts, expanding=expanding, margins=(margins, 0, margins, 0), spacing=spacing)
    return row
