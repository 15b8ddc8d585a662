"""The screens and the keys of a presentation."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from string import ascii_uppercase

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QWidget

from bvdesk.controllers.stage import Mode, Stage
from bvdesk.controllers.workspace import Workspace
from bvdesk.document.script import MAX_CHOICES
from bvdesk.gui.present.full_screen import FullScreen
from bvdesk.gui.present.speaker import SpeakerWindow, choose_screens
from bvdesk.gui.widgets.theme import Theme

Keys = Mapping[str, Callable[[], None]]


class Presentation(QObject):
    """Fills the audience's screen with the window, and opens the speaker's window if there is a second screen."""

    def __init__(self, window: QMainWindow, workspace: Workspace, stage: Stage, theme: Theme) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self._stage = stage
        self._theme = theme
        self._full_screen = FullScreen(window)
        self._is_running = False
        self._is_swapped = False
        self._has_speaker_window = False
        forward = stage.go_forward
        back = stage.go_back
        self._scene_keys = {"Right": forward, "PgDown": forward, "Left": back, "PgUp": back}
        # Not for a reader, whose keys act on the control in focus.
        self._presenter_keys = {
            "Space": forward,
            "Backspace": back,
            "Home": stage.go_to_start,
            "End": stage.go_to_last_scene,
            "N": self.toggle_notes,
        }
        self._choice_keys: dict[str, Callable[[], None]] = {
            key: partial(stage.choose, number)
            for number, letter in enumerate(ascii_uppercase[:MAX_CHOICES], 1)
            for key in (letter, str(number))
        }
        self._scene_shortcuts = _add_shortcuts(window, self._scene_keys | self._choice_keys)
        self._presenter_shortcuts = _add_shortcuts(window, self._presenter_keys)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenRemoved.connect(self._hide_speaker_window)  # or it might land on the audience's screen
        stage.changed.connect(self._enable_keys)
        self._enable_keys()

    @cached_property
    def speaker_window(self) -> SpeakerWindow:
        speaker = SpeakerWindow(self._workspace, self._stage, self._theme, self._window)
        speaker.swap_requested.connect(self._swap_screens)
        ending = dict.fromkeys(["Esc", "F5"], self._stage.toggle_presenting)
        _add_shortcuts(speaker, self._scene_keys | self._presenter_keys | self._choice_keys | ending)
        return speaker

    def begin(self) -> None:
        if not self._is_running:
            self._is_running = True
            self._take_screens()

    def end(self) -> None:
        if self._is_running:
            self._is_running = False
            self._hide_speaker_window()
            self._full_screen.leave()

    def toggle_notes(self) -> None:
        """Show or hide the notes: in the speaker's window if there is one, and otherwise below the slide."""
        if self._has_speaker_window:
            self.speaker_window.setVisible(not self.speaker_window.isVisible())
        else:
            self._stage.toggle_notes_on_slide()

    def _take_screens(self) -> None:
        screens = choose_screens(self._window.screen())
        if screens is None:
            self._full_screen.enter(self._window.screen())
            return
        audience, speaker = reversed(screens) if self._is_swapped else screens
        self._full_screen.enter(audience)
        self._has_speaker_window = True
        self.speaker_window.show_on(speaker)

    def _swap_screens(self) -> None:
        self._is_swapped = not self._is_swapped
        self.end()
        self.begin()

    def _hide_speaker_window(self) -> None:
        if self._has_speaker_window:
            self._has_speaker_window = False
            self.speaker_window.hide()

    def _enable_keys(self) -> None:
        for shortcut in self._scene_shortcuts:
            shortcut.setEnabled(self._stage.is_on)
        for shortcut in self._presenter_shortcuts:
            shortcut.setEnabled(self._stage.mode is Mode.PRESENTING)


def _add_shortcuts(window: QWidget, keys: Keys) -> list[QShortcut]:
    shortcuts = []
    for key, slot in keys.items():
        shortcuts.append(QShortcut(QKeySequence(key), window))
        shortcuts[-1].activated.connect(slot)
    return shortcuts
