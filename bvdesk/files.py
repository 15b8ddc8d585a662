"""Reading users' files, with errors that name the cause."""

import math
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from bvdesk.errors import InputError

MEGABYTE = 1_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # almost any bytes are Windows-1252, so it comes last


def check_readable(path: Path, limit: int) -> None:
    """Refuse anything but a readable file of at most `limit` bytes."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise OSError(0, "it is not a file")
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if size > limit:
        raise InputError(f"{path.name} is {size / MEGABYTE:,.1f} MB; the limit is {limit / MEGABYTE:,.0f} MB.")


def read_text(path: Path, limit: int, encoding: str | None = None) -> str:
    check_readable(path, limit)
    if encoding:
        try:
            return path.read_bytes().decode(encoding).removeprefix("\ufeff")
        except (ValueError, LookupError) as error:
            raise InputError(f"{path.name} cannot be read as {encoding}: {error}.") from None
    readings = charset_normalizer.from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=math.inf)
    text = min(readings, key=lambda reading: reading.encoding == ENCODINGS[-1], default=None)
    if text is None:
        raise InputError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(text)


class Stamp(NamedTuple):
    """Differs once a file has been changed or replaced."""

    path: Path
    size: int
    modified: int
    changed: int  # which a copy that keeps the time of modification still moves


def stamp_of(path: Path | None) -> Stamp | None:
    """None if there is no such file."""
    try:
        status = path.stat() if path else None
    except (OSError, ValueError):
        return None
    return Stamp(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns) if path and status else None
