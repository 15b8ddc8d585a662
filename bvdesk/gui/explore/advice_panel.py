"""The panel above a diagnosis' charts: the finding, the forecast and the remedies."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QVBoxLayout, QWidget

from bvdesk.charts.focus import Focus
from bvdesk.controllers.session import Session
from bvdesk.diagnosis.records import Remedy, Trials, all_rows_of
from bvdesk.diagnosis.results import diagnosis_of, trials_of
from bvdesk.diagnosis.verdict import Verdict, advice_text, gain_text
from bvdesk.document import edits
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.options import MAX_SERIES
from bvdesk.gui.widgets.factories import (
    add_action,
    describe,
    escape_menu_text,
    fill_layout,
    make_label,
    make_menu_button,
    make_row,
    set_text_or_hide,
)


class AdvicePanel(QWidget):
    """The verdict on the model in view, with buttons that try its remedies. It hides where there is no verdict."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._workspace = session.workspace
        self._focus: Focus | None = None
        self._make_labels()
        self._make_buttons()
        last_row = make_row(self.outlook, self.try_best, self.remedies, self.run_again, expanding=self.outlook)
        fill_layout(QVBoxLayout(self), self.finding, self.warning, last_row, margins=(4, 0, 4, 0), spacing=2)
        session.changed.connect(lambda: self.show_focus(self._focus))
        self.hide()

    def _make_labels(self) -> None:
        self.finding = make_label(role="finding", wrap=True)
        self.warning = make_label(role="warning", wrap=True)
        self.outlook = make_label(wrap=True)
        self.outlook.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # so that the slider below stays still
        for label in (self.finding, self.warning, self.outlook):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def _make_buttons(self) -> None:
        self.try_best = describe(QPushButton("Try it"), "Try the advised remedy", "Add it as a new series.")
        self.try_best.clicked.connect(self._try_best_remedy)
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.remedies = make_menu_button("Remedies", "All that were tried, and how each changed the error.", self._menu)
        self.run_again = describe(
            QPushButton("Run again"), "Run again", "On the same data, with advice that is measured."
        )
        self.run_again.clicked.connect(lambda: self._session.run())

    def show_focus(self, focus: Focus | None) -> Verdict | None:
        """Show the verdict on the step in view, and return it."""
        self._focus = focus
        verdict = focus.verdict(in_words=True) if focus else None
        self.setVisible(verdict is not None)
        if focus is None or verdict is None:
            return None
        self.finding.setText(verdict.finding)
        set_text_or_hide(self.warning, verdict.warning)
        advice = verdict.advice or self._advice_on_best_model(focus.result)
        set_text_or_hide(self.outlook, " ".join(filter(None, [verdict.forecast, advice])))
        trials = self._trials
        winner = trials.winner if trials else None
        self.try_best.setVisible(winner is not None)
        self.try_best.setEnabled(winner is not None and self._can_try(winner))
        self.remedies.setVisible(bool(trials and trials.remedies))
        self.run_again.setVisible(all_rows_of(focus.step) is None)
        return verdict

    @property
    def _trials(self) -> Trials | None:
        return trials_of(self._focus.result) if self._focus else None

    def _advice_on_best_model(self, result: Result) -> str:
        """Word the advice for a model that has none of its own: remedies are tried on the best model only, and last."""
        if (trials := trials_of(result)) and (best := diagnosis_of(result, trials.series, trials.index)):
            return f"For {result.model_name(trials.series, trials.index, in_words=True)}: {advice_text(best)}"
        is_trying_remedies = self._session.is_running and result.complete and not self._session.is_stale
        return "Remedies are being tried…" if is_trying_remedies else ""

    def _can_try(self, remedy: Remedy) -> bool:
        scene = self._workspace.scene
        return remedy.runs_in_a_study and not scene.stale and len(scene.study.series) < MAX_SERIES

    def _try_best_remedy(self) -> None:
        if self._trials and self._trials.winner:
            self._try_remedy(self._trials.winner)

    def _try_remedy(self, remedy: Remedy) -> None:
        assert self._session.result
        self._session.log.account_for(self._session.result)  # the next result holds all of it, so nobody need be asked
        self._workspace.edit(f"try {remedy.name}", edits.try_remedy, remedy)
        if not self._session.run_on_change:
            self._session.run()

    def _fill_menu(self) -> None:
        self._menu.clear()
        for remedy in self._trials.remedies if self._trials else ():
            mark = " (advised)" if remedy.advised else ""
            text = f"{escape_menu_text(remedy.name)}{mark}\t{gain_text(remedy)}"
            action = add_action(self._menu, text, partial(self._try_remedy, remedy))
            action.setEnabled(self._can_try(remedy))
