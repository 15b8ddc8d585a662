"""Elastic distances and maps between binary images."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import SIDE
from bvdesk.kernels import elastic, shapes
from bvdesk.kernels.kept import KeptArray
from bvdesk.kernels.lanes import WIDTH

COLLISIONS = 3.0  # κ, the price of nodes that land on one pixel


@dataclass(frozen=True)
class Match:
    """A map from one image's nodes to pixels of another. Places are (y, x), each in its own image."""

    starts: Array
    ends: Array
    black: Array


class Shapes:
    """Images, (n, side, side) of 0 and 1, made ready for matching."""

    def __init__(self, images: Array) -> None:
        assert max(images.shape[1:]) <= shapes.LARGEST
        self.corners = np.empty((len(images), 2), np.int64)
        self.jumps = np.empty((len(images), 2, shapes.PLANE, shapes.PLANE, 2), np.int8)
        self.moments = np.empty((len(images), 5), np.float32)
        for start in range(0, len(images), 500):
            checkpoint()
            part = slice(start, start + 500)
            shapes.describe(np.array(images[part], np.uint8), self.corners[part], self.jumps[part], self.moments[part])

    def costs(self, source: int, others: "Shapes", targets: Array, collisions: float = COLLISIONS) -> Array:
        """H(source → each target): one direction of the distance."""
        return self._match(source, others, targets, collisions)[0]

    def map(self, source: int, others: "Shapes", target: int) -> Match:
        _, nodes, field = self._match(source, others, np.array([target]), 0)
        ends = nodes[:, :2] + field[:, [0, WIDTH]]
        return Match(nodes[:, :2] - self.corners[source], ends - others.corners[target], nodes[:, 2] > 0)

    def _match(self, source: int, others: "Shapes", targets: Array, collisions: float) -> tuple[Array, Array, Array]:
        costs = np.empty(len(targets), np.float32)
        nodes, field = (
            np.empty((elastic.MOST_NODES, 3), np.float32),
            np.empty((elastic.MOST_NODES, 2 * WIDTH), np.float32),
        )
        ours, theirs = (self.jumps[source], self.moments[source]), (others.jumps, others.moments)
        count = elastic.match(
            *ours, *theirs, np.ascontiguousarray(targets, np.int64), float(collisions), costs, nodes, field
        )
        return costs, nodes[:count], field[:count]


def distances(images: Array) -> Array:
    """Between every two of (n, side, side) images."""
    ready, everyone = Shapes(images), np.arange(len(images))
    costs = np.array([ready.costs(source, ready, everyone) for source in range(len(images))])
    return costs + costs.T


class PairTable:
    """Distances from every digit to those of the pool, which starts at row `pool`. A stopped run resumes filling it.

    It takes seconds, so a full one is kept for later launches, beside the kernels that measured it.
    """

    def __init__(self, images: Array, pool: int) -> None:
        self._images, self._pool = images, pool
        self._done = np.zeros(len(images), bool)

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(self._images.reshape(-1, SIDE, SIDE))

    @cached_property
    def _costs(self) -> Array:
        return np.zeros((len(self._images),) * 2, np.float32)

    @cached_property
    def _kept(self) -> KeptArray:
        return KeptArray("distances", self._costs, self._images, self._pool, COLLISIONS)

    def pending(self) -> list[Callable[[], None]]:
        if not self._done.all() and self._kept.restore():
            self._done[:] = True
        return [partial(self._fill, self._shapes, self._costs, row) for row in np.flatnonzero(~self._done).tolist()]

    def between(self, rows: Array, columns: Array) -> Array:
        return self._costs[np.ix_(rows, columns)] + self._costs[np.ix_(columns, rows)].T

    def _fill(self, ready: Shapes, costs: Array, row: int) -> None:
        first = self._pool if row < self._pool else 0  # no test digit is ever compared with another
        costs[row, first:] = ready.costs(row, ready, np.arange(first, len(costs)))
        self._done[row] = True
        if self._done.all():
            self._kept.keep()
