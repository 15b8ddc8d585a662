"""The folds of a split in time, and those that the user gave."""

from itertools import pairwise

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array
from bvdesk.tables.columns import Column
from bvdesk.tables.frame import FOLDS, Fold

MIN_TRAIN_ROWS = 8  # in a fold that the user gave, or that leaves out groups too


def make_forward_folds(time: Column) -> tuple[Fold, ...]:
    """Test on the later half in five blocks, each trained on all that came before it. Rows of one time stay together.

    Rows without a time count as the earliest. There are no folds if there is no past and future to tell apart.
    """
    times = np.nan_to_num(time.values, nan=-np.inf)
    rows = np.argsort(times, kind="stable")
    changes = np.flatnonzero(times[rows][1:] != times[rows][:-1]) + 1
    changes = changes[(changes >= len(rows) / 4) & (changes <= len(rows) - 2)]
    if not len(changes):
        return ()
    ideal_starts = np.linspace(len(rows) / 2, len(rows), FOLDS, endpoint=False)
    starts = np.unique(changes[np.abs(changes[:, None] - ideal_starts).argmin(axis=0)]).tolist()
    return tuple(Fold(rows[:start], rows[start:end]) for start, end in pairwise([*starts, len(rows)]))


def separate_groups(blocks: tuple[Fold, ...], groups: Array) -> tuple[Fold, ...]:
    """Narrow folds in time, so that no group is on both sides of any.

    A fold tests the groups that are new in its block, and a fifth of those that have a past. It trains on the past of the
    others. Its test rows are ordered by group, so that the halves which standard errors rest on share at most one.
    """
    folds = []
    for index, block in enumerate(blocks):
        present = np.unique(groups[block.test])
        has_past = np.isin(present, groups[block.train])
        tested = present[~has_past]
        for fifth in np.array_split(np.arange(FOLDS), len(blocks))[index]:  # with few blocks, each serves several folds
            tested = np.append(tested, present[has_past][fifth::FOLDS])
            train = block.train[~np.isin(groups[block.train], tested)]
            test = block.test[np.isin(groups[block.test], tested)]
            if len(train) >= MIN_TRAIN_ROWS and len(test):
                folds.append(Fold(train, test[np.argsort(groups[test], kind="stable")]))
            tested = tested[:0]
    return tuple(folds)


def find_previous(times: Array, series: Array | None) -> Array:
    """Return for each row the last one of its series with a strictly earlier time, or −1."""
    series = np.zeros(len(times), int) if series is None else series
    rows = np.flatnonzero(~np.isnan(times))
    rows = rows[np.lexsort((times[rows], series[rows]))]
    is_new_moment = np.append(True, (np.diff(times[rows]) != 0) | (np.diff(series[rows]) != 0))
    moment_start = np.flatnonzero(is_new_moment)[is_new_moment.cumsum() - 1]
    before = rows[moment_start - 1]
    previous = np.full(len(times), -1)
    previous[rows] = np.where((moment_start > 0) & (series[before] == series[rows]), before, -1)
    return previous


def restrict_folds(folds: tuple[Fold, ...], has_target: Array) -> tuple[Fold, ...]:
    """Drop the rows without a target from the user's folds, index the others anew, and check what is left."""
    new_index = has_target.cumsum() - 1
    restricted = []
    for number, fold in enumerate(folds, 1):
        train = new_index[fold.train[has_target[fold.train]]]
        test = new_index[fold.test[has_target[fold.test]]]
        if len(train) < MIN_TRAIN_ROWS or not len(test):
            problem = f"must train on at least {MIN_TRAIN_ROWS} rows and test on some, unlike its split {number}."
            raise SettingError("cv", problem)
        overlap = np.intersect1d(train, test)
        if len(overlap):
            raise SettingError("cv", f"trains and tests on the same rows in its split {number}, such as {overlap[0]}.")
        restricted.append(Fold(train, test))
    return tuple(restricted)


def count_leaking_folds(folds: tuple[Fold, ...], groups: Array) -> int:
    """Count the folds that have a group on both sides."""
    return sum(bool(np.isin(groups[fold.test], groups[fold.train]).any()) for fold in folds)
