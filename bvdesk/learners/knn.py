"""Nearest-neighbour regression (section 3.5.1 of the paper)."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
import scipy
from pydantic import Field

from bvdesk.cancel import checkpoint
from bvdesk.errors import SettingError
from bvdesk.kernels.neighbours import TIE, neighbour_means
from bvdesk.learners.metric import MetricLearner
from bvdesk.samples import Array, Domain, Points, Sample

TREE_FROM, TREE_UP_TO = 4000, 6  # training points, and dimensions


class NearestNeighbours(MetricLearner):
    """Averages the targets of the k closest training points."""

    title: ClassVar[str] = "Nearest neighbours"
    swept_at_once: ClassVar[str] = "k"

    kind: Literal["knn"] = "knn"
    k: int = Field(5, ge=1, le=5000, title="Neighbours k", description="More neighbours: more bias, less variance.")

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        if domain.scenery == "table":
            return {"k": [k for k in (1, 2, 3, 5, 10, 20, 50, 100) if k == 1 or 2 * k <= domain.size]}
        return {"k": range(1, 1 + min(domain.size, 10 if domain.scenery == "plane" else 20))}

    def check(self, domain: Domain) -> None:
        super().check(domain)
        if self.k > domain.size:
            raise SettingError("k", f"must be at most the training size, {domain.size}, not {self.k}.")

    def means(self, values: Sequence[int], sample: Sample, queries: Points | None) -> Array:
        if queries is None or len(sample) < TREE_FROM or sample.inputs.values.shape[1] > TREE_UP_TO or values[-1] > 200:
            return self._by_blocks(values, sample, queries)
        # A k-d tree finds the neighbours. The queries that have ties among them go the general way.
        tree, ks = scipy.spatial.cKDTree(sample.inputs.values), np.array(values)
        means, tied = np.empty((len(ks), len(queries), sample.targets.shape[1])), np.empty(len(queries), bool)
        for start in range(0, len(queries), 500):
            checkpoint()
            part = slice(start, start + 500)
            near, rows = tree.query(queries.values[part], values[-1] + 1)
            tied[part] = (near[:, ks] <= near[:, ks - 1] * TIE).any(axis=1)
            means[:, part] = (sample.targets[rows].cumsum(axis=1)[:, ks - 1] / ks[:, None]).swapaxes(0, 1)
        if tied.any():
            means[:, tied] = self._by_blocks(values, sample, queries.take(tied))
        return means

    def _by_blocks(self, values: Sequence[int], sample: Sample, queries: Points | None) -> Array:
        ks = np.array(values, np.int64)
        means = np.empty((len(ks), len(queries or sample), sample.targets.shape[1]))
        for start, block in self.distance_blocks(queries, sample.inputs, effort=values[-1] ** 2 // 32):
            neighbour_means(block, sample.targets, ks, means, start)
        return means
