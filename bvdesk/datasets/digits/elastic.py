"""Elastic distances and maps between binary images."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import SIDE
from bvdesk.kernels import elastic, shapes
from bvdesk.kernels.array_cache import CachedArray
from bvdesk.kernels.lanes import WIDTH

COLLISION_COST = 3.0  # κ, the price of nodes that land on one pixel
IMAGES_PER_CALL = 500  # between two checkpoints


@dataclass(frozen=True)
class Match:
    """A map from one image's nodes to pixels of another. Positions are (y, x), each in its own image."""

    starts: Array  # (nodes, 2)
    ends: Array  # (nodes, 2)
    black: Array  # (nodes,): whether the node is on ink


class Shapes:
    """Images, (n, side, side) of 0 and 1, prepared for elastic matching. `kernels.shapes.describe` explains the arrays."""

    def __init__(self, images: Array) -> None:
        assert max(images.shape[1:]) <= shapes.MAX_SIDE
        self.corners = np.empty((len(images), 2), np.int64)
        self.jumps = np.empty((len(images), 2, shapes.PLANE, shapes.PLANE, 2), np.int8)
        self.moments = np.empty((len(images), shapes.N_MOMENTS), np.float32)
        for start in range(0, len(images), IMAGES_PER_CALL):
            checkpoint()
            block = slice(start, start + IMAGES_PER_CALL)
            pixels = np.array(images[block], np.uint8)
            shapes.describe(pixels, self.corners[block], self.jumps[block], self.moments[block])

    def costs(self, source: int, others: "Shapes", targets: Array, collision_cost: float = COLLISION_COST) -> Array:
        """Return the cost of deforming the source into each target among `others`. It is one direction of the distance."""
        costs, _, _ = self._match(source, others, targets, collision_cost)
        return costs

    def map(self, source: int, others: "Shapes", target: int) -> Match:
        """Return where each node of the source lands in the target."""
        _, nodes, displacements = self._match(source, others, np.array([target]), collision_cost=0)
        starts = nodes[:, :2]
        ends = starts + displacements[:, [0, WIDTH]]  # y and x of the first lane
        return Match(starts - self.corners[source], ends - others.corners[target], black=nodes[:, 2] > 0)

    def _match(
        self, source: int, others: "Shapes", targets: Array, collision_cost: float
    ) -> tuple[Array, Array, Array]:
        costs = np.empty(len(targets), np.float32)
        nodes = np.empty((elastic.MAX_NODES, 3), np.float32)
        displacements = np.empty((elastic.MAX_NODES, 2 * WIDTH), np.float32)
        targets = np.ascontiguousarray(targets, np.int64)
        images = (self.jumps[source], self.moments[source], others.jumps, others.moments)
        n_nodes = elastic.match(*images, targets, float(collision_cost), costs, nodes, displacements)
        return costs, nodes[:n_nodes], displacements[:n_nodes]


class PairTable:
    """Distances from every digit to those of the pool, which starts at `pool_start`. A stopped run resumes filling it.

    Filling takes seconds, so a full table of up to `array_cache.MAX_BYTES` is cached for later launches.
    """

    def __init__(self, images: Array, pool_start: int) -> None:
        self._images = images
        self._pool_start = pool_start
        self._is_filled = np.zeros(len(images), bool)

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(self._images.reshape(-1, SIDE, SIDE))

    @cached_property
    def _costs(self) -> Array:
        return np.zeros((len(self._images), len(self._images)), np.float32)

    @cached_property
    def _cache(self) -> CachedArray:
        return CachedArray("distances", self._costs, self._images, self._pool_start, COLLISION_COST)

    def pending(self) -> list[Callable[[], None]]:
        """Restore the cached table if there is one, and return a job for each row that is still empty."""
        if not self._is_filled.all() and self._cache.restore():
            self._is_filled[:] = True
        empty_rows = np.flatnonzero(~self._is_filled).tolist()
        return [partial(self._fill_row, self._shapes, self._costs, row) for row in empty_rows]

    def between(self, rows: Array, columns: Array) -> Array:
        """Return symmetric distances. The rows or the columns must be in the pool: no two test digits are ever compared."""
        return self._costs[np.ix_(rows, columns)] + self._costs[np.ix_(columns, rows)].T

    def _fill_row(self, prepared: Shapes, costs: Array, row: int) -> None:
        first = self._pool_start if row < self._pool_start else 0  # no test digit is ever compared with another
        costs[row, first:] = prepared.costs(row, prepared, np.arange(first, len(costs)))
        self._is_filled[row] = True
        if self._is_filled.all():
            self._cache.save()


def distances(images: Array) -> Array:
    """Return the elastic distance between every two of (n, side, side) images, (n, n)."""
    prepared = Shapes(images)
    costs = np.array([prepared.costs(source, prepared, np.arange(len(images))) for source in range(len(images))])
    return costs + costs.T
