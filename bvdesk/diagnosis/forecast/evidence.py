"""What the rounds measured of one model, from which its error with all the rows is worked out."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.tables.frame import SplitKind

ROUNDING_ERROR = 1e-12  # of the target's spread, whether or not the loss squares it


@dataclass(frozen=True)
class LearningPoint:
    """The terms of fits to training sets of one size."""

    size: float
    bias2: Estimate
    variance: Estimate
    total: Estimate


@dataclass(frozen=True, eq=False)
class Evidence:
    """One model's learning curve, and what else bears on how far it can be trusted. A point is NaN if its fits failed."""

    curve: tuple[LearningPoint, ...]  # with both terms, by rising size
    full_fits: tuple[LearningPoint, ...]  # with only their sum: at 80% of the rows, and then at any nearer sizes
    rows: int
    split: SplitKind
    loss_by_row: Array  # (rows,), of the last of `full_fits`; NaN where a row was not tested
    groups: Array  # (rows,)
    n_inputs: int  # after encoding
    target: Array  # (rows,): numbers, or the indices of classes
    has_classes: bool
    train_error: float = math.nan  # of the last of `full_fits`
    test_blocks: tuple[Array, ...] = ()  # the test rows of each of the table's own folds, in their order
    reference_error: float = math.nan  # of the best reference model, at 80% of the rows; NaN without references
    reference_train_error: float = math.nan
    bootstrap_terms: LearningPoint | None = None  # if the training sets are bootstrap samples, their terms

    @cached_property
    def split_points(self) -> tuple[LearningPoint, ...]:
        """The points that have both terms."""
        return tuple(point for point in self.curve if math.isfinite(point.total.value))

    @cached_property
    def points(self) -> tuple[LearningPoint, ...]:
        """All the points that have a total, by rising size."""
        return (*self.split_points, *(point for point in self.full_fits if math.isfinite(point.total.value)))

    @property
    def nearest(self) -> LearningPoint:
        """The point that is nearest to all the rows."""
        return self.points[-1]

    @cached_property
    def is_exact(self) -> bool:
        """Whether the error is mere rounding, whose ups and downs mean nothing."""
        rounding = ROUNDING_ERROR * min(self.target.var(), self.target.std())
        return bool(self.nearest.total.value <= rounding)

    @cached_property
    def tests_later_rows(self) -> bool:
        """Whether the split is by time, or is a given one that walks down the rows, as TimeSeriesSplit does."""
        if self.split is SplitKind.TIME:
            return True
        if len(self.test_blocks) < 2:
            return False
        tested = np.concatenate(self.test_blocks)
        return 0 < len(tested) < self.rows and np.array_equal(tested, np.arange(self.rows - len(tested), self.rows))
