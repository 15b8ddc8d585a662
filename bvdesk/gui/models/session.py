"""Running the study in view, and giving its results to the workspace."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary, WeakSet

from PySide6.QtCore import QObject, QTimer, Signal

from bvdesk.core.errors import InputError
from bvdesk.data import Dataset
from bvdesk.document import Document, edits
from bvdesk.document.scenes import same_run
from bvdesk.gui.jobs import Jobs, explained
from bvdesk.gui.models.origin import Origin
from bvdesk.gui.models.workspace import Workspace
from bvdesk.results.result import Result
from bvdesk.study.rereading import outdated, reread
from bvdesk.study.study import Study

SETTLE = 60  # milliseconds after an edit, so that a held arrow key starts one run and not twenty
LONG_RUN = 15  # seconds; a shorter one is quicker to repeat than to be asked about


class Session(QObject):
    loaded = Signal()  # another study or document is in view
    changed = Signal()  # the study, or whether a run is going
    produced = Signal(object)  # a result has come into view
    refused = Signal(str)  # why the study cannot run; empty once it can

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace, self.jobs = workspace, Jobs(self)
        self.run_on_change = True
        self.may_discard: Callable[[], bool] = lambda: True  # asked before a run replaces the result
        self._seconds: WeakKeyDictionary[Result, float] = WeakKeyDictionary()
        self._accounted_for: WeakSet[Result] = WeakSet()  # saved, or given up
        self._interrupted: WeakSet[Result] = WeakSet()  # partial, and not because the user pressed Stop
        self._before: Result | None = None  # comes back if the run fails
        self._running: tuple[int, Study] | None = None  # the scene and the study of the latest run
        self._started = 0.0
        self._settling = QTimer(self, singleShot=True, interval=SETTLE)
        self._settling.timeout.connect(self.run)
        self.jobs.partial_result.connect(self._produce)
        self.jobs.finished.connect(self._finish)
        self.jobs.failed.connect(self._fail)
        workspace.study_edited.connect(self._follow_edit)
        workspace.study_restored.connect(self._follow_history)

    @property
    def result(self) -> Result | None:
        return self.workspace.scene.result

    @property
    def stale(self) -> bool:
        return self.workspace.scene.stale

    @property
    def seconds(self) -> float:
        """That the result took; 0 if it came from a file."""
        return self._seconds.get(self.result, 0.0) if self.result else 0.0

    @seconds.setter
    def seconds(self, seconds: float) -> None:
        if self.result:
            self._seconds[self.result] = seconds

    @property
    def long_run_unsaved(self) -> bool:
        return self.seconds >= LONG_RUN and self.result not in self._accounted_for

    @property
    def running(self) -> bool:
        return self.jobs.running or self._settling.isActive() or self.jobs.busy_with("reread")

    @property
    def idle(self) -> bool:
        return not self.running and self.jobs.idle

    def account_for(self, result: Result | None) -> None:
        """It is saved or given up, and nobody need be asked about it again."""
        if result:
            self._accounted_for.add(result)

    def load(self, content: Study | Result, name: str = "", modified: bool = False) -> bool:
        """Run a study, or show a result, as a step that can be undone. False if the user would rather keep what there is.

        `name` is for the Edit menu. `modified` says that no preset or file holds the study.
        """
        if not self.may_discard():
            return False
        study, result = (content, None) if isinstance(content, Study) else (content.study, content)
        self._halt()
        self.workspace.load(f"load {name or study.options.title or 'a study'}", study, result, modified)
        self.loaded.emit()
        if result is None:
            self._start()
        else:
            self._announce()
        return True

    def open(self, document: Document, origin: Origin, modified: bool = False) -> None:
        """Show another document as it is, also if its result is out of date."""
        self._halt()
        self._before = None
        self.workspace.start(document, origin, modified)
        self.loaded.emit()
        self._announce()

    def run(self) -> None:
        if (outdated(self.workspace.scene.study.datasets) or self.checked()) and self.may_discard():
            self._start()
        else:
            self.changed.emit()

    def stop(self) -> None:
        """What has arrived stays."""
        if self.running:
            if self.result and not self.stale:
                self._interrupted.discard(self.result)
            self._halt()
            self.changed.emit()

    def set_run_on_change(self, on: bool) -> None:
        self.run_on_change = on
        if on and self.stale:
            self.run()

    def checked(self) -> Study | None:
        """The study, if its parts fit together. Says how that stands."""
        try:
            study = self.workspace.scene.study.checked()
        except InputError as error:
            self.refused.emit(explained(error))
            return None
        self.refused.emit("")
        return study

    def _follow_edit(self) -> None:
        """A run goes on unless a new one is to take its place."""
        if self.checked() and self.run_on_change:
            self._halt()
            self._settling.start()
        self.changed.emit()

    def _follow_history(self) -> None:
        """A study runs again only if its result is no longer held, or was cut short by an edit."""
        document = self.workspace.document
        scene, study = self._running or (None, None)
        if not (self.jobs.running and study and scene == document.current and same_run(study, document.scene.study)):
            self._halt()
        self._before = None
        wanting = self.result is None or self.stale or self.result in self._interrupted
        if wanting and self.run_on_change and not self.running and self.checked():
            self._settling.start()
        self._announce()

    def _announce(self) -> None:
        """What came into view did not come from a run."""
        if self.checked() and self.result:
            self.produced.emit(self.result)
        self.changed.emit()

    def _halt(self) -> None:
        self._settling.stop()
        self.jobs.cancel("reread")
        self.jobs.stop()

    def _start(self) -> None:
        """Data files that have changed are read first."""
        self._halt()
        if tables := outdated(self.workspace.scene.study.datasets):
            self.jobs.call("reread", partial(reread, tables), self._start_with, self._refuse)
            self.changed.emit()
        else:
            self._start_with({})

    def _start_with(self, fresh: dict[Dataset, Dataset]) -> None:
        if fresh:
            self.workspace.amend(edits.renew_datasets(self.workspace.scene, fresh))
        if study := self.checked():
            if self.result is None or self.result.complete:
                self._before = self.result
            self._started, self._running = time.monotonic(), (self.workspace.document.current, study)
            self.jobs.run(study)
        self.changed.emit()

    def _produce(self, result: Result) -> None:
        self._seconds[result] = time.monotonic() - self._started
        if not result.complete:
            self._interrupted.add(result)
        self._show(result)

    def _show(self, result: Result) -> None:
        self.workspace.amend(replace(self.workspace.scene, result=result))
        self.produced.emit(result)

    def _finish(self, result: Result) -> None:
        self._before = None
        self._produce(result)
        self.changed.emit()

    def _fail(self, reason: str) -> None:
        if self._before:
            self._show(self._before)
        self._refuse(reason)

    def _refuse(self, reason: str) -> None:
        self.changed.emit()
        self.refused.emit(reason)
