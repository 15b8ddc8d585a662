"""The arrays of a .bvd file. They hold plain numbers, and never a pickle.

A sweep gives thousands of arrays of a few shapes. Those of one shape are stored as a stack, which is one .npy file with a
further first axis, compressed by Zstandard. The name "arrays/2.npy.zst#5" stands for item 5 of that stack.
"""

import io
import math
import sys
from collections.abc import Callable, Hashable, Iterable
from typing import IO
from zipfile import ZipFile

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.files import MEGABYTE
from bvdesk.core.samples import Array
from bvdesk.core.threads import map_on_threads
from bvdesk.document.storage.migrations import Json, Put

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Encode = Callable[[Put], Json]  # turns a result, a table or a picture into JSON, and puts its arrays

DAMAGE_ERROR = zstd.ZstdError
FOLDER = "arrays/"
SUFFIX = ".npy.zst"
QUICK_LEVEL = 1  # of compression
FULL_STACK_BYTES = 16 * MEGABYTE  # so that a large result is shared among the cores
CHUNK_BYTES = MEGABYTE  # between checkpoints


class Arrays:
    """The arrays that are to be written. Steps share some, such as the truth, and each is stored once."""

    def __init__(self, level: int = QUICK_LEVEL) -> None:
        self.level = level
        self.stacks: dict[str, list[Array]] = {}  # by their names in the file
        self._names: dict[int, str] = {}
        self._growing: dict[Hashable, str] = {}  # the stack that takes the next array of each layout
        self._parts: dict[Hashable, Json] = {}

    def store(self, key: Hashable, encode: Encode) -> Json:
        """Encode a part of a document, once for each key. It gets stacks of its own, so that it can be read alone."""
        if key not in self._parts:
            self._growing.clear()
            self._parts[key] = encode(self.put)
        return self._parts[key]

    def put(self, array: Array) -> str:
        """Add an array, and return its name in the file."""
        if id(array) not in self._names:
            layout = (array.dtype, array.shape, np.isfortran(array))
            stack_name = self._growing.setdefault(layout, f"{FOLDER}{len(self.stacks)}{SUFFIX}")
            stack = self.stacks.setdefault(stack_name, [])
            self._names[id(array)] = f"{stack_name}#{len(stack)}"
            stack.append(array)
            if (
                np.isfortran(array) or len(stack) * array.nbytes >= FULL_STACK_BYTES
            ):  # only alone does it keep that order
                del self._growing[layout]
        return self._names[id(array)]

    @property
    def nbytes(self) -> int:
        return sum(len(stack) * stack[0].nbytes for stack in self.stacks.values())


def compress_stack(stack: list[Array], level: int) -> bytes:
    """Make the content of a stack's file. It is what `np.save` would write of `np.stack`, without that copy."""
    header = np.lib.format.header_data_from_array_1_0(stack[0]) | {"shape": (len(stack), *stack[0].shape)}
    content = io.BytesIO()
    with zstd.ZstdFile(content, "w", level=level) as file:
        np.lib.format.write_array_header_1_0(file, header)
        for array in stack:
            for chunk in _chunks(array.ravel("F" if header["fortran_order"] else "C")):
                file.write(chunk.data)
    return content.getvalue()


class StoredArrays:
    """The arrays of an open file. Each is read once, when it is first asked for. A migration may add others.

    Up to format version 3, each array was a .npy file of its own, which the zip compressed.
    """

    def __init__(self, archive: ZipFile, max_bytes: int) -> None:
        self._archive = archive
        self._bytes_left = max_bytes
        self._by_name: dict[str, Array] = {}

    def get(self, name: str) -> Array:
        if name not in self._by_name:
            stack_name, _, item = name.partition("#")
            self._by_name[name] = self.get(stack_name)[int(item)] if item else self._read(name)
        return self._by_name[name]

    def add(self, array: Array) -> str:
        name = f"migrated/{len(self._by_name)}"
        self._by_name[name] = array
        return name

    def read_all(self) -> None:
        """Read every array now, on all cores. `get` then needs the file no more."""
        map_on_threads(self.get, [name for name in self._archive.namelist() if name.endswith((SUFFIX, ".npy"))])

    def _read(self, name: str) -> Array:
        with self._archive.open(name) as member:
            if not name.endswith(SUFFIX):
                return self._read_npy(member, name)
            with zstd.ZstdFile(member) as file:
                return self._read_npy(file, name)

    def _read_npy(self, file: "IO[bytes] | zstd.ZstdFile", name: str) -> Array:
        """Read an array of plain numbers that is just as large as its header says, and that fits in memory."""
        mismatch = ValueError(f"{name} is not the array of numbers that its header describes")
        np.lib.format.read_magic(file)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
        size = math.prod(shape)
        self._bytes_left -= size * dtype.itemsize
        if dtype.kind not in "biuf" or min(shape, default=0) < 0 or self._bytes_left < 0:
            raise mismatch
        values = np.empty(size, dtype)
        for chunk in _chunks(values):
            content = file.read(len(chunk))
            if len(content) < len(chunk):
                raise mismatch
            chunk[:] = np.frombuffer(content, np.uint8)
        if file.read(1):  # at the end, the zip also checks its checksum
            raise mismatch
        return values.reshape(shape, order="F" if is_fortran else "C")


def _chunks(values: Array) -> Iterable[Array]:
    """Cut a flat array into views of its bytes, with a checkpoint before each."""
    content = values.view(np.uint8)
    for start in range(0, len(content), CHUNK_BYTES):
        checkpoint()
        yield content[start : start + CHUNK_BYTES]
