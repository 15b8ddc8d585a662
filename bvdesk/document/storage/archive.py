"""The outside of a .bvd file: a zip of a JSON index and the arrays that it names."""

import json
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, check_readable
from bvdesk.core.safe_write import Inputs, open_atomic
from bvdesk.core.threads import map_on_threads
from bvdesk.core.windows_paths import openable_path
from bvdesk.document.storage.migrations import VERSION, Get, Json, migrated
from bvdesk.document.storage.packed import DAMAGE_ERROR
from bvdesk.document.storage.stacks import Arrays, StoredArrays

FORMAT = "bvdesk result"
INDEX = "result.json"
INDEX_LIMIT = 500 * MEGABYTE  # the largest study, of 30,000 rows of results, takes a fifth of this at most

# What an index or an array that is not as it should be can raise.
_DAMAGE_ERRORS = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    RuntimeError,
    OSError,
    EOFError,
    zlib.error,
    DAMAGE_ERROR,
)


def write_archive(path: Path, index: Json, arrays: Arrays, inputs: Inputs, permissions: int) -> None:
    """Write a .bvd file. Raises InputError, also if the file would be too large to read."""
    text = json.dumps({"format": FORMAT, "version": VERSION, "array_bytes": arrays.nbytes, **index}, allow_nan=False)
    if len(text) > INDEX_LIMIT:
        raise InputError(
            f"The settings and tables of numbers are over the {INDEX_LIMIT // MEGABYTE} MB that a file may hold."
        )
    writing = threading.Lock()

    def add_stack(name: str) -> None:
        content = arrays.compressed(name)
        with writing:
            archive.writestr(name, content)

    with open_atomic(path, inputs, permissions) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(INDEX, text, zipfile.ZIP_DEFLATED, compresslevel=1)
        map_on_threads(add_stack, arrays.stacks)


@contextmanager
def read_archive(path: Path, whole: bool = False) -> Iterator[tuple[Json, Get]]:
    """Open a .bvd file, and yield its index in the current version, and a function that reads an array by name.

    It is quicker to read the `whole` file at once, if all its arrays are needed.
    Whatever shows the file to be damaged, here or in the body of the `with`, becomes an InputError that names it.
    """
    readable_path = check_readable(path, _memory_bytes())
    try:
        with zipfile.ZipFile(readable_path) as archive:
            index = _read_index(archive)
            arrays = StoredArrays(archive, _memory_bytes())
            if whole:
                arrays.read_all()
            yield migrated(index, arrays.get, arrays.add), arrays.get
    except _RefusalError as refusal:
        raise InputError(f"{path.name} {refusal}.") from None
    except zipfile.BadZipFile as error:
        with readable_path.open("rb") as file:
            cause = f"is truncated or damaged ({error})" if file.read(2) == b"PK" else "is not a bvdesk result"
        raise InputError(f"{path.name} {cause}.") from None
    except _DAMAGE_ERRORS as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{path.name} is damaged: {cause}") from None


def is_archive(path: Path) -> bool:
    """Whether the file is a .bvd, whatever its name."""
    try:
        with zipfile.ZipFile(openable_path(path)) as archive:
            return INDEX in archive.namelist()
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return False


class _RefusalError(Exception):
    """Why a file that is not damaged cannot be opened. The message continues a sentence that starts with its name."""


def _memory_bytes() -> int:
    """The computer's memory. It is the only limit on a file's arrays, so that whatever can be run can be saved and opened."""
    return psutil.virtual_memory().total


def _read_index(archive: zipfile.ZipFile) -> Json:
    if INDEX not in archive.namelist():
        raise _RefusalError("is a zip file, but not a bvdesk result")
    if archive.getinfo(INDEX).file_size > INDEX_LIMIT:
        raise _RefusalError(f"is too large: its settings and tables of numbers may take {INDEX_LIMIT // MEGABYTE} MB")
    _check_fits_in_memory(sum(member.file_size for member in archive.infolist()))
    index = json.loads(archive.read(INDEX))
    if not isinstance(index, dict) or index.get("format") != FORMAT:
        raise _RefusalError("is not a bvdesk result")
    if index["version"] > VERSION:
        raise _RefusalError(
            f"has format version {index['version']}, from a newer bvdesk; this one reads up to version {VERSION}"
        )
    _check_fits_in_memory(index.get("array_bytes", 0))
    return index


def _check_fits_in_memory(unpacked: int) -> None:
    if unpacked > _memory_bytes():
        raise _RefusalError(
            f"is too large: it unpacks to {unpacked // MEGABYTE:,} MB, which is more than the memory here"
        )
