"""What every learner provides."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import Settings, kind_in, listed, registry, section, specs
from bvdesk.samples import Array, Domain, Points, Sample

DEEPEST = 2
LEARNERS: dict[str, type["Learner"]] = {}


@dataclass(frozen=True)
class Choice:
    """What a learner that tunes itself chose."""

    setting: str
    among: tuple[float, ...]
    place: int


@dataclass(frozen=True)
class Fit:
    """One trained model's answers. NaN among the values marks a fit that failed."""

    values: Array  # (queries, outputs)
    unit_lines: Array | None = None  # of a network on the plane: rows (a, b, c) of ax₁ + bx₂ + c = 0
    flags: tuple[str, ...] = ()  # each completes "3 of 100 fits ..."
    choice: Choice | None = None


class Learner(Settings):
    title: ClassVar[str]
    sceneries: ClassVar[tuple[str, ...]]  # the datasets that it suits
    wants: ClassVar[dict[str, Any]] = {}  # defaults of its own for the dataset's settings
    slow_imports: ClassVar[tuple[str, ...]] = ()  # modules that the gallery loads while its entry is being read
    offered_to_users: ClassVar[bool] = True
    swept_at_once: ClassVar[str | None] = None  # a setting whose whole sweep `fit_sweep` answers for the price of one

    kind: str

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        one_input = domain.scenery == "table" and domain.dimensions == 1 and not domain.classes
        return domain.scenery in cls.sceneries or (one_input and "curve" in cls.sceneries)

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        """Defaults that depend on the dataset."""
        return {}

    @classmethod
    def completed(cls, given: Mapping[str, Any], domain: Domain) -> dict[str, Any]:
        return {**cls.defaults(domain), **given}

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

    def check_ready(self) -> None:
        """Raise InputError if it can be shown, but not run."""

    @property
    def interruptible(self) -> bool:
        """Whether a fit calls `checkpoint` often. If not, the window fits it in a process that Stop can end."""
        return True

    @property
    def needs_pairs(self) -> bool:
        """Whether the dataset's table of distances must be filled first."""
        return False

    def candidates(self) -> tuple[str, Sequence[float]] | None:
        """A setting and values for it, of which the result should keep the one with the lowest total."""
        return None

    def scratch_bytes(self, domain: Domain) -> float:
        """The memory that one fit needs, if it is much more than its data."""
        return 0

    def dataset_defaults(self, dataset: Settings) -> dict[str, Any]:
        """What it `wants` that this dataset has."""
        return {name: value for name, value in self.wants.items() if name in specs(type(dataset))}

    def overruled(self, domain: Domain) -> set[str]:
        """Settings, by dotted name, whose values have no effect."""
        return set()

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

    def left_out(self, sample: Sample, random: np.random.Generator) -> Array:
        """Optional: the answer at each training point of a fit to all the others, by an exact shortcut."""
        raise NotImplementedError

    def left_out_sweep(self, values: Sequence[Any], sample: Sample) -> Array:
        """Optional: the same for a sweep of `swept_at_once`, (values, N, outputs)."""
        raise NotImplementedError

    @property
    def has_shortcut(self) -> bool:
        return type(self).left_out is not Learner.left_out or type(self).left_out_sweep is not Learner.left_out_sweep


class SweepingLearner(Learner):
    """A learner for which a single fit is just a sweep of one value."""

    swept_at_once: ClassVar[str]

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        return self.fit_sweep([getattr(self, self.swept_at_once)], sample, queries, random)[0]


def register(module: str, name: str) -> None:
    LEARNERS.update(registry(getattr(import_module(f"bvdesk.learners.{module}"), name)))


def learners_for(domain: Domain) -> dict[str, type[Learner]]:
    return {kind: cls for kind, cls in LEARNERS.items() if cls.offered_to_users and cls.suits(domain)}


def build_learner(given: Mapping[str, Any], domain: Domain, depth: int = 0) -> Learner:
    cls = kind_in(LEARNERS, given)
    if not cls.suits(domain):
        raise SettingError(
            "kind", f'"{given["kind"]}" does not suit this dataset; use one of {listed(learners_for(domain))}.'
        )
    values = cls.completed(given, domain)
    for name, spec in specs(cls).items():
        if spec.type is Learner:
            if depth == DEEPEST:
                raise SettingError(name, f"may be wrapped at most {DEEPEST} times.")
            if isinstance(values[name], Learner):
                continue
            inner = section({"kind": values[name]} if isinstance(values[name], str) else values[name], name)
            try:
                values[name] = build_learner(inner, domain, depth + 1)
            except SettingError as error:
                raise error.inside(name) from None
    return cls.parse(values)
