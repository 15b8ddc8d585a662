"""The data of a diagnosis: inputs, a target, and what was left out."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from bvdesk.errors import InputError
from bvdesk.samples import Array, class_code
from bvdesk.settings import listed, shown
from bvdesk.tables.columns import Column, Kind

FEWEST_ROWS, FEWEST_GROUPS, MOST_CLASSES = 20, 5, 100
ONE_HOT = 30  # categories of one column that get an input of their own; rarer ones share none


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
    notes: tuple[str, ...]
    original: Any = field(default=None, repr=False)  # X and the classes as a Python caller gave them; never saved

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def _digest(self) -> bytes:
        digest = hashlib.blake2b(repr((self.names, self.categories, self.classes)).encode())
        for array in (self.inputs, self.target, self.groups):
            digest.update(np.ascontiguousarray(array).data)
        return digest.digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frame) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    @cached_property
    def grouped(self) -> bool:
        return int(self.groups.max()) + 1 < len(self)

    def targets(self, rows: Array) -> Array:
        return class_code(self.chances(rows)) if self.classes else self.target[rows, None]

    def chances(self, rows: Array) -> Array:
        return np.eye(len(self.classes))[self.target[rows].astype(int)]

    def encoded(self, training: Array, rows: Array) -> Array:
        """The inputs of `rows`, imputed, scaled and one-hot encoded by what the `training` rows alone show."""
        parts = [np.zeros((len(rows), 0 if self.names else 1))]
        for place, count in enumerate(self.categories):
            seen, values = self.inputs[training, place], self.inputs[rows, place]
            if count:
                times = np.bincount(np.nan_to_num(seen, nan=count).astype(int))
                common = np.sort(np.argsort(-times, kind="stable")[: min(ONE_HOT, np.count_nonzero(times))])
                parts.append(np.nan_to_num(values, nan=count)[:, None] == common)
                continue
            present = seen[~np.isnan(seen)]
            varies = len(present) and np.ptp(present) > 0
            scaled = (values - present.mean()) / present.std() if varies else np.zeros(len(rows))
            parts.append(np.nan_to_num(scaled)[:, None])
            if len(present) < len(seen):
                parts.append(np.isnan(values)[:, None])
        return np.hstack(parts, dtype=float)


def assemble(
    inputs: list[Column], target: Column, kind: Kind | None, groups: Array | None, lines: Array, notes: list[str]
) -> Frame:
    """`kind` says whether the target is a number or a class; None leaves that to its values."""
    if not any(column.kind != "ignore" for column in inputs):  # then a counter is the x of a curve
        inputs = [Column(c.name, "number", c.values) if c.reason == "a row counter" else c for c in inputs]
    used = [column for column in inputs if column.kind != "ignore"]
    for column in (target, *used):
        if column.problem:
            raise InputError(column.problem)
    kept = ~np.isnan(target.values)
    if kept.sum() < FEWEST_ROWS:
        hint = (
            ""
            if kept.any()
            else " If the cells hold formulas, open the workbook and save it, so that it has their values."
        )
        raise InputError(
            f"Too few rows: {kept.sum()} have a target, and a diagnosis needs at least {FEWEST_ROWS}.{hint}"
        )
    notes = list(notes)
    values, classes = _outcome(target, target.values[kept], kind, notes)
    if ignored := [f"{shown(column.name)} ({column.reason})" for column in inputs if column.kind == "ignore"]:
        notes.append(f"Columns left out: {_some(ignored)}. Choosing a type keeps one.")
    if not kept.all():
        notes.append(f"Rows left out, for want of a target: {(~kept).sum()}, the first being row {lines[~kept][0]}.")
    if gaps := [
        f"{count} in {shown(column.name)}" for column in used if (count := np.isnan(column.values[kept]).sum())
    ]:
        notes.append(f"Missing values, filled in from each training set: {_some(gaps)}.")
    if many := [column.name for column in used if len(column.labels) > ONE_HOT]:
        notes.append(f"In {listed(many[:8])}, all but the {ONE_HOT} commonest categories count as one.")
    notes += [column.note for column in (target, *used) if column.note]
    table = np.array([column.values[kept] for column in used]).reshape(len(used), len(values)).T
    groups = _copies(table, values, notes) if groups is None else np.unique(groups[kept], return_inverse=True)[1]
    if groups.max() + 1 < FEWEST_GROUPS:
        raise InputError(
            f"Too few groups: there are {groups.max() + 1}, and a diagnosis needs at least {FEWEST_GROUPS}."
        )
    names, counts = tuple(column.name for column in used), tuple(len(column.labels) for column in used)
    return Frame(table, names, counts, values, target.name, classes, groups, lines[kept], tuple(notes))


def _copies(table: Array, target: Array, notes: list[str]) -> Array:
    """Groups that keep the copies of a row together, where the values are too fine for rows to be equal by chance."""
    key = np.zeros(len(target), np.uint64)
    for column in (target, *table.T):
        key = (key ^ (key >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + (column + 0.0).view(np.uint64)
    distinct, groups = np.unique(key, return_inverse=True)
    repeated = len(target) - len(distinct)
    if not repeated or not any(
        len(np.unique(column)) >= max(FEWEST_ROWS, len(distinct) / 2) for column in (target, *table.T[:20])
    ):
        return np.arange(len(target))
    if table.shape[1] < 2 and len(np.unique(target)) < len(distinct) / 2:  # one input and a class may well repeat
        return np.arange(len(target))
    notes.append(
        f"Rows that repeat another exactly: {repeated}. They are kept with it, so that no model is tested on a row it saw."
    )
    return groups


def _outcome(target: Column, values: Array, kind: Kind | None, notes: list[str]) -> tuple[Array, tuple[str, ...]]:
    distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    name = f"The target {shown(target.name)}"
    if len(distinct) < 2:
        raise InputError(f"{name} is constant, so there is nothing to predict.")
    if not target.labels and kind != "category":
        # Whole numbers are classes only if they look like a coding: two values, or a few that count from 0 or 1.
        counting = len(distinct) <= 10 and distinct[0] in (0, 1) and (np.diff(distinct) == 1).all()
        if kind == "number" or not ((len(distinct) == 2 and (distinct % 1 == 0).all()) or counting):
            return values, ()
        notes.append(
            f"{name} has only {len(distinct)} whole values, which are taken as classes; its type can be set to number."
        )
    if len(distinct) > min(MOST_CLASSES, len(values) / 2):
        raise InputError(f"{name} has {len(distinct)} different values in {len(values)} rows: too many for classes.")
    classes = tuple(target.labels[int(value)] if target.labels else f"{value:.12g}" for value in distinct)
    if "NA" in classes:
        notes.append('"NA" is taken as a class. If it means missing, empty those cells.')
    if rare := [f"{shown(label)} ({count})" for label, count in zip(classes, counts, strict=True) if count < 3]:
        notes.append(f"Classes with too few rows to be in every training set: {_some(rare)}.")
    return places.astype(float), classes


def _some(items: list[str]) -> str:
    return ", ".join(items[:12]) + (f" and {len(items) - 12} more" if len(items) > 12 else "")
