"""Whether the document is being edited, read or presented, and how far its questions are answered."""

from enum import Enum, auto

from PySide6.QtCore import QObject, Signal

from bvdesk.controllers.workspace import Workspace
from bvdesk.document.script import Script

UNSAID = 0  # in place of a choice, when the answer was shown without one


class Mode(Enum):
    LAB = auto()
    READING = auto()
    PRESENTING = auto()


class Stage(QObject):
    """None of this is in the document: a lecture opens with its questions unanswered."""

    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.mode = self._before_presenting = Mode.LAB
        self._predictions: dict[tuple[int, Script], int] = {}

    @property
    def is_on(self) -> bool:
        return self.mode is not Mode.LAB

    @property
    def prediction(self) -> int | None:
        """The reader's choice in the scene in view, from 1."""
        return self._predictions.get(self._question)

    @property
    def is_asking(self) -> bool:
        return self.is_on and bool(self._workspace.scene.script.question) and self.prediction is None

    @property
    def _question(self) -> tuple[int, Script]:
        return self._workspace.document.current, self._workspace.scene.script

    def enter(self, mode: Mode) -> None:
        if mode is not self.mode:
            if mode is Mode.PRESENTING:
                self._before_presenting, self._predictions = self.mode, {}
            self.mode = mode
            self.changed.emit()

    def begin(self) -> None:
        """Another document is in view."""
        self._predictions = {}
        if self.mode is not Mode.PRESENTING:
            self.mode = Mode.READING if self._workspace.document.is_lecture else Mode.LAB
        self.changed.emit()

    def toggle_presenting(self) -> None:
        self.enter(self._before_presenting if self.mode is Mode.PRESENTING else Mode.PRESENTING)

    def predict(self, choice: int) -> None:
        self._predictions[self._question] = choice
        self.changed.emit()

    def go_on(self) -> None:
        """Past a question, that is to its answer."""
        if self.is_asking:
            self.predict(UNSAID)
        else:
            self._workspace.go_to(self._workspace.document.current + 1)

    def go_back(self) -> None:
        """A reader who comes back to a question that they skipped is asked again."""
        if self.mode is Mode.READING:
            self._predictions = {asked: said for asked, said in self._predictions.items() if said != UNSAID}
        self._workspace.go_to(self._workspace.document.current - 1)
