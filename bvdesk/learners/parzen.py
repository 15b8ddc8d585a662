"""Parzen-window regression (section 3.5.2 of the paper)."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.kernels.parzen import window_means
from bvdesk.learners.base import Fit
from bvdesk.learners.metric import MetricLearner
from bvdesk.samples import Domain, Points, Sample


class Parzen(MetricLearner):
    """Averages all the targets, with weights that fade with distance."""

    title: ClassVar[str] = "Parzen windows"
    swept_at_once: ClassVar[str] = "bandwidth"

    kind: Literal["parzen"] = "parzen"
    bandwidth: float = Field(
        0.5, ge=1e-9, le=1e9, title="Bandwidth σ", description="A wider window: more bias, less variance."
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        return super().defaults(domain) | ({"bandwidth": 4} if domain.scenery == "digits" else {})

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        if self.metric == "elastic":
            return {"bandwidth": [step / 20 for step in range(1, 13)]}
        if self.metric == "hamming":
            return {"bandwidth": [step / 2 for step in range(1, 21)]}
        return {"bandwidth": [step / (4 if domain.scenery == "digits" else 10) for step in range(1, 13)]}

    def fit_sweep(
        self, values: Sequence[float], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        widths = np.array(values, float)
        rates = 1 / (2 * widths**2) if self.metric == "euclidean" else 1 / widths  # exp(−u²/2), or exp(−u)
        centre = sample.targets.mean(axis=0)  # so that a large common offset costs no precision
        columns = np.ascontiguousarray((sample.targets - centre).T)
        means = np.empty((len(rates), len(queries), len(columns)))
        for start, block in self.distance_blocks(queries, sample.inputs, effort=len(sample) * len(rates) // 8):
            window_means(block, columns, rates, means, start)
        means += centre
        return [Fit(mean) for mean in means]
