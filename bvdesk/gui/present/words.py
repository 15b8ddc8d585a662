"""The scene's title and text above its charts, or its question."""

import html
import re
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from bvdesk.controllers.stage import UNSAID, Mode, Stage
from bvdesk.controllers.workspace import Workspace
from bvdesk.document import Scene
from bvdesk.document.narration import narrated
from bvdesk.document.script import MOST_CHOICES
from bvdesk.gui.widgets.basic import described, made, menu_text, plain_label, row
from bvdesk.gui.widgets.theme import Theme

LINES = {Mode.READING: 4, Mode.PRESENTING: 5}  # that the text has room for at its full size
MOST_LINES, SMALLEST = 9, 11  # that the room grows to for a long text; and the pixels that its type shrinks to
INKS = {"bias²": "bias", "bias": "bias", "variance": "variance", "truth": "truth", "noise": "noise"}
_COLOURED = re.compile(r"\b(bias²|bias\b|variance\b|truth\b|noise\b)", re.IGNORECASE)


class Words(QWidget):
    leave_asked = Signal()

    def __init__(self, workspace: Workspace, stage: Stage, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._stage, self._theme = workspace, stage, theme
        self._size = 16  # of the type, in pixels
        self._fitted: object = None  # what it was last fitted to
        self.title = plain_label(role="title")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.text = made(QLabel, textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignTop)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.present = described(QPushButton("Present"), "Present", "Full screen, for a projector (F5).")
        self.edit = described(QPushButton("Show all settings"), "Show all settings", "This scene in the laboratory.")
        self.leave = described(QPushButton("Leave the lesson"), "Leave the lesson", "The gallery has it again.")
        self.present.clicked.connect(stage.toggle_presenting)
        self.edit.clicked.connect(lambda: stage.enter(Mode.LAB))
        self.leave.clicked.connect(self.leave_asked)
        self._ways_out = row(self.present, self.edit, self.leave)
        self.choices = [made(QPushButton, autoDefault=False) for _ in range(MOST_CHOICES)]
        for number, button in enumerate(self.choices, 1):
            button.setProperty("role", "choice")
            button.setShortcut(str(number))
            button.clicked.connect(partial(self._choose, number))
        self._choice_row = row(*self.choices, 1)
        self._choice_row.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._body = QWidget()
        body, top, layout = QVBoxLayout(self._body), QHBoxLayout(), QVBoxLayout(self)
        body.setContentsMargins(0, 0, 0, 0)
        body.addWidget(self.text, 1)
        body.addWidget(self._choice_row)
        top.addWidget(self.title, 1)
        top.addWidget(self._ways_out)
        layout.setContentsMargins(18, 8, 12, 0)
        layout.setSpacing(4)
        layout.addLayout(top)
        layout.addWidget(self._body)
        for signal in (workspace.changed, stage.changed, theme.changed):
            signal.connect(self._follow)

    def set_type_size(self, pixels: int) -> None:
        self._size = pixels
        self.title.setStyleSheet(f"font-size: {round(1.3 * pixels)}px")
        self._choice_row.setStyleSheet(f"QPushButton {{ font-size: {round(0.9 * pixels)}px }}")
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow()

    def _choose(self, number: int) -> None:
        self._stage.predict(number if self._workspace.scene.script.choices else UNSAID)

    def _follow(self) -> None:
        if not self._stage.is_on:
            return
        scene, is_asking = self._workspace.scene, self._stage.is_asking
        self.title.setText(narrated(scene.script.title, scene) or scene.usual_title)
        self._ways_out.setVisible(self._stage.mode is Mode.READING)
        self.leave.setVisible(self._workspace.origin.is_lesson)
        choices = (scene.script.choices or ("Show the answer",)) if is_asking else ()
        self._choice_row.setVisible(is_asking)
        for number, button in enumerate(self.choices):
            button.setVisible(number < len(choices))
            if number < len(choices) and button.text() != (text := menu_text(narrated(choices[number], scene))):
                button.setText(text)
                button.setShortcut(str(number + 1))
        self._show(self._question(scene) if is_asking else self._answer(scene))

    def _question(self, scene: Scene) -> str:
        return f"<b>Predict.</b> {self._marked_up(scene.script.question, scene)}"

    def _answer(self, scene: Scene) -> str:
        script, said, opening = scene.script, self._stage.prediction, ""
        if said and script.answer:
            right = self._marked_up(script.choices[script.answer - 1].rstrip("."), scene)
            opening = "<b>Yes.</b> " if said == script.answer else f"<b>Not quite. The answer: {right}.</b> "
        text = script.text or ("" if script.title or scene.pad else scene.study.options.description)
        task = f"<b>▶ Try it:</b> {self._marked_up(script.task, scene)}" if script.task else ""
        paragraphs = filter(None, [opening + self._marked_up(text, scene), task])
        return "".join(f'<p style="margin: 0 0 5px 0">{paragraph}</p>' for paragraph in paragraphs)

    def _marked_up(self, text: str, scene: Scene) -> str:
        """The terms' names are in their colours. The author's own text is never read as markup."""

        def coloured(match: re.Match[str]) -> str:
            return f'<b style="color: {self._theme.colour(INKS[match[0].lower()]).name()}">{match[0]}</b>'

        return _COLOURED.sub(coloured, html.escape(narrated(text, scene))).replace("\n", "<br>")

    def _show(self, markup: str) -> None:
        """The room is the same from scene to scene, so that the charts stay where they are. A long text gets smaller type."""
        if (markup, self._size, self.width()) == self._fitted:
            return
        self._fitted = markup, self._size, self.width()
        document, font, size = QTextDocument(documentMargin=0), QFont(self.font()), self._size
        document.setHtml(markup)
        document.setTextWidth(self.width() - 32)
        lines = LINES[self._stage.mode]
        usual = lines * 1.2 * self._size + 10
        while True:
            font.setPixelSize(size)
            document.setDefaultFont(font)
            room = usual if size > 0.8 * self._size else usual * MOST_LINES / lines
            if document.size().height() <= room or size <= SMALLEST:
                break
            size -= 1
        self.text.setStyleSheet(f"font-size: {size}px")
        self.text.setText(markup)
        self._body.setFixedHeight(round(max(usual, min(document.size().height(), room))) if markup else 0)
