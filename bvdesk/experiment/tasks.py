"""Planning a study into jobs, and the pure function that runs one replicate of a job."""

from dataclasses import dataclass, field

import numpy as np

from bvdesk.datasets import Dataset, Problem
from bvdesk.experiment.losses import LOSSES, DensityLog, Loss, decisions
from bvdesk.experiment.study import Options, Study
from bvdesk.learners import Fit, Learner
from bvdesk.learners.sweeping import Family, families
from bvdesk.samples import Array, Sample

TRAINING_POINTS = 1000  # the training error of a larger set is taken on this many, evenly spread through it


@dataclass(frozen=True)
class Slot:
    """One row of the result, and the variants that compete for it. Usually there is only one."""

    series: int
    step: int
    variants: range
    setting: str | None  # in which they differ


@dataclass(frozen=True)
class Job:
    """All the learners that train on one dataset, and so share its training sets."""

    dataset: Dataset
    variants: tuple[Learner, ...]
    slots: tuple[Slot, ...]
    families: tuple[Family, ...]
    options: Options
    problem: Problem
    loss: Loss


@dataclass(frozen=True)
class Trial:
    """One variant's fit to one training set, judged. `code` is None if the fit failed."""

    fit: Fit
    code: Array | None = None  # as the loss wants it
    shares: Array | None = None  # of each class in the decision, (points, classes)
    numbers: dict[str, float] = field(default_factory=dict)
    error: str = ""  # what the learner raised


@dataclass(frozen=True)
class Outcome:
    trials: list[Trial]
    portrait: dict[str, Array]


def plan(study: Study) -> list[Job]:
    by_dataset: dict[Dataset, tuple[list[Learner], list[Slot]]] = {}
    for number, series in enumerate(study.series):
        for step, (dataset, learner) in enumerate(series.steps):
            variants, slots = by_dataset.setdefault(dataset, ([], []))
            setting, values = learner.candidates() or (None, ())
            rivals = [learner.changed(setting, value) for value in values] if setting else [learner]
            slots.append(Slot(number, step, range(len(variants), len(variants) + len(rivals)), setting))
            variants += rivals
    jobs = []
    for dataset, (variants, slots) in by_dataset.items():
        problem = dataset.problem()
        loss = _loss(study.options, problem)
        jobs.append(
            Job(dataset, tuple(variants), tuple(slots), tuple(families(variants)), study.options, problem, loss)
        )
    return jobs


def _loss(options: Options, problem: Problem) -> Loss:
    if problem.volumes is not None:
        return DensityLog(problem.truth, options.corrected, options.floor, problem.volumes)
    cls = LOSSES[options.loss]
    truth = problem.chances if cls.of_classes and problem.chances is not None else problem.truth
    return cls(truth, options.corrected, options.floor)


def run_replicate(job: Job, replicate: int) -> Outcome:
    """Seeds come from the study's seed and the replicate's number alone, so it does not matter who runs this, or when."""
    data_seed, learner_seed = (np.random.SeedSequence(job.options.seed, spawn_key=(replicate, use)) for use in (0, 1))
    sample = job.problem.draw(np.random.default_rng(data_seed))
    seen = sample.take(slice(None, None, -(-len(sample) // TRAINING_POINTS)))
    queries = job.problem.queries.followed_by(seen.inputs)
    contested = {place for slot in job.slots if slot.setting for place in slot.variants}
    trials: dict[int, Trial] = {}
    for family in job.families:
        try:
            with np.errstate(all="ignore"):  # overflow shows as a failed fit
                fits = family.fit(sample, queries, learner_seed)
        except (ArithmeticError, ValueError) as error:
            failure = Trial(Fit(np.empty((0, 0))), error=f"{type(error).__name__}: {error}")
            trials |= dict.fromkeys(family.places, failure)
        else:
            for place, fit in zip(family.places, fits, strict=True):
                trials[place] = _judged(job, fit, seen, place in contested)
    return Outcome([trials[place] for place in range(len(job.variants))], job.dataset.portrait(sample))


def _judged(job: Job, fit: Fit, seen: Sample, contested: bool) -> Trial:
    everything = fit.values.ravel()
    with np.errstate(all="ignore"):
        if not np.isfinite(everything @ everything):
            return Trial(fit)
    points, chances = len(job.problem.truth), job.problem.chances
    values, shares = fit.values[:points], None
    numbers = {"train_error": job.loss.risk(fit.values[points:], seen.targets, values)}
    if chances is not None:
        shares = decisions(values)
        numbers["error_rate"] = 1 - float(shares.ravel() @ chances.ravel()) / points
    code = job.loss.encode(values)
    if contested:
        numbers["total"] = job.loss.of_one(code)
    return Trial(Fit(values, fit.details, fit.flags, fit.choice), code, shares, numbers)
