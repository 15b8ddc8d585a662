"""The dialogs that show the progress of a long job."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QVBoxLayout, QWidget

from bvdesk.controllers.jobs import Jobs
from bvdesk.gui.widgets.factories import STRETCH, describe, fill_layout, make_label, make_row

POLL_INTERVAL_MS = 100


class ProgressDialog(QDialog):
    """A dialog with a label and a bar, which poll a worker's latest report. A subclass lays them out."""

    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.state = make_label()
        self.bar = describe(QProgressBar(textVisible=False), "Progress")
        self.stop = QPushButton("Stop")
        self.stop.clicked.connect(self.reject)
        self._latest_report = ("Starting…", 0.0)
        self._poll_timer = QTimer(self, interval=POLL_INTERVAL_MS)
        self._poll_timer.timeout.connect(self._show_report)
        self._poll_timer.start()
        self.finished.connect(self.deleteLater)

    def report(self, text: str, share: float) -> None:
        """Note how far the job is. Any thread may call this."""
        self._latest_report = (text, share)

    def _show_report(self) -> None:
        text, share = self._latest_report
        self.state.setText(text)
        self.bar.setValue(round(100 * share))


class ExportProgressDialog(ProgressDialog):
    """The progress of a long export. It closes when the job ends, and closing it stops the job."""

    stopped = Signal()

    def __init__(self, jobs: Jobs, topic: str, title: str, parent: QWidget) -> None:
        super().__init__(title, parent)
        self._jobs = jobs
        self._topic = topic
        fill_layout(QVBoxLayout(self), self.state, self.bar, make_row(STRETCH, self.stop))
        self.resize(380, 100)
        self._poll_timer.timeout.connect(self._close_if_done)
        self.rejected.connect(self._stop_job)

    def _close_if_done(self) -> None:
        if not self._jobs.is_busy_with(self._topic):
            self.accept()

    def _stop_job(self) -> None:
        if self._jobs.is_busy_with(self._topic):
            self._jobs.cancel(self._topic)
            self.stopped.emit()
