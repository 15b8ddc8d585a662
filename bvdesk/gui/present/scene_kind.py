"""The part of the Words dialog that chooses what a scene shows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QVBoxLayout, QWidget

from bvdesk.controllers.jobs import describe_error
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError
from bvdesk.document import SceneKind, edits
from bvdesk.document.pictures import MAX_ALT_TEXT_LENGTH, Picture
from bvdesk.gui.present.picture_chooser import ask_for_picture, pasted_picture
from bvdesk.gui.widgets.factories import NO_MARGINS, STRETCH, describe, fill_layout, make_row, make_toggle_button

KINDS = {  # each with its title and its tooltip
    SceneKind.CHARTS: ("Charts", "The charts of the scene's study."),
    SceneKind.WORDS: ("Only words", "Large words, such as a title or a formula."),
    SceneKind.PICTURE: ("A picture…", "A picture from a file."),
    SceneKind.DRAWING: ("A drawing", "The pad of the Draw tab."),
}


class KindChooser(QWidget):
    """A button for each kind of scene, and a picture's alt text."""

    refused = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._gesture_id = 0  # of the typing of the alt text
        self.buttons = {kind: make_toggle_button(*texts) for kind, texts in KINDS.items()}
        for kind, button in self.buttons.items():
            button.clicked.connect(partial(self._choose, kind))
        self.paste = describe(QPushButton("Paste a picture", autoDefault=False), "Paste a picture")
        self.paste.clicked.connect(lambda: self._take_picture(pasted_picture))
        self.alt_text = describe(QLineEdit(maxLength=MAX_ALT_TEXT_LENGTH), "The picture's alt text")
        self.alt_text.setPlaceholderText("Alt text: say what the picture shows, for those who cannot see it")
        self.alt_text.textEdited.connect(self._edit_alt_text)
        row = make_row(*self.buttons.values(), STRETCH, self.paste, spacing=2)
        fill_layout(QVBoxLayout(self), row, self.alt_text, margins=NO_MARGINS, spacing=4)

    def refresh(self) -> None:
        scene = self._workspace.scene
        for kind, button in self.buttons.items():
            button.setChecked(kind is scene.kind)
        self.buttons[SceneKind.DRAWING].setVisible(scene.kind is SceneKind.DRAWING)
        self.alt_text.setVisible(scene.picture is not None)
        if scene.picture and scene.picture.alt_text != self.alt_text.text():
            self.alt_text.setText(scene.picture.alt_text)

    def _choose(self, kind: SceneKind, _is_checked: bool = True) -> None:
        match kind:
            case SceneKind.CHARTS:
                self._workspace.edit("show the scene's charts", edits.show_charts)
            case SceneKind.WORDS:
                self._workspace.edit("show only words", edits.show_words_only)
            case SceneKind.PICTURE:
                self._take_picture(partial(ask_for_picture, self))
        self.refresh()

    def _take_picture(self, get_picture: Callable[[], Picture | None]) -> None:
        try:
            if picture := get_picture():
                self._workspace.edit("choose a picture", edits.set_picture, picture)
                self.alt_text.setFocus()
        except InputError as error:
            self.refused.emit(describe_error(error))

    def _edit_alt_text(self, text: str) -> None:
        self._gesture_id = self._gesture_id or self._workspace.gestures.new_id()
        with self._workspace.gestures.continuing(self._gesture_id):
            self._workspace.edit("describe the picture", edits.set_alt_text, text)
