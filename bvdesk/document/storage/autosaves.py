"""Where windows leave their documents, so that the next launch can go on from there.

An autosave is a .bvd file with a folder of `parts`, and a lock that the system releases however the process ends:

    window-ID.bvd      the document of a window; or replaced-ID.bvd, unsaved work that another document replaced
    ID.parts/          its results, tables and pictures
    window-ID.lock     held by whoever writes or deletes any of these, and by a window for as long as they are its own

An autosave whose lock is free was left behind, and another window may take it over. Unsaved work stays until the user opens
or deletes it.
"""

import os
import secrets
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from bvdesk.core.assets import data_folder
from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError
from bvdesk.core.files import FileStamp, file_stamp
from bvdesk.core.safe_write import OWNER_ONLY
from bvdesk.core.settings import Settings
from bvdesk.document import Document, Scene
from bvdesk.document.edits import scenes_to_remember
from bvdesk.document.privacy.disclosure import redact_for_autosave
from bvdesk.document.storage.archive import read_archive, write_archive
from bvdesk.document.storage.document_format import DocumentReader, DocumentWriter, has_rows, without_lost_results
from bvdesk.document.storage.parts import PartFiles, PartReader, PartWriter, delete_other_parts, parts_bytes
from bvdesk.document.storage.stacks import Arrays

if TYPE_CHECKING:
    from filelock import BaseFileLock

WINDOW_FILES = "window-*.bvd"
LOCK_SECONDS = 5  # to wait while another window checks whether a lock is free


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


@dataclass(frozen=True, eq=False)
class Work:
    """A document and its window's state, with the autosave that holds them or is to."""

    path: Path
    document: Document
    state: WindowState
    stamp: FileStamp | None = None  # of the autosave, if they were read from it
    part_files: PartFiles = field(default_factory=dict)  # likewise
    has_lost_results: bool = False  # whose parts were missing or damaged

    @classmethod
    def read(cls, path: Path) -> "Work":
        """Read an autosave. Results can be run again, so the loss of one must not cost the words. Raises InputError."""
        stamp = file_stamp(path)
        parts = PartReader(_parts_folder(path))
        with read_archive(path, whole=True) as (index, get):
            lost_parts = parts.read_ahead(index.get("parts", ()))
            document = DocumentReader(without_lost_results(index, lost_parts), get, path, parts).document()
            return cls(path, document, WindowState.parse(index["window"]), stamp, parts.files, bool(lost_parts))


class AutosaveFolder:
    """One window's access to the autosaves. Its methods may be called from any thread."""

    def __init__(self) -> None:
        self.folder = data_folder() / "autosave"
        self.path = self.folder / f"window-{secrets.token_hex(6)}.bvd"
        self._lock: BaseFileLock | None = None
        self._writing = threading.Lock()
        self._part_files: PartFiles = {}  # those of this window that need not be written again

    def is_empty(self) -> bool:
        return not self._newest_first("*.bvd")

    def write(self, document: Document, state: WindowState) -> None:
        """Write this window's autosave. Raises InputError."""
        with self._writing_access():
            parts = PartWriter(_parts_folder(self.path), self._part_files)
            try:
                _write(self.path, document, state, parts)
            finally:  # a write that was cut short leaves its parts to the next
                _delete_unused_parts(self.path, spared=parts.files.values())
                known = self._part_files | parts.files
                self._part_files = {key: file for key, file in known.items() if os.path.exists(file)}  # noqa: PTH110  (it never raises)

    def new_path(self) -> Path:
        """Choose a path for unsaved work that another document replaced."""
        return self.folder / f"replaced-{secrets.token_hex(6)}.bvd"

    def keep_replaced(self, path: Path, document: Document, state: WindowState) -> None:
        """Write unsaved work that another document replaced. Raises InputError."""
        with self._writing_access(), _locked(path, LOCK_SECONDS):
            try:
                _write(path, document, state, PartWriter(_parts_folder(path), self._part_files))
            finally:
                _delete_unused_parts(path)

    def prepare(self) -> None:
        """Take this window's lock ahead of time, so that `take_over` is quick."""
        with suppress(InputError), self._writing_access():
            pass

    def take_over(self, work: Work) -> bool:
        """Make an autosave that was left behind this window's own, in place of the one that it had.

        Return False if it is not on the disk as it was read, as when another window was quicker.
        """
        with suppress(InputError), self._writing_access():
            if not _is_unchanged(work):
                return False
            lock = _lock_of(work.path)
            lock.acquire(timeout=LOCK_SECONDS)
            try:
                if not _is_unchanged(work):
                    return False
                work.path.touch()
                path = work.path.replace(self.folder / f"window-{_id_of(work.path)}.bvd")
                _delete_files(self.path)
                self._unlock()
                self.path, self._lock, self._part_files = path, lock, work.part_files
                _delete_unused_parts(path)
                return True
            finally:
                if self._lock is not lock:
                    _release(lock)
        return False

    def release(self) -> None:
        """Mark this window's file as the latest, and release its lock, as the window closes."""
        with self._writing:
            with suppress(OSError):
                if self.path.exists():
                    self.path.touch()
            self._unlock()
            self._part_files = {}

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
                reader = DocumentReader(index, get, path, PartReader(_parts_folder(path)))
                return scenes_to_remember(reader.one_scene(with_results=False))
        return ()

    def tidy(self) -> None:
        """Delete what other windows left that holds no unsaved work, and what a crash left half written."""
        for autosave in self._left_behind():
            if not autosave.state.is_only_copy:
                self.delete(autosave.path)
        self._delete_remnants()

    def delete(self, path: Path) -> None:
        """Delete one of `unsaved_work`, unless a window has taken it over."""
        with suppress(OSError), _locked(path):
            if path.exists():  # otherwise its parts may have gone with it to a new name
                _delete_files(path)

    def delete_all(self) -> None:
        """Delete all but the documents of open windows, also what could not be read."""
        for path in [*self.folder.glob("*.bvd"), *self.folder.glob("*.damaged")]:
            self.delete(path)
        self._delete_remnants()

    def put_away_damaged(self, path: Path) -> Path | None:
        """Rename a damaged file, so that it is reported once and stays for whoever can mend it.

        Return its new path, or None if it could not be read because another window has just taken it over.
        """
        if not (path.exists() and self._is_left_behind(path)):
            return None
        with suppress(OSError):
            return path.replace(path.with_suffix(".damaged"))
        return path

    def _delete_remnants(self) -> None:
        """Delete the parts and locks that no autosave needs, and half-written files. Only a crash leaves any."""
        for autosave_id in {_id_of(path) for path in [*self.folder.glob("*.parts"), *self.folder.glob("*.lock")]}:
            path = self.folder / f"window-{autosave_id}.bvd"
            with suppress(OSError), _locked(path):
                owner = next(filter(Path.exists, _possible_files(path)), None)
                if owner:
                    _delete_unused_parts(owner)
                else:
                    _delete_files(path)

    def _unlock(self) -> None:
        if self._lock:
            _release(self._lock)
            self._lock = None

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
                    size = status.st_size + parts_bytes(_parts_folder(path))
                    autosave = Autosaved(path, status.st_mtime, size, state, scenes, has_rows(index))
            except InputError:
                continue
            yield autosave

    def _is_left_behind(self, path: Path) -> bool:
        if path == self.path:
            return False
        if not _lock_file(path).exists():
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


def _write(path: Path, document: Document, state: WindowState, parts: PartWriter) -> None:
    index = DocumentWriter(path, parts).index(redact_for_autosave(document))
    index |= {"window": state.mapping(), "parts": [file.name for file in parts.files.values()]}
    write_archive(path, index, Arrays(), inputs=(), permissions=OWNER_ONLY)


def _is_unchanged(work: Work) -> bool:
    """Whether the work's autosave is as it was read. One that this window wrote, and never read, need only be there."""
    stamp = file_stamp(work.path)
    return stamp is not None and work.stamp in (None, stamp)


def _id_of(path: Path) -> str:
    return path.stem.removeprefix("window-").removeprefix("replaced-")


def _possible_files(path: Path) -> list[Path]:
    """List the names that the file of this autosave may have."""
    stems = (f"window-{_id_of(path)}", f"replaced-{_id_of(path)}")
    return [path.with_name(stem + suffix) for stem in stems for suffix in (".bvd", ".damaged")]


def _parts_folder(path: Path) -> Path:
    return path.with_name(f"{_id_of(path)}.parts")


def _lock_file(path: Path) -> Path:
    return path.with_name(f"window-{_id_of(path)}.lock")


def _lock_of(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # late, to keep it out of the launch

    return FileLock(_lock_file(path), thread_local=False)


@contextmanager
def _locked(path: Path, seconds: float = 0) -> Iterator[None]:
    """Hold an autosave's lock. Raises OSError if someone else does for longer than `seconds`, also this window."""
    lock = _lock_of(path)
    lock.acquire(timeout=seconds)
    try:
        yield
    finally:
        _release(lock)


def _release(lock: "BaseFileLock") -> None:
    """Release a lock, and delete its file while nobody else can hold it. Windows refuses that, and filelock does it there."""
    with suppress(OSError):
        Path(lock.lock_file).unlink()
    lock.release()


def _delete_unused_parts(path: Path, spared: Iterable[Path] = ()) -> None:
    """Delete the parts that the autosave on the disk does not name. If it cannot be read, they all stay."""
    names = {file.name for file in spared}
    with suppress(InputError, OSError):
        if path.exists():
            with read_archive(path) as (index, _):
                names.update(index.get("parts", ()))
        delete_other_parts(_parts_folder(path), names)
        _delete_half_written(path)


def _delete_half_written(path: Path) -> None:
    for file in path.parent.glob(f".*-{_id_of(path)}.bvd.*.part"):
        file.unlink()


def _delete_files(path: Path) -> None:
    """Delete an autosave, and only then its parts."""
    with suppress(OSError):
        path.unlink(missing_ok=True)
        shutil.rmtree(_parts_folder(path), ignore_errors=True)
        _delete_half_written(path)
