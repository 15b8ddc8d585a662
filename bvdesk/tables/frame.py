"""The frame: a table's inputs, target and split, as a diagnosis uses them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property
from typing import Any

import numpy as np

from bvdesk.core.samples import Array, class_code
from bvdesk.tables.decisions import Decision, DecisionKind, Omission, describe_decisions

FOLDS = 5  # each round tests on one of these
FEW_CATEGORIES = 30  # so many of a column's categories always get a one-hot input of their own
MAX_CATEGORIES = 1000
MAX_ONE_HOT_CELLS = 20_000_000  # that the columns with more than a few categories may take up together


class SplitKind(StrEnum):
    """How rows are split into training and test rows."""

    RANDOM = auto()
    GROUPS = auto()
    TIME = auto()
    GIVEN = auto()


@dataclass(frozen=True, eq=False)
class Fold:
    """The indices of the rows that a model is trained on, and of those that it is tested on."""

    train: Array
    test: Array


@dataclass(frozen=True, eq=False)
class OtherSplit:
    """Another plausible way to hold rows out than the one that a frame uses."""

    kind: SplitKind
    column: str  # empty for a random split, and for one that no column gives
    groups: Array  # (rows,): rows with the same number stay together
    folds: tuple[Fold, ...] = ()  # of a split in time


@dataclass(frozen=True, eq=False)
class Frame:
    """A table that is ready to be learnt from. Frames with the same data are equal."""

    inputs: Array  # (rows, columns): numbers, or category indices; NaN where missing
    names: tuple[str, ...]
    categories: tuple[int, ...]  # how many each column has; 0 for numbers
    target: Array  # (rows,): numbers, or indices into `classes`
    target_name: str
    classes: tuple[str, ...]
    groups: Array  # (rows,): rows with the same number stay together
    lines: Array  # (rows,): each row's number in its source
    decisions: tuple[Decision, ...]  # made in reading it
    labels: tuple[tuple[str, ...], ...] = ()  # each column's categories; results of format version 1 lack them
    split: SplitKind = SplitKind.RANDOM
    folds: tuple[Fold, ...] = ()  # of a split in time or a given one; otherwise each five rounds draw their own
    weights: Array | None = None  # (rows,), with a mean of 1
    original: Any = field(default=None, repr=False)  # X and the classes as a Python caller gave them; never saved
    split_column: str = ""  # the column behind the split, or several with commas between; empty if there is none
    other_splits: tuple[OtherSplit, ...] = ()
    previous: Array | None = None  # (rows,), in a split by time: the row with the last known value, or −1
    further_targets: Array | None = None  # (rows, k): the numeric targets after the first

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def _digest(self) -> bytes:
        digest = hashlib.blake2b(repr((self.names, self.categories, self.classes, self.labels)).encode())
        for array in (
            self.inputs,
            self.target,
            self.row_weights,
            *self.split_arrays,
            self.previous,
            self.further_targets,
        ):
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.digest()

    @property
    def split_arrays(self) -> list[Array]:
        """The groups and the folds' rows, of this split and of the others."""
        arrays = []
        for groups, folds in [(self.groups, self.folds), *((other.groups, other.folds) for other in self.other_splits)]:
            arrays += [groups, *(rows for fold in folds for rows in (fold.train, fold.test))]
        return arrays

    def split_as(self, other: OtherSplit) -> "Frame":
        """Return the same table, with its rows held out in another way."""
        return replace(
            self,
            split=other.kind,
            split_column=other.column,
            groups=other.groups,
            folds=other.folds,
            other_splits=(),
            previous=None,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frame) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    @property
    def notes(self) -> list[str]:
        return describe_decisions(self.decisions)

    @property
    def group_column(self) -> str:
        """The column whose values the reader kept together; empty if there is none, as for copies, runs and clusters."""
        return next(iter(self._columns_of(DecisionKind.SUBJECTS)), "")

    @property
    def time_columns(self) -> tuple[str, ...]:
        """The columns that the reader ordered the rows by, from the coarsest; none if it kept the order of the file."""
        return self._columns_of(DecisionKind.DATE_PART) or self._columns_of(DecisionKind.TIME_ORDER)

    def _columns_of(self, kind: DecisionKind) -> tuple[str, ...]:
        return tuple(decision.column for decision in self.decisions if decision.kind is kind)

    @property
    def row_weights(self) -> Array:
        """The rows' weights in an error. Their mean is 1 over the rows that are tested, which may be only some."""
        if self.weights is None:
            return np.ones(len(self))
        if not self.folds:
            return self.weights
        return self.weights / (np.mean([self.weights[fold.test].mean() for fold in self.folds]) or 1)

    @property
    def fold_count(self) -> int:
        return len(self.folds) or FOLDS

    @property
    def test_to_train_ratio(self) -> float:
        """The rows that a round tests on, for each that it trains on."""
        return 1 / max(self.fold_count - 1, 1)

    @cached_property
    def max_categories(self) -> int:
        return category_limit(len(self), self.categories)

    @cached_property
    def encoded_width(self) -> int:
        """The most inputs that `encode_rows` gives, without its marks of gaps."""
        return sum(min(count, self.max_categories) or 1 for count in self.categories)

    @property
    def has_unreadable_inputs(self) -> bool:
        """Whether a caller's own model gets inputs that bvdesk's models cannot read, such as free text."""
        kind = DecisionKind.LEFT_OUT_OF_REFERENCES
        omissions = {decision.value for decision in self.decisions if decision.kind is kind}
        return not self.names or Omission.FREE_TEXT in omissions or Omission.UNREADABLE in omissions

    @cached_property
    def has_rare_class(self) -> bool:
        """Whether a class is in too few groups to be in every fold."""
        if not self.classes:
            return False
        first_of_each_group = np.unique(self.groups, return_index=True)[1]
        labels = self.target[first_of_each_group].astype(int)
        return bool(np.bincount(labels, minlength=len(self.classes)).min() < FOLDS)

    def standard_error(self, by_row: Array) -> float:
        """Return the standard error of the mean of `by_row`, ignoring NaN. Rows that are not independent count as one."""
        known = ~np.isnan(by_row)
        if known.sum() < 2:
            return np.nan
        deviations = np.bincount(self._clusters[known], by_row[known] - by_row[known].mean())
        n_clusters = max(int(np.count_nonzero(deviations)), 2)
        return float(np.sqrt(deviations @ deviations * n_clusters / (n_clusters - 1)) / known.sum())

    @cached_property
    def _clusters(self) -> Array:
        """Each row's cluster: its group or, in a split by time, its half of a test block."""
        if self.split is not SplitKind.TIME:
            return self.groups
        clusters = np.zeros(len(self), int)
        halves = [half for fold in self.folds for half in np.array_split(fold.test, 2)]
        for index, rows in enumerate(halves):
            clusters[rows] = index
        return clusters

    def targets(self, rows: Array) -> Array:
        """Return the rows' targets as learners take them, (len(rows), outputs)."""
        if self.classes:
            return class_code(self.probabilities(rows))
        first = self.target[rows, None]
        return first if self.further_targets is None else np.hstack([first, self.further_targets[rows]])

    def probabilities(self, rows: Array) -> Array:
        """Return the rows' classes one-hot, (len(rows), classes)."""
        return np.eye(len(self.classes))[self.target[rows].astype(int)]

    def category_name(self, column: int, category: int) -> str:
        if category == self.categories[column]:
            return "missing"
        return self.labels[column][category] if self.labels else str(category + 1)

    def encode_rows(self, train_rows: Array, rows: Array) -> Array:
        """Impute, scale and one-hot encode the inputs of `rows`, by what the training rows alone show."""
        return self.encode_values(train_rows, self.inputs.T.take(rows, axis=1).T)

    def encode_values(self, train_rows: Array, values: Array) -> Array:
        """Encode inputs, (n, columns), that need not be any row's, as `encode_rows` does.

        A category gets an input of its own. A number is followed by a mark of its gaps, if the training rows have any.
        """
        if not self.names:
            return np.zeros((len(values), 1))  # one constant column
        train_columns = self.inputs.T.take(train_rows, axis=1)
        is_number = np.equal(self.categories, 0)
        has_gaps = is_number & np.isnan(train_columns).any(axis=1)
        varies = is_number & (np.fmin.reduce(train_columns, axis=1) < np.fmax.reduce(train_columns, axis=1))
        kept_categories = {
            column: self._common_categories(train_columns[column], self.categories[column])
            for column in np.flatnonzero(~is_number)
        }
        widths = 1 + has_gaps
        widths[~is_number] = [len(categories) for categories in kept_categories.values()]
        starts = widths.cumsum() - widths

        encoded = np.zeros((len(values), widths.sum()))
        for columns, mean, std in ((varies & ~has_gaps, np.mean, np.std), (varies & has_gaps, np.nanmean, np.nanstd)):
            train_values = train_columns[columns]
            scaled = values.T[columns] - mean(train_values, axis=1, keepdims=True)
            scaled /= std(train_values, axis=1, keepdims=True)
            scaled[np.isnan(scaled)] = 0
            encoded[:, starts[columns]] = scaled.T
        encoded[:, starts[has_gaps] + 1] = np.isnan(values[:, has_gaps])
        for column, categories in kept_categories.items():
            codes = np.nan_to_num(values[:, column], nan=self.categories[column])
            rows = np.flatnonzero(np.isin(codes, categories))
            encoded[rows, starts[column] + np.searchsorted(categories, codes[rows])] = 1
        return encoded

    def encoded_names(self, train_rows: Array) -> tuple[str, ...]:
        """Name the columns that `encode_rows` gives."""
        names: list[str] = []
        for column, (name, n_categories) in enumerate(zip(self.names, self.categories, strict=True)):
            train_values = self.inputs[train_rows, column]
            if n_categories:
                categories = self._common_categories(train_values, n_categories)
                names += [f"{name}: {self.category_name(column, category)}" for category in categories]
            else:
                names += [name, f"{name}: missing"] if np.isnan(train_values).any() else [name]
        return tuple(names)

    def _common_categories(self, train_values: Array, n_categories: int) -> Array:
        """Return the categories that get an input of their own. "Missing" has the index `n_categories`."""
        counts = np.bincount(np.nan_to_num(train_values, nan=n_categories).astype(int))
        n_kept = min(self.max_categories, np.count_nonzero(counts))
        return np.sort(np.argsort(-counts, kind="stable")[:n_kept])


def count_groups(groups: Array) -> int:
    """Count the groups that some rows are in. On many rows, `np.unique` takes far longer."""
    return int(np.count_nonzero(np.bincount(groups)))


def category_limit(n_rows: int, categories: Sequence[int]) -> int:
    """Return how many of a column's categories get an input of their own. In a very large table, the rarest get none."""
    n_wide_columns = max(1, sum(count > FEW_CATEGORIES for count in categories))
    return int(np.clip(MAX_ONE_HOT_CELLS // (n_rows * n_wide_columns), FEW_CATEGORIES, MAX_CATEGORIES))


@dataclass(frozen=True, eq=False)
class Outline(Frame):
    """The size, columns and split of a table that was saved without its rows. Its arrays are only placeholders."""

    key: str = ""  # random, to tell the outlines of two tables apart

    @classmethod
    def sized(cls, rows: int, names: tuple[str, ...], folds: Sequence[tuple[int, int]], **fields: Any) -> "Outline":
        """Make an outline. `folds` gives the counts of training and test rows, and `fields` all that is not an array."""
        return cls(
            inputs=placeholder_values(rows, len(names)),
            names=names,
            target=placeholder_values(rows),
            groups=placeholder_indices(rows),
            lines=placeholder_indices(rows),
            folds=tuple(Fold(placeholder_indices(n_train), placeholder_indices(n_test)) for n_train, n_test in folds),
            **fields,
        )

    @property
    def fold_sizes(self) -> list[tuple[int, int]]:
        return [(len(fold.train), len(fold.test)) for fold in self.folds]

    @cached_property
    def _digest(self) -> bytes:
        return self.key.encode()

    @cached_property
    def has_rare_class(self) -> bool:
        return False


def placeholder_values(*shape: int) -> Array:
    """Return an array of NaN that takes no memory."""
    return np.broadcast_to(np.nan, shape)


def placeholder_indices(count: int) -> Array:
    """Return an array of zeros that takes no memory."""
    return np.broadcast_to(0, count)
