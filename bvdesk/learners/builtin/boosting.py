"""Gradient boosting (Friedman 2001)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
import scipy
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, Domain, Points, Sample, class_code
from bvdesk.core.settings import RARE, UNLIMITED
from bvdesk.kernels import boosted_trees, histograms
from bvdesk.learners.base import DeterministicLearner
from bvdesk.learners.scaling import Scaling, target_scale
from bvdesk.learners.sorted_sample import SortedSample, tree_scratch_bytes


class Boosting(DeterministicLearner):
    """Small trees, each fitted to the errors of those before it."""

    title: ClassVar[str] = "Gradient boosting"
    interruptible: ClassVar[bool] = True
    is_slow: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "trees"

    kind: Literal["boosting"] = "boosting"
    trees: int = Field(100, ge=1, le=10_000, title="Trees", description="More trees: less bias, more variance.")
    max_depth: int = Field(4, ge=1, le=100, title="Depth, at most", description="How many inputs can act together.")
    learning_rate: float = Field(
        0.1, ge=1e-4, le=1, title="Learning rate", description="The share of each tree that is added."
    )
    min_leaf: int = Field(
        5,
        ge=1,
        le=1_000_000,
        title="Leaf size, at least",
        description="The fewest training points in a leaf.",
        json_schema_extra=RARE,
    )
    max_leaves: int = Field(
        31,
        ge=0,
        le=1_000_000,
        title="Leaves, at most",
        description="Of each tree; 0 sets no limit.",
        json_schema_extra=UNLIMITED | RARE,
    )
    bins: int = Field(
        255,
        ge=2,
        le=255,
        title="Bins",
        description="An input with more distinct values is cut into this many ranges, and is split only between them.",
        json_schema_extra=RARE,
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        """Let the depth alone limit a tree on a curve or a plane, and use few, small trees on images.

        Images are costly: each step grows a tree for every class, over hundreds of pixels.
        """
        if domain.inputs == "coordinates":
            return {"min_leaf": 1, "max_leaves": 0}
        return {"trees": 20, "max_depth": 2, "learning_rate": 0.3} if domain.inputs == "pixels" else {}

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        if domain.inputs == "pixels":
            return {"trees": (1, 3, 10, 30), "max_depth": (1, 2, 3, 4)}
        return {"trees": (3, 10, 30, 100, 200), "max_depth": (1, 2, 3, 4, 6, 8)}

    def check(self, domain: Domain) -> None:
        if self.max_leaves == 1:
            raise SettingError("max_leaves", "must be 0, for no limit, or at least 2.")

    def scratch_bytes(self, domain: Domain) -> float:
        """Count a tree's needs, each class's scores and derivatives, and a histogram for each leaf that awaits a split."""
        waiting_leaves = min(self.max_leaves or self.max_depth, 2**self.max_depth, domain.size // self.min_leaf)
        n_bins = domain.dimensions * (1 if domain.inputs == "pixels" else min(self.bins, domain.size))
        return tree_scratch_bytes(domain) + 32 * (domain.size * domain.classes + waiting_leaves * n_bins)

    def predict_sweep(self, values: Sequence[int], sample: Sample, queries: Points) -> Array:
        """Boost once. The first stages of the longest run are the shorter ones."""
        if sample.domain.classes:
            return class_code(self._predict_probabilities(values, sample, queries))
        centre = sample.targets.mean(axis=0)
        scale = target_scale(sample)  # so that the gradients suit float32 in any unit
        targets = (sample.targets - centre) / scale
        return centre + scale * self._staged_scores(values, sample, targets, np.zeros_like(centre), queries)

    def _predict_probabilities(self, stages: Sequence[int], sample: Sample, queries: Points) -> Array:
        """Boost the logits of the classes that the sample has, starting from their shares: (stages, queries, classes)."""
        labels = sample.labels
        present = np.unique(labels)
        indicators = (labels[:, None] == present).astype(float)
        shares = indicators.mean(axis=0)
        probabilities = np.zeros((len(stages), len(queries), sample.domain.classes))
        if len(present) == 1:
            probabilities[..., present] = 1
        elif len(present) == 2:
            log_odds = self._staged_scores(stages, sample, indicators[:, 1:], scipy.special.logit(shares[1:]), queries)
            second = scipy.special.expit(log_odds[..., 0])
            probabilities[..., present[0]] = 1 - second
            probabilities[..., present[1]] = second
        else:
            logits = self._staged_scores(stages, sample, indicators, np.log(shares), queries)
            probabilities[..., present] = scipy.special.softmax(logits, axis=-1)
        return probabilities

    def _staged_scores(
        self, stages: Sequence[int], sample: Sample, targets: Array, baseline: Array, queries: Points
    ) -> Array:
        """Return the baseline plus the trees' sum after each of the ascending stages: (stages, queries, outputs)."""
        n_outputs = len(baseline)
        has_classes = sample.domain.classes > 0
        inputs, query_inputs = sample.inputs.values, queries.values
        if sample.domain.inputs == "coordinates":
            scaling = Scaling.of(sample)  # its rounding settles the side of a query that lies on a threshold
            inputs, query_inputs = scaling.apply(inputs), scaling.apply(query_inputs)
        data = SortedSample.of(replace(sample, inputs=Points(inputs)), inputs.shape[1])
        bins = histograms.make_bins(data.columns, data.orders, self.bins)
        growth = boosted_trees.Growth(self.max_depth, self.max_leaves, self.min_leaf, float(self.learning_rate))
        targets = np.ascontiguousarray(targets)
        query_columns = np.array(query_inputs.T, float, order="C")
        scores = np.repeat(baseline[:, None], len(sample), axis=1)
        query_scores = np.repeat(baseline[:, None, None, None], len(queries), axis=2)
        derivatives = np.empty((n_outputs, len(sample), 2), np.float32)
        staged = np.empty((len(stages), len(queries), n_outputs))
        n_grown = 0
        for index, stage in enumerate(stages):
            while n_grown < stage * n_outputs:
                checkpoint()
                last = min(n_grown + data.trees_per_call(len(queries)), stage * n_outputs)
                boosted_trees.add_trees(
                    bins, targets, has_classes, growth, n_grown, last, scores, derivatives, query_columns, query_scores
                )
                n_grown = last
            staged[index] = query_scores[:, 0, :, 0].T
        return staged
