"""The part above a scene's charts: its title, and its text or its question."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from bvdesk.controllers.stage import NO_CHOICE, Mode, Stage
from bvdesk.controllers.workspace import Workspace
from bvdesk.document import Scene
from bvdesk.document.narration import fill_placeholders
from bvdesk.document.script import MAX_CHOICES
from bvdesk.gui.present.markup import question_html, text_html
from bvdesk.gui.widgets.factories import (
    NO_MARGINS,
    STRETCH,
    describe,
    escape_menu_text,
    fill_layout,
    make_label,
    make_row,
)
from bvdesk.gui.widgets.theme import Theme

DEFAULT_LINES = {Mode.READING: 4, Mode.PRESENTING: 5}  # the text's room, in lines of the full font size
MAX_LINES = 9  # the room that a long text may take
LINE_SPACING = 1.2  # of the font size
TEXT_MARGINS = 32  # pixels of the width that the text does not get
PARAGRAPH_MARGINS = 10  # pixels of the height
MIN_FONT_SIZE = 11  # pixels
MIN_SCALE_IN_DEFAULT_ROOM = 0.8  # a text that would need a smaller font takes more room first
TITLE_FONT_SCALE = 1.3
CHOICE_FONT_SCALE = 0.9


class SceneHeader(QWidget):
    """The scene's title with the buttons that leave it, and below those its text, or its question and the choices."""

    leave_requested = Signal()

    def __init__(self, workspace: Workspace, stage: Stage, theme: Theme) -> None:
        super().__init__()
        self._workspace = workspace
        self._stage = stage
        self._theme = theme
        self._font_size = 16  # pixels
        self._fit_key: object = None  # all that the text was last fitted to
        self.title = make_label(role="title")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.text = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignTop)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._exit_row = self._make_exit_buttons()
        self._choice_row = self._make_choice_buttons()

        self._body = QWidget()
        fill_layout(QVBoxLayout(self._body), self.text, self._choice_row, expanding=self.text, margins=NO_MARGINS)
        top = fill_layout(QHBoxLayout(), self.title, self._exit_row, expanding=self.title)
        fill_layout(QVBoxLayout(self), top, self._body, margins=(18, 8, 12, 0), spacing=4)
        for source in (workspace, stage, theme):
            source.changed.connect(self._refresh)

    def _make_exit_buttons(self) -> QWidget:
        present = describe(QPushButton("Present"), "Present", "Full screen, for a projector (F5).")
        present.clicked.connect(lambda: self._stage.toggle_presenting())
        edit = describe(QPushButton("Show all settings"), "Show all settings", "This scene in the laboratory.")
        edit.clicked.connect(lambda: self._stage.enter(Mode.LAB))
        self.leave = describe(QPushButton("Leave the lesson"), "Leave the lesson", "The gallery has it again.")
        self.leave.clicked.connect(self.leave_requested)
        return make_row(present, edit, self.leave)

    def _make_choice_buttons(self) -> QWidget:
        self.choices = [QPushButton(autoDefault=False) for _ in range(MAX_CHOICES)]
        for number, button in enumerate(self.choices, 1):
            button.setProperty("role", "choice")
            button.setShortcut(str(number))
            button.clicked.connect(partial(self._predict, number))
        row = make_row(*self.choices, STRETCH)
        row.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        return row

    def set_font_size(self, pixels: int) -> None:
        """Set the full size of the text. The title and the choices scale with it."""
        self._font_size = pixels
        self.title.setStyleSheet(f"font-size: {round(TITLE_FONT_SCALE * pixels)}px")
        self._choice_row.setStyleSheet(f"QPushButton {{ font-size: {round(CHOICE_FONT_SCALE * pixels)}px }}")
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _predict(self, number: int) -> None:
        self._stage.predict(number if self._workspace.scene.script.choices else NO_CHOICE)

    def _refresh(self) -> None:
        if not self._stage.is_on:
            return
        scene = self._workspace.scene
        self.title.setText(fill_placeholders(scene.script.title, scene) or scene.default_title)
        self._exit_row.setVisible(self._stage.mode is Mode.READING)
        self.leave.setVisible(self._workspace.origin.is_lesson)
        self._choice_row.setVisible(self._stage.is_asking)
        if self._stage.is_asking:
            self._show_choices(scene, scene.script.choices or ("Show the answer",))
            self._show_text(question_html(scene, self._colour_code))
        else:
            self._show_choices(scene, ())
            self._show_text(text_html(scene, self._stage.prediction, self._colour_code))

    def _colour_code(self, name: str) -> str:
        return self._theme.colour(name).name()

    def _show_choices(self, scene: Scene, choices: tuple[str, ...]) -> None:
        for index, button in enumerate(self.choices):
            button.setVisible(index < len(choices))
        for number, (button, choice) in enumerate(zip(self.choices, choices, strict=False), 1):
            text = escape_menu_text(fill_placeholders(choice, scene))
            if button.text() != text:
                button.setText(text)
                button.setShortcut(str(number))  # a new text clears it

    def _show_text(self, markup: str) -> None:
        """Show a text in the same room from scene to scene, so that the charts stay still. A long one is shrunk."""
        key = (markup, self._font_size, self.width())
        if key == self._fit_key:
            return
        self._fit_key = key
        size, height = self._fit_text(markup)
        self.text.setStyleSheet(f"font-size: {size}px")
        self.text.setText(markup)
        self._body.setFixedHeight(round(height) if markup else 0)

    def _fit_text(self, markup: str) -> tuple[int, float]:
        """Find the largest font size at which a text fits, and the height that it then gets."""
        lines = DEFAULT_LINES[self._stage.mode]
        default_room = lines * LINE_SPACING * self._font_size + PARAGRAPH_MARGINS
        max_room = default_room * MAX_LINES / lines
        document = QTextDocument(documentMargin=0)
        document.setHtml(markup)
        document.setTextWidth(self.width() - TEXT_MARGINS)
        font = QFont(self.font())
        size = self._font_size
        while True:
            font.setPixelSize(size)
            document.setDefaultFont(font)
            height = document.size().height()
            room = default_room if size > MIN_SCALE_IN_DEFAULT_ROOM * self._font_size else max_room
            if height <= room or size <= MIN_FONT_SIZE:
                return size, max(default_room, min(height, room))
            size -= 1
