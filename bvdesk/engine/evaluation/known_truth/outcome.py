"""What a task gives: every variant's predictions from a batch of training sets, and their scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.datasets import Problem
from bvdesk.datasets.base import ShownSample
from bvdesk.engine.evaluation.fitting import Attempt
from bvdesk.engine.evaluation.known_truth.freedom import FreedomReading
from bvdesk.engine.losses.decompositions import Loss
from bvdesk.engine.losses.terms import average_over_seeds
from bvdesk.learners.base import BatchPredictions

T = TypeVar("T")

BLOCK_ROWS = 32  # a multiple of the block in which any BLAS or kernel takes rows


@dataclass(frozen=True)
class Predictions:
    """The predictions of a batch of fits. The first two axes of each array are the replicates and the variants."""

    values: Array  # (…, points, outputs): at the evaluation points
    at_inputs: Array  # (…, n, outputs): at the training inputs on which the training error is taken
    dense: Array | None  # (…, dense points), from left to right
    succeeded: Array  # False where a fit failed; its other entries then mean nothing
    diversity: Array  # of an ensemble's members; NaN for other fits, and under a loss that has none
    attempts: list[list[Attempt]]  # without their values; empty if the fits are nothing but their predictions


class Queries:
    """The points at which every fit predicts: the dense ones, which are only plotted, and then the evaluation points.

    The dense points are repeated to fill whole blocks. The evaluation points then keep their positions within blocks,
    and so their rounding.
    """

    def __init__(self, problem: Problem) -> None:
        self.points = problem.queries
        self.n_unscored = 0
        self._dense_order = None
        if problem.dense is not None:
            self.n_unscored = BLOCK_ROWS * math.ceil(len(problem.dense) / BLOCK_ROWS)
            dense = problem.dense.values
            padded = replace(problem.dense, values=np.resize(dense, (self.n_unscored, dense.shape[1])))
            self.points = padded.followed_by(problem.queries)
            self._dense_order = dense[:, 0].argsort() if dense.shape[1] == 1 else np.arange(len(dense))
        self.scored = slice(self.n_unscored, len(self.points))
        self.plotted = self.scored if self._dense_order is None else self._dense_order  # where fits are drawn

    def unpack(self, batch: BatchPredictions) -> Predictions:
        """Separate the predictions that are scored from those that are only plotted, as if every fit had succeeded."""
        shape = batch.at_queries.shape[:2]
        return Predictions(
            values=np.ascontiguousarray(batch.at_queries[:, :, self.scored]),
            at_inputs=batch.at_inputs,
            dense=None if self._dense_order is None else batch.at_queries[:, :, self._dense_order, 0],
            succeeded=np.ones(shape, bool),
            diversity=np.full(shape, np.nan),
            attempts=[],
        )


class Scores(NamedTuple, Generic[T]):
    """The numbers that each single fit has. One that does not apply is 0."""

    train_error: T
    error_rate: T
    total: T  # only where variants compete for a step


@dataclass(frozen=True)
class BatchOutcome:
    """The scored fits of a batch of replicates. Its arrays begin with the same two axes as those of `Predictions`."""

    predictions: Predictions
    codes: Array  # the predictions as the loss encodes them
    scores: Scores[Array]
    votes: Array | None  # (…, points, classes): among more than two classes, each one's share of the decision
    dense_mean: Array | None  # over all seeds
    samples: Sequence[ShownSample] = ()  # only of the first batches, and if the dataset shows them
    seed_variances: Array | None = None  # with several seeds, as in `SeedAverage`
    freedom: FreedomReading | None = None  # where degrees of freedom are defined
    set_errors: Array | None = None  # (…, `SetErrors`), if the study estimates the test error


def combine_seeds(outcomes: Sequence[BatchOutcome], loss: Loss) -> BatchOutcome:
    """Average the outcomes of several seeds. Charts show the first seed's fits. If any fit failed, its set is left out."""
    by_seed = [outcome.predictions for outcome in outcomes]
    attempts = [
        [_merge_problems(of_variant) for of_variant in zip(*of_replicate, strict=True)]
        for of_replicate in zip(*(predictions.attempts for predictions in by_seed), strict=True)
    ]
    merged = replace(
        by_seed[0],
        attempts=attempts,
        succeeded=np.all([predictions.succeeded for predictions in by_seed], axis=0),
        diversity=np.mean([predictions.diversity for predictions in by_seed], axis=0),
    )
    average = average_over_seeds(loss, np.array([outcome.codes for outcome in outcomes]))
    scores = zip(*(outcome.scores for outcome in outcomes), strict=True)
    return BatchOutcome(
        merged,
        average.codes,
        Scores(*(np.mean(score, axis=0) for score in scores)),
        votes=_mean_if_any([outcome.votes for outcome in outcomes]),
        dense_mean=_mean_if_any([predictions.dense for predictions in by_seed]),
        seed_variances=average.variances,
    )


def _mean_if_any(arrays: Sequence[Array | None]) -> Array | None:
    return None if arrays[0] is None else np.array(arrays).mean(axis=0)


def _merge_problems(attempts: Sequence[Attempt]) -> Attempt:
    """Return the first attempt's fit with the problems of them all."""
    problems = dict.fromkeys(problem for attempt in attempts for problem in attempt.problems)
    return Attempt(attempts[0].fit, tuple(problems))
