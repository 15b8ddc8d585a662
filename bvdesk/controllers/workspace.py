"""The window's document, with its history and its file. Views observe it, and change it only through `edit`."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import Concatenate, ParamSpec
from weakref import WeakSet

from PySide6.QtCore import QObject, Signal

from bvdesk.controllers.gestures import Gestures
from bvdesk.controllers.history import History, Snapshot
from bvdesk.controllers.memory import EarlierResults
from bvdesk.controllers.origin import Origin
from bvdesk.core.files import file_stamp
from bvdesk.core.windows_paths import real_path
from bvdesk.document import Document, Scene, arranging, edits
from bvdesk.document.script import Script
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.presets import is_preset
from bvdesk.engine.study.study import Saving, Study, same_run

P = ParamSpec("P")


class Destination(Enum):
    """Where a study goes that is loaded."""

    WHOLE_DOCUMENT = auto()
    THIS_SCENE = auto()
    NEW_SCENE = auto()


class Workspace(QObject):
    """The text of an edit completes "Undo …", as "change the dataset" does."""

    changed = Signal()  # the document, its file, or whether it is modified
    study_edited = Signal()  # after `changed`, if an edit gave the scene in view another study
    study_restored = Signal()  # likewise, if Undo or Redo did, or if another scene came into view
    replacing = Signal(object)  # the unsaved work, as a document, that something loaded is about to replace
    leaving_result = Signal()  # before Undo or Redo takes the result in view out of the document

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.history, self.gestures = History(self._exchange, self), Gestures(self)
        self._origins: WeakSet[Origin] = WeakSet()
        self.start(document)

    @property
    def document(self) -> Document:
        return self._document

    @property
    def scene(self) -> Scene:
        return self._document.scene

    @property
    def path(self) -> Path | None:
        """Where Save writes."""
        return self.origin.path

    @property
    def modified(self) -> bool:
        return self.origin.differs_from(self._document)

    def inputs(self, saving: Saving | None = None) -> list[Path]:
        return self._document.inputs(saving)

    def start(self, document: Document, origin: Origin | None = None, modified: bool = False) -> None:
        """Show another document, with an empty history."""
        self._document = document
        self._earlier = EarlierResults()
        self._take(origin or Origin())
        if not modified:
            self.origin.settle(document)
        self.history.clear()
        self.changed.emit()

    def edit(
        self, text: str, change: Callable[Concatenate[Scene, P], Scene], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Apply one of `document.edits` to the scene in view. If that raises InputError, nothing has changed."""
        before = self.scene
        self._record(text, self._document.with_scene(change(before, *args, **kwargs)), self.origin)
        if not same_run(self.scene.study, before.study):
            self.study_edited.emit()

    def arrange(self, text: str, document: Document) -> None:
        """Make an edit of the row of scenes."""
        self._record(text, document, self.origin)
        self.study_restored.emit()

    def go_to(self, number: int) -> None:
        """Bring a scene into view, if there is one of that number. It is neither a change nor a step."""
        if 0 <= number < len(self._document.scenes) and number != self._document.current:
            self._show(replace(self._document, current=number))
            self.study_restored.emit()

    def replace_with(self, text: str, document: Document, origin: Origin) -> None:
        """Put a lesson in the whole document's place, as a step that can be undone."""
        if self._is_only_copy() or self.scene.view.pinned:
            self.replacing.emit(self._document)
        document = document.with_scene(replace(document.scene, remembered=edits.remembering(self.scene)))
        origin.settle(document)
        self._record(text, document, origin)

    def destination(self, is_being_read: bool) -> Destination:
        """The place for another study that drops no words or scenes of the user's, and leaves no words on the wrong study."""
        if is_being_read:
            is_a_lecture = self.origin.has_authors_words(self._document)
            return Destination.NEW_SCENE if is_a_lecture else Destination.WHOLE_DOCUMENT
        if self.scene.has_words:
            return Destination.NEW_SCENE
        return Destination.THIS_SCENE if len(self._document.scenes) > 1 else Destination.WHOLE_DOCUMENT

    def load(self, text: str, study: Study, destination: Destination, modified: bool = False) -> None:
        """Bring another study into view, as a step that can be undone. It is for the caller to run it.

        In place of the whole document it is a new one, which Save must not write over the file of the old one. That
        counts as unmodified, but for its pins, unless it is `modified`. Raises InputError if there are too many scenes.
        """
        document = self._document
        match destination:
            case Destination.NEW_SCENE:
                self._record(text, arranging.add_study(document, study), self.origin)
            case Destination.THIS_SCENE:
                if self._is_only_place_of_its_study():
                    self.replacing.emit(Document((self.scene,)))
                self._record(text, document.with_scene(edits.load_study(self.scene, study)), self.origin)
            case Destination.WHOLE_DOCUMENT:
                if self._is_only_copy():
                    self.replacing.emit(document)
                scene = replace(edits.load_study(self.scene, study), script=Script())
                origin = Origin()
                if not modified:
                    origin.settle(Document((edits.unpin(scene),)))
                self._record(text, Document((scene,)), origin)

    def amend(self, scene: Scene) -> None:
        """A change that is not the user's, and so no step, such as the arrival of a result."""
        self._show(self._document.with_scene(scene))

    def renew_tables(self, document: Document, as_a_step: bool) -> None:
        """Show the document with tables that were read again. Its study file or lesson still holds its settings."""
        if self.path is None and not self.modified:
            self.origin.settle(document)
        if as_a_step:
            self._record("read the table again", document, self.origin)
        else:
            self._show(document)

    def supply(self, result: Result) -> None:
        """Give it to the scenes that want it."""
        document = self._document.supplied_with(result)
        if document != self._document:
            self._show(document)

    def saved(self, document: Document, path: Path) -> None:
        """Say that `path` now holds `document`."""
        for origin in self._origins:
            if origin.path and real_path(origin.path) == real_path(path):
                origin.unsettle()
        self.origin.path, self.origin.stamp, self.origin.is_lesson = path, file_stamp(path), False
        self.origin.settle(document)
        self.changed.emit()

    def _is_only_copy(self) -> bool:
        """Whether no file, preset or lesson has the document's settings and words."""
        return not self.origin.is_only_viewed(self._document) or self.origin.changed_on_disk

    def _is_only_place_of_its_study(self) -> bool:
        """Whether no file, preset or other scene has the study in view."""
        study = self.scene.study
        copies = sum(scene.study == study for scene in self._document.scenes)
        return copies == 1 and not self.origin.came_with(study) and not is_preset(study)

    def _take(self, origin: Origin) -> None:
        self.origin = origin
        self._origins.add(origin)

    def _record(self, text: str, document: Document, origin: Origin) -> None:
        before, after = Snapshot.of(self._document, self.origin), Snapshot.of(document, origin)
        if after.document != before.document or origin.path != self.path:
            step = self.history.index()
            self.history.record(text, before, after, self.gestures.current)
            if self.history.index() != step:  # or it joined the last step, as the moves of one drag do
                self._earlier.hold(self._document)
        self._take(origin)
        self._show(document)

    def _show(self, document: Document) -> None:
        shown = [scene.result for scene in document.scenes if scene.result]
        for scene in self._document.scenes:
            if (result := scene.result) and result not in shown:
                superseded = not result.complete and any(same_run(result.study, other.study) for other in shown)
                if not superseded:
                    self._earlier.keep(result)
        self._document = document
        self.changed.emit()

    def _exchange(self, snapshot: Snapshot) -> Snapshot:
        before, left = self._document, Snapshot.of(self._document, self.origin)
        scenes = tuple(
            replace(scene, result=self._result_for(number, scene.study, had() if had else None))
            for number, (scene, had) in enumerate(zip(snapshot.document.scenes, snapshot.results, strict=True))
        )
        staying = {result.id for scene in scenes for result in scene.results}
        if before.scene.result and before.scene.result.id not in staying:
            self.leaving_result.emit()
        self._earlier.hold(before)
        self._take(snapshot.origin)
        self._show(replace(snapshot.document, scenes=scenes))
        if self._document.current != before.current or not same_run(self.scene.study, before.scene.study):
            self.study_restored.emit()
        return left

    def _result_for(self, number: int, study: Study, had: Result | None) -> Result | None:
        """The fullest result of `study` that is still held. Failing that, the one that the scene had, or has now."""
        now = self._document.scenes[number] if number < len(self._document.scenes) else None
        held = [
            now and now.result,  # first among equals, since a run may be under way
            had,
            self._earlier.find(study),
            *(result for scene in self._document.scenes for result in scene.results),
        ]
        if own := [result for result in held if result and same_run(result.study, study)]:
            return max(own, key=lambda result: (result.fullness, result.study.names == study.names))
        return had or (now.result if now and number == self._document.current else None)
