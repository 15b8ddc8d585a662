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
from bvdesk.core.windows_paths import IS_WINDOWS, fault_in_name, reachable, real_path

Inputs = Collection[Path]

SEAL = "# bvdesk may replace this file as long as it is unchanged. Checksum: "
RECORD = ".bvdesk-checksums"
ANYONE, OWNER_ONLY = 0o777, 0o700  # the most that a file may allow


def check_writable(path: Path, inputs: Inputs) -> None:
    """Raises InputError. Call it before long work; `replacing` calls it again."""
    with _reporting(path):
        if IS_WINDOWS and (fault := fault_in_name(path.name)):
            raise OSError(errno.EINVAL, fault)
        for source in inputs:
            if _same_file(path, source):
                raise InputError(f"Cannot write {path}: it would replace the input {source}. Choose another name.")
        target = _real(path)
        if not target.parent.is_dir():
            raise OSError(errno.ENOENT, f"its folder does not exist ({os.strerror(errno.ENOENT)})")
        if not os.access(target.parent, os.W_OK):
            raise OSError(errno.EACCES, "its folder is read-only")
        if target.exists() and not target.is_file():
            raise OSError(errno.EINVAL, "it is not a file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "the file is read-only")
        if IS_WINDOWS and target.exists():
            with _held_elsewhere():
                target.open("r+b").close()


@contextmanager
def replacing(path: Path, inputs: Inputs, permissions: int = ANYONE) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on the disk. It never allows more than `permissions`."""
    check_writable(path, inputs)
    target = _real(path)
    draft = target.with_name(f".{target.name[:60]}.{secrets.token_hex(4)}.part")
    try:
        with _reporting(path):
            with open(draft, "xb", opener=partial(os.open, mode=0o666 & permissions)) as file:
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode) & permissions)
                yield file
                file.flush()
                os.fsync(file.fileno())
            with _held_elsewhere():
                draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def write(path: Path, content: bytes, inputs: Inputs, permissions: int = ANYONE) -> None:
    with replacing(path, inputs, permissions) as file:
        file.write(content)


def check_companion(path: Path, inputs: Inputs) -> None:
    """As `check_writable`, for a text file whose name bvdesk chose."""
    check_writable(path, inputs)
    with _reporting(path):
        there = reachable(path)
        if there.is_symlink() or (there.exists() and not _is_sealed(there.read_bytes())):
            raise InputError(
                f"Nothing was written: {path} is in the way, and it was edited, or this version of bvdesk did not write it. "
                "Move it away, or choose another name."
            )


def write_companion(path: Path, text: str, inputs: Inputs) -> None:
    """`text` is whole lines, in a format whose comments start with #. It gains a last line, which shows later edits."""
    check_companion(path, inputs)
    write(path, text.encode() + _seal(text.encode()), inputs)


class OutputFolder:
    """A folder that the user named, for files that bvdesk names. A hidden file there lists the checksums of those."""

    def __init__(self, folder: Path, names: Sequence[str], inputs: Inputs) -> None:
        """Raises InputError unless all of `names` may be written."""
        folder = reachable(folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
        self._folder, self._inputs, self._record = folder, inputs, folder / RECORD
        check_companion(self._record, inputs)
        with _reporting(self._record):
            self._ours = set(self._record.read_text(encoding="utf-8").splitlines()) if self._record.exists() else set()
        self._check(names)
        self._ours = {self._entry_on_disk(name) for name in names if (folder / name).exists()}

    def write(self, name: str, content: bytes) -> None:
        self._check([name])
        self._ours.add(_entry(name, content))  # listed first, so that an interrupted run can be repeated
        write_companion(self._record, "".join(entry + "\n" for entry in sorted(self._ours)), self._inputs)
        write(self._folder / name, content, self._inputs)

    def _check(self, names: Sequence[str]) -> None:
        for name in names:
            check_writable(self._folder / name, self._inputs)
        if foreign := [name for name in names if self._is_foreign(name)]:
            listed = ", ".join(foreign[:3]) + (f" and {len(foreign) - 3} more" if foreign[3:] else "")
            raise InputError(
                f"{self._folder} holds files that were edited, or that this version of bvdesk did not write: {listed}. "
                "They are left as they are. Move them away, or choose another folder."
            )

    def _is_foreign(self, name: str) -> bool:
        path = self._folder / name
        return path.is_symlink() or (path.exists() and self._entry_on_disk(name) not in self._ours)

    def _entry_on_disk(self, name: str) -> str:
        with _reporting(self._folder / name):
            return _entry(name, (self._folder / name).read_bytes())


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _seal(content: bytes) -> bytes:
    return f"{SEAL}{hashlib.sha256(content).hexdigest()[:16]}\n".encode()


def _is_sealed(content: bytes) -> bool:
    body = content.rpartition(SEAL.encode())[0]
    return content == body + _seal(body)


def _same_file(first: Path, second: Path) -> bool:
    """Names that differ only in letter case count as one on every disk, since folders get copied between disks."""
    with suppress(OSError, ValueError):
        return bool(_spellings(first) & _spellings(second)) or _share_an_inode(first, second)
    return False


def _share_an_inode(first: Path, second: Path) -> bool:
    """Some network drives have no inodes, and give 0 for every file."""
    one, other = _real(first).stat(), _real(second).stat()
    return one.st_ino != 0 and os.path.samestat(one, other)


def _spellings(path: Path) -> set[str]:
    """Where the name itself stands, and where it leads if it is a link."""
    places = (_real(path.parent) / path.name, _real(path))
    return {unicodedata.normalize("NFC", str(place)).casefold() for place in places}


def _real(path: Path) -> Path:
    return reachable(real_path(reachable(path)))


@contextmanager
def _held_elsewhere() -> Iterator[None]:
    """Windows says only that access is denied."""
    try:
        yield
    except PermissionError as error:
        if not IS_WINDOWS:
            raise
        held = "another program, such as Excel, has it open, or it is protected. Close it there, or choose another name"
        raise OSError(errno.EACCES, held) from error


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
