"""Nearest-neighbour regression (section 3.5.1 of the paper)."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
import scipy
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.kernels import few_neighbours, neighbours
from bvdesk.learners.base import BatchPredictions
from bvdesk.learners.metric import MetricLearner

# In few dimensions, two searches are quicker than sorting all the distances: a kernel for small samples, and a k-d tree.
MAX_QUICK_DIMENSIONS = 6
MAX_SMALL_SAMPLE_K = 32
MIN_KD_TREE_POINTS = 4000
MAX_KD_TREE_K = 200
KD_TREE_BLOCK = 500  # queries between two checkpoints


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
        max_k = 10 if domain.inputs == "coordinates" and domain.task == "classification" else 20
        return {"k": range(1, 1 + min(domain.size, max_k))}

    def check(self, domain: Domain) -> None:
        super().check(domain)
        if self.k > domain.size:
            raise SettingError("k", f"must be at most the training size, {domain.size}, not {self.k}.")

    def predict_sweep(self, values: Sequence[int], sample: Sample, queries: Points | None) -> Array:
        if queries is not None and _is_small(sample, values[-1]):
            return _predict_small(values, sample, queries)
        if queries is not None and _suits_kd_tree(sample, values[-1]):
            means, is_tied = _predict_by_kd_tree(values, sample, queries)
            if is_tied.any():
                means[:, is_tied] = self._predict_by_blocks(values, sample, queries.take(is_tied))
            return means
        return self._predict_by_blocks(values, sample, queries)

    def predict_batch(
        self, values: Sequence[int], samples: Sequence[Sample], queries: Points, train_inputs: Sequence[Points]
    ) -> BatchPredictions:
        """Predict for small samples in one kernel call, so that workers seldom wait for each other's Python."""
        if not _is_small(samples[0], values[-1]) or len(train_inputs[0]) < len(samples[0]):
            return super().predict_batch(values, samples, queries, train_inputs)
        checkpoint()
        batch = BatchPredictions.allocate(len(values), samples, queries, train_inputs)
        query_values = np.ascontiguousarray(queries.values, float)
        inputs = np.array([points.values for points in train_inputs], float)
        targets = np.array([sample.targets for sample in samples])
        few_neighbours.few_neighbour_means_of_batch(query_values, inputs, targets, np.array(values, np.int64), *batch)
        return batch

    def is_linear_smoother(self, domain: Domain) -> bool:
        return True

    def hat_traces(self, values: Sequence[int], sample: Sample, random: np.random.Generator) -> Array:
        """Return N/k. Equal inputs share their weight, so more than k of them count as one parameter."""
        inputs = sample.inputs.values
        if len(np.unique(inputs[:, 0])) == len(inputs):
            return len(inputs) / np.array(values)
        _, counts = np.unique(inputs, axis=0, return_counts=True)
        return (counts / np.maximum.outer(values, counts)).sum(axis=1)

    def _predict_by_blocks(self, values: Sequence[int], sample: Sample, queries: Points | None) -> Array:
        ks = np.array(values, np.int64)
        means = np.empty((len(ks), len(queries or sample), sample.targets.shape[1]))
        for start, block in self.distance_blocks(queries, sample.inputs, effort=values[-1] ** 2 // 32):
            neighbours.neighbour_means(block, sample.targets, ks, means, start)
        return means


def _is_small(sample: Sample, k: int) -> bool:
    dimensions = sample.inputs.values.shape[1]
    return (
        dimensions <= MAX_QUICK_DIMENSIONS and k < len(sample) <= few_neighbours.MAX_POINTS and k <= MAX_SMALL_SAMPLE_K
    )


def _suits_kd_tree(sample: Sample, k: int) -> bool:
    dimensions = sample.inputs.values.shape[1]
    return dimensions <= MAX_QUICK_DIMENSIONS and len(sample) >= MIN_KD_TREE_POINTS and k <= MAX_KD_TREE_K


def _predict_small(values: Sequence[int], sample: Sample, queries: Points) -> Array:
    means = np.empty((len(values), len(queries), sample.targets.shape[1]))
    query_values = np.ascontiguousarray(queries.values, float)
    inputs = np.ascontiguousarray(sample.inputs.values, float)
    few_neighbours.few_neighbour_means(
        query_values, inputs, np.ascontiguousarray(sample.targets), np.array(values, np.int64), means
    )
    return means


def _predict_by_kd_tree(values: Sequence[int], sample: Sample, queries: Points) -> tuple[Array, Array]:
    """Return the means, and a mask of the queries whose k-th neighbour is tied, for which those means are wrong."""
    ks = np.array(values, np.int64)
    tree = scipy.spatial.cKDTree(sample.inputs.values)
    means = np.empty((len(ks), len(queries), sample.targets.shape[1]))
    is_tied = np.empty(len(queries), bool)
    for start in range(0, len(queries), KD_TREE_BLOCK):
        checkpoint()
        block = slice(start, start + KD_TREE_BLOCK)
        distances, rows = tree.query(queries.values[block], ks[-1] + 1)
        is_tied[block] = (distances[:, ks] <= distances[:, ks - 1] * neighbours.TIE).any(axis=1)
        sums = sample.targets[rows].cumsum(axis=1)[:, ks - 1]
        means[:, block] = (sums / ks[:, None]).swapaxes(0, 1)
    return means, is_tied
