"""Samples from a known density on the unit cube: learning a distribution."""

from collections.abc import Sequence
from functools import cache
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.datasets.base import KnownTruth, Problem
from bvdesk.datasets.geometry import Geometry, Interval

LINE, CLOUD, FINE = 600, 4000, 60_000
MIXTURES = {  # weight, mean and standard deviation of each Gaussian, before cutting to [0, 1]
    "bimodal": ((0.6, 0.3, 0.08), (0.4, 0.7, 0.11)),
    "gaussian": ((1, 0.5, 0.13),),
    "skewed": ((0.5, 0.18, 0.05), (0.3, 0.3, 0.1), (0.2, 0.52, 0.2)),
    "spike": ((0.75, 0.5, 0.2), (0.25, 0.62, 0.015)),
    "uniform": ((1, 0.5, 1e9),),
}


class Density(KnownTruth):
    """Points from a known density. Learners estimate the density itself, and the loss is the KL divergence."""

    title: ClassVar[str] = "Density"
    geometry: ClassVar[type[Geometry]] = Interval

    kind: Literal["density"] = "density"
    shape: Literal["bimodal", "gaussian", "skewed", "spike", "uniform"] = Field(
        "bimodal", title="Shape", description="The density along each axis, on [0, 1]."
    )
    size: int = Field(200, ge=2, le=1_000_000, title="Training size", description="N: the number of samples.")
    dimensions: int = Field(1, ge=1, le=6, title="Dimensions", description="The density is a product of this many.")

    @property
    def domain(self) -> Domain:
        return Domain("density", self.size, self.dimensions, extent=(0, 1))

    @property
    def evaluation_size(self) -> int:
        return LINE + CLOUD * (self.dimensions > 1)

    @property
    def usual_loss(self) -> str:
        return "log"

    def describe(self) -> str:
        return f"the {self.shape} density" + (f" in {self.dimensions} dimensions" if self.dimensions > 1 else "")

    def proposed_sweeps(self) -> dict[str, Sequence[float]]:
        return {"size": (10, 30, 100, 300, 1000, 3000, 10_000), "dimensions": range(1, 7)}

    def problem(self) -> Problem:
        """Views show a line through the mode. In one dimension it also serves for integrating.

        In more, integrals use a cloud of points, half from the density and half uniform, so that neither the truth's
        mass nor a fit's is missed.
        """
        x = (np.arange(LINE) + 0.5) / LINE
        points = np.column_stack([x, np.full((LINE, self.dimensions - 1), x[_along_axis(self.shape, x).argmax()])])
        volumes = np.full(LINE, 1 / LINE)
        if self.dimensions > 1:
            random = np.random.default_rng(0)
            cloud = np.vstack([self._points(CLOUD // 2, random), random.random((CLOUD // 2, self.dimensions))])
            points, volumes = np.vstack([points, cloud]), np.append(0 * volumes, 2 / CLOUD / (1 + self._at(cloud)))
        truth = self._at(points)
        return Problem(Points(points), truth[:, None], self.draw, Interval(x), volumes=volumes / (volumes @ truth))

    def draw(self, random: np.random.Generator) -> Sample:
        return Sample(Points(self._points(self.size, random)), np.zeros((self.size, 1)), self.domain)

    def _at(self, points: Array) -> Array:
        return _along_axis(self.shape, points).prod(axis=1)

    def _points(self, count: int, random: np.random.Generator) -> Array:
        cumulative = _cumulative(self.shape)
        return np.interp(
            random.random((count, self.dimensions)), cumulative / cumulative[-1], np.linspace(0, 1, FINE + 1)
        )


def _mixture(shape: str, x: Array) -> Array:
    return np.sum(
        [weight / spread * np.exp(-(((x - mean) / spread) ** 2) / 2) for weight, mean, spread in MIXTURES[shape]],
        axis=0,
    )


@cache
def _cumulative(shape: str) -> Array:
    return np.append(0, _mixture(shape, (np.arange(FINE) + 0.5) / FINE).cumsum() / FINE)


def _along_axis(shape: str, x: Array) -> Array:
    return _mixture(shape, x) / _cumulative(shape)[-1]
