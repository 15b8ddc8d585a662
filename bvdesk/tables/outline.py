"""A table without its rows, as a diagnosis has it that was saved without them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.frame import Fold, Frame


@dataclass(frozen=True, eq=False)
class Outline(Frame):
    """The size, columns and split of a table. Its arrays have the table's shapes, and hold nothing."""

    key: str = ""  # random, to tell the outlines of two tables apart

    @classmethod
    def sized(cls, rows: int, names: tuple[str, ...], folds: Sequence[tuple[int, int]], **described: Any) -> "Outline":
        """`folds` gives the numbers of training and of held-out rows, and `described` the fields that are no arrays."""
        return cls(
            inputs=unknown_values(rows, len(names)),
            names=names,
            target=unknown_values(rows),
            groups=unknown_places(rows),
            lines=unknown_places(rows),
            folds=tuple(Fold(unknown_places(training), unknown_places(held)) for training, held in folds),
            **described,
        )

    @property
    def fold_sizes(self) -> list[tuple[int, int]]:
        return [(len(fold.training), len(fold.held)) for fold in self.folds]

    @cached_property
    def _digest(self) -> bytes:
        return self.key.encode()

    @cached_property
    def has_rare_class(self) -> bool:
        return False


def unknown_values(*shape: int) -> Array:
    return np.broadcast_to(np.nan, shape)


def unknown_places(count: int) -> Array:
    return np.broadcast_to(0, count)
