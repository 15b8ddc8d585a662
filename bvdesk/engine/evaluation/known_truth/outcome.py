"""What one task gives: every variant's fits to a few training sets, judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.datasets.base import ShownSample
from bvdesk.engine.evaluation.fitting import Attempt
from bvdesk.engine.losses.decompositions import Loss

T = TypeVar("T")


class Scores(NamedTuple, Generic[T]):
    """The numbers that each single fit has. One that does not apply is 0."""

    train_error: T
    error_rate: T
    total: T  # only where variants compete for a step


@dataclass(frozen=True)
class Answers:
    """The first two axes of each array are the replicates and the variants."""

    values: Array  # (…, points, outputs): at the evaluation points
    at_inputs: Array  # (…, n, outputs): at the training inputs that are looked at
    dense: Array | None  # (…, dense points), from left to right
    sound: Array  # False where a fit failed; its other entries then mean nothing
    diversity: Array  # of an ensemble's members; NaN for other fits, and under a loss that has none
    attempts: list[list[Attempt]]  # without their values; empty if the fits are nothing but their answers


@dataclass(frozen=True)
class Replicates:
    """Arrays begin with the same two axes as in `Answers`."""

    answers: Answers
    codes: Array  # the values as the loss wants them
    scores: Scores[Array]
    samples: list[ShownSample]  # empty unless the dataset shows them
    votes: Array | None  # (…, points, classes): among more than two classes, each one's share of the decision
    dense_mean: Array | None  # over all seeds
    within: Array | None = None  # with several seeds: their variance, from `Loss.over_seeds`


def over_seeds(by_seed: Sequence[Replicates], loss: Loss) -> Replicates:
    """From several fits to each training set. Charts show the first. If any failed, the set is left out."""

    def mean(arrays: Sequence[Array | None]) -> Array | None:
        return None if arrays[0] is None else np.array(arrays).mean(axis=0)

    codes, within = loss.over_seeds(np.array([each.codes for each in by_seed]))
    answers = [each.answers for each in by_seed]
    attempts = [
        [_with_all_problems(own) for own in zip(*of_replicate, strict=True)]
        for of_replicate in zip(*(each.attempts for each in answers), strict=True)
    ]
    return replace(
        by_seed[0],
        answers=replace(
            answers[0],
            attempts=attempts,
            sound=np.array([each.sound for each in answers]).min(axis=0),
            diversity=np.mean([each.diversity for each in answers], axis=0),
        ),
        codes=codes,
        scores=Scores(*(np.mean(own, axis=0) for own in zip(*(each.scores for each in by_seed), strict=True))),
        votes=mean([each.votes for each in by_seed]),
        dense_mean=mean([each.dense for each in answers]),
        within=within,
    )


def _with_all_problems(by_seed: Sequence[Attempt]) -> Attempt:
    return Attempt(by_seed[0].fit, tuple(dict.fromkeys(problem for each in by_seed for problem in each.problems)))
