"""Accumulating replicates into steps: the running sums, and the first few fits, which charts show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.large_arrays import empty_on_huge_pages
from bvdesk.core.samples import Array
from bvdesk.datasets import Problem
from bvdesk.engine.evaluation.known_truth.bands import BandAccumulator
from bvdesk.engine.evaluation.known_truth.estimation import EstimateRecorder
from bvdesk.engine.evaluation.known_truth.freedom import Freedom, FreedomSums
from bvdesk.engine.evaluation.known_truth.outcome import BatchOutcome, Scores
from bvdesk.engine.evaluation.known_truth.point_error import add_point_error, point_error_of_risk
from bvdesk.engine.evaluation.protocol import Phase, PlannedStep, Task
from bvdesk.engine.losses.decompositions import Loss
from bvdesk.engine.losses.estimates import Estimate, RunningMoments, squared_norm, standard_error
from bvdesk.engine.losses.terms import Terms, estimate_terms
from bvdesk.engine.results.notices import FitProblem, FreedomLimit
from bvdesk.engine.results.step import (
    NO_WEIGHT,
    PAIRED_MEASURES,
    AgainstTruth,
    Choices,
    KeptFits,
    LeftOut,
    Measures,
    Pointwise,
    Setup,
    Step,
)
from bvdesk.learners import Learner
from bvdesk.learners.base import Choice

UNKNOWN = Estimate(np.nan, np.nan)
MISSING = np.float32(np.nan)  # in a kept fit
PILOT_REPLICATES = 10  # where variants compete
CLEARLY_WORSE = 4  # standard errors of the paired difference from the best variant

# An estimate has not settled if the relative error of its variance is too large.
MAX_RELATIVE_ERROR = 0.25
MAX_TIMES_GAUSSIAN = 1.5  # or, if that is more, so many times what Gaussian scatter would give
HUGE_VARIANCE = 100  # times the signal's, beyond which the next limit holds
MAX_RELATIVE_ERROR_IF_HUGE = 0.15
MIN_FITS_TO_TELL = 10
MIN_SHARE_TO_MATTER = 0.2  # of the variance in the total


class KnownTruthAccumulator:
    """The running sums of every variant. Its arrays have the variants along their first axis."""

    def __init__(
        self,
        problem: Problem,
        loss: Loss,
        variants: Sequence[Learner],
        setup: Setup,
        recorder: "FitRecorder",
        freedom_sums: FreedomSums | None,
    ) -> None:
        self._problem = problem
        self._loss = loss
        self._variants = variants
        self._setup = setup
        self._recorder = recorder
        self._noise = loss.known_noise(problem)
        self._n_replicates = 0

        options = setup.options
        n_variants = len(variants)
        self._codes = RunningMoments(n_variants, options.replicates, loss.weights)
        self._scores = RunningMoments(n_variants, options.replicates)
        self._seed_variances = RunningMoments(n_variants, options.replicates) if options.seeds > 1 else None
        self._diversities = RunningMoments(n_variants, options.replicates)
        self._freedom_sums = freedom_sums
        self._bands = BandAccumulator(problem, loss, n_variants, recorder.capacity)
        self._estimates = None
        if options.estimate_error:
            self._estimates = EstimateRecorder(n_variants, options.replicates, setup.dataset.domain.size)
        self._vote_sums: Array | None = None
        self._dense_sums = None if problem.dense is None else np.zeros((n_variants, len(problem.dense)))
        self._problems: list[Counter[FitProblem]] = [Counter() for _ in variants]
        self._choices: list[Counter[Choice]] = [Counter() for _ in variants]
        self._pilot_totals: list[Array] = []  # each (replicates, variants); NaN where a fit failed

    def add(self, outcome: BatchOutcome) -> None:
        checkpoint()
        succeeded = outcome.predictions.succeeded
        self._add_to_sums(outcome)
        for row, attempts in enumerate(outcome.predictions.attempts):
            for variant, (fit, problems) in enumerate(attempts):
                if problems:
                    self._problems[variant].update(problems)
                if fit and fit.choice and succeeded[row, variant]:
                    self._choices[variant][fit.choice] += 1
        if self._n_replicates < PILOT_REPLICATES:
            self._pilot_totals.append(np.where(succeeded, outcome.scores.total, np.nan))
        self._recorder.add(outcome)
        self._bands.add(outcome.predictions)
        if self._estimates and outcome.set_errors is not None:
            self._estimates.add(outcome.set_errors)
        self._n_replicates += len(succeeded)

    def next_phase(self, steps: Sequence[PlannedStep], remaining: range) -> Phase:
        """Keep every replicate, but skip the last candidates of a step, such as a network's, where they only get worse."""
        totals = np.concatenate(self._pilot_totals)
        skipped: set[int] = set()
        for step in steps:
            skipped.update(step.candidates[index] for index in find_beaten_tail(totals[:, step.candidates]))
        return Phase(remaining, frozenset(skipped))

    def further_tasks(self) -> list[Task]:
        return []

    def step(self, planned: PlannedStep) -> Step:
        checkpoint()
        variant = min(planned.candidates, key=self._rank) if planned.setting else planned.candidates[0]
        problem = self._problem
        n_fits = self._codes.count(variant)
        terms = self._terms(variant) if n_fits >= min(2, self._n_replicates) else None
        freedom = self._freedom(variant, n_fits) if terms else Freedom()
        dense_mean_fit = None
        if self._dense_sums is not None:
            dense_mean_fit = self._dense_sums[variant] / (n_fits if terms else np.nan)
        bands = self._bands.bands(variant)
        detail = AgainstTruth(
            truth=problem.truth,
            mean_fit=self._loss.central_fit(terms.mean) if terms else np.full(problem.truth.shape, np.nan),
            kept=self._recorder.kept_fits(variant, bands.kept_deviations),
            dense_mean_fit=dense_mean_fit,
            votes=None if self._vote_sums is None else self._vote_sums[variant] / max(n_fits, 1),
            coverage=bands.coverage_at,
            spread=bands.spread,
        )
        measures = replace(self._measures(terms, self._mean_scores(variant), freedom), coverage=bands.coverage)
        pointwise = self._pointwise(terms)
        error_estimates = None
        if self._estimates:
            point_error = point_error_of_risk(pointwise, problem) if terms else 0.0
            error_estimates = self._estimates.estimates(variant, freedom.estimate, point_error)
        return Step(
            add_point_error(measures, pointwise, detail.kept, problem) if terms else measures,
            pointwise,
            problem.geometry,
            detail,
            self._setup,
            fits=self._n_replicates,
            problems=dict(self._problems[variant]),
            failed=self._n_replicates - n_fits,
            unsettled=terms is not None and _is_unsettled(terms, n_fits, problem),
            best=planned.best_setting(self._variants[variant]),
            choices=_count_choices(self._choices[variant]),
            left_out=self._left_out(variant, terms) if terms else None,
            error_estimates=error_estimates,
            freedom_limit=freedom.limit,
        )

    def _add_to_sums(self, outcome: BatchOutcome) -> None:
        succeeded = outcome.predictions.succeeded
        diversity = outcome.predictions.diversity
        scores = np.stack(outcome.scores, axis=-1)
        first = self._n_replicates
        self._codes.add(first, outcome.codes, succeeded)
        self._scores.add(first, scores, succeeded)
        if self._freedom_sums and outcome.freedom:
            self._freedom_sums.add(first, outcome.freedom, outcome.predictions.values, succeeded)
        has_members = succeeded & ~np.isnan(diversity)
        if has_members.any():
            self._diversities.add(first, diversity[..., None], has_members)
        if self._seed_variances and outcome.seed_variances is not None:
            self._seed_variances.add(first, outcome.seed_variances, succeeded)
        if self._dense_sums is not None and outcome.dense_mean is not None:
            _add_where(self._dense_sums, outcome.dense_mean, succeeded[..., None])
        if outcome.votes is not None:
            if self._vote_sums is None:
                self._vote_sums = np.zeros_like(outcome.votes[0])
            _add_where(self._vote_sums, outcome.votes, succeeded[..., None, None])

    def _terms(self, variant: int) -> Terms:
        seed_variances = self._seed_variances.moments(variant) if self._seed_variances else None
        all_have_members = self._diversities.count(variant) == self._codes.count(variant)
        diversities = self._diversities.moments(variant) if all_have_members else None
        return estimate_terms(self._loss, self._codes.moments(variant), seed_variances, diversities)

    def _measures(self, terms: Terms | None, scores: Scores[Estimate], freedom: Freedom) -> Measures:
        return Measures.from_terms(
            bias2=Estimate(terms.bias2, terms.bias2_se) if terms else UNKNOWN,
            variance=Estimate(terms.variance, terms.variance_se) if terms else UNKNOWN,
            total=Estimate(terms.total, terms.total_se) if terms else UNKNOWN,
            noise=self._mean_noise,
            diversity=terms.diversity if terms else None,
            member_variance_se=terms.member_variance_se if terms else None,
            sampling_variance=terms.sampling_variance if terms else None,
            optimisation_variance=terms.optimisation_variance if terms else None,
            train_error=scores.train_error,
            error_rate=None if self._problem.probabilities is None else scores.error_rate,
            bayes_error=self._bayes_error,
            degrees_of_freedom=freedom.estimate,
        )

    @cached_property
    def _mean_noise(self) -> Estimate | None:
        return None if self._noise is None else Estimate(float(self._loss.integrate(self._noise)))

    @cached_property
    def _bayes_error(self) -> Estimate | None:
        """It needs a known noise. Without one, labels only stand in for the probabilities."""
        probabilities = self._problem.probabilities
        if self._noise is None or probabilities is None:
            return None
        return Estimate(float(self._loss.integrate(1 - probabilities.max(axis=1))))

    def _freedom(self, variant: int, n_fits: int) -> Freedom:
        if self._freedom_sums:
            return self._freedom_sums.freedom(variant, n_fits)
        return Freedom(limit=FreedomLimit.NO_NOISE if self._problem.moments_at else None)

    def _left_out(self, variant: int, terms: Terms) -> LeftOut:
        block_sizes = self._codes.block_sizes[variant, : self._n_replicates]
        scores = Scores(*self._scores.moments(variant).left_out.mean.T)
        assert terms.bias2_left_out is not None and terms.variance_left_out is not None
        filled = LeftOut.from_measures(
            bias2=terms.bias2_left_out,
            variance=terms.variance_left_out,
            total=terms.bias2_left_out + terms.variance_left_out,
            train_error=scores.train_error,
            error_rate=scores.error_rate,
        )
        values = np.full((len(block_sizes), len(PAIRED_MEASURES)), np.nan)
        values[block_sizes > 0] = filled.values
        return LeftOut(values)

    def _pointwise(self, terms: Terms | None) -> Pointwise:
        noise = self._noise if self._problem.volumes is None else None  # an entropy has no value at a point
        if terms is None:
            unknown = np.full(len(self._problem.truth), np.nan)
            return Pointwise(unknown, unknown, noise)
        return Pointwise(
            terms.bias2_at, terms.variance_at, noise, terms.sampling_variance_at, terms.optimisation_variance_at
        )

    def _mean_scores(self, variant: int) -> Scores[Estimate]:
        n_fits = self._scores.count(variant)
        if not n_fits:
            return Scores(UNKNOWN, UNKNOWN, UNKNOWN)
        moments = self._scores.moments(variant).whole
        means = moments.mean.tolist()
        errors = [standard_error(squares, n_fits) for squares in moments.sum_of_squares.tolist()]
        return Scores(*map(Estimate, means, errors))

    def _rank(self, variant: int) -> tuple[int, float]:
        """Rank competing variants by their failures, and then by their total. A skipped one has fewer fits."""
        return -self._codes.count(variant), self._mean_scores(variant).total.value


class FitRecorder:
    """The fits of the first replicates. They are only ever appended, so what a partial result was given stays as it was."""

    def __init__(self, n_variants: int, capacity: int, keeps_at_inputs: bool) -> None:
        """Set `keeps_at_inputs` if fits are plotted through their predictions at the training inputs."""
        self.capacity = capacity
        self._count = 0
        self._keeps_at_inputs = keeps_at_inputs
        self._inputs = _Stack(capacity)
        self._targets = _Stack(capacity)
        self._values = _VariantStacks(capacity)
        self._at_inputs = _VariantStacks(capacity)
        self._dense = _VariantStacks(capacity)
        # The shapes of these may differ between variants.
        self._unit_lines = [_Stack(capacity) for _ in range(n_variants)]
        self._coefficients = [_Stack(capacity) for _ in range(n_variants)]
        self._filters = [_Stack(capacity, missing=NO_WEIGHT) for _ in range(n_variants)]

    def add(self, outcome: BatchOutcome) -> None:
        predictions = outcome.predictions
        start = self._count
        succeeded = predictions.succeeded[: self.capacity - start]
        n_new = len(succeeded)
        if not n_new:
            return
        with np.errstate(over="ignore"):  # in the cast to float32
            self._values.put(start, predictions.values, succeeded)
            self._at_inputs.put(start, predictions.at_inputs[..., 0] if self._keeps_at_inputs else None, succeeded)
            self._dense.put(start, predictions.dense, succeeded)
            for index, sample in enumerate(outcome.samples[:n_new], start):
                self._inputs.put(index, sample.inputs)
                self._targets.put(index, sample.targets)
            for row, attempts in enumerate(predictions.attempts[:n_new]):
                for variant, (fit, _) in enumerate(attempts):
                    if fit and succeeded[row, variant]:
                        self._unit_lines[variant].put(start + row, fit.unit_lines)
                        self._coefficients[variant].put(start + row, fit.coefficients if outcome.samples else None)
                        self._filters[variant].put(start + row, fit.filters)
        self._count += n_new

    def kept_fits(self, variant: int, deviations: Array | None) -> KeptFits:
        count = self._count
        values = self._values.first(variant, count)
        assert values is not None
        return KeptFits(
            values,
            inputs=self._inputs.first(count),
            targets=self._targets.first(count),
            at_inputs=self._at_inputs.first(variant, count),
            dense=self._dense.first(variant, count),
            unit_lines=self._unit_lines[variant].first(count),
            coefficients=self._coefficients[variant].first(count),
            filters=self._filters[variant].first(count),
            deviations=deviations,
        )


class _Stack:
    """Arrays of one shape, one for each replicate. A replicate that is never put leaves `missing`, whose type all have."""

    def __init__(self, capacity: int, missing: np.generic = MISSING) -> None:
        self._capacity = capacity
        self._missing = missing
        self._values: Array | None = None

    def put(self, index: int, values: Array | None) -> None:
        if values is None:
            return
        if self._values is None:
            self._values = np.full((self._capacity, *values.shape), self._missing)
        self._values[index] = values

    def first(self, count: int) -> Array | None:
        return None if self._values is None else self._values[:count]


class _VariantStacks:
    """Arrays of one shape, one for each variant and replicate. A fit that failed leaves NaN."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._values: Array | None = None  # (variants, capacity, ...)

    def put(self, start: int, values: Array | None, succeeded: Array) -> None:
        """Store as many replicates of `values`, (replicates, variants, ...), as `succeeded` has."""
        if values is None:
            return
        if self._values is None:
            self._values = empty_on_huge_pages((values.shape[1], self._capacity, *values.shape[2:]), np.float32)
        target = self._values[:, start : start + len(succeeded)].swapaxes(0, 1)
        target[:] = values[: len(succeeded)]
        target[~succeeded] = np.nan

    def first(self, variant: int, count: int) -> Array | None:
        return None if self._values is None else self._values[variant, :count]


def find_beaten_tail(totals: Array) -> range:
    """Find the last variants, as far as all are clearly worse than the best. `totals` is (replicates, variants)."""
    n_replicates, n_variants = totals.shape
    if not np.isfinite(totals).all():
        return range(0)
    with np.errstate(all="ignore"):
        best = totals.mean(axis=0).argmin()
        excess = totals - totals[:, [best]]
        is_beaten = excess.mean(axis=0) > CLEARLY_WORSE * excess.std(axis=0, ddof=1) / np.sqrt(n_replicates)
    last_unbeaten = np.flatnonzero(~is_beaten)[-1]
    return range(last_unbeaten + 1, n_variants)


def _add_where(sums: Array, by_replicate: Array, succeeded: Array) -> None:
    with np.errstate(all="ignore"):  # a fit may overflow where it is not scored
        for values, where in zip(by_replicate, succeeded, strict=True):
            np.add(sums, values, sums, where=where.all() or where)  # a mask is slow


def _is_unsettled(terms: Terms, n_fits: int, problem: Problem) -> bool:
    """Tell whether a few wild fits make up the variance. With Gaussian scatter, its relative error is at most √(2/M)."""
    signal = squared_norm(problem.truth).mean()
    if problem.noise is not None:
        signal += problem.noise.mean()
    if terms.variance > HUGE_VARIANCE * signal:
        limit = MAX_RELATIVE_ERROR_IF_HUGE
    else:
        limit = max(MAX_RELATIVE_ERROR, MAX_TIMES_GAUSSIAN * (2 / n_fits) ** 0.5)
    matters = n_fits >= MIN_FITS_TO_TELL and terms.variance > MIN_SHARE_TO_MATTER * terms.total
    return matters and terms.variance_se > limit * terms.variance


def _count_choices(choices: Counter[Choice]) -> Choices | None:
    if not choices:
        return None
    first = next(iter(choices))
    counts = np.bincount([choice.index for choice in choices], list(choices.values()), len(first.values))
    return Choices(first.setting, np.array(first.values, float), counts)
