"""What one replicate gives: every variant's fit to one training set, judged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from bvdesk.data.base import ShownSample
from bvdesk.decomposition.losses import Loss
from bvdesk.evaluation.fitting import Attempt
from bvdesk.samples import Array

T = TypeVar("T")


class Scores(NamedTuple, Generic[T]):
    """The numbers that each single fit has. One that does not apply is 0."""

    train_error: T
    error_rate: T
    total: T  # only where variants compete for a step


@dataclass(frozen=True)
class Replicate:
    """Arrays have the variants along their first axis."""

    attempts: list[Attempt]  # without their fits' values, which follow
    sound: Array  # False where a fit failed; its other entries then mean nothing
    values: Array  # (variants, points, outputs)
    codes: Array  # the values as the loss wants them
    scores: Scores[Array]
    diversity: Array  # of an ensemble's members; NaN for other fits, and under a loss that has none
    sample: ShownSample | None
    votes: Array | None  # (variants, points, classes): among more than two classes, each one's share of the decision
    at_inputs: Array | None  # (variants, n): at the training inputs, where fits are drawn through them
    dense: Array | None  # (variants, dense points), from left to right
    dense_mean: Array | None  # the same, over all seeds
    within: Array | None = None  # with several seeds: their variance, from `Loss.over_seeds`


def over_seeds(replicates: Sequence[Replicate], loss: Loss) -> Replicate:
    """From several fits to one training set. Charts show the first. If any failed, the set is left out."""

    def mean(arrays: Sequence[Array | None]) -> Array | None:
        return None if arrays[0] is None else np.array(arrays).mean(axis=0)

    codes, within = loss.over_seeds(np.array([each.codes for each in replicates]))
    attempts = [
        Attempt(own[0].fit, tuple(dict.fromkeys(problem for each in own for problem in each.problems)))
        for own in zip(*(each.attempts for each in replicates), strict=True)
    ]
    return replace(
        replicates[0],
        attempts=attempts,
        sound=np.array([each.sound for each in replicates]).min(axis=0),
        codes=codes,
        scores=Scores(*(np.mean(own, axis=0) for own in zip(*(each.scores for each in replicates), strict=True))),
        diversity=np.mean([each.diversity for each in replicates], axis=0),
        votes=mean([each.votes for each in replicates]),
        dense_mean=mean([each.dense for each in replicates]),
        within=within,
    )
