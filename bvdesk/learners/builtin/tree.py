"""CART (section 2.3 of the paper)."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import UNLIMITED
from bvdesk.kernels import cart
from bvdesk.learners.base import BatchAnswers, PlainLearner
from bvdesk.learners.growing import SortedSample, bytes_to_grow


class Tree(PlainLearner):
    """Splits the inputs again and again, one at a time, and predicts the mean target of each leaf."""

    title: ClassVar[str] = "Tree (CART)"
    interruptible: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "max_depth"

    kind: Literal["tree"] = "tree"
    max_depth: int = Field(1000, ge=0, le=1000, title="Depth, at most", description="Deeper: less bias, more variance.")
    max_leaves: int = Field(
        0, ge=0, le=1_000_000, title="Leaves, at most", description="0 sets no limit.", json_schema_extra=UNLIMITED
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
        return bytes_to_grow(domain)

    def answers(self, values: Sequence[int], sample: Sample, queries: Points) -> Array:
        """One tree is grown, and cut at each depth."""
        answers = np.empty((len(values), len(queries), sample.targets.shape[1]))
        _answer(self._grown(sample, values[-1]), values, queries, answers)
        return answers

    def batch_answers(
        self, values: Sequence[int], samples: Sequence[Sample], queries: Points, seen: Sequence[Points]
    ) -> BatchAnswers:
        found = BatchAnswers.blank(len(values), samples, queries, seen)
        for number, sample in enumerate(samples):
            tree = self._grown(sample, values[-1])
            _answer(tree, values, queries, found.at_queries[number])
            _answer(tree, values, seen[number], found.at_inputs[number])
        return found

    def _grown(self, sample: Sample, depth: int) -> cart.Tree:
        """Equally good splits are told apart in the same way in every fit."""
        inputs = sample.inputs.values.shape[1]
        ready, depth = SortedSample.of(sample, inputs), len(sample) if self.max_leaves else depth
        tree, gains = cart.grow(
            ready.columns, ready.orders, ready.targets, np.ones(len(sample)), inputs, depth, np.uint64(0)
        )
        _, _, lefts, means = tree
        if self.max_leaves:
            cart.keep_best_leaves(lefts, gains, self.max_leaves)
        means += ready.centre
        return tree


def _answer(tree: cart.Tree, depths: Sequence[int], queries: Points, out: Array) -> None:
    out[:] = 0
    cart.add_answers(
        tree, np.ascontiguousarray(queries.values, float), np.array(depths, np.int64), out, np.empty((0, 0))
    )
