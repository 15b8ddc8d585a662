"""Noticing an input that gives the target away by itself."""

import numpy as np

from bvdesk.data.tables.column import Column
from bvdesk.data.tables.decisions import Decided, Decision
from bvdesk.data.tables.dependence import Evidence, ranks
from bvdesk.samples import Array

MOST_ROWS = 3000
MISSED = 0.05  # the share of rows that a leak may get wrong
SAME_ORDER = 0.9995  # a rank correlation


def find_leaks(evidence: Evidence) -> list[Decision]:
    """With a single input there is nothing else to learn from, and so no leak."""
    used = [column for column in evidence.columns if not column.omission]
    rows = np.random.default_rng(0).permutation(len(evidence))[:MOST_ROWS]
    gives_away = _gives_the_class_away if evidence.is_classes else _gives_the_number_away
    leaks = [column for column in used if gives_away(column, rows, evidence.target[rows])] if len(used) > 1 else []
    return [Decision(Decided.LEAK, column.name) for column in leaks]


def _gives_the_number_away(column: Column, rows: Array, target: Array) -> bool:
    """It equals the target nearly everywhere, or rises or falls with it."""
    values = column.values[rows]
    known = ~np.isnan(values)
    if column.labels or known.mean() < 1 - MISSED or not (np.ptp(values[known]) and np.ptp(target[known])):
        return False
    if _is_nearly_right(np.mean(values != target), target):
        return True
    return bool(abs(np.corrcoef(ranks(values[known]), ranks(target[known]))[0, 1]) > SAME_ORDER)


def _gives_the_class_away(column: Column, rows: Array, target: Array) -> bool:
    """Each of its few values has its class, or one threshold parts two classes."""
    distinct, places = np.unique(column.values[rows], return_inverse=True)
    counts = np.zeros((len(distinct), int(target.max()) + 1))
    np.add.at(counts, (places, target.astype(int)), 1)
    if len(distinct) <= min(3 * counts.shape[1], len(rows) / 5):
        return _is_nearly_right(1 - counts.max(axis=1).sum() / len(rows), target)
    if column.labels or counts.shape[1] > 2:
        return False
    below = counts.cumsum(axis=0)
    right = below.max(axis=1) + (below[-1] - below).max(axis=1)
    return _is_nearly_right(2 * (1 - right.max() / len(rows)), target)  # the best of many thresholds has it easier


def _is_nearly_right(share_wrong: float, target: Array) -> bool:
    """Also beside always guessing the commonest value."""
    guessing = 1 - np.unique(target, return_counts=True)[1].max() / len(target)
    return bool(share_wrong <= MISSED and share_wrong < guessing / 4)
