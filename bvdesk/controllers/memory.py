"""The memory that Undo holds on to. Free of Qt."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from bvdesk.core.files import MEGABYTE
from bvdesk.diagnosis.table import Table
from bvdesk.document import Document
from bvdesk.document.storage.saved import array_bytes
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study, same_run

RESULT_BYTES = 200 * MEGABYTE  # of results that are no longer shown
MOST_RESULTS = 100

_measured: WeakKeyDictionary[Result, int] = WeakKeyDictionary()


class EarlierResults:
    """Results that were shown, for Undo and Redo to bring back. The unfinished go first, then the oldest; the latest stays."""

    def __init__(self) -> None:
        self._results: list[Result] = []
        self._one_step_away: Document | None = None  # never read: it keeps the history's weak references alive

    def hold(self, document: Document) -> None:
        """Keep the results that a single Undo or Redo would show, whatever their size and however many follow."""
        self._one_step_away = document

    def keep(self, result: Result) -> None:
        """Of two results of one study, the fuller is kept."""
        if other := self.find(result.study):
            self._results.remove(other)
            result = other if other.fullness > result.fullness else result
        self._results.append(result)
        while len(self._results) > MOST_RESULTS or (len(self._results) > 1 and self.nbytes > RESULT_BYTES):
            unfinished = (each for each in self._results[:-1] if not each.complete)  # a drag leaves dozens
            self._results.remove(next(unfinished, self._results[0]))

    def find(self, study: Study) -> Result | None:
        return next((result for result in reversed(self._results) if same_run(result.study, study)), None)

    @property
    def nbytes(self) -> int:
        return sum(sizes_of(self._results, [result.study for result in self._results]).values())


def large_parts(document: Document) -> dict[int, int]:
    """The bytes of each result and table that a document holds, by its id."""
    return sizes_of([result for scene in document.scenes for result in scene.results], document.studies())


def sizes_of(results: Iterable[Result], studies: Iterable[Study]) -> dict[int, int]:
    sizes = {}
    for result in results:
        if result not in _measured:
            _measured[result] = array_bytes(result)
        sizes[id(result)] = _measured[result]
    for study in studies:
        for dataset in study.datasets:
            if isinstance(dataset, Table):
                sizes[id(dataset.frame)] = dataset.frame.inputs.nbytes + dataset.frame.target.nbytes
    return sizes
