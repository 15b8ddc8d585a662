"""Edits as commands on a QUndoStack."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import ref

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from bvdesk.controllers.memory import large_parts
from bvdesk.controllers.origin import Origin
from bvdesk.core.files import MEGABYTE
from bvdesk.document import Document
from bvdesk.engine.results.result import Result

HISTORY_BYTES = 300 * MEGABYTE  # of pins and tables that only earlier steps hold


@dataclass(frozen=True)
class Snapshot:
    """A document as it was. It does not keep its results alive: EarlierResults decides which stay."""

    document: Document  # without results
    results: tuple[ref[Result] | None, ...]  # by scene
    origin: Origin

    @classmethod
    def of(cls, document: Document, origin: Origin) -> "Snapshot":
        results = tuple(ref(scene.result) if scene.result else None for scene in document.scenes)
        return cls(document.without_results(), results, origin)


Exchange = Callable[[Snapshot], Snapshot]  # shows one, and gives the one that was shown


class _Edit(QUndoCommand):
    """Holds the document on its other side: the one before it while it is done, and the one after it while undone."""

    def __init__(self, text: str, before: Snapshot, exchange: Exchange, gesture: int | None) -> None:
        super().__init__(text)
        self.other_side, self._exchange, self.gesture = before, exchange, gesture
        self.after: Snapshot | None = None  # only while it is being pushed
        self._done = True

    def id(self) -> int:
        return -1 if self.gesture is None else 1

    def mergeWith(self, later: QUndoCommand) -> bool:
        if not isinstance(later, _Edit) or (later.gesture, later.text()) != (self.gesture, self.text()):
            return False
        assert later.after
        self.setObsolete(later.after.document == self.other_side.document)  # a drag that ended where it began
        return True

    def undo(self) -> None:
        self.other_side, self._done = self._exchange(self.other_side), False

    def redo(self) -> None:
        if not self._done:
            self.other_side, self._done = self._exchange(self.other_side), True


class History(QUndoStack):
    """Any number of steps. The oldest are dropped only when their pins and tables pass HISTORY_BYTES."""

    def __init__(self, exchange: Exchange, parent: QObject) -> None:
        super().__init__(parent)
        self._exchange = exchange

    def record(self, text: str, before: Snapshot, after: Snapshot, gesture: int | None) -> None:
        """An edit that has been made. Those with the same `text` and `gesture` merge, unless that is None."""
        edit = _Edit(" ".join(text.split()), before, self._exchange, gesture)
        edit.after = after
        self.push(edit)
        edit.after = None
        shown = large_parts(after.document)
        if large_parts(before.document).keys() - shown.keys():
            self._keep_within_bounds(shown)

    def _keep_within_bounds(self, shown: dict[int, int]) -> None:
        """The latest step stays whatever it holds. A QUndoStack cannot lose its oldest, so it is filled anew."""
        kept: list[tuple[str, Snapshot]] = []
        held: dict[int, int] = {}
        for number in reversed(range(self.count())):
            edit = self.command(number)
            assert isinstance(edit, _Edit)
            held |= {key: size for key, size in large_parts(edit.other_side.document).items() if key not in shown}
            if kept and sum(held.values()) > HISTORY_BYTES:
                self.clear()
                for text, before in reversed(kept):
                    self.push(_Edit(text, before, self._exchange, None))
                return
            kept.append((edit.text(), edit.other_side))
