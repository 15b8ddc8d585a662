"""Undo and Redo: the steps, the gestures that join edits into one step, and the memory that it all may take."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from weakref import WeakKeyDictionary, ref

from bvdesk.controllers.provenance import Origin
from bvdesk.controllers.signals import Signal
from bvdesk.core.files import MEGABYTE
from bvdesk.diagnosis.table import Table
from bvdesk.document import Document
from bvdesk.document.storage.saved import array_bytes
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study, is_same_run

MAX_HISTORY_BYTES = 300 * MEGABYTE  # of pins and tables that only earlier steps hold
MAX_RESULT_BYTES = 200 * MEGABYTE  # of results that are no longer shown
MAX_RESULTS = 100

_result_bytes: WeakKeyDictionary[Result, int] = WeakKeyDictionary()


@dataclass(frozen=True)
class Snapshot:
    """A document as it was. It does not keep its results alive: `ResultCache` decides which stay."""

    document: Document  # without results
    results: tuple[ref[Result] | None, ...]  # by scene
    origin: Origin

    @classmethod
    def of(cls, document: Document, origin: Origin) -> "Snapshot":
        results = tuple(ref(scene.result) if scene.result else None for scene in document.scenes)
        return cls(document.without_results(), results, origin)

    def result_of(self, scene_index: int) -> Result | None:
        """Return the result that a scene had, if it is still alive."""
        reference = self.results[scene_index]
        return reference() if reference else None


@dataclass(eq=False)
class Step:
    """One entry of Undo or Redo."""

    text: str  # completes "Undo …"
    snapshot: Snapshot  # the document before the step while it is done, and after it while it is undone
    gesture: int | None


@dataclass(frozen=True)
class Mark:
    """A moment of the history, to which `History.retract` returns."""

    done: tuple[Step, ...]
    undone: tuple[Step, ...]


class History:
    """Any number of steps. The oldest are dropped only when their pins and tables pass MAX_HISTORY_BYTES."""

    def __init__(self, swap: Callable[[Snapshot], Snapshot]) -> None:
        """`swap` shows a snapshot, and returns one of the document that was shown."""
        self.changed = Signal[()]()
        self.done: list[Step] = []  # Undo takes the last
        self.undone: list[Step] = []  # Redo takes the last
        self._swap = swap

    def undo(self) -> None:
        self._move_step(self.done, self.undone)

    def redo(self) -> None:
        self._move_step(self.undone, self.done)

    def mark(self) -> Mark:
        return Mark(tuple(self.done), tuple(self.undone))

    def retract(self, mark: Mark) -> None:
        """Take back the steps since a mark as if they had never been made. Redo offers what it did before them."""
        earlier = {*mark.done, *mark.undone}
        while self.done and self.done[-1] not in earlier:
            self._swap(self.done.pop().snapshot)
        if self.done[-1:] == list(mark.done[-1:]):  # unless Undo or Redo came between
            self.undone[:] = mark.undone
        self.changed.emit()

    def clear(self) -> None:
        self.done.clear()
        self.undone.clear()
        self.changed.emit()

    def record(self, text: str, before: Snapshot, after: Snapshot, gesture: int | None) -> bool:
        """Add an edit that has been made. Return False if it only extends the last step, as the moves of one drag do."""
        step = Step(" ".join(text.split()), before, gesture)
        n_steps = len(self.done)
        self.undone.clear()
        if not self._continues_last_step(step):
            self.done.append(step)
        elif after.document == self.done[-1].snapshot.document:  # a drag that ended where it began
            self.done.pop()
        has_other_last_step = len(self.done) != n_steps
        shown = _measure_document(after.document)
        if _measure_document(before.document).keys() - shown.keys():
            self._drop_oldest_steps(shown)
        self.changed.emit()
        return has_other_last_step

    def _continues_last_step(self, step: Step) -> bool:
        """Whether the step repeats the last one within a gesture.

        The text is the key on purpose: edits that the Edit menu cannot tell apart are one step to the user.
        """
        if step.gesture is None or not self.done:
            return False
        return self.done[-1].gesture == step.gesture and self.done[-1].text == step.text

    def _move_step(self, source: list[Step], target: list[Step]) -> None:
        if source:
            step = source.pop()
            target.append(step)
            step.snapshot = self._swap(step.snapshot)
            self.changed.emit()

    def _drop_oldest_steps(self, shown: dict[int, int]) -> None:
        """Keep the history within its bound. What is `shown` costs it nothing, and the latest step always stays."""
        sizes: dict[int, int] = {}
        for n_newer, step in enumerate(reversed(self.done)):
            sizes |= {key: size for key, size in _measure_document(step.snapshot.document).items() if key not in shown}
            if n_newer and sum(sizes.values()) > MAX_HISTORY_BYTES:
                del self.done[:-n_newer]
                return


class Gestures:
    """Numbers the gestures, such as a drag or a held key. Like edits within one gesture are one step of Undo."""

    def __init__(self) -> None:
        self.current: int | None = None  # the id of the gesture that is under way
        self._ids = count(1)

    def new_id(self) -> int:
        return next(self._ids)

    @contextmanager
    def continuing(self, gesture: int) -> Iterator[None]:
        """Count the block's edits as part of a gesture that takes several keys or clicks."""
        outer = self.current
        self.current = gesture
        try:
            yield
        finally:
            self.current = outer


class ResultCache:
    """Results that were shown, for Undo and Redo to bring back. The unfinished go first, then the oldest; the latest stays."""

    def __init__(self) -> None:
        self._results: list[Result] = []
        self._one_step_away: Document | None = None  # never read: it keeps the history's weak references alive

    def protect(self, document: Document) -> None:
        """Keep the results that a single Undo or Redo would show, whatever their size and however many follow."""
        self._one_step_away = document

    def add(self, result: Result) -> None:
        """Keep a result, or the one of the same study that is here if that is fuller."""
        if cached := self.find(result.study):
            self._results.remove(cached)
            if cached.fullness > result.fullness:
                result = cached
        self._results.append(result)
        while self._is_too_full():
            unfinished = (earlier for earlier in self._results[:-1] if not earlier.complete)  # a drag leaves dozens
            self._results.remove(next(unfinished, self._results[0]))

    def find(self, study: Study) -> Result | None:
        return next((result for result in reversed(self._results) if is_same_run(result.study, study)), None)

    def _is_too_full(self) -> bool:
        if len(self._results) == 1:
            return False
        sizes = _measure(self._results, [result.study for result in self._results])
        return len(self._results) > MAX_RESULTS or sum(sizes.values()) > MAX_RESULT_BYTES


def _measure_document(document: Document) -> dict[int, int]:
    return _measure([result for scene in document.scenes for result in scene.results], document.studies())


def _measure(results: Iterable[Result], studies: Iterable[Study]) -> dict[int, int]:
    """Return the bytes of each result, and of each table of the studies, by the object's id."""
    sizes = {}
    for result in results:
        if result not in _result_bytes:
            _result_bytes[result] = array_bytes(result)
        sizes[id(result)] = _result_bytes[result]
    for study in studies:
        for dataset in study.datasets:
            if isinstance(dataset, Table):
                sizes[id(dataset.frame)] = dataset.frame.inputs.nbytes + dataset.frame.target.nbytes
    return sizes
