"""Cross-validating one training set, so that the folds and the curve can be shown."""

from dataclasses import dataclass

import numpy as np

from bvdesk.data import Problem
from bvdesk.learners import Learner
from bvdesk.learners.builtin.cross_validated import CrossValidated, fold_numbers
from bvdesk.learners.sweeping import Family, families
from bvdesk.samples import Array, Points, Sample
from bvdesk.study.series import SweepAxis
from bvdesk.study.sweep import Sweep
from bvdesk.study.what_if import as_points

FOLDS = 5  # unless the learner cross-validates itself, and has its own
MOST_FOLD_FITS = 10


@dataclass(frozen=True, eq=False)
class Validation:
    axis: SweepAxis  # the values that are tried
    errors: Array  # (values,): the mean squared error on held-out points
    test_errors: Array  # (values,): the true error that those estimate
    tests_the_folds: bool  # whether that is of the fits that leave points out, and not of the fit to the whole set
    chosen: int
    shown: int  # the value that the rest is about
    points: Array  # (N, 3), as `as_points` gives them
    folds: Array  # (N,): each point's
    answers: Array  # (N,): at each point, of the fit that did not see it
    x: Array | None  # on a curve, where the fits that leave out a fold are drawn
    fold_fits: tuple[Array, ...]

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1


@dataclass(frozen=True)
class Validating:
    """Of a learner that cross-validates itself, by its own procedure; or else of the variants along a sweep."""

    axis: SweepAxis
    variants: tuple[Learner, ...]
    in_view: int | None = None  # None for the one that is chosen
    chooser: CrossValidated | None = None

    @classmethod
    def of_chooser(cls, chooser: CrossValidated, sample: Sample) -> "Validating":
        name, values, variants = chooser.tried(sample.domain)
        sweep = Sweep.parse({"parameter": name, "values": values})
        axis = SweepAxis(sweep, "learner.values", "learner", name, chooser.learner.numeric_specs()[name])
        return cls(axis, tuple(variants), chooser=chooser)

    def run(self, problem: Problem, sample: Sample, x: Array | None, random: np.random.Generator) -> Validation:
        seed = np.random.SeedSequence(random.integers(2**63))  # as the learner that cross-validates itself takes it
        is_exact = self.chooser is not None and self.chooser.learner.has_shortcut
        count = self.chooser.folds if self.chooser else FOLDS
        folds = np.arange(len(sample)) if is_exact else fold_numbers(len(sample), count, seed)
        answers, test_errors = np.full((len(self.variants), len(sample)), np.nan), np.full(len(self.variants), np.nan)
        smallest = sample.take(folds != 0)
        for family in families([each if each.can_learn_from(smallest) else None for each in self.variants]):
            places = list(family.places)
            held_out = family.left_out(sample, seed) if is_exact else family.over_folds(sample, folds, seed)
            answers[places] = np.array(held_out)[..., 0]
            test_errors[places] = _test_errors(family, answers[places], problem, sample, seed)
        errors = np.square(answers - sample.targets[:, 0]).mean(axis=1)
        chosen = int(np.nan_to_num(errors, nan=np.inf).argmin())
        shown = chosen if self.in_view is None else self.in_view
        fold_fits: list[Array] = []
        if x is not None and folds.max() < MOST_FOLD_FITS and np.isfinite(errors[shown]):
            (family,) = families([self.variants[shown]])
            rests = (sample.take(folds != fold) for fold in range(folds.max() + 1))
            fold_fits = [family.fit(rest, Points(x[:, None]), seed)[0].values[:, 0] for rest in rests]
        points = as_points(sample.inputs.values, sample.targets[:, 0])
        return Validation(
            self.axis,
            errors,
            test_errors,
            problem.truth_at is not None,
            chosen,
            shown,
            points,
            folds,
            answers[shown],
            x,
            tuple(fold_fits),
        )


def _test_errors(
    family: Family, held_out: Array, problem: Problem, sample: Sample, seed: np.random.SeedSequence
) -> Array:
    """What the held-out answers, (variants, N), estimate: the squared loss on new inputs, for each variant.

    A random input that is left out is like any new one, so this is the error of the fit to the whole set. A fixed input
    that is left out leaves a gap, or an end to extrapolate to, which that fit never meets. There it is the error of the
    folds' own fits, at the inputs that they did not see.
    """
    assert problem.noise is not None
    if problem.truth_at:
        misses = held_out - problem.truth_at(sample.inputs.values)[:, 0]
        return np.square(misses).mean(axis=1) + problem.noise.mean()
    misses = np.array([(fit.values - problem.truth)[:, 0] for fit in family.fit(sample, problem.queries, seed)])
    return np.average(np.square(misses) + problem.noise, axis=1, weights=problem.weights)
