"""Two classes painted on a square. Each dab of the brush is a Gaussian, so the truth is known exactly."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar, Literal, Self

import contourpy
import numpy as np
import scipy
from pydantic import Field, field_validator, model_validator

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import format_number
from bvdesk.core.number_lists import parse_coordinates
from bvdesk.core.samples import CODE, Array, Domain, Points, Sample, class_code
from bvdesk.core.settings import RARE, choice_titles
from bvdesk.datasets.base import KnownTruth, Problem
from bvdesk.datasets.geometry import Geometry, Plane
from bvdesk.datasets.plane_shapes import SHAPES, Dabs

MAX_DABS = 2000
MAX_BATCH = 4096  # points that are drawn at a time
MIN_DENSITY = 1e-250  # below it, the classes' probabilities are computed from logarithms


class PaintedPlane(KnownTruth):
    """Two classes, scattered around dabs that you can paint. Errors count most where most data fall."""

    title: ClassVar[str] = "Painted plane"
    geometry: ClassVar[type[Geometry]] = Plane

    kind: Literal["plane"] = "plane"
    shape: Literal["moons", "spirals", "xor", "circles", "painted"] = Field(
        "moons",
        title="Shape",
        description="Ready-made dabs, which you can paint over.",
        json_schema_extra=choice_titles(moons="Two moons", xor="XOR"),
    )
    dabs: tuple[tuple[float, float, int], ...] | None = None  # x, y and class, of the shape "painted"
    spread: float = Field(
        0.12,
        ge=0.02,
        le=1,
        title="Dab width",
        description="The standard deviation of a dab. Wider dabs overlap more, which is noise.",
    )
    size: int = Field(100, ge=2, le=100_000, title="Training size", description="N: the number of points.")
    grid: int = Field(
        56,
        ge=8,
        le=600,
        title="Map columns",
        description="Columns, and rows, of the evaluation grid. It is made finer where a dab would fall between them.",
        json_schema_extra=RARE,
    )

    @field_validator("dabs", mode="before")
    @classmethod
    def _parse_dabs(cls, raw: Any) -> Any:
        if raw is None:
            return None
        dabs = parse_coordinates(raw, "dabs", ("x", "y", "class"), MAX_DABS)
        for number, (x, y, label) in enumerate(dabs, 1):
            if max(abs(x), abs(y)) > 1:
                position = f"({format_number(x)}, {format_number(y)})"
                raise SettingError("dabs", f"dab {number} is at {position}; x and y must be from −1 to 1.")
            if label not in (0, 1):
                raise SettingError("dabs", f"dab {number} has the class {format_number(label)}; it must be 0 or 1.")
        return dabs

    @model_validator(mode="before")
    @classmethod
    def _infer_shape(cls, raw: dict[str, Any]) -> dict[str, Any]:
        return raw if raw.get("dabs") is None else {"shape": "painted"} | raw

    @model_validator(mode="after")
    def _check_dabs_are_used(self) -> Self:
        if self.dabs is not None and self.shape != "painted":
            raise SettingError("dabs", f'are used only with shape = "painted", not "{self.shape}".')
        return self

    def changed(self, name: str, value: object) -> Self:
        """Return a changed copy. New dabs make the shape "painted", and choosing "painted" gives a blank square."""
        if name == "dabs":
            return self.parse({**dict(self), "shape": "painted", "dabs": value})
        if name == "shape" and value != self.shape:
            return self.parse({**dict(self), "shape": value, "dabs": None})
        return super().changed(name, value)

    @property
    def all_dabs(self) -> Dabs:
        """The dabs that were painted, or those of the ready-made shape."""
        return (self.dabs or ()) if self.shape == "painted" else SHAPES[self.shape]

    @property
    def domain(self) -> Domain:
        return Domain("classification", self.size, 2, classes=2, ambiguous=True, side=2)

    @property
    def columns(self) -> int:
        """The number of grid columns. No cell is wider than the spread, so that sums over the grid stand for integrals."""
        return max(self.grid, round(2 / self.spread))

    @property
    def evaluation_size(self) -> int:
        return self.columns**2

    def describe(self) -> str:
        return {"painted": "a painted plane", "xor": "XOR"}.get(self.shape, f"two {self.shape}")

    def proposed_sweeps(self) -> dict[str, Sequence[float]]:
        return super().proposed_sweeps() | {"spread": (0.05, 0.1, 0.15, 0.2, 0.3, 0.4)}

    @property
    def is_blank(self) -> bool:
        return not self.all_dabs

    def check(self) -> None:
        if self.is_blank:
            raise SettingError("dabs", "there are none yet. Paint on the plane, or list them as [x, y, class].")

    def problem(self) -> Problem:
        self.check()
        inputs, probabilities, plane = _evaluate_on_grid(self.all_dabs, self.spread, self.columns)
        noise = 4 * CODE**2 * probabilities[:, 0] * probabilities[:, 1]
        truth = class_code(probabilities)
        return Problem(Points(inputs), truth, self.draw, plane, noise, probabilities, weights=plane.weights)

    def draw(self, random: np.random.Generator) -> Sample:
        """Choose a dab for each point, and add its noise. A point outside the square is drawn again, dab and all."""
        dabs = _as_array(self.all_dabs)
        batch_size = min(self.size + 16, MAX_BATCH)  # a few more, for those that fall outside
        batches = []
        n_drawn = 0
        while n_drawn < self.size:
            points = dabs[_choose_dabs(len(dabs), batch_size, random)]
            points[:, :2] += self.spread * random.standard_normal((len(points), 2))
            inside = points[np.abs(points[:, :2]).max(axis=1) <= 1]
            batches.append(inside)
            n_drawn += len(inside)
        points = np.concatenate(batches)[: self.size]
        return Sample(Points(points[:, :2].copy()), CODE * (2 * points[:, 2:] - 1), self.domain)


@lru_cache(maxsize=8)
def _as_array(dabs: Dabs) -> Array:
    return np.array(dabs, float)


def _choose_dabs(n_dabs: int, count: int, random: np.random.Generator) -> Array:
    """Choose dabs uniformly, such that one more dab changes only the choices that fall on it.

    Points then keep still under a brush. Each choice multiplies MAX_DABS by uniform factors, one after another. The
    first product that falls below `n_dabs` is uniform there.
    """
    products = MAX_DABS * random.random((count, 24)).cumprod(axis=1)
    first_below = (products < n_dabs).argmax(axis=1)
    return products[np.arange(count), first_below].astype(int) % n_dabs


@lru_cache(maxsize=8)
def _evaluate_on_grid(dabs: Dabs, spread: float, columns: int) -> tuple[Array, Array, Plane]:
    """Return the grid's points, each class's probability there, and the grid with its weights."""
    centres = -1 + (2 * np.arange(columns) + 1) / columns
    points = np.column_stack([np.tile(centres, columns), np.repeat(centres, columns)])
    positions = _as_array(dabs)[:, :2]
    labels = _as_array(dabs)[:, 2]
    class_densities = np.column_stack([_density(positions[labels == label], centres, spread) for label in (0, 1)])
    density = class_densities.sum(axis=1)
    probabilities = class_densities / np.maximum(density, MIN_DENSITY)[:, None]
    far_points = np.flatnonzero(density < MIN_DENSITY)
    if len(far_points):
        for block in np.array_split(far_points, columns):
            checkpoint()
            exponents = scipy.spatial.distance.cdist(points[block], positions, "sqeuclidean") / (-2 * spread**2)
            probabilities[block] = scipy.special.softmax(exponents, axis=1) @ np.column_stack([1 - labels, labels])
    plane = Plane.grid((-1, 1, -1, 1), columns, columns, _find_boundary(centres, probabilities[:, 1]))
    return points, probabilities, replace(plane, weights=density / density.sum())


def _density(positions: Array, centres: Array, spread: float) -> Array:
    """Return the dabs' density on the grid, up to a factor. A Gaussian is a product of one along each axis."""
    along_x, along_y = (np.exp(-(((positions[:, axis, None] - centres) / spread) ** 2) / 2) for axis in (0, 1))
    return np.einsum("dr,dc->rc", along_y, along_x).ravel()


def _find_boundary(centres: Array, probability: Array) -> Array | None:
    """Return the contour at which a class's probability is one half, (2, n), or None if there is none."""
    grid = probability.reshape(len(centres), -1)
    contours = contourpy.contour_generator(centres, centres, grid, line_type="ChunkCombinedNan")
    line = contours.lines(0.5 + 1e-9)[0][0]  # ties, up to rounding, go to one side
    return None if line is None else np.ascontiguousarray(line.T)
