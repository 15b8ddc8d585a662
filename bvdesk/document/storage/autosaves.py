"""Where windows leave their documents, so that the next launch can go on from there.

Each window writes a .bvd file of its own, and holds a lock beside it that the system releases however the process ends.
A file whose lock is free was left behind, and another window may take it over. Unsaved work stays until the user opens or
deletes it.
"""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bvdesk.core.assets import data_folder
from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError
from bvdesk.core.files import file_stamp
from bvdesk.core.safe_write import OWNER_ONLY
from bvdesk.core.settings import Settings
from bvdesk.document import Document, Scene
from bvdesk.document.edits import scenes_to_remember
from bvdesk.document.privacy.disclosure import redact_for_autosave
from bvdesk.document.storage.archive import read_archive, write_archive
from bvdesk.document.storage.document_format import DocumentReader, DocumentWriter, has_rows

if TYPE_CHECKING:
    from filelock import BaseFileLock

WINDOW_FILES = "window-*.bvd"
LOCK_SECONDS = 5  # to wait while another window checks whether this one's lock is free


class WindowState(Settings):
    """What an autosave says besides its document."""

    title: str = ""
    file: Path | None = None  # where Save writes
    file_stamp: tuple[int, int] | None = None  # its size and time of change, when the window last read or wrote it
    modified: bool = False
    unsaved: bool = False  # whether it has edits, or a long run's result, that no file holds
    seconds: tuple[
        float, ...
    ] = ()  # for each scene, how long its run took if that was long and the result is unsaved; else 0
    running: bool = False
    is_lesson: bool = False
    closed: bool = False  # by the user; otherwise the window is still open, or has crashed

    @property
    def is_only_copy(self) -> bool:
        """Whether the document is unsaved, or its file has gone or changed since."""
        return self.unsaved or (self.file is not None and file_stamp(self.file) != self.file_stamp)


@dataclass(frozen=True)
class Autosaved:
    """An autosave that no window is using."""

    path: Path
    time: float  # of writing, in seconds since 1970
    size: int  # in bytes
    state: WindowState
    scenes: int
    holds_rows: bool  # of a table

    @property
    def was_in_a_window(self) -> bool:
        """Whether it was open when its window ended. Otherwise another document had replaced it."""
        return self.path.match(WINDOW_FILES)


class AutosaveFolder:
    """One window's access to the autosaves. Its methods may be called from any thread."""

    def __init__(self) -> None:
        self.folder = data_folder() / "autosave"
        self.path = self.folder / f"window-{secrets.token_hex(6)}.bvd"
        self._lock: BaseFileLock | None = None
        self._writing = threading.Lock()

    def is_empty(self) -> bool:
        return not self._newest_first("*.bvd")

    def write(self, document: Document, state: WindowState) -> None:
        """Write this window's autosave. Raises InputError."""
        with self._writing_access():
            _write(self.path, document, state)

    def new_path(self) -> Path:
        """Choose a path for unsaved work that another document replaced."""
        return self.folder / f"replaced-{secrets.token_hex(6)}.bvd"

    def keep_replaced(self, path: Path, document: Document, state: WindowState) -> None:
        """Write unsaved work that another document replaced. Raises InputError."""
        with self._writing_access():
            _write(path, document, state)

    def prepare(self) -> None:
        """Take this window's lock ahead of time, so that `take_over` is quick."""
        with suppress(InputError), self._writing_access():
            pass

    def take_over(self, path: Path) -> None:
        """Make a file that was left behind this window's own, unless another window was quicker."""
        with suppress(InputError), self._writing_access():
            path.replace(self.path)
            self.path.touch()
            _delete(path)

    def release(self) -> None:
        """Release the lock as the window closes, and mark its file as the latest."""
        with self._writing, suppress(OSError):
            if self._lock:
                self._lock.release()
                self._lock = None
                self.path.with_suffix(".lock").unlink(missing_ok=True)
            if self.path.exists():
                self.path.touch()

    def last_left(self) -> Path | None:
        """Find the autosave of the window that ended last."""
        return next(filter(self._is_left_behind, self._newest_first(WINDOW_FILES)), None)

    def unsaved_work(self) -> Iterator[Autosaved]:
        """List the autosaves that are the only copy of their work, newest first."""
        return (autosave for autosave in self._left_behind() if autosave.state.is_only_copy)

    def remembered_datasets(self) -> tuple[Scene, ...]:
        """Read the datasets that the latest window remembered, for one that starts on something else. Empty on failure."""
        for path in self._newest_first(WINDOW_FILES)[:1]:
            with suppress(InputError), read_archive(path) as (index, get):
                return scenes_to_remember(DocumentReader(index, get, path, private=True).one_scene(with_results=False))
        return ()

    def tidy(self) -> None:
        """Delete what other windows left that holds no unsaved work, and what a crash left half written."""
        for autosave in self._left_behind():
            if not autosave.state.is_only_copy:
                _delete(autosave.path)
        for lock in self.folder.glob("window-*.lock"):
            path = lock.with_suffix(".bvd")
            if not path.exists() and self._is_left_behind(path):
                _delete(path)

    def delete(self, path: Path) -> None:
        """Delete one of `unsaved_work`, unless a window has taken it over."""
        if self._is_left_behind(path):
            _delete(path)

    def delete_all(self) -> None:
        """Delete all but the documents of open windows, also what could not be read."""
        for path in [*self.folder.glob("*.bvd"), *self.folder.glob("*.damaged")]:
            self.delete(path)

    def put_away_damaged(self, path: Path) -> Path:
        """Rename a damaged file, so that it is reported once and stays for whoever can mend it. Returns its new path."""
        with suppress(OSError):
            return path.replace(path.with_suffix(".damaged"))
        return path

    @contextmanager
    def _writing_access(self) -> Iterator[None]:
        """Hold this window's lock on disk, and keep other threads from writing."""
        with self._writing:
            checkpoint()  # a write that was cancelled while it waited must not follow a newer one
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if self._lock is None:
                    lock = _lock_of(self.path)
                    lock.acquire(timeout=LOCK_SECONDS)
                    self._lock = lock
                yield
            except OSError as error:
                raise InputError(f"Cannot write in {self.folder}: {error.strerror or error}.") from error

    def _left_behind(self) -> Iterator[Autosaved]:
        for path in filter(self._is_left_behind, self._newest_first("*.bvd")):
            try:
                with read_archive(path) as (index, _):
                    status = path.stat()
                    state = WindowState.parse(index["window"])
                    scenes = len(index["scenes"])
                    autosave = Autosaved(path, status.st_mtime, status.st_size, state, scenes, has_rows(index))
            except InputError:
                continue
            yield autosave

    def _is_left_behind(self, path: Path) -> bool:
        if path == self.path:
            return False
        if not path.with_suffix(".lock").exists():
            return True
        try:
            with _lock_of(path).acquire(timeout=0):
                return True
        except OSError:  # filelock's Timeout is one
            return False

    def _newest_first(self, pattern: str) -> list[Path]:
        times = {}
        for path in self.folder.glob(pattern):
            with suppress(OSError):  # another window has just taken it
                times[path] = path.stat().st_mtime_ns
        return sorted(times, key=times.__getitem__, reverse=True)


def read_autosave(path: Path) -> tuple[Document, WindowState]:
    """Read an autosave's document and window state. Raises InputError."""
    with read_archive(path) as (index, get):
        return DocumentReader(index, get, path, private=True).document(), WindowState.parse(index["window"])


def _write(path: Path, document: Document, state: WindowState) -> None:
    writer = DocumentWriter(path, private=True)
    index = writer.index(redact_for_autosave(document)) | {"window": state.mapping()}
    # Compressing would take a core from the run.
    write_archive(path, index, writer.arrays, inputs=(), permissions=OWNER_ONLY, compress=False)


def _lock_of(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # late, to keep it out of the launch

    return FileLock(path.with_suffix(".lock"), thread_local=False)


def _delete(path: Path) -> None:
    for file in (path, path.with_suffix(".lock"), *path.parent.glob(f".{path.name}.*.part")):
        with suppress(OSError):
            file.unlink()
