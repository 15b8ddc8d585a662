"""What a diagnosis leads with: the finding, the forecast and the remedies."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QVBoxLayout, QWidget

from bvdesk.charts.view import Focus
from bvdesk.controllers.session import Session
from bvdesk.diagnosis.findings import trials_of
from bvdesk.diagnosis.records import all_rows_of
from bvdesk.diagnosis.remedies.trials import Remedy
from bvdesk.diagnosis.verdict import Verdict, advice_text, gain_text
from bvdesk.document import edits
from bvdesk.engine.study.options import MOST_SERIES
from bvdesk.gui.widgets.basic import add_action, described, menu_button, menu_text, plain_label, row

COMING = "Remedies are being tried…"


class AdvicePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._workspace = session, session.workspace
        self._focus: Focus | None = None
        self._winner: Remedy | None = None
        self.finding, self.warning = plain_label(role="finding", wrap=True), plain_label(role="warning", wrap=True)
        self.outlook = plain_label(wrap=True)
        self.outlook.setMinimumHeight(
            2 * self.fontMetrics().lineSpacing()
        )  # the slider below must not move with the text
        for label in (self.finding, self.warning, self.outlook):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.try_best = described(QPushButton("Try it"), "Try the advised remedy", "Add it as a new series.")
        self.try_best.clicked.connect(lambda: self._winner and self.try_remedy(self._winner))
        self.run_again = described(
            QPushButton("Run again"), "Run again", "On the same data, with advice that is measured."
        )
        self.run_again.clicked.connect(session.run)
        self.menu = QMenu(self)
        self.remedies = menu_button("Remedies", "All that were tried, and how each changed the error.", self.menu)
        self.menu.aboutToShow.connect(self._fill_menu)
        actions = row(self.outlook, self.try_best, self.remedies, self.run_again)
        actions.layout().setStretch(0, 1)  # type: ignore[union-attr]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.setSpacing(2)
        for widget in (self.finding, self.warning, actions):
            layout.addWidget(widget)
        session.changed.connect(lambda: self.show_focus(self._focus))
        self.hide()

    def show_focus(self, focus: Focus | None) -> Verdict | None:
        """Gives the verdict on the step in view; without one, the panel hides."""
        self._focus = focus
        verdict = focus.verdict(in_words=True) if focus else None
        self.setVisible(verdict is not None)
        if focus and verdict:
            trials = trials_of(focus.result)
            self._winner = trials.winner if trials else None
            self.finding.setText(verdict.finding)
            self.warning.setText(verdict.warning)
            self.warning.setVisible(bool(verdict.warning))
            self.outlook.setText(
                " ".join(filter(None, [verdict.forecast, verdict.advice or self._other_advice(focus)]))
            )
            self.outlook.setVisible(bool(self.outlook.text()))
            self.try_best.setVisible(self._winner is not None)
            self.try_best.setEnabled(self._winner is not None and self._can_try(self._winner))
            self.remedies.setVisible(bool(trials and trials.remedies))
            self.run_again.setVisible(all_rows_of(focus.step) is None)
        return verdict

    def try_remedy(self, remedy: Remedy) -> None:
        assert self._session.result
        self._session.log.account_for(self._session.result)  # the next result holds all of it, so nobody need be asked
        self._workspace.edit(f"try {remedy.name}", edits.try_remedy, remedy)
        if not self._session.run_on_change:
            self._session.run()

    def _other_advice(self, focus: Focus) -> str:
        """Remedies are tried on the best model only, and last."""
        result, trials = focus.result, trials_of(focus.result)
        if trials:
            return f"For {result.model_name(trials.series, trials.index, in_words=True)}: {advice_text(trials)}"
        return COMING if self._session.running and result.complete and not self._session.stale else ""

    def _can_try(self, remedy: Remedy) -> bool:
        scene = self._workspace.scene
        return remedy.runs_in_a_study and not scene.stale and len(scene.study.series) < MOST_SERIES

    def _fill_menu(self) -> None:
        self.menu.clear()
        trials = trials_of(self._focus.result) if self._focus else None
        for remedy in trials.remedies if trials else ():
            text = f"{menu_text(remedy.name)}{' (advised)' * remedy.advised}\t{gain_text(remedy)}"
            add_action(self.menu, text, partial(self.try_remedy, remedy)).setEnabled(self._can_try(remedy))
