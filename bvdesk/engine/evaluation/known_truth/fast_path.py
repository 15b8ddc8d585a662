"""Shortcuts for quick learners, around whose fits Python would otherwise take longer than they do.

Several replicates make one task, and a deterministic learner predicts for all of them in one array. Neither changes any number.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from threading import Lock

from bvdesk.core.plugins import is_built_in
from bvdesk.core.samples import Points, Sample
from bvdesk.datasets import KnownTruth
from bvdesk.engine.evaluation.known_truth.outcome import Predictions, Queries
from bvdesk.engine.study.options import Options
from bvdesk.kernels import welford
from bvdesk.learners import Learner
from bvdesk.learners.base import BatchPredictions, DeterministicLearner
from bvdesk.learners.families import Family

SHORT_BATCH = 10  # replicates
MIN_LONG_BATCHES = 64  # a run takes longer batches only if that leaves so many to share among the workers
MAX_BATCH_SIZE = 50
MAX_BATCH_PREDICTIONS = 500_000
MAX_QUICK_SAMPLE = 2000  # numbers in a training set, up to which such a fit takes about a millisecond

_drawing = Lock()


def max_batch_size(dataset: KnownTruth, variants: Sequence[Learner], options: Options) -> int:
    """Return how many replicates one task may take."""
    domain = dataset.domain
    are_quick = all(variant.is_quick and is_built_in(type(variant)) for variant in variants)
    if not are_quick or domain.size * domain.dimensions > MAX_QUICK_SAMPLE:
        return 1
    wanted = min(max(SHORT_BATCH, options.replicates // MIN_LONG_BATCHES), MAX_BATCH_SIZE)
    n_predictions = options.seeds * len(variants) * (dataset.evaluation_size + dataset.plotted_size)
    return max(1, min(wanted, MAX_BATCH_PREDICTIONS // n_predictions))


def turn_to_draw(dataset: KnownTruth, replicates: range) -> AbstractContextManager[object]:
    """Let one thread at a time draw a batch of training sets.

    Small draws are mostly Python, but give up the GIL every few microseconds. Two threads would spend longer passing it
    to and fro than one waits for the other. A plug-in's draws may be slow, so they do not wait.
    """
    return _drawing if len(replicates) > 1 and is_built_in(type(dataset)) else nullcontext()


def predict_at_once(
    families: Sequence[Family], samples: Sequence[Sample], queries: Queries, train_inputs: Sequence[Points]
) -> Predictions | None:
    """Predict for a whole batch with one call to each family, if all the learners are deterministic.

    Return None if they are not, and also if a fit fails, so that fitting one by one can find out why.
    """
    if not all(_is_deterministic(family.learner) for family in families):
        return None
    try:
        predictions = queries.unpack(_predict_batch(families, samples, queries.points, train_inputs))
    except (ArithmeticError, ValueError):
        return None
    return predictions if welford.are_finite(predictions.values.ravel(), predictions.at_inputs.ravel()) else None


def _predict_batch(
    families: Sequence[Family], samples: Sequence[Sample], queries: Points, train_inputs: Sequence[Points]
) -> BatchPredictions:
    """Gather the families' predictions in the order of the variants. One ascending sweep needs no copy."""

    def predict(family: Family) -> BatchPredictions:
        assert isinstance(family.learner, DeterministicLearner)
        return family.learner.predict_batch(family.values, samples, queries, train_inputs)

    n_variants = sum(len(family.indices) for family in families)
    if families[0].indices == tuple(range(n_variants)):
        return predict(families[0])
    batch = BatchPredictions.allocate(n_variants, samples, queries, train_inputs)
    for family in families:
        batch.at_queries[:, family.indices], batch.at_inputs[:, family.indices] = predict(family)
    return batch


def _is_deterministic(learner: Learner) -> bool:
    # Not isinstance: a subclass may have added to its fits. And one that is not bvdesk's needs copies of the data.
    return is_built_in(type(learner)) and type(learner).fit_sweep is DeterministicLearner.fit_sweep
