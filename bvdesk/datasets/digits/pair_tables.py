"""Tables of the elastic distances that all replicates share: between the digits, and from them to their copies."""

from collections.abc import Callable
from functools import cached_property, partial
from threading import Lock
from weakref import WeakSet

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import PIXELS, SIDE
from bvdesk.datasets.digits.copies import Augmentation, with_copies
from bvdesk.datasets.digits.elastic import COLLISION_COST, Shapes, distances_between
from bvdesk.kernels import array_cache

COPIES_PER_JOB = 64

_tables_in_use: "WeakSet[PairTable]" = WeakSet()
_tables_lock = Lock()


class PairTable:
    """Distances from every digit to those of the pool, which starts at `pool_start`. A stopped run resumes filling it.

    Filling takes seconds, so a full table of up to `array_cache.MAX_BYTES` is cached for later launches. A larger
    pool extends a smaller one, so the tables of a sweep of the training size copy what they have in common.
    """

    def __init__(self, images: Array, pool_start: int) -> None:
        self.images = images
        self.pool_start = pool_start
        self._is_filled = np.zeros(len(images), bool)
        self._copy_tables: dict[Augmentation, CopyTable] = {}

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(self.images.reshape(-1, SIDE, SIDE))

    @cached_property
    def _costs(self) -> Array:
        return np.zeros((len(self.images), len(self.images)), np.float32)

    @cached_property
    def _cache(self) -> "array_cache.CachedArray":
        return array_cache.CachedArray("distances", self._costs, self.images, self.pool_start, COLLISION_COST)

    def pending(self) -> list[Callable[[], None]]:
        """Restore the cached table if there is one, and return a job for each row that is still empty."""
        if not self._is_filled.all() and self._cache.restore():
            self._is_filled[:] = True
        empty_rows = np.flatnonzero(~self._is_filled).tolist()
        with _tables_lock:
            related = [table for table in _tables_in_use if table is not self and self._starts_like(table)]
            _tables_in_use.add(self)
        return [partial(self._fill_row, self.shapes, self._costs, related, row) for row in empty_rows]

    def between(self, rows: Array, columns: Array) -> Array:
        """Return symmetric distances. The rows or the columns must be in the pool: no two test digits are ever compared."""
        if not self._is_filled.all():
            return distances_between(self.images[rows], self.images[columns])
        return self._costs[np.ix_(rows, columns)] + self._costs[np.ix_(columns, rows)].T

    def with_copies(self, by: Augmentation) -> "CopyTable":
        """Return the table that has the pool's copies too. It is kept here, and so goes to the workers with this one."""
        if by not in self._copy_tables:
            self._copy_tables[by] = CopyTable(self, by)
        return self._copy_tables[by]

    def _starts_like(self, other: "PairTable") -> bool:
        n_common = min(len(self.images), len(other.images))
        return self.pool_start == other.pool_start and np.array_equal(self.images[:n_common], other.images[:n_common])

    def _fill_row(self, prepared: Shapes, costs: Array, related: list["PairTable"], row: int) -> None:
        known_rows = [table._costs[row] for table in related if row < len(table.images) and table._is_filled[row]]
        known = max(known_rows, key=len, default=np.empty(0))[: len(costs)]
        costs[row, : len(known)] = known
        first = max(len(known), self.pool_start if row < self.pool_start else 0)  # no two test digits are compared
        costs[row, first:] = prepared.costs(row, prepared, np.arange(first, len(costs)))
        self._is_filled[row] = True
        if self._is_filled.all():
            self._cache.save()


class CopyTable:
    """A `PairTable` with further rows, for the copies of each digit in its pool. It is filled and cached likewise."""

    def __init__(self, table: PairTable, by: Augmentation) -> None:
        copies = with_copies(table.images[table.pool_start :], by)[:, 1:]
        self._table = table
        self._n_digits = len(table.images)
        self._copies = copies.reshape(-1, PIXELS)
        self._copy_rows = self._n_digits + np.arange(len(self._copies)).reshape(copies.shape[:2])
        self._images = np.concatenate([table.images, self._copies])
        self._distances = np.zeros((self._n_digits, len(self._copies)), np.float32)
        self._is_filled = np.zeros(len(self._copies), bool)
        self._cache = array_cache.CachedArray(
            "distances", self._distances, self._images, table.pool_start, COLLISION_COST
        )

    def rows_with_copies(self, rows: Array) -> Array:
        """Return each of these rows of the pool, followed by the rows of its copies."""
        return np.column_stack([rows, self._copy_rows[rows - self._table.pool_start]]).ravel()

    def pending(self) -> list[Callable[[], None]]:
        """Restore the cached distances to the copies if there are any, and return the jobs that measure the rest."""
        if not self._is_filled.all() and self._cache.restore():
            self._is_filled[:] = True
        blocks = [slice(start, start + COPIES_PER_JOB) for start in range(0, len(self._copies), COPIES_PER_JOB)]
        return [partial(self._fill, self._table.shapes, block) for block in blocks if not self._is_filled[block].all()]

    def between(self, rows: Array, columns: Array) -> Array:
        """Return symmetric distances. Only those from a digit, and not from a copy, are in the table."""
        if not self._is_filled.all() or (rows >= self._n_digits).any():
            return distances_between(self._images[rows], self._images[columns])
        is_copy = columns >= self._n_digits
        distances = np.empty((len(rows), len(columns)), np.float32)
        distances[:, ~is_copy] = self._table.between(rows, columns[~is_copy])
        distances[:, is_copy] = self._distances[np.ix_(rows, columns[is_copy] - self._n_digits)]
        return distances

    def _fill(self, digits: Shapes, block: slice) -> None:
        self._distances[:, block] = digits.distances(Shapes(self._copies[block].reshape(-1, SIDE, SIDE)))
        self._is_filled[block] = True
        if self._is_filled.all():
            self._cache.save()
