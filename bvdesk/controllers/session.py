"""Running the study in view, and giving its results to the workspace."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from bvdesk.charts.view import View
from bvdesk.controllers.origin import Origin
from bvdesk.controllers.run_log import RunLog
from bvdesk.controllers.workspace import Destination, Workspace
from bvdesk.core.errors import InputError
from bvdesk.datasets import Dataset
from bvdesk.diagnosis.rereading import awaiting_consent, outdated, reread
from bvdesk.diagnosis.table import Table
from bvdesk.document import Document, Scene, edits
from bvdesk.document.lessons import Lesson
from bvdesk.engine.evaluation.planning import needs_processes
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.opening import Opening
from bvdesk.engine.study.study import Study, same_run
from bvdesk.gui.jobs import Jobs, explained
from bvdesk.tables.frame import Frame

SETTLE = 60  # milliseconds after an edit, so that a held arrow key starts one run and not twenty
PREVIEW, SLOW_PREVIEW = 4, 2  # replicates that answer a touch, of a quick study and of any other
QUICK = 0.004  # seconds that a quick study's replicate takes, at most
REST = 400  # milliseconds without a touch before a run that only killing its processes could stop
REFINING = 0.3  # seconds before a preview gives way to a partial result


class Session(QObject):
    opened = Signal()  # another document is in view
    loaded = Signal()  # another study or document is in view
    changed = Signal()  # the study, or whether a run is going
    produced = Signal(object)  # a result has come into view
    refused = Signal(str)  # why the study cannot run; empty once it can

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace, self.jobs = workspace, Jobs(self)
        self.run_on_change = True
        self.may_discard: Callable[[], bool] = lambda: True  # asked before the result in view is replaced
        self.may_leave: Callable[[], bool] = lambda: True  # asked before a lesson replaces the user's words and scenes
        self.may_read: Callable[[Table], bool] = lambda _: False  # asked before a received table's file is read
        self.is_being_read: Callable[[], bool] = lambda: False
        self.log = RunLog()
        self._declined: set[Frame] = set()  # received rows that the user chose to keep, in place of a file's
        self._before: Result | None = None  # comes back if the run fails
        self._running: tuple[int, Study] | None = None  # the scene and the study of the latest run
        self._started = 0.0
        self.by_hand = False  # whether the study's last change was a touch
        self._is_touching = self._is_preview = False
        self._pace = math.inf  # seconds for a replicate, lately
        self._settling = QTimer(self, singleShot=True)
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
        return self.log.seconds(self.result) if self.result else 0.0

    @seconds.setter
    def seconds(self, seconds: float) -> None:
        if self.result:
            self.log.note_arrival(self.result, seconds)
            self.log.note_stop(self.result)

    @property
    def long_runs_unsaved(self) -> list[Result]:
        """The document's results that took long, and that no file, preset or lesson has."""
        origin = self.workspace.origin
        results = (result for scene in self.workspace.document.scenes for result in scene.results)
        long_runs = filter(self.log.is_worth_asking_about, results)
        return [result for result in long_runs if not (origin.is_lesson and origin.came_with(result.study))]

    @property
    def is_last_copy_of_a_long_run(self) -> bool:
        """Whether the result in view is one of those, and no pin or other scene has it too."""
        return self.result is not None and [each.id for each in self.long_runs_unsaved].count(self.result.id) == 1

    @property
    def has_unsaved_work(self) -> bool:
        """Whether anything would be lost with the document."""
        return self.workspace.origin.lacks_edits_of(self.workspace.document) or bool(self.long_runs_unsaved)

    @property
    def running(self) -> bool:
        return self.jobs.running or self._settling.isActive() or self.jobs.busy_with("reread")

    @property
    def idle(self) -> bool:
        return not self.running and self.jobs.idle

    @property
    def keeps_up(self) -> bool:
        """Whether the result is about to catch up with a touch."""
        return (self._is_touching and self.run_on_change) or (self.by_hand and self.running)

    def touch(self, text: str, change: Callable[..., Scene], *arguments: object) -> None:
        """An edit that is one of a stream. A preview of a few replicates answers it at once, and the whole run follows."""
        self._is_touching, self.by_hand = True, True
        try:
            self.workspace.edit(text, change, *arguments)
        finally:
            self._is_touching = False

    def wants_run(self, scene: Scene) -> bool:
        """Whether it lacks a result of its study, or has one that an edit cut short."""
        return scene.result is None or scene.stale or self.log.is_interrupted(scene.result)

    def load_lesson(self, lesson: Lesson) -> None:
        """As a step that can be undone."""
        if not self._may_replace_document():
            return
        self._halt()
        self.by_hand = False
        document = lesson.document(View(**self.workspace.scene.view.style()))
        self.workspace.replace_with(f"open the lesson {lesson.title}", document, Origin(is_lesson=True))
        self.opened.emit()
        self.loaded.emit()
        self._start()

    def leave_lesson(self) -> None:
        """For the laboratory, with the study that the reader knows."""
        if self._may_replace_document():
            study = replace(self.workspace.scene.study, opening=Opening())
            self._load("leave the lesson", study, Destination.WHOLE_DOCUMENT)

    def load(self, study: Study, name: str = "", modified: bool = False) -> bool:
        """Run a study, as a step that can be undone. False if the user would rather keep what there is.

        `name` is for the Edit menu. `modified` says that no preset or file holds the study.
        """
        destination = self.workspace.destination(self.is_being_read())
        result_stays = destination is Destination.NEW_SCENE or (self.result and same_run(self.result.study, study))
        if not (result_stays or self.may_discard()):
            return False
        try:
            self._load(f"load {name or study.options.title or 'a study'}", study, destination, modified)
        except InputError as error:
            self._refuse(explained(error))
            return False
        return True

    def open(self, document: Document, origin: Origin, modified: bool = False) -> None:
        """Show another document as it is, also if its result is out of date."""
        self._halt()
        self._before, self.by_hand = None, False
        self._declined.clear()
        self.workspace.start(document, origin, modified)
        self.opened.emit()
        self.loaded.emit()
        self._announce()

    def run(self) -> None:
        can_start = outdated(self.workspace.scene.study.datasets) or self.checked()
        if can_start and (not self.stale or self.may_discard()):
            self._start()
        else:
            self.changed.emit()

    def stop(self) -> None:
        """What has arrived stays, unless the scene had a fuller result of its study."""
        if self.running:
            if self.result and not self.stale:
                self.log.note_stop(self.result)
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

    def _may_replace_document(self) -> bool:
        has_words = self.workspace.origin.has_authors_words(self.workspace.document)
        return self.may_leave() if has_words else self.may_discard()

    def _load(self, text: str, study: Study, destination: Destination, modified: bool = False) -> None:
        self._halt()
        self._before = None
        self.by_hand = False
        self.workspace.load(text, study, destination, modified)
        if destination is Destination.WHOLE_DOCUMENT and self.is_being_read():
            self.opened.emit()
        self.loaded.emit()
        if self.workspace.scene.is_finished:
            self._announce()
        else:
            self._start()

    def _follow_edit(self) -> None:
        """A run goes on unless a new one is to take its place."""
        self.by_hand = self._is_touching
        if self.checked() and self.run_on_change:
            if self._is_blank:
                self._halt()
            elif not self._is_touching:
                self._halt()
                self._settling.start(SETTLE)
            elif (
                not self._is_preview and self.may_discard()
            ):  # one that is under way is shown first, or none ever would be
                self._start_preview()
        self.changed.emit()

    @property
    def _is_blank(self) -> bool:
        return any(dataset.is_blank for dataset in self.workspace.scene.study.datasets)

    def _start_preview(self) -> None:
        """With the replicate in view."""
        scene = self.workspace.scene
        replicates = max(PREVIEW if self._pace < QUICK else SLOW_PREVIEW, scene.view.replicate + 1)
        self._halt()
        self._launch(scene.study, scene.study.cut_to(min(replicates, scene.study.options.replicates)))

    def _launch(self, study: Study, preview: Study | None = None) -> None:
        if self.result is None or self.result.complete:
            self._before = self.result
        self._started, self._running = time.monotonic(), (self.workspace.document.current, study)
        self._is_preview = preview is not None
        workers = 1 if self.by_hand and self._pace < QUICK else None
        self.jobs.run(preview or study, workers, math.inf if preview else REFINING * self.by_hand)

    def _follow_preview(self, preview: Result) -> None:
        assert self._running
        self._is_preview, result = False, replace(preview, study=self._running[1])
        self._produce(result)
        if self.stale and self.checked():
            self._start_preview()
        elif not (self.stale or result.complete) and needs_processes(result.study):
            self._settling.start(REST)
        elif not (self.stale or result.complete):
            self._launch(result.study)

    def _follow_history(self) -> None:
        """A study runs again only if its result is no longer held, or was cut short by an edit."""
        document = self.workspace.document
        scene, study = self._running or (None, None)
        if not (self.jobs.running and study and scene == document.current and same_run(study, document.scene.study)):
            self._halt()
        self._before, self.by_hand = None, False
        if (
            self.wants_run(document.scene)
            and self.run_on_change
            and not self._is_blank
            and not self.running
            and self.checked()
        ):
            self._settling.start(SETTLE)
        self._announce()

    def _announce(self) -> None:
        """What came into view did not come from a run."""
        if self.checked() and self.result:
            self.produced.emit(self.result)
        self.changed.emit()

    def _halt(self) -> None:
        self._is_preview = False
        self._settling.stop()
        self.jobs.cancel("reread")
        self.jobs.stop()

    def _start(self) -> None:
        """Data files that have changed are read first."""
        self._halt()
        datasets = self.workspace.scene.study.datasets
        agreed = list(filter(self._has_consent, awaiting_consent(datasets)))
        if agreed or outdated(datasets):
            self.jobs.call("reread", partial(reread, datasets, agreed), self._start_with, self._refuse)
            self.changed.emit()
        else:
            self._start_with({})

    def _has_consent(self, table: Table) -> bool:
        """A No holds until another document opens, unless there are no stored rows to run on."""
        if table.frame in self._declined:
            return False
        if self.may_read(table):
            return True
        if table.has_rows:
            self._declined.add(table.frame)
        return False

    def _start_with(self, fresh: dict[Dataset, Dataset]) -> None:
        """New rows outdate a result as an edit does, so they are a step, unless they come with an edit's run."""
        if fresh:
            document = self.workspace.document
            renewed = document.with_scene(edits.renew_datasets(document.scene, fresh))
            agreed = {table.file for table in fresh if isinstance(table, Table) and table.is_received}
            scenes = tuple(edits.trust_files(scene, agreed) for scene in renewed.scenes)
            self.workspace.renew_tables(replace(renewed, scenes=scenes), as_a_step=not self.wants_run(document.scene))
        if study := self.checked():
            self._launch(study)
        self.changed.emit()

    def _produce(self, result: Result) -> None:
        self.log.note_arrival(result, time.monotonic() - self._started)
        self._show(result)

    def _show(self, result: Result) -> None:
        scene = self.workspace.scene.with_result(result)
        if scene is not self.workspace.scene:
            self.workspace.amend(scene)
            self.produced.emit(scene.result)

    def _finish(self, result: Result) -> None:
        pace = (time.monotonic() - self._started) / result.replicates
        if self._is_preview:  # starting up is a good part of it, so it can only show that a study is quick
            self._pace = min(self._pace, pace)
            self._follow_preview(result)
        else:
            self._before, self._pace = None, pace
            self._produce(result)
            self.workspace.supply(result)
        self.changed.emit()

    def _fail(self, reason: str) -> None:
        self._is_preview = False
        if self.by_hand and self._running and not same_run(self._running[1], self.workspace.scene.study):
            self._start_preview()
            return
        if self._before:
            self._show(self._before)
        self._refuse(reason)

    def _refuse(self, reason: str) -> None:
        self.changed.emit()
        self.refused.emit(reason)
