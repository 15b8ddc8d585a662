"""Getting a scene's picture from a file, from the clipboard or from a drop."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from bvdesk.core.errors import InputError
from bvdesk.document.pictures import PICTURE_SUFFIXES, Picture, import_picture, read_picture

UNCOMPRESSED = 100  # as the quality of a PNG


def ask_for_picture(parent: QWidget) -> Picture | None:
    """Let the user choose a picture's file. Raises InputError if it cannot be read."""
    patterns = " ".join("*" + suffix for suffix in PICTURE_SUFFIXES)
    path, _ = QFileDialog.getOpenFileName(parent, "Choose a picture", "", f"Pictures ({patterns})")
    return read_picture(Path(path)) if path else None


def pasted_picture() -> Picture:
    """Read the picture on the clipboard. Raises InputError."""
    return offered_picture(QGuiApplication.clipboard().mimeData())


def is_picture(offered: QMimeData) -> bool:
    """Tell whether a paste or a drop holds a picture, or a file that is named like one."""
    file = _first_file(offered)
    return file.suffix.lower() in PICTURE_SUFFIXES if file else offered.hasImage()


def offered_picture(offered: QMimeData | None) -> Picture:
    """Read the first file of a paste or a drop, or else its picture. Raises InputError."""
    if offered and (file := _first_file(offered)):
        return read_picture(file)
    if not (offered and offered.hasImage()):
        raise InputError("There is no picture to paste.")
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    QImage(offered.imageData()).save(buffer, "PNG", UNCOMPRESSED)  # type: ignore[call-overload]
    return import_picture(bytes(buffer.data().data()), "The pasted picture")


def _first_file(offered: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in offered.urls() if url.isLocalFile()), None)
