"""The row above the side-by-side layout, which chooses the model in each column."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from bvdesk.charts.comparison import compared_columns
from bvdesk.charts.focus import Focus
from bvdesk.charts.view import MAX_COMPARED, StepKey
from bvdesk.controllers.workspace import Workspace
from bvdesk.document import edits
from bvdesk.gui.widgets.basic import Dropdown
from bvdesk.gui.widgets.factories import fill_layout, make_tool_button

MIN_COLUMNS = 2


class ColumnChooser(QWidget):
    """A dropdown for each column, and buttons that add and remove one."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._compared: list[StepKey] = []
        self._candidates: list[StepKey] = []
        self.dropdowns = [Dropdown(f"Column {index + 1}", "What this column shows.") for index in range(MAX_COMPARED)]
        self.add = make_tool_button("+", "Add a column")
        self.add.clicked.connect(self._add_column)
        self.remove = make_tool_button("−", "Remove the last column")
        self.remove.clicked.connect(lambda: self._compare("remove a column", self._compared[:-1]))
        layout = QHBoxLayout(self)
        for column, dropdown in enumerate(self.dropdowns):
            dropdown.on_choice(partial(self._change_column, column))
            layout.addWidget(dropdown, stretch=1)
        fill_layout(layout, self.add, self.remove, margins=(4, 0, 4, 0))

    def show_focus(self, focus: Focus) -> None:
        result = focus.result
        self._compared = [column.step_key for column in compared_columns(focus)]
        self._candidates = [
            StepKey(series, step) for series, steps in enumerate(result.steps) for step in range(len(steps))
        ]
        names = [result.model_name(series, step or 0, in_words=True) for series, step in self._candidates]
        for column, dropdown in enumerate(self.dropdowns):
            dropdown.setVisible(column < len(self._compared))
        for dropdown, compared in zip(self.dropdowns, self._compared, strict=False):
            dropdown.offer(dict(enumerate(names)), self._candidates.index(compared))
        self.add.setEnabled(len(self._compared) < min(MAX_COMPARED, len(self._candidates)))
        self.remove.setEnabled(len(self._compared) > MIN_COLUMNS)

    def _change_column(self, column: int, candidate_index: int) -> None:
        compared = list(self._compared)
        compared[column] = self._candidates[candidate_index]
        self._compare("change a column", compared)

    def _add_column(self) -> None:
        unused = [candidate for candidate in self._candidates if candidate not in self._compared]
        self._compare("add a column", [*self._compared, unused[len(unused) // 2]])

    def _compare(self, undo_text: str, compared: list[StepKey]) -> None:
        self._workspace.edit(undo_text, edits.change_view, compared=tuple(compared))
