"""Bagging (Breiman 1996)."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.checking import checked_fit
from bvdesk.learners.wrapper import Wrapper
from bvdesk.samples import Domain, Points, Sample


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
        bags, mean, flags = {}, np.zeros((len(queries), sample.targets.shape[1])), dict[str, None]()
        for count in range(1, values[-1] + 1):
            checkpoint()
            own = np.random.default_rng(random.integers(2**63))
            bootstrap = sample.take(own.integers(len(sample), size=len(sample)))
            member = checked_fit(self.learner, bootstrap, queries, own)
            mean = mean + (member.values - mean) / count
            flags |= dict.fromkeys(member.flags)
            if count in values:
                bags[count] = Fit(mean, flags=tuple(flags))
        return [bags[count] for count in values]
