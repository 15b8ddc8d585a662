"""Polynomials by least squares."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.learners.linear import Features, LinearLearner
from bvdesk.samples import Array, Domain, Sample


class Polynomial(LinearLearner):
    """The polynomial of least squared error, in a Legendre basis. Degree 0 is the mean."""

    title: ClassVar[str] = "Polynomial"
    max_dimensions: ClassVar[int | None] = 1
    interruptible: ClassVar[bool] = True

    kind: Literal["polynomial"] = "polynomial"
    degree: int = Field(3, ge=0, le=500, title="Degree", description="A higher degree: less bias, more variance.")

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"degree": range(min(16, domain.size))}

    def width(self, domain: Domain) -> int:
        return self.degree + 1

    def basis(self, sample: Sample, random: np.random.Generator) -> Features:
        low, high = sample.domain.extent

        def legendre(inputs: Array) -> Array:
            return np.polynomial.legendre.legvander(2 * (inputs[:, 0] - low) / (high - low) - 1, self.degree)

        return legendre
