"""Least squares on random Fourier features: the simplest learner that shows double descent (Belkin et al. 2019)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import AUTOMATIC, RARE
from bvdesk.learners import linear
from bvdesk.learners.base import Fit
from bvdesk.learners.linear import Features, LinearLearner, query_blocks, ridge_path, ridge_traces


class RandomFeatures(LinearLearner):
    """Least squares on P random cosines. Past P = N many fits are exact, and it takes the one of least norm."""

    title: ClassVar[str] = "Random features"
    interruptible: ClassVar[bool] = True
    swept_at_once: ClassVar[tuple[str, ...]] = ("features", "ridge")
    wants: ClassVar[dict[str, Any]] = {"judged": "new"}  # at its training inputs, every exact fit is the same

    kind: Literal["random_features"] = "random_features"
    features: int = Field(
        200, ge=1, le=100_000, title="Features P", description="Variance peaks at P = N, and falls again."
    )
    frequency: float = Field(
        0,
        ge=0,
        le=1e6,
        title="Frequency",
        description="The standard deviation of the frequencies; 0 suits it to the dataset.",
        json_schema_extra=AUTOMATIC | RARE,
    )
    ridge: float = Field(
        0, ge=0, le=1e9, title="Ridge penalty", description="A penalty on the weights, which flattens the peak."
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        shares = (0.1, 0.25, 0.5, 0.75, 0.9, 1, 1.1, 1.3, 2, 4, 10)
        counts = sorted({max(1, round(share * min(domain.size, 500))) for share in shares})
        return {"features": counts, "ridge": (1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10)}

    def width(self, domain: Domain) -> int:
        return self.features

    @property
    def penalty(self) -> float:
        return self.ridge

    def basis(self, sample: Sample, random: np.random.Generator) -> Features:
        cosines = self._draw_cosines(self.features, sample, random)
        return lambda inputs: np.sqrt(2 / self.features) * cosines(inputs)

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        return self.fit_sweep([(self.features, self.ridge)], sample, queries, random)[0]

    def fit_sweep(
        self, values: Sequence[tuple[int, float]], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        """Compute the cosines once, for the largest number of features. One factorisation serves every ridge."""
        max_features, _ = values[-1]
        cosines = self._draw_cosines(max_features, sample, random)
        design = cosines(sample.inputs.values)
        all_weights = []
        for n_features, pairs in groupby(values, itemgetter(0)):
            scale = np.sqrt(2 / n_features)
            path = ridge_path(scale * design[:, :n_features], sample.targets, [ridge for _, ridge in pairs])
            all_weights += [scale * weights for weights in path]
        predictions = np.empty((len(values), len(queries), sample.targets.shape[1]))
        if queries.even:  # without this shortcut, plotting a fit would cost more than making it
            even_x = queries.values[: queries.even, 0]
            predictions[:, : queries.even, 0] = [cosines.sum_on_grid(even_x, weights[:, 0]) for weights in all_weights]
        for block in query_blocks(len(queries), max_features, first=queries.even):
            features = cosines(queries.values[block])
            predictions[:, block] = [features[:, : len(weights)] @ weights for weights in all_weights]
        return [Fit(fitted) for fitted in predictions]

    def hat_traces(self, values: Sequence[tuple[int, float]], sample: Sample, random: np.random.Generator) -> Array:
        max_features, _ = values[-1]
        design = self._draw_cosines(max_features, sample, random)(sample.inputs.values)
        traces = [
            ridge_traces(np.sqrt(2 / n_features) * design[:, :n_features], [ridge for _, ridge in pairs])
            for n_features, pairs in groupby(values, itemgetter(0))
        ]
        return np.concatenate(traces)

    def _draw_cosines(self, count: int, sample: Sample, random: np.random.Generator) -> "_Cosines":
        """Draw frequencies and phases from separate streams, so that a longer list starts with the shorter one."""
        frequency_random, phase_random = map(np.random.default_rng, random.integers(2**63, size=2))
        spread = self.frequency or _default_frequency(sample.domain)
        frequencies = frequency_random.normal(0, spread, (count, sample.inputs.values.shape[1]))
        return _Cosines(frequencies, phase_random.uniform(0, 2 * np.pi, count))


@dataclass(frozen=True)
class _Cosines:
    frequencies: Array  # (P, dimensions)
    phases: Array  # (P,)

    def __call__(self, inputs: Array) -> Array:
        return linear.cosines(inputs, self.frequencies, self.phases)

    def sum_on_grid(self, x: Array, weights: Array) -> Array:
        """Return the weighted sum of the first cosines at evenly spaced x.

        Each point is some long strides and some short steps from the first, and exp(i(a + b)) = exp(ia)·exp(ib).
        """
        frequencies = self.frequencies[: len(weights), 0]
        stride = math.ceil(math.sqrt(len(x)))  # in steps
        rotation = np.exp(1j * frequencies * (x[-1] - x[0]) / (len(x) - 1))  # of each wave, in one step
        steps = np.vander(rotation, stride + 1, increasing=True)
        strides = np.vander(steps[:, stride], stride, increasing=True)
        at_first_point = weights * np.exp(1j * (frequencies * x[0] + self.phases[: len(weights)]))
        return ((at_first_point * strides.T) @ steps[:, :stride]).real.ravel()[: len(x)]


def _default_frequency(domain: Domain) -> float:
    """Return a frequency high enough to tell the training points apart, and low enough to say something between them."""
    if domain.inputs == "pixels":
        return 0.1
    if domain.inputs == "standardised":
        return domain.dimensions**-0.5
    return 2 * domain.size / domain.span if domain.dimensions == 1 else 1.5 / domain.side * domain.size**0.5
