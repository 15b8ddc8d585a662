"""Reading users' files, with errors that name the cause."""

import errno
from pathlib import Path
from typing import NamedTuple

from bvdesk.core.errors import InputError
from bvdesk.core.windows_paths import IS_WINDOWS, reachable

MEGABYTE = 1_000_000
# Among more encodings than these, a table's few letters are too little to go by: "°C" is taken for Thai.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def readable(path: Path, limit: int) -> Path:
    """The path to open. Refuses anything but a readable file of at most `limit` bytes."""
    try:
        found = reachable(path)
        size = found.stat().st_size
        if not found.is_file():
            raise OSError(0, "it is not a file")
        found.open("rb").close()
    except OSError as error:
        advice = (
            " If another program has it open, close it there." if IS_WINDOWS and error.errno == errno.EACCES else ""
        )
        raise InputError(f"Cannot read {path}: {error.strerror}.{advice}") from error
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if size > limit:
        raise InputError(f"{path.name} is {size / MEGABYTE:,.1f} MB; the limit is {limit / MEGABYTE:,.0f} MB.")
    return found


def read_text(path: Path, limit: int) -> str:
    return decode(readable(path, limit).read_bytes(), path.name)[0]


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text of the file called `name`, and the encoding that it was read in."""
    import chardet  # late, to keep it out of the launch

    encoding = encoding or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)["encoding"]
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff"), encoding or "utf-8"
    except (ValueError, LookupError) as error:
        raise InputError(f"{name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}: {error}.") from None


class Stamp(NamedTuple):
    """Differs once a file has been changed or replaced."""

    path: Path
    size: int
    modified: int
    changed: int  # which a copy that keeps the time of modification still moves


def stamp_of(path: Path | None) -> Stamp | None:
    """None if there is no such file."""
    try:
        status = reachable(path).stat() if path else None
    except (OSError, ValueError):
        return None
    return Stamp(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns) if path and status else None


FileStamp = tuple[int, int]  # size and time of change, which stay the same when a file's permissions change


def file_stamp(path: Path) -> FileStamp | None:
    stamp = stamp_of(path)
    return (stamp.size, stamp.modified) if stamp else None
