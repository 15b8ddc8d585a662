"""The arrays of a .bvd file. They hold plain numbers, and never a pickle.

A sweep gives thousands of arrays of a few shapes. Those of one shape are stored as a stack, which is one compressed .npy file
with a further first axis. The name "arrays/2.npy.zst#5" stands for item 5 of that stack.
"""

from collections.abc import Callable, Hashable
from typing import Any
from zipfile import ZipFile

import numpy as np

from bvdesk.core.files import MEGABYTE
from bvdesk.core.samples import Array
from bvdesk.core.threads import map_on_threads
from bvdesk.document.storage.migrations import Json, Put
from bvdesk.document.storage.packed import MISMATCH, Header, PackedArray, PackedStack, compress_stack

Encode = Callable[[Put], Json]  # turns a result, a table or a picture into JSON, and puts its arrays

SUFFIX = ".npy.zst"
QUICK_LEVEL = 1  # of compression
FULL_STACK_BYTES = 16 * MEGABYTE  # so that a large result is shared among the cores
FITS_AXES = 4  # of a stack of kept fits: steps, fits, points and outputs


class Arrays:
    """The arrays that are to be written. Steps share some, such as the truth, and each is stored once."""

    def __init__(self, level: int = QUICK_LEVEL) -> None:
        self.stacks: dict[str, list[Array] | bytes] = {}  # by their names in the file; bytes are compressed already
        self.nbytes = 0  # of them all, unpacked
        self._level = level
        self._names: dict[int, str] = {}  # by an array's id
        self._packed_names: dict[PackedStack, str] = {}
        self._growing: dict[Hashable, tuple[str, list[Array]]] = {}  # the stack that takes the next array of a layout
        self._parts: dict[Hashable, Json] = {}

    def store(self, key: Hashable, encode: Encode) -> Json:
        """Encode a part of a document, once for each key. It gets stacks of its own, so that it can be read alone."""
        if key not in self._parts:
            self._growing.clear()
            self._parts[key] = encode(self.put)
        return self._parts[key]

    def put(self, array: Array | PackedArray) -> str:
        """Add an array, and return its name in the file."""
        if isinstance(array, PackedArray):
            return self._put_packed(array)
        if id(array) not in self._names:
            layout = (array.dtype, array.shape, np.isfortran(array))
            if layout not in self._growing:
                stack: list[Array] = []
                self._growing[layout] = self._add_stack(stack), stack
            name, stack = self._growing[layout]
            self._names[id(array)] = f"{name}#{len(stack)}"
            stack.append(array)
            self.nbytes += array.nbytes
            is_full = len(stack) * array.nbytes >= FULL_STACK_BYTES
            if is_full or np.isfortran(array):  # only alone does an array keep that order
                del self._growing[layout]
        return self._names[id(array)]

    def compressed(self, name: str) -> bytes:
        """Make the content of a stack's file."""
        stack = self.stacks[name]
        return stack if isinstance(stack, bytes) else compress_stack(stack, self._level)

    def _put_packed(self, array: PackedArray) -> str:
        stack = array.stack
        content = stack.content
        if not isinstance(content, bytes):
            return self.put(np.asarray(array))
        if stack not in self._packed_names:
            self._packed_names[stack] = self._add_stack(content)
            self.nbytes += stack.header.nbytes
        return f"{self._packed_names[stack]}#{array.item}"

    def _add_stack(self, stack: list[Array] | bytes) -> str:
        name = f"arrays/{len(self.stacks)}{SUFFIX}"
        self.stacks[name] = stack
        return name


class StoredArrays:
    """The arrays of an open file. Each is read once, when it is first asked for. A migration may add others.

    Up to format version 3, each array was a .npy file of its own, which the zip compressed.
    """

    def __init__(self, archive: ZipFile, max_bytes: int) -> None:
        self._archive = archive
        self._bytes_left = max_bytes
        self._by_name: dict[str, Array] = {}
        self._stacks: dict[str, PackedStack] = {}

    def get(self, name: str, packed: bool = False) -> Any:
        """Return an array. If it may be `packed`, that is a PackedArray, unless it is in no stack."""
        stack_name, _, item = name.partition("#")
        if item and packed:
            return PackedArray(self._stack(stack_name), int(item))
        if name not in self._by_name:
            self._by_name[name] = self._stack(stack_name).unpacked()[int(item)] if item else self._read_single(name)
        return self._by_name[name]

    def add(self, array: Array) -> str:
        name = f"migrated/{len(self._by_name)}"
        self._by_name[name] = array
        return name

    def read_all(self) -> None:
        """Read every array now, on all cores. `get` then needs the file no more."""
        map_on_threads(self._read_ahead, self._archive.namelist())

    def _read_ahead(self, name: str) -> None:
        """Read a member, and unpack it unless it may be the kept fits, which are left packed."""
        if name.endswith(".npy"):
            self.get(name)
        elif name.endswith(SUFFIX) and len(self._stack(name).header.shape) < FITS_AXES:
            self._stack(name).unpacked()

    def _stack(self, name: str) -> PackedStack:
        if name not in self._stacks:
            stack = PackedStack(self._archive.read(name))  # the zip checks its checksum
            self._count(stack.header)
            self._stacks[name] = stack
        return self._stacks[name]

    def _read_single(self, name: str) -> Array:
        with self._archive.open(name) as member:
            header = Header.read(member)
            self._count(header)
            return header.read_array(member)

    def _count(self, header: Header) -> None:
        """Refuse headers that together claim more than fits in memory. The index of a sound file would have said so."""
        self._bytes_left -= header.nbytes
        if self._bytes_left < 0:
            raise ValueError(MISMATCH)
