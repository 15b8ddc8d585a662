"""Choosing what stands side by side."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from bvdesk.charts.comparing import columns_of
from bvdesk.charts.view import Focus, Place
from bvdesk.controllers.workspace import Workspace
from bvdesk.document import edits
from bvdesk.engine.study.opening import MOST_COMPARED
from bvdesk.gui.widgets.basic import Dropdown, described, made


class ColumnChooser(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: list[Place] = []
        self._all: list[Place] = []
        self.choices = [Dropdown(f"Column {number + 1}", "What this column shows.") for number in range(MOST_COMPARED)]
        self.add = described(made(QToolButton, text="+"), "Add a column")
        self.remove = described(made(QToolButton, text="−"), "Remove the last column")
        line = QHBoxLayout(self)
        line.setContentsMargins(4, 0, 4, 0)
        for number, choice in enumerate(self.choices):
            choice.on_choice(partial(self._choose, number))
            line.addWidget(choice, 1)
        line.addWidget(self.add)
        line.addWidget(self.remove)
        self.add.clicked.connect(self._add)
        self.remove.clicked.connect(lambda: self._change("remove a column", self._shown[:-1]))

    def show_focus(self, focus: Focus) -> None:
        result = focus.result
        self._shown = [column.place for column in columns_of(focus)]
        self._all = [Place(series, step) for series, steps in enumerate(result.steps) for step in range(len(steps))]
        names = {
            number: result.model_name(place.series, place.step or 0, in_words=True)
            for number, place in enumerate(self._all)
        }
        for number, choice in enumerate(self.choices):
            choice.setVisible(number < len(self._shown))
            if number < len(self._shown):
                choice.offer(names, self._all.index(self._shown[number]))
        self.add.setEnabled(len(self._shown) < min(MOST_COMPARED, len(self._all)))
        self.remove.setEnabled(len(self._shown) > 2)

    def _choose(self, column: int, number: int) -> None:
        self._change("change a column", [*self._shown[:column], self._all[number], *self._shown[column + 1 :]])

    def _add(self) -> None:
        others = [place for place in self._all if place not in self._shown]
        self._change("add a column", [*self._shown, others[len(others) // 2]])

    def _change(self, text: str, places: list[Place]) -> None:
        self._workspace.edit(text, edits.change_view, compared=tuple(places))
