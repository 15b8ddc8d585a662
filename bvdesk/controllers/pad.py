"""The drawing pad's state, and its reading."""

from collections import deque
from collections.abc import Callable
from functools import partial

from bvdesk.controllers.jobs import Jobs
from bvdesk.controllers.signals import Signal
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError
from bvdesk.document import edits
from bvdesk.recognition.pad import LAST_DIGIT, MAX_POINTS, MAX_STROKES, Pad, PadReading, Stroke, read_pad
from bvdesk.recognition.recogniser import Recogniser, load_recogniser
from bvdesk.recognition.taught import TaughtDigits

MAX_UNDO_STEPS = 50
PICTURE_TOPIC = "picture"  # of the job that loads a picture for the pad

_RECOGNISER_TOPIC = "recogniser"
_READING_TOPIC = "reading"
_VOTES_TOPIC = "votes"
_WARM_UP_STROKES = (((0, 0), (0, 100)), ((0, 50), (9, 90)))


class PadController:
    """Holds the pad, and has it read in the background.

    In a scene of the Draw tab, the pad is part of the document. Otherwise it is scratch, with a history of its own.
    """

    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        self.changed = Signal[()]()
        self.was_read = Signal[()]()
        self.voted = Signal[()]()
        self.failed = Signal[str]()

        self.recogniser: Recogniser | None = None
        self.reading: PadReading | None = None  # the latest; it may lag behind the pad, or be of an unfinished stroke
        self.has_votes = False
        self._workspace = workspace
        self._jobs = jobs
        self._scratch = Pad()
        self._scratch_history: deque[Pad] = deque(maxlen=MAX_UNDO_STEPS)
        self._shown = self._scratch
        self._was_in_scene = False
        self._queued: Pad | None = None  # to be read when the reading under way ends
        workspace.changed.connect(self._follow_pad)

    @property
    def pad(self) -> Pad:
        return self._workspace.scene.pad or self._scratch

    @property
    def is_in_scene(self) -> bool:
        return self._workspace.scene.pad is not None

    @property
    def is_busy(self) -> bool:
        return any(map(self._jobs.is_busy_with, (_RECOGNISER_TOPIC, PICTURE_TOPIC, _READING_TOPIC, _VOTES_TOPIC)))

    @property
    def can_undo(self) -> bool:
        return bool(self._scratch_history) and not self.is_in_scene

    def set(self, text: str, pad: Pad) -> None:
        """Replace the pad. `text` completes "Undo …". On scratch, only a change of what is written is a step."""
        if self.is_in_scene:
            self._workspace.edit(text, edits.set_pad, pad)
            return
        if pad.content != self._scratch.content:
            self._scratch_history.append(self._scratch)
        self._scratch = pad
        self._follow_pad()

    def undo(self) -> None:
        if self.can_undo:
            self._scratch = self._scratch.with_content(**self._scratch_history.pop().content)
            self._follow_pad()

    def with_stroke(self, stroke: Stroke) -> Pad:
        """Return the pad with one more stroke. Its last digit is chosen, since that is being written."""
        strokes = (*self.pad.strokes, stroke[:MAX_POINTS])
        return self.pad.with_content(strokes=strokes[:MAX_STROKES], digit=LAST_DIGIT)

    def preview(self, unfinished: Stroke) -> None:
        """Read a stroke while it is being drawn, as often as the recogniser can."""
        if self._jobs.is_busy_with(_READING_TOPIC):
            self._queued = self.with_stroke(unfinished)
        else:
            self._read(self.with_stroke(unfinished))

    def prepare(self) -> None:
        """Load and compile the recogniser, so that it is ready before the first stroke ends."""
        if self.recogniser is None and not self._jobs.is_busy_with(_RECOGNISER_TOPIC):
            self._jobs.call(_RECOGNISER_TOPIC, _warm_up_recogniser, lambda loaded: self._use(*loaded), self.failed.emit)

    def change_taught_digits(self, change: Callable[[], TaughtDigits]) -> bool:
        """Teach or forget digits by calling `change`, which returns all that are taught then. Return whether it worked."""
        try:
            taught_digits = change()
        except InputError as error:
            self.failed.emit(str(error))
            return False
        self._use(Recogniser(taught_digits))
        return True

    def _use(self, recogniser: Recogniser, problem: str = "") -> None:
        self.recogniser = recogniser
        if problem:
            self.failed.emit(problem)
        self._read(self.pad)

    def _follow_pad(self) -> None:
        before = self._shown
        if self.pad is before and self.is_in_scene == self._was_in_scene:
            return
        self._shown = self.pad
        self._was_in_scene = self.is_in_scene
        if before.content != self.pad.content:
            self._jobs.cancel(PICTURE_TOPIC)  # which was meant for what the pad held then
        if before.with_(bent=self.pad.bent) != self.pad:  # bending the grid changes no reading
            self._read(self.pad)
        self.changed.emit()

    def _read(self, pad: Pad) -> None:
        self._queued = None
        if self.recogniser:
            self._jobs.cancel(_VOTES_TOPIC)
            self._jobs.call(_READING_TOPIC, partial(read_pad, self.recogniser, pad), self._on_read, self.failed.emit)

    def _on_read(self, reading: PadReading) -> None:
        self.reading = reading
        self.has_votes = False
        self.was_read.emit()
        if self._queued:
            self._read(self._queued)
        elif reading.pad.content == self.pad.content:
            self._jobs.call(_VOTES_TOPIC, lambda: reading.votes, self._on_voted, self.failed.emit)

    def _on_voted(self, _votes: object) -> None:
        self.has_votes = True
        self.voted.emit()


def _warm_up_recogniser() -> tuple[Recogniser, str]:
    """Return a recogniser that has read once, and whatever is wrong with the taught digits."""
    problem = ""
    try:
        recogniser = load_recogniser()
    except InputError as error:
        recogniser = Recogniser()
        problem = str(error)
    read_pad(recogniser, Pad(strokes=_WARM_UP_STROKES))
    return recogniser, problem
