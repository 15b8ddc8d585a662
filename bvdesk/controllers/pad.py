"""The drawing pad's state, and its reading."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError
from bvdesk.document import edits
from bvdesk.gui.jobs import Jobs
from bvdesk.recognition import taught
from bvdesk.recognition.pad import MOST_POINTS, MOST_STROKES, Pad, PadReading, Stroke, read_pad
from bvdesk.recognition.recogniser import Recogniser, usual_recogniser

MOST_STEPS = 50
TOPICS = ("recogniser", "picture", "reading", "votes")


class PadModel(QObject):
    """In a scene of the Draw tab, the pad is part of the document. Otherwise it is scratch, with a history of its own."""

    changed = Signal()
    was_read = Signal()
    voted = Signal()
    failed = Signal(str)

    def __init__(self, workspace: Workspace, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace, self._jobs = workspace, jobs
        self._scratch, self._earlier = Pad(), list[Pad]()
        self._shown, self._was_in_scene = self._scratch, False
        self._waiting: Pad | None = None  # for the reading under way to end
        self.recogniser: Recogniser | None = None
        self.reading: PadReading | None = None  # the latest, which may lag behind the pad, or be of a stroke still wet
        self.has_votes = False
        workspace.changed.connect(self._follow)

    @property
    def pad(self) -> Pad:
        return self._workspace.scene.pad or self._scratch

    @property
    def is_in_scene(self) -> bool:
        return self._workspace.scene.pad is not None

    @property
    def is_busy(self) -> bool:
        return any(map(self._jobs.busy_with, TOPICS))

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier) and not self.is_in_scene

    def set(self, text: str, pad: Pad) -> None:
        """`text` completes "Undo …". On scratch, only a change of what is written is a step."""
        if self.is_in_scene:
            self._workspace.edit(text, edits.set_pad, pad)
            return
        if pad.content != self._scratch.content:
            self._earlier = [*self._earlier[1 - MOST_STEPS :], self._scratch]
        self._scratch = pad
        self._follow()

    def undo(self) -> None:
        if self.can_undo:
            self._scratch = self._scratch.holding(**self._earlier.pop().content)
            self._follow()

    def with_stroke(self, stroke: Stroke) -> Pad:
        """The last digit is looked at, since that is being written."""
        strokes = (*self.pad.strokes, stroke[:MOST_POINTS])
        return self.pad.holding(strokes=strokes[:MOST_STROKES], digit=100)

    def preview(self, wet: Stroke) -> None:
        """Read a stroke that is not finished, as often as the recogniser can."""
        if self._jobs.busy_with("reading"):
            self._waiting = self.with_stroke(wet)
        else:
            self._read(self.with_stroke(wet))

    def prepare(self) -> None:
        if self.recogniser is None and not self._jobs.busy_with("recogniser"):
            self._jobs.call("recogniser", _ready_recogniser, self._adopt, self.failed.emit)

    def change_lessons(self, change: Callable[[], tuple[taught.Lesson, ...]]) -> bool:
        try:
            lessons = change()
        except InputError as error:
            self.failed.emit(str(error))
            return False
        self._adopt((Recogniser(lessons), ""))
        return True

    def _adopt(self, ready: tuple[Recogniser, str]) -> None:
        self.recogniser, problem = ready
        if problem:
            self.failed.emit(problem)
        self._read(self.pad)

    def _follow(self) -> None:
        before, self._shown = self._shown, self.pad
        was_in_scene, self._was_in_scene = self._was_in_scene, self.is_in_scene
        if before is self._shown and was_in_scene == self._was_in_scene:
            return
        if before.content != self._shown.content:
            self._jobs.cancel("picture")  # which was meant for what the pad held then
        if before.with_(bent=self._shown.bent) != self._shown:
            self._read(self._shown)
        self.changed.emit()

    def _read(self, pad: Pad) -> None:
        self._waiting = None
        if self.recogniser:
            self._jobs.cancel("votes")
            self._jobs.call("reading", partial(read_pad, self.recogniser, pad), self._take, self.failed.emit)

    def _take(self, reading: PadReading) -> None:
        self.reading, self.has_votes = reading, False
        self.was_read.emit()
        if self._waiting:
            self._read(self._waiting)
        elif reading.pad.content == self.pad.content:
            self._jobs.call("votes", lambda: reading.votes, self._take_votes, self.failed.emit)

    def _take_votes(self, _votes: object) -> None:
        self.has_votes = True
        self.voted.emit()


def _ready_recogniser() -> tuple[Recogniser, str]:
    """Loaded and compiled before the first stroke ends, with whatever is wrong with the taught digits."""
    try:
        recogniser, problem = usual_recogniser(), ""
    except InputError as error:
        recogniser, problem = Recogniser(), str(error)
    read_pad(recogniser, Pad(strokes=(((0, 0), (0, 100)), ((0, 50), (9, 90)))))
    return recogniser, problem
