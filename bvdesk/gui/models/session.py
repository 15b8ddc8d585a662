"""The draft, its run and its result: the state that the window shows."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from bvdesk.core.errors import InputError
from bvdesk.data import Dataset
from bvdesk.gui.draft import Draft
from bvdesk.gui.jobs import Jobs, explained
from bvdesk.results.result import Result
from bvdesk.study.rereading import outdated, reread
from bvdesk.study.study import Study

SETTLE = 60  # milliseconds after an edit, so that a held arrow key starts one run and not twenty


class Session(QObject):
    loaded = Signal()  # another study replaced the draft
    changed = Signal()  # the draft, or whether a run is going
    produced = Signal(object)  # the result to show
    refused = Signal(str)

    def __init__(self, study: Study, parent: QObject) -> None:
        super().__init__(parent)
        self.draft, self.jobs = Draft(study), Jobs(self)
        self.result: Result | None = None
        self.run_on_change = True
        self.may_discard: Callable[[], bool] = lambda: True
        self.seconds = 0.0  # that the shown result took
        self._before: tuple[Result | None, float] = (None, 0.0)
        self._started = 0.0
        self._settling = QTimer(self, singleShot=True, interval=SETTLE)
        self._settling.timeout.connect(self.run)
        self.jobs.partial_result.connect(self._produce)
        self.jobs.finished.connect(self._finish)
        self.jobs.failed.connect(self._fail)

    @property
    def running(self) -> bool:
        return self.jobs.running or self._settling.isActive() or self.jobs.busy_with("reread")

    @property
    def stale(self) -> bool:
        """Whether the result came from other settings than the draft's."""
        return self.result is not None and self.result.study.cache_key != self.draft.unchecked.cache_key

    @property
    def idle(self) -> bool:
        return not self.running and self.jobs.idle

    def load(self, content: Study | Result) -> bool:
        """Run a study, or show a result. False if the user would rather keep what there is."""
        if not self.may_discard():
            return False
        self.stop()
        self.draft.load(content if isinstance(content, Study) else content.study)
        self.loaded.emit()
        if isinstance(content, Study):
            self._start()
        else:
            self.refused.emit("")
            self.result, self.seconds = content, 0.0
            self.produced.emit(content)
            self.changed.emit()
        return True

    def edited(self) -> None:
        """A run goes on unless a new one is to take its place."""
        if self.checked() and self.run_on_change:
            self.stop()
            self._settling.start()
        self.changed.emit()

    def run(self) -> None:
        if (outdated(self.draft.unchecked.datasets) or self.checked()) and self.may_discard():
            self._start()
        else:
            self.changed.emit()

    def _start(self) -> None:
        """Data files that have changed are read first."""
        self.stop()
        if tables := outdated(self.draft.unchecked.datasets):
            self.jobs.call("reread", partial(reread, tables), self._start_with, self._not_read)
            self.changed.emit()
        else:
            self._start_with({})

    def _not_read(self, reason: str) -> None:
        self.changed.emit()
        self.refused.emit(reason)

    def _start_with(self, fresh: dict[Dataset, Dataset]) -> None:
        self.draft.renew_datasets(fresh)
        if study := self.checked():
            if self.result is None or self.result.complete:
                self._before = self.result, self.seconds
            self._started = time.monotonic()
            self.jobs.run(study)
        self.changed.emit()

    def stop(self) -> None:
        """What has arrived stays."""
        if self.running:
            self._settling.stop()
            self.jobs.cancel("reread")
            self.jobs.stop()
            self.changed.emit()

    def checked(self) -> Study | None:
        try:
            study = self.draft.study()
        except InputError as error:
            self.refused.emit(explained(error))
            return None
        self.refused.emit("")
        return study

    def _produce(self, result: Result) -> None:
        self.result, self.seconds = result, time.monotonic() - self._started
        self.produced.emit(result)

    def _finish(self, result: Result) -> None:
        self._before = (None, 0.0)
        self._produce(result)
        self.changed.emit()

    def _fail(self, reason: str) -> None:
        if self._before[0] is not None:
            self.result, self.seconds = self._before
            self.produced.emit(self.result)
        self.changed.emit()
        self.refused.emit(reason)
