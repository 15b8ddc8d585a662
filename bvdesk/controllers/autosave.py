"""Keeping the document on disk in the background, and going on from there at the next launch."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from bvdesk.controllers.origin import Origin
from bvdesk.controllers.session import Session
from bvdesk.core.errors import InputError
from bvdesk.diagnosis.rereading import tables_of
from bvdesk.document import Document, Scene
from bvdesk.document.storage.autosaves import AutosaveFolder, WindowState, read_autosave

AFTER_REST = 700  # milliseconds without a change
AT_THE_LATEST = 5000  # milliseconds after a change, if more keep coming
RECOVER = "File ▸ Recover unsaved work"
CRASHED = "bvdesk ended in the middle of this run, so it was not started again. Press Run to try once more."

Kept = tuple[Document, WindowState]


@dataclass(frozen=True, eq=False)
class ReplacedWork:
    """Unsaved work that left the window, on its way to a file of its own."""

    path: Path
    document: Document
    state: WindowState


class Autosave(QObject):
    noted = Signal(str)
    failed = Signal(str)
    trouble_changed = Signal(str)  # why work is not being kept; empty once it is again

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._workspace, self._jobs = session, session.workspace, session.jobs
        self.folder = AutosaveFolder()
        self._first = self._workspace.document
        self._seen = self._first.without_results()
        self._on_disk: Kept | None = None
        self._is_in_trouble = False
        self.unkept: list[ReplacedWork] = []  # not on the disk yet
        self._rest = QTimer(self, singleShot=True, interval=AFTER_REST)
        self._deadline = QTimer(self, singleShot=True, interval=AT_THE_LATEST)
        for timer in (self._rest, self._deadline):
            timer.timeout.connect(self._write)
        self._workspace.changed.connect(self._follow_document)
        self._workspace.replacing.connect(self._keep_replaced)
        self._workspace.leaving_result.connect(self._keep_long_run)
        session.changed.connect(self._write_soon)

    @property
    def pending(self) -> bool:
        """Whether a change has yet to reach the disk."""
        return self._rest.isActive() or self._jobs.busy_with("autosave")

    def resume(self) -> None:
        """At the launch: go on where the last window left off, or else run the first study."""
        if self.folder.is_empty():
            self._session.run()
        else:
            self._jobs.call("resume", self._read_last, self._resume_with, self._start_afresh)

    def look_back(self) -> None:
        """At a launch on a file: the datasets still remember their settings, and unsaved work is mentioned."""
        if not self.folder.is_empty():
            self._jobs.call("resume", self._read_leftovers, self._take_leftovers, self.failed.emit)

    def recover(self, path: Path, may_leave: Callable[[], bool]) -> None:
        """Open one of `folder.unsaved_work()`, if the user agrees to leave the present document."""

        def show(kept: Kept) -> None:
            if may_leave():
                self._adopt(path, kept)

        self._jobs.call("open", partial(read_autosave, path), show, self.failed.emit)

    def recover_unkept(self, work: ReplacedWork, may_leave: Callable[[], bool]) -> None:
        """Likewise for one of `unkept`."""
        if may_leave():
            self._forget(work)
            self._adopt(work.path, (work.document, work.state))

    def write_last(self) -> bool:
        """As the window closes. False if its document could not be kept; other work that could not stays in `unkept`."""
        self._stop_writing()
        for work in list(self.unkept):
            if self._waited_for(partial(self.folder.keep_replaced, work.path, work.document, work.state)):
                self._forget(work)
        if self._still_at_launch():
            return True
        document, state = self._kept(closed=True)
        if not state.running and (document, state.changed("closed", False)) == self._on_disk:
            return True
        self._on_disk = None
        return self._waited_for(partial(self.folder.write, document, state))

    def release(self) -> None:
        """Once the window has closed, and its jobs have ended."""
        self._stop_writing()
        self.folder.release()

    def _waited_for(self, write: Callable[[], None]) -> bool:
        try:
            self._jobs.wait_for(write)
        except InputError as error:
            self._is_in_trouble = False  # it is said again, since the user may have dismissed it
            self._complain(str(error))
            return False
        return True

    def _stop_writing(self) -> None:
        self._rest.stop()
        self._deadline.stop()
        if self._jobs.busy_with("autosave"):
            self._jobs.cancel("autosave")
            self._on_disk = None

    def _still_at_launch(self) -> bool:
        """The first study stands in for a document that is being read, and must not become the latest work."""
        reading = self._jobs.busy_with("resume") or self._jobs.busy_with("open")
        return reading and self._workspace.document is self._first

    def _kept(self, closed: bool = False) -> Kept:
        session, workspace = self._session, self._workspace
        state = WindowState(
            title=workspace.document.title,
            file=workspace.path,
            file_stamp=workspace.origin.stamp,
            modified=workspace.modified,
            unsaved=session.has_unsaved_work,
            seconds=self._seconds_of(workspace.document),
            running=session.running,
            closed=closed,
            is_lesson=workspace.origin.is_lesson,
        )
        return workspace.document, state

    def _seconds_of(self, document: Document) -> tuple[float, ...]:
        long_runs, log = self._session.long_runs_unsaved, self._session.log
        return tuple(log.seconds(scene.result) if scene.result in long_runs else 0 for scene in document.scenes)

    def _follow_document(self) -> None:
        """Partial results come many times a second, and are not worth a write by themselves."""
        edited = self._workspace.document.without_results()
        if edited != self._seen or not self._session.running:
            self._write_soon()
        self._seen = edited

    def _write_soon(self) -> None:
        self._rest.start()
        if not self._deadline.isActive():
            self._deadline.start()

    def _write(self) -> None:
        if self._jobs.busy_with("autosave") or self._still_at_launch():
            self._rest.start()
            return
        self._stop_writing()
        self._write_unkept()
        if (kept := self._kept()) != self._on_disk:
            self._jobs.call("autosave", partial(self.folder.write, *kept), partial(self._wrote, kept), self._complain)

    def _wrote(self, kept: Kept, _answer: None) -> None:
        self._on_disk = kept
        if self._is_in_trouble and not self.unkept:
            self._is_in_trouble = False
            self.trouble_changed.emit("")

    def _complain(self, reason: str) -> None:
        """Once, until all is kept again."""
        self._on_disk = None
        if not self._is_in_trouble:
            self._is_in_trouble = True
            self.trouble_changed.emit(f"Your work is not being kept for the next launch, so save it yourself. {reason}")

    def _keep_long_run(self) -> None:
        """Redo brings it back only until the next edit."""
        if self._session.result in self._session.long_runs_unsaved:
            self._keep_replaced(self._workspace.document)

    def _keep_replaced(self, document: Document) -> None:
        """Keep the window's document, or one scene of it. Undo brings that back only until the window closes."""
        whole, state = self._kept(closed=True)
        if document is not whole:  # Save must not write one scene over the file of them all
            state = WindowState(title=document.title, modified=True, seconds=self._seconds_of(document), closed=True)
        if state.file is None and not self._workspace.origin.has_authors_words(document):
            document = self._without_quick_results(document)
        self.unkept.append(ReplacedWork(self.folder.new_path(), document, state.changed("unsaved", True)))
        self._write_unkept()

    def _without_quick_results(self, document: Document) -> Document:
        """Copies never expire, so those of mere settings stay small. They run again when they are opened."""
        long_runs = self._session.long_runs_unsaved
        scenes = (scene if scene.result in long_runs else replace(scene, result=None) for scene in document.scenes)
        return replace(document, scenes=tuple(scenes))

    def _write_unkept(self) -> None:
        for work in self.unkept:
            if not self._jobs.busy_with(topic := f"write {work.path}"):
                write = partial(self.folder.keep_replaced, work.path, work.document, work.state)
                self._jobs.call(topic, write, partial(self._forget, work), self._complain)

    def _forget(self, work: ReplacedWork, _answer: None = None) -> None:
        self.unkept = [other for other in self.unkept if other is not work]

    def _read_last(self) -> tuple[Path, Kept] | None:
        path = self.folder.last_left()
        if path is None:
            return None
        self.folder.prepare()
        try:
            return path, read_autosave(path)
        except Exception as error:  # whatever it is, it must not come back at every launch
            if not path.exists():  # another window has just taken it over
                return None
            place = self.folder.put_away_damaged(path)
            raise InputError(f"Your last work could not be reopened. {error} The file is kept as {place}.") from error

    def _resume_with(self, last: tuple[Path, Kept] | None) -> None:
        untouched = self._workspace.document is self._first and not self._jobs.busy_with("open")
        if last and untouched:
            self._adopt(*last)
            self._jobs.call("tidy", self.folder.tidy, lambda _: None, self.failed.emit)
        else:
            self._start_afresh()
            self.look_back()

    def _start_afresh(self, reason: str = "") -> None:
        if self._session.result is None and not self._session.running:
            self._session.run()
        if reason:
            self.failed.emit(reason)

    def _adopt(self, path: Path, kept: Kept) -> None:
        (document, state), session = kept, self._session
        self._stop_writing()
        self.folder.take_over(path)
        origin = Origin(state.file, state.file_stamp, state.is_lesson)
        is_only_viewed = state.file is None and not state.unsaved
        session.open(document, origin, modified=(state.modified and not is_only_viewed) or origin.changed_on_disk)
        for scene, seconds in zip(document.scenes, state.seconds, strict=False):
            if scene.result and seconds:
                session.log.note_arrival(scene.result, seconds)
                session.log.note_stop(scene.result)
        self._on_disk = document, state if state.running else state.changed("closed", False)
        # It is written afresh, since an earlier bvdesk kept the rows of tables that were left.
        if any(tables_of(study) for study in document.studies()):
            self._on_disk = None
        wanting = session.result is None or (session.stale and state.running)
        if wanting and state.running and not state.closed:  # the run itself may be what ended it
            self.noted.emit(CRASHED)
        elif wanting:
            session.run()

    def _read_leftovers(self) -> tuple[tuple[Scene, ...], bool]:
        remembered = self.folder.remembered_datasets()
        self.folder.tidy()
        return remembered, any(each.path.name.startswith("window") for each in self.folder.unsaved_work())

    def _take_leftovers(self, leftovers: tuple[tuple[Scene, ...], bool]) -> None:
        remembered, unsaved = leftovers
        if self._jobs.busy_with("open"):  # opening clears the messages, and remembers the first study
            QTimer.singleShot(20, self, partial(self._take_leftovers, leftovers))
            return
        self._workspace.amend(replace(self._workspace.scene, remembered=remembered))
        if unsaved:
            self.noted.emit(f"An earlier window left work that is not saved. It is under {RECOVER}.")
