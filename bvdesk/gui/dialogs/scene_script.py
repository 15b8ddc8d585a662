"""The dialog in which a scene's script is written: its words, its question and its controls."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from bvdesk.controllers.jobs import describe_error
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError
from bvdesk.document import Scene, edits
from bvdesk.document.narration import PLACEHOLDERS, unknown_names
from bvdesk.document.script import CONTROLS, MAX_CHOICES, MAX_TEXT_LENGTH, Script
from bvdesk.document.sliders import slidable_settings
from bvdesk.gui.widgets.factories import STRETCH, describe, fill_layout, make_label, make_row
from bvdesk.gui.widgets.forms import FormLayout

CONTROL_ROLE = Qt.ItemDataRole.UserRole
ANSWER_MARK = "*"  # before the right choice
MAX_TITLE_LENGTH = 200
MAX_LINE_LENGTH = 2000  # of the task and of the question
PLACEHOLDER_HELP = (
    "A name in braces becomes the result's number, "
    "such as {bias2}, {variance}, {error}, {value at best} or {total of 2 at 5}."
)


class SceneDialog(QDialog):
    """A form for the script of the scene in view. It stays open; all that is typed for one scene is one step of Undo."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._shown: tuple[int, Script] | None = None  # the scene's index and its script
        self._control_titles: dict[str, str] = {}
        self._gesture_id = 0
        self._make_fields()
        self._lay_out()
        self.resize(820, 380)
        for line in (self.title, self.task, self.question):
            line.textEdited.connect(self._edit_script)
        for box in (self.text, self.choices):
            box.textChanged.connect(self._edit_script)
        self.controls.itemChanged.connect(self._edit_script)
        workspace.changed.connect(self._refresh)

    def _make_fields(self) -> None:
        self.title = describe(QLineEdit(maxLength=MAX_TITLE_LENGTH), "Title")
        self.text = describe(QPlainTextEdit(tabChangesFocus=True), "Text", f"Names: {', '.join(PLACEHOLDERS)}.")
        self.task = describe(QLineEdit(maxLength=MAX_LINE_LENGTH, placeholderText="Optional"), "Something to do")
        self.question = describe(QLineEdit(maxLength=MAX_LINE_LENGTH), "Question")
        self.question.setPlaceholderText("Optional: it hides the last panel")
        self.choices = describe(QPlainTextEdit(tabChangesFocus=True), "Choices")
        self.choices.setPlaceholderText(f"One on each line, with {ANSWER_MARK} before the right one")
        self.choices.setMaximumHeight(5 * self.fontMetrics().lineSpacing())
        self.controls = describe(
            QListWidget(), "Controls", "What a reader or an audience gets, where the scene has it."
        )
        self.controls.setFixedWidth(40 * self.fontMetrics().averageCharWidth())
        self.mistake = make_label(role="mistake", wrap=True)

    def _lay_out(self) -> None:
        form = QWidget()
        rows = FormLayout(form)
        rows.add("Title", self.title)
        rows.add("Text", self.text)
        rows.add("", make_label(PLACEHOLDER_HELP, role="muted", wrap=True))
        rows.add("Something to do", self.task)
        rows.add("Ask first", self.question)
        rows.add("Choices", self.choices)
        side = fill_layout(QVBoxLayout(), make_label("Its controls", role="heading"), self.controls)
        top = fill_layout(QHBoxLayout(), form, side, expanding=form)
        close = QPushButton("Close", autoDefault=False)
        close.clicked.connect(self.reject)
        fill_layout(QVBoxLayout(self), top, make_row(self.mistake, STRETCH, close))

    def showEvent(self, event: QShowEvent) -> None:
        self._shown = None
        self._refresh()
        self.title.setFocus()

    def _refresh(self) -> None:
        """Fill the form, unless it holds this script already, as it does while the user types."""
        if not self.isVisible():
            return
        index = self._workspace.document.current
        scene = self._workspace.scene
        control_titles = _list_controls(scene)
        if (index, scene.script) == self._shown and control_titles == self._control_titles:
            return
        self._shown = (index, scene.script)
        self._control_titles = control_titles
        self._gesture_id = self._workspace.gestures.new_id()
        self.setWindowTitle(f"Scene {index + 1}")
        self.title.setPlaceholderText(scene.default_title)
        with QSignalBlocker(self.text), QSignalBlocker(self.choices), QSignalBlocker(self.controls):
            self._show_script(scene.script)
        self.mistake.clear()

    def _show_script(self, script: Script) -> None:
        self.title.setText(script.title)
        self.text.setPlainText(script.text)
        self.task.setText(script.task)
        self.question.setText(script.question)
        self.choices.setPlainText(_format_choices(script))
        self.controls.clear()
        for name, title in self._control_titles.items():
            item = QListWidgetItem(title, self.controls)
            item.setData(CONTROL_ROLE, name)
            item.setCheckState(Qt.CheckState.Checked if name in script.controls else Qt.CheckState.Unchecked)

    def _edit_script(self) -> None:
        text = self.text.toPlainText()
        choice_lines = [
            line.strip() for line in self.choices.toPlainText().splitlines() if line.strip(ANSWER_MARK + " ")
        ]
        choices, answer = _parse_choices(choice_lines[:MAX_CHOICES])
        items = [self.controls.item(row) for row in range(self.controls.count())]
        fields = {
            "title": self.title.text(),
            "text": text[:MAX_TEXT_LENGTH],
            "task": self.task.text(),
            "question": self.question.text(),
            "choices": choices,
            "answer": answer,
            "controls": [item.data(CONTROL_ROLE) for item in items if item.checkState() == Qt.CheckState.Checked],
        }
        try:
            script = Script.parse(fields)
        except InputError as error:
            self.mistake.setText(describe_error(error))
            return
        is_cut = len(choice_lines) > MAX_CHOICES or len(text) > MAX_TEXT_LENGTH
        self.mistake.setText(_describe_problem(script, is_cut))
        self._shown = (self._workspace.document.current, script)
        with self._workspace.gestures.continuing(self._gesture_id):
            self._workspace.edit("change the scene's words", edits.set_script, script)


def _list_controls(scene: Scene) -> dict[str, str]:
    """Map each control that a scene can have to its title. A slider that it has, but cannot use now, goes by its name."""
    unusable = {name: name for name in scene.script.controls if name not in CONTROLS}
    sliders = {name: f"A slider for {spec.short_title}" for name, spec in slidable_settings(scene.series).items()}
    return CONTROLS | unusable | sliders


def _format_choices(script: Script) -> str:
    lines = list(script.choices)
    if script.answer:
        lines[script.answer - 1] = ANSWER_MARK + lines[script.answer - 1]
    return "\n".join(lines)


def _parse_choices(lines: Sequence[str]) -> tuple[list[str], int]:
    """Return the choices, and the number of the marked one: from 1, or 0 if none is marked."""
    choices = [line.removeprefix(ANSWER_MARK).strip() for line in lines]
    answer = next((number for number, line in enumerate(lines, 1) if line.startswith(ANSWER_MARK)), 0)
    return choices, answer


def _describe_problem(script: Script, is_cut: bool) -> str:
    """Say what the author should know about a script that was accepted. Empty if all is well."""
    if is_cut:
        return f"Only the first {MAX_CHOICES} choices, and {MAX_TEXT_LENGTH:,} characters of text, are kept."
    unknown = unknown_names(" ".join([script.title, script.text, script.task, script.question]))
    return f"{{{unknown[0]}}} names no number, and is shown as it stands." if unknown else ""
