"""The one place that decides whether a path may be written, and that writes it.

There are two rules. No input is replaced, however its path is spelled. And a file that the user did not name is replaced
only if bvdesk wrote it, and nobody has changed it since.
"""

import errno
import hashlib
import os
import secrets
import stat
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from bvdesk.core.errors import InputError
from bvdesk.core.windows_paths import IS_WINDOWS, find_name_problem, openable_path, real_path

Inputs = Collection[Path]  # the files that were read, and so must not be replaced

CHECKSUM_PREFIX = "# bvdesk may replace this file as long as it is unchanged. Checksum: "
CHECKSUM_FILE = ".bvdesk-checksums"
# The widest permissions that a new file may get.
ANYONE = 0o777
OWNER_ONLY = 0o700


def check_writable(path: Path, inputs: Inputs) -> None:
    """Raise InputError if `path` cannot be written. Call it before long work; `open_atomic` calls it again."""
    with _report_errors(path):
        if IS_WINDOWS and (problem := find_name_problem(path.name)):
            raise OSError(errno.EINVAL, problem)
        for source in inputs:
            if _is_same_file(path, source):
                raise InputError(f"Cannot write {path}: it would replace the input {source}. Choose another name.")
        target = _resolve(path)
        if not target.parent.is_dir():
            raise OSError(errno.ENOENT, f"its folder does not exist ({os.strerror(errno.ENOENT)})")
        if not os.access(target.parent, os.W_OK):
            raise OSError(errno.EACCES, "its folder is read-only")
        if target.exists() and not target.is_file():
            raise OSError(errno.EINVAL, "it is not a file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "the file is read-only")
        if IS_WINDOWS and target.exists():
            with _explain_locked_file():
                target.open("r+b").close()


@contextmanager
def open_atomic(path: Path, inputs: Inputs, permissions: int = ANYONE) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only once it is whole and on the disk. It never allows more than `permissions`."""
    check_writable(path, inputs)
    target = _resolve(path)
    temporary = target.with_name(f".{target.name[:60]}.{secrets.token_hex(4)}.part")
    try:
        with _report_errors(path):
            with open(temporary, "xb", opener=partial(os.open, mode=0o666 & permissions)) as file:
                if target.exists():
                    temporary.chmod(stat.S_IMODE(target.stat().st_mode) & permissions)
                yield file
                file.flush()
                os.fsync(file.fileno())
            with _explain_locked_file():
                temporary.replace(target)
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_atomic(path: Path, content: bytes, inputs: Inputs, permissions: int = ANYONE) -> None:
    with open_atomic(path, inputs, permissions) as file:
        file.write(content)


def check_companion(path: Path, inputs: Inputs) -> None:
    """Raise InputError if a companion, which is a text file whose name bvdesk chose, cannot be written at `path`."""
    check_writable(path, inputs)
    with _report_errors(path):
        openable = openable_path(path)
        if openable.is_symlink() or (openable.exists() and not _has_valid_checksum(openable.read_bytes())):
            raise InputError(
                f"Nothing was written: {path} is in the way, and it was edited, or this version of bvdesk did not write it. "
                "Move it away, or choose another name."
            )


def write_companion(path: Path, text: str, inputs: Inputs) -> None:
    """Write `text` and a line with its checksum, which shows later edits.

    `text` must be whole lines, in a format whose comments start with #.
    """
    check_companion(path, inputs)
    write_atomic(path, text.encode() + _checksum_line(text.encode()), inputs)


class OutputFolder:
    """A folder that the user named, for files that bvdesk names. A hidden file there lists their checksums."""

    def __init__(self, folder: Path, names: Sequence[str], inputs: Inputs) -> None:
        """Make the folder. Raises InputError unless all of `names` may be written."""
        folder = openable_path(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
        self._folder = folder
        self._inputs = inputs
        self._checksum_file = folder / CHECKSUM_FILE
        check_companion(self._checksum_file, inputs)
        with _report_errors(self._checksum_file):
            text = self._checksum_file.read_text(encoding="utf-8") if self._checksum_file.exists() else ""
        self._entries = set(text.splitlines())
        self._check(names)
        self._entries = {self._entry_on_disk(name) for name in names if (folder / name).exists()}

    def write(self, name: str, content: bytes) -> None:
        self._check([name])
        self._entries.add(_entry(name, content))  # listed first, so that an interrupted run can be repeated
        write_companion(self._checksum_file, "".join(entry + "\n" for entry in sorted(self._entries)), self._inputs)
        write_atomic(self._folder / name, content, self._inputs)

    def _check(self, names: Sequence[str]) -> None:
        for name in names:
            check_writable(self._folder / name, self._inputs)
        if foreign := [name for name in names if self._is_foreign(name)]:
            examples = ", ".join(foreign[:3])
            if len(foreign) > 3:
                examples += f" and {len(foreign) - 3} more"
            raise InputError(
                f"{self._folder} holds files that were edited, or that this version of bvdesk did not write: {examples}. "
                "They are left as they are. Move them away, or choose another folder."
            )

    def _is_foreign(self, name: str) -> bool:
        path = self._folder / name
        return path.is_symlink() or (path.exists() and self._entry_on_disk(name) not in self._entries)

    def _entry_on_disk(self, name: str) -> str:
        with _report_errors(self._folder / name):
            return _entry(name, (self._folder / name).read_bytes())


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _checksum_line(content: bytes) -> bytes:
    return f"{CHECKSUM_PREFIX}{hashlib.sha256(content).hexdigest()[:16]}\n".encode()


def _has_valid_checksum(content: bytes) -> bool:
    body = content.rpartition(CHECKSUM_PREFIX.encode())[0]
    return content == body + _checksum_line(body)


def _is_same_file(first: Path, second: Path) -> bool:
    """Count names that differ only in letter case as one on every disk, since folders get copied between disks."""
    with suppress(OSError, ValueError):
        return bool(_locations(first) & _locations(second)) or _has_same_inode(first, second)
    return False


def _has_same_inode(first: Path, second: Path) -> bool:
    status = _resolve(first).stat()
    has_inodes = status.st_ino != 0  # some network drives give 0 for every file
    return has_inodes and os.path.samestat(status, _resolve(second).stat())


def _locations(path: Path) -> set[str]:
    """Return, in a form that can be compared, where the name itself is and where it leads if it is a link."""
    locations = (_resolve(path.parent) / path.name, _resolve(path))
    return {unicodedata.normalize("NFC", str(location)).casefold() for location in locations}


def _resolve(path: Path) -> Path:
    return openable_path(real_path(openable_path(path)))


@contextmanager
def _explain_locked_file() -> Iterator[None]:
    """Name the likely cause when Windows says only that access is denied."""
    try:
        yield
    except PermissionError as error:
        if not IS_WINDOWS:
            raise
        cause = (
            "another program, such as Excel, has it open, or it is protected. Close it there, or choose another name"
        )
        raise OSError(errno.EACCES, cause) from error


@contextmanager
def _report_errors(path: Path) -> Iterator[None]:
    """Turn an OSError into an InputError that names `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
