"""Statistics that tell whether rows which are near in time, or of one subject, have alike targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.data.tables.column import Column
from bvdesk.samples import Array

MOST_REGRESSORS = 30


@dataclass(frozen=True, eq=False)
class Evidence:
    """The rows that have a target, with all their columns, also those that are left out."""

    columns: Sequence[Column]
    target: Array  # numbers, or a class's number
    is_classes: bool

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def outcome(self) -> Array:
        """The target as one number for each row, without outliers: its rank, or whether it is the commonest class."""
        if self.is_classes:
            return (self.target == np.bincount(self.target.astype(int)).argmax()).astype(float)
        return ranks(self.target)

    @cached_property
    def residuals(self) -> Array:
        """The ranks of what a linear model leaves. Dependence can hide there, behind a strong input."""
        numeric = [column.values for column in self.columns if not (column.labels or column.omission)]
        numeric = numeric[: min(MOST_REGRESSORS, len(self) // 10)]
        if self.is_classes or not numeric:
            return self.outcome
        design = np.column_stack([_standardised(values) for values in numeric])
        target = _standardised(self.target)
        left = target - design @ np.linalg.lstsq(design.T @ design, design.T @ target)[0]
        return ranks(left.round(9))  # an exact fit leaves only rounding errors


def ranks(values: Array) -> Array:
    """Ties share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[places]


def roughness(values: Array, lag: int = 1) -> float:
    """Half the mean square of the change over `lag` places, as a share of the variance: about 1 if they are independent."""
    variance = values.var()
    return float(np.mean((values[lag:] - values[:-lag]) ** 2) / (2 * variance)) if variance else 1.0


def chance_of_such_groups(values: Array, groups: Array) -> float:
    """The p-value of a one-way analysis of variance. `groups` are numbered from 0, with none empty."""
    from scipy.special import fdtrc

    counts = np.bincount(groups)
    between = float(counts @ (np.bincount(groups, values) / counts - values.mean()) ** 2)
    within = max(float(values.var()) * len(values) - between, 1e-300)
    degrees = len(counts) - 1, len(values) - len(counts)
    return float(fdtrc(*degrees, between / degrees[0] / within * degrees[1])) if between else 1.0


def _standardised(values: Array) -> Array:
    """Missing values become the mean."""
    present = values[~np.isnan(values)]
    return np.nan_to_num((values - present.mean()) / (present.std() or 1)) if len(present) else np.zeros(len(values))
