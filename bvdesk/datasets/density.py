"""Samples from a known density on the unit cube: learning a distribution."""

from collections.abc import Sequence
from functools import cache
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import choice_titles
from bvdesk.datasets.base import KnownTruth, Problem
from bvdesk.datasets.geometry import Geometry, Interval

LINE_POINTS = 600  # evaluation points on a line through the mode
CLOUD_POINTS = 4000  # further evaluation points, in more than one dimension
CDF_STEPS = 60_000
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
        "bimodal",
        title="Shape",
        description="The density along each axis, on [0, 1].",
        json_schema_extra=choice_titles(bimodal="Two peaks"),
    )
    size: int = Field(200, ge=2, le=1_000_000, title="Training size", description="N: the number of samples.")
    dimensions: int = Field(1, ge=1, le=6, title="Dimensions", description="The density is a product of this many.")

    @property
    def domain(self) -> Domain:
        return Domain("density", self.size, self.dimensions, extent=(0, 1))

    @property
    def evaluation_size(self) -> int:
        return LINE_POINTS + (CLOUD_POINTS if self.dimensions > 1 else 0)

    def describe(self) -> str:
        return f"the {self.shape} density" + (f" in {self.dimensions} dimensions" if self.dimensions > 1 else "")

    def proposed_sweeps(self) -> dict[str, Sequence[float]]:
        return {"size": (10, 30, 100, 300, 1000, 3000, 10_000), "dimensions": range(1, 7)}

    def problem(self) -> Problem:
        """Evaluate on a line through the mode, which charts show. In one dimension, it also serves for integrating.

        In more, integrals use a cloud of points, half from the density and half uniform, so that neither the truth's
        mass nor a fit's is missed.
        """
        x = (np.arange(LINE_POINTS) + 0.5) / LINE_POINTS
        mode = x[_marginal_density(self.shape, x).argmax()]
        points = np.column_stack([x, np.full((LINE_POINTS, self.dimensions - 1), mode)])
        volumes = np.full(LINE_POINTS, 1 / LINE_POINTS)
        if self.dimensions > 1:
            random = np.random.default_rng(0)
            half = CLOUD_POINTS // 2
            cloud = np.vstack([self._draw_points(half, random), random.random((half, self.dimensions))])
            points = np.vstack([points, cloud])
            volumes = np.append(np.zeros(LINE_POINTS), 2 / CLOUD_POINTS / (1 + self._density(cloud)))
        truth = self._density(points)
        return Problem(Points(points), truth[:, None], self.draw, Interval(x), volumes=volumes / (volumes @ truth))

    def draw(self, random: np.random.Generator) -> Sample:
        return Sample(Points(self._draw_points(self.size, random)), np.zeros((self.size, 1)), self.domain)

    def _density(self, points: Array) -> Array:
        return _marginal_density(self.shape, points).prod(axis=1)

    def _draw_points(self, count: int, random: np.random.Generator) -> Array:
        """Draw points by inverting the cumulative distribution."""
        integral = _integrate_mixture(self.shape)
        uniforms = random.random((count, self.dimensions))
        return np.interp(uniforms, integral / integral[-1], np.linspace(0, 1, CDF_STEPS + 1))


def _mixture(shape: str, x: Array) -> Array:
    """Return the mixture's density, up to a factor."""
    gaussians = [weight / sd * np.exp(-(((x - mean) / sd) ** 2) / 2) for weight, mean, sd in MIXTURES[shape]]
    return np.sum(gaussians, axis=0)


@cache
def _integrate_mixture(shape: str) -> Array:
    """Return the integral of `_mixture` from 0 to each of CDF_STEPS + 1 evenly spaced points of [0, 1]."""
    midpoints = (np.arange(CDF_STEPS) + 0.5) / CDF_STEPS
    return np.append(0, _mixture(shape, midpoints).cumsum() / CDF_STEPS)


def _marginal_density(shape: str, x: Array) -> Array:
    return _mixture(shape, x) / _integrate_mixture(shape)[-1]
