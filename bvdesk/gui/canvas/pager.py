"""The strip below a sheet's charts."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QTabBar, QToolButton, QWidget

from bvdesk.gui.widgets.factories import (
    NO_MARGINS,
    STRETCH,
    describe,
    escape_menu_text,
    fill_layout,
    make_tool_button,
    make_widget,
)
from bvdesk.gui.widgets.theme import Theme

TYPE_GROWTH = 0.7  # the type grows by this power of the charts' magnification
_STYLE_SHEET = """
* {{ font-size: {size:.1f}pt; }}
QTabBar::tab {{ padding: 1px 10px; color: {muted}; background: transparent; border: none;
    border-bottom: 2px solid transparent; }}
QTabBar::tab:hover, QTabBar::tab:selected {{ color: {text}; }}
QTabBar::tab:selected {{ border-bottom-color: {accent}; }}
QToolButton[role="link"] {{ border: 1px solid transparent; border-radius: 3px; padding: 0 6px; }}
QToolButton[role="link"]:hover, QToolButton[role="link"]:focus {{ border-color: {accent}; }}
"""


class Pager(QWidget):
    """The names of the pages, and the buttons that return from an enlarged chart and from a zoom."""

    page_chosen = Signal(int)

    def __init__(self, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._theme = theme
        self._titles: Sequence[str] = ()
        self.tabs = make_widget(QTabBar, drawBase=False, expanding=False, usesScrollButtons=True)
        self.tabs.setElideMode(Qt.TextElideMode.ElideNone)
        describe(self.tabs, "Pages of charts", "More charts (Alt+Left, Alt+Right).")
        self.tabs.currentChanged.connect(self.page_chosen)
        self.back = describe(_EscapeButton(), "Back to all charts", "Or double-click the chart, or press Esc.")
        self.back.setText("◀ Back to all charts")
        self.reset_zoom = make_tool_button("Reset zoom", "Reset zoom", "Show the whole of each map (0).")
        for button in (self.back, self.reset_zoom):
            button.setProperty("role", "link")
            button.hide()
        fill_layout(QHBoxLayout(self), self.back, self.tabs, STRETCH, self.reset_zoom, margins=NO_MARGINS)
        QShortcut(QKeySequence("Alt+Right"), self).activated.connect(self._turn_forward)
        QShortcut(QKeySequence("Alt+Left"), self).activated.connect(self._turn_back)
        theme.changed.connect(self._restyle)
        theme.emphasis_changed.connect(self._restyle)
        self._restyle()

    @property
    def strip_height(self) -> int:
        """The height that it needs, whichever of its parts are shown."""
        return self.back.sizeHint().height()

    def show_pages(self, titles: Sequence[str], number: int, is_enlarged: bool) -> None:
        with QSignalBlocker(self.tabs):
            if titles != self._titles:
                self._titles = titles
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for title in titles:
                    self.tabs.addTab(escape_menu_text(title))
            self.tabs.setCurrentIndex(number)
        self.tabs.setVisible(len(titles) > 1 and not is_enlarged)
        self.back.setVisible(is_enlarged)

    def _turn_forward(self) -> None:
        self.page_chosen.emit((self.tabs.currentIndex() + 1) % len(self._titles))

    def _turn_back(self) -> None:
        self.page_chosen.emit((self.tabs.currentIndex() - 1) % len(self._titles))

    def _restyle(self) -> None:
        size = QApplication.font().pointSizeF() * self._theme.magnification**TYPE_GROWTH
        style = _STYLE_SHEET.format(size=size, **self._theme.colours)
        if style != self.styleSheet():
            self.setStyleSheet(style)


class _EscapeButton(QToolButton):
    """A button that Esc presses while it is visible, wherever the focus is, and whatever else that key does."""

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)

    def hideEvent(self, event: QHideEvent) -> None:
        self.window().removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape):
            return False
        event.accept()  # a ShortcutOverride that is accepted comes back as a KeyPress
        if event.type() == QEvent.Type.KeyPress:
            self.click()
        return True
