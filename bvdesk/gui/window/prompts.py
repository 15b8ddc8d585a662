"""The controllers' questions to the user, as Qt's dialogs."""

from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from bvdesk.controllers.protocols import SaveAnswer
from bvdesk.gui.dialogs.questions import ask_file_to_open, ask_file_to_write, ask_save_or_discard, ask_yes_or_no
from bvdesk.gui.widgets.editors import finish_typing

_SAVE_ANSWERS = {
    QMessageBox.StandardButton.Save: SaveAnswer.SAVE,
    QMessageBox.StandardButton.Discard: SaveAnswer.DISCARD,
}


class QtPrompts:
    """Implements `controllers.protocols.Prompts`, with dialogs that open over a window."""

    def __init__(self, window: QWidget) -> None:
        self._window = window

    def finish_typing(self) -> None:
        finish_typing(self._window)

    def confirm(self, question: str) -> bool:
        return ask_yes_or_no(self._window, question)

    def ask_to_save(self, question: str) -> SaveAnswer:
        return _SAVE_ANSWERS.get(ask_save_or_discard(self._window, question), SaveAnswer.CANCEL)

    def choose_file_to_open(self, title: str, folder: str, name_filter: str) -> Path | None:
        return ask_file_to_open(self._window, title, folder, name_filter)

    def choose_file_to_write(self, title: str, folder: str, stem: str, formats: dict[str, str]) -> Path | None:
        return ask_file_to_write(self._window, title, folder, stem, formats)
