"""Folding replicates, in order, into steps."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.datasets import Problem
from bvdesk.engine.evaluation.known_truth.kept import Keeper
from bvdesk.engine.evaluation.known_truth.outcome import Replicates, Scores
from bvdesk.engine.evaluation.protocol import RunStage, Slot
from bvdesk.engine.losses.decompositions import Loss, Terms
from bvdesk.engine.losses.estimate import Estimate
from bvdesk.engine.losses.moments import Batches, squared_norm
from bvdesk.engine.results.measures import Measures
from bvdesk.engine.results.notices import FitProblem
from bvdesk.engine.results.step import AgainstTruth, Choices, Pointwise, Step
from bvdesk.engine.study.options import Options
from bvdesk.learners import Learner
from bvdesk.learners.base import Choice

UNKNOWN = Estimate(np.nan, np.nan)
FIRST_STAGE = 10  # replicates, where variants compete
CLEARLY_WORSE = 4  # standard errors of the paired difference from the best variant


class ReplicateAccumulator:
    """Its arrays have the variants along their first axis, and a variant's place is its index there."""

    def __init__(
        self, problem: Problem, loss: Loss, variants: Sequence[Learner], options: Options, keeper: Keeper
    ) -> None:
        self._problem, self._loss, self._variants, self._done = problem, loss, variants, 0
        count = len(variants)
        self._codes, self._scores = Batches(count, options.replicates), Batches(count, 1)
        self._within = Batches(count, options.replicates) if options.seeds > 1 else None
        self._diversity = Batches(count, options.replicates)
        self._votes: Array | None = None
        self._dense_sums = None if problem.dense is None else np.zeros((count, len(problem.dense)))
        self._problems: list[Counter[FitProblem]] = [Counter() for _ in variants]
        self._choices: list[Counter[Choice]] = [Counter() for _ in variants]
        self._keeper = keeper
        self._first_totals: list[Array] = []  # of each fit in the first stage; NaN if it failed
        noise_is_known = problem.noise is not None or problem.volumes is not None
        self._noise = loss.noise() if noise_is_known and loss.of_classes else problem.noise

    def add(self, outcome: Replicates) -> None:
        checkpoint()
        answers, sound = outcome.answers, outcome.answers.sound
        self._codes.add(outcome.codes, sound)
        self._scores.add(np.stack(outcome.scores, axis=-1)[..., None], sound)
        if (has_members := sound & ~np.isnan(answers.diversity)).any():
            self._diversity.add(answers.diversity[..., None, None], has_members)
        if self._within and outcome.within is not None:
            self._within.add(outcome.within, sound)
        if self._dense_sums is not None and outcome.dense_mean is not None:
            _add_sound(self._dense_sums, outcome.dense_mean, sound[..., None])
        if outcome.votes is not None:
            self._votes = np.zeros_like(outcome.votes[0]) if self._votes is None else self._votes
            _add_sound(self._votes, outcome.votes, sound[..., None, None])
        for number, attempts in enumerate(answers.attempts):
            for place, (fit, problems) in enumerate(attempts):
                if problems:
                    self._problems[place].update(problems)
                if fit and fit.choice and sound[number, place]:
                    self._choices[place][fit.choice] += 1
        if self._done < FIRST_STAGE:
            self._first_totals.append(np.where(sound, outcome.scores.total, np.nan))
        self._keeper.add(outcome)
        self._done += len(sound)

    def reach(self, replicates: int) -> None:
        """Nothing is done ahead."""

    def next_stage(self, slots: Sequence[Slot], remaining: range) -> RunStage:
        """Every replicate counts, but no network need be trained on where it only gets worse."""
        totals = np.concatenate(self._first_totals)
        beaten = (slot.variants[place] for slot in slots for place in _beaten(totals[:, slot.variants]))
        return RunStage(remaining, frozenset(beaten))

    def step(self, slot: Slot) -> Step:
        checkpoint()
        place = min(slot.variants, key=self._standing) if slot.setting else slot.variants[0]
        problem, count = self._problem, int(self._codes.counts[place])
        terms = self._terms(place) if count >= min(2, self._done) else None
        detail = AgainstTruth(
            truth=problem.truth,
            mean_fit=self._loss.centre(terms.mean) if terms else np.full(problem.truth.shape, np.nan),
            kept=self._keeper.fits_of(place),
            dense_mean_fit=None if self._dense_sums is None else self._dense_sums[place] / (count if terms else np.nan),
            votes=None if self._votes is None else self._votes[place] / max(count, 1),
        )
        return Step(
            self._measures(terms, self._mean_scores(place)),
            self._pointwise(terms),
            problem.geometry,
            detail,
            fits=self._done,
            problems=dict(self._problems[place]),
            failed=self._done - count,
            unsettled=terms is not None and _is_unsettled(terms, count, problem),
            best=slot.best_setting(self._variants[place]),
            choices=_counted(self._choices[place]),
        )

    def _terms(self, place: int) -> Terms:
        within = self._within.moments(place) if self._within else None
        all_have_members = self._diversity.counts[place] == self._codes.counts[place]
        diversity = self._diversity.moments(place) if all_have_members else None
        return self._loss.terms(self._codes.moments(place), within=within, diversity=diversity)

    def _measures(self, terms: Terms | None, scores: Scores[Estimate]) -> Measures:
        total = Estimate(terms.total, terms.total_se) if terms else UNKNOWN
        noise = None if self._noise is None else float(self._loss.integrate(self._noise))
        members = terms.members if terms else None
        return Measures(
            bias2=Estimate(terms.bias2, terms.bias2_se) if terms else UNKNOWN,
            variance=Estimate(terms.variance, terms.variance_se) if terms else UNKNOWN,
            total=total,
            sampling_variance=terms.sampling.mean if terms and terms.sampling else None,
            optimisation_variance=terms.optimisation.mean if terms and terms.optimisation else None,
            noise=None if noise is None else Estimate(noise),
            risk=None if noise is None else Estimate(noise + total.value, total.se),
            train_error=scores.train_error,
            error_rate=None if self._problem.probabilities is None else scores.error_rate,
            member_bias2=members.bias2 if members else None,
            member_variance=members.variance if members else None,
            diversity=members.diversity if members else None,
            bayes_error=self._bayes_error(),
        )

    def _bayes_error(self) -> Estimate | None:
        """None where labels stand in for the classes' probabilities, so that the noise is not known."""
        probabilities = self._problem.probabilities
        if probabilities is None or self._noise is None:
            return None
        return Estimate(float(self._loss.integrate(1 - probabilities.max(axis=1))))

    def _pointwise(self, terms: Terms | None) -> Pointwise:
        noise = self._noise if self._problem.volumes is None else None  # an entropy has no value at a point
        if terms is None:
            unknown = np.full(len(self._problem.truth), np.nan)
            return Pointwise(unknown, unknown, noise)
        sampling, optimisation = (part.at if part else None for part in (terms.sampling, terms.optimisation))
        return Pointwise(terms.bias2_at, terms.variance_at, noise, sampling, optimisation)

    def _mean_scores(self, place: int) -> Scores[Estimate]:
        count = int(self._scores.counts[place])
        if not count:
            return Scores(*[UNKNOWN] * len(Scores._fields))
        moments = self._scores.moments(place)[0]
        errors = [(spread / count / (count - 1)) ** 0.5 if count > 1 else np.nan for spread in moments.spread.tolist()]
        return Scores(*map(Estimate, moments.mean[:, 0].tolist(), errors))

    def _standing(self, place: int) -> tuple[int, float]:
        """Among competing variants, the fewest failures win, and then the lowest total. A beaten one has fewer fits."""
        return -int(self._codes.counts[place]), self._mean_scores(place).total.value


def _beaten(totals: Array) -> range:
    """Of (replicates, variants): the last variants, as far as all of them are clearly worse than the best."""
    replicates, variants = totals.shape
    if not np.isfinite(totals).all():
        return range(0)
    with np.errstate(all="ignore"):
        behind = totals - totals[:, [totals.mean(axis=0).argmin()]]
        is_beaten = behind.mean(axis=0) > CLEARLY_WORSE * behind.std(axis=0, ddof=1) / np.sqrt(replicates)
    return range(np.flatnonzero(~is_beaten)[-1] + 1, variants)


def _add_sound(sums: Array, by_replicate: Array, sound: Array) -> None:
    with np.errstate(all="ignore"):  # a fit may overflow where it is not judged
        for values, where in zip(by_replicate, sound, strict=True):
            np.add(sums, values, sums, where=where)


def _is_unsettled(terms: Terms, count: int, problem: Problem) -> bool:
    """Whether a few wild fits make up the variance. With Gaussian scatter, its relative error is at most √(2/M)."""
    signal = squared_norm(problem.truth).mean() + (0 if problem.noise is None else problem.noise.mean())
    limit = 0.15 if terms.variance > 100 * signal else max(0.25, 1.5 * (2 / count) ** 0.5)
    return count >= 10 and terms.variance > 0.2 * terms.total and terms.variance_se > limit * terms.variance


def _counted(choices: Counter[Choice]) -> Choices | None:
    if not choices:
        return None
    first = next(iter(choices))
    counts = np.bincount([choice.place for choice in choices], list(choices.values()), len(first.among))
    return Choices(first.setting, np.array(first.among, float), counts)
