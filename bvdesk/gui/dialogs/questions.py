"""Short questions: which file, and whether to go on."""

from pathlib import Path

from PySide6.QtGui import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

BUTTON = QMessageBox.StandardButton


def agreed(parent: QWidget, question: str) -> bool:
    return QMessageBox.question(parent, "bvdesk", _as_text(question), BUTTON.Yes | BUTTON.No, BUTTON.No) == BUTTON.Yes


def save_or_discard(parent: QWidget, question: str) -> QMessageBox.StandardButton:
    """Save, Discard or Cancel."""
    buttons = BUTTON.Save | BUTTON.Discard | BUTTON.Cancel
    return QMessageBox.question(parent, "bvdesk", _as_text(question), buttons, BUTTON.Save)


def file_to_open(parent: QWidget, title: str, folder: str, name_filter: str) -> Path | None:
    name = QFileDialog.getOpenFileName(parent, title, folder, f"{name_filter};;All files (*)")[0]
    return Path(name) if name else None


def file_to_write(parent: QWidget, title: str, folder: str, stem: str, formats: dict[str, str]) -> Path | None:
    """`formats` maps suffixes to their names. A name that ends in none of them gains the chosen one.

    Only then is it known what would be replaced, so that is for the caller to ask.
    """
    dialog = QFileDialog(parent, title, folder)
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
    usual = next(iter(formats))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setNameFilters(list(suffixes))
    dialog.selectFile(stem + usual)
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    path = Path(dialog.selectedFiles()[0])
    if path.suffix.lower() in formats:
        return path
    return path.with_name(path.name + suffixes.get(dialog.selectedNameFilter(), usual))


def _as_text(question: str) -> str:
    """A file's name may look like markup."""
    if Qt.mightBeRichText(question):
        return Qt.convertFromPlainText(question, Qt.WhiteSpaceMode.WhiteSpaceNormal)
    return question
