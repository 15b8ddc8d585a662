"""Jobs, and the pure functions that run their tasks.

Seeds come from the study's seed and the replicate's number alone, so it does not matter who runs a task, or when.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bvdesk.datasets import Dataset, Problem
from bvdesk.experiment.conditions import fitting_conditions, hearing
from bvdesk.experiment.losses import LOSSES, DensityLog, Loss, decisions
from bvdesk.experiment.study import Options
from bvdesk.learners import Fit, Learner
from bvdesk.learners.sweeping import Family, families
from bvdesk.samples import Array, Points, Sample

TRAINING_POINTS = 1000  # the training error of a larger set is taken on this many
DIVERGED, RAISED = "diverged or gave no number, and are left out", "failed, and are left out"
_NOTHING = np.empty((0, 0))


@dataclass(frozen=True)
class Slot:
    """One row of the result, and the variants that compete for it. Usually there is only one."""

    series: int
    step: int
    variants: range
    setting: str | None  # in which they differ


@dataclass(frozen=True)
class Job(ABC):
    """All the learners that train on one dataset, and so share its training sets."""

    dataset: Dataset
    variants: tuple[Learner, ...]
    slots: tuple[Slot, ...]
    options: Options

    def pending(self) -> list[Callable[[], None]]:
        """Work that all replicates share, and that must come first."""
        return []

    def tasks_in(self, replicate: int) -> int:
        return 1

    @abstractmethod
    def run(self, replicate: int, task: int) -> Any: ...


def run_task(jobs: Sequence[Job], job: int, replicate: int, task: int) -> Any:
    with fitting_conditions(), np.errstate(all="ignore"):  # overflow shows as a failed fit
        return jobs[job].run(replicate, task)


def attempt(groups: Sequence[Family], sample: Sample, queries: Points, seed: np.random.SeedSequence) -> dict[int, Fit]:
    """Each variant's fit, by its place. One that failed has no values, and a flag that says why."""
    found = {}
    for family in groups:
        try:
            with hearing() as heard:
                fits = family.fit(sample, queries, seed)
        except (ArithmeticError, ValueError) as error:
            fits = [Fit(_NOTHING, flags=(f"{RAISED} ({' '.join(str(error).split())[:200]})",))] * len(family.places)
        for place, fit in zip(family.places, fits, strict=True):
            if not np.isfinite(np.vdot(fit.values, fit.values)):
                fit = Fit(_NOTHING, flags=(DIVERGED,))
            found[place] = replace(fit, flags=(*fit.flags, *heard)) if heard else fit
    return found


@dataclass(frozen=True)
class Trial:
    """One variant's fit to one training set, judged. `code` is None if the fit failed."""

    fit: Fit
    code: Array | None = None  # as the loss wants it
    shares: Array | None = None  # of each class in the decision, (points, classes)
    numbers: dict[str, float] = field(default_factory=dict)
    within: Array | None = None  # if several seeds were averaged: their variance, from `Loss.over_seeds`


@dataclass(frozen=True)
class Outcome:
    trials: list[Trial]
    portrait: dict[str, Array]


@dataclass(frozen=True)
class KnownJob(Job):
    """On a dataset whose truth is known, a replicate is one fresh training set."""

    problem: Problem

    @cached_property
    def loss(self) -> Loss:
        problem, options, cls = self.problem, self.options, LOSSES[self.options.loss]
        if problem.volumes is not None:
            return DensityLog(problem.truth, options.corrected, options.floor, problem.volumes)
        return cls(
            problem.chances if cls.of_classes and problem.chances is not None else problem.truth,
            options.corrected,
            options.floor,
        )

    @cached_property
    def _families(self) -> list[Family]:
        return families(self.variants)

    def pending(self) -> list[Callable[[], None]]:
        pairs = self.problem.queries.pairs
        return pairs.pending() if pairs and any(variant.needs_pairs for variant in self.variants) else []

    def run(self, replicate: int, task: int) -> Outcome:
        def seed(*use: int) -> np.random.SeedSequence:
            return np.random.SeedSequence(self.options.seed, spawn_key=(replicate, *use))

        sample = self.problem.draw(np.random.default_rng(seed(0)))
        seen = sample.take(slice(None, None, -(-len(sample) // TRAINING_POINTS)))
        queries = self.problem.queries.followed_by(seen.inputs)
        repeats = [attempt(self._families, sample, queries, seed(1, *[r] * (r > 0))) for r in range(self.options.seeds)]
        trials = [
            self._averaged([self._judged(fits[place], seen, bool(slot.setting)) for fits in repeats])
            for slot in self.slots
            for place in slot.variants
        ]
        return Outcome(trials, self.dataset.portrait(sample))

    def _averaged(self, trials: list[Trial]) -> Trial:
        """Over the seeds of one training set. Views show the first. If any failed, the set is left out."""
        if failed := [trial for trial in trials if trial.code is None]:
            return failed[0]
        if len(trials) == 1:
            return trials[0]
        first, (code, within) = trials[0], self.loss.over_seeds(np.array([trial.code for trial in trials]))
        shares = None if first.shares is None else np.mean(np.array([trial.shares for trial in trials]), axis=0)
        numbers = {name: float(np.mean([trial.numbers[name] for trial in trials])) for name in first.numbers}
        flags = tuple(dict.fromkeys(flag for trial in trials for flag in trial.fit.flags))
        return Trial(replace(first.fit, flags=flags), code, shares, numbers, within)

    def _judged(self, fit: Fit, seen: Sample, contested: bool) -> Trial:
        if not len(fit.values):
            return Trial(fit)
        points, chances = len(self.problem.truth), self.problem.chances
        values, shares = fit.values[:points], None
        numbers = {"train_error": self.loss.risk(fit.values[points:], seen.targets, values)}
        if chances is not None:
            shares = decisions(values)
            numbers["error_rate"] = 1 - float(np.vdot(shares, chances)) / points
        code = self.loss.encode(values)
        if contested:
            numbers["total"] = self.loss.of_one(code)
        return Trial(Fit(values, fit.details, fit.flags, fit.choice), code, shares, numbers)
