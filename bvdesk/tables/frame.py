"""The data of a diagnosis: inputs, a target, and what was left out."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from typing import Any

import numpy as np

from bvdesk.core.samples import Array, class_code
from bvdesk.tables.decisions import Decided, Decision, Omission
from bvdesk.tables.wording import sentences

FOLDS = 5  # each round holds out one of these
FEW_CATEGORIES, MOST_CATEGORIES = 30, 1000  # of one column, that get an input of their own
ONE_HOT_CELLS = 20_000_000  # that the columns with more than a few categories may take up together


class Split(StrEnum):
    """How rows are parted into those that a model sees, and those that it is tested on."""

    RANDOM = auto()
    GROUPS = auto()
    TIME = auto()
    GIVEN = auto()


@dataclass(frozen=True, eq=False)
class Fold:
    training: Array  # places among the frame's rows
    held: Array


@dataclass(frozen=True, eq=False)
class Frame:
    """Frames with the same data are equal."""

    inputs: Array  # (rows, columns): numbers, or a category's number; NaN where missing
    names: tuple[str, ...]
    categories: tuple[int, ...]  # how many each column has; 0 for numbers
    target: Array  # (rows,): numbers, or a class's number
    target_name: str
    classes: tuple[str, ...]
    groups: Array  # (rows,): rows with the same number stay together
    lines: Array  # each row's number in its source
    decisions: tuple[Decision, ...]  # made in reading it
    labels: tuple[tuple[str, ...], ...] = ()  # each column's categories; results of format version 1 lack them
    split: Split = Split.RANDOM
    folds: tuple[Fold, ...] = ()  # of a split in time or a given one; otherwise each five rounds draw their own
    weights: Array | None = None  # (rows,), with a mean of 1
    original: Any = field(default=None, repr=False)  # X and the classes as a Python caller gave them; never saved

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def _digest(self) -> bytes:
        digest = hashlib.blake2b(repr((self.names, self.categories, self.classes, self.labels)).encode())
        of_folds = [rows for fold in self.folds for rows in (fold.training, fold.held)]
        for array in (self.inputs, self.target, self.groups, *of_folds, self.row_weights):
            digest.update(np.ascontiguousarray(array).data)
        return digest.digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frame) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    @property
    def notes(self) -> list[str]:
        return sentences(self.decisions)

    @property
    def row_weights(self) -> Array:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def fold_count(self) -> int:
        return len(self.folds) or FOLDS

    @cached_property
    def most_categories(self) -> int:
        return most_categories(len(self), self.categories)

    @property
    def hides_inputs(self) -> bool:
        """Whether a caller's own model gets inputs that bvdesk's models cannot read, such as free text."""
        hidden = (each for each in self.decisions if each.kind is Decided.LEFT_OUT_OF_REFERENCES)
        return not self.names or any(each.value in (Omission.FREE_TEXT, Omission.UNREADABLE) for each in hidden)

    @cached_property
    def has_rare_class(self) -> bool:
        """One that some fold lacks."""
        if not self.classes:
            return False
        first_of_each_group = np.unique(self.groups, return_index=True)[1]
        labels = self.target[first_of_each_group].astype(int)
        return bool(np.bincount(labels, minlength=len(self.classes)).min() < FOLDS)

    def standard_error(self, by_row: Array) -> float:
        """Of the mean of a value that each row has, or lacks as NaN. Rows that are not independent count as one."""
        known = ~np.isnan(by_row)
        if known.sum() < 2:
            return np.nan
        deviations = np.bincount(self._clusters[known], by_row[known] - by_row[known].mean())
        clusters = max(int(np.count_nonzero(deviations)), 2)
        return float(np.sqrt(deviations @ deviations * clusters / (clusters - 1)) / known.sum())

    @cached_property
    def _clusters(self) -> Array:
        """The groups or, in time, the halves of each held-out block."""
        if self.split is not Split.TIME:
            return self.groups
        clusters = np.zeros(len(self), int)
        for number, rows in enumerate(half for fold in self.folds for half in np.array_split(fold.held, 2)):
            clusters[rows] = number
        return clusters

    def targets(self, rows: Array) -> Array:
        return class_code(self.probabilities(rows)) if self.classes else self.target[rows, None]

    def probabilities(self, rows: Array) -> Array:
        return np.eye(len(self.classes))[self.target[rows].astype(int)]

    def encoded(self, training: Array, rows: Array) -> Array:
        """The inputs of `rows`, imputed, scaled and one-hot encoded by what the `training` rows alone show."""
        return self._encoded(training, (self.inputs[rows, place] for place in range(len(self.names))), len(rows))

    def encoded_values(self, training: Array, values: Array) -> Array:
        """The same for inputs, (n, columns), that need not be any row's."""
        return self._encoded(training, values.T, len(values))

    def encoded_names(self, training: Array) -> tuple[str, ...]:
        """Of the columns that `encoded` gives."""
        names: list[str] = []
        for place, (name, count) in enumerate(zip(self.names, self.categories, strict=True)):
            seen = self.inputs[training, place]
            if count:
                names += [f"{name}: {self.category_name(place, number)}" for number in self._common(seen, count)]
            else:
                names += [name, f"{name}: missing"][: 1 + np.isnan(seen).any()]
        return tuple(names)

    def category_name(self, place: int, number: int) -> str:
        if number == self.categories[place]:
            return "missing"
        return self.labels[place][number] if self.labels else str(number + 1)

    def _encoded(self, training: Array, columns: Iterable[Array], length: int) -> Array:
        parts = [np.zeros((length, 0 if self.names else 1))]
        for place, (count, values) in enumerate(zip(self.categories, columns, strict=True)):
            seen = self.inputs[training, place]
            if count:
                parts.append(np.nan_to_num(values, nan=count)[:, None] == self._common(seen, count))
                continue
            present = seen[~np.isnan(seen)]
            varies = len(present) and np.ptp(present) > 0
            scaled = (values - present.mean()) / present.std() if varies else np.zeros(length)
            parts.append(np.nan_to_num(scaled)[:, None])
            if len(present) < len(seen):
                parts.append(np.isnan(values)[:, None])
        return np.hstack(parts, dtype=float)

    def _common(self, seen: Array, count: int) -> Array:
        """The categories that get an input of their own. A missing one has the number `count`."""
        times = np.bincount(np.nan_to_num(seen, nan=count).astype(int))
        return np.sort(np.argsort(-times, kind="stable")[: min(self.most_categories, np.count_nonzero(times))])


def most_categories(rows: int, categories: Sequence[int]) -> int:
    """How many of a column's categories get an input of their own. In a table too large for all, the rarest get none."""
    wide_columns = max(1, sum(count > FEW_CATEGORIES for count in categories))
    return int(np.clip(ONE_HOT_CELLS // (rows * wide_columns), FEW_CATEGORIES, MOST_CATEGORIES))
