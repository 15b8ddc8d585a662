"""The outside of a .bvd file: a zip of a JSON index and .npy arrays, which hold plain numbers and never a pickle."""

import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, check_readable
from bvdesk.core.safe_write import Inputs, open_atomic
from bvdesk.core.samples import Array
from bvdesk.core.windows_paths import openable_path
from bvdesk.document.storage.migrations import VERSION, Json, migrated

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
)


class Arrays:
    """The arrays that are to be written. Steps share some, such as the truth, and each is stored once."""

    def __init__(self) -> None:
        self.by_name: dict[str, Array] = {}
        self._names: dict[int, str] = {}

    def put(self, array: Array) -> str:
        """Add an array, and return its name in the file."""
        name = self._names.setdefault(id(array), f"arrays/{len(self._names)}.npy")
        self.by_name[name] = array
        return name

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.by_name.values())


def write_archive(
    path: Path, index: Json, arrays: Arrays, inputs: Inputs, permissions: int, compress: bool = True
) -> None:
    """Write a .bvd file. Raises InputError, also if the file would be too large to read."""
    text = json.dumps({"format": FORMAT, "version": VERSION, **index}, allow_nan=False)
    if len(text) > INDEX_LIMIT:
        raise InputError(
            f"The settings and tables of numbers are over the {INDEX_LIMIT // MEGABYTE} MB that a file may hold."
        )
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with open_atomic(path, inputs, permissions) as file, zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        archive.writestr(INDEX, text)
        for name, array in arrays.by_name.items():
            checkpoint()
            with archive.open(name, "w", force_zip64=array.nbytes > 2**30) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


@contextmanager
def read_archive(path: Path) -> Iterator[tuple[Json, Callable[[str], Array]]]:
    """Open a .bvd file, and yield its index in the current version, and a function that reads an array by name.

    Whatever shows the file to be damaged, here or in the body of the `with`, becomes an InputError that names it.
    """
    readable_path = check_readable(path, _memory_bytes())
    try:
        with zipfile.ZipFile(readable_path) as archive:
            arrays = _StoredArrays(archive)
            yield migrated(_read_index(archive), arrays.get, arrays.add), arrays.get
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


class _StoredArrays:
    """The arrays of an open file. Each is read once, when it is first asked for. A migration may add others."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._by_name: dict[str, Array] = {}

    def get(self, name: str) -> Array:
        if name not in self._by_name:
            self._by_name[name] = _read_array(self._archive, name)
        return self._by_name[name]

    def add(self, array: Array) -> str:
        name = f"migrated/{len(self._by_name)}"
        self._by_name[name] = array
        return name


def _memory_bytes() -> int:
    """The computer's memory. It is the only limit on a file's arrays, so that whatever can be run can be saved and opened."""
    return psutil.virtual_memory().total


def _read_index(archive: zipfile.ZipFile) -> Json:
    if INDEX not in archive.namelist():
        raise _RefusalError("is a zip file, but not a bvdesk result")
    if archive.getinfo(INDEX).file_size > INDEX_LIMIT:
        raise _RefusalError(f"is too large: its settings and tables of numbers may take {INDEX_LIMIT // MEGABYTE} MB")
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > _memory_bytes():
        raise _RefusalError(
            f"is too large: it unpacks to {unpacked // MEGABYTE:,} MB, which is more than the memory here"
        )
    index = json.loads(archive.read(INDEX))
    if not isinstance(index, dict) or index.get("format") != FORMAT:
        raise _RefusalError("is not a bvdesk result")
    if index["version"] > VERSION:
        raise _RefusalError(
            f"has format version {index['version']}, from a newer bvdesk; this one reads up to version {VERSION}"
        )
    return index


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    """Read an array of plain numbers, after checking that its header claims no more than the file holds."""
    checkpoint()
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        described_bytes = math.prod(shape) * dtype.itemsize
        stored_bytes = archive.getinfo(name).file_size - member.tell()
        if dtype.kind not in "biuf" or described_bytes != stored_bytes:
            raise ValueError(f"{name} is not the array of numbers that its header describes")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
