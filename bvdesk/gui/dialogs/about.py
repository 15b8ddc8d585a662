"""The About box, and the licences that it leads to."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QMessageBox, QPlainTextEdit, QWidget

from bvdesk.core.assets import RESOURCES, licences_folder
from bvdesk.gui.widgets.basic import described, made
from bvdesk.version import __version__

ABOUT = f"""<h3>bvdesk {__version__}</h3>
<p>A laboratory for the bias/variance dilemma, after Geman, Bienenstock and Doursat, <i>Neural Networks and the
Bias/Variance Dilemma</i>, Neural Computation 4 (1992).</p>
<p>MIT licence. The digits come from MNIST, by Yann LeCun and Corinna Cortes, under CC BY-SA 3.0. The window uses Qt, under
the LGPL.</p>"""


def show_about(parent: QWidget) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About bvdesk", ABOUT, QMessageBox.StandardButton.Close, parent)
    box.setIconPixmap(parent.windowIcon().pixmap(64))
    box.addButton("&Licences…", QMessageBox.ButtonRole.ActionRole).clicked.connect(lambda: Licences(parent).open())
    box.open()
    return box


def licence_files() -> dict[str, list[Path]]:
    """By what they cover. Outside the packaged app, each library carries its own."""
    folder = licences_folder()
    if folder is None:
        return {file.parent.name: [file] for file in sorted(RESOURCES.glob("*/CREDIT.md"))}
    libraries = sorted(filter(Path.is_dir, folder.iterdir()), key=lambda each: each.name.lower())
    return {"Overview": [folder / "README.txt"]} | {each.name: sorted(each.iterdir()) for each in libraries}


class Licences(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Licences")
        self._files = licence_files()
        self.names = described(QListWidget(), "Libraries and data")
        self.text = described(made(QPlainTextEdit, readOnly=True), "Licence")
        self.names.addItems(list(self._files))
        self.names.currentTextChanged.connect(self._show)
        self.names.setCurrentRow(0)
        layout = QHBoxLayout(self)
        layout.addWidget(self.names, 1)
        layout.addWidget(self.text, 4)
        self.resize(parent.size() * 0.8)

    def _show(self, name: str) -> None:
        texts = (f"{file.name}\n\n{file.read_text('utf-8', 'replace')}" for file in self._files[name])
        self.text.setPlainText("\n\n".join(texts))
