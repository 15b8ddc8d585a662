"""Nearest-neighbour regression (section 3.5.1 of the paper)."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
import scipy
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.kernels.few_neighbours import MOST_POINTS, few_neighbour_means
from bvdesk.kernels.lanes import WIDTH, aligned_zeros, along_lanes
from bvdesk.kernels.neighbours import TIE, neighbour_means
from bvdesk.learners.metric import MetricLearner
from bvdesk.samples import Array, Domain, Points, Sample

FEW_DIMENSIONS = 6
TREE_FROM = 4000  # training points


class NearestNeighbours(MetricLearner):
    """Averages the targets of the k closest training points."""

    title: ClassVar[str] = "Nearest neighbours"
    interruptible: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "k"

    kind: Literal["knn"] = "knn"
    k: int = Field(5, ge=1, le=5000, title="Neighbours k", description="More neighbours: more bias, less variance.")

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        if domain.inputs == "standardised":
            return {"k": [k for k in (1, 2, 3, 5, 10, 20, 50, 100) if k == 1 or 2 * k <= domain.size]}
        largest = 10 if domain.inputs == "coordinates" and domain.task == "classification" else 20
        return {"k": range(1, 1 + min(domain.size, largest))}

    def check(self, domain: Domain) -> None:
        super().check(domain)
        if self.k > domain.size:
            raise SettingError("k", f"must be at most the training size, {domain.size}, not {self.k}.")

    def means(self, values: Sequence[int], sample: Sample, queries: Points | None) -> Array:
        """In few dimensions there are quicker searches. The queries that they find tied go the general way."""
        few, many = len(sample) <= MOST_POINTS and values[-1] <= 32, len(sample) >= TREE_FROM and values[-1] <= 200
        if (
            queries is None
            or sample.inputs.values.shape[1] > FEW_DIMENSIONS
            or not (few or many)
            or values[-1] >= len(sample)
        ):
            return self._by_blocks(values, sample, queries)
        means, tied = np.empty((len(values), len(queries), sample.targets.shape[1])), np.empty(len(queries), bool)
        (_in_lanes if few else _by_tree)(np.array(values, np.int64), sample, queries.values, means, tied)
        if tied.any():
            means[:, tied] = self._by_blocks(values, sample, queries.take(tied))
        return means

    def _by_blocks(self, values: Sequence[int], sample: Sample, queries: Points | None) -> Array:
        ks = np.array(values, np.int64)
        means = np.empty((len(ks), len(queries or sample), sample.targets.shape[1]))
        for start, block in self.distance_blocks(queries, sample.inputs, effort=values[-1] ** 2 // 32):
            neighbour_means(block, sample.targets, ks, means, start)
        return means


def _in_lanes(ks: Array, sample: Sample, queries: Array, means: Array, tied: Array) -> None:
    columns, inputs = along_lanes(queries), sample.inputs.values.astype(np.float32, order="C")
    largest = float(max(np.abs(columns).max(), np.abs(inputs).max()))
    if not largest < 1e15:  # its square would overflow
        tied[:] = True
        return
    rounding = 2**-23 * largest * inputs.shape[1] ** 0.5  # of a distance d; and 4·d·rounding ≤ 10⁻⁴d² + 4·10⁴·rounding²
    near = aligned_zeros(ks[-1] + 1, WIDTH)
    few_neighbour_means(columns, inputs, sample.targets, ks, 4e4 * rounding**2, near, near.view(np.uint32), means, tied)


def _by_tree(ks: Array, sample: Sample, queries: Array, means: Array, tied: Array) -> None:
    tree = scipy.spatial.cKDTree(sample.inputs.values)
    for start in range(0, len(queries), 500):
        checkpoint()
        part = slice(start, start + 500)
        near, rows = tree.query(queries[part], ks[-1] + 1)
        tied[part] = (near[:, ks] <= near[:, ks - 1] * TIE).any(axis=1)
        means[:, part] = (sample.targets[rows].cumsum(axis=1)[:, ks - 1] / ks[:, None]).swapaxes(0, 1)
