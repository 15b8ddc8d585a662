"""Fitting many variants of a learner to one training set, sharing the work where the learner can."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Points, Sample
from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.failures import checked_fit, checked_sweep, copy_unless_built_in


@dataclass(frozen=True)
class Family:
    """Variants of a learner that differ at most in its `swept_at_once`, and so are fitted together."""

    variants: tuple[Learner, ...]
    values: tuple[Any, ...]  # of that setting, ascending; empty if there is none
    indices: tuple[int, ...]  # the indices of the variants in the list that was grouped

    @property
    def learner(self) -> Learner:
        return self.variants[0]

    def fit(self, sample: Sample, queries: Points, seed: np.random.SeedSequence) -> list[Fit]:
        """Fit each variant. Every family starts from the same seed, so no result depends on what else is swept."""
        checkpoint()
        random = np.random.default_rng(seed)
        if self.values:
            return checked_sweep(self.learner, self.values, sample, queries, random)
        return [checked_fit(self.learner, sample, queries, random)]

    def left_out(self, sample: Sample, seed: np.random.SeedSequence) -> list[Array] | None:
        """Return each variant's leave-one-out predictions, or None if the learner has no shortcut to them."""
        checkpoint()
        if not self.learner.has_left_out_shortcut or sample.domain.task == "density":
            return None
        if self.values and self.learner.overrides(Learner.left_out_sweep):
            return list(self.learner.left_out_sweep(self.values, copy_unless_built_in(self.learner, sample)))
        return [
            variant.left_out(copy_unless_built_in(variant, sample), np.random.default_rng(seed))
            for variant in self.variants
        ]

    def cross_val_predict(self, sample: Sample, folds: Array, seed: np.random.SeedSequence) -> list[Array]:
        """Return each variant's predictions at the training points, from fits that did not see a point's fold."""
        predictions = np.empty((len(self.variants), *sample.targets.shape))
        for fold in range(folds.max() + 1):
            is_test = folds == fold
            fits = self.fit(sample.take(~is_test), sample.inputs.take(is_test), seed)
            predictions[:, is_test] = [fit.values for fit in fits]
        return list(predictions)


def group_into_families(variants: Sequence[Learner | None]) -> list[Family]:
    """Group the variants that can be fitted together. None takes up an index, and is not fitted."""
    groups: dict[object, list[tuple[Any, int, Learner]]] = {}
    for index, variant in enumerate(variants):
        if variant is None:
            continue
        names = variant.settings_swept_at_once
        if names:
            other_settings = variant.model_copy(update=dict.fromkeys(names))
            groups.setdefault(other_settings, []).append((attrgetter(*names)(variant), index, variant))
        else:
            groups[index] = [(None, index, variant)]
    families = []
    for members in groups.values():
        values, indices, learners = zip(*sorted(members), strict=True)
        families.append(Family(learners, () if values[0] is None else values, indices))
    return families
