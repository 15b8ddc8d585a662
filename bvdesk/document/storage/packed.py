"""Stacks of arrays as a file holds them: a .npy file of plain numbers, compressed by Zstandard."""

import io
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE
from bvdesk.core.samples import Array

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DAMAGE_ERROR = zstd.ZstdError
CHUNK_BYTES = MEGABYTE  # between checkpoints
MISMATCH = "one of its members is not the array of numbers that its header describes"


class Header(NamedTuple):
    """What a .npy file says of its array."""

    shape: tuple[int, ...]
    is_fortran: bool
    dtype: np.dtype

    @classmethod
    def read(cls, file: "IO[bytes] | zstd.ZstdFile") -> "Header":
        np.lib.format.read_magic(file)
        header = cls(*np.lib.format.read_array_header_1_0(file))
        if header.dtype.kind not in "biuf" or min(header.shape, default=0) < 0:
            raise ValueError(MISMATCH)
        return header

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def read_array(self, file: "IO[bytes] | zstd.ZstdFile") -> Array:
        """Read the array that follows the header, which must be all the rest of the file."""
        values = np.empty(math.prod(self.shape), self.dtype)
        for chunk in _chunks(values):
            content = file.read(len(chunk))
            if len(content) < len(chunk):
                raise ValueError(MISMATCH)
            chunk[:] = np.frombuffer(content, np.uint8)
        if file.read(1):
            raise ValueError(MISMATCH)
        return values.reshape(self.shape, order="F" if self.is_fortran else "C")


class PackedStack:
    """A stack that was read into memory. It stays compressed until it is needed, and until then is saved as it is."""

    def __init__(self, content: bytes) -> None:
        self.content: bytes | Array = content
        with zstd.ZstdFile(io.BytesIO(content)) as file:
            self.header = Header.read(file)

    def unpacked(self) -> Array:
        content = self.content  # once, since another thread may be unpacking it too
        if isinstance(content, bytes):
            with zstd.ZstdFile(io.BytesIO(content)) as file:
                content = self.content = Header.read(file).read_array(file)
        return content


@dataclass(frozen=True, eq=False)
class PackedArray:
    """One array of a packed stack. `np.asarray` unpacks it."""

    stack: PackedStack
    item: int

    def __post_init__(self) -> None:
        if not 0 <= self.item < self.stack.header.shape[0]:
            raise ValueError(f"a stack of arrays has no item {self.item}")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.stack.header.shape[1:]

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> Array:
        try:
            return np.asarray(self.stack.unpacked()[self.item], dtype, copy=copy)
        except (ValueError, EOFError, DAMAGE_ERROR) as error:  # its checksum was right, so it was written this way
            raise InputError(f"The file that this result came from is damaged: {error}") from None


def compress_stack(stack: list[Array], level: int) -> bytes:
    """Compress what `np.save` would write of `np.stack`, without making that copy."""
    header = np.lib.format.header_data_from_array_1_0(stack[0]) | {"shape": (len(stack), *stack[0].shape)}
    content = io.BytesIO()
    with zstd.ZstdFile(content, "w", level=level) as file:
        np.lib.format.write_array_header_1_0(file, header)
        for array in stack:
            for chunk in _chunks(array.ravel("F" if header["fortran_order"] else "C")):
                file.write(chunk.data)
    return content.getvalue()


def _chunks(values: Array) -> Iterator[Array]:
    """Cut a flat array into views of its bytes, with a checkpoint before each."""
    content = values.view(np.uint8)
    for start in range(0, len(content), CHUNK_BYTES):
        checkpoint()
        yield content[start : start + CHUNK_BYTES]
