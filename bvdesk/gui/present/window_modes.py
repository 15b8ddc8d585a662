"""WindowModes the main window for the laboratory, for reading and for presenting."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QTabWidget, QWidget

from bvdesk.controllers.stage import Mode, Stage
from bvdesk.gui.present.controls import SceneControls
from bvdesk.gui.present.words import Words
from bvdesk.gui.widgets.theme import Theme

# In a window of 1280 × 720: the pixels of the text, and how much charts are magnified.
TYPE_SIZES = {Mode.READING: 18, Mode.PRESENTING: 26}
MAGNIFICATIONS = {Mode.LAB: 1.0, Mode.READING: 1.35, Mode.PRESENTING: 2.2}
ON, BACK = ("Right", "PgDown"), ("Left", "PgUp")


class WindowModes(QObject):
    """Hides what does not belong to the mode or the tab in view. What the user has hidden stays hidden."""

    type_size_changed = Signal(int)  # in pixels; 0 in the laboratory

    def __init__(
        self,
        window: QMainWindow,
        stage: Stage,
        theme: Theme,
        parts: tuple[Words, QTabWidget, SceneControls],
        docks_wanted: Callable[[], Sequence[QWidget]],
        docks: Sequence[QWidget],
    ) -> None:
        super().__init__(window)
        self._window, self._stage, self._theme, self._parts = window, stage, theme, parts
        self._docks, self._docks_wanted = docks, docks_wanted
        self._put_away: set[QWidget] = set()
        self._was_full_screen, self._mode, self._type_size = False, Mode.LAB, 0
        self._keys = {key: QShortcut(QKeySequence(key), window) for key in (*ON, *BACK, "Space", "Backspace")}
        for key, shortcut in self._keys.items():
            shortcut.activated.connect(stage.go_back if key in (*BACK, "Backspace") else stage.go_on)
        window.installEventFilter(self)
        stage.changed.connect(self.follow)
        parts[1].currentChanged.connect(self.follow)
        self.follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._magnify()
        return False

    def follow(self) -> None:
        window, mode, (words, tabs, controls) = self._window, self._stage.mode, self._parts
        is_lab, is_presenting = mode is Mode.LAB, mode is Mode.PRESENTING
        self._show_docks(self._docks_wanted() if is_lab else ())
        for bar in filter(None, (tabs.tabBar(), tabs.cornerWidget())):
            bar.setVisible(is_lab)
        for part in (words, controls):
            part.setVisible(not is_lab)
        window.menuBar().setMaximumHeight(0 if is_presenting else 1000)  # hidden, it would lose its shortcuts
        window.statusBar().setVisible(not is_presenting)
        for key, shortcut in self._keys.items():  # in a lesson, Space presses the button in focus
            shortcut.setEnabled(is_presenting or (not is_lab and key in (*ON, *BACK)))
        if is_presenting != (self._mode is Mode.PRESENTING):
            self._was_full_screen = window.isFullScreen() if is_presenting else self._was_full_screen
            others = window.windowState() & ~Qt.WindowState.WindowFullScreen
            window.setWindowState(
                others | Qt.WindowState.WindowFullScreen if is_presenting or self._was_full_screen else others
            )
        if is_lab != (self._mode is Mode.LAB):
            for widget in filter(None, (window.centralWidget(), tabs)):
                widget.setProperty("staged", not is_lab)
                widget.style().unpolish(widget)
                widget.style().polish(widget)
        self._mode = mode
        self._magnify()

    def set_wanted(self, dock: QWidget, is_wanted: bool) -> None:
        """As if the user had shown or hidden it."""
        self._put_away.discard(dock)
        dock.setVisible(is_wanted)
        self.follow()

    def restore_docks(self) -> None:
        """So that the layout which is remembered is the user's own."""
        self._show_docks(self._docks)

    def _show_docks(self, wanted: Sequence[QWidget]) -> None:
        for dock in self._docks:
            if dock not in wanted and not dock.isHidden():
                self._put_away.add(dock)
                dock.hide()
            elif dock in wanted and dock in self._put_away:
                self._put_away.remove(dock)
                dock.show()

    def _magnify(self) -> None:
        mode, (words, _, controls) = self._stage.mode, self._parts
        room = min(self._window.width() / 1280, self._window.height() / 720)
        room = room if mode is Mode.PRESENTING else min(max(room, 0.85), 1.3)
        self._theme.magnify(1 if mode is Mode.LAB else round(MAGNIFICATIONS[mode] * room, 1))
        size = 0 if mode is Mode.LAB else round(TYPE_SIZES[mode] * room)
        if size != self._type_size:
            self._type_size = size
            self.type_size_changed.emit(round(0.85 * size))
            for part in (words, controls) if size else ():
                part.set_type_size(size)
