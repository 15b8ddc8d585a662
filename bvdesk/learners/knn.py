"""Nearest-neighbour regression (section 3.5.1 of the paper)."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.errors import SettingError
from bvdesk.kernels.neighbours import neighbour_means
from bvdesk.learners.metric import MetricLearner
from bvdesk.samples import Array, Domain, Points, Sample


class NearestNeighbours(MetricLearner):
    """Averages the targets of the k closest training points."""

    title: ClassVar[str] = "Nearest neighbours"
    swept_at_once: ClassVar[str] = "k"

    kind: Literal["knn"] = "knn"
    k: int = Field(5, ge=1, le=5000, title="Neighbours k", description="More neighbours: more bias, less variance.")

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"k": range(1, 1 + min(domain.size, 10 if domain.scenery == "plane" else 20))}

    def check(self, domain: Domain) -> None:
        super().check(domain)
        if self.k > domain.size:
            raise SettingError("k", f"must be at most the training size, {domain.size}, not {self.k}.")

    def means(self, values: Sequence[int], sample: Sample, queries: Points | None) -> Array:
        ks = np.array(values, np.int64)
        means = np.empty((len(ks), len(queries or sample), sample.targets.shape[1]))
        for start, block in self.distance_blocks(queries, sample.inputs, effort=values[-1] ** 2 // 32):
            neighbour_means(block, sample.targets, ks, means, start)
        return means
