"""A histogram as an estimate of a density."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Array, Domain, Points, Sample, TaskKind
from bvdesk.core.settings import RARE
from bvdesk.learners.base import Fit, Learner


class Histogram(Learner):
    """Counts the samples in equal cells."""

    title: ClassVar[str] = "Histogram"
    tasks: ClassVar[tuple[TaskKind, ...]] = ("density",)
    interruptible: ClassVar[bool] = True
    is_quick: ClassVar[bool] = True

    kind: Literal["histogram"] = "histogram"
    bins: int = Field(
        10, ge=1, le=600, title="Bins", description="Along each axis. More bins: less bias, more variance."
    )
    pseudo_count: float = Field(
        0.5,
        ge=0,
        le=1e6,
        title="Pseudo-count",
        description="Added to every cell, so that none is impossible.",
        json_schema_extra=RARE,
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {
            "bins": (1, 2, 3, 4, 6, 8, 10, 12, 15, 20, 30, 40, 60, 100),
            "pseudo_count": (0.01, 0.03, 0.1, 0.3, 1, 3, 10),
        }

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        """Count by searching the sorted cells of the sample, since there may be 10¹⁶ cells in all."""
        sample_cells = np.sort(self._cell_indices(sample.inputs.values))
        query_cells = self._cell_indices(queries.values)
        counts = np.searchsorted(sample_cells, query_cells, "right") - np.searchsorted(
            sample_cells, query_cells, "left"
        )
        n_cells = float(self.bins) ** sample.domain.dimensions
        density = (counts + self.pseudo_count) * n_cells / (len(sample) + self.pseudo_count * n_cells)
        return Fit(density[:, None])

    def _cell_indices(self, points: Array) -> Array:
        bin_indices = np.minimum(points * self.bins, self.bins - 1).astype(np.int64)
        return bin_indices @ self.bins ** np.arange(points.shape[1])
