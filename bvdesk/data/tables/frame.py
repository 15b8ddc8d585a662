"""The data of a diagnosis: inputs, a target, and what was left out."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from bvdesk.data.tables.decisions import Decision
from bvdesk.data.tables.wording import sentences
from bvdesk.samples import Array, class_code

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
    decisions: tuple[Decision, ...]  # made in reading it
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

    @property
    def notes(self) -> list[str]:
        return sentences(self.decisions)

    @cached_property
    def grouped(self) -> bool:
        return int(self.groups.max()) + 1 < len(self)

    def targets(self, rows: Array) -> Array:
        return class_code(self.probabilities(rows)) if self.classes else self.target[rows, None]

    def probabilities(self, rows: Array) -> Array:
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
