"""The progress of a long export, which can be stopped."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QVBoxLayout, QWidget

from bvdesk.gui.jobs import Jobs
from bvdesk.gui.widgets.basic import described, plain_label, row


class Progress(QDialog):
    """It closes when the job ends. Closing it stops the job."""

    stopped = Signal()

    def __init__(self, jobs: Jobs, topic: str, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._jobs, self._topic, self._latest = jobs, topic, ("Starting…", 0.0)
        self.state, self.bar = plain_label(), described(QProgressBar(textVisible=False), "Progress")
        self.stop = QPushButton("Stop")
        self.stop.clicked.connect(self.reject)
        layout = QVBoxLayout(self)
        for widget in (self.state, self.bar, row(1, self.stop)):
            layout.addWidget(widget)
        self.resize(380, 100)
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._follow)
        self._clock.start()
        self.rejected.connect(self._stop_job)
        self.finished.connect(self.deleteLater)

    def report(self, text: str, share: float) -> None:
        """From any thread."""
        self._latest = text, share

    def _follow(self) -> None:
        self.state.setText(self._latest[0])
        self.bar.setValue(round(100 * self._latest[1]))
        if not self._jobs.busy_with(self._topic):
            self.accept()

    def _stop_job(self) -> None:
        if self._jobs.busy_with(self._topic):
            self._jobs.cancel(self._topic)
            self.stopped.emit()
