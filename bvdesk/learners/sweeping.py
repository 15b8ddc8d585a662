"""Fitting many variants of a learner to one training set, sharing the work where the learner can."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Points, Sample
from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.checking import checked_fit, checked_sweep


@dataclass(frozen=True)
class Family:
    """Variants that differ at most in the learner's `swept_at_once`."""

    variants: tuple[Learner, ...]
    values: tuple[Any, ...]  # of that setting, ascending; empty if there is none
    places: tuple[int, ...]  # of the variants, in the list that was grouped

    @property
    def learner(self) -> Learner:
        return self.variants[0]

    def fit(self, sample: Sample, queries: Points, seed: np.random.SeedSequence) -> list[Fit]:
        """Every family starts from the same seed, so a value's result does not depend on what else is swept."""
        checkpoint()
        random = np.random.default_rng(seed)
        if self.values:
            return checked_sweep(self.learner, self.values, sample, queries, random)
        return [checked_fit(self.learner, sample, queries, random)]

    def left_out(self, sample: Sample, seed: np.random.SeedSequence) -> list[Array] | None:
        """Each variant's leave-one-out answers, if the learner has a shortcut to them."""
        checkpoint()
        if not self.learner.has_shortcut or sample.domain.task == "density":
            return None
        if self.values and type(self.learner).left_out_sweep is not Learner.left_out_sweep:
            return list(self.learner.left_out_sweep(self.values, sample))
        return [variant.left_out(sample, np.random.default_rng(seed)) for variant in self.variants]

    def over_folds(self, sample: Sample, folds: Array, seed: np.random.SeedSequence) -> list[Array]:
        """Each variant's answers at the training points, from fits that did not see their fold."""
        answers = np.empty((len(self.places), *sample.targets.shape))
        for held in (folds == fold for fold in range(folds.max() + 1)):
            answers[:, held] = [fit.values for fit in self.fit(sample.take(~held), sample.inputs.take(held), seed)]
        return list(answers)


def families(variants: Sequence[Learner | None]) -> list[Family]:
    """None holds a place, and is not fitted."""
    groups: dict[object, list[tuple[Any, int, Learner]]] = {}
    for place, variant in enumerate(variants):
        if variant is None:
            continue
        names = variant.settings_swept_at_once
        key = variant.model_copy(update=dict.fromkeys(names)) if names else place
        groups.setdefault(key, []).append((attrgetter(*names)(variant) if names else None, place, variant))
    found = []
    for members in groups.values():
        values, places, learners = zip(*sorted(members), strict=True)
        found.append(Family(learners, () if values[0] is None else values, places))
    return found
