"""Elastic distances and maps between binary images."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import SIDE
from bvdesk.kernels import elastic, lanes, shapes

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

    def all_costs(self, others: "Shapes") -> Array:
        """Return the cost of deforming each of these images into each of the others, (these, others)."""
        targets = np.arange(len(others.moments))
        costs = np.empty((len(self.moments), len(targets)), np.float32)
        for source in range(len(costs)):
            checkpoint()
            costs[source] = self.costs(source, others, targets)
        return costs

    def distances(self, others: "Shapes") -> Array:
        """Return the distance from each of these images to each of the others: the sum of the costs in both directions."""
        return self.all_costs(others) + others.all_costs(self).T

    def map(self, source: int, others: "Shapes", target: int) -> Match:
        """Return where each node of the source lands in the target."""
        _, nodes, displacements = self._match(source, others, np.array([target]), collision_cost=0)
        starts = nodes[:, :2]
        ends = starts + displacements[:, [0, lanes.WIDTH]]  # y and x of the first lane
        return Match(starts - self.corners[source], ends - others.corners[target], black=nodes[:, 2] > 0)

    def _match(
        self, source: int, others: "Shapes", targets: Array, collision_cost: float
    ) -> tuple[Array, Array, Array]:
        costs = np.empty(len(targets), np.float32)
        nodes = np.empty((elastic.MAX_NODES, 3), np.float32)
        displacements = np.empty((elastic.MAX_NODES, 2 * lanes.WIDTH), np.float32)
        targets = np.ascontiguousarray(targets, np.int64)
        images = (self.jumps[source], self.moments[source], others.jumps, others.moments)
        n_nodes = elastic.match(*images, targets, float(collision_cost), costs, nodes, displacements)
        return costs, nodes[:n_nodes], displacements[:n_nodes]


def distances(images: Array) -> Array:
    """Return the elastic distance between every two of (n, side, side) images, (n, n)."""
    prepared = Shapes(images)
    costs = prepared.all_costs(prepared)
    return costs + costs.T


def distances_between(images: Array, others: Array) -> Array:
    """Return the elastic distance from each of (n, 256) images to each of (m, 256) others, (n, m)."""
    if len(images) != 1:
        return _measure(images, others)
    # A user's own digit is compared with one training set after another, and those have many digits in common.
    known = _known_distances(images.tobytes())
    keys = [other.tobytes() for other in others]
    new = [index for index, key in enumerate(keys) if key not in known]
    if new:
        known.update(zip([keys[index] for index in new], _measure(images, others[new])[0], strict=True))
    return np.array([[known[key] for key in keys]])


@lru_cache(maxsize=2)
def _known_distances(_image: bytes) -> dict[bytes, np.float32]:
    return {}


def _measure(images: Array, others: Array) -> Array:
    return Shapes(images.reshape(-1, SIDE, SIDE)).distances(Shapes(others.reshape(-1, SIDE, SIDE)))
