"""The rows in which dependence is looked for, and bounded samples of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.columns import Column
from bvdesk.tables.splitting.statistics import standard_ranks, standardise

MAX_SAMPLED_ROWS = 10_000
MAX_EXAMINED_INPUTS = 30


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """The rows that have a target, with all their columns, also those that are left out."""

    columns: Sequence[Column]
    target: Array  # (rows,): numbers, or class indices
    is_classification: bool

    def __len__(self) -> int:
        return len(self.target)

    @property
    def inputs(self) -> list[Column]:
        return [column for column in self.columns if not column.omission]

    def has_inputs_besides(self, name: str) -> bool:
        return any(column.name != name for column in self.inputs)

    def take(self, rows: Array) -> "LabelledRows":
        columns = [replace(column, values=column.values[rows]) for column in self.columns]
        return replace(self, columns=columns, target=self.target[rows])

    @cached_property
    def sampled_rows(self) -> Array:
        """The indices of all the rows or, in a long table, of some from its whole length. They ascend."""
        if len(self) <= MAX_SAMPLED_ROWS:
            return np.arange(len(self))
        return np.sort(np.random.default_rng(0).choice(len(self), MAX_SAMPLED_ROWS, replace=False))

    @cached_property
    def sample(self) -> "LabelledRows":
        return self if len(self) <= MAX_SAMPLED_ROWS else self.take(self.sampled_rows)

    @cached_property
    def ranked_inputs(self) -> dict[str, Array]:
        """The standardised ranks of the first few inputs, by name. Categories are ranked by their indices."""
        return {column.name: standard_ranks(column.values) for column in self.inputs[:MAX_EXAMINED_INPUTS]}

    @cached_property
    def numeric_target(self) -> Array:
        """The target as one number for each row: its value, or whether it is the commonest class."""
        if self.is_classification:
            return (self.target == np.bincount(self.target.astype(int)).argmax()).astype(float)
        return self.target

    @cached_property
    def residuals(self) -> Array:
        """What a linear model leaves of a numeric target. Dependence can hide there, behind a strong input.

        Of classes, these are their indices, which show likeness among those that are not the commonest.
        """
        regressors = [column.values for column in self.columns if column.is_numeric_input]
        regressors = regressors[: min(MAX_EXAMINED_INPUTS, len(self) // 10)]
        if self.is_classification or not regressors:
            return self.target
        design = np.column_stack([standardise(values) for values in regressors])
        target = standardise(self.target)
        residuals = target - design @ np.linalg.lstsq(design.T @ design, design.T @ target)[0]
        return residuals.round(9)  # an exact fit leaves only rounding errors

    @cached_property
    def outcomes(self) -> tuple[Array, Array]:
        """The standardised ranks of the target and of its residuals. Rows depend on each other if either is alike."""
        return standard_ranks(self.numeric_target), standard_ranks(self.residuals)
