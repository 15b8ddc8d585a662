"""The window's document, with its history and its file. Views observe it, and change it only through `edit`."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import Concatenate, ParamSpec
from weakref import WeakSet

from bvdesk.controllers.history import Gestures, History, ResultCache, Snapshot
from bvdesk.controllers.provenance import Origin
from bvdesk.controllers.signals import Signal
from bvdesk.core.files import file_stamp
from bvdesk.core.windows_paths import real_path
from bvdesk.document import Document, Scene, edits, scene_order
from bvdesk.document.questions.responding import after_edit
from bvdesk.document.script import Script
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.presets import is_preset
from bvdesk.engine.study.study import Study, is_same_run

P = ParamSpec("P")


class Destination(Enum):
    """Where a loaded study goes."""

    WHOLE_DOCUMENT = auto()
    THIS_SCENE = auto()
    NEW_SCENE = auto()


class Workspace:
    """Holds the immutable document, and replaces it at each edit. An edit's `text` completes "Undo …"."""

    origin: Origin

    def __init__(self, document: Document) -> None:
        self.changed = Signal[()]()  # the document, its file, or whether it is modified
        self.study_edited = Signal[()]()  # after `changed`, if an edit gave the scene in view another study
        self.study_restored = Signal[()]()  # likewise, if Undo or Redo did, or if other charts or none came into view
        self.replacing = Signal[Document]()  # the unsaved work that something loaded is about to replace
        self.leaving_result = Signal[()]()  # before Undo or Redo takes the result in view out of the document
        self.votes_counted = Signal[()]()  # on the user's own digit in some scene, whose charts now have them

        self.is_being_read = False  # or presented; the stage says so
        self.history = History(self._swap)
        self.gestures = Gestures()
        self._origins: WeakSet[Origin] = WeakSet()  # all that the history still refers to
        self.start(document)

    @property
    def document(self) -> Document:
        return self._document

    @property
    def scene(self) -> Scene:
        return self._document.scene

    @property
    def path(self) -> Path | None:
        """The file that Save writes."""
        return self.origin.path

    @property
    def is_modified(self) -> bool:
        return self.origin.is_modified(self._document)

    def finished_result(self, study: Study) -> Result | None:
        """Find the complete result of a study, among those that the scenes have or had."""
        results = [*(scene.result for scene in self._document.scenes), self._cache.find(study)]
        return next((each for each in results if each and each.complete and is_same_run(each.study, study)), None)

    # The user's changes, each of which is a step of the history

    def edit(
        self, text: str, change: Callable[Concatenate[Scene, P], Scene], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Apply one of `document.edits` to the scene in view. If that raises InputError, nothing has changed."""
        before = self.scene
        is_by_author = self.origin.is_rewritten and not (self.is_being_read or self._document.assignment)
        after = after_edit(before, change(before, *args, **kwargs), is_by_author)
        self.origin.is_rewritten |= after.script != before.script
        self._record(text, self._document.with_scene(after), self.origin)
        if not is_same_run(self.scene.study, before.study):
            self.study_edited.emit()
        elif self.scene.has_charts != before.has_charts:
            self.study_restored.emit()

    def arrange(self, text: str, document: Document) -> None:
        """Show a document whose row of scenes was edited."""
        self._record(text, document, self.origin)
        self.study_restored.emit()

    def replace_with(self, text: str, document: Document, origin: Origin) -> None:
        """Put a lesson in the whole document's place."""
        if self._is_only_copy() or self.scene.view.pinned:
            self.replacing.emit(self._document)
        document = document.with_scene(replace(document.scene, remembered=edits.scenes_to_remember(self.scene)))
        origin.set_baseline(document)
        self._record(text, document, origin)

    def choose_destination(self) -> Destination:
        """Find the place for another study that drops no words or scenes, and leaves no words on the wrong study."""
        if self.is_being_read:
            is_a_lecture = self.origin.has_authors_words(self._document)
            return Destination.NEW_SCENE if is_a_lecture else Destination.WHOLE_DOCUMENT
        if self.scene.has_words:
            return Destination.NEW_SCENE
        return Destination.THIS_SCENE if len(self._document.scenes) > 1 else Destination.WHOLE_DOCUMENT

    def load(self, text: str, study: Study, destination: Destination, modified: bool = False) -> None:
        """Bring another study into view, for the caller to run. Raises InputError if there are too many scenes.

        In place of the whole document it is a new one, which Save must not write over the file of the old one. That
        counts as unmodified, but for its pins, unless it is `modified`.
        """
        document = self._document
        match destination:
            case Destination.NEW_SCENE:
                self._record(text, scene_order.add_study(document, study), self.origin)
            case Destination.THIS_SCENE:
                if self._is_only_copy_of_study():
                    self.replacing.emit(Document((self.scene,)))
                self._record(text, document.with_scene(edits.load_study(self.scene, study)), self.origin)
            case Destination.WHOLE_DOCUMENT:
                if self._is_only_copy():
                    self.replacing.emit(document)
                scene = replace(edits.load_study(self.scene, study), script=Script())
                origin = Origin()
                if not modified:
                    origin.set_baseline(Document((edits.unpin(scene),)))
                self._record(text, Document((scene,)), origin)

    # Changes that are no step

    def start(self, document: Document, origin: Origin | None = None, modified: bool = False) -> None:
        """Show another document, with an empty history."""
        self._document = document
        self._cache = ResultCache()
        self._set_origin(origin or Origin())
        if not modified:
            self.origin.set_baseline(document)
        self.history.clear()
        self.changed.emit()

    def go_to(self, index: int) -> None:
        """Bring a scene into view, if there is one at that index."""
        if 0 <= index < len(self._document.scenes) and index != self._document.current:
            self._show(replace(self._document, current=index))
            self.study_restored.emit()

    def amend(self, scene: Scene) -> None:
        """Replace the scene in view by a change that is not the user's, such as the arrival of a result."""
        self._show(self._document.with_scene(scene))

    def supply(self, result: Result) -> None:
        """Give a result to every scene of its study that lacks one as full."""
        document = self._document.supplied_with(result)
        if document != self._document:
            self._show(document)

    def withdraw_previews(self, spared: Scene | None) -> None:
        """Take a lesson's previews from all its scenes but one, and do not keep them for Undo."""
        scenes = tuple(
            scene if scene is spared or scene.result is scene.exact_result else replace(scene, result=None)
            for scene in self._document.scenes
        )
        if scenes != self._document.scenes:
            self._document = replace(self._document, scenes=scenes)
            self.changed.emit()

    def renew_tables(self, document: Document, as_a_step: bool) -> None:
        """Show the document with tables that were read again. Its study file or lesson still holds its settings."""
        if self.path is None and not self.is_modified:
            self.origin.set_baseline(document)
        if as_a_step:
            self._record("read the table again", document, self.origin)
        else:
            self._show(document)

    def mark_saved(self, document: Document, path: Path) -> None:
        """Record that `path` now holds `document`, and no longer what any step of the history saved there."""
        for origin in self._origins:
            if origin.path and real_path(origin.path) == real_path(path):
                origin.clear_baseline()
        self.origin.path = path
        self.origin.stamp = file_stamp(path)
        self.origin.is_lesson = False
        self.origin.set_baseline(document)
        self.changed.emit()

    def _is_only_copy(self) -> bool:
        """Whether no file, preset or lesson has the document's settings and words."""
        return not self.origin.is_only_viewed(self._document) or self.origin.has_changed_on_disk

    def _is_only_copy_of_study(self) -> bool:
        """Whether no file, preset or other scene has the study in view."""
        study = self.scene.study
        copies = sum(scene.study == study for scene in self._document.scenes)
        return copies == 1 and not self.origin.has_study(study) and not is_preset(study)

    def _set_origin(self, origin: Origin) -> None:
        self.origin = origin
        self._origins.add(origin)

    def _record(self, text: str, document: Document, origin: Origin) -> None:
        """Show a document, as a step of the history unless nothing but its results differs."""
        before = Snapshot.of(self._document, self.origin)
        after = Snapshot.of(document, origin)
        is_a_change = after.document != before.document or origin.path != self.path
        if is_a_change and self.history.record(text, before, after, self.gestures.current):
            self._cache.protect(self._document)
        self._set_origin(origin)
        self._show(document)

    def _show(self, document: Document) -> None:
        """Replace the document, and cache the results that leave it, but for partial ones of a run that goes on."""
        staying = [scene.result for scene in document.scenes if scene.result]
        for scene in self._document.scenes:
            result = scene.result
            if result is None or result in staying:
                continue
            if result.complete or not any(is_same_run(result.study, other.study) for other in staying):
                self._cache.add(result)
        self._document = document
        self.changed.emit()

    def _swap(self, snapshot: Snapshot) -> Snapshot:
        """Show a snapshot for Undo or Redo, and return one of the document that was shown."""
        before = self._document
        replaced = Snapshot.of(before, self.origin)
        scenes = tuple(
            replace(scene, result=self._find_result(index, scene, snapshot.result_of(index)))
            for index, scene in enumerate(snapshot.document.scenes)
        )
        staying = {result.id for scene in scenes for result in scene.results}
        if before.scene.result and before.scene.result.id not in staying:
            self.leaving_result.emit()
        self._cache.protect(before)
        self._set_origin(snapshot.origin)
        self._show(replace(snapshot.document, scenes=scenes))
        is_another_scene = self._document.current != before.current or self.scene.kind is not before.scene.kind
        if is_another_scene or not is_same_run(self.scene.study, before.scene.study):
            self.study_restored.emit()
        return replaced

    def _find_result(self, index: int, scene: Scene, former: Result | None) -> Result | None:
        """Find the fullest result of a scene's study that is still alive, or else the `former` or present one of the scene."""
        if former is None and not scene.has_charts:
            return None
        study = scene.study
        scenes = self._document.scenes
        is_still_shown = any(other.result is former for other in scenes)
        if former and is_still_shown and former.complete and is_same_run(former.study, study):
            return former  # as for most scenes of a long lecture, which the search below would compare in pairs
        present = scenes[index].result if index < len(scenes) else None
        # The present one is first among equals, since a run may be under way.
        candidates = [present, former, self._cache.find(study)]
        candidates += [result for other in scenes for result in other.results]
        matches = [result for result in candidates if result and is_same_run(result.study, study)]
        if matches:
            return max(matches, key=lambda result: (result.fullness, result.study.names == study.names))
        if former is None and index == self._document.current:
            return present
        return former
