"""The status bar: progress on the left, the read-out on the right."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from bvdesk.controllers.session import Session
from bvdesk.gui.widgets.basic import described, plain_label

STALE = "Out of date: the settings have changed since this result."


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.progress = described(QProgressBar(textVisible=False, maximum=1000), "Progress")
        self.progress.setFixedWidth(140)
        self.state, self.readout = plain_label(), plain_label()
        self.readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setContentsMargins(6, 0, 8, 0)
        self.addWidget(self.progress)
        self.addWidget(self.state)
        self.addWidget(self.readout, 1)
        self.compiling = plain_label("Compiling in the background, this once…", "muted")
        self.addPermanentWidget(self.compiling)
        self.compiling.hide()
        session.jobs.progressed.connect(self._show_progress)
        session.changed.connect(self._show_state)

    def _show_progress(self, text: str, share: float) -> None:
        self.state.setText(text)
        self.progress.setMaximum(0 if share < 0 else 1000)
        self.progress.setValue(round(1000 * max(share, 0)))

    def _show_state(self) -> None:
        session, result = self._session, self._session.result
        self.progress.setVisible(session.running)
        if session.running:
            return
        if session.workspace.scene.series.dataset.is_blank:
            self.state.setText("Paint on the truth to begin.")
        elif session.stale:
            self.state.setText(STALE)
        elif result is None:
            self.state.setText("Press Run.")
        elif result.complete:
            time = f" in {session.seconds:.1f} s" if session.seconds else ""
            self.state.setText(f"{result.replicates} replicates{time}" + "; stopped early" * result.needed_no_more)
        else:
            self.state.setText(f"Stopped after {result.replicates} of {result.study.options.replicates} replicates")
