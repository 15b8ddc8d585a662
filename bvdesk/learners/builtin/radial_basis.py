"""Ridge regression on Gaussian bumps (Bishop, sections 3.1 and 3.2)."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import RARE
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.gaussian_kernel import (
    MAX_LENGTH,
    MIN_LENGTH,
    gaussian_kernel,
    lengths_around,
    squared_distances,
    typical_length,
)
from bvdesk.learners.linear import BLOCK_SIZE, query_blocks, ridge_path, ridge_traces

MAX_CENTRES = 1000
MIN_PENALTY = 1e-18  # with none at all, wide bumps would be fitted by the rounding errors that tell them apart


class RadialBasis(SweepingLearner):
    """A constant and a weighted sum of Gaussian bumps, with a ridge penalty on the bumps' weights."""

    title: ClassVar[str] = "Radial bases"
    interruptible: ClassVar[bool] = True
    is_quick: ClassVar[bool] = True
    has_dependent_defaults: ClassVar[bool] = True
    swept_at_once: ClassVar[tuple[str, ...]] = ("width", "alpha")

    kind: Literal["radial_basis"] = "radial_basis"
    centres: int = Field(
        24, ge=1, le=MAX_CENTRES, title="Centres", description="The number of bumps. More: less bias, more variance."
    )
    width: float = Field(
        0.1,
        ge=MIN_LENGTH,
        le=MAX_LENGTH,
        title="Width",
        description="The standard deviation of each bump, in the units of x.",
    )
    alpha: float = Field(1, ge=0, le=1e12, title="Penalty α", description="Larger: more bias, less variance.")
    penalise_constant: bool = Field(
        False,
        title="Penalise the constant",
        description="As Bishop does. A large penalty then pulls fits towards 0, and not towards the targets' mean.",
        json_schema_extra=RARE,
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        if _is_on_a_line(domain):
            return {"width": typical_length(domain) / 2}
        return {"width": typical_length(domain), "centres": 100, "alpha": 0.1}

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        counts = (2, 3, 4, 6, 8, 12, 16, 24, 48) if _is_on_a_line(domain) else (2, 5, 10, 20, 50, 100, 200)
        return {
            "alpha": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30),
            "width": lengths_around(self.defaults(domain)["width"]),
            "centres": counts,
        }

    def scratch_bytes(self, domain: Domain) -> float:
        return 8 * (7 * domain.size * self.centres + 4 * self.centres**2 + 4 * BLOCK_SIZE)

    def fit_sweep(
        self, values: Sequence[tuple[float, float]], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        """Factorise once for each width. That serves every penalty."""
        centres = self._place_centres(sample, random)
        squares = squared_distances(sample.inputs.values, centres)
        target_means = self._free_means(sample.targets)
        fits: list[Fit] = []
        for width, alphas in _penalties_by_width(values):
            design = self._features(squares, width)
            feature_means = self._free_means(design)
            weights = np.array(ridge_path(design - feature_means, sample.targets - target_means, alphas))
            predictions = np.empty((len(alphas), len(queries), len(target_means)))
            for block in query_blocks(len(queries), len(centres)):
                features = self._features(squared_distances(queries.values[block], centres), width)
                predictions[:, block] = target_means + (features - feature_means) @ weights
            fits += map(Fit, predictions)
        return fits

    def is_linear_smoother(self, domain: Domain) -> bool:
        return True

    def hat_traces(self, values: Sequence[tuple[float, float]], sample: Sample, random: np.random.Generator) -> Array:
        squares = squared_distances(sample.inputs.values, self._place_centres(sample, random))
        traces = []
        for width, alphas in _penalties_by_width(values):
            design = self._features(squares, width)
            traces.append(ridge_traces(design - self._free_means(design), alphas))
        return np.concatenate(traces) + (0 if self.penalise_constant else 1)

    def _features(self, squares: Array, width: float) -> Array:
        """Return the columns whose weights are penalised, given the squared distances from the centres."""
        bumps = gaussian_kernel(squares, width)
        return np.insert(bumps, 0, 1, axis=1) if self.penalise_constant else bumps

    def _free_means(self, columns: Array) -> Array:
        """Return what a free constant takes out of each column: its mean. A penalised one takes nothing."""
        return np.zeros(columns.shape[1]) if self.penalise_constant else columns.mean(axis=0)

    def _place_centres(self, sample: Sample, random: np.random.Generator) -> Array:
        """Return the centres, (centres, dimensions): evenly spaced on a line, and elsewhere on random training inputs."""
        if not _is_on_a_line(sample.domain):
            return sample.inputs.values[random.permutation(len(sample))[: self.centres]]
        extent = sample.domain.extent
        positions = np.linspace(*extent, self.centres) if self.centres > 1 else np.array([np.mean(extent)])
        return positions[:, None]


def _penalties_by_width(values: Sequence[tuple[float, float]]) -> Iterator[tuple[float, list[float]]]:
    """Yield each run of variants that share a width: that width, and their penalties."""
    for width, variants in groupby(values, itemgetter(0)):
        yield width, [max(alpha, MIN_PENALTY) for _, alpha in variants]


def _is_on_a_line(domain: Domain) -> bool:
    return domain.dimensions == 1 and domain.inputs == "coordinates"
