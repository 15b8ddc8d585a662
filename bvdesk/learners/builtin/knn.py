"""Nearest-neighbour regression (section 3.5.1 of the paper)."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
import scipy
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.kernels.few_neighbours import MOST_POINTS, few_neighbour_means, few_neighbour_means_of_batch
from bvdesk.kernels.neighbours import TIE, neighbour_means
from bvdesk.learners.base import BatchAnswers
from bvdesk.learners.metric import MetricLearner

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

    def answers(self, values: Sequence[int], sample: Sample, queries: Points | None) -> Array:
        """In few dimensions there are quicker searches."""
        few = _has_few_points(sample, values[-1])
        if queries is None or not (few or _has_many_points(sample, values[-1])):
            return self._by_blocks(values, sample, queries)
        ks, means = np.array(values, np.int64), np.empty((len(values), len(queries), sample.targets.shape[1]))
        if few:
            asked, inputs = (np.ascontiguousarray(points.values, float) for points in (queries, sample.inputs))
            few_neighbour_means(asked, inputs, np.ascontiguousarray(sample.targets), ks, means)
        elif (tied := _by_tree(ks, sample, queries.values, means)).any():
            means[:, tied] = self._by_blocks(values, sample, queries.take(tied))
        return means

    def batch_answers(
        self, values: Sequence[int], samples: Sequence[Sample], queries: Points, seen: Sequence[Points]
    ) -> BatchAnswers:
        """One kernel call, so that workers seldom wait for each other's Python."""
        if not _has_few_points(samples[0], values[-1]) or len(seen[0]) < len(samples[0]):
            return super().batch_answers(values, samples, queries, seen)
        checkpoint()
        found = BatchAnswers.blank(len(values), samples, queries, seen)
        asked = np.ascontiguousarray(queries.values, float)
        inputs, targets = np.array([each.values for each in seen], float), np.array([each.targets for each in samples])
        few_neighbour_means_of_batch(asked, inputs, targets, np.array(values, np.int64), *found)
        return found

    def _by_blocks(self, values: Sequence[int], sample: Sample, queries: Points | None) -> Array:
        ks = np.array(values, np.int64)
        means = np.empty((len(ks), len(queries or sample), sample.targets.shape[1]))
        for start, block in self.distance_blocks(queries, sample.inputs, effort=values[-1] ** 2 // 32):
            neighbour_means(block, sample.targets, ks, means, start)
        return means


def _has_few_points(sample: Sample, k: int) -> bool:
    return sample.inputs.values.shape[1] <= FEW_DIMENSIONS and k < len(sample) <= MOST_POINTS and k <= 32


def _has_many_points(sample: Sample, k: int) -> bool:
    return sample.inputs.values.shape[1] <= FEW_DIMENSIONS and len(sample) >= TREE_FROM and k <= 200


def _by_tree(ks: Array, sample: Sample, queries: Array, means: Array) -> Array:
    """Fills in the means, and says which queries are tied."""
    tree, tied = scipy.spatial.cKDTree(sample.inputs.values), np.empty(len(queries), bool)
    for start in range(0, len(queries), 500):
        checkpoint()
        part = slice(start, start + 500)
        near, rows = tree.query(queries[part], ks[-1] + 1)
        tied[part] = (near[:, ks] <= near[:, ks - 1] * TIE).any(axis=1)
        means[:, part] = (sample.targets[rows].cumsum(axis=1)[:, ks - 1] / ks[:, None]).swapaxes(0, 1)
    return tied
