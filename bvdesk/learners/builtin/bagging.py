"""Bagging (Breiman 1996)."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.checking import checked_fit
from bvdesk.learners.ensemble import Ensemble
from bvdesk.learners.wrapper import Wrapper


class Bagging(Wrapper, SweepingLearner):
    """The mean of another learner's fits to bootstrap samples. It lowers variance, and leaves bias² nearly alone."""

    title: ClassVar[str] = "Bagged…"
    swept_at_once: ClassVar[str] = "members"

    kind: Literal["bagging"] = "bagging"
    members: int = Field(10, ge=1, le=10_000, title="Members", description="The number of fits that are averaged.")

    def describe(self) -> str:
        return f"{self.learner.describe()}, bagged"

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        inner = {f"learner.{name}": values for name, values in self.learner.proposed_sweeps(domain).items()}
        return {"members": (1, 2, 3, 5, 10, 20), **inner}

    def fit_sweep(
        self, values: Sequence[int], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        """A larger bag holds the smaller ones."""
        bags, ensemble, flags = {}, Ensemble(sample.domain), dict[str, None]()
        for count, member in enumerate(self._members(sample, queries, random, values[-1]), 1):
            ensemble.add(member.values)
            flags |= dict.fromkeys(member.flags)
            if count in values:
                bags[count] = Fit(ensemble.mean, flags=tuple(flags), members=ensemble.members())
        return [bags[count] for count in values]

    def member_answers(self, sample: Sample, queries: Points, random: np.random.Generator, most: int) -> list[Array]:
        return [member.values for member in self._members(sample, queries, random, min(most, self.members))]

    def _members(self, sample: Sample, queries: Points, random: np.random.Generator, count: int) -> Iterator[Fit]:
        for _ in range(count):
            checkpoint()
            own = np.random.default_rng(random.integers(2**63))
            yield checked_fit(self.learner, sample.take(own.integers(len(sample), size=len(sample))), queries, own)
