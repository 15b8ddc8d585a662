"""CART (section 2.3 of the paper)."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import RARE, UNLIMITED
from bvdesk.kernels import cart
from bvdesk.learners.base import BatchPredictions, DeterministicLearner
from bvdesk.learners.sorted_sample import SortedSample, tree_scratch_bytes


class Tree(DeterministicLearner):
    """Splits the inputs again and again, one at a time, and predicts the mean target of each leaf."""

    title: ClassVar[str] = "Tree (CART)"
    interruptible: ClassVar[bool] = True
    swept_at_once: ClassVar[tuple[str, ...]] = ("max_leaves", "max_depth")

    kind: Literal["tree"] = "tree"
    max_depth: int = Field(1000, ge=0, le=1000, title="Depth, at most", description="Deeper: less bias, more variance.")
    max_leaves: int = Field(
        0,
        ge=0,
        le=1_000_000,
        title="Leaves, at most",
        description="0 sets no limit.",
        json_schema_extra=UNLIMITED | RARE,
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {
            "max_depth": (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20),
            "max_leaves": (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64),
        }

    def check(self, domain: Domain) -> None:
        if self.max_leaves == 1:
            raise SettingError("max_leaves", "must be 0, for no limit, or at least 2.")

    def scratch_bytes(self, domain: Domain) -> float:
        return tree_scratch_bytes(domain)

    def predict_sweep(self, values: Sequence[tuple[int, int]], sample: Sample, queries: Points) -> Array:
        """Grow one tree, prune it to each number of leaves, and cut it at each depth."""
        deepest = max(len(sample) if max_leaves else max_depth for max_leaves, max_depth in values)
        (features, thresholds, left_children, means), gains = _grow(sample, deepest)
        points = np.ascontiguousarray(queries.values, float)
        predictions = np.empty((len(values), len(queries), sample.targets.shape[1]))
        start = 0
        for max_leaves, pairs in groupby(values, key=itemgetter(0)):
            checkpoint()
            depths = np.array([max_depth for _, max_depth in pairs], np.int64)
            pruned = left_children.copy()
            if max_leaves:
                cart.keep_best_leaves(pruned, gains, max_leaves)
            cart.predict((features, thresholds, pruned, means), points, depths, predictions[start:])
            start += len(depths)
        return predictions

    def predict_batch(
        self,
        values: Sequence[tuple[int, int]],
        samples: Sequence[Sample],
        queries: Points,
        train_inputs: Sequence[Points],
    ) -> BatchPredictions:
        """Predict for several samples, which are then small, in one kernel call. Python would take longer than the trees."""
        if len(samples) == 1 or any(max_leaves for max_leaves, _ in values):
            return super().predict_batch(values, samples, queries, train_inputs)
        checkpoint()
        batch = BatchPredictions.allocate(len(values), samples, queries, train_inputs)
        columns = np.array([sample.inputs.values.T for sample in samples], float)
        targets = np.array([sample.targets for sample in samples])
        centres = np.zeros_like(targets[:, 0]) if samples[0].domain.classes else targets.mean(axis=1)
        targets -= centres[:, None]
        depths = np.array([max_depth for _, max_depth in values], np.int64)
        points = np.ascontiguousarray(queries.values, float)
        inputs = np.array([of_sample.values for of_sample in train_inputs], float)
        cart.predict_for_batch(columns, columns.argsort(axis=2), targets, centres, depths, points, inputs, *batch)
        return batch


def _grow(sample: Sample, max_depth: int) -> tuple["cart.Tree", Array]:
    """Grow a tree. Return it, and the squared error that each node's split removes."""
    n_inputs = sample.inputs.values.shape[1]
    data = SortedSample.of(sample, n_inputs)
    seed = np.uint64(0)  # so that ties between splits are broken in the same way in every fit
    tree, gains = cart.grow(data.columns, data.orders, data.targets, np.ones(len(sample)), n_inputs, max_depth, seed)
    *_, means = tree
    means += data.centre
    return tree, gains
