"""The dialog that reproduces the paper."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QPushButton, QTextBrowser, QVBoxLayout, QWidget

from bvdesk.controllers.jobs import Jobs
from bvdesk.core.safe_write import Inputs
from bvdesk.gui.dialogs.progress import ProgressDialog
from bvdesk.gui.widgets.factories import STRETCH, describe, fill_layout, make_row
from bvdesk.reproduction import reproduce
from bvdesk.reproduction.scorecard import Claim, summarise_claims, to_markdown

TOPIC = "reproduce"


class ReproductionDialog(ProgressDialog):
    """A dialog that starts the reproduction, and shows its progress and then its scorecard. Closing it stops the work."""

    def __init__(self, jobs: Jobs, folder: Path, inputs: Inputs, parent: QWidget) -> None:
        super().__init__("Reproduce the paper", parent)
        self._folder = folder
        self.state.setWordWrap(True)
        self.scorecard = describe(QTextBrowser(), "Scorecard")
        self.scorecard.hide()
        open_folder = QPushButton("Open the folder")
        open_folder.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(folder)))
        fill_layout(QVBoxLayout(self), self.state, self.bar, self.scorecard, make_row(STRETCH, open_folder, self.stop))
        self.resize(520, 110)
        self.finished.connect(lambda _: jobs.cancel(TOPIC))
        jobs.call(TOPIC, partial(reproduce, folder, self.report, inputs=inputs), self._show_scorecard, self._finish)

    def _finish(self, text: str) -> None:
        self._poll_timer.stop()
        self.state.setText(text)
        self.bar.hide()
        self.stop.setText("Close")

    def _show_scorecard(self, claims: list[Claim]) -> None:
        self._finish(f"{summarise_claims(claims)}. The figures and this scorecard are in {self._folder}.")
        self.scorecard.setMarkdown(to_markdown(claims))
        self.scorecard.show()
        self.setGeometry(self.screen().availableGeometry().adjusted(90, 60, -90, -40))
