"""What every learner provides."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from bvdesk.errors import SettingError
from bvdesk.samples import Array, Domain, Points, Sample
from bvdesk.settings import Settings, kind_in, listed

LEARNERS: dict[str, type["Learner"]] = {}


@dataclass(frozen=True)
class Fit:
    """One trained model's answers. NaN among the values marks a fit that failed."""

    values: Array  # (queries, outputs)
    details: dict[str, Array] = field(default_factory=dict)  # for views; "lines" is rows (a, b, c) of ax₁ + bx₂ + c = 0
    flags: tuple[str, ...] = ()  # each completes "3 of 100 fits ..."


class Learner(Settings):
    title: ClassVar[str]
    sceneries: ClassVar[tuple[str, ...]]  # the datasets that it suits
    swept_at_once: ClassVar[str | None] = None  # a setting whose whole sweep `fit_sweep` answers for the price of one

    kind: str

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return domain.scenery in cls.sceneries

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        """Defaults that depend on the dataset."""
        return {}

    @classmethod
    def offered(cls, domain: Domain) -> dict[str, tuple[str, ...]]:
        """Settings of which only some choices suit the dataset."""
        return {}

    @abstractmethod
    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        """Values worth trying, by setting. The first is the learner's main control of smoothing."""

    def check(self, domain: Domain) -> None:
        """Raise SettingError if a setting does not suit the dataset."""
        for name, choices in self.offered(domain).items():
            if (choice := getattr(self, name)) not in choices:
                raise SettingError(name, f'"{choice}" does not suit this dataset; use {listed(choices)}.')

    @property
    def needs_pairs(self) -> bool:
        """Whether the dataset's table of distances must be filled first."""
        return False

    def candidates(self) -> tuple[str, Sequence[float]] | None:
        """A setting and values for it, of which the result should keep the one with the lowest total."""
        return None

    def describe(self) -> str:
        return self.title

    def remarks(self) -> list[str]:
        """What a reader of the result should know."""
        return []

    @abstractmethod
    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit: ...

    def fit_sweep(
        self, values: Sequence[Any], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        """One fit for each of the ascending `values` of `swept_at_once`."""
        raise NotImplementedError


class SweepingLearner(Learner):
    """A learner for which a single fit is just a sweep of one value."""

    swept_at_once: ClassVar[str]

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        return self.fit_sweep([getattr(self, self.swept_at_once)], sample, queries, random)[0]


def build_learner(given: Mapping[str, Any], domain: Domain) -> Learner:
    cls = kind_in(LEARNERS, given)
    if not cls.suits(domain):
        suitable = [kind for kind, other in LEARNERS.items() if other.suits(domain)]
        raise SettingError("kind", f'"{given["kind"]}" does not suit this dataset; use one of {listed(suitable)}.')
    return cls.parse({**cls.defaults(domain), **given})
