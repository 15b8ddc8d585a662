"""The About box, and the licences that it leads to."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QHBoxLayout, QListWidget, QMessageBox, QPlainTextEdit, QWidget

from bvdesk.core.assets import RESOURCES, licences_folder
from bvdesk.gui.widgets.factories import describe
from bvdesk.version import __version__

ABOUT = f"""<h3>bvdesk {__version__}</h3>
<p>A laboratory for the bias/variance dilemma, after Geman, Bienenstock and Doursat, <i>Neural Networks and the
Bias/Variance Dilemma</i>, Neural Computation 4 (1992).</p>
<p>MIT licence. The digits come from MNIST, by Yann LeCun and Corinna Cortes, under CC BY-SA 3.0. The window uses Qt, under
the LGPL.</p>"""


def show_about(parent: QWidget) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About bvdesk", ABOUT, QMessageBox.StandardButton.Close, parent)
    box.setIconPixmap(parent.windowIcon().pixmap(64))
    licences = box.addButton("&Licences…", QMessageBox.ButtonRole.ActionRole)
    licences.clicked.connect(lambda: LicencesDialog(parent).open())
    box.open()
    return box


def _find_licence_files() -> dict[str, list[Path]]:
    """Map each library or dataset to its licence's files. Outside the packaged app, the libraries carry their own."""
    folder = licences_folder()
    if folder is None:
        return {file.parent.name: [file] for file in sorted(RESOURCES.glob("*/CREDIT.md"))}
    libraries = sorted(filter(Path.is_dir, folder.iterdir()), key=lambda library: library.name.lower())
    return {"Overview": [folder / "README.txt"]} | {library.name: sorted(library.iterdir()) for library in libraries}


class LicencesDialog(QDialog):
    """A list of the libraries and data, beside the licence of the selected one."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Licences")
        files_by_name = _find_licence_files()
        self._files_by_row = list(files_by_name.values())
        self.text = describe(QPlainTextEdit(readOnly=True), "Licence")
        self.names = describe(QListWidget(), "Libraries and data")
        self.names.addItems(list(files_by_name))
        self.names.currentRowChanged.connect(self._show_licence)
        self.names.setCurrentRow(0)
        layout = QHBoxLayout(self)
        layout.addWidget(self.names, stretch=1)
        layout.addWidget(self.text, stretch=4)
        self.resize(parent.size() * 0.8)

    def _show_licence(self, row: int) -> None:
        texts = (f"{file.name}\n\n{file.read_text('utf-8', 'replace')}" for file in self._files_by_row[row])
        self.text.setPlainText("\n\n".join(texts))
