"""Reading and writing users' files, with errors that name the cause."""

import errno
import math
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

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


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:60]}.{secrets.token_hex(4)}.part")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only")
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
