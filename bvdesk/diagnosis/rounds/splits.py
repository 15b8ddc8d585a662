"""Splitting the rows into test rows and training sets. Classes are spread evenly, and groups stay whole."""

from dataclasses import dataclass

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.diagnosis.rounds.plans import FitPlan, Role
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.protocol import sampling_seed
from bvdesk.engine.study.options import Options
from bvdesk.tables.frame import FOLDS, Frame

SHUFFLE_STREAM = 2  # in a seed's key; the engine has 0 for sampling and 1 for fitting


@dataclass(frozen=True)
class RoundSplit:
    """One round's test rows, and the training sets whose fits it compares on them. No such set has any of the rows."""

    test_rows: Array
    set_indices: list[int]


@dataclass(frozen=True)
class RowSplit:
    """Training sets, each an array of rows, and the rounds that their fits serve."""

    training_sets: list[Array]
    rounds: list[RoundSplit]

    def test_rows_of(self, set_index: int) -> Array:
        """Return the test rows of every round that uses a training set. They ascend, if there are several such rounds."""
        folds = [round_split.test_rows for round_split in self.rounds if set_index in round_split.set_indices]
        return np.sort(np.concatenate(folds)) if len(folds) > 1 else folds[0]


def split_rows(table: Table, plan: FitPlan, round_index: int, options: Options) -> RowSplit:
    """Split the rows for one round or, if the plan shares its fits, for the five rounds that start with it."""
    random = np.random.default_rng(sampling_seed(options, round_index))
    if plan.shares_fits:
        folds = shuffle_into_folds(table.frame, options.seed, round_index // FOLDS)
        folds_per_set = 1 if 2 * plan.size <= table.max_size else 2
        return _split_ring(table.frame, folds, folds_per_set, plan.size, random)

    test_rows, train_rows = hold_out(table.frame, options.seed, round_index, plan.n_folds)
    if plan.role.compares_sets:
        training_sets = _draw_sets(table, train_rows, table.count_training_sets(plan.size), plan.size, random)
    else:
        training_sets = [_draw_single_set(table.frame, plan, train_rows, random)]
    return RowSplit(training_sets, [RoundSplit(test_rows, list(range(len(training_sets))))])


def hold_out(frame: Frame, seed: int, round_index: int, n_folds: int = FOLDS) -> tuple[Array, Array]:
    """Return a round's test rows and training rows: one fold and the rest, unless the frame has its own folds."""
    if frame.folds:
        fold = frame.folds[round_index % len(frame.folds)]
        return fold.test, fold.train
    shuffle_index, test_fold = divmod(round_index, n_folds)
    is_test = shuffle_into_folds(frame, seed, shuffle_index, n_folds) == test_fold
    return np.flatnonzero(is_test), np.flatnonzero(~is_test)


def shuffle_into_folds(frame: Frame, seed: int, shuffle_index: int, n_folds: int = FOLDS) -> Array:
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(shuffle_index, SHUFFLE_STREAM)))
    return _partition(frame, np.arange(len(frame)), n_folds, random)


def draw_disjoint(frame: Frame, rows: Array, n_sets: int, size: int, random: np.random.Generator) -> list[Array]:
    """Draw sets of up to `size` rows, with no row or group in two of them."""
    parts = _partition(frame, rows, n_sets, random)
    return [_subsample(frame, rows[parts == part], size, random) for part in range(parts.max() + 1)]


def draw_bootstrap(frame: Frame, rows: Array, n_sets: int, size: int, random: np.random.Generator) -> list[Array]:
    """Draw sets of up to `size` rows, with replacement within each class."""
    targets = frame.target[rows]
    strata = [rows[targets == label] for label in np.unique(targets)] if frame.classes else [rows]
    sets = []
    for _ in range(n_sets):
        resampled = np.concatenate([random.choice(stratum, len(stratum)) for stratum in strata])
        sets.append(_subsample(frame, resampled, size, random))
    return sets


def _split_ring(frame: Frame, folds: Array, folds_per_set: int, size: int, random: np.random.Generator) -> RowSplit:
    """Split the rows so that five rounds share five fits, as the package's docstring shows. Set i starts at fold i."""
    training_sets = []
    rounds = []
    for fold in range(FOLDS):
        is_in_set = (folds - fold) % FOLDS < folds_per_set
        training_sets.append(_subsample(frame, np.flatnonzero(is_in_set), size, random))
        following_sets = [(fold + offset) % FOLDS for offset in range(1, FOLDS, folds_per_set)]
        rounds.append(RoundSplit(np.flatnonzero(folds == fold), following_sets))
    return RowSplit(training_sets, rounds)


def _draw_single_set(frame: Frame, plan: FitPlan, train_rows: Array, random: np.random.Generator) -> Array:
    """Take all the training rows, or fewer for a reference or a remedy that asks for fewer."""
    rows = train_rows if frame.folds else random.permutation(train_rows)
    if plan.role in (Role.REFERENCE, Role.TRIAL) and plan.size < len(rows):
        return _subsample(frame, rows, plan.size, random)
    return rows


def _draw_sets(table: Table, train_rows: Array, n_sets: int, size: int, random: np.random.Generator) -> list[Array]:
    """Draw a round's own training sets, in the way that the table asks for."""
    draw = draw_disjoint if table.resampling == "disjoint" else draw_bootstrap
    sets = draw(table.frame, train_rows, n_sets, size, random)
    if not table.frame.folds:
        return sets
    # Rows that came in an order of time, or from the user's splitter, keep it: a model may split them again.
    position = np.zeros(len(table.frame), int)
    position[train_rows] = np.arange(len(train_rows))
    return [rows[np.argsort(position[rows])] for rows in sets]


def _partition(frame: Frame, rows: Array, n_parts: int, random: np.random.Generator) -> Array:
    """Return each row's part. The groups are shuffled, sorted by class, and then given to the parts in turn."""
    _, first_of_group, group_of_row = np.unique(frame.groups[rows], return_index=True, return_inverse=True)
    order = random.permutation(len(first_of_group))
    if frame.classes:
        group_labels = frame.target[rows[first_of_group]]
        order = order[np.argsort(group_labels[order], kind="stable")]
    part_of_group = np.argsort(order) % n_parts
    return part_of_group[group_of_row]


def _subsample(frame: Frame, rows: Array, size: int, random: np.random.Generator) -> Array:
    """Take up to `size` rows in random order, with the classes in proportion and at least one of each if they fit."""
    rows = random.permutation(rows)
    if not frame.classes or len(rows) <= size:
        return rows[:size]
    labels = frame.target[rows].astype(int)
    class_sizes = np.bincount(labels)
    class_starts = class_sizes.cumsum() - class_sizes
    rank_in_class = np.argsort(np.argsort(labels, kind="stable")) - class_starts[labels]
    chosen = np.argsort(rank_in_class / class_sizes[labels], kind="stable")[:size]
    return rows[np.sort(chosen)]
