"""Where a document came from, and whether it has changed since. Free of Qt."""

from dataclasses import dataclass
from pathlib import Path

from bvdesk.core.files import stamp_of
from bvdesk.document import Document, Scene

FileStamp = tuple[int, int]  # size and time of change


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
        """Whether it is a preset, a lesson or a study file whose settings and words are as they came."""
        if self.path or self._unmodified is None:
            return False
        return [(scene.study, scene.script) for scene in document.scenes] == [
            (each.study, each.script) for each in self._unmodified
        ]

    @property
    def changed_on_disk(self) -> bool:
        """By another window or program. A file that is gone counts too."""
        return self.path is not None and file_stamp(self.path) != self.stamp


def file_stamp(path: Path) -> FileStamp | None:
    stamp = stamp_of(path)
    return (stamp.size, stamp.modified) if stamp else None


def _identities_of_results(document: Document) -> object:
    return [scene.result and (scene.result.study.cache_key, scene.result.replicates) for scene in document.scenes]
