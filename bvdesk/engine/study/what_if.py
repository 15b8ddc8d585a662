"""Changes made by hand to one training set. They alter the fit that is drawn for it, and never the study's terms."""

from typing import Any

import numpy as np
from pydantic import field_validator

from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import format_value
from bvdesk.core.number_lists import parse_coordinates
from bvdesk.core.samples import CODE, Array, Points, Sample
from bvdesk.core.settings import Settings

MAX_CHANGES = 1000  # of each kind
MAX_COORDINATE = 1e16


class WhatIf(Settings):
    """The points that were moved, removed and added.

    Points are numbered from 1 in the order drawn, and added ones from −1 down. On a curve, x and y are the input and the
    target.
    """

    moved: tuple[tuple[int, float, float], ...] = ()  # number, x, y
    removed: tuple[int, ...] = ()
    added: tuple[tuple[float, float, int], ...] = ()  # x, y and, on a plane, the class

    @field_validator("moved", mode="before")
    @classmethod
    def _parse_moved(cls, raw: Any) -> Any:
        return sorted(_check_magnitude(parse_coordinates(raw, "moved", ("number", "x", "y"), MAX_CHANGES), "moved"))

    @field_validator("removed")
    @classmethod
    def _parse_removed(cls, numbers: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(numbers)))

    @field_validator("added", mode="before")
    @classmethod
    def _parse_added(cls, raw: Any) -> Any:
        if isinstance(raw, list | tuple):
            raw = [(*row, 0) if isinstance(row, list | tuple) and len(row) == 2 else row for row in raw]
        points = _check_magnitude(parse_coordinates(raw, "added", ("x", "y", "class"), MAX_CHANGES), "added")
        if other_labels := {label for _, _, label in points} - {0, 1}:
            raise SettingError("added", f"a class must be 0 or 1, not {format_value(other_labels.pop())}.")
        return points

    def __len__(self) -> int:
        """Count the changes."""
        return len(self.moved) + len(self.removed) + len(self.added)

    def apply_to_points(self, points: Array, numbers: Array) -> tuple[Array, Array]:
        """Return the changed points and their numbers.

        `points` is (n, 3): x, y and the class. A change to a point that is not among `numbers` is passed over.
        """
        points = points.astype(float)
        for number, x, y in self.moved:
            points[numbers == number, :2] = x, y
        is_kept = ~np.isin(numbers, self.removed)
        added = np.reshape(self.added, (-1, 3))
        return np.vstack([points[is_kept], added]), np.concatenate([numbers[is_kept], -1 - np.arange(len(added))])

    def apply_to_sample(self, sample: Sample) -> Sample:
        """Return the changed training set. An added point has 0 for any inputs beyond the first two."""
        inputs = sample.inputs.values
        points, numbers = self.apply_to_points(as_points(inputs, sample.targets[:, 0]), 1 + np.arange(len(sample)))
        if inputs.shape[1] == 1:
            return Sample(Points(points[:, :1].copy()), points[:, 1:2].copy(), sample.domain)
        other_inputs = np.where(numbers[:, None] > 0, inputs[np.maximum(numbers, 1) - 1, 2:], 0)
        return Sample(Points(np.hstack([points[:, :2], other_inputs])), CODE * (2 * points[:, 2:] - 1), sample.domain)

    def with_moved(self, number: int, x: float, y: float) -> "WhatIf":
        if number < 0:
            added = list(self.added)
            index = _added_index(number)
            _, _, label = added[index]
            added[index] = (x, y, label)
            return self.changed("added", added)
        return self.changed("moved", [*self._moves_except(number), (number, x, y)])

    def with_removed(self, number: int) -> "WhatIf":
        if number < 0:
            return self.changed(
                "added", [point for index, point in enumerate(self.added) if index != _added_index(number)]
            )
        return self.changed("moved", self._moves_except(number)).changed("removed", [*self.removed, number])

    def with_added(self, x: float, y: float, label: int) -> "WhatIf":
        return self.changed("added", [*self.added, (x, y, label)])

    def _moves_except(self, number: int) -> list[tuple[int, float, float]]:
        return [move for move in self.moved if move[0] != number]


def as_points(inputs: Array, targets: Array) -> Array:
    """Return a training set on a curve or a plane as rows of x, y and the class."""
    if inputs.shape[1] == 1:
        return np.column_stack([inputs, targets, np.zeros(len(targets))])
    return np.column_stack([inputs[:, :2], targets > 0])


def _added_index(number: int) -> int:
    return -1 - number


def _check_magnitude(rows: tuple[tuple[float, ...], ...], key: str) -> tuple[tuple[float, ...], ...]:
    if np.abs(rows).max(initial=0) > MAX_COORDINATE:
        raise SettingError(key, "must hold numbers within ±10¹⁶.")
    return rows
