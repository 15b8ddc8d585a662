"""The dialog that shows how a table's file was read, and lets the user read it otherwise."""

from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from bvdesk.controllers.jobs import Jobs
from bvdesk.controllers.table_preview import FIELD_LABELS, TablePreview, read_preview
from bvdesk.core.errors import SettingError
from bvdesk.diagnosis.table import Table
from bvdesk.gui.dialogs import table_options
from bvdesk.gui.widgets.basic import Dropdown, MessageBar
from bvdesk.gui.widgets.editors import TextBox
from bvdesk.gui.widgets.factories import STRETCH, describe, fill_layout, make_row, make_widget
from bvdesk.gui.widgets.forms import FormLayout
from bvdesk.gui.widgets.table_view import TableView
from bvdesk.tables.options import TYPE_LABELS
from bvdesk.tables.reading import clear_grid_cache

TOPIC = "table"
TIPS = {
    "target": "The column to predict.",
    "group": "Rows with the same value here, such as one patient's, are never split between sets.",
    "time": "Models train on earlier rows, and are tested on later ones.",
    "skip_rows": "The numbers of rows that are not data, such as: 12, 40",
    "keep_rows": "The numbers of rows that are data, though they were taken for totals or remarks.",
    "missing": "What marks a missing value, in place of the usual marks, such as: NA; -999. A lone ; leaves only empty cells.",
}
ROW_OPTIONS = ("skip_rows", "keep_rows")


class TableDialog(QDialog):
    """A form of the options for reading a table, beside its first rows as they were understood."""

    chosen = Signal(object)  # the table to diagnose

    def __init__(self, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self.resize(1080, 600)
        self._jobs = jobs
        self._preview = TablePreview(Table())
        self._options: dict[str, Any] = {}  # as the user wants them; the preview may lag behind
        self.choices: dict[str, Dropdown] = {}
        self.text_boxes: dict[str, TextBox] = {}
        form = self._make_form()
        right = self._make_preview_column()
        fill_layout(QHBoxLayout(self), form, right, expanding=right)
        self.finished.connect(self._release_file)

    def _make_form(self) -> QWidget:
        form = QWidget()
        form.setFixedWidth(46 * self.fontMetrics().averageCharWidth())
        self._form = FormLayout(form)
        self._add_dropdowns("target", "group", "time")
        self.column = Dropdown("Column", "Or click a column in the preview.")
        self.column.on_choice(lambda _: self._show_column_type())
        self._form.add("Column", self.column)
        self.column_type = Dropdown("Column type")
        self.column_type.on_choice(self._change_column_type)
        self._form.add("Column type", self.column_type)
        self._add_dropdowns("decimal")
        self._add_text_box("missing").setPlaceholderText("Automatic")
        self.header_row = self._add_spin_box("header_row", maximum=1_000_000, specialValueText="None")
        self.header_rows = self._add_spin_box("header_rows", minimum=1, maximum=20)
        for name in ROW_OPTIONS:
            self._add_text_box(name)
        self._add_dropdowns("sheet", "separator", "quotes", "encoding")
        return form

    def _add_dropdowns(self, *names: str) -> None:
        for name in names:
            self.choices[name] = Dropdown(FIELD_LABELS[name], TIPS.get(name, ""))
            self.choices[name].on_choice(partial(self._change_option, name))
            self._form.add(FIELD_LABELS[name], self.choices[name])

    def _add_text_box(self, name: str) -> TextBox:
        parse = table_options.split_row_numbers if name in ROW_OPTIONS else table_options.parse_missing_marks
        box = describe(TextBox(), FIELD_LABELS[name], TIPS[name])
        box.entered.connect(lambda text: self._change_option(name, parse(text)))
        self._form.add(FIELD_LABELS[name], box)
        self.text_boxes[name] = box
        return box

    def _add_spin_box(self, name: str, **properties: object) -> QSpinBox:
        box = describe(make_widget(QSpinBox, keyboardTracking=False, **properties), FIELD_LABELS[name])
        box.valueChanged.connect(partial(self._change_option, name))
        self._form.add(FIELD_LABELS[name], box)
        return box

    def _make_preview_column(self) -> QVBoxLayout:
        self.messages = MessageBar()
        self.table = TableView("Preview")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectColumns)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.selectionModel().currentColumnChanged.connect(self._select_column)
        self.notes = describe(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "How the table was read")
        self.notes.setFixedHeight(7 * self.fontMetrics().lineSpacing() + 12)
        self.diagnose_button = QPushButton("Diagnose", default=True)
        self.diagnose_button.clicked.connect(self._accept_table)
        cancel = QPushButton("Cancel", autoDefault=False)
        cancel.clicked.connect(self.reject)
        buttons = make_row(STRETCH, self.diagnose_button, cancel)
        return fill_layout(QVBoxLayout(), self.messages, self.table, self.notes, buttons, expanding=self.table)

    def examine(self, table: Table) -> None:
        """Open the dialog, and read the table's file again with its options."""
        self.setWindowTitle(table.file.name if table.file else "Table")
        self._options = dict(table) | {"contents": None}
        self._show_preview(TablePreview(Table.parse(self._options)))
        self._start_reading()
        self.open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Let Enter in a field apply what was typed, and leave the dialog open to show it."""
        is_typing = isinstance(self.focusWidget(), TextBox | QSpinBox)
        if not (is_typing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _change_option(self, name: str, value: object) -> None:
        options = table_options.change_option(self._options, name, value)
        try:
            Table.parse(options)
        except SettingError:  # only typed row numbers can be invalid
            self.messages.error(f"{FIELD_LABELS[name]}: give the rows' numbers, such as 12, 40.")
            return
        self._options = options
        self._start_reading()

    def _change_column_type(self, type_name: str) -> None:
        types = dict(self._options["types"]) | {self.column.currentData(): type_name}
        self._change_option("types", tuple((column, name) for column, name in types.items() if column and name))

    def _start_reading(self) -> None:
        self.diagnose_button.setEnabled(False)
        self.notes.setPlainText("Reading…")
        self._jobs.call(
            TOPIC, partial(read_preview, Table.parse(self._options)), self._show_preview, self.messages.error
        )

    def _show_preview(self, preview: TablePreview) -> None:
        self._preview = preview
        self._options["target"] = preview.table.target
        self._show_dropdowns(preview)
        self._show_header_rows(preview)
        self.text_boxes["missing"].show_value(table_options.format_missing_marks(preview.table.missing))
        for name in ROW_OPTIONS:
            self.text_boxes[name].show_value(", ".join(map(str, getattr(preview.table, name))))
        self.table.show_table(preview.cells())
        self.messages.error(preview.problem)
        self.notes.setPlainText("\n".join(preview.notes))
        self.diagnose_button.setEnabled(preview.table.contents is not None)
        self.diagnose_button.setDefault(True)

    def _show_dropdowns(self, preview: TablePreview) -> None:
        for name, choices in table_options.list_choices(preview).items():
            self.choices[name].offer(choices, table_options.current_choice(preview, name))
            self._form.setRowVisible(self.choices[name], table_options.has_option(preview, name))
        columns = table_options.list_columns(preview)
        selected = self.column.currentData()
        self.column.offer(columns, selected if selected in columns else preview.table.target)
        self._show_column_type()

    def _show_header_rows(self, preview: TablePreview) -> None:
        row_numbers = preview.reading.body.header_rows if preview.reading else (preview.table.header_row or 0,)
        with QSignalBlocker(self.header_row), QSignalBlocker(self.header_rows):
            self.header_row.setValue(min(row_numbers, default=0))
            self.header_rows.setValue(len(row_numbers))
        self.header_rows.setEnabled(self.header_row.value() > 0)

    def _show_column_type(self) -> None:
        types = dict(self._options["types"])
        self.column_type.offer({"": "Automatic"} | TYPE_LABELS, types.get(self.column.currentData(), ""))

    def _select_column(self, index: QModelIndex) -> None:
        if index.column() > 0:  # the first holds the rows' numbers
            self.column.setCurrentIndex(self._preview.shown_columns()[index.column() - 1])

    def _accept_table(self) -> None:
        table = self._preview.table  # before closing releases it
        self.accept()
        self.chosen.emit(table)

    def _release_file(self) -> None:
        self._jobs.cancel(TOPIC)
        self._preview = TablePreview(Table())
        clear_grid_cache()
