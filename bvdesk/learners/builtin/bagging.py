"""Bagging (Breiman 1996)."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import CODE, Array, Domain, Members, Points, Sample, class_probabilities
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.failures import checked_fit, checked_sweep
from bvdesk.learners.wrapper import Wrapper


class Bagging(Wrapper, SweepingLearner):
    """The mean of another learner's fits to bootstrap samples. It lowers variance, and leaves bias² nearly alone."""

    title: ClassVar[str] = "Bagged…"
    is_slow: ClassVar[bool] = True

    kind: Literal["bagging"] = "bagging"
    members: int = Field(10, ge=1, le=10_000, title="Members", description="The number of fits that are averaged.")

    def describe(self) -> str:
        return f"{self.learner.describe()}, bagged"

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"members": (1, 2, 3, 5, 10, 20), **self.proposed_sweeps_inside(domain)}

    @property
    def settings_swept_at_once(self) -> tuple[str, ...]:
        return ("members", *(f"learner.{name}" for name in self.learner.settings_swept_at_once))

    def fit_sweep(
        self, values: Sequence[Any], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        """Fit the largest bag. Its first members are the smaller bags, and each member fits the inner learner's sweep."""
        bags = [_Bag.of(value) for value in values]
        averages = {inner: _RunningAverage(sample.domain) for inner in sorted({bag.inner for bag in bags})}
        fits: dict[_Bag, Fit] = {}
        for count, (bootstrap, member_random) in enumerate(_bootstraps(sample, random, bags[-1].members), 1):
            members = self._fit_member(list(averages), bootstrap, queries, member_random)
            for average, member in zip(averages.values(), members, strict=True):
                average.add(member)
            fits |= {bag: averages[bag.inner].fit() for bag in bags if bag.members == count}
        return [fits[bag] for bag in bags]

    def predict_members(self, sample: Sample, queries: Points, random: np.random.Generator, limit: int) -> list[Array]:
        bootstraps = _bootstraps(sample, random, min(limit, self.members))
        return [
            checked_fit(self.learner, bootstrap, queries, own_random).values for bootstrap, own_random in bootstraps
        ]

    def _fit_member(
        self, values: Sequence[Any], bootstrap: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        if self.learner.settings_swept_at_once:
            return checked_sweep(self.learner, values, bootstrap, queries, random)
        return [checked_fit(self.learner, bootstrap, queries, random)]


class _Bag(NamedTuple):
    """One value of a sweep."""

    members: int
    inner: Any  # the value of the inner learner's `swept_at_once`, if it has any

    @classmethod
    def of(cls, value: int | tuple[Any, ...]) -> Self:
        if not isinstance(value, tuple):
            return cls(value, None)
        members, *inner = value
        return cls(members, inner[0] if len(inner) == 1 else tuple(inner))


def _bootstraps(
    sample: Sample, random: np.random.Generator, count: int
) -> Iterator[tuple[Sample, np.random.Generator]]:
    """Yield each member's training set, and the source of its fit's randomness."""
    for _ in range(count):
        checkpoint()
        member_random = np.random.default_rng(random.integers(2**63))
        yield sample.take(member_random.integers(len(sample), size=len(sample))), member_random


class _RunningAverage:
    """The mean of the members' predictions so far, and their spread around it, by Welford's update."""

    def __init__(self, domain: Domain) -> None:
        self._mean: Array = np.zeros(())
        self._count = 0
        self._sum_of_squares: Array = np.zeros(())
        self._are_probabilities = domain.classes > 0
        self._flags: dict[str, None] = {}  # an ordered set

    def add(self, member: Fit) -> None:
        predictions = member.values
        self._flags |= dict.fromkeys(member.flags)
        self._count += 1
        delta = predictions - self._mean
        self._mean = self._mean + delta / self._count
        self._sum_of_squares = self._sum_of_squares + np.einsum("qk,qk->q", delta, predictions - self._mean)
        self._are_probabilities = self._are_probabilities and _are_probabilities(predictions)

    def fit(self) -> Fit:
        members = Members(self._sum_of_squares / self._count, self._are_probabilities)
        return Fit(self._mean, flags=tuple(self._flags), members=members)


def _are_probabilities(predictions: Array) -> bool:
    sum_to_one = predictions.shape[1] == 1 or np.allclose(class_probabilities(predictions).sum(axis=1), 1)
    return bool(sum_to_one and np.abs(predictions).max() <= CODE + 1e-9)
