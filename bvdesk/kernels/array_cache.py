"""A disk cache for arrays that kernels took long to fill. It lies in their cache, so no other version of them reads it."""

from contextlib import suppress
from hashlib import sha256

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.cache import KERNEL_CACHE_FOLDER, write_cache_file
from bvdesk.kernels.jit import cpu_kind

MAX_FILES = 12  # of one name
MAX_BYTES = 8_000_000  # of one array
_CHECKSUM_BYTES = sha256().digest_size  # at the start of the file


class CachedArray:
    """The file for an array of `values`, named by the `data` and the `settings` that they are computed from."""

    def __init__(self, name: str, values: Array, data: Array, *settings: float) -> None:
        key = sha256(repr((data.shape, settings, cpu_kind())).encode() + data.tobytes()).hexdigest()
        self._prefix = f"kept-{name}-"
        self._values = values
        self._path = KERNEL_CACHE_FOLDER / f"{self._prefix}{key[:32]}"

    def restore(self) -> bool:
        """Fill in the values if the file is there and undamaged, and say whether it was."""
        try:
            content = self._path.read_bytes()
        except OSError:
            return False
        body = content[_CHECKSUM_BYTES:]
        if content[:_CHECKSUM_BYTES] != sha256(body).digest():
            return False
        self._values[:] = np.frombuffer(body, self._values.dtype).reshape(self._values.shape)
        return True

    def save(self) -> None:
        """Write the values, and remove the oldest files of this name if there are too many."""
        if self._values.nbytes > MAX_BYTES:
            return
        body = self._values.tobytes()
        write_cache_file(self._path, sha256(body).digest() + body)
        with suppress(OSError):
            oldest_first = sorted(KERNEL_CACHE_FOLDER.glob(f"{self._prefix}*"), key=lambda path: path.stat().st_mtime)
            for path in oldest_first[:-MAX_FILES]:
                path.unlink()
