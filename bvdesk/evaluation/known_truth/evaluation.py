"""Where the truth is known, a replicate is one fresh training set."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from bvdesk.data import KnownTruth, Problem
from bvdesk.data.base import ShownSample, thinned
from bvdesk.decomposition.losses import LOSSES, DensityLog, Loss, decisions
from bvdesk.decomposition.moments import BATCHES
from bvdesk.evaluation.fitting import Attempt, attempt
from bvdesk.evaluation.known_truth.outcome import Replicate, Scores, over_seeds
from bvdesk.evaluation.known_truth.tally import ReplicateTally
from bvdesk.evaluation.protocol import Evaluation, Footprint
from bvdesk.kernels.votes import error_rates_by_sign
from bvdesk.learners import Fit
from bvdesk.learners.sweeping import Family, families
from bvdesk.samples import Array, Points, Sample
from bvdesk.study.options import Options

ALIGNED = 32  # rows: a multiple of the block in which any BLAS or kernel takes them
_NOTHING = np.empty((0, 0))


@dataclass(frozen=True)
class KnownTruthEvaluation(Evaluation[KnownTruth, Replicate]):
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

    def tally(self, keep: int) -> ReplicateTally:
        return ReplicateTally(self.problem, self.loss, self.variants, self.options, keep)

    def pending(self) -> list[Callable[[], None]]:
        pairs = self.problem.queries.pairs
        return pairs.pending() if pairs and any(variant.needs_pairs for variant in self.variants) else []

    def training_set(self, replicate: int) -> Sample:
        return self.problem.draw(np.random.default_rng(self.seed(replicate, 0)))

    def run(self, replicate: int, part: int) -> Replicate:
        sample = self.training_set(replicate)
        seen = sample.take(thinned(len(sample)))  # the training error of a large set is taken on a part
        queries = self.problem.queries.followed_by(seen.inputs)
        if self.problem.dense is not None:
            queries = self._unjudged.followed_by(queries)
        by_seed = []
        for repeat in range(self.options.seeds):
            seed = self.seed(replicate, 1, repeat) if repeat else self.seed(replicate, 1)
            by_place = attempt(self._families, sample, queries, seed, len(self._unjudged))
            by_seed.append(self._judged([by_place[place] for place in range(len(by_place))], seen))
        return by_seed[0] if len(by_seed) == 1 else over_seeds(by_seed, self.loss)

    @cached_property
    def _families(self) -> list[Family]:
        return families(self.variants)

    @cached_property
    def _unjudged(self) -> Points:
        """The dense points, repeated to fill whole blocks.

        They are asked first. The judged points then keep their places within blocks, and so their rounding.
        """
        dense = self.problem.dense
        if dense is None:
            return Points(_NOTHING)
        return replace(dense, values=np.resize(dense.values, (ALIGNED * math.ceil(len(dense) / ALIGNED), 1)))

    def _judged(self, attempts: list[Attempt], seen: Sample) -> Replicate:
        """Each fit answered at the dense points, then at the evaluation points, then at its `seen` training inputs."""
        points, outputs = self.problem.truth.shape
        start, end = len(self._unjudged), len(self._unjudged) + points
        answers = [fit.values if fit else np.zeros((end + len(seen), outputs)) for fit, _ in attempts]
        values = np.array([each[start:end] for each in answers])
        at_inputs = np.array([each[end:] for each in answers])
        dense = None
        if self.problem.dense is not None:
            left_to_right = self.problem.dense.values[:, 0].argsort()
            dense = np.array([each[left_to_right, 0] for each in answers])

        codes = self.loss.encode(values)
        votes = decisions(values) if self.problem.probabilities is not None and outputs > 1 else None
        competing = any(slot.setting for slot in self.slots)
        scores = Scores(
            train_error=self.loss.risk(at_inputs, seen.targets, values),
            error_rate=self._error_rates(values, votes),
            total=self.loss.of_one(codes) if competing else np.zeros(len(values)),
        )
        return Replicate(
            attempts=[Attempt(fit and _without_answers(fit), own) for fit, own in attempts],
            diversity=np.array([self._diversity(fit, slice(start, end)) for fit, _ in attempts]),
            sound=np.array([fit is not None for fit, _ in attempts]),
            values=values,
            codes=codes,
            scores=scores,
            sample=ShownSample.of(seen) if self.dataset.shows_training_sets else None,
            votes=votes,
            at_inputs=at_inputs[..., 0] if self.dataset.drawn_size and dense is None else None,
            dense=dense,
            dense_mean=dense,
        )

    def _diversity(self, fit: Fit | None, judged: slice) -> float:
        at_queries = self.loss.diversity(fit.members) if fit and fit.members else None
        return np.nan if at_queries is None else float(self.loss.integrate(at_queries[judged]))

    def _error_rates(self, values: Array, votes: Array | None) -> Array:
        probabilities, rates = self.problem.probabilities, np.zeros(len(values))
        if probabilities is None:
            return rates
        if votes is not None:
            return 1 - np.einsum("vnc,nc->v", votes, probabilities) / len(probabilities)
        error_rates_by_sign(values.reshape(len(values), -1), self._lean, rates)
        return rates

    @cached_property
    def _lean(self) -> Array:
        """How far each point leans toward the second class, times its weight."""
        probabilities, weights = self.problem.probabilities, self.problem.weights
        assert probabilities is not None
        return (probabilities[:, 1] - 0.5) * (1 / len(probabilities) if weights is None else weights)


def _without_answers(fit: Fit) -> Fit:
    return Fit(_NOTHING, fit.unit_lines, choice=fit.choice, coefficients=fit.coefficients)
