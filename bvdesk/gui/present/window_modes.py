"""Switching the main window between the laboratory, reading and presenting."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QMainWindow, QTabWidget, QWidget

from bvdesk.controllers.stage import Mode, Stage
from bvdesk.gui.canvas.text_style import PRESENTED_FONT_SIZE, magnification_for
from bvdesk.gui.present.presentation import Presentation
from bvdesk.gui.present.scene_controls import SceneControls
from bvdesk.gui.present.slide import Slide
from bvdesk.gui.present.slide_layout import REFERENCE_SIZE
from bvdesk.gui.present.speaker import NotesBar
from bvdesk.gui.widgets.theme import Theme

# The sizes in pixels of the scene's text and of its charts' titles, in a window of the reference size.
FONT_SIZES = {Mode.READING: 18, Mode.PRESENTING: PRESENTED_FONT_SIZE}
CHART_FONT_SIZES = {Mode.READING: 16, Mode.PRESENTING: PRESENTED_FONT_SIZE}
# Both scale with the window: for a presentation freely, and for a reader within these limits.
MIN_READING_SCALE = 0.85
MAX_READING_SCALE = 1.3
TAB_FONT_SCALE = 0.85  # of a tab's own controls, to the scene's text
MAX_MENU_BAR_HEIGHT = 1000


class WindowModes(QObject):
    """The object that hides what does not belong to the mode or the tab in view. What the user has hidden stays so."""

    font_size_changed = Signal(int)  # the font size for a tab's own controls, in pixels; 0 in the laboratory

    def __init__(
        self,
        window: QMainWindow,
        stage: Stage,
        theme: Theme,
        *,
        presentation: Presentation,
        slide: Slide,
        notes: NotesBar,
        tabs: QTabWidget,
        controls: SceneControls,
        docks_wanted: Callable[[], Sequence[QWidget]],
        docks: Sequence[QWidget],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._stage = stage
        self._theme = theme
        self._presentation = presentation
        self._slide = slide
        self._notes = notes
        self._tabs = tabs
        self._controls = controls
        self._docks = docks
        self._docks_wanted = docks_wanted
        self._docks_hidden_by_mode: set[QWidget] = set()
        self._mode = Mode.LAB
        self._font_size = 0
        window.installEventFilter(self)
        stage.changed.connect(self._refresh)
        self._tabs.currentChanged.connect(self._refresh)
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._scale_contents()
        return False

    def set_wanted(self, dock: QWidget, is_wanted: bool) -> None:
        """Show or hide a dock as if the user had."""
        self._docks_hidden_by_mode.discard(dock)
        dock.setVisible(is_wanted)
        self._refresh()

    def restore_docks(self) -> None:
        """Bring back the docks that the mode hid, so that the layout which is remembered is the user's own."""
        self._show_docks(self._docks)

    def _refresh(self) -> None:
        mode = self._stage.mode
        is_lab = mode is Mode.LAB
        is_presenting = mode is Mode.PRESENTING
        if not is_lab and mode is not self._mode:
            self._slide.setFocus()  # or Qt would pass it on from a widget that is hidden, and a chart would get a ring
        if is_presenting:
            self._presentation.begin()
        else:  # before the docks return, which could enlarge a window that still fills a small screen
            self._presentation.end()
        self._show_docks(self._docks_wanted() if is_lab else ())
        for bar in filter(None, (self._tabs.tabBar(), self._tabs.cornerWidget())):
            bar.setVisible(is_lab)
        self._controls.setVisible(not is_lab)
        # A hidden menu bar would lose its shortcuts.
        self._window.menuBar().setMaximumHeight(0 if is_presenting else MAX_MENU_BAR_HEIGHT)
        self._window.statusBar().setVisible(not is_presenting)
        if is_lab != (self._mode is Mode.LAB):
            self._set_stage_style(not is_lab)
        self._mode = mode
        self._scale_contents()

    def _show_docks(self, wanted: Sequence[QWidget]) -> None:
        for dock in self._docks:
            if dock not in wanted and not dock.isHidden():
                self._docks_hidden_by_mode.add(dock)
                dock.hide()
            elif dock in wanted and dock in self._docks_hidden_by_mode:
                self._docks_hidden_by_mode.remove(dock)
                dock.show()

    def _set_stage_style(self, is_staged: bool) -> None:
        for widget in filter(None, (self._window.centralWidget(), self._tabs)):
            widget.setProperty("staged", is_staged)
            widget.style().unpolish(widget)
            widget.style().polish(widget)

    def _scale_contents(self) -> None:
        mode = self._stage.mode
        if mode is Mode.LAB:
            self._theme.magnify(1)
            self._set_font_size(0)
            return
        scale = min(self._window.width() / REFERENCE_SIZE.width(), self._window.height() / REFERENCE_SIZE.height())
        if mode is Mode.READING:
            scale = min(max(scale, MIN_READING_SCALE), MAX_READING_SCALE)
        self._theme.magnify(magnification_for(CHART_FONT_SIZES[mode] * scale))
        self._set_font_size(round(FONT_SIZES[mode] * scale))

    def _set_font_size(self, pixels: int) -> None:
        if pixels == self._font_size:
            return
        self._font_size = pixels
        self.font_size_changed.emit(round(TAB_FONT_SCALE * pixels))
        if pixels:
            self._slide.set_font_size(pixels)
            self._notes.set_type([round(TAB_FONT_SCALE * pixels)])
            self._controls.set_font_size(pixels)
