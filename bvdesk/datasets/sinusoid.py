"""Two classes on a rectangle, divided by a sine (section 3.5.4 of the paper)."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field, field_validator

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import format_value
from bvdesk.core.number_lists import split_lone_pair
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import RARE
from bvdesk.datasets.base import KnownTruth, Problem, TargetMoments
from bvdesk.datasets.geometry import Geometry, Plane
from bvdesk.kernels import sinusoid

RECTANGLE = (-6.0, 6.0, -1.5, 1.5)  # left, right, bottom, top
MAX_EDGE = 10_000  # of the region on which fits are scored


class Sinusoid(KnownTruth):
    """Points above the curve x₂ = sin(πx₁/2) have the target +0.9, and points below it −0.9."""

    title: ClassVar[str] = "Sinusoid"
    geometry: ClassVar[type[Geometry]] = Plane

    kind: Literal["sinusoid"] = "sinusoid"
    ambiguous: bool = Field(
        False,
        title="Ambiguous: noisy labels",
        description="Label each point by a random point within distance 1 of it: noise.",
    )
    size: int = Field(100, ge=2, le=100_000, title="Training size", description="N: half from each class.")
    periods: float = Field(
        3,
        ge=0,
        le=100,
        title="Periods",
        description="Periods of the sine across the rectangle.",
        json_schema_extra=RARE,
    )
    extra_inputs: int = Field(
        0,
        ge=0,
        le=200,
        title="Irrelevant inputs",
        description="More inputs, uniform like x₂, that say nothing about y.",
        json_schema_extra=RARE,
    )
    region: tuple[float, float, float, float] = Field(
        RECTANGLE,
        title="Test region",
        description="Where fits are evaluated: x₁ from, x₁ to, x₂ from, x₂ to. Training stays in [−6, 6] × [−1.5, 1.5].",
        json_schema_extra=RARE,
    )
    grid: int = Field(
        120,
        ge=8,
        le=1200,
        title="Map columns",
        description="Columns of the evaluation grid; it has a quarter as many rows.",
        json_schema_extra=RARE,
    )

    @field_validator("region", mode="before")
    @classmethod
    def _parse_region(cls, raw: Any) -> tuple[float, ...]:
        try:
            edges = np.asarray(split_lone_pair(raw), float).ravel().tolist()
        except (TypeError, ValueError, OverflowError):
            edges = []
        if len(edges) == 2:
            edges += RECTANGLE[2:]
        if len(edges) != 4 or not all(-MAX_EDGE <= low < high <= MAX_EDGE for low, high in (edges[:2], edges[2:])):
            form = f"[x₁ from, x₁ to] or [x₁ from, x₁ to, x₂ from, x₂ to], each pair rising and within ±{MAX_EDGE}"
            raise SettingError("region", f"must be {form}, not {format_value(raw)}.")
        return tuple(edges)

    @property
    def domain(self) -> Domain:
        return Domain("classification", self.size, 2 + self.extra_inputs, classes=2, ambiguous=self.ambiguous)

    @property
    def evaluation_size(self) -> int:
        return self.grid * (self.grid // 4)

    def describe(self) -> str:
        return f"the {'ambiguous' if self.ambiguous else 'deterministic'} sinusoid"

    def proposed_sweeps(self) -> dict[str, Sequence[float]]:
        return super().proposed_sweeps() | {"periods": (1, 2, 3, 4, 6, 8, 12), "extra_inputs": (0, 1, 2, 4, 8, 16, 32)}

    def problem(self) -> Problem:
        inputs, above, plane = _evaluate_on_grid(self.model_copy(update={"size": 2}))  # one grid serves every size
        probabilities = np.column_stack([1 - above, above])
        moments = TargetMoments.of_two_classes(above)
        return Problem(
            Points(inputs), moments.mean, self.draw, plane, moments.variance, probabilities, moments_at=self.moments_at
        )

    def moments_at(self, inputs: Array) -> TargetMoments:
        return TargetMoments.of_two_classes(self.probability_above(inputs[:, 0], inputs[:, 1]))

    @property
    def _frequency(self) -> float:
        return np.pi * self.periods / 6

    def boundary(self, x: Array) -> Array:
        return np.sin(self._frequency * x)

    def probability_above(self, x: Array, y: Array) -> Array:
        """Return P(target = +0.9). If ambiguous, it is the share of the unit disk around (x, y) that is above the curve."""
        if not self.ambiguous:
            return (y >= self.boundary(x)).astype(float)
        factors, areas = _chords(256 + 16 * round(self.periods), self._frequency)
        shares = np.empty(len(x))
        sinusoid.disk_shares_above(self._frequency * x, np.full(len(x), y, float), factors, areas, shares)
        return shares.round(14)  # a whole disk gives just 1

    def draw(self, random: np.random.Generator) -> Sample:
        """Take the first N/2 draws of each class, in the order drawn. A random class gets the odd point."""
        lucky_class = random.integers(2)
        n_first_class = self.size // 2 + (lucky_class if self.size % 2 else 0)
        remaining = np.array([n_first_class, self.size - n_first_class], np.int64)
        points = np.empty((self.size, 2))
        targets = np.empty((self.size, 1))
        _, right, _, top = RECTANGLE
        radius = 1.0 if self.ambiguous else 0.0
        is_full = False
        while not is_full:
            uniforms = random.random((2 * self.size, 4))
            is_full = sinusoid.take_draws(uniforms, (right, top), self._frequency, radius, remaining, points, targets)
        return Sample(Points(self._append_extra_inputs(points, random)), targets, self.domain)

    def _append_extra_inputs(self, points: Array, random: np.random.Generator) -> Array:
        if not self.extra_inputs:
            return points
        return np.hstack([points, random.uniform(*RECTANGLE[2:], (self.extra_inputs, len(points))).T])


@lru_cache(maxsize=4)
def _chords(count: int, frequency: float) -> tuple[Array, Array]:
    """Cut the unit disk into vertical chords. Return their factors, (4, count), and their shares of its area.

    Around (x, y), the curve at a chord is sin(a + b) = sin a cos b + cos a sin b, where a is the frequency times x. So the
    share of a chord that is above the curve is linear in y, sin a and cos a, until it is clipped.
    """
    angles = np.pi * ((np.arange(count) + 0.5) / count - 0.5)
    half_chords = np.cos(angles)
    b = frequency * np.sin(angles)
    factors = np.array([np.ones(count), half_chords, np.cos(b), np.sin(b)]) / (2 * half_chords)
    return factors, half_chords**2 / (half_chords**2).sum()


@lru_cache(maxsize=4)
def _evaluate_on_grid(sinusoid: Sinusoid) -> tuple[Array, Array, Plane]:
    """Return the evaluation points, the probability of +0.9 at each, and their grid."""
    left, right, _, _ = sinusoid.region
    columns = sinusoid.grid
    n_boundary_points = max(241, round(4 * sinusoid.periods * min(right - left, 120)))
    boundary_x = np.linspace(left, right, n_boundary_points)
    plane = Plane.grid(sinusoid.region, columns // 4, columns, np.stack([boundary_x, sinusoid.boundary(boundary_x)]))
    points = plane.centres()
    x = points[:columns, 0].copy()
    above = []
    for y in points[::columns, 1:]:
        checkpoint()
        above.append(sinusoid.probability_above(x, y))
    return sinusoid._append_extra_inputs(points, np.random.default_rng(0)), np.concatenate(above), plane
