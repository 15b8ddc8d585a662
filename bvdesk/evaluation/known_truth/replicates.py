"""Jobs, and the pure functions that run their tasks.

Seeds come from the study's seed and the replicate's number alone, so it does not matter who runs a task, or when.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bvdesk.data import Dataset, Problem
from bvdesk.data.base import MOST_SHOWN, thinned
from bvdesk.decomposition.losses import LOSSES, DensityLog, Loss, decisions
from bvdesk.evaluation.conditions import collecting_warnings, fitting_conditions
from bvdesk.kernels.votes import error_rates_by_sign
from bvdesk.learners import Fit, Learner
from bvdesk.learners.sweeping import Family, families
from bvdesk.samples import Array, Points, Sample
from bvdesk.study.study import Options

TRAINING_POINTS = MOST_SHOWN  # the training error of a larger set is taken on this many
ALIGNED = 32  # rows: a multiple of the block in which any BLAS or kernel takes them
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


def attempt(
    groups: Sequence[Family], sample: Sample, queries: Points, seed: np.random.SeedSequence, unjudged: int = 0
) -> dict[int, Fit]:
    """Each variant's fit, by its place. One that failed has no values, and a flag that says why.

    The first `unjudged` queries are only drawn, so that no answer to them makes a fit fail.
    """
    found = {}
    for family in groups:
        try:
            with collecting_warnings() as heard:
                fits = family.fit(sample, queries, seed)
        except (ArithmeticError, ValueError) as error:
            fits = [Fit(_NOTHING, flags=(f"{RAISED} ({' '.join(str(error).split())[:200]})",))] * len(family.places)
        for place, fit in zip(family.places, fits, strict=True):
            judged = fit.values[unjudged:]
            if not math.isfinite(np.vdot(judged, judged)):
                fit = Fit(_NOTHING, flags=(DIVERGED,))
            found[place] = replace(fit, flags=(*fit.flags, *heard)) if heard else fit
    return found


@dataclass(frozen=True)
class Outcome:
    """Every variant's fit to one training set, judged. Arrays have the variants along their first axis."""

    fits: list[Fit]  # at the evaluation points
    sound: Array  # False where a fit failed; its other entries then mean nothing
    codes: Array  # as the loss wants them
    shares: Array | None  # of each of more than two classes in the decision
    numbers: dict[str, Array]
    portrait: dict[str, Array]
    within: Array | None = None  # if several seeds were averaged: their variance, from `Loss.over_seeds`
    on_grid: Array | None = None  # along the problem's grid, if it has one, in order of x; the mean of any seeds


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
            problem.probabilities if cls.of_classes and problem.probabilities is not None else problem.truth,
            options.corrected,
            options.floor,
        )

    @cached_property
    def _families(self) -> list[Family]:
        return families(self.variants)

    @cached_property
    def _unjudged(self) -> Points:
        """The grid, repeated to fill whole blocks.

        It is asked first. The judged points then keep their places within blocks, and so their rounding.
        """
        grid = self.problem.grid
        if grid is None:
            return Points(_NOTHING)
        return replace(grid, values=np.resize(grid.values, (ALIGNED * math.ceil(len(grid) / ALIGNED), 1)))

    def pending(self) -> list[Callable[[], None]]:
        pairs = self.problem.queries.pairs
        return pairs.pending() if pairs and any(variant.needs_pairs for variant in self.variants) else []

    def run(self, replicate: int, task: int) -> Outcome:
        def seed(*use: int) -> np.random.SeedSequence:
            return np.random.SeedSequence(self.options.seed, spawn_key=(replicate, *use))

        sample = self.problem.draw(np.random.default_rng(seed(0)))
        seen = sample.take(thinned(len(sample)))
        queries = self.problem.queries.followed_by(seen.inputs)
        if self.problem.grid is not None:
            queries = self._unjudged.followed_by(queries)
        portrait, outcomes = self.dataset.portrait(sample), []
        for repeat in range(self.options.seeds):
            fits = attempt(self._families, sample, queries, seed(1, repeat) if repeat else seed(1), len(self._unjudged))
            outcomes.append(self._judged(fits, seen, portrait))
        return outcomes[0] if len(outcomes) == 1 else self._averaged(outcomes)

    def _judged(self, by_place: dict[int, Fit], seen: Sample, portrait: dict[str, Array]) -> Outcome:
        fits, (points, outputs) = [by_place[place] for place in range(len(by_place))], self.problem.truth.shape
        unjudged, grid = len(self._unjudged), self.problem.grid
        asked = unjudged + points + len(seen)
        all_answers = [fit.values if len(fit.values) else np.zeros((asked, outputs)) for fit in fits]
        answers = [each[unjudged:] for each in all_answers]
        values, probabilities, shares = np.array([each[:points] for each in answers]), self.problem.probabilities, None
        fitted = np.array([each[points:] for each in answers])
        numbers = {"train_error": self.loss.risk(fitted, seen.targets, values)}
        if probabilities is not None and outputs == 1:
            error_rates_by_sign(
                values.reshape(len(fits), -1), probabilities, numbers.setdefault("error_rate", np.empty(len(fits)))
            )
        elif probabilities is not None:
            shares = decisions(values)
            numbers["error_rate"] = 1 - np.einsum("vnc,nc->v", shares, probabilities) / points
        codes = self.loss.encode(values)
        if any(slot.setting for slot in self.slots):
            numbers["total"] = self.loss.of_one(codes)
        on_grid = None
        if grid is not None:
            left_to_right = grid.values[:, 0].argsort()
            on_grid = np.array([each[left_to_right, 0] for each in all_answers])
        drawn = self._drawn(on_grid, fitted)
        shown = [
            Fit(values[place], fit.details | {name: each[place] for name, each in drawn.items()}, fit.flags, fit.choice)
            for place, fit in enumerate(fits)
        ]
        sound = np.array([len(fit.values) > 0 for fit in fits])
        return Outcome(shown, sound, codes, shares, numbers, portrait, on_grid=on_grid)

    def _drawn(self, on_grid: Array | None, fitted: Array) -> dict[str, Array]:
        """What views need, besides the judged values, to draw each fit of a curve through its training inputs."""
        if on_grid is not None:
            return {"grid_fits": on_grid}
        return {"fitted": fitted[..., 0]} if self.dataset.drawn_size else {}

    def _averaged(self, outcomes: list[Outcome]) -> Outcome:
        """Over the seeds of one training set. Views show the first. If any failed, the set is left out."""
        first, (codes, within) = outcomes[0], self.loss.over_seeds(np.array([each.codes for each in outcomes]))
        fits = [
            replace(own[0], flags=tuple(dict.fromkeys(flag for fit in own for flag in fit.flags)))
            for own in zip(*(each.fits for each in outcomes), strict=True)
        ]
        shares = None if first.shares is None else np.array([each.shares for each in outcomes]).mean(axis=0)
        numbers = {name: np.mean([each.numbers[name] for each in outcomes], axis=0) for name in first.numbers}
        on_grid = None if first.on_grid is None else np.array([each.on_grid for each in outcomes]).mean(axis=0)
        return Outcome(
            fits,
            np.array([each.sound for each in outcomes]).min(axis=0),
            codes,
            shares,
            numbers,
            first.portrait,
            within,
            on_grid,
        )
