"""Noticing predictions that seem not to belong to their split of a plan, as when rows or splits were reordered.

Such predictions spread as widely as those of similar splits, but lack their relation to the targets. A model may also
truly fail on one split, so they are never refused.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bvdesk.core.formatting import join_words
from bvdesk.core.samples import Array
from bvdesk.tables.frame import Fold, Frame

MAX_PEER_GROWTH = 2.25  # a model may need rows to learn at all, so fits to many more are no measure
MIN_PEERS = 2
PEER_QUANTILE = 0.75  # of the peers' correlations; half of the peers may be mixed up too
MIN_CORRELATION = 0.5  # of the peers
MAX_SHARE = 1 / 4  # of the peers' correlation, that counts as none
MIN_SHORTFALL = 5  # standard errors
MAX_BY_CHANCE = 3  # standard errors, by which a correlation of unrelated rows may pass 0
MAX_SPREAD_RATIO = 1.5  # a fit that collapsed to a constant, or diverged, is further from its peers
MAX_CORRELATION = 0.9  # nearer to 1, Fisher's transformation would make any slip look vast


class _Relation(NamedTuple):
    """How one split's predictions go with its targets."""

    correlation: float  # 0 for a negative one, which is no likelier in a mix-up
    spread: float  # of the predictions
    n_independent: int  # roughly, of the test rows
    n_train: int


def describe_mismatches(frame: Frame, folds: Sequence[Fold], predictions: Sequence[Array]) -> str:
    """Name the splits whose coded predictions seem to be for other rows. The text is empty if there are none."""
    relations = [_relate(frame, fold, values) for fold, values in zip(folds, predictions, strict=True)]
    suspects = [
        f"splits[{index}]"
        for index, relation in enumerate(relations)
        if _is_suspect(relation, relations[:index] + relations[index + 1 :])
    ]
    if not suspects:
        return ""
    return (
        f"The predictions for {join_words(suspects)} bear next to no relation to their targets, though those for "
        "similar splits do. Check that each array belongs to its split, and is in the order of its test rows: "
        "if not, this diagnosis is wrong."
    )


def _relate(frame: Frame, fold: Fold, predictions: Array) -> _Relation:
    from scipy.stats import rankdata

    targets = frame.targets(fold.test)
    spread = float(np.abs(predictions - predictions.mean(axis=0)).mean())
    n_unusual = len(targets) - np.unique(targets, axis=0, return_counts=True)[1].max()  # as of a rare class
    if not frame.classes:  # ranks, so that a few extreme rows do not decide
        targets, predictions = rankdata(targets, axis=0), rankdata(predictions, axis=0)
    _, groups = np.unique(frame.groups[fold.test], return_inverse=True)
    n_independent = int(groups.max()) + 1
    if 2 * n_independent < len(groups):  # then there is more evidence within the groups than between them
        n_independent = len(groups) - n_independent
    else:
        groups = np.zeros_like(groups)
    n_independent = min(n_independent, 2 * int(n_unusual))
    observed, predicted = _centred(targets, groups), _centred(predictions, groups)
    scale = np.linalg.norm(observed) * np.linalg.norm(predicted)
    correlation = float(np.vdot(observed, predicted) / scale) if scale else 0.0
    return _Relation(min(max(correlation, 0), MAX_CORRELATION), spread, n_independent, len(fold.train))


def _centred(values: Array, groups: Array) -> Array:
    means = np.column_stack([np.bincount(groups, column) / np.bincount(groups) for column in values.T])
    return values - means[groups]


def _is_suspect(split: _Relation, others: Sequence[_Relation]) -> bool:
    peers = [
        other
        for other in others
        if other.n_train <= MAX_PEER_GROWTH * split.n_train
        and split.spread / MAX_SPREAD_RATIO < other.spread < split.spread * MAX_SPREAD_RATIO
    ]
    if len(peers) < MIN_PEERS:
        return False
    usual = float(np.quantile([peer.correlation for peer in peers], PEER_QUANTILE, method="lower"))
    expected_z, z = np.arctanh([usual, split.correlation]) * math.sqrt(max(split.n_independent - 3, 0))
    is_unrelated = split.correlation < MAX_SHARE * usual and z < MAX_BY_CHANCE
    return bool(usual >= MIN_CORRELATION and is_unrelated and expected_z - z > MIN_SHORTFALL)
