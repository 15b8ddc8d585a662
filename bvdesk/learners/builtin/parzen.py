"""Parzen-window regression (section 3.5.2 of the paper)."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Array, Domain, Points, Sample, TaskKind
from bvdesk.kernels import parzen
from bvdesk.learners.gaussian_kernel import gaussian_kernel
from bvdesk.learners.metric import MetricLearner


class Parzen(MetricLearner):
    """Averages all the targets, with weights that fade with distance. For a density: a Gaussian on each sample."""

    title: ClassVar[str] = "Parzen windows"
    tasks: ClassVar[tuple[TaskKind, ...]] = ("regression", "classification", "density")
    interruptible: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "bandwidth"

    kind: Literal["parzen"] = "parzen"
    bandwidth: float = Field(
        0.5, ge=1e-9, le=1e9, title="Bandwidth σ", description="A wider window: more bias, less variance."
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        if domain.inputs == "pixels":
            bandwidth = 4.0
        elif domain.inputs == "coordinates" and not _is_along_axes(domain):
            bandwidth = _round_to_side(domain.side / 12, domain)
        else:
            bandwidth = domain.span / 20
        return super().defaults(domain) | {"bandwidth": bandwidth}

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"bandwidth": self._proposed_bandwidths(domain)}

    def _proposed_bandwidths(self, domain: Domain) -> list[float]:
        if domain.inputs == "standardised":
            return [round(step * domain.dimensions**0.5, 2) for step in (0.03, 0.06, 0.1, 0.2, 0.3, 0.5, 1)]
        if _is_along_axes(domain):
            return [step * domain.span / 1000 for step in (2, 5, 10, 20, 30, 50, 70, 100, 200, 500)]
        if self.metric == "elastic":
            return [step / 20 for step in range(1, 13)]
        if self.metric == "hamming":
            return [step / 2 for step in range(1, 21)]
        unit = 1 / 4 if domain.inputs == "pixels" else domain.side / 60
        return [_round_to_side(step * unit, domain) for step in range(1, 13)]

    def predict_sweep(self, values: Sequence[float], sample: Sample, queries: Points | None) -> Array:
        widths = np.array(values, float)
        if sample.domain.task == "density":
            return self._estimate_densities(widths, sample, queries)
        rates = 1 / (2 * widths**2) if self.metric == "euclidean" else 1 / widths  # exp(−u²/2), or exp(−u)
        centre = sample.targets.mean(axis=0)  # so that a large common offset costs no precision
        columns = np.ascontiguousarray((sample.targets - centre).T)
        means = np.empty((len(rates), len(queries or sample), len(columns)))
        for start, block in self.distance_blocks(queries, sample.inputs, effort=len(sample) * len(rates) // 8):
            parzen.window_means(block, columns, rates, means, start)
        return means + centre

    def _estimate_densities(self, widths: Array, sample: Sample, queries: Points | None) -> Array:
        means = np.empty((len(widths), len(queries or sample), 1))
        for start, block in self.distance_blocks(queries, sample.inputs, effort=len(sample) * len(widths)):
            for row, width in zip(means, widths, strict=True):
                row[start : start + len(block), 0] = gaussian_kernel(block, width).mean(axis=1)
        return means / (np.sqrt(2 * np.pi) * widths[:, None, None]) ** sample.domain.dimensions


def _is_along_axes(domain: Domain) -> bool:
    """Tell whether the range of one input sets the scale of a window, as it does for a curve or a density."""
    return domain.task == "density" or (domain.task == "regression" and domain.dimensions == 1)


def _round_to_side(bandwidth: float, domain: Domain) -> float:
    return round(bandwidth, max(2, 2 - math.floor(math.log10(domain.side))))
