"""The Table tab: the result as numbers and, for a diagnosis, its other tables."""

from dataclasses import dataclass, replace
from weakref import ref

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from bvdesk.charts.builders.scores import score_of
from bvdesk.charts.focus import Focus
from bvdesk.charts.view import View
from bvdesk.controllers.workspace import Workspace
from bvdesk.diagnosis.breakdowns import remedy_table, segments, uneven_inputs, worst_rows
from bvdesk.diagnosis.results import diagnosis_of, leaderboard_of, trials_of
from bvdesk.diagnosis.table import Table
from bvdesk.diagnosis.verdict import gain_title, scorer_title
from bvdesk.document import edits
from bvdesk.engine.results.columns import describe_loss
from bvdesk.engine.results.result import Result
from bvdesk.export.tables import Columns
from bvdesk.gui.widgets.basic import Dropdown
from bvdesk.gui.widgets.factories import STRETCH, describe, fill_layout, make_label, make_row
from bvdesk.gui.widgets.table_view import TableView

TITLES = {
    "results": "All results",
    "leaderboard": "Leaderboard",
    "remedies": "Remedies",
    "segments": "By segment of an input",
    "worst": "The rows predicted worst",
}
MAX_WORST_ROWS = 50


class TableTab(QWidget):
    """The tab that shows the table which the view names. It fills its cells only while they can be seen."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown_result: ref[Result] | None = None
        self._shown_view: View | None = None
        self._dropdown_row = self._make_dropdowns()
        self.table = TableView("Result table")
        self.notes = make_label(role="muted", wrap=True)
        copy = describe(
            QPushButton("Copy"), "Copy the table", "Copy the selection, or the whole table, for a spreadsheet."
        )
        copy.clicked.connect(self.copy)
        footer = make_row(self.notes, copy, expanding=self.notes)
        fill_layout(QVBoxLayout(self), self._dropdown_row, self.table, footer, expanding=self.table)
        workspace.changed.connect(self._refresh_if_visible)

    def _make_dropdowns(self) -> QWidget:
        edit = self._workspace.edit
        self.which = Dropdown("Table to show")
        self.which.on_choice(lambda name: edit("choose a table", edits.change_view, table=name))
        self.input = Dropdown("Input to segment by")
        self.input.on_choice(lambda index: edit("choose an input", edits.change_view, segmented=index))
        for dropdown in (self.which, self.input):
            dropdown.setMinimumContentsLength(max(map(len, TITLES.values())))
        return make_row(self.which, self.input, 2 * STRETCH)

    def copy(self) -> None:
        self._refresh()
        self.table.copy()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh_if_visible(self) -> None:
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        scene = self._workspace.scene
        result = scene.result
        view = replace(scene.view, pinned=())  # so that it keeps no result alive
        self.table.setEnabled(not scene.stale)
        self._dropdown_row.setVisible(result is not None and isinstance(result.study.series[0].dataset, Table))
        if result is None:
            self._shown_result = None
            self.table.show_table({})
            self.notes.clear()
        elif self._shown_result is None or self._shown_result() is not result or self._shown_view != view:
            self._shown_result = ref(result)
            self._shown_view = view
            self._show_focus(Focus(result, view))

    def _show_focus(self, focus: Focus) -> None:
        name = focus.view.table if focus.view.table in TITLES else "results"
        contents = _build_contents(focus, name)
        self.which.offer(TITLES, name)
        self.input.setVisible(name == "segments")
        if contents.input_names is not None:
            self.input.offer(dict(enumerate(contents.input_names)), contents.input_index)
        self.table.show_table(contents.columns)
        self.notes.setText(f"{describe_loss(focus.result.loss)} {contents.note}")


@dataclass(frozen=True)
class _Contents:
    """A table, and the note below it. A table of segments also lists the inputs, and says which one it is of."""

    columns: Columns
    note: str
    input_names: tuple[str, ...] | None = None
    input_index: int | None = None


def _build_contents(focus: Focus, name: str) -> _Contents:
    result = focus.result
    dataset = focus.case.dataset
    if name == "results" or not isinstance(dataset, Table):
        return _Contents(result.table, " ".join(["Columns that end in _se are standard errors.", *result.notes]))
    if name == "leaderboard":
        score = score_of(focus.step)
        behind = f"is in the {scorer_title(score.name)}, which ranks them" if score else "is paired, row by row"
        return _Contents(leaderboard_of(result), f"Each model at its best. The difference from the first {behind}.")
    if name == "remedies":
        trials = trials_of(result)
        tried_on = diagnosis_of(result, trials.series, trials.index, in_words=True) if trials else None
        note = f"For {tried_on.model}, the gain is the {gain_title(tried_on)}." if tried_on else "No remedy was tried."
        return _Contents(remedy_table(trials.remedies if trials else ()), note)
    if not dataset.has_rows:
        return _Contents({}, "This diagnosis was saved without its rows.")

    frame = dataset.frame
    size = focus.step.measures.training_size
    note = f"Of {result.model_name(focus.series_index, focus.step_index)}, with {size.value if size else 0:,.0f} training rows."
    if name == "worst":
        return _Contents(worst_rows(focus.step, frame, MAX_WORST_ROWS), note)
    index = focus.view.segmented
    if index is None or index >= len(frame.names):
        index = next(iter(uneven_inputs(focus.step, frame)), None)
    columns = {} if index is None else segments(focus.step, frame, index)
    return _Contents(columns, note, tuple(frame.names), index)
