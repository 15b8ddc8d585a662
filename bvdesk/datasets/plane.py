"""Two classes painted on a square. Each dab of the brush is a Gaussian, so the truth is known exactly."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, Literal, Self

import contourpy
import numpy as np
import scipy
from pydantic import Field, field_validator, model_validator

from bvdesk.core.cancel import checkpoint
from bvdesk.core.coordinates import coordinates
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import CODE, Array, Domain, Points, Sample, class_code
from bvdesk.core.settings import RARE, number_text
from bvdesk.datasets.base import KnownTruth, Problem
from bvdesk.datasets.geometry import Geometry, Plane
from bvdesk.datasets.plane_shapes import SHAPES, Dabs

MOST_DABS = 2000
BATCH = 4096  # points that are drawn at a time, at most
FAINTEST = 1e-250  # a density below which the classes' shares are worked out from logarithms


class PaintedPlane(KnownTruth):
    """Two classes, scattered around dabs that you can paint. Errors count most where most data fall."""

    title: ClassVar[str] = "Painted plane"
    geometry: ClassVar[type[Geometry]] = Plane

    kind: Literal["plane"] = "plane"
    shape: Literal["moons", "spirals", "xor", "circles", "painted"] = Field(
        "moons", title="Shape", description="Ready-made dabs, which you can paint over."
    )
    dabs: tuple[tuple[float, float, int], ...] | None = None  # x, y and class, of the shape "painted"
    spread: float = Field(
        0.12,
        ge=0.02,
        le=1,
        title="Spread",
        description="The standard deviation of a dab. Wider dabs overlap more, which is noise.",
    )
    size: int = Field(100, ge=2, le=100_000, title="Training size", description="N: the number of points.")
    grid: int = Field(
        56,
        ge=8,
        le=600,
        title="Grid columns",
        description="Columns, and rows, of the evaluation grid. It is made finer where a dab would fall between them.",
        json_schema_extra=RARE,
    )

    @field_validator("dabs", mode="before")
    @classmethod
    def _on_the_square(cls, given: Any) -> Any:
        if given is None:
            return None
        dabs = coordinates(given, "dabs", ("x", "y", "class"), MOST_DABS)
        for number, (x, y, label) in enumerate(dabs, 1):
            if max(abs(x), abs(y)) > 1:
                place = f"({number_text(x)}, {number_text(y)})"
                raise SettingError("dabs", f"dab {number} is at {place}; x and y must be from −1 to 1.")
            if label not in (0, 1):
                raise SettingError("dabs", f"dab {number} has the class {number_text(label)}; it must be 0 or 1.")
        return dabs

    @model_validator(mode="before")
    @classmethod
    def _dabs_mean_painted(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"shape": "painted"} | given if "dabs" in given and given["dabs"] is not None else given

    @model_validator(mode="after")
    def _no_dabs_are_ignored(self) -> Self:
        if self.dabs is not None and self.shape != "painted":
            raise SettingError("dabs", f'are used only with shape = "painted", not "{self.shape}".')
        return self

    def changed(self, name: str, value: object) -> Self:
        """Painting goes on from the present shape. Choosing "painted" starts from a blank square."""
        if name == "dabs":
            return self.parse({**dict(self), "shape": "painted", "dabs": value})
        if name == "shape" and value != self.shape:
            return self.parse({**dict(self), "shape": value, "dabs": None})
        return super().changed(name, value)

    @property
    def all_dabs(self) -> Dabs:
        return (self.dabs or ()) if self.shape == "painted" else SHAPES[self.shape]

    @property
    def domain(self) -> Domain:
        return Domain("classification", self.size, 2, classes=2, ambiguous=True, side=2)

    @property
    def columns(self) -> int:
        """No cell is wider than the spread, so that sums over the grid stand for integrals."""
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
        inputs, shares, plane = _evaluation(self.all_dabs, self.spread, self.columns)
        noise = 4 * CODE**2 * shares[:, 0] * shares[:, 1]
        return Problem(Points(inputs), class_code(shares), self.draw, plane, noise, shares, weights=plane.weights)

    def draw(self, random: np.random.Generator) -> Sample:
        """A dab is chosen, and its noise added. A point that falls outside the square is drawn again, dab and all."""
        dabs, found, count = _as_array(self.all_dabs), [], 0
        while count < self.size:
            points = dabs[_steady_choice(len(dabs), min(self.size + 16, BATCH), random)]
            points[:, :2] += self.spread * random.standard_normal((len(points), 2))
            found.append(points[np.abs(points[:, :2]).max(axis=1) <= 1])
            count += len(found[-1])
        points = np.concatenate(found)[: self.size]
        return Sample(Points(points[:, :2].copy()), CODE * (2 * points[:, 2:] - 1), self.domain)


@lru_cache(maxsize=8)
def _as_array(dabs: Dabs) -> Array:
    return np.array(dabs, float)


def _steady_choice(dabs: int, count: int, random: np.random.Generator) -> Array:
    """Dabs chosen uniformly, such that one more dab changes only the choices that fall on it: points keep still under a brush.

    Each choice takes uniform shares of MOST_DABS, one after another. What first falls below `dabs` is uniform there.
    """
    falling = MOST_DABS * random.random((count, 24)).cumprod(axis=1)
    return falling[np.arange(count), (falling < dabs).argmax(axis=1)].astype(int) % dabs


@lru_cache(maxsize=8)
def _evaluation(dabs: Dabs, spread: float, columns: int) -> tuple[Array, Array, Plane]:
    """The grid's points, each class's probability there, and the grid with its weights."""
    centres = -1 + (2 * np.arange(columns) + 1) / columns
    points = np.column_stack([np.tile(centres, columns), np.repeat(centres, columns)])
    table = _as_array(dabs)
    by_class = [table[table[:, 2] == label, :2] for label in (0, 1)]
    densities = np.column_stack([_density(own, centres, spread) for own in by_class])
    density = densities.sum(axis=1)
    shares = densities / np.maximum(density, FAINTEST)[:, None]
    for far in np.array_split(np.flatnonzero(density < FAINTEST), columns) if density.min() < FAINTEST else ():
        checkpoint()
        exponents = scipy.spatial.distance.cdist(points[far], table[:, :2], "sqeuclidean") / (-2 * spread**2)
        shares[far] = scipy.special.softmax(exponents, axis=1) @ np.column_stack([1 - table[:, 2], table[:, 2]])
    contours = contourpy.contour_generator(
        centres, centres, shares[:, 1].reshape(columns, -1), line_type="ChunkCombinedNan"
    )
    boundary = contours.lines(0.5 + 1e-9)[0][0]  # ties, up to rounding, go to one side
    plane = Plane(
        extent=np.array([-1.0, 1.0, -1.0, 1.0]),
        shape=np.array([columns, columns]),
        boundary=np.full((2, 1), np.nan) if boundary is None else np.ascontiguousarray(boundary.T),
        weights=density / density.sum(),
    )
    return points, shares, plane


def _density(dabs: Array, centres: Array, spread: float) -> Array:
    """Up to a factor, at each point of the grid. A Gaussian is a product of one along each axis."""
    across, up = (np.exp(-(((dabs[:, axis, None] - centres) / spread) ** 2) / 2) for axis in (0, 1))
    return np.einsum("dr,dc->rc", up, across).ravel()
