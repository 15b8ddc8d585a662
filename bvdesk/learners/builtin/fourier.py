"""A learner with periodicity built in: designed bias (section 5.2 of the paper)."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import CODE, Array, Domain, Sample
from bvdesk.learners.linear import Features, LinearLearner, cosines


class Fourier(LinearLearner):
    """Least squares on a constant, x₂, and sines and cosines of x₁. It assumes that the task repeats with a known period."""

    title: ClassVar[str] = "Fourier"
    interruptible: ClassVar[bool] = True
    is_quick: ClassVar[bool] = True

    kind: Literal["fourier"] = "fourier"
    period: float = Field(
        4, ge=1e-6, le=1e6, title="Period", description="On the sinusoid, the right one is 12 / periods."
    )
    harmonics: int = Field(1, ge=0, le=250, title="Harmonics", description="More harmonics: less bias, more variance.")

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        """Refuse pixels and several features: none of them is an x₁ along which the task could repeat."""
        return super().suits(domain) and (domain.dimensions == 1 or domain.inputs == "coordinates")

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        return {"period": domain.span, "harmonics": 3} if domain.dimensions == 1 else {}

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"harmonics": range(11), "period": [self.period * step / 8 for step in range(4, 17)]}

    def width(self, domain: Domain) -> int:
        return 2 * self.harmonics + 2

    def basis(self, sample: Sample, random: np.random.Generator) -> Features:
        frequencies = np.tile(2 * np.pi / self.period * np.arange(1, self.harmonics + 1), 2)[:, None]
        phases = np.repeat([-np.pi / 2, 0], self.harmonics)  # of the sines, and of the cosines

        def waves(inputs: Array) -> Array:
            return np.column_stack([np.ones(len(inputs)), inputs[:, 1:2], cosines(inputs[:, :1], frequencies, phases)])

        return waves

    def postprocess(self, predictions: Array, sample: Sample) -> Array:
        return predictions.clip(-CODE, CODE) if sample.domain.classes else predictions
