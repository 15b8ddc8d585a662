"""Where a document came from, and whether it has changed since. Free of Qt."""

from dataclasses import dataclass
from pathlib import Path

from bvdesk.core.files import stamp_of
from bvdesk.document import Document

FileStamp = tuple[int, int]  # size and time of change


@dataclass(eq=False)
class Origin:
    """The steps of a history share one until something else is loaded, so that Undo does not take back a Save."""

    path: Path | None = None  # where Save writes
    stamp: FileStamp | None = None  # of that file, when it was last read or written here
    _unmodified: Document | None = None  # without results; None if no file or preset has it
    _results: object = None  # what tells the file's results from others

    def settle(self, document: Document) -> None:
        """Say that the file, or else a preset or a study file, holds this document."""
        self._unmodified, self._results = document.without_results(), _identities_of_results(document)

    def unsettle(self) -> None:
        self._unmodified = None

    def differs_from(self, document: Document) -> bool:
        """A result counts only where there is a file, which then holds another."""
        if document.without_results() != self._unmodified:
            return True
        return self.path is not None and _identities_of_results(document) != self._results

    def is_only_viewed(self, document: Document) -> bool:
        """Whether it is a preset or a study file whose settings are as they came."""
        if self.path or self._unmodified is None:
            return False
        return [scene.study for scene in document.scenes] == [scene.study for scene in self._unmodified.scenes]

    @property
    def changed_on_disk(self) -> bool:
        """By another window or program. A file that is gone counts too."""
        return self.path is not None and file_stamp(self.path) != self.stamp


def file_stamp(path: Path) -> FileStamp | None:
    stamp = stamp_of(path)
    return (stamp.size, stamp.modified) if stamp else None


def _identities_of_results(document: Document) -> object:
    return [scene.result and (scene.result.study.cache_key, scene.result.replicates) for scene in document.scenes]
