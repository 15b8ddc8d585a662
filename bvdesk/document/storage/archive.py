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
from bvdesk.core.files import MEGABYTE, readable
from bvdesk.core.safe_write import Inputs, replacing
from bvdesk.core.samples import Array
from bvdesk.core.windows_paths import reachable
from bvdesk.document.storage.migrations import VERSION, Json, migrated

FORMAT = "bvdesk result"
INDEX = "result.json"
INDEX_LIMIT = 500 * MEGABYTE  # the largest study, of 30,000 rows of results, takes a fifth of this at most

# What an index or an array that is not as it should be can raise.
_DAMAGE = (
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
        """Its name in the file."""
        name = self._names.setdefault(id(array), f"arrays/{len(self._names)}.npy")
        self.by_name[name] = array
        return name

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.by_name.values())


def write_archive(
    path: Path, index: Json, arrays: Arrays, inputs: Inputs, permissions: int, compress: bool = True
) -> None:
    """Raises InputError, also rather than write what would be too large to read."""
    text = json.dumps({"format": FORMAT, "version": VERSION, **index}, allow_nan=False)
    if len(text) > INDEX_LIMIT:
        raise InputError(
            f"The settings and tables of numbers are over the {INDEX_LIMIT // MEGABYTE} MB that a file may hold."
        )
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with replacing(path, inputs, permissions) as file, zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        archive.writestr(INDEX, text)
        for name, array in arrays.by_name.items():
            checkpoint()
            with archive.open(name, "w", force_zip64=array.nbytes > 2**30) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


@contextmanager
def read_archive(path: Path) -> Iterator[tuple[Json, Callable[[str], Array]]]:
    """Gives the index, migrated to the present version, and a function from an array's name to the array.

    Whatever shows the file to be damaged, here or in the body of the `with`, becomes an InputError that names it.
    """
    found = readable(path, _memory_bytes())
    try:
        with zipfile.ZipFile(found) as archive:
            arrays = _StoredArrays(archive)
            yield migrated(_index(archive), arrays.get, arrays.add), arrays.get
    except _Refusal as refusal:
        raise InputError(f"{path.name} {refusal}.") from None
    except zipfile.BadZipFile as error:
        with found.open("rb") as file:
            cause = f"is truncated or damaged ({error})" if file.read(2) == b"PK" else "is not a bvdesk result"
        raise InputError(f"{path.name} {cause}.") from None
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{path.name} is damaged: {cause}") from None


def is_archive(path: Path) -> bool:
    """Whatever its name."""
    try:
        with zipfile.ZipFile(reachable(path)) as archive:
            return INDEX in archive.namelist()
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return False


class _Refusal(Exception):
    pass


class _StoredArrays:
    """Each is read once, when it is first asked for. A migration may add others."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._read = archive, dict[str, Array]()

    def get(self, name: str) -> Array:
        if name not in self._read:
            self._read[name] = _array(self._archive, name)
        return self._read[name]

    def add(self, array: Array) -> str:
        name = f"migrated/{len(self._read)}"
        self._read[name] = array
        return name


def _memory_bytes() -> int:
    """The only limit on a file's arrays, so that whatever can be run can be saved and opened."""
    return psutil.virtual_memory().total


def _index(archive: zipfile.ZipFile) -> Json:
    if INDEX not in archive.namelist():
        raise _Refusal("is a zip file, but not a bvdesk result")
    if archive.getinfo(INDEX).file_size > INDEX_LIMIT:
        raise _Refusal(f"is too large: its settings and tables of numbers may take {INDEX_LIMIT // MEGABYTE} MB")
    if (unpacked := sum(member.file_size for member in archive.infolist())) > _memory_bytes():
        raise _Refusal(f"is too large: it unpacks to {unpacked // MEGABYTE:,} MB, which is more than the memory here")
    index = json.loads(archive.read(INDEX))
    if not isinstance(index, dict) or index.get("format") != FORMAT:
        raise _Refusal("is not a bvdesk result")
    if index["version"] > VERSION:
        raise _Refusal(
            f"has format version {index['version']}, from a newer bvdesk; this one reads up to version {VERSION}"
        )
    return index


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    """Only plain numbers, and no more of them than the file holds."""
    checkpoint()
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, kind = np.lib.format.read_array_header_1_0(member)
        described, held = math.prod(shape) * kind.itemsize, archive.getinfo(name).file_size - member.tell()
        if kind.kind not in "biuf" or described != held:
            raise ValueError(f"{name} is not the array of numbers that its header describes")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
