"""Folding the outcomes of one job, in order, into rows of the result."""

from collections import Counter

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.data import Problem
from bvdesk.decomposition.losses import Terms
from bvdesk.decomposition.moments import Batches, squared_norm
from bvdesk.evaluation.known_truth.replicates import KnownJob, Outcome, Slot
from bvdesk.learners.base import Choice
from bvdesk.results.result import Step
from bvdesk.samples import Array

KEPT_FITS = 30
KEPT_BYTES = 40_000_000
_TERMS = [name + suffix for name in ("bias2", "variance", "total") for suffix in ("", "_se")]


def fits_to_keep(jobs: list[KnownJob]) -> int:
    each = sum(4 * (job.problem.truth.size + job.dataset.drawn_size) * len(job.variants) for job in jobs)
    return max(1, min(KEPT_FITS, jobs[0].options.replicates, KEPT_BYTES // each))


class Tally:
    """Its arrays have the job's variants along their first axis."""

    def __init__(self, job: KnownJob, keep: int) -> None:
        self.job, self.keep, self.done = job, keep, 0
        variants, replicates = len(job.variants), job.options.replicates
        self._codes, self._numbers = Batches(variants, replicates), Batches(variants, 1)
        self._within = Batches(variants, replicates) if job.options.seeds > 1 else None
        self._names: list[str] = []
        self._votes: Array | None = None
        self._flags: list[Counter[str]] = [Counter() for _ in job.variants]
        self._choices: list[Counter[Choice]] = [Counter() for _ in job.variants]
        self._kept: list[dict[str, Array]] = [{} for _ in job.variants]
        self._grid_sums = None if job.problem.grid is None else np.zeros((variants, len(job.problem.grid)))
        self._portraits: dict[str, Array] = {}
        known = job.problem.noise is not None or job.problem.volumes is not None
        self._noise = job.loss.noise() if known and job.loss.of_classes else job.problem.noise

    def add(self, outcome: Outcome) -> None:
        checkpoint()
        self._names = list(outcome.numbers)
        self._codes.add(outcome.codes, outcome.sound)
        self._numbers.add(np.array(list(outcome.numbers.values())).T[..., None], outcome.sound)
        if self._within and outcome.within is not None:
            self._within.add(outcome.within, outcome.sound)
        if self._grid_sums is not None and outcome.on_grid is not None:
            with np.errstate(all="ignore"):  # a fit may overflow where it is not judged
                self._grid_sums[outcome.sound] += outcome.on_grid[outcome.sound]
        if outcome.shares is not None:
            self._votes = np.zeros_like(outcome.shares) if self._votes is None else self._votes
            np.add(self._votes, outcome.shares, self._votes, where=outcome.sound[:, None, None])
        for place, fit in enumerate(outcome.fits):
            if fit.flags:
                self._flags[place].update(fit.flags)
            if fit.choice and outcome.sound[place]:
                self._choices[place][fit.choice] += 1
            if self.done < self.keep:
                self._keep(self._kept[place], {"fits": fit.values, **fit.details}, outcome.sound[place])
        if self.done < self.keep:
            self._keep(self._portraits, outcome.portrait)
        self.done += 1

    def step(self, slot: Slot) -> Step:
        """The row as it stands. Its arrays do not change afterwards: kept fits are only ever appended."""
        checkpoint()
        place, problem = min(slot.variants, key=self._standing) if slot.setting else slot.variants[0], self.job.problem
        count, kept = int(self._codes.counts[place]), self._kept[place] | self._portraits
        numbers, arrays = self._terms(place) if count >= min(2, self.done) else self._no_terms()
        arrays |= {
            "truth": problem.truth,
            **problem.scene,
            **{name: stack[: self.done] for name, stack in kept.items()},
        }
        if self._grid_sums is not None:
            arrays["grid_mean"] = self._grid_sums[place] / (count if count >= min(2, self.done) else np.nan)
        if self._noise is not None:
            numbers["noise"] = float(self.job.loss.integrate(self._noise))
            numbers["risk"], numbers["risk_se"] = numbers["noise"] + numbers["total"], numbers["total_se"]
            if problem.volumes is None:  # an entropy has no value at a point
                arrays["noise"] = self._noise
        if self._choices[place]:
            _report_choices(self._choices[place], numbers, arrays)
        numbers |= {name: value for name, value in self._means(place).items() if not name.startswith("total")}
        if self._votes is not None:
            arrays["votes"] = self._votes[place] / max(count, 1)
        if slot.setting:
            numbers["best_" + slot.setting] = self.job.variants[place].value_of(slot.setting)
        if count < self.done:
            numbers["failed"] = self.done - count
        return Step(numbers, arrays, dict(self._flags[place]))

    def _terms(self, place: int) -> tuple[dict[str, float], dict[str, Array]]:
        terms = self.job.loss.terms(
            self._codes.moments(place), within=self._within.moments(place) if self._within else None
        )
        numbers = {name: getattr(terms, name) for name in _TERMS}
        arrays = {"bias2": terms.bias2_at, "variance": terms.variance_at, "mean": self.job.loss.centre(terms.mean)}
        for name, part in terms.parts.items():
            numbers[name], numbers[name + "_se"], arrays[name] = part
        if _unsettled(terms, int(self._codes.counts[place]), self.job.problem):
            numbers["unsettled"] = 1
        return numbers, arrays

    def _no_terms(self) -> tuple[dict[str, float], dict[str, Array]]:
        unknown = np.full(self.job.problem.truth.shape, np.nan)
        return dict.fromkeys(_TERMS, np.nan), {"bias2": unknown[:, 0], "variance": unknown[:, 0], "mean": unknown}

    def _means(self, place: int) -> dict[str, float]:
        """Of the numbers that each fit has, with their standard errors."""
        if not (count := int(self._numbers.counts[place])):
            return {name + suffix: np.nan for name in self._names for suffix in ("", "_se")}
        whole, found = self._numbers.moments(place)[0], {}
        for name, mean, spread in zip(self._names, whole.mean[:, 0].tolist(), whole.spread.tolist(), strict=True):
            found[name], found[name + "_se"] = mean, (spread / count / (count - 1)) ** 0.5 if count > 1 else np.nan
        return found

    def _standing(self, place: int) -> tuple[int, float]:
        """Among rivals, the fewest failures win, and then the lowest total."""
        return -int(self._codes.counts[place]), self._means(place)["total"]

    def _keep(self, stacks: dict[str, Array], arrays: dict[str, Array], sound: bool = True) -> None:
        """A fit that failed leaves NaN."""
        for name, values in arrays.items():
            if name not in stacks:
                stacks[name] = np.full((self.keep, *values.shape), np.nan, np.float32)
            if sound:
                with np.errstate(over="ignore"):
                    stacks[name][self.done] = values


def _unsettled(terms: Terms, count: int, problem: Problem) -> bool:
    """Whether a few wild fits make up the variance. With Gaussian scatter, its relative error is at most √(2/M)."""
    scale = squared_norm(problem.truth).mean() + (0 if problem.noise is None else problem.noise.mean())
    limit = 0.15 if terms.variance > 100 * scale else max(0.25, 1.5 * (2 / count) ** 0.5)
    return count >= 10 and terms.variance > 0.2 * terms.total and terms.variance_se > limit * terms.variance


def _report_choices(choices: Counter[Choice], numbers: dict[str, float], arrays: dict[str, Array]) -> None:
    first = next(iter(choices))
    counts = np.bincount([choice.place for choice in choices], list(choices.values()), len(first.among))
    arrays["choices"] = np.array([first.among, counts])
    for suffix, share in (("", 0.5), ("_lower_quartile", 0.25), ("_upper_quartile", 0.75)):
        numbers[f"chosen_{first.setting}{suffix}"] = first.among[np.searchsorted(counts.cumsum(), share * counts.sum())]
