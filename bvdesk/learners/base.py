"""The base classes of learners, and the record of one fit."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import format_names
from bvdesk.core.large_arrays import empty_on_huge_pages
from bvdesk.core.plugins import Component, is_built_in
from bvdesk.core.samples import Array, Domain, Members, Pairs, Points, Sample, TaskKind
from bvdesk.core.settings import Settings, Spec, field_specs

KEPT_FILTERS = 12  # the first of `Fit.filters`, which a result keeps. They add an eighth to its kept predictions


@dataclass(frozen=True)
class Choice:
    """The value that a self-tuning learner chose for one of its settings."""

    setting: str
    values: tuple[float, ...]  # the values that were tried
    index: int  # the index of the chosen value


@dataclass(frozen=True)
class Fit:
    """One trained model's predictions. NaN among the values marks a fit that failed."""

    values: Array  # (queries, outputs)
    unit_lines: Array | None = None  # of a network on the plane: rows (a, b, c) of ax₁ + bx₂ + c = 0
    flags: tuple[str, ...] = ()  # each completes "3 of 100 fits ..."
    choice: Choice | None = None
    members: Members | None = None  # of an ensemble
    coefficients: Array | None = None  # of a linear model that shrinks or selects, without its intercept
    model: Any = None  # the fitted copy of a caller's estimator, for scorers to call
    filters: Array | None = None  # of a network on digits: first-layer weights as images, (n, height, width)
    predict: Callable[[Points], Array] | None = None  # the trained model, which gives `values` at other queries
    deviation: Array | None = None  # (queries,): of a regression, the standard deviation that it claims for the truth

    def at(self, queries: slice | Array) -> "Fit":
        """Return the fit with only its predictions at these queries."""
        members = replace(self.members, diversity=self.members.diversity[queries]) if self.members else None
        deviation = None if self.deviation is None else self.deviation[queries]
        return replace(self, values=self.values[queries], members=members, deviation=deviation)


class BatchPredictions(NamedTuple):
    """The predictions of several fits to each of several samples."""

    at_queries: Array  # (samples, fits, queries, outputs)
    at_inputs: Array  # (samples, fits, n, outputs): at some of the sample's training inputs

    @classmethod
    def allocate(cls, n_fits: int, samples: Sequence[Sample], queries: Points, train_inputs: Sequence[Points]) -> Self:
        n_outputs = samples[0].targets.shape[1]
        at_queries = empty_on_huge_pages((len(samples), n_fits, len(queries), n_outputs))
        at_inputs = np.empty((len(samples), n_fits, len(train_inputs[0]), n_outputs))
        return cls(at_queries, at_inputs)

    def store(self, index: int | tuple[int, int], predictions: Array) -> None:
        """Store predictions at the queries followed by the inputs. `index` is a sample's, or (sample, fit)."""
        n_queries = self.at_queries.shape[2]
        self.at_queries[index] = predictions[..., :n_queries, :]
        self.at_inputs[index] = predictions[..., n_queries:, :]


class Learner(Component):
    """A learning algorithm with its settings. A subclass needs `fit`, and a plug-in also a default for `kind`.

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
        The largest number of inputs that it takes.
    gives_probabilities : bool
        Whether its predictions for classes estimate their probabilities. Log loss needs them.
    gives_scores : bool
        Failing that, whether they are at least real numbers on the class code. Squared loss needs one or the other.
    predicts_training_rows : bool
        Whether its predictions at its own training rows are real. If not, it has no training error.
    interruptible : bool
        Whether a fit is short, or calls `checkpoint` often. If not, the window fits it in a process that Stop can end.
    is_slow : bool
        Whether a fit takes so long that leave-one-out, with its N fits to each set, waits to be asked for.
    is_quick : bool
        Whether a fit to a small sample takes about a millisecond. If it is built in, a task then fits several replicates.
    has_dependent_defaults : bool
        Whether its defaults depend on its other settings, or on the units of the data. In the window, values at their
        defaults then follow.
    wants : dict
        The defaults that it prefers for the dataset's settings.
    slow_imports : tuple of str
        Has no effect. Plug-ins written for 0.1.0 may set it, and pydantic would refuse them if it were not declared.
    swept_at_once : str, tuple of str, or None
        The setting whose whole sweep `fit_sweep` fits for the price of one fit. With several, values come as tuples.
    """

    tasks: ClassVar[tuple[TaskKind, ...]] = ("regression", "classification")
    max_dimensions: ClassVar[int | None] = None
    gives_probabilities: ClassVar[bool] = True
    gives_scores: ClassVar[bool] = False
    predicts_training_rows: ClassVar[bool] = True
    interruptible: ClassVar[bool] = False
    is_slow: ClassVar[bool] = False
    is_quick: ClassVar[bool] = False
    has_dependent_defaults: ClassVar[bool] = False
    wants: ClassVar[dict[str, Any]] = {}
    slow_imports: ClassVar[tuple[str, ...]] = ()
    swept_at_once: ClassVar[str | tuple[str, ...] | None] = None

    # Fitting

    @abstractmethod
    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        """Train on one sample, and predict at the queries.

        Parameters
        ----------
        sample : Sample
            Inputs (N, dimensions) and targets (N, outputs).
        queries : Points
            Where to predict, (queries, dimensions).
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
        """Optional: return one fit for each of the ascending `values` of `swept_at_once`."""
        raise NotImplementedError

    @property
    def settings_swept_at_once(self) -> tuple[str, ...]:
        if isinstance(self.swept_at_once, str):
            return (self.swept_at_once,)
        return self.swept_at_once or ()

    def predict_members(self, sample: Sample, queries: Points, random: np.random.Generator, limit: int) -> list[Array]:
        """Optional: return the predictions of the first members of the ensemble that `random` gives."""
        return []

    @property
    def has_members(self) -> bool:
        return self.overrides(Learner.predict_members)

    def left_out(self, sample: Sample, random: np.random.Generator) -> Array:
        """Optional: return the leave-one-out prediction at each training point, (N, outputs), by an exact shortcut."""
        raise NotImplementedError

    def left_out_sweep(self, values: Sequence[Any], sample: Sample) -> Array:
        """Optional: return the leave-one-out predictions for a sweep of `swept_at_once`, (values, N, outputs)."""
        raise NotImplementedError

    @property
    def has_left_out_shortcut(self) -> bool:
        """Whether it gives leave-one-out predictions without fitting N times."""
        return self.overrides(Learner.left_out) or self.overrides(Learner.left_out_sweep)

    def is_linear_smoother(self, domain: Domain) -> bool:
        """Tell whether its predictions at the training inputs are Hy, for a hat matrix H that the targets do not change."""
        return False

    def hat_traces(self, values: Sequence[Any], sample: Sample, random: np.random.Generator) -> Array:
        """Of a linear smoother: return the trace of H for each of the `values` of `swept_at_once`, or its only one."""
        raise NotImplementedError

    def overrides(self, method: Any) -> bool:
        return getattr(type(self), method.__name__) is not method

    def for_labels(self) -> Self:
        """Return the learner to fit when the loss looks only at the predicted class."""
        return self

    @property
    def ranks_rows(self) -> bool:
        """Whether its predictions for classes are finer than labels, as an AUC needs."""
        return self.gives_probabilities

    @property
    def needs_pairs(self) -> bool:
        """Whether the dataset's table of distances must be filled first."""
        return False

    def pair_tables(self, pairs: Pairs) -> list[Pairs]:
        """List the tables of distances to fill before the first fit, given the dataset's own."""
        return [pairs] if self.needs_pairs else []

    @property
    def may_claim_band(self) -> bool:
        """Whether its fits may have a `deviation`, which needs memory. A plug-in need not say so beforehand."""
        return not is_built_in(type(self))

    def scratch_bytes(self, domain: Domain) -> float:
        """Return the memory that one fit needs, if it is much more than its data."""
        return 0

    # Settings and sweeps

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        """Return the defaults that depend on the dataset."""
        return {}

    @classmethod
    def fill_defaults(cls, settings: Mapping[str, Any], domain: Domain) -> dict[str, Any]:
        return {**cls.defaults(domain), **settings}

    @classmethod
    def offered(cls, domain: Domain) -> dict[str, tuple[str, ...]]:
        """Return the choices that suit the dataset, for each setting where only some do."""
        return {}

    def inner_domain(self, domain: Domain) -> Domain:
        """Return the domain by which the defaults, limits and memory of a learner inside this one are judged."""
        return domain

    def ignored_settings(self, domain: Domain) -> set[str]:
        """Return the dotted names of the settings whose values have no effect."""
        return set()

    def dataset_defaults(self, dataset: Settings) -> dict[str, Any]:
        """Return the part of `wants` that names settings of this dataset."""
        return {name: value for name, value in self.wants.items() if name in field_specs(type(dataset))}

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        """Return values worth trying, by setting. The first setting is the learner's main control of smoothing.

        By default, they are a few values around that of each numeric setting.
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

    def for_sweep(self, name: str, values: Sequence[float]) -> Self:
        """Return the learner on which to sweep these values. They tell a caller's estimator its parameter's type."""
        return self

    def candidates(self) -> tuple[str, Sequence[float]] | None:
        """Return a setting and values for it, if the result should keep only the value with the lowest total."""
        return None

    # Checks

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        """Tell whether the learner can run on the dataset."""
        return domain.task in cls.tasks and (cls.max_dimensions is None or domain.dimensions <= cls.max_dimensions)

    def check(self, domain: Domain) -> None:
        """Raise SettingError if a setting does not suit the dataset."""
        for name, choices in self.offered(domain).items():
            choice = getattr(self, name)
            if choice not in choices:
                raise SettingError(name, f'"{choice}" does not suit this dataset; use {format_names(choices)}.')

    def check_ready(self) -> None:
        """Raise InputError if the learner can be shown, but not run."""

    def can_fit(self, domain: Domain, size: int) -> bool:
        """Tell whether so many of the dataset's points are enough for these settings."""
        try:
            self.check(replace(domain, size=size))
        except SettingError:
            return False
        return size > 0

    # Text

    def describe(self) -> str:
        """Return the learner's name in legends and messages."""
        return self.title

    def remarks(self) -> list[str]:
        """Return the sentences that a reader of the result should see."""
        return []


class SweepingLearner(Learner):
    """A learner for which a single fit is just a sweep of one value."""

    swept_at_once: ClassVar[str | tuple[str, ...]]

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        value = attrgetter(*self.settings_swept_at_once)(self)
        return self.fit_sweep([value], sample, queries, random)[0]


class DeterministicLearner(SweepingLearner):
    """A learner without randomness, whose fits hold only predictions. A sweep is then one array, which is quick to score."""

    is_quick: ClassVar[bool] = True

    @abstractmethod
    def predict_sweep(self, values: Sequence[Any], sample: Sample, queries: Points) -> Array:
        """Train and predict for each of the ascending `values` of `swept_at_once`: (values, queries, outputs)."""

    def fit_sweep(
        self, values: Sequence[Any], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        return [Fit(predictions) for predictions in self.predict_sweep(values, sample, queries)]

    def predict_batch(
        self, values: Sequence[Any], samples: Sequence[Sample], queries: Points, train_inputs: Sequence[Points]
    ) -> BatchPredictions:
        """Run a sweep on each of several samples of one size. Predict at the queries and at its `train_inputs`."""
        batch = BatchPredictions.allocate(len(values), samples, queries, train_inputs)
        for index, sample in enumerate(samples):
            checkpoint()
            batch.store(index, self.predict_sweep(values, sample, queries.followed_by(train_inputs[index])))
        return batch
