"""Where the truth is known, a replicate is one fresh training set."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, TypeGuard

import numpy as np

from bvdesk.core.samples import Array, Points, Sample
from bvdesk.datasets import KnownTruth, Problem
from bvdesk.datasets.base import ShownSample, thinned
from bvdesk.engine.evaluation.fitting import Attempt, attempt
from bvdesk.engine.evaluation.known_truth.accumulator import FIRST_STAGE, ReplicateAccumulator
from bvdesk.engine.evaluation.known_truth.kept import Keeper
from bvdesk.engine.evaluation.known_truth.outcome import Answers, Replicates, Scores, over_seeds
from bvdesk.engine.evaluation.protocol import Evaluation, Footprint, RunStage
from bvdesk.engine.losses.decompositions import LOSSES, DensityLog, Loss, decisions
from bvdesk.engine.losses.moments import BATCHES
from bvdesk.engine.study.options import Options
from bvdesk.kernels.votes import error_rates_by_sign
from bvdesk.kernels.welford import are_finite
from bvdesk.learners import Fit, Learner
from bvdesk.learners.base import BatchAnswers, PlainLearner
from bvdesk.learners.sweeping import Family, families

ALIGNED = 32  # rows: a multiple of the block in which any BLAS or kernel takes them
LONGEST_BATCH = 10  # replicates
BATCH_ANSWERS = 450_000  # numbers in a batch's fits
QUICK_SAMPLE = 2000  # numbers in a training set, up to which a plain fit takes about a millisecond
_NOTHING = np.empty((0, 0))


class Batch(NamedTuple):
    replicates: range
    beaten: frozenset[int]  # as in its stage


@dataclass(frozen=True)
class KnownTruthEvaluation(Evaluation[KnownTruth, Batch, Replicates]):
    unit: ClassVar[str] = "replicates"

    problem: Problem = field(init=False)  # made here, so that workers are sent it and need no data file

    def __post_init__(self) -> None:
        object.__setattr__(self, "problem", self.dataset.problem())

    @classmethod
    def footprint(cls, dataset: KnownTruth, options: Options, waiting: int, workers: int) -> Footprint:
        classes, points = dataset.domain.classes, dataset.evaluation_size
        outputs = classes if classes > 2 else 1
        per_point = max(1, classes) + 1  # numbers in an outcome
        in_flight = waiting + 2 * options.seeds * workers
        sums = min(BATCHES, options.replicates) * (outputs + 1 + (3 if options.seeds > 1 else 0))
        numbers = points * (sums + per_point * (3 + in_flight)) + dataset.drawn_size * (2 + in_flight)
        return Footprint(held=8 * numbers, scratch=8 * points * 4 * BATCHES * per_point)

    @property
    def kept_fit_bytes(self) -> int:
        return 4 * (self.problem.truth.size + self.dataset.drawn_size) * len(self.variants)

    @cached_property
    def loss(self) -> Loss:
        problem, options, kind = self.problem, self.options, LOSSES[self.options.loss]
        if problem.volumes is not None:
            return DensityLog(problem.truth, options.corrected, options.floor, problem.volumes)
        truth = problem.probabilities if kind.of_classes and problem.probabilities is not None else problem.truth
        return kind(truth, options.corrected, options.floor, problem.weights)

    def accumulator(self, keep: int) -> ReplicateAccumulator:
        keeper = Keeper(
            len(self.variants), keep, with_inputs=self.dataset.drawn_size > 0 and self.problem.dense is None
        )
        return ReplicateAccumulator(self.problem, self.loss, self.variants, self.options, keeper)

    def pending(self) -> list[Callable[[], None]]:
        pairs = self.problem.queries.pairs
        return pairs.pending() if pairs and any(variant.needs_pairs for variant in self.variants) else []

    def training_set(self, replicate: int) -> Sample:
        return self.problem.draw(np.random.default_rng(self.seed(replicate, 0)))

    @classmethod
    def batch_for(cls, dataset: KnownTruth, variants: Sequence[Learner]) -> int:
        """Quick fits are judged and folded several at a time, or that Python would take longer than they do."""
        domain = dataset.domain
        if domain.size * domain.dimensions > QUICK_SAMPLE or not all(map(_is_plain, variants)):
            return 1
        answers = len(variants) * (dataset.evaluation_size + dataset.drawn_size)
        return max(1, min(LONGEST_BATCH, BATCH_ANSWERS // answers))

    @property
    def first_stage(self) -> int:
        return FIRST_STAGE if self._has_rivals else 0

    def tasks_in(self, replicates: range, stage: RunStage) -> Sequence[Batch]:
        return [Batch(replicates, stage.beaten)]

    def run(self, batch: Batch) -> Replicates:
        samples = [self.training_set(replicate) for replicate in batch.replicates]
        seen = [sample.take(thinned(len(sample))) for sample in samples]  # the training error is taken on a part
        inputs, by_seed = [sample.inputs for sample in seen], []
        for repeat in range(self.options.seeds):
            answers = self._plain_answers(samples, inputs) or self._attempted(batch, repeat, samples, inputs)
            by_seed.append(self._judged(answers, seen))
        return by_seed[0] if len(by_seed) == 1 else over_seeds(by_seed, self.loss)

    @property
    def _has_rivals(self) -> bool:
        """Whether variants compete for a step."""
        return any(slot.setting for slot in self.slots)

    @cached_property
    def _families(self) -> list[Family]:
        return families(self.variants)

    def _families_without(self, beaten: frozenset[int]) -> list[Family]:
        return families([None if place in beaten else variant for place, variant in enumerate(self.variants)])

    @cached_property
    def _unjudged(self) -> Points:
        """The dense points, repeated to fill whole blocks.

        They are asked first. The judged points then keep their places within blocks, and so their rounding.
        """
        dense = self.problem.dense
        if dense is None:
            return Points(_NOTHING)
        return replace(dense, values=np.resize(dense.values, (ALIGNED * math.ceil(len(dense) / ALIGNED), 1)))

    @cached_property
    def _queries(self) -> Points:
        """Each fit answers at the dense points, then at the evaluation points, and then at its own training inputs."""
        return self.problem.queries if self.problem.dense is None else self._unjudged.followed_by(self.problem.queries)

    @cached_property
    def _judged_points(self) -> slice:
        return slice(len(self._unjudged), len(self._queries))

    def _plain_answers(self, samples: Sequence[Sample], seen: Sequence[Points]) -> Answers | None:
        """Of the sweep of one plain learner. None for others, and if a fit fails, for `_attempted` to find out why."""
        family, *others = self._families
        if others or not _is_plain(family.learner) or family.places != tuple(sorted(family.places)):
            return None
        try:
            answers = self._parted(family.learner.batch_answers(family.values, samples, self._queries, seen))
        except (ArithmeticError, ValueError):
            return None
        return answers if are_finite(answers.values.ravel(), answers.at_inputs.ravel()) else None

    def _attempted(self, batch: Batch, repeat: int, samples: Sequence[Sample], seen: Sequence[Points]) -> Answers:
        found, attempts, diversity = BatchAnswers.blank(len(self.variants), samples, self._queries, seen), [], []
        fitted = self._families_without(batch.beaten) if batch.beaten else self._families
        for number, replicate in enumerate(batch.replicates):
            queries = self._queries.followed_by(seen[number])
            seed = self.seed(replicate, 1, repeat) if repeat else self.seed(replicate, 1)
            by_place = attempt(fitted, samples[number], queries, seed, len(self._unjudged))
            in_order = [by_place.get(place, Attempt(None, ())) for place in range(len(self.variants))]
            for place, (fit, _) in enumerate(in_order):
                found.enter((number, place), fit.values if fit else np.zeros((len(queries), 1)))
            diversity.append([self._diversity(fit) for fit, _ in in_order])
            attempts.append([Attempt(fit and _without_answers(fit), problems) for fit, problems in in_order])
        sound = np.array([[fit is not None for fit, _ in each] for each in attempts])
        return replace(self._parted(found), sound=sound, diversity=np.array(diversity), attempts=attempts)

    def _parted(self, found: BatchAnswers) -> Answers:
        """Into the points that are judged and those that are only drawn; as if every fit were sound."""
        fits, dense = found.at_queries.shape[:2], self.problem.dense
        return Answers(
            values=np.ascontiguousarray(found.at_queries[:, :, self._judged_points]),
            at_inputs=found.at_inputs,
            dense=None if dense is None else found.at_queries[:, :, dense.values[:, 0].argsort(), 0],
            sound=np.ones(fits, bool),
            diversity=np.full(fits, np.nan),
            attempts=[],
        )

    def _judged(self, answers: Answers, seen: Sequence[Sample]) -> Replicates:
        values, targets = answers.values, np.array([sample.targets for sample in seen])[:, None]
        codes = self.loss.encode(values)
        votes = decisions(values) if self.problem.probabilities is not None and values.shape[-1] > 1 else None
        scores = Scores(
            train_error=self.loss.risk(answers.at_inputs, targets, values),
            error_rate=self._error_rates(values, votes),
            total=self.loss.of_one(codes) if self._has_rivals else np.zeros(values.shape[:2]),
        )
        shown = [ShownSample.of(sample) for sample in seen] if self.dataset.shows_training_sets else []
        return Replicates(answers, codes, scores, shown, votes, dense_mean=answers.dense)

    def _diversity(self, fit: Fit | None) -> float:
        at_queries = self.loss.diversity(fit.members) if fit and fit.members else None
        return np.nan if at_queries is None else float(self.loss.integrate(at_queries[self._judged_points]))

    def _error_rates(self, values: Array, votes: Array | None) -> Array:
        probabilities, rates = self.problem.probabilities, np.zeros(values.shape[:2])
        if probabilities is None:
            return rates
        if votes is not None:
            return 1 - np.einsum("rvnc,nc->rv", votes, probabilities) / len(probabilities)
        error_rates_by_sign(values.reshape(rates.size, -1), self._lean, rates.ravel())
        return rates

    @cached_property
    def _lean(self) -> Array:
        """How far each point leans toward the second class, times its weight."""
        probabilities, weights = self.problem.probabilities, self.problem.weights
        assert probabilities is not None
        return (probabilities[:, 1] - 0.5) * (1 / len(probabilities) if weights is None else weights)


def _is_plain(learner: Learner) -> TypeGuard[PlainLearner]:
    """A subclass may have added to its fits."""
    return type(learner).fit_sweep is PlainLearner.fit_sweep


def _without_answers(fit: Fit) -> Fit:
    return Fit(_NOTHING, fit.unit_lines, choice=fit.choice, coefficients=fit.coefficients)
