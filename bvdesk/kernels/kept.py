"""Keeping an array that kernels took long to fill. It goes with their cache, so no other version of them meets it."""

from contextlib import suppress
from hashlib import sha256

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.cache import OWN, store
from bvdesk.kernels.jit import cpu_kind

FOLDER = OWN
MOST_KEPT, LARGEST = 12, 8_000_000  # of one name; and the bytes of each
_CHECKSUM = sha256().digest_size  # bytes, at the start of the file


class KeptArray:
    def __init__(self, name: str, values: Array, data: Array, *settings: float) -> None:
        """`values` are known by all that they are made from."""
        key = sha256(repr((data.shape, settings, cpu_kind())).encode() + data.tobytes()).hexdigest()
        self._name, self._values, self._path = name, values, FOLDER / f"kept-{name}-{key[:32]}"

    def restore(self) -> bool:
        """Fill in the values, if they were kept and are undamaged."""
        try:
            content = self._path.read_bytes()
        except OSError:
            return False
        checksum, body = content[:_CHECKSUM], content[_CHECKSUM:]
        if is_whole := checksum == sha256(body).digest():
            self._values[:] = np.frombuffer(body, self._values.dtype).reshape(self._values.shape)
        return is_whole

    def keep(self) -> None:
        """In place of the oldest, if there are too many."""
        if self._values.nbytes > LARGEST:
            return
        body = self._values.tobytes()
        store(self._path, sha256(body).digest() + body)
        with suppress(OSError):
            by_age = sorted(FOLDER.glob(f"kept-{self._name}-*"), key=lambda path: path.stat().st_mtime)
            for path in by_age[:-MOST_KEPT]:
                path.unlink()
