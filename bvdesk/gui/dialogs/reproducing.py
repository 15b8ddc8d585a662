"""Reproducing the paper from the window."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QTextBrowser, QVBoxLayout, QWidget

from bvdesk.core.safe_write import Inputs
from bvdesk.gui.jobs import Jobs
from bvdesk.gui.widgets.basic import described, plain_label, row
from bvdesk.reproduction import reproduce
from bvdesk.reproduction.scorecard import Claim, accumulator, as_markdown


class Reproducing(QDialog):
    """Shows progress, and then the scorecard. Closing it stops the work."""

    def __init__(self, jobs: Jobs, folder: Path, inputs: Inputs, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Reproduce the paper")
        self.state, self._latest = plain_label(wrap=True), ("Starting…", 0.0)
        self.progress = described(QProgressBar(textVisible=False), "Progress")
        self.scorecard = described(QTextBrowser(), "Scorecard")
        self.scorecard.hide()
        show, self.close_button = QPushButton("Open the folder"), QPushButton("Stop")
        show.clicked.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(folder)))
        self.close_button.clicked.connect(self.reject)
        layout = QVBoxLayout(self)
        for widget in (self.state, self.progress, self.scorecard, row(1, show, self.close_button)):
            layout.addWidget(widget)
        self.resize(520, 110)
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._show_progress)
        self._clock.start()
        self.finished.connect(lambda _: jobs.cancel("reproduce"))
        self.finished.connect(self.deleteLater)
        work = partial(reproduce, folder, self._hear, inputs=inputs)
        jobs.call("reproduce", work, partial(self._show_scorecard, folder), self._end)

    def _hear(self, text: str, share: float) -> None:
        self._latest = text, share  # on a worker's thread

    def _show_progress(self) -> None:
        self.state.setText(self._latest[0])
        self.progress.setValue(round(100 * self._latest[1]))

    def _end(self, text: str) -> None:
        self._clock.stop()
        self.state.setText(text)
        self.progress.hide()
        self.close_button.setText("Close")

    def _show_scorecard(self, folder: Path, lines: list[Claim]) -> None:
        self._end(f"{accumulator(lines)}. The figures and this scorecard are in {folder}.")
        self.scorecard.setMarkdown(as_markdown(lines))
        self.scorecard.show()
        self.setGeometry(self.screen().availableGeometry().adjusted(90, 60, -90, -40))
