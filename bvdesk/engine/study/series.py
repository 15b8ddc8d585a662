"""A series: one learner on one dataset, at each case of a sweep."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Literal

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import Spec, listed, unknown
from bvdesk.datasets import Dataset
from bvdesk.engine.study.options import Options, losses_for
from bvdesk.engine.study.sweep import Sweep
from bvdesk.learners import Learner

Owner = Literal["dataset", "learner"]
OF_THE_DATASET = "dataset."  # before a name that the learner has too, it means the dataset's setting


@dataclass(frozen=True)
class SweepAxis:
    """A sweep, with its parameter traced to the setting that it names."""

    sweep: Sweep
    key: str  # where a study file gives it
    owner: Owner
    setting: str  # its name within its owner
    spec: Spec

    def in_words(self, index: int) -> str:
        """One of its values for a reader, such as "depth = 5"."""
        return f"{self.spec.word} = {self.sweep.text(index)}"


@dataclass(frozen=True)
class Case:
    """What one row of the result is about."""

    dataset: Dataset
    learner: Learner
    indices: tuple[int, ...] = ()  # of its value on each axis


@dataclass(frozen=True)
class Series:
    label: str  # empty for an automatic one
    dataset: Dataset
    learner: Learner
    sweep: Sweep | None

    @cached_property
    def sweepable(self) -> dict[str, Spec]:
        """Every setting that a sweep can take, under the name that it takes it by."""
        own, overruled = self.learner.numeric_specs(), self.learner.overruled(self.dataset.domain)
        found = {name: spec for name, spec in own.items() if name not in overruled}
        for name, spec in self.dataset.numeric_specs().items():
            found[OF_THE_DATASET + name if name in own else name] = spec
        return found

    def owner_of(self, parameter: str) -> Owner:
        return "learner" if parameter in self.learner.numeric_specs() else "dataset"

    @cached_property
    def axes(self) -> tuple[SweepAxis, ...]:
        """The sweep's own, and then the one that it is set against. Raises SettingError."""
        if self.sweep is None:
            return ()
        first = self._axis(self.sweep, "sweep")
        axes = (first, self._axis(self.sweep.against, "sweep.against")) if self.sweep.against else (first,)
        if len({(axis.owner, axis.setting) for axis in axes}) < len(axes):
            raise SettingError("sweep.against.parameter", "must differ from the sweep's own.")
        self._check_follower(axes)
        return axes

    @cached_property
    def cases(self) -> tuple[Case, ...]:
        """One for each combination of the axes' values. The first axis changes fastest. Raises SettingError."""
        ranges = [range(len(axis.sweep.values)) for axis in self.axes]
        return tuple(self._case(indices[::-1]) for indices in product(*reversed(ranges)))

    def along_first_axis(self, index: int) -> range:
        """The cases that differ from this one on the first axis at most."""
        length = len(self.sweep.values) if self.sweep else 1
        start = index - index % length
        return range(start, start + length)

    def values_at(self, index: int) -> tuple[float, ...]:
        """A case's value on each axis."""
        return tuple(axis.sweep.values[at] for axis, at in zip(self.axes, self.cases[index].indices, strict=True))

    def value_texts(self, index: int) -> tuple[str, ...]:
        """The same as they are shown."""
        return tuple(axis.sweep.text(at) for axis, at in zip(self.axes, self.cases[index].indices, strict=True))

    def setting(self, index: int) -> str:
        """A case by its keys in a study file, such as "max_depth = 5, size = 50". Empty without a sweep."""
        pairs = zip(self.axes, self.value_texts(index), strict=True)
        return ", ".join(f"{axis.sweep.parameter} = {text}" for axis, text in pairs)

    def in_words(self, index: int, from_axis: int = 0) -> str:
        """The same for a reader: "depth = 5, training size = 50"."""
        pairs = list(zip(self.axes, self.cases[index].indices, strict=True))[from_axis:]
        return ", ".join(axis.in_words(at) for axis, at in pairs)

    def check(self, options: Options) -> None:
        """Raises SettingError unless its parts fit together."""
        for case in self.cases:
            with self._blaming("learner"):
                case.learner.check(case.dataset.domain)
        suitable = losses_for(self.dataset)
        if options.loss not in suitable:
            problem = f'"{options.loss}" does not suit {self.dataset.describe()}; use {listed(suitable)}.'
            raise SettingError("loss", problem)

    def check_ready(self, options: Options) -> None:
        """Raises InputError if it can be shown, but not run."""
        self.learner.check_ready()
        self.learner.check_loss(options.loss, self.dataset.domain)
        for dataset in dict.fromkeys(case.dataset for case in self.cases):
            with self._blaming("dataset"):
                dataset.check()

    def mapping(self) -> dict[str, Any]:
        found: dict[str, Any] = {"label": self.label} if self.label else {}
        found |= {"dataset": self.dataset.mapping(), "learner": self.learner.mapping()}
        return found | ({"sweep": self.sweep.mapping()} if self.sweep else {})

    def _axis(self, sweep: Sweep, key: str) -> SweepAxis:
        spec = self.sweepable.get(sweep.parameter)
        if spec is None:
            raise SettingError(f"{key}.parameter", unknown("numeric setting", sweep.parameter, self.sweepable))
        owner = self.owner_of(sweep.parameter)
        setting = sweep.parameter.removeprefix(OF_THE_DATASET) if owner == "dataset" else sweep.parameter
        return SweepAxis(sweep, key, owner, setting, spec)

    def _check_follower(self, axes: tuple[SweepAxis, ...]) -> None:
        follow, own = axes[0].sweep.follow, self.learner.numeric_specs()
        if follow is None:
            return
        if axes[0].owner == "learner":
            raise SettingError("sweep.follow.parameter", "needs a sweep of the dataset.")
        if follow.parameter not in own:
            raise SettingError("sweep.follow.parameter", unknown("numeric setting", follow.parameter, own))
        if any((axis.owner, axis.setting) == ("learner", follow.parameter) for axis in axes):
            raise SettingError("sweep.follow.parameter", "cannot both follow and be swept.")

    def _case(self, indices: tuple[int, ...]) -> Case:
        dataset, learner = self.dataset, self.learner
        for axis, index in zip(self.axes, indices, strict=True):
            value, follow = axis.sweep.values[index], axis.sweep.follow
            try:
                if axis.owner == "learner":
                    learner = learner.changed(axis.setting, value)
                else:
                    dataset = dataset.changed(axis.setting, value)
                    learner = follow.applied(learner, value) if follow else learner
            except SettingError as error:
                raise SettingError(f"{axis.key}.values", f"{error.key} {error.problem}") from None
        return Case(dataset, learner, indices)

    @contextmanager
    def _blaming(self, owner: Owner) -> Iterator[None]:
        """An error in a swept setting is one in the sweep's values."""
        try:
            yield
        except SettingError as error:
            for axis in self.axes:
                if (axis.owner, axis.setting) == (owner, error.key):
                    raise SettingError(f"{axis.key}.values", f"{error.key} {error.problem}") from None
            raise error.inside(owner) from None
