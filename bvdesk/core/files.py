"""Reading users' files, with errors that name the cause."""

import errno
from pathlib import Path
from typing import NamedTuple

from bvdesk.core.errors import InputError
from bvdesk.core.windows_paths import IS_WINDOWS, openable_path

MEGABYTE = 1_000_000
# Among more encodings than these, a table's few letters are too little to go by: "°C" is taken for Thai.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def check_readable(path: Path, limit: int) -> Path:
    """Return the path to open. Raises InputError for anything but a readable file of at most `limit` bytes."""
    try:
        openable = openable_path(path)
        size = openable.stat().st_size
        if not openable.is_file():
            raise OSError(0, "it is not a file")
        openable.open("rb").close()
    except OSError as error:
        may_be_locked = IS_WINDOWS and error.errno == errno.EACCES
        advice = " If another program has it open, close it there." if may_be_locked else ""
        raise InputError(f"Cannot read {path}: {error.strerror}.{advice}") from error
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if size > limit:
        raise InputError(f"{path.name} is {size / MEGABYTE:,.1f} MB; the limit is {limit / MEGABYTE:,.0f} MB.")
    return openable


def read_text(path: Path, limit: int) -> str:
    """Read a text file of at most `limit` bytes, in any of `ENCODINGS`."""
    return decode(check_readable(path, limit).read_bytes(), path.name)[0]


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """Decode the content of the file called `name`. Return its text, and the encoding that was used."""
    if not encoding:
        import chardet  # late, since it is slow to load

        encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)["encoding"]
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff"), encoding or "utf-8"
    except (ValueError, LookupError) as error:
        raise InputError(f"{name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}: {error}.") from None


class Stamp(NamedTuple):
    """A file's path, size and times, which differ once it has been changed or replaced."""

    path: Path
    size: int
    modified: int
    changed: int  # differs even after a copy that keeps the time of modification


def stamp_of(path: Path | None) -> Stamp | None:
    """Return a file's stamp, or None if there is no such file."""
    if path is None:
        return None
    try:
        status = openable_path(path).stat()
    except (OSError, ValueError):
        return None
    return Stamp(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


FileStamp = tuple[int, int]  # size and time of modification, which stay the same when a file's permissions change


def file_stamp(path: Path) -> FileStamp | None:
    """Return the part of a file's stamp that only a change of its content alters, or None if there is no such file."""
    stamp = stamp_of(path)
    return (stamp.size, stamp.modified) if stamp else None
