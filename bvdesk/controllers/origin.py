"""Where a document came from, and whether it has changed since. Free of Qt."""

from dataclasses import dataclass
from pathlib import Path

from bvdesk.core.files import FileStamp, file_stamp
from bvdesk.document import Document, Scene
from bvdesk.document.lessons import lessons
from bvdesk.document.script import Script
from bvdesk.engine.study.study import Study, same_run


@dataclass(eq=False)
class Origin:
    """The steps of a history share one until something else is loaded, so that Undo does not take back a Save."""

    path: Path | None = None  # where Save writes
    stamp: FileStamp | None = None  # of that file, when it was last read or written here
    is_lesson: bool = False
    _unmodified: tuple[Scene, ...] | None = None  # without results; None if no file or preset has it
    _results: object = None  # what tells the file's results from others

    def settle(self, document: Document) -> None:
        """Say that the file, or else a preset or a study file, holds this document."""
        self._unmodified, self._results = document.without_results().scenes, _identities_of_results(document)

    def unsettle(self) -> None:
        self._unmodified = None

    def differs_from(self, document: Document) -> bool:
        """A result counts only where there is a file, which then holds another. Looking through a lesson changes nothing."""
        if self.is_lesson:
            return not self.is_only_viewed(document)
        if document.without_results().scenes != self._unmodified:
            return True
        return self.path is not None and _identities_of_results(document) != self._results

    def is_only_viewed(self, document: Document) -> bool:
        """Whether its settings and words are as they came."""
        if self._unmodified is None:
            return False
        return _settings_and_words(document.scenes) == _settings_and_words(self._unmodified)

    def lacks_edits_of(self, document: Document) -> bool:
        """Whether the user made changes that would be lost with the document. A view counts only where a file holds one."""
        if self.path:
            return document.without_results().scenes != self._unmodified or self.changed_on_disk
        return not self.is_only_viewed(document) or any(scene.view.pinned for scene in document.scenes)

    def has_authors_words(self, document: Document) -> bool:
        """Whether the document has words or several scenes, other than those that a lesson came with."""
        if self.is_lesson:
            scripts = tuple(scene.script for scene in document.scenes)
            as_it_came = tuple(scene.script for scene in self._unmodified or ())
            return scripts != as_it_came and all(scripts != lesson.scripts for lesson in lessons().values())
        return len(document.scenes) > 1 or document.scene.has_words

    def came_with(self, study: Study) -> bool:
        """Whether the file, preset or lesson has a study with the same numbers."""
        return any(same_run(scene.study, study) for scene in self._unmodified or ())

    @property
    def changed_on_disk(self) -> bool:
        """By another window or program. A file that is gone counts too."""
        return self.path is not None and file_stamp(self.path) != self.stamp


def _settings_and_words(scenes: tuple[Scene, ...]) -> list[tuple[Study, Script]]:
    return [(scene.study, scene.script) for scene in scenes]


def _identities_of_results(document: Document) -> object:
    results = (scene.result for scene in document.scenes)
    return [result and (result.study.cache_key, result.replicates, result.fullness) for result in results]
