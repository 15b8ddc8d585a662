"""Folding the outcomes of one job, in order, into rows of the result."""

from collections import Counter, defaultdict

import numpy as np

from bvdesk.cancel import checkpoint
from bvdesk.datasets import Problem
from bvdesk.experiment.losses import Terms
from bvdesk.experiment.moments import Batches, RunningMean, squared_norm
from bvdesk.experiment.result import Step
from bvdesk.experiment.tasks import KnownJob, Outcome, Slot, Trial
from bvdesk.learners.base import Choice
from bvdesk.samples import Array

KEPT_FITS = 30
KEPT_BYTES = 64_000_000


def fits_to_keep(jobs: list[KnownJob]) -> int:
    each = sum(4 * job.problem.truth.size * len(job.variants) for job in jobs)
    return max(1, min(KEPT_FITS, jobs[0].options.replicates, KEPT_BYTES // each))


class _Variant:
    def __init__(self, job: KnownJob, keep: int) -> None:
        self.batches = Batches(job.options.replicates)
        self.within = Batches(job.options.replicates) if job.options.seeds > 1 else None
        self.fits = np.full((keep, *job.problem.truth.shape), np.nan, np.float32)
        self.details: dict[str, Array] = {}
        self.votes = None if job.problem.chances is None else np.zeros_like(job.problem.chances)
        self.numbers: dict[str, RunningMean] = defaultdict(RunningMean)
        self.flags: Counter[str] = Counter()
        self.choices: Counter[Choice] = Counter()

    def add(self, replicate: int, trial: Trial) -> None:
        self.flags.update(trial.fit.flags)
        if trial.code is None:
            return
        self.batches.add(trial.code)
        if self.within and trial.within is not None:
            self.within.add(trial.within)
        if trial.fit.choice:
            self.choices[trial.fit.choice] += 1
        if self.votes is not None and trial.shares is not None:
            self.votes += trial.shares
        for name, value in trial.numbers.items():
            self.numbers[name].add(value)
        if replicate < len(self.fits):
            self.fits[replicate] = trial.fit.values
            _keep(self.details, len(self.fits), replicate, trial.fit.details)


class Tally:
    def __init__(self, job: KnownJob, keep: int) -> None:
        self.job, self.keep, self.done = job, keep, 0
        self._variants = [_Variant(job, keep) for _ in job.variants]
        self._portraits: dict[str, Array] = {}
        known = job.problem.noise is not None or job.problem.volumes is not None
        self._noise = job.loss.noise() if known and job.loss.of_classes else job.problem.noise

    def add(self, outcome: Outcome) -> None:
        for variant, trial in zip(self._variants, outcome.trials, strict=True):
            checkpoint()
            variant.add(self.done, trial)
        if self.done < self.keep:
            _keep(self._portraits, self.keep, self.done, outcome.portrait)
        self.done += 1

    def step(self, slot: Slot) -> Step:
        """The row as it stands. Its arrays do not change afterwards: kept fits are only ever appended."""
        checkpoint()
        place = min(slot.variants, key=self._standing)
        variant, problem = self._variants[place], self.job.problem
        count = variant.batches.count
        kept = {"fits": variant.fits, **variant.details, **self._portraits}
        arrays = {"truth": problem.truth, **problem.scene, **{name: stack[: self.done] for name, stack in kept.items()}}
        names = [name + suffix for name in ("bias2", "variance", "total") for suffix in ("", "_se")]
        if count >= min(2, self.done):
            terms = self.job.loss.terms(variant.batches, within=variant.within)
            numbers = {name: getattr(terms, name) for name in names}
            arrays |= {"bias2": terms.bias2_at, "variance": terms.variance_at, "mean": self.job.loss.centre(terms.mean)}
            for name, part in terms.parts.items():
                numbers[name], numbers[name + "_se"], arrays[name] = part
            if _unsettled(terms, count, problem):
                numbers["unsettled"] = 1
        else:
            numbers = dict.fromkeys(names, np.nan)
            arrays |= dict.fromkeys(("bias2", "variance"), np.full(len(problem.truth), np.nan))
            arrays["mean"] = np.full(problem.truth.shape, np.nan)
        if self._noise is not None:
            numbers["noise"] = float(self.job.loss.integrate(self._noise))
            numbers["risk"], numbers["risk_se"] = numbers["noise"] + numbers["total"], numbers["total_se"]
            if problem.volumes is None:  # an entropy has no value at a point
                arrays["noise"] = self._noise
        if variant.choices:
            _report_choices(variant.choices, numbers, arrays)
        for name, mean in variant.numbers.items():
            if name != "total":
                numbers[name], numbers[name + "_se"] = mean.mean, mean.error
        if variant.votes is not None:
            arrays["votes"] = variant.votes / max(count, 1)
        if slot.setting:
            numbers["best_" + slot.setting] = self.job.variants[place].value_of(slot.setting)
        if count < self.done:
            numbers["failed"] = self.done - count
        return Step(numbers, arrays, dict(variant.flags))

    def _standing(self, place: int) -> tuple[int, float]:
        """Among rivals, the fewest failures win, and then the lowest total."""
        variant = self._variants[place]
        return -variant.batches.count, variant.numbers["total"].mean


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


def _keep(stacks: dict[str, Array], length: int, replicate: int, arrays: dict[str, Array]) -> None:
    for name, values in arrays.items():
        if name not in stacks:
            stacks[name] = np.full((length, *values.shape), np.nan, np.float32)
        stacks[name][replicate] = values
