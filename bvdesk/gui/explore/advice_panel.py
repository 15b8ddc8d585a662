"""The panel above a diagnosis' charts: how good the model is, and what to do about it."""

from collections.abc import Callable
from functools import cached_property, partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from bvdesk.charts.axis import shorten
from bvdesk.charts.focus import Focus
from bvdesk.controllers.session import Session
from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.records import Remedy, Trials, all_rows_of
from bvdesk.diagnosis.results import diagnosis_of, trials_of
from bvdesk.diagnosis.verdict import Verdict, gain_text
from bvdesk.diagnosis.verdict.yardsticks import deciding_yardstick
from bvdesk.document import edits
from bvdesk.document.other_splits import split_choices
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.options import MAX_SERIES
from bvdesk.export.script import has_script
from bvdesk.gui.dialogs.rows_needed import RowsNeededDialog
from bvdesk.gui.widgets.basic import Disclosure, is_mouse_down
from bvdesk.gui.widgets.factories import (
    NO_MARGINS,
    STRETCH,
    add_action,
    describe,
    escape_menu_text,
    fill_layout,
    make_label,
    make_menu_button,
    make_row,
    set_text_or_hide,
)

MAX_OTHER_SPLITS = 2  # that get a button; the table's preview can choose any
MAX_SPLIT_TITLE = 30  # characters


class AdvicePanel(QWidget):
    """The verdict on the model in view, with buttons that act on it. It hides where there is no verdict.

    It shows the headline, any warning and the advice. The rest is under Details, so that the charts keep the height.
    """

    script_requested = Signal(object)  # of the remedy of this name or, with None, of the model in view
    split_requested = Signal(object)  # a SplitChoice

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._workspace = session.workspace
        self._focus: Focus | None = None
        self._make_labels()
        self._make_buttons()
        self._lay_out()
        session.changed.connect(lambda: self.show_focus(self._focus))
        self.hide()

    def _make_labels(self) -> None:
        self.headline = make_label(role="finding", wrap=True)
        self.warning = make_label(role="warning", wrap=True)
        self.quality = make_label(wrap=True)
        self.outlook = make_label(wrap=True)
        self.forecast = make_label(wrap=True)
        self.causes = make_label(wrap=True)
        self._labels = (self.headline, self.warning, self.outlook, self.quality, self.forecast, self.causes)
        for label in self._labels:
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def _make_buttons(self) -> None:
        self.try_best = _make_button("Try it", "Add the advised remedy as a new series.", self._try_best_remedy)
        self.show_best = _make_button("Show best", "Go to the best model, and its remedies.", self._show_best_model)
        self.run_again = _make_button("Run again", "On the same data, with measured advice.", self._session.run)
        self.script = _make_button(
            "Export a script…", "Export a remedy, or this model, for scikit-learn.", self._ask_for_script
        )
        self.rows_needed = _make_button("Rows needed…", "Ask how many rows would reach an error.", self._ask_for_rows)
        self._remedy_menu = QMenu(self)
        self._remedy_menu.aboutToShow.connect(self._fill_remedy_menu)
        tip = "All that were tried, and how each did."
        self.remedies = make_menu_button("Remedies", tip, self._remedy_menu)
        self.remedies.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.details = Disclosure(
            "Details", "How sure this is, what more rows would do, and where the error comes from."
        )
        self.other_splits = [
            _make_button("Split otherwise", "Diagnose again, with the rows held out so.", partial(self._split, index))
            for index in range(MAX_OTHER_SPLITS)
        ]

    def _lay_out(self) -> None:
        next_steps = make_row(STRETCH, self.try_best, self.show_best, self.run_again, self.remedies, spacing=3)
        buttons = fill_layout(QVBoxLayout(), next_steps, make_row(STRETCH, self.details), STRETCH, spacing=2)
        words = fill_layout(QVBoxLayout(), self.headline, self.warning, self.outlook, STRETCH, spacing=2)
        summary = fill_layout(QHBoxLayout(), words, buttons, expanding=words, spacing=8)

        rest = QWidget()
        further_steps = make_row(self.script, self.rows_needed, *self.other_splits, STRETCH, spacing=3)
        parts = (self.quality, self.forecast, self.causes, further_steps)
        fill_layout(QVBoxLayout(rest), *parts, margins=NO_MARGINS, spacing=2)
        rest.hide()
        self.details.toggled.connect(rest.setVisible)
        self.details.toggled.connect(self._hold_height_while_dragging)
        fill_layout(QVBoxLayout(self), summary, rest, margins=(4, 0, 4, 0), spacing=2)

    @cached_property
    def rows_dialog(self) -> RowsNeededDialog:
        return RowsNeededDialog(self.window())

    def show_focus(self, focus: Focus | None) -> Verdict | None:
        """Show the verdict on the step in view, and return it."""
        self._hold_height_while_dragging()
        self._focus = focus
        verdict = focus.verdict(in_words=True) if focus else None
        self.setVisible(verdict is not None)
        if focus is None or verdict is None:
            return None
        self.headline.setText(verdict.headline)
        set_text_or_hide(self.warning, verdict.warning)
        set_text_or_hide(self.outlook, f"{self._note_on_remedies(focus.result)} {verdict.advice}".strip())
        set_text_or_hide(self.quality, verdict.quality)
        set_text_or_hide(self.forecast, verdict.forecast)
        set_text_or_hide(self.causes, verdict.causes)
        self._show_buttons(focus)
        return verdict

    def _hold_height_while_dragging(self) -> None:
        """Keep the height while the mouse is down. A verdict changes with the slider, which must not jump up and down."""
        is_dragging = is_mouse_down() and self.isVisible()
        self.setMinimumHeight(self.height() if is_dragging else 0)

    def set_faded(self, is_faded: bool) -> None:
        """Gray the words out, as the charts are when the settings have changed since their result."""
        for label in self._labels:
            label.setEnabled(not is_faded)

    def _note_on_remedies(self, result: Result) -> str:
        """Say why the verdict names none of the remedies, if they are still to come or are another model's."""
        if self._is_trying_remedies(result):
            return "Remedies are being tried…"
        if self._trials and self._trials.remedies and not self._is_best_in_view:
            return f"Remedies were tried on the best model, {result.model_name(*result.best_step, in_words=True)}."
        return ""

    def _show_buttons(self, focus: Focus) -> None:
        trials = self._trials
        winner = self._winner
        diagnosis = focus.diagnosis
        self.try_best.setVisible(winner is not None)
        self.try_best.setEnabled(winner is not None and self._can_try(winner))
        self.show_best.setVisible(diagnosis is not None and not self._is_best_in_view)
        self.remedies.setVisible(bool(trials and trials.remedies))
        self.run_again.setVisible(all_rows_of(focus.step) is None)
        self.script.setVisible(has_script(focus.case.learner))
        self.rows_needed.setVisible(bool(diagnosis and diagnosis.has_advice and diagnosis.splits_the_error))
        choices = split_choices(diagnosis) if diagnosis else []
        for index, button in enumerate(self.other_splits):
            button.setVisible(index < len(choices))
            button.setEnabled(not self._session.is_stale)
        for button, choice in zip(self.other_splits, choices, strict=False):
            button.setText(escape_menu_text(f"Split {shorten(choice.title, MAX_SPLIT_TITLE)}"))

    @property
    def _trials(self) -> Trials | None:
        return trials_of(self._focus.result) if self._focus else None

    @property
    def _winner(self) -> Remedy | None:
        """The remedy that is advised for the model in view. Only the best model has remedies of its own."""
        return self._trials.winner if self._trials and self._is_best_in_view else None

    @property
    def _diagnosis(self) -> Diagnosis:
        assert self._focus and self._focus.diagnosis
        return self._focus.diagnosis

    @property
    def _is_best_in_view(self) -> bool:
        return (
            self._focus is not None
            and (self._focus.series_index, self._focus.step_index) == self._focus.result.best_step
        )

    def _is_trying_remedies(self, result: Result) -> bool:
        """Tell whether the run is at its last phase, in which it tries remedies on the best model."""
        return trials_of(result) is None and self._session.is_running and result.complete and not self._session.is_stale

    def _can_try(self, remedy: Remedy) -> bool:
        scene = self._workspace.scene
        return remedy.runs_in_a_study and not scene.stale and len(scene.study.series) < MAX_SERIES

    def _try_best_remedy(self) -> None:
        if self._winner:
            self._try_remedy(self._winner)

    def _show_best_model(self) -> None:
        self._workspace.edit("show the best model", edits.show_best_model)

    def _try_remedy(self, remedy: Remedy) -> None:
        assert self._session.result
        self._session.log.account_for(self._session.result)  # the next result holds all of it, so nobody need be asked
        self._workspace.edit(f"try {remedy.name}", edits.try_remedy, remedy)
        if not self._session.run_on_change:
            self._session.run()

    def _ask_for_script(self) -> None:
        self.script_requested.emit(self._winner.name if self._winner else None)

    def _ask_for_rows(self) -> None:
        self.rows_dialog.ask_about(self._diagnosis)

    def _fill_remedy_menu(self) -> None:
        self._remedy_menu.clear()
        trials = self._trials
        if not (trials and self._focus):
            return
        tried_on = diagnosis_of(self._focus.result, trials.series, trials.index, in_words=True)
        assert tried_on
        yardstick = deciding_yardstick(tried_on)
        figures = yardstick.name if tried_on.score else f"change in the {tried_on.loss.title}"
        heading = f"For {escape_menu_text(tried_on.model)}\t{escape_menu_text(figures)}"
        self._remedy_menu.addAction(heading).setEnabled(False)
        for remedy in trials.remedies:
            mark = " (advised)" if remedy.advised else ""
            figure = yardstick.format(remedy.score) if tried_on.score else gain_text(remedy)
            text = f"{escape_menu_text(remedy.name)}{mark}\t{figure}"
            action = add_action(self._remedy_menu, text, partial(self._try_remedy, remedy))
            action.setEnabled(self._can_try(remedy))

    def _split(self, index: int) -> None:
        self.split_requested.emit(split_choices(self._diagnosis)[index])


def _make_button(text: str, tip: str, on_click: Callable[[], None]) -> QPushButton:
    button = describe(QPushButton(text), text.removesuffix("…"), tip)
    button.clicked.connect(lambda: on_click())
    return button
