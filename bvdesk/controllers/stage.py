"""Whether the document is being edited, read or presented, and how far its questions are answered."""

from enum import Enum, auto

from bvdesk.controllers.signals import Signal
from bvdesk.controllers.workspace import Workspace
from bvdesk.document.script import Script

NO_CHOICE = 0  # in place of a choice, when the answer was shown without one


class Mode(Enum):
    """What the window is being used for."""

    LAB = auto()
    READING = auto()
    PRESENTING = auto()


class Stage:
    """The mode, and the reader's choices. Neither is in the document, so a lecture opens with its questions unanswered."""

    def __init__(self, workspace: Workspace) -> None:
        self.changed = Signal[()]()
        self.mode = Mode.LAB
        self.shows_notes_on_slide = False  # where an audience sees them too
        self._workspace = workspace
        self._mode_before_presenting = Mode.LAB
        self._choices: dict[tuple[int, Script], int] = {}  # by the scene's index and words

    @property
    def is_on(self) -> bool:
        """Whether the document is being read or presented."""
        return self.mode is not Mode.LAB

    @property
    def prediction(self) -> int | None:
        """The reader's choice in the scene in view, counted from 1."""
        return self._choices.get(self._question)

    @property
    def is_asking(self) -> bool:
        """Whether the scene in view has a question that is still open."""
        return self.is_on and bool(self._workspace.scene.script.question) and self.prediction is None

    @property
    def _question(self) -> tuple[int, Script]:
        return self._workspace.document.current, self._workspace.scene.script

    def enter(self, mode: Mode) -> None:
        if mode is self.mode:
            return
        if mode is Mode.PRESENTING:
            self._mode_before_presenting = self.mode
            self._choices = {}
        self.mode = mode
        self.shows_notes_on_slide = False
        self.changed.emit()

    def begin(self) -> None:
        """Start afresh on another document. A lecture opens for reading."""
        self._choices = {}
        if self.mode is not Mode.PRESENTING:
            self.mode = Mode.READING if self._workspace.document.is_lecture else Mode.LAB
        self.changed.emit()

    def toggle_presenting(self) -> None:
        self.enter(self._mode_before_presenting if self.mode is Mode.PRESENTING else Mode.PRESENTING)

    def toggle_reading(self) -> None:
        self.enter(Mode.LAB if self.is_on else Mode.READING)

    def toggle_notes_on_slide(self) -> None:
        self.shows_notes_on_slide = self.mode is Mode.PRESENTING and not self.shows_notes_on_slide
        self.changed.emit()

    def predict(self, choice: int) -> None:
        self._choices[self._question] = choice
        self.changed.emit()

    def go_forward(self) -> None:
        """Go to the answer of an open question, or else to the next scene."""
        if self.is_asking:
            self.predict(NO_CHOICE)
        else:
            self._workspace.go_to(self._workspace.document.current + 1)

    def go_back(self) -> None:
        """Go to the scene before. A reader who comes back to a question that they skipped is asked again."""
        if self.mode is Mode.READING:
            self._choices = {question: choice for question, choice in self._choices.items() if choice != NO_CHOICE}
        self._workspace.go_to(self._workspace.document.current - 1)
