"""The laboratory's tab for a scene of only words or of a picture."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMimeData, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from bvdesk.controllers.jobs import describe_error
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError
from bvdesk.document import edits
from bvdesk.document.pictures import Picture
from bvdesk.gui.present.fitted_label import FittedLabel
from bvdesk.gui.present.picture_chooser import ask_for_picture, offered_picture, pasted_picture
from bvdesk.gui.present.slide_preview import SlidePreview
from bvdesk.gui.present.slide_words import KINDS_WITHOUT_CHARTS
from bvdesk.gui.widgets.factories import describe, fill_layout, make_row
from bvdesk.gui.widgets.theme import Theme


class SlideTab(QWidget):
    """The scene's slide, below the buttons that change it."""

    refused = Signal(str)
    script_dialog_requested = Signal()

    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__()
        self._workspace = workspace
        self.preview = SlidePreview(theme)
        self.hint = FittedLabel("muted")
        words = describe(QPushButton("Words…"), "Words", "Write the title, the text and the speaker's notes (Ctrl+T).")
        words.clicked.connect(self.script_dialog_requested)
        self.choose = describe(QPushButton("Choose a picture…"), "Choose a picture", "Show a picture from a file.")
        self.choose.clicked.connect(lambda: self._take_picture(partial(ask_for_picture, self)))
        self.paste = describe(QPushButton("Paste a picture"), "Paste a picture", "Show the picture on the clipboard.")
        self.paste.clicked.connect(lambda: self._take_picture(pasted_picture))
        QShortcut(QKeySequence(QKeySequence.StandardKey.Paste), self).activated.connect(self.paste.click)
        buttons = make_row(words, self.choose, self.paste, self.hint, expanding=self.hint)
        fill_layout(QVBoxLayout(self), buttons, self.preview, expanding=self.preview)
        workspace.changed.connect(self._refresh)

    def take_dropped(self, offered: QMimeData) -> None:
        """Show the picture that was dropped on the window."""
        self._take_picture(partial(offered_picture, offered))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _take_picture(self, get_picture: Callable[[], Picture | None]) -> None:
        try:
            if picture := get_picture():
                self._workspace.edit("choose a picture", edits.set_picture, picture)
        except InputError as error:
            self.refused.emit(describe_error(error))

    def _refresh(self) -> None:
        scene = self._workspace.scene
        if not (self.isVisible() and scene.kind in KINDS_WITHOUT_CHARTS):
            return
        self.preview.show_scene(scene)
        if scene.picture:
            self.hint.setText(
                scene.picture.alt_text or "For those who cannot see the picture, describe it under Words…"
            )
        else:
            self.hint.setText("This slide is empty. Write on it under Words…" if scene.script.is_empty else "")
