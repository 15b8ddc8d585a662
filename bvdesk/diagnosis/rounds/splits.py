"""Held-out rows and training sets. Classes are spread evenly, and groups stay whole."""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.frame import FOLDS, Frame


def hold_out(frame: Frame, seed: int, round_number: int) -> tuple[Array, Array]:
    """The rows to test on, and those to train on.

    Unless the frame has its own folds, they are a fifth and the rest. Five rounds share one shuffle, so that every row
    is held out as often.
    """
    if frame.folds:
        given = frame.folds[round_number % len(frame.folds)]
        return given.held, given.training
    shuffle, fold = divmod(round_number, FOLDS)
    held = folds_of(frame, seed, shuffle) == fold
    return np.flatnonzero(held), np.flatnonzero(~held)


def folds_of(frame: Frame, seed: int, shuffle: int) -> Array:
    """Each row's fold."""
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(shuffle, 2)))
    return _dealt(frame, np.arange(len(frame)), FOLDS, random)


def disjoint(frame: Frame, rows: Array, count: int, size: int, random: np.random.Generator) -> list[Array]:
    """`count` sets of up to `size` rows, with no row or group in two of them."""
    parts = _dealt(frame, rows, count, random)
    return [some(frame, rows[parts == part], size, random) for part in range(parts.max() + 1)]


def bootstrap(frame: Frame, rows: Array, count: int, size: int, random: np.random.Generator) -> list[Array]:
    """Drawn with replacement within each class."""
    strata = [rows[frame.target[rows] == value] for value in np.unique(frame.target[rows])] if frame.classes else [rows]
    return [
        some(frame, np.concatenate([random.choice(each, len(each)) for each in strata]), size, random)
        for _ in range(count)
    ]


def _dealt(frame: Frame, rows: Array, count: int, random: np.random.Generator) -> Array:
    """Each row's part, when the groups are shuffled, sorted by class, and dealt like cards."""
    _, first, members = np.unique(frame.groups[rows], return_index=True, return_inverse=True)
    order = random.permutation(len(first))
    if frame.classes:
        order = order[np.argsort(frame.target[rows[first[order]]], kind="stable")]
    return (np.argsort(order) % count)[members]


def some(frame: Frame, rows: Array, size: int, random: np.random.Generator) -> Array:
    """Up to `size` rows in random order, with the classes in proportion and one of each first."""
    rows = random.permutation(rows)
    if not frame.classes or len(rows) <= size:
        return rows[:size]
    labels = frame.target[rows].astype(int)
    counts, order = np.bincount(labels), np.argsort(labels, kind="stable")
    ranks = np.argsort(order) - (counts.cumsum() - counts)[labels]
    return rows[np.sort(np.argsort(ranks / counts[labels], kind="stable")[:size])]
