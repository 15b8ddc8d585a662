"""Writing a scene's words, and choosing its controls."""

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

from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError
from bvdesk.document import edits
from bvdesk.document.narration import PLACEHOLDERS, unknown_names
from bvdesk.document.script import CONTROLS, LONGEST_TEXT, MOST_CHOICES, Script
from bvdesk.document.sliders import setting_sliders
from bvdesk.gui.jobs import explained
from bvdesk.gui.widgets.basic import described, made, plain_label, row
from bvdesk.gui.widgets.forms import Rows

NAME = Qt.ItemDataRole.UserRole
RIGHT = "*"
NUMBERS = (
    "A name in braces becomes the result's number, "
    "such as {bias2}, {variance}, {error}, {value at best} or {total of 2 at 5}."
)


class SceneDialog(QDialog):
    """It stays open, and follows the scene in view. What is typed between two changes of scene is one step of Undo."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._shown: tuple[int, Script] | None = None
        self._offered: dict[str, str] = {}
        self._gesture = 0
        self.title = described(made(QLineEdit, maxLength=200), "Title")
        self.text = described(made(QPlainTextEdit, tabChangesFocus=True), "Text", f"Names: {', '.join(PLACEHOLDERS)}.")
        self.task = described(made(QLineEdit, maxLength=2000, placeholderText="Optional"), "Something to do")
        self.question = described(
            made(QLineEdit, maxLength=2000, placeholderText="Optional: it hides the last panel"), "Question"
        )
        self.choices = described(made(QPlainTextEdit, tabChangesFocus=True), "Choices")
        self.choices.setPlaceholderText(f"One on each line, with {RIGHT} before the right one")
        self.choices.setMaximumHeight(5 * self.fontMetrics().lineSpacing())
        self.controls = described(
            QListWidget(), "Controls", "What a reader or an audience gets, where the scene has it."
        )
        self.controls.setFixedWidth(40 * self.fontMetrics().averageCharWidth())
        self.mistake = plain_label(role="mistake", wrap=True)
        form, close = QWidget(), made(QPushButton, "Close", autoDefault=False)
        rows = Rows(form)
        fields: dict[str, QWidget] = {
            "Title": self.title,
            "Text": self.text,
            "": plain_label(NUMBERS, "muted", wrap=True),
        }
        fields |= {"Something to do": self.task, "Ask first": self.question, "Choices": self.choices}
        for title, widget in fields.items():
            rows.add(title, widget)
        side, top, layout = QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        side.addWidget(plain_label("Its controls", "heading"))
        side.addWidget(self.controls)
        top.addWidget(form, 1)
        top.addLayout(side)
        layout.addLayout(top)
        layout.addWidget(row(self.mistake, 1, close))
        self.resize(820, 380)
        close.clicked.connect(self.reject)
        for line in (self.title, self.task, self.question):
            line.textEdited.connect(self._edit)
        for box in (self.text, self.choices):
            box.textChanged.connect(self._edit)
        self.controls.itemChanged.connect(self._edit)
        workspace.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._shown = None
        self._follow()
        self.title.setFocus()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        document, script = self._workspace.document, self._workspace.scene.script
        sliders = {name: f"A slider for {spec.word}" for name, spec in setting_sliders(document.scene.series).items()}
        offered = {name: name for name in script.controls} | CONTROLS | sliders
        if (document.current, script) == self._shown and offered == self._offered:
            return
        self._shown, self._offered, self._gesture = (document.current, script), offered, self._workspace.gestures.new()
        self.setWindowTitle(f"Scene {document.current + 1}")
        self.title.setPlaceholderText(document.scene.usual_title)
        choices = (RIGHT * (number == script.answer) + choice for number, choice in enumerate(script.choices, 1))
        with QSignalBlocker(self.text), QSignalBlocker(self.choices), QSignalBlocker(self.controls):
            for line, text in ((self.title, script.title), (self.task, script.task), (self.question, script.question)):
                line.setText(text)
            self.text.setPlainText(script.text)
            self.choices.setPlainText("\n".join(choices))
            self.controls.clear()
            for name in dict.fromkeys([*CONTROLS, *offered]):
                item = QListWidgetItem(offered[name], self.controls)
                item.setData(NAME, name)
                item.setCheckState(Qt.CheckState.Checked if name in script.controls else Qt.CheckState.Unchecked)
        self.mistake.clear()

    def _edit(self) -> None:
        lines = [line.strip() for line in self.choices.toPlainText().splitlines() if line.strip(RIGHT + " ")]
        text = self.text.toPlainText()
        is_cut = len(lines) > MOST_CHOICES or len(text) > LONGEST_TEXT
        lines = lines[:MOST_CHOICES]
        items = [self.controls.item(place) for place in range(self.controls.count())]
        words = {
            "title": self.title.text(),
            "text": text[:LONGEST_TEXT],
            "task": self.task.text(),
            "question": self.question.text(),
            "choices": [line.removeprefix(RIGHT).strip() for line in lines],
            "answer": next((number for number, line in enumerate(lines, 1) if line.startswith(RIGHT)), 0),
            "controls": [item.data(NAME) for item in items if item.checkState() == Qt.CheckState.Checked],
        }
        try:
            script = Script.parse(words)
        except InputError as error:
            self.mistake.setText(explained(error))
            return
        strange = unknown_names(" ".join([script.title, script.text, script.task, script.question]))
        self.mistake.setText(f"{{{strange[0]}}} names no number, and is shown as it stands." if strange else "")
        if is_cut:
            self.mistake.setText(
                f"Only the first {MOST_CHOICES} choices, and {LONGEST_TEXT:,} characters of text, are kept."
            )
        self._shown = self._workspace.document.current, script
        with self._workspace.gestures.continuing(self._gesture):
            self._workspace.edit("change the scene's words", edits.set_script, script)
