"""What every learner provides."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from inspect import get_annotations
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, Domain, Members, Points, Sample, Task
from bvdesk.core.settings import Settings, Spec, listed, specs

LABEL_LOSSES = ("zero-one", "domingos")  # they look only at the class that a fit decides on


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
    members: Members | None = None  # of an ensemble
    coefficients: Array | None = None  # of a penalised linear model, without its constant
    model: Any = None  # a caller's own, fitted, for scorers to call

    def at(self, queries: slice | Array) -> "Fit":
        """With the answers to these queries alone."""
        members = self.members and replace(self.members, diversity=self.members.diversity[queries])
        return replace(self, values=self.values[queries], members=members)


class BatchAnswers(NamedTuple):
    """Of several fits to each of several samples."""

    at_queries: Array  # (samples, fits, queries, outputs)
    at_inputs: Array  # (samples, fits, n, outputs): at some of the sample's own inputs

    @classmethod
    def blank(cls, fits: int, samples: Sequence[Sample], queries: Points, seen: Sequence[Points]) -> "BatchAnswers":
        outputs = samples[0].targets.shape[1]
        return cls(*(np.empty((len(samples), fits, len(points), outputs)) for points in (queries, seen[0])))

    def enter(self, fits: int | tuple[int, int], answers: Array) -> None:
        """Those at the queries, followed by those at the inputs. `fits` is a sample's number, or that and a fit's."""
        count = self.at_queries.shape[2]
        self.at_queries[fits], self.at_inputs[fits] = answers[..., :count, :], answers[..., count:, :]


class Learner(Settings):
    """A learning algorithm with its settings. A subclass needs a default for `kind`, and `fit`.

    Its other pydantic fields are its settings, from which come its form, its sweeps and its keys in a study file.

    Attributes
    ----------
    kind : str
        Its name in a study file, in lower case.
    title : str
        Its name in the window; by default, that of the class.
    tasks : tuple of {"regression", "classification", "density"}
        What it can learn.
    max_dimensions : int or None
        The most inputs that it takes.
    gives_probabilities : bool
        Whether its answers for classes estimate their probabilities. Log loss needs them.
    gives_scores : bool
        Failing that, whether they are at least real numbers on the class code. Squared loss needs one or the other.
    interruptible : bool
        Whether a fit is short, or calls `checkpoint` often. If not, the window fits it in a process that Stop can end.
    """

    title: ClassVar[str]
    tasks: ClassVar[tuple[Task, ...]] = ("regression", "classification")
    max_dimensions: ClassVar[int | None] = None
    gives_probabilities: ClassVar[bool] = True
    gives_scores: ClassVar[bool] = False
    interruptible: ClassVar[bool] = False
    wants: ClassVar[dict[str, Any]] = {}  # defaults of its own for the dataset's settings
    slow_imports: ClassVar[tuple[str, ...]] = ()  # modules that the gallery loads while its entry is being read
    offered_to_users: ClassVar[bool] = True
    # A setting whose whole sweep `fit_sweep` answers for the price of one; or several, whose values then come as tuples.
    swept_at_once: ClassVar[str | tuple[str, ...] | None] = None

    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """Fills in the words that an author left out. Forms show only the settings that have a description."""
        super().__pydantic_init_subclass__(**options)
        if "title" not in vars(cls) and ("kind" in get_annotations(cls) or not hasattr(cls, "title")):
            cls.title = cls.__name__
        for name, setting in cls.model_fields.items():
            if cls.offered_to_users and name != "kind" and not setting.description:
                setting.title = setting.title or name.replace("_", " ").capitalize()
                setting.description = f"{setting.title}."

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        """Whether it can run on the dataset."""
        return domain.task in cls.tasks and (cls.max_dimensions is None or domain.dimensions <= cls.max_dimensions)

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

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        """Values worth trying, by setting. The first is the learner's main control of smoothing.

        By default, a few values around that of each numeric setting.
        """
        proposed = {name: self._values_around(name, spec) for name, spec in self.numeric_specs().items()}
        return {name: values for name, values in proposed.items() if len(values) > 1}

    def _values_around(self, name: str, spec: Spec) -> list[float]:
        factors = (0.25, 0.5, 1, 2, 4) if spec.type is int else (0.1, 0.3, 1, 3, 10)
        nearby = np.multiply(self.value_of(name) or 1, factors)
        bounded = nearby.clip(spec.minimum, np.inf if spec.maximum is None else spec.maximum)
        rounded = {round(value) if spec.type is int else float(f"{value:.6g}") for value in bounded}
        allowed = []
        for value in sorted(rounded):
            with suppress(SettingError):
                self.changed(name, value)
                allowed.append(value)
        return allowed

    def check(self, domain: Domain) -> None:
        """Raise SettingError if a setting does not suit the dataset."""
        for name, choices in self.offered(domain).items():
            if (choice := getattr(self, name)) not in choices:
                raise SettingError(name, f'"{choice}" does not suit this dataset; use {listed(choices)}.')

    def check_ready(self) -> None:
        """Raise InputError if it can be shown, but not run."""

    def check_loss(self, loss: str, domain: Domain) -> None:
        """Raise SettingError if the loss would take its answers for probabilities, which they are not."""
        if domain.task != "classification" or self.gives_probabilities:
            return
        usable = ("zero-one", "squared") if self.gives_scores else ("zero-one",)
        if loss not in (*LABEL_LOSSES, *usable):
            losses = " or ".join(f'"{name}"' for name in usable)
            raise SettingError(
                "loss",
                f'"{loss}" needs probabilities, and {self.describe()} gives none. '
                f"Use the loss {losses}, or a learner that gives them, such as logistic regression or a forest.",
            )

    @property
    def ranks_rows(self) -> bool:
        """Whether its answers for classes are finer than labels, as an AUC needs."""
        return self.gives_probabilities

    def for_loss(self, loss: str) -> Self:
        """The learner to fit under this loss, if what it should answer depends on that."""
        return self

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
    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        """Train on one sample, and answer the queries.

        Parameters
        ----------
        sample : Sample
            Inputs (N, dimensions) and targets (N, outputs).
        queries : Points
            Where to answer, (queries, dimensions).
        random : numpy.random.Generator
            The source of all the fit's randomness.

        Returns
        -------
        Fit
            Its values are (queries, outputs): estimates of the targets, or of the density.
        """

    def fit_sweep(
        self, values: Sequence[Any], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        """One fit for each of the ascending `values` of `swept_at_once`."""
        raise NotImplementedError

    def member_answers(self, sample: Sample, queries: Points, random: np.random.Generator, most: int) -> list[Array]:
        """Optional: of an ensemble, the answers of the first members of the fit that `random` gives."""
        return []

    @property
    def has_members(self) -> bool:
        return type(self).member_answers is not Learner.member_answers

    def can_learn_from(self, sample: Sample) -> bool:
        try:
            self.check(replace(sample.domain, size=len(sample)))
        except SettingError:
            return False
        return len(sample) > 0

    def left_out(self, sample: Sample, random: np.random.Generator) -> Array:
        """Optional: the answer at each training point of a fit to all the others, by an exact shortcut."""
        raise NotImplementedError

    def left_out_sweep(self, values: Sequence[Any], sample: Sample) -> Array:
        """Optional: the same for a sweep of `swept_at_once`, (values, N, outputs)."""
        raise NotImplementedError

    @property
    def settings_swept_at_once(self) -> tuple[str, ...]:
        names = self.swept_at_once
        return (names,) if isinstance(names, str) else names or ()

    @property
    def has_shortcut(self) -> bool:
        return type(self).left_out is not Learner.left_out or type(self).left_out_sweep is not Learner.left_out_sweep


class SweepingLearner(Learner):
    """A learner for which a single fit is just a sweep of one value."""

    swept_at_once: ClassVar[str | tuple[str, ...]]

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        return self.fit_sweep([attrgetter(*self.settings_swept_at_once)(self)], sample, queries, random)[0]


class PlainLearner(SweepingLearner):
    """One without randomness, whose fits are nothing but their answers. A sweep is then one array, which is quicker to judge."""

    @abstractmethod
    def answers(self, values: Sequence[Any], sample: Sample, queries: Points) -> Array:
        """(values, queries, outputs), for the ascending `values` of `swept_at_once`."""

    def fit_sweep(
        self, values: Sequence[Any], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        return [Fit(own) for own in self.answers(values, sample, queries)]

    def batch_answers(
        self, values: Sequence[Any], samples: Sequence[Sample], queries: Points, seen: Sequence[Points]
    ) -> BatchAnswers:
        """Of a sweep on each of several samples of one size: at the queries, and at the `seen` inputs of that sample."""
        found = BatchAnswers.blank(len(values), samples, queries, seen)
        for number, sample in enumerate(samples):
            checkpoint()
            found.enter(number, self.answers(values, sample, queries.followed_by(seen[number])))
        return found
