"""The evaluation against a known truth.

A replicate draws one fresh training set, fits every variant to it, and scores the predictions against the truth.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from bvdesk.core.samples import Array, Points, Sample
from bvdesk.datasets import KnownTruth, Problem
from bvdesk.datasets.base import MAX_SHOWN_POINTS, ShownSample, shown_slice
from bvdesk.engine.evaluation.fitting import Attempt, attempt_fits
from bvdesk.engine.evaluation.known_truth import fast_path
from bvdesk.engine.evaluation.known_truth.accumulator import PILOT_REPLICATES, FitRecorder, KnownTruthAccumulator
from bvdesk.engine.evaluation.known_truth.bands import kept_band_size
from bvdesk.engine.evaluation.known_truth.estimation import ErrorEstimator, SetErrors
from bvdesk.engine.evaluation.known_truth.freedom import FreedomMeter, FreedomSums
from bvdesk.engine.evaluation.known_truth.outcome import BatchOutcome, Predictions, Queries, Scores, combine_seeds
from bvdesk.engine.evaluation.protocol import KEPT_FITS, Evaluation, Footprint, Phase, Task, fitting_seed, sampling_seed
from bvdesk.engine.losses.decompositions import Loss, decision_shares
from bvdesk.engine.losses.estimates import JACKKNIFE_BLOCKS
from bvdesk.engine.results.step import NO_WEIGHT, Setup
from bvdesk.engine.study.options import Options
from bvdesk.kernels import votes as kernels
from bvdesk.learners import Fit, Learner
from bvdesk.learners.base import KEPT_FILTERS, BatchPredictions
from bvdesk.learners.families import Family, group_into_families

FLOAT32_BYTES = 4
FLOAT64_BYTES = 8
_NO_VALUES = np.empty((0, 0))


@dataclass(frozen=True)
class KnownTruthEvaluation(Evaluation[KnownTruth, BatchOutcome]):
    """The evaluation of learners on fresh training sets, against the truth that those are drawn from."""

    unit: ClassVar[str] = "replicates"

    problem: Problem = field(init=False)  # made here, so that workers are sent it and need no data file

    def __post_init__(self) -> None:
        object.__setattr__(self, "problem", self.dataset.problem())

    def tasks(self, phase: Phase) -> Iterator[Task]:
        for start in range(0, len(phase.replicates), phase.batch_size):
            yield Task(phase.replicates[start : start + phase.batch_size], skipped=phase.skipped)

    def run(self, task: Task) -> dict[int, BatchOutcome]:
        with fast_path.turn_to_draw(self.dataset, task.replicates):
            samples = [draw_training_set(self.problem, self.options, replicate) for replicate in task.replicates]
        subsamples = [_thin(sample) for sample in samples]  # for the training error
        train_inputs = [subsample.inputs for subsample in subsamples]
        by_seed = []
        for seed_index in range(self.options.seeds):
            predictions = fast_path.predict_at_once(self._families, samples, self._queries, train_inputs)
            if predictions is None:
                predictions = self._predict(task, seed_index, samples, train_inputs)
            by_seed.append(self._score(predictions, subsamples))
        outcome = by_seed[0] if len(by_seed) == 1 else combine_seeds(by_seed, self._loss)
        if self.dataset.shows_training_sets and task.replicates.start < KEPT_FITS:
            outcome = replace(outcome, samples=[ShownSample.of(subsample) for subsample in subsamples])
        if meter := self._freedom_meter:
            fitted = np.mean([of_seed.predictions.at_inputs for of_seed in by_seed], axis=0)
            reading = meter.read(task.replicates, samples, subsamples, fitted)
            probes = meter.probe(task.replicates, samples, by_seed[0].predictions.at_inputs, self._families_of(task))
            outcome = replace(outcome, freedom=replace(reading, probes=probes))
        if self.options.estimate_error:
            seeds = [seed_of_fit(self.options, replicate, 0) for replicate in task.replicates]
            outcome = replace(outcome, set_errors=self._error_estimator(task).estimate(by_seed[0], samples, seeds))
        return {task.replicates.start: outcome}

    def accumulator(self, n_kept: int) -> KnownTruthAccumulator:
        keeps_at_inputs = self.dataset.plotted_size > 0 and self.problem.dense is None
        recorder = FitRecorder(len(self.variants), n_kept, keeps_at_inputs)
        setup = Setup(self.dataset, self.options)
        freedom_sums = FreedomSums(self._freedom_meter) if self._freedom_meter else None
        return KnownTruthAccumulator(self.problem, self._loss, self.variants, setup, recorder, freedom_sums)

    @property
    def pilot_replicates(self) -> int:
        return PILOT_REPLICATES if self._has_competing_variants else 0

    def preparations(self) -> list[Callable[[], None]]:
        pairs = self.problem.queries.pairs
        tables = [table for variant in self.variants for table in variant.pair_tables(pairs)] if pairs else []
        return [job for table in dict.fromkeys(tables) for job in table.pending()]

    @cached_property
    def _loss(self) -> Loss:
        return self.options.loss_class.for_problem(self.problem, self.options.corrected, self.options.floor)

    @cached_property
    def _queries(self) -> Queries:
        return Queries(self.problem)

    @cached_property
    def _families(self) -> list[Family]:
        return group_into_families(self.variants)

    @cached_property
    def _freedom_meter(self) -> FreedomMeter | None:
        return (
            FreedomMeter(self.problem, self.dataset.domain, self._families, self.options) if self._has_noise else None
        )

    @property
    def _has_noise(self) -> bool:
        """Whether the targets are known to be noisy. Fits may be scored away from the training inputs, so both count."""
        problem = self.problem
        if problem.moments_at is None:
            return False
        if problem.noise is not None and problem.noise.any():
            return True
        sample = draw_training_set(problem, self.options, 0)
        return bool(problem.moments_at(sample.inputs.values[shown_slice(len(sample))]).variance.any())

    @property
    def _has_competing_variants(self) -> bool:
        return any(step.setting for step in self.steps)

    def _variants_of(self, task: Task) -> tuple[Learner | None, ...]:
        return tuple(None if index in task.skipped else variant for index, variant in enumerate(self.variants))

    def _families_of(self, task: Task) -> list[Family]:
        return group_into_families(self._variants_of(task)) if task.skipped else self._families

    def _error_estimator(self, task: Task) -> ErrorEstimator:
        return ErrorEstimator(self.problem, self.dataset.domain, self._loss, self._variants_of(task), self.options)

    def _predict(
        self, task: Task, seed_index: int, samples: Sequence[Sample], train_inputs: Sequence[Points]
    ) -> Predictions:
        """Fit the variants to each training set, and predict at the queries and then at that set's own inputs."""
        to_fit = self._families_of(task)
        batch = BatchPredictions.allocate(len(self.variants), samples, self._queries.points, train_inputs)
        succeeded = np.zeros((len(samples), len(self.variants)), bool)
        diversity = np.full(succeeded.shape, np.nan)
        attempts: list[list[Attempt]] = [[] for _ in samples]

        for row, replicate in enumerate(task.replicates):
            points = self._queries.points.followed_by(train_inputs[row])
            seed = seed_of_fit(self.options, replicate, seed_index)
            by_variant = attempt_fits(to_fit, samples[row], points, seed, self._queries.n_unscored)
            for variant in range(len(self.variants)):
                fit, problems = by_variant.get(variant, Attempt(None, ()))
                batch.store((row, variant), fit.values if fit else np.zeros((len(points), 1)))
                attempts[row].append(Attempt(_drop_values(fit) if fit else None, problems))
                if fit:
                    succeeded[row, variant] = True
                    diversity[row, variant] = self._diversity(fit)
        return replace(self._queries.unpack(batch), succeeded=succeeded, diversity=diversity, attempts=attempts)

    def _diversity(self, fit: Fit) -> float:
        at_queries = self._loss.diversity(fit.members) if fit.members else None
        return np.nan if at_queries is None else float(self._loss.integrate(at_queries[self._queries.scored]))

    def _score(self, predictions: Predictions, subsamples: Sequence[Sample]) -> BatchOutcome:
        loss = self._loss
        values = predictions.values
        targets = np.array([subsample.targets for subsample in subsamples])[:, None]
        codes = loss.encode(values)
        is_multiclass = self.problem.probabilities is not None and values.shape[-1] > 1
        votes = decision_shares(values) if is_multiclass else None
        totals = np.zeros(values.shape[:2])
        if self._has_competing_variants:
            totals = loss.integrate(loss.total_at_points(codes))
        scores = Scores(loss.risk(predictions.at_inputs, targets, values), self._error_rates(values, votes), totals)
        return BatchOutcome(predictions, codes, scores, votes, dense_mean=predictions.dense)

    def _error_rates(self, values: Array, votes: Array | None) -> Array:
        probabilities = self.problem.probabilities
        rates = np.zeros(values.shape[:2])
        if probabilities is None:
            return rates
        if votes is not None:
            return 1 - np.einsum("rvnc,nc->rv", votes, probabilities) / len(probabilities)
        kernels.error_rates_by_sign(values.reshape(rates.size, -1), self._weighted_margins, rates.ravel())
        return rates

    @cached_property
    def _weighted_margins(self) -> Array:
        """How far the second class's probability lies above a half at each point, times the point's weight."""
        probabilities = self.problem.probabilities
        assert probabilities is not None
        weights = 1 / len(probabilities) if self.problem.weights is None else self.problem.weights
        return (probabilities[:, 1] - 0.5) * weights

    # Its costs.

    @classmethod
    def footprint(cls, dataset: KnownTruth, options: Options, n_waiting: int, n_workers: int) -> Footprint:
        n_classes = dataset.domain.classes
        n_points = dataset.evaluation_size
        n_outcomes = n_waiting + 2 * options.seeds * n_workers
        # These count the numbers at each point.
        per_outcome = max(1, n_classes) + 1
        per_block = max(2, n_classes)  # the length of a code, at most
        if options.seeds > 1:
            per_block += 2
        in_sums = min(JACKKNIFE_BLOCKS, options.replicates) * per_block

        resident = n_points * (in_sums + per_outcome * (3 + n_outcomes)) + dataset.plotted_size * (2 + n_outcomes)
        if options.estimate_error:
            resident += options.replicates * len(SetErrors._fields)
        scratch = n_points * 4 * JACKKNIFE_BLOCKS * per_outcome
        return Footprint(FLOAT64_BYTES * resident, FLOAT64_BYTES * scratch)

    @property
    def max_batch_size(self) -> int:
        return fast_path.max_batch_size(self.dataset, self.variants, self.options)

    @property
    def kept_fit_bytes(self) -> int:
        in_fits = (self.problem.truth.size + self.dataset.plotted_size) * len(self.variants)
        in_bands = kept_band_size(self.problem) * sum(variant.may_claim_band for variant in self.variants)
        return FLOAT32_BYTES * (in_fits + in_bands)


def draw_training_set(problem: Problem, options: Options, replicate: int) -> Sample:
    return problem.draw(np.random.default_rng(sampling_seed(options, replicate)))


def seed_of_fit(options: Options, replicate: int, seed_index: int) -> np.random.SeedSequence:
    """Return the seed of one of the fits to a training set. The first is that of a study with only one."""
    return fitting_seed(options, replicate, seed_index) if seed_index else fitting_seed(options, replicate)


def _thin(sample: Sample) -> Sample:
    return sample if len(sample) <= MAX_SHOWN_POINTS else sample.take(shown_slice(len(sample)))


def _drop_values(fit: Fit) -> Fit:
    filters = None if fit.filters is None else _filters_to_keep(fit.filters)
    return Fit(
        _NO_VALUES,
        fit.unit_lines,
        choice=fit.choice,
        coefficients=fit.coefficients,
        filters=filters,
        deviation=fit.deviation,
    )


def _filters_to_keep(filters: Array) -> Array:
    """Round the first filters to signed bytes, in proportion to their largest weight. That is all that a picture needs.

    They are padded to one length, since a learner that tunes itself may choose another width for each fit.
    """
    weights = np.nan_to_num(filters[:KEPT_FILTERS], posinf=0, neginf=0)
    largest = np.abs(weights).max(initial=0) or 1
    kept = np.full((KEPT_FILTERS, *weights.shape[1:]), NO_WEIGHT)
    kept[: len(weights)] = np.rint(weights / largest * np.iinfo(np.int8).max)
    return kept
