"""Cross-validating one training set, so that the folds and the curve can be shown."""

from dataclasses import dataclass

import numpy as np

from bvdesk.core.samples import Array, Points, Sample
from bvdesk.datasets import Problem
from bvdesk.engine.study.series import SweepAxis
from bvdesk.engine.study.sweep import Sweep
from bvdesk.engine.study.what_if import as_points
from bvdesk.learners import Learner
from bvdesk.learners.builtin.cross_validated import CrossValidated, fold_numbers
from bvdesk.learners.sweeping import families

FOLDS = 5  # unless the learner cross-validates itself, and has its own
MOST_FOLD_FITS = 10


@dataclass(frozen=True, eq=False)
class Validation:
    axis: SweepAxis  # the values that are tried
    errors: Array  # (values,): the mean squared error on held-out points
    test_errors: Array  # (values,): the true error that those estimate
    whole_fit_errors: Array | None  # (values,): the test error of the fit to the whole set, where that is another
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
            test_errors[places] = [
                _test_error(fit.values, problem) for fit in family.fit(sample, problem.queries, seed)
            ]
        errors = np.square(answers - sample.targets[:, 0]).mean(axis=1)
        chosen = int(np.nan_to_num(errors, nan=np.inf).argmin())
        shown = chosen if self.in_view is None else self.in_view
        fold_fits: list[Array] = []
        if x is not None and folds.max() < MOST_FOLD_FITS and np.isfinite(errors[shown]):
            (family,) = families([self.variants[shown]])
            rests = (sample.take(folds != fold) for fold in range(folds.max() + 1))
            fold_fits = [family.fit(rest, Points(x[:, None]), seed)[0].values[:, 0] for rest in rests]
        points = as_points(sample.inputs.values, sample.targets[:, 0])
        of_folds = _test_errors_of_folds(answers, problem, sample)
        return Validation(
            self.axis,
            errors,
            test_errors if of_folds is None else of_folds,
            None if of_folds is None else test_errors,
            chosen,
            shown,
            points,
            folds,
            answers[shown],
            x,
            tuple(fold_fits),
        )


def _test_error(answers: Array, problem: Problem) -> float:
    return float(np.average(np.square(answers - problem.truth)[:, 0] + problem.noise, weights=problem.weights))


def _test_errors_of_folds(held_out: Array, problem: Problem, sample: Sample) -> Array | None:
    """The true squared loss of the held-out answers, (variants, N), on a fixed design. None on a random one.

    A random input that is left out is like any new one. A fixed input that is left out leaves a gap, or an end to
    extrapolate to, which the fit to the whole set never meets.
    """
    if problem.truth_at is None:
        return None
    assert problem.noise is not None
    misses = held_out - problem.truth_at(sample.inputs.values)[:, 0]
    return np.square(misses).mean(axis=1) + problem.noise.mean()
