"""Keeping the document on disk in the background, and going on from there at the next launch."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bvdesk.controllers.jobs import ignore
from bvdesk.controllers.opener import OPEN_TOPIC
from bvdesk.controllers.provenance import Origin
from bvdesk.controllers.saver import Saver
from bvdesk.controllers.session import Session
from bvdesk.controllers.signals import Signal
from bvdesk.core.errors import InputError
from bvdesk.diagnosis.study_tables import tables_of
from bvdesk.document import Document, Scene
from bvdesk.document.storage.autosaves import AutosaveFolder, WindowState, Work

QUIET_DELAY = 700  # milliseconds without a change before a write
MAX_DELAY = 5000  # milliseconds after a change, if more keep coming
RETRY_DELAY = 20  # milliseconds between looks at whether a file has opened
RECOVERY_MENU = "File ▸ Recover unsaved work"
CRASHED = "bvdesk ended in the middle of this run, so it was not started again. Press Run to try once more."
LOST_RESULTS = (
    "Some results or pins of this work were damaged on the disk. The rest is whole, and they can be run again."
)

_WRITE_TOPIC = "autosave"
_RESUME_TOPIC = "resume"


@dataclass(frozen=True)
class _Leftovers:
    """What earlier windows left, for one that starts on a file."""

    remembered: tuple[Scene, ...] = ()
    has_unsaved_work: bool = False


class Autosave:
    """Writes the window's document soon after each change, and unsaved work that leaves the window to a file of its own."""

    def __init__(self, session: Session, saver: Saver) -> None:
        self.noted = Signal[str]()
        self.failed = Signal[str]()
        self.trouble_changed = Signal[str]()  # why work is not being kept; empty once it is again

        self.folder = AutosaveFolder()
        self.unwritten: list[Work] = []  # replaced work that is not on the disk yet
        self._session = session
        self._workspace = session.workspace
        self._jobs = session.jobs
        self._saver = saver
        self._launch_document = self._workspace.document
        self._last_edited = self._launch_document.without_results()
        self._on_disk: Work | None = None  # what this window's file is known to hold
        self._is_in_trouble = False
        self._waiting_leftovers = _Leftovers()  # while a file opens
        self._quiet_timer = self._jobs.loop.make_timer(self._write)
        self._deadline_timer = self._jobs.loop.make_timer(self._write)
        self._leftovers_timer = self._jobs.loop.make_timer(lambda: self._use_leftovers(self._waiting_leftovers))

        self._workspace.changed.connect(self._on_document_changed)
        self._workspace.replacing.connect(self._keep_replaced)
        self._workspace.leaving_result.connect(self._keep_long_run)
        session.changed.connect(self._write_soon)

    # Writing the window's document

    def write_now(self) -> bool:
        """Write everything as the window closes. Return False if its document could not be written.

        Replaced work that could not be written stays in `unwritten`.
        """
        self._stop_writing()
        for work in list(self.unwritten):
            if self._write_and_wait(partial(self.folder.keep_replaced, work.path, work.document, work.state)):
                self._forget(work)
        if self.is_still_launching():
            return True
        work = self._current_work()
        if not work.state.running and self._is_on_disk(work):
            return True
        self._on_disk = None
        return self._write_and_wait(partial(self.folder.write, work.document, work.state.changed("closed", value=True)))

    def release(self) -> None:
        """Leave the file to the next launch, once the window has closed and its jobs have ended."""
        self._stop_writing()
        self.folder.release()

    def _on_document_changed(self) -> None:
        """Write soon, unless only a partial result has come: those come many times a second."""
        edited = self._workspace.document.without_results()
        if edited != self._last_edited or not self._session.is_running:
            self._write_soon()
        self._last_edited = edited

    def _write_soon(self) -> None:
        self._quiet_timer.start(QUIET_DELAY)
        if not self._deadline_timer.is_active:
            self._deadline_timer.start(MAX_DELAY)

    def _write(self) -> None:
        if self._jobs.is_busy_with(_WRITE_TOPIC) or self.is_still_launching():
            self._quiet_timer.start(QUIET_DELAY)
            return
        self._stop_writing()
        self._write_replaced()
        work = self._current_work()
        if not self._is_on_disk(work):
            write = partial(self.folder.write, work.document, work.state)
            self._jobs.call(_WRITE_TOPIC, write, lambda _: self._on_written(work), self._on_write_failed)

    def _write_and_wait(self, write: Callable[[], None]) -> bool:
        try:
            self._jobs.loop.wait_for(write)
        except InputError as error:
            self._is_in_trouble = False  # it is said again, since the user may have dismissed it
            self._on_write_failed(str(error))
            return False
        return True

    def _stop_writing(self) -> None:
        self._quiet_timer.stop()
        self._deadline_timer.stop()
        if self._jobs.is_busy_with(_WRITE_TOPIC):
            self._jobs.cancel(_WRITE_TOPIC)
            self._on_disk = None

    def _on_written(self, work: Work) -> None:
        self._on_disk = work
        if self._is_in_trouble and not self.unwritten:
            self._is_in_trouble = False
            self.trouble_changed.emit("")

    def _on_write_failed(self, reason: str) -> None:
        """Warn the user once, until all is kept again."""
        self._on_disk = None
        if not self._is_in_trouble:
            self._is_in_trouble = True
            self.trouble_changed.emit(f"Your work is not being kept for the next launch, so save it yourself. {reason}")

    def is_still_launching(self) -> bool:
        """Whether the first study stands in for a document that is being read. It must not become the latest work."""
        is_reading = self._jobs.is_busy_with(_RESUME_TOPIC) or self._jobs.is_busy_with(OPEN_TOPIC)
        return is_reading and self._workspace.document is self._launch_document

    def _is_on_disk(self, work: Work) -> bool:
        on_disk = self._on_disk
        return on_disk is not None and on_disk.document == work.document and on_disk.state == work.state

    def _current_work(self) -> Work:
        workspace = self._workspace
        state = WindowState(
            title=workspace.document.title,
            file=workspace.path,
            file_stamp=workspace.origin.stamp,
            modified=workspace.is_modified,
            unsaved=self._saver.has_unsaved_work,
            seconds=self._long_run_seconds(workspace.document),
            running=self._session.is_running,
            is_lesson=workspace.origin.is_lesson,
        )
        return Work(self.folder.path, workspace.document, state)

    def _long_run_seconds(self, document: Document) -> tuple[float, ...]:
        """Return each scene's running time if its result is an unsaved long run, and otherwise 0."""
        seconds = {result: self._session.log.seconds(result) for result in self._saver.unsaved_long_runs}
        return tuple(seconds.get(scene.result, 0) if scene.result else 0 for scene in document.scenes)

    # Keeping work that leaves the window. Undo brings it back only until the window closes, and Redo until the next edit.

    def _keep_long_run(self) -> None:
        if self._session.result in self._saver.unsaved_long_runs:
            self._keep_replaced(self._workspace.document)

    def _keep_replaced(self, document: Document) -> None:
        """Write the window's document, or one scene of it, to a file of its own."""
        if document is self._workspace.document:
            state = self._current_work().state
        else:  # it has no file, since Save must not write one scene over the file of them all
            state = WindowState(title=document.title, modified=True, seconds=self._long_run_seconds(document))
        state = state.model_copy(update={"unsaved": True, "closed": True})
        if state.file is None and not self._workspace.origin.has_authors_words(document):
            document = self._without_quick_results(document)
        self.unwritten.append(Work(self.folder.new_path(), document, state))
        self._write_replaced()

    def _without_quick_results(self, document: Document) -> Document:
        """Drop the results that are quick to run again. Copies never expire, so those of mere settings must stay small."""
        long_runs = self._saver.unsaved_long_runs
        scenes = (scene if scene.result in long_runs else replace(scene, result=None) for scene in document.scenes)
        return replace(document, scenes=tuple(scenes))

    def _write_replaced(self) -> None:
        for work in self.unwritten:
            topic = str(work.path)
            if not self._jobs.is_busy_with(topic):
                write = partial(self.folder.keep_replaced, work.path, work.document, work.state)
                self._jobs.call(topic, write, partial(self._forget, work), self._on_write_failed, must_finish=True)

    def _forget(self, work: Work, _outcome: None = None) -> None:
        if work in self.unwritten:
            self.unwritten.remove(work)

    # Reading work back

    def resume(self) -> None:
        """Go on where the last window left off, or else run the first study."""
        if self.folder.is_empty():
            self._session.run()
        else:
            self._jobs.call(_RESUME_TOPIC, self._read_last_work, self._resume_with, self._on_resume_failed)

    def take_up_leftovers(self) -> None:
        """For a window that starts on something else: have the datasets remember their settings, and mention unsaved work."""
        if not self.folder.is_empty():
            self._jobs.call(_RESUME_TOPIC, self._read_leftovers, self._use_leftovers, self.failed.emit)

    def recover(self, path: Path) -> None:
        """Open one of `folder.unsaved_work()`, if the user agrees to leave the present document."""
        self._jobs.call(OPEN_TOPIC, partial(Work.read, path), self.recover_work, self.failed.emit)

    def recover_work(self, work: Work) -> None:
        """Open work that is in memory, such as one of `unwritten`, if the user agrees to leave the present document."""
        if self._saver.may_close_document():
            self._forget(work)
            self._adopt(work)

    def _read_last_work(self) -> Work | None:
        path = self.folder.last_left()
        if path is None:
            return None
        self.folder.prepare()
        try:
            return Work.read(path)
        except Exception as error:  # whatever it is, it must not come back at every launch
            kept_as = self.folder.put_away_damaged(path)
            if kept_as is None:
                return None
            raise InputError(f"Your last work could not be reopened. {error} The file is kept as {kept_as}.") from error

    def _resume_with(self, work: Work | None) -> None:
        is_untouched = self._workspace.document is self._launch_document and not self._jobs.is_busy_with(OPEN_TOPIC)
        if work and is_untouched:
            self._adopt(work)
            self._jobs.call("tidy", self.folder.tidy, ignore, self.failed.emit)
        else:
            self._session.run_if_empty()
            self.take_up_leftovers()

    def _on_resume_failed(self, reason: str) -> None:
        self._session.run_if_empty()
        self.failed.emit(reason)

    def _adopt(self, work: Work) -> None:
        """Make the work this window's own, show it, and take up its run."""
        session = self._session
        state = work.state
        self._stop_writing()
        is_taken_over = self.folder.take_over(work)
        origin = Origin(state.file, state.file_stamp, state.is_lesson)
        is_only_viewed = state.file is None and not state.unsaved
        is_modified = (state.modified and not is_only_viewed) or origin.has_changed_on_disk
        session.open(work.document, origin, is_modified)
        for scene, seconds in zip(work.document.scenes, state.seconds, strict=False):
            if scene.result and seconds:
                session.log.restore(scene.result, seconds)

        # One with tables is written afresh, since an earlier bvdesk kept the rows of those that were left.
        if work.has_lost_results or not is_taken_over or any(tables_of(study) for study in work.document.studies()):
            self._on_disk = None
        elif state.running:
            self._on_disk = work
        else:  # without a run, it makes no difference whether the window closed or crashed
            self._on_disk = replace(work, state=state.changed("closed", value=False))

        if work.has_lost_results:
            self.noted.emit(LOST_RESULTS)
        if session.result is None or (session.is_stale and state.running):
            if state.running and not state.closed:  # the run itself may be what ended the last window
                self.noted.emit(CRASHED)
            else:
                session.run()

    def _read_leftovers(self) -> _Leftovers:
        remembered = self.folder.remembered_datasets()
        self.folder.tidy()
        return _Leftovers(remembered, any(work.was_in_a_window for work in self.folder.unsaved_work()))

    def _use_leftovers(self, leftovers: _Leftovers) -> None:
        if self._jobs.is_busy_with(OPEN_TOPIC):  # opening clears the messages, and remembers the first study
            self._waiting_leftovers = leftovers
            self._leftovers_timer.start(RETRY_DELAY)
            return
        self._waiting_leftovers = _Leftovers()  # they may hold a private table
        self._workspace.amend(replace(self._workspace.scene, remembered=leftovers.remembered))
        if leftovers.has_unsaved_work:
            self.noted.emit(f"An earlier window left work that is not saved. It is under {RECOVERY_MENU}.")
