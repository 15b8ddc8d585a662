"""Deciding when the study in view runs, and giving its results to the workspace."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bvdesk.charts.view import View
from bvdesk.controllers.jobs import Jobs, describe_error
from bvdesk.controllers.provenance import Origin, RunLog
from bvdesk.controllers.run_states import Event, RunRequest, RunStateMachine, State
from bvdesk.controllers.saver import Saver
from bvdesk.controllers.signals import Signal
from bvdesk.controllers.stage import Stage
from bvdesk.controllers.workspace import Destination, Workspace
from bvdesk.core.errors import InputError
from bvdesk.datasets import Dataset
from bvdesk.diagnosis.study_tables import awaiting_consent, outdated_tables, reread
from bvdesk.diagnosis.table import Table
from bvdesk.document import Document, Scene, edits
from bvdesk.document.lessons import Lesson
from bvdesk.document.scene_order import latest_charts
from bvdesk.document.storage.previews import find_preview
from bvdesk.document.variations import Variation
from bvdesk.engine.evaluation.planning import needs_processes
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.opening import Opening
from bvdesk.engine.study.study import Study, is_same_run
from bvdesk.tables.frame import Frame

EDIT_DELAY = 60  # milliseconds after an edit, so that a held arrow key starts one run and not twenty
TOUCH_DELAY = 400  # milliseconds without a touch, before a run that only killing its processes could stop


class Session:
    """Turns edits and commands into the events of `run_states.py`, and asks first if a run would cost the user work."""

    def __init__(self, workspace: Workspace, jobs: Jobs, log: RunLog, saver: Saver, stage: Stage) -> None:
        self.opened = Signal[()]()  # another document is in view
        self.loaded = Signal[()]()  # another study or document is in view
        self.changed = Signal[()]()  # the study, or whether a run is going
        self.produced = Signal[Result]()  # a result has come into view
        self.refused = Signal[str]()  # why the study cannot run; empty once it can
        self.noted = Signal[str]()  # that a loaded study took the place of a scene

        self.workspace = workspace
        self.jobs = jobs
        self.log = log
        self.run_machine = RunStateMachine(jobs, log)
        self.run_on_change = True
        self.by_hand = False  # whether the study's last change was a touch
        self._saver = saver
        self._stage = stage
        self._is_touching = False  # during the edit that `touch` makes
        self._fallback: Result | None = None  # comes back if the run fails
        self._declined: set[Frame] = set()  # received rows that the user chose to keep, in place of a file's

        self.run_machine.timed_out.connect(self.run)
        self.run_machine.partial_result.connect(self._show)
        self.run_machine.previewed.connect(self._on_previewed)
        self.run_machine.finished.connect(self._on_finished)
        self.run_machine.failed.connect(self._on_failed)
        workspace.study_edited.connect(self._on_study_edited)
        workspace.study_restored.connect(self._on_study_restored)
        self.opened.connect(stage.begin)
        self.changed.connect(self._withdraw_previews)

    @property
    def result(self) -> Result | None:
        return self.workspace.scene.result

    @property
    def is_stale(self) -> bool:
        return self.workspace.scene.stale

    @property
    def seconds(self) -> float:
        """The time that the result took, or 0 if it came from a file."""
        return self.log.seconds(self.result) if self.result else 0.0

    @property
    def is_running(self) -> bool:
        """Whether a run is under way, or about to begin."""
        return self.run_machine.state is not State.IDLE

    @property
    def is_idle(self) -> bool:
        """Whether neither a run nor any other job is under way."""
        return not self.is_running and self.jobs.is_idle

    @property
    def is_catching_up(self) -> bool:
        """Whether the result is about to catch up with a touch."""
        return (self._is_touching and self.run_on_change) or (self.by_hand and self.is_running)

    def needs_run(self, scene: Scene) -> bool:
        """Whether a scene of charts lacks a result of its study, or has one that an edit cut short."""
        if not scene.has_charts:
            return False
        return scene.result is None or scene.stale or self.log.is_interrupted(scene.result)

    def without_interrupted_results(self, spared: Scene | None = None) -> Document:
        """Return the document without the results of runs that are under way or were cut short, so that an export runs them."""

        def is_interrupted(scene: Scene) -> bool:
            return scene is not spared and scene.result is not None and self.log.is_interrupted(scene.result)

        document = self.workspace.document
        scenes = (
            replace(scene, result=None if is_interrupted(scene) else scene.exact_result) for scene in document.scenes
        )
        return replace(document, scenes=tuple(scenes))

    def checked_study(self) -> Study | None:
        """Return the study in view if its parts fit together, and say by `refused` whether they do."""
        try:
            study = self.workspace.scene.study.checked()
        except InputError as error:
            self.refused.emit(describe_error(error))
            return None
        self.refused.emit("")
        return study

    # Commands

    def run(self) -> None:
        if not self.workspace.scene.has_charts:
            return
        # A table that is to be read again may make the study fit.
        can_start = outdated_tables(self.workspace.scene.study.datasets) or self.checked_study()
        if can_start and (not self.is_stale or self._saver.may_discard_result()):
            self._start()
        else:
            self.changed.emit()

    def run_if_empty(self) -> None:
        """Run the study in view if there is neither a result nor a run."""
        if self.result is None and not self.is_running:
            self.run()

    def stop(self) -> None:
        if self.run_machine.accepts(Event.STOP):
            self.run_machine.stop(None if self.is_stale else self.result)
            self.changed.emit()

    def set_run_on_change(self, is_on: bool) -> None:
        self.run_on_change = is_on
        if is_on and self.is_stale:
            self.run()

    def touch(self, text: str, change: Callable[..., Scene], *arguments: object) -> None:
        """Make an edit that is one of a stream. A preview answers it at once, and the whole run follows."""
        self._is_touching = True
        self.by_hand = True
        try:
            self.workspace.edit(text, change, *arguments)
        finally:
            self._is_touching = False

    # Bringing another study or document into view

    def load(self, study: Study, name: str = "", modified: bool = False) -> bool:
        """Show and run a study, as a step that can be undone. Return False if the user would rather keep what there is.

        `name` is for the Edit menu. `modified` says that no preset or file holds the study.
        """
        destination = self.workspace.choose_destination()
        result_stays = self.result is not None and is_same_run(self.result.study, study)
        if not (destination is Destination.NEW_SCENE or result_stays or self._saver.may_discard_result()):
            return False
        before = self.workspace.document
        try:
            self._load(f"load {name or study.options.title or 'a study'}", study, destination, modified)
        except InputError as error:
            self._refuse(describe_error(error))
            return False
        if destination is Destination.THIS_SCENE and not _has_copy_of_current_scene(before):
            self.noted.emit(f"This replaced scene {before.current + 1}. To keep both, undo it and add a scene first.")
        return True

    def ask(self, variation: Variation) -> None:
        """Show and run the answer to a what-if. That is an edit of the scene, unless words or another study are at stake."""
        scene = self.workspace.scene
        answer = variation.answer(latest_charts(self.workspace.document))
        name = f"what if {variation.question}"
        if answer.example or self._stage.is_on or scene.has_words or not scene.has_charts:
            if not self.load(answer.study, f"“{name}”", modified=answer.example is None):
                return
        else:
            self.workspace.edit(f"ask {name}", edits.load_study, answer.study)
            self.loaded.emit()
        self.noted.emit(f"Series {len(answer.study.series)}, on the right, is the what-if. {variation.hint}")

    def load_lesson(self, lesson: Lesson) -> None:
        """Put a lesson in the document's place, as a step that can be undone."""
        if not self._saver.may_replace_document():
            return
        self.run_machine.cancel()
        self.by_hand = False
        document = lesson.document(View(**self.workspace.scene.view.style()))
        self.workspace.replace_with(f"open the lesson {lesson.title}", document, Origin(is_lesson=True))
        self.opened.emit()
        self.loaded.emit()
        self._show_lesson_preview()
        if self.needs_run(self.workspace.scene):
            self._start()
        else:
            self._announce_result()

    def leave_lesson(self) -> None:
        """Go to the laboratory, with the study that the reader knows."""
        if self._saver.may_replace_document():
            study = replace(latest_charts(self.workspace.document).study, opening=Opening())
            self._load("leave the lesson", study, Destination.WHOLE_DOCUMENT)

    def open(self, document: Document, origin: Origin, modified: bool = False) -> None:
        """Show another document as it is, even if its result is out of date."""
        self._forget_run()
        self._declined.clear()
        self.workspace.start(document, origin, modified)
        self.opened.emit()
        self.loaded.emit()
        self._announce_result()

    def _load(self, text: str, study: Study, destination: Destination, modified: bool = False) -> None:
        self._forget_run()
        self.workspace.load(text, study, destination, modified)
        if destination is Destination.WHOLE_DOCUMENT and self._stage.is_on:
            self.opened.emit()
        self.loaded.emit()
        if self.workspace.scene.is_finished:
            self._announce_result()
        else:
            self._start()

    def _forget_run(self) -> None:
        self.run_machine.cancel()
        self._fallback = None
        self.by_hand = False

    def _announce_result(self) -> None:
        """Tell the views of a scene that came into view with whatever result it had."""
        if self.checked_study() and self.result:
            self.produced.emit(self.result)
        self.changed.emit()

    # Following the workspace

    @property
    def _is_blank(self) -> bool:
        return any(dataset.is_blank for dataset in self.workspace.scene.study.datasets)

    def _on_study_edited(self) -> None:
        """Answer an edit. A run that is under way goes on, unless a new one is to take its place."""
        self.by_hand = self._is_touching
        if self.checked_study() and self.run_on_change and self.workspace.scene.has_charts:
            if self._is_blank:
                self.run_machine.cancel()
            elif not self._is_touching:
                self.run_machine.schedule(EDIT_DELAY)
            elif self.run_machine.accepts(Event.PREVIEW) and self._saver.may_discard_result():
                self._preview()
        self.changed.emit()

    def _on_study_restored(self) -> None:
        """Answer Undo, Redo or another scene. A study runs again only if its result is gone, or an edit cut it short."""
        if not self._is_training_scene_in_view():
            self.run_machine.cancel()
        self._fallback = None
        self.by_hand = False
        if not self.is_running:
            self._show_lesson_preview()
        is_due = self.run_on_change and not self.is_running and self.needs_run(self.workspace.scene)
        if is_due and not self._is_blank and self.checked_study():
            self.run_machine.schedule(EDIT_DELAY)
        self._announce_result()

    def _show_lesson_preview(self) -> None:
        """Give a lesson's scene that has no result yet the one that came with bvdesk."""
        scene = self.workspace.scene
        is_wanted = self.workspace.origin.is_lesson and self.run_on_change and scene.has_charts and scene.result is None
        preview = find_preview(scene.study) if is_wanted else None
        if preview is None:
            return
        self.log.note_arrival(preview, seconds=0)
        if preview.complete:
            self.workspace.supply(preview)
        else:
            self._show(preview)

    def _withdraw_previews(self) -> None:
        """Leave a lesson's preview only in the scene in view, and only while a run is about to overtake it."""
        self.workspace.withdraw_previews(spared=self.workspace.scene if self.is_running else None)

    def _is_training_scene_in_view(self) -> bool:
        document = self.workspace.document
        request = self.run_machine.request
        if request is None or self.run_machine.study_in_training is None:
            return False
        return request.scene_index == document.current and is_same_run(request.study, document.scene.study)

    # Starting a run

    def _start(self) -> None:
        """Run the study in view, after reading again the tables whose files have changed."""
        self.run_machine.cancel()
        datasets = self.workspace.scene.study.datasets
        permitted = [table for table in awaiting_consent(datasets) if self._ask_consent(table)]
        if permitted or outdated_tables(datasets):
            self.run_machine.read_tables(partial(reread, datasets, permitted), self._on_tables_read, self._refuse)
            self.changed.emit()
        else:
            self._run_if_valid()

    def _ask_consent(self, table: Table) -> bool:
        """Ask to read a received table's file. A No holds until another document opens, if there are stored rows to run on."""
        if table.frame in self._declined:
            return False
        if self._saver.may_read(table):
            return True
        if table.has_rows:
            self._declined.add(table.frame)
        return False

    def _on_tables_read(self, fresh: dict[Dataset, Dataset]) -> None:
        """Run on the new rows. They outdate a result as an edit does, so they are a step, unless an edit's run read them."""
        if fresh:
            document = self.workspace.document
            renewed = document.with_scene(edits.renew_datasets(document.scene, fresh))
            permitted_files = {table.file for table in fresh if isinstance(table, Table) and table.is_received}
            scenes = tuple(edits.trust_files(scene, permitted_files) for scene in renewed.scenes)
            self.workspace.renew_tables(replace(renewed, scenes=scenes), as_a_step=not self.needs_run(document.scene))
        self._run_if_valid()

    def _run_if_valid(self) -> None:
        if study := self.checked_study():
            self.run_machine.run(self._prepare_request(study))
        self.changed.emit()

    def _preview(self) -> None:
        self.run_machine.preview(self._prepare_request(self.workspace.scene.study))

    def _prepare_request(self, study: Study) -> RunRequest:
        """Describe a run for the scene in view, and note the result to come back to if it fails."""
        if self.result is None or self.result.complete:
            self._fallback = self.result
        document = self.workspace.document
        return RunRequest(study, document.current, document.scene.view.replicate, self.by_hand)

    # Following the run

    def _show(self, result: Result) -> None:
        scene = self.workspace.scene.with_result(result)
        if scene is not self.workspace.scene:
            assert scene.result
            self.workspace.amend(scene)
            self.produced.emit(scene.result)

    def _on_previewed(self, result: Result) -> None:
        """Show a preview. Another follows if more touches came meanwhile, and otherwise the whole run."""
        self._show(result)
        if self.is_stale:
            if self.checked_study():
                self._preview()
        elif not result.complete:
            if needs_processes(result.study):
                self.run_machine.schedule(TOUCH_DELAY)
            else:
                self.run_machine.run(self._prepare_request(result.study))
        self.changed.emit()

    def _on_finished(self, result: Result) -> None:
        self._fallback = None
        self._show(result)
        self.workspace.supply(result)
        self.changed.emit()

    def _on_failed(self, reason: str) -> None:
        """Bring back the last finished result and say why, unless touches have changed the study since."""
        request = self.run_machine.request
        if self.by_hand and request and not is_same_run(request.study, self.workspace.scene.study):
            self._preview()
            return
        if self._fallback:
            self._show(self._fallback)
        self._refuse(reason)

    def _refuse(self, reason: str) -> None:
        self.changed.emit()
        self.refused.emit(reason)


def _has_copy_of_current_scene(document: Document) -> bool:
    """Whether another scene has the same study and view, as it has when the current one was only just added."""
    current = document.scene
    return sum((scene.study, scene.view) == (current.study, current.view) for scene in document.scenes) > 1
