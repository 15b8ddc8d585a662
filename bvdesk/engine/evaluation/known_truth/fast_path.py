"""Shortcuts for quick, deterministic learners, around whose fits Python would otherwise take longer than they do.

Several replicates make one task, and the learner predicts for all of them in one array. Neither changes any number.
"""

from collections.abc import Sequence
from typing import TypeGuard

from bvdesk.core.plugins import is_built_in
from bvdesk.core.samples import Points, Sample
from bvdesk.datasets import KnownTruth
from bvdesk.engine.evaluation.known_truth.outcome import Predictions, Queries
from bvdesk.kernels import welford
from bvdesk.learners import Learner
from bvdesk.learners.base import DeterministicLearner
from bvdesk.learners.families import Family

MAX_BATCH_SIZE = 10  # replicates
MAX_BATCH_PREDICTIONS = 450_000
MAX_QUICK_SAMPLE = 2000  # numbers in a training set, up to which such a fit takes about a millisecond


def max_batch_size(dataset: KnownTruth, variants: Sequence[Learner]) -> int:
    """Return how many replicates one task may take."""
    domain = dataset.domain
    if domain.size * domain.dimensions > MAX_QUICK_SAMPLE or not all(map(_is_deterministic, variants)):
        return 1
    n_predictions = len(variants) * (dataset.evaluation_size + dataset.plotted_size)
    return max(1, min(MAX_BATCH_SIZE, MAX_BATCH_PREDICTIONS // n_predictions))


def predict_at_once(
    families: Sequence[Family], samples: Sequence[Sample], queries: Queries, train_inputs: Sequence[Points]
) -> Predictions | None:
    """Predict for a whole batch in one call, if the variants are the ascending sweep of one deterministic learner.

    Return None if they are not, and also if a fit fails, so that fitting one by one can find out why.
    """
    family, *others = families
    if others or not _is_deterministic(family.learner) or family.indices != tuple(sorted(family.indices)):
        return None
    try:
        predictions = queries.unpack(family.learner.predict_batch(family.values, samples, queries.points, train_inputs))
    except (ArithmeticError, ValueError):
        return None
    return predictions if welford.are_finite(predictions.values.ravel(), predictions.at_inputs.ravel()) else None


def _is_deterministic(learner: Learner) -> TypeGuard[DeterministicLearner]:
    # Not isinstance: a subclass may have added to its fits. And one that is not bvdesk's needs copies of the data.
    return is_built_in(type(learner)) and type(learner).fit_sweep is DeterministicLearner.fit_sweep
