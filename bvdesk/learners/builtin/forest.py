"""Random forests."""

import math
from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Members, Points, Sample
from bvdesk.core.settings import AUTOMATIC
from bvdesk.kernels import cart
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.growing import SortedSample, bytes_to_grow

BLOCK = 100_000  # values of inputs and queries that one call's trees go through: a few milliseconds


class Forest(SweepingLearner):
    """The mean of many trees, each grown on a bootstrap sample. For classes, a split tries only some of the inputs."""

    title: ClassVar[str] = "Random forest"
    interruptible: ClassVar[bool] = True
    swept_at_once: ClassVar[tuple[str, ...]] = ("trees", "max_depth")

    kind: Literal["forest"] = "forest"
    max_depth: int = Field(1000, ge=1, le=1000, title="Depth, at most", description="Deeper: less bias, more variance.")
    trees: int = Field(40, ge=1, le=5000, title="Trees", description="More trees: less variance, and more time.")
    split_inputs: int = Field(
        0,
        ge=0,
        le=1_000_000,
        title="Inputs to a split",
        description="How many random inputs a split tries; 0 takes all for a number, and their square root for classes.",
        json_schema_extra=AUTOMATIC,
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"max_depth": (1, 2, 4, 8, 16), "trees": (1, 3, 10, 30, 100)}

    def scratch_bytes(self, domain: Domain) -> float:
        return bytes_to_grow(domain)

    def fit_sweep(
        self, values: Sequence[tuple[int, int]], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        """One forest is grown. Its first trees are the smaller forests, and their upper levels the shallower ones."""
        inputs, has_classes = sample.inputs.values.shape[1], sample.domain.classes > 0
        usual = math.isqrt(inputs) if has_classes else inputs
        tried = min(self.split_inputs or usual, inputs)
        ready, asked = SortedSample.of(sample, tried), np.ascontiguousarray(queries.values, float)
        depths = np.unique(np.array([depth for _, depth in values], np.int64))
        seeds = random.integers(2**64, size=values[-1][0], dtype=np.uint64)
        sums = np.zeros((len(depths), len(asked), sample.targets.shape[1]))
        squares = np.zeros(sums.shape[:2])
        fits, grown, at_a_time = [], 0, max(1, BLOCK // (ready.columns.size + len(asked)))
        for trees, depth in values:
            while grown < trees:
                checkpoint()
                own = seeds[grown : min(grown + at_a_time, trees)]
                cart.add_forest(ready.columns, ready.orders, ready.targets, tried, own, asked, depths, sums, squares)
                grown += len(own)
            place = np.searchsorted(depths, depth)
            mean = sums[place] / trees
            diversity = np.maximum(squares[place] / trees - np.square(mean).sum(axis=1), 0) * (trees > 1)
            fits.append(Fit(mean + ready.centre, members=Members(diversity, has_classes)))
        return fits

    def member_answers(self, sample: Sample, queries: Points, random: np.random.Generator, most: int) -> list[Array]:
        """A tree is what its forest's sum gains by it."""
        sizes = range(1, min(most, self.trees) + 1)
        fits = self.fit_sweep([(trees, self.max_depth) for trees in sizes], sample, queries, random)
        return list(np.diff([trees * fit.values for trees, fit in zip(sizes, fits, strict=True)], axis=0, prepend=0))
