"""The status bar."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from bvdesk.controllers.run_states import UNKNOWN_SHARE
from bvdesk.controllers.session import Session
from bvdesk.gui.widgets.factories import describe, make_label

PROGRESS_STEPS = 1000


class RunProgress(QProgressBar):
    """How far the run in view has come. Its owner shows and hides it."""

    def __init__(self, session: Session) -> None:
        super().__init__(textVisible=False, maximum=PROGRESS_STEPS)
        describe(self, "Progress")
        session.run_machine.progressed.connect(self._show_share)

    def _show_share(self, _text: str, share: float) -> None:
        if share == UNKNOWN_SHARE:
            self.setMaximum(0)  # which gives a busy bar
        else:
            self.setMaximum(PROGRESS_STEPS)
            self.setValue(round(PROGRESS_STEPS * share))


class StatusBar(QStatusBar):
    """The state of the run on the left, and a read-out of what the pointer is over on the right."""

    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.progress = RunProgress(session)
        self.progress.setFixedWidth(140)
        self.state = make_label()
        self.readout = make_label()
        self.readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.compiling = make_label("Compiling in the background, this once…", role="muted")

        self.setContentsMargins(6, 0, 8, 0)
        self.addWidget(self.progress)
        self.addWidget(self.state)
        self.addWidget(self.readout, stretch=1)
        self.addPermanentWidget(self.compiling)
        self.progress.hide()
        self.compiling.hide()
        session.run_machine.progressed.connect(self._show_progress)
        session.changed.connect(self._show_state)

    def _show_progress(self, text: str, _share: float) -> None:
        self.state.setText(text)

    def _show_state(self) -> None:
        self.progress.setVisible(self._session.is_running)
        if not self._session.is_running:
            self.state.setText(_describe_idle_session(self._session))


def _describe_idle_session(session: Session) -> str:
    result = session.result
    scene = session.workspace.scene
    if not scene.has_charts:
        return ""
    if scene.series.dataset.is_blank:
        return "Paint on the truth to begin."
    if session.is_stale:
        return "Out of date: the settings have changed since this result. Press Run."
    if result is None:
        return "Press Run."
    if not result.complete:
        return f"Stopped after {result.replicates} of {result.study.options.replicates} replicates"
    duration = f" in {session.seconds:.1f} s" if session.seconds else ""
    early_stop = "; stopped early" if result.needed_no_more else ""
    return f"{result.replicates} replicates{duration}{early_stop}"
