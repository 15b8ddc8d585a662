"""Fitting many variants of a learner to one training set, sharing the work where the learner can."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.checking import checked_fit, checked_sweep
from bvdesk.samples import Array, Points, Sample


@dataclass(frozen=True)
class Family:
    """Variants that differ at most in the learner's `swept_at_once`."""

    learner: Learner
    values: tuple[Any, ...]  # of that setting, ascending; empty if there is none
    places: tuple[int, ...]  # of the variants, in the list that was grouped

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
        if self.values:
            return list(self.learner.left_out_sweep(self.values, sample))
        return [self.learner.left_out(sample, np.random.default_rng(seed))]


def families(variants: Sequence[Learner | None]) -> list[Family]:
    """None holds a place, and is not fitted."""
    groups: dict[object, list[tuple[Any, int, Learner]]] = {}
    for place, variant in enumerate(variants):
        if variant is None:
            continue
        name = variant.swept_at_once
        key = variant.model_copy(update={name: None}) if name else place
        groups.setdefault(key, []).append((getattr(variant, name) if name else None, place, variant))
    found = []
    for members in groups.values():
        values, places, learners = zip(*sorted(members), strict=True)
        found.append(Family(learners[0], () if values[0] is None else values, places))
    return found
