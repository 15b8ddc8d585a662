"""Two classes on a rectangle, divided by a sine (section 3.5.4 of the paper)."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field, field_validator

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.number_lists import at_least_two
from bvdesk.core.samples import CODE, Array, Domain, Points, Sample, class_code
from bvdesk.core.settings import RARE, shown
from bvdesk.datasets.base import KnownTruth, Problem
from bvdesk.datasets.geometry import Geometry, Plane
from bvdesk.kernels.sinusoid import take_draws

RECTANGLE = (-6.0, 6.0, -1.5, 1.5)


class Sinusoid(KnownTruth):
    """Points above the curve x₂ = sin(πx₁/2) have the target +0.9, and points below it −0.9."""

    title: ClassVar[str] = "Sinusoid"
    geometry: ClassVar[type[Geometry]] = Plane

    kind: Literal["sinusoid"] = "sinusoid"
    ambiguous: bool = Field(
        False, title="Ambiguous", description="Label each point by a random point within distance 1 of it: noise."
    )
    size: int = Field(100, ge=2, le=100_000, title="Training size", description="N: half from each class.")
    periods: float = Field(3, ge=0, le=100, title="Periods", description="Periods of the sine across the rectangle.")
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
        title="Judged on",
        description="Where fits are evaluated: x₁ from, x₁ to, x₂ from, x₂ to. Training stays in [−6, 6] × [−1.5, 1.5].",
        json_schema_extra=RARE,
    )
    grid: int = Field(
        120,
        ge=8,
        le=1200,
        title="Grid columns",
        description="Columns of the evaluation grid; it has a quarter as many rows.",
        json_schema_extra=RARE,
    )

    @field_validator("region", mode="before")
    @classmethod
    def _rectangle(cls, given: Any) -> tuple[float, ...]:
        try:
            edges = np.asarray(at_least_two(given), float).ravel().tolist()
        except (TypeError, ValueError, OverflowError):
            edges = []
        if len(edges) == 2:
            edges += RECTANGLE[2:]
        if len(edges) != 4 or not (-1e4 <= edges[0] < edges[1] <= 1e4 and -1e4 <= edges[2] < edges[3] <= 1e4):
            form = "[x₁ from, x₁ to] or [x₁ from, x₁ to, x₂ from, x₂ to], each pair rising and within ±10000"
            raise SettingError("region", f"must be {form}, not {shown(given)}.")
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
        inputs, above, plane = _evaluation(self.model_copy(update={"size": 2}))  # one grid serves every size
        probabilities = np.column_stack([1 - above, above])
        noise = 4 * CODE**2 * above * (1 - above)
        return Problem(Points(inputs), class_code(probabilities), self.draw, plane, noise, probabilities)

    def boundary(self, x: Array) -> Array:
        return np.sin(np.pi * self.periods / 6 * x)

    def probability_above(self, x: Array, y: Array) -> Array:
        """P(target = +0.9). In the ambiguous task, the share of the unit disk around (x, y) that is above the curve."""
        if not self.ambiguous:
            return (y >= self.boundary(x)).astype(float)
        nodes = 256 + 16 * round(self.periods)
        angle = np.pi * ((np.arange(nodes) + 0.5) / nodes - 0.5)
        half = np.cos(angle)  # of the disk's chord at x + sin(angle)
        above = np.clip(y[..., None] + half - self.boundary(x[..., None] + np.sin(angle)), 0, 2 * half)
        return np.minimum(above @ half / (2 * half @ half), 1)

    def draw(self, random: np.random.Generator) -> Sample:
        """The first N/2 draws of each class, in the order drawn."""
        odd = self.size % 2 * random.integers(2)
        wanted = np.array([self.size // 2 + odd, self.size - self.size // 2 - odd], np.int64)
        points, targets = np.empty((self.size, 2)), np.empty((self.size, 1))
        task = (RECTANGLE[1], RECTANGLE[3]), np.pi * self.periods / 6, float(self.ambiguous)
        while not take_draws(random.random((2 * self.size, 4)), *task, wanted, points, targets):
            pass
        return Sample(Points(self.with_extras(points, random)), targets, self.domain)

    def with_extras(self, points: Array, random: np.random.Generator) -> Array:
        if not self.extra_inputs:
            return points
        return np.hstack([points, random.uniform(*RECTANGLE[2:], (self.extra_inputs, len(points))).T])


@lru_cache(maxsize=4)
def _evaluation(sinusoid: Sinusoid) -> tuple[Array, Array, Plane]:
    left, right, bottom, top = sinusoid.region
    columns, rows = sinusoid.grid, sinusoid.grid // 4
    x = left + (np.arange(columns) + 0.5) * (right - left) / columns
    y = bottom + (np.arange(rows) + 0.5) * (top - bottom) / rows
    above = np.empty((rows, columns))
    for row in range(rows):
        checkpoint()
        above[row] = sinusoid.probability_above(x, y[row : row + 1])
    points = np.column_stack([np.tile(x, rows), np.repeat(y, columns)])
    along = np.linspace(left, right, max(241, round(4 * sinusoid.periods * min(right - left, 120))))
    plane = Plane(np.array(sinusoid.region), np.array([rows, columns]), np.stack([along, sinusoid.boundary(along)]))
    return sinusoid.with_extras(points, np.random.default_rng(0)), above.ravel(), plane
