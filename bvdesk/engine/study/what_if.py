"""Changes made by hand to one training set. They alter the fit that is drawn for it, and never the study's terms."""

from typing import Any

import numpy as np
from pydantic import field_validator

from bvdesk.core.coordinates import coordinates
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import CODE, Array, Points, Sample
from bvdesk.core.settings import Settings, shown

MOST_CHANGES = 1000  # of each kind
FARTHEST = 1e16


class WhatIf(Settings):
    """Points are numbered from 1, in the order drawn. On a curve, x and y are the input and the target."""

    moved: tuple[tuple[int, float, float], ...] = ()  # number, x, y
    removed: tuple[int, ...] = ()
    added: tuple[tuple[float, float, int], ...] = ()  # x, y and, on a plane, the class

    @field_validator("moved", mode="before")
    @classmethod
    def _numbered(cls, given: Any) -> Any:
        return sorted(_within_reach(coordinates(given, "moved", ("number", "x", "y"), MOST_CHANGES), "moved"))

    @field_validator("removed")
    @classmethod
    def _each_once(cls, numbers: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted(set(numbers)))

    @field_validator("added", mode="before")
    @classmethod
    def _classed(cls, given: Any) -> Any:
        if isinstance(given, list | tuple):
            given = [(*row, 0) if isinstance(row, list | tuple) and len(row) == 2 else row for row in given]
        points = _within_reach(coordinates(given, "added", ("x", "y", "class"), MOST_CHANGES), "added")
        if strays := {label for _, _, label in points} - {0, 1}:
            raise SettingError("added", f"a class must be 0 or 1, not {shown(strays.pop())}.")
        return points

    def __len__(self) -> int:
        """The number of changes."""
        return len(self.moved) + len(self.removed) + len(self.added)

    def applied(self, points: Array, numbers: Array) -> tuple[Array, Array]:
        """The changed points and their numbers, in which added ones count down from −1.

        `points` is (n, 3): x, y and the class. A change to a point that is not among `numbers` is passed over.
        """
        points = points.astype(float)
        for number, x, y in self.moved:
            points[numbers == number, :2] = x, y
        stays = ~np.isin(numbers, self.removed)
        added = np.reshape(self.added, (-1, 3))
        return np.vstack([points[stays], added]), np.concatenate([numbers[stays], -1 - np.arange(len(added))])

    def applied_to(self, sample: Sample) -> Sample:
        """An added point has 0 for any inputs beyond the first two."""
        inputs = sample.inputs.values
        points, numbers = self.applied(as_points(inputs, sample.targets[:, 0]), 1 + np.arange(len(sample)))
        if inputs.shape[1] == 1:
            return Sample(Points(points[:, :1].copy()), points[:, 1:2].copy(), sample.domain)
        others = np.where(numbers[:, None] > 0, inputs[np.maximum(numbers, 1) - 1, 2:], 0)
        return Sample(Points(np.hstack([points[:, :2], others])), CODE * (2 * points[:, 2:] - 1), sample.domain)

    def with_moved(self, number: int, x: float, y: float) -> "WhatIf":
        if number < 0:
            added = list(self.added)
            added[-1 - number] = (x, y, added[-1 - number][2])
            return self.changed("added", added)
        return self.changed("moved", [*self._moved_but(number), (number, x, y)])

    def with_removed(self, number: int) -> "WhatIf":
        if number < 0:
            return self.changed("added", [point for place, point in enumerate(self.added) if place != -1 - number])
        return self.changed("moved", self._moved_but(number)).changed("removed", [*self.removed, number])

    def with_added(self, x: float, y: float, label: int) -> "WhatIf":
        return self.changed("added", [*self.added, (x, y, label)])

    def _moved_but(self, number: int) -> list[tuple[int, float, float]]:
        return [move for move in self.moved if move[0] != number]


def as_points(inputs: Array, targets: Array) -> Array:
    """A training set on a curve or a plane as rows of x, y and the class."""
    if inputs.shape[1] == 1:
        return np.column_stack([inputs, targets, np.zeros(len(targets))])
    return np.column_stack([inputs[:, :2], targets > 0])


def _within_reach(rows: tuple[tuple[float, ...], ...], key: str) -> tuple[tuple[float, ...], ...]:
    if np.abs(rows).max(initial=0) > FARTHEST:
        raise SettingError(key, "must hold numbers within ±10¹⁶.")
    return rows
